"""The lower-bound instance: the largest radius that works.

The surface is reconstructed from A.4: a band of the unit sphere, with density lower by the factor `1 - eps`,
between two hemispheres of radius `2 tau`. Here `tau = 1/4`. A radius *works* if the ball about a hemisphere's
pole has more mass than the ball about a point of the band's equator. Every ball stays clear of the corners.

*Plain sampling* counts points of the instance in the two balls. It needs large balls and few dimensions.
*Importance sampling* weighs the two caps as the experiment on spheres does. Each trial finds the radius at
which the masses cross.

The comparisons are inside the hypotheses of A.4 (`d >= 3`, `tau <= 1/4`), which drops terms in `r^4`. So the
corrected constant 4/sqrt(3) is compared only at the smallest eps and for `d <= 10`, where those terms are far
below the sampling error.
"""

import math

import numpy as np
from scipy.optimize import brentq

from bounds.planner import printed_largest_radius
from bounds.spherical_cap import cap_ratio
from bounds.volume import small_radius
from lemmacheck.manifolds import LowerBoundSurface
from lemmacheck.montecarlo import Run, grid
from lemmacheck.neighbors import ball_counts
from simulations.sphere_ball_mass import flat_radius, jacobian

TAU = 1 / 4
EPSILONS = [1e-4, 1e-3, 1e-2, 0.1]
PLAIN = [{"d": 4, "eps": 0.15}, {"d": 6, "eps": 0.3}]
DRAWS = 2000


def crossing(volume_ratio, d, eps):
    """The radius at which `volume_ratio(r, sphere_radius)` makes up for the difference in density."""
    surface = LowerBoundSurface(d, tau=TAU)
    clearance = surface.distance_to_corners(surface.pole)

    def lead(r):
        return volume_ratio(r, 2 * TAU) - (1 - eps) * volume_ratio(r, 1)

    # A rare trial crosses beyond the corners. Stopping it there leaves the median as it is.
    return brentq(lead, 1e-6, clearance) if lead(clearance) < 0 else clearance


def weigh_caps(rng, *, d, eps):
    positions = rng.random(DRAWS) ** (1 / d)

    def volume_ratio(r, sphere_radius):
        x = r / sphere_radius
        return jacobian(flat_radius(x) * positions, d).mean() * (flat_radius(x) / x) ** d

    return {"radius": crossing(volume_ratio, d, eps)}


def count_in_balls(rng, *, d, eps, n):
    surface = LowerBoundSurface(d, tau=TAU)
    points = surface.instance(epsilon=eps).sample(n, rng).points
    radii = np.linspace(0, surface.distance_to_corners(surface.pole), 1000)
    centers = np.repeat(
        [surface.pole, -surface.pole, surface.equator_point, -surface.equator_point], len(radii), 0
    )
    counts = (
        ball_counts(points, radius=np.tile(radii, 4), centers=centers, workers=1)
        .reshape(2, 2, -1)
        .sum(axis=1)
    )
    # Summing the lead over the radii, and taking the peak, finds the crossing with little noise.
    return {"radius": radii[np.cumsum(counts[0] - counts[1]).argmax()] + radii[1] / 2}


def simulate(run: Run):
    dimensions = run.size([3, 5, 10, 30, 100, 1000], full=[3, 4, 5, 7, 10, 20, 30, 50, 100, 300, 1000])
    count = run.size(22, full=200)
    weighed = run.trials(weigh_caps, grid(d=dimensions, eps=EPSILONS), count=count)
    counted = run.trials(
        count_in_balls, [{**point, "n": run.size(100_000, full=300_000)} for point in PLAIN], count=count
    )
    for method, samples in {"importance": weighed, "plain": counted}.items():
        for sample in samples:
            d, eps, radius = sample.at["d"], sample.at["eps"], sample.median("radius")
            at, printed = {"method": method, "d": d, "eps": eps}, printed_largest_radius(d, eps, TAU)
            exact = crossing(lambda r, sphere_radius, d=d: cap_ratio(d, r, sphere_radius), d, eps)
            run.compare("The radius from exact caps", radius, equals=exact, tolerance=exact / 2, at=at)
            run.compare(
                "A.4 as printed: r <= tau sqrt(eps/c_d)", radius, at_most=printed, at=at, known_false=True
            )
            run.control(
                "The radius of Theorem 12 is the largest", radius, at_most=small_radius(d, eps, TAU), at=at
            )
            if eps == min(EPSILONS) and d <= 10:
                constant = radius.times(1 / printed)
                run.compare(
                    "A.4 corrected: the constant is 4/sqrt(3)", constant, equals=4 / math.sqrt(3), at=at
                )
            run.record(
                "radii", **at, radius=radius, exact=exact, printed=printed, order=TAU * math.sqrt(eps / d)
            )
