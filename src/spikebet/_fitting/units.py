"""Fit many units. Start at :func:`fit_units`, at the foot of this file.

Units that were recorded in the same bins form a *group*, and share one ``Design``. A group is
solved a *batch* at a time, since each unit needs a Hessian of its own.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikebet._fitting import newton, penalty
from spikebet._fitting.design import Design, chunks
from spikebet._inputs.variables import Variable, column_names

if TYPE_CHECKING:
    from tqdm import tqdm

_LONG = 2e9  # bins x units x features: some seconds of fitting

Reader = Callable[[NDArray], NDArray]  # from the numbers of some bins to their rows of features


class Weights(NamedTuple):
    """Units' fits. The last axis of each array is the unit."""

    coef: NDArray  # (feature, unit)
    intercept: NDArray  # infinite for a unit that never varied, and NaN for one with no bin
    penalty: NDArray  # (variable, unit)
    # The rest is a glm.Reach, which keeps the forecasts of a learned penalty on known ground.
    low: NDArray
    high: NDArray
    drives: NDArray
    mean: NDArray
    share: NDArray


def progress_bar(total: int, unit: str, work: float) -> "tqdm":
    """A bar on stderr that appears after two seconds.

    Outside a terminal it also needs much ``work``, or a busy machine would write one into the
    saved output of a small fit.
    """
    from tqdm import tqdm

    disable = False if work > _LONG else None
    return tqdm(
        desc="Fitting", total=total, unit=unit, delay=2, miniters=0, leave=False, disable=disable
    )


def alike(table: NDArray) -> list[NDArray]:
    """Group the units whose columns of ``table`` are the same, since they can share their work."""
    if (table == table[:, :1]).all():
        return [np.arange(table.shape[1])]
    groups: dict[bytes, list[int]] = {}
    for unit, column in enumerate(table.T):
        groups.setdefault(column.tobytes(), []).append(unit)
    return [np.array(units) for units in groups.values()]


def _design(read: Reader, names: list, rows: NDArray, ridge: float | None) -> Design:
    z = np.ones((1 + len(names), len(rows)))
    for bins in chunks(len(rows), len(z)):
        z[1:, bins] = read(rows[bins]).T
    design = Design(z, ridge)
    # Far from zero, t and t**2 are nearly one feature. The curve between them needs huge
    # coefficients, which a learned penalty may never reach, and further out it is lost to rounding.
    far = np.abs(design.centre) > (10 if ridge is None else 1000) * design.span
    if far.any() and len(rows) > len(z) and (lost := far & (design.unexplained() < 1e-3)).any():
        k = int(lost.argmax())
        raise ValueError(
            f"features: column {names[k]!r} runs only from {design.low[k]:.12g} to "
            f"{design.high[k]:.12g} and is nearly a combination of the others, so the fit would "
            "lose what sets it apart. Subtract the offset before taking powers, as in t - t[0]."
        )
    return design


def _groups(seen: NDArray, ridge: float | None) -> Iterator[tuple[NDArray, NDArray]]:
    """Each group's units, and which bins its design covers. ``seen`` is (bin, unit).

    Under a fixed penalty, units with scattered gaps of their own can share the design of all the
    bins. A learned penalty scales the features by their range in the unit's own bins.
    """
    groups = alike(seen)
    if len(groups) > 2 and ridge:
        if (shared := seen.mean(axis=0) > 0.5).any():
            yield np.flatnonzero(shared), np.ones(len(seen), bool)
        groups = [group for group in groups if not shared[group[0]]]
    yield from ((group, seen[:, group[0]]) for group in groups if seen[:, group[0]].any())


