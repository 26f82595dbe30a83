from fractions import Fraction

import pytest

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.tree import Connective, Number, Variable, all_of, any_of, call
from lemmacheck.language import parse_claim, parse_expression, show

x, y, n = map(Variable, "xyn")
NAMES = ["x", "y", "n", "epsilon", "tau", "x_1", "x_prime", "C_delta"]


def read(text):
    return parse_expression(text, NAMES)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("x - y + 1", call("add", x, -y, 1)),
        ("x*y*n", call("mul", x, y, n)),
        ("x/y/n", x / y / n),
        ("x/y*n", x / y * n),
        ("x/x", x / x),
        ("-x^2", -(x**2)),
        ("x^y^n", x ** (y**n)),
        ("x^-y*n", x**-y * n),
        ("0.1", Number(Fraction(1, 10))),
        ("2.5e-300", Number(Fraction(25, 10**301))),
        ("pi*e", call("pi") * call("e")),
        ("min(x, y, 1)", call("min", x, y, 1)),
        ("max(x)", call("max", x)),
    ],
)
def test_trees_are_built_as_written(text, tree):
    assert read(text) == tree


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2n", "2*n"),
        ("2(x + 1)(y + 1)", "2*(x + 1)*(y + 1)"),
        ("x(1 - x)^2", "x*(1 - x)^2"),
        ("n 2^n", "n*2^n"),
        ("2e^x", "2*e^x"),
        ("2exp(x)", "2*exp(x)"),
        ("x**2", "x^2"),
        ("ln(x)", "log(x)"),
        ("cot(x) + log10(y)", "cos(x)/sin(x) + log(y)/log(10)"),
        ("x^{n + 1}*[1 + y]", "x^(n + 1)*(1 + y)"),
        ("2πετ", "2*pi*epsilon*tau"),
        ("𝑥 − ϵ·τ²", "x - epsilon*tau^2"),
        ("x²y⁻¹", "x^2*y^(-1)"),
        ("x₁ + x' + C_δ", "x_1 + x_prime + C_delta"),
        ("x\u00a0+\u200b\ty", "x + y"),
        ("½x", "(1/2)*x"),
        ("√x/2", "sqrt(x)/2"),
        ("||x| - |y|| + 2|x|", "abs(abs(x) - abs(y)) + 2*abs(x)"),
        ("⌊x⌋ + ⌈y⌉ + n!", "floor(x) + ceil(y) + factorial(n)"),
        ("n log n", "n*log(n)"),
        ("log log n^2", "log(log(n^2))"),
        ("sin^2 x cos 2x", "sin(x)^2*cos(2*x)"),
        ("log n/log 2", "log(n)/log(2)"),
    ],
)
def test_informal_notation_reads_as_a_person_means_it(typed, meant):
    assert read(typed) == read(meant)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("1/2n", "1/(2*n)", "1/2*n"),
        ("x/y(n + 1)", "x/(y*(n + 1))", "x/y*(n + 1)"),
        ("e^2x", "e^(2*x)", "e^2*x"),
        ("log n/2", "log(n/2)", "log(n)/2"),
        ("log x y", "log(x*y)", "log(x)*y"),
        ("log log(n)^2", "log(log(n)^2)", "log(log(n))^2"),
        ("√2x", "sqrt(2*x)", "sqrt(2)*x"),
    ],
)
def test_disputed_notation_shows_both_readings(text, first, second):
    with pytest.raises(LemmacheckError) as caught:
        read(text)
    assert f"`{first}` or `{second}`" in caught.value.message


