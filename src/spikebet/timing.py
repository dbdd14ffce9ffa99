"""How long wealth takes to reach :math:`1/\\alpha`, and how long to record.

``gain`` and ``variance`` are the mean and variance of one bin's log-likelihood ratio, in nats and
nats squared. Bins are taken to be independent, and log wealth to move as a Brownian motion. That
is close when crossing takes many small steps. Real wealth jumps past the threshold, which takes
longer: ``overshoot`` raises the threshold by so many nats to allow for it, and
:func:`spikebet.evidence.crossing_chance` is exact for constant forecasts. Arguments broadcast.
Only :func:`length_for_verdict` works otherwise, by simulation.
"""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr

from spikebet._arrays import check
from spikebet._arrays.types import Seed
from spikebet._betting.gain import total
from spikebet._betting.rehearsal import Rehearsal
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest, refuse_if_nothing_scored
from spikebet._inputs.formulas import by_label
from spikebet.forecasts import Bernoulli, Forecast, NegativeBinomial, Poisson

_NORMAL_OVERSHOOT = 0.5826  # -zeta(1/2) / sqrt(2 pi), in standard deviations of a step


class GainMoments(NamedTuple):
    """The mean, in nats, and the variance, in nats squared, of one bin's log-likelihood ratio."""

    gain: np.ndarray
    variance: np.ndarray


@by_label()
def gain_moments(
    truth: Poisson | NegativeBinomial,
    model: Poisson,
    baseline: Poisson,
    *,
    axis: int | None = None,
) -> GainMoments:
    r"""Mean and variance of the gain in one bin, for a Poisson model and baseline.

    The gain from a count :math:`x` is :math:`x \log(\mu^Q/\mu^B) - (\mu^Q - \mu^B)`, so

    .. math:: L &= \mu^P \log(\mu^Q/\mu^B) - (\mu^Q - \mu^B), \\
        \sigma^2 &= \operatorname{Var}(X)\,\log^2(\mu^Q/\mu^B).

    ``truth`` is the law of the count. If ``axis`` lists equally likely conditions, such as head
    directions, the moments are those of a bin whose condition is drawn at random.

    Examples
    --------
    >>> gain, variance = gain_moments(Poisson(1.0), Poisson(1.0), Poisson(0.5))
    >>> print(gain.round(3), variance.round(3))
    0.193 0.48
    """
    both_poisson = isinstance(model, Poisson) and isinstance(baseline, Poisson)
    if not (both_poisson and isinstance(truth, Poisson | NegativeBinomial)):
        raise TypeError(
            "model and baseline must be Poisson(mean), and truth Poisson or NegativeBinomial"
        )
    p = check.non_negative(truth.mean, "the truth's mean")
    q = check.positive(model.mean, "the model's mean")
    b = check.positive(baseline.mean, "the baseline's mean")
    count_variance = p + p**2 / truth.shape if isinstance(truth, NegativeBinomial) else p
    per_spike = np.log(q / b)
    gain, variance = np.broadcast_arrays(p * per_spike - (q - b), count_variance * per_spike**2)
    if axis is None:
        return GainMoments(gain[()], variance[()])
    return GainMoments(gain.mean(axis), variance.mean(axis) + gain.var(axis))


