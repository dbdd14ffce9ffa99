"""Figures for chapter 14: bets against a model, mixed over a speed and over a starting round."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from scipy.special import gammainc, gammaln, logsumexp
from scipy.stats import beta

from spikebet import Bernoulli, Poisson, first_crossing, log_wealth
from spikebet.display import Explorable, Guess, Slider
from spikebet.evidence import against_every_constant_rate
from spikebet.games import Game
from spikebet.goodness import fresh_starts, interval_transform, shape_gains, speed_gains
from spikebet.style import INK, MODEL, MUTED, THRESHOLD

from .common import LN2, rescale, signed, tangle, thinned, threshold_line, wealth_axes

_BAR = np.log2(20)
_EDGES = np.linspace(0, 1, 11)
_WATCHED_SPEED = 0.75


def _histogram(ax: Axes, top: float) -> Callable[[NDArray], None]:
    """Draw the flat line that the model promises, and return a function to show transforms."""
    ax.set(xlim=(0, 1), ylim=(0, top), xlabel="Transform of the wait", ylabel="Density")
    bars = ax.stairs(np.ones(10), _EDGES, fill=True, color=MUTED, alpha=0.6, label="waits")
    ax.axhline(1, color=MODEL, linestyle="--", label="promised")
    return lambda u: bars.set_data(np.histogram(u, _EDGES, density=True)[0])


def _wealth_path(ax: Axes, rounds: int, **more: object) -> Line2D:
    ax.set(xlim=(0, rounds), xlabel="Round (one a spike)", ylabel="Log wealth (bits)", **more)
    threshold_line(ax, _BAR, "wealth of 20")
    (path,) = ax.plot([], [], color=INK)
    ax.legend(loc="upper left")
    return path


def misfit(waits: dict[str, NDArray]) -> Explorable:
    grid = np.linspace(0.002, 0.998, 120)

    def draw(shape: Axes, money: Axes) -> Callable[..., str]:
        show = _histogram(shape, 4)
        (bet,) = shape.plot([], [], color=INK, label="your payoff")
        shape.set(title="The misfit", ylabel="Density, or payoff")
        shape.legend(loc="upper center")
        rounds = max(map(len, waits.values()))
        path = _wealth_path(money, rounds, ylim=(-100, 320), title="The bet")

        def update(model: str, short: float, long: float) -> str:
            show(waits[model])
            bet.set_data(grid, beta.pdf(grid, short, long))
            bits = beta.logpdf(waits[model], short, long).cumsum() / LN2
            path.set_data(*thinned(bits, points=100))
            return f"You end on {signed(bits[-1])} bits against this model."

        return update

    return Explorable(
        draw,
        {
            "model": Slider("Model", list(waits)),
            "short": Slider("Avoid short waits", [0.8, 1, 1.25, 1.5, 2, 3, 4, 5], start=1.25),
            "long": Slider("Avoid long waits", [0.5, 0.6, 0.8, 1, 1.5, 2, 2.5], start=1),
        },
        panels=2,
        guess=Guess(
            "Each model knows more than the last. Which of them will give a flat histogram?",
            ["The two with spike history", "Only the one that hears the sound", "None of them"],
            answer=2,
            because="Even the best of the three meets too few short waits and too many long ones.",
        ),
        still={"short": 4, "long": 2},
        title="The shape of a misfit, and the bet that exploits it",
        caption="Real waits between the receptor's spikes in the last five seconds. The payoff is "
        "a beta density, so the area under it is always 1. With both of its sliders at 1 you keep "
        "your money; below 1 you seek those waits out. "
        "Heavy losses run off the bottom of the panel.",
        alt="A histogram that should be flat and is not, with a payoff curve laid over it. Wealth "
        "climbs when the curve has the histogram's shape.",
    )


def regret(waits: dict[str, NDArray], speeds: NDArray) -> Explorable:
    paths = {
        model: np.column_stack([speed_gains(u, speed) for speed in speeds]).cumsum(axis=0)
        for model, u in waits.items()
    }
    mixed = {model: logsumexp(each, axis=1, b=1 / len(speeds)) for model, each in paths.items()}
    rounds = np.arange(1, min(map(len, waits.values())) + 1)
    bound = (np.log(rounds) / 2 + 1 + np.log(np.log(speeds[-1] / speeds[0]))) / LN2

    def draw(money: Axes, cost: Axes) -> Callable[..., str]:
        money.set(xscale="log", xlim=(speeds[0], speeds[-1]), ylim=(0, 25), xlabel="Speed")
        money.set_xticks([0.25, 0.5, 1, 2, 4], ["1/4", "1/2", "1", "2", "4"])
        money.set(ylabel="Wealth over the crowd's mean", title="Who holds the money")
        (share,) = money.plot([], [], color=INK)
        cost.set(xscale="log", xlim=(1, 450), ylim=(0, 8), title="The cost of not knowing")
        cost.set_xticks([1, 4, 16, 64, 256], ["1", "4", "16", "64", "256"])
        cost.set(xlabel="Rounds played", ylabel="Regret (bits)")
        cost.plot(rounds, bound, ":", color=THRESHOLD, label="the bound")
        (paid,) = cost.plot([], [], "o-", color=INK, markevery=[-1], label="regret")
        cost.legend(loc="upper left")
        for ax in (money, cost):
            ax.minorticks_off()

        def update(played: int, model: str) -> str:
            each, mean = paths[model][:played], mixed[model][:played]
            share.set_data(speeds, np.exp(each[-1] - mean[-1]))
            behind = (each.max(axis=1) - mean) / LN2
            paid.set_data(rounds[:played], behind)
            return (
                f"The richest bettor, at speed {speeds[each[-1].argmax()]:.2f}, has "
                f"{signed(each[-1].max() / LN2, '.1f')} bits. The mixture has "
                f"{signed(mean[-1] / LN2, '.1f')}, which is {behind[-1]:.1f} less."
            )

        return update

    steps = [1, 2, 3, 4, 6, 9, 12, 18, 25, 35, 50, 70, 100, 140, 200, 280, 400]
    return Explorable(
        draw,
        {
            "played": Slider("Rounds played", steps, start=25, plays=True),
            "model": Slider("Model", list(waits), start=list(waits)[-1]),
        },
        panels=2,
        guess=Guess(
            "From round 100 to round 400, what happens to the mixture's regret?",
            ["It stays the same", "It grows by one bit", "It doubles", "It grows fourfold"],
            answer=1,
            because="The peak becomes half as wide, and so holds half as many of our bettors.",
        ),
        still={"played": 400},
        title="Regret",
        caption="The receptor's real waits, and a crowd of bettors with one speed each. The "
        "peak's height is the richest bettor's wealth over the mixture's, so its logarithm is the "
        "regret. Both horizontal scales are logarithmic. The top model's early bump comes from one "
        "very late spike, which pushes the peak to the edge of the crowd.",
        alt="Wealth against speed forms a peak that narrows as rounds are played. Regret rises in "
        "a straight line against the logarithm of the rounds, below its bound.",
    )


def every_rate(game: Game, bin_size: float) -> Explorable:
    units = [8, 10, 12]
    counts, model = game.counts[:, units], game.model.mean[:, units]
    worst = against_every_constant_rate(counts, Poisson(model)) / LN2
    trained = np.broadcast_to(game.baseline.mean, game.counts.shape)[0, units] / bin_size

    def draw(ax: Axes) -> Callable[..., str]:
        wealth_axes(ax, len(counts) * bin_size, ylim=(-320, 520))
        (one,) = ax.plot([], [], color=MODEL, linewidth=1.4, label="against your rate")
        (every,) = ax.plot([], [], color=INK, linewidth=2.4, label="against every rate")
        ax.legend(loc="lower left")

        def update(unit: int, rate: float) -> str:
            i = units.index(unit)
            bits = log_wealth(counts[:, i], Poisson(model[:, i]), Poisson(rate * bin_size)) / LN2
            one.set_data(*thinned(bits, bin_size))
            every.set_data(*thinned(worst[:, i], bin_size))
            return (
                f"The model ends on {signed(bits[-1])} bits against {rate:g} Hz, and on "
                f"{signed(worst[-1, i])} against every rate. In training the cell fired at "
                f"{trained[i]:.1f} Hz."
            )

        return update

    rates = [0.5, 0.7, 1, 1.5, 2, 2.3, 2.6, 2.9, 3.3, 3.7, 4.5, 5.4]
    return Explorable(
        draw,
        {
            "rate": Slider("Constant rate", rates, start=2.9, show="{:g} Hz"),
            "unit": Slider("Unit", units, start=12, buttons=True),
        },
        title="Choose the model's opponent",
        caption="Three real hippocampal cells. Each tuning curve was fitted to the first half of "
        "the recording and bets on the second, in time order. The thick line is its lowest wealth "
        "against any constant rate, at each moment. Large winnings run off the top of the panel.",
        alt="A tuning curve's wealth against one constant rate, and below it the wealth against "
        "the best constant so far. For unit 12 the first rises while the second falls.",
    )


def _gains_at(speed: float | NDArray, draws: NDArray) -> NDArray:
    """The watcher's gains on a cell of this speed, from exponential draws of mean 1."""
    return speed_gains(-np.expm1(-draws / speed), _WATCHED_SPEED)


