"""Time the spectral split and robust mixture learning beside their peers, in CPU seconds on one thread.

Usage: python benchmarks/posters.py [spectral] [trial] [mixture] [scaling]
"""

import sys
import time
import tracemalloc
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import SpectralClustering
from threadpoolctl import threadpool_limits

from lemmacheck.clustering import BlockModel, robust_mixture_means, spectral_split
from lemmacheck.clustering.block_matrix import symmetric_noise
from lemmacheck.clustering.mixture.attacks import attacked_mixture
from lemmacheck.clustering.mixture.baselines import k_means
from lemmacheck.clustering.spectral import same_partition


def timed(function):
    start = time.process_time()
    result = function()
    return result, time.process_time() - start


def direct_eigsh(matrix):
    """The quickest plain use of SciPy: no input checks, no copy, and a tolerance of only 1e-6."""
    degrees = matrix.sum(axis=1)
    shift = degrees.max()
    operator = LinearOperator(
        matrix.shape, lambda x: degrees * x - matrix @ x + shift * x.mean(), dtype=float
    )
    return eigsh(operator, k=1, which="SA", tol=1e-6)[1][:, 0] > 0


def scikit_learn(matrix):
    with warnings.catch_warnings(action="ignore"):
        return SpectralClustering(2, affinity="precomputed", random_state=0).fit_predict(matrix)


def spectral(n=4096, draws=7):
    model = BlockModel.hierarchy(n)
    sigma = 0.8 * np.sqrt(n / (8 * np.log(n)))
    methods = {
        "spectral_split": spectral_split,
        "direct eigsh": direct_eigsh,
        "SpectralClustering": scikit_learn,
    }
    seconds, exact = defaultdict(list), defaultdict(int)
    for seed in range(draws):
        matrix, spent = timed(partial(model.sample, sigma=sigma, rng=np.random.default_rng(seed)))
        seconds["drawing the matrix"].append(spent)
        for name, method in methods.items():
            labels, spent = timed(partial(method, matrix))
            seconds[name].append(spent)
            exact[name] += same_partition(labels, model.levels[0])
    print(f"One split at n = {n}, median of {draws} draws. SpectralClustering normalises the Laplacian.")
    for name, spent in seconds.items():
        ratio = np.median(spent) / np.median(seconds["spectral_split"])
        recovered = f"  exact in {exact[name]}" if name in methods else ""
        print(f"  {name:20} {np.median(spent):6.3f} s {ratio:6.2f}x{recovered}")


def trial(n=2048, draws=7):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from simulations import spectral_threshold

    def generate(rng):
        return BlockModel.hierarchy(n).ideal(), symmetric_noise(n, rng=rng)

    generating, whole = (
        np.median([timed(partial(step, np.random.default_rng(seed)))[1] for seed in range(draws)])
        for step in (generate, partial(spectral_threshold.trial, n=n))
    )
    print(
        f"A threshold trial at n = {n} takes {whole:.2f} s, and generating its "
        f"matrices {generating / whole:.0%} of that."
    )


def mixture(draws=15):
    print(f"Mixtures at d = 100 and n = 10,000, median of {draws} draws. k-means has ten restarts.")
    columns = ["floor", "error", "list", "seconds", "k=7 error", "k=7 seconds", "k=13 error", "k=13 seconds"]
    print(" " * 10 + "".join(f"{column:>13}" for column in columns))
    for attack in "clusters", "line", "gaussian":
        rows = []
        for seed in range(draws):
            rng = np.random.default_rng([1, seed])
            sample = attacked_mixture(attack, rng=rng)
            means, spent = timed(partial(robust_mixture_means, sample.points, min_weight=0.02, rng=rng))
            rows.append([sample.sampling_floor(), sample.errors(means).max(), len(means), spent])
            for k in 7, 13:
                centers, spent = timed(partial(k_means, sample.points, k=k, rng=rng))
                rows[-1] += [sample.errors(centers).max(), spent]
        print(f"  {attack:8}" + "".join(f"{value:13.3g}" for value in np.median(rows, axis=0)))


def scaling(draws=3):
    print(f"Mixtures at d = 100: median seconds of {draws} draws, and peak memory over the input's size.")
    for attack in "clusters", "line", "gaussian":
        for n in 10_000, 30_000, 100_000:
            seconds = []
            for seed in range(draws):
                points = attacked_mixture(attack, rng=np.random.default_rng([2, seed]), n=n).points
                learn = partial(robust_mixture_means, points, min_weight=0.02)
                seconds.append(timed(learn)[1])
            tracemalloc.start()
            learn()
            memory = tracemalloc.get_traced_memory()[1] / points.nbytes
            tracemalloc.stop()
            print(f"  {attack:8} n = {n:7,} {np.median(seconds):6.2f} s {memory:5.1f}x")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (spectral, trial, mixture, scaling)}
    if not set(sys.argv[1:]) <= set(benchmarks):
        sys.exit(__doc__)
    with threadpool_limits(1):
        for name in sys.argv[1:] or benchmarks:
            benchmarks[name]()
