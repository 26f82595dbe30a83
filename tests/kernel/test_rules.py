"""For each rule, a right use that is accepted, and misuses that would prove something false."""

import json

import pytest

from lemmacheck.kernel import logic
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.proofs import CONNECTIVE_RULES, SIGN_RULES, subgoals
from lemmacheck.language import parse_claim
from tests.kernel.certificates import at, fact, step, towards

Z3 = step("polynomial", facts=[], strategy="real")
TANGENT = fact("tangent of exp", "x", a=0)


def monotone(anchor, inward=1, strictly=False, divisor=1, name="x"):
    return step("monotone", name=name, divisor=divisor, anchor=anchor, inward=inward, strictly=strictly)


def taylor(anchor, order, inward=1):
    return step("taylor", name="x", divisor=1, anchor=anchor, inward=inward, order=order)


def peak(low, high, strictly=False, term=1):
    return step("peak", name="x", divisor=1, low=low, high=high, term=term, strictly=strictly)


def stationary(low, high):
    return step("stationary", name="x", divisor=1, low=low, high=high)


def induction(start, inward=1):
    return step("induction", name="n", anchor=at(start), inward=inward)


def stepwise(start, inward=1, divisor=1):
    return step("stepwise", name="n", divisor=divisor, anchor=at(start), inward=inward)


def descent(stride, divisor=1):
    return step("descent", name="x", divisor=divisor, stride=stride)


def change(term, inverse, new="u"):
    return step("change", name="x", new=new, term=term, inverse=inverse)


