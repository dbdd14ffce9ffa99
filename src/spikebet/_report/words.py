"""A comparison in words: the reason for each verdict, and a sentence for a paper."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div

from spikebet._betting.bet import SHARES, STAKES, log_team_wealth

if TYPE_CHECKING:
    from spikebet.result import Comparison

SCOPE = "The claim is about this test, and not about other recordings."
SIDES = ("model", "baseline")
CLAIMS = {
    "model": "the model predicted better than the baseline",
    "baseline": "the baseline predicted better than the model",
    "undecided": "the comparison of model and baseline was undecided",
}
FAR_OFF = 3  # a side that predicts this many times the spikes, or this many times fewer


def number(value: float) -> str:
    """Three significant figures, or all the digits before the point."""
    if np.isnan(value):
        return "n/a"
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:.3g}"


def span(low: float, high: float, show: Callable[[float], str] = number) -> str:
    if np.isnan(low) or np.isnan(high):
        return "n/a"
    return "unbounded" if (low, high) == (-np.inf, np.inf) else f"{show(low)} to {show(high)}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):.10g}% interval"


def label(unit: object) -> str:
    """A label on one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(unit))


def some_labels(units: Sequence | NDArray) -> str:
    return ", ".join(map(label, units[:8])) + f" and {len(units) - 8} more" * (len(units) > 8)


def count(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}" + ("" if n == 1 else "s")


def paragraph(parts: Iterable[str]) -> str:
    """Each part that is not empty, as a sentence."""
    return " ".join(f"{part[0].upper()}{part[1:].removesuffix('.')}." for part in parts if part)


def round_name(result: "Comparison") -> str:
    return "trial" if result.outcomes == "classes" else "bin"


def event_name(result: "Comparison") -> str:
    """A yes-or-no outcome with no clock is no spike, and nor is anything counted by the minute."""
    timeless = result.outcomes == "binary" and result.bin_size is None
    return "event" if timeless or (result.bin_size or 0) >= 60 else "spike"


def gain_unit(result: "Comparison") -> str:
    """What a paper divides the gain by: spikes if there are any, and otherwise rounds."""
    has_spikes = np.any(result.spikes > 0) and event_name(result) == "spike"
    return "spike" if has_spikes else round_name(result)


def amount(result: "Comparison") -> str:
    """How much was scored. Missing bins, such as padding, are no part of it."""
    bins = _up_to(result.bins, round_name(result))
    if result.bin_size and result.outcomes != "classes":
        return f"{number(np.max(result.bins) * result.bin_size)} s, {bins} of {result.bin_size:g} s"
    return bins


def spike_totals(result: "Comparison") -> list[float]:
    """The spikes of all units: observed, predicted by the model, and predicted by the baseline."""
    return [np.sum(x) for x in (result.spikes, result.model_spikes, result.baseline_spikes)]


def _up_to(each_unit: NDArray, noun: str) -> str:
    return "up to " * bool(np.ptp(each_unit)) + count(np.max(each_unit), noun)


@np.errstate(all="ignore")
def _from_rate(result: "Comparison") -> NDArray[np.bool_]:
    """Whether most of each lead comes from the predicted totals, by the split of chapter 5."""
    each = result.by_unit or result
    seen, model, baseline = each.spikes, each.model_spikes, each.baseline_spikes
    nats = kl_div(seen, baseline) - kl_div(seen, model)
    if result.outcomes == "binary":
        silent = [each.bins - ones for ones in (seen, baseline, model)]
        nats = nats + kl_div(silent[0], silent[1]) - kl_div(silent[0], silent[2])
    share = (np.sum(nats) if result.by_unit else nats) / result.log_ratio
    return np.atleast_1d((share > 0.5) & (result.log_ratio != 0))


def _rate_note(result: "Comparison") -> str:
    event = event_name(result)
    return f"of the lead comes from the overall rate, and not from when the {event}s came"


def far_off(result: "Comparison") -> list[str]:
    """Name a side that predicts several times the spikes that came, or a small part of them."""
    each, notes = result.by_unit or result, []
    for side, predicted in zip(SIDES, (each.model_spikes, each.baseline_spikes), strict=True):
        too_many = predicted > FAR_OFF * np.maximum(each.spikes, 1)
        too_few = each.spikes > FAR_OFF * np.maximum(predicted, 1)
        for units, how in ((too_many, f"over {FAR_OFF} times"), (too_few, f"under 1/{FAR_OFF} of")):
            if np.any(units):
                which = f" for unit(s) {some_labels(each.units[units])}" if np.ndim(units) else ""
                notes.append(f"The {side} predicted {how} the {event_name(each)}s that came{which}")
    return notes


