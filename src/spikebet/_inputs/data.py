"""Lay a recording, and whatever goes with it, out as (round, unit), without copying."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check, labels
from spikebet._arrays.allowed import COUNTS, Allowed
from spikebet._arrays.containers import Array, as_array
from spikebet._arrays.types import Epochs, Floats, Index, Order
from spikebet._inputs import clock
from spikebet._inputs.axes import ROLES, arrange, data_roles, declared_roles


class Data:
    """A recording with its axes and labels. Its rounds are its bins, trial after trial."""

    def __init__(
        self,
        given: ArrayLike | Array,
        name: str,
        allowed: Allowed,
        axes: str | None = None,
        *,
        time_first: bool = False,
    ) -> None:
        self.array, self.name = as_array(given, name), name
        self.roles = data_roles(self.array, name, axes, time_first)
        self.shape = arrange(self.array.values, self.roles).shape
        self.n_rounds, self.n_units = self.shape[0] * self.shape[1], self.shape[2]
        self.labels: dict[str, tuple[Index, str]] = {}  # for each role: an index, and whose it is
        self.timed: Array | None = None  # the first array that came with a clock in seconds
        self.short_bins = np.empty(0, np.intp)  # which that clock shows to have been cut short
        self.source = self.place(self.array, name, allowed)
        if allowed is COUNTS:
            self.check_not_spike_times()

    def check_not_spike_times(self) -> None:
        """Refuse counts that climb steadily, as a spike sorter's sample numbers do."""
        first = self.source.values[:1, :1000, :1].ravel()
        if len(first) >= 20 and (first[1:] >= first[:-1]).all() and first[-1] > first[0] + 2e3:
            raise ValueError(
                f"{self.name} rises from {first[0]} to {first[-1]} and never falls, as spike times "
                "or Kilosort's sample numbers do. Count the spikes in bins first, as with "
                "pynapple's .count(bin_size)."
            )

    @property
    def units(self) -> NDArray:
        """The label of each unit, or its position if nothing is labelled."""
        if "unit" in self.labels:
            return np.array(self.labels["unit"][0])
        if self.array.name is not None:
            return np.fromiter([self.array.name], dtype=object)
        return np.arange(self.n_units)

    def whole(self) -> Floats:
        """All the values, checked, as (round, unit). It may be the caller's memory."""
        return self.source.whole()

    def pieces(self) -> list[slice]:
        """Runs of rounds that are short enough to copy."""
        length = 1 + (1 << 16) // self.n_units
        starts = range(0, self.n_rounds, length)
        return [slice(start, min(start + length, self.n_rounds)) for start in starts]

    def place(self, array: Array, name: str, allowed: Allowed) -> "Source":
        """Check the shape and the labels of an array against those of the data."""
        roles = self.roles if array is self.array else self.roles_of(array, name)
        order = self.match_labels(array, name, roles)
        mask = None if array.mask is None else arrange(array.mask, roles)
        return Source(name, allowed, arrange(array.values, roles), mask, order, self)

    def match_labels(self, array: Array, name: str, roles: tuple[str, ...]) -> NDArray | None:
        """Refuse labels that disagree with those met so far; return the order of the units."""
        order = None
        for role, index in zip(roles, array.labels, strict=False):
            if index is None or role not in ROLES or len(index) != self.shape[ROLES.index(role)]:
                continue
            ours, owner = self.labels.setdefault(role, (index, name))
            if labels.says_nothing(ours, index):  # so whatever comes next must match this one
                ours, owner = self.labels[role] = index, name
            if role != "unit":
                labels.check_same_rows(ours, index, (owner, name), role)
                continue
            order = labels.order_of(ours, index, (owner, name))
            if order is not None and owner != self.name:
                raise ValueError(
                    f"{owner} and {name} list their units in different orders, and {self.name} "
                    "has no labels to say which is right. Label it, or reorder one of them."
                )
        if not self.timed and array.library == "pynapple" and len(array.values) == self.shape[1]:
            self.timed, self.short_bins = array, clock.short_bins(array)
        return order

    def roles_of(self, array: Array, name: str) -> tuple[str, ...]:
        """The axes of a parameter: it is a number, one value a unit, or shaped as the data."""
        shape, dims, roles = array.values.shape, self.array.dims, declared_roles(array)
        if dims and array.dims and set(array.dims) <= set(dims):
            roles = tuple(self.roles[dims.index(dim)] for dim in array.dims)
        elif roles is None and dims and array.dims:
            raise ValueError(f"{name} has dimensions {array.dims}, but {self.name} has {dims}")
        rows = tuple(role for role in self.roles if role != "unit")
        readings = [(), self.roles, ("unit",), (*rows, "unit")] + [rows] * (self.n_units == 1)
        fitting = (self.shape, (1, 1, self.n_units), (1, 1, 1))
        for reading in readings if roles is None else [roles]:
            if len(set(reading)) == len(shape) and arrange(array.values, reading).shape in fitting:
                return reading
        raise ValueError(
            f"{name} has shape {shape}, but must be a number, one value for each of the "
            f"{self.n_units} unit(s), or have the shape of {self.name}, {self.array.values.shape} "
            f"({' '.join(self.roles)}). Check for a transpose, or for other bins or epochs; to "
            "share values between units or trials on purpose, use numpy.broadcast_to."
        )

    def starts(self, epochs: Epochs = None) -> NDArray[np.intp]:
        """The first round of each trial or epoch, from 0. Rows out of time order are refused."""
        n_trials, n_times, _ = self.shape
        within = [np.zeros(1, np.intp)]
        if "time" in self.labels:
            within.append(clock.breaks(*self.labels["time"]))
        if "trial" in self.labels:
            clock.check_trials(*self.labels["trial"])
        if self.timed:
            within.append(clock.epoch_starts(self.timed.support, self.timed, n_times))
        starts = np.add.outer(np.arange(n_trials) * n_times, np.unique(np.concatenate(within)))
        if epochs is None:
            return starts.ravel()
        timed = self.timed if n_trials == 1 else None
        return np.union1d(starts, clock.epoch_starts(epochs, timed, self.n_rounds))

    def in_time_order(self) -> "Data":
        """The same data, unless their labels show that they are shuffled."""
        self.starts()
        return self

    def bin_size(self, given: float | None, **others: float | None) -> float | None:
        """Seconds in a bin, on which the argument, the timestamps and any others must agree."""
        if given is not None:
            given = check.one_positive(given, "bin_size")
        stamped = {"the spacing of the timestamps": clock.bin_size(self.timed)}
        known = [claim for claim in ({"bin_size": given} | others | stamped).items() if claim[1]]
        for source, size in known[1:]:
            if not np.isclose(size, known[0][1], rtol=0.01, atol=0):  # type: ignore[arg-type]
                raise ValueError(
                    f"{known[0][0]} says that a bin lasts {known[0][1]:g} s, but {source} says "
                    f"{size:g} s. Bin sizes are in seconds. If the bins were thinned on purpose, "
                    "pass plain arrays."
                )
        return known[0][1] if known else None


