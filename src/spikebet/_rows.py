"""Arithmetic down the rounds of a (round, unit) array. NumPy is slow along short rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spikebet._arrays import Floats

SMALL = 8192  # values in an array too small to be worth a short cut
_LONG_ROW = 256  # values


def flat(values: NDArray) -> NDArray:
    """A flat view in the order of memory, which is the same for all of a chunk's arrays."""
    return values.ravel(order="K")


def combine(ufunc: np.ufunc, values: NDArray, rows: NDArray, out: NDArray) -> NDArray:
    """``ufunc(values, rows)``, where ``rows`` repeats down the rounds if it is the shorter."""
    by_unit = values.flags.f_contiguous
    quick = by_unit or rows.size == 1 or values.size < SMALL
    if len(rows) == len(values) or (len(rows) == 1 and quick):
        return ufunc(values, rows, out=out)
    run = len(rows) if by_unit else rows.size  # the values that NumPy takes in one loop
    if run < _LONG_ROW:
        rows = rows[None].repeat(-(-_LONG_ROW // run), axis=0).reshape(-1, rows.shape[1])
    rows = np.asfortranarray(rows) if by_unit else rows
    rest, folded = len(values) % len(rows), (-1, *rows.shape)
    whole = len(values) - rest
    with np.errstate():  # which puts the buffer's size back
        np.setbufsize(_LONG_ROW)  # a run that is shorter than the buffer is copied into it
        ufunc(values[:whole].reshape(folded), rows, out=out[:whole].reshape(folded))
    if rest:
        ufunc(values[whole:], rows[:rest], out=out[whole:])
    return out


def sum_rounds(values: NDArray) -> NDArray:
    """Each unit's sum, in the type of the values."""
    fold = min(2 * _LONG_ROW // values.shape[1], len(values))
    if values.flags.f_contiguous or values.size < SMALL or fold < 2:
        return values.sum(0, values.dtype)
    rest = len(values) % fold
    sums = values[rest:].reshape(-1, fold, values.shape[1]).sum(0, values.dtype)
    sums[:rest] += values[:rest]
    return sums.sum(axis=0)


def piece_summer(cuts: NDArray[np.intp], like: NDArray) -> Callable[[NDArray], Floats]:
    """A function that sums an array from each cut to the next."""
    if like.flags.f_contiguous:
        return lambda values: np.add.reduceat(values, cuts, dtype=float)
    return run_matrix(cuts, len(like)).dot  # twice as quick


def run_matrix(cuts: NDArray[np.intp], n: int) -> csr_array:
    """A matrix with a run of ones from each cut to the next, and from the last to ``n``."""
    return csr_array((np.ones(n), np.arange(n), np.append(cuts, n)), shape=(len(cuts), n))
