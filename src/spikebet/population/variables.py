"""Which variables does each unit encode?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spikebet import style
from spikebet._arrays import check
from spikebet._arrays.types import Axes, DataFrame, Epochs
from spikebet._fitting.folds import Folds
from spikebet._fitting.outcome import compare_sides, describe_method
from spikebet._fitting.sides import predict_folds
from spikebet._inputs import predictors
from spikebet._inputs.data import Data
from spikebet._inputs.variables import read_features
from spikebet._report import tables, words
from spikebet._report.drawing import literal, new_axes
from spikebet.population.units import adjust_p_values
from spikebet.result import Comparison


@dataclass(frozen=True, eq=False, repr=False)
class Contributions:
    """The result of :func:`contributions`. It displays as a table of units by variables.

    Attributes
    ----------
    gain, p_adjusted, discovered : DataFrame
        A row for each unit and a column for each variable: what it adds, in bits per spike; its
        p-value, adjusted for the whole table; and whether that is at most ``alpha``.
    results : dict
        For each variable, the comparison of the full model with the model that lacks it.
    alpha, method
        The false discovery rate, and a sentence on how the forecasts were made.
    """

    gain: DataFrame
    p_adjusted: DataFrame
    discovered: DataFrame
    results: dict[str, Comparison]
    alpha: float
    method: str

    def to_frame(self) -> DataFrame:
        """A row for each variable and unit, with the interval, which is not adjusted."""
        import pandas as pd

        each = {name: result.to_frame() for name, result in self.results.items()}
        table = pd.concat(each, names=["variable"]).filter(regex="^(p_value|bits_per_spike|reason)")
        table.insert(0, "p_adjusted", self.p_adjusted.to_numpy().ravel("F"))
        table.insert(0, "discovered", self.discovered.to_numpy().ravel("F"))
        return table

    def sentence(self) -> str:
        """The result in words, for a paper."""
        found = ", ".join(f"{words.label(k)} in {n}" for k, n in self.discovered.sum().items())
        claim = (
            f"Of {words.count(len(self.gain), 'unit')}, a variable improved the held-out forecasts "
            f"as follows: {found} (a block bet for each of the {self.gain.size} pairs, corrected "
            f"by the e-BH procedure to an approximate false discovery rate of {self.alpha:g})"
        )
        return words.paragraph([self.method, claim, words.SCOPE])

    def plot(self, ax: "Axes | None" = None) -> Axes:
        """Draw the table, with colour for the gains that are discoveries."""
        from matplotlib.colors import LinearSegmentedColormap, to_rgba_array

        (n_units, n_variables), found = self.gain.shape, self.gain.where(self.discovered)
        height = 1.2 + 0.24 * min(n_units, tables.MAX_ROWS)
        ax = new_axes(ax, figsize=(2.6 + 1.1 * n_variables, height))
        shades = to_rgba_array(style.MODEL, np.array([0.25, 1]))
        blues = LinearSegmentedColormap.from_list("", shades)
        image = ax.imshow(found, blues, vmin=0, aspect="auto", interpolation="nearest")
        if self.discovered.any(axis=None):
            ax.figure.colorbar(image, ax=ax, label="bits per spike")
        ax.set_xticks(range(n_variables), map(literal, found.columns))
        ax.set(xlabel="variable", ylabel="unit" if n_units <= tables.MAX_ROWS else "row of unit")
        if n_units <= tables.MAX_ROWS:
            ax.set_yticks(range(n_units), map(literal, found.index))
            for (row, column), text in np.ndenumerate(self._cells()):
                ax.text(column, row, text.strip(), ha="center", va="center", fontsize="small")
        return ax

    def _cells(self) -> DataFrame:
        shown = self.gain.map("{:z.2f}".format, na_action="ignore").fillna("n/a")
        return shown + np.where(self.discovered, "*", " ")

    def _content(self) -> tuple[str, tables.Rows, list[str]]:
        cells = self._cells()[: tables.MAX_ROWS]
        rows = [[*map(words.label, row)] for row in [("unit", *cells), *cells.itertuples()]]
        rest = [f"For all {len(self.gain):,} units see .gain."] * (len(cells) < len(self.gain))
        title = "What each variable adds to the others, in bits per spike (* marks a discovery)"
        return title, rows, [*rest, self.sentence()]

    def __repr__(self) -> str:
        return tables.text(*self._content())

    def _repr_html_(self) -> str:
        return tables.html(*self._content())


def contributions(
    counts: ArrayLike,
    variables: Mapping[str, ArrayLike],
    *,
    folds: int = 5,
    history: float | None = None,
    family: str = "poisson",
    bin_size: float | None = None,
    epochs: Epochs = None,
    axes: str | None = None,
    alpha: float = 0.05,
) -> Contributions:
    """Find what each variable adds to all the others, for each unit, on held-out data.

    A GLM of all the variables is compared with one that lacks each in turn, on the same forward
    folds. The false discovery rate is controlled over the whole table, as in :func:`discoveries`.

    A variable's gain says that it helps to predict, beyond these other variables. That is all:

    - It is not a cause. The variable may stand in for one that you did not measure.
    - No gain is not "not encoded". Two variables that carry the same information each add nothing
      to the other, and a short recording may leave a real gain undecided.
    - The gains are not shares. They need not add up to the full model's, and can be negative.

    Parameters
    ----------
    counts, folds, history, family, bin_size, epochs, axes
        As for :func:`~spikebet.cross_validate`.
    variables : dict
        The features of each variable, by its name.
    alpha : float
        The false discovery rate.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> light, sound = rng.normal(size=(2, 3000))
    >>> counts = rng.poisson(np.exp(np.column_stack([light, sound])))
    >>> contributions(counts, {"light": light, "sound": sound}).discovered.to_numpy()
    array([[ True, False],
           [False,  True]])
    """
    import pandas as pd

    if not isinstance(variables, Mapping):
        raise TypeError("variables must be a dict of features by name, as in {'speed': speed}.")
    alpha = check.alpha(alpha)
    data = Data(counts, "counts", predictors.outcomes_of(family), axes)
    features = read_features(variables, "variables", data)
    cut = Folds(
        data,
        [features],
        folds=folds,
        forward=True,
        family=family,
        history=history,
        bin_size=bin_size,
        epochs=epochs,
    )
    full = predict_folds(cut, features).mean
    results = {
        name: compare_sides(cut, full, predict_folds(cut, features.without(name)).mean, alpha)
        for name in variables
    }
    index = tables.index(data.units.tolist(), "unit")
    gain = pd.DataFrame({name: result.bits_per_spike for name, result in results.items()}, index)
    p_values = np.column_stack([result.p_value for result in results.values()])
    adjusted = adjust_p_values(p_values.ravel()).reshape(p_values.shape)
    adjusted = pd.DataFrame(adjusted, index, gain.columns)
    method = describe_method(cut, features, "the same without the variable in question")
    return Contributions(gain, adjusted, adjusted <= alpha, results, alpha, method)
