"""Gaussian mixtures with planted outliers, and the error by which a list of means is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from lemmacheck.clustering.mixture.gaussian import Array, Rows
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_integer, as_length

ATTACKS = ("clusters", "line", "gaussian", "near")
#: Seven groups, which leave 12% of the sample to outliers: six times the smallest group.
STANDARD_WEIGHTS = (0.3, 0.2, 0.2, 0.1, 0.04, 0.02, 0.02)


@dataclass(frozen=True, eq=False)
class MixtureSample:
    """Points of shape (n, d), each one's group (-1 for an outlier), and the true means."""

    points: Array
    labels: Rows
    means: Array

    def errors(self, candidates: Array) -> Array:
        """Return each true mean's distance to its nearest candidate: infinite if there is none."""
        return cdist(self.means, candidates).min(axis=1, initial=np.inf)

    def sampling_floor(self) -> float:
        """Return the worst error of the groups' own sample means, which only an oracle can compute."""
        estimates = [self.points[self.labels == group].mean(axis=0) for group in range(len(self.means))]
        return float(np.linalg.norm(estimates - self.means, axis=1).max())


def attacked_mixture(
    attack: str,
    *,
    rng: np.random.Generator,
    n: int = 10_000,
    dimension: int = 100,
    weights: Sequence[float] = STANDARD_WEIGHTS,
    separation: float = 40.0,
    distance: float = 10.0,
    target: int = -1,
) -> MixtureSample:
    """Draw round(weight * n) points from each unit Gaussian, and fill the sample up to n with outliers.

    Means are `separation` apart: all pairs if there are enough dimensions, else neighbours on a line.
    With mu the mean of group `target`, and v, u_j random vectors of length `distance`, the outliers are
    - "clusters": three unit Gaussians at mu + v + u_j;
    - "line": three Gaussians at mu + v, mu + 2v and mu + 3v, with variance 5 along v;
    - "gaussian": one Gaussian with the mean and covariance of all the inliers;
    - "near": one unit Gaussian at mu + v.
    """
    if attack not in ATTACKS:
        raise LemmacheckError(f"There is no attack called {attack!r}. Choose from {', '.join(ATTACKS)}.")
    as_integer(n, "n", least=1)
    as_integer(dimension, "dimension", least=1)
    as_length(separation, "separation", positive=True)
    as_length(distance, "distance", positive=True)
    sizes = [round(as_length(weight, "weights", positive=True) * n) for weight in weights]
    if min(sizes, default=0) < 1 or sum(weights) > 1 + 1e-9:
        raise LemmacheckError("`weights` must sum to at most 1, and give every group at least one point.")
    k = len(sizes)
    if not -k <= target < k:
        raise LemmacheckError(f"`target` must name one of the {k} groups, not {target}.")
    sizes[int(np.argmax(sizes))] -= max(sum(sizes) - n, 0)
    if k <= dimension:
        means = separation / np.sqrt(2) * np.eye(k, dimension)
    else:
        means = separation * np.outer(np.arange(k), np.eye(1, dimension))
    labels = np.repeat([*range(k), -1], [*sizes, n - sum(sizes)])
    points = rng.standard_normal((n, dimension))
    inliers, outliers = np.split(points, [sum(sizes)])
    inliers += means[labels[: len(inliers)]]
    directions = rng.standard_normal((4, dimension))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    axis, thirds = directions[0], np.arange(len(outliers)) % 3
    if attack == "gaussian":
        # The symmetric square root exists even when the inliers span fewer than d dimensions.
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inliers.T, bias=True)))
        outliers[:] = inliers.mean(axis=0) + outliers @ (axes * np.sqrt(variances.clip(0))) @ axes.T
    elif attack == "line":
        steps = (np.sqrt(5) - 1) * (outliers @ axis) + distance * (thirds + 1)
        outliers += means[target] + np.outer(steps, axis)
    else:
        outliers += means[target] + distance * (
            axis + (directions[1 + thirds] if attack == "clusters" else 0)
        )
    order = rng.permutation(n)
    return MixtureSample(points[order], labels[order], means)
