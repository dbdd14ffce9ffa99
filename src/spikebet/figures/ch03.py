"""Figures for chapter 3, Kelly: how much to stake."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from spikebet import kelly, pricing
from spikebet.display import Explorable, Guess, Slider
from spikebet.style import BASELINE, INK, MODEL, MUTED, TRUTH

from .common import LN2, dots, level_line, rescale, signed, thinned

_HEADS = 0.6  # the chapter's coin, which is always played at even odds


def _coin_bits(heads: np.ndarray, stake: float) -> np.ndarray:
    return np.log2(1 + np.where(heads, *kelly.returns(stake, 1))).cumsum(axis=0)


def _money(bits: float) -> str:
    if abs(bits) < 13:
        return f"{2**bits:,.0f}" if bits > 6 else f"{2**bits:.2g}"
    power = str(round(bits * np.log10(2))).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"about 10{power}"


def stakes() -> Explorable:
    flips, gamblers = 300, 15
    heads = np.random.default_rng(0).random((flips, gamblers)) < _HEADS

    def mean_bits(stake: np.ndarray | float) -> np.ndarray:
        return flips * np.log2(1 + stake * (2 * _HEADS - 1))

    def median_bits(stake: np.ndarray | float) -> np.ndarray:
        # The median number of heads is exactly the expected number, 180.
        return flips * kelly.growth(stake, _HEADS, 1) / LN2

    def draw(game: Axes, end: Axes) -> Callable[..., str]:
        for ax in (game, end):
            ax.set_ylabel("Log wealth (bits)")
            ax.yaxis.set_label_coords(-0.15, 0.5)  # room for the widest scale
            level_line(ax)
        game.set(xlim=(0, flips), xlabel="Flip", title=f"{gamblers} gamblers")
        (paths,) = game.plot([], [], color=MODEL, linewidth=0.7, alpha=0.7)
        (mean,) = game.plot([], [], ":", color=INK)
        (median,) = game.plot([], [], color=TRUTH, linewidth=2.4)
        end.set(xlim=(0, 0.62), xlabel="Stake", title=f"After {flips} flips")
        end.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        every_stake = np.linspace(0, 0.6, 40)
        end.plot(every_stake, mean_bits(every_stake), ":", color=INK, label="mean wealth")
        (medians,) = end.plot([], [], color=TRUTH, linewidth=2.4, label="median wealth")
        finals = dots(end, label="the gamblers")
        finals.set_color(MODEL)
        end.legend(loc="lower left")

        def update(stake: float) -> str:
            bits = _coin_bits(heads, stake)
            rounds, heights = thinned(bits, points=75)
            broken = np.vstack([heights, np.full(gamblers, np.nan)])
            paths.set_data(np.tile(np.append(rounds, np.nan), gamblers), broken.T.ravel())
            mean.set_data([0, flips], [0, float(mean_bits(stake))])
            median.set_data([0, flips], [0, float(median_bits(stake))])
            finals.set_data(np.full(gamblers, stake), bits[-1])
            tried = np.linspace(0, stake, 40)
            medians.set_data(tried, median_bits(tried))
            limits = (-22, 30) if stake <= 0.25 else (-80, 55)
            for ax in (game, end):
                rescale(ax, *limits)
            return (
                f"{(bits[-1] > 0).sum()} of the {gamblers} end ahead. Over all possible flips, "
                f"mean wealth is {_money(float(mean_bits(stake)))} and median wealth is "
                f"{_money(float(median_bits(stake)))}."
            )

        return update

    return Explorable(
        draw,
        {"stake": Slider("Stake", np.arange(1, 13) / 20, start=0.1, show="{:.0%}")},
        panels=2,
        guess=Guess(
            "Which stake leaves the typical gambler richest?",
            ["5%", "20%", "40%", "60%"],
            answer=1,
            because="Mean wealth rises with every stake, but the typical gambler does best at "
            "20%, and loses from about 40% on.",
        ),
        still={"stake": 0.6},
        title="A coin in your favour",
        caption="Each simulated gambler has a run of flips of her own, which stays the same as you "
        "change the stake. The mean and the median (the middle of all possible results) are "
        "calculated, the median for every stake up to yours. The vertical scale widens for the "
        "larger stakes.",
        alt="Wealth paths on a favourable coin. Mean wealth keeps rising with the stake, "
        "while the median and the paths peak at a stake of 20% and lose beyond about 40%.",
    )


def growth_curve() -> Explorable:
    grid = np.tanh(np.sinh(np.linspace(-2.8, 2.8, 201)))  # crowded where the curve plunges

    def draw(ax: Axes) -> Callable[..., str]:
        ax.set(xlim=(-1, 1), xticks=np.linspace(-1, 1, 5), ylabel="Growth rate (bits per round)")
        ax.set_xlabel("Stake (negative is against the event)")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        level_line(ax)
        ax.axvline(0, color=MUTED, linewidth=0.8)
        (curve,) = ax.plot([], [], color=TRUTH)
        (peak,) = ax.plot([], [], "o", color=INK)

        def update(p: float, odds: float) -> str:
            best = float(kelly.stake(p, odds))
            bits = float(kelly.growth(best, p, odds)) / LN2
            curve.set_data(grid, kelly.growth(grid, p, odds) / LN2)
            peak.set_data([best], [bits])
            top = next(limit for limit in (0.06, 0.3, 1.2) if limit > 1.1 * bits)
            ax.set(ylim=(-top, top), yticks=np.linspace(-top, top, 5))
            price = float(pricing.price_from_odds(odds))
            facts = f"The price is {price:.2f} and the edge {signed(p - price, '.2f')}."
            if abs(best) < 1e-9:
                return f"{facts} Every bet loses in the long run."
            return (
                f"{facts} The best stake is {abs(best):.0%} {'on' if best > 0 else 'against'} the "
                f"event, for {bits:.2g} bits a round."
            )

        return update

    return Explorable(
        draw,
        {
            "p": Slider("True probability", np.arange(3, 17) / 20, start=0.6, show="{:.2f}"),
            "odds": Slider("Net odds", [0.5, 1, 1.5, 3], start=1),
        },
        guess=Guess(
            "At even odds, an edge of 0.1 calls for a stake of 20%. What does the same "
            "edge call for at odds of 3?",
            ["A smaller stake", "The same stake", "A larger stake"],
            answer=0,
            because="With a probability of 0.35 against a price of 0.25, the best stake is 13%.",
        ),
        title="The hill",
        caption="Growth rate against stake, with a dot at the peak. The vertical scale widens when "
        "the hill outgrows it.",
        alt="A hill-shaped curve through the origin. Its peak is at a positive stake when the "
        "probability exceeds the price, and at a negative one when it falls short.",
    )


def no_bet_zone() -> Explorable:
    def draw(ax: Axes) -> Callable[..., str]:
        ax.set(xlim=(0, 1), ylim=(-1, 1), yticks=np.linspace(-1, 1, 5))
        ax.set(xlabel="Your probability, q", ylabel="Kelly stake")
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.axhline(0, color=MUTED, linewidth=0.8)
        zone = ax.axvspan(0, 1, 0.4, 0.6, color=BASELINE, alpha=0.25, linewidth=0, label="no bet")
        (fair,) = ax.plot([], [], "--", color=MUTED, linewidth=1.2, label="no margin")
        (line,) = ax.plot([], [], color=MODEL, label="with the margin")
        ax.legend(loc="lower right")

        def update(margin: float, b: float) -> str:
            yes, no = (1 + margin) * b, (1 + margin) * (1 - b)
            corners = np.array([0, 1 - no, b, yes, 1])  # both curves are straight in between
            on, against = pricing.odds_from_price([yes, no])
            line.set_data(corners, kelly.stake(corners, on, odds_against=against))
            fair.set_data(corners, kelly.stake(corners, pricing.odds_from_price(b)))
            zone.set(x=1 - no, width=margin)
            facts = f"A yes ticket costs {yes:.3f} and a no ticket {no:.3f}."
            if margin == 0:
                return f"{facts} You bet unless you agree with him exactly."
            return f"{facts} You do not bet for any q from {1 - no:.3f} to {yes:.3f}."

        return update

    return Explorable(
        draw,
        {
            "margin": Slider("Margin", np.arange(6) / 20, start=0.1, show="{:.0%}"),
            "b": Slider("His probability, b", np.arange(3, 7) / 10, start=0.5),
        },
        title="The no-bet zone",
        caption="The Kelly stake for each belief that you might hold. Negative stakes are against "
        "the event.",
        alt="The stake rises from minus 100% to 100% as your probability goes from 0 to 1, with a "
        "flat stretch at zero that is as wide as the margin.",
    )


def overstating() -> Explorable:
    flips = 1000
    # Exactly the expected number of heads, so that luck does not tilt the comparison.
    heads = np.random.default_rng(0).permutation(flips) < _HEADS * flips

    def draw(rates: Axes, game: Axes) -> Callable[..., str]:
        rates.set(xlim=(0.5, 0.81), title="Growth for each belief")
        rates.set(xlabel="Your probability of heads, q", ylabel="Growth rate (bits per flip)")
        game.set(xlim=(0, flips), title="One run of flips")
        game.set(xlabel="Flip", ylabel="Log wealth (bits)")
        for ax in (rates, game):
            ax.locator_params(axis="y", nbins=5)
            ax.yaxis.set_label_coords(-0.2, 0.5)  # room for the widest scale
            level_line(ax)
        (hoped,) = rates.plot([], [], "-.", color=INK, linewidth=1.4, label="anticipated")
        (real,) = rates.plot([], [], color=TRUTH, label="realised")
        (marks,) = rates.plot([], [], "o", color=INK, markersize=5, clip_on=False)
        rates.legend(loc="upper left")
        (dream,) = game.plot([], [], "-.", color=INK, linewidth=1.4, label="anticipated")
        (path,) = game.plot([], [], color=TRUTH, linewidth=1.3, label="realised")
        game.legend(loc="upper left")

        def update(belief: float, fraction: float) -> str:
            low, high = (-0.03, 0.13) if belief <= 0.7 else (-0.15, 0.3)
            if belief <= 0.62:
                low, high = -0.015, 0.06
            rescale(rates, low, high)
            rescale(game, flips * low, flips * high)
            grid = np.linspace(0.5, belief, 40)
            every_stake = kelly.stake(grid, 1, fraction=fraction)
            hoped.set_data(grid, kelly.growth(every_stake, grid, 1) / LN2)
            real.set_data(grid, kelly.growth(every_stake, _HEADS, 1) / LN2)
            stake = float(kelly.stake(belief, 1, fraction=fraction))
            anticipated, realised = kelly.growth(stake, [belief, _HEADS], 1) / LN2
            marks.set_data([belief, belief], [anticipated, realised])
            dream.set_data([0, flips], [0, flips * anticipated])
            path.set_data(*thinned(_coin_bits(heads, stake), points=125))
            return (
                f"You stake {stake:.0%}. You anticipate {signed(anticipated, '.3f')} bits a flip "
                f"and realise {signed(realised, '.3f')}."
            )

        return update

    return Explorable(
        draw,
        {
            "belief": Slider("Your belief", np.arange(26, 41) / 50, start=0.6, show="{:.2f}"),
            "fraction": Slider("Fraction of Kelly", [0.25, 0.5, 0.75, 1], start=1),
        },
        panels=2,
        guess=Guess(
            "The coin lands heads 60% of the time. At what belief does full Kelly stop "
            "making money?",
            ["About 0.62", "About 0.70", "About 0.80", "Never"],
            answer=1,
            because="A belief of 0.70 doubles the true edge, and so doubles the stake. Twice "
            "Kelly earns nothing.",
        ),
        still={"belief": 0.8},
        title="The cost of overstating your edge",
        caption=f"The true probability of heads is {_HEADS} and the odds are even. The simulated "
        f"run has exactly {heads.sum()} heads in {flips:,} flips, in random order. The curves "
        "are drawn up to your belief, and the vertical scales widen as it grows.",
        alt="Anticipated growth rises ever faster with your belief. At full Kelly, realised growth "
        "peaks at the true probability of 0.6 and turns negative just before 0.7.",
    )