def _mean_alarms(gains: NDArray, thresholds: list[int]) -> NDArray:
    totals = fresh_starts(gains)
    return np.array([first_crossing(totals, alpha=1 / a).mean() for a in thresholds])


def alarm() -> Explorable:
    rng, change, length = np.random.default_rng(0), 400, 800
    thresholds, speeds = [10, 20, 50, 100, 200, 500, 1000], [0.8, 0.75, 0.7, 0.6, 0.5]
    draws = rng.exponential(size=(20_000, 200))  # long enough for every run to raise an alarm
    # The one recording drawn is a typical one: its first bettor has the median loss at the change.
    one = draws[:length, np.argsort(draws[:change].sum(axis=0))[draws.shape[1] // 2]]
    quiet = _mean_alarms(_gains_at(1, draws), thresholds)
    delays = {speed: _mean_alarms(_gains_at(speed, draws[:1500]), thresholds) for speed in speeds}
    assert np.isfinite([quiet, *delays.values()]).all()

    def draw(run: Axes, trade: Axes) -> Callable[..., str]:
        run.set(xlim=(0, length), ylim=(-40, 40), xlabel="Round", ylabel="Log wealth (bits)")
        run.set(title="One recording")
        run.axvspan(change, length, color=MUTED, alpha=0.15, linewidth=0)
        (total,) = run.plot([], [], color=INK, linewidth=1.2, label="all the bettors")
        (first,) = run.plot([], [], "--", color=MUTED, linewidth=1.4, label="the first alone")
        bar = threshold_line(run, 0)
        (ring,) = run.plot([], [], "o", color=THRESHOLD, label="alarm")
        run.legend(loc="upper left")
        trade.set(xscale="log", xlim=(8, 2000), ylim=(0, 140), title="The trade")
        trade.set_xticks([10, 100, 1000], ["10", "100", "1,000"])
        trade.minorticks_off()
        trade.set(xlabel="Mean rounds to a false alarm", ylabel="Mean delay (rounds)")
        (curve,) = trade.plot([], [], ".-", color=MUTED)
        (yours,) = trade.plot([], [], "o", color=THRESHOLD)

        def update(threshold: int, speed: float) -> str:
            gains = _gains_at(np.where(np.arange(length) < change, 1, speed), one)
            totals, i = fresh_starts(gains), thresholds.index(threshold)
            total.set_data(np.arange(1, length + 1), totals / LN2)
            first.set_data(*thinned(gains.cumsum() / LN2))
            bar.set_ydata([np.log2(threshold)] * 2)
            when = int(first_crossing(totals, alpha=1 / threshold))
            ring.set_data([when], [totals[when - 1] / LN2])
            curve.set_data(quiet[: i + 1], delays[speed][: i + 1])
            yours.set_data([quiet[i]], [delays[speed][i]])
            here = f"{when - change} rounds after the change"
            return (
                f"This alarm comes {here if when > change else f'in round {when}, and is false'}. "
                f"On average a false alarm takes {quiet[i]:,.0f} rounds, and a true one "
                f"{delays[speed][i]:.0f}."
            )

        return update

    return Explorable(
        draw,
        {
            "threshold": Slider("Threshold", thresholds, start=100, show="{:,}"),
            "speed": Slider("Speed after the change", speeds, start=0.75),
        },
        panels=2,
        guess=Guess(
            "You make false alarms ten times as rare. A real change then takes how long to notice?",
            ["Ten times as long", "A few dozen rounds longer", "No longer"],
            answer=1,
            because="After the change wealth grows exponentially, so a factor of ten in the "
            "threshold costs only a fixed number of rounds.",
        ),
        still={"threshold": 1000},
        title="Alarm time against false alarms",
        caption="Simulated cells, and bettors who all back a speed of 0.75. In the first panel the "
        "model is right until the shading begins, and the dotted line is the threshold. The second "
        "averages 200 recordings at each threshold up to yours. Its delays are for the slowest "
        "case, a change before any wealth has gathered.",
        alt="Total wealth hovers until the change and then climbs through the threshold, while "
        "the first bettor is deep in loss. Delay grows with the logarithm of the time to a false "
        "alarm.",
    )


def _mixed_speeds(intervals: NDArray) -> tuple[NDArray, NDArray]:
    """Log wealth of the mixture, and of the best speed, from (round, run) rescaled intervals."""
    rounds, total = np.arange(1, len(intervals) + 1)[:, None], intervals.cumsum(axis=0)
    # The crowd's mean of speed**rounds * exp(-(speed - 1) * total) is a gamma integral.
    inside = gammainc(rounds, 4 * total) - gammainc(rounds, total / 4)
    crowd = gammaln(rounds) - rounds * np.log(total) + np.log(inside.clip(1e-300) / np.log(16))
    return total + crowd, total + rounds * np.log(rounds / total) - rounds


def fitted(cells: int = 500, rounds: int = 1000, shown: int = 20) -> Explorable:
    trainings, opponents = [30, 100, 300, 1000, 3000], ["the fitted rate", "every rate"]
    rng = np.random.default_rng(0)
    waits = rng.exponential(size=(rounds, cells))
    elapsed = rng.exponential(size=(trainings[-1], cells)).cumsum(axis=0)
    paths, rejected = {}, {}
    for spikes in trainings:
        mixture, best = _mixed_speeds(waits * spikes / elapsed[spikes - 1])
        for opponent, nats in zip(opponents, (mixture, mixture - best), strict=True):
            paths[spikes, opponent] = nats[:, :shown] / LN2
            rejected[spikes, opponent] = nats.max(axis=0) / LN2 >= _BAR

    def draw(money: Axes, share: Axes) -> Callable[..., str]:
        money.set(xlim=(0, rounds), ylim=(-12, 20), title=f"{shown} cells")
        money.set(xlabel="Round (one a spike)", ylabel="Log wealth (bits)")
        threshold_line(money, _BAR, "wealth of 20")
        (spared,) = money.plot([], [], color=MUTED, linewidth=0.7)
        (caught,) = money.plot([], [], color=INK, linewidth=1.2, label="rejected")
        money.legend(loc="lower left", ncols=2)
        share.set(xscale="log", xlim=(22, 4200), ylim=(-3, 70), title=f"All {cells}")
        share.set(xlabel="Spikes in training", ylabel="Rejected (%)")
        share.set_xticks([30, 300, 3000], ["30", "300", "3,000"])
        share.minorticks_off()
        threshold_line(share, 5, "5%")
        (curve,) = share.plot([], [], ".-", color=MUTED)
        (yours,) = share.plot([], [], "o", color=INK)
        share.legend(loc="upper right")

        def update(spikes: int, opponent: str) -> str:
            which = rejected[spikes, opponent]
            for line, chosen in ((spared, ~which[:shown]), (caught, which[:shown])):
                line.set_data(*tangle(paths[spikes, opponent][:, chosen], points=60))
            curve.set_data(trainings, [100 * rejected[n, opponent].mean() for n in trainings])
            yours.set_data([spikes], [100 * which.mean()])
            return f"The bet rejects {which.mean():.0%} of these models, all of the right form."

        return update

    return Explorable(
        draw,
        {
            "spikes": Slider("Spikes in training", trainings, start=300, show="{:,}"),
            "opponent": Slider("Bet against", opponents),
        },
        panels=2,
        still={"spikes": 100},
        title="The right form, with fitted numbers",
        caption="Simulated Poisson cells. Each model is a constant rate, fitted to the training "
        f"spikes, and the mixture over speeds bets against it for {rounds:,} more. Paths that "
        "leave the panel are cut off.",
        alt="Wealth paths, of which some climb through the threshold. The share rejected is far "
        "above 5% when training is short, and falls as it lengthens. Against every rate it is 0.",
    )


def coarse_bins() -> Explorable:
    chances, rounds = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3], 1000
    waits = {}
    for chance in chances:
        x = np.random.default_rng(0).random(round(1.2 * rounds / chance)) < chance
        (spikes,) = np.nonzero(x)
        waits[chance, "exact"] = interval_transform(x, Bernoulli(chance), rng=0)[spikes[:rounds]]
        waits[chance, "plain sum"] = -np.expm1(-chance * np.diff(spikes[:rounds], prepend=-1))

    def draw(shape: Axes, money: Axes) -> Callable[..., str]:
        show = _histogram(shape, 4)
        shape.set(title="A model that is right")
        shape.legend(loc="upper right")
        path = _wealth_path(money, rounds, ylim=(-40, 40), title="The bettor who learns")

        def update(chance: float, rule: str) -> str:
            show(waits[chance, rule])
            bits = shape_gains(waits[chance, rule]).cumsum() / LN2
            path.set_data(*thinned(bits))
            rescale(money, -40, 40 if bits.max() < 40 else 750)
            verdict = "rejects the true model" if bits.max() >= _BAR else "never reaches 20"
            return f"She ends on {signed(bits[-1])} bits, and {verdict}."

        return update

    return Explorable(
        draw,
        {
            "chance": Slider("Chance of a spike in a bin", chances, start=0.01),
            "rule": Slider("Rescaling", ["plain sum", "exact"]),
        },
        panels=2,
        still={"chance": 0.1},
        title="Rescaling as if time were continuous",
        caption="A thousand simulated waits from a cell with a constant chance of firing, which "
        "the model knows exactly. The wealth axis widens when the winnings are large.",
        alt="With the plain sum the histogram grows ragged and wealth soars as the chance of a "
        "spike rises. With the exact rule the histogram stays flat and the bettor loses.",
    )
