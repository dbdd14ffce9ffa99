"""Figures for chapter 13: bets on a coin's sign and on the rotations of a window."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from spikebet import first_crossing, log_wealth, rotations
from spikebet.display import Explorable, Guess, Slider
from spikebet.games import Game
from spikebet.shift import WINDOW, rotation_game
from spikebet.style import INK, MODEL, MUTED, THRESHOLD, TRUTH

from .common import (
    LN2,
    at_rounds,
    level_line,
    path_to_come,
    rescale,
    signed,
    tangle,
    threshold_line,
    wealth_axes,
)

_BAR = np.log2(20)


def _windows(values: NDArray, size: int) -> NDArray:
    """(time, unit) values as (window, unit, bin), without the bins left over."""
    whole = len(values) // size
    return values[: whole * size].reshape(whole, size, -1).swapaxes(1, 2)


def _scores(counts: NDArray, mean: NDArray, size: int) -> NDArray:
    return rotations.scores(_windows(counts, size), rotations.pattern(_windows(mean, size)))


def _sharpness_slider(start: float) -> Slider:
    return Slider("Sharpness", rotations.SHARPNESS[::-1], start=start, show=_as_fraction)


def _as_fraction(sharpness: float) -> str:
    return "1" if sharpness == 1 else f"1/{1 / sharpness:.0f}"


def _pooled(values: NDArray, bin_size: float) -> NDArray:
    """A window's counts as rates in Hz, over five bins at a time."""
    return values.reshape(-1, 5).mean(axis=1) / bin_size


