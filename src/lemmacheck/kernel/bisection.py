"""Proof by covering the variables' ranges with boxes, on each of which an enclosure shows the sign."""

import itertools
import math
from collections.abc import Iterator
from functools import cache

from flint import arb, ctx, fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.calculus import derivative, smoothness
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions.algebraic import power_ball
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.numeric import Balls, signs_of
from lemmacheck.kernel.spans import End, Span, apply_span, closed, span_of
from lemmacheck.kernel.terms import Atom, Exponent, Term, variable

BITS = 128
DEEPEST = 48
Box = dict[str, Span]


def cover(goal: Goal, order: int) -> Iterator[None]:
    """Yield once for each box, so that a search can give up. The goal is proved if this runs to its end."""
    if order < 0:
        # Taylor's formula would have no remainder.
        raise Rejected("an order is negative")
    names = sorted(frozenset().union(*(term.variables for term in goal.terms)))
    taylor = _Taylor(goal.term, order)
    start = {name: goal.context.span(variable(name)) for name in names}
    stack = [(start, 0)]
    while stack:
        box, depth = stack.pop()
        box = {name: span.integers() if name in goal.context.integers else span for name, span in box.items()}
        with ctx.workprec(BITS):
            settled = any(span.empty for span in box.values()) or _settled(goal, box, taylor)
        yield
        if settled:
            continue
        wide = [name for name in names if box[name].low[:2] != box[name].high[:2]]
        if not wide or depth >= DEEPEST * len(wide):
            raise Rejected("an enclosure does not show the sign")
        name = wide[depth % len(wide)]
        low, high = box[name]
        middle = _middle(low, high)
        for half in (Span(End(0, middle, True), high), Span(low, closed(middle))):
            stack.append(({**box, name: half}, depth + 1))


def _middle(low: End, high: End) -> fmpq:
    if low.sign < 0 < high.sign:
        return fmpq(0)
    if high.sign <= 0:
        return -_middle(-high, -low)
    if high.infinite:
        return fmpq(min(low.value**2, low.value * 2**64).floor() + 2)
    size = int(high.value.floor()).bit_length()
    if high.value > 16 * (low.value + 1):
        return fmpq(2) ** ((size + int(low.value.floor()).bit_length()) // 2)
    return (low.value + high.value) / 2


def _settled(goal: Goal, box: Box, taylor: "_Taylor") -> bool:
    if all(span.bounded for span in box.values()):
        balls = Balls({name: span.ball for name, span in box.items()})
        if signs.within(signs_of(value := balls.of(goal.term)), goal.allowed):
            return True
        if any(not signs_of(balls.of(term)) & allowed for term, allowed in goal.context.hypotheses):
            return True
        if value.is_finite() and (sharper := taylor.enclose(balls)).is_finite():
            return signs.within(signs_of(sharper), goal.allowed) or _settled_by_spans(
                goal, box, edge_only=True
            )
    return _settled_by_spans(goal, box, edge_only=False)


def _settled_by_spans(goal: Goal, box: Box, *, edge_only: bool) -> bool:
    # Balls are symmetric, and so too wide for a box that touches 0 or spans orders of magnitude.
    if edge_only and all(
        abs(high.value - low.value) * 2 < abs(high.value + low.value) for low, high in box.values()
    ):
        return False

    @cache
    def of_power(atom: Atom, exponent: Exponent) -> Span:
        if exponent != 1:
            return of_power(atom, 1).power(exponent)
        inner = [span_of(argument, of_power) for argument in atom.arguments]
        return box[atom.name] if atom.function == "var" else apply_span(atom.function, inner)

    return signs.within(span_of(goal.term, of_power).signs, goal.allowed) or any(
        not span_of(term, of_power).signs & allowed for term, allowed in goal.context.hypotheses
    )


class _Taylor:
    """Taylor's theorem about a box's centre, with the last derivatives enclosed on the whole box."""

    def __init__(self, term: Term, order: int) -> None:
        # A box may reach beyond the hypotheses, so the derivatives must not lean on them.
        anywhere = context_of((), frozenset())
        self.order, self.names = order, sorted(term.variables)
        self.derivatives: dict[tuple[str, ...], Term] = {(): term}
        try:
            self.smooth = list(
                dict.fromkeys(c for name in self.names for c in smoothness(term, name, anywhere))
            )
            for count in range(1, order + 1):
                for path in itertools.combinations_with_replacement(self.names, count):
                    self.derivatives[path] = derivative(self.derivatives[path[:-1]], path[-1], anywhere)
        except Rejected:
            self.order = 0

    def enclose(self, box: Balls) -> arb:
        if not self.order or not all(
            signs.within(signs_of(box.of(term)), wanted) for term, wanted in self.smooth
        ):
            return arb.nan()
        centre = Balls({name: ball.mid() for name, ball in box.point.items()})
        result = arb(0)
        for path, term in self.derivatives.items():
            summand = (box if len(path) == self.order else centre).of(term)
            for name in dict.fromkeys(path):
                count = path.count(name)
                reach = power_ball(box.point[name].rad(), arb(count)) / math.factorial(count)
                summand *= reach.union(-reach if count % 2 else arb(0))
            result += summand
        return result
