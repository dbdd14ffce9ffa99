"""From spike times and tracking to bins of equal length."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikebet._arrays import check
from spikebet._arrays.types import DataFrame
from spikebet._inputs import tracking

MAX_VALUES = 500_000_000  # 4 GB of counts and tracking
_TRACKING_COLUMNS = 10  # working arrays of one value a bin, beside the counts
OTHER_UNIT = 200  # a clock that ends this many times later than another is not in seconds
_GAP = 2.5  # in typical frame intervals: bridges one dropped frame, but not two


@dataclass(frozen=True, eq=False)
class Recording:
    """Binned spikes and the animal's behaviour in the same bins.

    Attributes
    ----------
    counts : (time, unit) array of int
        Spikes in each bin. Floats, with NaN, if a unit was not observed throughout.
    angle : (time,) array or None
        Head direction in radians from 0 to :math:`2\\pi`: the circular mean
        :math:`\\arg \\sum_i e^{\\mathrm{i}\\theta_i}` of the bin's samples. NaN in tracking gaps.
    region : (unit,) array of str
        Each unit's brain region.
    time : (time,) array
        Bin centres in seconds.
    bin_size : float
        Seconds.
    units : (unit,) array
        The units' labels.
    starts : (epoch,) array of int
        Index of each epoch's first bin.
    position : (time, axis) array or None
        Mean position, in the tracker's unit of length.
    speed : (time,) array or None
        Mean speed along those axes, in that unit per second.
    series : dict of (time, ...) arrays
        The value in each bin of every series that was asked for, in its own unit. NaN in its gaps.
    left_out : tuple of str
        What was left out of the file, why, and how to keep it. It is shown with the recording.
    """

    counts: NDArray
    angle: NDArray | Any  # None without an angle; Any spares those who have one a check
    region: NDArray
    time: NDArray
    bin_size: float
    units: NDArray
    starts: NDArray
    position: NDArray | None = None
    speed: NDArray | None = None
    series: dict[str, NDArray] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    unit_columns: dict[str, NDArray] = field(default_factory=dict)

    @property
    def table(self) -> DataFrame:
        """A row for each unit, with its region and the file's own columns."""
        import pandas as pd

        columns = self.unit_columns | {"region": self.region}
        return pd.DataFrame(columns, pd.Index(self.units, name="unit"))

    def to_frame(self) -> DataFrame:
        """The counts as a table, so that results carry the units' labels."""
        import pandas as pd

        time, units = pd.Index(self.time, name="time"), pd.Index(self.units, name="unit")
        return pd.DataFrame(self.counts, time, units)

    def __repr__(self) -> str:
        bins, units = self.counts.shape
        size = f"{bins:,} bins of {self.bin_size:g} s, {units} units"
        return "\n".join(
            [f"Recording({size}, {np.nansum(self.counts):,.0f} spikes)", *self.left_out]
        )


class Samples(NamedTuple):
    """A series before binning: its times, its (time, column) values and their usual interval."""

    time: NDArray
    values: NDArray
    frame: float | None = None