def turn(game: Game, bin_size: float) -> Explorable:
    size = round(WINDOW / bin_size)
    counts, mean = _windows(game.counts, size), _windows(game.model.mean, size)
    scores = _scores(game.counts, game.model.mean, size)
    steps = np.arange(-(size // 2), size // 2 + 1)
    edges = np.linspace(0, WINDOW, size // 5 + 1)

    def draw(spikes: Axes, every: Axes) -> Callable[..., str]:
        spikes.set(xlim=(0, WINDOW), xlabel="Time in the window (s)", ylabel="Firing rate (Hz)")
        spikes.set(title="One window", ylim=(0, 150))
        seen = spikes.stairs(0 * edges[1:], edges, fill=True, color=MUTED, label="spikes")
        (forecast,) = spikes.plot([], [], color=MODEL, label="forecast, rotated")
        spikes.legend(loc="upper left", ncols=2)
        every.set(xlim=(-7.8, 7.8), xlabel="Rotation (s)", ylabel="Score", title="Every rotation")
        (curve,) = every.plot([], [], color=MUTED, linewidth=1.2)
        level = every.axhline(0, color=INK, linestyle=":", linewidth=1.2, label="as recorded")
        (dot,) = every.plot([], [], "o", color=MODEL, label="yours")
        every.legend(loc="upper left", ncols=2)

        def update(unit: int, window: int, seconds: float) -> str:
            at, step = (window - 1, unit), round(seconds / bin_size)
            rate, score = _pooled(counts[at], bin_size), scores[at]
            seen.set_data(rate)
            forecast.set_data(edges[1:] - edges[1] / 2, _pooled(np.roll(mean[at], step), bin_size))
            rescale(spikes, 0, 1.25 * max(rate.max(), mean[at].max() / bin_size))
            curve.set_data(steps * bin_size, score[steps])
            level.set_ydata([score[0]] * 2)
            dot.set_data([seconds], [score[step]])
            rescale(every, score.min() - 0.05 * np.ptp(score), score.max() + 0.25 * np.ptp(score))
            return (
                f"Your rotation scores {signed(score[step], ',.1f')}. As recorded, the forecast "
                f"has rank {np.sum(score >= score[0])} among the {size} rotations."
            )

        return update

    return Explorable(
        draw,
        {
            "seconds": Slider(
                "Rotation", np.arange(-15, 16) / 2, start=3, show=lambda s: f"{signed(s, 'g')} s"
            ),
            "unit": Slider("Unit", [6, 10, 12], buttons=True),
            "window": Slider("Window", [3, 9, 15]),
        },
        panels=2,
        still={"seconds": 0},
        title="Turn one window by hand",
        caption="Real spikes in three of the test's 15 s windows, drawn in steps of 0.25 s. What "
        "slides off one end of the forecast comes back at the other. The score is high when spikes "
        "fall where the forecast is high. The vertical scales change with the unit and the window.",
        alt="A forecast laid over a cell's firing rate, and the score of each rotation. For unit 6 "
        "the two line up, and the score peaks, close to a rotation of zero.",
    )


def coin(counts: NDArray, bin_size: float) -> Explorable:
    per_second = _windows(counts, round(1 / bin_size)).sum(axis=2)[:, 0]
    first, second = per_second[: len(per_second) // 2 * 2].reshape(-1, 2).T
    rng, shape = np.random.default_rng(0), (len(first), 200)
    signed_difference = rng.choice([-1, 1], shape) * (first - second)[:, None]
    effects = [0, 0.25, 0.5, 1, 2]
    # Each effect adds spikes to those of the last, so that the slider shows no fresh noise.
    added = rng.poisson(np.diff(effects, prepend=0)[:, None, None], (len(effects), *shape))
    extra = dict(zip(effects, added.cumsum(axis=0), strict=True))

    def draw(ax: Axes) -> Callable[..., str]:
        ax.set(xlim=(0, len(first)), ylim=(-10, 8), xlabel="Trial", ylabel="Log wealth (bits)")
        level_line(ax)
        threshold_line(ax, _BAR, "wealth of 20")
        (crowd,) = ax.plot([], [], color=MODEL, linewidth=0.7, alpha=0.7)
        (stopped,) = ax.plot([], [], "o", color=THRESHOLD, markersize=4, label="stops")
        ax.legend(loc="upper right", ncols=2)

        def update(effect: float, sharpness: float) -> str:
            difference = signed_difference + extra[effect]
            paid = rotations.log_payoffs(np.stack([difference, -difference], axis=-1), sharpness)
            paths = paid[..., 0].cumsum(axis=0)
            crossing = first_crossing(paths)
            crowd.set_data(*tangle(paths[:, :30] / LN2, points=44, ends=crossing[:30]))
            stopped.set_data(*at_rounds(paths / LN2, crossing[:30]))
            return f"{np.isfinite(crossing).sum()} of {shape[1]} experimenters reach 20."

        return update

    return Explorable(
        draw,
        {
            "effect": Slider("The light adds", effects, show="{:g} Hz"),
            "sharpness": _sharpness_slider(1 / 8),
        },
        still={"effect": 0.5},
        title="Betting on a coin's sign",
        caption="Real spikes of unit 12, cut into trials of 2 s. The coins, and any spikes that "
        "the light adds, are simulated. Thirty of the 200 experimenters are drawn.",
        alt="Thirty wealth paths. When the light does nothing, nearly all sink or stay level. When "
        "it adds spikes, most rise to the threshold.",
    )


def bettors(game: Game, bin_size: float) -> Explorable:
    paid = rotations.log_payoffs(_scores(game.counts, game.model.mean, round(WINDOW / bin_size)))
    paid = np.concatenate([np.zeros_like(paid[:1]), paid])
    each, average = paid.cumsum(axis=0) / LN2, rotations.log_wealth(paid) / LN2
    times = WINDOW * np.arange(len(paid))

    def draw(ax: Axes) -> Callable[..., str]:
        wealth_axes(ax, times[-1], ylim=(-100, 100))
        threshold_line(ax, _BAR)
        (all_seven,) = ax.plot([], [], color=MUTED, linewidth=0.7)
        (chosen,) = ax.plot([], [], "o-", color=MODEL, markersize=3.5, label="your bettor")
        (mixed,) = ax.plot([], [], "--", color=INK, label="average wealth of all seven")
        ax.legend(loc="upper left", ncols=2)

        def update(unit: int, sharpness: float) -> str:
            path = each[:, unit, round(-np.log2(sharpness))]
            all_seven.set_data(*tangle(each[1:, unit], step=WINDOW))
            chosen.set_data(times, path)
            mixed.set_data(times, average[:, unit])
            top = 1.4 * max(each[:, unit].max(), 8)
            rescale(ax, -top, top)
            return (
                f"Your bettor ends on {signed(path[-1], '.1f')} bits, the best of the seven on "
                f"{signed(each[-1, unit].max(), '.1f')}, and their average on "
                f"{signed(average[-1, unit], '.1f')}."
            )

        return update

    return Explorable(
        draw,
        {
            "sharpness": _sharpness_slider(1 / 8),
            "unit": Slider("Unit", range(paid.shape[1]), start=6),
        },
        guess=Guess(
            "Unit 6 is strongly tuned. What becomes of the boldest "
            "bettor, with a sharpness of 1, who bets on it?",
            ["She ends richest", "She gains, but less than some", "She loses nearly everything"],
            answer=2,
            because="She puts almost all her money on the single best rotation, and that is often "
            "a few bins away from the real one.",
        ),
        still={"sharpness": 1},
        title="Seven bettors",
        caption="Real spikes, one round for each window of 15 s. The dotted line is a wealth of "
        "20. Paths that leave the panel are cut off, and the scale changes with the unit.",
        alt="Seven wealth paths and their average, which stays just under the best. For unit 6 "
        "the cautious bettors climb steadily and the boldest falls out of the panel.",
    )


def race(real: Game, controls: Sequence[Game], bin_size: float) -> Explorable:
    def rotating(game: Game) -> NDArray:
        return rotation_game(game.counts, game.model, bin_size=bin_size).log_wealth

    groups = {"Real direction": [real], "Shifted controls": controls}
    bets = {
        "rotations": (WINDOW, [np.hstack([rotating(g) for g in gs]) for gs in groups.values()]),
        "constant rate": (
            bin_size,
            [np.hstack([log_wealth(*g) for g in gs]) for gs in groups.values()],
        ),
    }
    times = WINDOW * np.arange(1, len(rotating(real)) + 1)

    @cache
    def run(against: str, group: int, seconds: float) -> tuple[tuple[NDArray, NDArray], ...]:
        """One group's paths so far, and the points at which they stopped."""
        step, wealths = bets[against]
        paths = wealths[group][: round(seconds / step)]
        crossing, bits = first_crossing(paths), (paths / LN2).clip(-30, _BAR)
        rounds, heights = at_rounds(bits, crossing)
        return tangle(bits, step=step, points=len(times), ends=crossing), (rounds * step, heights)

    def draw(*panels: Axes) -> Callable[..., str]:
        artists = []
        for ax, title in zip(panels, groups, strict=True):
            wealth_axes(ax, times[-1], ylim=(-10, 8), title=title)
            threshold_line(ax, _BAR, "wealth of 20")
            to_come = path_to_come(ax)
            to_come.set(linewidth=0.5, alpha=0.4)  # fainter still, for there are many
            (crowd,) = ax.plot([], [], color=MODEL, linewidth=0.7, alpha=0.7)
            (stopped,) = ax.plot([], [], "o", color=THRESHOLD, markersize=4, label="stops")
            artists.append((to_come, crowd, stopped))
            ax.legend(loc="upper left", ncols=2)

        def update(seconds: float, against: str) -> str:
            found = []
            for group, (to_come, crowd, stopped) in enumerate(artists):
                paths, stops = run(against, group, seconds)
                to_come.set_data(*run(against, group, times[-1])[0])
                crowd.set_data(*paths)
                stopped.set_data(*stops)
                found.append(f"{len(stops[0])} of {bets[against][1][group].shape[1]}")
            return f"By {seconds:.0f} s, {found[0]} real games and {found[1]} controls reach 20."

        return update

    return Explorable(
        draw,
        {
            "seconds": Slider("Recorded", times, start=60, show="{:.0f} s", plays=True),
            "against": Slider("Bet against", list(bets)),
        },
        panels=2,
        still={"seconds": times[-1]},
        title="Real cells and their controls race to 20",
        caption="Real spikes of all fifteen units. Each path stops when it reaches 20, and is "
        "drawn no higher. The controls shift head direction by 20%, 30%, …, 80% of the recording. "
        "The grey paths are the race still to come.",
        alt="Wealth paths in two panels. Against rotations, nine of the fifteen real games reach "
        "the threshold and almost no control does. Against a constant rate, most controls do too.",
    )


def _slow_logs(seconds: float, bin_size: float, shape: tuple[int, int], seed: int) -> NDArray:
    """Noise smoothed over so many seconds, with a standard deviation of 0.5, as (time, run)."""
    noise = np.random.default_rng(seed).standard_normal(shape)
    smooth = gaussian_filter1d(noise, seconds / bin_size, axis=0, mode="wrap")
    return 0.5 * smooth / smooth.std()


def trend(runs: int = 400) -> Explorable:
    bin_size, seconds, hz = 0.5, 600, 50
    shape, rng = (round(seconds / bin_size), runs), np.random.default_rng(0)
    windows, slownesses, lines = [5, 15, 30, 60, 120], [2, 5, 10], ["kept", "removed"]
    shown, called = {}, {}
    for slowness in slownesses:
        own, signal = (np.exp(_slow_logs(slowness, bin_size, shape, seed)) for seed in (1, 2))
        cells = {"untuned": own, "tuned": signal}
        counts = {kind: rng.poisson(hz * bin_size * rate) for kind, rate in cells.items()}
        for window, line in product(windows, lines):
            size = round(window / bin_size)
            means = _windows(signal, size)
            pattern = rotations.pattern(means, keep_line=line == "kept")
            left = rotations.log_forecast(means[:, 0], keep_line=line == "kept")
            shown[slowness, window, line] = left[: 120 // window]
            for kind in cells:
                paid = rotations.log_payoffs(
                    rotations.scores(_windows(counts[kind], size), pattern)
                )
                crossed = np.isfinite(first_crossing(rotations.log_wealth(paid)))
                called[kind, slowness, line, window] = 100 * crossed.mean()

    def draw(signal: Axes, shares: Axes) -> Callable[..., str]:
        signal.set(xlim=(0, 120), ylim=(-1.5, 1.5), xlabel="Test time (s)")
        signal.set(ylabel="Log forecast, centred", title="What the bettor uses")
        (cuts,) = signal.plot([], [], color=MUTED, linewidth=0.6)
        (pieces,) = signal.plot([], [], color=MODEL)
        shares.set(xscale="log", xlim=(4, 150), ylim=(-3, 122), yticks=range(0, 101, 25))
        shares.set(xlabel="Window (s)", ylabel="Called tuned (%)", title=f"{runs} of each kind")
        shares.set_xticks(windows, list(map(str, windows)))
        shares.minorticks_off()
        threshold_line(shares, 5)
        curves = {
            "tuned": shares.plot([], [], "s--", color=TRUTH, markersize=4, label="tuned")[0],
            "untuned": shares.plot([], [], "o-", color=INK, markersize=4, label="untuned")[0],
        }
        (chosen,) = shares.plot([], [], color=MUTED, linewidth=1)
        shares.legend(loc="upper left", ncols=2)

        def update(window: int, slowness: int, line: str) -> str:
            left = shown[slowness, window, line]
            times = bin_size * (np.arange(left.size).reshape(left.shape) + 0.5)
            gaps = np.full((len(left), 1), np.nan)
            pieces.set_data(np.hstack([times, gaps]).ravel(), np.hstack([left, gaps]).ravel())
            edges = np.arange(0, 121, window)
            cuts.set_data(edges.repeat(3), np.tile([-1.5, 1.5, np.nan], len(edges)))
            chosen.set_data([window, window], [0, 104])
            for kind, drawn in curves.items():
                drawn.set_data(windows, [called[kind, slowness, line, w] for w in windows])
            return (
                f"The game calls {called['untuned', slowness, line, window]:.0f}% of untuned cells "
                f"tuned, and finds {called['tuned', slowness, line, window]:.0f}% of tuned ones."
            )

        return update

    return Explorable(
        draw,
        {
            "window": Slider("Window", windows, start=WINDOW, show="{} s"),
            "slowness": Slider("Smooth over", slownesses, start=10, show="{} s"),
            "line": Slider("Each window's line", lines),
        },
        panels=2,
        guess=Guess(
            "Remove each window's straight line, and the false alarms go. What becomes of cells "
            "that really follow this slow signal, in windows of 15 s?",
            ["They are all still found", "Most are missed"],
            answer=1,
            because="The line was nearly all that the forecast had to say within a window. A "
            "longer window holds some bends as well.",
        ),
        title="Two slow signals that share nothing",
        caption=f"Simulated cells at about {hz} Hz, for {seconds} s. The forecast is smoothed "
        "noise. Tuned cells follow it, and untuned cells follow equally slow noise of their own. "
        "The first panel has one forecast, window by window, before the fade. The dotted line is "
        "5%.",
        alt="A forecast cut into nearly straight pieces, and the share of cells called tuned "
        "against the window's length. With the lines kept, too many untuned cells are called "
        "tuned. With them removed almost none is, and tuned cells need a longer window.",
    )
