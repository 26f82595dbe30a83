"""One round of Borůvka's search: the lightest edge out of each component.

Weights are exact. Vector comparisons use keys, which are weights rounded monotonically to the
frame's type, so a key above another's always means a heavier edge.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.distances import (
    distance,
    estimates_to_box,
    estimates_to_leaf,
    occupied_lanes,
    possibly_within,
    stack_children,
    stack_surroundings,
    surely_within,
)
from lemmacheck.neighbors.lanes import (
    WIDTH,
    at_most,
    first_lane,
    keep_loops_rolled,
    lane_count,
    least_lane,
    load,
    maximum,
    store,
    where_equal,
)
from lemmacheck.neighbors.tree import STACK_DEPTH, Tree


class Forest(NamedTuple):
    """The state between rounds, by position in the tree. An infinite key marks what is never a partner."""

    alpha: float
    limit: float
    key_scale: float
    greatest_key: float
    core: NDArray
    core_key: NDArray  # padded to whole leaves, as is `label`
    label: NDArray  # the root of each point's component
    floor: NDArray  # no edge from this point to another component is lighter
    weight: NDArray  # the lightest such edge found so far, and
    partner: NDArray  # its other end
    least_key: NDArray  # by node: the least core key,
    owner: NDArray  # the component of a point that has it, and
    other_key: NDArray  # the least among the points of other components


class _Scratch(NamedTuple):
    best: NDArray  # (n,) by component: the lightest edge that this chunk knows
    bound: NDArray  # (32,) by lane: the key of a recent value of `best`, and
    reach: NDArray  # the greatest estimate that could beat it
    estimates: NDArray  # (32,) from one point to one leaf
    stack: NDArray


def new_forest(tree: Tree, core: NDArray, alpha: float, limit: float) -> Forest:
    """Start with each point alone."""
    n, leaves, dtype = len(core), len(tree.blocks), tree.blocks.dtype
    # Any scale is correct. This one makes keys comparable with estimates, to guess the best partner.
    key_scale, greatest_key = tree.scale * min(max(alpha, 1e-3), 1e3), float(np.finfo(dtype).max)
    core_key = np.full(leaves * WIDTH, math.inf, dtype)
    with np.errstate(over="ignore"):
        core_key[:n] = np.minimum(np.square(core * key_scale), greatest_key)
    forest = Forest(
        float(alpha),
        float(limit),
        key_scale,
        greatest_key,
        core,
        core_key,
        label=np.arange(leaves * WIDTH, dtype=np.int32),
        floor=core.copy(),
        weight=np.full(n, math.inf),
        partner=np.zeros(n, np.int32),
        least_key=np.empty(2 * leaves, dtype),
        owner=np.empty(2 * leaves, np.int32),
        other_key=np.empty(2 * leaves, dtype),
    )
    _join_copies(tree.points, forest)
    return forest


@kernel
def _join_copies(points: NDArray, forest: Forest) -> None:
    """Let the first of a run of equal points search for all, or their tied edges take quadratic time."""
    for point in range(1, len(points)):
        axis = 0
        while axis < points.shape[1] and points[point, axis] == points[point - 1, axis]:
            axis += 1
        if axis == points.shape[1]:
            forest.weight[point - 1] = forest.weight[point] = forest.core[point]
            forest.partner[point - 1], forest.partner[point] = point, point - 1
            forest.floor[point] = forest.core_key[point] = math.inf


@kernel
def summarize_nodes(forest: Forest, start: NDArray) -> None:
    """Bring `least_key`, `owner` and `other_key` up to date with the labels."""
    keep_loops_rolled()
    least, owner, other = forest.least_key, forest.owner, forest.other_key
    for node in range(len(start) - 1, 0, -1):
        if 2 * node < len(start):
            lower = 2 * node + (least[2 * node + 1] < least[2 * node])
            least[node], owner[node] = least[lower], owner[lower]
            sibling = other[lower ^ 1] if owner[lower ^ 1] == owner[lower] else least[lower ^ 1]
            other[node] = min(other[lower], sibling)
        else:
            leaf = start[node] // WIDTH
            keys = load(forest.core_key, leaf)
            least[node] = least_lane(keys, -1)
            owner[node] = forest.label[start[node] + first_lane(at_most(keys, least[node]))]
            other[node] = least_lane(where_equal(load(forest.label, leaf), owner[node], math.inf, keys), -1)


def search_leaves(tree: Tree, forest: Forest, resting: int) -> Callable[[int, int], None]:
    """Return the work for a range of leaves. It leaves each component's lightest edge in `forest.weight`."""

    def search(first: int, stop: int) -> None:
        bound, reach, estimates = np.zeros((3, WIDTH), tree.blocks.dtype)
        scratch = _Scratch(
            np.empty(len(tree.order)), bound, reach, estimates, np.empty(STACK_DEPTH, np.int64)
        )
        _search(tree, forest, resting, first, stop, scratch)

    return search


