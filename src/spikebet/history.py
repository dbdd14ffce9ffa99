"""Forecasts from the past alone: a neuron's own spikes, and the stimulus that drives it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Labelled
from spikebet._fitting import bases
from spikebet._inputs import predictors, relabel
from spikebet._inputs.data import Data
from spikebet.models import FittedGLM, fit_glm

RUNGS = ("constant", "history", "history and stimulus")


def lag_basis(window: int, *, n_basis: int = 8, spacing: str = "log") -> NDArray:
    """Raised cosines over lags 1 to ``window``, as a (lag, function) array, the same as nemos's.

    ``spacing="log"`` is finest at short lags, and ``"linear"`` is even. A window of no more than
    ``n_basis`` bins gets one function for each lag.

    Examples
    --------
    >>> lag_basis(20).shape, lag_basis(3).shape
    ((20, 8), (3, 3))
    """
    window, n_basis = check.whole(window, "window"), check.whole(n_basis, "n_basis", 2)
    check.choice(spacing, "spacing", "log", "linear")
    return bases.raised_cosines(window, n_basis, log_spaced=spacing == "log")


def past_features(signal: ArrayLike, basis: ArrayLike) -> Labelled:
    r"""Summarise the bins before each bin, and never the bin itself.

    .. math:: z_{t,k} = \sum_{j \ge 1} \phi_k(j) \, s_{t - j}

    A row is NaN if its window holds a NaN, or begins before the data or before an epoch that
    timestamps mark. In a plain array put a NaN bin between trials, so that no window spans two.

    Parameters
    ----------
    signal : (time,) or (time, unit) array
        Several columns give the features of one after another. With a population's counts, these
        are coupling features.
    basis : (lag, function) array
        From :func:`lag_basis`.

    Examples
    --------
    >>> past_features([1, 0, 0, 0], np.eye(2))
    array([[nan, nan],
           [nan, nan],
           [ 0.,  1.],
           [ 0.,  0.]])
    """
    data, lags = predictors.read(signal, "signal"), predictors.read(basis, "basis").whole()
    starts = data.starts()
    each = [bases.past(column, starts, lags) for column in data.whole().T]
    return relabel.by_row(data, np.hstack(each), dim="feature")


def _read(counts: ArrayLike, stimulus: ArrayLike, family: str) -> tuple[Data, NDArray, NDArray]:
    data = predictors.counts_to_fit(counts, family)
    drive = predictors.read(stimulus, "stimulus", data)
    return data, predictors.one_column(data), predictors.one_column(drive)


def _designs(
    counts: NDArray,
    stimulus: NDArray,
    starts: NDArray,
    history_basis: NDArray,
    stimulus_basis: NDArray,
) -> list[NDArray]:
    """Each rung's features. All miss the same bins, so that the rungs' gains add up."""
    both = np.hstack(
        [bases.past(counts, starts, history_basis), bases.past(stimulus, starts, stimulus_basis)]
    )
    both[~predictors.complete(both)] = np.nan
    return [0 * both[:, :1], both[:, : history_basis.shape[1]], both]


@dataclass(frozen=True, eq=False)
class Ladder:
    """The result of :func:`fit_ladder`.

    Attributes
    ----------
    models : dict
        A fitted GLM for ``"constant"``, ``"history"`` and ``"history and stimulus"``.
    history_basis, stimulus_basis : (lag, function) arrays
        The second is divided by the stimulus's standard deviation in training.
    """

    models: dict[str, FittedGLM]
    history_basis: NDArray
    stimulus_basis: NDArray

    def predict(self, counts: ArrayLike, stimulus: ArrayLike) -> dict[str, Labelled]:
        """Each rung's forecast for every bin, from earlier bins only; NaN until the windows fill.

        Pass the whole recording, and pick out the test bins afterwards.
        """
        data, own, drive = _read(counts, stimulus, self.models["constant"].family)
        designs = _designs(own, drive, data.starts(), self.history_basis, self.stimulus_basis)
        forecasts = {
            rung: self.models[rung].predict(x) for rung, x in zip(RUNGS, designs, strict=True)
        }
        return {rung: relabel.by_row(data, mean) for rung, mean in forecasts.items()}

    def history_filter(self, rung: str = "history and stimulus") -> NDArray:
        """What a spike adds to the log-odds (the log-mean, if Poisson) at lags 1, 2, ..."""
        return self.history_basis @ self.models[rung].coef[: self.history_basis.shape[1]]

    def stimulus_filter(self) -> NDArray:
        """What one unit of stimulus adds to the same, at lags 1, 2, ..."""
        return self.stimulus_basis @ self.models[RUNGS[-1]].coef[self.history_basis.shape[1] :]


def fit_ladder(
    counts: ArrayLike,
    stimulus: ArrayLike,
    train: ArrayLike,
    *,
    history_window: int = 20,
    stimulus_window: int = 20,
    n_basis: int = 10,
    ridge: float = 0.1,
    family: str = "bernoulli",
) -> Ladder:
    r"""Fit three nested GLMs: a constant, then spike history, then the stimulus too.

    .. math::

        \operatorname{logit} q_t = c + \sum_{j \ge 1} h_j \, x_{t - j}
        + \sum_{j \ge 1} k_j \, s_{t - j}

    Parameters
    ----------
    counts, stimulus : (time,) arrays
        The whole recording of one neuron, in time order.
    train : array of int
        The bins to fit, as from :func:`spikebet.split`.
    history_window, stimulus_window : int
        How many bins each filter looks back.
    n_basis : int
        Functions in each filter.
    ridge : float
        As in :func:`spikebet.fit_glm`. It keeps a chance for an interval shorter than any in
        training, on which maximum likelihood would lose everything.
    family : {"bernoulli", "poisson"}
        Bernoulli suits bins shorter than the refractory period, which hold one spike at most.
        Score the forecasts with the same family.

    Examples
    --------
    >>> from spikebet.datasets import grasshopper
    >>> receptor = grasshopper()
    >>> ladder = fit_ladder(receptor.counts, receptor.stimulus, np.arange(5000))
    >>> list(ladder.predict(receptor.counts, receptor.stimulus))
    ['constant', 'history', 'history and stimulus']
    """
    data, counts, stimulus = _read(counts, stimulus, family)
    train = check.bins(train, "train", len(counts))
    if max(history_window, stimulus_window) >= len(counts):
        raise ValueError(f"The windows must be shorter than the recording's {len(counts)} bins.")
    history_basis = lag_basis(history_window, n_basis=n_basis)
    stimulus_basis = lag_basis(stimulus_window, n_basis=n_basis, spacing="linear")
    # The ridge then means the same whatever the stimulus's unit.
    stimulus_basis /= np.nanstd(stimulus[train]) or 1
    designs = _designs(counts, stimulus, data.starts(), history_basis, stimulus_basis)
    models = {
        rung: fit_glm(design[train], counts[train], ridge=ridge, family=family)
        for rung, design in zip(RUNGS, designs, strict=True)
    }
    return Ladder(models, history_basis, stimulus_basis)
