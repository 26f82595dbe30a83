"""Bounds on integrals that have no closed form: by comparison, by scaling, and by quadrature."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import arb, ctx

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import JUMPING, Interval, known, scalar
from lemmacheck.kernel.analysis.quadrature import enclose_integral
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.beyond import integrals
from lemmacheck.kernel.beyond.statements import claiming, outer_forms, range_of, replaced, require
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, multiplied, quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import POSITIVE
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, to_tree
from lemmacheck.kernel.tree import (
    TRUE,
    Comparison,
    Expr,
    Number,
    Relation,
    Statement,
    all_of,
    call,
    expression,
    variable_names,
)
from lemmacheck.search.analysis.integral_test import integral_test
from lemmacheck.search.analysis.looks import looks_enough, looks_true, remembered
from lemmacheck.search.analysis.majorants import candidates, directions, from_claim
from lemmacheck.search.beyond.engine import Known, Search, tactic
from lemmacheck.search.beyond.general import abstracted, following, is_call, open_terms, wants_value
from lemmacheck.search.beyond.integrals import evaluated, order_of_ends, through
from lemmacheck.search.numbers import simplest_between
from lemmacheck.search.sampling import as_fraction, midpoint
from lemmacheck.search.solving import roots

# The accuracy of quadrature in the first round, and in later ones.
BITS = (14, 36)
# Powers of the distance to a finite end, and of 1/x at infinity, that may bound an integrand there.
NEAR_POWERS = (Fraction(0), Fraction(1, 2), Fraction(3, 4), Fraction(15, 16))
FAR_POWERS = (Fraction(8), Fraction(4), Fraction(2), Fraction(3, 2), Fraction(9, 8))
MOST_BOUNDS = 4


def _open_interval(goal: Statement, term: Expr, search: Search) -> Interval | None:
    """The integral's range, if it is in order, and its integrand is scalar."""
    statement = claiming(goal, TRUE)
    if not is_call(term, "integral") or not forms.is_scalar(range_of(term, "integral").body.body):
        return None
    return Interval(statement, term, "integral") if order_of_ends(statement, term) > 0 else None


def _has_closed_form(interval: Interval, search: Search) -> bool:
    with suppress(Rejected):
        return bool(evaluated(interval.statement, interval.range.tree, search))
    return False


def _rounded(ball: arb, way: int, bits: int) -> Expr:
    """A simple number a little above or below a ball."""
    edge = midpoint(ball.upper() if way > 0 else ball.lower())
    step = midpoint(ball.rad().max(ball.abs_upper() * arb(2) ** -bits)) * way
    return Number(as_fraction(simplest_between(*sorted((edge + step / 4, edge + step)))))


def _tail(interval: Interval, inward: int, bits: int) -> tuple[Expr, Template, arb] | None:
    """Where to cut off an end, a bound on the integrand beyond the cut, and that bound's integral."""
    end, here, far = interval.ends[inward], interval.here, forms.infinite(interval.ends[inward])

    def place(distance: Expr) -> Expr:
        return distance * far if far else end + distance * inward

    def size(exponent: int) -> arb:
        return abs(enclose(interval.body(place(expression(2) ** exponent)), {}))

    if not far:
        ball = enclose(end, {}) + arb(0, arb(2) ** -40)
        if enclose(interval.body.body, {interval.body.variable: ball}).is_finite():
            return None
    for reach, power in itertools.product(
        (3, 5, 8, 12, 16, 24, 36, 56, 80), FAR_POWERS if far else NEAR_POWERS
    ):
        exponents = [(reach + more) * (1 if far else -1) for more in (0, 1, 2, 3, 5, 8, 12, 20, 40, 80)]
        scaled = [size(k) * arb(2) ** (arb(k * power.numerator) / power.denominator) for k in exponents]
        largest = max((part.upper() for part in scaled[:-1]), default=arb(0))
        if all(part.is_finite() for part in scaled) and not scaled[-1] > 1.01 * largest:
            scale = max(float(largest), 2.0 ** (-2 * bits))
            constant = Fraction(2) ** (math.ceil(math.log2(scale)) + 1) if math.isfinite(scale) else None
            mass = constant and float(constant) * 2 ** float(exponents[0] * (1 - power)) / abs(
                float(1 - power)
            )
            if constant and mass and mass < 2.0**-bits:
                distance = here * far if far else (here - end) * inward
                cut = place(expression(Fraction(2) ** exponents[0]))
                return cut, Template(here.name, constant * distance**-power), arb(mass)
    raise Rejected("a tail was not bounded")


