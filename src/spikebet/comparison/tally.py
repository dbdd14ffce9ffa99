"""Play a contest from its first round to its last, and keep only the totals."""

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Epochs, Floats
from spikebet._betting.bet import block_edges
from spikebet._betting.chunks import each_chunk
from spikebet._betting.gain import gain_and_extremes, total
from spikebet._betting.sums import ALL, BlockTotals, first_round, reaches
from spikebet._inputs.contest import Chunk, Contest, refuse_if_nothing_scored
from spikebet._inputs.relabel import per_unit
from spikebet.result import Comparison
from spikebet.verdict import BlockBet


class Tally:
    """All that is kept of the data. ``lengths`` is the scored bins in each trial."""

    def __init__(self, units: NDArray, lengths: NDArray, block: int | None, alpha: float) -> None:
        self._units, n_units = units, len(units)
        self._alpha = check.alpha(alpha)
        # For each block: the total gain, and the least and the most that one event could gain.
        self.blocks = BlockTotals(block_edges(lengths, block), n_units, [np.add, np.fmin, np.fmax])
        self.log_wealth, self.ruled_out = np.zeros(n_units), np.zeros(n_units, int)
        self.first_crossing, self.first_ruled_out = np.full((2, n_units), np.nan)
        self.spikes = np.zeros((3, n_units))  # observed, and predicted by each side

    @np.errstate(invalid="ignore")  # both sides may have been ruined
    def add(
        self, per_bin: list[Floats], missing: NDArray | None, played: int = 0, units: slice = ALL
    ) -> None:
        """Take the next rounds' gains and extremes into both bets.

        The blocks serve the verdict. Plain wealth, staked bin by bin, serves the first crossing.
        """
        self.blocks.add(per_bin, missing, units)
        gains = per_bin[0]
        wealth, crossing = self.log_wealth[units], self.first_crossing[units]  # views, to write to
        if (waiting := np.isnan(crossing)).any():
            # A running sum is slow, so skip the units that their wins alone leave clearly short.
            at_best = wealth + np.maximum(gains, 0).sum(axis=0)
            waiting &= ~(at_best < 0.99 * np.log(1 / self._alpha))
            path = gains[:, waiting].cumsum(axis=0) + wealth[waiting]
            crossing[waiting] = played + first_round(reaches(path, self._alpha))
        wealth += gains.sum(axis=0)
        if not np.isfinite(wealth).all():
            impossible, first = ~np.isfinite(gains), self.first_ruled_out[units]
            self.ruled_out[units] += impossible.sum(axis=0)
            np.fmin(first, played + first_round(impossible), out=first)

    def result(self, contest: Contest) -> Comparison:
        refuse_if_nothing_scored(bins := self.blocks.seen)
        (gains, least, most), lengths = self.blocks.finished, np.diff(self.blocks.edges, axis=0)
        worst = np.max([-least, most], axis=1, initial=0)  # R, for the model and for the baseline
        spikes, model_spikes, baseline_spikes = map(per_unit, self.spikes)
        return Comparison(
            bet=BlockBet(gains, lengths, worst, self._units, self._alpha),
            log_ratio=per_unit(np.where(bins > 0, self.log_wealth, np.nan)),
            first_crossing=per_unit(self.first_crossing),
            bins=per_unit(bins),
            dropped=per_unit(contest.data.n_rounds - bins),
            spikes=spikes,
            model_spikes=model_spikes,
            baseline_spikes=baseline_spikes,
            ruled_out=per_unit(self.ruled_out),
            first_ruled_out=per_unit(self.first_ruled_out),
            bin_size=contest.bin_size,
            outcomes=contest.kind,
            exact=contest.knows_every_outcome and bool(np.all(lengths <= 1)),
        )


def play(
    contest: Contest, *, epochs: Epochs = None, alpha: float = 0.05, block: int | None = None
) -> Comparison:
    """:func:`~spikebet.compare`, for forecasts that are known to be in the right units."""
    data, starts = contest.data, contest.data.starts(epochs)
    # Blocks hold equal numbers of scored bins. If any is missing, count them and start again.
    tally = Tally(data.units, np.diff(starts, append=data.n_rounds)[:, None], block, alpha)
    if not _fill(tally, contest, stop_if_missing=True):
        tally = Tally(data.units, _scored_bins(contest, starts), block, alpha)
        _fill(tally, contest)
    return tally.result(contest)


def _fill(tally: Tally, contest: Contest, stop_if_missing: bool = False) -> bool:
    """Go through the data once, and say whether the end was reached."""

    def score(chunk: Chunk) -> tuple[list[Floats], list[Floats] | float, NDArray | None]:
        per_bin = [np.broadcast_to(x, chunk.y.shape) for x in gain_and_extremes(chunk)]
        if not contest.has_spikes:
            return per_bin, np.nan, chunk.missing
        means = (side.expected(*given) for side, given in (chunk.model, chunk.baseline))
        return per_bin, [total(chunk, x) for x in (chunk.y, *means)], chunk.missing

    for rounds, units, (per_bin, spikes, missing) in each_chunk(contest, score):
        if stop_if_missing and missing is not None:
            return False
        tally.add(per_bin, missing, rounds.start, units)
        tally.spikes[:, units] += spikes
    return True


def _scored_bins(contest: Contest, starts: NDArray) -> NDArray[np.intp]:
    """The number of scored bins, as (trial, unit)."""
    trials = BlockTotals(starts[:, None], contest.data.n_units, [np.add])
    for _, units, scored in each_chunk(contest, lambda chunk: chunk.scored.astype(float)):
        trials.add([scored], None, units)
    return trials.totals[0].astype(np.intp)
