"""The last step: pool every set's candidates, and improve each by robust mean estimation.

Sets overlap, and a set's edge may cut through a neighbouring group. So each candidate is re-estimated from
its cell: the points of the whole sample that it explains. A point that several candidates explain is
dealt to one at random, by their posterior odds, which leaves each cell an untruncated Gaussian.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.distance import cdist

from lemmacheck.clustering.mixture.gaussian import Array, Rows, ball_radius, variance_limit

#: Takes points, most of them from one group, and a generator. Returns the mean, or None to decline.
RobustLearner = Callable[[Array, np.random.Generator], Array | None]

#: Candidates this close are one, whatever their points look like.
DUPLICATE_RADIUS = 0.75
# Unit Gaussians farther apart than this share almost no points.
_CROWDED = 6.0
_SPREADING_STEPS = 25
_ROUNDS = 4
_SETTLED = 0.05
# Two cells this close may be halves of one group, if that gains this much in log-likelihood.
_HALVES, _DECISIVE = 2.0, 10.0


@dataclass(eq=False)
class _Cell:
    origin: Array
    mean: Array
    size: float
    rows: Rows = field(default_factory=lambda: np.arange(0))
    estimated_from: Rows = field(default_factory=lambda: np.arange(0))

    def move(self, target: Array | None, reach: float) -> float:
        """Go to `target` if that is within `reach` of the original candidate. Return the distance gone."""
        if target is None or np.linalg.norm(target - self.origin) > reach:
            return 0.0
        previous, self.mean = self.mean, target
        return float(np.linalg.norm(target - previous))


def refine(
    points: Array,
    means: Array,
    *,
    fewest: float,
    reach: float,
    learner: RobustLearner,
    rng: np.random.Generator,
) -> Array:
    """Return the improved means, largest cell first.

    An estimate counts only within `reach` of its candidate, so that a learner which outliers overwhelm
    cannot lose the group. Every cell explains `fewest` points of its own, which bounds the list.
    """
    if not len(means):
        return means
    luck = 1 - rng.random(len(points))
    norms = np.einsum("ij,ij->i", points, points)
    cells = [_Cell(mean, mean, size=len(points) / len(means)) for mean in means]
    _spread_out(points, norms, cells, reach)
    for _ in range(_ROUNDS):
        _deal(cells, _likelihoods(points, norms, cells), luck, fewest)
        merged = _merge_twins(points, cells, fewest)
        moves = [0.0]
        for cell in cells:
            if len(cell.rows) and not np.array_equal(cell.rows, cell.estimated_from):
                cell.estimated_from = cell.rows
                moves.append(cell.move(learner(points[cell.rows], rng), reach))
        if not merged and max(moves) < _SETTLED:
            break
    return _means(sorted(cells, key=lambda cell: -cell.size))


def _means(cells: list[_Cell]) -> Array:
    return np.array([cell.mean for cell in cells])


def _likelihoods(points: Array, norms: Array, cells: list[_Cell]) -> Array:
    """Return each cell's density at each point, up to a factor for the point, and 0 far from the cell."""
    means = _means(cells)
    if np.abs(means).max() > 1e4:
        # Far from the origin, the expanded square loses its digits to cancellation.
        squares = cdist(means, points, "sqeuclidean")
    else:
        squares = norms - 2 * means @ points.T + (means**2).sum(axis=1, keepdims=True)
    near = squares <= ball_radius(points.shape[1]) ** 2
    likelihoods = np.zeros_like(squares)
    likelihoods[near] = np.exp((squares.min(axis=0) - squares)[near] / 2)
    return likelihoods


