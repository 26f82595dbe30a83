"""Turning an enclosure into a float or an mpmath number. None means that it is still too wide."""

import math
import sys
from typing import Any

from flint import arb, ctx, fmpq

from lemmacheck.kernel.balls import Value

# A value that lies exactly between two floats straddles them at every precision.
TIE_BITS = 300


def to_float(value: Value) -> float | None:
    if isinstance(value, fmpq):
        return _quotient(int(value.p), int(value.q))
    with ctx.workprec(TIE_BITS):
        lower, upper = _nearest(value.lower()), _nearest(value.upper())
    if lower == upper:
        return upper
    return _nearest(value.mid()) if value.rel_accuracy_bits() > TIE_BITS else None


def to_mpmath(value: Value, bits: int) -> Any:
    import mpmath

    with mpmath.workprec(bits):
        if isinstance(value, fmpq):
            return mpmath.fdiv(int(value.p), int(value.q))
        if value.is_finite() and value.rel_accuracy_bits() > bits + 8:
            return mpmath.mpf(tuple(map(int, value.mid().man_exp())))
    return None


def _nearest(exact: arb) -> float:
    rounded = float(exact)
    if abs(rounded) > sys.float_info.min or exact.is_zero():
        return rounded
    # Arb rounds twice on the way to a subnormal number.
    mantissa, exponent = map(int, exact.man_exp())
    if mantissa.bit_length() + exponent < -1080:
        return math.copysign(0.0, mantissa)
    return mantissa / (1 << -exponent)


def _quotient(top: int, bottom: int) -> float:
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf
