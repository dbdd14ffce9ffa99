"""Does the model predict better in animals like these, and not only in these?"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from spikebet._arrays import check
from spikebet._arrays.types import Axes, DataFrame, Floats
from spikebet._report import tables, words
from spikebet._report.drawing import draw_intervals
from spikebet.result import Comparison

MOST_ENUMERATED = 16  # animals; for more, as many flips are drawn at random
_COLUMNS = "^(verdict|p_value|bits_per_(spike|bin|trial).*|interval_.*|.*spikes|bins|trials)$"


@dataclass(frozen=True, eq=False, repr=False)
class AcrossAnimals:
    """The result of :func:`across_animals`.

    Attributes
    ----------
    results, alpha
        Each animal's comparison, by its name; and the level.
    per : {"spike", "trial", "bin"}
        The gains are in bits per this.
    gain, interval
        The mean over animals, and the centres that the sign flips cannot refute.
    verdict, p_value
        As in :class:`~spikebet.Comparison`, for animals in general.
    """

    results: dict[Hashable, Comparison]
    alpha: float
    per: str
    gain: float
    interval: tuple[float, float]
    verdict: str
    p_value: float

    def to_frame(self) -> DataFrame:
        """A pandas table with a row for each animal: its own verdict, gain and interval."""
        import pandas as pd

        table = pd.concat([result.to_frame() for result in self.results.values()])
        return table.set_index(tables.index(self.results, "animal")).filter(regex=_COLUMNS)

    def plot_intervals(self, ax: "Axes | None" = None) -> Axes:
        """Draw each animal's gain and interval, and behind them the mean and its interval."""
        mean = "mean of animals", self.gain, *self.interval
        return draw_intervals(self.to_frame(), self.per, self.alpha, ax, mean)

    def sentence(self) -> str:
        """The result in words, for a paper."""
        results, animals = self.results.values(), words.count(len(self.results), "animal")
        mean = f"the model's mean gain was {words.number(self.gain)} bits per {self.per}"
        wins = sum(result.verdict == "model" for result in results)
        if len(results) < (needed := int(np.ceil(np.log2(2 / self.alpha)))):
            each = ", ".join(f"{words.label(k)}: {r.verdict}" for k, r in self.results.items())
            claim = [
                "With one block bet for each animal, at an approximate level, "
                f"{words.CLAIMS['model']} in {wins} of {animals} ({each}), and {mean}",
                f"That is a claim about these animals only. One about animals in general takes at "
                f"least {needed}, since with {len(results)} a test across them cannot give a p "
                f"below {2 / 2 ** len(results):g}",
            ]
        else:
            claim = [
                f"Across {animals}, {words.CLAIMS[self.verdict]}: {mean} "
                f"({words.level(self.alpha)} {words.span(*self.interval)}; sign-flip test"
                + f", p = {self.p_value:.2g}" * (self.verdict != "baseline")
                + f"). Judged one by one, the model won in {wins} of them",
                "The test takes the animals to be independent, and their gains to be symmetric",
            ]
        notes = [r.method for r in results] + claim + [r.caveat for r in results]
        return words.paragraph(dict.fromkeys(notes))

    def _content(self) -> tuple[str, tables.Rows, list[str]]:
        rows = [["animal", "verdict", f"bits/{self.per}", words.level(self.alpha)]]
        for name, row in self.to_frame().iterrows():
            gain, low, high = row[tables.gain_columns(self.per)]
            shown = words.number(gain), words.span(low, high)
            rows.append([words.label(name), row["verdict"], *shown])
        return f"Model against baseline, across animals: {self.verdict}", rows, [self.sentence()]

    def __repr__(self) -> str:
        return tables.text(*self._content())

    def _repr_html_(self) -> str:
        return tables.html(*self._content())


def _means_of_flipped(gains: Floats) -> Floats:
    """For each way to flip signs but that of flipping none, the mean of the flipped gains, sorted.

    A flip leaves the total as high as it was exactly when this mean is 0 or less.
    """
    ways, rng = np.arange(1, 2 ** min(len(gains), MOST_ENUMERATED)), np.random.default_rng(0)
    total, size = np.zeros((2, len(ways)))
    for k, gain in enumerate(gains):
        flipped = ways >> k & 1 if k < MOST_ENUMERATED else rng.integers(2, size=len(ways))
        total, size = total + flipped * gain, size + flipped
    return np.sort(total / size)


def across_animals(
    results: Iterable[Comparison] | Mapping[Hashable, Comparison], *, alpha: float = 0.05
) -> AcrossAnimals:
    """Test whether the model predicts better across animals, by flipping their gains' signs.

    Each animal gives one number: its bits per spike, or per trial where there are no spikes. The
    p-value is twice the share of flips whose mean is as high as the real one, so at best
    :math:`2 / 2^n`. It is exact, for one look, if the animals are independent and their gains
    symmetric. Beyond 16 animals a fixed random sample of 65,536 flips is used.

    Parameters
    ----------
    results
        One result of :func:`pooled` for each animal, in a list or by name.
    alpha
        The level, for the group and for each animal's own verdict.

    Examples
    --------
    >>> from spikebet import Poisson, compare
    >>> mice = [compare([0, 1, k], Poisson([0.5, 1, 2]), Poisson(1)) for k in range(2, 8)]
    >>> across_animals(mice).p_value, across_animals(mice[:3]).verdict
    (0.03125, 'undecided')
    """
    alpha, named = check.alpha(alpha), _by_name(results)
    named = {name: replace(r, bet=replace(r.bet, alpha=alpha)) for name, r in named.items()}
    pers = {name: words.gain_unit(result) for name, result in named.items()}
    if len(set(pers.values())) > 1:
        raise ValueError(f"the gains need one unit, but are per {pers}. Has an animal no spikes?")
    (per,) = set(pers.values())
    gains = np.array(
        [r.bits_per_spike if per == "spike" else r.bits_per_bin for r in named.values()]
    )
    for (name, result), gain in zip(named.items(), gains, strict=True):
        if not np.isfinite(gain):
            raise ValueError(f"animal {name!r} has no finite gain: {result.reason}")
    # Flipping none ties with the real total, in both directions and whatever the centre.
    means, hair = _means_of_flipped(gains), 1e-12 * np.abs(gains).max()
    ways = len(means) + 1
    p_values = [min(1, 2 * (1 + int(np.sum(s * means <= hair))) / ways) for s in (1, -1)]
    verdict = str(np.select([p <= alpha for p in p_values], words.SIDES, "undecided"))
    ends, beyond = np.r_[-np.inf, means, np.inf], int(alpha / 2 * ways)
    interval = float(ends[beyond]), float(ends[-1 - beyond])
    return AcrossAnimals(named, alpha, per, float(gains.mean()), interval, verdict, p_values[0])


def _by_name(results: Iterable[Comparison] | Mapping[Hashable, Comparison]) -> dict:
    listed = enumerate(results) if isinstance(results, Iterable) else ()
    named = dict(results.items() if hasattr(results, "items") else listed)
    if not named or any(not isinstance(r, Comparison) or np.ndim(r.bins) for r in named.values()):
        raise TypeError(
            "across_animals takes a list or a dict with one result for each animal. Pool each "
            "animal's units first, with population.pooled(counts, model, baseline)."
        )
    return named
