"""The number of points in closed balls."""

import numpy as np
from numba import uintp
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.compilation import for_each_chunk, inlined, kernel, thread_count
from lemmacheck.neighbors.distances import (
    distance,
    estimates_to_box,
    estimates_to_leaf,
    occupied_lanes,
    possibly_within,
    surely_within,
)
from lemmacheck.neighbors.lanes import (
    WIDTH,
    aligned_empty,
    at_most,
    first_lane,
    keep_loops_rolled,
    lane_count,
    load,
)
from lemmacheck.neighbors.tree import STACK_DEPTH, Tree, build_trees, in_given_order
from lemmacheck.neighbors.validation import as_points, as_radii

_SURE, _POSSIBLE = 0, 1  # the rows of `limits`


def ball_counts(
    points: ArrayLike, *, radius: ArrayLike, centers: ArrayLike | None = None, workers: int | None = None
) -> NDArray[np.int64]:
    """Count the points in the closed ball about each centre.

    `points` has shape (n, D) and `centers` (m, D). By default every point is a centre, and counts
    itself. `radius` is one number, or one for each centre. Memory is O((n + m) D) for any radius.

    >>> ball_counts([[0.0], [1.0], [3.0]], radius=1).tolist()
    [2, 2, 1]
    """
    point_sets = [as_points(points)]
    if centers is not None:
        point_sets.append(as_points(centers, "centers"))
        if len(widths := {given.shape[1] for given in point_sets}) > 1:
            raise LemmacheckError(
                f"`points` and `centers` must have the same number of columns, not {min(widths)} "
                f"and {max(widths)}."
            )
    radii = as_radii(radius, len(point_sets[-1]))
    threads = thread_count(workers)
    trees = build_trees(*point_sets)
    tree, queries = trees[0], trees[-1]
    radii = radii[queries.order]
    counts = np.zeros(len(radii), np.int64)

    def count(first: int, stop: int) -> None:
        limits, stack = aligned_empty((2, WIDTH), tree.blocks.dtype), np.empty((STACK_DEPTH, 2), np.int64)
        _count(tree, queries, radii, first, stop, limits, stack, counts)

    for_each_chunk(count, len(queries.blocks), threads)
    return in_given_order(queries, counts)


@kernel
def _count(
    tree: Tree,
    centers: Tree,
    radii: NDArray,
    first: int,
    stop: int,
    limits: NDArray,
    stack: NDArray,
    counts: NDArray,
) -> None:
    """Take 32 centres down the tree together. Each drops out at a node that its ball holds or misses."""
    keep_loops_rolled()
    for packet in range(first, stop):
        occupied = occupied_lanes(centers, packet)
        for lane in range(lane_count(occupied)):
            length = radii[packet * WIDTH + lane] * tree.scale
            limits[_SURE, lane], limits[_POSSIBLE, lane] = (
                surely_within(tree, length),
                possibly_within(tree, length),
            )
        stack[0, 0], stack[0, 1], depth = 1, occupied, 1
        while depth:
            depth -= 1
            node, lanes = stack[uintp(depth), 0], stack[uintp(depth), 1]
            nearest, farthest = estimates_to_box(centers.blocks, packet, tree, node)
            whole = lanes & at_most(farthest, load(limits, _SURE))
            cut = (lanes & at_most(nearest, load(limits, _POSSIBLE))) ^ whole
            size = tree.size[uintp(node)]
            while whole:
                counts[uintp(packet * WIDTH + first_lane(whole))] += size
                whole &= whole - 1
            if node >= len(tree.blocks):
                _count_in_leaf(
                    tree, centers, radii, packet, cut, tree.start[uintp(node)] // WIDTH, limits, counts
                )
            elif cut:
                stack[uintp(depth), 0], stack[uintp(depth), 1] = 2 * node, cut
                stack[uintp(depth + 1), 0], stack[uintp(depth + 1), 1] = 2 * node + 1, cut
                depth += 2


@inlined
def _count_in_leaf(
    tree: Tree,
    centers: Tree,
    radii: NDArray,
    packet: int,
    lanes: int,
    leaf: int,
    limits: NDArray,
    counts: NDArray,
) -> None:
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        center = packet * WIDTH + lane
        estimates = estimates_to_leaf(centers.blocks, center, tree.blocks, leaf)
        sure = at_most(estimates, limits[_SURE, uintp(lane)])
        counts[uintp(center)] += lane_count(sure)
        unsure = at_most(estimates, limits[_POSSIBLE, uintp(lane)]) ^ sure
        while unsure:
            other = leaf * WIDTH + first_lane(unsure)
            counts[center] += distance(centers.points, center, tree.points, other) <= radii[center]
            unsure &= unsure - 1
