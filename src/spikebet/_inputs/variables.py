"""Read features: one table, or a mapping of named variables. Categories become indicators."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import labels
from spikebet._arrays.containers import as_array, as_labels, is_a
from spikebet._arrays.types import DataFrame, Floats, Index, Labelled
from spikebet._inputs import predictors
from spikebet._inputs.data import Data

FeaturesLike: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
PLAIN = "features"  # the name of the one variable in a plain table
_MOST_CATEGORIES = 500
_FEW_BINS = 20


class Variable(NamedTuple):
    """What a fit remembers of a variable, so as to read new values of it in the same way."""

    width: int
    labels: "Index | None" = None
    categories: Mapping[Hashable, list] = {}  # for each column that has them


def column_names(variables: Mapping[str, Variable]) -> list:
    """A name for each feature, such as ``"position[3]"``."""
    each = {
        key: range(variable.width) if variable.labels is None else variable.labels.tolist()
        for key, variable in variables.items()
    }
    if list(each) == [PLAIN]:
        return list(each[PLAIN])
    return [f"{key}[{column}]" for key, columns in each.items() for column in columns]


def columns_of(variables: Mapping[str, Variable], name: str) -> NDArray[np.bool_]:
    """Which features belong to one variable."""
    return np.concatenate([[key == name] * each.width for key, each in variables.items()])


@dataclass(frozen=True)
class Features:
    """Variables side by side as (round, feature), with the first one's labels for the rows."""

    values: Floats
    variables: dict[str, Variable]
    rows: Data
    frame: "DataFrame | None" = None  # the table as it was given, if it has categories

    def __str__(self) -> str:
        """In words, such as "direction and speed" or "10 features"."""
        *others, last = map(str, self.variables)
        if not others and last == PLAIN:
            return f"{self.values.shape[1]} feature{'s' * (self.values.shape[1] > 1)}"
        return f"{', '.join(others)} and {last}" if others else last

    def without(self, name: str) -> "Features | None":
        """All the variables but one, if there are any others."""
        kept = {key: variable for key, variable in self.variables.items() if key != name}
        values = self.values[:, ~columns_of(self.variables, name)]
        return Features(values, kept, self.rows) if kept else None

    def plus(self, name: str, values: Floats) -> "Features":
        """These features, and one more variable."""
        if name in self.variables:
            raise ValueError(f"One of your variables is already called {name!r}: rename it.")
        added = Features(values, {name: Variable(values.shape[1])}, self.rows)
        columns = dict(zip(column_names(added.variables), values.T, strict=True))
        frame = None if self.frame is None else self.frame.rename(columns=str).assign(**columns)
        return replace(_joined([self, added]), frame=frame)


def _joined(parts: list[Features]) -> Features:
    if len(parts) == 1:
        return parts[0]
    variables = {key: value for part in parts for key, value in part.variables.items()}
    return Features(np.hstack([part.values for part in parts]), variables, parts[0].rows)


def _has_categories(column: object) -> bool:
    if str(getattr(column, "dtype", "")) == "category":
        return True
    values = np.asarray(column)
    text = values.dtype == object and any(isinstance(value, str) for value in values.flat)
    return text or values.dtype.kind in "US"


