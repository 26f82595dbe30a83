import doctest
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import fmpq
from scipy.stats import binom

from lemmacheck import sample_sizes
from lemmacheck.errors import LemmacheckError
from lemmacheck.sample_sizes import binomial_tail, degree_test

SETTINGS = [
    ("0.6", "0.4", "0.05"),
    ("0.55", "0.45", "0.05"),
    ("0.9", "0.1", "0.05"),
    ("0.3", "0.1", "0.001"),
    ("0.02", "0.01", "0.05"),
    ("0.99", "0.9", "0.5"),
    ("1", "0.5", "0.01"),
    ("0.2", "0", "0.9"),
    ("0.7", "0.2", "1e-200"),
]


def named(setting):
    return dict(zip(("alpha", "beta", "delta"), map(Fraction, setting), strict=True))


def scanned_bounds(sizes, alpha, beta):
    middle = (alpha + beta) / 2
    scaled = (sizes - 1) * middle.numerator
    too_few = binom.cdf(scaled // middle.denominator, sizes - 1, float(alpha))
    too_many = binom.sf(-(-scaled // middle.denominator) - 1, sizes - 1, float(beta))
    return sizes * np.maximum(too_few, too_many)


@pytest.mark.parametrize("setting", SETTINGS)
def test_exact_size_is_where_a_scan_last_fails(setting):
    alpha, beta, delta = map(Fraction, setting)
    sizes = np.arange(2, 2 * sample_sizes.kl_sample_size(**named(setting)))
    bounds = scanned_bounds(sizes, alpha, beta)
    size = sample_sizes.exact_sample_size(**named(setting))
    assert size == sizes[bounds > float(delta)].max() + 1
    assert sample_sizes.exact_failure_bound(size, alpha=alpha, beta=beta) == pytest.approx(
        bounds[size - 2], rel=1e-9, abs=0
    )


@pytest.mark.parametrize("setting", [*SETTINGS, ("0.5000000001", "0.5", "1e-300")])
@pytest.mark.parametrize("one_sided", [False, True])
def test_hoeffding_size_is_the_first_to_meet_its_bound(setting, one_sided):
    size = sample_sizes.hoeffding_sample_size(**named(setting), one_sided=one_sided)
    with mpmath.workdps(80):
        alpha, beta, delta = map(mpmath.mpf, setting)
        at, before = (k * mpmath.exp(-((alpha - beta) ** 2) / 2 * (k - 1)) for k in (size, size - 1))
        assert at < delta / (1 if one_sided else 2) <= before


@pytest.mark.parametrize("setting", SETTINGS)
def test_kl_size_is_the_first_to_meet_its_bound(setting):
    alpha, beta, delta = map(float, setting)
    q = (alpha + beta) / 2
    rate = min(
        q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) for p in (alpha, beta) if 0 < p < 1
    )
    size = sample_sizes.kl_sample_size(**named(setting))
    at, before = (k * math.exp(-rate * (k - 1)) for k in (size, size - 1))
    assert at < delta <= before
    assert sample_sizes.kl_failure_bound(size, alpha=alpha, beta=beta) == pytest.approx(at, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("count", "trials", "chance"),
    [(0, 5, "1/3"), (3, 7, "1/2"), (10, 2000, "1/2"), (4999, 10**4, "1/2"), (900, 10**12, "1/1000000000")],
)
def test_tail_matches_a_sum_of_masses(count, trials, chance):
    with mpmath.workdps(50):
        p = mpmath.mpf(chance)
        tail = sum(mpmath.binomial(trials, i) * p**i * (1 - p) ** (trials - i) for i in range(count + 1))
        assert binomial_tail.log_lower_tail(count, trials, fmpq(chance)) == pytest.approx(
            float(mpmath.log(tail)), abs=1e-11
        )
        level = fmpq(int(tail.man)) * fmpq(2) ** int(tail.exp)
    for nudge in (fmpq(1, 10**30), fmpq(-1, 10**30)):
        assert binomial_tail.lower_tail_exceeds(count, trials, fmpq(chance), level * (1 + nudge)) == (
            nudge < 0
        )


def test_a_bound_that_equals_delta_meets_it():
    # With alpha = 1 and beta = 0.1, three points give 3*0.1^2, and four give 4*0.028, the last peak so high.
    assert sample_sizes.exact_sample_size(alpha=1, beta=0.1, delta=0.112) == 3
    assert sample_sizes.exact_sample_size(alpha=1, beta=0.1, delta=0.1119999999999) == 5


def test_points_that_cannot_fail_need_only_a_neighbour():
    assert sample_sizes.exact_sample_size(alpha=1, beta=0, delta=1e-300) == 2
    assert sample_sizes.exact_failure_bound(2, alpha=1, beta=0) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": 0.4},
        {"alpha": 1.5},
        {"beta": -0.1},
        {"delta": 0},
        {"delta": 1},
        {"delta": math.nan},
        {"beta": None},
        {"alpha": 0.4000001},
        {"alpha": 2e-20, "beta": 1e-20},
    ],
)
def test_unusable_settings_are_refused(change):
    with pytest.raises(LemmacheckError):
        sample_sizes.exact_sample_size(**{"alpha": 0.6, "beta": 0.4, "delta": 0.05, **change})


def test_documented_sizes_are_right():
    assert doctest.testmod(degree_test) == (0, 3)
