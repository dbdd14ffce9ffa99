"""Compare a model with a baseline on held-out data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikebet import verdict
from spikebet._arrays import Floats, is_a
from spikebet._blocks import BlockSums
from spikebet._checks import check_alpha
from spikebet._extra_spikes import estimate_extra_spikes
from spikebet._game import Game
from spikebet._threads import in_parallel
from spikebet.result import Comparison, per_spike


def compare(
    counts: Any,
    model: Any,
    baseline: Any,
    *,
    bin_size: float | None = None,
    alpha: float = 0.05,
    axes: str | None = None,
    epochs: Any = None,
) -> Comparison:
    r"""Score a model against a baseline, and say which predicts these held-out data better.

    Every figure comes from the log-likelihood ratio :math:`\sum_t \log q(x_t) / b(x_t)`. The
    interval and the verdict come from how it varies between long blocks of time (see
    :mod:`spikebet.verdict`), so the bins must be in time order, their number fixed in advance, and
    neither forecast fitted to them.

    Parameters
    ----------
    counts : array_like
        Held-out data, ``(time,)`` or ``(time, unit)``: NumPy, masked, pandas, xarray, pynapple or
        JAX. A bin that is NaN or masked, here or in a forecast, is dropped for both sides.
    model, baseline : forecast
        :class:`Poisson`, :class:`Bernoulli`, :class:`NegativeBinomial`, :class:`LogProbability`
        or a frozen ``scipy.stats`` distribution. The two may be of different families.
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

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from spikebet import Poisson
    >>> result = compare([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1), bin_size=0.05)
    >>> round(result.bits_per_spike, 6), result.verdict
    (0.569663, 'undecided')
    """
    if np.ndim(alpha):
        raise ValueError("alpha must be one number")
    alpha = check_alpha(alpha)
    game = Game(counts, model, baseline, axes, bin_size)
    timed = is_a(counts, "pynapple", "Tsd", "TsdFrame", "TsdTensor")
    starts = game.layout.starts(epochs, counts.time_support if timed else None)
    edges = verdict.block_edges(game.n_rounds, starts)
    strips = [_compare_strip(game, units, edges, starts, alpha) for units in game.strips()]
    columns = {name: np.concatenate([strip[name] for strip in strips]) for name in strips[0]}
    game.refuse_if_nothing_scored(columns["bins"])
    fields = {name: _field(x) for name, x in (columns | {"units": game.layout.units}).items()}
    interval = fields.pop("low"), fields.pop("high")
    return Comparison(**fields, interval=interval, alpha=alpha, bin_size=game.bin_size)


def _compare_strip(
    game: Game, units: slice, edges: NDArray, starts: NDArray | None, alpha: float
) -> dict[str, NDArray]:
    sums = BlockSums(game, units, edges)
    with np.errstate(invalid="ignore"):
        extra = sums.predicted[0] - sums.predicted[1]
        total = sums.gain.sum(axis=0)
    if game.has_spikes and not np.isfinite(extra).all():
        extra = np.where(np.isfinite(extra), extra, estimate_extra_spikes(game, units))
    judged = verdict.judge(
        sums.gain,
        sums.bins,
        sums.spikes if game.has_spikes else None,
        alpha=alpha,
        bin_size=game.bin_size,
        starts=starts,
        edges=edges,
        extra_spikes=extra if game.has_spikes else None,
    )
    bins = sums.bins.sum(axis=0)
    unless_not_counts = 0.0 if game.has_spikes else np.nan
    return {
        "log_ratio": np.where(bins > 0, total, np.nan),
        "low": judged.low / np.log(2),
        "high": judged.high / np.log(2),
        "verdict": judged.verdict,
        "reason": judged.reason,
        "p_value": judged.p_value,
        "first_crossing": sums.first_crossing(alpha),
        "bins": bins,
        "dropped": game.n_rounds - bins,
        "spikes": sums.spikes.sum(axis=0) + unless_not_counts,
        "model_spikes": sums.predicted[0] + unless_not_counts,
        "baseline_spikes": sums.predicted[1] + unless_not_counts,
    }


def _field(values: NDArray) -> Any:
    """A plain scalar for one unit, and a read-only array for several."""
    values.flags.writeable = False
    return values.tolist()[0] if len(values) == 1 else values


def _totals(counts: Any, model: Any, baseline: Any, axes: str | None) -> tuple[Floats, Floats]:
    """Each unit's gain in nats, and its spikes."""
    game = Game(counts, model, baseline, axes)
    if not game.has_spikes:
        raise ValueError("these data are not counts, so there are no spikes: use compare")
    game.prepare_for_totals()
    totals = np.zeros((3, game.n_units))
    for units in game.strips():

        def add(span: slice, units: slice = units) -> Floats:
            sums = np.zeros((3, units.stop - units.start))
            for rounds in game.rounds(units, span):
                chunk = game.read(rounds, units)
                sums[:2] += chunk.totals()
                sums[2] += chunk.total(np.ones((1, 1)))
            return sums

        with np.errstate(invalid="ignore"):
            totals[:, units] = sum(in_parallel(add, game.spans(units, game.n_rounds)))
    gain, spikes, bins = totals
    game.refuse_if_nothing_scored(bins)
    return gain, spikes


def bits_per_spike(counts: Any, model: Any, baseline: Any, *, axes: str | None = None) -> Any:
    r"""Each unit's gain per observed spike, :math:`\sum_t \log_2 (q(x_t) / b(x_t)) / \sum_t x_t`.

    Parameters
    ----------
    counts, model, baseline, axes
        As for :func:`compare`.

    Returns
    -------
    float or ndarray
        One value a unit; NaN for a unit with no spikes.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> round(bits_per_spike([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)), 6)
    0.569663
    """
    values = per_spike(*_totals(counts, model, baseline, axes))
    return values.item() if len(values) == 1 else values


def pooled_bits_per_spike(
    counts: Any, model: Any, baseline: Any, *, axes: str | None = None
) -> float:
    """The gain of all units, in bits, divided by the spikes of all units.

    This weights each unit by its spikes, and so differs from the mean or the median over units.
    With each unit's mean test count as the baseline it is the Neural Latents Benchmark's figure.

    Parameters
    ----------
    counts, model, baseline, axes
        As for :func:`compare`.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> counts = np.array([[0, 0], [1, 0], [3, 1]])
    >>> model = Poisson([[0.5, 0.1], [1, 0.2], [2, 0.7]])
    >>> round(pooled_bits_per_spike(counts, model, Poisson(np.nanmean(counts, axis=0))), 4)
    0.6263
    """
    gain, spikes = _totals(counts, model, baseline, axes)
    with np.errstate(invalid="ignore"):
        return float(per_spike(gain.sum(), spikes.sum()))
