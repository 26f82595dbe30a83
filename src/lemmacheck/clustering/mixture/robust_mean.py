"""Robust mean estimation: the mean of a unit Gaussian that holds most of the points."""

import numpy as np

from lemmacheck.clustering.mixture.gaussian import Array, Projection, Rows, ball_radius, wide_projections

_MOST_REMOVED = 0.45


def filtered_mean(points: Array, rng: np.random.Generator | None = None) -> Array | None:
    """Trim along the widest direction until the rest looks Gaussian, and return its mean.

    Returns None when that would remove more than 45% of the points. No randomness is used.
    """
    fewest = (1 - _MOST_REMOVED) * len(points)
    while len(points) > fewest:
        mean = points.mean(axis=0)
        centered = points - mean
        distances = np.sqrt(np.einsum("ij,ij->i", centered, centered))
        # An inlier's distance from any fixed point has a standard deviation of at most 1.
        near = distances <= max(np.median(distances) + 4, ball_radius(points.shape[1]))
        if not near.all():
            points = points[near]
        elif wide := wide_projections(centered, most=1):
            points = points[_gaussian_window(wide[0])]
        else:
            return mean
    return None


def _gaussian_window(projection: Projection) -> Rows:
    """Return the widest window with the inliers' variance that is centred on its own mean.

    Trimming evenly about the inliers' mean does not bias it, whatever the window's width.
    """
    values = projection.values
    counts = np.arange(1, len(values) + 1)
    center = np.median(values)
    for _ in range(4):
        order = np.abs(values - center).argsort()
        offsets = values[order] - center
        narrow = np.flatnonzero(np.cumsum(offsets**2) <= counts * projection.inlier_spread**2)
        size = min(narrow[-1] + 1 if narrow.size else 1, len(values) - 1)
        center += offsets[:size].mean()
    return order[:size]
