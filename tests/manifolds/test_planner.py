import math

import pytest
from scipy import stats

from bounds.planner import AdditiveNoise, Clutter, plan
from lemmacheck import LemmacheckError

PROBLEM = {"d": 2, "tau": 1, "sigma": 0.1, "eps": 0.5, "delta": 0.05, "lambda_": 3}


def test_a_plan_solves_the_printed_equations():
    found = plan(**PROBLEM, noise=Clutter(weight=0.5, D=3), C_delta=1, volume=7)
    assert found.failed == ()
    assert found.rho == pytest.approx(0.5 / 144)
    assert pytest.approx(4 * found.rho) == found.R
    net = 7 / ((1 - found.rho**2 / 16) * math.pi * (found.rho / 2) ** 2)
    assert found.mu == pytest.approx(1 + math.log(found.n * net))
    assert found.k == math.ceil(144 * found.mu / 0.5**2)
    mass = 0.5 * math.pi * found.r**2 * (1 - 0.5 / 6) * 3
    assert mass * found.n == pytest.approx(found.k + math.sqrt(found.k * found.mu))


@pytest.mark.parametrize("k", ["printed", "least"])
def test_one_point_fewer_fails_and_is_named(k):
    found = plan(**PROBLEM, k=k)
    assert found.failed == ()
    assert plan(**PROBLEM, k=k, n=found.n - 1).failed == ("Lemma 18: r <= rho",)


def test_the_least_k_is_least():
    found = plan(**PROBLEM, k="least")
    assert plan(**PROBLEM, k=found.k - 1, n=found.n).failed == ("Lemma 18: sparse balls are light",)


def test_the_derived_constant_is_enough_for_a_union_of_exact_binomial_tails():
    found = plan(**PROBLEM, k="least")
    deviation = found.C_delta * math.sqrt(found.k * found.mu)
    too_few = stats.binom.cdf(found.k - 1, found.n, (found.k + deviation) / found.n)
    too_many = stats.binom.sf(found.k - 2, found.n, (found.k - deviation) / found.n)
    assert 2 * found.n * (too_few + too_many) < PROBLEM["delta"]


def test_too_much_noise_or_clutter_is_named():
    quiet = plan(**PROBLEM, noise=AdditiveNoise(1e-5))
    assert quiet.failed == ()
    assert pytest.approx(5 * 0.5 / 288) == quiet.R
    assert "Theorem 11: theta <= r*eps/(24*d)" in plan(**PROBLEM, noise=AdditiveNoise(2e-5)).failed
    assert (
        "Theorem 10: lambda is above the clutter's level" in plan(**PROBLEM, noise=Clutter(0.1, D=2)).failed
    )


def test_the_rule_of_a8_follows_r():
    found = plan(**PROBLEM, connection="r", n=10**12)
    assert found.failed == ()
    assert 4 * found.r == found.R < found.rho


def test_a_sample_size_beyond_float64_is_still_an_integer():
    found = plan(**PROBLEM | {"d": 300})
    assert found.failed == ()
    assert found.n > 10**1000
    assert found.r == pytest.approx(found.rho)


@pytest.mark.parametrize(
    "change",
    [
        {"eps": 1},
        {"tau": math.nan},
        {"d": 1.5},
        {"n": 1},
        {"k": "few"},
        {"noise": 0.1},
        {"noise": Clutter(0.5, D=1)},
    ],
)
def test_unusable_problems_are_refused(change):
    with pytest.raises(LemmacheckError):
        plan(**PROBLEM | change)
