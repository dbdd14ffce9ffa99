"""Simulated crossings that are no credit to the model."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikebet import Poisson, log_wealth, simulate
from spikebet.display import Explorable, Guess, Slider
from spikebet.divergence import realised_growth
from spikebet.style import BASELINE, INK, MODEL, MUTED

from ..common import LN2, signed, tangle, threshold_line, wealth_axes

_BAR = np.log2(20)
_BIN_SIZE, _ROUNDS, _CELLS, _SHOWN = 0.1, 1000, 1000, 20
_FLAT = Poisson.from_hz(10, _BIN_SIZE)


def _crowds(
    values: Sequence[float], counts: Callable[[float], NDArray], model: Poisson
) -> tuple[dict[float, NDArray], dict[float, float]]:
    """For each value, a few paths in bits, and the percentage of all paths that reach 20."""
    paths, crossed = {}, {}
    for value in values:
        bits = log_wealth(counts(value), model, _FLAT, axes="time unit") / LN2
        paths[value] = bits[:, :_SHOWN].copy()
        crossed[value] = 100 * np.mean(bits.max(axis=0) >= _BAR)
    return paths, crossed


def _crowd_axes(
    wealth: Axes, share: Axes, paths: dict[float, NDArray], crossed: dict[float, float]
) -> Callable[[float], None]:
    """Draw what :func:`_crowds` found, and return a function that picks out one value."""
    wealth_axes(wealth, _ROUNDS * _BIN_SIZE, ylim=(-45, 35), title=f"{_SHOWN} cells")
    (short,) = wealth.plot([], [], color=MUTED, linewidth=0.7)
    (over,) = wealth.plot([], [], color=MODEL, linewidth=1.1)
    threshold_line(wealth, _BAR)
    share.set(ylim=(0, 104), ylabel="Reach a wealth of 20 (%)", title=f"All {_CELLS:,}")
    (curve,) = share.plot([], [], color=MODEL, label="simulated")
    threshold_line(share, 5, "5%")
    (dot,) = share.plot([], [], "o", color=INK)

    def pick(value: float) -> None:
        reached = paths[value].max(axis=0) >= _BAR
        for line, which in ((short, ~reached), (over, reached)):
            line.set_data(*tangle(paths[value][:, which], step=_BIN_SIZE, points=60))
        so_far = [each for each in crossed if each <= value]
        curve.set_data(so_far, [crossed[each] for each in so_far])
        dot.set_data([value], [crossed[value]])

    return pick


def bursts() -> Explorable:
    factors = [1, 1.5, 2, 3, 4, 6, 8]
    mean = np.full((_ROUNDS, _CELLS), _FLAT.mean)
    paths, crossed = _crowds(
        factors,
        lambda fano: simulate.spikes(mean, fano=fano, rng=0),
        Poisson.from_hz(12, _BIN_SIZE),
    )

    def draw(wealth: Axes, share: Axes) -> Callable[..., str]:
        pick = _crowd_axes(wealth, share, paths, crossed)
        (bound,) = share.plot([], [], "--", color=INK, lw=1, label="bound")
        share.set(xscale="log", xlim=(0.93, 8.6), xlabel="Fano factor")
        share.set_xticks(factors, [f"{factor:g}" for factor in factors])
        share.minorticks_off()
        share.legend(loc="upper left")

        def update(fano: float) -> str:
            pick(fano)
            fine = np.linspace(1, fano, 50)
            bound.set_data(fine, 100 * 0.05 ** (1 / fine))
            return f"With a Fano factor of {fano:g}, {crossed[fano]:.0f}% of cells reach 20."

        return update

    return Explorable(
        draw,
        {"fano": Slider("Fano factor", factors, start=2)},
        panels=2,
        guess=Guess(
            "How large must the Fano factor be for half of the cells to reach 20?",
            ["About 3", "About 6", "None is large enough"],
            answer=1,
            because=f"At 3 it is {crossed[3]:.0f}% of them, and at 6 it is {crossed[6]:.0f}%.",
        ),
        still={"fano": 6},
        title="The right rate, the wrong spread",
        caption="Simulated cells at exactly the baseline's 10 Hz, in independent bins of 100 ms. "
        "The model says 12 Hz. Paths that reach the dotted threshold are thicker and blue. The "
        "dashed curve is the bound that the first exercise proves for bursts of a fixed size.",
        alt="Wealth paths fan out as the Fano factor grows. The share that reach the threshold "
        "rises from under 5% to over half.",
    )


def worse_model() -> Explorable:
    rates = [10, 10.25, 10.5, 10.75, 11, 11.25, 11.5, 11.75, 12, 12.25]
    model, tie = Poisson.from_hz(14, _BIN_SIZE), 4 / np.log(1.4)
    paths, crossed = _crowds(
        rates, lambda hz: np.random.default_rng(0).poisson(hz * _BIN_SIZE, (_ROUNDS, _CELLS)), model
    )

    def draw(wealth: Axes, share: Axes) -> Callable[..., str]:
        pick = _crowd_axes(wealth, share, paths, crossed)
        share.axvspan(10, tie, color=BASELINE, alpha=0.15, linewidth=0, label="model is worse")
        share.set(xlim=(9.95, 12.3), xlabel="True rate (Hz)")
        share.legend(loc="upper left")

        def update(hz: float) -> str:
            pick(hz)
            growth = realised_growth(Poisson.from_hz(hz, _BIN_SIZE), model, _FLAT)
            return (
                f"The model's growth rate is {signed(growth / LN2 / _BIN_SIZE, '.2f')} bits a "
                f"second, and it reaches 20 on {crossed[hz]:.0f}% of cells."
            )

        return update

    return Explorable(
        draw,
        {"hz": Slider("True rate", rates, start=11, show="{:g} Hz")},
        panels=2,
        guess=Guess(
            "At 11.75 Hz the model is still the worse forecast. How often does it reach 20?",
            ["One time in four", "One time in three", "More often than not"],
            answer=2,
            because=f"It does on {crossed[11.75]:.0f}% of cells. Ville's inequality says nothing "
            "once the baseline is wrong.",
        ),
        still={"hz": 11.75},
        title="A loser that crosses",
        caption="Simulated Poisson cells. The baseline says 10 Hz and the model 14 Hz; they "
        f"forecast equally well when the truth is {tie:.2f} Hz.",
        alt="The share of paths that reach the threshold climbs with the true rate, and is well "
        "over half while the model is still the worse forecast.",
    )
