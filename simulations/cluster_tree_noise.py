"""Clutter and additive noise, across the thresholds of Theorems 10 and 11.

The theorems' statements are in the main text, which was not available. We take their hypotheses from the
proofs in A.6 and A.7, with the least k that Lemmas 18 and 20 allow and the constant `C_delta` derived from
A.3. Two clusters lie on a circle in the unit square, and the algorithm runs at the one level r that the proof
picks.

With *clutter*, n and k stay fixed while the manifold's weight w falls. That raises r, first above rho (from
there on R = 4r), and then past the point at which the density is below Theorem 10's threshold. With *additive
noise*, everything stays fixed while theta grows past `r eps/(24 d)`.

The planner marks each point as inside or outside the hypotheses. Inside, we test all of the lemmas'
conclusions, the cleaning step included. What happens outside neither confirms nor refutes them.
"""

from bounds import additive_noise, clutter
from bounds.planner import AdditiveNoise, Clutter
from lemmacheck.montecarlo import Run
from simulations.cluster_trials import CircleProblem, close_clusters, run_at_one_level

TAU, SIGMA, EPS = 0.45, 0.09, 0.95
WEIGHTS = [0.9, 0.5, 0.3, 0.15, 0.1, 0.08, 0.065, 0.05, 0.03]
NOISE_MULTIPLES = [0.3, 0.999, 3, 10, 20, 30, 40, 55, 100]


def run_point(run: Run, problem, found, label, at, **changes):
    """Run one point of a sweep, compare it with the lemmas' promise, and return its columns."""
    inside, promise = not found.failed, 1 - problem.delta
    count = run.size(45 if inside else 12, full=300)
    (sample,) = run.trials(run_at_one_level, [problem.point(found, **changes)], count=count)
    rate = sample.rate("all_hold")
    run.compare(label, rate, at_least=promise, at=at, inside=inside)
    return {**at, "inside": inside, "all_hold": rate, "recovered": sample.rate("recovered")}


def sweep_clutter(run: Run, problem):
    base = problem.plan(noise=Clutter(WEIGHTS[1], D=2), k="least")
    level = close_clusters(1, sigma=SIGMA, eps=EPS, tau=TAU).level
    for weight in WEIGHTS:
        found = problem.plan(noise=Clutter(weight, D=2), k=base.k, n=base.n)
        threshold = clutter.least_level(d=1, D=2, eps=EPS, k=base.k, n=base.n, w=weight)
        changes = {"weight": weight, "R": max(found.R, 4 * found.r)}
        row = run_point(run, problem, found, "Theorem 10: Lemmas 18 and 19", {"w": weight}, **changes)
        run.record("clutter", **row, excess=threshold / level, failed="; ".join(found.failed))
    run.control("Theorem 10 with no condition on the level", row["all_hold"], at_least=1 - problem.delta)
    run.note(f"With clutter, n = {base.n:,} and k = {base.k}.")


def sweep_noise(run: Run, problem):
    # The threshold depends on r, which is just below rho at the least n.
    rho = problem.plan(noise=AdditiveNoise(0), k=1).rho
    base = problem.plan(noise=AdditiveNoise(additive_noise.largest_noise(1, EPS, rho)), k="least")
    threshold = additive_noise.largest_noise(1, EPS, base.r)
    for multiple in NOISE_MULTIPLES:
        theta = multiple * threshold
        found = problem.plan(noise=AdditiveNoise(theta), k=base.k, n=base.n)
        row = run_point(
            run, problem, found, "Theorem 11: Lemmas 20 and 21", {"theta/r": theta / base.r}, theta=theta
        )
        run.record("noise", **row, excess=multiple, failed="; ".join(found.failed))
    run.control("Theorem 11 with no condition on theta", row["all_hold"], at_least=1 - problem.delta)
    run.note(f"With additive noise, n = {base.n:,} and k = {base.k}. In both, delta = {problem.delta}.")


def simulate(run: Run):
    problem = CircleProblem(TAU, SIGMA, EPS, delta=run.size(0.25, full=0.05))
    sweep_clutter(run, problem)
    sweep_noise(run, problem)
