"""Plots of wealth and of a population's intervals.

Each draws on the matplotlib axes ``ax``, or by default in a new figure, and returns the axes.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from spikebet import style
from spikebet._arrays import check
from spikebet._arrays.types import Axes
from spikebet._betting.gain import wealth_path
from spikebet._inputs.contest import Contest
from spikebet._inputs.distributions import ForecastLike
from spikebet._report import words
from spikebet._report.drawing import draw_intervals, literal, new_axes
from spikebet._report.tables import gain_columns

if TYPE_CHECKING:
    from spikebet.result import Comparison

_MAX_NAMED_PATHS = 8


def plot_wealth(
    counts: ArrayLike,
    model: ForecastLike,
    baseline: ForecastLike,
    *,
    bin_size: float | None = None,
    alpha: float = 0.05,
    axes: str | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    r"""Draw :math:`\log_2 W_t` for each unit, and the threshold :math:`\log_2(1/\alpha)`.

    Crossing the threshold is evidence against the baseline being exactly right. A path that
    becomes infinite ends in a marker: a cross for ruin, a triangle for a refuted baseline.

    The arguments are as for :func:`~spikebet.compare`. With no bin size the horizontal axis counts
    rounds.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spikebet import Poisson
    >>> ax = plot_wealth([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1), ax=Figure().subplots())
    >>> ax.get_ylabel()
    'log wealth (bits)'
    """
    threshold = -np.log2(check.alpha(alpha))
    contest = Contest(counts, model, baseline, axes, bin_size)
    paths = wealth_path(contest) / np.log(2)
    x = np.arange(len(paths) + 1) * (contest.bin_size or 1)
    named = 1 < contest.data.n_units <= _MAX_NAMED_PATHS
    look: dict[str, Any] = {} if named else {"color": style.MODEL}
    if contest.data.n_units > _MAX_NAMED_PATHS:
        look |= {"linewidth": 0.8, "alpha": 0.5}
    ax, legend = new_axes(ax), {}
    for label, path in zip(contest.data.units.tolist(), paths.T, strict=True):
        path = np.concatenate([[0.0], path])
        (line,) = ax.plot(x, path, **look)
        if named:
            line.set_label(f"unit {literal(label)}")
            legend[line] = line.get_label()
        if end := np.isinf(path).argmax():
            ax.plot(x[end], path[end - 1], "x" if path[end] < 0 else "^", color=line.get_color())
    meaning = f"wealth {1 / alpha:g}: evidence against the\nbaseline being exactly right"
    legend[ax.axhline(threshold, color=style.THRESHOLD, linestyle=":", label=meaning)] = meaning
    ax.axhline(0, color=style.MUTED, linewidth=0.8)
    ax.set(xlabel="held-out time (s)" if contest.bin_size else "round", ylabel="log wealth (bits)")
    ax.legend(legend.keys(), [*map(str, legend.values())], loc="upper left", fontsize="small")
    return ax


def plot_intervals(result: "Comparison", *, ax: "Axes | None" = None, per: str = "bin") -> Axes:
    """Draw each unit's gain and its interval, sorted, and marked by its verdict.

    The horizontal axis is fitted to the gains and to the intervals of the units with a verdict, so
    a wider interval may run off it. An unbounded interval is dotted. A gain that is not finite is
    written in place of its marker, or counted in the legend if there are over 40 units. A pooled
    result is a line and a band behind its units: their mean, weighted by spikes or by bins.

    ``per`` is the unit of the gain: ``"bin"``, ``"spike"`` or ``"second"``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spikebet import Poisson, compare
    >>> result = compare([0, 1, 3], Poisson([0.5, 1, 2]), Poisson(1))
    >>> plot_intervals(result, ax=Figure().subplots(), per="spike").get_xlabel()
    'gain (bits per spike), with 95% interval'
    """
    per = {"bin": words.round_name(result), "event": "spike"}.get(per, per)
    known = {"spike": not np.isnan(result.spikes).all(), "second": bool(result.bin_size)}
    if not known.get(per, per == words.round_name(result)):
        raise ValueError(
            f"per must be 'bin', 'spike' (for counts) or 'second' (given a bin_size), not {per!r}"
        )
    each, whole = result.by_unit or result, None
    if result.by_unit:  # per bin or second, the total is shared among the units to fit their axis
        share = 1 if per == "spike" else result.bins / np.sum(each.bins)
        whole = "pooled", *result.to_frame()[gain_columns(per)].iloc[0] * share
    table, name = each.to_frame(), words.event_name(result)
    return draw_intervals(table, per, result.alpha, ax, whole, name if per == "spike" else per)
