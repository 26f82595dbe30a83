"""Seeded contexts and expressions that favour poles, jumps, zero factors and closed ends."""

import itertools
from fractions import Fraction
from functools import cache

from lemmacheck.kernel import logic, signs
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import Variable, call, expression
from lemmacheck.language import parse_claim
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE = Oracle(bits=192)
x, y, n = map(Variable, "xyn")
RANGES = [
    "x real, y real, n integer",
    "x >= 0, y > 0, n integer, n >= 0",
    "0 <= x <= 1, -1 <= y <= x, n integer, n >= 1",
    "x < 0, y <= 0, n integer, n < 0",
    "y >= 0, y <= x <= 2*y, n integer, 2*n > 1",
    "x != 0, x*y >= 1, n integer, n <= x",
    "x = 1/2, y^2 <= 1, n integer, -1 <= n <= 2",
    "x >= 1, log(x) <= y, n integer, n != 0",
    "abs(x) <= y, sqrt(y) < 2, n integer, n*y >= 0",
    "0 < x < 1, y >= 1/x, n integer, n > y - 1",
]
REALS = [Fraction(text) for text in ("-3", "-2", "-1", "-1/2", "0", "1/4", "1/2", "1", "3/2", "2", "4")]
GRID = [
    dict(zip("xyn", values, strict=True))
    for values in itertools.product(REALS, REALS, map(Fraction, range(-2, 4)))
]
SMOOTH = (
    "sqrt",
    "log",
    "exp",
    "sin",
    "cos",
    "atan",
    "asin",
    "tanh",
    "erfc",
    "W0",
    "Wm1",
    "loggamma",
    "digamma",
)
ALL = (*SMOOTH, "sqrt", "log", "abs", "abs", "floor", "floor", "ceil", "gamma", "tan", "acos", "Phi")
EXPONENTS = [Fraction(text) for text in ("-2", "-1", "-1/2", "0", "1/3", "1/2", "3/2", "2", "2", "3")]


@cache
def setting(conditions):
    """The context of some conditions, and the points of the grid that meet them."""
    statement = parse_claim(f"1 > 0 for {conditions}").statement
    (context,) = logic.cases(statement.conditions, statement.integers)
    return context, [point for point in GRID if ORACLE.status(statement, point) in ("true", "false")]


def random_tree(rng, depth, *, smooth=False):
    if not depth or rng.random() < 0.15:
        return rng.choice(
            [x, x, x, x, y, y, n, call("pi"), *map(expression, (0, 1, 1, 2, -1, Fraction(1, 2)))]
        )
    first, second = (random_tree(rng, depth - 1, smooth=smooth) for _ in range(2))
    options = [
        first + second,
        first - second,
        first - second,
        first * second,
        first * second,
        first / second,
        first ** rng.choice(EXPONENTS),
        first ** rng.choice(EXPONENTS),
        first**second,
        *(call(rng.choice(SMOOTH if smooth else ALL), first) for _ in range(3)),
    ]
    return rng.choice(options + [call(rng.choice(["min", "max", "binomial"]), first, second)] * (not smooth))


def value_of(tree, point):
    """The oracle's value, or None if there is none or it cannot tell."""
    try:
        return ORACLE.value(tree, point)
    except (Undefined, Unclear):
        return None


def sign_of(value):
    """A set of one sign, or of all three if the oracle cannot tell."""
    try:
        return (signs.NEGATIVE, signs.ZERO, signs.POSITIVE)[ORACLE.sign(value) + 1]
    except Unclear:
        return signs.ANY


def difference(left, right):
    return ORACLE.apply("add", left, ORACLE.apply("neg", right))


def may_fail(goal, point):
    """Whether the point may meet the goal's hypotheses and give its term a sign that is not allowed."""
    try:
        return all(
            sign_of(ORACLE.value(to_tree(term), point)) & allowed
            for term, allowed in (*goal.context.hypotheses, (goal.term, signs.ANY - goal.allowed))
        )
    except Undefined:
        return False
    except Unclear:
        return True
