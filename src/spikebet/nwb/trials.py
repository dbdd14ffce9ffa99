"""A window round each trial, in bins."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._arrays.types import DataFrame
from spikebet._inputs.tracking import outside
from spikebet.nwb import intervals, signals
from spikebet.nwb.file import Names, find, opened, read_table
from spikebet.nwb.intervals import SILENCE, Gaps, bounds
from spikebet.nwb.units import Units, read_units
from spikebet.recording import Bins

if TYPE_CHECKING:
    from pynwb import NWBFile


@dataclass(frozen=True, eq=False)
class Trials:
    """Binned spikes round one event of each trial.

    Attributes
    ----------
    counts : (trial, time, unit) array of int
        Spikes in each bin. Floats, with NaN, if a trial lacks the event or a unit was not observed.
    table : pandas.DataFrame
        The file's table, with a row for each trial of ``counts``: in time order, under its own ids.
    time : (time,) array
        Bin centres, in seconds from the event.
    series : dict of (trial, time, ...) arrays
        The value in each bin of every series that was asked for, in its own unit. NaN in its gaps.
    bin_size, units, region, left_out
        As in a :class:`~spikebet.recording.Recording`.
    unit_table : pandas.DataFrame
        A row for each unit, with its region and the file's own columns.
    """

    counts: NDArray
    table: DataFrame
    time: NDArray
    bin_size: float
    units: NDArray
    region: NDArray
    series: dict[str, NDArray]
    unit_table: DataFrame
    left_out: tuple[str, ...] = ()

    def __repr__(self) -> str:
        trials, bins, units = self.counts.shape
        size = f"{trials:,} trials, {bins:,} bins of {self.bin_size:g} s, {units} units"
        return "\n".join([f"Trials({size}, {np.nansum(self.counts):,.0f} spikes)", *self.left_out])


def load_trials(
    path: str | Path | NWBFile,
    bin_size: float = 0.05,
    *,
    window: tuple[float, float],
    align: str = "start_time",
    series: Names = (),
    table: str = "trials",
    units: Names | None = None,
    epoch: Names | None = None,
    gaps: Gaps = None,
    invalid_tags: Names | None = None,
) -> Trials:
    """Bin the units of an NWB file, and any of its time series, round an event of each trial.

    A trial whose event is NaN keeps its row, full of NaN. Windows that overlap get a warning,
    since a spike that is counted twice is not new evidence.

    Parameters
    ----------
    path, bin_size, series, units, gaps, invalid_tags
        As in :func:`load_nwb`.
    window : (float, float)
        Start and stop, in seconds from the event. A last short bin is left out.
    align : str
        The column of the table that holds the event's time, on the clock of the spikes.
    epoch : str or list of str, optional
        Keep only the trials that start in the epochs with these names.
    table : str
        Any table of intervals in the file, such as one of stimulus presentations.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from spikebet.datasets import write_example_nwb
    >>> with TemporaryDirectory() as folder:
    ...     path = write_example_nwb(Path(folder) / "example.nwb")
    ...     trials = load_trials(path, 0.02, window=(-0.2, 0.5), align="turn_time")
    >>> trials.counts.shape[1:], list(trials.table)
    ((35, 15), ['start_time', 'stop_time', 'turn_time', 'direction'])
    """
    check.no_unit(window, "window")
    if np.shape(window) != (2,) or not -np.inf < window[0] < window[1] < np.inf:
        raise ValueError(
            f"window must be (start, stop) in seconds, as (-0.2, 0.5), not {window!r}."
        )
    one = Bins([window], bin_size, 1)
    with opened(path) as nwb:
        stored = find(nwb, "TimeIntervals", table, "table")
        cells = read_units(nwb, units, stored)
        rows = _in_epochs(nwb, read_table(stored).sort_values("start_time", kind="stable"), epoch)
        events = _events(rows, align)
        happened = np.isfinite(events)
        cells.check_clock(f"align={align!r}", np.nanmin(events), np.nanmax(events))
        bins = _windows(events[happened], one, cells)
        tables = bounds(nwb.epochs), bounds(nwb.trials), bounds(stored)
        paused = intervals.pauses(cells.unstated, tables, bins.spans, gaps)
        if cells.unstated and gaps != "silent":
            began = cells.first - SILENCE if cells.first < 0 else max(cells.first - SILENCE, 0)
            paused = np.vstack([paused, outside([began, cells.last + SILENCE])])
        invalid = intervals.invalid_times(nwb.invalid_times, invalid_tags)
        counts, notes = cells.counts(bins, invalid, paused)
        values = signals.binned(nwb, series, bins, cells.check_clock)
    if len(rows) < len(stored):
        notes.append(f"Left out {len(stored) - len(rows):,} trials outside {epoch!r}.")
    if not happened.all():
        notes.append(f"NaN in {np.sum(~happened):,} trials that have no {align}.")
    values = {name: _by_trial(each, happened) for name, each in values.items()}
    return Trials(
        _by_trial(counts, happened),
        rows,
        one.centres,
        one.size,
        cells.labels,
        cells.region,
        values,
        cells.table,
        tuple(notes),
    )


def _in_epochs(nwb: NWBFile, rows: DataFrame, epoch: Names | None) -> DataFrame:
    if epoch is None:
        return rows
    begin, end = bounds(nwb.epochs)[intervals.named(intervals.labels(nwb.epochs), epoch, "epoch")].T
    start = rows[["start_time"]].to_numpy()
    if not (inside := ((begin <= start) & (start < end)).any(axis=1)).any():
        raise ValueError(f"No trial starts in epoch={epoch!r}.")
    return rows[inside]


def _windows(events: NDArray, one: Bins, cells: Units) -> Bins:
    """The bins of ``one`` window, laid round each event."""
    length = len(one.centres) * one.size
    if length > cells.last - cells.first + 2 * SILENCE:
        raise ValueError(f"A window of {length:g} is longer than the recording. Is it in seconds?")
    apart = np.diff(np.sort(events))
    if overlaps := np.count_nonzero(apart < length - 1e-6):
        warnings.warn(
            f"A window of {length:g} s makes {overlaps} trials overlap the next, so some spikes "
            f"are counted twice and a verdict has no guarantee. The closest are {apart.min():g} s "
            "apart: use a window no longer than that.",
            stacklevel=3,
        )
    # Half a bin to spare, so that rounding cannot cost any trial its last bin.
    spans = (events + one.spans[0, 0])[:, None] + [0, length + one.size / 2]
    return Bins(spans, one.size, len(cells.spikes))


def _by_trial(values: NDArray, happened: NDArray) -> NDArray:
    values = values.reshape(happened.sum(), -1, *values.shape[1:])
    if happened.all():
        return values
    padded = np.full((len(happened), *values.shape[1:]), np.nan)
    padded[happened] = values
    return padded


def _events(rows: DataFrame, align: str) -> NDArray:
    """The column's times, if they are near their trials. Durations, for one, are not."""
    numeric = [name for name in rows.select_dtypes("number") if np.isfinite(rows[name]).any()]
    if align not in numeric:
        raise ValueError(
            f"align={align!r} must name a column with a time for each of the table's {len(rows)} "
            f"trials. Its columns of numbers are {numeric}."
        )
    events, start, stop = rows[[align, "start_time", "stop_time"]].to_numpy(float).T
    spacing = (np.nanmax([start, stop]) - np.nanmin(start)) / len(rows)
    far = np.fmax(start - events, events - stop) > max(spacing, 1)
    if far.sum() > np.isfinite(events).sum() / 2:
        at = np.argmax(far)
        raise ValueError(
            f"align={align!r} is mostly far from its trials: {events[at]:g} in trial "
            f"{rows.index[at]}, which runs from {start[at]:g} to {stop[at]:g} s. It must hold "
            "seconds on that clock. If it holds delays, add start_time to them."
        )
    return events
