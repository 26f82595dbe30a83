"""How often a mean of coin flips is too high, against the bound in sample_mean.claims."""

from pathlib import Path

import lemmacheck
from lemmacheck.montecarlo import grid

book = lemmacheck.load(Path(__file__).parents[1] / "bounds" / "sample_mean.claims")


def trial(rng, *, n, t):
    return {"too_high": rng.binomial(n, 0.5) >= n * (0.5 + t)}


def simulate(run):
    for sample in run.trials(trial, grid(n=[8, 16, 32, 64], t=[0.125]), count=run.size(1000, full=50_000)):
        rate, bound = sample.rate("too_high"), book.tail(**sample.at)
        run.compare("Hoeffding's bound", rate, at_most=bound, at=sample.at)
        run.control("Ten times the exponent", rate, at_most=bound**10, at=sample.at)
        run.record("tails", **sample.at, rate=rate, bound=bound)
