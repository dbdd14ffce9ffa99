"""Checks on options, and on the arguments of formulas. Most return the value as floats."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays.containers import as_array


def no_unit(value: object, name: str) -> None:
    """Refuse a quantity, such as a neo train in milliseconds, whose unit NumPy would drop."""
    if isinstance(value, list | tuple):
        for item in value:
            no_unit(item, name)
    elif any(kind.__name__ == "Quantity" for kind in type(value).__mro__):
        unit = str(getattr(value, "dimensionality", "a unit of its own"))
        if unit not in ("s", "Hz", "dimensionless"):
            raise TypeError(
                f"{name} is in {unit}, but must be plain numbers, with times in seconds. With neo "
                "or quantities, use .rescale('s').magnitude."
            )


def _checked(
    value: ArrayLike, name: str, allowed: Callable[[NDArray], NDArray], wanted: str
) -> Any:  # a float for a number, and an array for an array
    no_unit(value, name)
    array = as_array(value, name).floats()
    good = allowed(array)
    if not good.all():
        raise ValueError(f"{name} must be {wanted}, not {array[~good].flat[0]:g}")
    return float(array) if array.ndim == 0 else array


def level(value: ArrayLike, name: str = "alpha") -> Any:
    """Refuse a level that is not strictly between 0 and 1."""
    return _checked(value, name, lambda x: (x > 0) & (x < 1), "a number strictly between 0 and 1")


def one_number(value: Any, name: str) -> float:
    """Refuse an array, a string or a duration where a single number is due."""
    no_unit(value, name)
    if np.ndim(value):
        raise ValueError(f"{name} must be one number, but has shape {np.shape(value)}")
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a plain number, not {value!r}")
    return value


def positive(value: ArrayLike, name: str) -> Any:
    """Refuse a number, or any element of an array, that is not positive and finite."""
    return _checked(value, name, lambda x: (x > 0) & (x < np.inf), "a positive, finite number")


def one_positive(value: float, name: str) -> float:
    return positive(one_number(value, name), name)


def alpha(value: float) -> float:
    return level(one_number(value, "alpha"))


def choice(value: object, name: str, *choices: object) -> None:
    if value not in choices:
        wanted = " or ".join(repr(each) for each in choices if each is not None)
        raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def probability(value: ArrayLike, name: str) -> Any:
    """Refuse a number, or any element of an array, outside [0, 1]."""
    return _checked(value, name, lambda x: (x >= 0) & (x <= 1), "a number between 0 and 1")


def whole(value: ArrayLike, name: str, least: int = 1) -> int:
    """Return ``value`` as an int, if it is a whole number no smaller than ``least``."""
    if not isinstance(value, int | float | np.number) or float(value) % 1 or value < least:
        shown = repr(value) if np.ndim(value) == 0 else "an array"
        raise ValueError(f"{name} must be a whole number of at least {least}, not {shown}.")
    return int(value)


def ridge(value: float | None) -> float | None:
    """A penalty's strength, or None for the default."""
    return None if value is None else one_number(non_negative(value, "ridge"), "ridge")


def bins(value: ArrayLike | slice, name: str, n_bins: int) -> NDArray[np.intp]:
    """Some of ``n_bins`` bins, given as positions, a slice or a flag for each."""
    try:
        chosen = np.arange(n_bins)[value if isinstance(value, slice) else np.asarray(value)]
    except IndexError:
        chosen = np.empty(0, np.intp)
    if chosen.ndim != 1 or not chosen.size:
        raise ValueError(f"{name} must list some of the {n_bins} bins, as split({n_bins}) does.")
    return chosen


def finite(value: ArrayLike, name: str) -> np.ndarray:
    """Refuse NaN and the infinities."""
    return np.asarray(_checked(value, name, np.isfinite, "a finite number"))


def non_negative(value: ArrayLike, name: str) -> np.ndarray:
    """Refuse anything that is negative or not finite."""
    wanted = "a finite number, zero or more"
    return np.asarray(_checked(value, name, lambda x: (x >= 0) & (x < np.inf), wanted))


def distribution(value: ArrayLike, name: str) -> np.ndarray:
    """Refuse probabilities that do not sum to 1, within rounding, along the last axis."""
    probabilities = np.atleast_1d(probability(value, name))
    totals = probabilities.sum(axis=-1, keepdims=True)
    wrong = np.abs(totals - 1) > 1e-6
    if wrong.any():
        raise ValueError(
            f"{name} must list every outcome along its last axis, and so sum to 1, "
            f"not {totals[wrong][0]:.7g}"
        )
    return probabilities / totals


def same_outcomes(**arrays: ArrayLike) -> None:
    """Refuse arrays whose last axes differ, which NumPy might otherwise broadcast."""
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    if len({shape[-1:] for shape in shapes.values()}) > 1:
        raise ValueError(f"each needs one entry an outcome along its last axis, but got {shapes}")
