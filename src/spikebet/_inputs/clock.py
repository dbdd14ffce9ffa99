"""What timestamps and row labels say about order, trials, epochs and the size of a bin."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays.containers import Array, is_a
from spikebet._arrays.labels import piece, pieces, step
from spikebet._arrays.types import Index, Labelled
from spikebet._inputs.axes import role_of

_GAP = 10  # bins; a shorter jump is a few lost bins, not a new epoch
_NONE = np.empty(0, np.intp)


def _epochs(timed: Array) -> tuple[NDArray, ...]:
    """The start, end, first bin and last bin of each epoch of a pynapple array that has bins."""
    start, end, times = timed.support.start, timed.support.end, timed.labels[0]
    first, last = times.searchsorted(start), times.searchsorted(end, side="right") - 1
    return tuple(x[first <= last] for x in (start, end, first, last))


def bin_size(timed: Array | None) -> float | None:
    """The spacing of the timestamps; or, with one bin an epoch, twice its centre's offset."""
    if timed is None:
        return None
    start, _, first, last = _epochs(timed)
    if (first < last).any() or not first.size:
        return step(timed.labels[0])
    sizes = 2 * (timed.labels[0][first] - start)
    return float(f"{sizes[0]:.9g}") if np.ptp(sizes) < 0.01 * sizes[0] else None


def short_bins(timed: Array) -> NDArray[np.intp]:
    """Bins that pynapple's ``count`` cut short at the end of an epoch. They count as missing."""
    if not (size := bin_size(timed)):
        return _NONE
    (start, end, first, last), times = _epochs(timed), timed.labels[0]
    tiled = np.abs(times[first] - size / 2 - start) < 1e-3 * size
    return last[tiled & (times[last] + size / 2 - end > 1e-3 * size)]


def _steps(index: Index, test: Callable[[NDArray, NDArray], NDArray]) -> NDArray[np.intp]:
    """The positions at which ``test(label before, label)`` holds."""
    found = [at + 1 + np.flatnonzero(test(x[:-1], x[1:])) for at, x in pieces(index, overlap=1)]
    return np.concatenate(found)


def _backwards(index: Index) -> NDArray[np.intp]:
    first = piece(index, 0, 1)
    ordered = first.dtype.kind in "iuf" or is_a(first[0], "pandas", "Period", "Interval")
    return _steps(index, np.greater) if ordered else _NONE


def _refuse_shuffled(out_of_place: int, length: int, name: str) -> None:
    if out_of_place > length / 3:
        raise ValueError(
            f"the index of {name} is not in time order, and a bet may use only the past. Sort the "
            "data and whatever goes with them, as with .sort_index(), by trial and then by time. "
            "If the rows are in order already, as from load_trials, use .reset_index(drop=True)."
        )


def check_trials(trials: Index, name: str) -> None:
    """Refuse numbered trials that are shuffled. Labels that repeat are conditions, in any order."""
    _refuse_shuffled(len(_backwards(trials)) * trials.is_unique, len(trials), name)


def breaks(index: Index, name: str) -> NDArray[np.intp]:
    """The bins at which an index jumps ahead, starts again, or moves to another outer label."""
    if is_a(index, "pandas", "MultiIndex"):
        outer = _steps(index.codes[0], np.not_equal)
        trials = index[np.append(0, outer)].get_level_values(0)
        check_trials(trials, name)
        restarts = np.setdiff1d(_backwards(index.get_level_values(-1)), outer)
        out_of_place = trials.duplicated().sum() + len(restarts)
        if [*map(role_of, index.names)] == ["time", "trial"]:  # the trials may be interleaved
            out_of_place += len(_steps(index.codes[1], np.not_equal)) * (len(trials) < len(index))
        _refuse_shuffled(out_of_place, len(index), name)
        return np.union1d(outer, restarts)
    found, width = _backwards(index), step(index)
    _refuse_shuffled(len(found), len(index), name)
    jumps = _steps(index, lambda a, b: b - 1.0 * a > _GAP * width) if width else _NONE
    return np.union1d(found, jumps)


def epoch_starts(epochs: Labelled, timed: Array | None, n_bins: int) -> NDArray[np.intp]:
    """First bins of epochs given as an IntervalSet, as a label for each bin, or as first bins."""
    if is_a(epochs, "pynapple", "IntervalSet"):
        if timed is None:
            raise ValueError(
                "epochs is an IntervalSet, but the data have no timestamps. Pass a Tsd or a "
                "TsdFrame, or give epochs as one label for each bin."
            )
        first = timed.labels[0].searchsorted(epochs.start)
        outside = n_bins - (timed.labels[0].searchsorted(epochs.end, side="right") - first).sum()
        if outside > 0:
            raise ValueError(
                f"{outside} bins lie outside epochs. epochs marks where trials begin and selects "
                "nothing: call .restrict(epochs) on the data and on both forecasts."
            )
        return first[first < n_bins]
    given = np.asarray(epochs)
    if given.shape == (n_bins,):
        if given.dtype.kind == "f" and np.isnan(given.min()):
            raise ValueError("epochs has NaN among its labels; give every bin a label")
        return _steps(given, np.not_equal)
    if given.ndim == 1 and given.size and given.dtype.kind in "iu":
        rising = (given[1:] > given[:-1]).all()
        if rising and given[0] >= 0 and given[-1] < n_bins:
            return given.astype(np.intp)
    raise ValueError(
        f"epochs must be an IntervalSet, one label for each of the {n_bins} bins, or the first "
        f"bin of each epoch as rising integers below {n_bins}; its shape is {given.shape}"
    )
