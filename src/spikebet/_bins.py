"""Three ways to the term y log(mean) of a chunk. Logs are most of the cost of scoring.

1. Take a log in every bin.
2. Skip the bins with no spike, which multiply their log by zero.
3. If only the total is wanted, let the bins with the same count k share a log: the sum of their
   k log(mean) is k log(the product of their means).
"""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import Floats
from spikebet._rows import SMALL, combine, flat, sum_rounds
from spikebet.forecasts import Poisson

_SPARSE = 0.3  # below this share of bins with spikes, picking them out beats taking every log
_VERY_SPARSE = 0.15  # and below this it beats sharing logs
_GROUP = 1500  # bins that may share a log; few enough that a fair model's products fit in a float
_LANES = 128  # lanes times units; few enough that a spell's products stay in the fastest cache


class AllBins:
    """Every bin, as (round, unit)."""

    def __init__(self, counts: NDArray) -> None:
        self.y = np.asarray(counts, dtype=float)

    def log_mean(self, side: Poisson, given: Floats) -> Floats:
        return side._log_mean(given)

    def spread(self, values: Floats) -> Floats:
        """Values for these bins as (round, unit), with 0 in any others."""
        return values

    def spikes(self) -> Floats:
        return sum_rounds(self.y)

    def won(self, side: Poisson, given: Floats) -> Floats:
        """Each unit's sum of y log(mean)."""
        logs = side._log_mean(given)
        return sum_rounds(np.multiply(logs, self.y, out=logs))


class SpikeBins:
    """The bins with spikes, as a flat list. The methods match those of :class:`AllBins`."""

    def __init__(self, counts: NDArray) -> None:
        # nonzero is twice as quick once a tenth of its input is true, so pad it with that many.
        padding = counts.size // 9
        fired = np.ones(counts.size + padding, dtype=bool)
        np.not_equal(flat(counts), 0, out=fired[: counts.size])
        self._places = places = fired.nonzero()[0][:-padding]
        self._counts, (n_rounds, self._n_units) = counts, counts.shape
        if counts.flags.f_contiguous:
            self._units = places // n_rounds
        else:
            self._units = places - places // self._n_units * self._n_units  # quicker than %
        self.y = np.asarray(flat(counts).take(places), dtype=float)

    def log_mean(self, side: Poisson, given: Floats) -> Floats:
        if len(given) == 1:
            return side._log_mean(given).take(self._units, mode="clip")  # one value may serve all
        return side._log_mean(flat(given).take(self._places))

    def spread(self, values: Floats) -> Floats:
        everywhere = np.zeros_like(self._counts, dtype=float)
        flat(everywhere)[self._places] = values
        return everywhere

    def spikes(self) -> Floats:
        return self._total(self.y)

    def won(self, side: Poisson, given: Floats) -> Floats:
        return self._total(self.y * self.log_mean(side, given))

    def _total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._units, values, self._n_units), dtype=float)


class CountGroups:
    """The bins, grouped by count. To keep groups small, rounds are cut into spells and lanes."""

    def __init__(self, counts: NDArray, most: int) -> None:
        n_rounds, n_units = counts.shape
        parts = -(-n_rounds // _GROUP)
        lanes = min(max(_LANES // n_units, 1), parts) if counts.flags.c_contiguous else parts
        self._counts, self._shape = counts, (-(-parts // lanes), lanes, n_units, most + 1)
        whole = counts if counts.dtype == np.intp else counts.astype(np.int32)
        self._spikes = sum_rounds(whole).astype(float)
        firsts = (most + 1) * np.arange(lanes * n_units, dtype=whole.dtype).reshape(lanes, n_units)
        groups = np.empty_like(whole) if whole is counts else whole
        self._groups = flat(combine(np.add, whole, firsts, out=groups))

    def spikes(self) -> Floats:
        return self._spikes

    def won(self, side: Poisson, given: Floats) -> Floats:
        if not side._is_log:
            # A product that leaves the range of floats has lost digits, and is no use.
            with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
                logs = np.log(self._multiply(flat(side._expected(given)))[..., 1:])
                return np.einsum("sluk,k->u", logs, np.arange(1.0, self._shape[-1]))
        return AllBins(self._counts).won(side, given)

    def _multiply(self, means: Floats) -> Floats:
        """The product of each group's means, as (spell, lane, unit, count)."""
        products = np.ones(self._shape)
        products[..., 0] = 0.0  # never used, and from zero it cannot overflow or underflow
        length = -(-len(means) // len(products))
        for spell, table in enumerate(products):
            bins = slice(spell * length, (spell + 1) * length)
            np.multiply.at(table.ravel(), self._groups[bins], means[bins])
        return products


def bins_to_log(counts: NDArray) -> AllBins | SpikeBins:
    """The quicker way to a value for each bin."""
    return SpikeBins(counts) if _is_sparse(counts, _SPARSE) else AllBins(counts)


def bins_to_total(counts: NDArray, most: float) -> AllBins | SpikeBins | CountGroups:
    """The quickest way to each unit's total. ``most`` is the largest count, or NaN if unknown."""
    if counts.size >= SMALL and not _is_sparse(counts, _VERY_SPARSE):
        most = float(counts.max()) if np.isnan(most) else most
        if 3 * most < min(len(counts), _GROUP):  # otherwise few bins would share a log
            return CountGroups(counts, int(most))
    return bins_to_log(counts)


def _is_sparse(counts: NDArray, share: float) -> bool:
    sample = flat(counts)[::521]  # a prime above the widest chunk, so it visits every unit
    return counts.size >= SMALL and int(np.count_nonzero(sample)) < share * sample.size
