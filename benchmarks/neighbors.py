"""Time the neighbour kernels beside their peers, and check that the answers agree.

    pip install ".[benchmarks]"
    python benchmarks/neighbors.py [--n 100000] [--data NAME...] [--tasks NAME...]

Times are process CPU seconds on one thread, tree building included. Each is the least of several runs, taken
in turn with the peers'. Peers get the points in spatial order, which helps them, and we get them shuffled.
The peers' counts and radii for large k are timed on a twentieth of the queries, and scaled up.
"""

import argparse
import time
from functools import partial

import numba
import numpy as np
import pykdtree.kdtree
import quitefastmst
import scipy.spatial
import sklearn.neighbors
from fast_hdbscan.hdbscan import compute_minimum_spanning_tree
from threadpoolctl import threadpool_limits

from lemmacheck.clustering import robust_single_linkage
from lemmacheck.manifolds import FlatTorus, Sphere, Torus
from lemmacheck.neighbors import ball_counts, kth_neighbor_radius

SLOW = 3.0  # A call that takes longer than this many seconds is run only once.


def clumps(d, n, rng):
    """Ten Gaussian clumps on a sphere, from 0.01 to 0.2 wide, among 10% of uniform points."""
    clump = rng.integers(10, size=n)
    points = Sphere(d).sample(10, rng)[clump] + np.geomspace(0.01, 0.2, 10)[
        clump, None
    ] * rng.standard_normal((n, d + 1))
    points[: n // 10] = Sphere(d).sample(n // 10, rng)
    return rng.permutation(points / np.linalg.norm(points, axis=1, keepdims=True))


DATA = {
    "sphere-2": Sphere(2).sample,
    "sphere-4": Sphere(4).sample,
    "torus": Torus().sample,
    "flat-torus": FlatTorus(2).sample,
    "clumps-2": partial(clumps, 2),
    "clumps-4": partial(clumps, 4),
}


def timed(call, *arguments, **options):
    start = time.process_time()
    result = call(*arguments, **options)
    return time.process_time() - start, result


def on_some_queries(points, build, query):
    """Time a peer on runs of 100 consecutive rows. Rows that were not asked get NaN."""
    rows = np.flatnonzero(np.arange(len(points)) % 2000 < 100)
    building, index = timed(build, points)
    asking, answers = timed(query, index, points[rows])
    result = np.full(len(points), np.nan)
    result[rows] = answers
    return building + asking * len(points) / len(rows), result


def counts(points, ordered):
    radius = np.quantile(scipy.spatial.distance.pdist(points[:2000]), 0.01)
    return partial(timed, ball_counts, points, radius=radius, workers=1), {
        "BallTree": lambda: on_some_queries(
            ordered, sklearn.neighbors.BallTree, lambda tree, x: tree.query_radius(x, radius, count_only=True)
        )
    }


def radii(k, points, ordered):
    ours = partial(timed, kth_neighbor_radius, points, k=k, workers=1)
    if k <= 10:
        return ours, {
            "pykdtree": partial(timed, lambda: pykdtree.kdtree.KDTree(ordered).query(ordered, k=k)[0][:, -1])
        }
    return ours, {
        "SciPy": lambda: on_some_queries(
            ordered, scipy.spatial.KDTree, lambda tree, x: tree.query(x, k=[k])[0][:, 0]
        ),
        "scikit-learn": lambda: on_some_queries(
            ordered,
            sklearn.neighbors.KDTree,
            lambda tree, x: tree.query(x, k=k, sort_results=False)[0].max(axis=1),
        ),
    }


def trees(k, points, ordered):
    # Neither peer counts a point as its own neighbour, and neither goes on to a linkage matrix.
    def with_hdbscan(data):
        return np.sort(compute_minimum_spanning_tree(data, min_samples=k - 1)[0][:, 2])

    peers = {"quitefastmst": partial(timed, lambda: np.sort(quitefastmst.mst_euclid(ordered, M=k - 1)[0]))}
    if k > 10:
        with_hdbscan(ordered[: 2 * k])  # It compiles on first use.
        peers["fast_hdbscan"] = partial(timed, with_hdbscan, ordered)
    return partial(timed, lambda: robust_single_linkage(points, k=k, alpha=1, workers=1).linkage[:, 2]), peers


TASKS = {
    "count": counts,
    **{f"radius-{k}": partial(radii, k) for k in (10, 700, 1000)},
    **{f"tree-{k}": partial(trees, k) for k in (10, 200, 1000)},
}


def race(entrants, rounds=5):
    """Return each entrant's least time, and its answer."""
    best = {}
    for _ in range(rounds):
        for name, entrant in entrants.items():
            if name not in best or name == "ours" or best[name][0] < SLOW:
                best[name] = min(best.get(name, (np.inf, None)), entrant(), key=lambda run: run[0])
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--n", type=int, default=100_000)
    parser.add_argument("--data", nargs="+", choices=DATA, default=list(DATA))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    options = parser.parse_args()
    threadpool_limits(1)
    numba.set_num_threads(1)
    quitefastmst.omp_set_num_threads(1)
    for data in options.data:
        points = DATA[data](options.n, np.random.default_rng(0))
        order = scipy.spatial.KDTree(points).indices
        for task in options.tasks:
            ours, peers = TASKS[task](points, points[order])
            results = race({"ours": ours, **peers})
            seconds, answer = results.pop("ours")
            answer = answer if task.startswith("tree") else answer[order]
            for peer, (peer_seconds, peer_answer) in results.items():
                difference = np.nanmax(np.abs(peer_answer / answer - 1))
                print(
                    f"{data:11}{task:12}{seconds:7.3f} s   {peer:13}{peer_seconds:7.2f} s "
                    f"{peer_seconds / seconds:6.1f}x   differs by {difference:.0e}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
