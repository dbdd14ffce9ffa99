"""Is the cell tuned? Look once with :func:`shift_test`, or watch :func:`rotation_game`.

Both cut the test into windows, and ask whether the forecast fits the spikes of each window better
as it lies than when it is rotated. The formulas are in :mod:`spikebet.rotations`.
"Tuned" does not mean that the model beats a baseline: for that use :func:`~spikebet.compare`.

- Fit the forecast on earlier or separate data, and not by k-fold cross-validation.
- Anything locked to the trial counts as tuning, adaptation included.
- A forecast that reads the cell's own past is aligned with it whether or not it is tuned.
"""

import reprlib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet import rotations
from spikebet._arrays import check
from spikebet._arrays.types import Epochs, Seed
from spikebet._inputs.contest import Contest, refuse_if_nothing_scored
from spikebet._inputs.relabel import per_unit
from spikebet.forecasts import Forecast
from spikebet.wealth import first_crossing

WINDOW = 15.0  # seconds
_USE_LABELS = (
    "so there is nothing to rotate. To ask whether the trial's condition matters, give each "
    "trial's total count and its label to spikebet.experiments.label_game."
)


@dataclass(frozen=True, eq=False)
class ShiftTest:
    """The ``p_value`` of :func:`shift_test` for each of ``units``; NaN with no bin to score."""

    p_value: float | NDArray
    units: object


@dataclass(frozen=True, eq=False)
class RotationGame:
    """The result of :func:`rotation_game`. A unit with no bin to score has NaN for its results.

    Attributes
    ----------
    log_wealth, rounds : (window,) or (window, unit) arrays
        Log wealth in nats after each window, and the bin, counting from 1, that ended it. A unit
        with fewer windows keeps its last wealth in the rows left over, where ``rounds`` is NaN.
    p_value, log_e_value : float or (unit,) arrays
        One over the highest wealth so far, which is valid whenever you stop; the last log wealth.
    first_crossing : float or (unit,) array
        The first of ``rounds`` at which wealth was at least ``1 / alpha``; NaN if there is none.
    waiting : int or (unit,) array
        The bins of an unfinished last window, on which no bet has been settled.
    alpha, units
        The level; and the labels of the units, or their positions.
    """

    log_wealth: NDArray[np.float64]
    rounds: NDArray[np.float64]
    p_value: float | NDArray
    log_e_value: float | NDArray
    first_crossing: float | NDArray
    waiting: int | NDArray
    alpha: float
    units: object


def shift_test(
    counts: ArrayLike,
    model: Forecast,
    *,
    window: float = WINDOW,
    bin_size: float | None = None,
    axes: str | None = None,
    epochs: Epochs = None,
    draws: int = 9999,
    rng: Seed = 0,
) -> ShiftTest:
    r"""Test, once, whether a forecast fits the spikes better than it does when shifted in time.

    In each window, :math:`s` is the :func:`~spikebet.rotations.pattern`: the log of the forecast's
    mean, less its straight line, faded at the ends. Rotation :math:`k` scores
    :math:`G_k = \sum_t x_t s_{t-k}`. Every window is rotated at random, and

    .. math:: p = \frac{1 + \#\{\text{draws whose total is at least } \sum G_0\}}{1 + \text{draws}}.

    This is valid if, given the forecast, all rotations of the windows' counts are equally likely.
    Real counts are not circular, so for them it is approximate. Fix the length of the test in
    advance; to watch as data arrive, use :func:`rotation_game`.

    Parameters
    ----------
    counts, model, axes, epochs
        As for :func:`~spikebet.compare`. The model must have a mean. Missing bins are closed up.
    window : float
        Seconds. No window spans two trials or epochs. A trial that fits in one window keeps its
        line, since there a ramp may be the signal. Choose the window without looking at the
        counts; if it is too short for the forecast, a warning names a longer one.
    bin_size : float, optional
        Seconds; also read from timestamps or :meth:`~spikebet.Poisson.from_hz`. With no bin size,
        each trial or epoch, or else the whole test, is one window.
    draws : int
        Random rotations; the p-value is at least ``1 / (1 + draws)``. With one window, or no more
        ways to rotate than this, every way is counted and nothing is drawn.
    rng : int or numpy.random.Generator
        The same seed gives a unit the same p-value, whatever other units are tested with it.

    Examples
    --------
    >>> from spikebet import Poisson, simulate
    >>> mean = 0.2 * np.exp(2 * np.cos(simulate.heading(2000, rng=0)))
    >>> shift_test(simulate.spikes(mean, rng=1), Poisson(mean), bin_size=0.05).p_value
    0.0001
    """
    draws = check.whole(draws, "draws")
    seed = int(np.random.default_rng(rng).integers(2**63))
    contest = Contest(counts, model, model, axes, bin_size)
    p_values = np.full(contest.data.n_units, np.nan)
    for column, unit in _units(contest, window, epochs):
        scores = [row for _, rows in unit.scores() for row in rows]
        p_values[column] = rotations.one_look(scores, draws=draws, rng=seed)
    return ShiftTest(per_unit(p_values), per_unit(contest.data.units))


