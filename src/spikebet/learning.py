"""A bettor with no training set, who learns from each bin once the bet on it is settled."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.containers import as_array, as_labels
from spikebet._arrays.types import Labelled
from spikebet._inputs import relabel
from spikebet._inputs.paths import read_counts


def bins_since_spike(counts: ArrayLike, *, longest: int) -> Labelled:
    """How many bins back the latest earlier spike was, from 1 up to a cap of ``longest``.

    Bins with no earlier spike get ``longest``. A missing bin counts as silent.

    Examples
    --------
    >>> bins_since_spike([0, 1, 0, 0, 0, 1, 0], longest=3)
    array([3, 3, 1, 2, 3, 3, 1])
    """
    (data, x), longest = read_counts(counts), check.whole(longest, "longest")
    now = np.arange(len(x))
    latest = np.maximum.accumulate(np.where(x > 0, now, -longest))
    return relabel.by_row(data, np.minimum(now - np.append(-longest, latest[:-1]), longest))


def running_mean(
    counts: ArrayLike, states: ArrayLike | None = None, *, guess: float = 0.5, weight: float = 2.0
) -> Labelled:
    r"""Forecast each bin's mean from the earlier bins that were in the same state.

    If :math:`n` of them held :math:`k` spikes in all, the forecast is

    .. math:: \frac{k + \text{weight} \cdot \text{guess}}{n + \text{weight}}

    The defaults give Laplace's rule, :math:`(k + 1)/(n + 2)`. Missing counts teach nothing.

    Parameters
    ----------
    counts : (time,) array
        One neuron, in time order.
    states : (time,) array, optional
        A label for each bin, which must be known before its count is, as are those of
        :func:`bins_since_spike`. By default all bins share one state. A bin whose state is missing
        gets no forecast.
    guess : float
        The forecast in a state not met before.
    weight : float
        How many bins of data the guess is worth.

    Examples
    --------
    >>> running_mean([1, 1, 0, 1]).round(2)
    array([0.5 , 0.67, 0.75, 0.6 ])
    """
    data, x = read_counts(counts)
    guess, weight = check.positive(guess, "guess"), check.positive(weight, "weight")
    given = as_array(np.zeros(len(x)) if states is None else states, "states", as_labels)
    labels = given.values
    if labels.shape != x.shape:
        raise ValueError(f"states needs a label for each of {len(x)} bins, not {labels.shape}.")
    data.match_labels(given, "states", ("time",))
    _, state = np.unique(labels, return_inverse=True)
    unknown = (labels != labels) | (False if given.mask is None else given.mask)
    state[unknown] = -1
    order = np.argsort(state, kind="stable")  # by state, and in time order within each
    first = np.searchsorted(state[order], state[order])

    def earlier_total(values: NDArray) -> NDArray:
        before = np.append(0, values[order].cumsum()[:-1])
        return (before - before[first])[np.argsort(order)]

    spikes, bins = earlier_total(np.nan_to_num(x)), earlier_total(~np.isnan(x))
    mean = (spikes + weight * guess) / (bins + weight)
    return relabel.by_row(data, np.where(unknown, np.nan, mean))
