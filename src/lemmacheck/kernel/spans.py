"""Intervals with exact ends, which may be open or infinite. Arb's balls serve only narrow, finite ranges."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpz

from lemmacheck.kernel import signs
from lemmacheck.kernel.balls import apply_ball, enclose, rational
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.terms import Atom, Exponent, Term
from lemmacheck.kernel.tree import Operand, expression

BITS = 96
# Ends beyond 2^RANGE_BITS, or closer to 0 than its inverse, are rounded outward to keep them small.
RANGE_BITS = 4000
HUGE = fmpq(2) ** RANGE_BITS


class End(NamedTuple):
    """`infinite` is -1, 0 or 1, so ends sort by position. An open end is never attained."""

    infinite: int
    value: fmpq
    open: bool

    def __neg__(self) -> End:
        return End(-self.infinite, -self.value, self.open)

    @property
    def sign(self) -> int:
        return self.infinite or (0 if not self.value else 1 if self.value.p > 0 else -1)


BELOW_ALL, ABOVE_ALL = End(-1, fmpq(0), True), End(1, fmpq(0), True)
CLOSED_ZERO = End(0, fmpq(0), False)


def closed(value: fmpq | fmpz | int) -> End:
    return End(0, fmpq(value), False)


def _upper_order(end: End) -> tuple[int, fmpq, bool]:
    return end.infinite, end.value, not end.open


def _times(a: End, b: End) -> End:
    if not (a.infinite or b.infinite):
        value = a.value * b.value
        attained = not (a.open or b.open) or (not value and CLOSED_ZERO in (a, b))
        return End(0, value, not attained)
    return End(a.sign * b.sign, fmpq(0), CLOSED_ZERO not in (a, b))


def _plus(a: End, b: End) -> End:
    return a if a.infinite else b if b.infinite else End(0, a.value + b.value, a.open or b.open)


def _below(ball: arb) -> End:
    """An end that is at most every point of the ball."""
    if not ball.is_finite():
        return BELOW_ALL
    mantissa, exponent = ball.lower().man_exp()
    size = exponent + mantissa.bit_length()
    if size > RANGE_BITS:
        return closed(HUGE) if mantissa > 0 else BELOW_ALL
    if size < -RANGE_BITS:
        return End(0, fmpq(0) if mantissa > 0 else -1 / HUGE, True)
    return closed(mantissa * fmpq(2) ** int(exponent))


class Span(NamedTuple):
    low: End
    high: End

    @staticmethod
    def point(value: fmpq | int) -> Span:
        return Span(closed(value), closed(value))

    @staticmethod
    def around(ball: arb) -> Span:
        return Span(_below(ball), -_below(-ball))

    @property
    def bounded(self) -> bool:
        return not (self.low.infinite or self.high.infinite)

    @property
    def empty(self) -> bool:
        low, high = self.low[:2], self.high[:2]
        return low > high or (low == high and (self.low.open or self.high.open))

    @property
    def ball(self) -> arb:
        return arb(self.low.value).union(arb(self.high.value)) if self.bounded else arb.nan()

    @property
    def signs(self) -> signs.Signs:
        low, high = self.low.sign, self.high.sign
        zero = (low < 0 or (low == 0 and not self.low.open)) and (
            high > 0 or (high == 0 and not self.high.open)
        )
        return (low < 0) * signs.NEGATIVE | zero * signs.ZERO | (high > 0) * signs.POSITIVE

    def negated(self) -> Span:
        return Span(-self.high, -self.low)

    def plus(self, other: Span) -> Span:
        return Span(_plus(self.low, other.low), _plus(self.high, other.high))

    def times(self, other: Span) -> Span:
        if self.low.sign >= 0 and other.low.sign >= 0:
            return Span(_times(self.low, other.low), _times(self.high, other.high))
        corners = [_times(a, b) for a in self for b in other]
        return Span(min(corners), max(corners, key=_upper_order))

    def meet(self, other: Span) -> Span:
        return Span(max(self.low, other.low), min(self.high, other.high, key=_upper_order))

    def join(self, other: Span) -> Span:
        return Span(min(self.low, other.low), max(self.high, other.high, key=_upper_order))

    def integers(self) -> Span:
        """Shrink to the integers inside."""

        def up(end: End) -> End:
            return end if end.infinite else closed(end.value.floor() + 1 if end.open else end.value.ceil())

        return Span(up(self.low), -up(-self.high))

    def power(self, exponent: Exponent) -> Span:
        """The values of the power where it is defined."""
        if exponent == 1:
            return self
        above = self.meet(of_signs(signs.NONNEGATIVE if exponent > 0 else signs.POSITIVE))
        below = self.meet(of_signs(signs.NEGATIVE))
        parts = [] if above.empty else [above._positive_power(exponent)]
        if exponent.denominator == 1 and not below.empty:
            mirrored = below.negated()._positive_power(exponent)
            parts.append(mirrored.negated() if exponent % 2 else mirrored)
        return parts[0].join(parts[-1]) if parts else LINE

    def _positive_power(self, exponent: Exponent) -> Span:
        def at(end: End) -> Span:
            if end.infinite or not end.value:
                limit = ABOVE_ALL if bool(end.infinite) == (exponent > 0) else End(0, fmpq(0), end.open)
                return Span(limit, limit)
            if exponent.denominator == 1 and abs(exponent) * end.value.height_bits() < 4 * BITS:
                return Span.point(end.value ** int(exponent))
            return Span.around(arb(end.value) ** arb(rational(exponent))).meet(of_signs(signs.POSITIVE))

        first, last = self if exponent > 0 else self[::-1]
        return Span(_opened(at(first), first.open).low, _opened(at(last), last.open).high)


def _opened(span: Span, really: bool) -> Span:
    """A strictly monotone function does not attain its value at an open end."""
    return Span(*(End(end.infinite, end.value, True) for end in span)) if really else span


LINE = Span(BELOW_ALL, ABOVE_ALL)


@cache
def of_signs(possible: signs.Signs) -> Span:
    zero = End(0, fmpq(0), not possible & signs.ZERO)
    return Span(
        BELOW_ALL if possible & signs.NEGATIVE else zero, ABOVE_ALL if possible & signs.POSITIVE else zero
    )


@cache
def _between(low: Operand | None, high: Operand | None) -> Span:
    with ctx.workprec(BITS):
        ends = [LINE if end is None else Span.around(enclose(expression(end), {})) for end in (low, high)]
    return Span(ends[0].low, ends[1].high)


def span_of(term: Term, of_power: Callable[[Atom, Exponent], Span]) -> Span:
    """The term's values where it is defined, given those of the powers in it."""
    result = Span.point(0)
    for monomial, coefficient in term.items:
        summand = reduce(Span.times, [of_power(*power) for power in monomial] or [Span.point(1)])
        low, high = summand if coefficient > 0 else summand[::-1]
        scale = closed(coefficient)
        result = result.plus(Span(_times(low, scale), _times(high, scale)))
        if result == LINE:
            break
    return result


