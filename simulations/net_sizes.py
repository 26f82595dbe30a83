"""Sizes of nets, against Lemma 16.

Each trial runs a farthest-point traversal of a dense sample. Its points that are more than 2s apart form a
*packing*: no ball of radius s holds two of them, so their number is a lower bound on the manifold's covering
number, and one above the lemma's bound would refute it. The greedy *net* covers the sample at radius s. Its
points are more than s apart, which is the kind of set that the volume argument behind the lemma counts.

Every manifold has reach 1 and every s is at most 2, so all comparisons are inside the hypotheses.
"""

from bounds.covering import circle_covering_number, covering_bound
from lemmacheck.clustering import farthest_points
from lemmacheck.manifolds import Ellipse, FlatTorus, Product, Sphere, Torus
from lemmacheck.montecarlo import Run, grid

MANIFOLDS = {
    "circle": Sphere(1),
    "ellipse": Ellipse(major=4, minor=2),
    "sphere": Sphere(2),
    "torus": Torus(major=2, minor=1),
    "flat torus": FlatTorus(2),
    "sphere times circle": Product(Sphere(2), Sphere(1)),
}
RADII = [0.3, 0.45, 0.7, 1.1, 1.9]


def traverse(rng, *, manifold, n):
    traversal = farthest_points(MANIFOLDS[manifold].sample(n, rng), radius=min(RADII))
    return {f"{kind} {s}": len(getattr(traversal, kind)(s)) for kind in ("net", "packing") for s in RADII}


def simulate(run: Run):
    points = grid(manifold=list(MANIFOLDS), n=[run.size(10_000, full=300_000)])
    for sample in run.trials(traverse, points, count=run.size(20, full=60)):
        name = sample.at["manifold"]
        manifold = MANIFOLDS[name]
        for s in RADII:
            at, d = {"manifold": name, "s": s}, manifold.dimension
            net, packing = sample.median(f"net {s}"), sample.median(f"packing {s}")
            bound = covering_bound(d, s, manifold.reach, manifold.volume)
            run.compare("Lemma 16, against a packing", packing, at_most=bound, at=at)
            run.compare("Lemma 16, against the greedy net", net, at_most=bound, at=at)
            run.control("Lemma 16 divided by 8^d, against a packing", packing, at_most=bound / 8**d, at=at)
            if name == "circle":
                exact = circle_covering_number(s, manifold.reach)
                run.compare("The circle's covering number, against a packing", packing, at_most=exact, at=at)
            run.record("sizes", **at, d=d, net=net, packing=packing, bound=bound)
