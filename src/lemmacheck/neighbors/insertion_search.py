"""The k-th radius for small k: 32 queries keep their k least estimates in order, side by side."""

import math
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.distances import (
    estimates_to_box,
    estimates_to_leaf,
    occupied_lanes,
    past_doubt,
    stack_children,
    stack_surroundings,
)
from lemmacheck.neighbors.lanes import (
    WIDTH,
    aligned_empty,
    at_most,
    below,
    filled,
    first_lane,
    keep_loops_rolled,
    load,
    maximum,
    minimum,
    store,
)
from lemmacheck.neighbors.ranking import Rows, distance_of_rank, fill_rows
from lemmacheck.neighbors.tree import STACK_DEPTH, Tree


class Lists(NamedTuple):
    """One thread's working space, with a lane for each query."""

    least: NDArray  # (k, 32) the least estimates so far, in order
    outer: NDArray  # no estimate above this matters
    leaves: NDArray  # (32, leaves) the leaves that had an estimate that mattered, and
    listed: NDArray  # how many those are
    stack: NDArray


def empty_lists(tree: Tree, k: int) -> Lists:
    least, outer = aligned_empty((k, WIDTH), tree.blocks.dtype), aligned_empty((WIDTH,), tree.blocks.dtype)
    leaves = np.empty((WIDTH, len(tree.blocks) | 1), np.int64)  # An odd stride spreads rows over the cache.
    return Lists(least, outer, leaves, np.empty(WIDTH, np.int64), np.empty(STACK_DEPTH, np.int64))


@kernel
def search_by_insertion(tree: Tree, first: int, stop: int, lists: Lists, rows: Rows, radii: NDArray) -> None:
    """Fill in `radii`, which starts at zero, for a range of leaves."""
    keep_loops_rolled()
    k = len(lists.least)
    for packet in range(first, stop):
        lanes = _gather(tree, packet, lists)
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            query, leaves, listed = packet * WIDTH + lane, lists.leaves[lane], lists.listed[lane]
            fill_rows(tree, query, leaves, 0, listed, rows)
            kth = np.float64(lists.least[k - 1, lane])
            radii[query] = distance_of_rank(tree, query, k, kth, kth, leaves, listed, rows)


@inlined
def _gather(tree: Tree, packet: int, lists: Lists) -> int:
    """Fill `least`, and list the leaves that gave to it. Return the lanes whose radius may be positive."""
    least = lists.least
    for rank in range(len(least)):
        store(least, rank, filled(least, math.inf))
    store(lists.outer, 0, filled(least, math.inf))
    for lane in range(WIDTH):
        lists.listed[lane] = 0
    active, depth = occupied_lanes(tree, packet), stack_surroundings(tree, packet, lists.stack)
    while depth:
        depth -= 1
        node = lists.stack[uintp(depth)]
        lanes = active & at_most(estimates_to_box(tree.blocks, packet, tree, node)[0], load(lists.outer, 0))
        if not lanes:
            continue
        if node < len(tree.blocks):
            depth = stack_children(tree, packet, node, lists.stack, depth)
            continue
        _insert_leaf(tree.blocks, packet, lanes, tree.start[uintp(node)] // WIDTH, lists)
        outer = past_doubt(tree, load(least, len(least) - 1))
        store(lists.outer, 0, outer)
        active &= below(0, outer)  # A point with k exact copies is done.
    return active


@inlined
def _insert_leaf(blocks: NDArray, packet: int, lanes: int, leaf: int, lists: Lists) -> None:
    candidates, least = 0, lists.least
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        near = at_most(
            estimates_to_leaf(blocks, packet * WIDTH + lane, blocks, leaf), lists.outer[uintp(lane)]
        )
        lists.leaves[uintp(lane), uintp(lists.listed[uintp(lane)])] = leaf
        lists.listed[uintp(lane)] += near != 0
        candidates |= near
    while candidates:
        # The roles turn round: one candidate meets all 32 queries, and sinks to its place in each list.
        estimates = estimates_to_leaf(blocks, leaf * WIDTH + first_lane(candidates), blocks, packet)
        candidates &= candidates - 1
        for rank in range(len(least)):
            held = load(least, rank)
            store(least, rank, minimum(estimates, held))
            estimates = maximum(estimates, held)
