"""Share tasks between cores. NumPy releases the interpreter's lock, so threads add speed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def in_parallel(task: Callable[[slice], T], spans: list[slice]) -> list[T]:
    """Run a task on each span, and return the results in order."""
    quiet = np.errstate(all="ignore")(task)  # infinities and NaN are results here
    if len(spans) == 1:
        return [quiet(spans[0])]
    n_cores, helpers = _helpers(os.getpid())
    ours = -(-len(spans) // n_cores)  # the calling thread's share
    theirs = [helpers.submit(quiet, span) for span in spans[ours:]]
    try:
        return [*map(quiet, spans[:ours]), *(future.result() for future in theirs)]
    finally:
        wait(theirs)  # after an error, nothing may still be reading the caller's arrays


@cache
def _helpers(process: int) -> tuple[int, ThreadPoolExecutor]:
    """Threads are slow to start, so they are kept. A forked process needs its own."""
    # glibc hands freed chunks back to the system, which doubles the time, until it has seen one
    # larger block freed. This block is never written, so it costs nothing.
    np.empty(12 * 2**20, np.uint8)
    affinity = getattr(os, "sched_getaffinity", None)
    n_cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return n_cores, ThreadPoolExecutor(max(n_cores - 1, 1), "spikebet")
