"""The k-th radius for large k, in time that follows the surface of the ball and not its volume.

Guess a bracket from a near point that is already solved, and count whole nodes inside it. Estimate the
distances to the leaves that it cuts, and narrow it by counting those estimates. Measure only the few
that remain. A bracket (low, high] is in estimates, and a negative `low` leaves it open below.
"""

import math

from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.distances import distance, doubtful_range, estimates_to_leaf
from lemmacheck.neighbors.lanes import (
    WIDTH,
    at_most,
    empty_tally,
    first_lane,
    keep_loops_rolled,
    least_lane,
    load,
    tally_at_most,
    tally_sum,
)
from lemmacheck.neighbors.ranking import Rows, distance_of_rank, fill_rows
from lemmacheck.neighbors.shells import Shell, WideTree, find_shell
from lemmacheck.neighbors.tree import Tree

_FEW = 3
_MOST_PASSES = 40


@kernel
def search_by_brackets(
    tree: Tree,
    wide: WideTree,
    k: int,
    first: int,
    stop: int,
    shell: Shell,
    rows: Rows,
    radii: NDArray,
) -> None:
    """Fill in `radii` for a range of leaves."""
    keep_loops_rolled()
    widest = 0.0  # No estimate is above this.
    for axis in range(tree.low.shape[1]):
        widest += (1.01 + 4 * tree.relative) * (float(tree.high[1, axis]) - float(tree.low[1, axis])) ** 2
    # The radius moves by at most the distance moved. `slope` is the recent ratio of the two.
    slope, usual_rows, known, gap = 1.0, 8.0, 0.0, math.inf
    for query in range(first * WIDTH, min(len(radii), stop * WIDTH)):
        if query > first * WIDTH:
            solved = _near_earlier_point(tree, query)
            known, gap = radii[uintp(solved)], distance(tree.points, query, tree.points, solved)
        if gap == 0:
            radii[query] = known
            continue
        # A bracket that is too low is cheap to extend, and one that is too high must start again.
        low, high = (known - 4 * slope * gap) * tree.scale, (known + 1.5 * slope * gap) * tree.scale
        bracket = low * low if low > 0 else -1.0, min(high * high, widest)
        radii[query], listed = _solve(tree, wide, k, query, bracket, widest, 2 * usual_rows + 8, shell, rows)
        slope += (max(min(abs(radii[query] - known) / gap, 1.0), 1e-3) - slope) / 8
        usual_rows += (listed - usual_rows) / 8


@inlined
def _near_earlier_point(tree: Tree, query: int) -> int:
    """The nearest before the query in its leaf, or in the leaf before if it comes first."""
    leaf = (query - 1) // WIDTH
    earlier = (1 << (query - leaf * WIDTH)) - 1
    estimates = estimates_to_leaf(tree.blocks, query, tree.blocks, leaf)
    return leaf * WIDTH + first_lane(earlier & at_most(estimates, least_lane(estimates, earlier)))


@inlined
def _solve(
    tree: Tree,
    wide: WideTree,
    k: int,
    query: int,
    bracket: tuple[float, float],
    widest: float,
    most_rows: float,
    shell: Shell,
    rows: Rows,
) -> tuple[float, int]:
    """Return the radius, and how many rows it took. Moving the bracket up keeps the rows so far."""
    low, high = bracket
    # Nodes within `base` are counted whole, and leaves that come within `covered` have their rows.
    base, covered, step = low, -1.0, 1.04
    listed, rank, up_to_low, up_to_high = 0, k, 0, 0
    while up_to_high < rank:
        inner, outer = doubtful_range(tree, base, high)
        inside, wanted = find_shell(wide, tree.blocks, query, (inner, covered, outer), shell, listed)
        if inside < k and wanted > most_rows:  # Listing is cheap and filling is not, so try lower first.
            high = max(low, 0.0) + (high - max(low, 0.0)) / 3
            most_rows *= 1.3
            continue
        if inside < k:
            fill_rows(tree, query, shell.leaves, listed, wanted, rows)
            up_to_low = _count(rows, wanted, low) if low == base else up_to_low
        if inside and inside + up_to_low >= k:  # Too high, and the rows leave out part of the ball.
            step *= 1.3 * step
            high = low
            base = low = low / step if step < 100 else -1.0
            covered, listed, rank, up_to_low, up_to_high = -1.0, 0, k, 0, 0
            continue
        covered, listed, rank = outer, wanted, k - inside
        up_to_high = _count(rows, listed, high)
        if up_to_high < rank:
            low, up_to_low = high, up_to_high
            growth = step * min(1.5, math.sqrt(k / (inside + up_to_high)))
            high = min(high * growth, widest) if high > 0 else widest
            step *= step
    if up_to_low >= rank:  # Too high, but the rows cover the whole ball.
        low, high, up_to_low, up_to_high = -1.0, low, 0, up_to_low
    below, above = _narrow(rows, listed, rank, low, high, up_to_low, up_to_high)
    return distance_of_rank(tree, query, rank, below, above, shell.leaves, listed, rows), listed


@inlined
def _count(rows: Rows, listed: int, limit: float) -> int:
    tally = empty_tally()
    for row in range(listed):
        tally = tally_at_most(tally, load(rows.estimates, row), limit)
    return tally_sum(tally)


@inlined
def _narrow(
    rows: Rows, listed: int, rank: int, low: float, high: float, up_to_low: int, up_to_high: int
) -> tuple[float, float]:
    """Shrink a bracket about the estimate of the given rank, until few are in it or they tie."""
    for _ in range(_MOST_PASSES):
        floor = max(low, 0.0)
        if up_to_high - up_to_low <= _FEW or high - floor <= 1e-6 * high:
            break
        # Pure interpolation creeps up from one side. Leaning to the middle closes the other side too.
        share = 0.1 + 0.8 * (rank - 0.5 - up_to_low) / (up_to_high - up_to_low)
        middle = floor + share * (high - floor)
        count = _count(rows, listed, middle)
        enough = count >= rank
        low, up_to_low = low if enough else middle, up_to_low if enough else count
        high, up_to_high = middle if enough else high, count if enough else up_to_high
    return low, high
