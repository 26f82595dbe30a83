"""Volumes of balls on manifolds that are not spheres.

We count uniform points in disjoint balls that a symmetry of the manifold carries to one another, so the total
is exactly binomial. Volumes are given as multiples of the flat ball's, `v_d r^d`. On the ellipse and the
torus of revolution, the balls sit where the curvature is most extreme.

Every comparison is inside its hypotheses. Lemma 14 is compared below its pole at `r = 3 tau/8`. The
lower-bound surface has no reach, and so has no place here.
"""

import functools
import math

import numpy as np

from bounds.volume import flat_ball_volume, small_radius, volume_lower, volume_upper
from lemmacheck.clustering import greedy_packing
from lemmacheck.manifolds import Ellipse, FlatTorus, Product, Sphere, Torus
from lemmacheck.montecarlo import Run, grid, proportion
from lemmacheck.neighbors import ball_counts

POINTS_PER_TRIAL = 200_000
EPS = 0.9
RADII = [0.3, 0.36, 0.48]
LEMMA_14_POLE = 3 / 8
ELLIPSE, TORUS = Ellipse(major=4, minor=2), Torus(major=2, minor=1)
ANGLES = np.linspace(0, math.tau, 2000, endpoint=False)

# Each manifold has reach 1. Beside it stand alike centres, or None if all its points are alike.
SITES = {
    "ellipse, tips": (ELLIPSE, np.array([[4.0, 0], [-4, 0]])),
    "ellipse, flanks": (ELLIPSE, np.array([[0, 2.0], [0, -2]])),
    "torus, inner equator": (TORUS, TORUS.point(ANGLES, math.pi)),
    "torus, outer equator": (TORUS, TORUS.point(ANGLES, 0.0)),
    "flat torus": (FlatTorus(2), None),
    "sphere times circle": (Product(Sphere(2), Sphere(1)), None),
}
# Where few balls fit, more points are needed.
TRIALS = {"ellipse, tips": 10, "ellipse, flanks": 20, "torus, inner equator": 14, "torus, outer equator": 10}


@functools.cache
def balls(site):
    """Return the radii to try, and for each of them the centres of disjoint balls."""
    manifold, centers = SITES[site]
    candidates = manifold.sample(20_000, rng=0) if centers is None else centers
    radii = [small_radius(manifold.dimension, EPS, manifold.reach), *RADII]
    return radii, [candidates[greedy_packing(candidates, radius=r)] for r in radii]


def count_hits(rng, *, site):
    radii, centers = balls(site)
    sizes = [len(group) for group in centers]
    points = SITES[site][0].sample(POINTS_PER_TRIAL, rng)
    counts = ball_counts(points, radius=np.repeat(radii, sizes), centers=np.vstack(centers), workers=1)
    return {"hits": [group.sum() for group in np.split(counts, np.cumsum(sizes)[:-1])]}


def simulate(run: Run):
    for site, (manifold, _) in SITES.items():
        (sample,) = run.trials(
            count_hits, grid(site=[site]), count=TRIALS.get(site, 3) * run.size(1, full=40)
        )
        d, tau = manifold.dimension, manifold.reach
        for r, centers, hits in zip(*balls(site), sample["hits"].sum(axis=0), strict=True):
            at, flat = {"site": site, "d": d, "r": r}, flat_ball_volume(d, r)
            mass = proportion(hits, len(sample) * POINTS_PER_TRIAL)
            ratio = mass.times(manifold.volume / (len(centers) * flat))
            run.record("ratios", **at, balls=len(centers), ratio=ratio)
            if r not in RADII:
                run.compare("Theorem 12, lower bound", ratio, at_least=1 - EPS, at=at)
                run.compare("Theorem 12, upper bound", ratio, at_most=1 + EPS, at=at)
                continue
            lower = volume_lower(d, r, tau) / flat
            run.compare("Lemma 13", ratio, at_least=lower, at=at)
            run.control("Lemma 13 as an upper bound", ratio, at_most=lower, at=at)
            if r < LEMMA_14_POLE:
                run.compare("Lemma 14, for r < 3 tau/8", ratio, at_most=volume_upper(d, r, tau) / flat, at=at)
