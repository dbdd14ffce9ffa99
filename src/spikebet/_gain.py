r"""The gain, log q(y) - log b(y), of one chunk of (round, unit) values.

Between two Poisson forecasts the factorials cancel, which leaves

    gain = y (log q - log b) - (q - b)

for means q and b. That case is worked out here; any other is the difference of two logs.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import Floats
from spikebet._bins import bins_to_log, bins_to_total
from spikebet._rows import combine, sum_rounds
from spikebet.forecasts import Forecast, Poisson

Term = tuple[Poisson, Floats]  # a forecast, and a chunk of its parameter
_PLAIN = Poisson(1)  # reads its parameter as a mean


@dataclass
class Chunk:
    """Checked data and parameters. A parameter that is constant in time has one row."""

    counts: NDArray
    most: float  # the largest count; NaN if any is missing
    sides: list[tuple[Forecast, list[Floats]]]  # the model, then the baseline
    missing: NDArray[np.bool_] | None

    @property
    def y(self) -> Floats:
        """The data as 64-bit floats, converted when first needed."""
        self.counts = np.asarray(self.counts, dtype=float)
        return self.counts

    def gain(self) -> Floats:
        """The gain in each bin: 0 where missing, NaN where both sides ruled the count out."""
        (model, q), (baseline, b) = self.sides
        if isinstance(model, Poisson) and isinstance(baseline, Poisson):
            bins = bins_to_log(self.y)
            top, bottom = _fraction((model, q[0]), (baseline, b[0]))
            won = bins.log_mean(*top)
            won = won if won.shape == bins.y.shape else np.full_like(bins.y, won)
            combine(np.subtract, won, bins.log_mean(*bottom), out=won)
            won *= bins.y
            if np.isnan(won.min(initial=0)):
                won[bins.y == 0] = 0.0  # 0 log 0 = 0
            gain = bins.spread(won)
            combine(np.subtract, gain, model._expected(*q), out=gain)
            combine(np.add, gain, baseline._expected(*b), out=gain)
        else:
            gain = model._log_prob(self.y, *q) - baseline._log_prob(self.y, *b)
        if self.missing is not None:
            gain[self.missing] = 0.0
        return gain

    def totals(self) -> tuple[Floats, Floats]:
        """Each unit's gain and spikes. For Poisson forecasts the terms are summed first."""
        (model, q), (baseline, b) = self.sides
        if isinstance(model, Poisson) and isinstance(baseline, Poisson):
            bins = bins_to_total(self.scored(self.counts), self.most)
            spikes = bins.spikes()

            def won(side: Poisson, given: Floats) -> Floats:
                if len(given) == 1:  # one log for each unit will do
                    return np.where(spikes > 0, spikes * side._log_mean(given[0]), 0.0)
                return bins.won(side, given)

            top, bottom = _fraction((model, q[0]), (baseline, b[0]))
            gain = won(*top) - won(*bottom)
            gain -= self.total(model._expected(*q)) - self.total(baseline._expected(*b))
            if not np.isnan(gain).any():  # a NaN may be only 0 log 0, so look bin by bin
                return gain, spikes
        return sum_rounds(self.gain()), self.total(self.y)

    def scored(self, values: NDArray) -> NDArray:
        """The values, with 0 in the missing bins."""
        return values if self.missing is None else np.where(self.missing, 0, values)

    def total(self, values: Floats) -> Floats:
        """Sum over the rounds that are not missing."""
        if len(values) > 1:
            return sum_rounds(self.scored(values))
        if self.missing is None:
            return values[0] * len(self.counts)
        kept = len(self.counts) - sum_rounds(self.missing.astype(np.int32))
        return np.where(kept > 0, values[0] * kept, 0.0)


def _fraction(top: Term, bottom: Term) -> tuple[Term, Term]:
    """If both means vary, divide through by the lower one, so that a bin needs only one log."""
    (model, q), (baseline, b) = top, bottom
    if len(q) > 1 and len(b) > 1 and not (model._is_log or baseline._is_log):
        with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
            return (_PLAIN, model._expected(q) / baseline._expected(b)), (_PLAIN, np.ones((1, 1)))
    return top, bottom
