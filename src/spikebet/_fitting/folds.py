"""Cut a recording into folds: which bins train each fit, and which test it."""

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Epochs
from spikebet._betting.edges import even_edges
from spikebet._fitting import bases
from spikebet._inputs import predictors
from spikebet._inputs.data import Data
from spikebet._inputs.variables import Features, refuse_copies


def _history_basis(seconds: float | None, bin_size: float | None, n_bins: int) -> NDArray | None:
    """The (lag, function) weights that sum up so many seconds of a unit's own past."""
    if seconds is None:
        return None
    seconds = check.one_positive(seconds, "history")
    if bin_size is None:
        raise ValueError("history is in seconds, so it needs bin_size, also in seconds.")
    if not 0.5 < seconds / bin_size < n_bins - 0.5:
        raise ValueError(
            f"history={seconds:g} s must be at least one bin, {bin_size:g} s, and shorter than the "
            f"longest trial or epoch, {n_bins * bin_size:g} s."
        )
    return bases.raised_cosines(round(seconds / bin_size))


def _with_known_past(counts: NDArray, starts: NDArray, n_lags: int) -> NDArray:
    """The counts, with NaN wherever any of the unit's last ``n_lags`` bins is unknown."""
    past = np.hstack([bases.past(own, starts, np.ones((n_lags, 1))) for own in counts.T])
    return np.where(np.isnan(past), np.nan, counts)


def _usable_bins(data: Data, counts: NDArray, tables: list[Features]) -> NDArray:
    usable = ~np.isnan(counts).all(axis=1)
    for table in tables:
        usable &= predictors.complete(table.values)
        refuse_copies(table, data)
    return np.flatnonzero(usable)


def _edges(bins: NDArray, starts: NDArray, n_bins: int, n_parts: int) -> NDArray:
    """Cut ``n_bins`` into parts with about equally many of these ``bins``, sparing trials."""
    if len(bins) < n_parts:
        raise ValueError(
            f"Only {len(bins)} bins have a count and all their features, which is too few to cut "
            f"into {n_parts} parts. Look for a feature that is missing throughout, or lower folds."
        )
    lengths = np.diff(bins.searchsorted(starts), append=len(bins))
    cuts = even_edges(lengths, n_parts, longest_whole=1 / n_parts)[1:-1]
    trial_start = starts[starts.searchsorted(bins[cuts], side="right") - 1]
    return np.concatenate([[0], np.maximum(bins[cuts - 1] + 1, trial_start), [n_bins]])


def _mean(counts: NDArray) -> NDArray:
    """Each unit's mean count; 0 if it has none."""
    return np.nansum(counts, axis=0) / np.maximum(np.count_nonzero(counts >= 0, axis=0), 1)


class Folds:
    """A recording cut into folds. Every side is fitted and tested on the same bins.

    Those are the bins in which all of the ``tables`` are complete, and the unit's past is known.
    ``splits`` has each fold's training and test bins. ``constants`` is each unit's mean count in
    each fold's training bins, and ``tested`` says whether it takes part in that fold.
    """

    def __init__(
        self,
        data: Data,
        tables: list[Features],
        *,
        folds: int,
        forward: bool,
        family: str,
        history: float | None,
        bin_size: float | None,
        epochs: Epochs,
    ) -> None:
        self.data, self.forward, self.family, self.history = data, forward, family, history
        self.n_folds = check.whole(folds, "folds", 1 if forward else 2)
        self.bin_size, self.starts = data.bin_size(bin_size), data.starts(epochs)
        longest = np.diff(self.starts, append=data.n_rounds).max()
        self.basis = _history_basis(history, self.bin_size, longest)
        self.counts = data.whole()
        if self.basis is not None:
            self.counts = _with_known_past(self.counts, self.starts, len(self.basis))
        bins = _usable_bins(data, self.counts, tables)
        first_tested = 1 if forward else 0
        self.edges = _edges(bins, self.starts, data.n_rounds, first_tested + self.n_folds)
        part = self.edges.searchsorted(bins, side="right") - 1
        self.splits = [
            (bins[part < k if forward else part != k], bins[part == k])
            for k in range(first_tested, first_tested + self.n_folds)
        ]
        # A unit is tested in a fold only if its counts varied in training.
        self.constants = np.array([_mean(self.counts[train]) for train, _ in self.splits])
        self.tested = (self.constants > 0) & ((self.constants < 1) | (family == "poisson"))
        if not self.tested.any():
            raise ValueError("Nothing can be tested: no unit fired in any fold's training bins.")
