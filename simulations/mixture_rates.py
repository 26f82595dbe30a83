"""The three rows of the poster's table, against their rates.

The error is that of one group of weight w, in 5 dimensions, at the worst of several distances for a fake
unit Gaussian that holds all the outliers. A second group of the same weight lies far away. In the third row
there are no outliers, and the neighbour is a true group of weight 1 - w. The method is told half the true
weight. The group's own sampling error is subtracted. The poster gives no constants, so the factor 2 on each
rate is ours. One family of attacks can break an upper bound, but says nothing of the lower bounds.
"""

import numpy as np

from lemmacheck.clustering.mixture import robust_mixture_means
from lemmacheck.clustering.mixture.attacks import attacked_mixture
from simulations.mixture_trials import rates

CONSTANT = 2
DIMENSION = 5
DISTANCES = (1, 1.5, 2, 2.5, 3, 4)


def trial(rng, *, ratio, separated, inliers):
    """Surround a group by `ratio` times as many other points."""
    weight, n = 1 / (1 + ratio), round(inliers * (1 + ratio))
    excesses = []
    for distance in DISTANCES:
        if separated:
            options = {
                "n": n + inliers,
                "weights": [inliers / (n + inliers)] * 2,
                "distance": distance,
                "target": 0,
            }
        else:
            options = {"n": n, "weights": [weight, 1 - weight], "separation": distance}
        sample = attacked_mixture("near", rng=rng, dimension=DIMENSION, **options)
        means = robust_mixture_means(sample.points, min_weight=options["weights"][0] / 2, rng=rng)
        sampling = np.linalg.norm(sample.points[sample.labels == 0].mean(axis=0) - sample.means[0])
        excesses.append(sample.errors(means)[0] - sampling)
    return {"excess": max(excesses)}


# With two groups of weight w and outliers `ratio` times as heavy, w = 1 / (2 + ratio).
REGIMES = {
    "large groups": (
        [0.05, 0.1, 0.2, 0.5],
        True,
        2000,
        lambda ratio: rates.large_group_rate(ratio / (2 + ratio), 1 / (2 + ratio)),
    ),
    "small groups": (
        [1, 2, 4, 16],
        True,
        200,
        lambda ratio: rates.small_group_rate(ratio / (2 + ratio), 1 / (2 + ratio)),
    ),
    "not separated": ([1, 3, 9, 29], False, 150, lambda ratio: rates.unseparated_rate(1 / (1 + ratio))),
}


def simulate(run):
    for regime, (ratios, separated, inliers, rate_at) in REGIMES.items():
        points = [
            {"ratio": ratio, "separated": separated, "inliers": run.size(inliers, full=10 * inliers)}
            for ratio in ratios
        ]
        multiples = []
        for sample in run.trials(trial, points, count=run.size(16, full=60)):
            at = {"regime": regime, "ratio": sample.at["ratio"]}
            excess, rate = sample.median("excess"), rate_at(at["ratio"])
            multiples.append(excess.value / rate)
            run.compare(f"Error within twice the rate: {regime}", excess, at_most=CONSTANT * rate, at=at)
            run.record("errors", **at, excess=excess, rate=rate)
            run.control(f"Error within a tenth of the rate: {regime}", excess, at_most=rate / 10, at=at)
        run.note(
            f"{regime.capitalize()}: the median error is {min(multiples):.2f} to "
            f"{max(multiples):.2f} times the rate."
        )
