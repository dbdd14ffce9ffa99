"""One side's forecasts of every fold: from a constant, from our GLM, or from an estimator."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikebet._betting.chunks import THREADS
from spikebet._fitting import bases, estimators
from spikebet._fitting.estimators import Estimator
from spikebet._fitting.folds import Folds
from spikebet._fitting.glm import FittedGLM, expected_counts, fitted_glm, reach_of
from spikebet._fitting.units import Weights, fit_units, progress_bar
from spikebet._inputs.predictors import complete
from spikebet._inputs.variables import Features

if TYPE_CHECKING:
    from tqdm import tqdm

_BLAS_LIMIT = Lock()  # the limit holds for the whole process, so calls must not overlap


class Predictions(NamedTuple):
    """The (round, unit) expected counts, NaN where untested, and the fit for each fold."""

    mean: NDArray
    fits: list


def predict_folds(
    cut: Folds,
    features: Features | None,
    ridge: float | None = None,
    estimator: Estimator | None = None,
) -> Predictions:
    """With no features and no history, the forecast is each unit's mean count in training."""
    mean = np.full(cut.counts.shape, np.nan)
    features = features or Features(np.empty((len(mean), 0)), {}, cut.data)
    fits: list = []
    if not features.variables and cut.basis is None:
        for (_, test), constant in zip(cut.splits, cut.constants, strict=True):
            mean[test] = constant
    elif estimator is None:
        fits = _by_glm(cut, features, ridge, mean)
    else:
        fits = _by_estimator(cut, features, estimator, mean)
    for (_, test), tested in zip(cut.splits, cut.tested, strict=True):
        mean[np.ix_(test, ~tested)] = np.nan
    np.copyto(mean, np.nan, where=np.isnan(cut.counts))
    return Predictions(mean, fits)


def _features_by_unit(cut: Folds, features: Features) -> Iterator[tuple[slice, Features]]:
    """The units that share their features: all of them, or with history each one alone."""
    if cut.basis is None:
        yield slice(None), features
        return
    for unit, own in enumerate(cut.data.whole().T):
        past = bases.past(own, cut.starts, cut.basis)
        yield slice(unit, unit + 1), features.plus("history", past)


def _bar(cut: Folds, features: Features, slowness: float = 1) -> "tqdm":
    work = cut.counts.size * (10 + features.values.shape[1]) * cut.n_folds * slowness
    return progress_bar(cut.n_folds * cut.data.n_units, "fit", work)


def _by_glm(cut: Folds, features: Features, ridge: float | None, mean: NDArray) -> list[FittedGLM]:
    """Fill in ``mean``. Two folds at a time, longest first, use two cores better than BLAS can."""
    from threadpoolctl import threadpool_limits

    fits: list[list[Weights]] = [[] for _ in cut.splits]

    def fit_fold(units: slice, table: Features, fold: int) -> int:
        (train, test), x, family = cut.splits[fold], table.values, cut.family
        counts, labels = cut.counts[:, units], cut.data.units[units]
        fit = fit_units(lambda rows: x[rows], table.variables, counts, train, labels, ridge, family)
        reach = reach_of(fit, ridge)
        mean[test, units] = expected_counts(x[test], fit.coef, fit.intercept, reach, family)
        fits[fold].append(fit)
        return len(labels)

    with (
        _BLAS_LIMIT,
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(THREADS) as pool,
        _bar(cut, features) as bar,
    ):
        for units, table in _features_by_unit(cut, features):
            for done in pool.map(partial(fit_fold, units, table), reversed(range(cut.n_folds))):
                bar.update(done)
    return [fitted_glm(_joined(own), table.variables, cut.data, ridge, cut.family) for own in fits]


def _joined(fits: list[Weights]) -> Weights:
    """The fits of several groups of units, as one."""
    return Weights(*(np.concatenate(arrays, axis=-1) for arrays in zip(*fits, strict=True)))


def _by_estimator(
    cut: Folds, features: Features, estimator: Estimator, mean: NDArray
) -> list[dict]:
    """Fill in ``mean``, one fit at a time: somebody else's estimator may not be safe in threads."""
    fits: list[dict] = [{} for _ in cut.splits]
    everyone, labels = np.arange(cut.data.n_units), cut.data.units.tolist()
    with _bar(cut, features, slowness=20) as bar:
        for units, table in _features_by_unit(cut, features):
            for fold, (train, test) in enumerate(cut.splits):
                named = {k: labels[k] for k in everyone[units] if cut.tested[fold, k]}
                test = test[complete(table.values[test])]  # a unit's own past may have gaps
                if named and test.size:
                    counts = cut.counts[np.ix_(train, list(named))]
                    own, fitted = estimators.forecast(estimator, table, train, test, counts, named)
                    mean[np.ix_(test, list(named))] = own
                    fits[fold] |= fitted
                bar.update(len(everyone[units]))
    return fits
