"""What every manifold offers."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from lemmacheck.neighbors.validation import as_integer

Array = NDArray[np.float64]


class Manifold(ABC):
    """A compact submanifold of Euclidean space that can be sampled uniformly."""

    dimension: int
    ambient_dimension: int
    reach: float | None
    volume: float

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """Return n independent uniform points, without checking the arguments."""

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return n independent uniform points, as an array of shape (n, ambient_dimension)."""
        return self.draw(as_integer(n, "n", least=0), np.random.default_rng(rng))