class _Standing(NamedTuple):
    """How one unit's comparison ended."""

    verdict: str
    nats: float
    bins: int
    zeros: int  # bins in which a side had ruled out what happened
    first_zero: float
    leader: str
    other: str
    worst: float  # the leader's R
    wins_unforfeited: bool
    blocks: int
    all_even: bool
    from_rate: bool


def _standings(result: "Comparison") -> list[_Standing]:
    bet, behind = result.bet, ~(np.atleast_1d(result.log_ratio) >= 0)
    unforfeited = log_team_wealth(np.where(behind, -bet.gain, bet.gain), worst=0)
    columns = {
        "verdict": result.verdict,
        "nats": result.log_ratio,
        "bins": result.bins,
        "zeros": result.ruled_out,
        "first_zero": result.first_ruled_out,
        "leader": np.where(behind, "baseline", "model"),
        "other": np.where(behind, "model", "baseline"),
        "worst": np.where(behind, bet.worst[1], bet.worst[0]),
        "wins_unforfeited": unforfeited >= np.log(2 / bet.alpha),
        "blocks": np.count_nonzero(bet.bins, axis=0),
        "all_even": ~bet.gain.any(axis=0),
        "from_rate": _from_rate(result),
    }
    rows = zip(*(np.atleast_1d(columns[field]) for field in _Standing._fields), strict=True)
    return [_Standing(*row) for row in rows]


def _cure_for_zero(result: "Comparison") -> str:
    if result.outcomes == "counts":
        return "a mean above zero everywhere, and no ceiling on the count"
    brier = ", or bet on the Brier score with verdict.block_bet, which allows a forecast of zero"
    return "a probability above zero everywhere" + brier * (result.outcomes != "numbers")


def _finding(unit: _Standing, result: "Comparison") -> list[str]:
    """Why the verdict is what it is, and for an undecided unit what would help."""
    goal, noun = 2 / result.alpha, round_name(result)
    needed = int(np.ceil(np.log2(goal)))
    if not unit.bins:
        return [f"no {noun}s were scored"]
    if unit.verdict != "undecided":
        return [f"the {unit.verdict}'s block bet reached a wealth of {goal:g}"]
    if unit.zeros:
        cure = f"No verdict can rest on that alone: give each forecast {_cure_for_zero(result)}"
        return [*_ruin(unit, noun), cure]
    if unit.worst == np.inf:
        return [
            f"the {unit.leader} rules out what the {unit.other} allows, and no data can show that "
            f"a thing is impossible; give it {_cure_for_zero(result)}"
        ]
    if unit.blocks < needed:
        return [
            f"there are too few blocks: a bet can at most double in each, so it takes {needed} "
            f"to reach {goal:g}; score more {noun}s"
        ]
    if unit.all_even:
        return ["the two forecasts scored the same in every block"]
    if unit.wins_unforfeited:
        event = f"One {noun} that went against it in every unit" if result.by_unit else "One event"
        return [
            f"the {unit.leader} leads, but is so sure of itself that one event could have ruined "
            "its bolder bettors; a less extreme forecast or a longer test would help",
            f"{event} could have cost it {number(unit.worst)} nats, which forfeits "
            f"{SHARES[STAKES * unit.worst > 1].sum():.0%} of its stake",
        ]
    return [f"neither side's bet reached a wealth of {goal:g}; a longer test may decide"]


def _ruin(unit: _Standing, noun: str) -> list[str]:
    who = "both forecasts" if np.isnan(unit.nats) else f"the {unit.other}"
    return [
        f"{who} gave probability zero to something that happened",
        f"That was in {count(unit.zeros, noun)}, first in round {unit.first_zero:,.0f}",
    ]


def _particulars(unit: _Standing, result: "Comparison") -> list[str]:
    """What else a reader needs, so as not to misread the finding."""
    parts = []
    if unit.zeros and unit.verdict != "undecided":
        who, when = _ruin(unit, round_name(result))
        effect = (
            "The bet counts such a block as one doubling, so the verdict stands; for a finite "
            f"gain, give the {unit.other} {_cure_for_zero(result)}"
        )
        if unit.verdict == unit.other or np.isnan(unit.nats):
            effect = (
                f"The {unit.verdict} did so in the unfinished block, and will lose its bet there"
            )
        parts += [who.capitalize(), when, effect]
    if result.by_unit and (unit.zeros or unit.worst == np.inf):
        each = result.by_unit
        infinite = (each.bet.worst[SIDES.index(unit.leader)] == np.inf) | (each.ruled_out > 0)
        parts.append(f"The zero was given in unit(s) {some_labels(each.bet.units[infinite])}")
    if unit.from_rate and not unit.zeros:
        parts.append(f"Most {_rate_note(result)}")
    return parts


