"""Names for what the package takes and gives."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:  # these take a second to load, so each function loads them when it runs
    import matplotlib.axes
    import pandas

Axes: TypeAlias = "matplotlib.axes.Axes"
DataFrame: TypeAlias = "pandas.DataFrame"
Index: TypeAlias = "pandas.Index"  # the labels of one axis; pynapple's are a plain array of times
Floats: TypeAlias = NDArray[np.float64]
Order: TypeAlias = Literal["F", "K"]  # in memory: each column together, or kept as it came
Seed: TypeAlias = int | np.random.Generator | None
# Where trials begin: a pynapple IntervalSet, a label for each bin, or the first bin of each.
Epochs: TypeAlias = ArrayLike | None

# These depend on the data, so a union would make every caller check what it already knows.
PerUnit: TypeAlias = Any  # a scalar for one unit, and an array for several
Labelled: TypeAlias = Any  # in the data's own container: NumPy, pandas, xarray or pynapple
