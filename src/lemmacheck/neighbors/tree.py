"""A kd-tree whose leaves hold 32 points, one in each vector lane."""

import math
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.frame import Array, Frame, compact_frame, given_frame
from lemmacheck.neighbors.lanes import WIDTH, aligned_empty, keep_loops_rolled
from lemmacheck.neighbors.selection import select

STACK_DEPTH = 64
_SAMPLES_FOR_AXIS = 24


class Tree(NamedTuple):
    """Node 1 is the root, node i has children 2i and 2i + 1, and nodes from `len(blocks)` on are leaves.

    Leaves are also numbered from left to right: leaf j holds positions 32j to 32j + 31.
    """

    order: NDArray  # (n,) the caller's row at each position
    points: NDArray  # (n, D) the given coordinates, by position
    blocks: NDArray  # (leaves, axes, 32) the frame's coordinates, padded with NaN
    low: NDArray  # (nodes, axes) the bounding boxes, in the frame
    high: NDArray
    start: NDArray  # (nodes,) the first position
    size: NDArray  # (nodes,) the number of points
    axis: NDArray  # (leaves,) the axis along which an inner node is split
    scale: float  # as in Frame
    relative: float
    absolute: float


def build_trees(*point_sets: Array) -> list[Tree]:
    """Index each set of points, all in one frame: float32 if that resolves them, and else float64."""
    together = point_sets[0] if len(point_sets) == 1 else np.concatenate(point_sets)
    largest = max(together.max(), -together.min())
    if largest > 1e150 or 0 < largest < 1e-150:
        raise LemmacheckError(
            f"The largest coordinate is {largest:.3g}, so squared distances do not fit in float64. "
            "Rescale the points."
        )
    ends = np.cumsum([len(points) for points in point_sets])

    def build_in(frame: Frame) -> list[Tree]:
        parts = np.split(frame.coordinates, ends[:-1])
        return [_build(points, part, frame) for points, part in zip(point_sets, parts, strict=True)]

    trees = build_in(compact_frame(together))
    return trees if _resolves_its_points(trees[0]) else build_in(given_frame(together))


def in_given_order(tree: Tree, by_position: NDArray) -> NDArray:
    """Rearrange one value for each position into one for each of the caller's rows."""
    by_row = np.empty_like(by_position)
    by_row[tree.order] = by_position
    return by_row


def _resolves_its_points(tree: Tree) -> bool:
    """Points that the frame blurs together are measured pair by pair, so they must be few."""
    leaves = len(tree.blocks)
    sides = tree.high[leaves:] - tree.low[leaves:]
    blurred = np.count_nonzero(np.einsum("ij,ij->i", sides, sides) < (16 * tree.absolute) ** 2)
    return int(blurred) * WIDTH <= 1000 + 4 * math.sqrt(len(tree.points))


def _build(points: Array, coordinates: Array, frame: Frame) -> Tree:
    n, axes = coordinates.shape
    leaves = -(-n // WIDTH)
    order = np.arange(n)
    start, size, axis = (np.zeros(length, np.int64) for length in (2 * leaves, 2 * leaves, leaves))
    # One type of array, whatever the caller's flags, keeps this to one compilation.
    coordinates = coordinates.view()
    coordinates.flags.writeable = False
    _arrange(coordinates, order, np.empty(n), start, size, axis)
    blocks = aligned_empty((leaves, axes, WIDTH), frame.dtype)
    low, high = np.zeros((2, 2 * leaves, axes), frame.dtype)
    _fill(coordinates, order, start, size, blocks, low, high)
    by_position = points.take(order, axis=0)
    return Tree(
        order, by_position, blocks, low, high, start, size, axis, frame.scale, frame.relative, frame.absolute
    )


@kernel
def _arrange(
    coordinates: Array, order: NDArray, keys: Array, start: NDArray, size: NDArray, axis: NDArray
) -> None:
    """Split each node along its widest axis, so that every leaf but the last is full."""
    keep_loops_rolled()
    leaves = len(axis)
    for node in range(2 * leaves - 1, 0, -1):
        size[node] = WIDTH if node >= leaves else size[2 * node] + size[2 * node + 1]
    size[1] = len(order)
    for node in range(1, leaves):
        first, stop = start[node], start[node] + size[node]
        middle = first + size[2 * node]
        start[2 * node], start[2 * node + 1], size[2 * node + 1] = first, middle, stop - middle
        widest = axis[node] = _widest_axis(coordinates, order, first, stop)
        for position in range(first, stop):
            keys[uintp(position)] = coordinates[uintp(order[uintp(position)]), uintp(widest)]
        select(keys, order, first, stop, middle)


@inlined
def _widest_axis(coordinates: Array, order: NDArray, first: int, stop: int) -> int:
    step = max(1, (stop - first) // _SAMPLES_FOR_AXIS)
    widest, widest_span = 0, -1.0
    for axis in range(coordinates.shape[1]):
        least, most = math.inf, -math.inf
        for position in range(first, stop, step):
            value = coordinates[uintp(order[uintp(position)]), axis]
            least, most = min(least, value), max(most, value)
        if most - least > widest_span:
            widest, widest_span = axis, most - least
    return widest


@kernel
def _fill(
    coordinates: Array,
    order: NDArray,
    start: NDArray,
    size: NDArray,
    blocks: NDArray,
    low: NDArray,
    high: NDArray,
) -> None:
    """Copy the coordinates into the leaves, and take the boxes from the leaves up."""
    keep_loops_rolled()
    leaves, axes, _ = blocks.shape
    for node in range(2 * leaves - 1, 0, -1):
        for axis in range(axes):
            if node < leaves:
                low[node, axis] = min(low[2 * node, axis], low[2 * node + 1, axis])
                high[node, axis] = max(high[2 * node, axis], high[2 * node + 1, axis])
                continue
            leaf, least, most = start[node] // WIDTH, math.inf, -math.inf
            for lane in range(size[node]):
                value = blocks[leaf, axis, lane] = coordinates[uintp(order[uintp(start[node] + lane)]), axis]
                least, most = min(least, value), max(most, value)
            for lane in range(size[node], WIDTH):
                blocks[leaf, axis, lane] = math.nan
            low[node, axis], high[node, axis] = least, most
