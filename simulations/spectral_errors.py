"""Clustering error against the smallest cluster's size, the gap and the number of clusters.

There are 240 objects and Gaussian noise with sigma = 1/2. The error is the share of objects in the wrong
cluster, under the best matching of labels. The k-way method ends in k-means, as on the poster, or in
farthest-first centres. The poster gives no formula for this error, so the comparisons are with our own
margin heuristic: exact recovery should be usual well below it, and rare well above.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from lemmacheck.clustering import BlockModel, spectral_clusters
from lemmacheck.montecarlo import proportion
from simulations.critical_noise import rates

N, SIGMA = 240, 0.5
ASSIGNMENTS = ("k-means", "farthest-first")
SWEEPS = {
    "size": {size: ([size, N - size], 1) for size in (6, 12, 18, 24, 36, 60, 120)},
    "gap": {gap: ([N // 2] * 2, gap) for gap in (0.05, 0.1, 0.15, 0.2, 0.3, 0.5)},
    "k": {k: ([N // k] * k, 1) for k in (2, 4, 6, 8, 12, 16)},
}


def misplaced_share(found, truth):
    overlaps = np.zeros((truth.max() + 1,) * 2)
    np.add.at(overlaps, (found, truth), 1)
    return 1 - overlaps[linear_sum_assignment(overlaps, maximize=True)].sum() / len(truth)


def trial(rng, *, sizes, gap):
    model = BlockModel.flat(sizes, gap=gap)
    matrix = model.sample(sigma=SIGMA, rng=rng)
    return {
        assign: misplaced_share(
            spectral_clusters(matrix, k=len(sizes), assign=assign, rng=rng), model.levels[0]
        )
        for assign in ASSIGNMENTS
    }


def simulate(run):
    for sweep, cases in SWEEPS.items():
        for value, (sizes, gap) in cases.items():
            (sample,) = run.trials(trial, [{"sizes": sizes, "gap": gap}], count=run.size(16, full=400))
            relative = SIGMA / rates.margin_threshold(N, min(sizes), gap)
            for assign in ASSIGNMENTS:
                run.record(
                    "errors",
                    sweep=sweep,
                    value=value,
                    relative_noise=relative,
                    assign=assign,
                    error=sample.mean(assign),
                )
            exact = proportion(int((sample["k-means"] == 0).sum()), len(sample))
            if relative <= 1 / 2:
                run.compare(
                    "Exact recovery at half the margin threshold", exact, at_least=0.5, at={sweep: value}
                )
            elif relative >= 2:
                run.control(
                    "Exact recovery at twice the margin threshold", exact, at_least=0.5, at={sweep: value}
                )
