"""The distance that defines every result, and the estimates that spare most of its evaluations.

An estimate is a squared distance in the tree's frame. Rounding is monotone, and a box is measured
by the same operations as a point, so a box's estimates bound those of its points with no allowance.
"""

import math
from typing import Any

from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined
from lemmacheck.neighbors.lanes import (
    WIDTH,
    add,
    add_square,
    filled,
    load,
    maximum,
    most_negative,
    multiply,
    subtract,
)
from lemmacheck.neighbors.tree import Tree


@inlined
def distance(left: NDArray, left_row: int, right: NDArray, right_row: int) -> float:
    """Sum the squared differences in float64, from the first coordinate to the last, and take the root."""
    total = 0.0
    for axis in range(left.shape[1]):
        difference = left[uintp(left_row), axis] - right[uintp(right_row), axis]
        total += difference * difference
    return math.sqrt(total)


@inlined
def surely_within(tree: Tree, length: float) -> float:
    """A pair whose estimate is at most this is no farther apart than `length`, in the frame's units."""
    shorter = length * (1 - tree.relative) - tree.absolute
    return shorter * shorter if shorter >= 0 else -1.0


@inlined
def possibly_within(tree: Tree, length: float) -> float:
    """A pair whose estimate is above this is farther apart than `length`, in the frame's units."""
    longer = length * (1 + tree.relative) + tree.absolute
    return longer * longer


@inlined
def doubtful_range(tree: Tree, low: float, high: float) -> tuple[float, float]:
    """Pairs with estimates outside this range are surely nearer, or farther, than those in [low, high].

    Twice the frame's error separates two estimates, and a third covers the rounding of the range.
    """
    shorter = math.sqrt(max(low, 0.0)) * (1 - 3 * tree.relative) - 3 * tree.absolute
    longer = math.sqrt(high) * (1 + 3 * tree.relative) + 3 * tree.absolute
    return shorter * shorter if shorter > 1e-150 else -1.0, longer * longer


@inlined
def past_doubt(tree: Tree, estimates: Any) -> Any:
    """Lanes above the upper ends of `doubtful_range`, by (a + b)^2 <= (65/64) a^2 + 65 b^2."""
    return add(multiply(estimates, 1.02 * (1 + 3 * tree.relative) ** 2), 600 * tree.absolute**2)


@inlined
def _coordinate(queries: NDArray, query: int, axis: int) -> float:
    return queries[uintp(query // WIDTH), uintp(axis), uintp(query % WIDTH)]


@inlined
def _add_axis(extremes: Any, query: Any, low: Any, high: Any) -> Any:
    """Add one axis to the estimates for the nearest and the farthest point of a box."""
    under, over = subtract(low, query), subtract(query, high)
    nearest = add_square(extremes[0], maximum(under, maximum(over, 0)))
    return nearest, add_square(extremes[1], most_negative(under, over))


@inlined
def estimates_to_leaf(queries: NDArray, query: int, blocks: NDArray, leaf: int) -> Any:
    """From the query at one position to all the points of a leaf."""
    axes = blocks.shape[1]
    total = filled(blocks, 0)
    for axis in range(axes):
        total = add_square(
            total, subtract(load(blocks, leaf * axes + axis), _coordinate(queries, query, axis))
        )
    return total


@inlined
def estimates_to_box(queries: NDArray, packet: int, tree: Tree, node: int) -> Any:
    """From a whole leaf of queries to the nearest and the farthest point of one node's box."""
    axes = queries.shape[1]
    extremes = filled(queries, 0), filled(queries, 0)
    for axis in range(axes):
        low, high = tree.low[uintp(node), uintp(axis)], tree.high[uintp(node), uintp(axis)]
        extremes = _add_axis(extremes, load(queries, packet * axes + axis), low, high)
    return extremes


@inlined
def estimates_to_boxes(queries: NDArray, query: int, lows: NDArray, highs: NDArray, row: int) -> Any:
    """From the query at one position to the nearest and the farthest points of a row of boxes."""
    axes = queries.shape[1]
    extremes = filled(queries, 0), filled(queries, 0)
    for axis in range(axes):
        low, high = load(lows, row * axes + axis), load(highs, row * axes + axis)
        extremes = _add_axis(extremes, _coordinate(queries, query, axis), low, high)
    return extremes


@inlined
def stack_surroundings(tree: Tree, leaf: int, stack: NDArray) -> int:
    """Stack the siblings of a leaf's ancestors and then the leaf, nearest on top. Return the depth."""
    node, depth = 1, 0
    while node < len(tree.blocks):
        node = 2 * node + (leaf * WIDTH >= tree.start[uintp(2 * node + 1)])
        stack[uintp(depth)] = node ^ 1
        depth += 1
    stack[uintp(depth)] = node
    return depth + 1


@inlined
def stack_children(tree: Tree, leaf: int, node: int, stack: NDArray, depth: int) -> int:
    """Stack a node's children, with the one nearer to a leaf on top. Return the new depth."""
    axis = uintp(tree.axis[uintp(node)])
    child = 2 * node + (tree.blocks[uintp(leaf), axis, 0] > tree.high[uintp(2 * node), axis])
    stack[uintp(depth)], stack[uintp(depth + 1)] = child ^ 1, child
    return depth + 2


@inlined
def occupied_lanes(tree: Tree, leaf: int) -> int:
    return (1 << min(WIDTH, len(tree.order) - leaf * WIDTH)) - 1
