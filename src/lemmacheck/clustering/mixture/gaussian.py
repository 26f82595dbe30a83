"""What a sample from a unit Gaussian looks like: the yardsticks that every stage shares."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, lapack
from scipy.sparse.linalg import svds

Array = NDArray[np.float64]
Rows = NDArray[np.intp]

# Above this many rows and columns, a few Lanczos vectors cost less than the whole covariance matrix.
_DENSE_LIMIT = 500


def tail_radius(weight: float) -> float:
    """Return sqrt(2 log(1 / weight)), the error scale of list decoding. Weights above 1/3 count as 1/3."""
    return math.sqrt(2 * math.log(1 / min(weight, 1 / 3)))


def quota(expected: float) -> float:
    """Return the fewest points to insist on in a group with this expected size.

    That is 70% of it, or three standard deviations short if that is fewer, but never under a quarter.
    """
    return max(0.25 * expected, min(0.7 * expected, expected - 3 * math.sqrt(expected)))


def ball_radius(dimension: int) -> float:
    """Return a distance from the mean that a point exceeds with probability under exp(-8)."""
    return math.sqrt(dimension) + 4


def variance_limit(count: int, dimension: int) -> float:
    """Return the largest variance that `count` points show in any direction, but for rare samples.

    This is the Marchenko-Pastur edge, with a margin for its fluctuation.
    """
    return (1 + (math.sqrt(dimension) + 1.5) / math.sqrt(count)) ** 2


@dataclass(frozen=True, eq=False)
class Projection:
    """Centred coordinates along a principal direction, and the spread that inliers alone show along it."""

    values: Array
    inlier_spread: float


def wide_projections(centered: Array, *, most: int) -> list[Projection]:
    """Return up to `most` principal projections too wide for a unit Gaussian, the widest first."""
    count, dimension = centered.shape
    limit = variance_limit(count, dimension)
    most = min(most, count, dimension)
    if min(count, dimension) > _DENSE_LIMIT and centered.any():
        left, singular, _ = svds(centered, k=most, tol=1e-4, random_state=0)
        columns = (left * singular)[:, singular.argsort()]
    else:
        gram = centered.T @ centered if dimension <= count else centered @ centered.T
        # A Cholesky factorisation shows that nothing is wide in a tenth of the eigensolver's time.
        if lapack.dpotrf(limit * count * np.eye(len(gram)) - gram)[1] == 0:
            return []
        squares, vectors = eigh(gram, subset_by_index=(len(gram) - most, len(gram) - 1), check_finite=False)
        wide = squares > limit * count
        columns = (
            centered @ vectors[:, wide] if dimension <= count else vectors[:, wide] * squares[wide] ** 0.5
        )
    projections = []
    for values in columns.T[::-1]:
        variance = values @ values / count
        if variance > limit:
            # The direction was fitted to these points, so each pulls it towards itself.
            spread = min(1 / (1 - dimension / (count * variance)), math.sqrt(limit))
            # An eigenvector's sign is arbitrary; fixing it keeps ties from depending on the axes.
            projections.append(Projection(values * (1 if values.max() >= -values.min() else -1), spread))
    return projections
