"""An NWB file's tables of intervals, and what they say about when it was recording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._inputs.tracking import outside, overlap
from spikebet.nwb.file import Names, listed, read_table

if TYPE_CHECKING:
    from pynwb.epoch import TimeIntervals

Gaps = Literal["silent", "unrecorded"] | None
NOT_RECORDED = "that went unrecorded, since no unit fired. If they were silent, pass gaps='silent'"
NEVER = np.empty((0, 2))
SILENCE = 30.0  # seconds without a spike that may still have been recorded
_POPULATION = 10  # units: so many do not fall silent together
_TELLING = 20  # spikes that a silence must lack before it means anything


def bounds(table: TimeIntervals | None) -> NDArray:
    """The (start, stop) of each row."""
    if table is None:
        return NEVER
    return np.column_stack([table.start_time[:], table.stop_time[:]]).astype(float)


def labels(table: TimeIntervals | None, only: str | None = None) -> list[set[str]]:
    """Each row's words in lower case, from all its columns of text or ``only`` from one."""
    rows = [] if table is None else read_table(table).to_dict("records")
    cells = ([np.ravel(row[key]) for key in row if only in (None, key)] for row in rows)
    return [
        {word.strip().lower() for cell in row for word in cell if isinstance(word, str)}
        for row in cells
    ]


def named(rows: list[set[str]], names: Names, argument: str) -> NDArray:
    """Whether each row has any of the names, all of which must occur."""
    wanted, known = {str(name).lower() for name in listed(names)}, set().union(*rows)
    if wanted - known:
        raise ValueError(
            f"{argument}: no row is named {sorted(wanted - known)}; the file has {sorted(known)}. "
            f"Pass some of those, or {argument}=None for all."
            + " If none of them concerns your units, pass []."
            * (argument == "invalid_tags")
        )
    return np.array([bool(wanted & row) for row in rows], dtype=bool)


def invalid_times(table: TimeIntervals | None, tags: Names | None) -> NDArray:
    """The rows that have one of the tags, or no tag at all."""
    if tags is None:
        return bounds(table)
    rows = labels(table, "tags")
    untagged = np.array([not row for row in rows], dtype=bool)
    return bounds(table)[named(rows, tags, "invalid_tags") | untagged]


def pauses(
    spikes: Sequence[NDArray], tables: Sequence[NDArray], wanted: NDArray, gaps: Gaps
) -> NDArray:
    """When these units, which have no ``obs_intervals``, were not being recorded.

    ``tables`` holds the bounds of the epochs and of the trials, and ``wanted`` the times to bin.
    """
    check.choice(gaps, "gaps", None, "silent", "unrecorded")
    firing = sum(train.size > 0 for train in spikes)
    if gaps == "silent" or not firing:
        return NEVER
    times = np.sort(np.concatenate(spikes))
    found = np.vstack([_silent_gaps(times, rows, 0 if gaps else _TELLING) for rows in tables])
    if gaps or firing >= _POPULATION:
        ends = min(times[0], wanted.min()), max(times[-1], wanted.max())
        marks = np.sort(np.r_[times, found[np.isfinite(found)], ends])
        longest = max(SILENCE, _TELLING * np.ptp(times) / len(times))
        at = np.flatnonzero(np.diff(marks) > longest)
        return np.vstack([found, np.column_stack([marks[at], marks[at + 1]])])
    if (np.diff(overlap(wanted, found)) > 1e-6).any():
        raise ValueError(
            f"The file's {firing} unit(s) fire only within its trials or epochs, and it has no "
            "obs_intervals to say why. Pass gaps='unrecorded' if the time between was not "
            "recorded, or gaps='silent' if the units really were silent."
        )
    return NEVER


def _silent_gaps(times: NDArray, rows: NDArray, least: float) -> NDArray:
    """The gaps round a table's rows, if those between the rows together hold only stray spikes."""
    start, stop = rows[np.argsort(rows[:, 0])].T
    stop = np.where(np.isnan(stop), np.append(start[1:], np.nan), stop)  # as after an aborted trial
    gaps = outside(np.column_stack([start, stop])[start < stop])
    seen = np.searchsorted(times, gaps[:, 1]) - np.searchsorted(times, gaps[:, 0], side="right")
    between = np.isfinite(gaps).all(axis=1)
    if not between.any():
        return NEVER
    rate = (len(times) - seen.sum()) / np.diff(outside(gaps)).sum()
    expected = rate * np.diff(gaps[between]).sum()
    stray = 2 + expected / 1000
    return gaps[seen <= stray] if expected > least and seen[between].sum() <= stray else NEVER
