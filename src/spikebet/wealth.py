"""The wealth of a model that bets against a baseline, and the time it takes to grow."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import Floats, as_array
from spikebet._checks import check_alpha, check_positive, check_probability
from spikebet._game import Game
from spikebet._threads import in_parallel


def _gains(game: Game, if_missing: float) -> tuple[Floats, Floats]:
    """The gain as (round, unit), and the number of bins scored for each unit."""
    gain = np.empty((game.n_rounds, game.n_units))
    bins = np.full(game.n_units, float(game.n_rounds))
    for units in game.strips():

        def fill(span: slice, units: slice = units) -> Any:
            dropped: Any = 0
            for rounds in game.rounds(units, span):
                chunk = game.read(rounds, units)
                gain[rounds, units] = chunk.gain()
                if chunk.missing is not None:
                    gain[rounds, units][chunk.missing] = if_missing
                    dropped += chunk.missing.sum(axis=0)
            return dropped

        bins[units] -= sum(in_parallel(fill, game.spans(units, game.n_rounds)))
    game.refuse_if_nothing_scored(bins)
    return gain, bins


def log_ratio(counts: Any, model: Any, baseline: Any, *, axes: str | None = None) -> Floats:
    r"""The gain in each bin, :math:`\log q(x_t) - \log b(x_t)`, in nats.

    Parameters
    ----------
    counts, model, baseline, axes
        As for :func:`~spikebet.compare`.

    Returns
    -------
    ndarray
        In the shape of ``counts``. NaN where a bin is missing, and where both sides gave its
        count probability 0.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> log_ratio([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)).round(3)
    array([0.5  , 0.   , 1.079])
    """
    game = Game(counts, model, baseline, axes)
    return game.layout.restore(_gains(game, np.nan)[0])


def log_wealth(
    counts: Any, model: Any, baseline: Any, *, axes: str | None = None, fraction: float = 1.0
) -> Floats:
    r"""Log wealth after each round, in nats, from a wealth of 1.

    .. math:: \log W_t = \sum_{s \le t} \log\left(1 - f + f\, \frac{q(x_s)}{b(x_s)}\right)

    Parameters
    ----------
    counts, model, baseline, axes
        As for :func:`~spikebet.compare`.
    fraction : float
        The share :math:`f` of wealth staked in each round. Below 1 the bettor is never ruined.

    Returns
    -------
    ndarray
        ``(round,)``, or ``(round, unit)`` if ``counts`` has a unit axis; trials follow one another.
        A missing bin leaves wealth as it was. Wealth is NaN once both sides have ruled out what
        happened, and for a unit with no bin to score.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> log_wealth([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)).round(3)
    array([0.5  , 0.5  , 1.579])
    """
    fraction = check_probability(fraction, "fraction")
    return _path(Game(counts, model, baseline, axes), fraction)


def _path(game: Game, fraction: float = 1.0) -> Floats:
    gain, bins = _gains(game, 0.0)
    with np.errstate(all="ignore"):
        if fraction == 0:
            gain[:] = 0.0
        elif fraction != 1:
            moved = gain != 0  # an even round stays exactly even
            gain[moved] = np.logaddexp(np.log1p(-fraction), np.log(fraction) + gain[moved])
        path = np.cumsum(gain, axis=0, out=gain)
    path[:, bins == 0] = np.nan
    return path if "unit" in game.layout.roles else path[:, 0]


def _crossing_level(alpha: float) -> float:
    """log(1 / alpha), less a hair, so that a sum of logs that should equal it does reach it."""
    return -np.log(check_alpha(alpha)) * (1 - 1e-12)


def first_crossing(log_wealth: ArrayLike, alpha: float = 0.05) -> Any:
    r"""The first round, counting from 1, with :math:`W_t \ge 1 / \alpha`; NaN if there is none.

    A crossing is evidence against the baseline being exactly right. It does not show that the
    model is better: for that, read the verdict of :func:`~spikebet.compare`.

    Parameters
    ----------
    log_wealth : array_like
        In nats, with rounds along the first axis.
    alpha : float
        The level.

    Examples
    --------
    >>> float(first_crossing(np.log([0.5, 2, 6, 24, 2.4])))
    4.0
    """
    path = as_array(log_wealth, "log_wealth").floats()
    if path.ndim == 0 or len(path) == 0:
        raise ValueError("log_wealth must hold one value for each round, and at least one round")
    reached = path >= _crossing_level(alpha)
    return np.where(reached.any(axis=0), reached.argmax(axis=0) + 1, np.nan)[()]


def time_to_significance(nats_per_bin: ArrayLike, bin_size: float, alpha: float = 0.05) -> Any:
    r"""Seconds for wealth to reach :math:`1/\alpha`, :math:`\Delta \log(1/\alpha) / L`.

    It is infinite unless the rate is positive. Real paths overshoot, so take longer on average.

    Parameters
    ----------
    nats_per_bin : array_like
        The growth rate :math:`L`.
    bin_size : float
        :math:`\Delta`, in seconds.
    alpha : float
        The level.

    Examples
    --------
    >>> time_to_significance(np.array([1.8, 0.02, -0.1]) * np.log(2), 0.05).round(2)
    array([ 0.12, 10.8 ,   inf])
    """
    rate = as_array(nats_per_bin, "nats_per_bin").floats()
    needed = -np.log(check_alpha(alpha)) * check_positive(bin_size, "bin_size")
    with np.errstate(divide="ignore", over="ignore"):
        return np.where(rate <= 0, np.inf, needed / rate)[()]


def doubling_time(nats_per_bin: ArrayLike, bin_size: float) -> Any:
    r"""Seconds for wealth to double, :math:`\Delta \log 2 / L`; infinite unless :math:`L > 0`.

    Parameters
    ----------
    nats_per_bin : array_like
        The growth rate :math:`L`.
    bin_size : float
        :math:`\Delta`, in seconds.

    Examples
    --------
    >>> round(float(doubling_time(0.02 * np.log(2), 0.05)), 6)
    2.5
    """
    return time_to_significance(nats_per_bin, bin_size, alpha=0.5)
