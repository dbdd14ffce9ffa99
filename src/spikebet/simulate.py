"""Simulated cells, for which the truth is known.

A function that takes ``n_bins`` gives a (time,) array, or (time, run) if ``runs`` is given.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import Seed
from spikebet._inputs.formulas import by_label


def _shape(n_bins: int, runs: int | None) -> tuple[int, ...]:
    n_bins = check.whole(n_bins, "n_bins")
    return (n_bins,) if runs is None else (n_bins, check.whole(runs, "runs"))


def heading(
    n_bins: int, *, step: float = 0.15, runs: int | None = None, rng: Seed = None
) -> NDArray:
    r"""A head direction, in radians, that wanders round the circle from a uniform start.

    .. math:: \theta_t = (\theta_{t-1} + \text{step} \cdot z_t) \bmod 2\pi, \quad z_t \sim N(0, 1)

    Examples
    --------
    >>> heading(100, runs=3, rng=0).shape
    (100, 3)
    """
    rng = np.random.default_rng(rng)
    steps = rng.normal(0, check.non_negative(step, "step"), _shape(n_bins, runs))
    steps[0] = rng.uniform(0, 2 * np.pi, runs)
    return steps.cumsum(axis=0) % (2 * np.pi)


@by_label(elementwise=True)
def von_mises_rate(
    angle: ArrayLike, *, mean_hz: ArrayLike, concentration: ArrayLike, preferred: ArrayLike = 0
) -> NDArray:
    r"""A bell-shaped tuning curve in Hz, whose average round the circle is ``mean_hz``.

    .. math:: \lambda(\theta) = \bar\lambda \, e^{\kappa \cos(\theta - \theta_0)} / I_0(\kappa)

    Angles are radians. Multiply by the bin size to get expected counts.

    Examples
    --------
    >>> von_mises_rate([0, np.pi], mean_hz=5, concentration=1).round(2)
    array([10.74,  1.45])
    """
    from scipy.special import i0e

    kappa = check.non_negative(concentration, "concentration")
    # Scaling both parts by exp(-kappa) keeps sharp tuning from overflowing.
    bell = np.exp(kappa * (np.cos(np.subtract(angle, preferred)) - 1)) / i0e(kappa)
    return check.non_negative(mean_hz, "mean_hz") * bell


def slow_gain(
    n_bins: int,
    *,
    bin_size: float,
    log_sd: float,
    timescale: float,
    runs: int | None = None,
    rng: Seed = None,
) -> NDArray:
    r"""A slowly drifting factor with mean one, stationary from its first bin.

    With :math:`s` for ``log_sd`` and :math:`a = e^{-\text{bin size} / \text{timescale}}`, both
    in seconds,

    .. math:: g_t = e^{s u_t - s^2/2}, \qquad u_t = a u_{t-1} + \sqrt{1 - a^2} \, z_t

    Examples
    --------
    >>> slow_gain(3, bin_size=0.05, log_sd=0, timescale=30, rng=0)
    array([1., 1., 1.])
    """
    from scipy.signal import lfilter

    spread = check.non_negative(log_sd, "log_sd")
    memory = np.exp(-check.positive(bin_size, "bin_size") / check.positive(timescale, "timescale"))
    noise = np.random.default_rng(rng).standard_normal(_shape(n_bins, runs))
    noise[1:] *= np.sqrt(1 - memory**2)  # the first draw keeps the stationary variance
    return np.exp(spread * lfilter([1], [1, -memory], noise, axis=0) - spread**2 / 2)


@by_label()
def spikes(mean: ArrayLike, *, fano: float = 1.0, rng: Seed = None) -> NDArray:
    r"""Independent counts with the given expected count per bin, and variance ``fano * mean``.

    They are Poisson if ``fano`` is 1, and above that negative binomial, with shape
    :math:`\text{mean} / (\text{fano} - 1)`.

    Examples
    --------
    >>> counts = spikes(np.full(100_000, 2.0), fano=3, rng=0)
    >>> print(f"{counts.mean():.0f} {counts.var():.0f}")
    2 6
    """
    rng = np.random.default_rng(rng)
    rate, excess = check.non_negative(mean, "mean"), float(check.finite(fano, "fano")) - 1
    if excess < 0:
        raise ValueError(f"fano must be at least 1, not {fano:g}.")
    if excess > 0:
        rate = rng.gamma(rate / excess, excess)
    return rng.poisson(rate)