def rotation_game(
    counts: ArrayLike,
    model: Forecast,
    *,
    window: float = WINDOW,
    bin_size: float | None = None,
    alpha: float = 0.05,
    axes: str | None = None,
    epochs: Epochs = None,
) -> RotationGame:
    r"""Bet, window by window, that the forecast fits best as it lies. You may watch, and stop.

    With the windows and scores :math:`G_k` of :func:`shift_test`, seven bettors are each paid
    :math:`e^{\gamma G_0} / \operatorname{mean}_k e^{\gamma G_k}` a window, with
    :math:`\gamma = 1, 1/2, \dots, 1/64`. Their average wealth ever reaches :math:`1/\alpha` with
    chance at most :math:`\alpha` if, given the window's forecast and all earlier windows, every
    rotation of its counts is equally likely. For real counts that is approximate.

    A short last window waits, so that more data only add rows. But if there are several trials,
    all of one length and no longer than a window, the last is taken to have ended and is played.

    Parameters
    ----------
    counts, model, window, bin_size, axes, epochs
        As for :func:`shift_test`. With no bin size nothing waits, so look only between trials.

    Examples
    --------
    >>> from spikebet import Poisson, simulate
    >>> mean = 0.2 * np.exp(2 * np.cos(simulate.heading(2000, rng=0)))
    >>> game = rotation_game(simulate.spikes(mean, rng=1), Poisson(mean), bin_size=0.05)
    >>> game.log_wealth.shape, game.waiting, game.p_value < 0.001
    ((6,), 200, True)
    """
    alpha = check.alpha(alpha)
    contest = Contest(counts, model, model, axes, bin_size)
    labels, played = contest.data.units, {}
    for column, unit in _units(contest, window, epochs):
        played[column] = unit.play()

    # Row 0 is the start of the game, at a wealth of 1.
    n_rows = max(len(path) for path, _, _ in played.values())
    wealth, rounds = np.full((2, n_rows, len(labels)), np.nan)
    crossing, waiting = np.full(len(labels), np.nan), np.zeros(len(labels), int)
    for column, (path, ends, waiting[column]) in played.items():
        wealth[:, column] = np.pad(path, (0, n_rows - len(path)), mode="edge")
        rounds[: len(ends), column] = ends
        if (row := first_crossing(path, alpha)) > 0:
            crossing[column] = ends[int(row) - 1]
    if n_rows == 1:
        warnings.warn(
            f"no window of {window:g} s has finished, so nothing has been bet yet. If the test is "
            "over, use shift_test or a shorter window.",
            stacklevel=2,
        )
    shown = 0 if len(labels) == 1 else slice(None)
    return RotationGame(
        log_wealth=wealth[1:, shown],
        rounds=rounds[1:, shown],
        p_value=per_unit(np.exp(-wealth.max(axis=0))),
        log_e_value=per_unit(wealth[-1]),
        first_crossing=per_unit(crossing),
        waiting=per_unit(waiting),
        alpha=alpha,
        units=per_unit(labels),
    )


