"""Scoring rules for a binary event, and the bettors whose expected utility they are.

The market offers net odds :math:`o` on the event and :math:`1/o` against, so its probability is
:math:`b = 1/(1+o)`. A stake :math:`a` is positive on the event and negative against it.

Every score takes the ``forecast`` :math:`q` and then the ``truth`` :math:`p`. Pass the event's
probability for the expected score, or what happened (0 or 1) for the score actually earned.
Arguments broadcast against each other.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py, xlogy

from spikebet import kelly
from spikebet._arrays import check
from spikebet._inputs.formulas import by_label
from spikebet.pricing import odds_from_price, price_from_odds


@by_label(elementwise=True)
def log_score(forecast: ArrayLike, truth: ArrayLike) -> np.ndarray:
    r"""Log score, :math:`p \log q + (1-p)\log(1-q)`, in nats. Higher is better.

    Examples
    --------
    >>> log_score(0.8, [1, 0]).round(3)
    array([-0.223, -1.609])
    """
    q, p = check.probability(forecast, "forecast"), check.probability(truth, "truth")
    return xlogy(p, q) + xlog1py(1 - p, -q)


@by_label(elementwise=True)
def brier_score(forecast: ArrayLike, truth: ArrayLike) -> np.ndarray:
    r"""Brier score, :math:`p(1-q)^2 + (1-p)q^2`. By convention it is a loss: lower is better.

    Examples
    --------
    >>> brier_score(0.8, [1, 0])
    array([0.04, 0.64])
    """
    q, p = check.probability(forecast, "forecast"), check.probability(truth, "truth")
    return p * (1 - q) ** 2 + (1 - p) * q**2


@by_label(elementwise=True)
def ramsey_odds(forecast: ArrayLike) -> np.ndarray:
    r"""The lowest net odds at which a forecaster will back the event, :math:`(1-q)/q`.

    Examples
    --------
    >>> print(ramsey_odds(0.2))
    4.0
    """
    return odds_from_price(check.probability(forecast, "forecast"))


@by_label(elementwise=True)
def expected_return(stake: ArrayLike, truth: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Expected profit as a fraction of wealth, :math:`a(p-b)/b_\text{side}`.

    Here :math:`b_\text{side}` is the price of the side backed: :math:`b` on the event,
    :math:`1-b` against.

    Examples
    --------
    >>> print(expected_return(0.5, 0.5, odds=3))
    0.5
    """
    p = check.probability(truth, "truth")
    if_event, if_not = kelly.returns(stake, odds)
    return p * if_event + (1 - p) * if_not


