"""Reading Python's numbers exactly."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from flint import fmpq

from lemmacheck import language
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.balls import rational
from lemmacheck.kernel.tree import Expr, Number, expression

# Beyond this, a number stays a power, since writing out its digits could take all the memory.
LARGEST_EXPONENT = 5000

Exact = fmpq | Expr


def read_number(value: Any, name: str) -> Exact | None:
    """Return the number that `value` stands for, or None for NaN and infinity.

    A float stands for the decimal that it prints as, so 0.1 is 1/10, as it is in a claim.
    """
    if isinstance(value, float):
        return _decimal(Decimal(float.__repr__(value)))
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return _decimal(value)
    if isinstance(value, str):
        tree = language.parse_expression(value)
        return rational(tree.value) if isinstance(tree, Number) else tree
    if isinstance(value, fmpq | Expr):
        return value
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        # mpmath marks NaN and infinity by a zero mantissa with an exponent.
        return None if exponent and not mantissa else _scaled((-1) ** negative * int(mantissa), 2, exponent)
    if isinstance(value, Real):
        return _decimal(Decimal(str(value)))
    raise LemmacheckError(f'`{name}` must be a real number, or text such as "1/3", not {value!r}.')


def as_tree(value: Exact) -> Expr:
    return Number(Fraction(int(value.p), int(value.q))) if isinstance(value, fmpq) else value


def _decimal(value: Decimal) -> Exact | None:
    if not value.is_finite():
        return None
    if abs(value.adjusted()) <= LARGEST_EXPONENT:
        return fmpq(*value.as_integer_ratio())
    sign, digits, exponent = value.as_tuple()
    return _scaled(int(Decimal((sign, digits, 0))), 10, int(exponent))


def _scaled(mantissa: int, base: int, exponent: int) -> Exact:
    if abs(exponent) * math.log10(base) > LARGEST_EXPONENT:
        return mantissa * expression(base) ** exponent
    return mantissa * fmpq(base) ** int(exponent)
