"""Peeking at an ordinary p-value, and peeking at wealth."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.special import gammainc

from spikebet import Poisson, first_crossing
from spikebet.display import Explorable, Guess, Slider
from spikebet.evidence import crossing_chance
from spikebet.style import INK, MODEL, MUTED, THRESHOLD

from ..common import LN2, at_rounds, path_to_come, tangle, threshold_line, wealth_axes
from ..crowd import BASELINE_HZ, BIN_SIZE, FLAT, crowd

_ROUNDS, _EXPERIMENTS = 1000, 4000
_SECONDS = np.arange(1, _ROUNDS + 1) * BIN_SIZE


def _p_values() -> NDArray:
    """By (round, experiment), the baseline's chance of at least as many spikes as were seen."""
    totals = np.random.default_rng(0).poisson(FLAT.mean, (_ROUNDS, _EXPERIMENTS)).cumsum(axis=0)
    expected = FLAT.mean * np.arange(1, _ROUNDS + 1)
    table = gammainc(np.arange(totals.max() + 1), expected[:, None])
    return np.take_along_axis(table, totals, axis=1)


def _share_alarmed(alarms: NDArray) -> NDArray:
    return 100 * np.logical_or.accumulate(alarms, axis=0).mean(axis=1)


def _joined(times: NDArray, heights: NDArray) -> tuple[NDArray, NDArray]:
    """The columns of `heights` as one line broken by NaN."""
    gaps = np.full(heights.shape[1], np.nan)
    return np.tile(np.append(times, np.nan), len(gaps)), np.vstack([heights, gaps]).T.ravel()


