"""Writing a small NWB file."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import NDArray

from spikebet.recording import Session

if TYPE_CHECKING:
    from pynwb.epoch import TimeIntervals


def write_nwb(
    session: Session,
    path: str | Path,
    description: str,
    *,
    series: Mapping[str, tuple[NDArray, str]] | None = None,
    trials: "TimeIntervals | None" = None,
) -> None:
    """Write a session in the layout that :func:`load_nwb` reads by default.

    ``series`` maps each name to its values at ``session.time`` and their unit. ``trials`` is a
    table of pynwb's class ``TimeIntervals``.

    Examples
    --------
    >>> import numpy as np
    >>> from spikebet.nwb import load_nwb
    >>> from tempfile import TemporaryDirectory
    >>> time = np.linspace(0, 1, 101)
    >>> spikes, units, region = [np.array([0.2, 0.7])], np.array([0]), np.array(["adn"])
    >>> session = Session(spikes, units, region, time, angle=time, epochs=[(0.0, 1.0)])
    >>> with TemporaryDirectory() as folder:
    ...     write_nwb(session, Path(folder) / "one.nwb", "Two spikes")
    ...     load_nwb(Path(folder) / "one.nwb", 0.5).counts.tolist()
    [[1], [1]]
    """
    from pynwb import NWBHDF5IO, NWBFile, TimeSeries
    from pynwb.behavior import CompassDirection, Position, SpatialSeries

    # NWB demands a start time, and a Session has none.
    nwb = NWBFile(description, Path(path).stem, datetime.fromtimestamp(0, UTC), trials=trials)
    nwb.add_unit_column("location", "brain region")
    for label, region, train in zip(session.units, session.region, session.spikes, strict=True):
        nwb.add_unit(id=int(label), location=str(region), spike_times=train)
    for start, stop in session.epochs:
        nwb.add_epoch(start, stop, tags=["wake"])
    clock = session.time  # or the angle, whose timestamps the others then share
    if session.angle is not None:
        unit = session.angle_unit or "radians"
        clock = SpatialSeries(name="ry", data=session.angle, timestamps=clock, unit=unit)
        nwb.add_acquisition(CompassDirection(spatial_series=clock))
    if session.position is not None:
        floor = SpatialSeries(name="position", data=session.position, timestamps=clock)
        nwb.add_acquisition(Position(spatial_series=floor))
    for name, (values, unit) in (series or {}).items():
        nwb.add_acquisition(TimeSeries(name=name, data=values, unit=unit, timestamps=clock))
    with NWBHDF5IO(path, "w") as file:
        file.write(nwb)
