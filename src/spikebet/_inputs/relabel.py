"""Give a result the labels that its data came with. Plain data get plain results."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays.containers import Array, like
from spikebet._arrays.labels import is_default
from spikebet._arrays.types import Labelled, PerUnit
from spikebet._inputs.axes import ROLES
from spikebet._inputs.data import Data


def _labelled(data: Data, values: NDArray, roles: tuple[str, ...], **others: object) -> Labelled:
    """Values whose axes have these roles. ``others`` replaces the labels of a role."""
    known = dict(zip(data.roles, data.array.labels, strict=False)) | others
    names = dict(zip(data.roles, data.array.dims or (), strict=False))
    dims = [role if role in others else names.get(role, role) for role in roles]
    return like(data.array, values, [known.get(role) for role in roles], dims)


def as_data(data: Data, values: NDArray) -> Labelled:
    """(round, unit) values in the shape and the container of the data."""
    absent = tuple(i for i, role in enumerate(ROLES) if role not in data.roles)
    present = [role for role in ROLES if role in data.roles]
    values = values.reshape(data.shape).squeeze(absent)
    return like(data.array, values.transpose([*map(present.index, data.roles)]))


def by_round(data: Data, values: NDArray) -> Labelled:
    """(round, unit) values with the trials end to end; (round,) if the data have no unit axis."""
    rows = "round" if "trial" in data.roles else "time"
    if "unit" in data.roles:
        return _labelled(data, values, (rows, "unit"))
    return _labelled(data, values[:, 0], (rows,))


def per_unit(values: NDArray) -> PerUnit:
    """Values as a user gets them: read-only, and with no unit axis if there is one unit."""
    values = values[..., 0] if values.shape[-1] == 1 else values.view()
    values.flags.writeable = False
    return values if values.ndim else values.item()


def by_unit(data: Data, values: NDArray) -> PerUnit:
    """One value a unit; a plain number for one unit."""
    return per_unit(values) if data.n_units == 1 else _labelled(data, values, ("unit",))


def by_row(data: Data, values: NDArray, columns: object = None, dim: str = "unit") -> Labelled:
    """(time,) or (time, column) values on the rows of the data, under other columns or a name."""
    if data.array.library is None:
        named = values.ndim == 2 and columns is not None and not is_default(columns)
        return like(Array(values, library="pandas"), values, (None, columns)) if named else values
    time = data.roles.index("time")
    rows, dims = data.array.labels[time], data.array.dims and [data.array.dims[time], dim]
    if values.ndim == 1:
        name = data.array.name if columns is None else columns
        return like(replace(data.array, name=name), values, [rows], dims and dims[:1])
    return like(data.array, values, [rows, columns], dims)


def some_rows(data: Data, values: NDArray, rows: NDArray) -> Labelled:
    """(row, unit) values for these rounds. Rows dealt out of order lose their times."""
    times = dict(zip(data.roles, data.array.labels, strict=False)).get("time")
    times = times[rows] if times is not None and (np.diff(rows) > 0).all() else None
    if "unit" in data.roles:
        return _labelled(data, values, ("time", "unit"), time=times)
    return _labelled(data, values[:, 0], ("time",), time=times)