def _indicators(column: ArrayLike, known: list | None, name: str) -> tuple[Floats, list]:
    """An indicator for each category along a new last axis, NaN where the value is missing."""
    import pandas as pd

    array = as_array(column, name, as_labels)
    values = np.asarray(column if is_a(column, "pandas", "Series") else array.values, dtype=object)
    missing = pd.isna(values) | (False if array.mask is None else array.mask)
    if known is None:
        stated = getattr(getattr(column, "dtype", None), "categories", None)
        known = list(pd.Categorical(values[~missing]).categories if stated is None else stated)
        if len(known) > min(_MOST_CATEGORIES, max(values.size // 2, 10)):
            raise ValueError(
                f"{name} has {len(known):,} categories in {values.size:,} rows, such as "
                f"{known[:3]}. If they are numbers held as text, use pandas.to_numeric."
            )
    codes = pd.Index(known, dtype=object).get_indexer(values.ravel()).reshape(values.shape)
    if (unknown := (codes < 0) & ~missing).any():
        raise ValueError(
            f"{name} has the category {values[unknown][0]!r}, but the fit knows only {known}. To "
            "allow one that training lacks, fit a pandas.Categorical that lists it."
        )
    return np.where(missing[..., None], np.nan, codes[..., None] == np.arange(len(known))), known


def _as_numbers(
    given: ArrayLike, name: str, known: Mapping[Hashable, list], row_axes: int
) -> tuple[ArrayLike, dict[Hashable, list]]:
    """The table with indicators in place of categories, and each such column's categories."""
    if is_a(given, "xarray", "DataArray") and np.ndim(given) == 1 and _has_categories(given):
        given = given.to_series()  # type: ignore[union-attr]  # which keeps its coordinate
    if not is_a(given, "pandas", "DataFrame", "Series"):
        if not (known or _has_categories(given)):
            return given, {}
        values, categories = _indicators(given, next(iter(known.values()), None), name)
        return values.reshape(*values.shape[:row_axes], -1), {None: categories}
    import pandas as pd

    table, parts, found = pd.DataFrame(given), [], {}
    for label, column in table.items():
        key = None if np.ndim(given) == 1 else label
        if key in known or _has_categories(column):
            values, found[key] = _indicators(column, known.get(key), f"{name}, column {label!r},")
            titles = found[key] if key is None else [f"{key}={value}" for value in found[key]]
            column = pd.DataFrame(values, table.index, titles)
        parts.append(column)
    return (pd.concat(parts, axis=1) if found else given), found


def _one_row_a_trial(given: Labelled) -> bool:
    columns = given.items() if is_a(given, "pandas", "DataFrame") else ()
    return np.ndim(given) == 1 or any(_has_categories(column) for _, column in columns)


def _through_each_trial(own: Features, counts: Data) -> Features:
    """Repeat each trial's row for all of its bins."""
    n_trials, n_bins, _ = counts.shape
    if len(own.values) != n_trials or n_trials == n_bins:  # it might then run along time
        raise ValueError(
            f"{own.rows.name} has {len(own.values)} rows, for {n_trials} trials of {n_bins} bins. "
            "To say which axis it runs along, repeat it to the shape (trial, time, feature)."
        )
    if "trial" in counts.labels:
        counts.match_labels(own.rows.array, own.rows.name, ("trial",))
    rows = np.repeat(np.arange(n_trials), n_bins)
    frame = None if own.frame is None else own.frame.iloc[rows]
    return replace(own, values=own.values[rows], frame=frame)


def read_variable(
    given: ArrayLike, key: str, name: str, counts: Data | None, fitted: Variable | None = None
) -> Features:
    """One variable. With ``fitted``, its columns come out as they lay in that fit."""
    row_axes = 2 if counts and "trial" in counts.roles else 1
    if counts and row_axes == 2 and _one_row_a_trial(given):
        return _through_each_trial(read_variable(given, key, name, None), counts)
    numbers, categories = _as_numbers(given, name, fitted.categories if fitted else {}, row_axes)
    table = predictors.read(numbers, name, counts)
    values, variable = table.whole(), Variable(table.n_units, predictors.columns(table), categories)
    if fitted and fitted.width != variable.width:
        raise ValueError(f"{name}: the fit had {fitted.width} features, not {variable.width}.")
    if fitted and fitted.labels is not None and variable.labels is not None:
        order = labels.order_of(fitted.labels, variable.labels, ("the fit", name), "feature")
        values = values if order is None else values[:, order]
    frame = None
    if categories and key == PLAIN and is_a(given, "pandas", "DataFrame", "Series", "Categorical"):
        import pandas as pd

        frame = pd.DataFrame(given)
    return Features(values, {key: fitted or variable}, table, frame)


def read_features(
    given: FeaturesLike,
    name: str,
    counts: Data | None = None,
    fitted: Mapping[str, Variable] | None = None,
) -> Features:
    """A table or a mapping of them, on the bins of ``counts``, or with the variables of a fit."""
    named = given if isinstance(given, Mapping) else {PLAIN: given}
    if not named:
        raise ValueError(f"{name} has no variable. Write one as {{'speed': speed}}.")
    if fitted and set(named) != set(fitted):
        raise ValueError(f"{name} needs the variables of the fit, {list(fitted)}, in a dict.")
    parts: list[Features] = []
    for key in fitted or named:
        title = f"{name}[{key!r}]" if named is given else name
        bins = counts or (parts[0].rows if parts else None)
        parts.append(read_variable(named[key], key, title, bins, fitted[key] if fitted else None))
    return _joined(parts)


def _on_a_line(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Which columns of x are y, but for a scale and an offset."""
    low, high = y.argmin(), y.argmax()
    rise = x[high] - x[low]
    line = x[low] + np.outer((y - y[low]) / (y[high] - y[low]), rise)
    return (rise != 0) & (np.abs(x - line) <= 1e-6 * np.abs(rise)).all(axis=0)


def refuse_copies(features: Features, counts: Data) -> None:
    """Refuse a feature that is some unit's own counts, in any unit of measurement."""
    x, complete = features.values, predictors.complete(features.values)
    for label, y in zip(counts.units.tolist(), np.asfortranarray(counts.whole()).T, strict=True):
        rows = np.flatnonzero(complete & (y >= 0))
        if len(rows) < _FEW_BINS or not np.ptp(y[rows]):  # a match could be chance
            continue
        sample = np.append(rows[:_FEW_BINS], rows[[y[rows].argmin(), y[rows].argmax()]])
        for column in np.flatnonzero(_on_a_line(x[sample], y[sample])):
            if _on_a_line(x[rows, column, None], y[rows]):
                raise ValueError(
                    f"Feature {column_names(features.variables)[column]!r} is the counts of unit "
                    f"{label!r} in the same bin, so its forecasts would know the answer. Leave it "
                    "out for that unit, or use earlier bins: history=, or history.past_features."
                )
