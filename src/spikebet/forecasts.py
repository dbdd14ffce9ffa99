"""Forecasts: a probability distribution for every bin.

A parameter is a number, one value a unit, or an array shaped as the data. NaN or a mask marks a
bin with no forecast. Arrays are not copied, and their values are checked as they are scored.
"""

import copy
from abc import ABC, abstractmethod
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, xlog1py, xlogy

from spikebet._arrays import allowed, check
from spikebet._arrays.aligner import Aligner
from spikebet._arrays.allowed import Allowed
from spikebet._arrays.containers import Array, as_array, like
from spikebet._arrays.types import Floats, Labelled

# What a family's outcomes and parameters may be.
COUNTS, BINARY, REAL = allowed.COUNTS, allowed.BINARY, allowed.REAL
NON_NEGATIVE, POSITIVE, PROBABILITY = allowed.NON_NEGATIVE, allowed.POSITIVE, allowed.PROBABILITY


class Forecast(ABC):
    """What every forecast is. A new family is a subclass that gives two formulas.

    They are :meth:`logpmf` and :meth:`expected`. Both get the parameters in the order in which
    they were declared, as plain arrays that are checked and that broadcast against the counts.

    Parameters
    ----------
    **parameters : (values, allowed)
        Each parameter by its name. ``allowed`` is ``NON_NEGATIVE``, ``PROBABILITY``, ``POSITIVE``
        or ``REAL``, from this module.

    Attributes
    ----------
    outcomes
        What it can score: ``COUNTS``, unless a subclass sets ``BINARY``, or ``REAL`` for a density.
    knows_every_outcome : bool
        Whether it can score outcomes other than the one that happened.
    bin_size : float or None
        The seconds in a bin, if it was told.
    """

    outcomes: Allowed | None = COUNTS
    knows_every_outcome = True
    bin_size: float | None = None

    def __init__(self, **parameters: tuple[ArrayLike | Array, Allowed]) -> None:
        for name, pair in parameters.items():
            if not (isinstance(pair, tuple) and isinstance(pair[-1], Allowed)):
                raise TypeError(f"say what a parameter may be, as in {name}=(values, NON_NEGATIVE)")
        self.parameters: dict[str, tuple[Array, Allowed]] = {
            name: (as_array(value, name), rule) for name, (value, rule) in parameters.items()
        }

    @abstractmethod  # Any, so that a subclass may name its parameters, which are all Floats
    def logpmf(self, y: Floats, /, *parameters: Any, **_: Any) -> Floats:
        """The natural log of the probability, or the density, of each outcome ``y``."""

    @abstractmethod
    def expected(self, *parameters: Any, **_: Any) -> Floats:
        """The mean of the outcome."""

    def support(self, *parameters: Any, **_: Any) -> tuple[Floats, Floats]:
        """The least and the greatest count that it allows. Replace this if they are not 0 and ∞."""
        mean = self.expected(*parameters)
        return 0 * mean, np.where(mean > 0, np.inf, mean)

    @property
    def mean(self) -> Labelled:
        """The expected outcome of each bin."""
        return self.expected(*self._values())

    def _values(self) -> list[Labelled]:
        """The parameters, checked, in the containers that they came in."""
        for name, (array, rule) in self.parameters.items():
            rule.check(array.floats(), name)
        return [like(array, array.floats()[()]) for array, _ in self.parameters.values()]

    def aligned(self, aligner: Aligner, name: str) -> Self:
        # A copy with plain parameters, in the order of whatever the aligner has read.
        plain = copy.copy(self)
        plain.parameters = {
            key: (Array(aligner.read(array, f"{name}'s {key}")), rule)
            for key, (array, rule) in self.parameters.items()
        }
        return plain

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} forecast is a distribution")

    def log_prob(self, counts: ArrayLike | Array) -> Labelled:
        """The log-probability of each count, in nats; NaN where anything is missing.

        Plain arrays broadcast as in NumPy, so a forecast can be read on a grid of counts, except
        that ``(T,)`` against ``(T, 1)`` is one unit. Labelled arrays are matched by label.

        >>> round(float(Poisson(200).log_prob(200)), 4)
        -3.5685
        """
        aligner = Aligner()
        y = aligner.read(counts, "counts")
        (self.outcomes or REAL).check(y, "counts")
        values = self.aligned(aligner, "the forecast")._values()  # noqa: SLF001 (a copy of self)
        column = {(y.size,), (y.size, 1)}
        values = [v.reshape(y.shape) if {v.shape, y.shape} == column else v for v in values]
        with np.errstate(all="ignore"):
            missing = np.isnan(sum(map(np.abs, values), y))
            return aligner.relabel(np.where(missing, np.nan, self.logpmf(y, *values))[()])

    def __repr__(self) -> str:
        shown = (
            f"{name}={array.values if array.values.ndim == 0 else f'<array {array.values.shape}>'}"
            for name, (array, _) in self.parameters.items()
        )
        return f"{type(self).__name__}({', '.join(shown)})"


