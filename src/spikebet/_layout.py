"""Lay the data and every parameter out as (round, unit), without copying or guessing."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from spikebet import _labels
from spikebet._arrays import Allowed, Array, Floats

ROLES = ("trial", "time", "unit")
_SPELLINGS = {
    **dict.fromkeys(["trial", "trials"], "trial"),
    **dict.fromkeys(["time", "times", "bin", "bins"], "time"),
    **dict.fromkeys(["unit", "units", "neuron", "neurons", "cell", "cells"], "unit"),
}
# Values of these types are checked as they are. Any others are first made 64-bit floats.
_QUICK = frozenset(map(np.dtype, ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4"]))
Order = Literal["C", "F"]
Units = slice | NDArray[np.intp]
Rounds = slice | NDArray[np.intp]  # an array is (round, unit): each unit has its own rounds


def _declared_roles(array: Array) -> tuple[str, ...] | None:
    """The axes as the container names them, if it does."""
    if array.in_seconds and array.values.ndim <= 2:
        return ("time", "unit")[: array.values.ndim]
    if array.dims is not None and all(dim.lower() in _SPELLINGS for dim in array.dims):
        return tuple(_SPELLINGS[dim.lower()] for dim in array.dims)
    return None


def _data_roles(data: Array, axes: str | None) -> tuple[str, ...]:
    shape = data.values.shape
    if not shape or not data.values.size:
        raise ValueError(f"counts must hold at least one bin, but its shape is {shape}")
    if axes is not None and not isinstance(axes, str):
        raise TypeError(f'axes must be a string such as "trial time unit", not {axes!r}')
    roles = _declared_roles(data) if axes is None else tuple(axes.replace(",", " ").split())
    if roles is None:
        if len(shape) > 2 or shape[-1] > shape[0]:
            example = '"time unit" or "unit time"'
            example = '"trial time unit" or "unit trial time"' if len(shape) > 2 else example
            raise ValueError(
                f"counts has shape {shape}, so it is unclear which axis is time. "
                f"Name its axes in order, as in axes={example}."
            )
        roles = ("time", "unit")[: len(shape)]
    if (
        len(set(roles) & set(ROLES)) != len(shape)
        or len(roles) != len(shape)
        or "time" not in roles
    ):
        raise ValueError(
            f'axes must name each axis of counts, whose shape is {shape}, once: "time", and '
            f'"trial" or "unit" for the others. Got {" ".join(roles)!r}.'
        )
    known = ["time"] if data.in_seconds else [_SPELLINGS.get(d.lower()) for d in data.dims or ()]
    for position, role in enumerate(known):
        if role not in (None, roles[position]):
            raise ValueError(
                f"counts says that its axis {position} is {role}, not {roles[position]}; "
                "correct axes, or transpose counts"
            )
    return roles


@dataclass(frozen=True)
class Source:
    """The data or one parameter, as (trial, time, unit); a constant has one trial and one time."""

    name: str
    allowed: Allowed
    values: NDArray
    mask: NDArray | None
    unit_order: NDArray[np.intp] | None  # where their labels lay in another order
    layout: "Layout"

    def take(self, rounds: Rounds, units: Units, order: Order = "C") -> NDArray:
        """Some rounds of some units. It may be the caller's memory: never write it."""
        units = units if self.unit_order is None else self.unit_order[units]
        values = _cut(self.values, rounds, units)
        if self.mask is not None:
            values = np.where(_cut(self.mask, rounds, units), np.float64("nan"), values)
        return np.asarray(values, None if values.dtype in _QUICK else np.float64, order)

    def read(self, rounds: Rounds, units: Units, order: Order) -> tuple[NDArray, float]:
        """The checked values and the largest of them, which is NaN if any is missing."""

        def place(index: tuple[int, ...]) -> str:
            layout, words = self.layout, []
            if self.values.shape[:2] != (1, 1):
                round_ = rounds.start + index[0] if isinstance(rounds, slice) else rounds[index]
                trial, time = divmod(round_, layout.shape[1])
                words = [f"trial index {trial}"] * ("trial" in layout.roles) + [
                    f"time index {time}"
                ]
            if self.values.shape[2] > 1:
                words.append(f"unit {layout.units[units].tolist()[index[1]]!r}")
            return ", ".join(words)

        values = self.take(rounds, units, order)
        largest = self.allowed.check(values, self.name, place, self.values.dtype.kind in "biu")
        return values, largest


def _cut(values: NDArray, rounds: Rounds, units: Units) -> NDArray:
    trials, times, width = values.shape
    if trials * times == 1:
        return values[0] if width == 1 else values[0][:, units]
    if 1 in (trials, times) or values.strides[0] == times * values.strides[1]:
        return values.reshape(-1, width)[rounds, units]  # the trials lie end to end: a view
    rounds = np.arange(rounds.start, rounds.stop) if isinstance(rounds, slice) else rounds
    return values[*np.divmod(rounds, times), units]


