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
def estimates_to_leaf(queries: NDArray, packet: int, lane: int, blocks: NDArray, leaf: int) -> Any:
    """From one lane of a leaf of queries to all the points of a leaf."""
    axes = blocks.shape[1]
    total = filled(blocks, 0)
    for axis in range(axes):
        query = queries[uintp(packet), uintp(axis), uintp(lane)]
        total = add_square(total, subtract(load(blocks, leaf * axes + axis), query))
    return total


@inlined
def estimates_to_box(queries: NDArray, packet: int, tree: Tree, node: int) -> Any:
    """From all of a leaf of queries to the nearest and to the farthest point of a node's box."""
    axes = queries.shape[1]
    nearest = farthest = filled(queries, 0)
    for axis in range(axes):
        query = load(queries, packet * axes + axis)
        low, high = tree.low[uintp(node), uintp(axis)], tree.high[uintp(node), uintp(axis)]
        nearest = add_square(nearest, maximum(subtract(low, query), maximum(subtract(query, high), 0)))
        farthest = add_square(farthest, maximum(subtract(query, low), subtract(high, query)))
    return nearest, farthest


@inlined
def nearer_child(queries: NDArray, packet: int, tree: Tree, node: int) -> int:
    """The child on the side of a leaf's first query."""
    axis = uintp(tree.axis[uintp(node)])
    return 2 * node + (queries[uintp(packet), axis, 0] > tree.high[uintp(2 * node), axis])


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
    child = nearer_child(tree.blocks, leaf, tree, node)
    stack[uintp(depth)], stack[uintp(depth + 1)] = child ^ 1, child
    return depth + 2


@inlined
def occupied_lanes(tree: Tree, leaf: int) -> int:
    return (1 << min(WIDTH, len(tree.order) - leaf * WIDTH)) - 1
