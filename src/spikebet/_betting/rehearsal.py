"""Simulated tests of any length, played on a pilot's forecasts, for ``length_for_verdict``."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from spikebet._betting.bet import BLOCKS, log_team_wealth
from spikebet._betting.counts import CountForecast
from spikebet._betting.gain import gain, gain_and_extremes
from spikebet._betting.sums import reaches
from spikebet._inputs.contest import Chunk, Side
from spikebet.forecasts import Bernoulli, NegativeBinomial

LONGEST = 1 << 22  # bins that are simulated, or more if spikes are sparse; and the longest test
SPARSE = 1 / 8  # spikes a bin, below which only the bins that hold spikes are drawn
RUNS = 2000


def _draw(model: Side, simulated: int, rng: np.random.Generator) -> tuple[int, NDArray, NDArray]:
    """Repeat the pilot: the number of repeats, the bins that hold spikes, and their counts."""
    forecast, parameters = cast(CountForecast, model.forecast), model.parameters
    hazard = -forecast.logpmf(np.zeros(1), *parameters).clip(-40)[0]
    repeats = int(np.ceil(simulated * max(SPARSE / max(hazard.mean(), 1e-9), 1) / len(hazard)))
    if hazard.mean() >= SPARSE:
        y = forecast.sample(rng, *(np.broadcast_to(p, (repeats, len(hazard))) for p in parameters))
        return repeats, np.flatnonzero(y), y[y > 0]
    # Time rescaling: on a clock that runs at the hazard, bursts come at a rate of 1.
    clock = hazard.cumsum()
    repeat, time = np.divmod(np.sort(rng.random(rng.poisson(repeats * clock[-1]))) * repeats, 1)
    at = clock.searchsorted(time * clock[-1])
    spikes = np.ones(len(at), int)
    if isinstance(forecast, NegativeBinomial):  # its bursts have logarithmic sizes
        spikes = rng.logseries((parameters[0] / sum(parameters))[0, at])
    bins, burst = np.unique(repeat.astype(int) * len(hazard) + at, return_inverse=True)
    y = np.bincount(burst, spikes)
    return repeats, bins, y.clip(max=1) if isinstance(forecast, Bernoulli) else y


class Rehearsal:
    """One unit's pilot, played over and over with spikes drawn from the model."""

    @np.errstate(all="ignore")
    def __init__(self, pilot: Chunk, seed: int, simulated: int | None = None) -> None:
        def some_bins(bins: NDArray, y: NDArray) -> Chunk:
            model, baseline = (
                Side(forecast, [np.broadcast_to(p, pilot.y.shape)[bins].T for p in parameters])
                for forecast, parameters in (pilot.model, pilot.baseline)
            )
            return pilot._replace(y=y[None], model=model, baseline=baseline, missing=None)

        rng = np.random.default_rng(seed)
        kept = np.flatnonzero(pilot.scored)
        silent = some_bins(kept, np.zeros(len(kept)))
        if_silent, least, _ = gain_and_extremes(silent)
        repeats, self._fired, y = _draw(silent.model, simulated or LONGEST, rng)
        self._length, at = len(kept), self._fired % len(kept)
        self._longest, self._risk = repeats * len(kept), np.fmax(-least[0], 0)
        # A gain past a million nats doubles every bettor's wealth, as an infinite one does.
        silence, spikes = (
            np.nan_to_num(nats[0]).clip(-1e6, 1e6)
            for nats in (if_silent, gain(some_bins(kept[at], y)) if len(y) else y[None])
        )
        self._silence, self._extra = (
            np.append(0, x.cumsum()) for x in (silence, spikes - silence[at])
        )
        self._starts = rng.integers(self._length, size=RUNS)
        self._repeats = rng.integers(repeats, size=(BLOCKS, RUNS))

    def _running(self, bins: NDArray) -> NDArray:
        """The gain over the first so many bins: that of silence, and what the spikes add to it."""
        (pilots, rest), (laps, last) = (np.divmod(bins, n) for n in (self._length, self._longest))
        silence = pilots * self._silence[-1] + self._silence[rest]
        return silence + laps * self._extra[-1] + self._extra[self._fired.searchsorted(last)]

    def power(self, bins: int, alpha: float) -> float:
        """The share of tests of this length that the model wins."""
        from scipy.ndimage import maximum_filter1d

        # The blocks follow one another through the pilot, but each has spikes of its own.
        edges = np.arange(BLOCKS + 1)[:, None] * bins // BLOCKS
        first = (self._starts + edges[:-1]) % self._length + self._length * self._repeats
        gains = self._running(first + np.diff(edges, axis=0)) - self._running(first)
        window = min(bins, self._length)
        worst = maximum_filter1d(self._risk, window, mode="wrap", origin=-(window // 2))
        return float(reaches(log_team_wealth(gains, worst[self._starts]), alpha / 2).mean())

    def obstacle(self, power: float, alpha: float) -> str:
        """Why no length will do, or nothing if one will."""
        if np.isinf(self._risk).any():
            return "the model rules out what the baseline allows; give it a mean above zero"
        if not self._silence.any() and not self._extra.any():
            return "the two forecasts are the same"
        if self.power(self._longest, alpha) < power:
            return f"the gain is too small for a test of {self._longest:,} bins to reach that power"
        return ""

    def bins_needed(self, power: float, alpha: float) -> int:
        """The shortest test with that power, to within 1%."""
        short, long = 1, self._longest
        while long > 1.01 * short + 1:
            middle = max(round((short * long) ** 0.5), short + 1)
            short, long = (short, middle) if self.power(middle, alpha) >= power else (middle, long)
        return long
