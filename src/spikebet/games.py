"""The book's running example: a tuning curve against a constant rate, on held-out bins."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import check
from spikebet._arrays.types import Labelled
from spikebet._inputs import predictors, relabel
from spikebet.forecasts import Poisson
from spikebet.models import fit_tuning
from spikebet.splits import split

SEEDS = range(20, 30)  # of the book's ten shuffled splits


class Game(NamedTuple):
    """Held-out counts and the two forecasts of them, in the order that ``compare`` takes."""

    counts: Labelled  #: The test counts.
    model: Poisson  #: The tuning curve's forecast.
    baseline: Poisson  #: The constant forecast.


def tuning_game(
    angle: ArrayLike, counts: ArrayLike, train: ArrayLike, test: ArrayLike, *, n_basis: int = 10
) -> Game:
    """Fit a tuning curve and a mean on the bins ``train``, and forecast the bins ``test``.

    Both are positions, whatever the data's labels. Labelled data give a labelled game.

    Examples
    --------
    >>> from spikebet import bits_per_spike, datasets
    >>> recording = datasets.head_direction()
    >>> game = tuning_game(recording.angle, recording.counts[:, 6], *split(len(recording.angle)))
    >>> round(float(bits_per_spike(*game)), 1)
    1.9
    """
    data = predictors.counts_to_fit(counts, "poisson")
    radians, y = predictors.angle(angle, data)[1], data.whole()
    train, test = check.bins(train, "train", len(y)), check.bins(test, "test", len(y))
    mean = fit_tuning(radians[train], y[train], n_basis=n_basis).predict(radians[test])
    held_out = y[test] if np.isnan(y[test]).any() else y[test].astype(data.array.values.dtype)
    return Game(
        relabel.some_rows(data, held_out, test),
        Poisson(relabel.some_rows(data, mean, test)),
        Poisson(relabel.by_unit(data, np.nanmean(y[train], axis=0))),
    )


def shuffled_games(
    angle: ArrayLike, counts: ArrayLike, *, seeds: Iterable[int] = SEEDS
) -> list[Game]:
    """One game for each seed: a random half split, its test bins dealt in random order.

    This imitates independent rounds, as the first chapters assume. It leaks slow fluctuations from
    training into test and destroys the time order that a verdict needs, so it is for teaching.
    The default seeds were picked as typical: for the book's three cells their average gain is near
    the average over seeds 0 to 59.

    Examples
    --------
    >>> from spikebet import datasets
    >>> recording = datasets.head_direction()
    >>> games = shuffled_games(recording.angle, recording.counts[:, [6, 8]], seeds=range(3))
    >>> len(games), games[0].counts.shape
    (3, (5294, 2))
    """
    n_bins, games = predictors.angle(angle)[0].n_rounds, []
    for rng in map(np.random.default_rng, seeds):
        train, test = split(n_bins, shuffle=True, rng=rng)
        games.append(tuning_game(angle, counts, train, rng.permutation(test)))
    return games
