"""The one loop over a contest: chunk after chunk, in time order, with the next few read ahead."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from spikebet._arrays.types import Order
from spikebet._inputs.contest import Chunk, Contest

CHUNK = 1 << 17  # values read at once
STRIP = 128  # units read at once
THREADS = 2
T = TypeVar("T")


def _cut_evenly(length: int, most: int) -> list[slice]:
    n_parts = -(-length // most)
    return [slice(*ends) for ends in pairwise(i * length // n_parts for i in range(n_parts + 1))]


def each_chunk(
    contest: Contest, work: Callable[[Chunk], T], order: Order = "F"
) -> Iterator[tuple[slice, slice, T]]:
    """Yield each chunk's rounds, its units, and what ``work`` makes of it.

    A chunk is copied so that each unit's rounds lie together, which suits work that runs through
    time. Work that only adds up can save the copy with ``order="K"``, and take wider strips.
    """

    @np.errstate(all="ignore")  # infinities and NaN are results here
    def task(rounds: slice, units: slice) -> tuple[slice, slice, T]:
        return rounds, units, work(contest.read(rounds, units, order))

    places = [
        (rounds, units)
        for units in _cut_evenly(contest.data.n_units, STRIP if order == "F" else 8 * STRIP)
        for rounds in _cut_evenly(contest.data.n_rounds, CHUNK // (units.stop - units.start))
    ]
    if len(places) == 1:
        yield task(*places[0])
        return
    # NumPy releases the interpreter's lock, so threads add speed.
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[Future] = deque()
        for place in places:
            ahead.append(pool.submit(task, *place))
            if len(ahead) > THREADS:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
