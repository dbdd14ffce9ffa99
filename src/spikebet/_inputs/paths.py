"""Read values that run through time: a path of wealth, or one neuron's counts."""

from numpy.typing import ArrayLike

from spikebet._arrays.allowed import COUNTS
from spikebet._arrays.containers import Array, as_array
from spikebet._arrays.types import Floats, Labelled
from spikebet._inputs import clock
from spikebet._inputs.axes import role_of
from spikebet._inputs.data import Data
from spikebet._inputs.predictors import one_column


def read_path(given: Labelled, name: str) -> Array:
    """The array with time along its first axis. Rows out of time order are refused."""
    array = as_array(given, name)
    if array.values.ndim == 0 or len(array.values) == 0:
        raise ValueError(f"{name} must be a path, with one value a round and at least one round")
    if times := [dim for dim in array.dims or () if role_of(dim) == "time"]:
        array = as_array(given.transpose(*times, ...), name)
    if array.labels and array.labels[0] is not None:
        clock.breaks(array.labels[0], name)
    return array


def read_counts(given: ArrayLike) -> tuple[Data, Floats]:
    """One neuron's counts in time order, and their values."""
    data = Data(given, "counts", COUNTS, time_first=True)
    counts = one_column(data)
    return data.in_time_order(), counts
