"""Figures for chapter 16: a team of tuning curves, a penalty that slides, and a vague prior."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax
from scipy.stats import norm, poisson

from spikebet import Poisson, bits_per_spike, fit_glm, log_ratio, split
from spikebet.display import Explorable, Guess, Slider
from spikebet.models import angle_features, bump_features
from spikebet.recording import Recording
from spikebet.style import INK, MODEL, MUTED

from .common import (
    DEGREES,
    LN2,
    direction_axes,
    dots,
    level_line,
    observed_tuning,
    rescale,
    signed,
    threshold_line,
)

BUMPS = (4, 6, 8, 12, 16, 24, 40)
_REFIT = 200  # bins
_SHADES = 8
PENALTIES = 2.0 ** np.arange(-4, 11)


class Team(NamedTuple):
    """Bettors who refit as they go. The last axis of each array is the unit."""

    units: tuple[int, ...]
    ends: NDArray  # the bins seen at the start of the game, and after each stretch of it
    log_wealth: NDArray  # (stretch + 1, bettor, unit)
    curves: NDArray  # (stretch + 1, bettor, direction, unit), in Hz


def tuning_team(recording: Recording, units: tuple[int, ...] = (6, 2, 0)) -> Team:
    """Every ten seconds each bettor refits her splines to all that has happened so far."""
    counts, ends = recording.counts[:, units], np.arange(_REFIT, len(recording.counts), _REFIT)
    gains = np.zeros((len(ends) + 1, len(BUMPS), len(units)))
    curves = np.zeros((len(ends), len(BUMPS), len(DEGREES), len(units)))
    for bettor, n_basis in enumerate(BUMPS):
        splines = angle_features(recording.angle, n_basis=n_basis)
        drawn = angle_features(np.radians(DEGREES), n_basis=n_basis)
        for stretch, end in enumerate(ends):
            fit, coming = fit_glm(splines[:end], counts[:end], ridge=0.3), slice(end, end + _REFIT)
            sides = Poisson(fit.predict(splines[coming])), Poisson(counts[:end].mean(axis=0))
            gains[stretch + 1, bettor] = log_ratio(counts[coming], *sides).sum(axis=0)
            curves[stretch, bettor] = fit.predict(drawn) / recording.bin_size
    return Team(units, ends, gains[:-1].cumsum(axis=0), curves)


def who_gets_the_money(recording: Recording, team: Team) -> Explorable:
    seconds = np.round((team.ends - team.ends[0]) * recording.bin_size).astype(int).tolist()
    cells = {f"unit {unit}": unit for unit in team.units}
    behind = (team.log_wealth - team.log_wealth.max(axis=1, keepdims=True)) / LN2

    def draw(money: Axes, curve: Axes) -> Callable[..., str]:
        money.set(title="Behind the richest", xlabel="Bumps in the tuning curve", ylabel="Bits")
        money.set(xticks=range(len(BUMPS)), xticklabels=BUMPS)
        money.yaxis.set_label_coords(-0.2, 0.5)  # room for the widest scale
        bars = money.bar(range(len(BUMPS)), 0, color=MUTED)
        (richest,) = money.plot([], [], "*", color=MODEL, markersize=13)
        money.axhline(0, color=INK, linewidth=0.8)
        direction_axes(curve, title="The richest bettor's curve")
        seen, (line,) = dots(curve), curve.plot([], [], color=MODEL)

        def update(played: int, name: str) -> str:
            now, cell, unit = seconds.index(played), list(cells).index(name), cells[name]
            rescale(curve, 0, 1.5 * team.curves[-1, -1, :, cell].max())
            bits, end = behind[now, :, cell], team.ends[now]
            depth = 75 if behind[: now + 1, :, cell].min() > -75 else 300
            rescale(money, -depth, depth / 12)
            for bar, height in zip(bars, bits, strict=True):
                bar.set_height(max(height, -depth))
            best = int(bits.argmax())
            richest.set_data([best], [0])
            line.set_data(DEGREES, team.curves[now, best, :, cell])
            so_far = recording.angle[:end], recording.counts[:end, unit]
            seen.set_data(*observed_tuning(*so_far, recording.bin_size))
            share = softmax(bits * LN2)[best]
            return f"The bettor with {BUMPS[best]} bumps holds {share:.0%} of the team's money."

        return update

    return Explorable(
        draw,
        {
            "name": Slider("Cell", list(cells)),
            "played": Slider("Seconds played", seconds[1:], start=30, plays=True),
        },
        panels=2,
        guess=Guess(
            "The 40-bump curve can draw nearly anything that the others can. Who is richest at "
            "the end, for unit 6?",
            ["The bettor with 4 bumps", "One in between", "The bettor with 40 bumps"],
            answer=1,
            because="Forty bumps lose so much while they learn that nine minutes cannot repay it.",
        ),
        still={"played": seconds[-1]},
        title="Seven tuning curves share a purse",
        caption="Real head-direction cells. Each bettor refits her curve every ten seconds, to all "
        "the bins so far. The scale of the bars widens once, and after that a bar that reaches the "
        "bottom goes on below it. The dots are the firing rates seen so far.",
        alt="Bars show how far each bettor is behind the richest. The lead passes from a simple "
        "curve to one of middling complexity, and never to the most complex.",
    )


def scaled_bumps(position: NDArray, reference: NDArray, train: NDArray) -> NDArray:
    """Bumps that run from 0 to 1 in the training bins, and are held there, as in a default fit."""
    known = bump_features(reference)[train]
    bumps = bump_features(position, reference=reference)
    return ((bumps - known.min(axis=0)) / np.ptp(known, axis=0)).clip(0, 1)


def _fit_and_marginal(z: NDArray, counts: NDArray, penalty: float) -> tuple[Callable, float]:
    """A fit's forecasts, and its log marginal likelihood, but for a constant."""
    fit = fit_glm(z, counts, ridge=penalty)
    mean = fit.predict(z)
    centred = z - np.average(z, axis=0, weights=mean)
    curvatures = np.linalg.eigvalsh(centred.T * mean @ centred)
    peak = Poisson(mean).log_prob(counts).sum() - penalty * fit.coef @ fit.coef / 2
    return lambda at: fit.predict(at).clip(mean.min(), mean.max()), peak - np.log1p(
        curvatures / penalty
    ).sum() / 2


