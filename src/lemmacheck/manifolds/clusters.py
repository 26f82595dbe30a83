"""Densities whose clusters are (sigma, epsilon)-separated by construction, on any manifold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist, pdist

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Manifold, Seed, draw_by_rejection
from lemmacheck.manifolds.noise import add_noise
from lemmacheck.neighbors.validation import as_integer, as_length, as_points

_PILOT_SIZE = 1000


@dataclass(frozen=True, eq=False)
class ClusteredSample:
    """One row or entry for each point."""

    points: Array  # what is observed
    latent: Array  # the same, before any noise
    labels: NDArray[np.int64]  # the cluster that holds the latent point, or -1
    is_clutter: NDArray[np.bool_]


class SeparatedClusters:
    """A density that is `level` within `radius + sigma` of a centre, and `(1 - epsilon) * level` elsewhere.

    Cluster i is the part of the manifold within `radius` of centre i. It is connected if the radius is
    below the reach. Every path from it to another cluster crosses the points at distance
    `radius + 2 sigma` from that centre, and the density is low within sigma of those.

    By default the radius is sigma, and the centres are two points of the manifold that are far apart.
    """

    def __init__(
        self,
        manifold: Manifold,
        *,
        sigma: float,
        epsilon: float,
        radius: float | None = None,
        centers: ArrayLike | None = None,
    ) -> None:
        self.manifold = manifold
        self.sigma = as_length(sigma, "sigma", positive=True)
        self.epsilon = as_length(epsilon, "epsilon", positive=True)
        self.radius = self.sigma if radius is None else as_length(radius, "radius", positive=True)
        self.centers = self._distant_pair() if centers is None else as_points(centers, "centers").copy()
        if self.epsilon >= 1:
            raise LemmacheckError(f"`epsilon` must be below 1, not {epsilon}.")
        if len(self.centers) < 2 or self.centers.shape[1] != manifold.ambient_dimension:
            raise LemmacheckError(
                f"`centers` must be two or more rows of {manifold.ambient_dimension} coordinates."
            )
        closest, needed = pdist(self.centers).min(), 2 * self.radius + 4 * self.sigma
        if closest < needed * (1 - 1e-12):
            raise LemmacheckError(
                f"The centres are {closest:.6g} apart, but separation needs "
                f"2*radius + 4*sigma = {needed:.6g}."
            )

    @cached_property
    def level(self) -> float:
        """The density on the clusters, lambda. This needs the manifold's `ball_volume`."""
        dense = sum(
            float(self.manifold.ball_volume(center, self.radius + self.sigma)) for center in self.centers
        )
        return 1 / (self.epsilon * dense + (1 - self.epsilon) * self.manifold.volume)

    def relative_density(self, points: Array) -> Array:
        """The density at points of the manifold, divided by `level`."""
        dense = cdist(self.centers, points).min(axis=0) <= self.radius + self.sigma
        return np.where(dense, 1.0, 1 - self.epsilon)

    def sample(
        self, n: int, rng: Seed, *, weight: float = 1.0, clutter_side: float | None = None, noise: float = 0.0
    ) -> ClusteredSample:
        """Draw n independent points.

        Each comes from the manifold with probability `weight`, and is otherwise clutter: uniform in the
        cube of side `clutter_side` about the origin. By default the cube has room around the manifold, and
        a volume of at least 1. Then each point moves to a uniform place within distance `noise`.
        """
        n, rng = as_integer(n, "n", least=1), np.random.default_rng(rng)
        if as_length(weight, "weight") > 1:
            raise LemmacheckError(f"`weight` is a probability, so it cannot be {weight}.")
        is_clutter = rng.random(n) >= weight
        on_manifold = n - int(is_clutter.sum())
        latent = draw_by_rejection(
            on_manifold,
            rng,
            propose=lambda count: self.manifold.sample(count, rng),
            chance=self.relative_density,
        )
        if on_manifold < n:
            side = (
                self._roomy_side()
                if clutter_side is None
                else as_length(clutter_side, "clutter_side", positive=True)
            )
            signal, latent = latent, rng.uniform(-side / 2, side / 2, (n, self.manifold.ambient_dimension))
            latent[~is_clutter] = signal
        labels = np.full(n, -1)
        for label, distances in enumerate(cdist(self.centers, latent)):
            labels[(distances <= self.radius) & ~is_clutter] = label
        points = add_noise(latent, radius=noise, rng=rng) if as_length(noise, "noise") else latent
        return ClusteredSample(points, latent, labels, is_clutter)

    @cached_property
    def _pilot(self) -> Array:
        return self.manifold.sample(_PILOT_SIZE, rng=0)

    def _distant_pair(self) -> Array:
        return self._pilot[list(divmod(int(cdist(self._pilot, self._pilot).argmax()), _PILOT_SIZE))]

    def _roomy_side(self) -> float:
        return max(1.0, 2.5 * float(np.linalg.norm(self._pilot, axis=1).max()))
