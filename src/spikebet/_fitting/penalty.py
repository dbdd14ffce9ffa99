"""Learn each unit's penalty for each variable from its training bins. Chapter 16 derives the rule.

A variable's coefficients w, on features scaled to a range of 1, have a normal prior of precision λ.
Near the peak of the fit, λ is replaced by

    (φ γ + 2) / (|w|² + 1)

until that changes it by less than 5%. γ is the number of the variable's coefficients that the data
determine, and φ is how much more the counts vary than the model allows. With φ = 1, and without the
2 and the 1, this is MacKay's rule for the λ with the greatest evidence.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spikebet._fitting import newton
from spikebet._fitting.design import FIRST_PENALTY, Design

BLOCKS = 40
_SETTLED = 0.05
_MOST_ROUNDS = 30
_MOST_STEPS = 60  # of Newton's method, in a round


class _Prior:
    """The variables along a design's axes. ``widths`` is the number of features in each."""

    def __init__(self, design: Design, widths: list[int]) -> None:
        own_axes, self.sizes = np.split(design.axes[1:], np.cumsum(widths)[:-1]), np.array(widths)
        # One flattened matrix S for each variable, such that |w|² = coef . S . coef.
        self._squares = np.array([(axes.T @ axes).ravel() for axes in own_axes])
        self._shape = (-1, *design.penalty.shape)

    def penalty(self, precision: NDArray) -> NDArray:
        """(unit, axis, axis), from the (unit, variable) λ."""
        return (precision @ self._squares).reshape(self._shape)

    def updated(self, precision: NDArray, coef: NDArray, inverse: NDArray, phi: NDArray) -> NDArray:
        """The rule, once. ``inverse`` is that of the penalised Hessian."""
        uncertainty = inverse.reshape(len(coef), -1) @ self._squares.T
        determined = np.maximum(self.sizes - precision * uncertainty, 0)
        length = np.vecdot(coef @ self._squares.reshape(self._shape), coef).T
        return (phi[:, None] * determined + 2) / (length + 1)


def _block_starts(n_bins: int) -> NDArray:
    return np.unique(np.arange(BLOCKS) * n_bins // BLOCKS)


def _dispersion(loss: newton.Loss, coef: NDArray, observed: NDArray) -> NDArray:
    """φ. A cell that bursts or drifts reports each piece of news about this many times over."""
    mean = newton.inverse_link(coef @ loss.z, loss.family)
    expected = np.add.reduceat(mean, _block_starts(mean.shape[1]), axis=1)
    allowed = newton.variance(mean, loss.family).sum(axis=1)
    return np.fmax(((observed - expected) ** 2).sum(axis=1) / allowed, 1)


def _settle(
    prior: _Prior, precision: NDArray, hessian: NDArray, pull: NDArray, phi: NDArray
) -> tuple[NDArray, NDArray]:
    """Repeat the rule, with a parabola in place of the likelihood: no pass over the data is needed.

    The parabola's slope at zero is ``pull``. Returns λ, and the inverse Hessians that go with it.
    """
    precision, inverse = precision.copy(), np.empty_like(hessian)
    going = np.arange(len(pull))
    for _ in range(_MOST_ROUNDS):
        inverse[going] = own = newton.invert(hessian[going] + prior.penalty(precision[going]))
        new = prior.updated(precision[going], newton.times(own, pull[going]), own, phi[going])
        moved = (np.abs(new / precision[going] - 1) > _SETTLED).any(axis=1)
        going = going[moved]
        precision[going] = new[moved]
        if not going.size:
            break
    return precision, inverse


def learn(
    design: Design, loss: newton.Loss, counts: NDArray, widths: list[int]
) -> tuple[NDArray, newton.Loss, newton.Start]:
    """The (unit, variable) λ, the loss under it, and where to go on. ``counts`` has no gaps."""
    prior = _Prior(design, widths)
    observed = np.add.reduceat(counts, _block_starts(len(counts))).T
    precision = np.full((len(observed), len(prior.sizes)), FIRST_PENALTY)
    coef, inverse, slope = newton.approach(design, loss)
    going = np.arange(len(coef))
    for _ in range(_MOST_ROUNDS):
        part, near, guess = loss.of(going), coef[going], inverse[going]
        newton.descend(part, near, guess, slope, newton.CLOSE, most_steps=_MOST_STEPS)
        hessian, phi = part.hessians(near, np.float32), _dispersion(part, near, observed[going])
        pull = newton.times(hessian + part.penalty, near) - part.at(near)[1]
        new, inverse[going] = _settle(prior, precision[going], hessian, pull, phi)
        moved = (new != precision[going]).any(axis=1)
        coef[going], precision[going] = near, new
        loss, going = replace(loss, penalty=prior.penalty(precision)), going[moved]
        if not going.size:
            break
        slope = loss.of(going).at(coef[going])
    return precision, loss, (coef, inverse, loss.at(coef))
