"""Read a randomised experiment: each trial's response and label, and the odds of the labels."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import allowed, check
from spikebet._arrays.containers import as_array, as_labels
from spikebet._inputs.axes import role_of
from spikebet._inputs.data import Data

Odds = Mapping | Sequence[Mapping] | ArrayLike | Literal["shuffled"] | None


def read_trials(responses: ArrayLike, labels: ArrayLike) -> tuple[Data, list]:
    """The responses, in which each trial is one round, and the label of each trial."""
    array = as_array(responses, "responses")
    dims = array.dims and tuple("time" if role_of(dim) == "trial" else dim for dim in array.dims)
    data = Data(replace(array, dims=dims), "responses", allowed.REAL, time_first=True)
    return data.in_time_order(), _for_each_trial(labels, "labels", data)


def read_odds(odds: Odds, block: ArrayLike | None, drawn: list, data: Data) -> tuple[NDArray, ...]:
    """The column of each trial's label, and the (trial, condition) odds."""
    import pandas as pd

    if isinstance(odds, str) and odds == "shuffled":
        odds = _left_in_block(drawn, block, data)
    elif not np.iterable(odds) or isinstance(odds, str) or block is not None:
        raise ValueError(
            'odds must give the chance with which each label was drawn, as in odds={"on": 0.3, '
            '"off": 0.7}, or be "shuffled" for a list in random order; only that takes block.'
        )
    entries = odds.values() if isinstance(odds, Mapping) else np.asarray(odds)
    table = pd.DataFrame(odds if (by_trial := any(map(np.iterable, entries))) else [odds])
    if by_trial:
        _for_each_trial(table.sum(axis=1), "odds", data)
    shown = positions(drawn, table.columns, "odds")
    prices = np.broadcast_to(check.distribution(table, "odds"), (len(shown), table.shape[1]))
    if not (price := prices[np.arange(len(shown)), shown]).all():
        raise ValueError(f"odds rule out the label {drawn[price.argmin()]!r}, but it occurred")
    return shown, prices


def fit_the_odds(shown: NDArray, prices: NDArray) -> bool:
    """Whether the labels could have been drawn with these odds. It warns if not."""
    import pandas as pd

    price = prices[np.arange(len(shown)), shown]
    # Bet on each label from the one before it. True odds lose 10^6 once in a million experiments.
    pairs = pd.DataFrame({"last": np.append(-1, shown[:-1]), "now": shown})
    followed, met = (pairs.groupby(keys).cumcount() for keys in (["last", "now"], "last"))
    if void := np.log((followed / price + 1) / (met + 1)).cumsum().max() > np.log(1e6):
        cause = "Were trials sorted by label, alternated or dropped, or are the odds wrong?"
        warnings.warn(f"the labels do not fit the odds, so the bet is void. {cause}", stacklevel=3)
    return not void


def positions(drawn: list, names: Iterable, owner: str) -> NDArray[np.intp]:
    """Where each label lies among the names."""
    position = {label: k for k, label in enumerate(names)}
    if unknown := [label for label in drawn if label not in position]:
        raise ValueError(f"the label {unknown[0]!r} occurred, but {owner} names {list(position)}")
    return np.array([position[label] for label in drawn])


def _left_in_block(drawn: list, block: ArrayLike | None, data: Data) -> Odds:
    """Each label's share of what remains of a shuffled list."""
    import pandas as pd

    if block is None or not np.ndim(block):
        size = len(drawn) if block is None else check.whole(block, "block", 2)
        # An unfinished block's make-up is unknown, so each of its trials stands alone, and pays 1.
        block = [t // size if t < len(drawn) // size * size else -t - 1 for t in range(len(drawn))]
    blocks = pd.Series(_for_each_trial(block, "block", data))
    left = pd.get_dummies(pd.Series(drawn))[::-1].groupby(blocks).cumsum()[::-1]
    return left.div(left.sum(axis=1), axis=0)


def _for_each_trial(given: ArrayLike | None, name: str, data: Data) -> list:
    import pandas as pd

    array = as_array(given, name, as_labels)
    if (shape := array.values.shape) != (data.n_rounds,):
        raise ValueError(f"responses has {data.n_rounds} trials as rows, but {name} is {shape}")
    data.match_labels(array, name, ("time",))
    if array.mask is not None or pd.isna(array.values).any():
        raise ValueError(f"{name} cannot be NaN or missing: every trial that was run needs its own")
    return array.values.tolist()
