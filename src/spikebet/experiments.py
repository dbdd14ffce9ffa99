"""Did the stimulus matter? If you drew the conditions at random, the bet on labels is exact."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet import rotations, wealth
from spikebet._arrays import check
from spikebet._betting.chunks import THREADS
from spikebet._inputs import trials
from spikebet._inputs.predictors import one_column

EXTRA_TRIALS = 2  # at the overall mean, with which every condition starts
EVEN_SHARE = 0.1  # of the adaptive odds, so that no condition is ever ruled out


@dataclass(frozen=True, eq=False)
class LabelGame:
    """The result of :func:`label_game`. With several units, the last axis runs over them."""

    log_wealth: NDArray  #: In nats, after each trial.
    p_value: float | NDArray  #: One over the highest wealth so far; valid whenever you stop.
    first_crossing: float | NDArray  #: The trial, from 1, at which wealth reached 1/alpha, or NaN.
    alpha: float
    units: NDArray  #: The labels of the units, or their positions.
    valid: bool = True  #: False if the labels plainly were not drawn with the odds that were given.

    def sentence(self) -> str:
        """The result in words."""
        if not self.valid:
            return "The labels do not fit the odds that were given, so the bet shows nothing."
        game, goal = f"In {len(self.log_wealth):,} trials, wealth", f"{1 / self.alpha:g}"
        if len(self.units) > 1:
            found = f"{np.isfinite(self.first_crossing).sum()} of {len(self.units)} units"
            return f"{game} reached {goal} for {found}, with no allowance for testing so many."
        p = f"(anytime p = {max(self.p_value, 1e-300):.2g})"
        if np.isnan(self.first_crossing):
            return f"{game} did not reach {goal} {p}. That does not rule out an effect."
        return f"{game} reached {goal} at trial {self.first_crossing:.0f} {p}. The label mattered."


def label_game(
    responses: ArrayLike,
    labels: ArrayLike,
    *,
    odds: trials.Odds = None,
    block: ArrayLike | None = None,
    alpha: float = 0.05,
) -> LabelGame:
    """See each trial's response, and bet on its label. You may watch, and stop when you like.

    ``responses`` is (trial,) or (trial, unit), in the order run; no bet is made on a NaN.
    ``odds`` is required: the chances with which ``labels`` were drawn, as a dict by label, a list
    of such dicts, or a table with a row for each trial. ``"shuffled"`` says that a whole list was
    played in random order, or each ``block`` of it: give their length, or each trial's block.

    Examples
    --------
    >>> label_game([7, 2, 8, 6, 1], [1, 0, 1, 1, 0], odds={0: 0.5, 1: 0.5}).log_wealth.round(2)
    array([0.  , 0.05, 0.15, 0.18, 0.35])
    """
    alpha = check.alpha(alpha)
    data, drawn = trials.read_trials(responses, labels)
    shown, prices = trials.read_odds(odds, block, drawn, data)

    def play(some: NDArray) -> NDArray:
        scores = _scores(some, shown, prices.shape[1])
        paid = rotations.log_payoffs(scores, real=shown[:, None], odds=prices[:, None].copy("F"))
        return rotations.log_wealth(paid)

    width = 1 + 2**17 // prices.size  # a few units at a time, to bound the memory
    with ThreadPoolExecutor(THREADS) as pool:
        paths = list(pool.map(play, np.hsplit(data.whole(), range(width, data.n_units, width))))
    path = np.hstack(paths) if data.n_units > 1 else paths[0][:, 0]
    p_value = np.exp(-path.max(axis=0, initial=0))
    crossing, valid = wealth.first_crossing(path, alpha), trials.fit_the_odds(shown, prices)
    return LabelGame(path, p_value, crossing, alpha, data.units, valid)


def next_odds(responses: ArrayLike, labels: ArrayLike, conditions: Iterable) -> dict:
    """The odds of each condition for the next trial, steered by one unit's responses so far.

    Nine tenths follow each condition's chance of having the highest or the lowest mean, and a
    tenth is spread evenly. Keep each trial's odds for :func:`label_game`.

    Examples
    --------
    >>> round(next_odds([1, 5, 9, 1, 5, 9], list("abcabc"), ["a", "b", "c"])["b"], 2)
    0.2
    """
    if len(names := list(dict.fromkeys(conditions))) < 2:
        raise ValueError(f"conditions must list two or more labels, not {conditions!r}")
    if np.size(responses) == np.size(labels) == 0:
        return dict.fromkeys(names, 1 / len(names))
    data, drawn = trials.read_trials(responses, labels)
    shown, x = trials.positions(drawn, names, "conditions"), np.ma.masked_invalid(one_column(data))
    seen = np.bincount(shown, ~x.mask, len(names)) + EXTRA_TRIALS
    means = np.bincount(shown, ((x - x.mean()) / x.std()).filled(0), len(names)) / seen
    plausible = np.random.default_rng(0).normal(means, seen**-0.5, (2000, len(names)))
    extreme = np.bincount(np.append(plausible.argmax(1), plausible.argmin(1)), minlength=len(names))
    chances = EVEN_SHARE / len(names) + (1 - EVEN_SHARE) * extreme / extreme.sum()
    return dict(zip(names, chances.tolist(), strict=True))


def _scores(responses: NDArray, shown: NDArray, n_conditions: int) -> NDArray:
    """Minus half the squared distance, in SDs, from each mean, as (trial, unit, condition)."""
    known = ~np.isnan(x := responses.T.copy())  # trials go last, where running sums are fastest
    first = np.take_along_axis(x, known.argmax(axis=-1)[:, None], axis=-1)
    x = np.where(known, x - first, 0)  # so that a large offset cannot swamp the variance
    # The bettor sees this trial's response but not its label, so only these two may include it.
    overall, square = np.cumsum([x, x**2], axis=-1) / np.maximum(known.cumsum(axis=-1), 1)
    under = known & (shown == np.arange(n_conditions)[:, None, None])
    total, seen = (np.cumsum(each, axis=-1) - each for each in (under * x, under))
    means = (total + EXTRA_TRIALS * overall) / (seen + EXTRA_TRIALS)
    variance = np.where(known & (square > overall**2), square - overall**2, np.inf)
    return ((x - means) ** 2 / (-2 * variance)).T
