"""Degrees in real neighbour graphs, against the sample size.

The k points come from two far-apart unit 2-spheres, A and B, with weights in the ratio `alpha : beta`.
Points within distance s are joined, where s gives every ball the mass `alpha` on A and `beta` on B. A trial
fails if any point's share of neighbours is not strictly on its own side of `(alpha + beta)/2`. All the
note's hypotheses hold, and h is fixed in advance. At `alpha + beta = 1` each ball holds its whole sphere,
so the points fail together and the union bound is at its most wasteful.

A bound is compared wherever it is below 1. A rate that no trial sees cannot be shown to lie under a very
small bound, so the largest samples may be inconclusive.
"""

from fractions import Fraction

import numpy as np
from scipy.optimize import brentq

from bounds.sample_size import failure_bound, half_gap, sizes
from bounds.spherical_cap import cap_fraction
from lemmacheck.manifolds import Sphere
from lemmacheck.montecarlo import Run, grid, mean
from lemmacheck.neighbors import ball_counts
from lemmacheck.sample_sizes import exact_failure_bound, kl_failure_bound

SETTINGS = [{"alpha": 0.3, "beta": 0.1}, {"alpha": 0.6, "beta": 0.4}]
DELTA = 0.05
CENTRE_DISTANCE = 10
HISTOGRAM_SIZES = [50, 150]


def radius(alpha, beta):
    """Return the s at which a ball holds the share alpha + beta of its own sphere."""
    if alpha + beta >= 1:
        return 3.0
    return round(brentq(lambda s: cap_fraction(2, s, 1) - (alpha + beta), 0.01, 2, xtol=1e-14), 12)


def draw_degrees(rng, alpha, beta, s, k):
    """Return the degrees of the points in A, and those of the points in B."""
    in_a = rng.random(k) < alpha / (alpha + beta)
    points = Sphere(2).sample(k, rng)
    points[in_a, 0] += CENTRE_DISTANCE
    degrees = ball_counts(points, radius=s) - 1
    return degrees[in_a], degrees[~in_a]


def separate(rng, *, alpha, beta, s, k):
    in_a, in_b = draw_degrees(rng, alpha, beta, s, k)
    # A degree can equal the threshold, so a float would not do.
    threshold = (Fraction(str(alpha)) + Fraction(str(beta))) / 2 * (k - 1)
    return {"failed": int(in_a.min(initial=k)) <= threshold or int(in_b.max(initial=-1)) >= threshold}


def count_degrees(rng, *, alpha, beta, s, k):
    in_a, in_b = draw_degrees(rng, alpha, beta, s, k)
    return {"A": np.bincount(in_a, minlength=k), "B": np.bincount(in_b, minlength=k)}


def failure_bounds(k, *, alpha, beta):
    return {
        "Hoeffding": failure_bound(k, half_gap(alpha, beta)),
        "KL": kl_failure_bound(k, alpha=alpha, beta=beta),
        "Exact binomial": exact_failure_bound(k, alpha=alpha, beta=beta),
    }


def measure_failures(run: Run, setting):
    needed = sizes(**setting, delta=DELTA)
    smaller = run.size([25, 50, 100, 150, 200], full=range(25, 500, 25))
    points = [{**setting, "s": radius(**setting), "k": k} for k in sorted({*smaller, *needed.values()})]
    enough = None
    for sample in run.trials(separate, points, count=run.size(400, full=20_000)):
        k, rate = sample.at["k"], sample.rate("failed")
        at, bounds = {**setting, "k": k}, failure_bounds(k, **setting)
        for name, bound in bounds.items():
            if bound < 1:
                run.compare(f"{name} tails with the union bound", rate, at_most=bound, at=at)
        if k == needed["hoeffding"]:
            run.compare(f"The proposition, at delta = {DELTA}", rate, at_most=DELTA, at=at)
        if k in smaller:
            run.control("No union bound", rate, at_most=bounds["Exact binomial"] / k, at=at)
        run.record("failures", **at, rate=rate)
        enough = (enough or k) if rate.interval(0.05)[1] <= DELTA else None
    names = {"hoeffding": "the note", "one_sided": "one-sided", "kl": "KL", "exact": "exact binomial"}
    run.record("sizes", **setting, **{names[name]: k for name, k in needed.items()}, measured=enough)


def measure_histograms(run: Run, setting):
    ks = [*HISTOGRAM_SIZES, sizes(**setting, delta=DELTA)["hoeffding"]]
    points = grid(alpha=[setting["alpha"]], beta=[setting["beta"]], s=[radius(**setting)], k=ks)
    for sample in run.trials(count_degrees, points, count=run.size(200, full=5000)):
        k = sample.at["k"]
        for part in "AB":
            # Degrees in one graph are dependent, so the interval is taken across graphs.
            for degree, counts in enumerate(sample[part].T):
                if counts.any():
                    row = {**setting, "k": k, "part": part, "degree": degree}
                    run.record("histograms", **row, share=mean(counts / k))


def simulate(run: Run):
    for setting in SETTINGS:
        measure_failures(run, setting)
    measure_histograms(run, SETTINGS[0])
    run.show(
        "sizes",
        f"Sample sizes for delta = {DELTA}. The measured one is the least k that we tried from which on the "
        "failure rate's 95% interval lies below delta.",
    )
