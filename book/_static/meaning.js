// A worker that says how near each section is to a query in meaning. spikebet_meaning.py made the vectors.
import { InferenceSession, Tensor, env } from "./meaning/ort.wasm.bundle.min.mjs";
import { Tokenizer } from "./meaning/tokenizers.min.mjs";

env.wasm.numThreads = 1;
const get = (name) => fetch(`meaning/${name}`, { priority: "low" }); // Pagefind's files go first

async function load() {
  const [{ scale, sections }, vocabulary, vectors, model] = await Promise.all([
    get("sections.json").then((reply) => reply.json()),
    get("tokenizer.json").then((reply) => reply.json()),
    get("vectors.bin").then((reply) => reply.arrayBuffer()),
    get("model.onnx").then((reply) => reply.arrayBuffer()),
  ]);
  const [tokenizer, session] = [new Tokenizer(vocabulary, {}), await InferenceSession.create(model)];

  async function embed(text) {
    const { ids } = tokenizer.encode(text);
    const tensor = (value) => new Tensor("int64", BigInt64Array.from(ids, value), [1, ids.length]);
    const inputs = { input_ids: tensor(BigInt), attention_mask: tensor(() => 1n), token_type_ids: tensor(() => 0n) };
    const { data, dims } = (await session.run(inputs)).last_hidden_state;
    const sum = new Float32Array(dims[2]);
    data.forEach((value, place) => (sum[place % sum.length] += value));
    const length = Math.hypot(...sum);
    return sum.map((value) => value / length);
  }

  // Half of a section's nearness is that of the whole, and half that of its nearest name or passage.
  return async (text) => {
    const [query, stored] = [await embed(text), new Int8Array(vectors)];
    let place = 0;
    function nextCosine() {
      let sum = 0;
      for (let i = 0; i < query.length; i++) sum += query[i] * stored[place++];
      return sum / scale;
    }
    return sections.map(({ url, meta, excerpts }) => {
      const [whole, each] = [nextCosine(), excerpts.map(nextCosine)];
      const best = Math.max(...each);
      return { url, meta, nearness: (whole + best) / 2, passage: excerpts[each.indexOf(best)] };
    });
  };
}

// Its first message says that it is ready. Any failure reaches the page as the worker's error.
load().then((measure) => {
  onmessage = ({ data, ports }) => measure(data).then((near) => ports[0].postMessage(near), reportError);
  postMessage("ready");
}, reportError);
