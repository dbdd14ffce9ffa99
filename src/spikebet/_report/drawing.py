"""What the plots share: new axes, safe labels, and a column of intervals."""

from typing import Any

import numpy as np

from spikebet import style
from spikebet._arrays.types import Axes, DataFrame
from spikebet._report import words
from spikebet._report.tables import gain_columns

_MAX_NAMED_UNITS = 40
_VERDICTS = {
    "model": (style.MODEL, "o"),
    "undecided": (style.MUTED, "d"),
    "baseline": (style.BASELINE, "s"),
}


def new_axes(ax: "Axes | None", figsize: tuple[float, float] | None = None) -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained", figsize=figsize)[1] if ax is None else ax


def literal(label: object) -> str:
    """A label that matplotlib will not read as mathematics."""
    return words.label(label).replace("$", r"\$")


def draw_intervals(
    table: DataFrame,
    per: str,
    alpha: float,
    ax: "Axes | None",
    whole: tuple | None,
    per_name: str = "",
) -> Axes:
    """A row for each of the table's. ``whole`` is a name, a gain and its interval, for them all."""
    gain, low, high = table[gain_columns(per)].to_numpy(float).T
    order = np.argsort(np.where(np.isnan(gain), -np.inf, gain), kind="stable")
    gain, low, high, verdicts = (np.asarray(x)[order] for x in (gain, low, high, table["verdict"]))
    rows, named = np.arange(len(order)), len(order) <= _MAX_NAMED_UNITS
    ax = new_axes(ax, figsize=(6.4, 1.6 + 0.18 * len(rows) if named else 6.4))
    left, right = _view(gain, np.array([low, high]), verdicts != "undecided")
    bounded, finite = np.isfinite(low) & np.isfinite(high), np.isfinite(gain)
    low, high = np.fmax(low, left), np.fmin(high, right)
    line: dict[str, Any] = {} if named else {"linewidth": min(1.5, 250 / len(rows)), "alpha": 0.5}
    for verdict, (colour, marker) in _VERDICTS.items():
        if not (these := verdicts == verdict).any():
            continue
        for drawn, dashes in ((these & bounded, "-"), (these & ~bounded & finite, ":")):
            ax.hlines(rows[drawn], low[drawn], high[drawn], colour, **line).set(linestyle=dashes)
        look: dict[str, Any] = {"color": colour, "markersize": 4 if named else 2}
        ax.plot(gain[these], rows[these], marker, label=f"{verdict} ({these.sum()})", **look)
    if named:
        labels = table.index.tolist()
        ax.set_yticks(rows, [literal(labels[i]) for i in order])
        for row in rows[~finite]:
            value = "undefined" if np.isnan(gain[row]) else f"{gain[row]:+}"
            ax.text((left + right) / 2, row, value, va="center", ha="center", fontsize="small")
    elif not finite.all():
        ax.plot([], [], " ", label=f"no finite gain ({np.sum(~finite)})")
    if whole:
        ax.axvline(whole[1], color=style.INK, linestyle="--", linewidth=1, label=whole[0])
        if np.isfinite(whole[2:]).all():
            ax.axvspan(*whole[2:], color=style.MUTED, alpha=0.2, linewidth=0)
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    margin = max(0.7, len(rows) / 60)  # in rows, so that the first and last markers are whole
    ax.set(
        xlabel=f"gain (bits per {per_name or per}), with {words.level(alpha)}",
        ylabel=table.index.name if named else f"rank of {table.index.name}",
        xlim=(left, right),
        ylim=(-margin, len(rows) - 1 + margin),
    )
    ax.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
        frameon=False,
        fontsize="small",
        markerscale=1 if named else 2,
        columnspacing=1,
    )
    return ax


def _view(gain: np.ndarray, ends: np.ndarray, decided: np.ndarray) -> tuple[float, float]:
    """Limits that the very wide interval of a unit with a few spikes cannot stretch."""
    wanted = np.r_[0, gain, ends[:, decided | (not decided.any())].ravel()]
    wanted, ends = wanted[np.isfinite(wanted)], ends[np.isfinite(ends)]
    room = np.ptp(wanted) or 1
    shown = np.r_[wanted, ends.clip(wanted.min() - room / 4, wanted.max() + room / 4)]
    return shown.min() - room / 20, shown.max() + room / 20
