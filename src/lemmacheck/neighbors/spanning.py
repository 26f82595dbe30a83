"""The minimum spanning forest under mutual reachability, by Borůvka's method.

An edge weighs max(core[a], core[b], |a - b| / alpha), and exists only if |a - b| <= limit.
In each round the components take a lightest edge out. Ties may fall either way: the edges taken
can close a cycle only if all on it weigh the same, and then the last is left out.
"""

import math

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import for_each_chunk, inlined, kernel
from lemmacheck.neighbors.lanes import keep_loops_rolled
from lemmacheck.neighbors.lightest_edges import Forest, new_forest, search_leaves, summarize_nodes
from lemmacheck.neighbors.tree import Tree


def spanning_forest(
    tree: Tree, core: NDArray, *, alpha: float, limit: float, threads: int
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the edges (m, 2), their weights, and the root of each point's component.

    Points are named by their position in the tree. Equal points must have equal core radii.
    """
    n = len(tree.order)
    forest = new_forest(tree, core, alpha, limit)
    ends, weights = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    sizes, choice = np.ones(n, np.int32), np.empty(n, np.int32)
    edges, before = 0, -1
    while before < edges < n - 1:
        # The largest component may sit a round out, and its search would cost the most.
        resting = int(sizes.argmax()) if edges else -1
        summarize_nodes(forest, tree.start)
        for_each_chunk(search_leaves(tree, forest, resting), len(tree.blocks), threads)
        before, edges = edges, _merge(forest, resting, sizes, choice, ends, weights, edges)
    return ends[:edges], weights[:edges], forest.label[:n]


@inlined
def find_root(parent: NDArray, item: int) -> int:
    while parent[uintp(item)] != item:
        parent[uintp(item)] = parent[uintp(parent[uintp(item)])]
        item = parent[uintp(item)]
    return item


@kernel
def _merge(
    forest: Forest, resting: int, sizes: NDArray, choice: NDArray, ends: NDArray, weights: NDArray, edges: int
) -> int:
    """Add each searching component's lightest edge, relabel, and return the new number of edges."""
    keep_loops_rolled()
    label, weight, partner = forest.label, forest.weight, forest.partner
    for point in range(len(weight)):  # A root comes first in its component.
        choice[point] = point
        component = uintp(label[point])
        if weight[point] < weight[uintp(choice[component])]:
            choice[component] = point
    for root in range(len(weight)):
        choice[root] = choice[root] if label[root] == root and root != resting else -1
    for root in range(len(weight)):
        end = np.int64(choice[root])
        if end >= 0 and weight[end] < math.inf:
            here, there = find_root(label, end), find_root(label, np.int64(partner[end]))
            if here != there:
                label[max(here, there)] = min(here, there)
                sizes[min(here, there)] += sizes[max(here, there)]
                ends[edges, 0], ends[edges, 1], weights[edges] = end, partner[end], weight[end]
                edges += 1
    for point in range(len(weight)):  # A parent comes before its children, so one pass finds all roots.
        label[point] = label[uintp(label[point])]
    for point in range(len(weight)):
        weight[point] = math.inf if label[point] == label[uintp(partner[point])] else weight[point]
    return edges
