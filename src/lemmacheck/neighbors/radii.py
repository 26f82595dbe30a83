"""The distance from each point to its k-th nearest, without listing the k neighbours."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.neighbors.bracket_search import search_by_brackets
from lemmacheck.neighbors.compilation import for_each_chunk, thread_count
from lemmacheck.neighbors.insertion_search import search_by_insertion
from lemmacheck.neighbors.lanes import WIDTH
from lemmacheck.neighbors.ranking import empty_rows
from lemmacheck.neighbors.shells import empty_shells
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

    def search(first: int, stop: int) -> None:
        shells, rows = empty_shells(tree), empty_rows(tree)
        if k <= _MOST_FOR_INSERTION:
            search_by_insertion(
                tree, first, stop, np.empty((k, WIDTH), tree.blocks.dtype), shells, rows, radii
            )
        else:
            search_by_brackets(tree, k, first, stop, np.empty((WIDTH, 2)), shells, rows, radii)

    if k > 1:
        for_each_chunk(search, len(tree.blocks), threads)
    return radii
