"""The book's real data. The credits and licences ship beside the files, in ``spikebet/data``."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikebet._arrays import check
from spikebet._inputs.tracking import speed
from spikebet.nwb import Trials, load_nwb, load_trials, write_nwb
from spikebet.recording import Bins, Recording, Session

if TYPE_CHECKING:
    from pynwb.epoch import TimeIntervals

__all__ = [
    "Catalogue",
    "Recording",
    "StimulusRecording",
    "Trials",
    "essay_recording",
    "grasshopper",
    "head_direction",
    "load_nwb",
    "load_trials",
    "mouse_choices",
    "population_counts",
    "ridgecrest",
    "write_example_nwb",
]

_DATA = Path(__file__).parent / "data"
_STIMULUS_STEP = 0.0005  # seconds between the shipped samples of the grasshopper's stimulus


def _read(name: str) -> dict[str, NDArray]:
    with np.load(_DATA / f"{name}.npz") as arrays:
        return dict(arrays)


def head_direction_session() -> Session:
    """The spike times and tracking of :func:`head_direction`, before they are binned.

    Examples
    --------
    >>> len(head_direction_session().spikes)
    15
    """
    arrays = _read("head_direction")
    # The file holds steps, in microseconds and micrometres, because they compress well.
    spikes, time, position = (
        arrays[f"{name}_steps"].cumsum(axis=0) / 1e6 for name in ("spike", "time", "position")
    )
    return Session(
        spikes=np.split(spikes, arrays["n_spikes"].cumsum()[:-1]),
        units=np.arange(len(arrays["region"])),
        region=arrays["region"],
        time=time,
        angle=arrays["angle"].astype(float),
        epochs=[(time[0], time[-1])],
        position=position,
    )


def head_direction(bin_size: float = 0.05) -> Recording:
    """Fifteen units from a freely moving mouse: recording A2929-200711, published with pynapple.

    Units 0 to 6 are in the anterodorsal thalamus (``"adn"``), and 7 to 14 in the hippocampus
    (``"ca1"``). Bins start at the first tracked sample, and a last short bin is left out.
    ``bin_size`` is in seconds, and bins finer than the 120 Hz tracking get interpolated behaviour.

    Examples
    --------
    >>> head_direction(bin_size=0.05)
    Recording(10,587 bins of 0.05 s, 15 units, 44,618 spikes)
    """
    return head_direction_session().binned(bin_size)


def _made_up_trials(time: NDArray, angle: NDArray) -> "TimeIntervals":
    """A trial round each moment at which the head turns to within 30 degrees of a quarter turn."""
    from pynwb.epoch import TimeIntervals

    trials = TimeIntervals(
        name="trials",
        description="Made up: the mouse had no task. Each trial is cut round a turn of its head.",
    )
    trials.add_column("turn_time", "when the head came within 30 degrees of the direction")
    trials.add_column("direction", "0, 90, 180 or 270 degrees")
    quarter = np.round(angle / (np.pi / 2))
    facing = np.abs(angle - quarter * np.pi / 2) < np.pi / 6
    free = time[0]
    for frame in np.flatnonzero(facing[1:] & ~facing[:-1]) + 1:
        turn, direction = time[frame], int(quarter[frame]) % 4 * 90
        if free <= turn - 0.5 and turn + 1 <= time[-1]:
            free = turn + 1
            trials.add_interval(turn - 0.5, free, turn_time=turn, direction=direction)
    return trials


def write_example_nwb(path: str | Path, *, overwrite: bool = False) -> Path:
    """Write the recording of :func:`head_direction` as a small NWB file, and return its path.

    It holds ``units``, the series ``ry``, ``position`` and ``speed``, one epoch tagged ``wake``
    and a trials table.

    **The trials are made up**, for the mouse had no task. The spikes in them are real. Each runs
    from 0.5 s before to 1 s after its ``turn_time``, when the head came within 30 degrees of its
    ``direction`` (0, 90, 180 or 270 degrees). No two overlap.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_example_nwb(Path(folder) / "example.nwb").name
    'example.nwb'
    """
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists already. Pass overwrite=True to replace it.")
    description = (
        "Extract of recording A2929-200711, from the pynapple authors (MIT licence). "
        "The trials are made up from turns of the head."
    )
    session = head_direction_session()
    assert session.angle is not None and session.position is not None
    series = {"speed": (speed(session.time, session.position), "meters/second")}
    trials = _made_up_trials(session.time, session.angle)
    write_nwb(session, path, description, series=series, trials=trials)
    return path


def essay_recording(bin_size: float = 0.05) -> Recording:
    """The essay's own recording, Mouse32-140822 (Peyrache et al. 2015, doi:10.1038/nn.3968).

    nemos downloads and caches it, which needs the internet.

    Examples
    --------
    >>> recording = essay_recording(bin_size=0.05)  # doctest: +SKIP
    """
    import nemos as nmo

    check.positive(bin_size, "bin_size")
    name = "Mouse32-140822.nwb"
    try:
        path = nmo.fetch.fetch_data(name)
    except (OSError, ValueError) as error:  # ValueError is a wrong checksum
        raise OSError(
            f"Could not download {name} ({error}). Check the connection and try again, or pass "
            "a copy of the file to load_nwb."
        ) from error
    return load_nwb(path, bin_size, angle="ry", epoch="wake")


@dataclass(frozen=True, eq=False)
class StimulusRecording:
    """One neuron's binned spikes and the stimulus that drove it.

    Attributes
    ----------
    counts : (time,) array of int
        Spikes in each bin.
    stimulus : (time,) array
        The sound's mean amplitude in each bin, on a linear scale.
    time : (time,) array
        Bin centres in seconds.
    bin_size : float
        Seconds.
    spike_times : (spike,) array
        Seconds.
    """

    counts: NDArray
    stimulus: NDArray
    time: NDArray
    bin_size: float
    spike_times: NDArray


def grasshopper(bin_size: float = 0.001, recording: int = 1) -> StimulusRecording:
    """Ten seconds of a grasshopper auditory receptor (Rokem et al. 2006), published with nitime.

    Parameters
    ----------
    bin_size : float
        Seconds. The stimulus is kept at 0.5 ms, and held constant within that.
    recording : {1, 2}
        The sound's amplitude is noise with a cut-off of 200 Hz in 1, and of 800 Hz in 2.

    Examples
    --------
    >>> receptor = grasshopper()
    >>> receptor.counts.shape, int(receptor.counts.sum())
    ((10000,), 929)
    """
    check.choice(recording, "recording", 1, 2)
    arrays = _read("grasshopper")
    spike_times = arrays[f"spikes{recording:.0f}"] / 1e6
    samples = arrays[f"stimulus{recording:.0f}"].astype(float)
    bins = Bins([(0, _STIMULUS_STEP * len(samples))], bin_size, 1)
    stimulus = bins.held_mean(_STIMULUS_STEP * np.arange(len(samples)), samples)
    return StimulusRecording(
        bins.count(spike_times), stimulus, bins.centres, bins.size, spike_times
    )


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Earthquakes in time order.

    Attributes
    ----------
    hours : (event,) array
        Hours since the mainshock.
    magnitude : (event,) array
    """

    hours: NDArray
    magnitude: NDArray


def ridgecrest() -> Catalogue:
    """A week of aftershocks of the magnitude 7.1 Ridgecrest earthquake, from USGS ComCat.

    Magnitudes are 2.5 and up. The mainshock, at 03:19:53.04 UTC on 6 July 2019, is left out.

    Examples
    --------
    >>> quakes = ridgecrest()
    >>> len(quakes.hours), int((quakes.magnitude >= 4).sum())
    (829, 54)
    """
    return Catalogue(**_read("ridgecrest"))


def mouse_choices() -> dict[str, NDArray]:
    """The columns of a table of trials: six days of a mouse's visual task. See :doc:`data`.

    >>> list(mouse_choices())
    ['day', 'contrast', 'side', 'chance_left', 'chose_left']
    """
    return _read("mouse_choices")


def population_counts(bin_size: float = 0.25) -> NDArray:
    """(time, unit) counts over 120 s, from spikes timed to 1 ms. See :doc:`data`.

    >>> population_counts(bin_size=0.25).shape
    (480, 144)
    """
    arrays = _read("population_counts")
    trains = np.split(arrays["spike_steps"].cumsum() / 1e3, arrays["n_spikes"].cumsum()[:-1])
    return Bins([(0, 120)], bin_size, len(trains)).counts(trains, [])
