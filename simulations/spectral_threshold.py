"""Spectral clustering tolerates noise of order sqrt(n / log n), not sqrt(log n / n).

Two equal blocks with gap 1 are hidden by Gaussian noise. Each trial draws the noise once, and scales it by
bisection to find where the spectral split stops being exact. The recovery curves count the draws whose
critical level lies above each sigma, which takes recovery to be monotone along a draw.

Our copy of the poster prints both thresholds with log n / n, and the full paper was not available. A
statement about orders cannot be refuted at finite n, so the comparisons are of the exponent over the sizes
tried.
"""

import numpy as np

from lemmacheck.clustering import BlockModel
from lemmacheck.clustering.block_matrix import symmetric_noise
from lemmacheck.montecarlo import proportion
from simulations.critical_noise import critical_sigma, growth, rates, spectral_recovery, with_interval

DRAWS = {64: 150, 128: 150, 256: 80, 512: 50, 1024: 30, 2048: 16}


def trial(rng, *, n):
    model = BlockModel.hierarchy(n)
    noise = symmetric_noise(n, rng=rng)
    start = rates.margin_threshold(n, n / 2, 1)
    return {"critical": critical_sigma(spectral_recovery(model), model.ideal(), noise, start=start)}


def simulate(run):
    samples = [
        run.trials(trial, [{"n": n}], count=run.size(draws, full=10 * draws))[0] for n, draws in DRAWS.items()
    ]
    ratios = []
    for sample in samples:
        n, median = sample.at["n"], sample.median("critical")
        margin = rates.margin_threshold(n, n / 2, 1)
        ratios.append(median.value / margin)
        run.record(
            "thresholds",
            n=n,
            measured=median,
            margin=margin,
            guarantee=rates.spectral_guarantee(n, 1),
            printed_limit=rates.printed_limit(n, 1),
        )
        for relative in np.linspace(0.6, 1.5, 19):
            recovery = proportion(int((sample["critical"] > relative * margin).sum()), len(sample))
            run.record("recovery", n=n, sigma=relative * margin, relative=relative, recovery=recovery)
    power = growth(samples, "critical")
    run.compare("Exponent under the limit as printed, -1/2", power, at_most=-1 / 2, known_false=True)
    run.compare("Exponent at least the guarantee's 1/4", power, at_least=1 / 4)
    run.compare("Exponent within 0.05 of the limit's 1/2", power, at_least=0.45, at={"side": "below"})
    run.compare("Exponent within 0.05 of the limit's 1/2", power, at_most=0.55, at={"side": "above"})
    run.control("The quarter power is tight", power, at_most=1 / 4)
    run.show(
        "thresholds", "Median critical noise, our margin heuristic, and the poster's rates with constant 1"
    )
    run.note(
        f"The critical noise grows as (n / log n) to the power {with_interval(power)}. Its median is "
        f"{min(ratios):.2f} to {max(ratios):.2f} times our heuristic, gamma sqrt(n / (8 log n))."
    )
