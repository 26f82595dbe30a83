"""The study's Python modules, against formulas written again in mpmath."""

import doctest
import importlib
from pathlib import Path

import mpmath
import pytest
import sympy

import bounds
from bounds import covering, sample_size, spherical_cap, volume
from lemmacheck import LemmacheckError

FOLDER = Path(bounds.__file__).parent
EXAMPLES = sorted(path.stem for path in FOLDER.glob("*.py") if ">>>" in path.read_text())


@pytest.fixture(autouse=True)
def precision(request):
    with mpmath.workdps(15 if "example" in request.node.name else 80):
        yield


@pytest.mark.parametrize("name", EXAMPLES)
def test_documented_examples_are_right(name):
    failed, attempted = doctest.testmod(importlib.import_module(f"bounds.{name}"))
    assert attempted and not failed


@pytest.mark.parametrize("d", [1, 2, 3, 50, 1001, 10**6])
@pytest.mark.parametrize("r", ["1e-30", "0.001", "0.9", "4.2", "5.9"])
def test_the_cap_agrees_with_quadrature_to_fifty_digits(d, r):
    ratio = spherical_cap.cap_volume.mpmath(d, r, 3) / volume.flat_ball_volume.mpmath(d, r)
    assert abs(ratio / spherical_cap.cap_ratio_by_quadrature(d, r, 3) - 1) < 1e-50


def test_the_series_is_the_hypergeometric_one():
    d = sympy.Symbol("d")
    for j, found in enumerate(spherical_cap.series_coefficients(12)):
        expected = sympy.rf(1 - d / 2, j) * d / (d + 2 * j) / (sympy.factorial(j) * 4**j)
        assert sympy.cancel(found - expected) == 0
    assert (
        sympy.cancel(spherical_cap.series_coefficients(2)[1] + spherical_cap.curvature_coefficient.sympy())
        == 0
    )


@pytest.mark.parametrize("d", [1, 3, 10, 41])
def test_the_series_reaches_quadrature_at_fifty_digits(d):
    point = {"d": d, "r": sympy.Rational(1, 10_000), "tau": 1}
    exact = spherical_cap.cap_ratio_by_quadrature(d, "0.0001", 1)
    long, short = (mpmath.mpf(spherical_cap.series(order).subs(point).evalf(70)) for order in (12, 4))
    assert abs(long - exact) < 1e-50 < abs(short - exact) < 1e-22


def test_unusable_arguments_are_refused():
    with pytest.raises(LemmacheckError):
        spherical_cap.series(-2)
    with pytest.raises(LemmacheckError):
        spherical_cap.cap_ratio_by_quadrature(2, 3, 1)


def test_the_bounds_are_right_in_a_million_dimensions():
    d, r = 10**6, mpmath.mpf("1e-8")
    unit = mpmath.pi ** (d // 2) / mpmath.factorial(d // 2)
    alpha = 1 - mpmath.sqrt(1 - 2 * r)
    lower = unit * (r * mpmath.sqrt(1 - r**2 / 4)) ** d
    for formula, expected in [
        (volume.volume_lower, lower),
        (volume.volume_upper, unit * (alpha / (1 - 2 * alpha)) ** d),
    ]:
        assert abs(formula.mpmath(d, 1e-8, 1) / expected - 1) < 1e-50
        assert formula.log(d, 1e-8, 1) == float(mpmath.log(expected))
    assert covering.covering_bound.log(d, 2e-8, 1, 1) == float(-mpmath.log(lower))


@pytest.mark.parametrize(
    ("h", "delta"),
    [("0.1", "1e-300"), ("1e-100", "1e-300"), ("sqrt(1/2)", "0.999999999999999999999999999999")],
)
def test_the_threshold_is_the_larger_root_even_beside_the_branch_point(h, delta):
    k = sample_size.threshold.mpmath(h, delta, digits=75)
    rate = 1 if "sqrt" in h else 2 * mpmath.mpf(h) ** 2
    # With the leading 2, the argument of W comes no nearer to -1/e than half of it. One tail reaches it.
    one_sided = sample_size.one_sided_threshold.mpmath(h, delta, digits=75)
    for root, tails in [(k, 2), (one_sided, 1)]:
        assert abs(tails * root * mpmath.exp(-rate * (root - 1)) / mpmath.mpf(delta) - 1) < 1e-70
        assert root * rate > 1


@pytest.mark.parametrize(("alpha", "beta", "delta"), [(0.6, 0.4, 0.05), (0.02, 0.01, 1e-300)])
def test_the_sizes_round_the_claims_thresholds_up(alpha, beta, delta):
    h, sizes = sample_size.half_gap(alpha, beta), sample_size.sizes(alpha=alpha, beta=beta, delta=delta)
    assert sizes["hoeffding"] == int(sample_size.threshold(h, delta)) + 1
    assert sizes["one_sided"] == int(sample_size.one_sided_threshold(h, delta)) + 1
    assert sizes["hoeffding"] > sizes["one_sided"] > sizes["kl"] > sizes["exact"]
