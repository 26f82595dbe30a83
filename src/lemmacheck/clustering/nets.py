"""Greedy nets and packings of a finite set, by farthest-point traversal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.farthest import traverse
from lemmacheck.neighbors.tree import build_trees
from lemmacheck.neighbors.validation import as_integer, as_length, as_points


@dataclass(frozen=True, eq=False)
class Traversal:
    """Every point is within `covering_radii[j]` of one of `rows[: j + 1]`, and row j + 1 is that far."""

    rows: NDArray[np.int64]
    covering_radii: NDArray[np.float64]

    def net(self, radius: float) -> NDArray[np.int64]:
        """Rows whose closed balls of this radius cover the points. They are more than the radius apart."""
        if as_length(radius, "radius") < self.covering_radii[-1]:
            raise LemmacheckError(
                f"The traversal stopped at radius {self.covering_radii[-1]:.6g}, above {radius:.6g}."
            )
        return self.rows[: np.count_nonzero(self.covering_radii > radius) + 1]

    def packing(self, radius: float) -> NDArray[np.int64]:
        """Rows whose closed balls of this radius are disjoint. No cover by such balls is smaller."""
        return self.net(2 * as_length(radius, "radius"))


def farthest_points(
    points: ArrayLike, *, radius: float = 0.0, size: int | None = None, start: int = 0
) -> Traversal:
    """Begin at row `start`, and keep adding the point farthest from those chosen, the first if tied.

    Stop when all are within `radius`, or after `size` points. One traversal holds every coarser net.

    >>> farthest_points([[0], [1], [4], [10]], radius=1).rows.tolist()
    [0, 3, 2]
    """
    points = as_points(points)
    radius, n = as_length(radius, "radius"), len(points)
    most = n if size is None else min(n, as_integer(size, "size", least=1))
    if as_integer(start, "start", least=0) >= n:
        raise LemmacheckError(f"`start` must be a row number below {n}, not {start}.")
    (tree,) = build_trees(points)
    return Traversal(*traverse(tree, start, radius, most))


def greedy_net(points: ArrayLike, *, radius: float, start: int = 0) -> NDArray[np.int64]:
    """Return rows whose closed balls of this radius cover the points, and that are more than it apart."""
    return farthest_points(points, radius=radius, start=start).rows


def greedy_packing(points: ArrayLike, *, radius: float, start: int = 0) -> NDArray[np.int64]:
    """Return rows whose closed balls of this radius are disjoint, and to which no point can be added."""
    return greedy_net(points, radius=2 * as_length(radius, "radius"), start=start)
