"""The number of points in closed balls."""

import numpy as np
from numba import uintp
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.compilation import for_each_chunk, kernel, thread_count
from lemmacheck.neighbors.distances import (
    distance,
    estimates_to_leaf,
    occupied_lanes,
    possibly_within,
    surely_within,
)
from lemmacheck.neighbors.lanes import (
    WIDTH,
    at_most,
    empty_tally,
    first_lane,
    keep_loops_rolled,
    lane_count,
    tally_at_most,
    tally_sum,
)
from lemmacheck.neighbors.shells import Shells, empty_shells, find_shells
from lemmacheck.neighbors.tree import Tree, build_trees, in_given_order
from lemmacheck.neighbors.validation import as_points, as_radii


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
    counts = np.empty(len(radii), np.int64)

    def count(first: int, stop: int) -> None:
        _count(tree, queries, radii, first, stop, empty_shells(tree), counts)

    for_each_chunk(count, len(queries.blocks), threads)
    return in_given_order(queries, counts)


@kernel
def _count(
    tree: Tree, queries: Tree, radii: NDArray, first: int, stop: int, shells: Shells, counts: NDArray
) -> None:
    keep_loops_rolled()
    for packet in range(first, stop):
        lanes = occupied_lanes(queries, packet)
        for lane in range(lane_count(lanes)):
            length = radii[packet * WIDTH + lane] * tree.scale
            shells.inner[lane] = surely_within(tree, length)
            shells.outer[lane] = possibly_within(tree, length)
        find_shells(tree, queries.blocks, packet, lanes, len(tree.order) + 1, shells)
        for lane in range(lane_count(lanes)):
            center = packet * WIDTH + lane
            inner, outer = shells.inner[lane], shells.outer[lane]
            sure = possible = empty_tally()
            for row in range(shells.listed[lane]):
                leaf = np.int64(shells.leaves[uintp(lane), row])
                estimates = estimates_to_leaf(queries.blocks, packet, lane, tree.blocks, leaf)
                sure, possible = (
                    tally_at_most(sure, estimates, inner),
                    tally_at_most(possible, estimates, outer),
                )
            counts[center] = shells.inside[lane] + tally_sum(sure)
            if tally_sum(possible) == tally_sum(sure):
                continue
            for row in range(shells.listed[lane]):
                leaf = np.int64(shells.leaves[uintp(lane), row])
                estimates = estimates_to_leaf(queries.blocks, packet, lane, tree.blocks, leaf)
                unsure = at_most(estimates, outer) ^ at_most(estimates, inner)
                while unsure:
                    other = leaf * WIDTH + first_lane(unsure)
                    counts[center] += distance(queries.points, center, tree.points, other) <= radii[center]
                    unsure &= unsure - 1
