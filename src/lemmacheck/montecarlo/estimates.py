"""Estimates that give a confidence interval at any level.

The level is chosen late, once an experiment knows how many comparisons share its error probability.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lemmacheck.errors import LemmacheckError

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A measured value. `interval(p)` misses the true value with probability at most p.

    That guarantee holds at every sample size unless `method` says "approximate".
    """

    value: float
    method: str
    interval: Callable[[float], Interval] = field(repr=False, compare=False)

    def map(self, monotone: Callable[[float], float]) -> "Estimate":
        """Return the estimate of a monotone function of this quantity."""

        def interval(error_probability: float) -> Interval:
            low, high = sorted(float(monotone(end)) for end in self.interval(error_probability))
            return low, high

        return replace(self, value=float(monotone(self.value)), interval=interval)

    def times(self, factor: float) -> "Estimate":
        """Return the estimate of a known multiple of this quantity."""
        return self.map(lambda value: value * factor)


def known(value: float) -> Estimate:
    """Return a value that was computed or observed, and has no sampling error."""
    return Estimate(float(value), "no sampling error", lambda _: (float(value), float(value)))


def proportion(successes: int, trials: int) -> Estimate:
    """Estimate a probability from independent trials, with the exact Clopper-Pearson interval.

    >>> [round(end, 4) for end in proportion(0, 100).interval(0.05)]
    [0.0, 0.0362]
    """
    if not (0 <= successes <= trials and trials >= 1 and successes % 1 == 0 and trials % 1 == 0):
        raise LemmacheckError(f"{successes} successes in {trials} trials is not a possible count.")
    failures = trials - successes

    def interval(error_probability: float) -> Interval:
        tail = error_probability / 2
        low = special.betaincinv(successes, failures + 1, tail) if successes else 0.0
        high = special.betainccinv(successes + 1, failures, tail) if failures else 1.0
        return float(low), float(high)

    return Estimate(float(successes / trials), "Clopper-Pearson", interval)


def bounded_mean(values: ArrayLike, *, low: float, high: float) -> Estimate:
    """Estimate the mean of independent values in [low, high], such as importance weights.

    The limits must be known before sampling. The interval is the empirical Bernstein bound, which
    holds at every sample size and narrows with the sample's variance.
    """
    return pooled_bounded_mean([summarize(values)], low=low, high=high)


def summarize(values: ArrayLike) -> list[float]:
    """Return five numbers that stand for many values in `pooled_bounded_mean`, for a trial to return."""
    sample = _finite_sample(values, least=2)
    return [len(sample), *(float(f(sample)) for f in (np.mean, np.var, np.min, np.max))]


def pooled_bounded_mean(summaries: ArrayLike, *, low: float, high: float) -> Estimate:
    """Return the `bounded_mean` of all the values behind several results of `summarize`."""
    rows = np.asarray(summaries, dtype=float)
    if rows.ndim != 2 or rows.shape[1] != 5 or not len(rows):
        raise LemmacheckError("A pooled mean needs a list of results of `summarize`.")
    counts, means, variances, least, most = rows.T
    if not -math.inf < low <= least.min() <= most.max() <= high < math.inf:
        raise LemmacheckError(
            f"The values run from {least.min():g} to {most.max():g}, "
            f"which must lie between the finite limits low={low:g} and high={high:g}."
        )
    count, center = float(counts.sum()), float(np.average(means, weights=counts))
    variance = float(np.sum(counts * (variances + (means - center) ** 2))) / (count - 1)

    def interval(error_probability: float) -> Interval:
        # Each side fails with probability 2 exp(-level): once for the variance, once for the mean.
        level = math.log(4 / error_probability)
        radius = math.sqrt(2 * variance * level / count) + 7 * (high - low) * level / (3 * (count - 1))
        return max(low, center - radius), min(high, center + radius)

    return Estimate(center, "empirical Bernstein", interval)


def quantile(values: ArrayLike, fraction: float = 0.5) -> Estimate:
    """Estimate a quantile of any law from order statistics. Too few values give an infinite end."""
    sample = np.sort(np.asarray(values, dtype=float).ravel())
    if not len(sample) or np.isnan(sample).any() or not 0 < fraction < 1:
        raise LemmacheckError("A quantile needs some values, none of them NaN, and a fraction in (0, 1).")
    count = len(sample)
    padded = np.concatenate([[-np.inf], sample, [np.inf]])

    def interval(error_probability: float) -> Interval:
        # The number of values below the quantile is binomial. These are its two tails at each rank.
        ranks = np.arange(1, count + 1)
        fewer = special.betaincc(ranks, count - ranks + 1, fraction)
        at_least = special.betainc(ranks, count - ranks + 1, fraction)
        tail = error_probability / 2
        return float(padded[np.sum(fewer <= tail)]), float(padded[count + 1 - np.sum(at_least <= tail)])

    return Estimate(float(sample[math.ceil(fraction * count) - 1]), "order statistics", interval)


def mean(values: ArrayLike) -> Estimate:
    """Estimate a mean with Student's interval, which is approximate unless the values are normal."""
    return _combination_of_means([1.0], [_finite_sample(values, least=2)], "Student's t, approximate")


def exponent(sizes: ArrayLike, values: Sequence[ArrayLike]) -> Estimate:
    """Estimate b in `value = a * size^b`, where `values[i]` holds independent trials at `sizes[i]`.

    The quantity is the least-squares slope of the mean of log(value) against log(size) on this grid.
    Its interval covers sampling error only, and says nothing of the slope at other sizes.
    """
    grid = _finite_sample(sizes, least=2)
    samples = [_finite_sample(sample, least=2) for sample in values]
    if len(samples) != len(grid) or np.ptp(grid) == 0:
        raise LemmacheckError("An exponent needs two or more different sizes, and values for each size.")
    if min(sample.min() for sample in [grid, *samples]) <= 0:
        raise LemmacheckError("An exponent needs positive sizes and values.")
    centered = np.log(grid) - np.log(grid).mean()
    weights = centered / np.sum(centered**2)
    return _combination_of_means(weights, [np.log(sample) for sample in samples], "Welch's t, approximate")


def _combination_of_means(weights: ArrayLike, samples: Sequence[NDArray], method: str) -> Estimate:
    counts = np.array([len(sample) for sample in samples])
    center = float(np.sum(np.multiply(weights, [sample.mean() for sample in samples])))
    variances = np.square(weights) * [sample.var(ddof=1) for sample in samples] / counts

    def interval(error_probability: float) -> Interval:
        if variances.sum() == 0:
            # Equal values say nothing of how far a rarer one could lie.
            return -math.inf, math.inf
        freedom = 1 / np.sum((variances / variances.sum()) ** 2 / (counts - 1))
        radius = -float(special.stdtrit(freedom, error_probability / 2)) * math.sqrt(variances.sum())
        return center - radius, center + radius

    return Estimate(center, method, interval)


def _finite_sample(values: ArrayLike, *, least: int) -> NDArray:
    sample = np.asarray(values, dtype=float).ravel()
    if len(sample) < least or not np.isfinite(sample).all():
        raise LemmacheckError(f"This estimate needs at least {least} values, all of them finite.")
    return sample