@dataclass(frozen=True)
class Source:
    """The data or one parameter, as (trial, time, unit); a constant has one trial and one time."""

    name: str
    allowed: Allowed
    values: NDArray
    mask: NDArray | None
    unit_order: NDArray[np.intp] | None  # where their labels lay in another order
    data: Data

    def whole(self) -> Floats:
        """Every round of every unit, with a constant repeated."""
        shape = self.data.n_rounds, self.data.n_units
        return np.broadcast_to(self.read(slice(0, shape[0]), slice(None), "K")[0], shape)

    def read(self, rounds: slice, units: slice, order: Order = "F") -> tuple[Floats, bool]:
        """Checked values in 64 bits, and whether any is missing. Never write to them."""

        def place(index: tuple[int, ...]) -> str:
            trial, time = divmod(rounds.start + index[0], self.data.shape[1])
            words = [f"trial index {trial}"] * ("trial" in self.data.roles) + [f"time index {time}"]
            words *= self.values.shape[:2] != (1, 1)
            if self.values.shape[2] > 1:
                words.append(f"unit {self.data.units[units].tolist()[index[1]]!r}")
            return ", ".join(words)

        columns = units if self.unit_order is None else self.unit_order[units]
        values = np.asarray(_cut(self.values, rounds, columns), float, order)
        if self.mask is not None:
            values = np.where(_cut(self.mask, rounds, columns), np.nan, values)
        if self is self.data.source and self.data.short_bins.size:
            times = np.arange(rounds.start, rounds.stop) % self.data.shape[1]
            values = np.where(np.isin(times, self.data.short_bins)[:, None], np.nan, values)
        return values, self.allowed.check(values, self.name, place, self.values.dtype.kind in "biu")


def _cut(values: NDArray, rounds: slice, units: slice | NDArray) -> NDArray:
    trials, times, width = values.shape
    if trials * times == 1:
        return values[0] if width == 1 else values[0][:, units]
    if 1 in (trials, times) or values.strides[0] == times * values.strides[1]:
        return values.reshape(-1, width)[rounds, units]  # the trials lie end to end: a view
    trial, time = np.divmod(np.arange(rounds.start, rounds.stop)[:, None], times)
    return values[trial, time, np.arange(width)[units]]
