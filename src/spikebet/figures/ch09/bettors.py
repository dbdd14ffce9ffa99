"""The block bet on real cells: one bettor, sixteen, and the margins that they refute."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikebet import compare
from spikebet.display import Explorable, Guess, Slider
from spikebet.games import Game
from spikebet.style import BASELINE, INK, MODEL, MUTED
from spikebet.verdict import BLOCKS, SHARES, STAKES, block_bet

from ..common import LN2, path_to_come, rescale, threshold_line

_GOAL = 40
_EDGES = np.arange(BLOCKS + 1)
_FLOOR, _CEILING = 1e-3, 1e13
_STAKE_NAMES = ["1", *(f"1/{1 / stake:,.0f}" for stake in STAKES[1:])]


def _cells(real: Game, control: Game) -> dict[str, tuple[NDArray, float]]:
    """Four cells' block gains, and the most that one spike could cost each model."""
    head, shifted = compare(*real).bet, compare(*control).bet
    chosen = {f"unit {unit}": (head, unit) for unit in (6, 10, 8)}
    chosen["unit 12, signal VI"] = (shifted, 12)
    return {name: (bet.gain[:, unit], bet.worst[0, unit]) for name, (bet, unit) in chosen.items()}


def _bettors(gains: NDArray) -> NDArray:
    """What each bettor makes of 1, as (blocks played, bettor)."""
    return np.cumprod(1 + np.clip(np.outer(np.append(0, gains), STAKES), -1, 1), axis=0)


def _money(wealth: float) -> str:
    if wealth < 1e6:
        return f"{wealth:,.0f}" if wealth >= 100 else f"{wealth:.3g}"
    return f"{wealth / 1e6:,.0f} million" if wealth < 1e9 else f"{wealth / 1e9:,.0f} billion"


def _wealth_scale(ax: Axes, top: float) -> None:
    """Powers of ten up to `top`, with ruin drawn at the foot."""
    if ax.get_ylim() != (_FLOOR / 2, top):
        powers = range(0, int(np.log10(top)) + 1, 3 if top > 1e6 else 2)
        names = [f"$10^{{{power}}}$" if power else "1" for power in powers]
        ax.set_yticks([_FLOOR, *(10.0**power for power in powers)], ["0", *names])
        ax.set_ylim(_FLOOR / 2, top)


def _log_axes(ax: Axes, **labels: object) -> None:
    ax.set(yscale="log", **labels)
    ax.minorticks_off()
    ax.axhline(1, color=MUTED, linewidth=0.8)


def _top(gains: NDArray) -> float:
    return _CEILING if _bettors(gains).max() > 1e5 else 1e5


def one_stake(real: Game, control: Game) -> Explorable:
    cells = _cells(real, control)

    def draw(blocks: Axes, wealth: Axes) -> Callable[..., str]:
        blocks.set(xlim=(0, BLOCKS), xlabel="Block", ylabel="Gain (nats)", title="The blocks")
        blocks.yaxis.set_label_coords(-0.2, 0.5)  # room for the widest scale
        bars = blocks.stairs(np.zeros(BLOCKS), _EDGES, fill=True, color=MODEL)
        (clip,) = blocks.plot([], [], "--", color=INK, linewidth=1, label="doubled or ruined")
        key = blocks.legend(loc="upper left")
        _log_axes(wealth, xlim=(0, BLOCKS), xlabel="Block", ylabel="Wealth", title="One bettor")
        (path,) = wealth.plot([], [], color=MODEL)

        def update(cell: str, stake: str) -> str:
            gains, k = cells[cell][0], _STAKE_NAMES.index(stake)
            reach, money = np.abs(gains).max(), _bettors(gains)[:, k]
            rescale(blocks, -1.15 * reach, 1.6 * reach)
            bars.set_data(gains)
            limit = 1 / STAKES[k] if 1 / STAKES[k] < 1.15 * reach else np.nan
            clip.set_data([0, BLOCKS, np.nan, 0, BLOCKS], [limit, limit, np.nan, -limit, -limit])
            key.set_visible(bool(np.isfinite(limit)))
            _wealth_scale(wealth, _top(gains))
            path.set_data(_EDGES, money.clip(_FLOOR))
            if money[-1] == 0:
                ruin = np.argmax(money == 0)
                return f"Block {ruin} loses {-gains[ruin - 1]:.1f} nats, and she is ruined."
            return f"She turns 1 into {_money(money[-1])}."

        return update

    return Explorable(
        draw,
        {
            "stake": Slider("Stake per nat", _STAKE_NAMES[11::-1], start="1/32", buttons=False),
            "cell": Slider("Cell", list(cells), start="unit 10"),
        },
        panels=2,
        guess=Guess(
            "Which stake does best on unit 10?",
            ["1/16", "1/4", "1"],
            answer=1,
            because="It is the boldest that survives. At 1/2 or more, one bad block takes all.",
        ),
        still={"stake": "1/4"},
        title="One stake on real blocks",
        caption="Real spikes, in forty blocks of 6.6 s. The first three models read the real head "
        "direction. Bold stakes bring dashed lines into view, and a block that passes one is "
        "clipped. The scales change with the cell.",
        alt="Forty block gains, mostly positive, beside a wealth path. It climbs faster as the "
        "stake rises, until one losing block sends it to zero.",
    )


