"""Cross-validation: from counts and features to held-out forecasts and their comparison."""

from dataclasses import dataclass, replace

from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Epochs, Labelled
from spikebet._fitting.estimators import Estimator, check_estimator
from spikebet._fitting.folds import Folds
from spikebet._fitting.outcome import compare_sides, describe_method
from spikebet._fitting.sides import predict_folds
from spikebet._inputs import predictors, relabel
from spikebet._inputs.data import Data
from spikebet._inputs.variables import FeaturesLike, read_features
from spikebet.result import Comparison


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut:
    """The result of :func:`cross_validate`.

    Attributes
    ----------
    model, baseline
        Each side's expected counts, in the shape and the container of the data; NaN where a bin
        was never tested. ``Poisson(held_out.model)`` is the forecast that was scored, or
        ``Bernoulli(held_out.model)`` for that family.
    result : Comparison
    edges : array of int
        Part ``k`` holds the bins from ``edges[k]`` up to ``edges[k + 1]``, trial after trial.
    fits : list
        The model's :class:`~spikebet.models.FittedGLM` for each fold. With an ``estimator``, a
        dict for each fold, from a unit's label to its fitted copy.
    history_basis : (lag, function) array or None
        With ``history``: the features that one spike gives 1, 2, ... bins later. So
        ``fit.effect("history", history_basis)`` is each unit's history filter.
    axes, starts
        The axes of the counts, and the first bin of each trial or epoch, as the folds knew them.
    """

    model: Labelled
    baseline: Labelled
    result: Comparison
    edges: NDArray
    fits: list
    history_basis: NDArray | None = None
    axes: str | None = None
    starts: NDArray | None = None

    def __repr__(self) -> str:
        return repr(self.result)

    def _repr_html_(self) -> str:
        return self.result._repr_html_()


def cross_validate(
    counts: ArrayLike,
    model_features: FeaturesLike,
    baseline_features: FeaturesLike | None = None,
    *,
    folds: int = 5,
    scheme: str = "forward",
    history: float | None = None,
    family: str = "poisson",
    estimator: Estimator | None = None,
    ridge: float | None = None,
    bin_size: float | None = None,
    epochs: Epochs = None,
    axes: str | None = None,
    alpha: float = 0.05,
) -> HeldOut:
    """Fit a model and a baseline on some bins, forecast the others, and compare the forecasts.

    The bins are cut into contiguous parts of about equal size. A trial or epoch is cut only if it
    is longer than a part. A bin with a missing feature is left out for both sides, in training and
    in the test. A unit that is silent in a fold's training bins is not tested in that fold.

    Parameters
    ----------
    counts : array_like
        As for :func:`~spikebet.compare`, in time order.
    model_features, baseline_features : (time, feature) or (trial, time, feature), or a dict of them
        As for :func:`~spikebet.fit_glm`: each entry of a dict is a variable with its own penalty.
        A row must not depend on its own bin's counts or on later ones. With no
        ``baseline_features`` the baseline is each unit's mean count in the training bins.
    folds : int
        How many parts are tested.
    scheme : {"forward", "kfold"}
        ``"forward"`` cuts ``folds + 1`` parts and tests each on a fit to those before it, which
        keeps the verdict's theorem. ``"kfold"`` cuts ``folds`` parts and tests each on a fit to all
        the others: it uses all the data, but the guarantee is then approximate.
    history : float, optional
        Seconds of each unit's own past that both sides are given, as one more variable. It needs
        the bin size. The bins in which a trial's past is still shorter than this are left out.
    family : {"poisson", "bernoulli"}
        What both sides forecast: counts, or 0 and 1.
    estimator : optional
        An object with ``fit(features, counts)`` and a ``predict`` that gives expected counts, as in
        nemos and scikit-learn. Each fit uses a copy, so pass one that has not been fitted. The
        default is :func:`~spikebet.fit_glm`, which learns its penalty from the training bins.
    ridge : float, optional
        A fixed penalty in place of the learned one, as in :func:`~spikebet.fit_glm`.
    bin_size, epochs, axes, alpha
        As for :func:`~spikebet.compare`.

    Examples
    --------
    >>> from spikebet import datasets, models
    >>> recording = datasets.head_direction()
    >>> held_out = cross_validate(recording.counts[:, 6], models.angle_features(recording.angle))
    >>> held_out.result.verdict, held_out.model.shape
    ('model', (10587,))
    """
    check.choice(scheme, "scheme", "forward", "kfold")
    alpha, ridge = check.alpha(alpha), check.ridge(ridge)
    if estimator is not None:
        check_estimator(estimator)
        if ridge is not None:
            raise ValueError("ridge is for the default estimator. Set your own one's penalty.")
    data = Data(counts, "counts", predictors.outcomes_of(family), axes)
    ours, theirs = read_features(model_features, "model_features", data), None
    if baseline_features is not None:
        theirs = read_features(baseline_features, "baseline_features", data)
    cut = Folds(
        data,
        [ours] if theirs is None else [ours, theirs],
        folds=folds,
        forward=scheme == "forward",
        family=family,
        history=history,
        bin_size=bin_size,
        epochs=epochs,
    )
    model, baseline = (predict_folds(cut, side, ridge, estimator) for side in (ours, theirs))
    result = compare_sides(cut, model.mean, baseline.mean, alpha)
    result = replace(result, method=describe_method(cut, ours, theirs, ridge, estimator))
    first, second = (relabel.as_data(data, side.mean) for side in (model, baseline))
    axes = " ".join(data.roles)
    return HeldOut(first, second, result, cut.edges, model.fits, cut.basis, axes, cut.starts)