class Bins:
    """Half-open bins that tile each epoch from its start; a last short bin is left out.

    The bins keep the order of the epochs, which may overlap, as windows round trials can.
    """

    def __init__(self, epochs: ArrayLike, bin_size: float, n_units: int) -> None:
        self.size = bin_size = check.positive(bin_size, "bin_size")
        begin, end = np.array(epochs, dtype=float).T
        lengths = np.floor((end - begin + 1e-9) / bin_size)
        if not lengths.any():
            raise ValueError(
                f"bin_size is in seconds, and {bin_size:g} is longer than the longest stretch of "
                f"the recording, {np.max(end - begin):g} s."
            )
        if lengths.sum() * (n_units + _TRACKING_COLUMNS) > MAX_VALUES:
            raise ValueError(
                f"bin_size={bin_size:g} s gives {lengths.sum():.3g} bins of {n_units} units, "
                f"past the limit of {MAX_VALUES:,} values. Use longer bins."
            )
        begin, lengths = begin[lengths > 0], lengths[lengths > 0].astype(int)
        self.starts = np.cumsum(lengths) - lengths
        self.spans = np.column_stack([begin, begin + bin_size * lengths])
        origin = np.repeat(begin, lengths)
        steps = np.arange(lengths.sum()) - np.repeat(self.starts, lengths)
        # Rounding to nanoseconds puts a spike that is exactly on an edge in the later bin.
        self.left, self.right = ((origin + bin_size * k).round(9) for k in (steps, steps + 1))
        self.centres = origin + bin_size * steps + bin_size / 2

    def count(self, times: NDArray, weights: NDArray | None = None) -> NDArray:
        """Number of times in each bin, or the sum of their weights."""
        order = np.argsort(times, kind="stable")
        first, past = np.searchsorted(times[order].round(9), [self.left, self.right])
        if weights is None:
            return past - first
        sums = np.add.reduceat(np.append(weights[order], 0.0), np.ravel([first, past], "F"))
        return np.where(first < past, sums[::2], 0.0)

    def touching(self, intervals: NDArray) -> NDArray:
        """Whether each bin overlaps any of the (start, stop) intervals."""
        begun = np.searchsorted(np.sort(intervals[:, 0].round(9)), self.right, side="left")
        ended = np.searchsorted(np.sort(intervals[:, 1].round(9)), self.left, side="right")
        return begun > ended

    def counts(self, spikes: Sequence[NDArray], unobserved: Sequence[NDArray]) -> NDArray:
        """(bin, unit) counts, NaN in the bins that touch a unit's ``unobserved`` intervals."""
        counts = np.empty((len(self.centres), len(spikes)), dtype=np.int64)
        for unit, train in enumerate(spikes):
            counts[:, unit] = self.count(train)
        for unit, intervals in enumerate(unobserved):
            if (missing := self.touching(intervals)).any():
                counts = counts.astype(float, copy=False)
                counts[missing, unit] = np.nan
        if any(map(len, spikes)) and not (counts > 0).any():
            raise ValueError(
                f"No observed spike falls in the bins, from {self.left.min():g} to "
                f"{self.right.max():g} s. Are the spike times in seconds, and on one clock with "
                "the tracking, the epochs and the trials?"
            )
        return counts

    def mean(self, times: NDArray, values: NDArray, frame: float | None = None) -> NDArray:
        """Mean of each bin's finite samples; a bin between two close samples is interpolated.

        ``frame`` is the usual interval between samples, and by default their median interval.
        """
        known = np.isfinite(values)
        means = np.interp(self.centres, times, values)  # NaN beside a NaN sample
        intervals = np.diff(times)
        after = np.searchsorted(times, self.centres, side="right")
        span = np.concatenate([[np.inf], intervals, [np.inf]])[after]
        means[span > _GAP * (frame or np.median(intervals))] = np.nan
        samples = self.count(times[known])
        totals = self.count(times[known], values[known])
        return np.divide(totals, samples, out=means, where=samples > 0)

    def held(self, times: NDArray, values: NDArray) -> NDArray:
        """The value at each bin's centre, of a series that keeps each value until the next.

        If some value lasts less than a bin, and so might be missed, the mean over each bin.
        """
        at = np.searchsorted(times.round(9), self.centres.round(9), side="right")
        lasts = np.diff(times[np.diff(values, prepend=np.nan) != 0])
        brief = ((lasts > 0) & (lasts < self.size - 1e-9)).any()
        return self.held_mean(times, values) if brief else np.append(np.nan, values)[at]

    def held_mean(self, times: NDArray, values: NDArray) -> NDArray:
        """The mean over each bin of such a series, from its running integral."""
        knots = np.append(times, max(times[-1], self.right.max()))
        integral = np.append(0, np.cumsum(np.nan_to_num(values) * np.diff(knots)))
        area = np.interp(self.right, knots, integral) - np.interp(self.left, knots, integral)
        known = np.column_stack([knots[:-1], knots[1:]])[~np.isnan(values)]
        return np.where(self.touching(tracking.outside(known)), np.nan, area / self.size)

    def circular_mean(self, times: NDArray, angle: NDArray, frame: float | None = None) -> NDArray:
        """As :meth:`mean`, for radians. The result is from 0 to :math:`2\\pi`."""
        sine, cosine = (self.mean(times, part(angle), frame) for part in (np.sin, np.cos))
        return np.arctan2(sine, cosine) % (2 * np.pi)

    def movement(
        self, times: NDArray, position: NDArray, frame: float | None = None
    ) -> tuple[NDArray, NDArray]:
        """Mean position and mean speed in each bin, from (time, axis) samples of position."""
        means = np.column_stack([self.mean(times, axis, frame) for axis in position.T])
        return means, self.mean(times, tracking.speed(times, position), frame)

    def recording(
        self,
        counts: NDArray,
        units: NDArray,
        region: NDArray,
        radians: Samples | None,
        position: Samples | None,
    ) -> Recording:
        """Put counts in these bins together with the tracking, which is averaged in them."""
        angle = None if radians is None else self.circular_mean(*radians)
        place, speed = (None, None) if position is None else self.movement(*position)
        return Recording(
            counts, angle, region, self.centres, self.size, units, self.starts, place, speed
        )


