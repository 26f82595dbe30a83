"""List-decodable mean estimation: a short list that holds the mean of every large enough Gaussian group.

This is a multifilter. A subset that is too wide in some direction is trimmed, or cut into two overlapping
parts, so that a unit Gaussian inside it survives almost whole in at least one. The constants are this
package's own, and carry no proof.
"""

import math

import numpy as np

from lemmacheck.clustering.mixture.gaussian import Array, Rows, quota, tail_radius, wide_projections

_OVERLAP = 0.4
_MERGE = 0.7
_DIRECTIONS = 3
_CLIPPED = 0.9
# Overlapping cuts can make 1 / weight^2 subsets. After this many times 1 / weight, cuts stop overlapping.
_PATIENCE = 30


def multifilter(points: Array, weight: float, rng: np.random.Generator) -> Array:
    """Return candidate means for groups that hold a share `weight` of the points, best supported first."""
    full_quota = quota(weight * len(points))
    radius = tail_radius(weight)
    pending = [(_rows_with_company(points, weight, rng), full_quota)]
    found: list[tuple[int, Array]] = []
    visited = 0
    while pending:
        rows, fewest = pending.pop()
        if len(rows) < fewest:
            continue
        visited += 1
        overlap = _OVERLAP * radius if visited * weight < _PATIENCE else 0.0
        subset = points[rows]
        mean = subset.mean(axis=0)
        subset -= mean
        for projection in wide_projections(subset, most=_DIRECTIONS):
            order = projection.values.argsort()
            parts = _parts(projection.values[order] / projection.inlier_spread, fewest, radius, overlap)
            if parts:
                if sum(part.stop - part.start for part in parts) > len(rows) + fewest / 2:
                    # The parts share enough points for the cut to have clipped a group.
                    fewest = max(_CLIPPED * fewest, full_quota / 2)
                pending += [(rows[order[part]], fewest) for part in parts]
                break
        else:
            found.append((len(rows), mean))
    found.sort(key=lambda entry: -entry[0])
    return np.array([mean for _, mean in found]).reshape(-1, points.shape[1])


def list_decodable_means(points: Array, weight: float, rng: np.random.Generator) -> Array:
    """Return the multifilter's candidates, less those near a better supported one."""
    return without_neighbors(multifilter(points, weight, rng), merge_radius(weight))


def merge_radius(weight: float) -> float:
    """Return the distance within which two candidates of this weight count as one."""
    return _MERGE * tail_radius(weight)


def without_neighbors(means: Array, radius: float) -> Array:
    """Keep each row unless an earlier one that was kept lies within `radius`."""
    kept: list[int] = []
    for index, mean in enumerate(means):
        if (np.linalg.norm(means[kept] - mean, axis=1) > radius).all():
            kept.append(index)
    return means[kept]


def _parts(values: Array, fewest: float, radius: float, overlap: float) -> list[slice]:
    """Return the runs of sorted values to go on with: one if trimmed, two if cut, none if neither helps."""
    # A group has most of its points between these order statistics, so its mean is not far outside them.
    inset = int(fewest / 4)
    start = int(values.searchsorted(values[inset] - radius))
    stop = int(values.searchsorted(values[-1 - inset] + radius, side="right"))
    count = stop - start
    core = values[start:stop]
    # Cut i keeps the values from i on in the right part, and those before or near value i - 1 in the left.
    right = count - np.arange(1, count)
    left = core.searchsorted(core[:-1] + 2 * overlap, side="right")
    # Squared sizes must not grow, which bounds the number of subsets.
    allowed = np.flatnonzero(left**2 + right**2 <= count**2)
    trimmed = count < len(values)
    if not allowed.size or (trimmed and core.var() < 1 + radius):
        return [slice(start, stop)] if trimmed else []
    cost = (left + right - count + 1)[allowed] / (count - np.maximum(left, right)[allowed])
    best = allowed[cost.argmin()]
    return [slice(start, start + left[best]), slice(stop - right[best], stop)]


def _rows_with_company(points: Array, weight: float, rng: np.random.Generator) -> Rows:
    """Drop the points that are far from every one of some random anchors.

    Two points of a group lie about sqrt(2 d) apart, and a group expects twelve anchors. Outliers scattered
    in many directions would otherwise take one cut for each direction.
    """
    count, dimension = points.shape
    if quota(weight * count) <= 1:
        return np.arange(count)
    anchors = rng.permutation(count)[: math.ceil(12 / weight)]
    reach = (math.sqrt(2 * dimension) + 3) ** 2
    centered = points - points[anchors[0]]
    # Shrinking the squared norms by their rounding error can only keep more points.
    squares = np.einsum("ij,ij->i", centered, centered) * (1 - 1e-12)
    alone = np.arange(count)
    start, batch = 0, 8
    while start < len(anchors) and alone.size:
        chosen = anchors[start : start + batch]
        near = squares[chosen, None] + squares[alone] - 2 * centered[chosen] @ centered[alone].T <= reach
        alone = alone[~(near & (chosen[:, None] != alone)).any(axis=0)]
        start, batch = start + batch, min(2 * batch, 128)
    return np.delete(np.arange(count), alone)
