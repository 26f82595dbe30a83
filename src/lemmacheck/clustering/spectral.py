"""Spectral clustering on the unnormalised Laplacian: one split, a hierarchy of splits, and k-way.

Every function takes a dense symmetric matrix of shape (n, n). Entries may be negative, and the diagonal
has no effect. A split costs a few dozen passes over the matrix when its eigenvalue stands apart, and
O(n^3) at worst.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.clustering.laplacian import lowest_eigenvectors
from lemmacheck.clustering.similarity import as_similarity
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_integer

# Entries this small, relative to the largest, are zeros whose sign is rounding error.
_ZERO = 1e-9


def fiedler_vector(similarity: ArrayLike) -> NDArray[np.float64]:
    """Return the unit vector v orthogonal to the constants that minimises v' (D - W) v.

    Its first entry that is not zero is negative.
    """
    return _oriented_fiedler_vector(as_similarity(similarity))


def spectral_split(similarity: ArrayLike) -> NDArray[np.bool_]:
    """Split the rows in two by the sign of the Fiedler vector. Row 0 is on the False side.

    >>> spectral_split([[0, 5, 1, 1], [5, 0, 1, 1], [1, 1, 0, 5], [1, 1, 5, 0]]).tolist()
    [False, False, True, True]
    """
    return _split(as_similarity(similarity))


def spectral_hierarchy(
    similarity: ArrayLike, *, depth: int | None = None, leaf_size: int = 1
) -> NDArray[np.intp]:
    """Split recursively, and return labels of shape (levels, n), the coarsest level first.

    A cluster of at most `leaf_size` rows stays whole. The recursion ends after `depth` levels, or when
    nothing is left to split. Each level numbers its clusters in order of first appearance.
    """
    matrix = as_similarity(similarity)
    as_integer(leaf_size, "leaf_size", least=1)
    if depth is not None:
        as_integer(depth, "depth", least=1)
    labels = np.zeros(len(matrix), dtype=np.intp)
    levels: list[NDArray[np.intp]] = []
    while len(levels) != depth and (large := np.flatnonzero(np.bincount(labels) > leaf_size)).size:
        children = 2 * labels
        for label in large:
            rows = np.flatnonzero(labels == label)
            children[rows] += _split(matrix[np.ix_(rows, rows)] if levels else matrix)
        labels = _by_first_appearance(children)
        levels.append(labels)
    return np.array(levels, dtype=np.intp).reshape(len(levels), len(matrix))


def spectral_clusters(
    similarity: ArrayLike,
    *,
    k: int,
    assign: Literal["k-means", "farthest-first"] = "k-means",
    rng: np.random.Generator | int | None = 0,
) -> NDArray[np.intp]:
    """Embed the rows by the k lowest eigenvectors, and return one label in range(k) for each.

    The constant vector counts as one of the k. "k-means" keeps the best of ten restarts seeded by `rng`.
    "farthest-first" picks k rows as centres, starting farthest from the origin, and uses no randomness.
    """
    matrix = as_similarity(similarity)
    if as_integer(k, "k", least=1) > len(matrix):
        raise LemmacheckError(f"`k` is {k}, but there are only {len(matrix)} rows to cluster.")
    if assign not in ("k-means", "farthest-first"):
        raise LemmacheckError(f'`assign` must be "k-means" or "farthest-first", not {assign!r}.')
    if k == 1:
        return np.zeros(len(matrix), dtype=np.intp)
    embedding = lowest_eigenvectors(matrix, k - 1)
    if assign == "farthest-first":
        return _by_first_appearance(_farthest_first(embedding, k))
    from sklearn.cluster import KMeans

    seed = int(np.random.default_rng(rng).integers(2**31))
    return _by_first_appearance(KMeans(k, n_init=10, random_state=seed).fit_predict(embedding))


def same_partition(first: ArrayLike, second: ArrayLike) -> bool:
    """Return whether two labellings group the rows alike, whatever the groups are called."""
    return np.array_equal(_by_first_appearance(first), _by_first_appearance(second))


def _oriented_fiedler_vector(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    vector = lowest_eigenvectors(matrix, 1)[:, 0]
    vector[np.abs(vector) < _ZERO * np.abs(vector).max()] = 0
    return -vector if vector[np.flatnonzero(vector)[0]] > 0 else vector


def _split(matrix: NDArray[np.float64]) -> NDArray[np.bool_]:
    return _oriented_fiedler_vector(matrix) > 0


def _farthest_first(embedding: NDArray[np.float64], k: int) -> NDArray[np.intp]:
    labels = np.zeros(len(embedding), dtype=np.intp)
    nearest = np.full(len(embedding), np.inf)
    center = np.linalg.norm(embedding, axis=1).argmax()
    for label in range(k):
        distances = np.linalg.norm(embedding - embedding[center], axis=1)
        labels[distances < nearest] = label
        nearest = np.minimum(nearest, distances)
        center = nearest.argmax()
    return labels


def _by_first_appearance(labels: ArrayLike) -> NDArray[np.intp]:
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]
