"""The uniform deviation over balls, against A.3 as printed and as corrected.

Samples come from the uniform law on a sphere, where the mass `P` of every ball is known. The supremum over
all radii is exact, since it is reached just before or at a sample point. The statistic is the larger of
`(P - Pn)/sqrt(P)` and `(Pn - P)/sqrt(Pn)`, for balls about one point, about a net, and about every sample
point (less the `1/n` that A.3 allows).

As printed, the second fraction has the numerator `P - Pn`, and an empty ball of positive mass makes it
infinite. To see whether leaving out empty balls would save it, we draw the masses of the few smallest balls
directly, as uniform order statistics. That can only understate how often the bound fails. Every comparison is
inside the hypotheses.
"""

import functools

import numpy as np
from scipy.spatial.distance import cdist

from bounds.uniform_convergence import deviation, net_deviation, sample_deviation
from lemmacheck.clustering import greedy_net
from lemmacheck.manifolds import Sphere
from lemmacheck.montecarlo import Run, grid, proportion, quantile

SPHERE = Sphere(2)
DELTA = 0.1
SMALL_DELTAS = [1e-3, 1e-4, 1e-5, 1e-6]
SAMPLES_PER_TRIAL = 100_000
SMALLEST_BALLS = 4


@functools.cache
def net():
    points = SPHERE.sample(2000, rng=0)
    return points[greedy_net(points, radius=0.7)]


def ball_masses(centers, points):
    """For each centre, the masses of the closed balls through its nearest point, its second nearest, ..."""
    return SPHERE.ball_share(np.sort(cdist(centers, points), axis=1))


def corrected_statistic(masses, allowance=0.0):
    n = masses.shape[1]
    closed = np.arange(1, n + 1) / n
    shortfall = np.divide(
        masses - (closed - 1 / n), np.sqrt(masses), out=np.zeros_like(masses), where=masses > 0
    )
    return max(shortfall.max(), ((closed - masses - allowance) / np.sqrt(closed)).max())


def printed_statistic(masses, n, *, held):
    """The printed fraction on the open balls, which hold `held` points each, maximised along each row."""
    with np.errstate(divide="ignore"):
        return ((masses - held / n) / np.sqrt(held / n)).max(axis=1)


def measure(rng, *, n, family):
    points = SPHERE.sample(n, rng)
    masses = ball_masses({"one point": net()[:1], "net": net(), "sample points": points}[family], points)
    result = {"corrected": corrected_statistic(masses, allowance=1 / n if family == "sample points" else 0)}
    if family == "one point":
        result["printed_fails"] = printed_statistic(masses, n, held=np.arange(n))[0] > deviation(n, DELTA)
    return result


def smallest_balls(rng, *, n):
    arrivals = rng.standard_exponential((SAMPLES_PER_TRIAL, SMALLEST_BALLS)).cumsum(axis=1)
    masses = arrivals / (arrivals[:, -1:] + rng.gamma(n + 1 - SMALLEST_BALLS, size=(SAMPLES_PER_TRIAL, 1)))
    statistic = printed_statistic(masses[:, 1:], n, held=np.arange(1, SMALLEST_BALLS))
    return {"failures": [np.count_nonzero(statistic > deviation(n, delta)) for delta in SMALL_DELTAS]}


def bound_for(family, n):
    """The bound, and the probability with which it may fail."""
    if family == "one point":
        return deviation(n, DELTA), DELTA
    return net_deviation(n, len(net()), 2 * DELTA) if family == "net" else sample_deviation(
        n, 2 * DELTA
    ), DELTA


def simulate(run: Run):
    sizes = {
        "one point": run.size([30, 100, 1000, 10_000], full=[30, 100, 1000, 10_000, 100_000]),
        "net": run.size([30, 100, 1000], full=[30, 100, 1000, 10_000]),
        "sample points": run.size([30, 100, 200], full=[30, 100, 200, 1000]),
    }
    points = [{"family": family, "n": n} for family in sizes for n in sizes[family]]
    for sample in run.trials(measure, points, count=run.size(130, full=2000)):
        (bound, allowed), statistic, at = bound_for(**sample.at), sample["corrected"], sample.at
        failures = proportion(np.count_nonzero(statistic > bound), len(sample))
        run.compare(f"A.3 corrected, about: {at['family']}", failures, at_most=allowed, at=at)
        too_small = proportion(np.count_nonzero(statistic > bound / 4), len(sample))
        run.control("A.3 corrected, with a quarter of the bound", too_small, at_most=allowed, at=at)
        if at["family"] == "one point":
            run.compare(
                "A.3 as printed", sample.rate("printed_fails"), at_most=allowed, at=at, known_false=True
            )
        run.record("deviations", **at, deviation=quantile(statistic, 1 - allowed), bound=bound)

    (sample,) = run.trials(smallest_balls, grid(n=[1000]), count=run.size(10, full=500))
    for delta, failures in zip(SMALL_DELTAS, sample["failures"].sum(axis=0), strict=True):
        rate, at = proportion(failures, len(sample) * SAMPLES_PER_TRIAL), {**sample.at, "delta": delta}
        run.compare("A.3 as printed, without the empty balls", rate, at_most=delta, at=at, known_false=True)
        run.record("printed", **at, failure=rate)
