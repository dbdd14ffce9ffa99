"""The result of a comparison."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spikebet import plots, wealth
from spikebet._arrays.types import Axes, DataFrame, PerUnit
from spikebet._inputs.relabel import per_unit
from spikebet._report import tables, words
from spikebet.verdict import BlockBet


def per_spike(nats: PerUnit, spikes: PerUnit) -> PerUnit:
    """Turn a total in nats into bits per spike; NaN where there are no spikes.

    Examples
    --------
    >>> float(per_spike(np.log(2), 4))
    0.25
    """
    return nats / np.log(2) / np.where(spikes > 0, spikes, np.nan)


def _number_or_array(values: PerUnit) -> PerUnit:
    return float(values) if np.ndim(values) == 0 else values


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What :func:`~spikebet.compare` found. A figure is a scalar for one unit, else an array.

    Attributes
    ----------
    bet : BlockBet
        The block bet behind the verdict, in nats.
    log_ratio
        Total log-likelihood ratio, in nats. NaN if both sides ruled out what happened, or if the
        unit has no bin to score.
    first_crossing
        The round, from 1, at which wealth first reached ``1 / alpha``; NaN if never. Dropped bins
        count as rounds. It is evidence against the baseline being exactly right, and no verdict.
    bins, dropped
        Bins scored, and bins left out as missing.
    spikes, model_spikes, baseline_spikes
        Spikes observed in the scored bins, and predicted by each side. NaN where unknown.
    ruled_out, first_ruled_out
        The number of bins in which a side gave what happened probability 0, and the first's round.
    bin_size
        The seconds in a bin; None if unknown.
    outcomes : {"counts", "binary", "classes", "numbers"}
        What was forecast. For classes a bin is called a trial.
    caveat : str
        Anything that weakens the guarantee. The sentence and the table repeat it.
    method : str
        A whole sentence on what the two forecasts were, and how they were kept from the data that
        they forecast. The sentence and the table repeat it too.
    exact : bool
        Whether the verdict's level is exact, as for classes or binary outcomes in blocks of one.
    by_unit : Comparison or None
        In the result of :func:`~spikebet.population.pooled`, each unit's own comparison.

    Examples
    --------
    >>> from spikebet import Poisson, compare
    >>> result = compare([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1), bin_size=0.05)
    >>> result.spikes, result.model_spikes, result.baseline_spikes
    (4.0, 3.5, 3.0)
    """

    bet: BlockBet
    log_ratio: PerUnit
    first_crossing: PerUnit
    bins: PerUnit
    dropped: PerUnit
    spikes: PerUnit
    model_spikes: PerUnit
    baseline_spikes: PerUnit
    ruled_out: PerUnit
    first_ruled_out: PerUnit
    bin_size: float | None
    outcomes: str
    caveat: str = ""
    method: str = ""
    exact: bool = False
    by_unit: "Comparison | None" = None

    @property
    def alpha(self) -> float:
        """The level."""
        return self.bet.alpha

    @property
    def units(self) -> PerUnit:
        """The labels of the units, or their positions."""
        return per_unit(self.bet.units)

    @property
    def verdict(self) -> PerUnit:
        """``"model"``, ``"baseline"`` or ``"undecided"``, on these held-out data."""
        return self.bet.verdict

    @cached_property
    def reason(self) -> PerUnit:
        """Why, and for an undecided unit what would help."""
        return per_unit(np.array([". ".join(parts) for parts in words.reasons(self)]))

    @property
    def p_value(self) -> PerUnit:
        """The smallest ``alpha`` at which the verdict would be ``"model"``; 1 if there is none."""
        return _number_or_array(np.where(self.bins > 0, self.bet.p_value, np.nan))

    @property
    def log_e_value(self) -> PerUnit:
        """The log of the wealth of the model's block bet, in nats."""
        return self.bet.log_e_value

    @property
    def bits_per_bin(self) -> PerUnit:
        """The gain per scored bin."""
        return _number_or_array(self.log_ratio / np.log(2) / np.maximum(self.bins, 1))

    @property
    def bits_per_trial(self) -> PerUnit:
        """The same figure, where a round is a trial with one outcome."""
        if self.outcomes == "counts":
            raise AttributeError("for counts, a round is a bin: use bits_per_bin")
        return self.bits_per_bin

    @property
    def interval(self) -> tuple[PerUnit, PerUnit]:
        """``(low, high)`` for :attr:`bits_per_bin`, at level ``1 - alpha``."""
        return self._interval_times(1.0)

    @property
    def standard_error(self) -> PerUnit:
        """Of :attr:`bits_per_bin`, from the blocks. A description, with no guarantee."""
        return _number_or_array(self.bet.standard_error / np.log(2))

    @property
    def bits_per_second(self) -> PerUnit:
        """The gain per second of scored bins; NaN if the bin size is unknown."""
        return self.bits_per_bin / (self.bin_size or np.nan)

    @property
    def bits_per_second_interval(self) -> tuple[PerUnit, PerUnit]:
        """:attr:`interval`, per second."""
        return self._interval_times(1 / (self.bin_size or np.nan))

    @property
    def bits_per_spike(self) -> PerUnit:
        """The gain per observed spike; NaN with no spikes."""
        return _number_or_array(per_spike(self.log_ratio, self.spikes))

    @property
    def bits_per_spike_interval(self) -> tuple[PerUnit, PerUnit]:
        """:attr:`interval`, per spike. The number of spikes observed serves only as the unit."""
        return self._interval_times(self.bins / np.where(self.spikes > 0, self.spikes, np.nan))

    def _interval_times(self, factor: PerUnit) -> tuple[PerUnit, PerUnit]:
        low, high = (_number_or_array(end / np.log(2) * factor) for end in self.bet.interval)
        return low, high

    @property
    def doubling_time(self) -> PerUnit:
        """Seconds for wealth to double; infinite unless the gain is positive."""
        return self._seconds(self.bits_per_bin, 0.5)

    @property
    def time_to_significance(self) -> PerUnit:
        """Seconds for wealth to reach ``1 / alpha``; infinite unless the gain is positive."""
        return self._seconds(self.bits_per_bin, self.alpha)

    @property
    def time_to_significance_interval(self) -> tuple[PerUnit, PerUnit]:
        """``(shortest, longest)`` seconds, from the two ends of ``interval``."""
        low, high = self.interval
        return self._seconds(high, self.alpha), self._seconds(low, self.alpha)

    def _seconds(self, bits_per_bin: PerUnit, alpha: float) -> PerUnit:
        rounds = wealth.time_to_significance(bits_per_bin * np.log(2), 1.0, alpha)
        return _number_or_array(rounds * (self.bin_size or np.nan))

    def to_frame(self) -> DataFrame:
        """A pandas table with a row for each unit, indexed by its label."""
        return tables.frame(self)

    def sentence(self) -> str:
        """The result in words, for a paper."""
        return words.sentence(self)

    def plot_intervals(self, ax: "Axes | None" = None, *, per: str = "bin") -> Axes:
        """Draw each unit's gain, as :func:`spikebet.plots.plot_intervals` does."""
        return plots.plot_intervals(self, ax=ax, per=per)

    def __repr__(self) -> str:
        return tables.text(*tables.content(self))

    def _repr_html_(self) -> str:
        return tables.html(*tables.content(self))
