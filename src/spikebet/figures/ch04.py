"""Figures for chapter 4, Bet your beliefs."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import brentq
from scipy.special import gammaln, softmax

from spikebet import Poisson, fit_glm, log_wealth, split
from spikebet.display import Explorable, Guess, Picture, Slider
from spikebet.divergence import kl, realised_growth
from spikebet.games import SEEDS, Game
from spikebet.kelly import contract_growth
from spikebet.models import angle_features
from spikebet.recording import Recording
from spikebet.style import BASELINE, INK, MODEL, MUTED, TRUTH

from .common import (
    CELL_TITLES,
    DEGREES,
    LN2,
    cell_paths,
    direction_axes,
    dots,
    level_line,
    observed_tuning,
    rescale,
    signed,
    thinned,
    wealth_axes,
)


def best_contract(model_mean: float = 4, baseline_mean: float = 2) -> Explorable:
    outcomes, shown = np.arange(50), slice(12)
    q, b = (np.exp(Poisson(mean).log_prob(outcomes)) for mean in (model_mean, baseline_mean))
    centres = np.arange(2, 7.1, 0.25)

    @cache
    def shares(centre: float, sharpness: float) -> np.ndarray:
        """A Poisson distribution raised to the power `sharpness`, tilted to have mean `centre`."""
        shape = -sharpness * gammaln(outcomes + 1)
        tilt = brentq(lambda t: softmax(shape + t * outcomes) @ outcomes - centre, -10, 10)
        return softmax(shape + tilt * outcomes)

    @cache
    def bits(centre: float, sharpness: float) -> float:
        return float(contract_growth(shares(centre, sharpness) / b, q)) / LN2

    def draw(money: Axes, growth: Axes) -> Callable[..., str]:
        money.set(xlim=(-0.7, 11.7), ylim=(0, 0.55), xticks=outcomes[shown][::2])
        money.set(xlabel="Spikes in the bin", ylabel="Share or probability", title="Your money")
        bars = money.bar(outcomes[shown], 0, color=MODEL, alpha=0.4, label="spending, r")
        money.plot(outcomes[shown], q[shown], "o", color=MODEL, mec=INK, label="beliefs, q")
        money.plot(outcomes[shown], b[shown], "s--", color=BASELINE, ms=4, lw=1, label="prices, b")
        money.legend(loc="upper right")
        growth.set(xlim=(1.8, 7), ylim=(-2.6, 1.8), title="The growth you expect")
        growth.set(xlabel="Centre of your spending (spikes)", ylabel="Expected gain (bits a round)")
        level_line(growth)
        ceiling = kl(Poisson(model_mean), Poisson(baseline_mean)) / LN2
        growth.axhline(ceiling, color=INK, linestyle="-.", linewidth=1.4)
        growth.text(1.9, ceiling + 0.15, "the best possible")
        growth.axhspan(0, ceiling, color=MODEL, alpha=0.1, linewidth=0)
        (gap,) = growth.plot([], [], color=MUTED, linewidth=4, label="what you give up")
        (curve,) = growth.plot([], [], color=MODEL, label="your gain")
        growth.legend(loc="lower center")
        (you,) = growth.plot([], [], "o", color=MODEL)

        def update(centre: float, sharpness: float) -> str:
            spending, gain = shares(centre, sharpness), bits(centre, sharpness)
            for bar, share in zip(bars, spending[shown], strict=True):
                bar.set_height(share)
            tried = centres[centres >= centre]
            curve.set_data(tried, [bits(each, sharpness) for each in tried])
            you.set_data([centre], [gain])
            gap.set_data([centre] * 2, [gain, ceiling])
            return (
                f"You expect to gain {signed(gain, '.2f')} bits a round, of a possible "
                f"{ceiling:.2f}."
            )

        return update

    return Explorable(
        draw,
        {
            "centre": Slider("Centre", np.arange(2, 6.6, 0.5), start=6),
            "sharpness": Slider("Sharpness", [0.25, 0.5, 0.75, 1, 1.5, 2, 3], start=1),
        },
        panels=2,
        guess=Guess(
            "You expect 4 spikes, and high counts are cheap. Where should you centre your "
            "spending?",
            ["Below 4", "At 4", "Above 4"],
            answer=1,
            because="The expected gain is largest when your spending matches your beliefs, "
            "whatever the prices.",
        ),
        still={"centre": 4},
        title="Find the best contract",
        caption=f"You believe in a Poisson count with mean {model_mean:g}, and the prices are "
        f"Poisson with mean {baseline_mean:g}. The centre is the mean of your spending, which is "
        "Poisson at a sharpness of 1 and more tightly bunched above that. The curve of expected "
        "gain is drawn from the highest centre down to yours.",
        alt="Bars of spending on each count, with beliefs and prices marked. Expected gain "
        "reaches its ceiling only when the bars match the beliefs.",
    )


def two_divergences(baseline_mean: float = 2, n_rounds: int = 300) -> Explorable:
    from scipy.stats import poisson

    draws = np.random.default_rng(3).random(n_rounds)
    baseline, means = Poisson(baseline_mean), np.linspace(0.5, 6.5, 61)

    def draw(gap: Axes, wealth: Axes) -> Callable[..., str]:
        gap.set(xlim=(0.5, 6.5), ylim=(-0.15, 3.7), title="Divergence from the truth")
        gap.set(xlabel="A forecast's mean (spikes)", ylabel="KL(P ‖ forecast) (bits)")
        (valley,) = gap.plot([], [], color=MUTED, linewidth=1.2)
        level = gap.axhline(0, color=BASELINE, linestyle="--", linewidth=1.2)
        (drop,) = gap.plot([], [], color=TRUTH, linewidth=3.5, solid_capstyle="butt")
        marks = [
            gap.plot([], [], marker, color=colour, label=label)[0]
            for marker, colour, label in [
                ("^", TRUTH, "P"),
                ("s", BASELINE, "B"),
                ("o", MODEL, "Q"),
            ]
        ]
        gap.legend(loc="upper center", ncols=3, columnspacing=0.6, handletextpad=0)
        wealth.set(xlim=(0, n_rounds), title="One simulated game")
        wealth.set(xlabel="Round", ylabel="Log wealth (bits)")
        wealth.yaxis.set_label_coords(-0.23, 0.5)  # room for the widest scale
        level_line(wealth)
        (hoped,) = wealth.plot([], [], "-.", color=INK, linewidth=1.4, label="anticipated")
        (real,) = wealth.plot([], [], color=TRUTH, linewidth=2.4, label="realised")
        (path,) = wealth.plot([], [], color=MODEL, linewidth=1.2, label="wealth")
        wealth.legend(loc="upper left")

        def update(true_mean: float, model_mean: float) -> str:
            truth, model = Poisson(true_mean), Poisson(model_mean)
            three = np.array([true_mean, baseline_mean, model_mean])
            _, theirs, ours = heights = kl(truth, Poisson(three)) / LN2
            valley.set_data(means, kl(truth, Poisson(means)) / LN2)
            for mark, mean, height in zip(marks, three, heights, strict=True):
                mark.set_data([mean], [height])
            level.set_ydata([theirs] * 2)
            drop.set_data([model_mean] * 2, [theirs, ours])
            anticipated = kl(model, baseline) / LN2
            realised = realised_growth(truth, model, baseline) / LN2
            hoped.set_data([0, n_rounds], [0, anticipated * n_rounds])
            real.set_data([0, n_rounds], [0, realised * n_rounds])
            bits = log_wealth(poisson.ppf(draws, true_mean), model, baseline) / LN2
            path.set_data(*thinned(bits, points=100))
            reached = np.append(bits, n_rounds * np.array([anticipated, realised]))
            low = next(limit for limit in (-100, -400, -1100) if limit < reached.min())
            high = 600 if reached.max() < 600 and low > -1100 else 1300
            rescale(wealth, low, high)
            return (
                f"The model anticipates {anticipated:.2f} bits a round. It realises about "
                f"{theirs:.2f} \N{MINUS SIGN} {ours:.2f} = "
                f"{signed(round(theirs, 2) - round(ours, 2), '.2f')}."
            )

        return update

    return Explorable(
        draw,
        {
            "true_mean": Slider("True mean", [1.5, 2, 2.5, 3, 3.5, 4], start=3.5),
            "model_mean": Slider("Model's mean", np.arange(1.5, 6.1, 0.5), start=4.5),
        },
        panels=2,
        guess=Guess(
            "The cell fires more than the baseline says. Can a model that says so still lose?",
            ["Yes", "No"],
            answer=0,
            because="With a true mean of 3.5, a model that says 6 is further from the truth than "
            "the baseline that says 2.",
        ),
        still={"model_mean": 6},
        title="Growth is a gap",
        caption=f"Truth, model and baseline are all Poisson, and the baseline's mean is "
        f"{baseline_mean:g}. The thick bar runs from the baseline's divergence to the model's. "
        "It hangs below the dashed line when the model wins, and its length is the slope of the "
        "realised line. The scale of wealth widens when the lines outgrow it.",
        alt="A valley of divergence with the truth at its floor and the model and baseline on its "
        "sides. Simulated wealth follows the realised line, whatever the anticipated line does.",
    )


def anticipation(games: Sequence[Game], bin_size: float) -> Picture:
    slopes = np.mean([kl(game.model, game.baseline).mean(axis=0) for game in games], axis=0) / LN2

    def draw(*axes: Axes) -> None:
        cells = zip(axes, CELL_TITLES, cell_paths(games, bin_size), slopes, strict=True)
        for ax, title, paths, slope in cells:
            seconds = len(paths) * bin_size
            ax.plot(*thinned(paths / LN2, bin_size, 300), color=MODEL, linewidth=0.8, alpha=0.6)
            ax.plot([0, seconds], [0, slope * len(paths)], "-.", color=INK, linewidth=2.2)
            wealth_axes(ax, seconds, title=title)

    return Picture(
        draw,
        panels=3,
        title="What three models anticipated, and what they won",
        caption="Wealth on ten shuffled splits (thin lines). The thick broken line rises at the "
        "anticipated rate, averaged over test bins and splits. Both axes differ between panels.",
        alt="The anticipated line runs through the paths of the strong and intermediate cells. For "
        "the weak cell it ends above all ten paths.",
    )


def _fits(recording: Recording, units: list[int], sizes: list[int]) -> tuple[np.ndarray, ...]:
    """By (size, unit): the first split's curve in Hz, and mean anticipated and realised nats."""
    counts = recording.counts[:, units]
    angles = np.append(recording.angle, np.radians(DEGREES))
    # Columns of zeros change no fit, and give every size one shape, so that JAX compiles once.
    designs = [
        np.pad(angle_features(angles, n_basis=k), [(0, 0), (0, sizes[-1] - k)]) for k in sizes
    ]
    curves, totals = [], []
    for design, seed in product(designs, SEEDS):
        train, test = split(len(counts), shuffle=True, rng=seed)
        fit = fit_glm(design[train], counts[train], ridge=0.1)
        model, baseline = Poisson(fit.predict(design[test])), Poisson(counts[train].mean(axis=0))
        totals.append(
            [kl(model, baseline).sum(axis=0), log_wealth(counts[test], model, baseline)[-1]]
        )
        if seed == SEEDS[0]:
            curves.append(fit.predict(design[len(counts) :]).T / recording.bin_size)
    means = np.reshape(totals, (len(sizes), len(SEEDS), 2, -1)).mean(axis=1)
    return np.array(curves), means[:, 0], means[:, 1]


