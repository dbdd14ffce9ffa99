"""Head direction and its shifted controls, against baselines that know the cell's past."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.signal import lfilter

from spikebet import NegativeBinomial, Poisson, fit_glm, log_wealth, split
from spikebet.display import Explorable, Guess, Slider
from spikebet.figures.common import LN2, dots, level_line, tangle, threshold_line, wealth_axes
from spikebet.models import angle_features
from spikebet.recording import Recording
from spikebet.style import MODEL, MUTED

_SPANS = {"nothing": [], "0.1 s": [2], "1 s": [2, 20], "10 s": [2, 20, 200]}  # bins of 50 ms
_LAWS = ["Poisson", "neg. binomial"]
_TENTHS = [0, 2, 3, 4, 5, 6, 7, 8]  # the real direction, and then its shifts
_DRAWN = _TENTHS.index(5)  # all the controls at once would be a solid tangle
_SHAPES = np.geomspace(0.03, 300, 25)

Paths = dict[tuple[str, str], NDArray]


def _play(counts: NDArray, spans: list[int], signals: list[NDArray]) -> NDArray:
    """One unit's log wealth in nats, by (law, round, signal)."""
    train, test = split(len(counts))
    start = counts[train].mean()
    recent = [start + lfilter([0, 1 / n], [1, 1 / n - 1], counts - start) for n in spans]
    past = np.log(np.column_stack(recent) + 0.01) if spans else np.zeros((len(counts), 1))
    dull, *tuned = (
        fit_glm(features[train], counts[train], ridge=0.1).predict(features)
        for features in [past, *(np.hstack([past, signal]) for signal in signals)]
    )
    fits = [NegativeBinomial(dull[train], r).log_prob(counts[train]).sum() for r in _SHAPES]
    laws = [Poisson, lambda mean: NegativeBinomial(mean, _SHAPES[np.argmax(fits)])]
    paths = [
        [log_wealth(counts[test], law(mean[test]), law(dull[test])) for mean in tuned]
        for law in laws
    ]
    return np.swapaxes(paths, 1, 2)


def rematch(recording: Recording) -> Paths:
    """For each memory and law, log wealth in bits by (round, signal, unit). Signal 0 is real."""
    direction = angle_features(recording.angle)
    signals = [np.roll(direction, len(direction) * k // 10, axis=0) for k in _TENTHS]
    paths: Paths = {}
    for memory, spans in _SPANS.items():
        nats = np.stack([_play(unit, spans, signals) for unit in recording.counts.T], axis=-1)
        paths |= {(memory, law): each / LN2 for law, each in zip(_LAWS, nats, strict=True)}
    return paths


def better_opponent(paths: Paths, bin_size: float) -> Explorable:
    rounds, n_signals, n_units = paths["nothing", "Poisson"].shape
    bar, units = np.log2(20), np.arange(n_units)

    def draw(wealth: Axes, peaks: Axes) -> Callable[..., str]:
        wealth_axes(wealth, rounds * bin_size, ylim=(-60, 60), title="One control for each unit")
        (low,) = wealth.plot([], [], color=MUTED, linewidth=0.8)
        (high,) = wealth.plot([], [], color=MODEL, linewidth=0.9)
        peaks.set_yscale("asinh", linear_width=3)
        peaks.set(xlim=(-0.7, n_units - 0.3), ylim=(-1, 30_000), title="Every game's peak")
        peaks.set(xlabel="Unit", ylabel="Highest log wealth (bits)", xticks=units[::2])
        peaks.set_yticks([0, 10, 100, 1000, 10_000], ["0", "10", "100", "1,000", "10,000"])
        peaks.minorticks_off()
        level_line(peaks)
        for ax in (wealth, peaks):
            threshold_line(ax, bar)
        (real,) = peaks.plot([], [], "D", color=MODEL, markersize=6, label="real")
        shifted = dots(peaks, label="shifted")
        peaks.legend(loc="upper right", borderaxespad=0)

        def update(memory: str, law: str) -> str:
            bits = paths[memory, law]
            top = bits.max(axis=0, initial=0)
            crossed = top[1:].ravel() >= bar
            for line, which in ((low, top[_DRAWN] < bar), (high, top[_DRAWN] >= bar)):
                line.set_data(*tangle(bits[:, _DRAWN, which], step=bin_size, points=60))
            real.set_data(units, top[0])
            shifted.set_data(np.tile(units, n_signals - 1), top[1:].ravel())
            return (
                f"{crossed.sum()} of the {len(crossed)} controls reach 20, and the highest peaks "
                f"at {top[1:].max():.0f} bits. The real direction reaches 20 for "
                f"{(top[0] >= bar).sum()} of the {n_units} units."
            )

        return update

    return Explorable(
        draw,
        {"memory": Slider("Both remember", list(_SPANS)), "law": Slider("Counts", _LAWS)},
        panels=2,
        guess=Guess(
            "Which change alone stops more of the controls from reaching 20?",
            ["Negative binomial counts", "Ten seconds of spike history"],
            answer=1,
            because="The controls live on changes of rate that last for many bins. A wider "
            "distribution for each bin does not follow those, and spike history does.",
        ),
        still={"memory": "10 s", "law": _LAWS[1]},
        title="A better opponent",
        caption="Fifteen real units, each with the real head direction and seven shifted ones. "
        "The first panel draws only the shift by half the recording. "
        "Model and baseline share the memory and the kind of count. Dotted lines mark a "
        "wealth of 20, or 4.3 bits, and the paths that reach it are blue. The second panel's "
        "scale is compressed. "
        "Paths that leave the first panel are cut off.",
        alt="Against a constant Poisson rate most controls pass a wealth of 20, some by hundreds "
        "of bits. With spike history few do, while the real direction still wins for units 0 to 6.",
    )
