"""Combining e-values: final wealths whose expectation is at most one under a null hypothesis.

What comes out is as valid as what goes in, and answers the same question. Plain wealth is evidence
against the baseline being exactly right; the ``log_e_value`` of a block bet, that the model
predicts better; and that of a rotation game, that the cell is tuned.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp

from spikebet._arrays import check
from spikebet._arrays.containers import as_array, without
from spikebet._arrays.types import Labelled
from spikebet._inputs.formulas import by_label


def average(log_e_values: ArrayLike, *, axis: int = 0) -> Labelled:
    r"""The log of the mean of e-values that are given as logs.

    .. math:: \log \frac{1}{K} \sum_k E_k

    The mean is an e-value however the inputs depend on one another: it is the wealth of a bettor
    who splits one stake between the games. Their product and their maximum need not be.

    Pass log wealths in nats, such as each fold's ``log_ratio``. A NaN makes its average NaN.

    Examples
    --------
    >>> print(f"{average([1000, 998, -5]):.4f}")
    999.0283
    """
    array = as_array(log_e_values, "log_e_values")
    logs = array.floats()
    if logs.ndim == 0 or logs.size == 0:
        raise ValueError("log_e_values must hold one or more values in a list or array")
    return without(array, axis, logsumexp(logs, axis=axis) - np.log(logs.shape[axis]))


@by_label()
def e_bh(e_values: ArrayLike, *, alpha: float = 0.05) -> NDArray[np.bool_]:
    r"""Say which baselines to reject, at a false discovery rate of at most ``alpha``.

    Of :math:`K` e-values it rejects the largest :math:`k`, for the largest :math:`k` with

    .. math:: E_{(k)} \ge \frac{K}{\alpha k}.

    The bound holds under any dependence between them. Pass wealths, not their logs; one that
    overflowed to infinity is fine. A NaN is never rejected, but counts in :math:`K`.

    Examples
    --------
    >>> e_bh([45, 0.5, 100, 25, 70, 3]).tolist()
    [True, False, True, False, True, False]
    """
    alpha = check.alpha(alpha)
    values = np.asarray(e_values)
    if values.ndim != 1:
        raise ValueError(f"e_values needs one value a test, but has shape {values.shape}")
    if (values < 0).any():
        raise ValueError("e_values cannot be negative. If these are logs, take numpy.exp first.")
    largest_first = -np.sort(-values)
    cuts = len(values) / (alpha * np.arange(1, len(values) + 1))
    passed = largest_first[largest_first >= cuts * (1 - 1e-12)]  # rounding must not break a tie
    return values >= passed[-1] if passed.size else np.zeros(len(values), bool)
