"""The outer stage, which separates the groups, and the inner stage, which finds each one's scale."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lemmacheck.clustering.mixture.gaussian import Array, Rows, quota, tail_radius
from lemmacheck.clustering.mixture.list_decoding import merge_radius, without_neighbors

#: Takes points, the least share of them that a group holds, and a generator. Returns one row a candidate.
ListLearner = Callable[[Array, float, np.random.Generator], Array]

_CORE, _HALO = 4.0, 12.0
_LEAST_SUPPORT_WIDTH = 2.5


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible mean, and the share of its set that it was found to explain."""

    mean: Array
    weight: float


def outer_stage(points: Array, weight: float, learner: ListLearner, rng: np.random.Generator) -> list[Rows]:
    """Return overlapping sets of rows. Each well separated group lies in one, without the other groups.

    A candidate's core and halo are its narrow and wide slab regions. A halo at most twice its core is set
    aside and the core removed; what no such halo claims forms one last set.
    """
    means = without_neighbors(learner(points, weight, rng), merge_radius(weight))
    regions = []
    for index, mean in enumerate(means):
        halo, offsets = _slab_region(points, mean, np.delete(means, index, axis=0), _HALO)
        regions.append((halo[offsets <= _CORE], halo))
    fewest = quota(weight * len(points))
    sets: list[Rows] = []
    remaining = np.ones(len(points), dtype=np.bool_)
    while True:
        regions = [(core[remaining[core]], halo[remaining[halo]]) for core, halo in regions]
        regions = [(core, halo) for core, halo in regions if len(core) >= fewest]
        if not regions:
            return sets
        isolated = [(core, halo) for core, halo in regions if len(halo) <= 2 * len(core)]
        if not isolated:
            return [*sets, np.flatnonzero(remaining)]
        core, halo = max(isolated, key=lambda region: len(region[0]))
        sets.append(halo)
        remaining[core] = False


def inner_stage(
    points: Array, weight: float, learner: ListLearner, rng: np.random.Generator
) -> list[Candidate]:
    """Run the learner at weight, 2 weight, ... up to 1/2, and filter the joined lists."""
    candidates = []
    scale = min(weight, 0.5)
    while scale <= 0.5:
        candidates += [Candidate(mean, scale) for mean in learner(points, scale, rng)]
        scale *= 2
    return filter_list(points, candidates)


def filter_list(points: Array, candidates: list[Candidate]) -> list[Candidate]:
    """Keep candidates, heaviest first, that are distinct and have the support that their weight implies.

    A candidate's support is its slab region against the others kept. When a newcomer leaves an earlier
    candidate short of support, the earlier one was an average of several groups. It goes, and those that
    were passed over for being near it get another turn.
    """
    # The more rivals there can be, the wider each slab must be for a true group to fit inside them all.
    lightest = min((candidate.weight for candidate in candidates), default=1.0)
    half_width = max(_LEAST_SUPPORT_WIDTH, tail_radius(lightest))
    queue = list(candidates)
    kept: list[Candidate] = []
    passed_over: dict[Candidate, list[Candidate]] = defaultdict(list)
    # For each kept candidate and each point, the number of the candidate's slabs that the point is outside.
    misses = np.zeros((0, len(points)), dtype=np.int32)

    def lacks_support(candidate: Candidate, counts: NDArray[np.int32]) -> bool:
        return bool(np.count_nonzero(counts <= 0) < quota(candidate.weight * len(points)))

    while queue:
        newcomer = max(queue, key=lambda candidate: candidate.weight)
        queue.remove(newcomer)
        rivals = _means(kept, points)
        near = np.linalg.norm(rivals - newcomer.mean, axis=1) <= merge_radius(newcomer.weight)
        if near.any():
            passed_over[kept[near.argmax()]].append(newcomer)
            continue
        own, theirs = _outside_slabs(points, newcomer.mean, rivals, half_width)
        own_misses = own.sum(axis=0, dtype=np.int32)
        if lacks_support(newcomer, own_misses):
            continue
        kept.append(newcomer)
        misses = np.vstack([misses + theirs, own_misses])
        while any(starved := list(map(lacks_support, kept, misses))):
            index = starved.index(True)
            gone = kept.pop(index)
            _, theirs = _outside_slabs(points, gone.mean, _means(kept, points), half_width)
            misses = np.delete(misses, index, axis=0) - theirs
            queue += passed_over.pop(gone, [])
    return kept


def _means(candidates: list[Candidate], points: Array) -> Array:
    return np.array([candidate.mean for candidate in candidates]).reshape(-1, points.shape[1])


def _outside_slabs(
    points: Array, center: Array, rivals: Array, half_width: float
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each rival, mark the points outside the centre's slab towards it, and outside its slab back."""
    distances = np.linalg.norm(rivals - center, axis=1, keepdims=True)
    offsets = _offsets(points, center, rivals)
    return np.abs(offsets) > half_width, np.abs(offsets - distances) > half_width


def _offsets(points: Array, center: Array, rivals: Array) -> Array:
    directions = rivals - center
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions @ points.T - (directions @ center)[:, None]


def _slab_region(points: Array, center: Array, rivals: Array, half_width: float) -> tuple[Rows, Array]:
    """Return the rows whose offset from `center` towards every rival is at most `half_width` in size.

    Each row's largest offset comes second. Projections, unlike distances, do not grow with the dimension.
    """
    rows, largest = np.arange(len(points)), np.zeros(len(points))
    # A few slabs exclude most points, which spares the others the work.
    for batch in np.split(rivals, [8, 64]):
        if len(batch):
            inside = points if len(rows) == len(points) else points[rows]
            largest = np.maximum(largest, np.abs(_offsets(inside, center, batch)).max(axis=0))
            rows, largest = rows[largest <= half_width], largest[largest <= half_width]
    return rows, largest
