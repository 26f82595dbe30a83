"""How the loops are compiled, and how they are spread over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, cast

import numba

from lemmacheck.neighbors.validation import as_integer

# Without Numba's runtime a loop cannot allocate, and pays for no reference counts.
# Callers hand in the scratch arrays, so the memory in use can be read off the Python side.
_compiled: Any = partial(cast(Any, numba.njit), _nrt=False, error_model="numpy", no_cfunc_wrapper=True)

kernel = _compiled(cache=True, nogil=True)  # called from Python
subroutine = _compiled(no_cpython_wrapper=True, forceinline=False)  # Unstated, this is inherited.
inlined = _compiled(no_cpython_wrapper=True, forceinline=True)

_LEAVES_PER_CHUNK = 256
_MOST_CHUNKS = 64


def thread_count(workers: int | None) -> int:
    """By default use every core, within the limits that process pools put in the environment."""
    if workers is not None:
        return as_integer(workers, "workers", least=1)
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdecimal() else cores


def for_each_chunk(work: Callable[[int, int], None], leaves: int, threads: int) -> None:
    """Call `work(first, stop)` on ranges of leaves.

    The ranges do not depend on the number of threads, so neither does the way that ties fall.
    """
    chunks = min(_MOST_CHUNKS, -(-leaves // _LEAVES_PER_CHUNK))
    ranges = list(pairwise(leaves * chunk // chunks for chunk in range(chunks + 1)))
    if min(threads, chunks) == 1:
        for first, stop in ranges:
            work(first, stop)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda ends: work(*ends), ranges))
