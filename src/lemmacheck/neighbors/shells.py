"""For one query: count what lies inside a shell, and list the leaves that meet it.

The search takes five levels of the tree at a step, so that 32 boxes are tested at once.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined
from lemmacheck.neighbors.distances import estimates_to_boxes
from lemmacheck.neighbors.lanes import WIDTH, aligned_empty, at_most, first_lane
from lemmacheck.neighbors.tree import Tree

_LEVELS_PER_ROW = WIDTH.bit_length() - 1


class WideTree(NamedTuple):
    """Every fifth level of a tree, in rows of 32 nodes. Row 0 is the top, and the last rows are leaves."""

    low: NDArray  # (rows, axes, 32) the boxes
    high: NDArray
    size: NDArray  # (rows, 32)
    link: NDArray  # (rows, 32) the row of a node's descendants, or the number of a leaf
    present: NDArray  # (rows,) masks of the lanes that hold a node
    first_leaf_row: int


def widen(tree: Tree) -> WideTree:
    nodes = len(tree.size)
    deepest = (nodes - 1).bit_length() - 1
    depths = range(deepest % _LEVELS_PER_ROW, deepest + 1, _LEVELS_PER_ROW)
    levels = [np.arange(2**depth, 2 ** (depth + 1)) for depth in depths]
    # A leaf one level short of the deepest stands in for its left child. Node 0 marks an empty lane.
    levels[-1] = np.where(levels[-1] < nodes, levels[-1], np.where(levels[-1] % 2, 0, levels[-1] // 2))
    links = [*(np.arange(len(level)) for level in levels[:-1]), tree.start[levels[-1]] // WIDTH]
    rows = 1
    for link in links[:-1]:
        link += rows
        rows += len(link)
    padding = np.zeros(WIDTH - len(levels[0]), np.int64)
    node, link = (
        np.concatenate([parts[0], padding, *parts[1:]]).reshape(rows, WIDTH) for parts in (levels, links)
    )
    low, high = aligned_empty((2, rows, tree.low.shape[1], WIDTH), tree.low.dtype)
    low[:], high[:] = tree.low[node].transpose(0, 2, 1), tree.high[node].transpose(0, 2, 1)
    present = (node > 0) @ (1 << np.arange(WIDTH))
    return WideTree(low, high, tree.size[node], link, present, rows - max(1, len(levels[-1]) // WIDTH))


class Shell(NamedTuple):
    """One thread's working space."""

    queue: NDArray  # rows of the wide tree
    leaves: NDArray


def empty_shell(tree: Tree, wide: WideTree) -> Shell:
    return Shell(np.empty(len(wide.present), np.int64), np.empty(len(tree.blocks), np.int64))


@inlined
def find_shell(
    wide: WideTree,
    queries: NDArray,
    query: int,
    limits: tuple[float, float, float],
    shell: Shell,
    listed: int,
) -> tuple[int, int]:
    """Return the number of points in nodes wholly at or below `inner`, and the new length of `leaves`.

    `limits` holds the estimates (inner, covered, outer). Each other leaf is appended to `leaves` if its
    box comes within `outer`, unless it comes within `covered` and so was listed before.
    """
    (inner, covered, outer), (queue, leaves) = limits, shell
    queue[0], head, tail, inside = 0, 0, 1, 0
    while head < tail:
        row = queue[uintp(head)]
        head += 1
        nearest, farthest = estimates_to_boxes(queries, query, wide.low, wide.high, row)
        whole = wide.present[uintp(row)] & at_most(farthest, inner)
        cut = (wide.present[uintp(row)] & at_most(nearest, outer)) ^ whole
        while whole:
            inside += wide.size[uintp(row), uintp(first_lane(whole))]
            whole &= whole - 1
        if row < wide.first_leaf_row:
            tail = _append_links(wide, row, cut, queue, tail)
        else:
            listed = _append_links(wide, row, cut & ~at_most(nearest, covered), leaves, listed)
    return inside, listed


@inlined
def _append_links(wide: WideTree, row: int, lanes: int, target: NDArray, length: int) -> int:
    while lanes:
        target[uintp(length)] = wide.link[uintp(row), uintp(first_lane(lanes))]
        length += 1
        lanes &= lanes - 1
    return length
