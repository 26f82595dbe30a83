"""Rules that move one variable to the ends of its range, and so remove it.

Fix a point of the goal's context at which its term f is defined, and hold the other variables still. Each rule
works with g = f*scale, turned so that g should be positive, nonnegative or zero. g is proved analytic strictly
between the ends. A function that can be analytic in an argument is continuous in it wherever it is defined, so
g is also continuous at the point itself and at any end where it is defined.
"""

from typing import NamedTuple

from lemmacheck.kernel import signs
from lemmacheck.kernel.calculus import definedness, derivative, smoothness
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.goals import Goal, in_turn, require_sign
from lemmacheck.kernel.limits import at_end
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.region import Constraint, section
from lemmacheck.kernel.rules import without
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import Term, variable

HIGHEST_ORDER = 16


class Anchor(NamedTuple):
    """An end of the variable's range: a term, or None for infinity. g is evaluated there, or its limit is."""

    value: Term | None
    by_limit: bool


def turned(goal: Goal, divisor: Term) -> tuple[Term, Signs]:
    """g, and the signs that it should have."""
    if goal.allowed in (0, signs.NONZERO, signs.ANY):
        raise Rejected("the goal is not a comparison")
    goal.require_defined(divisor)
    require_sign(goal.context, divisor, POSITIVE)
    term = quotient(goal.term, divisor)
    return (-term, signs.opposite(goal.allowed)) if goal.allowed & NEGATIVE else (term, goal.allowed)


class Line:
    """The goal along one variable. `anchors` maps the inward direction, 1 or -1, to an end."""

    def __init__(self, goal: Goal, name: str, divisor: Term, anchors: dict[int, Anchor]) -> None:
        context, self.name, self.anchors, self.outer = goal.context, name, anchors, goal.context
        self.term, self.allowed = turned(goal, divisor)
        self.base = without(context, name)
        bounds, inside = section(name, context.hypotheses, context), []
        for inward, own in ((1, bounds.lower), (-1, bounds.upper)):
            # On a side without an anchor, the path from the anchor to the point keeps within every bound.
            values = [anchors[inward].value] if inward in anchors else [bound.value for bound in own]
            for value in (value for value in values if value is not None):
                if name in value.variables:
                    raise Rejected("an end depends on the variable")
                inside.append(Constraint((variable(name) - value) * inward, POSITIVE))
                if inward in anchors:
                    goal.require_defined(value)
                    require_sign(
                        context, inside[-1].term, POSITIVE if anchors[inward].by_limit else NONNEGATIVE
                    )
        self.smooth, self.inside = self.analytic(self.term, self.base.assuming(*inside))

    def analytic(self, term: Term, context: Context) -> tuple[list[Goal], Context]:
        # A part that must not vanish keeps the sign that it has at the point, and later steps can use that.
        needed = (
            Constraint(part, allowed & self.outer.sign(part) or allowed)
            for part, allowed in smoothness(term, self.name, context)
        )
        return in_turn(context, needed)

    def require_off_anchors(self) -> None:
        for inward, (value, _) in self.anchors.items():
            if value is not None:
                require_sign(self.outer, (variable(self.name) - value) * inward, POSITIVE)

    def slope(self, term: Term) -> Term:
        return derivative(term, self.name, self.inside)

    def at_anchors(self, term: Term, allowed: Signs) -> list[Goal]:
        """Goals that give the term, or its limit, one of the allowed signs at each anchor."""
        goals = []
        for inward, (value, by_limit) in self.anchors.items():
            if value is None or by_limit:
                limit, finite = at_end(term, self.name, value, inward, self.base)
                if not finite and allowed == ZERO:
                    raise Rejected("the limit is not finite")
                # A term that is positive all the way to the end serves as well as one with a positive limit.
                goals.append(Goal.of(self.base, limit, allowed if finite else POSITIVE))
            else:
                needed, context = in_turn(self.base, definedness(term, self.name, value, self.base))
                there = rebuild(term, context, {variable(self.name).atoms[0]: value})
                goals += [*needed, Goal.of(context, there, allowed)]
        return goals


def monotone(
    goal: Goal, *, name: str, divisor: Term, anchor: Anchor, inward: int, strictly: bool
) -> list[Goal]:
    """By the mean value theorem, g keeps its sign at an end if it does not fall on the way from there.

    If it rises strictly and the point is not the end itself, a weak sign at the end gives a strict one.
    """
    if inward not in (1, -1):
        raise Rejected("a direction is not 1 or -1")
    line = Line(goal, name, divisor, {inward: anchor})
    rise, start = line.allowed | ZERO, line.allowed
    if strictly and line.allowed == POSITIVE:
        line.require_off_anchors()
        rise, start = POSITIVE, NONNEGATIVE
    return [
        *line.smooth,
        *line.at_anchors(line.term, start),
        Goal.of(line.inside, line.slope(line.term) * inward, rise),
    ]


def taylor(goal: Goal, *, name: str, divisor: Term, anchor: Anchor, inward: int, order: int) -> list[Goal]:
    """By Taylor's theorem, g is positive off an end if its derivative of some order is, and those below that
    order are nonnegative at the end itself. All are taken in the inward direction.
    """
    if inward not in (1, -1) or not 0 < order <= HIGHEST_ORDER or anchor.by_limit or anchor.value is None:
        raise Rejected("Taylor's theorem needs an end, a direction and an order")
    line = Line(goal, name, divisor, {inward: anchor})
    if line.allowed == ZERO:
        raise Rejected("the goal is not an inequality")
    if line.allowed == POSITIVE:
        line.require_off_anchors()
    goals, context, term = [*line.smooth], line.inside, line.term
    for _ in range(order):
        goals += line.at_anchors(term, NONNEGATIVE)
        term = line.slope(term) * inward
        smooth, context = line.analytic(term, context)
        goals += smooth
    return [*goals, Goal.of(context, term, POSITIVE)]


def _between(goal: Goal, name: str, divisor: Term, low: Anchor, high: Anchor) -> Line:
    line = Line(goal, name, divisor, {1: low, -1: high})
    if line.allowed == ZERO:
        raise Rejected("the goal is not an inequality")
    return line


def peak(
    goal: Goal, *, name: str, divisor: Term, low: Anchor, high: Anchor, term: Term, strictly: bool
) -> list[Goal]:
    """If g'/term does not rise, for a positive term, then g rises and then falls, and is least at an end.

    If it falls strictly, g is constant on no interval, and is larger inside than at the lesser end.
    """
    line = _between(goal, name, divisor, low, high)
    fall, start = NONPOSITIVE, line.allowed
    if strictly:
        line.require_off_anchors()
        fall, start = NEGATIVE, NONNEGATIVE
    Goal.of(line.inside, line.term, line.allowed).require_defined(term)
    require_sign(line.inside, term, POSITIVE)
    ratio = quotient(line.slope(line.term), term)
    smooth, context = line.analytic(ratio, line.inside)
    return [
        *line.smooth,
        *line.at_anchors(line.term, start),
        *smooth,
        Goal.of(context, line.slope(ratio), fall),
    ]


def stationary(goal: Goal, *, name: str, divisor: Term, low: Anchor, high: Anchor) -> list[Goal]:
    """If g has the wrong sign somewhere and the right one at both ends, it has it at a minimum, where g' = 0."""
    line = _between(goal, name, divisor, low, high)
    context = line.inside.assuming(Constraint(line.slope(line.term), ZERO))
    return [
        *line.smooth,
        *line.at_anchors(line.term, line.allowed),
        Goal.of(context, line.term, line.allowed),
    ]
