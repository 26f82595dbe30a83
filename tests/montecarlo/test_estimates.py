import math

import numpy as np
import pytest
from scipy import stats

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo import (
    bounded_mean,
    exponent,
    mean,
    pooled_bounded_mean,
    proportion,
    quantile,
    summarize,
)


def misses(estimates, truth, error_probability):
    intervals = [estimate.interval(error_probability) for estimate in estimates]
    return sum(not low <= truth <= high for low, high in intervals)


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (1, 1), (3, 10), (0, 500), (499, 500), (7, 10**9)])
@pytest.mark.parametrize("error_probability", [0.05, 1e-9])
def test_clopper_pearson_ends_leave_half_the_error_in_each_tail(successes, trials, error_probability):
    low, high = proportion(successes, trials).interval(error_probability)
    tail = pytest.approx(error_probability / 2, rel=1e-3, abs=0)
    assert stats.binom.sf(successes - 1, trials, low) == tail if successes else low == 0
    assert stats.binom.cdf(successes, trials, high) == tail if successes < trials else high == 1


def test_clopper_pearson_covers_at_every_probability():
    ends = np.array([proportion(successes, 30).interval(0.1) for successes in range(31)])
    for p in np.linspace(0, 1, 401):
        covered = (ends[:, 0] <= p) & (p <= ends[:, 1])
        assert stats.binom.pmf(np.arange(31), 30, p)[covered].sum() >= 0.9


@pytest.mark.parametrize("p", [0.001, 0.02, 0.5])
def test_bounded_mean_covers_even_when_large_weights_are_rarely_seen(p):
    count = 200
    missed = [
        misses([bounded_mean(np.arange(count) < hits, low=0, high=1)], p, 0.05) for hits in range(count + 1)
    ]
    assert stats.binom.pmf(np.arange(count + 1), count, p) @ missed <= 0.05


def test_bounded_mean_is_narrower_than_hoeffding_at_low_variance():
    values = np.random.default_rng(0).uniform(0.49, 0.51, 20_000)
    low, high = bounded_mean(values, low=0, high=1).interval(0.05)
    assert low < 0.5 < high
    assert high - low < 0.1 * 2 * math.sqrt(math.log(2 / 0.05) / (2 * 20_000))


def test_pooling_summaries_equals_keeping_every_value():
    values = np.sort(np.random.default_rng(4).random(1000))
    pooled = pooled_bounded_mean([summarize(part) for part in np.split(values, [10, 700])], low=0, high=1)
    assert pooled.interval(0.01) == pytest.approx(bounded_mean(values, low=0, high=1).interval(0.01))


@pytest.mark.parametrize("fraction", [0.1, 0.5, 0.95])
@pytest.mark.parametrize("count", [80, 301])
def test_quantile_interval_matches_scipy(fraction, count):
    values = np.random.default_rng(1).standard_cauchy(count)
    expected = stats.quantile_test(values, p=fraction).confidence_interval(0.95)
    assert quantile(values, fraction).interval(0.05) == (expected.low, expected.high)


def test_too_few_values_leave_a_median_unbounded():
    assert quantile([1, 2, 3]).value == 2
    assert quantile([1, 2, 3]).interval(0.05) == (-math.inf, math.inf)


def test_mean_interval_matches_scipy():
    values = np.random.default_rng(2).normal(size=12)
    assert mean(values).interval(0.01) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(0.99)
    )


def test_equal_values_do_not_pin_down_a_mean():
    assert mean([0, 0, 0]).interval(0.05) == (-math.inf, math.inf)


def test_exponent_covers_at_about_its_level_with_unequal_noise():
    rng = np.random.default_rng(3)
    sizes, noise, counts = [10, 40, 200], [0.5, 0.2, 0.05], [8, 20, 5]
    fits = [
        exponent(
            sizes, [3 * n**0.4 * rng.lognormal(0, s, c) for n, s, c in zip(sizes, noise, counts, strict=True)]
        )
        for _ in range(1000)
    ]
    fewest, most = stats.binom.interval(1 - 1e-4, 1000, 0.1)
    assert fewest <= misses(fits, 0.4, 0.1) <= most


def test_a_decreasing_map_swaps_the_ends():
    flipped = proportion(3, 10).map(lambda p: 1 - p)
    assert flipped.interval(0.05) == pytest.approx(proportion(7, 10).interval(0.05))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: proportion(3, 2),
        lambda: proportion(0, 0),
        lambda: proportion(0.5, 2),
        lambda: bounded_mean([0, 2], low=0, high=1),
        lambda: bounded_mean([0, 1], low=0, high=math.inf),
        lambda: mean([1]),
        lambda: mean([1, math.nan]),
        lambda: quantile([]),
        lambda: exponent([2, 2], [[1, 2], [1, 2]]),
        lambda: exponent([1, 2], [[0, 2], [1, 2]]),
    ],
)
def test_data_that_would_void_an_interval_is_refused(misuse):
    with pytest.raises(LemmacheckError):
        misuse()