def _squares(corners: NDArray, size: NDArray) -> Path:
    outline = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    return Path.make_compound_path_from_polys(corners[:, None] + outline)


def how_smooth(recording: Recording, units: tuple[int, ...] = (7, 12, 9)) -> Explorable:
    position, (train, test) = 100 * np.asarray(recording.position), split(len(recording.counts))
    size = np.array([3.0, 3.0])  # centimetres
    corners = np.unique(position[train] // size, axis=0) * size
    z, floor = (scaled_bumps(at, position, train) for at in (position, corners + size / 2))
    maps, marginal, held_out = {}, {}, {}
    for column in units:
        unit, y = f"unit {column}", recording.counts[:, column]
        fits, logs = zip(
            *(_fit_and_marginal(z[train], y[train], p) for p in PENALTIES), strict=True
        )
        constant = Poisson(y[train].mean())
        maps[unit] = [predict(floor) / recording.bin_size for predict in fits]
        marginal[unit] = (np.array(logs) - max(logs)) / LN2
        held_out[unit] = np.array(
            [bits_per_spike(y[test], Poisson(f(z[test])), constant) for f in fits]
        )

    def draw(arena: Axes, evidence: Axes, score: Axes) -> Callable[..., str]:
        arena.set(xlim=(-30, 36), ylim=(-30, 54), xlabel="x (cm)", ylabel="y (cm)", title="The map")
        shades = [
            arena.add_patch(PathPatch(Path(np.zeros((1, 2))), facecolor=MODEL, alpha=alpha, lw=0))
            for alpha in np.linspace(0.1, 1, _SHADES)
        ]
        evidence.set(title="Marginal likelihood", ylabel="Bits below its peak")
        score.set(title="Held-out gain", ylabel="Bits per spike", ylim=(-2.6, 3))
        level_line(score)
        lines = []
        for ax in (evidence, score):
            ax.set(xscale="log", xlabel="Penalty", xlim=(PENALTIES[0] / 1.5, PENALTIES[-1] * 1.5))
            ax.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "", "10", "", "1000"])
            ax.minorticks_off()
            lines.append((*ax.plot([], [], color=INK), *ax.plot([], [], "o", color=MODEL)))
        choices = [ax.axvline(1, color=MUTED, linestyle=":") for ax in (evidence, score)]

        def update(penalty: float, unit: str) -> str:
            k = int(PENALTIES.searchsorted(penalty))
            rates, lowest = maps[unit][k], marginal[unit].min()
            rescale(evidence, 1.08 * lowest, -0.06 * lowest)
            level = np.minimum(rates / rates.max() * _SHADES, _SHADES - 1).astype(int)
            for shade, patch in enumerate(shades):
                patch.set_path(_squares(corners[level == shade], size))  # type: ignore[attr-defined]
                patch.stale = True  # set_path does not ask for a redraw
            for (line, dot), values in zip(lines, (marginal[unit], held_out[unit]), strict=True):
                line.set_data(PENALTIES, values)
                dot.set_data([penalty], [values[k]])
            for choice in choices:
                choice.set_xdata([PENALTIES[marginal[unit].argmax()]] * 2)
            return (
                f"The map peaks at {rates.max():.1f} Hz, and earns "
                f"{signed(held_out[unit][k], '.2f')} bits per spike on held-out data."
            )

        return update

    return Explorable(
        draw,
        {
            "unit": Slider("Cell", list(maps)),
            "penalty": Slider("Penalty", PENALTIES, start=16, show="{:,g}"),
        },
        panels=3,
        title="How smooth is a place field?",
        caption="Real hippocampal cells, fitted to the first half of the recording. Bluer squares "
        "have higher rates, up to the map's own peak, and blank ones were not visited. The "
        "dotted lines mark the peak of the marginal likelihood, whose scale changes with the cell. "
        "The held-out gain uses the second half, when the mouse also explores a new arm of the "
        "enclosure. Unit 9's gain dips when its smoothed field spills into that arm.",
        alt="A firing map that goes from patchy to smooth to flat as the penalty grows. The "
        "marginal likelihood and the held-out gain each rise to a peak and fall.",
    )