def _spread_out(points: Array, norms: Array, cells: list[_Cell], reach: float) -> None:
    """Let candidates that compete for points draw apart, by expectation-maximisation.

    The robust learner cannot do this: to it, a small group that shares a cell with a large one is outliers.
    """
    means = _means(cells)
    crowded = [
        cell for cell, row in zip(cells, cdist(means, means), strict=True) if (row < _CROWDED).sum() > 1
    ]
    if not crowded:
        return
    likelihoods = _likelihoods(points, norms, cells)
    contested = likelihoods[[cell in crowded for cell in cells]].max(axis=0) > 0.5
    points, norms = points[contested], norms[contested]
    for _ in range(_SPREADING_STEPS if len(points) else 0):
        shares = _likelihoods(points, norms, crowded) * [[cell.size] for cell in crowded]
        shares /= np.maximum(shares.sum(axis=0), 1e-300)
        moves = []
        for cell, size, total in zip(crowded, shares.sum(axis=1), shares @ points, strict=True):
            cell.size = max(size, 1e-9)
            moves.append(cell.move(total / cell.size, reach))
        if max(moves) < _SETTLED / 5:
            return


def _deal(cells: list[_Cell], likelihoods: Array, luck: Array, fewest: float) -> None:
    """Give each cell its rows, removing the smallest cell for as long as it has too few."""
    sizes = np.array([cell.size for cell in cells])
    while True:
        # Two steps of expectation-maximisation for the weights, with the means held still.
        for _ in range(2):
            sizes = sizes * (likelihoods @ (1 / np.maximum(sizes @ likelihoods, 1e-300)))
        weakest = int(sizes.argmin())
        if sizes[weakest] >= fewest or len(cells) == 1:
            break
        del cells[weakest]
        sizes, likelihoods = np.delete(sizes, weakest), np.delete(likelihoods, weakest, axis=0)
    odds = np.cumsum(sizes[:, None] * likelihoods, axis=0)
    owners = np.where(odds[-1] > 0, (odds < luck * odds[-1]).sum(axis=0), -1)
    for index, cell in enumerate(cells):
        cell.rows, cell.size = np.flatnonzero(owners == index), max(float(sizes[index]), 1e-9)


def _merge_twins(points: Array, cells: list[_Cell], fewest: float) -> bool:
    """Join each cell to its nearest if together they hold one group."""
    before = len(cells)
    for cell in sorted(cells, key=lambda cell: cell.size):
        others = [other for other in cells if other is not cell]
        if not others:
            break
        distances = cdist(cell.mean[None], [other.mean for other in others])[0]
        twin, distance = others[distances.argmin()], distances.min()
        rows = np.concatenate([cell.rows, twin.rows])
        share = cell.size / (cell.size + twin.size)
        if distance > DUPLICATE_RADIUS and len(rows):
            limit = variance_limit(len(rows), points.shape[1])
            # The two means alone often settle it, without a look at the points.
            if share * (1 - share) * distance**2 > limit or distance > ball_radius(points.shape[1]):
                continue
            values = (points[rows] - twin.mean) @ (cell.mean - twin.mean) / distance
            if values.var() > limit and not _is_group_with_tail(values, share, distance, fewest):
                continue
        twin.origin = twin.mean = share * cell.mean + (1 - share) * twin.mean
        twin.rows, twin.size = np.sort(rows), cell.size + twin.size
        cells.remove(cell)
    return len(cells) < before


def _is_group_with_tail(values: Array, share: float, distance: float, fewest: float) -> bool:
    """Whether one group and a few outliers explain the values far better than groups at 0 and `distance`.

    In a large sample, outliers on one side make a group measurably wide, and two cells can settle on its
    halves. The rival fit is the pair of unit Gaussians with the values' first three moments.
    """
    if distance > _HALVES:
        return False
    centered = values - values.mean()
    excess, third = centered.var() - 1, np.mean(centered**3)
    gap = np.sqrt((third / excess) ** 2 + 4 * excess)
    upper = (1 - third / excess / gap) / 2
    if min(upper, 1 - upper) * len(values) >= fewest:
        return False
    rival = _log_likelihood(centered + upper * gap, upper, gap)
    return rival > _log_likelihood(values, share, distance) + _DECISIVE


def _log_likelihood(values: Array, share: float, distance: float) -> float:
    """Of unit Gaussians at 0 and, with this share, at `distance`; up to a constant for each value."""
    near, far = np.log1p(-share) - values**2 / 2, np.log(share) - (values - distance) ** 2 / 2
    return float(np.logaddexp(near, far).sum())
