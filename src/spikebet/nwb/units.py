"""The sorted units of an NWB file, and whether the rest of the file is on their clock."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays.types import DataFrame
from spikebet._inputs.tracking import check_no_restart, outside
from spikebet.nwb.file import Names, every, find, listed, read_table
from spikebet.nwb.intervals import NOT_RECORDED, SILENCE, bounds
from spikebet.nwb.signals import ends
from spikebet.recording import OTHER_UNIT, Bins

if TYPE_CHECKING:
    from pynwb import NWBFile
    from pynwb.epoch import TimeIntervals
    from pynwb.misc import Units as UnitsTable

_SLOW = 0.5  # Hz: the most that a unit of 500 Hz seems to fire, if its times are milliseconds
_REGION_COLUMNS = ("region", "location", "brain_area", "brain_region")


@dataclass(frozen=True, eq=False)
class Units:
    """Spike trains, and what the file says about them."""

    spikes: list[NDArray]
    labels: NDArray
    region: NDArray
    table: DataFrame
    observed: list[NDArray | None]  # each unit's obs_intervals, if the file has them
    first: float  # the first and last time at which a unit fired or is said to have been observed
    last: float
    others: NDArray  # the first and last time of each series and table of intervals

    @property
    def unstated(self) -> list[NDArray]:
        """The trains of the units that have no ``obs_intervals``."""
        return [t for t, seen in zip(self.spikes, self.observed, strict=True) if seen is None]

    def check_clock(self, name: str, first: float, last: float) -> None:
        """Refuse times that miss the spikes altogether, or that are in a smaller unit."""
        apart = first > self.last + SILENCE or last < self.first - SILENCE
        if apart or last > OTHER_UNIT * max(self.last, 1):
            raise ValueError(
                f"{name} runs from {first:g} to {last:g}, but the spikes from {self.first:g} to "
                f"{self.last:g}. Write both in seconds, on one clock."
            )

    def all_the_time(self, bin_size: float) -> NDArray:
        """Whole bins, counted from time 0, round the spikes and whatever ends near them."""
        near = self.others[
            (self.others > self.first - SILENCE) & (self.others < self.last + SILENCE)
        ]
        start = np.floor((near.min(initial=self.first) + 1e-9) / bin_size)
        stop = np.ceil((near.max(initial=self.last) - 1e-9) / bin_size)
        return np.array([[start, stop]]) * bin_size

    def counts(self, bins: Bins, invalid: NDArray, paused: NDArray) -> tuple[NDArray, list[str]]:
        """(bin, unit) counts with NaN where a unit was not observed, and a note of each cause."""
        stated = [outside(seen) for seen in self.observed if seen is not None]
        causes = {
            "outside a unit's obs_intervals": np.vstack([invalid[:0], *stated]),
            "in invalid_times. Choose among their tags with invalid_tags=": invalid,
            NOT_RECORDED: paused,
        }
        notes = [
            f"NaN in {n_bins:,} bins {cause}."
            for cause, times in causes.items()
            if (n_bins := bins.touching(times).sum())
        ]
        unobserved = [paused if seen is None else outside(seen) for seen in self.observed]
        return bins.counts(self.spikes, [np.vstack([invalid, t]) for t in unobserved]), notes


def read_units(nwb: NWBFile, names: Names | None, trials: TimeIntervals | None) -> Units:
    """The units tables with these names, or else the file's main or only one."""
    import pandas as pd

    tables = _tables(nwb, names)
    rows = pd.concat({name: _describe(nwb, table) for name, table in tables.items()})
    labels = np.array([f"{name}/{id_}" if len(tables) > 1 else id_ for name, id_ in rows.index])
    rows.index = pd.Index(labels, name="unit")
    trains = [train for table in tables.values() for train in table["spike_times"][:]]
    spikes = [np.asarray(train, dtype=float)[np.isfinite(train)] for train in trains]
    if not (times := np.concatenate([[], *spikes])).size:
        raise ValueError(f"There is no spike in {list(tables)}.")
    _check_no_padding(times)
    _check_not_by_trial(times, bounds(trials)[:, 0])
    for label, train in zip(labels, spikes, strict=True):
        check_no_restart(train, f"The spike times of unit {label}")
    others = _other_clocks(nwb)
    _check_seconds(times, max(map(len, spikes)), np.nanmax(others, initial=0))
    observed = [
        np.reshape(table["obs_intervals"][row], (-1, 2)) if "obs_intervals" in table else None
        for table in tables.values()
        for row in range(len(table))
    ]
    region = rows["region"].to_numpy(str)
    return Units(spikes, labels, region, rows, observed, *_extent(times, observed), others)


