"""The arithmetic of the block bet, which :mod:`spikebet.verdict` describes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Floats
from spikebet._betting.edges import even_edges

STAKES = 2.0 ** -np.arange(16)
SHARES = 1 / np.arange(1, 17) / np.sum(1 / np.arange(1, 17))
BLOCKS = 40
LONGEST_WHOLE_TRIAL = 1 / 8  # of the test


def _cut(lengths: NDArray[np.intp], block: int | None) -> NDArray[np.intp]:
    """The edges of one unit's blocks, from the number of scored bins in each trial."""
    if block is None:
        return even_edges(lengths, BLOCKS, LONGEST_WHOLE_TRIAL)
    return np.arange(0, lengths.sum() + 1, min(block, lengths.sum() + 1))


def block_edges(lengths: NDArray[np.intp], block: int | None) -> NDArray[np.intp]:
    """(edge, unit), from (trial, unit). A unit with fewer blocks ends in empty ones."""
    block = None if block is None else check.whole(block, "block")
    cuts = [_cut(column, block) for column in lengths.T]
    rows = np.arange(max(map(len, cuts)))
    return np.column_stack([cut.take(rows, mode="clip") for cut in cuts])


def log_team_wealth(gain: Floats, worst: ArrayLike, total: Callable = np.sum) -> Floats:
    """log V from (block, unit) gains: at the end, or after each block if ``total`` is cumsum."""
    log_wealth = np.array(-np.inf)
    with np.errstate(divide="ignore", invalid="ignore"):
        for stake, share in zip(STAKES, SHARES, strict=True):
            growth = total(np.log1p(np.clip(stake * gain, -1, 1)), axis=0)
            kept = np.where(stake * worst > 1, 0, share)  # one event could have ruined her
            log_wealth = np.logaddexp(log_wealth, np.log(kept) + growth)
    return log_wealth


def refuted_margin(gain: Floats, bins: NDArray, worst: Floats, alpha: float) -> Floats:
    """The largest m for which the bet on gain - m * bins reaches 2 / alpha."""
    from scipy.optimize.elementwise import find_root

    def excess(margin: Floats, unit: NDArray) -> Floats:
        log_wealth = log_team_wealth(gain[:, unit] - margin * bins[:, unit], worst[unit])
        return np.maximum(log_wealth, 0) - np.log(2 / alpha)

    # Past this margin even the most timid bettor doubles in every block, or is ruined.
    far = np.abs(gain).max(axis=0, where=np.isfinite(gain), initial=0) + 1 / STAKES[-1]
    units = np.arange(len(worst))
    root = find_root(
        excess, (-far, far), args=(units,), tolerances={"xatol": 1e-13, "xrtol": 1e-12}
    )
    at_far = excess(far, units)
    return np.select(
        [np.isnan(at_far), at_far >= 0, root.success], [np.nan, np.inf, root.x], -np.inf
    )
