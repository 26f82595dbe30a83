"""The two sides of a refuted relation, written so that a reader can tell them apart."""

from collections.abc import Mapping

from flint import arb, fmpq

from lemmacheck.kernel.balls import evaluate, rational
from lemmacheck.kernel.points import value
from lemmacheck.kernel.tree import Expr, Number, Relation

LONGEST_EXACT_SIDE = 24


def side_values(relation: Relation, witness: Mapping[str, Expr]) -> tuple[str | None, str | None]:
    """Both sides at a witness: as short fractions, or else to as many digits as tell them apart."""
    sides = (relation.left, relation.right)
    exact = [_short_fraction(side, witness) for side in sides]
    for digits in (6, 12, 24, 48):
        balls = [value(side, witness, bits=64 + 16 * digits) for side in sides]
        left, right = (_decimal(ball, digits) for ball in balls)
        if left and right and left != right:
            break
    else:
        left, right = (_decimal(ball, 6) for ball in balls)
        difference = value(relation.left - relation.right, witness, bits=8192)
        if left and right and (difference > 0 or difference < 0):
            # The side that is not exact is written through the other one.
            size = _decimal(abs(difference), 3)
            if exact[0]:
                right = f"{exact[0]} {'-' if difference > 0 else '+'} {size}"
            else:
                left = f"{exact[1] or right} {'+' if difference > 0 else '-'} {size}"
    return exact[0] or left, exact[1] or right


def _short_fraction(side: Expr, witness: Mapping[str, Expr]) -> str | None:
    point = {
        name: rational(term.value) if isinstance(term, Number) else evaluate(term, {})
        for name, term in witness.items()
    }
    number = evaluate(side, point)
    if isinstance(number, fmpq) and number.height_bits() < 100 and len(str(number)) <= LONGEST_EXACT_SIDE:
        return str(number)
    return None


def _decimal(ball: arb, digits: int) -> str | None:
    if not ball.is_finite():
        return None
    if ball.contains(0):
        return "0" if ball.rad() < arb(2) ** -64 else None
    mantissa, mark, exponent = ball.str(digits, radius=False).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}{mark}{exponent}" if mantissa.strip("-0") else None
