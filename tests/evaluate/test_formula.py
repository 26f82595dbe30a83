import math
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import lemmacheck
from lemmacheck import LemmacheckError
from lemmacheck.evaluate import Formula, PrecisionWarning
from lemmacheck.evaluate.symbolic import BUILDERS
from lemmacheck.kernel.functions import FUNCTIONS, NAMED
from lemmacheck.language import parse_expression

TEXT = """
v(d) := pi^(d/2) / gamma(d/2 + 1)
alpha := tau - tau*sqrt(1 - 2*r/tau)
mass(d) := lambda*v(d)
Small: v(d) < 1 for d >= 13
"""


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "a b.claims"
    path.write_text(TEXT)
    return lemmacheck.load(path)


def formula(text, names="x"):
    return Formula("f", names.split(), parse_expression(text, names.split()))


def test_a_book_has_its_definitions_and_claims(book):
    assert book.v is book.definitions["v"]
    assert book.claim("Small") is book.claims[0]
    assert repr(book.claims[0]) == f"<{book.claims[0].location}: {book.claims[0].reading}>"
    assert pickle.loads(pickle.dumps(book)).v(2) == math.pi
    with pytest.raises(AttributeError, match="Did you mean `alpha`"):
        book.alpah  # noqa: B018
    with pytest.raises(LemmacheckError, match="Did you mean `Small`"):
        book.claim("small")


def test_an_unreadable_line_is_an_error(tmp_path):
    path = tmp_path / "bad.claims"
    path.write_text("f(x) := x\ng(x) := (x\n")
    with pytest.raises(LemmacheckError, match=r"bad\.claims:2"):
        lemmacheck.load(path)


def test_free_names_go_by_keyword(book):
    assert book.mass(1, lambda_=3) == book.mass(**{"d": 1, "lambda": 3}) == 6


@pytest.mark.parametrize(
    ("arguments", "named", "fault"),
    [
        ((1,), {}, "`lambda` is missing"),
        ((1, 2), {}, "takes 1 by position"),
        ((1,), {"d": 1, "lambda_": 1}, "twice"),
        ((1,), {"lambda": 1, "lambda_": 1}, "twice"),
        ((1,), {"lambda_": 1, "tau": 1}, "no `tau`"),
        ((1j,), {"lambda_": 1}, "real number"),
        (([[1, 2], [3]],), {"lambda_": 1}, "real number"),
        (([1, 2],), {"lambda_": [1, 2, 3]}, "broadcast"),
        (("__import__('os')",), {"lambda_": 1}, "expression"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(book, arguments, named, fault):
    with pytest.raises(LemmacheckError, match=fault):
        book.mass(*arguments, **named)


@pytest.mark.parametrize(
    "tenth",
    [0.1, np.float64(0.1), np.float32(0.1), Fraction(1, 10), Decimal("0.1"), "1/10", sympy.Rational(1, 10)],
)
def test_a_float_is_the_decimal_that_it_prints_as(tenth):
    assert formula("10*x - 1")(tenth) == 0
    assert formula("10*x - 1")(np.array([tenth]))[0] == 0


def test_binary_values_can_be_given_exactly():
    assert formula("10*x - 1")(Fraction(0.1)) == formula("10*x - 1")(mpmath.mpf(0.1)) == 2.0**-54
    assert formula("x - 2^80")([2**80 + 1, 0.5])[0] == 1


@pytest.mark.parametrize("tiny", ["1e-400", Decimal("1e-999999999"), mpmath.mpf("1e-999999999")])
def test_arguments_need_not_fit_a_float(tiny):
    assert formula("x").log(tiny) == pytest.approx(float(mpmath.log(mpmath.mpf(str(tiny)))))


def test_cancellation_costs_no_digits(book):
    assert book.alpha(r=1e-300, tau=1) == 1e-300
    assert formula("(exp(x) - 1 - x)/x^2")(1e-200) == 0.5
    assert formula("1 - Phi(x)").log(50) == pytest.approx(float(mpmath.log(mpmath.ncdf(-50))), rel=1e-15)


def test_a_million_dimensions_have_a_logarithm(book):
    with mpmath.workdps(60):
        expected = mpmath.pi**500_000 / mpmath.factorial(500_000)
        assert book.v.log(10**6) == float(mpmath.log(expected))
        assert abs(book.v.mpmath(10**6) / expected - 1) < 1e-50
    assert book.v(10**6) == 0
    assert formula("-exp(x)")(1e6) == formula("-x^2")(1e200) == -math.inf


@pytest.mark.parametrize("x", ["-0.36787944", "-0.3678794411714423", "-1e-320"])
def test_lambert_is_right_at_both_ends_of_its_lower_branch(x):
    with mpmath.workdps(80):
        assert formula("Wm1(x)")(x) == float(mpmath.lambertw(mpmath.mpf(x), -1).real)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("Wm1(x)", "-1/e", -1),
        ("sqrt(2 - x^2)", "sqrt(2)", 0),
        ("floor(log2(x))", 8, 3),
        ("ceil(log(x)/log(10))", 1000, 3),
        ("asin(sqrt(x)*3)", "1/9", math.pi / 2),
        ("sin(x)", "pi", 0),
    ],
)
def test_exact_coincidences_are_settled(text, x, expected):
    assert formula(text)(x) == expected
    assert formula(text).mpmath(x, digits=15) == expected


def test_subnormal_results_are_rounded_once():
    assert formula("(1/2 + exp(-x))/2^1074")(100) == 5e-324
    assert formula("(3/2 - exp(-x))/2^1074")(100) == 5e-324


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("x/x", 0),
        ("sqrt(x)^2", -1),
        ("x*log(x)", 0),
        ("x^(1/3)", -8),
        ("Wm1(x)", 0.1),
        ("gamma(x)", -2),
        ("W0(x)", -0.3678794411714424),
        ("0*x", math.inf),
        ("x^0", math.nan),
        ("1/(1/3 - sqrt(x))", "1/9"),
    ],
)
def test_no_real_value_is_nan(text, x):
    assert math.isnan(formula(text)(x))
    assert mpmath.isnan(formula(text).mpmath(x))


