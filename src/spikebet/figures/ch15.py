"""Figures for chapter 15: decoders, two scores for aftershocks, and densities."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.special import log_softmax
from scipy.stats import expon, norm

from spikebet.aftershocks import hourly_counts, omori_forecast
from spikebet.datasets import Catalogue
from spikebet.display import Explorable, Guess, Slider
from spikebet.style import BASELINE, INK, MODEL, MUTED

from .common import LN2, level_line, rescale, signed, thinned

_FIRST_HOUR = 24


def _path_axes(ax: Axes, rounds: int, noun: str, **more: object) -> None:
    ax.set(xlim=(0, rounds), xlabel=noun, ylabel="Log wealth (bits)", **more)
    level_line(ax)


def confidence(guess: NDArray, sector: NDArray, n_sectors: int) -> Explorable:
    right = guess == sector
    shown = int(np.argmin(right))  # the first wrong guess
    sectors = np.arange(n_sectors)

    def draw(bet: Axes, wealth: Axes) -> Callable[..., str]:
        bet.set(xlabel="Sector", ylabel="Share of wealth", title="A trial that it got wrong")
        bet.set(xticks=sectors, ylim=(0, 1.25), yticks=[0, 0.25, 0.5, 0.75, 1])
        bars = bet.bar(sectors, 0 * sectors, color=MODEL)
        bet.axhline(1 / n_sectors, color=BASELINE, linestyle="--", linewidth=1.4, label="price")
        bet.plot(sector[shown], 0.22, "v", color=INK, label="true sector")
        bet.legend(loc="upper left", ncols=2)
        _path_axes(wealth, len(right), "Trial", ylim=(-1500, 1500), title="All test trials")
        (path,) = wealth.plot([], [], color=MODEL)

        def update(share: float) -> str:
            rest = (1 - share) / (n_sectors - 1)
            for k, bar in enumerate(bars):
                bar.set_height(share if k == guess[shown] else rest)
            win, loss = np.log2(n_sectors * np.array([share, rest]))
            bits = np.where(right, win, loss)
            path.set_data(*thinned(bits.cumsum()))
            return (
                f"Accuracy {right.mean():.0%}. A right guess gains {signed(win, '.2f')} bits and "
                f"a wrong one {signed(loss, '.2f')}: on average {signed(bits.mean(), '.2f')} a "
                "trial."
            )

        return update

    shares = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.97, 0.99, 0.999, 0.9999, 0.99999]
    return Explorable(
        draw,
        {"share": Slider("Share on the guess", shares, start=0.3, show=lambda s: f"{100 * s:g}%")},
        panels=2,
        guess=Guess(
            "The decoder is right three times in four. Which share on its guess wins most?",
            ["About 50%", "About 75%", "As near to 100% as it can"],
            answer=1,
            because="It should be as sure as it is accurate. Near 100%, a right guess gains "
            "hardly any more, and the cost of a wrong one has no limit.",
        ),
        still={"share": 0.9999},
        title="An overconfident decoder",
        caption="Head direction decoded from seven real thalamic cells. The slider changes how "
        "much the decoder stakes on its guess, and never the guess.",
        alt="One trial's bet on eight sectors, and wealth over the test. Wealth climbs fastest "
        "with a share of 75% on the guess and falls at 99.99%, while the accuracy stays the same.",
    )


def _bits(logits: NDArray, sector: NDArray, temperature: float) -> tuple[float, float]:
    """The realised and the anticipated gain of a trial, against equal prices."""
    log_q = log_softmax(logits / temperature, axis=1)
    bits = log_q / LN2 + np.log2(logits.shape[1])
    return bits[np.arange(len(sector)), sector].mean(), (np.exp(log_q) * bits).sum(axis=1).mean()


def temperature(logits: NDArray, sector: NDArray) -> Explorable:
    temperatures = [1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]
    realised, anticipated = np.transpose([_bits(logits, sector, t) for t in temperatures])
    right = logits.argmax(axis=1) == sector

    def draw(gain: Axes, calibration: Axes) -> Callable[..., str]:
        gain.set(xscale="log", xlabel="Temperature", ylabel="Gain (bits per trial)")
        gain.set(ylim=(-1, 3.6), title="Winnings")
        gain.set_xticks([1, 4, 16, 64], ["1", "4", "16", "64"])
        gain.minorticks_off()
        level_line(gain)
        gain.plot(temperatures, anticipated, color=MUTED, linestyle="-.", label="anticipated")
        gain.plot(temperatures, realised, color=MODEL, label="realised")
        (dot,) = gain.plot([], [], "o", color=MODEL)
        gain.legend(loc="upper right")
        calibration.set(xlim=(0, 1.04), ylim=(0, 1.04), title="Calibration")
        calibration.set(xlabel="Probability given to the guess", ylabel="Share of guesses right")
        calibration.plot([0, 1], [0, 1], color=MUTED, linestyle=":", label="calibrated")
        (curve,) = calibration.plot([], [], "o-", color=MODEL)
        calibration.legend(loc="lower right")

        def update(temperature: float) -> str:
            at = temperatures.index(temperature)
            dot.set_data([temperature], [realised[at]])
            sure = np.exp(log_softmax(logits / temperature, axis=1).max(axis=1))
            fifths = np.array_split(np.argsort(sure), 5)
            curve.set_data([sure[i].mean() for i in fifths], [right[i].mean() for i in fifths])
            return (
                f"On average {sure.mean():.0%} sure, and {right.mean():.0%} right. It anticipates "
                f"{anticipated[at]:.2f} bits a trial and realises {signed(realised[at], '.2f')}."
            )

        return update

    return Explorable(
        draw,
        {"temperature": Slider("Temperature", temperatures)},
        panels=2,
        still={"temperature": 8},
        title="Set the decoder's temperature",
        caption="The validation third of the real recording. Each dot in the second panel is a "
        "fifth of the trials, grouped by how sure the decoder was. Dots below the diagonal are "
        "overconfident.",
        alt="Realised gain rises with temperature to a peak near 8, where the falling anticipated "
        "gain crosses it. The calibration curve moves from mostly below the diagonal to above it.",
    )


def _aftershock_forecasts(quakes: Catalogue, magnitude: float) -> tuple[NDArray, dict]:
    """Whether each hour had an earthquake, and each forecaster's chance of one."""
    counts = hourly_counts(quakes, magnitude=magnitude)
    hours = np.arange(_FIRST_HOUR, len(counts))
    means = {
        "Omori": omori_forecast(counts)[hours],
        "past average": [counts[:t].mean() for t in hours],
        "last six hours": [(counts[t - 6 : t].sum() + 0.5) / 6 for t in hours],
    }
    return counts[hours] > 0, {name: -np.expm1(-np.array(mean)) for name, mean in means.items()}


