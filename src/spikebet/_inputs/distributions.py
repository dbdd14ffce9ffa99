"""Make a scipy.stats distribution, of the old style or the new, look like one of our forecasts."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import allowed
from spikebet._arrays.allowed import Allowed
from spikebet._arrays.containers import Array, as_array, is_a
from spikebet._arrays.types import Floats
from spikebet._inputs.data import Data
from spikebet.forecasts import Forecast

ScipyDistribution: TypeAlias = Any  # frozen, as stats.norm(0, 1), or new-style, as stats.Normal()
ForecastLike: TypeAlias = Forecast | ScipyDistribution

_SPELLINGS = """
    Poisson(mean)                    expected count per bin
    Poisson.from_hz(rate, bin_size)  spikes per second
    Poisson.from_log(log_mean)
    Bernoulli(p)
    NegativeBinomial(mean, shape)
    Categorical(probabilities)       for classes, such as choices
    scipy.stats.norm(mean, sd)       or any frozen distribution of one variable
    LogProbability(values)           your own log-probabilities of what happened"""
_OUT_OF_RANGE = (
    "a scipy.stats forecast has parameters outside their range{}: look for a negative mean or "
    "scale, or a probability above 1"
)


def _discrete(lowest: NDArray, highest: NDArray) -> Allowed:
    """Whole numbers are spike counts unless they can be negative."""
    if np.any(lowest < 0):
        return allowed.WHOLE
    return allowed.COUNTS if np.any(highest > 1) else allowed.BINARY


class _Frozen(Forecast):
    """An old-style distribution, called afresh with each chunk of its parameters."""

    outcomes: Allowed

    def __init__(self, frozen: ScipyDistribution) -> None:
        self._family = family = frozen.dist
        names = (family.shapes or "").replace(",", " ").split() + ["loc", "scale"]
        given = dict(zip(names, frozen.args, strict=False)) | frozen.kwds
        self.parameters = {k: (as_array(v, k), allowed.ANYTHING) for k, v in given.items()}
        self.outcomes = allowed.REAL
        if is_a(family, "scipy.stats", "rv_discrete"):
            loc, highest = np.asarray(given.get("loc", 0)), family.b
            highest = np.nanmax(given["n"]) if family.name == "binom" else highest
            self.outcomes = _discrete(family.a + loc.min(), highest + loc.max())

    def logpmf(self, y: Floats, /, *parameters: Floats) -> Floats:
        named = dict(zip(self.parameters, parameters, strict=True))
        score = self._family.logpmf if self.outcomes.whole else self._family.logpdf
        values = score(np.nan_to_num(y), **named)
        # scipy answers an impossible parameter with NaN, which must not pass for a missing bin.
        if (invalid := np.isnan(values) & ~np.isnan(sum(map(np.abs, parameters), y))).any():
            at = {k: float(np.broadcast_to(v, invalid.shape)[invalid][0]) for k, v in named.items()}
            raise ValueError(_OUT_OF_RANGE.format(f" {at}"))
        return values

    def expected(self, *parameters: Floats) -> Floats:
        named = dict(zip(self.parameters, parameters, strict=True))
        return np.atleast_2d(self._family.mean(**named))

    def support(self, *parameters: Floats) -> tuple[Floats, Floats]:
        return self._family.support(**dict(zip(self.parameters, parameters, strict=True)))


class _Scored(Forecast):
    """A new-style variable. Its parameters are not public, so it is scored whole, at once."""

    knows_every_outcome = False

    @np.errstate(invalid="ignore")
    def __init__(self, variable: ScipyDistribution, name: str, data: Data) -> None:
        y, (lowest, highest) = data.array.floats(), map(np.asarray, variable.support())
        data.roles_of(Array(lowest), name)
        if lowest.size == y.size:
            y = y.reshape(lowest.shape)
        elif lowest.ndim < y.ndim and lowest.size > 1 and data.roles[-1] != "unit":
            raise ValueError(f"{name} has one value a unit: give it as many axes as counts has")
        # scipy turns an impossible parameter into NaN, which must not pass for a missing bin.
        if (np.isnan(lowest) & ~np.isnan(y)).any():
            cure = ". Mark missing bins in the data, or use a frozen scipy.stats.norm(mean, sd)"
            raise ValueError(_OUT_OF_RANGE.format(", or NaN") + cure)
        whole = bool(np.isfinite(variable.logpmf(y.round())).any())
        self.outcomes = _discrete(lowest, highest) if whole else allowed.REAL
        scores = variable.logpmf(y) if whole else variable.logpdf(y)
        self.parameters = {
            "values": (Array(scores.reshape(data.array.values.shape)), allowed.LOG_DENSITY),
            "mean": (Array(np.asarray(variable.mean() if whole else 0.0)), allowed.ANYTHING),
            "lowest": (Array(lowest), allowed.ANYTHING),
            "highest": (Array(highest), allowed.ANYTHING),
        }

    def logpmf(self, y: Floats, values: Floats, *_: Floats) -> Floats:
        return values + np.zeros_like(y)

    def expected(self, values: Floats, mean: Floats, *_: Floats) -> Floats:
        return mean

    def support(self, *parameters: Floats) -> tuple[Floats, Floats]:
        return parameters[2], parameters[3]


def from_scipy(given: ScipyDistribution, name: str, data: Data) -> Forecast:
    """Wrap one of scipy's distributions, and refuse anything else."""
    if hasattr(given, "xk") or is_a(given, "scipy.stats", "rv_histogram"):
        given = given()  # a table of probabilities has no parameters, so it comes unfrozen
    if is_a(getattr(given, "dist", None), "scipy.stats", "rv_discrete", "rv_continuous"):
        return _Frozen(given)
    if hasattr(given, "iccdf") and not isinstance(given, type):
        return _Scored(given, name, data)
    raise TypeError(
        f"{name} must be a distribution, so that its units are declared, "
        f"not {type(given).__name__}. Write one of:{_SPELLINGS}"
    )
