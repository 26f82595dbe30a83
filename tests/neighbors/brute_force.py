"""Awkward point sets, and answers taken from the whole distance matrix."""

import numpy as np


def distances(left, right):
    """The defining formula: squares summed from the first coordinate to the last."""
    total = np.zeros((len(left), len(right)))
    for axis in range(left.shape[1]):
        total += np.subtract.outer(left[:, axis], right[:, axis]) ** 2
    return np.sqrt(total)


def kth_radii(matrix, k):
    return np.partition(matrix, k - 1, axis=1)[:, k - 1]


def _rotated(points, columns, rng):
    return points @ np.linalg.qr(rng.standard_normal((columns, points.shape[1])))[0].T


def _stray(rng):
    points = np.hstack([rng.random((1100, 2)), np.zeros((1100, 8))])
    points[1, 7] = 0.5  # The rows that choose the axes skip this one.
    return points


_MAKERS = {
    "gaussian": lambda rng: rng.standard_normal((900, 3)),
    "line": lambda rng: np.sort(rng.random((700, 1)), axis=0),
    "lattice": lambda rng: rng.integers(0, 9, (1000, 3)) * 0.1,
    "rotated lattice": lambda rng: _rotated(rng.integers(0, 30, (800, 2)) * 1.0, 20, rng) + 7,
    "binary": lambda rng: rng.integers(0, 2, (600, 24)) * 1.0,
    "more columns than rows": lambda rng: rng.standard_normal((70, 300)),
    "one point off the plane": _stray,
    "nearly flat": lambda rng: _rotated(rng.random((800, 5)) * [1, 1, 1e-7, 1e-8, 1e-9], 12, rng),
    "far from the origin": lambda rng: rng.random((800, 2)) + 1e13,
    "a small tight clump": lambda rng: np.vstack([rng.random((700, 2)), 0.5 + 1e-8 * rng.random((200, 2))]),
    "heavy tails": lambda rng: rng.standard_cauchy((900, 2)),
    "mixed scales": lambda rng: rng.standard_normal((1800, 3)) * 10.0 ** rng.integers(-100, 100, (1800, 1)),
    "one far outlier": lambda rng: np.vstack([rng.random((1500, 2)), [[1e15, 0]]]),
    "many copies": lambda rng: rng.random((6, 2))[rng.integers(0, 6, 1700)],
    "copies and singles": lambda rng: np.vstack([np.zeros((1500, 2)), rng.standard_normal((300, 2))]),
    "all equal": lambda rng: np.full((100, 4), 0.3),
    "tiny": lambda rng: rng.random((300, 2)) * 1e-145,
    "huge": lambda rng: rng.random((300, 2)) * 1e149,
}
NAMES = list(_MAKERS)


def awkward_points(name, seed=0):
    return _MAKERS[name](np.random.default_rng(seed))


def merge_levels(points, k, *, alpha=np.inf, limit=np.inf):
    """For each pair, the least level at which a path joins them, by growing Prim's tree."""
    matrix = distances(points, points)
    core = kth_radii(matrix, k)
    weights = np.where(matrix <= limit, np.maximum(np.maximum.outer(core, core), matrix / alpha), np.inf)
    levels = np.zeros_like(weights)
    joined, lightest, source = np.arange(len(points)) == 0, weights[0].copy(), np.zeros(len(points), int)
    while not joined.all():
        new = np.flatnonzero(~joined)[lightest[~joined].argmin()]
        levels[new, joined] = levels[joined, new] = np.maximum(levels[source[new], joined], lightest[new])
        joined[new] = True
        source[weights[new] < lightest] = new
        lightest = np.minimum(lightest, weights[new])
    return levels
