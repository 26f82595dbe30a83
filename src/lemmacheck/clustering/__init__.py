"""Clustering algorithms. Each loads on first use, so that none pays for another's libraries."""

from lemmacheck.lazy import lazy_exports

_MODULE_OF = {
    "BlockModel": "block_matrix",
    "ClusterTree": "cluster_tree",
    "Traversal": "nets",
    "farthest_points": "nets",
    "fiedler_vector": "spectral",
    "greedy_net": "nets",
    "greedy_packing": "nets",
    "level_components": "single_linkage",
    "ratio_min_cut": "min_cut",
    "robust_mixture_means": "mixture",
    "robust_single_linkage": "single_linkage",
    "spectral_clusters": "spectral",
    "spectral_hierarchy": "spectral",
    "spectral_split": "spectral",
    "survives_cleaning": "single_linkage",
}

__all__, __getattr__, __dir__ = lazy_exports(__name__, _MODULE_OF)
