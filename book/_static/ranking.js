// Rank the sections for a query. Pagefind scores them by their words, and meaning.js by their meaning.
// spikebet_search.py indexed them.
const SHOWN = 12;
const ABOUT_ALL_SECTIONS = 500;
const WORDS_WORTH = 0.2; // what the best match of words adds to a nearness, which is a cosine
const NEAR_ENOUGH = 0.4; // if no word matches; a random run of letters seldom gets so near
const LITTLE_WORDS = new Set(
  `a about an and are as at be by can could do does for from how i if in is it its me my of on or
  sb should that the there this to vs was we what when where whether which why with you your`.split(/\s+/),
);

let loading;
async function load() {
  const pagefind = await import("../pagefind/pagefind.js");
  const ranking = { termSimilarity: 3, pageLength: 0.5, metaWeights: { title: 3, page: 1, code: 0.25, kind: 0 } };
  await pagefind.options({ excerptLength: 24, ranking });
  const topics = await fetch(new URL("../pagefind/topics.json", import.meta.url));
  return { pagefind, topics: await topics.json() };
}

// Given a word that the book lacks, Pagefind would shorten it until it matched, as far as "q".
async function isInBook(pagefind, word) {
  if ((await pagefind.search(`"${word}"`)).results.length) return true;
  const nearest = await (await pagefind.search(word)).results[0]?.data();
  return nearest && `${nearest.content} ${nearest.meta.code ?? ""}`.toLowerCase().includes(word.slice(0, 6));
}

// Whether two words differ, after their first letter, only by one letter or by two that are swapped.
function areOneSlipApart(a, b) {
  if (a[0] !== b[0]) return false;
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || a[1] + a[0] + a.slice(2) === b;
}

// The words that are worth asking Pagefind for, and those that the book lacks.
async function wordsOf(text, pagefind) {
  const british = text.toLowerCase().replace(/(\w{3})iz(e|ation|ing)/g, "$1is$2");
  const typed = british.match(/"[^"]+"|[\p{L}\p{N}][\p{L}\p{N}_'’-]*/gu)?.slice(0, 24) ?? [];
  const telling = typed.filter((word) => word[1] && !LITTLE_WORDS.has(word));
  const [known, unknown] = [[], []];
  for (const word of [...new Set(telling.length ? telling : typed)].slice(0, 12)) {
    if (word.startsWith('"') || (await isInBook(pagefind, word))) known.push(word);
    else if (word.includes("-")) known.push(...word.split("-"));
    else unknown.push(word);
  }
  return { known, unknown };
}

// Pagefind wants every word to match, and a question in a reader's own words seldom does. So ask
// for each word alone as well, and add up a section's scores. The best section's `match` is 1.
async function byWords(text, pagefind) {
  const { known: words } = await wordsOf(text, pagefind);
  const answers = await Promise.all([words.join(" "), ...words].map((one) => pagefind.search(one)));
  const sections = new Map();
  for (const { results } of answers) {
    // So that a common word in a heading, such as "test", does not drown a rare one in the text.
    const rarity = Math.log(1 + ABOUT_ALL_SECTIONS / results.length);
    for (const { id, score, data } of results) {
      if (!sections.has(id)) sections.set(id, { total: 0, data });
      sections.get(id).total += rarity * Math.sqrt(score / results[0].score);
    }
  }
  const best = [...sections.values()].sort((a, b) => b.total - a.total).slice(0, 3 * SHOWN);
  return Promise.all(best.map(async ({ total, data }) => ({ ...(await data()), match: total / best[0].total })));
}

// The model is a large download, so search goes by words alone until it comes, or if it never does.
let worker, failed, isReady;
export function loadMeaning(become) {
  worker = new Worker(new URL("meaning.js", import.meta.url), { type: "module" });
  worker.onmessage = () => {
    isReady = true;
    become("ready");
  };
  failed = new Promise((resolve) => worker.addEventListener("error", () => resolve([])));
  failed.then(() => become("off"));
}

function byMeaning(text) {
  if (!isReady || !text.trim()) return [];
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(text.slice(0, 300), [port2]);
  return Promise.race([failed, new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)))]);
}

// "kely" is a slip for "kelly", but "wager" is none for "water", which is further from the book's meaning.
async function corrected(text, pagefind, topics) {
  const nearest = async (text) => Math.max(...(await byMeaning(text)).map(({ nearness }) => nearness));
  for (const word of (await wordsOf(text, pagefind)).unknown) {
    const topic = topics.find((topic) => areOneSlipApart(word, topic));
    const other = topic && text.replace(/[\p{L}_]+/gu, (each) => (each.toLowerCase() === word ? topic : each));
    if (other && (await nearest(other)) >= (await nearest(text))) text = other;
  }
  return text;
}

export async function find(typed) {
  try {
    const { pagefind, topics } = await (loading ??= load());
    const query = await corrected(typed, pagefind, topics);
    return { query, sections: await ranked(query, pagefind) };
  } catch (error) {
    loading = undefined; // so that the next letter tries again
    throw error;
  }
}

async function ranked(text, pagefind) {
  const looksLikeCode = /\w_\w|[a-z]{2}\.[A-Za-z]{2}/.test(text);
  const isLiteral = looksLikeCode || /".+"/.test(text);
  const [matches, neighbours] = await Promise.all([byWords(text, pagefind), isLiteral ? [] : byMeaning(text)]);
  const sections = new Map(neighbours.map((section) => [section.url, section]));
  for (const { raw_url: url, meta, match, excerpt } of matches) {
    sections.set(url, { ...sections.get(url), url, meta, match, excerpt });
  }
  const weights = { section: 1, aside: 0.6, api: looksLikeCode ? 2 : 0.4 };
  const isNamed = ({ title }) => looksLikeCode && text.split(/\W/).includes(title.split(".").pop());
  const worth = ({ nearness = 0, match = 0, meta }) =>
    (nearness + WORDS_WORTH * match) * weights[meta.kind] + isNamed(meta);
  const found = [...sections.values()].filter(({ nearness }) => matches.length || nearness > NEAR_ENOUGH);
  return found.sort((a, b) => worth(b) - worth(a)).slice(0, SHOWN);
}
