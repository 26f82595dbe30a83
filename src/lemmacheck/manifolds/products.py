"""Cartesian products, of which the flat torus is one."""

import math

import numpy as np

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Manifold
from lemmacheck.manifolds.sphere import Sphere
from lemmacheck.neighbors.validation import as_integer


class Product(Manifold):
    """The factors' coordinates side by side. Projection acts on each alone, so the reach is the least."""

    def __init__(self, *factors: Manifold) -> None:
        if not factors or not all(isinstance(factor, Manifold) for factor in factors):
            raise LemmacheckError(
                "A product needs one or more manifolds, as in Product(Sphere(2), Sphere(1))."
            )
        self.factors = factors
        self.dimension = sum(factor.dimension for factor in factors)
        self.ambient_dimension = sum(factor.ambient_dimension for factor in factors)
        self.volume = math.prod(factor.volume for factor in factors)
        reaches = [factor.reach for factor in factors if factor.reach is not None]
        self.reach = min(reaches) if len(reaches) == len(factors) else None

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return np.hstack([factor.draw(n, rng) for factor in self.factors])


class FlatTorus(Product):
    """The product of d circles of one radius, in R^(2d)."""

    def __init__(self, dimension: int = 2, *, radius: float = 1.0) -> None:
        super().__init__(*[Sphere(1, radius=radius)] * as_integer(dimension, "dimension", least=1))
