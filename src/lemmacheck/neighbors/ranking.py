"""The last step of a radius search: from estimates to the exact distance of a given rank."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined
from lemmacheck.neighbors.distances import distance, doubtful_range, estimates_to_leaf
from lemmacheck.neighbors.lanes import WIDTH, aligned_empty, at_most, first_lane, lane_count, load, store
from lemmacheck.neighbors.selection import select
from lemmacheck.neighbors.tree import Tree


class Rows(NamedTuple):
    """One thread's working space for a single query."""

    estimates: NDArray  # (leaves, 32) one row for each of the query's listed leaves
    finalists: NDArray  # (n,) the positions of the points in doubt, and
    distances: NDArray  # their distances


def empty_rows(tree: Tree) -> Rows:
    n = len(tree.order)
    return Rows(
        aligned_empty((len(tree.blocks), WIDTH), tree.blocks.dtype), np.empty(n, np.int64), np.empty(n)
    )


@inlined
def fill_rows(tree: Tree, query: int, leaves: NDArray, first: int, stop: int, rows: Rows) -> None:
    for row in range(first, stop):
        store(rows.estimates, row, estimates_to_leaf(tree.blocks, query, tree.blocks, leaves[uintp(row)]))


@inlined
def distance_of_rank(
    tree: Tree, query: int, rank: int, low: float, high: float, leaves: NDArray, listed: int, rows: Rows
) -> float:
    """Rank the points of the listed leaves, given that the estimate of that rank lies in [low, high]."""
    inner, outer = doubtful_range(tree, low, high)
    found = 0
    for row in range(listed):
        estimates = load(rows.estimates, row)
        before = at_most(estimates, inner)
        rank -= lane_count(before)
        unsure = at_most(estimates, outer) ^ before
        while unsure:
            other = rows.finalists[uintp(found)] = leaves[uintp(row)] * WIDTH + first_lane(unsure)
            rows.distances[uintp(found)] = distance(tree.points, query, tree.points, other)
            found += 1
            unsure &= unsure - 1
    if found > 1:
        select(rows.distances, rows.finalists, 0, found, rank - 1)
    return rows.distances[rank - 1]