@pytest.mark.parametrize(
    ("text", "column", "mend"),
    [
        ("nx >= 0 for n >= 0, x >= 0", 1, "did you mean n*x?"),
        ("n >= x for n > 0, x > 0, nx < 1", 26, "did you mean n*x?"),
        ("1 <= tau", 6, "`tau > 0`"),
        ("epsilom > 0 for epsilon > 0", 1, "`epsilon`"),
        ("x*(x + 1 >= 0 for x >= 0", 3, "never closed"),
        ("x) > 0 for x > 0", 2, "a relation"),
        ("sqr(x) > 0 for x > 0", 1, "`sqrt`"),
        ("x > 0 for f(x) > 0", 11, "not a known function"),
        ("log(x, 2) > 0 for x > 1", 1, "log(x)/log(b)"),
        ("x + 1 for x > 0", 6, "a relation"),
        ("x =< 1 for x < 0", 4, "`<=`"),
        ("x > 0 for x > 0 y > 0", 17, "comma"),
        ("x > 0, x > 1", 6, "`for`"),
        ("a < b for 0 < a, b < 1", 18, "`a, b in (..., ...)`"),
        ("x > 0 for", 7, "missing"),
        ("x > 0 for x", 11, "`x real`"),
        ("x > 0 for x > 0 or x integer", 22, "stands alone"),
        ("gamma(1 - gamma) <= 1/4 for 0 < gamma < 1", 1, "`gamma*(...)`"),
        ("sin^-1(x) < 2 for x > 0", 1, "inverse"),
        ("n!= n for n integer", 2, "space"),
        ("1 < 2 implies 2 < 3 implies 3 < 4", 21, "could mean"),
        (r"\tau > 0 for tau > 0", 1, ".tex"),
        ("__import__('os') > 0", 1, "no meaning"),
        ("1e99999999999 > 0", 1, "10,000"),
        ("(" * 5000 + "1" + ")" * 5000 + " > 0", 61, "60 levels"),
        ("-" * 5000 + "1 < 0", 62, "60 levels"),
        ("1" + "/2" * 5000 + " > 0", 1, "130 levels"),
        ("1" + " + 1" * 50_000 + " > 0", 1, "100,000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_gives_the_column_and_the_mend(text, column, mend):
    with pytest.raises(LemmacheckError) as caught:
        parse_claim(text)
    assert (caught.value.location.line, caught.value.location.column) == (1, column)
    assert mend in caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        "sum(t, t, 1, T) >= 1 for T >= 1",
        "a[2] > 0 for a[i] > 1",
        "x = O(x) for x -> 0",
        "x <~ x^2 for x > 1",
        "P(X > 0) <= 1 for X ~ Normal(0, 1)",
    ],
)
def test_forms_beyond_scalars_read_back_as_written(text):
    assert parse_claim(text).reading == text


def test_a_chain_has_one_link_for_each_relation():
    claim = parse_claim("Step: 0 ≤ x² < 0.5x for 0 < x < 1/2")
    assert claim.label == "Step"
    assert claim.statement.links == (Number(Fraction(0)) <= x**2, x**2 < Fraction(1, 2) * x)
    assert claim.link_readings == ("0 <= x^2", "x^2 < 0.5*x")


def test_connectives_bind_in_the_usual_order():
    claim = parse_claim("x > 0 and not y > 0 or (x + y) > 1 implies x > y iff x < 2 for x, y real")
    premise = any_of(all_of(x > 0, Connective("not", (y > 0,))), x + y > 1)
    assert claim.statement.conclusion == Connective("iff", (Connective("implies", (premise, x > y)), x < 2))


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("x, y > 0", "x > 0, y > 0"),
        ("x, y integer", "x integer, y integer"),
        ("x ∈ (0, 1], y ∈ ℤ", "0 < x <= 1, y integer"),
        ("x, y in [1, oo)", "1 <= x, 1 <= y"),
        ("x > 0 and y integer", "x > 0, y integer"),
    ],
)
def test_short_conditions_mean_the_full_ones(short, full):
    assert parse_claim(f"x < y for {short}").statement == parse_claim(f"x < y for {full}").statement


def test_names_that_other_systems_reserve_are_variables():
    names = ("lambda", "gamma", "beta", "E", "P", "N", "I", "S")
    statement = parse_claim(f"{'*'.join(names)} > 0 for {', '.join(names)} > 0").statement
    assert statement.variables == names
    assert statement.conclusion.left == call("mul", *map(Variable, names))


def test_pi_is_the_constant_unless_declared():
    assert parse_claim("x < pi for x < pi").statement.variables == ("x",)
    assert parse_claim("pi < 1 for pi real, pi < 1/2").statement.conclusion.left == Variable("pi")


def test_a_long_sum_stays_shallow():
    assert len(read(" + ".join(["x"] * 5000)).arguments) == 5000


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(12, 25), "12/25"),
        (Fraction(-3), "-3"),
        (Fraction(-3, 10**9000), "-3/10^9000"),
        (Fraction(2**20000), "2^20000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_numbers_print_exactly_and_briefly(value, text):
    assert show(Number(value)) == text


def test_a_number_beyond_pythons_digit_limit_prints_and_reads_back():
    huge = Number(Fraction(3**20000))
    assert read(show(huge)) == huge
