"""One pass over the data that leaves only sums over blocks, so memory does not grow with time."""

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import Floats
from spikebet._crossing import find_crossings
from spikebet._game import Game
from spikebet._rows import piece_summer
from spikebet._threads import in_parallel

# Long blocks are summed in pieces, so that less has to be read again to find the first crossing.
_PIECE = 64  # rounds, at least
_MOST_SUMS = 8192  # pieces times units


class BlockSums:
    """Gain, bins and spikes as (block, unit), and the spikes that each side predicted."""

    def __init__(self, game: Game, units: slice, edges: NDArray[np.intp]) -> None:
        self._game, self._units = game, units
        lengths, width = np.diff(edges)[:, None], units.stop - units.start
        pieces = max(min(lengths.min() // _PIECE, _MOST_SUMS // (len(lengths) * width)), 1)
        self._edges = np.append(edges[:-1, None] + lengths * np.arange(pieces) // pieces, edges[-1])
        sums = np.zeros((4, len(self._edges) - 1, width))
        # The rise is the sum of the gains alone, without the losses.
        self._gain, self._spikes, self._dropped, self._rise = sums
        predicted = in_parallel(self._add_span, game.spans(units, len(self._gain)))
        self.predicted = np.sum(predicted, axis=0)
        if pieces > 1:
            with np.errstate(all="ignore"):
                sums = sums.reshape(4, -1, pieces, width).sum(axis=2)
        self.gain, self.spikes, dropped, _ = sums
        self.bins = lengths - dropped.astype(np.intp)

    def _add_span(self, pieces: slice) -> Floats:
        span = slice(self._edges[pieces.start], self._edges[pieces.stop])
        predicted = np.zeros((2, self._gain.shape[1]))
        for rounds in self._game.rounds(self._units, span):
            self._add_chunk(rounds, predicted)
        return predicted

    def _add_chunk(self, rounds: slice, predicted: Floats) -> None:
        """Add a chunk to the pieces that it touches, and to what the two sides predicted."""
        chunk = self._game.read(rounds, self._units)
        first, last = self._edges.searchsorted([rounds.start, rounds.stop - 1], side="right")
        pieces = slice(first - 1, last)
        gain, y = chunk.gain(), chunk.y
        by_piece = piece_summer(np.maximum(self._edges[pieces] - rounds.start, 0), y)
        self._gain[pieces] += by_piece(gain)
        self._rise[pieces] += by_piece(np.maximum(gain, 0.0, out=gain))
        if chunk.missing is not None:
            self._dropped[pieces] += by_piece(chunk.missing)
        if self._game.has_spikes:
            self._spikes[pieces] += by_piece(chunk.scored(y))
            for side, (forecast, parameters) in enumerate(chunk.sides):
                predicted[side] += chunk.total(forecast._expected(*parameters))

    def first_crossing(self, alpha: float) -> Floats:
        return find_crossings(self._game, self._units, self._edges, self._gain, self._rise, alpha)
