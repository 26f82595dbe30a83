"""Each kind of argument proves a textbook inequality, and a slightly false neighbour is refuted."""

import json
from dataclasses import replace

import mpmath
import pytest

from lemmacheck.kernel.replay import replay
from lemmacheck.language import parse_claim, show
from lemmacheck.search import decide
from lemmacheck.search.explain import explain

# Far more than any of these needs, so that a slow machine changes no outcome.
SECONDS = 20


def settle(text, seconds=SECONDS):
    statement = parse_claim(text).statement
    (attempt,) = dict(decide(statement, seconds=seconds)).values()
    return statement, attempt


def judge(text):
    statement, attempt = settle(text)
    return replay(statement, json.loads(json.dumps(attempt.certificate)))


PAIRS = {
    "a tie inside the range": ("exp(x) >= 1 + {}*x for x real", "1", "1.001"),
    "a limit at infinity": ("(1 + 1/n)^n < {} for n > 0", "e", "2.71828"),
    "a symbolic exponent": ("(1 + x)^n <= 1 + {}*n*x for n >= 1, 0 <= x <= 1/n", "(e - 1)", "1.718"),
    "a flat end": ("sin(x)*tan(x) > x^2 + {}*x^4 for 0 < x < pi/2", "1/6", "0.167"),
    "a peak": ("sin(x) >= {}*x for 0 <= x <= pi/2", "2/pi", "0.637"),
    "a turning point that moves": ("x^k*exp(-x) <= (k/{})^k for x >= 0, k > 0", "e", "2.72"),
    "two variables that merge": ("log(1 + r/tau) <= {}*r/tau for tau > 0, r >= 0", "1", "0.999"),
    "a variable that is hidden in a root": (
        "sqrt(x) + sqrt(y) <= sqrt({}*(x + y)) for x >= 0, y >= 0",
        "2",
        "1.99",
    ),
    "Stirling's series": ("digamma(x) < log(x) - {}/x for x > 0", "1/2", "0.501"),
    "a recurrence": ("gamma(x + 1)/gamma(x + s) > (x + {}*s)^(1 - s) for x > 0, 0 < s < 1", "1/2", "0.51"),
    "whole steps": (
        "binomial(2*n, n + k) <= binomial(2*n, n)*exp(-k^2/({}*n)) for n, k integer, n >= 1, 0 <= k <= n",
        "2",
        "1",
    ),
    "a spherical cap": (
        "betainc((d - 1)/2, 1/2, 1 - t^2) <= 2*exp(-{}*d*t^2) for d >= 2, 0 < t < 1",
        "1/2",
        "0.6",
    ),
    "the normal tail": ("1 - Phi(x) <= exp(-x^2/2)/{} for x >= 0", "2", "2.001"),
    "Lambert W": ("W0(x) >= x/({} + x) for x >= 0", "1", "0.99"),
    "Chernoff's bound": ("chi2_cdf(t*k, k) <= ({}*t)^(k/2) for k >= 1, 0 < t < 1", "e", "1"),
    "a floor": ("2^ceil(log2(n)) < {}*n for n integer, n >= 1", "2", "1.9"),
    "parity": ("cos(pi*n) = ({})^n for n integer", "-1", "1"),
    "periodicity": ("cos(sin(x)) > sin(cos(x)) + {} for x real", "0", "0.11"),
    "an identity": ("sin(3*x) = 3*sin(x) - {}*sin(x)^3 for x real", "4", "4.000001"),
    "an equation among the conditions": ("x + y <= {} for x^2 + y^2 = 1", "sqrt(2)", "1.41"),
    "a guard": ("x > 0 implies log(x) <= x - {} for x real", "1", "1.001"),
}


@pytest.mark.parametrize(("template", "true", "false"), PAIRS.values(), ids=PAIRS)
def test_true_claim_is_proved_and_its_neighbour_refuted(template, true, false):
    assert judge(template.format(true)).verdict == "proved"
    assert judge(template.format(false)).verdict == "refuted"


def test_witness_is_simple_and_fails_in_mpmath():
    witness = judge("(1 + r/tau)^d <= 1 + d*r/tau for d integer, d >= 1, tau > 0, r >= 0").witness
    assert all(len(show(value)) <= 3 for value in witness.values())
    d, r, tau = (mpmath.mpf(show(witness[name])) for name in ("d", "r", "tau"))
    assert (1 + r / tau) ** d > 1 + d * r / tau


def test_violation_below_double_precision_is_found():
    witness = judge("1 - Phi(x) <= exp(-0.501*x^2) for x >= 0").witness
    with mpmath.workdps(50):
        x = mpmath.mpf(show(witness["x"]))
        assert mpmath.ncdf(-x) > mpmath.exp(-mpmath.mpf("0.501") * x**2)


def test_undefined_claim_says_that_it_holds_elsewhere():
    judgement = judge("x*log(x) >= x - 1 for x >= 0")
    assert (judgement.verdict, show(judgement.term)) == ("undefined", "log(x)")
    assert judgement.holds_where_defined


def test_vacuous_claim_names_only_the_conditions_that_clash():
    judgement = judge("y > 0 for y > 5, x > 1, exp(x) < 2")
    assert (judgement.verdict, judgement.clashing) == ("vacuous", (1, 2))


def test_undecided_claim_reports_a_tightest_point_and_any_part_replays():
    # True, but only because pi is irrational, which no rule knows.
    statement, attempt = settle("sin(n)^2 > 0 for n integer, n >= 1", seconds=2)
    assert attempt.certificate is None
    assert set(attempt.tightest) == {"n"}
    for extra, certificate in filter(None, [attempt.part]):
        narrower = replace(statement, conditions=(*statement.conditions, *extra))
        assert replay(narrower, certificate).verdict == "proved"


def test_explanation_names_the_steps():
    statement, attempt = settle("(1 + 6*r/tau)^d <= exp(6*d*r/tau) for d >= 1, tau > 0, r >= 0")
    text = " ".join(explain(statement, attempt.certificate))
    assert "write u = r/tau" in text
    assert "take logarithms" in text
