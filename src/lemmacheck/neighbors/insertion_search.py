"""The k-th radius for small k: 32 queries keep their k least estimates in order, side by side."""

import math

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
from lemmacheck.neighbors.ranking import Rows, distance_of_rank
from lemmacheck.neighbors.shells import Shells
from lemmacheck.neighbors.tree import Tree


@kernel
def search_by_insertion(
    tree: Tree, first: int, stop: int, least: NDArray, shells: Shells, rows: Rows, radii: NDArray
) -> None:
    """Fill in `radii`, which starts at zero, for a range of leaves. `least` has shape (k, 32)."""
    keep_loops_rolled()
    k = len(least)
    for packet in range(first, stop):
        lanes = _gather(tree, packet, least, shells)
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            for row in range(shells.listed[lane]):
                leaf = np.int64(shells.leaves[uintp(lane), row])
                store(rows.estimates, row, estimates_to_leaf(tree.blocks, packet, lane, tree.blocks, leaf))
            kth = np.float64(least[k - 1, lane])
            radii[packet * WIDTH + lane] = distance_of_rank(tree, packet, lane, k, kth, kth, shells, rows)


@inlined
def _gather(tree: Tree, packet: int, least: NDArray, shells: Shells) -> int:
    """Fill `least`, and list the leaves that gave to it. Return the lanes whose radius may be positive."""
    for rank in range(len(least)):
        store(least, rank, filled(least, math.inf))
    store(shells.outer, 0, filled(least, math.inf))
    for lane in range(WIDTH):
        shells.listed[lane] = 0
    active, depth = occupied_lanes(tree, packet), stack_surroundings(tree, packet, shells.stack)
    while depth:
        depth -= 1
        node = shells.stack[uintp(depth)]
        lanes = active & at_most(estimates_to_box(tree.blocks, packet, tree, node)[0], load(shells.outer, 0))
        if not lanes:
            continue
        if node < len(tree.blocks):
            depth = stack_children(tree, packet, node, shells.stack, depth)
            continue
        _insert_leaf(tree.blocks, packet, lanes, tree.start[uintp(node)] // WIDTH, least, shells)
        outer = past_doubt(tree, load(least, len(least) - 1))
        store(shells.outer, 0, outer)
        active &= below(0, outer)  # A point with k exact copies is done.
    return active


@inlined
def _insert_leaf(blocks: NDArray, packet: int, lanes: int, leaf: int, least: NDArray, shells: Shells) -> None:
    candidates = 0
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        near = at_most(estimates_to_leaf(blocks, packet, lane, blocks, leaf), shells.outer[uintp(lane)])
        shells.leaves[uintp(lane), uintp(shells.listed[uintp(lane)])] = leaf
        shells.listed[uintp(lane)] += near != 0
        candidates |= near
    while candidates:
        # The roles turn round: one candidate meets all 32 queries, and sinks to its place in each list.
        estimates = estimates_to_leaf(blocks, leaf, first_lane(candidates), blocks, packet)
        candidates &= candidates - 1
        for rank in range(len(least)):
            held = load(least, rank)
            store(least, rank, minimum(estimates, held))
            estimates = maximum(estimates, held)
