"""For 32 queries at once: count what lies inside a shell, and list the leaves that meet it."""

import math
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import subroutine
from lemmacheck.neighbors.distances import estimates_to_box, nearer_child, past_doubt
from lemmacheck.neighbors.lanes import (
    WIDTH,
    at_most,
    below,
    filled,
    first_lane,
    keep_loops_rolled,
    load,
    minimum,
    store,
)
from lemmacheck.neighbors.tree import STACK_DEPTH, Tree


class Shells(NamedTuple):
    """One thread's working space, with an entry for each lane."""

    inner: NDArray  # in: the shell holds the estimates above `inner` and at most `outer`
    outer: NDArray
    inside: NDArray  # out: the points in nodes that are wholly at or below `inner`
    listed: NDArray  # out: how many other leaves may have points at or below `outer`
    leaves: NDArray  # out: those leaves
    cap: NDArray  # out: an estimate within which there are surely `enough` points
    stack: NDArray


def empty_shells(tree: Tree) -> Shells:
    inner, outer, cap = np.zeros((3, WIDTH), tree.blocks.dtype)
    inside, listed = np.zeros((2, WIDTH), np.int64)
    leaves = np.empty((WIDTH, len(tree.blocks) | 1), np.int32)  # An odd stride spreads rows over the cache.
    return Shells(inner, outer, inside, listed, leaves, cap, np.empty(2 * STACK_DEPTH, np.int64))


@subroutine
def find_shells(tree: Tree, queries: NDArray, packet: int, lanes: int, enough: int, shells: Shells) -> None:
    """Fill in `shells` for the given lanes of one leaf of queries.

    A node with `enough` points caps the search at its far corner, so a poor guess at `outer` costs
    little. The lists are complete up to `outer` or to safely past `cap`, whichever is less.
    """
    keep_loops_rolled()
    for lane in range(WIDTH):
        shells.inside[lane] = shells.listed[lane] = 0
    inner, outer = load(shells.inner, 0), load(shells.outer, 0)
    cap = filled(queries, math.inf)
    stack, depth = shells.stack, 2
    stack[0], stack[1] = 1, lanes
    while depth:
        depth -= 2
        node, lanes = stack[uintp(depth)], stack[uintp(depth + 1)]
        size = tree.size[uintp(node)]
        nearest, farthest = estimates_to_box(queries, packet, tree, node)
        lanes &= at_most(nearest, outer)
        if not lanes:
            continue
        covering = lanes & at_most(farthest, inner)
        lanes ^= covering
        while covering:
            shells.inside[uintp(first_lane(covering))] += size
            covering &= covering - 1
        if size >= enough:
            cap = minimum(farthest, cap)
            outer = minimum(past_doubt(tree, cap), outer)
            lanes &= below(0, outer)  # Exact duplicates need no more search.
        if node < len(tree.blocks):
            child = nearer_child(queries, packet, tree, node)
            stack[uintp(depth)], stack[uintp(depth + 1)] = child ^ 1, lanes
            stack[uintp(depth + 2)], stack[uintp(depth + 3)] = child, lanes
            depth += 4 if lanes else 0
            continue
        leaf = tree.start[uintp(node)] // WIDTH
        while lanes:
            lane = uintp(first_lane(lanes))
            shells.leaves[lane, uintp(shells.listed[lane])] = leaf
            shells.listed[lane] += 1
            lanes &= lanes - 1
    store(shells.cap, 0, cap)
