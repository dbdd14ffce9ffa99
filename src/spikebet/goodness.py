"""Is the model right? Here the model sets the prices, and we bet against it.

First turn the data into numbers that are uniform if the model is right, with :func:`transform` or
:func:`interval_transform`. Then bet that they are not. A wealth of :math:`1/\\alpha` rejects the
model at level :math:`\\alpha`. A bet that fails does not show that the model is right.
Every function reads its arrays, and ``axes``, as :func:`~spikebet.compare` does.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, gammaincc, xlog1py

from spikebet._arrays import allowed, check
from spikebet._arrays.types import Floats, Seed
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest, refuse_if_nothing_scored
from spikebet._inputs.data import Data
from spikebet.forecasts import Bernoulli, Forecast, NegativeBinomial, Poisson

_UNIFORM = allowed.Allowed(
    "between 0 and 1", 0.0, 1.0, if_high="Pass the result of transform or interval_transform."
)
_GAIN = allowed.Allowed("below infinity", low=-np.inf, if_high="Was an outcome priced at 0?")
_MOST_SECTIONS = 1000


def _read(counts: ArrayLike, model: Forecast, axes: str | None) -> tuple[Data, Floats, list]:
    """The data; the counts as (round, unit), NaN where anything is missing; the parameters."""
    contest = Contest(counts, model, model, axes)
    data = contest.data.in_time_order()
    chunk = contest.read(slice(0, data.n_rounds), slice(0, data.n_units))
    refuse_if_nothing_scored(chunk.scored)
    return data, np.where(chunk.scored, chunk.y, np.nan), chunk.model.parameters


def _draws(rng: Seed, shape: tuple[int, ...]) -> Floats:
    # A child stream: counts simulated from the same seed would otherwise share these very draws.
    return np.random.default_rng(rng).spawn(1)[0].random(shape)


def _chance_below(x: Floats, model: Forecast, parameters: list[Floats]) -> Floats:
    """The model's chance of a count less than ``x``."""
    mean = model.expected(*parameters)
    if isinstance(model, Bernoulli):
        below = np.where(x > 1, 1, 1 - mean)
    elif isinstance(model, Poisson):
        below = gammaincc(x, mean)
    else:
        below = 1 - betainc(x, parameters[1], mean / (mean + parameters[1]))
    return np.where(x == 0, 0, below)


def transform(
    counts: ArrayLike, model: Forecast, *, axes: str | None = None, rng: Seed = None
) -> Floats:
    r"""The randomised probability integral transform of each count.

    .. math:: U_t = \sum_{x < X_t} q_t(x) + V_t \, q_t(X_t)

    Each :math:`V_t` is a fresh uniform draw. If the model is right given the past, the
    :math:`U_t` are independent and uniform between 0 and 1. They are returned in the shape and the
    container of ``counts``, with NaN where a bin is missing.

    Parameters
    ----------
    model : Poisson, NegativeBinomial or Bernoulli
        Made without seeing the count that it forecasts, or later ones.
    rng : int or numpy.random.Generator, optional
        By default every call draws afresh. For a result that repeats, pass one Generator to all
        calls. Choose it before you look: trying again until a run rejects is not a fair bet.

    Examples
    --------
    >>> transform([0, 1, 4], Poisson(1.0), rng=0).round(2)
    array([0.35, 0.48, 0.99])
    """
    if not isinstance(model, Poisson | NegativeBinomial | Bernoulli):
        raise TypeError(
            "model must be Poisson(mean), NegativeBinomial(mean, shape) or Bernoulli(p)"
        )
    data, x, parameters = _read(counts, model, axes)
    low, high = (_chance_below(edge, model, parameters) for edge in (x, x + 1))
    u = low + _draws(rng, x.shape) * (high - low)
    return relabel.as_data(data, np.where(np.isnan(x), np.nan, u))


def interval_transform(
    counts: ArrayLike, model: Bernoulli, *, axes: str | None = None, rng: Seed = None
) -> Floats:
    r"""The transform of the wait for each spike: time rescaling, exact for bins of any size.

    .. math:: U = 1 - (1 - V q_k) \prod_{j < k} (1 - q_j)

    The bins are numbered from the last spike, and the next falls in bin :math:`k`. If the model
    is right, the :math:`U` are independent and uniform, and the rescaled intervals
    :math:`-\log(1 - U)` are exponential with mean 1.

    The first wait runs from the first bin. A wait pauses at a missing bin and carries on into the
    next trial, since dropping the waits that a trial cuts short would favour short ones. Only the
    last, unfinished wait is left out. Ville's bound survives that, but the final wealth of a bet
    is then not exactly an e-value.

    ``model`` gives the chance of a spike in each bin, given the past, and ``rng`` is as for
    :func:`transform`. The result has :math:`U` in each bin with a spike, and NaN elsewhere.

    Examples
    --------
    >>> interval_transform([0, 0, 1, 1, 0], Bernoulli(0.5), rng=0).round(2)
    array([ nan,  nan, 0.84, 0.06,  nan])
    """
    if not isinstance(model, Bernoulli):
        raise TypeError(
            "model must be Bernoulli(p), on bins that hold one spike at most. For a Poisson mean, "
            "pass counts > 0 and Bernoulli(1 - exp(-mean)), or use transform."
        )
    data, x, (q,) = _read(counts, model, axes)
    # The share of each bin that passed in silence: all of it, or up to a random point.
    silent = np.where(x == 1, _draws(rng, x.shape), 1)
    with np.errstate(divide="ignore"):
        log_silence = np.where(np.isnan(x), 0, np.log1p(-silent * q))
    u = np.full(x.shape, np.nan)
    for unit in range(data.n_units):
        (spikes,) = np.nonzero(x[:, unit] == 1)
        if spikes.size:
            starts = np.append(0, spikes[:-1] + 1)
            waits = np.add.reduceat(log_silence[: spikes[-1] + 1, unit], starts)
            u[spikes, unit] = -np.expm1(waits)
    return relabel.as_data(data, u)