def peeking(shown: int = 20) -> Explorable:
    p = _p_values()
    small = p <= 0.05

    def draw(paths: Axes, share: Axes) -> Callable[..., str]:
        paths.set(xlim=(-1, 51), ylim=(-3.2, 0.1), xlabel="Test time (s)", ylabel="p-value")
        paths.set_yticks([0, -1, -2, -3], ["1", "0.1", "0.01", "0.001"])
        paths.set_title(f"{shown} experiments")
        threshold_line(paths, np.log10(0.05))
        unseen = np.log10(p[4::5, :shown])
        paths.plot(*_joined(_SECONDS[4::5], unseen), color=MUTED, linewidth=0.5, alpha=0.45)
        (lines,) = paths.plot([], [], ".-", color=INK, linewidth=0.5, markersize=4)
        (alarms,) = paths.plot([], [], "X", color=THRESHOLD, markersize=7, markeredgewidth=0)
        share.set(xlim=(0, 51), ylim=(0, 55), xlabel="Test time (s)", title=f"All {_EXPERIMENTS:,}")
        share.set_ylabel("False alarms so far (%)")
        threshold_line(share, 5, "the promised 5%")
        path_to_come(share, _SECONDS[::3], _share_alarmed(small)[::3], "a look after every bin")
        (curve,) = share.plot([], [], color=INK, drawstyle="steps-post", label="your looks")
        share.legend(loc="upper left")

        def update(looks: int) -> str:
            seen = np.arange(1, looks + 1) * (_ROUNDS // looks) - 1
            heights = np.log10(p[seen, :shown])
            fooled = small[seen, :shown]
            last = np.where(fooled.any(axis=0), fooled.argmax(axis=0), looks - 1)
            heights[np.arange(looks)[:, None] > last] = np.nan
            lines.set_data(*_joined(_SECONDS[seen], heights))
            lines.set_marker("." if looks <= 20 else "")
            (who,) = np.nonzero(fooled.any(axis=0))
            alarms.set_data(_SECONDS[seen][last[who]], heights[last[who], who])
            percent = _share_alarmed(small[seen])
            curve.set_data(np.r_[0, _SECONDS[seen], 51], np.r_[0, percent, percent[-1]])
            return f"{percent[-1]:.1f}% of the experiments report an effect that is not there."

        return update

    return Explorable(
        draw,
        {"looks": Slider("Number of looks", [1, 2, 5, 10, 20, 50, 200, 1000], start=1)},
        panels=2,
        guess=Guess(
            "The drug does nothing. You look ten times, and stop at any p-value of 0.05 "
            "or less. How often do you announce an effect?",
            ["About 5%", "About 15%", "About 40%"],
            answer=1,
            because="Each look is another chance, though successive looks share most of their "
            "data.",
        ),
        still={"looks": 10},
        title="Stop when it is significant",
        caption=f"Simulated cells that fire at exactly {BASELINE_HZ} Hz. Faint lines show "
        "each p-value as it wanders, and bold ones what you see of it. The looks are evenly "
        "spaced, and an experiment ends (cross) at the first that shows 0.05 or less.",
        alt="Wandering p-values, some of which dip below 0.05, beside the share of false alarms, "
        "which climbs further above 5% the more looks are taken.",
    )


def gamblers(shown: int = 100) -> Explorable:
    rates, alphas = [11, 12, 15, 20, 30], [0.01, 0.05, 0.1, 0.2]
    p = _p_values()
    peeked = {alpha: _share_alarmed(p <= alpha) for alpha in alphas}
    crowds = {rate: crowd(rate, BASELINE_HZ, _ROUNDS, shown) for rate in rates}

    @cache
    def chance(rate: float, alpha: float) -> NDArray:
        model = Poisson.from_hz(rate, BIN_SIZE)
        return 100 * crossing_chance(FLAT, model, FLAT, rounds=_ROUNDS, alpha=alpha)

    def draw(wealth: Axes, share: Axes) -> Callable[..., str]:
        (lines,) = wealth.plot([], [], color=MODEL, linewidth=0.5, alpha=0.45)
        wealth_axes(wealth, _SECONDS[-1], ylim=(-20, 10), title=f"{shown} gamblers")
        level = threshold_line(wealth, 0)
        (alarms,) = wealth.plot([], [], "X", color=THRESHOLD, markersize=7, markeredgewidth=0)
        share.set(xlim=(0, _SECONDS[-1]), xlabel="Test time (s)", title="A look after every bin")
        share.set_ylabel("False alarms so far (%)")
        (ordinary,) = share.plot([], [], color=INK, linewidth=1, label="ordinary p-value")
        (betting,) = share.plot([], [], color=MODEL, linewidth=2.4, label="wealth")
        promise = threshold_line(share, 0, "α")
        share.legend(
            loc="upper left", ncols=3, columnspacing=1.3, handlelength=1.2, handletextpad=0.4
        )

        def update(rate: int, alpha: float) -> str:
            bits = crowds[rate] / LN2
            # Paths are cut once they have left the frame for good, which keeps the page small.
            last_seen = _ROUNDS - (bits[::-1] > -20).argmax(axis=0)
            lines.set_data(*tangle(bits, step=BIN_SIZE, points=60, ends=last_seen + 1))
            rounds, heights = at_rounds(bits, first_crossing(crowds[rate], alpha))
            alarms.set_data(rounds * BIN_SIZE, heights)
            level.set_ydata([-np.log2(alpha)] * 2)
            share.set_ylim(0, 1.25 * peeked[alpha][-1])
            promise.set_ydata([100 * alpha] * 2)
            ordinary.set_data(_SECONDS[::3], peeked[alpha][::3])
            betting.set_data(_SECONDS[::3], chance(rate, alpha)[::3])
            return (
                f"Of these {shown} gamblers, {len(rounds)} got to a wealth of {1 / alpha:g}. The "
                f"exact chance is {chance(rate, alpha)[-1]:.2f}%, against "
                f"{peeked[alpha][-1]:.0f}% for the ordinary p-value."
            )

        return update

    return Explorable(
        draw,
        {
            "rate": Slider("Model's rate", rates, start=15, show="{} Hz"),
            "alpha": Slider("Level α", alphas, start=0.05),
        },
        panels=2,
        guess=Guess(
            "Which model reaches 20 in more than 5% of these experiments?",
            ["A timid one", "A bold one", "None"],
            answer=2,
            because="Against a baseline that is right, no model does. The rest of the chapter "
            "proves it.",
        ),
        title="Gamblers with no edge",
        caption=f"Each gambler bets on a separate simulated {BASELINE_HZ} Hz cell, against a "
        "baseline that is right. Crosses mark first arrivals at the dotted threshold, 1/α. The "
        f"curve for wealth is exact; that for the p-value is from {_EXPERIMENTS:,} simulations.",
        alt="A hundred wealth paths drift downwards and a few touch the threshold. The chance of "
        "touching it levels off below alpha, while the p-value's false alarms go on rising.",
    )
