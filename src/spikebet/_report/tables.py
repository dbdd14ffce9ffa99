"""A comparison as a table: for pandas, the terminal and the notebook."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from spikebet._arrays.types import DataFrame, Index
from spikebet._report import words
from spikebet._report.words import label, number, span

if TYPE_CHECKING:
    from spikebet.result import Comparison

MAX_ROWS = 40
CROSSING = "A crossing is evidence against the baseline being exactly right, and nothing more."
Rows = list[list[str]]

_COLUMNS = """verdict bits_per_bin interval standard_error p_value log_e_value bits_per_second
bits_per_second_interval bits_per_spike bits_per_spike_interval log_ratio doubling_time
time_to_significance time_to_significance_interval first_crossing bins dropped spikes model_spikes
baseline_spikes reason"""


def frame(result: "Comparison") -> DataFrame:
    """Every figure, with a row for each unit. An interval takes two columns."""
    import pandas as pd

    columns, of_classes = {}, result.outcomes == "classes"
    for name in _COLUMNS.split():
        if name.endswith("interval"):
            stem = name.removesuffix("_interval")
            columns[f"{stem}_low"], columns[f"{stem}_high"] = getattr(result, name)
        else:
            columns[name] = getattr(result, name)
    if of_classes:
        columns = {k.replace("bin", "trial"): v for k, v in columns.items() if "spike" not in k}
    return pd.DataFrame(columns, index(result.bet.units.tolist(), "unit"))


def index(labels: Iterable, name: str) -> Index:
    """Labels for a table's rows. A tuple stays one label."""
    import pandas as pd

    return pd.Index(list(labels), name=name, tupleize_cols=False)


def gain_columns(per: str) -> list[str]:
    """The columns of ``frame`` that hold a gain and the ends of its interval."""
    stem = "interval" if per in ("bin", "trial") else f"bits_per_{per}"
    return [f"bits_per_{per}", f"{stem}_low", f"{stem}_high"]


def _time(seconds: float) -> str:
    return "never" if seconds == np.inf else number(seconds) + " s" * (not np.isnan(seconds))


def _one_unit(result: "Comparison") -> Rows:
    def gain(bits: float, per: str, interval: tuple[float, float]) -> str:
        return f"{number(bits)} bits per {per} ({words.level(result.alpha)} {span(*interval)})"

    noun, event = words.round_name(result), words.event_name(result)
    rows = [
        ["verdict", f"{result.verdict}: {words.reasons(result)[0][0]}"],
        ["p-value", f"{number(result.p_value)} (the smallest alpha at which the model wins)"],
        ["gain", gain(result.bits_per_bin, noun, result.interval)],
    ]
    if not np.isnan(result.spikes):
        rows.append(["", gain(result.bits_per_spike, event, result.bits_per_spike_interval)])
    if result.bin_size:
        shortest, longest = result.time_to_significance_interval
        times = span(shortest, longest, _time)
        rows += [
            ["", gain(result.bits_per_second, "second", result.bits_per_second_interval)],
            ["doubling time", _time(result.doubling_time)],
            ["time to significance", f"{_time(result.time_to_significance)} (interval {times})"],
        ]
    crossed = "never" if np.isnan(result.first_crossing) else f"round {result.first_crossing:,.0f}"
    rows += [
        ["standard error", f"{number(result.standard_error)} bits per {noun} (no guarantee)"],
        ["log-likelihood ratio", f"{number(result.log_ratio)} nats"],
        [f"wealth crossed {1 / result.alpha:g}", crossed],
        ["scored", f"{words.amount(result)}; {result.dropped:,} dropped as missing"],
    ]
    if not np.isnan(result.spikes):
        sides = f"model {number(result.model_spikes)}, baseline {number(result.baseline_spikes)}"
        rows.append([f"{event}s", f"{number(result.spikes)} observed; predicted: {sides}"])
    return rows


