"""Find each unit's first crossing from sums over pieces of time, reading few bins again."""

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import Floats
from spikebet._game import Game
from spikebet.wealth import _crossing_level, first_crossing

_REREAD = 1 << 15  # values read again at once
_ROUNDING = 1e-9  # a sum over pieces and a sum over bins may differ by this share


@np.errstate(all="ignore")
def find_crossings(
    game: Game, units: slice, edges: NDArray[np.intp], gain: Floats, rise: Floats, alpha: float
) -> Floats:
    """``gain`` and ``rise``, the sum of the gains without the losses, are (piece, unit)."""
    level, n_units = _crossing_level(alpha), gain.shape[1]
    before = np.zeros_like(gain)
    np.cumsum(gain[:-1], axis=0, out=before[1:])
    # Within a piece, wealth cannot climb by more than that piece's rise. If it starts above the
    # level, it crossed earlier.
    possible = ~(before + rise < level * (1 - _ROUNDING))
    possible &= (before > -np.inf) & (before < level * (1 + _ROUNDING))
    pieces, owners = np.divmod(np.flatnonzero(possible), n_units)

    found = np.full(n_units, np.inf)
    batch = max(_REREAD // np.diff(edges).max(), n_units)
    while pieces.size:
        # Pieces from different times are read side by side, each as a column.
        piece, unit = pieces[:batch], owners[:batch]
        start, stop, wealth = edges[piece], edges[piece + 1], before[piece, unit]
        while unit.size:
            steps = np.arange(min(_REREAD // unit.size, (stop - start).max()))[:, None]
            path = game.read(np.minimum(start + steps, stop - 1), units.start + unit).gain()
            path[0] += wealth
            crossing = start + first_crossing(np.cumsum(path, axis=0, out=path), alpha)
            inside = crossing <= stop  # past its end, a column only repeats its last round
            np.minimum.at(found, unit[inside], crossing[inside])
            start = start + len(steps)
            going = start < np.minimum(stop, found[unit])
            unit, start, stop, wealth = unit[going], start[going], stop[going], path[-1, going]
        waiting = np.isinf(found[owners[batch:]])
        pieces, owners = pieces[batch:][waiting], owners[batch:][waiting]
    return np.where(np.isinf(found), np.nan, found)