def reasons(result: "Comparison") -> list[list[str]]:
    """For each unit: the finding, which units can share, and then any particulars."""
    return [_finding(unit, result) + _particulars(unit, result) for unit in _standings(result)]


def _gain(result: "Comparison") -> str:
    """One unit's gain with its interval, and the bet behind them."""
    per_round = f"{number(result.bits_per_bin)} bits per {round_name(result)}"
    bet = f"a bet on {count(int(np.count_nonzero(result.bet.bins)), 'block')}"
    if result.verdict == "model":
        bet += f", p = {result.p_value:.2g}"
    if not np.isfinite(result.log_ratio):
        return f" ({bet})"
    gain, interval = per_round, result.interval
    if gain_unit(result) == "spike":
        gain, bet = f"{number(result.bits_per_spike)} bits per spike", f"{per_round}; {bet}"
        interval = result.bits_per_spike_interval
    return f": the model's gain was {gain} ({level(result.alpha)} {span(*interval)}; {bet})"


def _one_unit(result: "Comparison") -> list[str]:
    claim = CLAIMS[result.verdict] + _gain(result)
    finding, *particulars = reasons(result)[0]
    parts = [claim, finding if result.verdict == "undecided" else "", *particulars]
    if result.by_unit:
        parts[0] = f"with {count(np.size(result.by_unit.bins), 'unit')} pooled, {claim}"
        parts.append("The gain is the total over units, and a few of them may carry it")
    return parts


def _many_units(result: "Comparison") -> list[str]:
    verdict, per = result.verdict, gain_unit(result)
    model, baseline, undecided = (np.sum(verdict == v) for v in CLAIMS)
    parts = [
        f"{CLAIMS['model']} for {model} of {len(verdict)} units and worse for {baseline}, with "
        f"{undecided} undecided (a block bet for each unit at alpha = {result.alpha:g})"
    ]
    if model:
        parts.append(
            f"Of the model's wins, {result.bet.discovered(result.alpha).sum()} remained after "
            f"correction for the {len(verdict)} units (e-BH, false discovery rate {result.alpha:g})"
        )
    gains = result.bits_per_spike if per == "spike" else result.bits_per_bin
    if (gains := gains[np.isfinite(gains)]).size:
        median = f"{number(np.median(gains))} bits per {per}"
        parts.append(f"The median gain over {count(gains.size, 'unit')} was {median}")
    for side in SIDES:
        if wins := np.sum(_from_rate(result) & (verdict == side)):
            parts.append(f"In {wins} of the {side}'s wins, most {_rate_note(result)}")
    return parts


def _totals(result: "Comparison") -> list[str]:
    seen, model, baseline = spike_totals(result)
    came = f"The test held {count(seen, event_name(result))}" + " in all" * np.ndim(result.bins)
    predicted = f"; the model predicted {number(model)} and the baseline {number(baseline)}"
    return [came + predicted * bool(np.isfinite(model + baseline))] if np.isfinite(seen) else []


def limits(result: "Comparison") -> list[str]:
    """All that qualifies the verdict."""
    notes = []
    if (waiting := result.bins - result.bet.bins.sum(axis=0)).any():
        notes.append(
            f"An unfinished block ({_up_to(waiting, round_name(result))}) counts in the gain, but "
            "not yet in the verdict or the interval"
        )
    if not result.exact:
        notes.append(
            "The level is approximate, since the bet can be misled by gains that are strongly "
            "skewed, as by rare bursts or lapses"
        )
    return [*notes, SCOPE, result.caveat]


def sentence(result: "Comparison") -> str:
    claim, *more = _many_units(result) if np.ndim(result.bins) else _one_unit(result)
    size = amount(result)
    if np.any(result.dropped):
        size += f"; {_up_to(result.dropped, round_name(result))} dropped as missing"
    findings = [f"On held-out data ({size}), {claim}", *more, *_totals(result), *far_off(result)]
    return paragraph([result.method, *findings, *limits(result)])
