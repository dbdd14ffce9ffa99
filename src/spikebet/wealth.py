"""The wealth of a model that bets against a baseline, and the time it takes to grow.

``counts``, ``model``, ``baseline`` and ``axes`` are as for :func:`~spikebet.compare`.
"""

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import check
from spikebet._arrays.containers import without
from spikebet._arrays.types import Labelled, PerUnit
from spikebet._betting.gain import all_gains, wealth_path
from spikebet._betting.sums import first_round, reaches
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest
from spikebet._inputs.distributions import ForecastLike
from spikebet._inputs.formulas import by_label
from spikebet._inputs.paths import read_path


def log_ratio(
    counts: ArrayLike, model: ForecastLike, baseline: ForecastLike, *, axes: str | None = None
) -> Labelled:
    r"""The gain in each bin, :math:`\log q(x_t) - \log b(x_t)`, in nats.

    The result has the shape and the container of ``counts``. It is NaN where a bin is missing, and
    where both sides gave its count probability 0.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> log_ratio([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)).round(3)
    array([0.5  , 0.   , 1.079])
    """
    contest = Contest(counts, model, baseline, axes)
    gains, missing = all_gains(contest)
    gains[missing] = np.nan
    return relabel.as_data(contest.data, gains)


def log_wealth(
    counts: ArrayLike,
    model: ForecastLike,
    baseline: ForecastLike,
    *,
    axes: str | None = None,
    fraction: float = 1.0,
) -> Labelled:
    r"""Log wealth after each round, in nats, from a wealth of 1.

    .. math:: \log W_t = \sum_{s \le t} \log\left(1 - f + f\, \frac{q(x_s)}{b(x_s)}\right)

    The ``fraction`` :math:`f` of wealth is staked in each round. Below 1 the bettor is never
    ruined.

    Returns
    -------
    array, labelled if ``counts`` is
        ``(round,)``, or ``(round, unit)`` if ``counts`` has a unit axis; trials follow one another.
        A missing bin leaves wealth as it was. Wealth is NaN once both sides have ruled out what
        happened, and for a unit with no bin to score.

    Examples
    --------
    >>> from spikebet import Poisson
    >>> log_wealth([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1)).round(3)
    array([0.5  , 0.5  , 1.579])
    """
    fraction = check.probability(check.one_number(fraction, "fraction"), "fraction")
    contest = Contest(counts, model, baseline, axes)
    return relabel.by_round(contest.data, wealth_path(contest, fraction))


def first_crossing(log_wealth: ArrayLike, alpha: float = 0.05) -> PerUnit:
    r"""The first round, counting from 1, with :math:`W_t \ge 1 / \alpha`; NaN if there is none.

    A crossing is evidence against the baseline being exactly right. It does not show that the
    model is better: for that, read the verdict of :func:`~spikebet.compare`. ``log_wealth`` is in
    nats, with rounds along the first axis.

    Examples
    --------
    >>> float(first_crossing(np.log([0.5, 2, 6, 24, 2.4])))
    4.0
    """
    path = read_path(log_wealth, "log_wealth")
    return without(path, 0, first_round(reaches(path.floats(), check.level(alpha)))[()])


@by_label()
def time_to_significance(nats_per_bin: ArrayLike, bin_size: float, alpha: float = 0.05) -> PerUnit:
    r"""Seconds for wealth to reach :math:`1/\alpha`, :math:`\Delta \log(1/\alpha) / L`.

    :math:`L` is ``nats_per_bin``, and :math:`\Delta` is ``bin_size``, in seconds. The time is
    infinite unless :math:`L` is positive. Real paths overshoot, so take longer on average.

    Examples
    --------
    >>> time_to_significance(np.array([1.8, 0.02, -0.1]) * np.log(2), 0.05).round(2)
    array([ 0.12, 10.8 ,   inf])
    """
    rate = np.asarray(nats_per_bin)
    needed = -np.log(check.level(alpha)) * check.positive(bin_size, "bin_size")
    with np.errstate(divide="ignore", over="ignore"):
        return np.where(rate <= 0, np.inf, needed / rate)[()]


def doubling_time(nats_per_bin: ArrayLike, bin_size: float) -> PerUnit:
    r"""Seconds for wealth to double, :math:`\Delta \log 2 / L`, as in :func:`time_to_significance`.

    Examples
    --------
    >>> round(float(doubling_time(0.02 * np.log(2), 0.05)), 6)
    2.5
    """
    return time_to_significance(nats_per_bin, bin_size, alpha=0.5)
