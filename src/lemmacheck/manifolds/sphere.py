"""Round spheres."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Manifold, as_center, lengths
from lemmacheck.neighbors.validation import as_integer, as_length


class Sphere(Manifold):
    """The sphere of the given dimension d about the origin of R^(d+1). Its reach is its radius.

    >>> round(Sphere(2, radius=0.5).volume, 5)
    3.14159
    """

    def __init__(self, dimension: int, *, radius: float = 1.0) -> None:
        self.dimension = as_integer(dimension, "dimension", least=1)
        self.ambient_dimension = self.dimension + 1
        self.radius = self.reach = as_length(radius, "radius", positive=True)
        half = self.ambient_dimension / 2
        log_volume = math.log(2) + half * math.log(math.pi) - math.lgamma(half) + dimension * math.log(radius)
        with np.errstate(over="ignore"):
            self.volume = float(np.exp(log_volume))

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        points = rng.standard_normal((n, self.ambient_dimension))
        points *= (self.radius / lengths(points))[:, None]
        return points

    def ball_share(self, radius: ArrayLike) -> Array:
        """The share of the volume within each Euclidean radius of a point of the sphere."""
        radii = np.asarray(radius, dtype=np.float64)
        if not (radii >= 0).all():
            raise LemmacheckError("`radius` must be at least 0.")
        return betainc(self.dimension / 2, self.dimension / 2, np.minimum(radii / (2 * self.radius), 1) ** 2)

    def ball_volume(self, center: ArrayLike, radius: ArrayLike) -> Array:
        if not math.isclose(np.linalg.norm(as_center(center, self)), self.radius):
            raise LemmacheckError("`center` is not on the manifold.")
        return self.volume * self.ball_share(radius)
