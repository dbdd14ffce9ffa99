"""Kelly's rule: stake so that the expected logarithm of wealth is as large as it can be.

Odds are net: a winning stake of 1 comes back with a profit of ``odds``, :math:`o`. A stake against
the event gets ``odds_against``, :math:`o'`, whose default of :math:`1/o` leaves the bookmaker no
margin. A ``stake`` :math:`a` is a fraction of wealth from -1 to 1, and is negative against the
event. Growth is in nats a round, and arguments broadcast against each other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py, xlogy

from spikebet._arrays import check
from spikebet._inputs.formulas import by_label
from spikebet.pricing import price_from_odds

_ROUNDING = 1e-12


def _both_odds(odds: ArrayLike, odds_against: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    on = check.positive(odds, "odds")
    return on, 1 / on if odds_against is None else check.positive(odds_against, "odds_against")


@by_label(elementwise=True)
def stake(
    probability: ArrayLike,
    odds: ArrayLike,
    *,
    odds_against: ArrayLike | None = None,
    fraction: ArrayLike = 1.0,
) -> np.ndarray:
    r"""Kelly stake on a binary event: positive on the event, negative against it.

    .. math:: a = f\,\max\{0,\; q - (1-q)/o\} - f\,\max\{0,\; (1-q) - q/o'\}

    Here :math:`q` is the bettor's ``probability`` of the event. The ``fraction`` :math:`f` runs
    from 0 to 1, and one half is "half Kelly".

    Examples
    --------
    >>> stake([0.25, 0.5, 0.75], odds=1)
    array([-0.5,  0. ,  0.5])
    >>> print(stake(0.52, odds=0.9, odds_against=0.9))  # the margin swallows a small edge
    0.0
    """
    q = check.probability(probability, "probability")
    odds, odds_against = _both_odds(odds, odds_against)
    if np.any(odds * odds_against > 1 + _ROUNDING):
        raise ValueError(
            "odds * odds_against exceeds 1, so backing both sides is free money; "
            "use kelly.allocate for that. Net odds are decimal odds less 1."
        )
    on, against = q - (1 - q) / odds, (1 - q) - q / odds_against
    return check.probability(fraction, "fraction") * (np.maximum(on, 0) - np.maximum(against, 0))


@by_label(elementwise=True)
def returns(
    stake: ArrayLike, odds: ArrayLike, *, odds_against: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    r"""Profit, as a fraction of wealth, if the event happens and if it does not.

    That is :math:`(ao, -a)` for a stake on the event and :math:`(-|a|, |a|o')` against it.

    Examples
    --------
    >>> print(*returns(0.25, odds=2))
    0.5 -0.25
    """
    stake = check.finite(stake, "stake")
    if np.any(np.abs(stake) > 1):
        raise ValueError("stake is a signed fraction of wealth, and must be from -1 to 1.")
    odds, odds_against = _both_odds(odds, odds_against)
    on, against = np.maximum(stake, 0), np.maximum(-stake, 0)
    return on * odds - against, against * odds_against - on


@by_label(elementwise=True)
def growth(
    stake: ArrayLike,
    probability: ArrayLike,
    odds: ArrayLike,
    *,
    odds_against: ArrayLike | None = None,
) -> np.ndarray:
    r"""Expected growth of log wealth from a binary bet, in nats a round.

    For a stake on the event it is :math:`L(a) = p \log(1 + ao) + (1-p)\log(1 - a)`.

    The true ``probability`` :math:`p` gives realised growth, and the bettor's own belief gives
    anticipated growth.

    Examples
    --------
    >>> growth([0.0, 0.5, 1.0], 0.75, odds=1).round(4)
    array([0.    , 0.1308,   -inf])
    """
    p = check.probability(probability, "probability")
    if_event, if_not = returns(stake, odds, odds_against=odds_against)
    return xlog1py(p, if_event) + xlog1py(1 - p, if_not)


class Allocation(NamedTuple):
    """One unit of wealth, shared between outcomes and the bettor's pocket."""

    stakes: np.ndarray
    """Fraction of wealth on each outcome."""
    cash: np.ndarray
    """Fraction kept back."""
    payoff: np.ndarray
    """Wealth after each outcome, cash included."""
    growth: np.ndarray
    """Growth that the bettor anticipates, in nats a round."""


@by_label()
def allocate(probabilities: ArrayLike, odds: ArrayLike) -> Allocation:
    r"""Kelly stakes on several outcomes, when there may be a margin and cash may be kept.

    The tickets cost :math:`\pi_i = 1/(1 + o_i)`, which is :math:`(1 + v)\,b_i` under a margin
    :math:`v`. Rank the outcomes by :math:`q_i/\pi_i`, best first. Then

    .. math::

        \text{cash} = \min_k \frac{1 - \sum_{i \le k} q_i}{1 - \sum_{i \le k} \pi_i},

        a_i = \max\{0,\; q_i - \text{cash} \cdot \pi_i\},

    over those :math:`k \ge 0` for which the denominator is positive. With no margin, cash is the
    same as a bet on everything; the answer is then the one that keeps the most cash.

    The outcomes lie along the last axis of both arguments, and the ``probabilities`` sum to 1.

    Examples
    --------
    >>> bet = allocate([0.5, 0.3, 0.15, 0.05], odds=[1.5, 2.2, 3, 7])
    >>> print(bet.stakes.round(3), bet.cash.round(3))
    [0.222 0.083 0.    0.   ] 0.696
    """
    check.same_outcomes(probabilities=probabilities, odds=odds)
    q, prices = np.broadcast_arrays(
        check.distribution(probabilities, "probabilities"), price_from_odds(odds)
    )
    best_first = np.argsort(-q / prices, axis=-1)
    belief_left, price_left = (
        1 - np.take_along_axis(shares, best_first, axis=-1).cumsum(axis=-1)
        for shares in (q, prices)
    )
    ratios = np.divide(belief_left, price_left, out=np.ones(q.shape), where=price_left > _ROUNDING)
    cash = np.clip(ratios.min(axis=-1), 0, 1)
    stakes = np.maximum(q - cash[..., None] * prices, 0)
    payoff = cash[..., None] + stakes / prices
    return Allocation(stakes, cash, payoff, contract_growth(payoff, q))


@by_label(elementwise=True)
def optimal_contract(
    model: ArrayLike, baseline: ArrayLike, *, fraction: ArrayLike = 1.0
) -> np.ndarray:
    r"""The unit-price contract that the model expects to grow fastest, :math:`S = q/b`.

    ``model`` and ``baseline`` are the probabilities :math:`q` and :math:`b` of the outcomes of
    interest. The baseline's are the prices, and must be positive. Staking only a ``fraction``
    :math:`f` of wealth on the contract pays :math:`1 - f + f\,q/b`.

    Examples
    --------
    >>> optimal_contract([0.6, 0.3, 0.1], [0.25, 0.25, 0.5])
    array([2.4, 1.2, 0.2])
    """
    prices = check.positive(check.probability(baseline, "baseline"), "baseline")
    staked = check.probability(fraction, "fraction")
    return 1 - staked + staked * check.probability(model, "model") / prices


@by_label()
def contract_growth(payoff: ArrayLike, probabilities: ArrayLike) -> np.ndarray:
    r"""Expected growth from a unit-price contract, :math:`\sum_x p(x) \log S(x)`, in nats.

    ``payoff`` is what one unit of wealth becomes in each outcome. The outcomes lie along the last
    axis, where the ``probabilities`` sum to 1.

    Examples
    --------
    >>> print(contract_growth([2.4, 1.2, 0.2], [0.5, 0.3, 0.2]).round(4))
    0.1705
    """
    check.same_outcomes(payoff=payoff, probabilities=probabilities)
    p = check.distribution(probabilities, "probabilities")
    return xlogy(p, check.non_negative(payoff, "payoff")).sum(axis=-1)
