"""Forecast aftershocks from the past alone, by Omori's law of decay."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._inputs import relabel
from spikebet._inputs.paths import read_counts
from spikebet.datasets import Catalogue

DECAYS = np.linspace(0, 2, 201)


def hourly_counts(catalogue: Catalogue, *, magnitude: float = 2.5) -> NDArray:
    """Earthquakes of at least ``magnitude`` in each hour since the mainshock.

    The hour in which the catalogue ends is incomplete, and is left out.

    Examples
    --------
    >>> from spikebet.datasets import ridgecrest
    >>> hourly_counts(ridgecrest(), magnitude=3).shape
    (167,)
    """
    hour = catalogue.hours.astype(int)
    return np.bincount(hour[catalogue.magnitude >= magnitude], minlength=hour.max() + 1)[:-1]


def omori_shape(n_hours: int, decay: ArrayLike, *, delay: float = 1.0) -> NDArray:
    r"""The integral of :math:`(s + c)^{-d}` over each hour, as (hour,) or (decay, hour).

    Here :math:`s` is hours since the mainshock, :math:`d` the ``decay`` and :math:`c` the
    ``delay``, in hours.

    Examples
    --------
    >>> omori_shape(2, decay=2).round(3)
    array([0.5  , 0.167])
    """
    from scipy.special import boxcox

    decay = check.non_negative(decay, "decay")
    edges = np.arange(n_hours + 1) + check.positive(delay, "delay")
    # boxcox(u, k) is (u^k - 1)/k, and log u at k = 0: the antiderivative for every decay.
    return np.diff(boxcox(edges, 1 - decay[..., None]))


def omori_forecast(counts: ArrayLike, *, decay: ArrayLike = DECAYS, delay: float = 1.0) -> NDArray:
    r"""The expected count in each hour, from a Poisson fit to the earlier hours only.

    With :math:`g_t` from :func:`omori_shape`, the fitted law forecasts

    .. math:: \mu^Q_t = g_t \sum_{s < t} X_s \Big/ \sum_{s < t} g_s

    There is no forecast (NaN) until there has been an earthquake to fit. A decay needs several
    hours and several earthquakes to pin it down, so the earliest forecasts are rough.

    Parameters
    ----------
    counts : (hour,) array
        From the mainshock on, as from :func:`hourly_counts`.
    decay : float or array
        The exponents to choose from. Each hour takes the one that makes the earlier hours most
        likely. A decay of 0 forecasts the average of the past.
    delay : float
        Hours. It is fixed, not fitted.

    Examples
    --------
    >>> omori_forecast([8, 4, 3, 2], decay=0)
    array([nan,  8.,  6.,  5.])
    >>> omori_forecast([60, 20, 10, 6]).round(1)[2:]
    array([10.,  6.])
    """
    data, x = read_counts(counts)
    if np.isnan(x).any():
        raise ValueError("counts needs one value for every hour since the mainshock, with no gaps.")
    shape = omori_shape(len(x), np.ravel(decay), delay=delay)
    # Column t of each running sum covers hours up to t, and so forecasts hour t + 1.
    seen, exposure = x.cumsum()[:-1], shape.cumsum(axis=1)[:, :-1]
    likelihood = (x * np.log(shape)).cumsum(axis=1)[:, :-1] - seen * np.log(exposure)
    likelihood[:, :1] = 0  # one hour fits every decay equally well; take the first, not rounding's
    best = likelihood.argmax(axis=0), np.arange(len(seen))
    mean = shape[:, 1:][best] * seen / exposure[best]
    return relabel.by_row(data, np.append(np.nan, np.where(seen > 0, mean, np.nan)))
