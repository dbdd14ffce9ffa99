r"""The block bet: does the model predict these held-out data better than the baseline?

The test is cut into blocks with gains :math:`D_j`. Sixteen bettors share one unit of wealth, and
each stakes a fixed :math:`a_k` on every block's gain being positive:

.. math:: V = \sum_k w_k \prod_j \big(1 + \operatorname{clip}(a_k D_j)\big)

The clip is to the range from -1 to 1. The model wins if :math:`V \ge 2 / \alpha`, and the baseline
if the same bet on :math:`-D_j` reaches that. Chapter 9 builds the bet and proves its guarantee.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import allowed, check
from spikebet._arrays.containers import as_array
from spikebet._arrays.types import Epochs, Floats, PerUnit
from spikebet._betting.bet import (
    BLOCKS,
    SHARES,
    STAKES,
    block_edges,
    log_team_wealth,
    refuted_margin,
)
from spikebet._betting.sums import BlockTotals, reaches
from spikebet._inputs.contest import refuse_if_nothing_scored
from spikebet._inputs.data import Data
from spikebet._inputs.relabel import per_unit
from spikebet.evalues import e_bh

__all__ = ["BLOCKS", "SHARES", "STAKES", "BlockBet", "block_bet"]


@dataclass(frozen=True, eq=False, repr=False)
class BlockBet:
    """What :func:`block_bet` found. A result is a scalar for one unit, and else an array.

    Attributes
    ----------
    gain, bins : (block, unit) arrays
        Each finished block's gain :math:`D_j`, and its scored rounds. Empty blocks come last.
    worst : (2, unit) array
        :math:`R`: the most that one event can cost the model, and the baseline.
    units, alpha
        The labels of the units, or their positions; and the level.
    """

    gain: Floats
    bins: NDArray[np.intp]
    worst: Floats
    units: NDArray
    alpha: float

    @cached_property
    def _final(self) -> Floats:
        """log V of the model's bet and of the baseline's."""
        both = log_team_wealth(np.hstack([self.gain, -self.gain]), self.worst.ravel())
        return both.reshape(2, -1)

    @property
    def log_e_value(self) -> PerUnit:
        """:math:`\\log V` of the model's bet, in nats."""
        return per_unit(self._final[0])

    @property
    def log_wealth(self) -> Floats:
        """:math:`\\log V` after each block, as (block,) or (block, unit)."""
        return per_unit(log_team_wealth(self.gain, self.worst[0], np.cumsum))

    @property
    def verdict(self) -> PerUnit:
        """``"model"``, ``"baseline"`` or ``"undecided"``."""
        wins = list(reaches(self._final, self.alpha / 2))
        return per_unit(np.select(wins, ["model", "baseline"], "undecided"))

    @property
    def p_value(self) -> PerUnit:
        """The smallest ``alpha`` at which the model would win, :math:`\\min(1, 2/V)`."""
        return per_unit(np.exp(np.minimum(np.log(2) - self._final[0], 0)))

    def discovered(self, alpha: float) -> NDArray[np.bool_]:
        """Which units e-BH lists. It runs at ``alpha / 2``, so that each also has the verdict."""
        return e_bh(np.exp(np.minimum(self._final[0], 700)), alpha=alpha / 2)  # more overflows

    @cached_property
    def interval(self) -> tuple[PerUnit, PerUnit]:
        """``(low, high)``, the gains per round that neither side's bet can refute."""
        low = refuted_margin(self.gain, self.bins, self.worst[0], self.alpha)
        high = -refuted_margin(-self.gain, self.bins, self.worst[1], self.alpha)
        return per_unit(low), per_unit(high)

    @property
    def standard_error(self) -> PerUnit:
        """Of the gain per round, were the blocks independent. A description, with no guarantee."""
        rounds, blocks = self.bins.sum(axis=0), np.count_nonzero(self.bins, axis=0)
        with np.errstate(all="ignore"):
            scatter = np.sum((self.gain - self.bins * (self.gain.sum(axis=0) / rounds)) ** 2, 0)
            return per_unit(
                np.sqrt(scatter * blocks / np.where(blocks > 1, blocks - 1, np.nan)) / rounds
            )

    def __repr__(self) -> str:
        shown = ("verdict", "p_value", "log_e_value", "interval")
        return f"BlockBet({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


def block_bet(
    gain: ArrayLike,
    *,
    worst: ArrayLike = 1.0,
    block: int | None = None,
    epochs: Epochs = None,
    alpha: float = 0.05,
    axes: str | None = None,
) -> BlockBet:
    r"""Bet that the gains of some rounds have a positive mean.

    A false verdict has chance at most :math:`\alpha / 2` a side if, given the past, each block's
    gain is symmetric about a centre that is not in that side's favour; or if its mean is not, and
    it cannot cost a bettor more than she has. Slow drift, or a loss too rare to have been met, can
    break both conditions.

    Parameters
    ----------
    gain : array_like
        One gain a round, in time order: nats, or a difference of Brier scores. NaN is missing.
        The unit matters to the power, so fix it in advance.
    worst : float, or one a unit
        The most that one event can cost either side, :math:`R`. A bettor with
        :math:`a_k R > 1` forfeits her share.
    block : int, optional
        Scored rounds in a block. Fix it in advance, and you may watch the bet as data arrive and
        stop at will; an unfinished block waits. By default there are 40 blocks, for one look.
    epochs, alpha, axes
        As for :func:`~spikebet.compare`.

    Examples
    --------
    >>> bet = block_bet([4, 4, 4, 4, 4, 4, 4])
    >>> bet.verdict, round(float(np.exp(bet.log_e_value)), 6)
    ('model', 71.384359)
    """
    alpha = check.alpha(alpha)
    data = Data(gain, "gain", allowed.ANYTHING, axes)
    values, starts = data.whole(), data.starts(epochs)
    worst = data.place(as_array(worst, "worst"), "worst", allowed.COST).whole().max(axis=0)
    if np.isnan(worst).any():
        raise ValueError("worst is missing: give the most that one event can cost, 0 or more")
    missing = np.isnan(values)
    refuse_if_nothing_scored(~missing)
    edges = block_edges(np.add.reduceat(~missing, starts, dtype=int), block)
    blocks = BlockTotals(edges, data.n_units, [np.add])
    with np.errstate(invalid="ignore"):
        blocks.add([values], missing)
    sums, bins = blocks.finished[0], np.diff(edges, axis=0)
    return BlockBet(sums, bins, np.array([worst, worst]), data.units, alpha)