def apply_span(function: str, arguments: list[Span]) -> Span:
    """The function's values where it is defined, given those of its arguments."""
    match function, arguments:
        case "group", [inside]:
            return inside
        case "abs", [inside]:
            return inside.join(inside.negated()).meet(_size_at_least(inside))
        case "max", [left, right]:
            return Span(max(left.low, right.low), left.join(right).high)
        case "min", [left, right]:
            return apply_span("max", [left.negated(), right.negated()]).negated()
        case "floor", [inside]:
            return inside.plus(Span(End(0, fmpq(-1), True), closed(0))).integers()
    record = FUNCTIONS[function]
    extent = _between(*record.extent)

    def at(end: End) -> Span:
        if end.infinite:
            return _opened(extent, True)
        # An open end outside the domain, where the ball is NaN, does not keep the argument off the domain's edge.
        value = apply_ball(function, [arb(end.value)])
        return _opened(Span.around(value).meet(extent), end.open and value.is_finite())

    if record.trend:
        first, last = arguments[0].meet(_between(*record.ends))[:: record.trend]
        return Span(at(first).low, at(last).high)
    return Span.around(apply_ball(function, [argument.ball for argument in arguments])).meet(extent)


def _size_at_least(span: Span) -> Span:
    return Span(max(span.low, -span.high, closed(0)), ABOVE_ALL)
