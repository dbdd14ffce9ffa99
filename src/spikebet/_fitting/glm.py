"""A fitted GLM, and its forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays.types import Index, Labelled
from spikebet._fitting.newton import inverse_link
from spikebet._fitting.units import Weights, alike
from spikebet._inputs import predictors, relabel
from spikebet._inputs.data import Data
from spikebet._inputs.variables import (
    PLAIN,
    FeaturesLike,
    Variable,
    column_names,
    columns_of,
    read_features,
    read_variable,
)


class Reach(NamedTuple):
    """What keeps a forecast on the ground that its training covered."""

    low: NDArray  # (feature, unit)
    high: NDArray
    drives: NDArray  # (2, unit): the least and the greatest log rate, or log-odds
    mean: NDArray
    share: NDArray  # of the forecast that goes to the mean


def reach_of(fit: Weights, ridge: float | None) -> Reach | None:
    """A fixed ridge gives a plain GLM, which has none."""
    return Reach(fit.low, fit.high, fit.drives, fit.mean, fit.share) if ridge is None else None


def _product(x: NDArray, coef: NDArray, limits: Sequence[NDArray] | None) -> NDArray:
    """``x @ coef``, with each feature held within each unit's (low, high) limits."""
    if limits is None:
        return x @ coef
    product = np.empty((len(x), coef.shape[1]))
    for units in alike(np.vstack(limits)):
        product[:, units] = x.clip(*(end[:, units[0]] for end in limits)) @ coef[:, units]
    return product


def expected_counts(
    x: NDArray, coef: NDArray, intercept: NDArray, reach: Reach | None, family: str
) -> NDArray:
    """The (bin, unit) forecasts from (bin, feature) features."""
    drive = _product(x, coef, reach and reach[:2]) + intercept
    if reach is not None:  # features that are each in range may never have been so together
        np.clip(drive, *reach.drives, out=drive)
    # Rounding must not rule out what the model allows.
    most, finite = 700 if family == "poisson" else 36, np.isfinite(intercept)
    np.clip(drive, np.where(finite, -700, -np.inf), np.where(finite, most, np.inf), out=drive)
    mean = inverse_link(drive, family)
    return mean if reach is None else (1 - reach.share) * mean + reach.share * reach.mean


@dataclass(frozen=True, eq=False)
class FittedGLM:
    """The result of :func:`~spikebet.models.fit_glm`.

    Attributes
    ----------
    coef : (feature,) or (feature, unit) array
        In the features' own units. Several variables lie one after another.
    intercept : float or (unit,) array
    family : {"poisson", "bernoulli"}
    reach : (low, high, drives, mean, share) or None
        With a learned penalty, a forecast holds each feature between ``low`` and ``high`` and the
        log rate between the two ``drives``, and gives ``share`` to the unit's ``mean`` count.
    features, units
        The labels of ``coef``'s rows and columns, or None if the data had none. For a single
        series ``units`` is its name.
    penalty : dict
        For each variable, the ``ridge`` that was given, or the precision that each unit learned
        for features scaled to a range of 1. The one variable of a plain table is ``"features"``.
    """

    coef: NDArray
    intercept: NDArray
    family: str
    reach: Reach | None = None
    features: "Index | list | None" = None
    units: object = None
    penalty: dict[str, NDArray] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict, repr=False)

    def predict(self, features: FeaturesLike) -> Labelled:
        """Expected count in each bin, (time,) or (time, unit); NaN where a feature is missing.

        Variables and named columns are matched by name. The forecast comes in the container of
        ``features``, with its times and the units' labels; a plain array gives a DataFrame if the
        units have labels.
        """
        fitted = self.variables or {PLAIN: Variable(len(self.coef))}
        table = read_features(features, "features", fitted=fitted)
        coef, intercept = self.coef.reshape(len(self.coef), -1), np.atleast_1d(self.intercept)
        mean = expected_counts(table.values, coef, intercept, self.reach, self.family)
        return relabel.by_row(table.rows, mean if self.coef.ndim == 2 else mean[:, 0], self.units)

    def effect(self, variable: str, features: ArrayLike) -> Labelled:
        """What one variable adds to the log of the expected count, at these values of its features.

        For Bernoulli it is added to the log-odds. Draw it to see that variable's map, curve or
        filter. Differences are what matter, since the intercept can take up any constant.
        """
        if variable not in self.variables:
            raise ValueError(f"The fit's variables are {list(self.variables)}, not {variable!r}.")
        table = read_variable(features, variable, "features", None, self.variables[variable])
        own = columns_of(self.variables, variable)
        limits = self.reach and (self.reach.low[own], self.reach.high[own])
        added = _product(table.values, self.coef.reshape(len(own), -1)[own], limits)
        return relabel.by_row(table.rows, added if self.coef.ndim == 2 else added[:, 0], self.units)


def fitted_glm(
    fit: Weights, variables: dict[str, Variable], counts: Data, ridge: float | None, family: str
) -> FittedGLM:
    """The solver's arrays, with the names that the features and the counts came with."""
    many = "unit" in counts.roles
    unit = slice(None) if many else 0
    return FittedGLM(
        coef=fit.coef[:, unit],
        intercept=fit.intercept[unit],
        family=family,
        reach=reach_of(fit, ridge),
        features=variables[PLAIN].labels if list(variables) == [PLAIN] else column_names(variables),
        units=predictors.columns(counts) if many else counts.array.name,
        penalty=dict(zip(variables, fit.penalty[:, unit], strict=True)),
        variables=variables,
    )
