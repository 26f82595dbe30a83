"""Guessing a closed form for a number that is known to about twelve digits. Only a proof makes it count."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import fmpz_mat

from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.tree import Call, Expr, Number, call

ACCURACY = 2e-11
# A guess must have fewer digits of freedom than the number has: this bounds the product of its integers.
MOST_COMPLEXITY = 3e7
MOST_GUESSES = 2
PI, E = call("pi"), call("e")


def closed_forms(estimate: Fraction) -> tuple[Expr, ...]:
    """The simplest guesses: a fraction, or p + q*K for a familiar K, or the inverse or root of that."""
    if abs(estimate) < 1e-20:
        return (Number(Fraction(0)),)
    fraction = estimate.limit_denominator(max(1, int(3e4 / math.sqrt(abs(estimate)))))
    if abs(fraction - estimate) <= ACCURACY * abs(estimate):
        return (Number(fraction),)
    if not 1e-6 < abs(estimate) < 1e6:
        return ()
    guesses = sorted(_guesses(float(estimate)), key=lambda guess: guess[0])
    return tuple(expr for complexity, expr in guesses[:MOST_GUESSES] if complexity <= 2 * guesses[0][0])


def _units() -> Iterator[tuple[int, Expr]]:
    """Familiar irrational numbers, each with a measure of how far-fetched it is."""
    yield from ((n, call("sqrt", n)) for n in range(2, 51) if all(n % (k * k) for k in range(2, 8)))
    named = [PI, E, call("log", 2), call("log", 3), PI**2, call("sqrt", E), E**2, call("sqrt", PI)]
    named += [call("sqrt", 2 * PI), call("sin", 1), call("cos", 1)]
    for rank, unit in enumerate(named, 2):
        yield from ((rank, unit), (rank + 1, 1 / unit))
    yield from ((n + 10, call("exp", Fraction(sign, n))) for n in range(3, 25) for sign in (1, -1))


def _guesses(value: float) -> Iterator[tuple[float, Expr]]:
    def root(expr: Expr) -> Expr:
        return call("sqrt", expr) if value > 0 else -call("sqrt", expr)

    shapes: list[tuple[int, float, Callable[[Expr], Expr]]] = [
        (1, value, lambda expr: expr),
        (20, 1 / value, _inverse),
        (20, value**2, root),
        (40, value**-2, lambda expr: root(_inverse(expr))),
    ]
    for rank, unit in _units():
        size = float(enclose(unit, {}))
        for cost, target, shape in shapes:
            scale = 1e11 / abs(target)
            rows = [[1, 0, 0, round(target * scale)], [0, 1, 0, round(scale)], [0, 0, 1, round(size * scale)]]
            a, b, c, _ = map(int, fmpz_mat(rows).lll().tolist()[0])
            complexity = cost * rank * abs(a) * (abs(b) + 1) * abs(c)
            if 0 < complexity < MOST_COMPLEXITY and abs(a * target + b + c * size) < ACCURACY * abs(
                a * target
            ):
                yield complexity, shape(_combination(-b * a // abs(a), -c * a // abs(a), unit, abs(a)))


def _inverse(expr: Expr) -> Expr:
    if isinstance(expr, Call) and expr.function == "div":
        return expr.arguments[1] / expr.arguments[0]
    return 1 / expr


def _combination(whole: int, times: int, unit: Expr, divisor: int) -> Expr:
    """(whole + times*unit)/divisor, as a person would write it."""
    term = unit
    if isinstance(unit, Call) and unit.function == "div":
        term = abs(times) / unit.arguments[1]
    elif abs(times) != 1:
        term = abs(times) * unit
    if times < 0:
        total = whole - term if whole else -term
    else:
        total = whole + term if whole > 0 else term - -whole if whole else term
    return total if divisor == 1 else total / divisor
