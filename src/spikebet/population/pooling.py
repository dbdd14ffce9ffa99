"""Does the model predict the population better, taken as a whole?"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays.types import Epochs, Floats
from spikebet._betting.chunks import each_chunk
from spikebet._betting.gain import gain_and_extremes
from spikebet._inputs.contest import Chunk, Contest
from spikebet._inputs.distributions import ForecastLike
from spikebet._report.words import spike_totals
from spikebet.comparison import compare
from spikebet.comparison.tally import Tally, play
from spikebet.forecasts import Bernoulli, Poisson
from spikebet.result import Comparison
from spikebet.validation import HeldOut


def _over_units(chunk: Chunk) -> Floats:
    """Each round's gain; the least and the most, were all to go one way; and its scored units."""
    gain, least, most = gain_and_extremes(chunk)
    parts = gain, np.fmin(least, 0), np.fmax(most, 0), 1
    return np.array([np.where(chunk.scored, part, 0).sum(axis=1) for part in parts])


def _by_round(contest: Contest) -> tuple[list[Floats], NDArray[np.bool_]]:
    """The population as one unit: its gains and their extremes, and the rounds that are scored."""
    sums = np.zeros((4, contest.data.n_rounds, 1))
    with np.errstate(invalid="ignore"):  # each side may have been ruined by a different unit
        for rounds, _, part in each_chunk(contest, _over_units):
            sums[:, rounds, 0] += part
    return list(sums[:3]), sums[3] > 0


def pooled(
    counts: ArrayLike,
    model: ForecastLike | HeldOut,
    baseline: ForecastLike = None,
    *,
    bin_size: float | None = None,
    alpha: float | None = None,
    axes: str | None = None,
    epochs: Epochs = None,
    block: int | None = None,
) -> Comparison:
    """Add up the units' gains in each bin, and play one block bet on the sums.

    The units may depend on one another in any way, so long as the sums meet the conditions of
    :func:`~spikebet.verdict.block_bet`. Units can fire together, so the worst cost :math:`R` is
    the largest sum of their costs in one bin. Each unit counts in the bins where it is scored.

    Parameters
    ----------
    counts, model, baseline, bin_size, alpha, axes, epochs, block
        As for :func:`~spikebet.compare`. In place of the two forecasts you may give the result of
        :func:`~spikebet.cross_validate`, with the same counts. Its axes, epochs, bin size and
        ``alpha`` then carry over; otherwise ``alpha`` is 0.05 by default.

    Examples
    --------
    >>> from spikebet import Poisson, simulate
    >>> mean = 0.5 + 0.05 * np.sin(np.arange(4000))[:, None] * np.ones(25)
    >>> result = pooled(simulate.spikes(mean, rng=0), Poisson(mean), Poisson(0.5))
    >>> result.verdict, int(np.sum(result.by_unit.verdict == "model"))
    ('model', 0)
    """
    if isinstance(model, HeldOut) and baseline is None:
        known, epochs = model.result, model.starts if epochs is None else epochs
        family = Bernoulli if known.outcomes == "binary" else Poisson
        sides = family(model.model), family(model.baseline)
        contest = Contest(counts, *sides, axes or model.axes, bin_size or known.bin_size)
        alpha = known.alpha if alpha is None else alpha
        each = play(contest, epochs=epochs, alpha=alpha, block=block)
        if not np.isclose(np.nansum(each.log_ratio), np.nansum(known.log_ratio), equal_nan=True):
            raise ValueError("counts are not those that cross_validate was given. Pass the same.")
        # Bins that served only for training are neither scored nor dropped.
        dropped = each.dropped - contest.data.n_rounds + np.max(known.bins + known.dropped)
        each = replace(each, dropped=dropped, method=known.method, caveat=known.caveat)
    else:
        alpha = 0.05 if alpha is None else alpha
        options: dict[str, Any] = {"alpha": alpha, "axes": axes, "epochs": epochs, "block": block}
        each = compare(counts, model, baseline, bin_size=bin_size, **options)
        contest = Contest(counts, model, baseline, axes, bin_size)
    per_bin, scored = _by_round(contest)
    lengths = np.add.reduceat(scored, contest.data.starts(epochs), dtype=int)
    tally = Tally(np.array(["pooled"]), lengths, block, alpha)
    tally.add(per_bin, ~scored)
    tally.spikes[:, 0] = spike_totals(each)
    dropped = int(np.max(each.bins + each.dropped) - scored.sum())
    whole = replace(tally.result(contest), method=each.method, caveat=each.caveat)
    return replace(whole, dropped=dropped, by_unit=each)