def two_scores(quakes: Catalogue) -> Explorable:
    games = {magnitude: _aftershock_forecasts(quakes, magnitude) for magnitude in (3, 3.5, 4)}
    hours = _FIRST_HOUR + np.arange(len(games[4][0]) + 1)

    def draw(log: Axes, brier: Axes) -> Callable[..., str]:
        log.set(title="Log score", ylabel="Omori's lead (bits)")
        log.yaxis.set_label_coords(-0.17, 0.5)  # room for the widest scale
        brier.set(title="Brier score", ylabel="Omori's lead (squared error)")
        brier.locator_params(axis="y", integer=True)  # wider labels would reach the first panel
        artists = []
        for ax in log, brier:
            ax.set(xlim=(hours[0], hours[-1]), xlabel="Hours since the mainshock")
            level_line(ax)
            artists.append(ax.plot([], [], "-", [], [], "o", color=MODEL, markersize=3.5))
            artists[-1][1].set(color=INK, label="hour with an earthquake")
        log.legend(loc="upper left")

        def update(opponent: str, magnitude: float) -> str:
            x, chances = games[magnitude]
            q, b = chances["Omori"], chances[opponent]
            gains = np.log2(np.where(x, q / b, (1 - q) / (1 - b))), (x - b) ** 2 - (x - q) ** 2
            for ax, (line, marks), gain in zip((log, brier), artists, gains, strict=True):
                lead = np.append(0, gain.cumsum())
                line.set_data(hours, lead)
                marks.set_data(hours[1:][x], lead[1:][x])
                rescale(ax, lead.min() - 0.08 * np.ptp(lead), lead.max() + 0.25 * np.ptp(lead))
            return (
                f"Omori's lead ends at {signed(gains[0].sum(), '.1f')} bits, and at "
                f"{signed(gains[1].sum(), '.2f')} in squared error."
            )

        return update

    return Explorable(
        draw,
        {
            "opponent": Slider("Baseline", ["past average", "last six hours"]),
            "magnitude": Slider("Smallest magnitude", games, start=4),
        },
        panels=2,
        guess=Guess(
            "Both scores are strictly proper. Must they agree on which forecaster is ahead?",
            ["Yes", "Yes, given enough data", "No"],
            answer=2,
            because="A proper score puts the truth first. It may put two wrong forecasts in "
            "either order, however long the test.",
        ),
        still={"opponent": "last six hours"},
        title="Log against Brier",
        caption="Two forecasts of whether the next hour of the real Ridgecrest catalogue holds "
        "an earthquake, judged by two scores. The vertical scales change with the sliders.",
        alt="The running lead of Omori's law under each score. Against the last six hours, at "
        "magnitude 4, it ends behind on the log score and ahead on the Brier score.",
    )


