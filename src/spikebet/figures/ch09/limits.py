"""Simulated ties that no test can call: a rare loss, and a slow drift."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from spikebet import Poisson, compare, log_wealth, simulate
from spikebet.display import Explorable, Guess, Slider
from spikebet.style import INK, MODEL, MUTED, TRUTH

from ..common import LN2, level_line, path_to_come, tangle, threshold_line, wealth_axes


def rare_loss(seconds: int = 200, cells: int = 2000, shown: int = 12) -> Explorable:
    sizes, bin_size, tie = [1, 3, 10, 30, 50, 100, 200, 300, 1000], 2.5, 1.5 / np.log(4)
    forecasts = Poisson.from_hz(0.5, bin_size), Poisson.from_hz(2, bin_size)
    shape = round(seconds / bin_size), cells
    paths, wins, spared = {}, {}, {}
    for size in sizes:
        counts = size * np.random.default_rng(1).poisson(tie * bin_size / size, shape)
        wins[size] = compare(counts, *forecasts, axes="time unit").verdict == "model"
        paths[size] = log_wealth(counts[:, :shown], *forecasts) / LN2
        spared[size] = np.mean(~counts.any(axis=0))

    def draw(wealth: Axes, share: Axes) -> Callable[..., str]:
        wealth_axes(wealth, seconds, ylim=(-600, 800), title=f"{shown} cells")
        wealth.set_ylabel("The model's gain so far (bits)")
        (rest,) = wealth.plot([], [], color=MUTED, linewidth=0.7)
        (won,) = wealth.plot([], [], color=MODEL, linewidth=2, label='verdict "model"')
        wealth.legend(loc="upper left")
        share.set(xscale="log", xlim=(0.8, 1250), ylim=(-3, 100), title=f"All {cells:,}")
        share.set(xlabel="Spikes in a burst", ylabel='Verdict "model" (%)')
        share.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
        threshold_line(share, 2.5, "2.5%")
        (curve,) = share.plot([], [], color=MODEL, marker="o", markevery=[-1])
        share.legend(loc="upper left")

        def update(size: int) -> str:
            for line, which in ((rest, ~wins[size][:shown]), (won, wins[size][:shown])):
                line.set_data(*tangle(paths[size][:, which], step=bin_size))
            so_far = sizes[: sizes.index(size) + 1]
            curve.set_data(so_far, [100 * wins[each].mean() for each in so_far])
            return (
                f"The model wins {wins[size].mean():.1%} of these ties, and {spared[size]:.1%} of "
                "the tests meet no burst."
            )

        return update

    return Explorable(
        draw,
        {"size": Slider("Spikes in a burst", sizes, start=100, show="{:,}")},
        panels=2,
        guess=Guess(
            "With bursts of 300 spikes, how many of these ties does the model win?",
            ["Still about 12%", "About a quarter", "About half"],
            answer=2,
            because=f"{spared[300]:.0%} of the tests meet no burst, and in those the model wins "
            "every block.",
        ),
        still={"size": 300},
        title="A loss that the test never met",
        caption=f"Simulated cells that fire only in bursts, at {tie:.2f} Hz in the long run. The "
        "model says 0.5 Hz and the baseline 2 Hz, which is an exact tie. Paths that meet no burst "
        "lie on top of one another, and those that leave the panel are cut off.",
        alt="Gains climb steadily and drop at each burst. As bursts grow larger and rarer, more "
        "paths never drop, and the share of false verdicts rises from nothing to four in five.",
    )


def drift(seconds: int = 600, cells: int = 600, shown: int = 30) -> Explorable:
    timescales, model, baseline = [1, 5, 15, 50, 150, 500, 1500], 6.8, 8.0  # bins are 1 s
    reward = np.log(model / baseline)
    tie, forecasts = (model - baseline) / reward, (Poisson(model), Poisson(baseline))
    rates, expected, intervals, decided, wrong = {}, {}, {}, {}, {}
    for timescale in timescales:
        rate = tie * simulate.slow_gain(
            seconds, bin_size=1, log_sd=0.5, timescale=timescale, runs=cells, rng=0
        )
        counts = simulate.spikes(rate, rng=1)
        verdict = compare(counts, *forecasts, axes="time unit").verdict
        bits = (rate.mean(axis=0) - tie) * reward / LN2
        rates[timescale], expected[timescale] = rate[:, :2].reshape(-1, 4, 2).mean(axis=1), bits
        intervals[timescale] = compare(counts[:, :shown], *forecasts).interval
        decided[timescale] = verdict != "undecided"
        wrong[timescale] = verdict == np.where(bits > 0, "baseline", "model")

    def draw(firing: Axes, tests: Axes, share: Axes) -> Callable[..., str]:
        peak = max(rate.max() for rate in rates.values())
        firing.set(xlim=(0, seconds), ylim=(0, 1.25 * peak), title="Two cells")
        firing.set(xlabel="Test time (s)", ylabel="True rate (Hz)")
        traces = [firing.plot([], [], color=TRUTH, lw=width)[0] for width in (0.6, 1.8)]
        firing.axhline(tie, color=INK, linestyle="--", linewidth=1, label="long-run mean")
        firing.legend(loc="upper right")
        tests.set(xlim=(0, shown + 1), ylim=(-3, 3), title=f"{shown} intervals")
        tests.set(xlabel="Cell", ylabel="Gain (bits per second)")
        level_line(tests)
        (open_,) = tests.plot([], [], color=MUTED, linewidth=1)
        (closed,) = tests.plot([], [], color=INK, linewidth=2, label="a verdict")
        (truth,) = tests.plot([], [], "o", color=TRUTH, markersize=3, label="expected gain")
        tests.legend(loc="upper left")
        share.set(xscale="log", xlim=(0.8, 1900), ylim=(-3, 125), yticks=range(0, 101, 25))
        share.set(xlabel="Memory (s)", ylabel="Tests (%)", title=f"All {cells}")
        share.set_xticks([1, 30, 1000], ["1", "30", "1,000"])
        percents = [[100 * found[each].mean() for each in timescales] for found in (decided, wrong)]
        for percent in percents:
            path_to_come(share, timescales, percent)
        curves = [
            share.plot([], [], style, color=INK, marker="o", ms=4, markevery=[-1], label=name)[0]
            for style, name in (("-", "a verdict"), (":", "wrong sign"))
        ]
        share.legend(loc="upper left")

        def update(timescale: int) -> str:
            for trace, rate in zip(traces, rates[timescale].T, strict=True):
                trace.set_data(np.linspace(2, seconds - 2, len(rate)), rate)
            ends = np.column_stack([*intervals[timescale], np.full(shown, np.nan)])
            for line, which in ((open_, ~decided[timescale]), (closed, decided[timescale])):
                (at,) = np.nonzero(which[:shown])
                line.set_data(np.repeat(at + 1, 3), ends[at].ravel())
            truth.set_data(np.arange(shown) + 1, expected[timescale][:shown])
            so_far = [each for each in timescales if each <= timescale]
            for curve, percent in zip(curves, percents, strict=True):
                curve.set_data(so_far, percent[: len(so_far)])
            return (
                f"{decided[timescale].sum()} of the {cells} tests give a verdict, and "
                f"{wrong[timescale].sum()} have the wrong sign for their own test."
            )

        return update

    return Explorable(
        draw,
        {"timescale": Slider("Memory of the drift", timescales, start=5, show="{:,g} s")},
        panels=3,
        still={"timescale": 150},
        title="A tie, with drift",
        caption=f"Simulated cells in a test of {seconds} s. The model says {model:g} Hz and the "
        f"baseline {baseline:g} Hz, and they tie at the long-run mean of {tie:.2f} Hz. Each dot is "
        "the gain to be expected from the rate that the cell really had in its test. Rates are "
        "averaged over 4 s for drawing. "
        "The faint lines show where longer memories lead.",
        alt="Drifting firing rates beside thirty intervals. The slower the drift, the more of the "
        "intervals leave zero, but they follow each test's own expected gain.",
    )