@kernel
def _search(tree: Tree, forest: Forest, resting: int, first: int, stop: int, scratch: _Scratch) -> None:
    keep_loops_rolled()
    best, label, floor = scratch.best, forest.label, forest.floor
    points = range(first * WIDTH, min(len(tree.order), stop * WIDTH))
    for point in points:
        best[uintp(label[uintp(point)])] = math.inf
    for point in points:
        if forest.weight[uintp(point)] < best[uintp(label[uintp(point)])]:
            best[uintp(label[uintp(point)])] = forest.weight[uintp(point)]
    if resting >= 0:
        best[resting] = 0
    for packet in range(first, stop):
        occupied, active = lane_count(occupied_lanes(tree, packet)), 0
        for lane in range(occupied):
            here = uintp(packet * WIDTH + lane)
            active |= int(floor[here] < best[uintp(label[here])]) << lane
        if not active:
            continue
        lanes = active
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            _set_bounds(tree, forest, lane, best[uintp(label[uintp(packet * WIDTH + lane)])], scratch)
        _search_from_leaf(tree, forest, packet, active, scratch)
        for lane in range(occupied):
            here = uintp(packet * WIDTH + lane)
            floor[here] = max(floor[here], best[uintp(label[here])])


@inlined
def _longest(tree: Tree, forest: Forest, weight: float) -> float:
    """The length, in the frame's units, of the longest edge of at most this weight."""
    return (
        forest.limit if forest.alpha == math.inf else min(weight * forest.alpha, forest.limit)
    ) * tree.scale


@inlined
def _set_bounds(tree: Tree, forest: Forest, lane: int, weight: float, scratch: _Scratch) -> None:
    scaled = weight * forest.key_scale
    scratch.bound[uintp(lane)] = min(scaled * scaled, forest.greatest_key)
    scratch.reach[uintp(lane)] = possibly_within(tree, _longest(tree, forest, weight))


@inlined
def _search_from_leaf(tree: Tree, forest: Forest, packet: int, active: int, scratch: _Scratch) -> None:
    stack = scratch.stack
    depth = stack_surroundings(tree, packet, stack)
    while depth and active:
        depth -= 1
        node = stack[uintp(depth)]
        owner, least, other = (
            forest.owner[uintp(node)],
            forest.least_key[uintp(node)],
            forest.other_key[uintp(node)],
        )
        foreign_keys = where_equal(load(forest.label, packet), owner, other, least)
        lanes = active & at_most(foreign_keys, load(scratch.bound, 0))
        if not lanes:
            continue
        lanes &= at_most(estimates_to_box(tree.blocks, packet, tree, node)[0], load(scratch.reach, 0))
        if not lanes:
            continue
        if node < len(tree.blocks):
            depth = stack_children(tree, packet, node, stack, depth)
            continue
        leaf = tree.start[uintp(node)] // WIDTH
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            active ^= _scan(tree, forest, packet, lane, leaf, scratch) << lane


@inlined
def _scan(tree: Tree, forest: Forest, packet: int, lane: int, leaf: int, scratch: _Scratch) -> int:
    """Look in one leaf for an edge that beats the best of a point's component. Return 1 if none ever can."""
    point = packet * WIDTH + lane
    component, floor = forest.label[uintp(point)], forest.floor[uintp(point)]
    best = scratch.best[uintp(component)]
    if floor >= best:
        return 1
    _set_bounds(tree, forest, lane, best, scratch)
    estimates = estimates_to_leaf(tree.blocks, point, tree.blocks, leaf)
    keys = where_equal(load(forest.label, leaf), component, math.inf, load(forest.core_key, leaf))
    candidates = at_most(estimates, scratch.reach[uintp(lane)]) & at_most(keys, scratch.bound[uintp(lane)])
    while candidates:
        store(scratch.estimates, 0, estimates)
        promise = maximum(estimates, keys)
        chosen = first_lane(candidates & at_most(promise, least_lane(promise, candidates)))
        other = leaf * WIDTH + chosen
        weight = max(forest.core[uintp(point)], forest.core[uintp(other)])
        if scratch.estimates[uintp(chosen)] > surely_within(tree, _longest(tree, forest, weight)):
            length = distance(tree.points, point, tree.points, other)
            weight = max(weight, length / forest.alpha) if length <= forest.limit else math.inf
        if weight < best:
            best = scratch.best[uintp(component)] = forest.weight[uintp(point)] = weight
            forest.partner[uintp(point)] = other
            if floor >= best:
                return 1
            _set_bounds(tree, forest, lane, best, scratch)
        candidates &= at_most(estimates, scratch.reach[uintp(lane)]) & at_most(
            keys, scratch.bound[uintp(lane)]
        )
        candidates &= ~(1 << chosen)
    return 0
