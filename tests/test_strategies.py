import math
from fractions import Fraction

import pytest
from hypothesis import find, given, settings

from lemmacheck import LemmacheckError
from lemmacheck.language import parse_claim
from lemmacheck.strategies import points

SEEDED = settings(max_examples=300, deadline=None, derandomize=True, database=None)
COUPLED = "r >= 0 for d integer, d >= 1, tau > 0, 0 < eps < 1, 0 < r <= eps*tau/(12*d)"


def drawn(claim, count=300, **options):
    """Hypothesis's health checks stay on, so heavy filtering would fail here."""
    found = []

    @settings(SEEDED, max_examples=count)
    @given(points(claim, **options))
    def collect(point):
        found.append(point)

    collect()
    return found


@pytest.mark.parametrize(
    ("conditions", "meets"),
    [
        (
            "n integer, n >= 1, 0 <= x <= 1/(2*n)",
            lambda n, x: type(n) is int and n >= 1 and 0 <= 2 * n * x <= 1,
        ),
        ("x real, y real, x^2 + y^2 < 1/10^6", lambda x, y: x**2 + y**2 < Fraction(1, 10**6)),
        (
            "x real, y real, (x - 3.3)^2 + (y - 4.7)^2 < 1/10^6",
            lambda x, y: math.hypot(x - 3.3, y - 4.7) < 1e-3,
        ),
        ("x > 0, y > 0, x + y = 1", lambda x, y: x > 0 and y > 0 and x + y == 1),
        ("x real, x < -5 or x > 7", lambda x: x < -5 or x > 7),
        (
            "x real, n integer, 0 <= x <= 100, x < n < x + 1/100",
            lambda x, n: 0 <= x < n < x + Fraction(1, 100),
        ),
        ("1 <= x <= 10, sin(x) < -0.9", lambda x: math.sin(x) < -0.9),
        ("x >= sqrt(2)", lambda x: x > 0 and x**2 > 2),
        ("x > 0, y > 0, y = sqrt(x)", lambda x, y: abs(y**2 / x - 1) < 1e-50),
    ],
)
def test_points_meet_their_conditions_and_vary(conditions, meets):
    found = drawn(f"x = x for {conditions}", 60)
    assert all(meets(**point) for point in found)
    assert len({point["x"] for point in found}) > 15


def test_points_reach_boundaries_and_extreme_scales():
    found = drawn(parse_claim(COUPLED))
    for wanted in (
        lambda d, tau, eps, r: r == eps * tau / (12 * d) and d > 1,
        lambda d, **_: d == 1,
        lambda d, **_: d > 10**20,
        lambda tau, **_: tau < 1e-20,
        lambda tau, **_: tau > 1e20,
        lambda eps, **_: 1 - eps < 1e-20,
        lambda d, tau, eps, **_: d < 30 and 0.01 < tau < 100 and 0.05 < eps < 0.95,
    ):
        assert any(wanted(**point) for point in found)


@pytest.mark.parametrize("decades", [1, 3, 300])
def test_decades_set_the_scales(decades):
    sizes = [math.log10(point["x"]) for point in drawn("x > 0 for x > 0", decades=decades)]
    assert (min(sizes), max(sizes)) == pytest.approx((-decades, decades), abs=0.01)


@pytest.mark.parametrize(
    ("claim", "fails", "simplest"),
    [
        ("x = x for x real", lambda x: True, {"x": 0}),
        ("x = x for x real", lambda x: x > 3.7, {"x": 4}),
        ("n = n for n integer, n >= 1", lambda n: n >= 17, {"n": 17}),
        ("r = r for tau > 0, 0 < r < tau/2", lambda r, tau: 8 * r > 3 * tau, {"tau": 1, "r": Fraction(2, 5)}),
    ],
)
def test_a_failure_shrinks_to_simple_values(claim, fails, simplest):
    assert find(points(claim), lambda point: fails(**point), settings=SEEDED) == simplest


def test_a_claim_without_variables_has_one_point():
    assert all(point == {} for point in drawn("1 < 2"))


@pytest.mark.parametrize("claim", ["x > 0 for x > 1, x < 0", "n > 0 for n integer, n^2 = 2", "x > 0", 3])
def test_a_claim_without_points_is_refused(claim):
    with pytest.raises(LemmacheckError):
        points(claim)
