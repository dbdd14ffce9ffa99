"""Data, a model and a baseline, checked against each other and ready to be read in chunks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import allowed
from spikebet._arrays.allowed import Allowed
from spikebet._arrays.classes import encode
from spikebet._arrays.containers import Array
from spikebet._arrays.types import Floats, Order
from spikebet._inputs.data import Data, Source
from spikebet._inputs.distributions import ForecastLike, from_scipy
from spikebet._inputs.families import check_declaration, check_formulas
from spikebet.categorical import Categorical
from spikebet.forecasts import Forecast, LogProbability, Poisson


class Side(NamedTuple):
    """A forecast, and a chunk of its parameters. One that is constant in time has one row."""

    forecast: Forecast
    parameters: list[Floats]


class Chunk(NamedTuple):
    """Some rounds of some units, as (round, unit). It may be the caller's memory."""

    rounds: slice
    units: slice
    y: Floats
    model: Side
    baseline: Side
    missing: NDArray[np.bool_] | None  # bins that any input lacks; None if there are none
    outcomes: Allowed

    @property
    def scored(self) -> NDArray[np.bool_]:
        return np.ones_like(self.y, bool) if self.missing is None else ~self.missing


def read_classes(
    outcomes: ArrayLike | Array, sides: dict[str, ForecastLike]
) -> tuple[Array, dict[str, ForecastLike]]:
    """The outcomes as numbers, and the forecasts with their classes in one order."""
    given = {name: side for name, side in sides.items() if isinstance(side, Categorical)}
    named = [side.classes for side in given.values() if side.classes is not None]
    classes: list = named[0] if named else list(range(len(next(iter(given.values())).parameters)))
    for name, side in sides.items():
        if not isinstance(side, Categorical | LogProbability):
            raise TypeError(
                f"the {name} must be Categorical or LogProbability, since its opponent forecasts "
                "classes. Write Categorical(classifier.predict_proba(X), classifier.classes_), or "
                "Categorical([1 / 3] * 3) for equal chances."
            )
    ordered = {name: side.in_order(classes, name) for name, side in given.items()}
    return encode(outcomes, classes), sides | ordered


