"""Rules for integrals.

An integral has a value if its integrand has one at every point strictly between the ends, is integrable on
each closed interval there, and the integrals over such intervals converge at each end by itself. Exchanging
the ends changes the sign, and equal ends give 0.
"""

from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import PARAMETER, Approach
from lemmacheck.kernel.analysis.intervals import Interval, continuity, differentiated, exists, known, scalar
from lemmacheck.kernel.analysis.quadrature import enclose_integral
from lemmacheck.kernel.beyond.ranges import whole_ends
from lemmacheck.kernel.beyond.statements import (
    claiming,
    has_value,
    range_of,
    relation_of,
    require,
    same,
    within,
)
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.goals import require_sign
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.points import value
from lemmacheck.kernel.signs import POSITIVE
from lemmacheck.kernel.terms import Term, to_tree
from lemmacheck.kernel.tree import Expr, Relation, Statement, all_of, call, relation, variable_names

WEAK = ("=", "<=", ">=")


def _integral(statement: Statement, *comparisons: str) -> tuple[Relation, Interval]:
    goal = relation_of(statement, *comparisons)
    return goal, Interval(statement, goal.left, "integral")


def _existence(statement: Statement) -> Interval:
    goal, interval = _integral(statement, "=")
    require(goal.left == goal.right)
    return interval


def increase(interval: Interval, function: Template) -> Expr:
    """The value at the upper end less that at the lower, for a function that is continuous where it is defined.

    A limit stands in for a missing value. It says nothing of an empty interval, which is then ruled out.
    """
    context, values = known(interval.statement), {}
    for inward, end in interval.ends.items():
        with suppress(Rejected):
            if not forms.infinite(end) and context.holds(exists(function(end))):
                values[inward] = function(end)
                continue
        if not any(map(forms.infinite, interval.ends.values())):
            require_sign(context, convert(scalar(interval.high - interval.low), context), POSITIVE)
        approach = interval.near(inward)
        limit, finite = approach.limit(approach.term(function(interval.here)))
        require(finite, "the integral diverges")
        values[inward] = to_tree(limit)
    return values[-1] - values[1]


@rule("integrate to {antiderivative}")
def fundamental(statement: Statement, *, antiderivative: Template) -> list[Statement]:
    """An integrand that equals F' is continuous, and integrates to the increase of F. Integrals keep order."""
    goal, interval = _integral(statement, *WEAK)
    here, inside = interval.here, interval.inside
    smooth, function, slope = differentiated(antiderivative(here), here.name, inside)
    return [
        interval.ordered(),
        claiming(inside, smooth),
        claiming(inside, Relation(interval.body(here), goal.comparison, slope.body)),
        claiming(statement, Relation(increase(interval, function), goal.comparison, goal.right)),
        *([] if goal.comparison == "=" else [claiming(statement, has_value(goal.left))]),
    ]


@rule("integrate to {antiderivative}")
def fundamental_inside(
    statement: Statement, *, antiderivative: Template, low: Expr, high: Expr
) -> list[Statement]:
    """If the integrand is F' on an open interval that holds both ends, their order does not matter."""
    goal = relation_of(statement, "=")
    found = range_of(goal.left, "integral")
    interval = Interval(statement, found.between(low, high), "integral")
    here, inside = interval.here, interval.inside
    smooth, _, slope = differentiated(antiderivative(here), here.name, inside)
    enclosed = [part for end in (found.low, found.high) for part in within(end, low, high, strictly=True)]
    value = Relation(antiderivative(found.high) - antiderivative(found.low), "=", goal.right)
    return [
        claiming(statement, all_of(has_value(found.high - found.low), *enclosed, value)),
        claiming(inside, smooth),
        claiming(inside, Relation(interval.body(here), "=", slope.body)),
    ]


@rule("the range is empty")
def equal_ends(statement: Statement) -> list[Statement]:
    goal, interval = _integral(statement, "=")
    return [
        claiming(statement, all_of(Relation(interval.low, "=", interval.high), relation(goal.right, "=", 0)))
    ]


@rule("exchange the ends")
def exchanged_ends(statement: Statement) -> list[Statement]:
    goal = relation_of(statement, "=")
    integral = range_of(goal.left, "integral")
    return [claiming(statement, Relation(-integral.between(integral.high, integral.low), "=", goal.right))]


@rule("split the range at {place}")
def split_integral(statement: Statement, *, place: Expr) -> list[Statement]:
    """Each part leaves the place out, so the integrand must have a value there, unless the place is an end."""
    goal, interval = _integral(statement, "=")
    parts = [interval.range.between(interval.low, place), interval.range.between(place, interval.high)]
    finite = {inward: end for inward, end in interval.ends.items() if not forms.infinite(end)}
    return [
        claiming(
            statement, all_of(has_value(place), *((place - end) * way >= 0 for way, end in finite.items()))
        ),
        claiming(
            statement,
            has_value(interval.body(place)),
            *((place - end) * way > 0 for way, end in finite.items()),
        ),
        claiming(statement, Relation(parts[0] + parts[1], "=", goal.right)),
    ]


