"""Compare a model with a baseline on held-out data."""

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays.types import Epochs, Floats, Order, PerUnit
from spikebet._betting.chunks import each_chunk
from spikebet._betting.gain import total, total_gain
from spikebet._inputs import relabel
from spikebet._inputs.contest import Chunk, Contest, refuse_if_nothing_scored
from spikebet._inputs.distributions import ForecastLike
from spikebet._report.words import spike_totals
from spikebet.comparison import tally
from spikebet.result import Comparison, per_spike


def compare(
    counts: ArrayLike,
    model: ForecastLike,
    baseline: ForecastLike,
    *,
    bin_size: float | None = None,
    alpha: float = 0.05,
    axes: str | None = None,
    epochs: Epochs = None,
    block: int | None = None,
) -> Comparison:
    r"""Score a model against a baseline, and say which predicts these held-out data better.

    Every figure comes from the gains :math:`\log q(x_t) / b(x_t)`. The verdict, the interval and
    the p-value are those of :func:`~spikebet.verdict.block_bet`, which states their conditions.
    The bins must be in time order, and no forecast fitted to its own bin or a later one.

    Parameters
    ----------
    counts : array_like
        Held-out data, ``(time,)`` or ``(time, unit)``: NumPy, masked, pandas, xarray, pynapple or
        JAX. A bin that is NaN or masked, here or in a forecast, is dropped for both sides.
    model, baseline : forecast
        One of :mod:`spikebet.forecasts`, or a frozen ``scipy.stats`` distribution. The two may be
        of different families.
    bin_size : float, optional
        Seconds. If omitted it is read from pynapple timestamps or :meth:`Poisson.from_hz`; failing
        that, the figures in seconds are NaN.
    alpha : float
        The level of the verdict, the interval and the crossing.
    axes : str, optional
        The axes of ``counts`` in order, such as ``"trial time unit"``. Needed for three axes, and
        for more units than bins.
    epochs : optional
        Where trials or epochs begin: a pynapple ``IntervalSet``, a label for each bin, or the
        first bin of each. A trial axis, a time support and gaps in timestamps are found unaided.
    block : int, optional
        Scored bins in a block, fixed in advance, so that you may watch the verdict as data arrive.
        By default there are 40 blocks that keep trials whole, for one look.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> result = compare([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1), bin_size=0.05)
    >>> round(result.bits_per_spike, 6), result.verdict
    (0.569663, 'undecided')
    """
    contest = Contest(counts, model, baseline, axes, bin_size)
    result = tally.play(contest, epochs=epochs, alpha=alpha, block=block)
    contest.refuse_hertz(*spike_totals(result))
    return result


def _totals(contest: Contest) -> Floats:
    """Each unit's gain in nats, and its spikes."""
    if not contest.has_spikes:
        raise ValueError("these data are not counts, so there are no spikes: use compare")

    def add_up(chunk: Chunk) -> tuple[list[Floats], bool]:
        scored = chunk.missing is None or not chunk.missing.all()
        return [total_gain(chunk), total(chunk, chunk.y)], scored

    totals, any_scored = np.zeros((2, contest.data.n_units)), False
    order: Order = "K" if contest.data.n_units > 6 else "F"  # NumPy is slow along short rows
    with np.errstate(invalid="ignore"):
        for _, units, (sums, scored) in each_chunk(contest, add_up, order):
            totals[:, units] += sums
            any_scored |= scored
    refuse_if_nothing_scored(any_scored)
    return totals


def bits_per_spike(
    counts: ArrayLike, model: ForecastLike, baseline: ForecastLike, *, axes: str | None = None
) -> PerUnit:
    r"""Each unit's gain per observed spike, :math:`\sum_t \log_2 (q(x_t) / b(x_t)) / \sum_t x_t`.

    The arguments are as for :func:`compare`. The result has one value a unit, labelled if
    ``counts`` is, and is NaN for a unit with no spikes.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> round(bits_per_spike([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)), 6)
    0.569663
    """
    contest = Contest(counts, model, baseline, axes)
    return relabel.by_unit(contest.data, per_spike(*_totals(contest)))


def pooled_bits_per_spike(
    counts: ArrayLike, model: ForecastLike, baseline: ForecastLike, *, axes: str | None = None
) -> float:
    """The gain of all units, in bits, divided by the spikes of all units.

    This weights each unit by its spikes, and so differs from the mean or the median over units.
    With each unit's mean test count as the baseline it is the Neural Latents Benchmark's figure.
    The arguments are as for :func:`compare`.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> counts = np.array([[0, 0], [1, 0], [3, 1]])
    >>> model = Poisson([[0.5, 0.1], [1, 0.2], [2, 0.7]])
    >>> round(pooled_bits_per_spike(counts, model, Poisson(np.nanmean(counts, axis=0))), 4)
    0.6263
    """
    contest = Contest(counts, model, baseline, axes)
    nats, spikes = _totals(contest)
    with np.errstate(invalid="ignore"):
        if np.isnan(nats.sum()):
            units = contest.data.units[~np.isfinite(nats)].tolist()
            raise ValueError(
                f"the pooled gain is undefined: for unit(s) {units[:8]} both forecasts gave "
                "probability zero to something that happened, as for a unit that was silent in "
                "training. Leave those units out, or keep the means above zero."
            )
    return float(per_spike(nats.sum(), spikes.sum()))
