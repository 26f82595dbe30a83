"""Exact neighbour queries in Euclidean space."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from lemmacheck.neighbors.validation import as_length, as_points


def ball_counts(points: ArrayLike, *, radius: float, centers: ArrayLike | None = None) -> NDArray[np.int64]:
    """Count the points in the closed ball about each centre. By default every point is a centre."""
    points = as_points(points)
    centers = points if centers is None else as_points(centers, "centers")
    return KDTree(points).query_ball_point(centers, as_length(radius, "radius"), return_length=True)
