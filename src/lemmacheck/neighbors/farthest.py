"""Farthest-point traversal. Each new centre visits only the nodes that it can bring closer."""

import math
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.distances import distance, possibly_within
from lemmacheck.neighbors.lanes import WIDTH, keep_loops_rolled
from lemmacheck.neighbors.tree import STACK_DEPTH, Tree


class _State(NamedTuple):
    gap: NDArray  # by position: the distance to the nearest centre so far
    farthest: NDArray  # by node: the position with the greatest gap, and the lowest row among ties
    stack: NDArray


def traverse(tree: Tree, start: int, radius: float, most: int) -> tuple[NDArray, NDArray]:
    """Choose up to `most` rows, from row `start`, until all points are within `radius` of one.

    Also return, after each choice, the greatest distance from a point to those chosen.
    """
    state = _State(np.full(len(tree.order), math.inf), tree.start.copy(), np.empty(2 * STACK_DEPTH, np.int64))
    chosen, gaps = np.empty(most, np.int64), np.empty(most)
    count = _traverse(tree, int(np.flatnonzero(tree.order == start)[0]), radius, state, chosen, gaps)
    return tree.order[chosen[:count]], gaps[:count].copy()


@kernel
def _traverse(tree: Tree, center: int, radius: float, state: _State, chosen: NDArray, gaps: NDArray) -> int:
    keep_loops_rolled()
    for count in range(len(chosen)):
        chosen[count] = center
        _add_center(tree, center, state)
        center = state.farthest[1]
        gaps[count] = state.gap[center]
        if gaps[count] <= radius:
            return count + 1
    return len(chosen)


@inlined
def _add_center(tree: Tree, center: int, state: _State) -> None:
    gap, farthest, stack = state
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[uintp(depth)]
        if node < 0:  # Both of its children are now up to date.
            farthest[-node] = _farther(tree, gap, farthest[-2 * node], farthest[-2 * node + 1])
        elif _estimate_to_box(tree, center, node) > possibly_within(tree, gap[farthest[node]] * tree.scale):
            continue
        elif node < len(tree.blocks):
            stack[depth], stack[depth + 1], stack[depth + 2] = -node, 2 * node, 2 * node + 1
            depth += 3
        else:
            winner = tree.start[node]
            for position in range(tree.start[node], tree.start[node] + tree.size[node]):
                gap[uintp(position)] = min(
                    gap[uintp(position)], distance(tree.points, center, tree.points, position)
                )
                winner = _farther(tree, gap, winner, position)
            farthest[node] = winner


@inlined
def _farther(tree: Tree, gap: NDArray, one: int, other: int) -> int:
    if gap[uintp(one)] == gap[uintp(other)]:
        return one if tree.order[one] < tree.order[other] else other
    return one if gap[uintp(one)] > gap[uintp(other)] else other


@inlined
def _estimate_to_box(tree: Tree, position: int, node: int) -> float:
    total = 0.0
    for axis in range(tree.blocks.shape[1]):
        value = np.float64(tree.blocks[position // WIDTH, axis, position % WIDTH])
        outside = max(tree.low[node, axis] - value, value - tree.high[node, axis], 0.0)
        total += outside * outside
    return total
