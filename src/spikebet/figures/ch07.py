"""Figures for chapter 7, Time to significance."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.special import pdtr

from spikebet import Poisson, first_crossing, log_ratio, time_to_significance
from spikebet.display import Explorable, Guess, Picture, Slider
from spikebet.evidence import crossing_chance
from spikebet.style import BASELINE, INK, MODEL, MUTED, THRESHOLD, TRUTH
from spikebet.timing import crossing_cdf, gain_moments, recording_length, wald_thresholds

from .common import (
    CELL_TITLES,
    DEGREES,
    LN2,
    at_rounds,
    direction_axes,
    duration,
    rescale,
    tangle,
    threshold_line,
    wealth_axes,
)
from .crowd import BASELINE_HZ, BIN_SIZE, FLAT, crowd


@cache
def _exact_crossings(rate: float, alpha: float) -> tuple[float, NDArray]:
    """τ for a true model, and its chance of having crossed after 0, 1, 2, ... rounds."""
    model = Poisson.from_hz(rate, BIN_SIZE)
    growth = gain_moments(model, model, FLAT).gain
    tau = float(time_to_significance(growth, 1, alpha))
    horizon = int(tau + 30 / growth)  # long enough for the mean to four figures
    return tau, np.append(0, crossing_chance(model, model, FLAT, rounds=horizon, alpha=alpha))


def crossing_times(shown: int = 25) -> Explorable:
    def draw(wealth: Axes, times: Axes) -> Callable[..., str]:
        (lines,) = wealth.plot([], [], color=MODEL, linewidth=0.6, alpha=0.6)
        wealth_axes(wealth, 1, title=f"{shown} experiments")
        level = threshold_line(wealth, 0)
        (trend,) = wealth.plot([], [], color=INK, linewidth=2, label="trend")
        (marks,) = wealth.plot([], [], "X", color=THRESHOLD, markersize=6, markeredgewidth=0)
        wealth.legend(loc="upper right")
        times.set(xlabel="Time of first crossing (s)", ylabel="Share of experiments (%)")
        times.set(ylim=(0, 32), title="All experiments")
        recorded = times.axvspan(0, 0, color=MUTED, alpha=0.2, linewidth=0, label="recorded")
        bars = times.stairs([0], [0, 1], fill=True, color=MODEL, alpha=0.55)
        at_tau = times.axvline(0, color=INK, linewidth=2, label="τΔ")
        at_mean = times.axvline(0, color=INK, linewidth=1.2, linestyle="--", label="mean")
        times.legend(loc="upper right")

        def update(rate: float, alpha: float, length: float) -> str:
            tau, done = _exact_crossings(rate, alpha)
            mean = (1 - done).sum()
            view = int(np.ceil(4 * tau))
            paths = crowd(rate, rate, view, shown)
            ends = first_crossing(paths, alpha)
            lines.set_data(*tangle(paths / LN2, step=BIN_SIZE, points=120, ends=ends))
            rounds, heights = at_rounds(paths / LN2, ends)
            marks.set_data(rounds * BIN_SIZE, heights)
            rescale(wealth, -5, max(16, heights.max() + 3))  # the highest cross, and the legend
            level.set_ydata([-np.log2(alpha)] * 2)
            trend.set_data([0, tau * BIN_SIZE], [0, -np.log2(alpha)])
            edges = np.arange(0, view + 1, max(1, round(tau / 5)))
            bars.set_data(100 * np.diff(done[edges]), (edges + 0.5) * BIN_SIZE)
            recorded.set_width(length * tau * BIN_SIZE)
            at_tau.set_xdata([tau * BIN_SIZE] * 2)
            at_mean.set_xdata([mean * BIN_SIZE] * 2)
            for ax in (wealth, times):
                ax.set_xlim(0, view * BIN_SIZE)
            return (
                f"τΔ is {tau * BIN_SIZE:.3g} s and the mean crossing time is {mean / tau:.2f} "
                f"times that. Within the recording, {done[int(length * tau)]:.0%} cross. "
                f"Nine in ten have crossed by {np.searchsorted(done, 0.9) * BIN_SIZE:.3g} s."
            )

        return update

    return Explorable(
        draw,
        {
            "length": Slider("Recording", [0.25, 0.5, 1, 2, 3], show="{} × τΔ"),
            "rate": Slider("Cell's rate", [13, 15, 20, 30, 40], start=13, show="{} Hz"),
            "alpha": Slider("Level α", [0.001, 0.01, 0.05], start=0.05),
        },
        panels=2,
        guess=Guess(
            "You record for exactly the time to significance. What is your chance of crossing?",
            ["About 30%", "About 60%", "About 95%"],
            answer=1,
            because="The trend arrives on time, but single paths scatter widely round it.",
        ),
        still={"length": 1},
        title="When does wealth cross?",
        caption=f"The model knows the cell's rate, and the baseline says {BASELINE_HZ} Hz. The "
        "paths are simulated, and end at the dotted threshold. The histogram is exact. The time "
        "axis always spans about four times τΔ, the time to significance.",
        alt="Wealth paths reach the threshold at widely scattered times. Their histogram has a "
        "long right tail, and its mean lies a little beyond the time to significance.",
    )


def real_crossings(gains: NDArray, replays: Sequence[NDArray], bin_size: float) -> Picture:
    """`gains` is by (round, split, cell); `replays` holds crossing rounds for the first two."""

    def draw(*axes: Axes) -> None:
        for cell, (ax, rounds) in enumerate(zip(axes, replays, strict=True)):
            gain = gains[..., cell]
            tau = time_to_significance(gain.mean(), 1)
            smooth = np.linspace(0, 4 * tau, 200)
            whole = np.unique(np.ceil(smooth))
            share = np.searchsorted(np.sort(rounds), whole, side="right") / len(rounds)
            ax.step(whole * bin_size, 100 * share, where="post", color=MODEL, label="replays")
            approximate = 100 * crossing_cdf(smooth, gain.mean(), gain.var())
            ax.plot(smooth * bin_size, approximate, "--", color=MUTED, label="inverse Gaussian")
            splits = np.sort(first_crossing(gain.cumsum(axis=0)))
            ranks = np.linspace(0, 100, len(splits) + 1)
            steps = np.append(0, splits) * bin_size
            ax.step(steps, ranks, ":", where="post", color=INK, linewidth=1, label="the splits")
            ax.axvline(tau * bin_size, color=INK, linewidth=1, label="τΔ")
            ax.set(xlim=(0, 4 * tau * bin_size), ylim=(0, 104), title=CELL_TITLES[cell])
            ax.set(xlabel="Test time (s)", ylabel="Crossed so far (%)")
        axes[1].legend(loc="lower right")

    return Picture(
        draw,
        panels=2,
        title="Crossing times of two real cells",
        caption=f"The share of games whose wealth has reached 20, among {len(replays[0]):,} "
        f"replays of each cell's held-out gains and among the {gains.shape[1]} shuffled splits "
        "themselves. The dashed curve ignores overshoot.",
        alt="For the intermediate cell the inverse Gaussian curve runs a little ahead of the "
        "replays. For the strong cell it runs far ahead of a staircase with a few large steps.",
    )


def plan() -> Explorable:
    seconds = np.geomspace(0.1, 10_000, 150)

    def draw(tuning: Axes, chance: Axes) -> Callable[..., str]:
        direction_axes(tuning, ylim=(0, 225), title="The cell you expect")
        tuning.set_ylabel("Firing rate (% of the mean)")
        (curve,) = tuning.plot([], [], color=MODEL, label="model and truth")
        tuning.axhline(100, color=BASELINE, linestyle="--", label="baseline")
        tuning.legend(loc="upper left", ncols=2, columnspacing=1)
        chance.set(xlim=(-1, 4), ylim=(0, 122), yticks=range(0, 101, 25), title="The plan")
        chance.set(xlabel="Test time (s), on a log scale", ylabel="Power (%)")
        chance.set_xticks(range(-1, 5), ["0.1", "1", "10", "100", "1,000", "10,000"])
        (rising,) = chance.plot([], [], color=MODEL)
        (at_tau,) = chance.plot([], [], color=INK, linewidth=1, label="τΔ")
        (corner,) = chance.plot([], [], ":", color=THRESHOLD, label="wanted power")
        chance.legend(loc="upper left", ncols=2)

        def update(rate: float, depth: float, power: float) -> str:
            hertz = rate * (1 - depth * np.cos(np.radians(DEGREES)))
            model, baseline = Poisson.from_hz(hertz[:-1], BIN_SIZE), Poisson(rate * BIN_SIZE)
            growth, variance = gain_moments(model, model, baseline, axis=0)
            tau = time_to_significance(growth, BIN_SIZE)
            overshoot = 0.583 * np.sqrt(variance)
            length = recording_length(
                power, growth, variance, bin_size=BIN_SIZE, overshoot=overshoot
            )
            done = crossing_cdf(seconds / BIN_SIZE, growth, variance, overshoot=overshoot)
            curve.set_data(DEGREES, 100 * hertz / rate)
            rising.set_data(np.log10(seconds), 100 * done)
            at_tau.set_data(np.log10([tau, tau]), [0, 100])
            corner.set_data(np.log10(np.r_[0.1, length, length]), [100 * power, 100 * power, 0])
            return (
                f"The model earns {growth / LN2 / baseline.mean:.2g} bits per spike, and τΔ is "
                f"{duration(tau)}. For {power:.0%} power, plan {duration(float(length))} of test "
                f"data, which is {length / tau:.1f} times as long."
            )

        return update

    return Explorable(
        draw,
        {
            "rate": Slider("Mean rate", [1, 2, 5, 10, 20], start=10, show="{} Hz"),
            "depth": Slider("Depth of tuning", [0.1, 0.2, 0.4, 0.8], start=0.4, show="{:.0%}"),
            "power": Slider("Power", [0.5, 0.8, 0.9, 0.95, 0.99], start=0.9, show="{:.0%}"),
        },
        panels=2,
        guess=Guess(
            "Which costs more recording time?",
            ["Half the firing rate", "Half the depth of tuning", "They cost the same"],
            answer=1,
            because="Half the rate doubles the time. Half the depth quadruples it.",
        ),
        title="Plan a recording",
        caption="An imagined cell whose rate swings above and below its mean by the depth of "
        "tuning. Bins are independent, all directions are equally likely, and α is 0.05. The "
        "power is the inverse Gaussian approximation, with an allowance for overshoot.",
        alt="A cosine tuning curve beside an S-shaped curve of power against test time, which "
        "moves to shorter times as the cell fires faster or is more deeply tuned.",
    )


def _exact_wald(rate: float, gain_of: NDArray, error: float) -> tuple[float, float]:
    """The mean length of Wald's test in seconds, and its chance of choosing the model.

    Carries forward the chance of each log wealth inside the corridor; they are a spike apart.
    """
    lower, upper = wald_thresholds(error, error)
    chances = np.exp(Poisson.from_hz(rate, BIN_SIZE).log_prob(np.arange(len(gain_of))))
    live, lowest, rounds, for_model = np.ones(1), 0.0, 0.0, 0.0
    while (playing := live.sum()) > 1e-4:
        rounds += playing
        live = np.convolve(live, chances)
        heights = lowest + gain_of[0] + np.arange(len(live)) * (gain_of[1] - gain_of[0])
        first, last = heights.searchsorted([lower, upper])
        for_model += live[last:].sum()
        live, lowest = live[first:last], heights[first]
    return rounds * BIN_SIZE, for_model


def wald_test(model_hz: float = 13, shown: int = 25) -> Explorable:
    rates, errors, horizon = [9, 10, 10.5, 11, 11.5, 12, 12.5, 13, 14], [0.05, 0.1, 0.2], 2000
    outcomes = np.arange(15)
    gain_of = log_ratio(outcomes, Poisson.from_hz(model_hz, BIN_SIZE), FLAT)
    draws = np.random.default_rng(0).random((horizon, shown))  # the same luck at every rate
    exact = {(rate, error): _exact_wald(rate, gain_of, error) for rate in rates for error in errors}

    def draw(wealth: Axes, length: Axes) -> Callable[..., str]:
        (lines,) = wealth.plot([], [], color=MODEL, linewidth=0.6, alpha=0.6)
        wealth_axes(wealth, 30, ylim=(-7, 7), title=f"{shown} tests")
        top, bottom = threshold_line(wealth, 0), threshold_line(wealth, 0)
        wealth.text(29.5, 5.9, "choose the model", ha="right")
        wealth.text(29.5, -6.4, "choose the baseline", ha="right")
        (marks,) = wealth.plot([], [], "X", color=THRESHOLD, markersize=6, markeredgewidth=0)
        length.set(xlim=(8.7, 14.3), ylim=(0, 16), title="All tests")
        length.set(xlabel="True rate (Hz)", ylabel="Mean length of test (s)")
        for hertz, colour, name in (BASELINE_HZ, BASELINE, "baseline"), (model_hz, MODEL, "model"):
            length.plot([hertz] * 2, [2, 14], "--", color=colour, linewidth=1.2)
            length.text(hertz, 14.4, name, ha="center")
        bars = length.bar(rates, 0, 0.4)
        unknown = [length.text(each, 0.5, "?", ha="center") for each in rates]

        def update(rate: float, error: float) -> str:
            paths = gain_of[np.searchsorted(pdtr(outcomes, rate * BIN_SIZE), draws)].cumsum(axis=0)
            lower, upper = wald_thresholds(error, error)
            ends = ((paths <= lower) | (paths >= upper)).argmax(axis=0) + 1
            lines.set_data(*tangle(paths / LN2, step=BIN_SIZE, points=400, ends=ends))
            marks.set_data(ends * BIN_SIZE, at_rounds(paths / LN2, ends)[1])
            bottom.set_ydata([lower / LN2] * 2)
            top.set_ydata([upper / LN2] * 2)
            for each, bar, mark in zip(rates, bars, unknown, strict=True):
                height = exact[each, error][0] if each <= rate else 0
                bar.set(height=height, facecolor=TRUTH if each == rate else MUTED)
                mark.set_text("" if each <= rate else "?")
            mean, for_model = exact[rate, error]
            return (
                f"The test chooses the model in {for_model:.1%} of runs, and lasts "
                f"{mean:.1f} s on average."
            )

        return update

    return Explorable(
        draw,
        {
            "rate": Slider("True rate", rates, start=BASELINE_HZ, show="{} Hz"),
            "error": Slider("α and β", errors),
        },
        panels=2,
        guess=Guess(
            "At which true rate does the test take longest?",
            ["10 Hz", "11.5 Hz", "13 Hz"],
            answer=1,
            because="Between the two forecasts the growth rate is almost zero, so nothing drives "
            "wealth to either threshold.",
        ),
        still={"rate": 13},
        title="Two ways out",
        caption=f"Simulated runs of Wald's test between {BASELINE_HZ} Hz and {model_hz:g} Hz. "
        "Each ends at whichever dotted threshold it reaches first. The second panel is drawn up to "
        "the chosen rate. It and the read-out are exact.",
        alt="Wealth paths wander in a corridor until they leave by the top or the bottom. The mean "
        "length of the test peaks when the true rate is between the two forecasts.",
    )
