"""Figures for chapter 1, Beat the neuron."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from spikebet import Poisson, fit_tuning, log_ratio, log_wealth, split
from spikebet.display import Explorable, Guess, Picture, Slider
from spikebet.games import Game, tuning_game
from spikebet.recording import Recording
from spikebet.style import BASELINE, INK, MODEL, MUTED

from .common import (
    CELL_TITLES,
    DEGREES,
    LN2,
    THREE_CELLS,
    cell_paths,
    direction_axes,
    dots,
    observed_tuning,
    path_to_come,
    signed,
    thinned,
    threshold_line,
    wealth_axes,
)


def race(recording: Recording, unit: int = 6) -> Explorable:
    angle, counts, bin_size = recording.angle, recording.counts[:, unit], recording.bin_size
    train, test = split(len(counts))
    game = tuning_game(angle, counts, train, test)
    rival = log_wealth(*game) / LN2

    def bump(at: np.ndarray, preferred: float, width: float, peak: float) -> np.ndarray:
        closeness = (np.cos(at - np.radians(preferred)) - 1) / np.radians(width) ** 2
        return 0.5 + (peak - 0.5) * np.exp(closeness)

    def draw(tuning: Axes, wealth: Axes) -> Callable[..., str]:
        direction_axes(tuning, ylim=(0, 270), title="Training half")
        dots(tuning, *observed_tuning(angle[train], counts[train], bin_size), label="observed")
        tuning.axhline(counts[train].mean() / bin_size, color=BASELINE, ls="--", label="baseline")
        (curve,) = tuning.plot([], [], color=MODEL, label="you")
        tuning.legend(loc="upper center", ncols=2, columnspacing=1.5)
        wealth_axes(wealth, len(test) * bin_size, ylim=(-8000, 12000), title="Test half")
        wealth.plot(*thinned(rival, bin_size, 66), color=INK, linewidth=1, label="fitted GLM")
        (path,) = wealth.plot([], [], color=MODEL, label="you")
        wealth.legend(loc="upper left")

        def update(**shape: float) -> str:
            model = Poisson.from_hz(bump(angle[test], **shape), bin_size)
            bits = log_wealth(game.counts, model, game.baseline) / LN2
            curve.set_data(DEGREES, bump(np.radians(DEGREES), **shape))
            path.set_data(*thinned(bits, bin_size, 66))
            share = f"That is {bits[-1] / rival[-1]:.1%} of its winnings."
            outcome = share if bits[-1] > 0 else "You have lost to the constant rate."
            return f"You end on {signed(bits[-1])} bits, the GLM on {signed(rival[-1])}. {outcome}"

        return update

    return Explorable(
        draw,
        {
            "preferred": Slider("Preferred direction", range(115, 236, 15), start=130, show="{}°"),
            "width": Slider("Width", [6, 10, 14, 18, 22, 30, 45, 70], start=22, show="{}°"),
            "peak": Slider("Peak rate", range(20, 201, 20), start=60, show="{} Hz"),
        },
        panels=2,
        guess=Guess(
            "If your curve peaks in exactly the right place, can you still lose to an "
            "opponent who ignores direction?",
            ["Yes", "No"],
            answer=0,
            because="A curve that is far too narrow or far too wide loses thousands of bits, even "
            "when it points the right way.",
        ),
        still={"preferred": 175, "peak": 140},
        title="Race the GLM",
        caption=f"Unit {unit}. Shape a curve from the first half of the recording and it bets on "
        "the second. Your curve never drops below 0.5 Hz. One bit is one "
        "doubling of your wealth; heavy losses run off the bottom of the panel.",
        alt="Firing rate against head direction, with a peak near 175 degrees, beside two wealth "
        "paths. Yours approaches the GLM's steady climb as your curve approaches the dots.",
    )


def rounds(all_counts: np.ndarray, model: Poisson, baseline: Poisson) -> Explorable:
    first, how_many = 362, 20  # a second in which the mouse turns away
    window = slice(first, first + how_many)
    counts, means = all_counts[window], model.mean[window]
    gains = log_ratio(all_counts, model, baseline)[window] / LN2
    bits = np.append(0, gains.cumsum())
    outcomes = np.arange(13)

    def draw(forecasts: Axes, wealth: Axes) -> Callable[..., str]:
        forecasts.set(xlim=(-0.7, 12.7), ylim=(0, 1.25), yticks=[0, 0.5, 1], xticks=outcomes[::2])
        forecasts.set(xlabel="Spikes in the bin", ylabel="Probability", title="The two forecasts")
        seen = forecasts.axvspan(0, 1, color=MUTED, alpha=0.25, linewidth=0, label="what happened")
        bars = forecasts.bar(outcomes - 0.2, 0, 0.4, color=MODEL, label="model, q")
        chances = np.exp(baseline.log_prob(outcomes))
        forecasts.bar(outcomes + 0.2, chances, 0.4, color=BASELINE, label="baseline, b")
        forecasts.legend(loc="upper right")
        wealth.set(xlim=(0, how_many + 0.5), ylim=(min(bits) - 3, max(bits) + 5))
        wealth.set(xlabel="Round", ylabel="Log wealth (bits)", title="The model's wealth")
        wealth.set_xticks(range(0, how_many + 1, 5))
        path_to_come(wealth, np.arange(how_many + 1), bits)
        (path,) = wealth.plot([], [], "o-", color=MODEL, markersize=3.5)

        def update(round_: int) -> str:
            count, gain = counts[round_ - 1], gains[round_ - 1]
            beliefs = np.exp(Poisson(means[round_ - 1]).log_prob(outcomes))
            for bar, belief in zip(bars, beliefs, strict=True):
                bar.set_height(belief)
            seen.set_x(count - 0.5)
            path.set_data(np.arange(round_ + 1), bits[: round_ + 1])
            payoff = f"{2**gain:,.2f}" if gain > 0 else f"{2**gain:.2g}"
            return (
                f"The model expects {means[round_ - 1]:.2g} spikes and the cell fires {count}. "
                f"The payoff is q/b = {beliefs[count]:.3g}/{chances[count]:.3g} = {payoff}, "
                f"or {signed(gain, '.1f')} bits."
            )

        return update

    return Explorable(
        draw,
        {"round_": Slider("Round", range(1, how_many + 1), plays=True)},
        panels=2,
        guess=Guess(
            "Can the model win a round in which the cell does not fire at all?",
            ["Yes", "No"],
            answer=0,
            because="It wins whenever it gave what happened more probability than the baseline "
            "did, and that includes a count of zero.",
        ),
        still={"round_": 20},
        title="One round at a time",
        caption=f"{how_many} consecutive test bins of unit 6, during which the mouse turns its "
        "head out of the cell's preferred direction. Wealth is counted from the first of them, and "
        "the grey line shows the rounds to come.",
        alt="Paired bars give the model's and the baseline's probability of each spike count, with "
        "the observed count shaded. Beside them, wealth steps up when the model's bar is taller.",
    )


def tuning_curves(recording: Recording) -> Picture:
    train, _ = split(len(recording.angle), shuffle=True, rng=0)
    angle, counts = recording.angle[train], recording.counts[train][:, list(THREE_CELLS)]
    curves = fit_tuning(angle, counts).predict(np.radians(DEGREES)) / recording.bin_size

    def draw(*axes: Axes) -> None:
        for ax, title, cell, curve in zip(axes, CELL_TITLES, counts.T, curves.T, strict=True):
            dots(ax, *observed_tuning(angle, cell, recording.bin_size), clip_on=False)
            ax.plot(DEGREES, curve, color=MODEL)
            ax.axhline(cell.mean() / recording.bin_size, color=BASELINE, linestyle="--")
            direction_axes(ax, title=title, ylim=(0, None))

    return Picture(
        draw,
        panels=3,
        title="Three cells, two forecasts each",
        caption="Observed rates (dots), the fitted GLM (solid) and the baseline (dashed) on the "
        "training bins of one shuffled split. Each panel has its own vertical scale.",
        alt="Three tuning curves: a tall narrow peak, a low broad one, and a wavy line through "
        "scattered points below 1 Hz.",
    )


def wealth_paths(games: Sequence[Game], bin_size: float) -> Picture:
    def draw(*axes: Axes) -> None:
        for ax, title, paths in zip(axes, CELL_TITLES, cell_paths(games, bin_size), strict=True):
            ax.plot(*thinned(paths / LN2, bin_size, 1000), color=MODEL, linewidth=0.8, alpha=0.7)
            wealth_axes(ax, len(paths) * bin_size, title=title)
            threshold_line(ax, np.log2(20))

    return Picture(
        draw,
        panels=3,
        title="Ten games for each cell",
        caption="One path for each shuffled split. The dashed line is the starting wealth and the "
        "dotted line twenty times that. Both axes differ from panel to panel.",
        alt="The strong cell's paths gain some 180 bits in 5 seconds and the intermediate cell's "
        "some 40 bits in 100 seconds. The weak cell's wander, and end on both sides of zero.",
    )


def any_unit(recording: Recording) -> Explorable:
    angle, counts, bin_size = recording.angle, recording.counts, recording.bin_size
    train, test = split(len(counts))
    fit = fit_tuning(angle[train], counts[train])
    curves = fit.predict(np.radians(DEGREES)) / bin_size
    means = counts[train].mean(axis=0)
    bits = log_wealth(counts[test], Poisson(fit.predict(angle[test])), Poisson(means)) / LN2

    def draw(tuning: Axes, wealth: Axes) -> Callable[..., str]:
        direction_axes(tuning, title="Training half")
        observed = dots(tuning, clip_on=False)
        (curve,) = tuning.plot([], [], color=MODEL)
        flat = tuning.axhline(0, color=BASELINE, linestyle="--")
        wealth_axes(wealth, len(test) * bin_size, title="Test half")
        wealth.yaxis.set_label_coords(-0.22, 0.5)  # room for the widest scale
        (path,) = wealth.plot([], [], color=MODEL)

        def update(unit: int) -> str:
            centres, rates = observed_tuning(angle[train], counts[train, unit], bin_size)
            observed.set_data(centres, rates)
            curve.set_data(DEGREES, curves[:, unit])
            flat.set_ydata([means[unit] / bin_size] * 2)
            tuning.set_ylim(0, 1.1 * max(np.nanmax(rates), curves[:, unit].max()))
            path.set_data(*thinned(bits[:, unit], bin_size, 500))
            low, high = min(0, bits[:, unit].min()), max(0, bits[:, unit].max())
            wealth.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
            place = "thalamus" if recording.region[unit] == "adn" else "hippocampus"
            spikes = counts[test, unit].sum()
            return (
                f"Unit {unit}, {place}: {signed(bits[-1, unit])} bits from {spikes:,} spikes, "
                f"which is {signed(bits[-1, unit] / spikes, '.2f')} bits per spike."
            )

        return update

    return Explorable(
        draw,
        {"unit": Slider("Unit", range(counts.shape[1]), start=11)},
        panels=2,
        guess=Guess(
            "Unit 9 scores more bits per spike than unit 11. Must its model win more steadily?",
            ["Yes", "No"],
            answer=1,
            because="Bits per spike uses only the end of the path. Unit 9's model owes its score "
            "to a few seconds.",
        ),
        still={"unit": 9},
        title="Any of the fifteen",
        caption="The first half trains and the second is played in time order. Dots are observed "
        "rates, the solid line is the GLM and the dashed line the baseline. The vertical scales "
        "change with the unit.",
        alt="The tuning curve and wealth path of one unit. Units 0 to 6 win thousands of bits; "
        "units 7 to 14 win a few hundred at most, and unevenly.",
    )
