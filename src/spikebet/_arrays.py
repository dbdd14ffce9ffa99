"""One view of the containers that people hold numbers in, and the values each may take."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Array:
    """A caller's numbers, uncopied and in their own dtype, with what their container knew."""

    values: NDArray
    mask: NDArray[np.bool_] | None = None
    labels: tuple[Any, ...] = ()  # one index an axis; None where that axis has none
    dims: tuple[str, ...] | None = None  # xarray's names for the axes
    in_seconds: bool = False  # the first axis is time, labelled in seconds (pynapple)
    name: Any = None  # of a pandas Series

    def floats(self) -> Floats:
        """All the values in 64 bits, with NaN where they are masked."""
        values = np.asarray(self.values, dtype=float)
        return values if self.mask is None else np.where(self.mask, np.nan, values)


def is_a(value: Any, library: str, *classes: str) -> bool:
    """Test a type by name. Touching its library would load it, even after nemos's lazy import."""
    return any(
        kind.__name__ in classes and f"{kind.__module__}.".startswith(f"{library}.")
        for kind in type(value).__mro__
    )


def as_array(value: Any, name: str) -> Array:
    """Unwrap a NumPy, masked, pandas, xarray, pynapple or JAX array, a list or a number."""
    if type(value) is np.ndarray:
        return Array(_numbers(value, name))
    if is_a(value, "pynapple", "Ts", "TsGroup"):
        raise TypeError(f"{name} holds spike times; bin them first, with .count(bin_size)")
    if is_a(value, "pynapple", "Tsd", "TsdFrame", "TsdTensor"):
        labels = (value.t, getattr(value, "columns", None))
        return Array(_numbers(value.values, name), labels=labels, in_seconds=True)
    if is_a(value, "xarray", "DataArray"):
        indexes = tuple(value.indexes.get(dim) for dim in value.dims)
        return Array(_numbers(value.values, name), labels=indexes, dims=tuple(map(str, value.dims)))
    if is_a(value, "pandas", "Series", "DataFrame"):
        values = value.to_numpy()
        if values.dtype == object:  # nullable columns hold pandas.NA
            values = np.where(value.isna(), np.nan, values)
        named = value.ndim == 1
        return Array(
            _numbers(values, name), labels=tuple(value.axes), name=value.name if named else None
        )
    if isinstance(value, list | tuple) and np.ma.MaskedArray in set(map(type, value)):
        value = np.ma.stack(value)
    if isinstance(value, np.ma.MaskedArray):
        return Array(
            _numbers(value.data, name), np.asarray(value.mask) if value.mask.any() else None
        )
    return Array(_numbers(value, name))


def _numbers(value: Any, name: str) -> NDArray:
    try:
        array = np.asarray(value)
        if array.dtype == object and value is not None:
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a dense, rectangular array of numbers; pad unequal trials with NaN "
            f"({error})"
        ) from None
    if array.dtype.kind == "c" or not np.can_cast(array.dtype, np.longdouble):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


@dataclass(frozen=True)
class Allowed:
    """The values that data or a parameter may take. NaN always may: it means missing."""

    wanted: str
    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False
    if_low: str = ""  # the likely cause of each kind of bad value
    if_high: str = ""
    if_fractional: str = ""

    def check(
        self,
        values: NDArray,
        name: str,
        place: Callable[[tuple[int, ...]], str] = lambda index: f"index {list(index)}",
        known_whole: bool = False,
    ) -> float:
        """Raise at the first bad value. Return the largest value, or NaN if any is missing."""
        test_whole = self.whole and not known_whole
        largest = self._largest_if_clean(values)
        if largest is not None and not (test_whole and (np.rint(values) != values).any()):
            return largest
        values = np.asarray(values, dtype=float)
        bad = (values < self.low) | (values > self.high)
        if test_whole:
            bad |= np.floor(values) < values
        if not bad.any():
            return float(values.max())
        index = tuple(int(i) for i in np.unravel_index(bad.argmax(), bad.shape))
        value = float(values[index])
        cause = self.if_high if value > self.high else self.if_fractional
        cause = self.if_low if value < self.low else cause
        where = place(index) if index else ""
        at = f" at {where}" if where else ""
        raise ValueError(f"{name} must be {self.wanted}, but found {value!r}{at}. {cause}".strip())

    def _largest_if_clean(self, values: NDArray) -> float | None:
        """A quick test that values in range pass, and that a NaN fails."""
        if values.size == 0:
            return self.low
        if self.low == 0:
            # Read as unsigned integers, positive numbers keep their order and all others are
            # larger, so one pass tests both ends.
            largest = float(values.view(f"u{values.itemsize}").max().view(values.dtype))
            high_enough = math.copysign(1, largest) > 0
        else:
            largest, high_enough = float(values.max()), float(values.min()) >= self.low
        return largest if high_enough and largest <= self.high else None

    def holds(self, values: Floats) -> bool:
        """Whether :meth:`check` would pass."""
        try:
            self.check(values, "")
        except ValueError:
            return False
        return True