class Contest:
    """Everything about the inputs that can be settled before their values are read."""

    def __init__(
        self,
        counts: ArrayLike | Array,
        model: ForecastLike,
        baseline: ForecastLike,
        axes: str | None = None,
        bin_size: float | None = None,
    ) -> None:
        if isinstance(counts, Forecast):
            raise TypeError("the data come first, then the forecasts: counts, model, baseline")
        sides = {"model": model, "baseline": baseline}
        if has_classes := any(isinstance(side, Categorical) for side in sides.values()):
            counts, sides = read_classes(counts, sides)
        for side in sides.values():
            if isinstance(side, Forecast):
                check_declaration(side)
        self.data = data = Data(counts, "counts", allowed.REAL, axes)
        self.forecasts = {
            name: side if isinstance(side, Forecast) else from_scipy(side, name, data)
            for name, side in sides.items()
        }
        self.outcomes = self._outcomes()
        self.has_spikes = self.outcomes.low == 0 and not has_classes
        self.kind = "binary" if self.outcomes.high == 1 else "counts"
        if not self.has_spikes:
            self.kind = "classes" if has_classes else "numbers"
        foreseen = all(side.knows_every_outcome for side in self.forecasts.values())
        self.knows_every_outcome = foreseen and self.kind in ("binary", "classes")
        data.source = replace(data.source, allowed=self.outcomes)
        if self.kind == "counts":
            data.check_not_spike_times()
        self._sources = [self._place(*side) for side in self.forecasts.items()]
        for side, sources in zip(sides.values(), self._sources, strict=True):
            if isinstance(side, Forecast):  # scipy's need no check
                check_formulas(side, sources, data.pieces())
        stated = {f"the {name}'s from_hz": f.bin_size for name, f in self.forecasts.items()}
        self.bin_size = data.bin_size(bin_size, **stated)

    @classmethod
    def before_the_data(
        cls, model: ForecastLike, baseline: ForecastLike, axes: str | None, bin_size: float | None
    ) -> "Contest":
        """Two forecasts alone: silence, shaped and labelled as they are, stands in for the data."""
        given = [f.parameters.values() for f in (model, baseline) if isinstance(f, Forecast)]
        shaped = max((array for side in given for array, _ in side), key=lambda a: a.values.ndim)
        silence = np.broadcast_to(0, shaped.values.shape or 1)
        return cls(replace(shaped, values=silence, mask=None), model, baseline, axes, bin_size)

    def _outcomes(self) -> Allowed:
        """The values that both sides can score."""
        declared = [side.outcomes for side in self.forecasts.values() if side.outcomes]
        if len({outcomes.whole for outcomes in declared}) > 1:
            raise ValueError(
                "one forecast gives probabilities of whole numbers and the other a density, so "
                "their ratio means nothing. Make both discrete, or both continuous."
            )
        if declared:
            return min(declared, key=lambda outcomes: (outcomes.high, -outcomes.low))
        # Two sets of log-probabilities do not say whether the data are counts, so look.
        for rounds in self.data.pieces():
            y, _ = self.data.source.read(rounds, slice(None))
            if ((y < 0) | (np.floor(y) < y)).any():
                return allowed.REAL
        return allowed.COUNTS

    def _place(self, side: str, forecast: Forecast) -> list[Source]:
        sources = []
        for name, (array, values) in forecast.parameters.items():
            if values == allowed.LOG_DENSITY and self.outcomes.whole:
                values = allowed.LOG_MASS
            sources.append(self.data.place(array, f"the {side}'s {name}", values))
        return sources

    def read(self, rounds: slice, units: slice, order: Order = "F") -> Chunk:
        """Read and check one chunk. A bin that any input lacks is missing for both sides."""
        missing = None

        def take(source: Source) -> Floats:
            nonlocal missing
            values, has_gaps = source.read(rounds, units, order)
            if has_gaps:
                shape = rounds.stop - rounds.start, units.stop - units.start
                missing = np.zeros(shape, bool, order="F") if missing is None else missing
                missing |= np.isnan(values)
            return values

        y = take(self.data.source)
        model, baseline = (
            Side(forecast, [*map(take, sources)])
            for forecast, sources in zip(self.forecasts.values(), self._sources, strict=True)
        )
        return Chunk(rounds, units, y, model, baseline, missing, self.outcomes)

    def read_unit(self, unit: int) -> Chunk:
        return self.read(slice(0, self.data.n_rounds), slice(unit, unit + 1))

    def refuse_hertz(self, spikes: float, *predicted: float) -> None:
        """A rate in place of a mean would hand the other side a win that means nothing."""
        size = self.bin_size
        for (name, side), expected in zip(self.forecasts.items(), predicted, strict=True):
            plain = isinstance(side, Poisson) and "mean" in side.parameters
            if plain and size and size <= 0.1 and abs(expected * size - spikes) < spikes / 4:
                raise ValueError(
                    f"the {name} predicts {expected:,.0f} spikes against {spikes:,.0f}, as if its "
                    "means were spikes per second. Poisson(mean) takes counts per bin: write "
                    f"Poisson.from_hz(rate, bin_size={size:g}). If they really are counts per "
                    "bin, insist with Poisson.from_log(numpy.log(mean))."
                )


def refuse_if_nothing_scored(bins: ArrayLike) -> None:
    if not np.any(bins):
        raise ValueError(
            "no bin can be scored: in every one the count, the model or the baseline is NaN or "
            "masked. A model that is all NaN usually comes from a fit that diverged, and a NaN "
            "baseline from a mean taken over missing bins (use numpy.nanmean)."
        )
