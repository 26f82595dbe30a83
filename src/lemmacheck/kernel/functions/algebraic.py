"""Arithmetic, constants and the piecewise functions."""

import math
from functools import reduce

from flint import arb, fmpq

from lemmacheck.kernel.functions.record import (
    HALF,
    NAN,
    Fact,
    Function,
    exp,
    floor,
    unequal,
    whole,
    x,
    y,
)
from lemmacheck.kernel.tree import TRUE, all_of, any_of, call


def power_ball(base: arb, exponent: arb) -> arb:
    if base > 0:
        return base**exponent
    if exponent.is_zero():
        return arb(1)
    if base.is_zero():
        return base if exponent > 0 else NAN
    if not exponent.is_integer():
        return NAN
    if base < 0:
        size = (-base) ** exponent
        return size if (exponent * fmpq(1, 2)).is_integer() else -size
    # Arb's own power is NaN on a ball around zero.
    return arb(0, base.abs_upper() ** exponent) if exponent > 0 else NAN


FUNCTIONS = [
    Function("add", None, lambda *parts: sum(parts, arb(0))),
    Function("mul", None, lambda *parts: math.prod(parts, start=arb(1))),
    Function("neg", 1, arb.__neg__),
    Function("div", 2, arb.__truediv__, domain=unequal(y, 0)),
    Function("pi", 0, arb.pi),
    Function("e", 0, arb.const_e, rewrites=[(TRUE, exp(1))]),
    Function(
        "pow",
        2,
        power_ball,
        domain=any_of(x > 0, all_of(x >= 0, y >= 0), all_of(whole(y), any_of(y >= 0, unequal(x, 0)))),
        signs=[(x >= 0, ">="), (whole(y / 2), ">="), (unequal(x, 0), "!=")],
        continuous=False,
    ),
    Function("sqrt", 1, arb.sqrt, domain=x >= 0, rewrites=[(TRUE, x**HALF)]),
    Function(
        "abs",
        1,
        abs,
        rewrites=[(x >= 0, x), (x <= 0, -x)],
        reflection=call("abs", -x),
        extent=(0, None),
        signs=[(unequal(x, 0), ">")],
    ),
    Function(
        "min",
        None,
        lambda *parts: reduce(arb.min, parts),
        rewrites=[(x <= y, x), (y <= x, y)],
        signs=[(all_of(x > 0, y > 0), ">"), (all_of(x >= 0, y >= 0), ">=")],
    ),
    Function(
        "max",
        None,
        lambda *parts: reduce(arb.max, parts),
        rewrites=[(x >= y, x), (y >= x, y)],
        signs=[(any_of(x > 0, y > 0), ">"), (any_of(x >= 0, y >= 0), ">=")],
    ),
    Function(
        "floor",
        1,
        arb.floor,
        continuous=False,
        signs=[(x >= 1, ">"), (x >= 0, ">="), (x < 0, "<")],
        facts=[
            Fact("floor from above", TRUE, floor(x) <= x, "The floor is the greatest integer not above x."),
            Fact("floor from below", TRUE, floor(x) > x - 1, "The next integer is above x."),
        ],
    ),
    Function("ceil", 1, arb.ceil, rewrites=[(TRUE, -floor(-x))]),
]
