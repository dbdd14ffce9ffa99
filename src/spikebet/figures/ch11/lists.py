"""Combining the evidence of many cells, and listing those that have enough."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikebet import Comparison, Poisson, log_wealth, simulate
from spikebet.display import Explorable, Guess, Slider
from spikebet.evalues import average, e_bh
from spikebet.figures.common import LN2, level_line, signed, tangle, threshold_line, wealth_axes
from spikebet.population import adjust_p_values
from spikebet.shift import RotationGame
from spikebet.style import INK, MODEL, MUTED, THRESHOLD
from spikebet.verdict import block_bet


def best_of_many(shown: int = 30) -> Explorable:
    bin_size, rounds, sizes = 0.1, 200, [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
    angle = simulate.heading(rounds, step=0.3, rng=0)[:, None]
    mean = bin_size * simulate.von_mises_rate(angle, mean_hz=5, concentration=0.35)
    flat, rng = 5 * bin_size, np.random.default_rng(12)

    def play(truth: NDArray | float, cells: int) -> NDArray:
        counts = rng.poisson(truth, (rounds, cells))
        model = Poisson(np.broadcast_to(mean, counts.shape))
        return log_wealth(counts, model, Poisson(flat), axes="time unit")

    bits = play(flat, sizes[-1]) / LN2
    # Great wealth is too rare under the baseline to count. So draw from the model, where it is
    # common, and weight each game by b/q, which is one over its wealth.
    tuned = np.exp(play(mean, 5000)[-1])
    bars = {"20": dict.fromkeys(sizes, 20), "20 × cells": {size: 20 * size for size in sizes}}
    chances = {
        name: {size: 1 - (1 - np.mean((tuned >= at) / tuned)) ** size for size, at in bar.items()}
        for name, bar in bars.items()
    }

    def draw(wealth: Axes, chance: Axes) -> Callable[..., str]:
        wealth_axes(wealth, rounds * bin_size, ylim=(-15, 16), title="One experiment")
        (rest,) = wealth.plot([], [], color=MUTED, linewidth=0.6)
        (best,) = wealth.plot([], [], color=MODEL, label="best cell")
        line = threshold_line(wealth, 0)
        wealth.legend(loc="lower left")
        chance.set(xscale="log", xlim=(0.8, 1250), ylim=(-3, 104), title="All experiments")
        chance.set(xlabel="Cells recorded", ylabel="Best cell passes (%)")
        chance.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
        threshold_line(chance, 5, "5%")
        chance.legend(loc="upper left")
        (curve,) = chance.plot([], [], color=MODEL)
        (dot,) = chance.plot([], [], "o", color=INK)

        def update(cells: int, bar: str) -> str:
            winner = bits[-1, :cells].argmax()
            rest.set_data(*tangle(bits[:, : min(cells, shown)], step=bin_size, points=40))
            best.set_data(*tangle(bits[:, [winner]], step=bin_size))
            line.set_ydata([np.log2(bars[bar][cells])] * 2)
            so_far = [size for size in sizes if size <= cells]
            curve.set_data(so_far, [100 * chances[bar][size] for size in so_far])
            dot.set_data([cells], [100 * chances[bar][cells]])
            return (
                f"The best of {cells:,} ends on {signed(bits[-1, winner], '.1f')} bits here. "
                f"The best cell ends on a wealth of {bars[bar][cells]:,} or more in "
                f"{chances[bar][cells]:.1%} of experiments."
            )

        return update

    return Explorable(
        draw,
        {
            "cells": Slider("Cells recorded", sizes, start=20, show="{:,}"),
            "bar": Slider("Wealth needed", list(bars)),
        },
        panels=2,
        guess=Guess(
            "How often does the best of 200 untuned cells end on a wealth of 20 or more?",
            ["One experiment in 20", "One in 4", "Three in 4"],
            answer=2,
            because="One cell does it less than once in a hundred tries, but here are 200 tries.",
        ),
        still={"cells": 200},
        title="The best of many",
        caption="Simulated, independent, untuned Poisson cells at exactly the baseline's 5 Hz. A "
        f"gently tuned model bets on each. The best cell and up to {shown} others are drawn.",
        alt="Most wealth paths sink, but the best of many climbs. The chance that it ends above "
        "20 nears certainty as the number of cells nears a thousand.",
    )


def product_or_average(experiments: int = 10_000, cells: int = 10) -> Explorable:
    shares, truths = [0, 0.1, 0.2, 0.4, 0.6, 0.8, 1], {"10 Hz": 50, "12 Hz": 60}
    bar = np.log2(20)
    model, baseline = Poisson(55), Poisson(50)  # constant forecasts need only the total count
    bits = {}
    for truth, mean in truths.items():
        for share in shares:
            rng = np.random.default_rng(0)
            counts = rng.poisson(share * mean, experiments)
            counts = counts + rng.poisson((1 - share) * mean, (cells, experiments))
            nats = model.log_prob(counts) - baseline.log_prob(counts)
            bits[truth, share] = np.array([nats.sum(axis=0), average(nats)]) / LN2
    heights = np.linspace(-30, 36, 133)

    def draw(spread: Axes, passing: Axes) -> Callable[..., str]:
        spread.set(xlim=(-30, 36), ylim=(0, 122), yticks=range(0, 101, 25), title="Combined wealth")
        spread.set(xlabel="Log wealth (bits)", ylabel="End on at least this (%)")
        spread.plot([bar] * 2, [0, 102], color=THRESHOLD, linestyle=":", linewidth=1.8)
        passing.set(xlim=(-3, 103), title="Rejections")
        passing.set(xlabel="Spikes shared (%)", ylabel="End on 20 or more (%)")
        threshold_line(passing, 5)
        tails, curves = (
            [
                ax.plot([], [], color=MODEL, label="product")[0],
                ax.plot([], [], "--", color=INK, label="average")[0],
            ]
            for ax in (spread, passing)
        )
        for ax in (spread, passing):
            ax.legend(loc="upper center", ncols=2)
        (marks,) = passing.plot([], [], "o", color=INK)

        def update(share: float, truth: str) -> str:
            rejected = np.array([np.mean(bits[truth, each] >= bar, axis=1) for each in shares]).T
            for k in range(2):
                ordered = np.sort(bits[truth, share][k])
                below = np.searchsorted(ordered, heights) / experiments
                tails[k].set_data(heights, 100 * (1 - below))
                curves[k].set_data(np.multiply(shares, 100), 100 * rejected[k])
            top = 25 if truth == "10 Hz" else 100
            passing.set(ylim=(-0.03 * top, 1.22 * top), yticks=np.linspace(0, top, 6))
            now = rejected[:, shares.index(share)]
            marks.set_data([100 * share] * 2, 100 * now)
            return (
                f"The baseline is {'right' if truth == '10 Hz' else 'wrong'}. The product rejects "
                f"it in {now[0]:.1%} of experiments, and the average in {now[1]:.1%}."
            )

        return update

    return Explorable(
        draw,
        {
            "share": Slider("Spikes shared", shares, start=0.4, show="{:.0%}"),
            "truth": Slider("True rate", list(truths)),
        },
        panels=2,
        title="Multiply or average?",
        caption=f"{experiments:,} simulated experiments, each with {cells} Poisson cells watched "
        "for 5 s. The baseline says 10 Hz and the model 11 Hz. Dotted lines mark a wealth of 20 "
        "and a share of 5%. The second panel's scale changes with the true rate.",
        alt="With a true baseline, the product's false alarms climb past 5% as the cells share "
        "more spikes, while the average's stay near zero.",
    )


def _e_bh_on(log_e_values: NDArray) -> Callable[[float], NDArray]:
    return lambda alpha: e_bh(np.exp(np.minimum(log_e_values, 700)), alpha=alpha)


def found(
    result: Comparison,
    shift_p_values: NDArray,
    units: int = 15,
    *,
    game: RotationGame | None = None,
) -> Explorable:
    """`result` holds the real head direction's games first, and then each control's."""
    rules = {"wealth": _e_bh_on(result.log_ratio), "block bet": _e_bh_on(result.log_e_value)}
    if game is not None:
        rules["rotation game"] = _e_bh_on(np.asarray(game.log_e_value))
    rules["shift test, BH"] = lambda alpha: adjust_p_values(shift_p_values) <= alpha
    levels = [0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    signal, unit = np.divmod(np.arange(len(result.log_ratio)), units)
    names = ["real", *(f"{10 * (k + 1)}%" for k in range(1, signal.max() + 1))]

    def draw(grid: Axes, tally: Axes) -> Callable[..., str]:
        grid.set(xlim=(-0.7, units - 0.3), ylim=(len(names) - 0.4, -0.7), title="Discoveries")
        grid.set(xlabel="Unit", ylabel="Shift of head direction", xticks=range(0, units, 2))
        grid.set_yticks(range(len(names)), names)
        grid.plot(unit, signal, ".", color=MUTED, markersize=3)
        (real,) = grid.plot([], [], "o", color=MODEL, markersize=8)
        (sham,) = grid.plot([], [], "X", color=THRESHOLD, markersize=8)
        tally.set(xscale="log", ylim=(-0.5, 19), yticks=range(0, 16, 5), title="At every level")
        tally.set(xlim=(0.0008, 0.62), xlabel="Level α", ylabel="Number discovered")
        tally.set_xticks([0.001, 0.01, 0.1], ["0.001", "0.01", "0.1"])
        (reals,) = tally.plot([], [], "o-", color=MODEL, label="real")
        (shams,) = tally.plot([], [], "X--", color=THRESHOLD, label="controls")
        tally.legend(loc="upper left", ncols=2)
        (now,) = tally.plot([], [], color=INK, linewidth=1)
        table = {name: np.array([rule(level) for level in levels]) for name, rule in rules.items()}

        def update(rule: str, alpha: float) -> str:
            kept = table[rule][levels.index(alpha)]
            for marks, curve, which in ((real, reals, signal == 0), (sham, shams, signal > 0)):
                marks.set_data(unit[kept & which], signal[kept & which])
                curve.set_data(levels, table[rule][:, which].sum(axis=1))
            now.set_data([alpha] * 2, [-0.5, 15])
            return (
                f"Discovered: {kept[:units].sum()} of the {units} games with the real head "
                f"direction, and {kept[units:].sum()} of the {len(kept) - units} controls."
            )

        return update

    return Explorable(
        draw,
        {"rule": Slider("Evidence", list(rules)), "alpha": Slider("Level α", levels, start=0.05)},
        panels=2,
        title="Real cells, with controls mixed in",
        caption=f"Each dot is one of {len(unit)} games on real spikes. The lists are made by e-BH, "
        "except the shift test's, and no rule is told which games are controls. Circles are "
        "discoveries with the real head direction, and crosses are discoveries with a shifted one.",
        alt="A grid of units and shifts. On wealth, about as many controls are discovered as real "
        "games at every level. On the block bet, only real games are.",
    )


def skewed_trials(experiments: int = 1000, cells: int = 10) -> Explorable:
    spreads, lengths = [0, 0.5, 1, 1.5, 2], [8, 16, 40]
    model, baseline = 6.8 * 75, 8 * 75  # expected spikes in a trial of 75 s
    cost = np.log(baseline / model)  # to the model, of each spike
    tie = (baseline - model) / cost
    examples, false = {}, {}
    for spread in spreads:
        rng = np.random.default_rng(0)
        state = rng.lognormal(-(spread**2) / 2, spread, (max(lengths), experiments, 1))
        gain = cost * (tie - rng.poisson(tie * state, (max(lengths), experiments, cells)))
        examples[spread] = gain[:, :8, 0]
        for trials in lengths:
            blocks = gain[:trials].reshape(trials, -1)
            bet = block_bet(blocks, worst=cost, block=1, axes="time unit")
            e_values = np.exp(bet.log_e_value).reshape(experiments, cells)
            false[trials, spread] = np.mean([e_bh(each).any() for each in e_values])

    def draw(gains: Axes, rate: Axes) -> Callable[..., str]:
        gains.set_yscale("asinh", linear_width=50)
        gains.set(xlim=(0.4, 8.6), ylim=(-15_000, 250), title="One cell's trials")
        gains.set(xlabel="Experiment", ylabel="Gain of a trial (nats)", xticks=range(1, 9))
        gains.set_yticks([100, 0, -100, -1000], ["100", "0", signed(-100), signed(-1000)])
        gains.minorticks_off()
        level_line(gains)
        (marks,) = gains.plot([], [], "o", color=MODEL, markersize=4, alpha=0.6)
        rate.set(xlim=(-0.1, 2.1), ylim=(-1, 42), xticks=spreads, title="All experiments")
        rate.set(xlabel="Spread of the log rate", ylabel="False discovery rate (%)")
        threshold_line(rate, 5, "5%")
        rate.legend(loc="upper left")
        (curve,) = rate.plot([], [], color=MODEL)
        (dot,) = rate.plot([], [], "o", color=INK)

        def update(spread: float, trials: int) -> str:
            across = np.arange(1, 9) + np.linspace(-0.25, 0.25, trials)[:, None]
            marks.set_data(across.ravel(), examples[spread][:trials].ravel())
            so_far = [each for each in spreads if each <= spread]
            curve.set_data(so_far, [100 * false[trials, each] for each in so_far])
            dot.set_data([spread], [100 * false[trials, spread]])
            return (
                f"With {trials} trials, e-BH makes a false list in "
                f"{false[trials, spread]:.1%} of experiments."
            )

        return update

    return Explorable(
        draw,
        {
            "spread": Slider("Spread of the log rate", spreads, start=1, show="{:g}"),
            "trials": Slider("Trials", lengths),
        },
        panels=2,
        guess=Guess(
            "With eight trials and a spread of 2, what is the false discovery rate of e-BH at 5%?",
            ["Under 5%", "About 10%", "About 25%"],
            answer=2,
            because="The model then wins most trials and loses a rare one heavily, and eight "
            "trials often hold no such loss.",
        ),
        still={"spread": 2},
        title="A few skewed trials",
        caption=f"{experiments:,} simulated experiments, each with {cells} Poisson cells and "
        "trials of 75 s. The spread is the standard deviation from trial to trial of the log "
        "rate, which the cells share. The first panel's scale is compressed away from zero.",
        alt="As the spread grows, most trials give a modest gain and a few a huge loss. With "
        "eight trials the false discovery rate climbs from zero to far above 5%.",
    )
