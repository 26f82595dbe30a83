"""What every manifold offers, and rejection sampling for those that need it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_integer

Array = NDArray[np.float64]
Seed = np.random.Generator | int

_LARGEST_BATCH = 2**16
_MOST_FRUITLESS_PROPOSALS = 10**7


class Manifold(ABC):
    """A compact submanifold of Euclidean space. A subclass sets these four attributes and defines `draw`.

    `reach` is the largest distance within which each point of space has one nearest point on the
    manifold, or None if none is claimed.
    """

    dimension: int
    ambient_dimension: int
    reach: float | None
    volume: float

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """Return n independent points, uniform with respect to volume."""

    def sample(self, n: int, rng: Seed) -> Array:
        """Return n independent uniform points, as an array of shape (n, ambient_dimension)."""
        n = as_integer(n, "n", least=0)
        points = np.asarray(self.draw(n, np.random.default_rng(rng)), dtype=np.float64)
        if points.shape != (shape := (n, self.ambient_dimension)):
            raise LemmacheckError(
                f"{type(self).__name__}.draw must return shape {shape}, not {points.shape}."
            )
        return points

    def ball_volume(self, center: ArrayLike, radius: ArrayLike) -> Array:
        """The volume within each Euclidean radius of a point of the manifold, if a closed form is known."""
        raise LemmacheckError(
            f"{type(self).__name__} has no closed form for the volume of a ball. "
            "Estimate it with `ball_counts`, or define `ball_volume` in a subclass."
        )

    def embed(self, ambient_dimension: int, rng: Seed | None = None) -> "Embedded":
        """Place the manifold in more dimensions: by padding with zeros, or with `rng` at a random angle."""
        return Embedded(self, ambient_dimension, rng)


class Embedded(Manifold):
    """The image of a manifold under a linear isometry, which keeps its distances, reach and volume."""

    def __init__(self, source: Manifold, ambient_dimension: int, rng: Seed | None = None) -> None:
        self.source, self.dimension, self.reach, self.volume = (
            source,
            source.dimension,
            source.reach,
            source.volume,
        )
        self.ambient_dimension = as_integer(
            ambient_dimension, "ambient_dimension", least=source.ambient_dimension
        )
        shape = (self.ambient_dimension, source.ambient_dimension)
        if rng is None:
            self.axes = np.eye(*shape).T
        else:
            columns, triangle = np.linalg.qr(np.random.default_rng(rng).standard_normal(shape))
            self.axes = (columns * np.sign(np.diag(triangle))).T  # The signs make every angle equally likely.

    def place(self, points: ArrayLike) -> Array:
        """Carry points from the source's coordinates to these."""
        return np.asarray(points) @ self.axes

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return self.place(self.source.draw(n, rng))

    def ball_volume(self, center: ArrayLike, radius: ArrayLike) -> Array:
        center = as_center(center, self)
        original = self.axes @ center
        if not np.allclose(self.place(original), center, rtol=0, atol=1e-9 * np.linalg.norm(center)):
            raise LemmacheckError("`center` is not on the manifold.")
        return self.source.ball_volume(original, radius)


def as_center(center: ArrayLike, manifold: Manifold) -> Array:
    point = np.asarray(center, dtype=np.float64)
    if point.shape != (manifold.ambient_dimension,):
        raise LemmacheckError(
            f"`center` must have {manifold.ambient_dimension} coordinates, not shape {point.shape}."
        )
    return point


def lengths(vectors: Array) -> Array:
    """The Euclidean length of each row."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def draw_by_rejection(
    n: int, rng: np.random.Generator, *, propose: Callable[[int], Array], chance: Callable[[Array], ArrayLike]
) -> Array:
    """Return n of the values or rows from `propose(count)`, keeping each with probability `chance(batch)`.

    To sample a surface from its parameters, let `chance` be the area element over its maximum.
    """
    kept: list[Array] = []
    proposed = accepted = 0
    while accepted < n or not kept:
        count = min(_LARGEST_BATCH, 16 + math.ceil(1.1 * (n - accepted) * (proposed + 1) / (accepted + 1)))
        batch = propose(count)
        chances = np.asarray(chance(batch))
        if not (chances.min() >= 0 and chances.max() <= 1 + 1e-12):
            raise LemmacheckError("`chance` must lie between 0 and 1. Divide the density by its maximum.")
        kept.append(batch.compress(rng.random(count) < chances, axis=0))
        proposed, accepted = proposed + count, accepted + len(kept[-1])
        if not accepted and proposed > _MOST_FRUITLESS_PROPOSALS:
            raise LemmacheckError(
                f"None of {proposed:,} proposals was accepted. The density is too concentrated."
            )
    return np.concatenate(kept)[:n]
