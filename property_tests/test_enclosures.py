"""Arb's enclosures of whole trees, and the floats made from them, against mpmath."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.evaluate import Formula
from lemmacheck.kernel.balls import enclose, rational
from lemmacheck.kernel.functions import CONSTANTS, FUNCTIONS, NAMED, OPERATORS
from lemmacheck.kernel.tree import Number, Variable, call
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE = Oracle(bits=400)
MANY = settings(max_examples=12 * settings().max_examples)

numbers = st.one_of(
    st.builds(Fraction, st.integers(-24, 24), st.integers(1, 12)),
    st.integers(0, 1000).map(lambda count: Fraction(count, 1000)),
    st.builds(lambda digit, power: digit * Fraction(10) ** power, st.integers(-9, 9), st.integers(-30, 2)),
)
leaves = st.one_of(
    st.sampled_from([Variable("x"), Variable("y")]),
    numbers.map(Number),
    st.sampled_from(sorted(CONSTANTS)).map(call),
)
functions = st.sampled_from([*sorted(OPERATORS) * 6, *sorted(NAMED)])


@st.composite
def trees(draw, depth=3):
    if depth == 0 or (depth < 3 and draw(st.integers(0, 2)) == 0):
        return draw(leaves)
    name = draw(functions)
    return call(name, *(draw(trees(depth - 1)) for _ in range(FUNCTIONS[name].arity or 2)))


def reference(tree, point):
    """The oracle's value if it has 200 good bits, NaN if there is none, and None if it cannot tell."""
    try:
        value = ORACLE.value(tree, point)
    except Undefined:
        return math.nan
    except Unclear:
        return None
    if isinstance(value, Fraction):
        return ORACLE.real(value)
    return value.mean if value.spread * 2**200 < abs(value.mean) else None


def test_enclosure_contains_the_value_at_each_point_of_its_box():
    outcomes = []
    radii, sides = st.sampled_from([0, 1e-9, 0.25]), st.sampled_from([-1, Fraction(1, 3), 1])

    @MANY
    @given(trees(), numbers, numbers, radii, sides, st.sampled_from([30, 53, 128]))
    def check(tree, x, y, radius, side, bits):
        with ctx.workprec(bits):
            ball = enclose(tree, {"x": rational(x) + arb(0, radius), "y": rational(y)})
        value = reference(tree, {"x": x + side * Fraction(radius), "y": y})
        if ball.is_finite() and value is not None:
            assert value == value, "a finite ball claims that the tree is defined"
            with ctx.workprec(500):
                assert ball.overlaps(arb(value) * arb(1, 2.0**-150))
            outcomes.append(tree)

    check()
    assert len(outcomes) > MANY.max_examples / 5


@pytest.mark.filterwarnings("ignore::lemmacheck.evaluate.PrecisionWarning")
def test_a_formula_gives_the_nearest_float_or_nan():
    outcomes = []

    @MANY
    @given(trees(), numbers, numbers)
    def check(tree, x, y):
        value = reference(tree, {"x": x, "y": y})
        if value is not None:
            found = Formula("f", ["x", "y"], tree)(x, y)
            assert found == pytest.approx(float(value), rel=0, abs=5e-324, nan_ok=True)
            outcomes.append(math.isnan(found))

    check()
    assert min(outcomes.count(True), outcomes.count(False)) > MANY.max_examples / 20
