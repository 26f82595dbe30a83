"""What a loose weight floor costs.

The groups stay the same while the floor that the methods are told falls from the true 0.02. Under the near
attack all outliers sit at distance 3 from the largest group, whose error is measured. Under the Gaussian
attack the list's size is measured. The poster says that list decoding's error depends on the floor, and the
two-stage method's does not. The unrefined variant leaves out the last step, whose details are ours, to show
how much that step contributes.
"""

from lemmacheck.clustering.mixture import list_decodable_means, robust_mixture_means
from lemmacheck.clustering.mixture.attacks import STANDARD_WEIGHTS, attacked_mixture
from lemmacheck.montecarlo import grid
from simulations.mixture_trials import EPSILON, GROUPS, problem_size, rates

METHODS = {
    "two-stage": lambda points, weight, rng: robust_mixture_means(points, min_weight=weight, rng=rng),
    "two-stage, unrefined": lambda points, weight, rng: robust_mixture_means(
        points, min_weight=weight, rng=rng, robust_learner=None
    ),
    "list decoding": list_decodable_means,
}


def trial(rng, *, min_weight, n, dimension):
    near = attacked_mixture("near", rng=rng, n=n, dimension=dimension, distance=3, target=0)
    spread = attacked_mixture("gaussian", rng=rng, n=n, dimension=dimension)
    results = {}
    for name, method in METHODS.items():
        results[f"{name} error"] = near.errors(method(near.points, min_weight, rng))[0]
        results[f"{name} size"] = len(method(spread.points, min_weight, rng))
    return results


def simulate(run):
    floors = run.size([0.02, 0.01, 0.005, 0.002], full=[0.02, 0.01, 0.005, 0.002, 0.001])
    points = [point | problem_size(run) for point in grid(min_weight=floors)]
    for sample in run.trials(trial, points, count=run.size(14, full=40)):
        floor = sample.at["min_weight"]
        allowed = rates.list_size(GROUPS, EPSILON, floor, 1)
        bound = {"at_most": rates.small_group_rate(EPSILON, STANDARD_WEIGHTS[0]), "at": {"min_weight": floor}}
        run.compare(
            "Largest group's error within the small-group rate", sample.median("two-stage error"), **bound
        )
        run.control("The same for plain list decoding", sample.median("list decoding error"), **bound)
        for name in METHODS:
            error, size = sample.median(f"{name} error"), sample.median(f"{name} size")
            run.record("floors", min_weight=floor, method=name, error=error, size=size, allowed=allowed)
    run.show("floors", "Median error of the largest group, median list size, and k + epsilon / w_min")
