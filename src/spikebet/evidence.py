"""Wealth as evidence against the baseline. Time runs along the first axis.

``counts`` and ``axes`` are as for :func:`~spikebet.compare`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div, xlogy

from spikebet._arrays import allowed, check
from spikebet._arrays.containers import as_array, like
from spikebet._arrays.types import Floats, Labelled
from spikebet._betting.counts import CountForecast, likely_counts
from spikebet._betting.gain import all_gains
from spikebet._betting.sums import reaches
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest
from spikebet._inputs.data import Data
from spikebet._inputs.distributions import ForecastLike
from spikebet._inputs.paths import read_path
from spikebet.forecasts import Bernoulli, Poisson

_NEGLIGIBLE = 1e-30
_MOST_ROUNDS = 100_000


def anytime_p_value(log_wealth: ArrayLike) -> Labelled:
    r"""P-value after each round, :math:`p^*_t = \min\{1,\; 1/\max_{s \le t} W_s\}`.

    If the baseline is the truth, the chance that it *ever* falls to :math:`\alpha` is at most
    :math:`\alpha`. A small value rejects the baseline; it does not show that the model is better.

    ``log_wealth`` is in nats, from a wealth of 1. A missing value leaves the p-value as it was.

    Examples
    --------
    >>> anytime_p_value(np.log([0.5, 2, 25, 5]))
    array([1.  , 0.5 , 0.04, 0.04])
    """
    path = read_path(log_wealth, "log_wealth")
    return like(path, np.exp(-np.maximum.accumulate(np.fmax(path.floats(), 0), axis=0)))


def _log_likelihood(forecast: Poisson | Bernoulli, totals: np.ndarray, rounds: int) -> np.ndarray:
    """Log-likelihood of any run of counts with this total, less terms that cancel in a ratio."""
    mean = np.asarray(forecast.mean)
    if isinstance(forecast, Poisson):
        return xlogy(totals, mean) - rounds * mean
    return xlogy(totals, mean) + xlogy(rounds - totals, 1 - mean)


def crossing_chance(
    truth: CountForecast,
    model: Poisson | Bernoulli,
    baseline: Poisson | Bernoulli,
    *,
    rounds: int,
    alpha: float = 0.05,
) -> np.ndarray:
    r"""Exact chance of having crossed by each round, :math:`\Pr(\max_{s \le t} W_s \ge 1/\alpha)`.

    With constant forecasts wealth depends only on the total count so far. So we carry forward
    the probability of each total among the players who have not yet crossed.

    Parameters
    ----------
    truth : Poisson, Bernoulli or NegativeBinomial
        The law of each count; rounds are independent. Every parameter is a single number.
    model, baseline : Poisson or Bernoulli
        Both of one family. Bernoulli forecasts need a Bernoulli truth.
    rounds : int
        At most 100,000. Entry ``t - 1`` of the result is the chance of crossing by round ``t``.

    Examples
    --------
    >>> crossing_chance(Bernoulli(0.5), Bernoulli(1), Bernoulli(0.5), rounds=3, alpha=0.25)
    array([0.  , 0.25, 0.25])
    """
    alpha = check.alpha(alpha)
    if not (isinstance(rounds, int | np.integer) and 1 <= rounds <= _MOST_ROUNDS):
        raise ValueError(f"rounds must be a whole number from 1 to {_MOST_ROUNDS:,}, not {rounds}")
    family = Bernoulli if isinstance(model, Bernoulli) else Poisson
    truths = Bernoulli if family is Bernoulli else CountForecast
    if not (
        isinstance(model, family) and isinstance(baseline, family) and isinstance(truth, truths)
    ):
        raise TypeError("give three Bernoulli forecasts, or a truth and two Poisson forecasts")
    if any(np.ndim(forecast.log_prob(0)) for forecast in (truth, model, baseline)):
        raise ValueError("each forecast's parameters must be single numbers, not arrays")

    step = np.exp(truth.log_prob(likely_counts(truth)))
    playing, lowest = np.ones(1), 0  # playing[i] is the chance of a total of lowest + i
    crossed = np.zeros(rounds)
    for t in range(1, rounds + 1):
        playing = np.convolve(playing, step)
        totals = lowest + np.arange(len(playing))
        with np.errstate(invalid="ignore"):
            wealth = _log_likelihood(model, totals, t) - _log_likelihood(baseline, totals, t)
        reached = reaches(wealth, alpha)
        crossed[t - 1] = playing[reached].sum()
        playing[reached] = 0
        # Dropping the far tails keeps the table about as wide as the spread of the total.
        (kept,) = np.nonzero(playing > _NEGLIGIBLE)
        if not kept.size:
            break
        playing, lowest = playing[kept[0] : kept[-1] + 1], totals[kept[0]]
    return np.minimum(crossed.cumsum(), 1)


def _against_one(
    counts: ArrayLike, model: ForecastLike, axes: str | None
) -> tuple[Data, Floats, Floats, np.ndarray]:
    """The data, and as (round, unit): the gain over a mean of 1, the counts and the bins scored."""
    axes = axes or ("time unit" if np.ndim(counts) == 2 and not hasattr(counts, "dims") else None)
    contest = Contest(counts, model, Poisson(1.0), axes)
    gain, missing = all_gains(contest)
    return contest.data, gain, np.where(missing, 0, contest.data.whole()), 1.0 - missing


def against_every_constant_rate(
    counts: ArrayLike, model: ForecastLike, *, axes: str | None = None
) -> Labelled:
    r"""Log wealth against the constant Poisson rate that, with hindsight, fits best so far.

    .. math:: \log W_t = \sum_{s \le t} \log q_s(X_s) - \max_{\mu^B} \sum_{s \le t} \log b(X_s)

    Here :math:`b` is Poisson with mean :math:`\mu^B`. This is never more than the log wealth
    against the true rate, so Ville's bound holds whichever constant rate is true. It is no
    protection against bursts or drift. The model may not have seen the count that it forecasts, or
    later ones.

    Examples
    --------
    >>> against_every_constant_rate([0, 1, 3], Poisson([0.2, 0.8, 2.5])).round(3)
    array([-0.2  ,  0.47 ,  1.875])
    """
    # Any fixed rate serves as a go-between: take 1, and subtract what hindsight gains on it.
    data, *per_bin = _against_one(counts, model, axes)
    data.in_time_order()
    wealth, spikes, bins = np.cumsum(per_bin, axis=1)
    return relabel.by_round(data, np.where(bins[-1] > 0, wealth - kl_div(spikes, bins), np.nan))


def conditional_log_e_value(
    counts: ArrayLike, model: Poisson, *, axes: str | None = None
) -> Labelled:
    r"""Log e-value against every constant Poisson rate, from where the spikes fell.

    Given their number, a constant rate scatters spikes evenly over the bins, and the model in
    proportion to its means :math:`\mu^Q_t`, whose average is :math:`\bar\mu^Q`. The log ratio is
    :math:`\sum_t X_t \log(\mu^Q_t/\bar\mu^Q)`.

    It allows no peeking: the number of bins must be fixed in advance. The model's means must not
    depend on any of these counts, so spike history is not allowed.

    Examples
    --------
    >>> print(conditional_log_e_value([0, 1, 3], Poisson([0.2, 0.8, 2.5])).round(3))
    1.909
    """
    if not isinstance(model, Poisson):
        raise TypeError("model must be a Poisson forecast, such as Poisson(mean)")
    data, _, spikes, scored = _against_one(counts, model, axes)
    mean = data.place(as_array(model.mean, "mean"), "the model's mean", allowed.MEAN).whole()
    mean = np.where(scored, mean, 0)
    with np.errstate(invalid="ignore"):
        average = mean.sum(axis=0) / scored.sum(axis=0)
        nats = xlogy(spikes, mean).sum(axis=0) - xlogy(spikes.sum(axis=0), average)
    return relabel.by_unit(data, nats) if data.n_units > 1 else nats[0]
