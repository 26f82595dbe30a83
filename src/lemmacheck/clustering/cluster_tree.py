"""A cluster tree as a SciPy linkage matrix, and the questions that theory asks of it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.compilation import kernel
from lemmacheck.neighbors.spanning import find_root
from lemmacheck.neighbors.validation import as_length


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """`linkage` has shape (n - 1, 4), as in SciPy. A point enters the tree at its entry of `core_radii`."""

    linkage: NDArray[np.float64]
    core_radii: NDArray[np.float64]

    def labels(self, level: float) -> NDArray[np.int64]:
        """Label the components at a level from 0, in the order of their first rows. Removed points get -1."""
        level = as_length(level, "level")
        heights = self.linkage[:, 2]
        merges = np.count_nonzero((heights <= level) & np.isfinite(heights))
        top = np.arange(2 * len(self.core_radii) - 1)
        _find_tops(self.linkage[:merges], len(self.core_radii), top)
        kept = self.core_radii <= level
        return number_components(top[: len(kept)][kept], kept)

    def connection_level(self, members: ArrayLike) -> float:
        """The least level at which all these points, given as a Boolean mask, are kept and connected."""
        counts = self._counts(members)
        return self._first_level(counts == counts[-1]) if counts[-1] else 0.0

    def meeting_level(self, members: ArrayLike, others: ArrayLike) -> float:
        """The least level at which one component has a point of each mask, or infinity if none does."""
        return self._first_level((self._counts(members) > 0) & (self._counts(others) > 0))

    def separates(self, members: ArrayLike, others: ArrayLike) -> bool:
        """Say whether, at some level, both sets have points, each is connected, and they lie apart."""
        connected = max(self.connection_level(members), self.connection_level(others))
        return bool(np.any(members) and np.any(others)) and connected < self.meeting_level(members, others)

    def _counts(self, members: ArrayLike) -> NDArray[np.int64]:
        """The number of members under each node, numbered as in the linkage matrix."""
        mask, n = np.asarray(members), len(self.core_radii)
        if mask.dtype != bool or mask.shape != (n,):
            raise LemmacheckError(f"A set of points must be a Boolean mask with {n} entries.")
        counts = np.concatenate([mask, np.zeros(n - 1, np.int64)])
        _sum_upwards(self.linkage, counts)
        return counts

    def _first_level(self, nodes: NDArray[np.bool_]) -> float:
        return float(np.concatenate([self.core_radii, self.linkage[:, 2]])[nodes].min(initial=math.inf))


def number_components(roots: NDArray, kept: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Turn any names for the kept points' components into 0, 1, ... in order of first appearance."""
    _, first, inverse = np.unique(roots, return_index=True, return_inverse=True)
    labels = np.full(len(kept), -1)
    labels[kept] = np.argsort(np.argsort(first))[inverse]
    return labels


def linkage_from_forest(ends: NDArray, weights: NDArray, names: NDArray) -> NDArray[np.float64]:
    """Merge along a forest's edges in order of weight, and then join what remains at infinity.

    Vertex v is called `names[v]` in the matrix.
    """
    n, by_weight = len(names), np.argsort(weights)
    linkage = np.empty((n - 1, 4))
    parent, size = np.arange(n, dtype=np.int32), np.ones(n, np.int32)
    _link(ends.take(by_weight, axis=0), weights[by_weight], parent, size, names.copy(), linkage)
    return linkage


@kernel
def _link(
    ends: NDArray, weights: NDArray, parent: NDArray, size: NDArray, name: NDArray, linkage: NDArray
) -> None:
    stray = 0
    for row in range(len(linkage)):
        if row < len(ends):
            one, other, height = (
                find_root(parent, ends[row, 0]),
                find_root(parent, ends[row, 1]),
                weights[row],
            )
        else:
            one = find_root(parent, np.int64(0))
            while find_root(parent, stray) == one:
                stray += 1
            other, height = find_root(parent, stray), math.inf
        larger = one if size[one] >= size[other] else other
        linkage[row, 0], linkage[row, 1] = min(name[one], name[other]), max(name[one], name[other])
        size[larger] = size[one] + size[other]
        linkage[row, 2], linkage[row, 3] = height, size[larger]
        parent[one] = parent[other] = larger
        name[larger] = len(parent) + row


@kernel
def _sum_upwards(linkage: NDArray, counts: NDArray) -> None:
    for row in range(len(linkage)):
        counts[len(linkage) + 1 + row] = counts[int(linkage[row, 0])] + counts[int(linkage[row, 1])]


@kernel
def _find_tops(merges: NDArray, n: int, top: NDArray) -> None:
    for row in range(len(merges) - 1, -1, -1):
        top[int(merges[row, 0])] = top[int(merges[row, 1])] = top[n + row]