def shape_gains(u: ArrayLike, *, sections: int = 10, axes: str | None = None) -> Floats:
    r"""The gain in each round, in nats, of a bettor who learns the histogram of the transforms.

    Cut the range from 0 to 1 into :math:`m` equal ``sections``. If :math:`k` of the :math:`n`
    earlier transforms fell in the same section as this one, she is paid

    .. math:: m \, \frac{k + 1/2}{n + m/2}

    Parameters
    ----------
    u : array_like
        From :func:`transform` or :func:`interval_transform`. NaN is no round, and gives NaN, so
        log wealth is ``numpy.nancumsum`` of the result.
    sections : int
        From 2 to 1,000. Each after the first costs about :math:`\tfrac12 \log T` nats to learn.

    Examples
    --------
    >>> np.exp(shape_gains([0.9, 0.8, 0.1], sections=2))
    array([1.        , 1.5       , 0.33333333])
    """
    if (sections := check.whole(sections, "sections", 2)) > _MOST_SECTIONS:
        raise ValueError(f"sections must be at most {_MOST_SECTIONS:,}, not {sections:,}.")
    data = Data(u, "u", _UNIFORM, axes).in_time_order()
    section = np.minimum(data.whole() * sections // 1, sections - 1)
    same = np.full(section.shape, np.nan)
    for which in range(sections):
        here = section == which
        same[here] = here.cumsum(axis=0)[here] - 1
    earlier = np.cumsum(~np.isnan(section), axis=0) - 1
    return relabel.as_data(data, np.log(sections * (same + 0.5) / (earlier + sections / 2)))


def speed_gains(u: ArrayLike, speed: float, *, axes: str | None = None) -> Floats:
    r"""The gain in each round, in nats, of a bet that the cell fires ``speed`` times as fast.

    With :math:`\theta` for the speed, the payoff is :math:`\theta (1 - U)^{\theta - 1}`. A speed
    below 1 bets on longer waits than the model expects, and above 1 on shorter ones. ``u`` comes
    from :func:`interval_transform`; NaN is no round, and gives NaN.

    Examples
    --------
    >>> np.exp(speed_gains([0.0, 0.5, 0.75], 2))
    array([2. , 1. , 0.5])
    """
    speed = check.one_positive(speed, "speed")
    data = Data(u, "u", _UNIFORM, axes).in_time_order()
    # A very long wait rounds to 1. Step back, so that rounding cannot pay an infinite sum.
    below_one = np.minimum(data.whole(), np.nextafter(1, 0))
    return relabel.as_data(data, np.log(speed) + xlog1py(speed - 1, -below_one))


def fresh_starts(gains: ArrayLike, *, axes: str | None = None) -> Floats:
    r"""Log of the total wealth when a new bettor joins with 1 in every round (Shiryaev–Roberts).

    .. math:: R_t = (R_{t-1} + 1) \, e^{\ell_t} , \qquad R_0 = 0

    Raise an alarm when :math:`R_t \ge A`. If every bet is fair, the chance of an alarm within
    :math:`t` rounds is at most :math:`t/A`, and the mean wait for one is at least :math:`A`
    rounds. This is not a wealth that started at 1, so reaching 20 means nothing.

    The ``gains`` :math:`\ell_t` are in nats, as from :func:`speed_gains`. NaN is no round: nobody
    joins, and the total stays as it was. Before the first round the result is minus infinity.

    Examples
    --------
    >>> np.exp(fresh_starts(np.log([0.5, 2, np.nan, 2])))
    array([0.5, 3. , 3. , 8. ])
    """
    data = Data(gains, "gains", _GAIN, axes).in_time_order()
    totals = np.empty((data.n_rounds, data.n_units))
    total = np.full(data.n_units, -np.inf)
    for t, gain in enumerate(data.whole()):
        totals[t] = total = np.where(np.isnan(gain), total, np.logaddexp(total, 0) + gain)
    return relabel.by_round(data, totals)
