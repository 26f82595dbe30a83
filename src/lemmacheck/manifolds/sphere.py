"""Round spheres."""

import math

import numpy as np

from lemmacheck.manifolds.base import Array, Manifold
from lemmacheck.neighbors.validation import as_integer, as_length


class Sphere(Manifold):
    """The sphere of the given dimension d about the origin of R^(d+1). Its reach is its radius."""

    def __init__(self, dimension: int, *, radius: float = 1.0) -> None:
        self.dimension = as_integer(dimension, "dimension", least=1)
        self.ambient_dimension = self.dimension + 1
        self.radius = self.reach = as_length(radius, "radius", positive=True)
        half = self.ambient_dimension / 2
        self.volume = 2 * math.exp(half * math.log(math.pi) - math.lgamma(half)) * radius**dimension

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        points = rng.standard_normal((n, self.ambient_dimension))
        points *= self.radius / np.linalg.norm(points, axis=1, keepdims=True)
        return points
