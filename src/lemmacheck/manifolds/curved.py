"""Manifolds whose curvature varies from point to point."""

import math

import numpy as np
from scipy.special import ellipe

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Manifold, draw_by_rejection
from lemmacheck.neighbors.validation import as_length


class Torus(Manifold):
    """A tube of radius `minor` about the circle of radius `major` in the first two coordinates of R^3."""

    dimension, ambient_dimension = 2, 3

    def __init__(self, *, major: float = 2.0, minor: float = 1.0) -> None:
        self.major = as_length(major, "major", positive=True)
        self.minor = as_length(minor, "minor", positive=True)
        if minor >= major:
            raise LemmacheckError("A torus needs `minor` below `major`, or it meets itself.")
        # The points with several nearest points are the tube's core and the axis.
        self.reach = min(self.minor, self.major - self.minor)
        self.volume = 4 * math.pi**2 * self.major * self.minor

    def point(self, around_axis: Array, around_tube: Array | float) -> Array:
        """The points at these angles. The tube's angle is 0 on the outer equator and pi on the inner."""
        around_axis, tube = np.broadcast_arrays(around_axis, around_tube)
        from_axis = self.major + self.minor * np.cos(tube)
        return np.stack(
            [from_axis * np.cos(around_axis), from_axis * np.sin(around_axis), self.minor * np.sin(tube)], -1
        )

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        around_tube = draw_by_rejection(
            n,
            rng,
            propose=lambda count: rng.uniform(0, math.tau, count),
            chance=lambda angle: (self.major + self.minor * np.cos(angle)) / (self.major + self.minor),
        )
        return self.point(rng.uniform(0, math.tau, n), around_tube)


class Ellipse(Manifold):
    """The curve (major cos t, minor sin t). Its reach is its least radius of curvature, at t = 0."""

    dimension, ambient_dimension = 1, 2

    def __init__(self, *, major: float = 2.0, minor: float = 1.0) -> None:
        self.major = as_length(major, "major", positive=True)
        self.minor = as_length(minor, "minor", positive=True)
        if minor > major:
            raise LemmacheckError("An ellipse needs `minor` at most `major`.")
        self.reach = self.minor**2 / self.major
        self.volume = 4 * self.major * float(ellipe(1 - (self.minor / self.major) ** 2))

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        angles = draw_by_rejection(
            n,
            rng,
            propose=lambda count: rng.uniform(0, math.tau, count),
            chance=lambda angle: np.hypot(np.sin(angle), self.minor / self.major * np.cos(angle)),
        )
        return np.column_stack([self.major * np.cos(angles), self.minor * np.sin(angles)])