class _Unit(NamedTuple):
    """One unit's scored bins, closed up."""

    counts: NDArray
    mean: NDArray
    rounds: NDArray  # where each bin lay in the data
    lengths: NDArray  # bins in each trial or epoch that has any
    in_trials: bool  # or else the test is one unbroken stretch, cut from a longer life
    size: int | None  # bins in a window; None if each trial or epoch is one

    def edges(self) -> NDArray:
        return rotations.window_edges(self.lengths, self.size or len(self.counts))

    def windows(self) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
        """For each length of window: which have it, their bins, and which are whole trials."""
        edges = self.edges()
        lengths, trial = np.diff(edges), self.lengths.cumsum().searchsorted(edges[1:])
        whole = self.in_trials & (lengths == self.lengths[trial])
        for length in np.unique(lengths):
            which = np.flatnonzero(lengths == length)
            yield which, edges[which, None] + np.arange(length), whole[which]

    def scores(self) -> Iterator[tuple[NDArray, NDArray]]:
        """For each length of window: which have it, and their (window, rotation) scores."""
        for which, bins, whole in self.windows():
            pattern = rotations.pattern(self.mean[bins], keep_line=whole)
            yield which, rotations.scores(self.counts[bins], pattern)

    def variation(self) -> NDArray:
        """The log forecast's sum of squares within windows, before and after they lose lines."""
        squares = np.zeros(2)
        for _, bins, whole in self.windows():
            both = [rotations.log_forecast(self.mean[bins], keep_line=k) for k in (True, whole)]
            squares += np.square(both).sum(axis=1) @ rotations.fade(bins.shape[1])
        return squares

    def stretch(self, size: int) -> float:
        """How many times longer windows must be for their lines to hold at most half of that."""
        if size >= self.lengths.max():
            return np.inf
        before, after = self._replace(size=2 * size).variation()
        return 2 if after >= before / 2 else 2 * self.stretch(2 * size)

    def play(self) -> tuple[NDArray, NDArray, int]:
        """Log wealth and the round, at the start and after each window, and the bins that wait."""
        edges, size, last = self.edges(), self.size, self.lengths[-1]
        paid = np.zeros((len(edges), len(rotations.SHARPNESS)))
        for which, scores in self.scores():
            paid[which + 1] = rotations.log_payoffs(scores)
        # The data may stop in mid-trial. Only a run of equal short trials shows that they do not.
        if size and (last % size or (self.in_trials and last == size)):
            equal = len(self.lengths) > 1 and np.ptp(self.lengths) == 0
            edges = edges if equal and last <= size else edges[:-1]
        ends = np.append(0, self.rounds[edges[1:] - 1] + 1)
        return rotations.log_wealth(paid[: len(edges)]), ends, len(self.counts) - edges[-1]


def _units(contest: Contest, window: float, epochs: Epochs) -> Iterator[tuple[int, _Unit]]:
    """One at a time, each unit that has a bin to score; then a word if they could not be tested."""
    data, size = contest.data, _bins_in_window(window, contest.bin_size)
    starts = data.starts(epochs)
    in_trials = len(starts) > 1 or "trial" in data.roles or epochs is not None
    if 1 < len(starts) == data.n_rounds:
        raise ValueError(f"every trial or epoch of counts is one bin long, {_USE_LABELS}")
    varies, slow = [], {}
    for column, label in enumerate(data.units.tolist()):
        counts, mean, rounds = _scored_bins(contest, column)
        if not len(rounds):
            continue
        lengths = np.diff(rounds.searchsorted(starts), append=len(rounds))
        unit = _Unit(counts, mean, rounds, lengths[lengths > 0], in_trials, size)
        yield column, unit
        before, after = unit.variation()
        within_windows = before > 1e-12 * len(mean)  # by more than rounding
        varies.append((within_windows, np.ptp(mean) > 1e-6 * mean.max()))
        if size and within_windows and after < before / 2:
            slow[label] = window * unit.stretch(size)
    refuse_if_nothing_scored(len(varies))
    if np.any(varies, axis=0).tolist() == [False, True]:
        raise ValueError(f"the forecast is flat within each trial or window, {_USE_LABELS}")
    if slow:
        whose = f" for unit(s) {reprlib.repr(list(slow))}" * (data.n_units > 1)
        longest = max(filter(np.isfinite, slow.values()), default=0)
        advice = f"Use window={longest:g}." if longest else "No longer window would help."
        warnings.warn(
            f"the forecast{whose} is mostly a straight line within windows of {window:g} s. The "
            f"test leaves that line out, so it may miss tuning. {advice}",
            stacklevel=3,
        )


def _scored_bins(contest: Contest, column: int) -> tuple[NDArray, NDArray, NDArray]:
    """One unit's counts and forecast where it has both, and which rounds those are."""
    chunk = contest.read_unit(column)
    (forecast, parameters), kept = chunk.model, chunk.scored
    mean = np.broadcast_to(forecast.expected(*parameters), kept.shape)[kept]
    if not contest.has_spikes or not np.isfinite(mean).all():
        raise ValueError(
            "a test of tuning needs counts, and a model with a mean, such as "
            "Poisson(mean): log-probabilities cannot be moved to other bins."
        )
    return chunk.y[kept], mean, np.flatnonzero(kept)


def _bins_in_window(window: float, bin_size: float | None) -> int | None:
    """None if each trial or epoch is one window."""
    window = check.one_positive(window, "window")
    if bin_size is None:
        if window != WINDOW:
            raise ValueError("window is in seconds, so it needs bin_size, also in seconds")
        return None
    size = round(min(window / bin_size, 2**62))
    if size < 2:
        raise ValueError(
            f"a window of {window:g} s holds fewer than two bins of {bin_size:g} s, so there is "
            "nothing to rotate. Both are in seconds: correct bin_size, or give a longer window."
        )
    return size