def basis_size(recording: Recording) -> Explorable:
    units, sizes = [8, 14], [4, 6, 10, 20, 40]
    curves, anticipated, realised = _fits(recording, units, sizes)
    train, _ = split(len(recording.angle), shuffle=True, rng=SEEDS[0])

    def draw(tuning: Axes, totals: Axes) -> Callable[..., str]:
        direction_axes(tuning, title="One training half")
        observed = dots(tuning, clip_on=False)
        (curve,) = tuning.plot([], [], color=MODEL)
        flat = tuning.axhline(0, color=BASELINE, linestyle="--")
        totals.set(xlim=(2, 42), xticks=sizes, title="Average of ten test halves")
        totals.set(xlabel="Bumps in the basis, k", ylabel="Final log wealth (nats)")
        level_line(totals)
        chosen = totals.axvline(0, ymax=0.85, color=MUTED, linewidth=7, alpha=0.3)
        (hoped,) = totals.plot([], [], "s-.", color=INK, ms=4, lw=1.4, label="anticipated")
        (won,) = totals.plot([], [], "o-", color=TRUTH, ms=4, label="realised")
        totals.legend(loc="upper left", ncols=2)

        def update(size: int, unit: int) -> str:
            row, column = sizes.index(size), units.index(unit)
            angle, counts = recording.angle[train], recording.counts[train, unit]
            centres, rates = observed_tuning(angle, counts, recording.bin_size)
            observed.set_data(centres, rates)
            curve.set_data(DEGREES, curves[row, column])
            flat.set_ydata([counts.mean() / recording.bin_size] * 2)
            tuning.set_ylim(0, 1.05 * max(np.nanmax(rates), curves[:, column].max()))
            high, low = anticipated[:, column], realised[:, column]
            hoped.set_data(sizes, high)
            won.set_data(sizes, low)
            chosen.set_xdata([size] * 2)
            totals.set_ylim(min(low.min(), 0) - 4, 1.25 * high.max() + 3)
            return (
                f"With {size} bumps, unit {unit}'s model anticipates {high[row]:.1f} nats and "
                f"realises {signed(low[row], '.1f')}."
            )

        return update

    return Explorable(
        draw,
        {
            "size": Slider("Bumps", sizes, start=4),
            "unit": Slider("Unit", units, start=14, buttons=True),
        },
        panels=2,
        still={"size": 40},
        title="More bumps, more confidence",
        caption="The weak cell (unit 14) and the intermediate one (unit 8), on the same ten "
        "shuffled splits. Dots are observed rates, the solid curve is the GLM and the dashed "
        "line the baseline. The vertical scales change with the unit.",
        alt="As bumps are added the fitted curve grows jagged and anticipated wealth rises. "
        "Realised wealth falls for the weak cell and levels off for the intermediate one.",
    )
