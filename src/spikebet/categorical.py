"""A forecast of classes: a choice, a stimulus, or what a decoder reads from the spikes."""

import copy
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import allowed
from spikebet._arrays.classes import encode, name_classes
from spikebet._arrays.containers import Array, as_array
from spikebet._arrays.types import Floats, Labelled
from spikebet.forecasts import Forecast

_ROUNDING = 1e-4  # enough for probabilities that were computed in 32 bits


class Categorical(Forecast):
    """Outcomes that are classes, with a probability for each.

    Parameters
    ----------
    probabilities : array_like
        ``(class,)`` for a forecast that never changes, or ``(trial, class)`` as scikit-learn's
        ``predict_proba`` gives. They sum to 1 along the last axis.
    classes : sequence, optional
        The label of each class in that order, such as ``classifier.classes_``. By default they are
        the labels of the last axis, or those of the other forecast if they are in sorted order,
        or 0, 1, 2 and so on.

    Examples
    --------
    >>> forecast = Categorical([[0.8, 0.2], [0.4, 0.6]], classes=["L", "R"])
    >>> np.exp(forecast.log_prob(["L", "R"]))
    array([0.8, 0.6])
    """

    def __init__(self, probabilities: ArrayLike, classes: ArrayLike | None = None) -> None:
        array = as_array(probabilities, "probabilities")
        values = array.floats()
        if values.ndim == 0 or values.shape[-1] < 2:
            raise ValueError(
                "probabilities needs one entry a class along its last axis, and at least two "
                f"classes, but has shape {values.shape}"
            )
        allowed.PROBABILITY.check(values, "probabilities")
        totals = values.sum(axis=-1, keepdims=True)
        if (wrong := np.abs(totals - 1) > _ROUNDING).any():
            raise ValueError(
                "probabilities must list every class along its last axis, and so sum to 1, not "
                f"{totals[wrong][0]:.6g} at index {np.argwhere(wrong)[0, :-1].tolist()}. Use "
                "predict_proba, or divide by the sum."
            )
        columns = array.labels[-1] if len(array.labels) == values.ndim else None
        self.classes = name_classes(classes, columns, values.shape[-1])
        rows = replace(array, mask=None, labels=array.labels[: values.ndim - 1])
        rows = replace(rows, dims=array.dims and array.dims[:-1], name=None)
        self.parameters = {
            f"chance of class {k}": (replace(rows, values=np.asarray(p)), allowed.PROBABILITY)
            for k, p in enumerate(np.moveaxis(values / totals, -1, 0))
        }

    def in_order(self, classes: list[Hashable], name: str) -> "Categorical":
        # The same forecast, for outcomes that are positions among these classes.
        import pandas as pd

        ours, parameters = self.classes or classes, list(self.parameters.items())
        if set(ours) != set(classes) or len(parameters) != len(classes):
            raise ValueError(
                f"the {name} forecasts the classes {self.classes or len(parameters)}, but its "
                f"opponent {classes}. Give both a probability for every class."
            )
        # predict_proba sorts its classes and value_counts does not, so a guess could be wrong.
        is_sorted = pd.Index(classes).is_monotonic_increasing
        if self.classes is None and not is_sorted and not self._is_even():
            raise ValueError(
                f"the {name} does not name its classes, and its opponent's, {classes}, are not in "
                "sorted order. Write Categorical(probabilities, classes=classifier.classes_)."
            )
        ordered = copy.copy(self)
        ordered.classes = None
        ordered.parameters = dict(parameters[ours.index(label)] for label in classes)
        return ordered

    def _is_even(self) -> bool:
        first, *rest = (array.values for array, _ in self.parameters.values())
        return all(np.array_equal(first, other, equal_nan=True) for other in rest)

    def __repr__(self) -> str:
        chances = [array.values for array, _ in self.parameters.values()]
        shape = (*chances[0].shape, len(chances))
        shown = f"<array {shape}>" if chances[0].ndim else np.round(chances, 4).tolist()
        return f"Categorical({shown}, classes={self.classes})"

    def log_prob(self, counts: ArrayLike | Array) -> Labelled:
        """The log-probability of each outcome, in nats; NaN where anything is missing."""
        return super().log_prob(encode(counts, self.classes or [*range(len(self.parameters))]))

    def expected(self, *parameters: Floats) -> Floats:
        return np.full((1, 1), np.nan)  # classes have no mean

    def logpmf(self, y: Floats, /, *parameters: Floats) -> Floats:
        if y.size == 1 and not np.isnan(y.item()):
            return np.log(parameters[int(y.item())]) + 0 * y
        return np.log(sum(np.where(y == k, p, 0.0) for k, p in enumerate(parameters)))
