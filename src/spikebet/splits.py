"""Which bins train a model, and which test it."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Seed
from spikebet._betting.edges import even_edges


def split(
    n_bins: int, *, train: float = 0.5, shuffle: bool = False, block: int = 1, rng: Seed = None
) -> tuple[NDArray, NDArray]:
    """Divide the bins into a training set and a test set, each as indices in time order.

    By default the earlier bins train and the later ones test. Shuffling puts neighbouring bins on
    both sides, which leaks slow fluctuations from training into test.

    Parameters
    ----------
    train : float
        Share of the bins (of the blocks, if shuffled) that train, rounded down.
    shuffle : bool
        Assign blocks at random.
    block : int
        Bins in each shuffled block. The last block may be shorter.

    Examples
    --------
    >>> split(6)
    (array([0, 1, 2]), array([3, 4, 5]))
    """
    n_bins, block = check.whole(n_bins, "n_bins", 2), check.whole(block, "block")
    check.probability(train, "train")
    if block > 1 and not shuffle:
        raise ValueError("block is the length of the shuffled blocks, so it needs shuffle=True.")
    n_blocks = -(-n_bins // block)
    n_train = int(round(train * n_blocks, 6))  # 0.29 * 100 is a hair under 29
    if not 0 < n_train < n_blocks:
        raise ValueError(
            f"train={train:g} of {n_bins} bins in blocks of {block} leaves one side empty."
        )
    trains = np.arange(n_blocks) < n_train
    if shuffle:
        np.random.default_rng(rng).shuffle(trains)
    trains = np.repeat(trains, block)[:n_bins]
    return np.flatnonzero(trains), np.flatnonzero(~trains)


def forward_folds(n_bins: int, *, n_folds: int = 5) -> list[tuple[NDArray, NDArray]]:
    """Cut the bins into ``n_folds + 1`` stretches, and test each but the first on its own past.

    No forecast then depends on a later bin, so wealth may be multiplied across these folds.
    They are those of :func:`~spikebet.cross_validate`, for data with no trials and no gaps. Each
    is a pair of indices, as from :func:`split`.

    Examples
    --------
    >>> forward_folds(6, n_folds=2)
    [(array([0, 1]), array([2, 3])), (array([0, 1, 2, 3]), array([4, 5]))]
    """
    n_folds = check.whole(n_folds, "n_folds")
    n_bins = check.whole(n_bins, "n_bins", n_folds + 1)
    edges = even_edges(np.array([n_bins]), n_folds + 1, longest_whole=0)
    return [(np.arange(start), np.arange(start, stop)) for start, stop in pairwise(edges[1:])]