def _many_units(result: "Comparison") -> Rows:
    def shown(show: Callable[..., str], *columns: np.ndarray) -> list[str]:
        return [*map(show, *(column[:MAX_ROWS].tolist() for column in columns))]

    columns = {
        "unit": shown(label, result.units),
        "verdict": shown(str, result.verdict),
        f"bits/{words.round_name(result)}": shown(number, result.bits_per_bin),
        words.level(result.alpha): shown(span, *result.interval),
    }
    if result.bin_size:
        columns["time to sig."] = shown(_time, result.time_to_significance)
    if result.dropped.any():
        columns["dropped"] = shown(number, result.dropped)
    if not np.isnan(result.spikes).all():
        columns[f"bits/{words.event_name(result)}"] = shown(number, result.bits_per_spike)
        columns[f"{words.event_name(result)}s"] = shown(number, result.spikes)
        columns["by model"] = shown(number, result.model_spikes)
        columns["by baseline"] = shown(number, result.baseline_spikes)
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _notes(result: "Comparison") -> list[str]:
    reasons, has_spikes = words.reasons(result), not np.isnan(result.spikes).all()
    notes = [f"{particular}." for particular in reasons[0][1:] if len(reasons) == 1]
    if len(reasons) > MAX_ROWS:
        notes.append(f"The first {MAX_ROWS} of {len(reasons):,} units are shown; see to_frame().")
    if len(reasons) > 1:
        undecided = defaultdict(list)
        for unit in np.flatnonzero(result.verdict == "undecided"):
            undecided[reasons[unit][0]].append(result.bet.units[unit])
        for reason, labels in undecided.items():
            notes.append(f"Undecided for {words.some_labels(labels)}: {reason}.")
        notes.append(
            f"'By model' and 'by baseline' are predicted {words.event_name(result)}s. " * has_spikes
            + "Each unit is judged alone, with no correction for their number."
        )
    notes += [f"{note}." for note in words.far_off(result)]
    seen, *predicted = words.spike_totals(result)
    too_many = max(predicted) > words.FAR_OFF * seen > 0
    if too_many and result.outcomes == "counts" and not result.method:
        notes.append("Poisson(mean) takes counts per bin; for rates use Poisson.from_hz.")
    if result.bin_size is None and result.outcomes != "classes":
        notes.append("Give bin_size, in seconds, for the figures in seconds.")
    if len(reasons) == 1 and not np.isnan(result.first_crossing):
        notes.append(CROSSING)
    return [*notes, words.paragraph([result.method, *words.limits(result)])]


def content(result: "Comparison") -> tuple[str, Rows, list[str]]:
    """A title, a table and notes, all as plain text."""
    if np.ndim(result.log_ratio) == 0:
        noun = "outcome" if result.outcomes == "classes" else "unit"
        name = f", {noun} {label(result.units)}" if str(result.units) != "0" else ""
        if result.by_unit:
            name = f", {words.count(np.size(result.by_unit.bins), noun)} pooled"
        return f"Model against baseline{name}", _one_unit(result), _notes(result)
    size = f"{len(result.units):,} units, {words.amount(result)}"
    tally = ", ".join(f"{v} {np.sum(result.verdict == v)}" for v in words.CLAIMS)
    return f"Model against baseline ({size}): {tally}", _many_units(result), _notes(result)


def text(title: str, rows: Rows, notes: list[str]) -> str:
    """The display for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if i < 2 else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    return "\n".join([title, "", *lines, "", *(textwrap.fill(note, 88) for note in notes)])


def html(title: str, rows: Rows, notes: list[str]) -> str:
    """The display for a notebook. Labels stay text, for MathJax as for the browser."""

    def tag(name: str, content: str, style: str = "") -> str:
        # JupyterLab typesets dollar signs whatever the class, unless an element splits the pair.
        safe = escape(content).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
        return f'<{name} style="{style}">{safe}</{name}>'

    has_header = len(rows[0]) > 2

    def cell(row: int, column: int, content: str) -> str:
        heading = column == 0 or (has_header and row == 0)
        # Headings may wrap and numbers may not, so that ten columns fit a page of the book.
        wrap = "nowrap" if has_header and not heading else "normal"
        side = "right" if column > 1 else "left"
        style = f"text-align:{side};white-space:{wrap};padding:0.2em 0.4em"
        return tag("th" if heading else "td", content, style)

    body = "".join(
        "<tr>" + "".join(cell(r, c, content) for c, content in enumerate(row)) + "</tr>"
        for r, row in enumerate(rows)
    )
    return (
        '<div class="spikebet-comparison tex2jax_ignore mathjax_ignore">'
        f"<p>{tag('strong', title)}</p>"
        f'<div style="overflow-x:auto" tabindex="0" role="group" aria-label="{escape(title)}">'
        '<table class="dataframe" style="font-size:0.75rem;table-layout:auto">'
        f"<tbody>{body}</tbody></table></div>"
        f"<p>{'<br>'.join(tag('small', note) for note in notes)}</p></div>"
    )
