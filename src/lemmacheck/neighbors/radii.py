"""The distance from each point to its k-th nearest, without listing the k neighbours."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.neighbors.bracket_search import search_by_brackets
from lemmacheck.neighbors.compilation import for_each_chunk, thread_count
from lemmacheck.neighbors.insertion_search import empty_lists, search_by_insertion
from lemmacheck.neighbors.ranking import empty_rows
from lemmacheck.neighbors.shells import WideTree, empty_shell, widen
from lemmacheck.neighbors.tree import Tree, build_trees, in_given_order
from lemmacheck.neighbors.validation import as_neighbor_count, as_points

_MOST_FOR_INSERTION = 32


def kth_neighbor_radius(points: ArrayLike, *, k: int, workers: int | None = None) -> NDArray[np.float64]:
    """Return, for each point, the least radius at which its closed ball holds k of the points.

    `points` has shape (n, D). The point itself is the first of the k. Memory is O(n D) for any k.

    >>> kth_neighbor_radius([[0.0], [1.0], [3.0]], k=2).tolist()
    [1.0, 1.0, 2.0]
    """
    points = as_points(points)
    k, threads = as_neighbor_count(k, len(points)), thread_count(workers)
    (tree,) = build_trees(points)
    return in_given_order(tree, radii_by_position(tree, k, threads))


def radii_by_position(tree: Tree, k: int, threads: int) -> NDArray[np.float64]:
    radii = np.zeros(len(tree.order))

    def insert(first: int, stop: int) -> None:
        search_by_insertion(tree, first, stop, empty_lists(tree, k), empty_rows(tree), radii)

    def bracket(wide: WideTree, first: int, stop: int) -> None:
        search_by_brackets(tree, wide, k, first, stop, empty_shell(tree, wide), empty_rows(tree), radii)

    if k > 1:
        for_each_chunk(
            insert if k <= _MOST_FOR_INSERTION else partial(bracket, widen(tree)), len(tree.blocks), threads
        )
    return radii