def _walk(
    gain: ArrayLike, variance: ArrayLike, alpha: ArrayLike, overshoot: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Drift and threshold, in standard deviations of one bin's gain."""
    sd = np.sqrt(check.positive(variance, "variance"))
    height = check.non_negative(overshoot, "overshoot") - np.log(check.level(alpha))
    return check.finite(gain, "gain") / sd, height / sd


def _crossed_by(rounds: np.ndarray, drift: np.ndarray, height: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        above, mirrored = ((sign * drift * rounds - height) / np.sqrt(rounds) for sign in (1, -1))
    # In logs, because the exponential alone overflows for a strong cell.
    return np.minimum(ndtr(above) + np.exp(2 * drift * height + log_ndtr(mirrored)), 1)


@by_label(elementwise=True)
def crossing_cdf(
    rounds: ArrayLike,
    gain: ArrayLike,
    variance: ArrayLike,
    *,
    alpha: ArrayLike = 0.05,
    overshoot: ArrayLike = 0.0,
) -> np.ndarray:
    r"""Approximate chance that wealth has reached :math:`1/\alpha` within so many rounds.

    With :math:`h = \log(1/\alpha)` plus the overshoot, it is

    .. math:: \Phi\Big(\frac{Lt - h}{\sigma\sqrt t}\Big)
        + e^{2Lh/\sigma^2}\,\Phi\Big(\frac{-Lt - h}{\sigma\sqrt t}\Big).

    For :math:`L > 0` this is the inverse Gaussian distribution with mean :math:`h/L`. For
    :math:`L < 0` it rises only to :math:`e^{2Lh/\sigma^2}`.

    Examples
    --------
    >>> crossing_cdf([100, 300, 900], gain=0.01, variance=0.02).round(3)
    array([0.126, 0.644, 0.968])
    """
    walk = _walk(gain, variance, alpha, overshoot)
    return _crossed_by(check.non_negative(rounds, "rounds"), *walk)


@by_label(elementwise=True)
def crossing_quantile(
    level: ArrayLike,
    gain: ArrayLike,
    variance: ArrayLike,
    *,
    alpha: ArrayLike = 0.05,
    overshoot: ArrayLike = 0.0,
) -> np.ndarray:
    """Rounds by which a share ``level`` of players has crossed: :func:`crossing_cdf` inverted.

    The answer is infinite if that share is never reached.

    Examples
    --------
    >>> crossing_quantile([0.1, 0.5, 0.9], gain=0.01, variance=0.02).round()
    array([ 91., 226., 597.])
    """
    share = check.level(level, "level")
    drift, height = _walk(gain, variance, alpha, overshoot)
    # Bisection on log(t) serves every sign of the drift, and every element at once.
    log_rounds, step = np.zeros(()), 64.0
    for _ in range(60):
        enough = _crossed_by(np.exp(log_rounds), drift, height) >= share
        log_rounds, step = log_rounds + np.where(enough, -step, step), step / 2
    ever = np.exp(2 * np.minimum(drift, 0) * height)
    return np.where(share < ever, np.exp(log_rounds), np.inf)[()]


@by_label(elementwise=True)
def recording_length(
    power: ArrayLike,
    gain: ArrayLike,
    variance: ArrayLike,
    *,
    bin_size: ArrayLike,
    alpha: ArrayLike = 0.05,
    overshoot: ArrayLike | None = None,
) -> np.ndarray:
    r"""Seconds of test data in which wealth reaches :math:`1/\alpha` with chance about ``power``.

    It is :math:`\Delta \lceil t \rceil`, for bins of :math:`\Delta` seconds and :math:`t` the
    :func:`crossing_quantile` at ``power``. This plans for rejecting the baseline with
    independent bins. A verdict needs far more, which :func:`length_for_verdict` gives.

    To bring a plan nearer its power, ``overshoot`` here defaults to :math:`0.583\,\sigma`, the
    mean overshoot of a walk with normal steps and little drift. Rare spikes that each pay a lot
    overshoot by more, and the power can then be a few points lower than was asked.

    Examples
    --------
    >>> print(recording_length(0.9, gain=0.01, variance=0.02, bin_size=0.05).round())
    31.0
    """
    level = check.level(power, "power")
    if overshoot is None:
        overshoot = _NORMAL_OVERSHOOT * np.sqrt(check.positive(variance, "variance"))
    rounds = crossing_quantile(level, gain, variance, alpha=alpha, overshoot=overshoot)
    return np.ceil(rounds) * check.positive(bin_size, "bin_size")


def length_for_verdict(
    model: Poisson | NegativeBinomial | Bernoulli,
    baseline: Forecast,
    *,
    bin_size: float | None = None,
    power: float = 0.9,
    alpha: float = 0.05,
    axes: str | None = None,
    rng: Seed = 0,
) -> float | np.ndarray:
    """Seconds of test data after which the verdict is "model" with chance ``power``.

    It simulates the verdict of :func:`~spikebet.compare` on spikes drawn from the model. So the
    plan is for a model that is right: a fitted one that overstates the tuning, or a cell that
    bursts or drifts more than the model says, needs longer. Data for training come on top.

    Parameters
    ----------
    model, baseline : forecast
        Their forecasts for a pilot recording, in time order, since how slowly the animal moves
        sets the answer. A simulated test begins anywhere in the pilot, and repeats it if it must,
        so the pilot should hold all the usual behaviour. Missing bins are closed up.
    bin_size, alpha, axes
        As for :func:`~spikebet.compare`, with the model's mean in the place of the counts.
    rng : int or numpy.random.Generator
        The same seed gives a unit the same plan.

    Returns
    -------
    float or array
        For each unit; NaN if it has no forecast in any bin. It is infinite, and a warning says
        why, if neither four million bins nor half a million spikes would do.

    Examples
    --------
    >>> from spikebet import simulate
    >>> rate = simulate.von_mises_rate(simulate.heading(6000, rng=0), mean_hz=5, concentration=1)
    >>> plan = length_for_verdict(Poisson.from_hz(rate, 0.05), Poisson.from_hz(5, 0.05))
    >>> bool(30 < plan < 70)
    True
    """
    if not isinstance(model, Poisson | NegativeBinomial | Bernoulli):
        raise TypeError("model must be Poisson, NegativeBinomial or Bernoulli, to be simulated")
    power = check.level(check.one_number(power, "power"), "power")
    alpha = check.alpha(alpha)
    contest = Contest.before_the_data(model, baseline, axes, bin_size)
    too_narrow = contest.kind == "binary" and not isinstance(model, Bernoulli)
    if too_narrow or not contest.forecasts["baseline"].knows_every_outcome:
        raise TypeError(
            "baseline must be able to score any count that the model may draw: use Poisson, "
            "NegativeBinomial or a frozen scipy distribution, or Bernoulli against Bernoulli"
        )
    if contest.bin_size is None:
        raise ValueError("a plan is in seconds, so it needs bin_size, the seconds in a bin")
    data, seed = contest.data.in_time_order(), int(np.random.default_rng(rng).integers(2**63))
    seconds = np.full(data.n_units, np.nan)
    for unit, label in enumerate(data.units.tolist()):
        pilot = contest.read_unit(unit)
        if not pilot.scored.any():
            continue
        spikes = [total(pilot, f.expected(*p)).item() for f, p in (pilot.model, pilot.baseline)]
        contest.refuse_hertz(min(spikes), *spikes)
        rehearsal = Rehearsal(pilot, seed)
        if obstacle := rehearsal.obstacle(power, alpha):
            whose = f" for unit {label!r}" * (data.n_units > 1)
            warnings.warn(f"no length will do{whose}: {obstacle}.", stacklevel=2)
            seconds[unit] = np.inf
        else:
            seconds[unit] = rehearsal.bins_needed(power, alpha) * contest.bin_size
    refuse_if_nothing_scored(~np.isnan(seconds))
    return relabel.by_unit(data, seconds)


@by_label()
def wald_thresholds(alpha: ArrayLike, beta: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    r"""Log wealths, in nats, at which Wald's test accepts the baseline and accepts the model.

    They are :math:`\log[\beta/(1-\alpha)]` and :math:`\log[(1-\beta)/\alpha]`. The true error
    rates are then at most :math:`\alpha/(1-\beta)` and :math:`\beta/(1-\alpha)`, and their sum is
    at most :math:`\alpha + \beta`.

    ``alpha`` is the wanted chance of accepting the model when the baseline is true, and ``beta``
    that of accepting the baseline when the model is true.

    Examples
    --------
    >>> np.exp(wald_thresholds(0.05, 0.2)).round(3)
    array([ 0.211, 16.   ])
    """
    false_alarm, miss = check.level(alpha), check.level(beta, "beta")
    if np.any(false_alarm + miss >= 1):
        raise ValueError("alpha + beta must be below 1, or guessing would do as well as a test")
    return np.log(miss / (1 - false_alarm)), np.log((1 - miss) / false_alarm)