def _enclosure(interval: Interval, bits: int, search: Search) -> Known:
    with ctx.workprec(400):
        tails = {inward: _tail(interval, inward, bits) for inward in interval.ends}
        start, stop = (tail[0] if (tail := tails[inward]) else end for inward, end in interval.ends.items())
        kept = [tail for tail in tails.values() if tail]
        slack = _rounded(max(mass for _, _, mass in kept), 1, 1) if kept else expression(0)
        ball = enclose_integral(interval.body, start, stop, bits=bits)
        require(ball.is_finite(), "quadrature failed")
        ball += arb(0, enclose(slack, {}) * len(kept) + arb(2) ** (-4 * bits))
        low, high = (_rounded(ball, way, bits) for way in (-1, 1))
    term, majorants = interval.range.tree, [majorant for _, majorant, _ in kept]
    method = search.using(
        integrals.quadrature, start=start, stop=stop, majorants=majorants, slack=slack, bits=bits
    )
    return Known(all_of(term >= low, term <= high), method)


@tactic(10, "quadrature", shows="bound")
def by_quadrature(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not variable_names(term) and (interval := _open_interval(goal, term, search)):
        for bits in BITS[: 1 + search.round]:
            yield remembered(search, ("quadrature", term, bits), partial(_enclosure, interval, bits, search))


def _scalings(interval: Interval) -> Iterator[tuple[Term, Term]]:
    """Shifts and stretches that may take the variables out of the range and the integrand."""
    context = known(interval.statement)
    ends = [convert(scalar(end), context) for end in interval.ends.values() if not forms.infinite(end)]
    yield NOUGHT, ONE
    if len(ends) == 2:
        yield ends[0], ends[1] - ends[0]
        return
    shift, name, inside = ends[0] if ends else NOUGHT, interval.here.name, known(interval.inside)
    yield from ((NOUGHT, end) for end in ends if end)
    for atom in convert(interval.body(interval.here), inside).all_atoms:
        for argument in (part for part in atom.arguments if name in part.variables):
            for root in roots(argument - 1, name, inside) + roots(
                argument * 2 - argument.constant * 4, name, inside
            ):
                yield shift, quotient(root - shift, ONE * factor(root - shift)[0]) if root != shift else ONE


def scaled(interval: Interval, search: Search) -> Known | None:
    """The integral as a multiple of one without variables."""
    context, here = known(interval.statement), interval.here
    for shift, stretch in dict.fromkeys(_scalings(interval)):
        with suppress(Rejected):
            ends = [
                end if forms.infinite(end) else to_tree(quotient(convert(end, context) - shift, stretch))
                for end in interval.ends.values()
            ]
            if context.sign(stretch) != POSITIVE or any(map(variable_names, ends)):
                continue
            inside = known(interval.between(*ends))
            moved = convert(interval.body(to_tree(shift) + to_tree(stretch) * here), inside) * stretch
            content, factors = factor(moved)
            body = multiplied(
                content / abs(content), tuple(pair for pair in factors if here.name in pair[0].variables)
            )
            if body.variables == {here.name}:
                scale = to_tree(quotient(moved, body))
                other = interval.range._replace(body=Template(here.name, to_tree(body))).between(*ends)
                arguments = {
                    "other": other,
                    "scale": scale,
                    "shift": to_tree(shift),
                    "stretch": to_tree(stretch),
                }
                value = Relation(interval.range.tree, "=", scale * other)
                return Known(value, search.using(integrals.compare_integrals, **arguments))  # type: ignore[arg-type]
    return None


@tactic(12, "scaling", shows="value")
def by_scaling(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    interval = _open_interval(goal, term, search) if variable_names(term) else None
    if interval and not _has_closed_form(interval, search):
        found = remembered(search, ("scaling", interval.statement, term), partial(scaled, interval, search))
        yield from [found] if found else []


def _by_function(interval: Interval, comparison: Comparison, function: Term, search: Search) -> Known:
    template = Template(interval.here.name, to_tree(function))
    bound = Relation(interval.range.tree, comparison, through(interval, template))
    return Known(bound, search.using(integrals.fundamental, antiderivative=template))


def _by_integrand(interval: Interval, comparison: Comparison, integrand: Expr, search: Search) -> Known:
    other = interval.range._replace(body=Template(interval.here.name, integrand)).tree
    bound = Relation(interval.range.tree, comparison, evaluated(interval.statement, other, search)[0])
    one, zero = expression(1), expression(0)
    return Known(
        bound, search.using(integrals.compare_integrals, other=other, scale=one, shift=zero, stretch=one)
    )


def _comparisons(
    goal: Statement, interval: Interval, comparison: Comparison, search: Search
) -> Iterator[Known]:
    """Bounds that seem to hold at each point, and to be enough for the goal."""
    inside, integrand = known(interval.inside), interval.body(interval.here)
    for candidate, function in itertools.chain(from_claim(goal, interval), candidates(interval)):
        search.check_time()
        with suppress(Rejected):
            if looks_true(inside, Relation(integrand, comparison, bound := to_tree(candidate))):
                if function is None:
                    found = _by_integrand(interval, comparison, bound, search)
                else:
                    found = _by_function(interval, comparison, function, search)
                if looks_enough(goal, found.formula):
                    yield found


@tactic(20, "comparison of integrands", shows="bound")
def by_comparison(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if interval := _open_interval(goal, term, search):
        for comparison in directions(goal, term):
            key, limit = ("comparison", goal, term, comparison), MOST_BOUNDS if search.round else 1
            found = _comparisons(goal, interval, comparison, search)
            yield from remembered(search, (*key, limit), lambda: list(itertools.islice(found, limit)))  # noqa: B023


@tactic(16, "the comparison test")
def dominated(goal: Statement, search: Search) -> Proof | None:
    """An integrand that jumps converges if a simpler one bounds its size."""
    term = wants_value(goal)
    if (
        term is None
        or not forms.calls(term, *JUMPING)
        or not (interval := _open_interval(goal, term, search))
    ):
        return None
    size = call("abs", interval.body(interval.here))
    for bound in (call("abs", to_tree(candidate)) for candidate, _ in candidates(interval)):
        if looks_true(known(interval.inside), size <= bound):
            majorant = Template(interval.here.name, bound)
            if proof := search.attempt(search.by, goal, integrals.integral_dominated, majorant=majorant):
                return proof
    return None


@tactic(42, "comparison with an integral")
def sum_by_integral(goal: Statement, search: Search) -> Proof | None:
    terms = open_terms(goal)
    if len(terms) != 1 or not is_call(terms[0], "sum") or not variable_names(terms[0]):
        return None
    arguments = integral_test(goal, terms[0], search)
    return following(goal, search, integrals.integral_test, abstracted(search), first=False, **arguments)


@tactic(45)
def between_integrals(goal: Statement, search: Search) -> Proof | None:
    """Compare two integrals point by point, after mapping one range onto the other."""
    relation = goal.conclusion
    if not isinstance(relation, Relation) or not is_call(relation.left, "integral") or wants_value(goal):
        return None
    (other,) = outer_forms(relation.right) if len(outer_forms(relation.right)) == 1 else (None,)
    if other is None or not is_call(other, "integral"):
        return None
    context, first, second = known(goal), range_of(relation.left, "integral"), range_of(other, "integral")
    pairs = [
        (convert(scalar(old), context), convert(scalar(new), context))
        for old, new in ((first.low, second.low), (first.high, second.high))
        if not forms.infinite(old) and not forms.infinite(new)
    ]
    stretches = [ONE, *(quotient(old, new) for old, new in pairs if old and new)]
    if len(pairs) == 2:
        stretches = [quotient(pairs[1][0] - pairs[0][0], pairs[1][1] - pairs[0][1])]
    scale = to_tree(
        convert(
            replaced(relation.right, {other: expression(1)})
            - replaced(relation.right, {other: expression(0)}),
            context,
        )
    )
    for stretch in stretches:
        shift = to_tree(pairs[0][0] - stretch * pairs[0][1] if pairs else NOUGHT)
        if proof := search.attempt(
            search.by,
            goal,
            integrals.compare_integrals,
            other=other,
            scale=scale,
            shift=shift,
            stretch=to_tree(stretch),
        ):
            return proof
    return None
