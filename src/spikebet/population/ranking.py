"""Which of several models is best?"""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from spikebet._arrays import check
from spikebet._arrays.containers import Array
from spikebet._arrays.types import DataFrame, Epochs, Labelled
from spikebet._betting.chunks import each_chunk
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest, read_classes, refuse_if_nothing_scored
from spikebet._inputs.distributions import ForecastLike
from spikebet._report import tables
from spikebet.categorical import Categorical
from spikebet.comparison import compare
from spikebet.forecasts import LogProbability
from spikebet.population.units import ESTIMATE
from spikebet.result import Comparison


def _on_shared_bins(
    counts: ArrayLike | Array, models: Mapping, baseline: ForecastLike, axes: str | None
) -> Labelled:
    """The counts, with NaN wherever any of the forecasts is missing."""
    shared = np.array(False)
    for name, model in models.items():
        try:
            contest = Contest(counts, model, baseline, axes)
            missing = np.zeros((contest.data.n_rounds, contest.data.n_units), bool)
            for rounds, units, scored in each_chunk(contest, lambda chunk: chunk.scored):
                missing[rounds, units] = ~scored
            refuse_if_nothing_scored(~missing)
        except (TypeError, ValueError) as error:
            raise type(error)(f"with model {name!r}: {error}") from error
        shared = shared | missing
    if not shared.any():
        return counts
    # The array as it was read keeps its labels and timestamps.
    return replace(contest.data.array, mask=np.asarray(relabel.as_data(contest.data, shared)))


def rank(
    counts: ArrayLike,
    models: Mapping[Hashable, ForecastLike],
    baseline: ForecastLike,
    *,
    bin_size: float | None = None,
    alpha: float = 0.05,
    axes: str | None = None,
    epochs: Epochs = None,
) -> DataFrame:
    r"""Rank several models by their gain over one baseline, all on the same bins.

    The best of :math:`M` models has had :math:`M` chances. So each interval and verdict is that of
    :func:`~spikebet.compare` at level :math:`\alpha / M`, and they hold together at :math:`\alpha`.

    Parameters
    ----------
    counts, baseline, bin_size, alpha, axes, epochs
        As for :func:`~spikebet.compare`.
    models
        Forecasts by name. A bin that one of them or the baseline lacks is dropped for all.

    Returns
    -------
    pandas.DataFrame
        A row for each model, best first; for several units, a row for each unit and model.
        ``verdict`` is against the baseline. ``behind_best`` is in bits per bin, and
        ``worse_than_best`` says whether the best model wins a direct comparison, with
        :math:`\alpha` shared among all pairs. Where it is False the order may be luck.

    Examples
    --------
    >>> from spikebet import Poisson, simulate
    >>> mean = 0.5 + 0.4 * np.sin(np.arange(4000))
    >>> models = {"late": Poisson(np.roll(mean, 3)), "true": Poisson(mean)}
    >>> table = rank(simulate.spikes(mean, rng=0), models, Poisson(0.5), bin_size=0.05)
    >>> table["verdict"].to_dict()
    {'true': 'model', 'late': 'baseline'}
    """
    import pandas as pd

    if not isinstance(models, Mapping) or not models:
        raise TypeError("models must be a dict of one or more forecasts: {'name': Poisson(mean)}")
    alpha = check.alpha(alpha)
    outcomes: ArrayLike | Array = counts
    if any(isinstance(side, Categorical) for side in (baseline, *models.values())):
        # Number the classes once, so that names given by one forecast serve in every duel.
        sides = {f"model {name!r}": model for name, model in models.items()}
        outcomes, sides = read_classes(counts, {"baseline": baseline} | sides)
        baseline, models = sides.pop("baseline"), dict(zip(models, sides.values(), strict=True))
    counts = _on_shared_bins(outcomes, models, baseline, axes)
    forecasts, n_models = list(models.values()), len(models)

    def play(model: ForecastLike, opponent: ForecastLike, level: float) -> Comparison:
        return compare(
            counts, model, opponent, bin_size=bin_size, alpha=level, axes=axes, epochs=epochs
        )

    results = [play(model, baseline, alpha / n_models) for model in forecasts]
    gain = np.vstack([result.bits_per_bin for result in results])  # (model, unit)
    if not (gain < np.inf).all():
        # A baseline that ruled out what happened makes every gain infinite: use their own scores.
        own = np.vstack([play(m, LogProbability(0), alpha).bits_per_bin for m in forecasts])
        gain = np.where((gain < np.inf).all(axis=0), gain, own)
    order = np.argsort(-gain, axis=0, kind="stable")
    best, units = order[0], np.arange(gain.shape[1])
    worse = np.zeros(gain.shape, bool)
    for leader in np.unique(best):
        for other in set(range(n_models)) - {leader}:
            duel = play(forecasts[leader], forecasts[other], 2 * alpha / n_models / (n_models - 1))
            worse[other] |= (best == leader) & (duel.verdict == "model")

    table = pd.concat([result.to_frame() for result in results])
    with np.errstate(invalid="ignore"):
        table["behind_best"] = (gain[best, units] - gain).ravel()
    table["worse_than_best"] = worse.ravel()
    order_of_merit = ["verdict", "behind_best", "worse_than_best"]
    table = table.filter([*ESTIMATE, *order_of_merit, "reason", "bins", "trials", "dropped"])
    table.insert(0, "rank", pd.DataFrame(gain).rank(ascending=False, method="min").values.ravel())
    names = tables.index(models, "model").repeat(len(units))
    table = table.astype({"rank": "Int64"}).set_index(names, append=len(units) > 1)
    return table.iloc[(order * len(units) + units).T.ravel()]
