"""Run the chapters side by side. This is Sphinx's -j, for which jupyter-book has no option."""

import os
from typing import Any

from sphinx.errors import ExtensionError
from sphinx_proof.domain import ProofDomain

_MOST_AT_ONCE = 4  # a chapter may take 1 GB


def _allow_parallel(app: Any, env: Any, pages: list[str]) -> None:
    app.parallel = min(os.cpu_count() or 1, _MOST_AT_ONCE)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the kernels
    # It does not say that it is safe, but it acts only once every page has been read.
    if numbering := app.extensions.get("sphinx_multitoc_numbering"):
        numbering.parallel_read_safe = True


def refuse_shared_labels(app: Any, env: Any, pages: list[str], other: Any) -> None:
    """The extensions that keep these lists see a label used twice only within one process."""
    for name in ("proof_list", "sphinx_exercise_registry"):
        ours, theirs = getattr(env, name, {}), getattr(other, name, {})
        for label in ours.keys() & theirs.keys():
            if (first := ours[label]["docname"]) != (second := theirs[label]["docname"]):
                raise ExtensionError(f"The label {label} is in both {first} and {second}.")


def setup(app: Any) -> dict[str, Any]:
    ProofDomain.merge_domaindata = lambda *_: None  # it lacks this method, and has no data to merge
    app.connect("env-before-read-docs", _allow_parallel)
    app.connect("env-merge-info", refuse_shared_labels, priority=100)  # before they are merged
    return {"parallel_read_safe": True}
