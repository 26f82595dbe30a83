"""The instance and the trial that the experiments on cluster trees share."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from bounds.planner import Plan, plan
from lemmacheck.clustering import level_components
from lemmacheck.manifolds import SeparatedClusters, Sphere


def close_clusters(d, *, sigma, eps, tau=1.0, half_chord=None):
    """Two clusters of radius sigma on a sphere: by default, as close as their separation allows."""
    half_chord = half_chord or 3 * sigma
    centers = np.zeros((2, d + 1))
    centers[:, 0], centers[:, 1] = [-half_chord, half_chord], math.sqrt(tau**2 - half_chord**2)
    return SeparatedClusters(Sphere(d, radius=tau), sigma=sigma, epsilon=eps, centers=centers)


@dataclass(frozen=True)
class CircleProblem:
    """Close clusters on a circle, the one case in which the theory's sample sizes can be run."""

    tau: float
    sigma: float
    eps: float
    delta: float

    def plan(self, **options) -> Plan:
        density = close_clusters(1, sigma=self.sigma, eps=self.eps, tau=self.tau)
        return plan(d=1, **vars(self), lambda_=density.level, volume=density.manifold.volume, **options)

    def point(self, found: Plan, **changes):
        """The parameters of `run_at_one_level` for a plan."""
        setting = {"tau": self.tau, "sigma": self.sigma, "eps": self.eps}
        return {**setting, "n": found.n, "k": found.k, "r": found.r, "R": found.R, **changes}


def run_at_one_level(rng, *, tau, sigma, eps, n, k, r, R, weight=1.0, theta=0.0):
    """Test the conclusions of Lemmas 18 and 19, or 20 and 21, on a circle. Clutter fills the unit square."""
    density = close_clusters(1, sigma=sigma, eps=eps, tau=tau)
    sample = density.sample(n, rng, weight=weight, clutter_side=1, noise=theta)
    found = level_components(sample.points, k=k, radius=r, connection_radius=R, workers=1)
    first, second = (np.unique(found[sample.labels == label]) for label in (0, 1))
    connected = all(len(labels) == 1 and labels[0] >= 0 for labels in (first, second))
    separated = not np.any(np.intersect1d(first, second) >= 0)

    to_center, on_manifold = cdist(density.centers, sample.latent).min(axis=0), ~sample.is_clutter
    must_stay = on_manifold & (to_center <= 2 * sigma - r + 2 * theta)
    must_go = on_manifold & (np.abs(to_center - 3 * sigma) <= sigma - r - 2 * theta)
    must_go[sample.is_clutter] = np.abs(np.hypot(*sample.points[sample.is_clutter].T) - tau) > r
    cleaned = bool((found[must_stay] >= 0).all() and (found[must_go] < 0).all())
    return {"recovered": connected and separated, "all_hold": connected and separated and cleaned}