class Poisson(Forecast):
    r"""Poisson counts, :math:`q(x) = e^{-\mu} \mu^x / x!`.

    ``mean`` is the expected count **per bin**, as nemos's ``predict`` gives. For a rate use
    :meth:`from_hz`.

    Examples
    --------
    >>> Poisson([0.5, 1.0]).log_prob([0, 1])
    array([-0.5, -1. ])
    """

    def __init__(self, mean: ArrayLike) -> None:
        super().__init__(mean=(mean, allowed.MEAN))

    @classmethod
    def from_hz(cls, rate: ArrayLike, bin_size: float) -> "Poisson":
        """A forecast from a rate in spikes per second and a bin size in seconds.

        >>> Poisson.from_hz([25, 50, 100], bin_size=0.02).mean
        array([0.5, 1. , 2. ])
        """
        forecast = cls.__new__(cls)
        Forecast.__init__(forecast, rate=(rate, allowed.MEAN))
        forecast.bin_size = float(check.positive(bin_size, "bin_size"))
        return forecast

    @classmethod
    def from_log(cls, log_mean: ArrayLike) -> "Poisson":
        """A forecast from the natural log of the mean, which is scored even if the mean underflows.

        >>> float(Poisson.from_log(-800).log_prob(1))
        -800.0
        """
        forecast = cls.__new__(cls)
        Forecast.__init__(forecast, log_mean=(log_mean, allowed.LOG_MEAN))
        return forecast

    def expected(self, given: Floats) -> Floats:
        if "log_mean" in self.parameters:
            return np.exp(given)
        return given if self.bin_size is None else given * self.bin_size

    def log_mean(self, given: Floats) -> Floats:
        return given if "log_mean" in self.parameters else np.log(self.expected(given))

    def logpmf(self, y: Floats, given: Floats) -> Floats:
        spike_term = np.where(y == 0, 0.0, y * self.log_mean(given))
        return spike_term - self.expected(given) - gammaln(y + 1)

    def sample(self, rng: np.random.Generator, given: Floats) -> NDArray:
        return np.asarray(rng.poisson(self.expected(given)))


class Bernoulli(Forecast):
    """Outcomes that are 1 with probability :math:`p` and otherwise 0.

    Examples
    --------
    >>> np.exp(Bernoulli(0.75).log_prob([1, 0]))
    array([0.75, 0.25])
    """

    outcomes = BINARY

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p=(p, PROBABILITY))

    @property
    def p(self) -> Labelled:
        """Probability of a 1, which is also the mean."""
        return self._values()[0]

    def expected(self, p: Floats) -> Floats:
        return p

    def logpmf(self, y: Floats, p: Floats) -> Floats:
        return xlogy(y, p) + xlog1py(1 - y, -p)

    def sample(self, rng: np.random.Generator, p: Floats) -> NDArray:
        return np.asarray(rng.binomial(1, p))


class NegativeBinomial(Forecast):
    r"""Counts with a ``mean`` of :math:`\mu` a bin, and variance :math:`\mu + \mu^2 / r`.

    .. math:: q(x) = \frac{\Gamma(x + r)}{\Gamma(r)\, r^x}\, \frac{\mu^x}{x!}\,
        (1 + \mu / r)^{-(x + r)}

    The ``shape`` :math:`r` is ``1 / scale`` in nemos. As it grows the counts become Poisson.

    Examples
    --------
    >>> round(float(NegativeBinomial(0.5, shape=1e15).log_prob(1)), 6)
    -1.193147
    """

    def __init__(self, mean: ArrayLike, shape: ArrayLike) -> None:
        super().__init__(mean=(mean, allowed.MEAN), shape=(shape, allowed.SHAPE))

    @property
    def shape(self) -> Labelled:
        """The shape :math:`r` of the distribution (not that of an array)."""
        return self._values()[1]

    def expected(self, mean: Floats, r: Floats) -> Floats:
        return mean

    def logpmf(self, y: Floats, mean: Floats, r: Floats) -> Floats:
        return _log_rising(y, r) + xlogy(y, mean) - gammaln(y + 1) - (y + r) * np.log1p(mean / r)

    def sample(self, rng: np.random.Generator, mean: Floats, r: Floats) -> NDArray:
        return np.asarray(rng.poisson(rng.gamma(r, mean / r)))


def _log_rising(y: Floats, r: Floats) -> Floats:
    """log of Gamma(y + r) / (Gamma(r) r^y); by Stirling's series where the gammas would cancel."""
    direct = gammaln(y + r) - gammaln(r) - y * np.log(r)
    if not (r > 1e3).any():
        return direct
    correction = (1 / (y + r) - 1 / r) / 12 - ((y + r) ** -3.0 - r**-3.0) / 360
    return np.where(r > 1e3, (y + r - 0.5) * np.log1p(y / r) - y + correction, direct)


class LogProbability(Forecast):
    r"""Any model at all, given by its own :math:`\log q(x_t)` for what happened in each bin.

    ``values`` are natural logs of normalised probabilities, or densities, each given only the past.

    Examples
    --------
    >>> LogProbability([-0.5, -1.0]).log_prob([0, 1])
    array([-0.5, -1. ])
    """

    outcomes: Allowed | None = None
    knows_every_outcome = False

    def __init__(self, values: ArrayLike) -> None:
        super().__init__(values=(values, allowed.LOG_DENSITY))

    @property
    def values(self) -> Labelled:
        """The log-probabilities."""
        return self._values()[0]

    def logpmf(self, y: Floats, values: Floats) -> Floats:
        return values + np.zeros_like(y)

    def expected(self, values: Floats) -> Floats:
        return np.full((1, 1), np.nan)
