"""Opening an NWB file, and finding things in it by name."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from spikebet._arrays.types import DataFrame

if TYPE_CHECKING:
    from pynwb import NWBContainer, NWBFile
    from pynwb.core import DynamicTable

Names = str | Sequence[str]
_FOLDERS = {"stimulus": "stimulus/presentation", "stimulus_template": "stimulus/templates"} | {
    name: name for name in ("acquisition", "analysis", "processing", "intervals", "scratch")
}


def listed(names: Names) -> list[str]:
    """One name or several, each once."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


@contextmanager
def opened(source: str | Path | NWBFile) -> Iterator[NWBFile]:
    """The file's contents, read only when they are sliced. A file that came open stays open."""
    import pynwb

    if isinstance(source, pynwb.NWBFile):
        if isinstance(source.read_io, pynwb.NWBHDF5IO) and not source.read_io.is_open():
            raise ValueError("The NWBFile has been closed. Pass its path, or keep it open.")
        yield source
        return
    try:
        nwb = pynwb.read_nwb(Path(source).expanduser())
    except ValueError as error:
        raise ValueError(
            f"{source} cannot be read as NWB 2. It may be another kind of file, a download that "
            f"stopped early, or open for writing in another program. {error}"
        ) from None
    with nwb.read_io:
        yield nwb


def _path(nwb: NWBFile, item: NWBContainer) -> str:
    if item.parent is not nwb:
        return f"{_path(nwb, item.parent)}/{item.name}"
    homes = [path for key, path in _FOLDERS.items() if getattr(nwb, key).get(item.name) is item]
    return "/".join([*homes[:1], item.name])


def every(nwb: NWBFile, kind: str) -> dict[str, NWBContainer]:
    """All objects of an NWB type, such as ``"TimeSeries"``, by their paths in the file."""
    import pynwb

    wanted = pynwb.get_class(kind, "core")
    return {_path(nwb, item): item for item in nwb.all_children() if isinstance(item, wanted)}


def find(nwb: NWBFile, kind: str, name: str, argument: str) -> NWBContainer:
    """The one object whose path is or ends in ``name``, which the user gave as ``argument``."""
    everything = every(nwb, kind)
    if name in everything:
        return everything[name]
    found = [
        item
        for path, item in everything.items()
        if f"/{path}".endswith(f"/{name}")
        or name in (f"/{path}", f"{item.parent.name}/{item.name}")
    ]
    if len(found) != 1:
        choices = f"Name one of {sorted(everything)}, by as much of its end as tells it apart"
        raise ValueError(
            f"{argument}: the file has {len(found) or 'no'} {kind} named {name!r}. "
            f"{choices if everything else 'It has none by any other name either'}."
        )
    return found[0]


def read_table(table: DynamicTable, exclude: Collection[str] = ("timeseries",)) -> DataFrame:
    """A table that outlives its file: where it points to an object there, it has its name."""
    rows = table.to_dataframe(exclude=set(exclude), index=True)
    pointing = [name for name in rows if rows[name].dtype == object]
    return rows.assign(**{name: rows[name].map(_detached) for name in pointing})


def _detached(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_detached(item) for item in value]
    return value.decode() if isinstance(value, bytes) else getattr(value, "name", value)
