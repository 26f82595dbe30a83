"""Is the quarter power tight on any kind of block or noise?

The guarantee, read with n / log n, has exponent 1/4, and the limit for all methods has 1/2. This fits the
exponent of the critical noise for four kinds of hierarchy and five laws of noise with variance 1: Gaussian,
two bounded laws, a sparse law (nine entries in ten are zero) and a skewed one. Non-constant blocks vary by
half the gap, with full rank. The depth stays fixed as n grows, since the smallest split sets the threshold.
Sparse noise is most harmful at small n, where few entries make up a row's sum, and that steepens its fit.
"""

from lemmacheck.clustering import BlockModel
from lemmacheck.clustering.block_matrix import NOISES, symmetric_noise
from lemmacheck.montecarlo import grid
from simulations.critical_noise import critical_sigma, growth, spectral_recovery

BLOCKS = {
    "balanced": {},
    "unbalanced 1:3": {"share": 0.25},
    "non-constant": {"spread": 0.5},
    "three levels": {"depth": 3},
}


def trial(rng, *, blocks, noise, n):
    model = BlockModel.hierarchy(n, **BLOCKS[blocks])
    draw = symmetric_noise(n, rng=rng, noise=noise)
    return {
        "critical": critical_sigma(
            spectral_recovery(model), model.ideal(), draw, start=n**0.5 / 10, precision=0.04
        )
    }


def simulate(run):
    sizes = run.size([64, 128, 512], full=[64, 128, 256, 512, 1024, 2048])
    powers = []
    for case in grid(blocks=BLOCKS, noise=NOISES):
        samples = run.trials(trial, [{**case, "n": n} for n in sizes], count=run.size(14, full=40))
        power = growth(samples, "critical")
        powers.append(power)
        run.compare("Exponent at least the guarantee's 1/4", power, at_least=1 / 4, at=case)
        run.record("exponents", **case, exponent=power)
    run.control("The quarter power is tight for the last case", powers[-1], at_most=1 / 4)
    above = sum(power.interval(0.05 / len(powers))[0] > 1 / 4 for power in powers)
    values = [power.value for power in powers]
    run.note(
        f"For n from {sizes[0]} to {sizes[-1]}, the exponents run from {min(values):.2f} to "
        f"{max(values):.2f}. With 95% joint confidence, {above} of the {len(powers)} exceed 1/4, so the "
        "quarter power is not tight for those. Noise with dependent entries was not tried."
    )
