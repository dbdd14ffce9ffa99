"""Generalised linear models, and features for them: splines of an angle, bumps of a position."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Labelled
from spikebet._fitting import bases
from spikebet._fitting.glm import FittedGLM, fitted_glm
from spikebet._fitting.units import Reader, fit_units
from spikebet._inputs import predictors, relabel
from spikebet._inputs.data import Data
from spikebet._inputs.variables import PLAIN, FeaturesLike, Variable, read_features

__all__ = ["FittedGLM", "TuningModel", "angle_features", "bump_features", "fit_glm", "fit_tuning"]


def _fit(
    read: Reader,
    variables: dict[str, Variable],
    complete: NDArray,
    counts: Data,
    ridge: float | None,
    family: str,
) -> FittedGLM:
    """Fit the features that ``read`` gives, on the bins in which they are ``complete``."""
    bins, ridge = np.flatnonzero(complete), check.ridge(ridge)
    fit = fit_units(read, variables, counts.whole(), bins, counts.units, ridge, family)
    if (empty := np.isnan(fit.intercept)).any():
        label = counts.units.tolist()[empty.argmax()]
        raise ValueError(f"Unit {label!r} has no bin with both a count and its predictors.")
    return fitted_glm(fit, variables, counts, ridge, family)


def fit_glm(
    features: FeaturesLike,
    counts: ArrayLike,
    *,
    ridge: float | None = None,
    family: str = "poisson",
) -> FittedGLM:
    r"""Fit a GLM to each unit, by maximising

    .. math:: \sum_t \log q(x_t \mid c + z_t \cdot w) - \sum_g \lambda_g \lVert w_g \rVert^2 / 2

    Here :math:`z_t` is the row of features for bin :math:`t`, and :math:`w_g` holds the
    coefficients of variable :math:`g`. By default each unit learns each :math:`\lambda_g` from
    these bins, by the rule of chapter 16, which does not depend on the features' units. A forecast
    then holds each feature, and the rate, within its range in training. It also gives the unit's
    mean count a share of :math:`1 / (N + 1)`, after :math:`N` spikes.

    Bins with a missing feature or count are left out. A unit with no spikes is predicted none.

    Parameters
    ----------
    features : (time, feature) array, or a dict of them
        Each entry of a dict is a variable, with a penalty of its own; a plain table is one
        variable. Text and categorical columns become an indicator for each category.
    counts : (time,) or (time, unit) array
        Both may be masked, pandas, xarray or pynapple. If both have times, they must agree. The
        bins should be in time order, so that the learned penalty can allow for bursts and drift.
    ridge : float, optional
        A fixed :math:`\lambda` on the coefficients as they are, for a plain GLM that extrapolates
        without limit. nemos's ``regularizer_strength`` is this divided by the number of bins. 0
        gives maximum likelihood, and an error if its peak is at infinity.
    family : {"poisson", "bernoulli"}
        With a log link and a logit link respectively.

    Examples
    --------
    >>> fit_glm([0, 0, 1, 1], [1, 3, 4, 6], ridge=0).predict([0, 1]).round(3)
    array([2., 5.])
    >>> fit = fit_glm({"light": ["off", "on"] * 20}, [0, 5] * 20)
    >>> fit.predict({"light": ["off", "on"]}).round(2)
    array([0.05, 4.95])
    """
    data = predictors.counts_to_fit(counts, family)
    table = read_features(features, "features", data)
    x = table.values
    return _fit(lambda rows: x[rows], table.variables, predictors.complete(x), data, ridge, family)


def angle_features(angle: ArrayLike, *, n_basis: int = 10) -> Labelled:
    """Cyclic cubic B-splines at each angle, in radians; a NaN angle gives a NaN row.

    They are the same as those of nemos's ``CyclicBSplineEval``.

    Examples
    --------
    >>> angle_features([0.0, 1.0, 2.0]).shape
    (3, 10)
    """
    table, radians = predictors.angle(angle)
    splines = bases.periodic_splines(radians, check.whole(n_basis, "n_basis", 4))
    return relabel.by_row(table, splines, dim="feature")


def bump_features(position: ArrayLike, *, reference: ArrayLike | None = None) -> Labelled:
    """Gaussian bumps of several widths over a position or a speed, in any unit.

    Grids of 3, 6 and 11 bumps a side lie side by side, and in one dimension also of 21 and 41. The
    learned penalty of :func:`fit_glm` decides how much detail the spikes support. The grids span
    all but the outer 0.5% of the values at each end, so a tracker's glitch cannot stretch them.

    Parameters
    ----------
    position : (time,) or (time, 2) array
        A NaN gives a NaN row. For an angle, use :func:`angle_features`.
    reference : array, optional
        The positions that the grids are laid over, if not ``position`` itself. To draw a fitted
        map, or to forecast new data, pass the positions that the fit's features were made from.

    Examples
    --------
    >>> track = np.linspace(0, 200, 1000)
    >>> bump_features(track).shape, bump_features([[0, 0], [1, 2], [2, 1]]).shape
    ((1000, 82), (3, 166))
    >>> np.allclose(bump_features(track[:5], reference=track), bump_features(track)[:5])
    True
    """
    table = predictors.read(position, "position")
    if table.n_units > 2:
        raise ValueError(
            f"position must be (time,) or (time, 2), but has shape {table.array.values.shape}. Put "
            "time first, and leave out the height. For trials, reshape to one row a bin and back."
        )
    over = table if reference is None else predictors.read(reference, "reference")
    if over.n_units != table.n_units:
        raise ValueError(f"position has {table.n_units} column(s), but reference {over.n_units}.")
    known = over.whole()[predictors.complete(over.whole())]
    if not len(known):
        raise ValueError(f"{over.name} is missing in every bin, so there is nowhere to lay bumps.")
    return relabel.by_row(table, bases.bumps(table.whole(), known), dim="feature")


@dataclass(frozen=True, eq=False)
class TuningModel:
    """The result of :func:`fit_tuning`; ``glm`` holds the splines' coefficients."""

    glm: FittedGLM

    def predict(self, angle: ArrayLike) -> Labelled:
        """Expected count per bin at each angle, (time,) or (time, unit); NaN for a NaN angle."""
        return self.glm.predict(angle_features(angle, n_basis=len(self.glm.coef)))


