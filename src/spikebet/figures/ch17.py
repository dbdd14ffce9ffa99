"""Figures for chapter 17: sham and planted effects, a mouse's choices, and a closed loop."""

import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import stats

from spikebet.display import Explorable, Guess, Slider
from spikebet.experiments import LabelGame, label_game, next_odds
from spikebet.style import INK, MODEL, MUTED, THRESHOLD

from .common import LN2, at_rounds, level_line, rescale, signed, tangle, thinned, threshold_line

_BAR = np.log2(20)
_LOOK_EVERY = 10  # trials
_DRAWN = slice(None, None, 4)  # the units whose wealth is shown


def _wealth_axes(ax: Axes, trials: int, **more: object) -> None:
    ax.set(xlim=(0, trials), xlabel="Trial", ylabel="Log wealth (bits)", **more)
    level_line(ax)
    threshold_line(ax, _BAR, "wealth of 20")


def no_stimulus(counts: NDArray, coin: NDArray) -> Explorable:
    trial = np.arange(len(counts))
    designs = {"second half": trial >= len(counts) / 2, "30 s blocks": trial // 120 % 2 == 1}
    designs["by a coin"] = coin
    edges = np.linspace(-10, 10, 41)

    def draw(one: Axes, every: Axes) -> Callable[..., str]:
        one.set(xlim=(0, len(counts)), xlabel="Trial", ylabel="Spikes", title="One unit")
        (dark,) = one.plot([], [], "o", color=MUTED, markersize=2.5, label="light off")
        (lit,) = one.plot([], [], "+", color=MODEL, markersize=4, label="light on")
        one.legend(loc="upper left", ncols=2, markerscale=1.8)
        every.set(xlim=(-10, 10), ylim=(0, 44), xlabel="t statistic", ylabel="Number of units")
        every.set(title=f"All {counts.shape[1]} units")
        bars = every.stairs(0 * edges[1:], edges, fill=True, color=MUTED)
        every.plot([-1.96, -1.96], [0, 36], ":", color=THRESHOLD, label="p = 0.05")
        every.plot([1.96, 1.96], [0, 36], ":", color=THRESHOLD)
        (mark,) = every.plot([], [], "v", color=INK, label="this unit")
        every.legend(loc="upper left", ncols=2)

        def update(design: str, unit: int) -> str:
            on = designs[design]
            test = stats.ttest_ind(counts[on], counts[~on])
            dark.set_data(trial[~on] + 1, counts[~on, unit])
            lit.set_data(trial[on] + 1, counts[on, unit])
            rescale(one, -0.5, 1.25 * counts[:, unit].max())
            bars.set_data(np.histogram(test.statistic, edges)[0])
            mark.set_data([test.statistic[unit]], [1.5])
            return (
                f"For this unit p = {test.pvalue[unit]:.2g}. The t-test finds an effect in "
                f"{np.sum(test.pvalue <= 0.05)} of {counts.shape[1]} units."
            )

        return update

    return Explorable(
        draw,
        {
            "design": Slider("Light on", list(designs)),
            "unit": Slider("Unit", [9, 24, 54, 117, 127], start=127, buttons=True),
        },
        panels=2,
        title="Which units did the light affect?",
        caption="Real spikes in trials of 0.25 s. The light is imaginary: only the labels change. "
        "The five units on offer are among those that differ most between the two halves.",
        alt="One unit's counts, marked on or off, and a histogram of every unit's t statistic. It "
        "is far wider than the limits for p = 0.05 unless a coin chooses the labels.",
    )


def _looks(counts: NDArray, lit: NDArray) -> NDArray:
    """Whether a t-test on the trials so far has p <= 0.05, as (look, unit)."""
    groups = []
    with np.errstate(all="ignore"):  # an early look may find a unit silent
        for group in lit[:, None], ~lit[:, None]:
            n, total, squares = (
                np.cumsum(group * counts**k, axis=0)[_LOOK_EVERY - 1 :: _LOOK_EVERY]
                for k in range(3)
            )
            groups += [total / n, np.sqrt((squares - total**2 / n) / (n - 1)), n]
        return stats.ttest_ind_from_stats(*groups).pvalue <= 0.05


def plant(counts: NDArray, lights: NDArray, removed: float) -> tuple[LabelGame, dict[str, NDArray]]:
    """The first light's game, and the share of units that each test calls, after each look."""
    rng = np.random.default_rng(0)
    left = [rng.binomial(counts, 1 - removed * lit[:, None]) for lit in lights]
    games = [label_game(x, lit, odds=[0.5, 0.5]) for x, lit in zip(left, lights, strict=True)]
    looks = np.hstack([*map(_looks, left, lights)])
    trials = _LOOK_EVERY * np.arange(1, len(looks) + 1)[:, None]
    called = {
        "t-test, peeking": np.maximum.accumulate(looks),
        "t-test, one look": looks,
        "the bet": np.hstack([game.first_crossing for game in games]) <= trials,
    }
    return games[0], {name: flags.mean(axis=1) for name, flags in called.items()}


def sham_and_planted(planted: Mapping[float, tuple[LabelGame, dict[str, NDArray]]]) -> Explorable:
    n_trials = len(planted[0][0].log_wealth)
    looks = np.arange(_LOOK_EVERY, n_trials + 1, _LOOK_EVERY)
    styles = {
        "t-test, peeking": (":", INK),
        "t-test, one look": ("--", INK),
        "the bet": ("-", MODEL),
    }

    def draw(wealth: Axes, shares: Axes) -> Callable[..., str]:
        _wealth_axes(wealth, n_trials, ylim=(-4, 6.5), title="The bet on each unit")
        (crowd,) = wealth.plot([], [], color=MODEL, linewidth=0.7, alpha=0.7)
        (stops,) = wealth.plot([], [], "o", color=THRESHOLD, markersize=4, label="stops")
        wealth.legend(loc="upper left", ncols=2)
        shares.set(xlim=(0, n_trials), ylim=(0, 135), yticks=range(0, 101, 25), xlabel="Trial")
        shares.set(ylabel="Units called affected (%)", title="Three tests")
        shares.axhline(5, color=MUTED, linewidth=0.8)
        curves = {
            name: shares.plot([], [], line, color=colour, label=name)[0]
            for name, (line, colour) in styles.items()
        }
        shares.legend(loc="upper left", ncols=2, columnspacing=1.4)

        def update(removed: float, trials: int) -> str:
            game, called = planted[removed]
            bits = np.minimum(game.log_wealth[:trials, _DRAWN] / LN2, _BAR)
            ends = np.where(game.first_crossing <= trials, game.first_crossing, np.nan)[_DRAWN]
            crowd.set_data(*tangle(bits, points=trials // _LOOK_EVERY, ends=ends))
            stops.set_data(*at_rounds(bits, ends))
            seen = looks <= trials
            for name, curve in curves.items():
                curve.set_data(looks[seen], 100 * called[name][seen])
            peeking, once, bet = (called[name][seen][-1] for name in styles)
            return (
                f"By trial {trials} the bet reports an effect in {bet:.1%} of units. A t-test "
                f"reports {once:.0%} with one look, and {peeking:.0%} with peeking."
            )

        return update

    return Explorable(
        draw,
        {
            "removed": Slider("Spikes removed", planted, show="{:.0%}"),
            "trials": Slider("Trials run", looks[3::4], start=n_trials, plays=True),
        },
        panels=2,
        guess=Guess(
            "Suppose that the light removes 30% of the spikes. After all 480 trials, which finds "
            "more of the units?",
            ["The bet", "A t-test that looks once", "They are about equal"],
            answer=1,
            because="The t-test spends its whole 5% on one look. The bettor must keep enough for "
            "every other look, and learn the effect as she goes.",
        ),
        still={"removed": 0.3},
        title="Sham and planted effects",
        caption="Real spikes with simulated lights. An effect is planted by deleting spikes at "
        "random from the lit trials. A quarter of the units are drawn, and the shares average ten "
        "runs of the coin. The peeking test looks every ten trials. The thin line is 5%.",
        alt="With no effect, the peeking t-test calls ever more units while the bet stays under "
        "5%. With a planted effect most wealth paths climb, and one t-test finds more.",
    )


def mouse(days: Mapping[float, Sequence[NDArray]]) -> Explorable:
    """``days`` holds, for each contrast, each day's log wealth."""

    def draw(wealth: Axes, daily: Axes) -> Callable[..., str]:
        _wealth_axes(wealth, 1000, title="Carried from day to day")
        (path,) = wealth.plot([], [], color=MODEL)
        (nights,) = wealth.plot([], [], "o", color=INK, markersize=4, label="end of a day")
        wealth.legend(loc="upper left", ncols=2, columnspacing=1.2, handletextpad=0.4)
        daily.set(xlabel="Day", ylabel="Winnings (bits)", title="Each day", xticks=range(1, 7))
        bars = daily.bar(range(1, 7), np.zeros(6), color=MODEL)
        level_line(daily)
        for ax in wealth, daily:
            ax.locator_params(axis="y", integer=True)

        def update(contrast: float) -> str:
            gains = [np.diff(day, prepend=0) / LN2 for day in days[contrast]]
            bits, won = np.concatenate(gains).cumsum(), np.array([*map(np.sum, gains)])
            path.set_data(*thinned(bits))
            nights.set_data(np.cumsum([*map(len, gains)]), won.cumsum())
            for bar, height in zip(bars, won, strict=True):
                bar.set_height(height)
            for ax, top in (wealth, max(bits.max(), 10)), (daily, max(won.max(), 10)):
                rescale(ax, min(-0.05 * top, -4), 1.25 * top)
            reached = np.flatnonzero(bits >= _BAR) + 1
            when = f"reaches 20 at trial {reached[0]}" if reached.size else "never reaches 20"
            return f"Wealth {when}, and ends on {signed(bits[-1], '.1f')} bits."

        return update

    return Explorable(
        draw,
        {"contrast": Slider("Contrast", days, start=0.0625, show=lambda c: f"{100 * c:g}%")},
        panels=2,
        title="What the mouse can see",
        caption="A real mouse's choices, on the trials of one contrast. Each day has a new bettor, "
        "who takes over the last one's money. The vertical scales change with the contrast.",
        alt="Wealth over six days, and each day's winnings. At 6.25% contrast the first three days "
        "win and the last three do not. At zero contrast no day wins.",
    )


def _closed_loop(rule: Callable[[list, list], NDArray], spikes: NDArray, draws: NDArray) -> tuple:
    """Labels, responses and log wealth, when ``rule`` sets the odds from the trials so far."""
    labels: list[np.intp] = []
    counts: list[int] = []
    odds = []
    for possible, draw in zip(spikes, draws, strict=True):
        odds.append(rule(counts, labels))
        labels.append(np.searchsorted(odds[-1].cumsum(), draw))
        counts.append(possible[labels[-1]])
    return np.array(labels), np.array(counts), label_game(counts, labels, odds=np.array(odds))


def steer() -> Explorable:
    n_stimuli, pilot, n_trials, special = 32, 40, 160, 20
    rng, stimuli = np.random.default_rng(20), np.arange(n_stimuli)
    spikes = rng.poisson(np.where(stimuli == special, 6, 2), (n_trials, n_stimuli))
    draws, even = rng.random(n_trials), np.full(n_stimuli, 1 / n_stimuli)

    def play(rule: Callable[[list, list], NDArray]) -> tuple:
        return _closed_loop(lambda x, z: even if len(z) < pilot else rule(x, z), spikes, draws)

    labels, counts, adaptive = play(lambda x, z: np.array([*next_odds(x, z, stimuli).values()]))

    def draw(seen: Axes, wealth: Axes) -> Callable[..., str]:
        seen.set(xlim=(-1, n_stimuli), ylim=(-0.5, 9), xlabel="Stimulus", ylabel="Spikes")
        seen.set(title=f"The first {pilot} trials")
        (backed,) = seen.plot([], [], color=MODEL, linewidth=7, alpha=0.4, label="your pick")
        seen.plot(labels[:pilot], counts[:pilot], "o", color=INK, markersize=4)
        seen.legend(loc="upper left")
        _wealth_axes(wealth, n_trials, ylim=(-4, 60), title="Your odds and the rule's")
        wealth.plot(*thinned(adaptive.log_wealth / LN2), "--", color=INK, label="adaptive rule")
        (path,) = wealth.plot([], [], color=MODEL, label="you")
        wealth.legend(loc="upper left")

        def update(pick: int, share: float) -> str:
            odds = np.where(stimuli == pick, share, (1 - share) / (n_stimuli - 1))
            *_, game = play(lambda *_: odds)
            backed.set_data([pick, pick], [0, 7.5])
            path.set_data(*thinned(game.log_wealth / LN2))
            stop = game.first_crossing
            when = f"reaches 20 at trial {stop:.0f}" if stop > 0 else "never reaches 20"
            return (
                f"Your wealth {when}, and ends on {signed(game.log_wealth[-1] / LN2, '.1f')} bits. "
                f"The rule's reaches 20 at trial {adaptive.first_crossing:.0f}."
            )

        return update

    shares = [1 / n_stimuli, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
    return Explorable(
        draw,
        {
            "pick": Slider("Your pick", stimuli, start=labels[counts[:pilot].argmax()]),
            "share": Slider("Its chance", shares, start=0.25, show="{:.0%}"),
        },
        panels=2,
        guess=Guess(
            "Suppose that you pick the right stimulus. What chance of showing it wins most?",
            ["About 10%", "About 50%", "100%"],
            answer=1,
            because="A label that is certain cannot be bet on: its ticket costs 1 and pays 1. You "
            "need the other stimuli for comparison.",
        ),
        still={"pick": special, "share": 0.5},
        title="Steer the experiment",
        caption="One simulated run, chosen because its first 40 trials, at even odds, are "
        "misleading. After them your pick gets the chance that you set, and the other stimuli "
        "share the rest. The adaptive rule sets new odds before every trial.",
        alt="The counts of 40 trials by stimulus, and two wealth paths. The reader's climbs only "
        "if stimulus 20 is picked, and fastest when it is shown about half of the time.",
    )


def planned_anova(means: NDArray, rng: np.random.Generator) -> int:
    """The fewest trials, equally many of each condition, that give an ANOVA a power of 90%."""
    repeats, runs = 2, 20_000  # a power close to 90% takes this many runs to place
    while True:
        counts = rng.poisson(means[:, None, None], (len(means), repeats, runs))
        with warnings.catch_warnings():  # a few runs have equal counts within every condition
            warnings.simplefilter("ignore", stats.ConstantInputWarning)
            power = np.mean(stats.f_oneway(*counts).pvalue <= 0.05)
        if power >= 0.9:
            return repeats * len(means)
        repeats += 1