@by_label(elementwise=True)
def all_in_stake(forecast: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Stake that maximises expected profit, :math:`a = \operatorname{sign}(q - b)`.

    A forecast that equals the market's, to within rounding, stakes nothing.

    Examples
    --------
    >>> all_in_stake([0.1, 0.25, 0.4], odds=3)
    array([-1.,  0.,  1.])
    """
    q, market = check.probability(forecast, "forecast"), price_from_odds(odds)
    return np.sign(np.where(np.isclose(q, market, rtol=1e-12, atol=0), 0, q - market))


@by_label(elementwise=True)
def all_in_score(forecast: ArrayLike, truth: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Expected profit of the all-in bettor: proper, but not strictly.

    It is :math:`(p-b)/b` if :math:`q > b`, and :math:`(b-p)/(1-b)` if :math:`q < b`.

    Examples
    --------
    >>> all_in_score([0.4, 0.6, 0.9], 0.6, odds=3)
    array([1.4, 1.4, 1.4])
    """
    return expected_return(all_in_stake(forecast, odds), truth, odds)


@by_label(elementwise=True)
def kelly_stake(forecast: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Stake that maximises expected log wealth: :func:`spikebet.kelly.stake` with no margin.

    It is :math:`(q-b)/(1-b)` if :math:`q > b`, and :math:`(q-b)/b` otherwise.

    Examples
    --------
    >>> kelly_stake([0.1, 0.25, 0.4], odds=3)
    array([-0.6,  0. ,  0.2])
    """
    return kelly.stake(check.probability(forecast, "forecast"), odds)


@by_label(elementwise=True)
def kelly_score(forecast: ArrayLike, truth: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Expected log wealth of the Kelly bettor: strictly proper.

    It is the forecast's log score less the market's,
    :math:`\mathrm{KL}(P \Vert B) - \mathrm{KL}(P \Vert Q)`.

    Examples
    --------
    >>> kelly_score([0.4, 0.6, 0.9], 0.6, odds=3).round(3)
    array([ 0.193,  0.274, -0.037])
    """
    return log_score(forecast, truth) - log_score(price_from_odds(odds), truth)


@by_label(elementwise=True)
def quadratic_stake(
    forecast: ArrayLike, odds: ArrayLike, *, penalty: ArrayLike = 1.0
) -> np.ndarray:
    r"""Stake that maximises expected profit less :math:`\gamma a^2/2`, for a ``penalty``
    :math:`\gamma`.

    It is :math:`a = (q-b)/(\gamma b_\text{side})`, held between -1 and 1, where
    :math:`b_\text{side} = b` if :math:`q > b` and :math:`1-b` otherwise.

    Examples
    --------
    >>> quadratic_stake([0.1, 0.4, 0.6, 0.9], odds=3)
    array([-0.2,  0.6,  1. ,  1. ])
    """
    side = all_in_stake(forecast, odds)
    edge = expected_return(side, forecast, odds)
    return side * np.minimum(edge / check.positive(penalty, "penalty"), 1)


@by_label(elementwise=True)
def quadratic_score(
    forecast: ArrayLike, truth: ArrayLike, odds: ArrayLike, *, penalty: ArrayLike = 1.0
) -> np.ndarray:
    r"""Expected utility of the bettor of :func:`quadratic_stake`.

    Where the stake is not capped it is :math:`[(p-b)^2 - (p-q)^2]/(2\gamma b_\text{side}^2)`,
    which at even odds is :math:`(1/2 - 2\,\text{Brier})/\gamma`. Where the cap binds it is not
    strictly proper.

    Examples
    --------
    >>> quadratic_score([0.4, 0.6, 0.9], 0.6, odds=1)
    array([-0.06,  0.02, -0.16])
    """
    stake = quadratic_stake(forecast, odds, penalty=penalty)
    return expected_return(stake, truth, odds) - np.asarray(penalty) * stake**2 / 2


def _mean_squared_return(stake: ArrayLike, truth: ArrayLike, odds: ArrayLike) -> np.ndarray:
    p = np.asarray(truth, dtype=float)
    if_event, if_not = kelly.returns(stake, odds)
    return p * if_event**2 + (1 - p) * if_not**2


@by_label(elementwise=True)
def quadratic_utility_stake(forecast: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Stake of a bettor who penalises the profit :math:`R` itself, with utility :math:`R - R^2/2`.

    Its size is :math:`\min\{1,\; \mathbb{E}_Q[R_1]/\mathbb{E}_Q[R_1^2]\}`, where :math:`R_1` is
    the profit from going all in on the side that the forecast favours. At even odds it is
    :func:`quadratic_stake` with a penalty of 1.

    Examples
    --------
    >>> quadratic_utility_stake([0.1, 0.4, 0.6], odds=3).round(3)
    array([-1.   ,  0.143,  0.241])
    """
    side = all_in_stake(forecast, odds)
    spread = np.where(side == 0, 1, _mean_squared_return(side, forecast, odds))
    return side * np.minimum(expected_return(side, forecast, odds) / spread, 1)


@by_label(elementwise=True)
def quadratic_utility_score(forecast: ArrayLike, truth: ArrayLike, odds: ArrayLike) -> np.ndarray:
    r"""Expected utility :math:`\mathbb{E}_P[R - R^2/2]` of :func:`quadratic_utility_stake`.

    Examples
    --------
    >>> quadratic_utility_score([0.4, 0.6, 0.9], 0.6, odds=3).round(3)
    array([0.141, 0.169, 0.152])
    """
    stake = quadratic_utility_stake(forecast, odds)
    return expected_return(stake, truth, odds) - _mean_squared_return(stake, truth, odds) / 2
