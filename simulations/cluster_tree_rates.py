"""Separation and connectedness against the sample size.

The definitions of separation and of the algorithm are reconstructed, since the paper's main text was not
available. Two (sigma, eps)-separated clusters of radius sigma lie close together on a unit sphere.

**Inside the hypotheses.** On a circle, the planner's k, r, R and n meet every condition of Lemmas 18 and 19
without clutter, with the constant `C_delta` derived from A.3. A trial succeeds if all of the lemmas'
conclusions hold. We run the appendix's own k, and the least k that the lemmas allow.

**Outside them.** The rates use k = 10 and R = 4r, and succeed if some level of the tree has each cluster
connected and the two apart. A linear embedding changes no distance, so the sphere is also bent, without
stretching, so that it no longer lies in d + 1 of the D dimensions. These runs show how the algorithm behaves.
They neither confirm nor refute the theorem.
"""

import itertools

import numpy as np

from lemmacheck.clustering import robust_single_linkage
from lemmacheck.montecarlo import Run, exponent, grid
from simulations.cluster_trials import CircleProblem, close_clusters, run_at_one_level

PRACTICAL_K, PRACTICAL_EPS, CURVE_SIGMA = 10, 0.9, 0.2
SIGMAS = {1: [0.01, 0.02, 0.04, 0.08], 2: [0.04, 0.07, 0.12, 0.2], 3: [0.085, 0.115, 0.16, 0.22]}
CURVE_SIZES = {1: (40, 400), 2: (150, 2500), 3: (700, 14_000)}
SMALL_KS = [1, 2, 3, 4, 6, 10, 16, 25, 40, 64, 100]


def bend(points, ambient_dimension, rng):
    """Turn the points into D/2 dimensions, and wrap each of those axes round a unit circle."""
    axes = np.linalg.qr(rng.standard_normal((ambient_dimension // 2, points.shape[1])))[0]
    angles = points @ axes.T
    return np.hstack([np.cos(angles), np.sin(angles)])


def scaled_clusters(d, sigma):
    """The centres are 7 sigma apart along the sphere, so that the gap keeps in proportion to sigma."""
    return close_clusters(d, sigma=sigma, eps=PRACTICAL_EPS, half_chord=np.sin(3.5 * sigma))


def draw(rng, *, d, D, sigma, n):
    sample = scaled_clusters(d, sigma).sample(n, rng)
    return sample.points if d + 1 == D else bend(sample.points, D, rng), sample.labels


def separates(points, labels, **options):
    return robust_single_linkage(points, workers=1, **options).separates(labels == 0, labels == 1)


def at_one_size(rng, *, d, D, n):
    return {"success": separates(*draw(rng, d=d, D=D, sigma=CURVE_SIGMA, n=n), k=PRACTICAL_K, alpha=4)}


def first_size_that_works(rng, *, d, D, sigma):
    """Draw ever larger samples, by steps of sqrt(2) from a random start, until one succeeds."""
    offset = rng.random()
    for step in itertools.count():
        n = round(4 * PRACTICAL_K * 2 ** ((step + offset) / 2))
        if separates(*draw(rng, d=d, D=D, sigma=sigma, n=n), k=PRACTICAL_K, alpha=4):
            return {"n": n}


def with_small_k(rng, *, tau, sigma, eps, n, R):
    sample = close_clusters(1, sigma=sigma, eps=eps, tau=tau).sample(n, rng)
    return {f"k={k}": separates(sample.points, sample.labels, k=k, connection_radius=R) for k in SMALL_KS}


def inside_the_hypotheses(run: Run):
    problem = run.size(
        CircleProblem(1, 0.093, 0.95, delta=0.5), full=CircleProblem(1, 0.073, 0.75, delta=0.1)
    )
    plans = {"the appendix's k": problem.plan(), "the least k": problem.plan(k="least")}
    for name, found in plans.items():
        (sample,) = run.trials(run_at_one_level, [problem.point(found)], count=run.size(16, full=110))
        rate, at = sample.rate("all_hold"), {"n": found.n, "k": found.k}
        label = f"Lemmas 18 and 19 on a circle, with {name}"
        run.compare(label, rate, at_least=1 - problem.delta, at=at, inside=not found.failed)
        run.record("regime", rule=name, eps=problem.eps, delta=problem.delta, **at, r=found.r, success=rate)
    run.show("regime", "Runs inside the hypotheses. The lemmas promise success with probability 1 - delta.")

    printed, least = plans.values()
    (sample,) = run.trials(run_at_one_level, [problem.point(least, k=2, r=least.r * 2 / least.k)], count=24)
    run.control(
        "The same with k = 2, and r in proportion", sample.rate("all_hold"), at_least=1 - problem.delta
    )

    point = {key: value for key, value in problem.point(least).items() if key not in ("k", "r")}
    (sample,) = run.trials(with_small_k, [point], count=run.size(20, full=200))
    rates = {k: sample.rate(f"k={k}") for k in SMALL_KS}
    for k, rate in rates.items():
        run.record("small_k", n=least.n, k=k, success=rate)
    enough = next((k for k, rate in rates.items() if rate.interval(0.05)[0] >= 1 - problem.delta), None)
    needed = (
        f"k = {enough}, or 1/{printed.k // enough:,} of the appendix's," if enough else "no k that we tried"
    )
    run.note(
        f"The appendix chooses k = {printed.k:,} and n = {printed.n:,}. Its lemmas allow "
        f"k = {least.k:,} and n = {least.n:,}. At that smaller n, and outside the hypotheses, "
        f"{needed} finds the clusters at some level of the tree with probability 1 - delta."
    )


def outside_the_hypotheses(run: Run):
    bent = run.size([8, 32], full=[8, 32, 100])
    for d, (fewest, most) in CURVE_SIZES.items():
        sizes = np.geomspace(fewest, most, run.size(6, full=12)).round().astype(int).tolist()
        for sample in run.trials(
            at_one_size, grid(d=[d], D=[d + 1, *bent], n=sizes), count=run.size(16, full=300)
        ):
            run.record("curves", **sample.at, success=sample.rate("success"))
        for ambient in [d + 1, *run.size(bent[:1], full=bent)]:
            points = grid(d=[d], D=[ambient], sigma=SIGMAS[d])
            samples = run.trials(first_size_that_works, points, count=run.size(10, full=100))
            # The theory's rate is for n*lambda, and lambda changes a little with sigma.
            scaled = [
                sample["n"] * scaled_clusters(d, sigma).level
                for sample, sigma in zip(samples, SIGMAS[d], strict=True)
            ]
            slope, at = exponent(1 / np.array(SIGMAS[d]), scaled), {"d": d, "D": ambient}
            run.compare("n grows as sigma^-d", slope, equals=d, at=at, inside=False)
            run.record("exponents", **at, exponent=slope)
    run.show(
        "exponents",
        "Outside the hypotheses: the exponent b in n*lambda ~ sigma^-b, for the first n that succeeds.",
    )


def simulate(run: Run):
    inside_the_hypotheses(run)
    outside_the_hypotheses(run)
