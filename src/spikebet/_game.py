"""Data, a model and a baseline, checked against each other and read in cache-sized chunks."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from spikebet import _allowed, _labels
from spikebet._arrays import Allowed, Array, as_array
from spikebet._checks import check_positive
from spikebet._gain import Chunk
from spikebet._layout import Layout, Order, Rounds, Units
from spikebet._scipy import as_forecast
from spikebet.forecasts import Forecast, Poisson

CHUNK = 1 << 18  # values read at once; with fewer, threads spend their time waiting for the lock
STRIP = 512  # units read at once
_FEW_UNITS = 6


class Game:
    """Everything about the inputs that can be settled before their values are read."""

    def __init__(
        self,
        counts: Any,
        model: Any,
        baseline: Any,
        axes: str | None,
        bin_size: float | None = None,
    ) -> None:
        if isinstance(counts, Forecast):
            raise TypeError("the data come first, then the forecasts: counts, model, baseline")
        data = as_array(counts, "counts")
        self.layout = layout = Layout(data, axes)
        self.n_rounds, self.n_units = layout.n_rounds, layout.n_units
        sides = {
            name: as_forecast(given, name, layout)
            for name, given in (("model", model), ("baseline", baseline))
        }
        # Each thread holds a chunk. Other families need many more arrays, and longer, for each.
        lean = all(isinstance(forecast, Poisson) for forecast in sides.values())
        self.chunk, self.n_threads = (CHUNK, 2) if lean else (CHUNK // 8, 4)
        outcomes = self._outcomes(data, *sides.values())
        self.has_spikes = outcomes.low == 0
        self._data = layout.place(data, "counts", outcomes)
        self._sides = []
        for side, forecast in sides.items():
            sources = []
            for name, (array, allowed) in forecast._parameters.items():
                if allowed is _allowed.LOG_DENSITY and outcomes.whole:
                    allowed = _allowed.LOG_MASS
                sources.append(layout.place(array, f"the {side}'s {name}", allowed))
            self._sides.append((forecast, sources))
        self.bin_size = self._bin_size(bin_size, sides)
        self._order: Order | None = None

    def prepare_for_totals(self) -> None:
        """Totals need fewer arrays at once, and are as quick in the order that the data have."""
        self.chunk *= 3
        if self.n_rounds * self.n_units >= 4 * self.chunk:
            self.n_threads = 4
        *_, time_step, unit_step = np.abs(self._data.values.strides)
        self._order = "F" if time_step < unit_step else "C"

    def _outcomes(self, data: Array, model: Forecast, baseline: Forecast) -> Allowed:
        """The values that both sides can score."""
        declared = [side._outcomes for side in (model, baseline) if side._outcomes is not None]
        if len({outcomes.whole for outcomes in declared}) > 1:
            raise ValueError(
                "one forecast gives probabilities of whole numbers and the other a density, so "
                "their ratio means nothing. Make both discrete, or both continuous."
            )
        if declared:
            return min(declared, key=lambda outcomes: (outcomes.high, -outcomes.low))
        # Two sets of log-probabilities do not say whether the data are counts, so look.
        source = self.layout.place(data, "counts", _allowed.REAL)
        pieces = (source.take(r, units) for units in self.strips() for r in self.rounds(units))
        return _allowed.COUNTS if all(map(_allowed.COUNTS.holds, pieces)) else _allowed.REAL

    def _bin_size(self, given: float | None, sides: dict[str, Forecast]) -> float | None:
        """The bin size, on which the argument, ``from_hz`` and the timestamps must agree."""
        if given is not None and np.ndim(given):
            raise ValueError("bin_size must be one number: every bin is as long as the others")
        seconds = self.layout.seconds
        claims = {
            "bin_size": None if given is None else check_positive(given, "bin_size"),
            **{f"the {name}'s from_hz": side._bin_size for name, side in sides.items()},
            "the spacing of the timestamps": None if seconds is None else _labels.step(seconds),
        }
        known = [(source, size) for source, size in claims.items() if size is not None]
        for source, size in known[1:]:
            if abs(size / known[0][1] - 1) > 0.01:
                raise ValueError(
                    f"{known[0][0]} says that a bin lasts {known[0][1]:g} s, but {source} says "
                    f"{size:g} s. Bin sizes are in seconds. If the bins were thinned on purpose, "
                    "pass plain arrays."
                )
        return known[0][1] if known else None

    def strips(self) -> list[slice]:
        """The units, in groups narrow enough to keep memory bounded."""
        return list(_cut_evenly(self.n_units, -(-self.n_units // STRIP)))

    def rounds(self, units: slice, span: slice | None = None) -> Iterator[slice]:
        """The rounds of ``span`` (by default all), a chunk's worth at a time."""
        span = span or slice(0, self.n_rounds)
        length = max(self.chunk // (units.stop - units.start), 1)
        n_rounds = span.stop - span.start
        for part in _cut_evenly(n_rounds, -(-n_rounds // length)):
            yield slice(span.start + part.start, span.start + part.stop)

    def spans(self, units: slice, n_items: int) -> list[slice]:
        """Cut rounds or blocks into tasks. The cut ignores the machine, so sums repeat exactly."""
        large = self.n_rounds * (units.stop - units.start) >= CHUNK
        return list(_cut_evenly(n_items, min(self.n_threads if large else 1, n_items)))

    def read(self, rounds: Rounds, units: Units) -> Chunk:
        """Read and check one chunk. A bin that any input lacks is missing for both sides."""
        width = units.stop - units.start if isinstance(units, slice) else len(units)
        # NumPy is slow along short rows, so a few units are stored one after another.
        order = self._order or ("F" if width <= _FEW_UNITS else "C")
        y, most = self._data.read(rounds, units, order)
        missing = np.isnan(y) if math.isnan(most) else None
        sides = []
        for forecast, sources in self._sides:
            parameters = []
            for source in sources:
                values, largest = source.read(rounds, units, order)
                if math.isnan(largest):
                    missing = np.zeros_like(y, bool) if missing is None else missing
                    missing |= np.isnan(values)
                parameters.append(np.asarray(values, dtype=float))
            sides.append((forecast, parameters))
        return Chunk(y, most, sides, missing)

    def refuse_if_nothing_scored(self, bins: Any) -> None:
        if not np.any(bins):
            raise ValueError(
                "no bin can be scored: in every one the count, the model or the baseline is NaN or "
                "masked. A model that is all NaN usually comes from a fit that diverged, and a NaN "
                "baseline from a mean taken over missing bins (use numpy.nanmean)."
            )


def _cut_evenly(n_items: int, n_parts: int) -> Iterator[slice]:
    return (slice(i * n_items // n_parts, (i + 1) * n_items // n_parts) for i in range(n_parts))
