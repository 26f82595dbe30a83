"""Shared by the spectral experiments: the noise level at which a method stops recovering planted clusters."""

import math
from pathlib import Path

import numpy as np

import lemmacheck
from lemmacheck.clustering import spectral_hierarchy
from lemmacheck.clustering.spectral import same_partition
from lemmacheck.montecarlo import exponent

rates = lemmacheck.load(Path(__file__).parents[1] / "bounds" / "spectral.claims")


def critical_sigma(recovers, ideal, noise, *, start, precision=0.02):
    """Return the sigma at which `recovers(ideal + sigma * noise)` turns false, to within `precision`.

    The bracket grows from `start` until it holds the change, so a guess saves time but sets no limit.
    """

    def succeeds(log_sigma):
        matrix = math.exp(log_sigma) * noise
        matrix += ideal
        return recovers(matrix)

    near = math.log(start)
    outcome = succeeds(near)
    step = 8 * precision if outcome else -8 * precision
    while succeeds(near + step) == outcome:
        near, step = near + step, 2 * step
        if abs(step) > 50:
            raise RuntimeError("Recovery does not depend on the noise.")
    while abs(step) > 2 * precision:
        step /= 2
        if succeeds(near + step) == outcome:
            near += step
    return math.exp(near + step / 2)


def spectral_recovery(model):
    """Return a test of whether recursive spectral splits find every level of the model exactly."""
    return lambda matrix: all(
        map(same_partition, spectral_hierarchy(matrix, depth=len(model.levels)), model.levels)
    )


def growth(samples, statistic):
    """Estimate b in `statistic = a (n / log n)^b`."""
    sizes = np.array([sample.at["n"] for sample in samples])
    return exponent(sizes / np.log(sizes), [sample[statistic] for sample in samples])


def with_interval(estimate):
    low, high = estimate.interval(0.05)
    return f"{estimate.value:.2f} (95% interval {low:.2f} to {high:.2f})"
