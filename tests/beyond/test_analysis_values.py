"""Limits, quadrature and antiderivatives against mpmath, and rules that must refuse."""

from fractions import Fraction

import mpmath
import pytest

from benchmarks.fuzzing.numerical import Numerical
from lemmacheck.kernel import beyond
from lemmacheck.kernel.analysis.approach import Approach, towards
from lemmacheck.kernel.analysis.intervals import known
from lemmacheck.kernel.analysis.quadrature import ANALYTIC, enclose_integral
from lemmacheck.kernel.beyond import steps
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions import NAMED
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import expression
from lemmacheck.language import parse_claim, parse_expression
from lemmacheck.search.analysis.antiderivatives import antiderivative
from property_tests.oracle import Oracle

beyond.load()
ORACLE, PARAMETERS = Oracle(bits=600), {"a": Fraction(7, 5), "b": Fraction(9, 4)}


def tree(text):
    return parse_expression(text, ("x", "a", "b"))


def real(expr, x=0):
    return ORACLE.real(ORACLE.value(expr, {**PARAMETERS, "x": Fraction(x)}))


def context(more=""):
    return known(parse_claim(f"x = x for x real, a > 1, b > 1{more}").statement)


@pytest.mark.parametrize(
    "text",
    [
        "x^3*(loggamma(a*x) - (a*x - 1/2)*log(a*x) + a*x - log(2*pi)/2 - 1/(12*a*x))",
        "x^2*(x*exp(x^2/2)*Phi(-x) - 1/sqrt(2*pi))",
        "x^a*log(1 + b*x^(-a))",
        "exp(x)*(log(cosh(x/2)*2) - x/2)",
        "x^3*(x^a*betainc(a, b, 1/x)*a*gamma(a)*gamma(b)/gamma(a + b) - 1 - a*(1 - b)/((a + 1)*x))/x",
        "x^b*(1 - betainc(a, b, 1 - 1/x))",
        "x*(x^a*chi2_cdf(2/x, 2*a)*gamma(a + 1) - 1)",
        "x^4*(Wm1(-(1 - 1/(2*x^2))/e) + 1 + 1/x + 1/(3*x^2) + 11/(72*x^3))",
        "x^3*(W0(-(1 - 1/(2*x^2))/e) + 1 - 1/x + 1/(3*x^2))",
        "x*(W0(x + a) - W0(x))*(1 + 1/W0(x))",
        "x*(Wm1(-1/(x + a)) - Wm1(-1/x))*(1 + 1/Wm1(-1/x))",
        "x*(W0(a*exp(x)) - x + log(x) - log(a) - log(x)/x)",
        "x*(Wm1(-a*exp(-x)) + x + log(x) - log(a) + log(x)/x)",
        "x^3*(acos(1/x^2 - 1) - pi + sqrt(2)/x)",
        "x^3*(asin(1 - 1/x^2) - pi/2 + sqrt(2)/x)",
        "floor(a*x)/x + floor(2 - 1/x) + ceil(1/x)",
    ],
)
def test_a_limit_is_near_the_value_far_out(text):
    approach = Approach(known(parse_claim("a = b for a > 1, b > 1").statement), {"x": towards(None, -1)})
    limit, finite = approach.limit(approach.term(tree(text)))
    far = 100 if text.startswith("exp") else 10**9
    assert finite and abs(real(tree(text), far) / real(to_tree(limit)) - 1) < 1e-5


@pytest.mark.parametrize("name", sorted((ANALYTIC.keys() & NAMED) - {"min", "max"}))
def test_quadrature_encloses_the_integral(name):
    body = tree(f"{name}(x^2/2 + 1/3)" if name not in ("abs", "floor", "ceil") else f"{name}(3*x - 1)")
    ball = enclose_integral(Template("x", body), expression(0), expression(1), bits=30)
    with mpmath.workprec(64):
        exact = mpmath.quad(
            lambda x: float(real(body, float(x))),
            mpmath.linspace(0, 1, 4),
            maxdegree=2,
            method="gauss-legendre",
        )
    assert abs(float(ball.mid()) - exact) < 1e-7 and ball.rad() < 1e-7


@pytest.mark.parametrize(
    "text", ["1/(3*x - 1)", "sqrt(2*x - 1/1000)^2", "log((3*x - 1)^2)", "(3*x - 1)/(3*x - 1)"]
)
def test_quadrature_is_not_finite_across_a_point_without_a_value(text):
    assert not enclose_integral(Template("x", tree(text)), expression(0), expression(1), bits=12).is_finite()


@pytest.mark.parametrize(
    "text",
    [
        "x^3*exp(a*x - b*x^2)",
        "x^a*exp(-b*x^2)",
        "x^a*(1 - x)^b",
        "x^a*log(x)^2",
        "sqrt(log(1/x))",
        "1/(x*(x + a)^2)",
        "x^2/(a + x^2)^2",
        "x^2*sqrt(a + x^2)",
        "x*exp(-a*x)*sin(b*x)*cos(x)",
        "x*Phi(-a*x)",
    ],
)
def test_an_antiderivative_gives_the_integral(text):
    inside = context(", 0 < x < 1")
    function = to_tree(antiderivative(convert(tree(text), inside), "x", inside))
    exact = Numerical(bits=100).value(tree(f"integral({text}, x, 1/4, 3/4)"), PARAMETERS)
    assert abs(real(function, Fraction(3, 4)) - real(function, Fraction(1, 4)) - exact.mean) < 1e-9


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        ("{0} = {0}".format("integral(1/(t*log(t)), t, 2, oo)"), "integral_converges"),
        ("{0} = {0}".format("integral(1/(1 + floor(t) - t), t, 1/2, 3/2)"), "integral_converges"),
        ("{0} = {0}".format("integral(sin(t), t, 0, oo)"), "integral_converges"),
        ("{0} = {0}".format("sup(1/(1 + floor(t) - t), t, 1/2, 3/2)"), "extremum_exists"),
        ("{0} = {0}".format("sup(t*sin(t), t, 0, oo)"), "extremum_exists"),
        ("limit(sin(x), x, oo) = 0", "limit_by_series"),
        ("limit((-1)^n, n, oo) = 1", "limit_by_series"),
        ("limit(betainc(1/x, 1/x, 1/3), x, oo) = 0", "limit_by_series"),
        ("diff(x^(3/2), x) = 0 for x = 0", "difference_quotient"),
    ],
)
def test_a_rule_refuses_what_may_have_no_value(claim, rule):
    with pytest.raises(Rejected):
        steps.apply(parse_claim(claim).statement, {"rule": rule})
