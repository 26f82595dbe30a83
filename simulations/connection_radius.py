"""The connection radius: R = 4r, from A.8, against R = 4 rho.

**Inside the hypotheses.** On a circle, the planner picks the least k and n for R = 4r, with the corrected
size of A.8's net. There r = rho, and the rules agree. At three times that n, r is about a third of rho, and
we run each rule with its own plan.

**Outside them.** On a 2-sphere with k = 10, both rules see the same samples, and succeed if some level of the
tree has each cluster connected and the two apart. Here rho is sigma/7, which leaves out the terms for
curvature. R = 4 rho needs sigma to be known, so we also run it with sigma misjudged by a factor of 5 each
way. These runs neither confirm nor refute the theorem.
"""

import numpy as np

from lemmacheck.clustering import robust_single_linkage
from lemmacheck.montecarlo import Run, grid
from simulations.cluster_trials import CircleProblem, close_clusters, run_at_one_level

K, SIGMA, EPS = 10, 0.2, 0.9
RHO = SIGMA / 7
RULES = {
    "R = 4r": {"alpha": 4},
    "R = 4 rho": {"connection_radius": 4 * RHO},
    "R = 4 rho, sigma taken as a fifth": {"connection_radius": 4 * RHO / 5},
    "R = 4 rho, sigma taken as five times": {"connection_radius": 4 * RHO * 5},
}


def try_each_rule(rng, *, n):
    sample = close_clusters(2, sigma=SIGMA, eps=EPS).sample(n, rng)
    clusters = sample.labels == 0, sample.labels == 1
    return {
        name: robust_single_linkage(sample.points, k=K, workers=1, **rule).separates(*clusters)
        for name, rule in RULES.items()
    }


def simulate(run: Run):
    problem = CircleProblem(1, 0.093, 0.95, delta=run.size(0.25, full=0.05))
    least, promise = problem.plan(connection="r", k="least"), 1 - problem.delta
    count = run.size(40, full=300)
    for n in (least.n, 3 * least.n):
        for connection, name in {"r": "R = 4r", "rho": "R = 4 rho"}.items():
            if n == least.n and connection == "rho":
                continue
            found = problem.plan(connection=connection, k="least", n=n)
            (sample,) = run.trials(run_at_one_level, [problem.point(found)], count=count)
            rate, at = sample.rate("all_hold"), {"n": n, "k": found.k}
            run.compare(
                f"Separation and connectedness, {name}",
                rate,
                at_least=promise,
                at=at,
                inside=not found.failed,
            )
            run.record("planned", rule=name, **at, r=found.r, R=found.R, success=rate)
    run.show("planned", f"Runs inside the hypotheses, where the promise is {promise}.")
    (sample,) = run.trials(run_at_one_level, [problem.point(least, R=least.r / 100)], count=count)
    run.control("The same with R = r/100", sample.rate("all_hold"), at_least=promise)

    sizes = np.geomspace(100, 12_800, run.size(8, full=22)).round().astype(int).tolist()
    for sample in run.trials(try_each_rule, grid(n=sizes), count=run.size(25, full=500)):
        for name in RULES:
            run.record("curves", rule=name, **sample.at, success=sample.rate(name))
