"""Fit a GLM to many units at once, by damped Newton steps.

A bin's *drive* is its features times the coefficients. For both families a unit's loss, its
penalised negative log-likelihood, is

    sum over bins of cumulant(drive)  -  coef . moments  +  coef . penalty . coef / 2

where ``moments`` is the sum over bins of count times features. The cumulant's first derivative is
the expected count, and its second the variance. So the counts are read once, and each step after
that is a pass over the features in which one matrix product serves every unit.

A fit is :func:`approach` and then :func:`finish`. Both take their steps with :func:`descend`, and
:class:`Loss` makes the passes. Coefficients are (unit, axis) throughout.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from spikebet._fitting.design import Design, chunks

CLOSE = 0.1  # nats: a peak is near when a step promises less than this
_MOST_STEPS = 200
_SILENCE = -300.0  # a drive whose expected count is as good as 0
_THINNING = 8  # the rough fit visits one bin in this many

Slope = tuple[NDArray, NDArray]  # each unit's loss, and its gradient
Start = tuple[NDArray, NDArray, Slope]  # coefficients, inverse Hessians, and the loss there


def inverse_link(drive: NDArray, family: str) -> NDArray:
    """The expected count."""
    return np.exp(drive) if family == "poisson" else 1 / (1 + np.exp(-drive))


def variance(mean: NDArray, family: str) -> NDArray:
    """The variance of a count with this mean."""
    return mean if family == "poisson" else mean * (1 - mean)


@dataclass(frozen=True)
class Loss:
    """The loss of some units. Each bin of ``z`` stands for ``weight`` bins of the data.

    ``penalty`` is (unit, axis, axis). ``seen`` is (unit, bin), or None if no count is missing.
    """

    z: NDArray
    one: NDArray
    moments: NDArray
    penalty: NDArray
    family: str
    seen: NDArray | None
    weight: float = 1

    def of(self, units: NDArray) -> "Loss":
        seen = None if self.seen is None else self.seen[units]
        return replace(self, moments=self.moments[units], penalty=self.penalty[units], seen=seen)

    def drives(self, coef: NDArray, width: int = 1) -> Iterator[tuple[NDArray, NDArray]]:
        """Each chunk of ``z``, with its (unit, bin) drives."""
        for bins in chunks(self.z.shape[1], max(width, *coef.shape)):
            drive = coef @ self.z[:, bins]
            if self.seen is not None:  # a bin that is expected to hold nothing adds no loss
                drive = np.where(self.seen[:, bins], drive, _SILENCE)
            yield self.z[:, bins], drive

    def at(self, coef: NDArray) -> Slope:
        """Each unit's loss, and its gradient."""
        cumulant, expected = np.zeros(len(coef)), np.zeros(coef.shape)
        for z, drive in self.drives(coef):
            mean = inverse_link(drive, self.family)
            expected += mean @ z.T
            if self.family == "bernoulli":  # log(1 + exp(drive)), with no overflow
                cumulant += (np.maximum(drive, 0) - np.log(np.maximum(mean, 1 - mean))).sum(axis=1)
        if self.family == "poisson":  # the cumulant is the mean
            cumulant = expected @ self.one
        pull = times(self.penalty, coef)
        loss = self.weight * cumulant + np.vecdot(coef, pull / 2 - self.moments)
        return loss, self.weight * expected + pull - self.moments

    def hessians(self, coef: NDArray, precision: type) -> NDArray:
        """The data's curvature: the sum over bins of the variance times each pair of features."""
        n_units, n_axes = coef.shape
        i, j = np.triu_indices(n_axes)
        share_pairs = n_axes < min(2 * n_units, 100)  # else forming them costs more than it saves
        upper, hessians = np.zeros((n_units, len(i))), np.zeros((n_units, n_axes, n_axes))
        for z, drive in self.drives(coef, len(i) // 2 if share_pairs else 1):
            weights = variance(inverse_link(drive, self.family), self.family) + 1e-20  # never 0
            z, weights = z.astype(precision), weights.astype(precision)
            if share_pairs:
                pairs: NDArray = np.empty((len(i), z.shape[1]), precision)
                for axis, first in enumerate(np.flatnonzero(i == j)):
                    np.multiply(z[axis], z[axis:], out=pairs[first : first + n_axes - axis])
                upper += weights @ pairs.T
            else:
                for unit, deviation in enumerate(np.sqrt(weights)):
                    weighted = z * deviation
                    hessians[unit] += weighted @ weighted.T
        if share_pairs:
            hessians[:, i, j] = hessians[:, j, i] = upper
        return self.weight * _lifted(hessians, 4 * float(np.finfo(precision).eps))

    def inverse_hessians(self, coef: NDArray, precision: type) -> NDArray:
        return invert(self.hessians(coef, precision) + self.penalty)


def _lifted(matrices: NDArray, share: float) -> NDArray:
    """A little more on the diagonal, in place, keeps rounding from making a matrix singular."""
    diagonals = np.einsum("uii->ui", matrices)
    diagonals += share * diagonals + 1e-30
    return matrices


def invert(hessians: NDArray) -> NDArray:
    return np.linalg.inv(_lifted(hessians, 1e-13))


def times(matrices: NDArray, vectors: NDArray) -> NDArray:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _bfgs(inverse: NDArray, move: NDArray, change: NDArray) -> NDArray:
    """Mend inverse Hessians to agree with the change in the gradient that a move made."""
    guess, curve = times(inverse, change), np.vecdot(move, change)[:, None]
    other = ((1 + np.vecdot(change, guess)[:, None] / curve) * move / 2 - guess) / curve
    return inverse + np.stack([other, move], axis=2) @ np.stack([move, other], axis=1)


def descend(
    loss: Loss,
    coef: NDArray,
    inverse: NDArray,
    start: Slope,
    tolerance: float | NDArray,
    *,
    most_steps: int,
    exact: bool = False,
) -> tuple[NDArray, NDArray]:
    """Move ``coef`` downhill, in place, until a step promises less than ``tolerance`` nats.

    ``inverse`` is a guess at the inverse Hessians, and ``start`` is ``loss.at(coef)``. Returns the
    last step, not yet taken, and which units arrived.

    A Hessian costs several gradients and only steers. So unless ``exact`` it is mended from step
    to step, and computed afresh, in 32 bits, only for the units that are slow.
    """
    value, gradient = (x.copy() for x in start)
    step, damping = -times(inverse, gradient), np.ones(len(coef))
    going = np.ones(len(coef), bool)
    for count in range(1, most_steps + 1):
        promise = np.abs(np.vecdot(step, gradient))
        going &= ~(promise < tolerance)
        if not going.any():
            break
        units = np.flatnonzero(going)
        move = damping[units, None] * step[units]
        new_value, new_gradient = loss.of(units).at(coef[units] + move)
        rounding = 1e-12 * np.vecdot(np.abs(coef[units]), np.abs(loss.moments[units])) + 1e-12
        lower = np.isfinite(new_value) & (new_value <= value[units] + rounding)
        damping[units] = np.minimum(1, damping[units] * np.where(lower, 4, 1 / 4))
        moved, move, new_gradient = units[lower], move[lower], new_gradient[lower]
        coef[moved] += move
        if not exact:
            inverse[moved] = _bfgs(inverse[moved], move, new_gradient - gradient[moved])
        elif moved.size:
            inverse[moved] = loss.of(moved).inverse_hessians(coef[moved], np.float64)
        value[moved], gradient[moved] = new_value[lower], new_gradient
        if not exact and count % 4 == 0:
            fast = np.abs(np.vecdot(times(inverse, gradient), gradient)) < promise / 10
            if (slow := going & ~fast).any():
                inverse[slow] = loss.of(slow).inverse_hessians(coef[slow], np.float32)
        step = -times(inverse, gradient)
    return step, ~going


def _flat(loss: Loss) -> tuple[NDArray, NDArray]:
    """Each unit's mean count, and the coefficients that forecast it in every bin."""
    n_bins = loss.z.shape[1] if loss.seen is None else np.count_nonzero(loss.seen, axis=1)
    mean = loss.moments @ loss.one / n_bins
    return mean, np.log(mean if loss.family == "poisson" else mean / (1 - mean))[:, None] * loss.one


def approach(design: Design, loss: Loss) -> Start:
    """A cheap start for :func:`descend`."""
    (n_axes, n_bins), (mean, flat) = design.z.shape, _flat(loss)
    # While the drive is flat, the axes make the Hessian simple, and one bin can stand for all.
    bowl = variance(mean, loss.family)[:, None, None] * (np.eye(n_axes) - design.penalty)
    flat_inverse = np.linalg.inv(bowl + design.penalty)
    average_bin = replace(loss, z=design.z.mean(axis=1, keepdims=True), weight=n_bins)
    at_flat = (average_bin if loss.seen is None else loss).at(flat)
    if n_bins <= 20 * _THINNING * n_axes:
        return flat, flat_inverse, at_flat

    # Most of the way can be found from every spike but only a sample of the bins.
    sample = design.z[:, ::_THINNING].copy()
    thinned = None if loss.seen is None else loss.seen[:, ::_THINNING].copy()
    rough = replace(loss, z=sample, seen=thinned, weight=n_bins / sample.shape[1])
    coef, inverse = flat.copy(), flat_inverse.copy()
    _, arrived = descend(rough, coef, inverse, rough.at(coef), CLOSE, most_steps=24)
    value, gradient = loss.at(coef)
    misled = ~(arrived & (value < at_flat[0]))  # as when the sample missed a rare feature
    coef[misled], inverse[misled] = flat[misled], flat_inverse[misled]
    value[misled], gradient[misled] = at_flat[0][misled], at_flat[1][misled]
    return coef, inverse, (value, gradient)


def _peak_is_finite(loss: Loss, coef: NDArray) -> NDArray:
    """True where that is certain. With no penalty, a peak may lie at infinity.

    It is finite if some means, none on a boundary, give the observed moments. Ours would, after
    each is changed by no more than the length of the gradient.
    """
    variances = (variance(inverse_link(d, loss.family), loss.family) for _, d in loss.drives(coef))
    least = np.min([chunk.min(axis=1) for chunk in variances], axis=0)
    return least > np.linalg.norm(loss.at(coef)[1], axis=1) + 1e-12 * loss.moments @ loss.one


def _exact_step(loss: Loss, coef: NDArray) -> NDArray:
    return -times(loss.inverse_hessians(coef, np.float64), loss.at(coef)[1])


def finish(
    loss: Loss, coef: NDArray, inverse: NDArray, start: Slope
) -> tuple[NDArray, NDArray, NDArray]:
    """Each unit's coefficients, whether they converged, and whether the peak is at infinity."""
    tolerance = 1e-12 * (loss.moments @ loss.one + 1)
    step, converged = descend(loss, coef, inverse, start, tolerance, most_steps=_MOST_STEPS // 3)
    coef, infinite = coef + step, np.zeros(len(coef), bool)
    if unpenalised := not loss.penalty.any():
        coef += _exact_step(loss, coef)
        converged &= _peak_is_finite(loss, coef)
        tolerance *= 1000  # so that the descent below stops while its steps still beat rounding

    # The few that are left start again, with no short cuts.
    if (left := np.flatnonzero(~converged)).size:
        loss = loss.of(left)
        again = _flat(loss)[1]
        inverse = loss.inverse_hessians(again, np.float64)
        start = loss.at(again)
        step, converged[left] = descend(
            loss, again, inverse, start, tolerance[left], most_steps=_MOST_STEPS, exact=True
        )
        coef[left] = again + step
        # Steps vanish at a peak. With none, the next still moves some bin's drive by 1 or more.
        drives = loss.drives(_exact_step(loss, coef[left]))
        stride = np.max([np.abs(drive).max(axis=1) for _, drive in drives], axis=0)
        infinite[left] = unpenalised & ~(stride < 0.5)
    return coef, converged, infinite