@dataclass(frozen=True, eq=False)
class Session:
    """Spike times and tracking before binning. Times are seconds, and angles radians.

    Order, lost frames and degrees are dealt with as in :func:`~spikebet.nwb.load_nwb`.
    """

    spikes: list[NDArray]
    units: NDArray
    region: NDArray
    time: NDArray
    angle: NDArray | None
    epochs: list[tuple[float, float]]
    position: NDArray | None = None
    unobserved: Sequence[NDArray] = ()  # for each unit, (start, stop) rows
    angle_unit: str | None = None

    def binned(self, bin_size: float) -> Recording:
        """Count the spikes and average the tracking in bins of ``bin_size`` seconds."""
        check.no_unit([self.time, self.epochs], "The tracking or an epoch")
        epochs = tracking.ordered_epochs(self.epochs, "The epochs")
        spikes = self._trains(epochs.max())
        bins = Bins(epochs, bin_size, len(spikes))
        counts = bins.counts(spikes, self.unobserved)
        return bins.recording(counts, self.units, self.region, *self._tracking())

    def _trains(self, end: float) -> list[NDArray]:
        check.no_unit(self.spikes, "spikes")
        spikes = [np.asarray(train, dtype=float).ravel() for train in self.spikes]
        for label, train in zip(self.units, spikes, strict=True):
            name, known = f"The spike times of unit {label}", train[np.isfinite(train)]
            if known.max(initial=0) > OTHER_UNIT * max(end, 1) and not (known % 1).any():
                raise ValueError(
                    f"{name} are whole numbers up to {known.max():g}, but the epochs end at "
                    f"{end:g} s. If they are sample numbers, as Kilosort's are, divide them by the "
                    "sampling rate, and give one array for each cluster."
                )
            tracking.check_no_restart(known, name)
        return spikes

    def _tracking(self) -> tuple[Samples | None, Samples | None]:
        time, rows = tracking.in_order(np.asarray(self.time, dtype=float), "The tracking times")
        for name, values in (("angle", self.angle), ("position", self.position)):
            if values is not None and len(values) != len(self.time):
                raise ValueError(f"{name} has {len(values)} values for {len(self.time)} times.")
        radians = position = None
        if self.angle is not None:
            angle = tracking.without_lost_frames(np.asarray(self.angle)[rows])
            radians = Samples(time, tracking.to_radians(time, angle, None, self.angle_unit))
        if self.position is not None:
            place = tracking.without_lost_frames(np.asarray(self.position)[rows])
            position = Samples(time, place.reshape(len(time), -1))
        return radians, position
