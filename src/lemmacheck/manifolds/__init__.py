"""Manifolds of known dimension, reach and volume, with exactly uniform samplers and planted clusters."""

from lemmacheck.manifolds.base import Embedded, Manifold, draw_by_rejection
from lemmacheck.manifolds.clusters import ClusteredSample, SeparatedClusters
from lemmacheck.manifolds.curved import Ellipse, Torus
from lemmacheck.manifolds.lower_bound import LowerBoundSurface
from lemmacheck.manifolds.noise import add_noise
from lemmacheck.manifolds.products import FlatTorus, Product
from lemmacheck.manifolds.sphere import Sphere

__all__ = [
    "ClusteredSample",
    "Ellipse",
    "Embedded",
    "FlatTorus",
    "LowerBoundSurface",
    "Manifold",
    "Product",
    "SeparatedClusters",
    "Sphere",
    "Torus",
    "add_noise",
    "draw_by_rejection",
]
