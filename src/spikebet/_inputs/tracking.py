"""Clocks, epochs and angles as trackers leave them, put in order or refused."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check

TURN = {"radians": 2 * np.pi, "degrees": 360.0}
_FASTEST = 4 * np.pi  # radians a second: no head keeps this up for a tenth of the time


def check_no_restart(time: NDArray, name: str) -> None:
    """Refuse a clock that runs twice over the same times. Mere disorder can be sorted."""
    steps = np.diff(time)
    drops = np.flatnonzero(steps < 0) + 1
    if not 0 < len(drops) <= len(steps) / 4:  # in order, or else reversed or shuffled
        return
    # Each run goes without its ends, since one stray time is no restart.
    runs = sorted((run[1], run[-2]) for run in np.split(time, drops) if len(run) > 3)
    starts, stops = np.reshape(runs, (-1, 2)).T
    overlaps = np.minimum(np.maximum.accumulate(stops)[:-1], stops[1:]) - starts[1:]
    if (overlaps > 2 * np.median(np.abs(steps))).any():
        at = np.argmin(steps)
        raise ValueError(
            f"{name} restart: they go back from {time[at]:g} to {time[at + 1]:g} s at index "
            f"{at + 1}. If they count from each trial or part, add its start to them: sorting "
            "would pile the parts up. Sort them only if they are on one clock already."
        )


def in_order(time: NDArray, name: str, last: bool = False) -> tuple[NDArray, NDArray]:
    """The known times in order, each once, and the first or ``last`` row that has each."""
    rows = np.flatnonzero(np.isfinite(time))
    check_no_restart(time[rows], name)
    rows = rows[::-1] if last else rows
    time, first = np.unique(time[rows], return_index=True)
    return time, rows[first]


def ordered_epochs(epochs: ArrayLike, name: str) -> NDArray:
    """(start, stop) rows in order, each once."""
    ordered = np.unique(np.reshape(epochs, (-1, 2)).astype(float), axis=0)
    if np.isnan(ordered).any() or (np.diff(ordered.ravel()) < -1e-9).any():
        raise ValueError(
            f"{name} overlap or lack a proper end: {ordered.tolist()}. Each must stop after it "
            "starts, and before the next starts."
        )
    return ordered


def outside(intervals: ArrayLike) -> NDArray:
    """The (start, stop) rows of all the time that none of the intervals covers."""
    starts, stops = np.sort(np.reshape(intervals, (-1, 2)), axis=0).T
    gaps = np.column_stack([np.append(-np.inf, stops), np.append(starts, np.inf)])
    return gaps[gaps[:, 0] < gaps[:, 1]]


def overlap(epochs: NDArray, intervals: NDArray) -> NDArray:
    """The part of each epoch in each interval. Unlike pynapple's, it leaves touching ones whole."""
    pieces = (np.clip(intervals, start, stop) for start, stop in epochs)
    return np.vstack([epochs[:0], *(piece[piece[:, 0] < piece[:, 1]] for piece in pieces)])


def without_lost_frames(stored: NDArray, scale: ArrayLike = 1.0, offset: float = 0.0) -> NDArray:
    """``stored * scale + offset``, with NaN for a tracker's mark that cannot be a real value."""
    values = np.where(np.isfinite(stored), stored * np.asarray(scale) + offset, np.nan)
    for mark in (-9999, -999, -1):
        others = stored[(stored != mark) & ~np.isnan(values)]
        if not (others < (0 if mark == -1 else mark / 2)).any():
            values[(stored == mark) & (values < 0)] = np.nan
    return values


def speed(time: NDArray, position: NDArray) -> NDArray:
    """The speed at each sample of a (time, axis) position, not smoothed."""
    return np.linalg.norm(np.gradient(position, time, axis=0), axis=1)


def unit_of_angle(time: NDArray, angle: NDArray, declared: str | None) -> str | None:
    """Radians, degrees, or None if in doubt. The values must agree with a declared unit.

    ``declared=None`` presumes radians wherever the values allow it.
    """
    time, known = time[~np.isnan(angle)], angle[~np.isnan(angle)]
    largest = np.abs(known).max(initial=0)
    if largest <= 2 * np.pi + 0.01:
        plausible = {"radians"}
    elif largest <= 360 and (np.abs(np.diff(known)) > 180).any():  # wraps as degrees do
        plausible = {"degrees"}
    else:  # degrees that never wrap, or unwrapped radians
        _, each_second = np.unique(np.floor(time), return_index=True)
        speed = np.abs(np.diff(known[each_second])) / np.diff(time[each_second])
        too_fast = np.count_nonzero(speed > _FASTEST) > len(speed) / 10
        plausible = {"degrees"} if too_fast else {"radians", "degrees"}
        if declared is None:
            plausible &= {"radians"}
        elif too_fast and "deg" not in declared.lower():  # it may be neither
            plausible = set()
    if stated := {word for word in TURN if word[:3] in (declared or "").lower()}:
        plausible &= stated
    return plausible.pop() if len(plausible) == 1 else None


def to_radians(time: NDArray, angle: NDArray, declared: str | None, unit: str | None) -> NDArray:
    """The angle in radians. The user's ``unit`` overrules ``declared``."""
    check.choice(unit, "angle_unit", None, *TURN)
    if not (unit := unit or unit_of_angle(time, angle, declared)):
        raise ValueError(
            f"The angle runs from {np.nanmin(angle):g} to {np.nanmax(angle):g}, and its unit is "
            f"given as {'radians' if declared is None else declared!r}. Pass angle_unit='radians' "
            "or angle_unit='degrees'."
        )
    return np.radians(angle) if unit == "degrees" else angle
