"""The Fiedler vector's error in the maximum norm, against the Davis-Kahan bound.

Two equal blocks with gap 1 carry Gaussian noise with sigma = 1/2. The true eigenvector's entries are
1/sqrt(n) in size, so every sign is right once the error in the maximum norm is below that. Davis and Kahan
bound the Euclidean error by 2^(3/2) times the noise Laplacian's norm over the eigengap; the norm is
computed for each draw.
"""

import numpy as np
from scipy.sparse.linalg import eigsh

from lemmacheck.clustering import BlockModel, fiedler_vector
from lemmacheck.clustering.block_matrix import symmetric_noise
from lemmacheck.montecarlo import exponent, grid
from simulations.critical_noise import rates, with_interval

SIGMA = 0.5


def trial(rng, *, n):
    model = BlockModel.hierarchy(n)
    noise = SIGMA * symmetric_noise(n, rng=rng)
    truth = (2 * model.levels[0] - 1) / np.sqrt(n)
    found = fiedler_vector(model.ideal() + noise)
    error = found * np.sign(found @ truth) - truth
    laplacian = np.diag(noise.sum(axis=1)) - noise
    norm = abs(eigsh(laplacian, k=1, v0=rng.standard_normal(n), tol=1e-6, return_eigenvectors=False)[0])
    return {
        "maximum": np.abs(error).max(),
        "euclidean": np.linalg.norm(error),
        "bound": rates.davis_kahan(n, 1, norm),
    }


def simulate(run):
    sizes = run.size([64, 128, 256, 512, 1024], full=[64, 128, 256, 512, 1024, 2048, 4096])
    samples = run.trials(trial, grid(n=sizes), count=run.size(20, full=100))
    for sample in samples:
        entry = sample.at["n"] ** -0.5
        worst = float((sample["euclidean"] / sample["bound"]).max())
        run.compare("Largest Euclidean error over its Davis-Kahan bound", worst, at_most=1, at=sample.at)
        run.compare(
            "Maximum-norm error below one entry", sample.median("maximum"), at_most=entry, at=sample.at
        )
        run.control("Davis-Kahan bound below one entry", sample.median("bound"), at_most=entry, at=sample.at)
        medians = {name: sample.median(name) for name in ("maximum", "euclidean", "bound")}
        run.record("errors", **sample.at, **medians, entry=entry)
    maximum, bound = (exponent(sizes, [sample[name] for sample in samples]) for name in ("maximum", "bound"))
    run.note(
        f"The error in the maximum norm goes as n to the power "
        f"{with_interval(maximum)}, and the Davis-Kahan bound "
        f"as the power {with_interval(bound)}. An entry goes as the power -0.5."
    )