class Layout:
    """The axes and labels of the data, against which each parameter is placed."""

    def __init__(self, data: Array, axes: str | None) -> None:
        self.data, self.roles = data, _data_roles(data, axes)
        self.shape = _arrange(data.values, self.roles).shape
        self.n_rounds, self.n_units = self.shape[0] * self.shape[1], self.shape[2]
        self.labels: dict[str, tuple[Any, str]] = {}  # for each role: an index, and whose it is
        self.seconds: NDArray | None = None

    @property
    def units(self) -> NDArray:
        """The label of each unit, or its position if nothing is labelled."""
        if "unit" in self.labels:
            return np.array(self.labels["unit"][0])
        if self.data.name is not None:
            return np.fromiter([self.data.name], dtype=object)
        return np.arange(self.n_units)

    def place(self, array: Array, name: str, allowed: Allowed) -> Source:
        """Check the shape and the labels of an array against those of the data."""
        roles = self.roles if array is self.data else self.roles_of(array, name)
        values, order = _arrange(array.values, roles), None
        for role, index in zip(roles, array.labels, strict=False):
            if index is None or len(index) != self.shape[ROLES.index(role)]:
                continue
            ours, owner = self.labels.setdefault(role, (index, name))
            if _labels.says_nothing(ours, index):  # so the other forecast must match this one
                ours, owner = self.labels[role] = index, name
            if role != "unit":
                _labels.check_same_rows(ours, index, (owner, name), role)
                continue
            order = _labels.unit_order(ours, index, (owner, name))
            if order is not None and owner != "counts":
                raise ValueError(
                    f"{owner} and {name} list their units in different orders, and counts has "
                    "no labels to say which is right. Label counts, or reorder one of them."
                )
        if array.in_seconds and self.seconds is None and len(array.values) == self.shape[1]:
            self.seconds = array.labels[0]
        mask = None if array.mask is None else _arrange(array.mask, roles)
        return Source(name, allowed, values, mask, order, self)

    def roles_of(self, array: Array, name: str) -> tuple[str, ...]:
        """The axes of a parameter: it is a number, one value a unit, or shaped as the data."""
        shape, dims = array.values.shape, self.data.dims
        roles = _declared_roles(array)
        if dims and array.dims and set(array.dims) <= set(dims):
            roles = tuple(self.roles[dims.index(dim)] for dim in array.dims)
        elif roles is None and dims and array.dims:
            raise ValueError(f"{name} has dimensions {array.dims}, but counts has {dims}")
        if roles is not None:
            readings = [roles]
        else:
            rows = tuple(role for role in self.roles if role != "unit")
            readings = [(), self.roles, ("unit",), (*rows, "unit")] + [rows] * (self.n_units == 1)
        fitting = (self.shape, (1, 1, self.n_units), (1, 1, 1))
        for roles in readings:
            if len(set(roles)) == len(shape) and _arrange(array.values, roles).shape in fitting:
                return roles
        raise ValueError(
            f"{name} has shape {shape}, but must be a number, one value for each of the "
            f"{self.n_units} unit(s), or have the shape of counts, {self.data.values.shape} "
            f"({' '.join(self.roles)}). Check for a transpose, or for other bins or epochs; to "
            "share values between units or trials on purpose, use numpy.broadcast_to."
        )

    def starts(self, epochs: Any, support: Any) -> NDArray[np.intp] | None:
        """The first round of each trial or epoch; None for one unbroken stretch."""
        n_trials, n_times, _ = self.shape
        within = [np.zeros(1, np.intp)]
        if "time" in self.labels:
            within.append(_labels.breaks(self.labels["time"][0]))
        if support is not None:
            within.append(_labels.epoch_starts(support, self.seconds, n_times))
        starts = np.add.outer(np.arange(n_trials) * n_times, np.unique(np.concatenate(within)))
        if epochs is not None:
            seconds = self.seconds if n_trials == 1 else None
            starts = np.union1d(starts, _labels.epoch_starts(epochs, seconds, self.n_rounds))
        return starts.ravel() if starts.size > 1 else None

    def restore(self, values: Floats) -> Floats:
        """Put (round, unit) values back in the shape of the data."""
        absent = tuple(i for i, role in enumerate(ROLES) if role not in self.roles)
        present = [role for role in ROLES if role in self.roles]
        values = values.reshape(self.shape).squeeze(absent)
        return values.transpose([present.index(role) for role in self.roles])


def _arrange(values: NDArray, roles: tuple[str, ...]) -> NDArray:
    """A view as (trial, time, unit), with length 1 along the axes that ``roles`` lacks."""
    return values[(..., *[None] * (3 - len(roles)))].transpose(_axis_order(roles))


@cache
def _axis_order(roles: tuple[str, ...]) -> list[int]:
    named = roles + tuple(role for role in ROLES if role not in roles)
    return [named.index(role) for role in ROLES]