def _batches(units: NDArray, design: Design) -> Iterator[NDArray]:
    at_once = int(np.clip(2**21 // len(design.z) ** 2, 1, 128))
    return (units[first : first + at_once] for first in range(0, len(units), at_once))


def _part(table: NDArray, rows: NDArray, units: NDArray) -> NDArray:
    """Some rows and units of a (bin, unit) table, copied only if they are not the whole."""
    table = table if len(units) == table.shape[1] else table[:, units]
    return table if rows.all() else table[rows]


def _refuse_failures(converged: NDArray, infinite: NDArray, units: list) -> None:
    if infinite.any():
        raise ValueError(
            f"With ridge=0 the likelihood of unit {units[int(infinite.argmax())]!r} has its peak "
            "at infinity: the features pick out bins in which it never fired (or always did), and "
            "the fit would rule out anything else there. Leave ridge out."
        )
    if not converged.all():
        label = units[int(converged.argmin())]
        raise RuntimeError(f"The fit of unit {label!r} did not converge. Use fewer features.")


def _unsolved(
    counts: NDArray, seen: NDArray, widths: list[int], ridge: float | None, family: str
) -> Weights:
    """The fits before any is solved. They stay so for the units whose counts never vary."""
    spikes, n_bins = np.ones(len(counts)) @ counts, np.count_nonzero(seen, axis=0)
    # For yes and no, the rarer answer is the event, so that it does not matter which is called 1.
    events = spikes if family == "poisson" else np.minimum(spikes, n_bins - spikes)
    coef, low, high = np.zeros((3, sum(widths), len(spikes)))
    intercept = np.select([n_bins == 0, spikes == 0, events == 0], [np.nan, -np.inf, np.inf], 0.0)
    penalties = np.full((len(widths), len(spikes)), np.nan if ridge is None else ridge)
    drives = np.repeat([[-np.inf], [np.inf]], len(spikes), axis=1)
    mean = spikes / np.maximum(n_bins, 1)
    return Weights(coef, intercept, penalties, low, high, drives, mean, 1 / (events + 1))


def _loss(design: Design, counts: NDArray, seen: NDArray, family: str) -> newton.Loss:
    """The loss of a batch, from its (bin, unit) counts and which of them were seen."""
    penalties = np.broadcast_to(design.penalty, (counts.shape[1], *design.penalty.shape))
    gaps = None if seen.all() else np.ascontiguousarray(seen.T)
    return newton.Loss(design.z, design.one, (design.z @ counts).T, penalties, family, gaps)


def _note_ranges(fit: Weights, units: NDArray, design: Design, coef: NDArray) -> None:
    """Record how far each feature, and each unit's drive, ranged in training."""
    drive = coef @ design.z
    fit.drives[:, units] = drive.min(axis=1), drive.max(axis=1)
    fit.low[:, units], fit.high[:, units] = design.low[:, None], design.high[:, None]


@np.errstate(all="ignore")  # a step that overflows is refused, and shortened
def fit_units(
    read: Reader,
    variables: Mapping[str, Variable],
    counts: NDArray,
    bins: NDArray,
    labels: NDArray,
    ridge: float | None,
    family: str,
) -> Weights:
    """Fit each column of ``counts`` on those ``bins`` in which it is not NaN."""
    counts = counts if len(bins) == len(counts) else counts[bins]
    seen, names = ~np.isnan(counts), column_names(variables)
    counts = counts if seen.all() else np.fmax(counts, 0)
    widths = [variable.width for variable in variables.values()]
    fit = _unsolved(counts, seen, widths, ridge, family)
    varies = np.isfinite(fit.intercept)
    with progress_bar(varies.sum(), "unit", seen.size * (len(names) + 10)) as bar:
        for group, rows in _groups(seen, ridge):
            design = _design(read, names, bins[rows], ridge)
            for units in _batches(group[varies[group]], design):
                y = _part(counts, rows, units)
                loss = _loss(design, y, _part(seen, rows, units), family)
                if ridge is None:
                    learned, loss, start = penalty.learn(design, loss, y, widths)
                else:
                    start = newton.approach(design, loss)
                coef, converged, infinite = newton.finish(loss, *start)
                _refuse_failures(converged, infinite, labels[units].tolist())
                fit.coef[:, units], fit.intercept[units] = design.in_user_units(coef)
                if ridge is None:
                    fit.penalty[:, units] = learned.T
                    _note_ranges(fit, units, design, coef)
                bar.update(len(units))
    return fit
