"""Robust single linkage: keep the points whose balls hold k points, and join those that are near.

At level r a point is kept if its k-th radius r_k is at most r, and two kept points are joined if
they are within the connection radius R. R is either `alpha * r`, or the same at every level.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.clustering.cluster_tree import ClusterTree, linkage_from_forest, number_components
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.compilation import thread_count
from lemmacheck.neighbors.counts import ball_counts
from lemmacheck.neighbors.radii import radii_by_position
from lemmacheck.neighbors.spanning import spanning_forest
from lemmacheck.neighbors.tree import build_trees, in_given_order
from lemmacheck.neighbors.validation import as_length, as_neighbor_count, as_points


def robust_single_linkage(
    points: ArrayLike,
    *,
    k: int,
    alpha: float | None = None,
    connection_radius: float | None = None,
    workers: int | None = None,
) -> ClusterTree:
    """Return the exact cluster tree of `points`, shape (n, D). Each point is the first of its own k.

    With `alpha`, an edge appears at max(r_k(a), r_k(b), |a - b| / alpha). With `connection_radius`,
    it appears at max(r_k(a), r_k(b)) if |a - b| is at most that radius, and parts that never meet
    merge at infinity. Memory is O(n D) for any k.

    >>> robust_single_linkage([[1], [2], [4], [9], [16], [25]], k=2, alpha=1).linkage[:, 2].tolist()
    [1.0, 2.0, 5.0, 7.0, 9.0]
    """
    points = as_points(points)
    k, threads = as_neighbor_count(k, len(points)), thread_count(workers)
    if (alpha is None) == (connection_radius is None):
        raise LemmacheckError("Give either `alpha`, for R = alpha*r, or `connection_radius`, for a fixed R.")
    alpha = math.inf if alpha is None else as_length(alpha, "alpha", positive=True)
    limit = math.inf if connection_radius is None else as_length(connection_radius, "connection_radius")
    (tree,) = build_trees(points)
    core = radii_by_position(tree, k, threads)
    ends, weights, _ = spanning_forest(tree, core, alpha=alpha, limit=limit, threads=threads)
    return ClusterTree(linkage_from_forest(ends, weights, tree.order), in_given_order(tree, core))


def survives_cleaning(
    points: ArrayLike, *, k: int, radius: float, workers: int | None = None
) -> NDArray[np.bool_]:
    """Say of each point whether its closed ball of this radius holds at least k points, itself included."""
    points = as_points(points)
    k = as_neighbor_count(k, len(points))
    return ball_counts(points, radius=as_length(radius, "radius"), workers=workers) >= k


def level_components(
    points: ArrayLike, *, k: int, radius: float, connection_radius: float, workers: int | None = None
) -> NDArray[np.int64]:
    """Label the components at one level (r, R), without building the tree or listing the edges.

    Removed points get -1. Components are numbered from 0, in the order of their first rows.

    >>> level_components([[0], [1], [5], [9], [10]], k=2, radius=1, connection_radius=4).tolist()
    [0, 0, -1, 1, 1]
    """
    points = as_points(points)
    limit = as_length(connection_radius, "connection_radius")
    kept = survives_cleaning(points, k=k, radius=radius, workers=workers)
    if not kept.any():
        return np.full(len(points), -1)
    (tree,) = build_trees(points[kept])
    core = np.zeros(len(tree.order))
    *_, roots = spanning_forest(tree, core, alpha=math.inf, limit=limit, threads=thread_count(workers))
    return number_components(in_given_order(tree, roots), kept)
