"""Prices, odds and free money.

A contract is an array of payoffs, one for each outcome, along the last axis. ``prices`` holds
what it costs to be paid 1 if each outcome happens. Odds are net: :math:`o` is the profit on a
winning stake of 1, so decimal odds are :math:`1 + o`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import check
from spikebet._inputs.formulas import Aligner, by_label

# Charged on each unit traded, so that of equally good trades the smallest is chosen.
_FEE = 1e-6


@by_label()
def price(payoff: ArrayLike, prices: ArrayLike) -> np.ndarray:
    r"""Price of a contract with ``payoff`` :math:`C`, :math:`\pi(C) = \sum_x b(x)\,C(x)`.

    Examples
    --------
    >>> print(price([0, 2, 8], [0.5, 0.25, 0.25]))
    2.5
    """
    payoff, prices = check.finite(payoff, "payoff"), check.non_negative(prices, "prices")
    check.same_outcomes(payoff=payoff, prices=prices)
    return np.sum(payoff * prices, axis=-1)


@by_label()
def unit_contract(payoff: ArrayLike, prices: ArrayLike) -> np.ndarray:
    r"""As much of a contract as one unit of wealth buys, :math:`S(x) = C(x)/\pi(C)`.

    No payoff may be negative.

    Examples
    --------
    >>> unit_contract([0, 2, 8], [0.5, 0.25, 0.25])
    array([0. , 0.8, 3.2])
    """
    payoff = check.non_negative(payoff, "payoff")
    cost = check.positive(price(payoff, prices), "the contract's price")
    return payoff / np.expand_dims(cost, -1)


@by_label(elementwise=True)
def price_from_odds(odds: ArrayLike) -> np.ndarray:
    r"""Price of being paid 1 if an event happens, :math:`b = 1/(1 + o)`.

    Examples
    --------
    >>> print(price_from_odds(3))
    0.25
    """
    return 1 / (1 + check.positive(odds, "odds"))


@by_label(elementwise=True)
def odds_from_price(price: ArrayLike) -> np.ndarray:
    r"""Net odds that a price offers, :math:`o = (1 - b)/b`; infinite at a price of 0.

    Examples
    --------
    >>> print(odds_from_price(0.25))
    3.0
    """
    cost = check.probability(price, "price")
    with np.errstate(divide="ignore"):
        return np.divide(1 - cost, cost)


@by_label()
def margin(prices: ArrayLike) -> np.ndarray:
    r"""The bookmaker's margin, or overround, :math:`v = \sum_x \pi(\delta_x) - 1`.

    ``prices`` must list every outcome, of which exactly one happens.

    Examples
    --------
    >>> print(margin([0.5, 0.375, 0.25]))
    0.125
    """
    return np.sum(check.probability(prices, "prices"), axis=-1) - 1


class Trade(NamedTuple):
    """A trade, and what it is sure to make."""

    units: np.ndarray
    """How much of each contract to buy; negative to sell."""
    profit: float
    """Profit in the worst outcome."""
    profit_by_outcome: np.ndarray
    """Payoffs less the cost, in each outcome."""


def arbitrage(
    prices: ArrayLike, payoffs: ArrayLike | None = None, *, can_sell: bool = True
) -> Trade:
    r"""Find the trade with the largest sure profit; all zeros if there is no free money.

    A linear programme chooses at most one unit :math:`u_i` of each contract:

    .. math:: \max_{|u_i| \le 1} \; \min_x \; \sum_i u_i\,[C_i(x) - \pi(C_i)].

    A trade that can only break even in some outcome is not reported, and nor is a profit below
    about a millionth of the largest gain or loss for each unit traded.

    Parameters
    ----------
    prices : array_like, shape (contract,)
        Quoted price of each contract. Any numbers will do, however foolish.
    payoffs : array_like, shape (contract, outcome), optional
        By default contract ``i`` pays 1 in outcome ``i`` and nothing otherwise.
    can_sell : bool
        False for a bookmaker, from whom you can only buy.

    Examples
    --------
    >>> trade = arbitrage([0.5, 0.375, 0.25])
    >>> trade.units, round(trade.profit, 6)
    (array([-1., -1., -1.]), 0.125)
    >>> arbitrage([0.5, 0.375, 0.25], can_sell=False).profit
    0.0
    """
    from scipy.optimize import linprog

    aligner = Aligner()
    prices = check.finite(aligner.read(prices, "prices"), "prices")
    if payoffs is not None:
        payoffs = check.finite(aligner.read(payoffs, "payoffs", rows_first=True), "payoffs")
    payoffs = np.eye(prices.size) if payoffs is None else np.asarray(payoffs)
    if prices.ndim != 1 or payoffs.ndim != 2 or len(payoffs) != len(prices) or not payoffs.size:
        raise ValueError(
            "Give one price and one row of payoffs for each contract; "
            f"got shapes {prices.shape} and {payoffs.shape}."
        )
    gains = payoffs.T - prices
    scaled = gains / (np.abs(gains).max() or 1)
    outcomes, contracts = gains.shape
    # The unknowns are the units bought, the units sold, and the sure profit.
    best = linprog(
        c=np.append(np.full(2 * contracts, _FEE), -1),
        A_ub=np.hstack([-scaled, scaled, np.ones((outcomes, 1))]),
        b_ub=np.zeros(outcomes),
        bounds=[(0, 1)] * contracts + [(0, int(can_sell))] * contracts + [(0, None)],
    )
    bought, sold = best.x[:-1].reshape(2, contracts)
    units = bought - sold + 0.0  # adding 0.0 turns -0.0 into 0.0
    profits = gains @ units
    return Trade(aligner.relabel(units), float(profits.min()), profits)