def test_what_no_precision_settles_is_nan_with_a_warning():
    with pytest.warns(PrecisionWarning):
        assert math.isnan(formula("exp(x)*log(1 + exp(-x))")(1e9))


def test_arrays_broadcast(book):
    radii, reaches = np.array([0, 0.18, 0.5, 0.6]), np.array([[1], [2]])
    with np.errstate(invalid="ignore"):
        expected = reaches - reaches * np.sqrt(1 - 2 * radii / reaches)
    np.testing.assert_allclose(book.alpha(r=radii, tau=reaches), expected, rtol=1e-14)
    assert book.v([]).shape == (0,)
    assert book.v.mpmath([1, 2]).tolist() == [2, book.v.mpmath(2)]


def test_mpmath_has_the_digits_asked_for_and_leaves_its_context_alone(book):
    value = book.v.mpmath(2, digits=1000)
    assert mpmath.mp.dps == 15
    with mpmath.workdps(1010):
        assert abs(value - mpmath.pi) < mpmath.mpf(10) ** -1000


def test_sympy_takes_symbols_and_numbers(book):
    r, tau = sympy.symbols("r tau")
    assert book.alpha.sympy() == tau - tau * sympy.sqrt(1 - 2 * r / tau)
    assert book.alpha.sympy(r=r**2, tau=0.1) == (1 - sympy.sqrt(1 - 20 * r**2)) / 10
    assert book.v.sympy(3) == 4 * sympy.pi / 3


@pytest.mark.parametrize("name", sorted(NAMED))
def test_sympy_agrees_with_arb(name):
    values = {"Wm1": ["-1/5"], "binom_cdf": ["5/2", "7", "1/3"], "betainc": ["5/2", "7", "1/3"]}
    given = values.get(name, ["2/7", "9/4"][: FUNCTIONS[name].arity])
    names = "xyz"[: len(given)]
    f = formula(f"{name}({', '.join(names)})", " ".join(names))
    symbolic = f.sympy().subs(dict(zip(names, map(sympy.Rational, given), strict=True)))
    assert float(symbolic.evalf(30)) == pytest.approx(f(*given), rel=1e-15)


def test_every_function_has_a_sympy_form():
    assert BUILDERS.keys() == FUNCTIONS.keys()


def test_scalars_load_no_heavy_library(tmp_path):
    (tmp_path / "a.claims").write_text(TEXT)
    code = "import sys, lemmacheck; lemmacheck.load('a.claims').v(3.5); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"numpy", "sympy", "mpmath"} & set(loaded)
