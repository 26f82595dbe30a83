"""Mixture learning when outliers may outnumber the small groups.

The outline follows the poster "Robust mixture learning when outliers overwhelm small groups" (Dmitriev,
Buhai and others). The details and constants are this package's own, and carry no proof.
"""

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.clustering.mixture.gaussian import Array, quota
from lemmacheck.clustering.mixture.list_decoding import (
    list_decodable_means,
    merge_radius,
    multifilter,
    without_neighbors,
)
from lemmacheck.clustering.mixture.refinement import DUPLICATE_RADIUS, RobustLearner, refine
from lemmacheck.clustering.mixture.robust_mean import filtered_mean
from lemmacheck.clustering.mixture.stages import ListLearner, inner_stage, outer_stage
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_length, as_points

__all__ = [
    "ListLearner",
    "RobustLearner",
    "filtered_mean",
    "list_decodable_means",
    "multifilter",
    "robust_mixture_means",
]

# Sums of squared coordinates must stay finite.
_LARGEST_COORDINATE = 1e100


def robust_mixture_means(
    points: ArrayLike,
    *,
    min_weight: float,
    rng: np.random.Generator | int | None = 0,
    sigma: float = 1.0,
    list_learner: ListLearner = multifilter,
    robust_learner: RobustLearner | None = filtered_mean,
) -> Array:
    """Return candidate means, one a row, among which every group's mean should appear.

    `points`, of shape (n, d), are drawn from groups N(mu_i, sigma^2 I), each with weight at least
    `min_weight`, and from arbitrary outliers. Outliers that imitate a group are listed too. The list is
    empty if nothing looks like a group, which usually means that `sigma` is too small.

    Both base learners see points in units of sigma. With `robust_learner=None` the inner stage's
    candidates are returned unrefined. Time and memory are about linear in n.

    >>> rng = np.random.default_rng(0)
    >>> groups = [rng.normal(0, 1, (700, 2)), rng.normal(20, 1, (200, 2)), rng.uniform(-99, 99, (100, 2))]
    >>> robust_mixture_means(np.vstack(groups), min_weight=0.2, rng=rng).round().astype(int).tolist()
    [[0, 0], [20, 20]]
    """
    sample = as_points(points)
    weight = _as_weight(min_weight)
    sigma = as_length(sigma, "sigma", positive=True)
    if max(sample.max(), -sample.min()) > _LARGEST_COORDINATE * min(sigma, 1e100):
        raise LemmacheckError(
            f"`points` has a coordinate beyond {_LARGEST_COORDINATE:g} sigma. Remove that row."
        )
    generator = np.random.default_rng(rng)
    sample = _in_canonical_order(sample)
    sample /= sigma
    # No group is smaller than one point, and a lower floor would only add scales.
    expected = max(weight * len(sample), 1.0)
    weight = expected / len(sample)

    def checked_learner(subset: Array, share: float, source: np.random.Generator) -> Array:
        return _as_means(list_learner(subset, share, source), sample.shape[1], "list_learner")

    candidates = [
        candidate.mean
        for rows in outer_stage(sample, min(weight, 0.5), checked_learner, generator)
        for candidate in inner_stage(sample[rows], expected / len(rows), checked_learner, generator)
    ]
    means = without_neighbors(np.array(candidates).reshape(-1, sample.shape[1]), DUPLICATE_RADIUS)
    if robust_learner is None:
        return sigma * means

    def checked_estimate(cell: Array, source: np.random.Generator) -> Array | None:
        estimate = robust_learner(cell, source)
        return None if estimate is None else _as_means([estimate], sample.shape[1], "robust_learner")[0]

    reach = 1.5 * merge_radius(weight)
    return sigma * refine(
        sample, means, fewest=quota(expected), reach=reach, learner=checked_estimate, rng=generator
    )


def _as_weight(min_weight: float) -> float:
    try:
        if as_length(min_weight, "min_weight", positive=True) <= 1:
            return float(min_weight)
    except LemmacheckError:
        pass
    raise LemmacheckError(
        f"`min_weight` must lie in (0, 1], not {min_weight!r}. It bounds each group's share of the points."
    )


def _as_means(result: ArrayLike, dimension: int, learner: str) -> Array:
    means = np.asarray(result, dtype=np.float64)
    if means.size and (means.shape[1:] != (dimension,) or not np.isfinite(means).all()):
        raise LemmacheckError(f"`{learner}` must return finite means with {dimension} coordinates each.")
    return means.reshape(-1, dimension)


def _in_canonical_order(points: Array) -> Array:
    """Sort by distance from the centroid, so that random choices ignore the rows' order and the axes."""
    centered = points - points.mean(axis=0)
    return points[np.einsum("ij,ij->i", centered, centered).argsort()]