def _extent(times: NDArray, observed: list[NDArray | None]) -> tuple[float, float]:
    fired = [times.min(), times.max() + 2e-9]  # the last spike needs the bin that starts with it
    known = np.concatenate([fired, *(seen.ravel() for seen in observed if seen is not None)])
    known = known[np.abs(known) <= OTHER_UNIT * max(*np.abs(fired), 1)]  # the rest mean "always"
    return known.min(), known.max()


def _check_no_padding(times: NDArray) -> None:
    mark = times.min()
    alone = mark < 0 and not ((times > mark) & (times < 0)).any()
    repeated = (times[1:][times[:-1] == mark] == mark).any()
    if mark <= 0 and mark % 1 == 0 and (alone or repeated):
        raise ValueError(
            f"The spike times hold {mark:g} exactly, {np.sum(times == mark)} time(s). It looks "
            "like padding or a mark for no spike: remove it, or write NaN."
        )


def _check_not_by_trial(times: NDArray, starts: NDArray) -> None:
    span = np.ptp(starts[np.isfinite(starts)]) if np.isfinite(starts).any() else 0
    if np.abs(times).max() < min(span / 4, 2 * span / max(len(starts) - 1, 1), 2 * SILENCE):
        raise ValueError(
            f"All the spike times lie from {times.min():g} to {times.max():g} s, but the trials "
            f"span {span:g} s. They seem to be counted from each trial: add each trial's start to "
            "its spikes, so that all are in seconds on one clock."
        )


def _check_seconds(times: NDArray, most_spikes: int, latest: float) -> None:
    # The rest of a sound file may be brief, so the rates must be in doubt too.
    if most_spikes < _SLOW * np.ptp(times) and 0 < latest < times.max() / OTHER_UNIT:
        raise ValueError(
            f"The last of the spike_times is {times.max():g}, but all else in the file ends by "
            f"{latest:g} s. Are they milliseconds or samples? Write them in seconds, on one clock."
        )


def _tables(nwb: NWBFile, names: Names | None) -> dict[str, UnitsTable]:
    tables = {path: t for path, t in every(nwb, "Units").items() if "spike_times" in t}
    if not tables:
        held = sorted({item.name for item in nwb.all_children()} - {"root"})
        way = " Calcium traces are not counts: score them with a density, as in chapter 15."
        raise ValueError(
            f"The file has no units table with spike times. It holds {held}."
            + (way if every(nwb, "RoiResponseSeries") else "")
        )
    if names is None:
        names = "units" if "units" in tables else list(tables) * (len(tables) == 1)
    chosen = {name: find(nwb, "Units", name, "units") for name in listed(names)}
    if not chosen or not all("spike_times" in table for table in chosen.values()):
        raise ValueError(f"The tables with spike times are {sorted(tables)}. Pass some as units=.")
    return chosen


def _other_clocks(nwb: NWBFile) -> NDArray:
    spans = [ends(series) for series in every(nwb, "TimeSeries").values()]
    tables = [bounds(table) for table in every(nwb, "TimeIntervals").values() if len(table)]
    spans += [(np.fmin.reduce(rows[:, 0]), np.fmax.reduce(rows[:, 1])) for rows in tables]
    return np.array(spans, dtype=float).reshape(-1, 2)


def _describe(nwb: NWBFile, table: UnitsTable) -> DataFrame:
    """The columns with one value a unit, and the first region that any of them makes known."""
    bulky = [
        n for n in table.colnames if hasattr(table[n], "target") or np.ndim(table[n].data[:1]) > 1
    ]
    rows = read_table(table, bulky)
    sources = [rows[name] for name in _REGION_COLUMNS if name in rows]
    if "peak_channel_id" in rows and nwb.electrodes is not None:
        places = dict(zip(nwb.electrodes.id[:], nwb.electrodes["location"][:], strict=True))
        sources.append([places.get(channel, "unknown") for channel in rows["peak_channel_id"]])
    if "electrode_group" in table:
        sources.append([group.location for group in table["electrode_group"][:]])
    if "electrodes" in table:
        column = table["electrodes"]
        places = getattr(column, "target", column).table["location"][:]
        channels = map(np.atleast_1d, column.get(slice(None), index=True))
        sources.append([places[row[0]] if row.size else "unknown" for row in channels])
    regions = [
        str(next((place for place in each if str(place).lower() not in ("", "unknown")), each[0]))
        for each in zip(*sources, ["unknown"] * len(rows), strict=True)
    ]
    return rows.assign(region=regions)
