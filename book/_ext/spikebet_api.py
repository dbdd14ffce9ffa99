"""How docstrings become the API reference."""

import inspect
import re
from typing import Any

from spikebet_examples import with_imports

_SETTINGS = {
    "autodoc_typehints": "none",
    "autodoc_preserve_defaults": True,
    "autodoc_member_order": "bysource",
    "autodoc_default_options": {"members": True},
    "napoleon_google_docstring": False,
    "napoleon_attr_annotations": False,
    # These keep a type such as "(time, unit) array" as words, where Sphinx would seek a link.
    "napoleon_use_param": False,
    "napoleon_use_rtype": False,
    "napoleon_custom_sections": [("Attributes", "params_style")],  # allows "low, high" as one entry
    "toc_object_entries": False,
}


def _configure(app: Any, config: Any) -> None:
    for name, value in _SETTINGS.items():
        config[name] = value


def _complete_examples(app: Any, what: str, name: str, obj: Any, options: Any, lines: Any) -> None:
    module = inspect.getmodule(getattr(obj, "fget", None) or getattr(obj, "func", obj))
    if module is not None:
        lines[:] = with_imports("\n".join(lines), module).split("\n")


def _drop_aliases(app: Any, what: str, name: str, obj: Any, options: Any, lines: Any) -> None:
    """Python describes a named tuple's fields by their positions, which tells a reader nothing."""
    lines[:] = [line for line in lines if not line.startswith("Alias for field number")]


def _resolve(app: Any, env: Any, node: Any, text: Any) -> Any:
    """Link a short name to its one entry, and leave the words of a type as they are."""
    if node.get("refdomain") != "py":
        return None
    # Written in a field or an annotation, with no role round it.
    if isinstance(text, str) or "xref" not in text.get("classes", []):
        return text
    short = node.deepcopy()
    short["refspecific"] = True
    target = re.sub(r"^spikebet\.", "", node["reftarget"])
    return env.domains["py"].resolve_xref(
        env, node["refdoc"], app.builder, node["reftype"], target, short, text
    )


def setup(app: Any) -> dict[str, Any]:
    app.connect("config-inited", _configure)
    app.connect("autodoc-process-docstring", _complete_examples)
    app.connect("autodoc-process-docstring", _drop_aliases)
    app.connect("missing-reference", _resolve)
    return {"parallel_read_safe": True}
