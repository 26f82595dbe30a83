from fractions import Fraction

import pytest
import sympy
from latex2mathml.converter import convert
from sympy import Eq, Implies, Rational, Symbol, exp, log, sqrt

import lemmacheck
from lemmacheck.evaluate.from_sympy import claim_from_sympy
from lemmacheck.kernel.points import value
from lemmacheck.kernel.tree import Number
from lemmacheck.language import parse_claim, show

x, y = sympy.symbols("x y")


def test_assumptions_and_given_relations_are_the_conditions():
    n, p = Symbol("n", integer=True), Symbol("p", positive=True)
    assert lemmacheck.check(n**2 >= n)
    assert lemmacheck.check(x**2 >= x).verdict == "refuted"
    assert lemmacheck.check(log(p) <= p - 1)
    assert lemmacheck.check(log(x) <= x - 1).verdict == "undefined"
    assert lemmacheck.check(x**2 <= x, given=[x >= 0, x <= 1])
    assert lemmacheck.check(Implies(x > 1, x**2 > x))
    assert lemmacheck.check(Eq(10 * x, 1), given=Eq(x, 0.1))


@pytest.mark.parametrize(
    "term",
    [
        -2 * x / (3 * y**2) - 1 / sqrt(x) + x ** Rational(-2, 3),
        exp(-x * y) * (x - y) ** 3 + (-y) ** 2 + y**-x + sympy.pi**sympy.E,
        sympy.Max(x, y, 1) - sympy.Min(x, y) + abs(x - y) + sympy.floor(y) * sympy.ceiling(x),
        sympy.LambertW(x) + sympy.LambertW(-x / 9, -1) + sympy.erfc(x) + log(y, 2),
        sympy.gamma(x) + sympy.factorial(y) + sympy.binomial(y, x) + sympy.atan(x) + sympy.loggamma(y),
    ],
)
def test_a_translated_term_has_sympys_value(term):
    point = {"x": Fraction(3, 7), "y": Fraction(5, 2)}
    left = claim_from_sympy(sympy.Le(term, 0, evaluate=False)).statement.conclusion.left
    found = value(left, {name: Number(number) for name, number in point.items()})
    assert float(found) == pytest.approx(float(term.subs(point)), rel=1e-13)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (Symbol("x", real=True) ** 2 >= 0, "already turned into True"),
        (x == y, "already turned into False"),
        (x + 1, "relation such as"),
        (Eq(Symbol("k", even=True), 2 * x), "even=True"),
        (Eq(Symbol("z", imaginary=True) ** 2, x), "may only be real"),
        (Symbol("x", positive=True) > x, "both named `x`"),
        (Symbol("ε") > Symbol(r"\epsilon"), "both named `epsilon`"),
        (Symbol("x + 1") > x, "plain name"),
        (sympy.Function("exp")(x) > 0, "not translated"),
        (Eq(sympy.I * x, y), "not translated"),
    ],
)
def test_what_would_change_its_meaning_is_refused(claim, message):
    with pytest.raises(lemmacheck.LemmacheckError, match=message):
        lemmacheck.check(claim)


def test_given_is_never_ignored():
    with pytest.raises(lemmacheck.LemmacheckError, match="`given` goes with"):
        lemmacheck.check("x > 0 for x real", given=x > 0)


def test_a_result_typesets_with_its_counterexample():
    latex = lemmacheck.check("sqrt(x_1) > x_1/2 for 0 <= x_1 <= 1")._repr_latex_()
    assert r"\sqrt{x_{1}} > \frac{x_{1}}{2}" in latex and r"\text{false at x}\_\text{1 = 0" in latex
    assert "<msqrt>" in convert(latex.strip("$"))


def test_printed_conditions_are_never_the_ambiguous_kind():
    claim = parse_claim("x < y + 4 for x in [0, oo), y in (-oo, pi]")
    assert claim.reading == show(claim.statement) == "x < y + 4 for x >= 0, y <= pi"
    assert parse_claim(claim.reading).reading == claim.reading
