"""Try a user's own family of forecasts before it is scored, since a slip in it can win the bet."""

import inspect

import numpy as np
from numpy.typing import NDArray

from spikebet._inputs.data import Source
from spikebet.categorical import Categorical
from spikebet.forecasts import Bernoulli, Forecast, LogProbability, NegativeBinomial, Poisson

BUILT_IN = (Poisson, Bernoulli, NegativeBinomial, Categorical, LogProbability)
_MOST_COUNTS = 100_000


def check_declaration(forecast: Forecast) -> None:
    """Check that it declared its parameters, and that its formulas take them in that order."""
    if type(forecast) in BUILT_IN:
        return
    family = type(forecast).__name__
    if not hasattr(forecast, "parameters"):
        raise TypeError(f"{family}.__init__ must pass its parameters to super().__init__.")
    declared = list(forecast.parameters)
    for formula in forecast.logpmf, forecast.expected:
        taken = [name for name in inspect.signature(formula).parameters if name in declared]
        if len(taken) == len(declared) and taken != declared:
            raise TypeError(f"{family}.{formula.__name__} must take {declared} in that order.")


def check_formulas(forecast: Forecast, sources: list[Source], pieces: list[slice]) -> None:
    """Add up a family of counts in the bins where a parameter is least, middling and greatest."""
    if type(forecast) in BUILT_IN or forecast.outcomes is None or forecast.outcomes.low != 0:
        return
    found = []
    for rounds in pieces:
        values = np.broadcast_arrays(*(source.read(rounds, slice(None))[0] for source in sources))
        found.append(_extremes(np.array([each.ravel() for each in values], ndmin=2)))
    counts = np.arange(min(forecast.outcomes.high, _MOST_COUNTS) + 1.0)[:, None]
    for point in _extremes(np.hstack(found)).T:
        _check_sums(forecast, counts, dict(zip(forecast.parameters, point.tolist(), strict=True)))


def _extremes(table: NDArray) -> NDArray:
    """The complete columns of a (parameter, bin) table where a row is least, median or greatest."""
    table = table[:, ~np.isnan(table).any(axis=0)]
    if not table.size:
        return table
    ranks = [0, table.shape[1] // 2, table.shape[1] - 1]
    return np.unique(table[:, table.argpartition(ranks)[:, ranks].ravel()], axis=1)


@np.errstate(all="ignore")
def _check_sums(forecast: Forecast, counts: NDArray, point: dict[str, float]) -> None:
    parameters = [np.full((1, 1), value) for value in point.values()]
    chances = np.exp(forecast.logpmf(counts, *parameters))
    total, mean = chances.sum(), np.sum(chances * counts)
    claimed, at = np.mean(forecast.expected(*parameters)), f"At {point}, {type(forecast).__name__}"
    if np.isnan(total):
        count = np.isnan(chances).argmax()
        raise ValueError(
            f"{at}.logpmf gives NaN for a count of {count}. Look for 0 / 0 or 0 log 0."
        )
    reaches_the_tail = not claimed > _MOST_COUNTS / 100  # if not, only too large a sum is a fault
    if total > 1 + 1e-6 or (reaches_the_tail and total < 0.999):
        raise ValueError(
            f"{at}.logpmf gives probabilities that add up to {total:.7g}, and not to 1. Look for a "
            "missing term, such as the factorial."
        )
    if reaches_the_tail and not abs(mean - claimed) <= 0.01 * claimed + 1e-12:
        raise ValueError(f"{at}.expected gives {claimed:.4g}, but logpmf has a mean of {mean:.4g}.")