def sixteen(real: Game, control: Game) -> Explorable:
    cells = _cells(real, control)

    def draw(each: Axes, team: Axes) -> Callable[..., str]:
        _log_axes(each, xscale="log", xlabel="Stake per nat", ylabel="Wealth", title="Each bettor")
        each.set_xticks(STAKES[::5], _STAKE_NAMES[::5])
        each.set_xlim(STAKES[-1] / 2, 2)
        (playing,) = each.plot([], [], "o", color=MODEL, markersize=5, label="playing")
        (out,) = each.plot([], [], "x", color=INK, markersize=5, label="forfeited")
        each.legend(loc="upper left")
        _log_axes(team, xlim=(-1, BLOCKS + 1), xlabel="Block", ylabel="Wealth", title="The team")
        threshold_line(team, _GOAL, f"wealth of {_GOAL}")
        to_come = path_to_come(team)
        (path,) = team.plot([], [], color=MODEL, marker="o", markersize=4, markevery=[-1])
        team.legend(loc="upper left")

        def update(played: int, cell: str) -> str:
            gains, worst = cells[cell]
            kept = STAKES * worst <= 1
            whole = _bettors(gains) * SHARES * kept
            held = whole[: played + 1]
            for ax in (each, team):
                _wealth_scale(ax, _top(gains))
            playing.set_data(STAKES[kept], held[-1, kept].clip(_FLOOR))
            out.set_data(STAKES[~kept], np.full_like(STAKES[~kept], _FLOOR))
            to_come.set_data(_EDGES, whole.sum(axis=1))
            path.set_data(_EDGES[: played + 1], held.sum(axis=1))
            return (
                f"One spike could cost {worst:.2f} nats, so {np.sum(~kept)} of the 16 "
                f"forfeit. The team holds {_money(held[-1].sum())}."
            )

        return update

    return Explorable(
        draw,
        {
            "played": Slider("Blocks played", range(BLOCKS + 1), start=10, plays=True),
            "cell": Slider("Cell", list(cells), start="unit 10"),
        },
        panels=2,
        still={"played": BLOCKS},
        title="Sixteen bettors",
        caption="The same real blocks. Each bettor starts with her share of 1, and the team's "
        "wealth is the sum. Anything under 0.001 is drawn at 0. "
        "The faint line is the wealth still to come.",
        alt="Sixteen dots, one for each stake. The boldest fall to zero, the most timid hardly "
        "move, and one or two between them carry the team past 40 for units 6 and 10.",
    )


def margins(real: Game, unit: int = 6) -> Explorable:
    bet = compare(*real).bet
    gains, bins = bet.gain[:, unit], bet.bins[:, unit]
    grid = np.arange(41) / 10  # bits per bin
    excess = gains[:, None] - np.outer(bins, grid * LN2)
    above, below = (
        np.exp(block_bet(sign * excess, worst=worst, axes="time unit").log_e_value)
        for sign, worst in zip((1, -1), bet.worst[:, unit], strict=True)
    )
    low = bet.interval[0][unit] / LN2

    def draw(blocks: Axes, wealth: Axes) -> Callable[..., str]:
        blocks.set(xlim=(0, BLOCKS), ylim=(0, 6.8), xlabel="Block", title=f"Unit {unit}")
        blocks.set_ylabel("Gain (bits per bin)")
        blocks.stairs(gains / bins / LN2, _EDGES, fill=True, color=MODEL)
        level = blocks.axhline(0, color=INK, linewidth=1.5, label="margin")
        blocks.legend(loc="upper right")
        _log_axes(wealth, xlim=(-0.1, 4.1), xlabel="Margin (bits per bin)", ylabel="Final wealth")
        wealth.set_title("Two teams")
        _wealth_scale(wealth, _CEILING)
        threshold_line(wealth, _GOAL)
        path_to_come(wealth, grid, below)  # the model's would give the guess away
        (more,) = wealth.plot([], [], color=MODEL, label="the model's")
        (less,) = wealth.plot([], [], "--", color=BASELINE, label="the baseline's")
        (dots,) = wealth.plot([], [], "o", color=INK, markersize=4)
        wealth.legend(loc="upper right")

        def update(margin: float) -> str:
            at = round(margin * 10)
            level.set_ydata([margin] * 2)
            more.set_data(grid[: at + 1], above[: at + 1])
            less.set_data(grid[: at + 1], below[: at + 1])
            dots.set_data([margin] * 2, [above[at], below[at]])
            if max(above[at], below[at]) < _GOAL:
                return f"Neither team reaches {_GOAL}, so {margin:g} is in the interval."
            side, fault = ("model", "low") if above[at] >= _GOAL else ("baseline", "high")
            money = _money(max(above[at], below[at]))
            return f"The {side}'s team ends on {money}, so a margin of {margin:g} is too {fault}."

        return update

    return Explorable(
        draw,
        {"margin": Slider("Margin (bits per bin)", grid, start=0.3, show="{:.1f}")},
        panels=2,
        guess=Guess(
            f"The model gained {gains.sum() / bins.sum() / LN2:.2f} bits per bin. What is the "
            "largest margin that its team can beat?",
            ["About 0.4", "About 1.2", "About 1.9"],
            answer=1,
            because=f"Its wealth falls to {_GOAL} at {low:.2f}. The blocks vary a great deal, and "
            "there are only forty.",
        ),
        still={"margin": 4},
        title="Raise the margin until the bet fails",
        caption="Real spikes. The model's team bets that the blocks will gain more than the "
        "margin, and the baseline's that they will gain less. The dotted line is a wealth of 40, "
        "and the faint one is where the baseline's team is headed.",
        alt="As the margin rises, one team's final wealth falls through 40, and later the other's "
        "climbs through it. The margins between the two crossings are the interval.",
    )
