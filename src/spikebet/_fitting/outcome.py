"""Compare two sides' forecasts of the folds, and say how they were made."""

from dataclasses import replace

from numpy.typing import NDArray

from spikebet._fitting.estimators import Estimator
from spikebet._fitting.folds import Folds
from spikebet._inputs import relabel
from spikebet._inputs.contest import Contest
from spikebet._inputs.variables import Features
from spikebet.comparison.tally import play
from spikebet.forecasts import Bernoulli, Poisson
from spikebet.result import Comparison

_KFOLD_CAVEAT = (
    "The forecasts come from k-fold cross-validation, in which later data help to forecast "
    "earlier data, so the guarantee is approximate."
)


def compare_sides(cut: Folds, model: NDArray, baseline: NDArray, alpha: float) -> Comparison:
    """Score two sides' (round, unit) expected counts."""
    kind = Poisson if cut.family == "poisson" else Bernoulli
    ours, theirs = (kind(relabel.as_data(cut.data, mean)) for mean in (model, baseline))
    contest = Contest(cut.data.array, ours, theirs, " ".join(cut.data.roles), cut.bin_size)
    result = play(contest, epochs=cut.starts, alpha=alpha)
    if cut.forward:  # the first part only trains, and its bins were not missing
        return replace(result, dropped=result.dropped - int(cut.edges[1]))
    return replace(result, caveat=_KFOLD_CAVEAT)


def describe_method(
    cut: Folds,
    model: Features,
    baseline: Features | str | None,
    ridge: float | None = None,
    estimator: Estimator | None = None,
) -> str:
    """The opening of the result's sentence."""
    penalty = "a learned penalty" if ridge is None else f"a ridge of {ridge:g}"
    learner = f"a {cut.family.capitalize()} GLM with {penalty}"
    if estimator is not None:
        learner = f"the estimator {type(estimator).__name__}"
    if isinstance(baseline, Features):
        baseline = f"the same on {baseline}"
    elif baseline is None:
        baseline = "the same on no features" if cut.history else "the mean count in training"
    past = f" Both also had the unit's own last {cut.history:g} s." if cut.history else ""
    folds = f"Each of {cut.n_folds} consecutive folds" if cut.n_folds > 1 else "One fold"
    source = "the bins before it" if cut.forward else "all the other folds"
    return (
        f"The model was {learner}, on {model}, and the baseline was {baseline}.{past} "
        f"{folds} was forecast from a fit to {source}."
    )
