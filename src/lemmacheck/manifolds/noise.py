"""Noise of bounded radius."""

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.errors import LemmacheckError
from lemmacheck.manifolds.base import Array, Seed, lengths
from lemmacheck.neighbors.validation import as_length, as_points


def add_noise(points: ArrayLike, *, radius: float, rng: Seed) -> Array:
    """Move each point to an independent uniform place in the ball of this radius about it."""
    points, rng = as_points(points), np.random.default_rng(rng)
    if as_length(radius, "radius") == np.inf:
        raise LemmacheckError("The radius of the noise must be finite.")
    steps = rng.standard_normal(points.shape)
    steps *= (radius * rng.random(len(points)) ** (1 / points.shape[1]) / lengths(steps))[:, None]
    return points + steps
