"""Manifolds of known dimension, reach and volume, with exactly uniform samplers."""

from lemmacheck.manifolds.base import Manifold
from lemmacheck.manifolds.sphere import Sphere

__all__ = ["Manifold", "Sphere"]