@rule("compare the integrand with that of {scale} times {other}")
def compare_integrals(
    statement: Statement, *, other: Expr, scale: Expr, shift: Expr, stretch: Expr
) -> list[Statement]:
    """Put shift + stretch*s for the variable. For a positive stretch this maps the other's range onto this one."""
    goal, interval = _integral(statement, *WEAK)
    second = Interval(statement, other, "integral")
    matching = []
    for inward, end in interval.ends.items():
        require(forms.infinite(end) == forms.infinite(second.ends[inward]))
        matching += [] if forms.infinite(end) else [Relation(end, "=", shift + stretch * second.ends[inward])]
    moved = interval.body(shift + stretch * second.here) * stretch
    return [
        claiming(statement, all_of(stretch > 0, has_value(shift), *matching)),
        second.ordered(),
        claiming(second.inside, Relation(moved, goal.comparison, scale * second.body(second.here))),
        claiming(statement, Relation(scale * other, goal.comparison, goal.right)),
        *([] if goal.comparison == "=" else [claiming(statement, has_value(goal.left))]),
    ]


def density_near(interval: Interval, inward: int) -> tuple[Approach, Term]:
    """The integrand near an end, after the substitution that sends that end to infinity."""
    approach, integrand = interval.near(inward), interval.body(interval.here)
    return approach, approach.term(
        integrand if forms.infinite(interval.ends[inward]) else integrand / PARAMETER**2
    )


@rule("the integrand is continuous, and small enough near the ends")
def integral_converges(statement: Statement) -> list[Statement]:
    """A continuous function is integrable away from the ends, and near them the comparison test applies."""
    interval = _existence(statement)
    for inward in interval.ends:
        approach, density = density_near(interval, inward)
        require(approach.summable(density), "the integral may diverge")
    integrand = interval.body(interval.here)
    regular = all_of(exists(integrand), *continuity(integrand, interval.here.name))
    return [interval.ordered(), claiming(interval.inside, regular)]


def _dominated(interval: Interval, low: Expr, high: Expr, majorant: Template) -> tuple[Statement, Expr]:
    """That a function bounds the integrand's size on part of the range, and that function's integral there."""
    integrand, bound = interval.body(interval.here), majorant(interval.here)
    premise = claiming(interval.between(low, high), all_of(integrand <= bound, integrand >= -bound))
    return premise, interval.range._replace(body=majorant).between(low, high)


@rule("the integrand is at most {majorant} in size")
def integral_dominated(statement: Statement, *, majorant: Template) -> list[Statement]:
    """Whatever can be written here is measurable, so an integrable bound is enough."""
    interval = _existence(statement)
    premise, integral = _dominated(interval, interval.low, interval.high, majorant)
    return [interval.ordered(), premise, claiming(statement, has_value(integral))]


@rule("integrate numerically, with rigorous error bounds")
def quadrature(
    statement: Statement, *, start: Expr, stop: Expr, majorants: list[Template], slack: Expr, bits: int
) -> list[Statement]:
    """Arb encloses the integral from start to stop. What is left at either end is at most `slack` in size."""
    lower, upper = statement.links
    require(isinstance(lower, Relation) and isinstance(upper, Relation))
    assert isinstance(lower, Relation) and isinstance(upper, Relation)
    require((lower.comparison, upper.comparison) == (">=", "<=") and same(lower.left, upper.left))
    interval = Interval(statement, lower.left, "integral")
    numbers = (interval.body(0), start, stop, slack, lower.right, upper.right)
    require(not any(variable_names(scalar(part)) for part in numbers) and 0 < bits <= 64)
    tails = [(low, high) for low, high in ((interval.low, start), (stop, interval.high)) if low != high]
    ball = enclose_integral(interval.body, start, stop, bits=bits)
    room = slack * len(tails)
    require(
        value(lower.right + room, {}) <= ball <= value(upper.right - room, {}), "the enclosure is too wide"
    )
    premises = [claiming(statement, all_of(*(has_value(part) for part in numbers[1:])))]
    for (low, high), majorant in zip(tails, majorants, strict=True):
        premise, integral = _dominated(interval, low, high, majorant)
        ordered = Interval(statement, call("integral", 0, interval.here, low, high), "integral").ordered()
        premises += [ordered, premise, claiming(statement, integral <= slack)]
    return premises


def integrals_beside(statement: Statement, term: Expr) -> tuple[Interval, Expr, Expr]:
    """A sum's range, extended by 1, and the two integrals that a monotone summand puts it between."""
    found = range_of(term, "sum")._replace(function="integral")
    longer = found.between(found.low, found.high if forms.infinite(found.high) else found.high + 1)
    return Interval(statement, longer, "integral"), longer, found.body(found.low) + found.tree


@rule("the summand of {term} is monotone, so compare it with its integral")
def integral_test(statement: Statement, *, term: Expr, falling: bool, low: Expr, high: Expr) -> Lemma:
    """A falling f has f(i) above its integral from i to i + 1, and below that from i - 1 to i.

    If its integral to infinity converges, f keeps one sign, and so the series converges too.
    """
    interval, longer, shorter = integrals_beside(statement, term)
    found, here = range_of(term, "sum"), interval.here
    summand, below, above = found.body(here), *((longer, shorter) if falling else (shorter, longer))
    smooth, _, slope = differentiated(summand, here.name, interval.inside)
    closed = interval.between(interval.low, interval.high, strictly=False)
    premises = [
        whole_ends(statement, found),
        Interval(statement, term, "sum").ordered(),
        claiming(closed, all_of(exists(summand), *continuity(summand, here.name))),
        claiming(interval.inside, all_of(smooth, slope.body <= 0 if falling else slope.body >= 0)),
        claiming(statement, below >= low),
        claiming(statement, above <= high),
    ]
    require(not forms.infinite(found.low), "the sum has no first term")
    return Lemma(premises, all_of(term >= low, term <= high))
