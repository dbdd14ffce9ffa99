"""Every unit's gain and verdict: for one comparison, and as the baseline is told more."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikebet import Comparison
from spikebet.display import Explorable, Guess, Picture, Slider
from spikebet.style import MODEL, MUTED

from ..common import level_line

_LIMITS = (-1.0, 3.5)  # bits per spike


def every_unit(result: Comparison) -> Picture:
    wins = np.sum(result.verdict == "model")

    def draw(ax: Axes) -> None:
        result.plot_intervals(ax, per="spike")
        ax.tick_params(axis="y", labelsize=8.5)  # or the units' names touch in so low a panel

    return Picture(
        draw,
        title="Every unit, with its verdict",
        caption='What result.plot_intervals(per="spike") draws. The units are sorted by their '
        "gain, and an interval that meets the edge goes on beyond it.",
        alt=f"An interval for each of {len(result.units)} units. {wins} lie wholly above zero.",
    )


def _listed(units: NDArray) -> str:
    names = ", ".join(map(str, units))
    return "no unit" if not len(units) else f"unit{'s' * (len(units) > 1)} {names}"


def what_it_adds(alone: Mapping[str, Comparison], added: Mapping[str, Comparison]) -> Explorable:
    """By each variable's name, its result against a constant and against the other variables."""
    results = {"nothing": alone, "the others": added}
    units = np.arange(len(next(iter(alone.values())).units))

    def draw(ax: Axes) -> Callable[..., str]:
        ax.set(xlim=(-0.7, len(units) - 0.3), xticks=units)
        ax.set_ylim(_LIMITS[0] - 0.25, _LIMITS[1] + 0.15)  # room for the arrowheads
        ax.set(xlabel="Unit", ylabel="Gain (bits per spike)")
        level_line(ax)
        marks = [
            (
                ax.plot([], [], color=colour)[0],
                ax.plot([], [], marker, color=colour, label=name, clip_on=False)[0],
                [ax.plot([], [], tip, color=colour, ms=6)[0] for tip in "v^"],
            )
            for name, colour, marker in [("it wins", MODEL, "o"), ("it does not", MUTED, "d")]
        ]
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

        def update(variable: str, knows: str) -> str:
            result = results[knows][variable]
            won = result.verdict == "model"
            gain = np.clip(result.bits_per_spike, *_LIMITS)
            ends = np.clip([*result.bits_per_spike_interval, np.nan * units], *_LIMITS)
            for (bars, points, tips), these in zip(marks, (won, ~won), strict=True):
                bars.set_data(np.repeat(units[these], 3), ends[:, these].T.ravel())
                points.set_data(units[these], gain[these])
                for tip, end, edge in zip(tips, ends[:2], _LIMITS, strict=True):
                    cut = these & (end == edge)
                    tip.set_data(units[cut], end[cut])
            return (
                f"{variable.capitalize()} wins for {_listed(units[won])}, before any correction. "
                f"Unit 5 gains {result.bits_per_spike[5]:z.2f} bits per spike."
            )

        return update

    return Explorable(
        draw,
        {
            "variable": Slider("The model adds", list(alone), start="position"),
            "knows": Slider("Both sides know", list(results), start="nothing"),
        },
        guess=Guess(
            "Position gains something for thalamic unit 5. What is left of that gain when both "
            "sides know the direction and the speed?",
            ["All of it", "About half", "Nothing"],
            answer=2,
            because="The mouse tends to face particular ways in particular places, so position "
            "was only standing in for direction.",
        ),
        still={"knows": "the others"},
        title="What a variable adds",
        caption="The real cells, with five forward folds. Units 0 to 6 are in the thalamus, and "
        "the rest in the hippocampus. Bars are 95% intervals, and an arrowhead marks one that "
        "goes on further.",
        alt="A gain and an interval for each unit. Direction wins for the thalamic units whatever "
        "the baseline knows. Their gains from position vanish once it knows the direction.",
    )
