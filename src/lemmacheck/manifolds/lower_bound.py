"""The surface on which curvature hides a difference in density."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Manifold, as_center, draw_by_rejection
from lemmacheck.manifolds.clusters import SeparatedClusters
from lemmacheck.manifolds.sphere import Sphere
from lemmacheck.neighbors.validation import as_length


class LowerBoundSurface(Manifold):
    """A band of the unit sphere, closed at each end of the first axis by a hemisphere of radius 2 tau.

    This is reconstructed from A.4 of "Cluster Trees on Manifolds". The pieces meet at corners, which
    are left unsmoothed, so no reach is claimed.
    """

    reach = None

    def __init__(self, dimension: int, *, tau: float) -> None:
        if as_length(tau, "tau", positive=True) >= 1 / 2:
            raise LemmacheckError(
                "`tau` must be below 1/2, so that the hemispheres are smaller than the band."
            )
        self.band, self.ends = Sphere(dimension), Sphere(dimension, radius=2 * tau)
        self.dimension, self.ambient_dimension = self.band.dimension, self.band.ambient_dimension
        self.half_width = math.sqrt(1 - 4 * tau**2)
        cut_off = 2 * float(self.band.ball_share(math.sqrt(2 - 2 * self.half_width)))
        self.volume = self.band.volume * (1 - cut_off) + self.ends.volume
        self._ends_share = (2 * tau) ** dimension / (1 - cut_off + (2 * tau) ** dimension)
        axes = np.eye(2, self.ambient_dimension)
        self.pole, self.equator_point = (self.half_width + 2 * tau) * axes[0], axes[1]

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        on_ends = rng.random(n) < self._ends_share
        ends = self.ends.draw(int(on_ends.sum()), rng)
        ends[:, 0] += np.copysign(self.half_width, ends[:, 0])
        points = np.empty((n, self.ambient_dimension))
        points[on_ends] = ends
        points[~on_ends] = draw_by_rejection(
            n - len(ends),
            rng,
            propose=lambda count: self.band.draw(count, rng),
            chance=lambda batch: np.abs(batch[:, 0]) <= self.half_width,
        )
        return points

    def distance_to_corners(self, center: ArrayLike) -> float:
        """A ball of at most this radius, about a point of the surface, lies on one round piece."""
        center = as_center(center, self)
        return math.hypot(abs(center[0]) - self.half_width, np.linalg.norm(center[1:]) - self.ends.radius)

    def ball_volume(self, center: ArrayLike, radius: ArrayLike) -> Array:
        center, clearance = as_center(center, self).copy(), self.distance_to_corners(center)
        if np.max(radius) > clearance * (1 + 1e-12):
            raise LemmacheckError(
                f"The ball crosses a corner of the surface. Keep its radius within {clearance:.6g}."
            )
        if abs(center[0]) <= self.half_width:
            return self.band.ball_volume(center, radius)
        center[0] = abs(center[0]) - self.half_width
        return self.ends.ball_volume(center, radius)

    def instance(self, *, epsilon: float) -> SeparatedClusters:
        """The density that is highest on the hemispheres, and lower by the factor 1 - epsilon on the band."""
        to_rim = self.distance_to_corners(self.pole)
        sigma = min(to_rim, self.pole[0] - to_rim) / 2
        if sigma <= 0:
            raise LemmacheckError(
                "The band is too narrow to separate the hemispheres. Choose `tau` below 0.46."
            )
        return SeparatedClusters(
            self, sigma=sigma, epsilon=epsilon, radius=to_rim - sigma, centers=[self.pole, -self.pole]
        )
