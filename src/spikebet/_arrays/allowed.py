"""What data and parameters may be, with the likely cause when they are not."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from spikebet._arrays.types import Floats

LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Allowed:
    """The values that data or a parameter may take. NaN always may: it means missing."""

    wanted: str
    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False
    if_low: str = ""  # the likely cause of each kind of bad value
    if_high: str = ""
    if_fractional: str = ""

    def check(
        self,
        values: Floats,
        name: str,
        place: Callable[[tuple[int, ...]], str] = lambda index: f"index {list(index)}",
        known_whole: bool = False,
    ) -> bool:
        """Raise at the first bad value, and otherwise say whether any value is missing."""
        fractional = self.whole and not known_whole and np.floor(values) < values
        in_range = not values.size or self.low <= values.min() and values.max() <= self.high
        if in_range and not np.any(fractional):
            return False
        bad = (values < self.low) | (values > self.high) | fractional
        if not bad.any():
            return True  # only a NaN can have failed the first test
        index = tuple(int(i) for i in np.unravel_index(bad.argmax(), bad.shape))
        value = float(values[index])
        cause = self.if_high if value > self.high else self.if_fractional
        cause = self.if_low if value < self.low else cause
        at = f" at {where}" if index and (where := place(index)) else ""
        raise ValueError(f"{name} must be {self.wanted}, but found {value!r}{at}. {cause}".strip())


REAL = Allowed(
    "finite", if_low="Mark missing bins with NaN.", if_high="Mark missing bins with NaN."
)
WHOLE = replace(
    REAL,
    wanted="whole numbers",
    whole=True,
    if_fractional="Were they smoothed, averaged or turned into rates, or are the data and the "
    "forecast swapped? Pass the raw counts. A continuous signal, such as deconvolved calcium, "
    "needs a density, such as scipy.stats.norm(mean, sd): see chapter 15.",
)
COUNTS = replace(
    WHOLE,
    wanted="whole numbers, 0 or more",
    low=0.0,
    if_low="Were they centred, or is this a code for a missing bin? Mark those with NaN or a mask.",
)
BINARY = replace(
    COUNTS,
    wanted="0 or 1 for a Bernoulli forecast",
    high=1.0,
    if_high="For counts use Poisson, or score counts > 0. For classes use Categorical.",
)

ANYTHING = Allowed("a number", -np.inf, np.inf)
NON_NEGATIVE = Allowed("finite and not negative", low=0.0)
POSITIVE = Allowed("positive and finite", low=float(np.finfo(float).tiny))
MEAN = replace(
    NON_NEGATIVE,
    if_low="If these are log means use Poisson.from_log; a linear model needs a positive link.",
    if_high="The fit may have diverged, or an exponential overflowed.",
)
LOG_MEAN = Allowed(
    "the log of a finite mean",
    low=-np.inf,
    high=float(np.log(LARGEST)) - 1e-9,
    if_high="The fit may have diverged, or these may be means and not their logs.",
)
PROBABILITY = Allowed(
    "between 0 and 1",
    low=0.0,
    high=1.0,
    if_low="Are these logits or log-probabilities?",
    if_high="Are these logits, percentages or rates?",
)
SHAPE = replace(
    POSITIVE,
    if_low="The variance is mean + mean**2 / shape.",
    if_high="An infinite shape is Poisson(mean).",
)
LOG_DENSITY = Allowed("below infinity", low=-np.inf)
LOG_MASS = Allowed(
    "at most 0 for counts",
    low=-np.inf,
    high=1e-6,  # a certain outcome, rounded in 32 bits
    if_high="Are these probabilities, or a loss (the negative log-likelihood), or do they lack "
    "the term -log(count!)?",
)
COST = Allowed("0 or more", low=0.0, high=np.inf, if_low="Give the size of the loss.")
