"""Which of many units does the model predict better?"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import DataFrame
from spikebet._inputs.formulas import by_label
from spikebet.result import Comparison
from spikebet.validation import HeldOut

_METHODS = {"positive": "bh", "any": "by"}
ESTIMATE = ["bits_per_bin", "bits_per_trial", "interval_low", "interval_high", "bits_per_spike"]


@by_label()
def adjust_p_values(p_values: ArrayLike, *, dependence: str = "positive") -> NDArray[np.float64]:
    r"""Adjust :math:`K` p-values so that keeping those up to a level bounds the false discoveries.

    .. math:: \tilde p_{(k)} = \min_{j \ge k} \, \min(1, \, c K p_{(j)} / j)

    Parameters
    ----------
    p_values
        One for each test. A NaN stays NaN but counts in :math:`K`, because the test was tried.
    dependence : {"positive", "any"}
        ``"positive"`` is Benjamini and Hochberg's rule, :math:`c = 1`, for tests that are
        independent or positively dependent. ``"any"`` is Benjamini and Yekutieli's,
        :math:`c = 1 + 1/2 + \dots + 1/K`.

    Examples
    --------
    >>> adjust_p_values([0.001, 0.01, np.nan])
    array([0.003, 0.015,   nan])
    """
    from scipy.stats import false_discovery_control

    check.choice(dependence, "dependence", *_METHODS)
    values = np.atleast_1d(p_values)
    if values.ndim != 1:
        raise ValueError(f"p_values needs one value a test, but has shape {values.shape}")
    if ((values < 0) | (values > 1)).any():
        raise ValueError("p_values must lie between 0 and 1")
    missing = np.isnan(values)
    adjusted = false_discovery_control(np.where(missing, 1.0, values), method=_METHODS[dependence])
    return np.where(missing, np.nan, adjusted)


def discoveries(result: Comparison | HeldOut, *, alpha: float | None = None) -> DataFrame:
    """Find the units that the model predicts better, with false discoveries controlled.

    The block bets' wealths go through :func:`~spikebet.evalues.e_bh` at ``alpha / 2``, so every
    unit on the list also has the verdict ``"model"``. The bound holds however the units depend on
    one another, when each unit's bet meets its conditions.

    Parameters
    ----------
    result
        From :func:`~spikebet.compare` or :func:`~spikebet.cross_validate`, on every unit tried.
    alpha
        The false discovery rate; by default the result's own level.

    Returns
    -------
    pandas.DataFrame
        A row for each unit: ``discovered``, ``p_adjusted`` (the smallest ``alpha`` that lists it),
        the unit's own figures, and the result's ``caveat`` if it has one.

    Examples
    --------
    >>> from spikebet import Poisson, compare, simulate
    >>> mean = 0.5 + 0.4 * np.sin(np.arange(4000))[:, None] * [1, 1]
    >>> counts = simulate.spikes(np.where([True, False], mean, 0.5), rng=0)
    >>> result = compare(counts, Poisson(mean), Poisson(0.5), bin_size=0.05)
    >>> discoveries(result)["discovered"].tolist()
    [True, False]
    """
    result = result.result if isinstance(result, HeldOut) else result
    if not isinstance(result, Comparison):
        raise TypeError("discoveries takes the result of compare; for p-values use adjust_p_values")
    alpha = result.alpha if alpha is None else check.alpha(alpha)
    table = result.to_frame().filter(["p_value", *ESTIMATE, "verdict", "reason"])
    # The p-values are 2 / wealth, and on those Benjamini and Hochberg's rule is e-BH at alpha / 2.
    table.insert(0, "p_adjusted", adjust_p_values(result.p_value))
    table.insert(0, "discovered", result.bet.discovered(alpha))
    return table.assign(caveat=result.caveat) if result.caveat else table