# A step, a true claim that it proves, and claims that are false at a point where they are defined.
CASES = [
    (
        step("each"),
        "x^2 >= x and x > 0 for x >= 1",
        ["x > 0 and x > 1 for x > 0", "x > 1 or x > 2 for x > 0"],
    ),
    (step("pick", index=1), "x < 0 or x > 1 for x > 2", ["x < 0 and x > 1 for x > 2"]),
    (
        step("otherwise"),
        "x < 1 or x > 0 for x real",
        ["x < 0 or x > 0 for x real", "x > 0 and x <= 0 for x real"],
    ),
    (step("split", term="x", cases=[">", "<"]), "abs(x) + x^3*x > 0 for x != 0", ["abs(x) > 0 for x real"]),
    (step("split", term="sqrt(x)", cases=[">="]), "x + 1 > sqrt(x) for x >= 0", ["x >= 0 for x real"]),
    (step("split", term="x^(1/3) - 1", cases=[">=", "<="]), "x^2 + 1 > x for x >= 0", ["x > -1 for x real"]),
    (step("have", term="1/x", allowed="!="), "x^2 + 1 > x for x > 0", ["x != 0 for x real"]),
    (
        step("add", term="x^2", cases=[">=", ">="]),
        "x^2 + y^2 >= 0 for x real, y real",
        ["x^2 + y^2 > 0 for x real, y real"],
    ),
    (step("factors", cases=[">=", ">="]), "x*y >= 0 for x >= 0, y >= 0", ["x*y > 0 for x >= 0, y >= 0"]),
    (
        step("logarithms", term="x", divisor=1),
        "x > y for y > 0, log(x) > log(y)",
        ["x > y for y real, x > 0, x^2 > y^2 - 1"],
    ),
    (step("exponentials", divisor="y"), "log(x) > 0 for x > 1, y > 0", ["log(x) > 0 for 0 < x < 1, y < 0"]),
    (step("squares", term="x"), "x > y for x >= 0, x^2 > y^2", ["x > y for x^2 > y^2"]),
    (
        step("invert", term="atan(x)"),
        "atan(x) > pi/4 for x > 1",
        ["atan(x) > 5*pi/4 for x > 1", "atan(x) < pi/4 for x > 1"],
    ),
    (step("invert", term="W0(x)"), "W0(x) > 1 for x > e", ["W0(x) < -2 for -1/e <= x < -2/e^2"]),
    (step("contrapose", index=0), "x > 0 for x^3 + x > 0", ["x > 0 for x^3 + x >= 0"]),
    (step("forget", name="y"), "x > 0 for 0 < y, y <= x", ["x > 0 for 0 <= y, y <= x"]),
    (step("drop", index=0), "x^2 + 1 > x for x > 0", ["x > 1 for x > 0"]),
    (step("substitute", name="x", term="y"), "exp(x) = exp(y) for x = y", ["exp(x) = exp(y) for x >= y"]),
    (change("x^2", "sqrt(u)"), "x^3 >= x for x >= 1", ["x >= 0 for x^2 >= 1", "x > u for x > 1, u > 0"]),
    (change("1/x", "1/u"), "x^3 >= x for x >= 1", ["x != 0 for x real"]),
    (
        step("generalise", term="exp(x)", new="u"),
        "exp(2*x) + 1 > exp(x) for x real",
        ["exp(x) >= u for x real, u > 0"],
    ),
    (step("generalise", term="log(x)", new="u"), "log(x)^2 + 1 > log(x) for x > 0", ["x > 0 for x real"]),
    (step("cite", facts=fact("sin below x", "x")), "sin(x) <= x for x >= 0", ["sin(x) <= x for x real"]),
    (step("cite", facts=fact("log above 1 - 1/x", "x")), "log(x) >= 1 - 1/x for x > 0", ["x > 0 for x real"]),
    (
        step("estimate", facts=TANGENT, term=1, allowed=">"),
        "exp(x) >= 1 + x for x real",
        ["exp(x) > 1 + x for x real", "exp(x) <= 1 + x for x real"],
    ),
    (
        Z3,
        "x^2 + y^2 >= x*y for x real, y real",
        ["x^2 + y^2 > x*y for x real, y real", "x^(1/13) < 2 for x > 0"],
    ),
    (
        step("polynomial", facts=[], strategy="integer"),
        "2*x != 2*n + 1 for x integer, n integer",
        ["2*x != 2*n + 1 for x real, n integer"],
    ),
    (
        step("bisect", order=2),
        "exp(x) > 2*x for 0 <= x <= 2",
        ["(3*x - 1)^2 > 0 for 0 <= x <= 1", "exp(x) > 3*x for 0 <= x <= 2", "floor(x) < 1 for 0 <= x <= 1"],
    ),
    (
        monotone(at(0)),
        "exp(x) >= 1 + x for x >= 0",
        [
            "x^3 + x >= 0 for x >= -1",
            "x - floor(x) - x^2/9 >= 0 for 0 <= x <= 1",
            "tan(x) + x >= 0 for 0 <= x <= 3",
            "log(abs(x - 1)) <= 0 for x >= 0",
        ],
    ),
    (
        monotone(at(0), strictly=True),
        "exp(x) > 1 + x for x > 0",
        ["exp(x) > 1 + x for x >= 0", "x*y > 0 for x > 0, y >= 0"],
    ),
    (monotone(at(0)), "atan(1/(1 - x)) >= pi/4 for 0 <= x < 1", ["atan(1/(1 - x)) >= pi/4 for x >= 0"]),
    (monotone(at(0), inward=-1), "exp(x) >= 1 + x for x <= 0", ["sin(x) >= x for x real"]),
    (
        monotone(at(0), divisor="y"),
        "y*exp(x) >= y + y*x for x >= 0, y > 0",
        ["exp(x) <= 1 + x for x >= 0, y < 0"],
    ),
    (
        monotone(towards(0)),
        "x - sin(x) >= 0 for x > 0",
        ["x + log(x) >= 0 for x > 0", "x^3 + x^y <= 1/2 + 2*x^3 for 0 < x < 1, y >= 0"],
    ),
    (
        monotone(towards(), inward=-1),
        "atan(x) <= pi/2 for x real",
        ["atan(x) <= 3/2 for x real", "y*log(x) <= 1 for x > 1, y > 0"],
    ),
    (
        monotone(at(0), name="n"),
        "exp(n) >= 1 + n for n integer, n >= 0",
        ["cos(n) >= 0 for n integer, n >= 0"],
    ),
    (
        taylor(at(0), 2),
        "exp(x) > 1 + x for x > 0",
        ["exp(x) > 1 + x for x >= 0", "exp(x) > 1 + 2*x for x > 0"],
    ),
    (
        peak(at(0), at("pi/2")),
        "sin(x) >= 2*x/pi for 0 <= x <= pi/2",
        ["sin(x) <= 2*x/pi for 0 <= x <= pi/2", "sin(x) >= 2*x/pi for 0 <= x <= 2"],
    ),
    (
        peak(at(0), at("pi/2"), strictly=True),
        "sin(x) > 2*x/pi for 0 < x < pi/2",
        ["sin(x) > 2*x/pi for 0 <= x < pi/2"],
    ),
    (peak(at(0), at(1), term="x - 1"), None, ["exp(x) >= 1 + (e - 1)*x for 0 <= x <= 1"]),
    (
        stationary(towards(), towards()),
        "exp(x) >= 1 + x for x real",
        ["exp(x) > 1 + x for x real", "x^3 + x >= 0 for x real", "abs(x) >= 1 for x real"],
    ),
    (
        induction(0),
        "2^n >= n + 1 for n integer, n >= 0",
        [
            "2^n >= n + 1 for n >= 0",
            "2^n > n^2 for n integer, n >= 0",
            "2^n <= n + 1 for n integer, 0 <= n <= 2",
            "n >= 0 for n integer",
        ],
    ),
    (
        stepwise(0),
        "loggamma(n + 1) <= loggamma(n + 2) + n*(n - 1) - log(n + 1) for n integer, n >= 0",
        [
            "n*(n - 1) >= 0 for n >= 0",
            "n*(n - 1) > 0 for n integer, n >= 0",
            "n^3 >= 0 for n integer, n >= -1",
            "n <= 3 for n integer, 0 <= n <= 4",
            "1/(3 - n) >= 0 for n integer, n >= 0",
        ],
    ),
    (
        stepwise(5, inward=-1),
        "n^3 <= 126 for n integer, 2 <= n <= 5",
        ["n^3 <= 126 for n integer, 2 <= n <= 6"],
    ),
    (stepwise("1/2"), None, ["n^2 - 2*n + 3/4 >= 0 for n integer, n >= 1"]),
    (stepwise(0, divisor="3 - n"), None, ["3 - n > 0 for n integer, n >= 0"]),
    (
        descent(1),
        "digamma(x + s) - digamma(x + 2*s) < 0 for x > 0, s > 0",
        [
            "digamma(x + s) - digamma(x + 2*s) < 0 for x > 0, s >= 0",
            "digamma(x + s) - digamma(x + 2*s) > 0 for x > 0, s > 0",
            "1/x >= 1/100 for x > 0",
            "1/x > 0 for x != 0",
            "1/x - 1/x^2 >= 0 for x >= 1/2",
            "sin(2*pi*x) >= 0 for x >= 0",
            "1/x = 0 for x > 0",
        ],
    ),
    (descent(2), "digamma(x/2) <= digamma(x/2 + s) for x > 0, s >= 0", []),
    (descent(0), None, ["-1/x >= 0 for x > 0"]),
    (descent(-1), None, ["-1/x >= 0 for x > 2"]),
    (descent(1, divisor="x - 1"), None, ["(x - 1)/x >= 0 for x > 0"]),
]


def closes(claim, proposal):
    """Whether the step, and then Z3 on what it leaves, prove the claim where it is defined."""
    statement = parse_claim(claim).statement
    (context,) = logic.cases(statement.conditions, statement.integers)
    goal = logic.goal_of(context, logic.positive_form(statement.conclusion))
    try:
        return not any(subgoals(left, Z3) for left in subgoals(goal, json.loads(json.dumps(proposal))))
    except Rejected:
        return False


def test_every_rule_has_a_case():
    assert {proposal["rule"] for proposal, right, _ in CASES if right} == {*SIGN_RULES, *CONNECTIVE_RULES}


@pytest.mark.parametrize(("claim", "proposal"), [(right, use) for use, right, _ in CASES if right])
def test_a_right_use_is_accepted(claim, proposal):
    assert closes(claim, proposal)


@pytest.mark.parametrize(("claim", "proposal"), [(claim, use) for use, _, wrong in CASES for claim in wrong])
def test_a_misuse_is_refused(claim, proposal):
    assert not closes(claim, proposal)
