"""Quickselect without unpredictable branches."""

from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, subroutine
from lemmacheck.neighbors.lanes import keep_loops_rolled


@subroutine
def select(keys: NDArray, items: NDArray, first: int, stop: int, target: int) -> None:
    """Permute `first:stop` of both arrays so that `keys[target]` is in its sorted place."""
    keep_loops_rolled()
    state = stop
    while stop - first > 1:
        # Pseudo-random pivots, since sorted and periodic inputs are common.
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        offset = (state * (stop - first)) >> 33
        a, b, c = keys[first + offset], keys[(first + stop) >> 1], keys[stop - 1 - offset]
        pivot = max(min(a, b), min(max(a, b), c))
        split = _partition(keys, items, first, stop, pivot, False)
        if split == first:  # The pivot is the least key. Set all its copies aside.
            split = _partition(keys, items, first, stop, pivot, True)
            if target < split:
                return
        if target < split:
            stop = split
        else:
            first = split


@inlined
def _partition(keys: NDArray, items: NDArray, first: int, stop: int, pivot: float, closed: bool) -> int:
    split = first
    for position in range(first, stop):
        here, there = uintp(position), uintp(split)  # Unsigned indices skip the test for wrapping.
        key, item = keys[here], items[here]
        keys[here], items[here] = keys[there], items[there]
        keys[there], items[there] = key, item
        split += key <= pivot if closed else key < pivot
    return split
