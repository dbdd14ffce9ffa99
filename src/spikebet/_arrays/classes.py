"""Read outcomes that are classes, such as "left" and "right", as the numbers 0, 1, 2 and so on."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays.containers import Array, as_array, as_labels, is_a
from spikebet._arrays.labels import is_default
from spikebet._arrays.types import Index


def name_classes(
    given: ArrayLike | None, columns: "Index | None", n_classes: int
) -> list[Hashable] | None:
    """The label of each probability, from the argument or the container; None if neither says."""
    classes = None if given is None else np.asarray(given, dtype=object).tolist()
    if columns is not None:
        if classes is None:
            classes = None if is_a(columns, "pandas", "RangeIndex") else columns.tolist()
        elif set(classes) == set(columns) and not is_default(columns):
            classes = columns.tolist()
    if classes is not None and not len(set(classes)) == len(classes) == n_classes:
        raise ValueError(f"the classes must be {n_classes} different labels, not {classes}")
    return classes


def encode(outcomes: ArrayLike | Array, classes: list[Hashable]) -> Array:
    """Each outcome's position among the classes; NaN if it is missing."""
    import pandas as pd

    array = as_array(outcomes, "counts", as_labels)
    labels = array.values
    if array.mask is not None:
        labels = np.where(array.mask, np.array(None), labels)
    # False and True are the classes 0 and 1, as they are in a dict.
    position = {label: float(k) for k, label in enumerate(classes)}
    found = np.reshape([position.get(label, np.nan) for label in labels.flat], labels.shape)
    if (unknown := np.isnan(found) & ~np.asarray(pd.isna(labels))).any():
        raise ValueError(
            f"the outcome {labels[unknown].tolist()[0]!r} at index "
            f"{np.argwhere(unknown)[0].tolist()} is not among the classes {classes}. Name the "
            "class of each probability, in order, as in Categorical(probabilities, "
            "classes=classifier.classes_). If training never saw this class, add a column for "
            "it to both forecasts, with a probability above zero."
        )
    return replace(array, values=found, mask=None)