def vague_prior(expected: int = 100) -> Explorable:
    widths, steps = 0.01 * 10 ** (np.arange(21) / 4), np.linspace(-0.8, 0.8, 1601)
    shown = steps[::8]

    def log_payoff(spikes: int, step: NDArray) -> NDArray:
        return spikes * step - expected * np.expm1(step)

    def bits(spikes: int) -> NDArray:
        weights = norm.logpdf(steps, 0, widths[:, None]) + np.log(steps[1] - steps[0])
        return logsumexp(weights + log_payoff(spikes, steps), axis=1) / LN2

    def draw(bets: Axes, factor: Axes) -> Callable[..., str]:
        bets.set(xlim=(-0.8, 0.8), ylim=(0, 8), xlabel="Change in the log rate")
        bets.set(xticks=[-0.5, 0, 0.5], ylabel="Density", title="Where the money was put")
        (prior,) = bets.plot([], [], color=MODEL, label="the prior")
        (paid,) = bets.plot([], [], "--", color=INK, label="where it pays")
        bets.legend(loc="upper left")
        factor.set(xscale="log", xlim=(0.008, 1200), ylim=(-15, 15), title="The Bayes factor")
        factor.set(xlabel="Width of the prior", ylabel="Log wealth (bits)")
        factor.set_xticks([0.01, 0.1, 1, 10, 100, 1000], ["0.01", "0.1", "1", "10", "100", "1000"])
        factor.minorticks_off()
        level_line(factor)
        threshold_line(factor, np.log2(20), "wealth of 20")
        (line,), (dot,) = factor.plot([], [], color=INK), factor.plot([], [], "o", color=MODEL)
        factor.legend(loc="upper right")

        def update(width: float, spikes: int) -> str:
            prior.set_data(shown, norm.pdf(shown, 0, width))
            paid.set_data(shown, softmax(log_payoff(spikes, shown)) / (shown[1] - shown[0]))
            each = bits(spikes)
            ours = each[widths.searchsorted(width)]
            line.set_data(widths[widths <= width], each[widths <= width])
            dot.set_data([width], [ours])
            return (
                f"The Bayes factor is {2**ours:,.{max(0, 1 - int(ours // np.log2(10)))}f}. "
                f"The one-sided p-value is {poisson.sf(spikes - 1, expected):.1g} at any width."
            )

        return update

    return Explorable(
        draw,
        {
            "width": Slider("Width of the prior", widths, start=widths[6], show="{:,.4g}"),
            "spikes": Slider("Spikes seen", [100, 115, 125, 135, 145], start=135),
        },
        panels=2,
        guess=Guess(
            "You see 135 spikes where the baseline expects 100. What does a very wide prior say?",
            ["The rate changed", "It cannot tell", "The rate did not change"],
            answer=2,
            because="Nearly all the money was put on changes far larger than this one.",
        ),
        still={"width": widths[-1]},
        title="The price of an open mind",
        caption="An invented experiment with one Poisson count. The prior is normal about no "
        "change, and its width is its standard deviation. The dashed curve is each bettor's "
        "payoff, scaled to an area of 1. "
        "A narrow prior runs off the top of its panel.",
        alt="As the prior widens, the Bayes factor rises to a peak and then falls without limit.",
    )
