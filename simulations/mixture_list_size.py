"""List size against k + O(epsilon / w_min).

Three groups, of weights 0.3, 0.1 and the floor 0.02, share 10 dimensions with a growing share of outliers.
A fourth group takes the weight that is left. Decoys are far apart, and each is a unit Gaussian with 80% of
the floor's weight: about the smallest that the method must keep. The poster gives no constant. Ours is 1.5,
since in a large sample a candidate must explain 70% of the floor.
"""

from lemmacheck.clustering.mixture import robust_mixture_means
from lemmacheck.clustering.mixture.attacks import attacked_mixture
from lemmacheck.montecarlo import grid
from simulations.mixture_trials import MIN_WEIGHT, rates

CONSTANT = 1.5
GROUPS = 4
DECOY = 0.8 * MIN_WEIGHT


def trial(rng, *, attack, epsilon, n):
    weights = [0.6 - MIN_WEIGHT - epsilon, 0.3, 0.1, MIN_WEIGHT]
    if attack == "decoys":
        attack, weights = "near", weights + [DECOY] * round(epsilon / DECOY)
    sample = attacked_mixture(attack, rng=rng, n=n, dimension=10, weights=weights)
    return {"size": len(robust_mixture_means(sample.points, min_weight=MIN_WEIGHT, rng=rng))}


def simulate(run):
    points = grid(
        attack=["decoys", "clusters", "line", "gaussian"],
        epsilon=[0.048, 0.16, 0.4],
        n=[run.size(3000, full=20_000)],
    )
    for sample in run.trials(trial, points, count=run.size(16, full=100)):
        at = {name: sample.at[name] for name in ("attack", "epsilon")}
        size = sample.median("size")
        tight, allowed = (
            rates.list_size(GROUPS, at["epsilon"], MIN_WEIGHT, constant) for constant in (1, CONSTANT)
        )
        run.compare("List within k + 1.5 epsilon / w_min", size, at_most=allowed, at=at)
        if at["attack"] == "decoys":
            run.control("List within k + epsilon / w_min", size, at_most=tight, at=at)
        run.record("sizes", **at, ratio=at["epsilon"] / MIN_WEIGHT, size=size, tight=tight, allowed=allowed)