def mixed_units(chance: float, size: float) -> Explorable:
    rng = np.random.default_rng(0)
    events = rng.exponential(size, (200, 20)) * (rng.random((200, 20)) < chance)
    centre, spread = chance * size, size * np.sqrt(chance * (2 - chance))  # the true mean and SD

    def draw(ax: Axes) -> Callable[..., str]:
        _path_axes(ax, len(events), "Frame", ylim=(-900, 1400))
        lines = ax.plot(np.zeros((2, events.shape[1])), color=MODEL, linewidth=0.8, alpha=0.7)

        def update(unit: float) -> str:
            x = events / unit
            truth = np.where(x > 0, chance * expon(scale=size / unit).pdf(x), 1 - chance)
            paths = (norm(centre / unit, spread / unit).logpdf(x) - np.log(truth)).cumsum(0) / LN2
            for line, path in zip(lines, paths.T, strict=True):
                line.set_data(*thinned(path, points=50))
            return (
                f"The model gains {signed(paths[-1].mean() / len(x), '.2f')} bits a frame, and "
                f"ends above a wealth of 20 in {np.sum(paths[-1] >= np.log2(20))} of "
                f"{len(lines)} runs."
            )

        return update

    return Explorable(
        draw,
        {"unit": Slider("Divide the signal by", [0.3, 1, 3, 10, 30, 100, 300, 1000], start=1)},
        guess=Guess(
            "The baseline is exactly right. Which change of unit lets the model win?",
            ["Multiplying the signal by 1,000", "Dividing it by 1,000", "Either"],
            answer=1,
            because="At each zero the payoff is a density over a probability. The density grows "
            "as the numbers shrink, and the probability stays as it was.",
        ),
        still={"unit": 1000},
        title="Beat the truth by changing units",
        caption="Twenty runs simulated from the baseline itself. The model is a normal density "
        "with the right mean and variance. The slider rescales the data and both forecasts.",
        alt="Twenty wealth paths that all fall when the signal is counted in spikes, and all rise "
        "when it is counted in thousands of spikes.",
    )
