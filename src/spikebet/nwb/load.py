"""A whole recording, or its tagged epochs, in bins."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._inputs.tracking import ordered_epochs, outside, overlap, to_radians
from spikebet.nwb import intervals, signals
from spikebet.nwb.file import Names, every, find, listed, opened
from spikebet.nwb.intervals import NEVER, NOT_RECORDED, Gaps, bounds, labels
from spikebet.nwb.units import Units, read_units
from spikebet.recording import Bins, Recording, Samples

if TYPE_CHECKING:
    from pynwb import NWBFile


def load_nwb(
    path: str | Path | NWBFile,
    bin_size: float = 0.05,
    *,
    series: Names = (),
    angle: str | None | EllipsisType = ...,
    epoch: Names | None | EllipsisType = ...,
    angle_unit: str | None = None,
    position: Names | None = None,
    units: Names | None = None,
    gaps: Gaps = None,
    invalid_tags: Names | None = None,
) -> Recording:
    """Bin the units of an NWB file, and any of its time series.

    Each epoch is cut into bins of ``bin_size`` seconds from its own start, and its last short bin
    is left out. Times outside a unit's ``obs_intervals``, or in the file's ``invalid_times``, give
    NaN counts. Print the result to see what else was left out, and how to keep it.

    Parameters
    ----------
    path : str, Path or pynwb.NWBFile
        An HDF5 file, a Zarr folder, or a file that is open already.
    series : str or list of str
        The series to bin as the counts are, for ``recording.series``. Where several
        share a name, give more of the path, as in ``"behavior/Position/xy"``.
    angle : str or None, optional
        The head-direction series. Only the time from its first frame to its last is kept. By
        default ``"ry"``, if the file has it and says that it is an angle.
    epoch : str, list of str or None, optional
        The epochs to keep, by a tag or any other text in their table. None keeps all the time.
        By default those tagged ``"wake"``, if there are any.
    angle_unit : {"radians", "degrees"}, optional
        Needed only if the file's unit and its values leave this in doubt.
    position : str or list of str, optional
        One or several series with up to three columns in all, for ``recording.position`` and
        ``recording.speed``.
    units : str or list of str, optional
        The units tables. By default the file's main or only one. With several, a unit's label
        starts with its table's name, as in ``"probe0/17"``.
    gaps : {"silent", "unrecorded"}, optional
        What it means that no unit fires between the epochs or trials, in a file with no
        ``obs_intervals``. By default "unrecorded" for ten units or more, and an error for fewer.
    invalid_tags : str or list of str, optional
        Use only the ``invalid_times`` that have one of these tags, or no tag. By default all.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from spikebet.datasets import write_example_nwb
    >>> with TemporaryDirectory() as folder:
    ...     path = write_example_nwb(Path(folder) / "example.nwb")
    ...     recording = load_nwb(path, series=["position", "speed"])
    >>> recording
    Recording(10,587 bins of 0.05 s, 15 units, 44,618 spikes)
    >>> recording.series["position"].shape, recording.series["speed"].shape
    ((10587, 2), (10587,))
    """
    bin_size = check.positive(bin_size, "bin_size")
    with opened(path) as nwb:
        cells = read_units(nwb, units, nwb.trials)
        angle = _default_angle(nwb, angle_unit) if angle is ... else angle
        radians = _radians(nwb, angle, angle_unit, cells)
        epochs, left_out = _wanted_times(nwb, epoch, radians, cells, bin_size)
        tables = bounds(nwb.epochs), bounds(nwb.trials)
        paused = intervals.pauses(cells.unstated, tables, epochs, gaps)
        recorded = overlap(epochs, outside(paused))
        if recorded.size and len(cells.unstated) == len(cells.spikes):  # no unit is observed then
            left_out += _note(epochs, recorded, bin_size, NOT_RECORDED)
            epochs, paused = recorded, NEVER
        bins = Bins(epochs, bin_size, len(cells.spikes))
        invalid = intervals.invalid_times(nwb.invalid_times, invalid_tags)
        counts, missing = cells.counts(bins, invalid, paused)
        place = None if position is None else _position(nwb, position, angle, bins, cells)
        return replace(
            bins.recording(counts, cells.labels, cells.region, radians, place),
            series=signals.binned(nwb, series, bins, cells.check_clock),
            left_out=(*left_out, *missing),
            unit_columns={name: column.to_numpy() for name, column in cells.table.items()},
        )


def _default_angle(nwb: NWBFile, unit: str | None) -> str | None:
    named = [series for series in every(nwb, "TimeSeries").values() if series.name == "ry"]
    return "ry" if any(unit or signals.is_angle(series) for series in named) else None


def _radians(nwb: NWBFile, name: str | None, unit: str | None, cells: Units) -> Samples | None:
    """All of the angle is read, since all decides its unit and when tracking began."""
    if name is None:
        if unit is not None:
            raise ValueError("angle_unit is given, but no angle. Name its series as angle=.")
        return None
    series, label = find(nwb, "TimeSeries", name, "angle"), f"angle={name!r}"
    time, values, _ = signals.read(series, label, cells.check_clock, outside(NEVER), tracked=True)
    if values.shape[1] != 1:
        raise ValueError(f"{label} has {values.shape[1]} columns, not one. Name it in series=.")
    if np.isnan(values).all():
        raise ValueError(f"{label} is missing throughout the file. Pass angle=None to do without.")
    return Samples(time, to_radians(time, values[:, 0], series.unit, unit))


def _wanted_times(
    nwb: NWBFile,
    epoch: Names | None | EllipsisType,
    radians: Samples | None,
    cells: Units,
    bin_size: float,
) -> tuple[NDArray, list[str]]:
    """The chosen epochs, cut to the tracking of the angle, with a note of what each cut costs."""
    whole, notes = cells.all_the_time(bin_size), []
    epochs = whole if radians is None else outside(NEVER)
    rows = labels(nwb.epochs, "tags" if epoch is ... else None)
    if epoch is ...:
        epoch = "wake" if any("wake" in row for row in rows) else None
    if epoch is not None:
        chosen = bounds(nwb.epochs)[intervals.named(rows, epoch, "epoch")]
        epochs = ordered_epochs(chosen, f"The epochs named {epoch!r}")
        notes += _note(whole, epochs, bin_size, f"outside {epoch!r}. To keep it, pass epoch=None")
    if radians is None:
        cells.check_clock("The epoch", epochs.min(), epochs.max())
        return epochs, notes
    tracked = radians.time[~np.isnan(radians.values)][[[0, -1]]]
    if not overlap(epochs, tracked).size:
        raise ValueError(
            f"The angle is tracked from {tracked.min():g} to {tracked.max():g} s, outside every "
            "epoch. Are both in seconds, on one clock? If so, pass angle=None to do without it."
        )
    why = "before or after the tracking of the angle. To keep it, pass angle=None"
    notes += _note(overlap(epochs, whole), tracked, bin_size, why)
    return overlap(epochs, tracked), notes


def _note(before: NDArray, kept: NDArray, bin_size: float, why: str) -> list[str]:
    """Say how much time is not kept, unless it is only the rounding to whole bins."""
    lost = np.diff(overlap(before, outside(kept))).sum()
    return [f"Left out {lost:,.5g} s {why}."] if lost > 2 * bin_size else []


def _position(nwb: NWBFile, names: Names, angle: str | None, bins: Bins, cells: Units) -> Samples:
    label = f"position={names!r}"
    found = [find(nwb, "TimeSeries", name, "position") for name in listed(names)]
    parts = [signals.read(each, label, cells.check_clock, bins.spans, True) for each in found]
    time, _, frame = parts[0]
    together = all(np.array_equal(part.time, time) for part in parts)
    if angle in listed(names) or not together or sum(part.values.shape[1] for part in parts) > 3:
        raise ValueError(
            f"{label} must give a place and not the angle: one or two columns, or three, at the "
            "same timestamps. Name anything else in series=."
        )
    return Samples(time, np.hstack([part.values for part in parts]), frame)