def fit_tuning(
    angle: ArrayLike, counts: ArrayLike, *, n_basis: int = 10, ridge: float = 0.1
) -> TuningModel:
    r"""Fit each unit's tuning curve: a Poisson GLM on cyclic cubic B-splines :math:`\phi_k`.

    .. math:: \log \mu(\theta) = c + \sum_k w_k \phi_k(\theta)

    Parameters
    ----------
    angle : (time,) array
        Radians. Bins where it is NaN are left out.
    counts : (time,) or (time, unit) array
    n_basis : int
        Number of splines, at least 4.
    ridge : float
        As in :func:`fit_glm`. The default barely moves a well-sampled curve, but keeps the rate
        above zero in directions where training saw no spike. 0 gives maximum likelihood.

    Examples
    --------
    >>> from spikebet.datasets import head_direction
    >>> recording = head_direction()
    >>> model = fit_tuning(recording.angle, recording.counts[:, 6])
    >>> model.predict(recording.angle).shape
    (10587,)
    """
    data, n_basis = predictors.counts_to_fit(counts, "poisson"), check.whole(n_basis, "n_basis", 4)
    radians = predictors.angle(angle, data)[1]

    def read(rows: NDArray) -> NDArray:  # a chunk at a time, so that only the solver holds them all
        return bases.periodic_splines(radians[rows], n_basis)

    variables = {PLAIN: Variable(n_basis)}
    return TuningModel(_fit(read, variables, ~np.isnan(radians), data, ridge, "poisson"))
