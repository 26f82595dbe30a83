"""Volumes of balls on spheres, from 1 to 50 dimensions.

The unit d-sphere has reach 1, and each bound is compared only at radii inside its hypotheses. Volumes are
given as multiples of the flat ball's, `v_d r^d`.

*Plain sampling* counts uniform points of the sphere that fall in the ball. It cannot hit a small ball in
many dimensions: at d = 50, the largest radius of Theorem 12 encloses less than 1e-130 of the sphere.
*Importance sampling* draws from a flat ball, projects stereographically onto the sphere, and averages the
projection's Jacobian, whose limits are known. Neither method uses the incomplete beta function or any
bound, and both are compared with the exact cap.

Lemma 17 leaves its remainder open, so we measure the coefficient `c_d` at r = 0.001, where the next term of
the series is far smaller than the interval.
"""

import math

import numpy as np

from bounds.spherical_cap import cap_ratio, cap_volume, curvature_coefficient
from bounds.volume import flat_ball_volume, small_radius, volume_lower, volume_upper
from lemmacheck.manifolds import Sphere
from lemmacheck.montecarlo import Estimate, Run, Sample, grid, pooled_bounded_mean, proportion, summarize
from lemmacheck.neighbors import ball_counts

DIMENSIONS = [1, 2, 3, 5, 10, 20, 50]
SMALL_RADII = [0.06, 0.12, 0.2, 0.28, 0.36, 0.42, 0.48]
# Plain sampling goes up to the equator, at sqrt(2), where a ball holds half of the sphere.
PLAIN = grid(d=[1, 2, 3], r=[0.36, 0.48]) + grid(d=DIMENSIONS, r=[1.3])
POINTS_PER_TRIAL = 20_000
TINY_RADIUS = 0.001
LEMMA_14_POLE = 3 / 8


def count_hits(rng, *, d, r):
    points = Sphere(d).sample(POINTS_PER_TRIAL, rng)
    return {"hits": ball_counts(points, radius=r, centers=np.eye(1, d + 1))[0]}


def flat_radius(r):
    """A point at y in the tangent plane lands at distance y / sqrt(1 + y^2/4). This is the inverse."""
    return r / math.sqrt(1 - r**2 / 4)


def jacobian(y, d):
    """The projection shrinks lengths by 1 + y^2/4 in each of the d directions."""
    return np.exp(-d * np.log1p(y**2 / 4))


def weigh_projection(rng, *, d, r):
    # The weight depends only on the distance from the centre, so no direction is drawn.
    distances = flat_radius(r) * rng.random(POINTS_PER_TRIAL) ** (1 / d)
    return {"weights": summarize(jacobian(distances, d))}


def plain_ratio(sample: Sample) -> Estimate:
    d, r = sample.at["d"], sample.at["r"]
    mass = proportion(sample["hits"].sum(), len(sample) * POINTS_PER_TRIAL)
    return mass.times(Sphere(d).volume / flat_ball_volume(d, r))


def weighted_ratio(sample: Sample) -> Estimate:
    d, r = sample.at["d"], sample.at["r"]
    least = jacobian(flat_radius(r), d) * (1 - 1e-14)
    return pooled_bounded_mean(sample["weights"], low=least, high=1).times((flat_radius(r) / r) ** d)


def compare_with_lemmas(run: Run, ratio: Estimate, method: str, *, d, r):
    at, flat = {"d": d, "r": r}, flat_ball_volume(d, r)
    run.record("ratios", method=method, **at, ratio=ratio, exact=cap_ratio(d, r, 1))
    run.compare(f"The exact cap, by {method} sampling", ratio, equals=cap_volume(d, r, 1) / flat, at=at)
    if r >= 1 / 2:
        return
    lower, upper = volume_lower(d, r, 1) / flat, volume_upper(d, r, 1) / flat
    # Plain sampling is too coarse for the lower bound, which is within a few percent of the truth.
    if method == "importance":
        run.compare("Lemma 13", ratio, at_least=lower, at=at)
        if d >= 3:
            run.control("Lemma 13 without its curvature factor", ratio, at_least=1, at=at)
    if r < LEMMA_14_POLE:
        run.compare("Lemma 14, for r < 3 tau/8", ratio, at_most=upper, at=at)
    else:
        run.compare("Lemma 14, for 3 tau/8 < r < tau/2", ratio, at_most=upper, at=at, known_false=True)


def simulate(run: Run):
    dimensions = run.size(DIMENSIONS, full=range(1, 51))
    for sample in run.trials(count_hits, PLAIN, count=run.size(20, full=1000)):
        ratio = plain_ratio(sample)
        compare_with_lemmas(run, ratio, "plain", **sample.at)
        if sample.at["r"] > 1 and sample.at["d"] != 2:
            run.control("The ball is flat, by plain sampling", ratio, equals=1, at=sample.at)

    count = run.size(10, full=200)
    for sample in run.trials(weigh_projection, grid(d=dimensions, r=SMALL_RADII), count=count):
        compare_with_lemmas(run, weighted_ratio(sample), "importance", **sample.at)

    for eps in [0.1, 0.5, 0.9]:
        points = [{"d": d, "r": small_radius(d, eps, 1)} for d in dimensions]
        for sample in run.trials(weigh_projection, points, count=1):
            ratio, at = weighted_ratio(sample), {**sample.at, "eps": eps}
            run.compare("Theorem 12, lower bound", ratio, at_least=1 - eps, at=at)
            run.compare("Theorem 12, upper bound", ratio, at_most=1 + eps, at=at)

    for sample in run.trials(weigh_projection, grid(d=range(1, 51), r=[TINY_RADIUS]), count=count):
        d = sample.at["d"]
        measured = weighted_ratio(sample).map(lambda ratio: (1 - ratio) / TINY_RADIUS**2)
        stated = curvature_coefficient(d)
        run.compare("Lemma 17, the coefficient c_d", measured, equals=stated, tolerance=0.02, at=sample.at)
        run.control("Lemma 17 with c_d + 0.03", measured, equals=stated + 0.03, at=sample.at)
        run.record("coefficients", d=d, measured=measured, stated=stated)
