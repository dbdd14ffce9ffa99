"""Error bars from contiguous blocks of bins, for data whose neighbouring bins are alike."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from spikebet._checks import check_alpha
from spikebet._rows import run_matrix

# Three times the 40 blocks that the verdict uses, so that a unit with many missing bins can
# still be cut evenly.
FINE_BLOCKS = 120
# A trial that is longer than one part in this many of the data may be cut.
WHOLE_TRIALS = 20
MAX_BLOCKS = FINE_BLOCKS + 2 * WHOLE_TRIALS
_MANY_UNITS = 64


def block_edges(n_bins: int, starts: ArrayLike | None = None) -> NDArray[np.intp]:
    """Cut the bins into at most ``MAX_BLOCKS`` contiguous blocks that respect trials.

    A block is a run of whole trials, or a piece of one long trial or epoch. Keeping trials whole
    stops a response that every trial shares from being taken for noise.

    Parameters
    ----------
    n_bins
        Number of bins.
    starts
        Index of the first bin of each trial or epoch.

    Returns
    -------
    numpy.ndarray
        Increasing edges, from 0 to ``n_bins``.

    Examples
    --------
    >>> block_edges(100, starts=range(0, 100, 4))[:5].tolist()
    [0, 4, 8, 12, 16]
    """
    even = -(-np.arange(FINE_BLOCKS + 1) * n_bins // FINE_BLOCKS)
    if starts is None:
        return np.unique(even)
    bounds = np.union1d(np.asarray(starts, dtype=np.intp), [0, n_bins])
    if bounds[0] < 0 or bounds[-1] > n_bins:
        raise ValueError(f"starts must lie between 0 and the number of bins, {n_bins}")
    even = even[even < n_bins]
    trial = np.searchsorted(bounds, even, side="right") - 1
    long = np.diff(bounds) * WHOLE_TRIALS > n_bins
    cuts = np.where(long[trial], even, bounds[trial + 1])
    return np.unique(np.concatenate([[0], cuts, bounds[:-1][long], bounds[1:][long], [n_bins]]))


def merge_blocks(parts: int, bins: NDArray, *sums: NDArray) -> list[NDArray]:
    """Merge neighbouring blocks into ``parts`` with about equal numbers of scored bins.

    ``bins`` and each of ``sums`` is (block, unit), and comes back as (parts, unit). A unit that
    cannot fill every part has its empty ones last.

    Examples
    --------
    >>> bins, gain = merge_blocks(2, np.ones((4, 1)), np.array([[1.0], [2], [3], [4]]))
    >>> gain.ravel()
    array([3., 7.])
    """
    units = bins.shape[1]
    if units >= _MANY_UNITS and (bins == bins[:, :1]).all():  # one cut serves them all
        cuts = _places(parts, bins[:, 0]).searchsorted(np.arange(parts))
        return list(map(run_matrix(cuts, len(bins)).dot, (bins, *sums)))
    place = (_places(parts, bins) * units + np.arange(units)).ravel()
    return [
        np.bincount(place, values.ravel(), parts * units).reshape(parts, units)
        for values in (bins, *sums)
    ]


def _places(parts: int, bins: NDArray) -> NDArray[np.intp]:
    """The part that each block joins."""
    before = np.cumsum(bins, axis=0) - bins
    part = np.minimum(np.floor(parts * before / np.maximum(bins.sum(axis=0), 1)), parts - 1)
    place = np.zeros(bins.shape, dtype=np.intp)
    np.cumsum(part[1:] > part[:-1], axis=0, out=place[1:])
    return place


def deviations(sums: NDArray, bins: NDArray) -> NDArray:
    """Return how far each block's sum lies from its share of the total.

    Examples
    --------
    >>> deviations(np.array([1.0, 5.0]), np.array([10, 10]))
    array([-2.,  2.])
    """
    return sums - bins * (sums.sum(axis=0) / bins.sum(axis=0))


def count_blocks(bins: NDArray) -> NDArray:
    """Count the blocks; unequal ones count for less, and empty ones for nothing.

    Examples
    --------
    >>> float(count_blocks(np.array([10, 10, 0])))
    2.0
    """
    return bins.sum(axis=0) ** 2 / (bins**2).sum(axis=0)


def standard_error(deviation: NDArray, bins: NDArray, independent: NDArray) -> NDArray:
    """Return the error of the mean per bin, if the blocks are worth so many independent ones.

    Examples
    --------
    >>> float(standard_error(np.array([-2.0, 2.0]), np.array([10, 10]), np.array(2)))
    0.2
    """
    variance = (deviation**2).sum(axis=0) / (bins**2).sum(axis=0)
    return np.sqrt(variance / (independent - 1))


def block_interval(gain: ArrayLike, *, blocks: int, alpha: float = 0.05) -> tuple[Any, Any]:
    r"""Give Student's interval for the mean gain per bin, taking the blocks as independent.

    With :math:`s` the standard deviation of the means of :math:`K` contiguous blocks, it is

    .. math:: \hat L \pm t_{K-1,\,1-\alpha/2}\; s / \sqrt{K}.

    This is the verdict's first step. It is too narrow when the data drift: for results, use
    :func:`~spikebet.compare`.

    Parameters
    ----------
    gain
        Finite gain of each bin, in time order: (time,) or (time, unit).
    blocks
        Number of blocks, from 2 to the number of bins.
    alpha
        One minus the level of the interval.

    Returns
    -------
    low, high
        In the units of ``gain``.

    Examples
    --------
    >>> low, high = block_interval([0.5, 0.3, 0.2, 0.4, 0.9, 0.1], blocks=3)
    >>> print(f"{low:.2f} to {high:.2f}")
    0.15 to 0.65
    """
    alpha = check_alpha(alpha)
    gain = np.ma.filled(np.ma.asarray(gain, dtype=float), np.nan)
    if gain.ndim not in (1, 2) or not np.isfinite(gain).all():
        raise ValueError("gain must be finite numbers, (time,) or (time, unit)")
    if not isinstance(blocks, int | np.integer) or not 2 <= blocks <= len(gain):
        raise ValueError(f"blocks must be a whole number from 2 to {len(gain)}, not {blocks!r}")
    first = np.arange(blocks) * len(gain) // blocks
    sums, bins = np.add.reduceat(gain, first), np.add.reduceat(np.ones_like(gain), first)
    error = standard_error(deviations(sums, bins), bins, count_blocks(bins))
    half = special.stdtrit(blocks - 1, 1 - alpha / 2) * error
    return gain.mean(axis=0) - half, gain.mean(axis=0) + half
