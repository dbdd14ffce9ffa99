"""Put the language model that search uses, and the libraries that run it, into a built site."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

import downloads

_MODEL = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = downloads.hugging_face(
    *_MODEL,
    "onnx/model_quantized.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
VOCABULARY = downloads.hugging_face(
    *_MODEL, "tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
RUNTIME = downloads.npm(
    "onnxruntime-web", "1.31.1", "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c"
)
TOKENIZERS = downloads.npm(
    "@huggingface/tokenizers",
    "0.2.0",
    "2800014c83b8186b2e4210c20672f1fb65a12cef85d7e95e0f2003e022611b4a",
)
_RUNTIME_FILES = {"dist/ort.wasm.bundle.min.mjs": "*", "dist/ort-wasm-simd-threaded.wasm": "*"}
_TOKENIZERS_FILES = {"dist/tokenizers.min.mjs": "*", "LICENSE": "LICENSE-Apache-2.0.txt"}
_NOTICE = """\
model.onnx and tokenizer.json are all-MiniLM-L6-v2, by Sentence Transformers, unchanged from the
conversion at https://huggingface.co/Xenova/all-MiniLM-L6-v2. tokenizers.min.mjs is Hugging Face's
Tokenizers.js. All three are under the Apache License 2.0, in LICENSE-Apache-2.0.txt.
The ort files are Microsoft's ONNX Runtime Web, under the MIT licence: see onnxruntime-LICENSE and
onnxruntime-ThirdPartyNotices.txt.
"""


def install(site: Path) -> None:
    folder = site / "_static" / "meaning"
    RUNTIME.unpack(_RUNTIME_FILES, folder)
    TOKENIZERS.unpack(_TOKENIZERS_FILES, folder)
    shutil.copy(WEIGHTS.fetch(), folder / "model.onnx")
    shutil.copy(VOCABULARY.fetch(), folder / "tokenizer.json")
    for name in ("LICENSE", "ThirdPartyNotices.txt"):  # the npm package has neither
        source = distribution("onnxruntime").locate_file(f"onnxruntime/{name}")
        shutil.copy(source, folder / f"onnxruntime-{name}")
    (folder / "NOTICE.txt").write_text(_NOTICE, encoding="utf-8")
