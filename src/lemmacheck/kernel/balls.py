"""Arb enclosures of trees. A finite ball proves that the tree is defined; NaN proves nothing."""

import math
from collections.abc import Mapping
from fractions import Fraction

from flint import arb, fmpq

from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.functions.record import NAN
from lemmacheck.kernel.tree import Call, Expr, Number, Variable

Value = arb | fmpq
LARGEST_EXACT_BITS = 20_000


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def enclose(expr: Expr, point: Mapping[str, Value]) -> arb:
    """Enclose the tree's value at Arb's current precision (set it with `flint.ctx.workprec`)."""
    return arb(evaluate(expr, point))


def evaluate(expr: Expr, point: Mapping[str, Value]) -> Value:
    """Like `enclose`, but rational arithmetic stays exact, so that `sqrt(1 - 3*x)` at 1/3 has a value."""
    if isinstance(expr, Variable):
        return point[expr.name]
    if isinstance(expr, Number):
        return rational(expr.value)
    assert isinstance(expr, Call)
    values = [evaluate(argument, point) for argument in expr.arguments]
    rationals = [value for value in values if isinstance(value, fmpq)]
    if len(rationals) == len(values) and (exact := _exactly(expr.function, rationals)) is not None:
        return exact
    return apply_ball(expr.function, [arb(value) for value in values])


def apply_ball(function: str, balls: list[arb]) -> arb:
    if not all(ball.is_finite() for ball in balls):
        return NAN
    result = FUNCTIONS[function].ball(*balls)
    return result if result.is_finite() else NAN


def _exactly(function: str, values: list[fmpq]) -> fmpq | None:
    match function, values:
        case "add", _:
            return sum(values, fmpq(0))
        case "mul", _:
            return math.prod(values, start=fmpq(1))
        case "neg", [value]:
            return -value
        case "div", [top, bottom] if bottom != 0:
            return top / bottom
        case "pow", [base, exponent] if base != 0 and exponent.q == 1:
            return base ** int(exponent) if base.height_bits() * abs(exponent) < LARGEST_EXACT_BITS else None
        case "abs", [value]:
            return abs(value)
        case "min", _:
            return min(values)
        case "max", _:
            return max(values)
        case "floor", [value]:
            return fmpq(value.floor())
        case "ceil", [value]:
            return fmpq(value.ceil())
    return None
