"""Turn each section into vectors, among which meaning.js finds those nearest to a query's."""

import json
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SHORTEST_PASSAGE = 12  # words; a shorter sentence says too little alone
_SCALE = 256  # a vector is stored as whole numbers of this many to 1


class Section(NamedTuple):
    url: str
    meta: dict[str, str]
    names: list[str]  # its heading, and other words for its topic
    paragraphs: list[str]


def _passages(paragraphs: list[str]) -> list[str]:
    passages = [""]
    for sentence in (s for text in paragraphs for s in re.split(r"(?<=[.?!]) (?=[A-Z])", text)):
        if len(passages[-1].split()) >= _SHORTEST_PASSAGE:
            passages.append("")
        passages[-1] = f"{passages[-1]} {sentence}".strip()
    return passages


def _direction(vectors: NDArray) -> NDArray:
    mean = vectors.mean(axis=0)
    return mean / np.linalg.norm(mean)


def load_model(folder: Path) -> Callable[[str], NDArray]:
    """The function that gives a text's vector."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime would report to its makers
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts are short, so each core takes its own
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def embed(text: str) -> NDArray:
        ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return _direction(session.run(None, {"input_ids": ids, **masks})[0][0])

    return embed


def write_vectors(sections: list[Section], folder: Path) -> None:
    """A section has a vector for the whole of it, and then one for each name and passage."""
    embed, entries, rows = load_model(folder), [], []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for url, meta, names, paragraphs in sections:
            passages = _passages(paragraphs or names[:1])
            vectors = np.array(list(pool.map(embed, names + passages)))
            rows += [_direction(vectors), *vectors]
            # What a result shows when that vector is the nearest: for a name, the opening.
            excerpts = [passages[0]] * len(names) + passages
            entries.append({"url": url, "meta": meta, "excerpts": excerpts})
    (np.array(rows) * _SCALE).round().clip(-127, 127).astype(np.int8).tofile(folder / "vectors.bin")
    index = {"scale": _SCALE, "sections": entries}
    (folder / "sections.json").write_text(json.dumps(index), encoding="utf-8")
