"""Spectral clustering against ratio min-cut and the linkage methods.

All methods see the same two equal blocks and the same Gaussian noise. Min-cut is exact for n up to 20, and
a local search above that, which may miss the best cut. "Bisection" is ratio min-cut told that the halves
are equal. A linkage method succeeds if its last merge joins the two blocks. The poster expects min-cut to
beat spectral clustering; but left free to choose the sizes, it too can cut off one object of low degree.
"""

from functools import partial

from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from lemmacheck.clustering import BlockModel, ratio_min_cut, spectral_split
from lemmacheck.clustering.block_matrix import symmetric_noise
from lemmacheck.clustering.min_cut import EXACT_BY_DEFAULT
from lemmacheck.clustering.spectral import same_partition
from lemmacheck.montecarlo import grid, quantile
from simulations.critical_noise import critical_sigma, growth, with_interval


def top_merge(matrix, method):
    return fcluster(linkage(squareform(matrix.max() - matrix, checks=False), method), 2, "maxclust")


METHODS = {
    "spectral": spectral_split,
    "ratio min-cut": lambda matrix: ratio_min_cut(matrix, restarts=0).side,
    "bisection": lambda matrix: ratio_min_cut(matrix, min_size=len(matrix) // 2, restarts=0).side,
    **{f"{name} linkage": partial(top_merge, method=name) for name in ("average", "complete", "single")},
}


def trial(rng, *, n):
    model = BlockModel.hierarchy(n)
    ideal, noise = model.ideal(), symmetric_noise(n, rng=rng)

    def recovers(method, matrix):
        return same_partition(method(matrix), model.levels[0])

    return {
        name: critical_sigma(partial(recovers, method), ideal, noise, start=n**0.5 / 6)
        for name, method in METHODS.items()
    }


def simulate(run):
    sizes = run.size([16, 32, 64, 128, 256], full=[16, 20, 32, 64, 128, 256, 512, 1024])
    samples = run.trials(trial, grid(n=sizes), count=run.size(20, full=100))
    for sample in samples:
        search = "exact" if sample.at["n"] <= EXACT_BY_DEFAULT else "local search"
        for name in METHODS:
            run.record("thresholds", **sample.at, method=name, min_cut=search, critical=sample.median(name))
        run.record(
            "medians", **sample.at, min_cut=search, **{name: sample.median(name).value for name in METHODS}
        )
        lead = quantile(sample["bisection"] / sample["spectral"])
        run.compare("Bisection tolerates as much noise as spectral", lead, at_least=1, at=sample.at)
        run.record(
            "leads",
            **sample.at,
            bisection=lead,
            ratio_min_cut=quantile(sample["ratio min-cut"] / sample["spectral"]),
        )
    last = samples[-1]
    run.control(
        "Average linkage tolerates as much noise as spectral",
        quantile(last["average linkage"] / last["spectral"]),
        at_least=1,
        at=last.at,
    )
    run.show("medians", "Median critical noise of each method")
    run.show("leads", "Median ratio of min-cut's critical noise to the spectral split's, on the same draw")
    fits = "; ".join(f"{name} {with_interval(growth(samples, name))}" for name in METHODS)
    ratio, bisection = (quantile(last[name] / last["spectral"]) for name in ("ratio min-cut", "bisection"))
    run.note(
        f"At n = {last.at['n']}, ratio min-cut tolerates {with_interval(ratio)} "
        "times the spectral split's noise, "
        f"and bisection {with_interval(bisection)} times."
    )
    run.note(f"Exponents in n / log n: {fits}.")
