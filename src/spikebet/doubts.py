"""Three doubts about a mean gain, and the interval that answers each.

1. Memory: neighbouring blocks are alike, so they are worth fewer independent ones.
2. Rate: the firing rate drifts, so its long-run value may not be the one that was seen.
3. State: a test of few independent stretches may have missed some of the animal's states.

A slow drift that leaves the count alone, as in the depth of tuning, meets only the first doubt
unless it is plain to see. It can pass for a lasting difference.

Arrays are (block, unit). Each function may divide by zero for a unit with no data.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from spikebet.blocks import count_blocks, deviations, merge_blocks, standard_error

MIN_STRETCHES = 8
DRIFT_BLOCKS = 8
# Drift with a time constant of a third of the test makes the standard error from eight blocks
# 2.72 times too small. The rest is a margin for skewed rates, set by simulation.
DRIFT_ALLOWANCE = 3.25
# A quiet spell looks steadier than the cell is, and a busy one does not. So a fall in rate gets
# this smaller allowance, unless the spike count explains the next share of the gain's variance.
FALL_ALLOWANCE = 2
FOLLOWS_COUNT = 2 / 3
# A tuned cell's count swings with behaviour, which overstates its drift. So the rate is followed
# past this factor, up or down, only on further evidence.
MAX_FACTOR = 2


class Doubt(NamedTuple):
    """How far an interval reaches below and above the mean, and its p-value for zero gain."""

    below: NDArray
    above: NDArray
    p_value: NDArray


def _ratio(top: NDArray, bottom: NDArray) -> NDArray:
    return np.where(bottom > 0, top / bottom, 0)


def _student(mean: NDArray, error: NDArray, freedom: ArrayLike, alpha: float) -> Doubt:
    half = -special.stdtrit(freedom, alpha / 2) * error
    return Doubt(half, half, 2 * special.stdtr(freedom, -np.abs(mean) / error))


def memory_doubt(gain: NDArray, bins: NDArray, alpha: float) -> tuple[Doubt, NDArray]:
    r"""Return Student's interval on the blocks, and the independent stretches they are worth.

    With :math:`r` the correlation of neighbours, :math:`K` blocks are worth
    :math:`n = K(1-r)/(1+r)` stretches.

    Examples
    --------
    >>> rising = np.arange(40.0)[:, None]
    >>> doubt, stretches = memory_doubt(rising, np.ones((40, 1)), 0.05)
    >>> stretches
    array([2.])
    """
    wiggle, blocks = deviations(gain, bins), count_blocks(bins)
    r = _ratio((wiggle[1:] * wiggle[:-1]).sum(axis=0), (wiggle**2).sum(axis=0))
    r = np.maximum(r + (1 + 3 * r) / blocks, 0)  # a short series understates its correlation
    # The slowest drift that is allowed for still leaves two stretches, and shows in four blocks.
    stretches = np.maximum(blocks * (1 - r) / (1 + r), 2)
    freedom = np.maximum(stretches - 1, 3)
    mean = gain.sum(axis=0) / bins.sum(axis=0)
    return _student(mean, standard_error(wiggle, bins, stretches), freedom, alpha), stretches


def _rate_doubt(
    mean: NDArray, slopes: NDArray, limits: NDArray, log_errors: NDArray, alpha: float
) -> Doubt:
    """Follow the lines mean + slope * (f - 1) over the plausible factors f on the firing rate.

    The last three arrays are (line, unit): each line runs from f = 1 towards its limit. Drift
    multiplies a rate, so the interval for f is on a log scale.
    """
    reach = np.exp(-special.stdtrit(DRIFT_BLOCKS - 1, alpha / 2) * log_errors)
    moves = slopes * (np.clip(limits, 1 / reach, reach) - 1)
    tie = 1 - mean / slopes  # the factor at which neither side gains
    on_line = (np.minimum(limits, 1) < tie) & (tie < np.maximum(limits, 1))
    nearest = np.where(on_line, np.abs(np.log(tie)) / log_errors, np.inf).min(axis=0)
    p_value = 2 * special.stdtr(DRIFT_BLOCKS - 1, -nearest)
    return Doubt(-np.fmin.reduce(moves), np.fmax.reduce(moves), p_value)


def drift_doubts(
    gain: NDArray,
    bins: NDArray,
    spikes: NDArray,
    extra_spikes: ArrayLike | None,
    wary: NDArray,
    alpha: float,
) -> tuple[Doubt, Doubt]:
    """Return the intervals for rate and for state; ``wary``, from 0 to 1, scales the second.

    Examples
    --------
    A gain that only follows the count is in doubt for its rate, and not for its state.

    >>> spikes, bins = np.arange(40.0, 80)[:, None], np.full((40, 1), 100)
    >>> with np.errstate(divide="ignore"):
    ...     rate, state = drift_doubts(spikes / 2 - 25, bins, spikes, None, np.ones(1), 0.05)
    >>> bool(rate.below[0] > 0), bool(state.below[0] > 0)
    (True, False)
    """
    scored = bins.sum(axis=0)
    mean, rate = gain.sum(axis=0) / scored, spikes.sum(axis=0) / scored
    gain, spikes = deviations(gain, bins), deviations(spikes, bins)

    # Least squares splits the gain into a part that follows the spike count, and the rest.
    per_spike = _ratio((gain * spikes).sum(axis=0), (spikes**2).sum(axis=0))
    rest = gain - per_spike * spikes
    long_bins, *long_sums = merge_blocks(DRIFT_BLOCKS, bins, spikes, rest)
    rate_error, rest_error = (
        standard_error(sums, long_bins, count_blocks(long_bins)) for sums in long_sums
    )

    # There are two readings of how the gain scales with the rate: the fitted line, and the
    # forecasts' own. A Poisson gain is what the spikes won, which scales, less the extra spikes.
    fitted = per_spike * rate
    stated = mean + np.asarray(extra_spikes, dtype=float) / scored  # None becomes NaN
    stated = np.where(np.isnan(stated), fitted, stated)
    milder = np.where(np.abs(stated) < np.abs(fitted), stated, fitted)
    follows = (rest**2).sum(axis=0) < (1 - FOLLOWS_COUNT) * (gain**2).sum(axis=0)
    erases = mean * stated < 0  # a rise would erase the lead
    # Each line has a slope, the factor on the rate to which it is followed, and an allowance.
    lines: list[tuple[ArrayLike, ...]] = [
        (fitted, MAX_FACTOR, DRIFT_ALLOWANCE),
        (stated, np.where(erases, np.inf, MAX_FACTOR), DRIFT_ALLOWANCE),
        (stated, 1 / MAX_FACTOR, FALL_ALLOWANCE),
        (np.where(wary > 0, fitted, milder * follows), 0, DRIFT_ALLOWANCE),
    ]
    slopes, limits, allowances = np.empty((3, len(lines), len(mean)))
    for i, line in enumerate(lines):
        slopes[i], limits[i], allowances[i] = line
    return (
        _rate_doubt(mean, slopes, limits, allowances * _ratio(rate_error, rate), alpha),
        _student(mean, DRIFT_ALLOWANCE * rest_error * wary, DRIFT_BLOCKS - 1, alpha),
    )
