"""Clustering algorithms. Each loads on first use, so that none pays for another's libraries."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "BlockModel": "block_matrix",
    "fiedler_vector": "spectral",
    "ratio_min_cut": "min_cut",
    "robust_mixture_means": "mixture",
    "spectral_clusters": "spectral",
    "spectral_hierarchy": "spectral",
    "spectral_split": "spectral",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
