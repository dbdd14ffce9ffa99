"""Kullback-Leibler divergences, which are the growth rates of the game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div, rel_entr

from spikebet._arrays import check
from spikebet._betting.counts import CountForecast, likely_counts
from spikebet._inputs.formulas import by_label
from spikebet.forecasts import Bernoulli, NegativeBinomial, Poisson

Distribution = CountForecast | ArrayLike


def _kl_by_summing(first: CountForecast, second: CountForecast) -> np.ndarray:
    total = np.zeros(())
    for count in likely_counts(first):
        log_p, log_q = first.log_prob(count), second.log_prob(count)
        with np.errstate(invalid="ignore"):
            term = np.where(log_q == -np.inf, np.inf, np.exp(log_p) * (log_p - log_q))
        total = total + np.where(log_p == -np.inf, 0, term)
    return total


@by_label()
def kl(first: Distribution, second: Distribution) -> np.ndarray:
    r"""Divergence :math:`\mathrm{KL}(P \Vert Q) = \sum_x p(x) \log[p(x)/q(x)]`, in nats.

    ``kl(model, baseline)`` is the growth that the model anticipates. For Poisson means
    :math:`\mu` and :math:`\nu` it is :math:`\mu \log(\mu/\nu) - \mu + \nu`. Bernoulli pairs and
    negative binomials of one shape have closed forms too; other pairs are summed over counts, and
    are refused if counts above 20,000 a bin matter.

    Parameters
    ----------
    first, second : forecast or array_like
        Two forecasts (``Poisson``, ``Bernoulli`` or ``NegativeBinomial``, in any pairing), which
        give one divergence for each value of their parameters; or two arrays of probabilities
        that sum to 1 along the last axis.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> print(kl(Poisson(2.5), Poisson(0.8)).round(4))
    1.1486
    >>> print(kl([0.75, 0.25], [0.5, 0.5]).round(4))
    0.1308
    """
    if not isinstance(first, CountForecast) and not isinstance(second, CountForecast):
        p, q = check.distribution(first, "first"), check.distribution(second, "second")
        check.same_outcomes(first=p, second=q)
        nats = rel_entr(p, q).sum(axis=-1)
    elif not isinstance(first, CountForecast) or not isinstance(second, CountForecast):
        raise TypeError(
            "kl takes two forecasts (Poisson, Bernoulli or NegativeBinomial), "
            "or two arrays of probabilities, but not one of each"
        )
    else:
        nats = _kl_of_forecasts(first, second)
    return np.maximum(nats, 0)  # rounding can leave a tiny negative number


def _kl_of_forecasts(first: CountForecast, second: CountForecast) -> np.ndarray:
    a, c = np.asarray(first.mean), np.asarray(second.mean)
    match first, second:
        case Poisson(), Poisson():
            return kl_div(a, c)
        case Bernoulli(), Bernoulli():
            return rel_entr(a, c) + rel_entr(1 - a, 1 - c)
        case _, Bernoulli():  # it rules out a count of 2, which any positive mean allows
            return np.where(a > 0, np.inf, rel_entr(1, 1 - c))
        case NegativeBinomial(shape=r), NegativeBinomial(shape=other) if np.array_equal(r, other):
            return rel_entr(a, c) - (a + r) * np.log1p((a - c) / (c + r))
    return _kl_by_summing(first, second)


@by_label(elementwise=True)
def kl_normal(
    first_mean: ArrayLike, first_sd: ArrayLike, second_mean: ArrayLike, second_sd: ArrayLike
) -> np.ndarray:
    r"""Divergence of one normal distribution from another, in nats.

    .. math::

        \log\frac{\sigma_2}{\sigma_1} + \frac{\sigma_1^2 + (\mu_1-\mu_2)^2}{2\sigma_2^2} - \frac12

    Examples
    --------
    >>> print(kl_normal(1, 1, 0, 1))
    0.5
    """
    gap = check.finite(first_mean, "first_mean") - check.finite(second_mean, "second_mean")
    sd, other_sd = check.positive(first_sd, "first_sd"), check.positive(second_sd, "second_sd")
    return np.log(other_sd / sd) + (sd**2 + gap**2) / (2 * other_sd**2) - 0.5


@by_label()
def realised_growth(truth: Distribution, model: Distribution, baseline: Distribution) -> np.ndarray:
    r"""True growth of the model's wealth, in nats a round.

    .. math:: L = \mathrm{KL}(P \Vert B) - \mathrm{KL}(P \Vert Q)

    It takes three forecasts or three arrays of probabilities, as :func:`kl` does. It is NaN if both
    the model and the baseline rule out something that can happen.

    Examples
    --------
    >>> print(realised_growth([0.5, 0.3, 0.2], [0.6, 0.3, 0.1], [0.25, 0.25, 0.5]).round(4))
    0.1705
    """
    with np.errstate(invalid="ignore"):
        return kl(truth, baseline) - kl(truth, model)


class SkaggsInformation(NamedTuple):
    """The information in a tuning curve."""

    bits_per_spike: np.ndarray
    """NaN for a silent cell."""
    bits_per_second: np.ndarray
    """Bits per spike times the mean rate."""
    mean_rate: np.ndarray
    """Rate averaged over time, in Hz."""


@by_label()
def skaggs_information(occupancy: ArrayLike, rate: ArrayLike) -> SkaggsInformation:
    r"""Skaggs information: the growth that a tuning curve anticipates against its own mean rate.

    In bits a second it is :math:`\sum_j w_j \lambda_j \log_2(\lambda_j/\bar\lambda)`, where
    :math:`\bar\lambda = \sum_j w_j \lambda_j`. No held-out data enter, so noise in the curve
    counts as information.

    Parameters
    ----------
    occupancy : array_like, shape (..., position)
        Time spent at each position, in any unit; :math:`w_j` is its share of the total.
    rate : array_like, shape (..., position)
        Firing rate :math:`\lambda_j` in Hz. It is ignored, and may be NaN, where occupancy is 0.
        Flatten a two-dimensional map first.

    Examples
    --------
    >>> print(skaggs_information([1, 1, 1, 1], [8, 0, 0, 0]).bits_per_spike)
    2.0
    """
    check.same_outcomes(occupancy=occupancy, rate=rate)
    time = check.non_negative(occupancy, "occupancy")
    share = time / check.positive(time.sum(axis=-1, keepdims=True), "total occupancy")
    hz = check.non_negative(np.where(time > 0, rate, 0), "rate")
    mean_rate = np.sum(share * hz, axis=-1)
    bits_per_second = np.sum(share * rel_entr(hz, mean_rate[..., None]), axis=-1) / np.log(2)
    with np.errstate(invalid="ignore"):
        return SkaggsInformation(bits_per_second / mean_rate, bits_per_second, mean_rate)
