"""Read a table of predictors: a row for each bin, and a column for each feature."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import allowed, check
from spikebet._arrays.containers import as_array
from spikebet._arrays.types import Floats, Index
from spikebet._inputs.axes import role_of
from spikebet._inputs.data import Data


def read(given: ArrayLike, name: str, counts: Data | None = None) -> Data:
    """Features as data whose "units" are its columns, on the same bins as ``counts`` if given.

    The rows come first, as (time, feature) or (trial, time, feature), unless xarray names them.
    """
    array = replace(as_array(given, name), name=None)  # no forecast is named after a feature
    rows = ("trial", "time") if counts and "trial" in counts.roles else ("time",)
    roles = (*rows, "unit")[: array.values.ndim]
    if array.dims:  # whatever is not named as a row is the features' axis
        known = dict(zip(counts.array.dims or (), counts.roles, strict=False)) if counts else {}
        stated = tuple(known.get(dim) or role_of(dim) or "unit" for dim in array.dims)
        roles = stated if sorted(stated) == sorted(roles) else roles
    if array.values.ndim - len(rows) not in (0, 1):
        raise ValueError(
            f"{name} needs the axes ({', '.join(rows)}, feature), but has shape "
            f"{array.values.shape}."
        )
    features = Data(array, name, allowed.REAL, " ".join(roles))
    if counts is not None:
        if "trial" in rows and features.shape[:2] != counts.shape[:2]:
            raise ValueError(
                f"{counts.name} has {counts.shape[0]} trials of {counts.shape[1]} bins, so {name} "
                f"needs the shape ({counts.shape[0]}, {counts.shape[1]}, feature), not "
                f"{array.values.shape}. Repeat a table with one row a trial along time: "
                f"np.repeat(table[:, None], {counts.shape[1]}, axis=1)."
            )
        if features.shape[:2] != counts.shape[:2]:
            raise ValueError(
                f"{counts.name} has {counts.n_rounds} bins but {name} has {features.n_rounds} "
                f"(shapes {counts.array.values.shape} and {array.values.shape}). Time must run "
                "along the first axis of both."
            )
        counts.match_labels(array, name, tuple(r if r != "unit" else "feature" for r in roles))
    return features


def columns(data: Data) -> "Index | None":
    """The labels of the columns, for a fit to remember; None if there are none."""
    return data.labels["unit"][0] if "unit" in data.labels else None


def complete(values: Floats) -> NDArray[np.bool_]:
    """Which rows have no missing value."""
    return ~np.isnan(values @ np.zeros(values.shape[1]))  # several times faster than .any(axis=1)


def outcomes_of(family: str) -> allowed.Allowed:
    """The counts that this family of GLM can be fitted to."""
    check.choice(family, "family", "poisson", "bernoulli")
    binary = replace(allowed.BINARY, if_high='Use shorter bins, or family="poisson".')
    return allowed.COUNTS if family == "poisson" else binary


def counts_to_fit(given: ArrayLike, family: str) -> Data:
    """Counts as (time,) or (time, unit)."""
    counts = Data(given, "counts", outcomes_of(family), time_first=True)
    if "trial" in counts.roles:
        raise ValueError("counts needs one row a bin: join the trials, or use cross_validate.")
    return counts


def one_column(data: Data) -> Floats:
    """The values of data that must have one for each bin."""
    if data.n_units != 1:
        shape = data.array.values.shape
        raise ValueError(f"{data.name} needs one value a bin, but has shape {shape}.")
    return data.whole()[:, 0]


def angle(given: ArrayLike, counts: Data | None = None) -> tuple[Data, Floats]:
    """A series in radians, or one angle."""
    data = read(given if np.ndim(given) else np.ma.atleast_1d(given), "angle", counts)
    radians = one_column(data)
    # Twice round the circle leaves room for an offset added to an angle.
    if (np.abs(radians) > 4 * np.pi).any():
        raise ValueError(
            f"angle must be in radians, but reaches {np.nanmax(np.abs(radians)):g}. For degrees "
            "use np.radians(angle); for unwrapped radians, angle % (2 * np.pi)."
        )
    return data, radians
