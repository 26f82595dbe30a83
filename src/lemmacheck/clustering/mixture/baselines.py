"""Standard clustering methods, each returning candidate means, for comparison with the two-stage method."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin

from lemmacheck.clustering.mixture.gaussian import Array, Rows


def k_means(points: Array, *, k: int, rng: np.random.Generator, restarts: int = 10) -> Array:
    """Return the centres of scikit-learn's k-means."""
    return KMeans(k, n_init=restarts, random_state=int(rng.integers(2**31))).fit(points).cluster_centers_


def robust_k_means(
    points: Array, start: Array, *, rng: np.random.Generator, blocks: int = 11, updates: int = 5
) -> Array:
    """Continue from the centres `start`, moving each to the coordinatewise median of its blocks' means."""
    centers = start.copy()
    shuffled = points[rng.permutation(len(points))]
    for _ in range(updates):
        owners = pairwise_distances_argmin(shuffled, centers)
        for owner in np.unique(owners):
            members = shuffled[owners == owner]
            parts = np.array_split(members, min(blocks, len(members)))
            centers[owner] = np.median([part.mean(axis=0) for part in parts], axis=0)
    return centers


def dbscan_means(points: Array, *, radii: Sequence[float], neighbors: int = 5) -> list[Array]:
    """Return the means of DBSCAN's clusters, largest first, at each radius.

    The radii share one matrix of distances, so memory is quadratic in the number of points.
    """
    distances = pairwise_distances(points)
    with config_context(assume_finite=True):
        return [
            _cluster_means(
                points, DBSCAN(radius, min_samples=neighbors, metric="precomputed").fit_predict(distances)
            )
            for radius in radii
        ]


def _cluster_means(points: Array, labels: Rows) -> Array:
    largest_first = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    means = [points[labels == label].mean(axis=0) for label in largest_first]
    return np.array(means).reshape(-1, points.shape[1])
