"""The k-th radius for large k, in time that follows the surface of the ball and not its volume.

Guess a bracket from the previous leaf, and count whole nodes inside it. Estimate the distances to
the leaves that it cuts, and narrow it by counting those estimates. Measure only the few that remain.
A lane's bracket (low, high] is in estimates, and a negative `low` leaves it open below.
"""

import math

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from lemmacheck.neighbors.compilation import inlined, kernel
from lemmacheck.neighbors.distances import doubtful_range, estimates_to_leaf, occupied_lanes
from lemmacheck.neighbors.lanes import (
    WIDTH,
    empty_tally,
    first_lane,
    keep_loops_rolled,
    load,
    store,
    tally_at_most,
    tally_sum,
)
from lemmacheck.neighbors.ranking import Rows, distance_of_rank
from lemmacheck.neighbors.shells import Shells, find_shells
from lemmacheck.neighbors.tree import Tree

_FEW = 3
_MOST_PASSES = 40
_LARGEST_STEP = 100.0


@kernel
def search_by_brackets(
    tree: Tree, k: int, first: int, stop: int, brackets: NDArray, shells: Shells, rows: Rows, radii: NDArray
) -> None:
    """Fill in `radii`, which starts at zero, for a range of leaves. `brackets` has shape (32, 2)."""
    keep_loops_rolled()
    low, high = -1.0, math.inf
    noise = 1 / math.sqrt(k)  # the relative spread of the mass in a ball of k points
    for packet in range(first, stop):
        for lane in range(WIDTH):
            brackets[lane, 0], brackets[lane, 1] = low, high
        pending, step = occupied_lanes(tree, packet), 1 + 3 * noise
        while pending:
            for lane in range(WIDTH):
                shells.inner[lane], shells.outer[lane] = doubtful_range(
                    tree, brackets[lane, 0], brackets[lane, 1]
                )
            find_shells(tree, tree.blocks, packet, pending, k, shells)
            lanes = pending
            while lanes:
                lane = first_lane(lanes)
                lanes &= lanes - 1
                pending ^= _settle(tree, k, packet, lane, step, brackets, shells, rows, radii) << lane
            step = min(step * step, _LARGEST_STEP)
        low, high = _next_guess(radii, packet, tree.scale, noise)


@inlined
def _next_guess(radii: NDArray, packet: int, scale: float, noise: float) -> tuple[float, float]:
    least, total = math.inf, 0.0
    for position in range(packet * WIDTH, min(len(radii), (packet + 1) * WIDTH)):
        least, total = min(least, radii[position]), total + radii[position]
    # The least radius mirrored in the mean is a top that one outlier cannot move far.
    low, high = least * scale, (2 * total / WIDTH - least) * scale
    return low * low * (1 - 1.5 * noise) if low > 0 else -1.0, high * high * (1 + 0.5 * noise)


@inlined
def _settle(
    tree: Tree,
    k: int,
    packet: int,
    lane: int,
    step: float,
    brackets: NDArray,
    shells: Shells,
    rows: Rows,
    radii: NDArray,
) -> int:
    """Find one lane's radius and return 1, or else move its bracket by at least `step` and return 0."""
    if shells.cap[lane] == 0 and tree.absolute == 0:
        return 1  # It has k exact copies.
    low, high, inside = brackets[lane, 0], min(brackets[lane, 1], shells.cap[lane]), shells.inside[lane]
    rank, listed = k - inside, shells.listed[lane] if inside < k else 0
    low_tally = high_tally = empty_tally()
    for row in range(listed):
        estimates = estimates_to_leaf(
            tree.blocks, packet, lane, tree.blocks, np.int64(shells.leaves[uintp(lane), row])
        )
        store(rows.estimates, row, estimates)
        low_tally = tally_at_most(low_tally, estimates, low)
        high_tally = tally_at_most(high_tally, estimates, high)
    up_to_low, up_to_high = tally_sum(low_tally), tally_sum(high_tally)
    if inside == 0 and up_to_low >= rank and low < high:  # Too high, but the rows cover the whole ball.
        low, high, up_to_low, up_to_high = -1.0, low, 0, up_to_low
    if up_to_low >= rank or high <= low:
        high, step = min(low, high), step * max(1.0, (inside + up_to_low) / k)
        brackets[lane, 0], brackets[lane, 1] = (
            high / step if step < _LARGEST_STEP and high > 0 else -1.0,
            high,
        )
        return 0
    if up_to_high < rank:
        step *= min(2.0, math.sqrt(k / (inside + up_to_high)))
        brackets[lane, 0], brackets[lane, 1] = (
            high,
            high * step if step < _LARGEST_STEP and high > 0 else math.inf,
        )
        return 0
    low, high = _narrow(rows.estimates, listed, rank, low, high, up_to_low, up_to_high)
    radii[packet * WIDTH + lane] = distance_of_rank(tree, packet, lane, rank, low, high, shells, rows)
    return 1


@inlined
def _narrow(
    estimates: NDArray, listed: int, rank: int, low: float, high: float, up_to_low: int, up_to_high: int
) -> tuple[float, float]:
    """Shrink a bracket about the estimate of the given rank, until few are in it or they tie."""
    for _ in range(_MOST_PASSES):
        floor = max(low, 0.0)
        if up_to_high - up_to_low <= _FEW or high - floor <= 1e-6 * high:
            break
        # Pure interpolation creeps up from one side. Leaning to the middle closes the other side too.
        share = 0.1 + 0.8 * (rank - 0.5 - up_to_low) / (up_to_high - up_to_low)
        middle = floor + share * (high - floor)
        tally = empty_tally()
        for row in range(listed):
            tally = tally_at_most(tally, load(estimates, row), middle)
        count = tally_sum(tally)
        enough = count >= rank
        low, up_to_low = low if enough else middle, up_to_low if enough else count
        high, up_to_high = middle if enough else high, count if enough else up_to_high
    return low, high
