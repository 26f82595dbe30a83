"""Exact neighbour queries in Euclidean space. The compiled loops load on first use."""

from lemmacheck.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__, {"ball_counts": "counts", "kth_neighbor_radius": "radii"}
)
