r"""The gain of a round, on which every figure in the package rests.

    gain = log q(y) - log b(y)

is the log of what the model's bet pays when the count is y. Between two Poisson forecasts with
means q and b the factorials cancel, which leaves a reward for each spike and a fee:

    gain = y log(q / b) - (q - b)

Most functions here take a chunk of checked values. Users call ``wealth.log_ratio``.
"""

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays.types import Floats
from spikebet._betting.chunks import each_chunk
from spikebet._inputs.contest import Chunk, Contest, refuse_if_nothing_scored
from spikebet.categorical import Categorical
from spikebet.forecasts import LogProbability, NegativeBinomial, Poisson

UNKNOWN_WORST = 4.0  # nats that one event is taken to cost, where the forecasts do not tell


def _log_ratio(chunk: Chunk, y: Floats) -> Floats:
    (model, q), (baseline, b) = chunk.model, chunk.baseline
    return model.logpmf(y, *q) - baseline.logpmf(y, *b)


def spike_reward(chunk: Chunk) -> Floats:
    """log(q / b) for the two means; NaN where both are 0."""
    q, b = (
        side.log_mean(*given) if isinstance(side, Poisson) else np.log(side.expected(*given))
        for side, given in (chunk.model, chunk.baseline)
    )
    return q - b


def gain(chunk: Chunk, reward: Floats | None = None) -> Floats:
    """The gain in each bin, in nats: 0 where missing, NaN where both sides ruled the count out."""
    (model, q), (baseline, b) = chunk.model, chunk.baseline
    if isinstance(model, Poisson) and isinstance(baseline, Poisson):
        nats = chunk.y * (spike_reward(chunk) if reward is None else reward)
        if np.isnan(nats.min()):
            nats[chunk.y == 0] = 0.0  # an infinite reward that was not collected
        nats -= model.expected(*q)
        nats += baseline.expected(*b)
    else:
        nats = _log_ratio(chunk, chunk.y)
    if chunk.missing is not None:
        nats[chunk.missing] = 0.0
    return nats


def gain_and_extremes(chunk: Chunk) -> tuple[Floats, Floats, Floats]:
    """The gain, and the least and the most that one event could have gained, which set R."""
    nats, least, most = _one_event(chunk)
    # These allow every count, so they can be spared the check below.
    plain = Poisson | NegativeBinomial | Categorical | LogProbability
    if all(isinstance(side.forecast, plain) for side in (chunk.model, chunk.baseline)):
        return nats, least, most
    if not chunk.outcomes.whole or chunk.outcomes.high == 1:
        return nats, least, most
    # A distribution may stop short of counts that its opponent allows.
    q, b = (side.support(*given) for side, given in (chunk.model, chunk.baseline))
    low_q, low_b = np.maximum(q[0], chunk.outcomes.low), np.maximum(b[0], chunk.outcomes.low)
    least = np.where((low_q > low_b) | (q[1] < b[1]), -np.inf, least)
    return nats, least, np.where((low_b > low_q) | (b[1] < q[1]), np.inf, most)


def _one_event(chunk: Chunk) -> tuple[Floats, Floats, Floats]:
    sides = chunk.model.forecast, chunk.baseline.forecast
    if not all(side.knows_every_outcome for side in sides) or chunk.outcomes.low < 0:
        nats = gain(chunk)  # log-probabilities or densities: the extremes are unknown
        least = np.where(nats == -np.inf, nats, -UNKNOWN_WORST)
        return nats, least, np.where(nats == np.inf, nats, UNKNOWN_WORST)
    if isinstance(sides[0], Categorical) or chunk.outcomes.high == 1:
        n_outcomes = len(chunk.model.parameters) if isinstance(sides[0], Categorical) else 2
        least = most = np.full((1, 1), np.nan)
        for outcome in range(n_outcomes):  # classes, or yes and no: try them all
            nats = _log_ratio(chunk, np.full((1, 1), float(outcome)))
            least, most = np.fmin(least, nats), np.fmax(most, nats)
        return gain(chunk), least, most
    reward = spike_reward(chunk)  # counts: the event is one spike
    return gain(chunk, reward), reward, reward


def total_gain(chunk: Chunk) -> Floats:
    """Each unit's sum of :func:`gain`. For Poisson forecasts it is quicker to sum term by term."""
    sides = [(f, given) for f, given in (chunk.model, chunk.baseline) if isinstance(f, Poisson)]
    if chunk.missing is None and len(sides) == 2:
        model, baseline = (
            np.einsum("tu,tu->u", chunk.y, side.log_mean(*given))
            - total(chunk, side.expected(*given))
            for side, given in sides
        )
        if not np.isnan(nats := model - baseline).any():  # a NaN may be only 0 log 0
            return nats
    return total(chunk, gain(chunk))


def total(chunk: Chunk, values: Floats) -> Floats:
    """Each unit's sum over the bins that are scored."""
    if chunk.missing is not None:
        values = np.where(chunk.missing, 0, values)
    repeats = len(chunk.y) if len(values) == 1 else 1  # a constant has one row
    return np.broadcast_to(np.einsum("tu->u", values) * repeats, chunk.y.shape[1])


def all_gains(contest: Contest) -> tuple[Floats, NDArray[np.bool_]]:
    """The gain as (round, unit), and which bins are missing; their gain is 0."""
    gains = np.empty((contest.data.n_rounds, contest.data.n_units), order="F")
    missing = np.zeros_like(gains, bool)
    for rounds, units, (nats, gaps) in each_chunk(contest, lambda c: (gain(c), c.missing)):
        gains[rounds, units], missing[rounds, units] = nats, False if gaps is None else gaps
    refuse_if_nothing_scored(not missing.all())
    return gains, missing


def wealth_path(contest: Contest, fraction: float = 1.0) -> Floats:
    """Log wealth as (round, unit)."""
    contest.data.in_time_order()
    gains, missing = all_gains(contest)
    with np.errstate(all="ignore"):
        if fraction == 0:
            gains[:] = 0.0
        elif fraction != 1:
            moved = gains != 0  # an even round stays exactly even
            gains[moved] = np.logaddexp(np.log1p(-fraction), np.log(fraction) + gains[moved])
        path = np.cumsum(gains, axis=0, out=gains)
    path[:, missing.all(axis=0)] = np.nan
    return path
