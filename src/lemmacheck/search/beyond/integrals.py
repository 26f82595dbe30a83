"""Closed forms of integrals, and proofs that they converge."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import Interval, differentiated, known, scalar
from lemmacheck.kernel.beyond import integrals
from lemmacheck.kernel.beyond.statements import claiming, range_of, require
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.goals import NotEvident
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import TRUE, Expr, Relation, Statement, expression, relation
from lemmacheck.search.analysis.antiderivatives import antiderivative
from lemmacheck.search.analysis.looks import by_cases, closed_form, patiently, remembered, seen, tidy
from lemmacheck.search.analysis.pieces import crossing, smoothed
from lemmacheck.search.beyond.engine import Known, Method, Search, tactic
from lemmacheck.search.beyond.general import is_call, open_terms, wants_value

MOST_SPLITS = 6


def order_of_ends(statement: Statement, term: Expr) -> int:
    """1, 0 or -1. Raises NotEvident if that depends on the variables."""
    found, context = range_of(term, "integral"), known(statement)
    if way := forms.infinite(found.high) - forms.infinite(found.low):
        return 1 if way > 0 else -1
    length = convert(scalar(found.high - found.low), context)
    if (signs := seen(context, length)) == NONZERO:
        raise NotEvident(Constraint(length, NONNEGATIVE))
    return 0 if not signs else -1 if signs == NEGATIVE else 1


def through(interval: Interval, function: Template) -> Expr:
    """What the kernel will make of an antiderivative."""
    _, rewritten, _ = differentiated(function(interval.here), interval.here.name, interval.inside)
    return tidy(integrals.increase(interval, rewritten), known(interval.statement))


def evaluated(
    statement: Statement, term: Expr, search: Search, splits: int = MOST_SPLITS
) -> tuple[Expr, Method]:
    """An integral's value, and a way to prove it."""
    return remembered(
        search, ("integral", statement, term), lambda: _evaluated(statement, term, search, splits)
    )


def _evaluated(statement: Statement, term: Expr, search: Search, splits: int) -> tuple[Expr, Method]:
    found, order = range_of(term, "integral"), order_of_ends(statement, term)
    if order == 0:
        return expression(0), search.using(integrals.equal_ends)
    if order < 0:
        value, _ = evaluated(statement, found.between(found.high, found.low), search, splits)
        return -value, search.using(integrals.exchanged_ends)
    interval = Interval(statement, term, "integral")
    name, inside = interval.here.name, known(interval.inside)
    body = closed_form(interval.inside, interval.body(interval.here), search)
    integrand, context, switch = smoothed(convert(body, inside), name, inside)
    if switch is not None and splits:
        place = to_tree(crossing(switch, interval))
        parts = (found.between(found.low, place), found.between(place, found.high))
        first, second = (evaluated(statement, part, search, splits - 1)[0] for part in parts)
        return tidy(first + second, known(statement)), search.using(integrals.split_integral, place=place)
    if (function := antiderivative(integrand, name, context)) is None:
        raise Rejected("no antiderivative was found")
    template = Template(name, to_tree(function))
    return through(interval, template), search.using(integrals.fundamental, antiderivative=template)


def _in_either_order(statement: Statement, term: Expr, search: Search) -> tuple[Expr, Method]:
    """The value, if the integrand has one antiderivative on the whole line, or on the positive half."""
    found, context = range_of(term, "integral"), known(statement)
    positive = all(context.holds(scalar(end) > 0) for end in (found.low, found.high))
    low, high = expression(0) if positive else -forms.INFINITY, forms.INFINITY
    interval = Interval(statement, found.between(low, high), "integral")
    name, inside = interval.here.name, known(interval.inside)
    integrand = convert(closed_form(interval.inside, interval.body(interval.here), search), inside)
    if smoothed(integrand, name, inside)[2] or (function := antiderivative(integrand, name, inside)) is None:
        raise Rejected("no antiderivative was found")
    template = Template(name, to_tree(function))
    method = search.using(integrals.fundamental_inside, antiderivative=template, low=low, high=high)
    return tidy(template(found.high) - template(found.low), context), method


@tactic(10, "antiderivatives", shows="value")
def integral_value(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not is_call(term, "integral"):
        return
    statement = claiming(goal, TRUE)
    try:
        value, method = evaluated(statement, term, search)
    except NotEvident as error:
        needed, tree = error.needed, to_tree(error.needed.term)
        with suppress(Rejected):
            value, method = _in_either_order(statement, term, search)
            yield Known(Relation(term, "=", value), method)
        # One formula may serve on both sides of a sign, and at its edge.
        cases = [claiming(statement, TRUE, part) for part in (tree > 0, tree < 0)]
        values = {evaluated(case, term, search)[0] for case in cases if not known(case).contradictory}
        require(len(values) == 1, "the formula depends on a sign")
        value, edge = values.pop(), claiming(statement, TRUE, relation(tree, "=", 0))
        if not known(edge).contradictory and order_of_ends(edge, term) == 0:
            require(not seen(known(edge), convert(value, known(edge))), "the formula fails on an empty range")
        yield Known(Relation(term, "=", value), lambda goal: by_cases(goal, search, needed, search.prove))
    else:
        yield Known(Relation(term, "=", value), method)


@tactic(11, shows="value")
def ends_in_order(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "integral") and order_of_ends(claiming(goal, TRUE), term) < 0:
        found = range_of(term, "integral")
        yield Known(
            Relation(term, "=", -found.between(found.high, found.low)), search.using(integrals.exchanged_ends)
        )


@tactic(25, "cases")
def integral_by_cases(goal: Statement, search: Search) -> Proof | None:
    for term in open_terms(goal):
        if is_call(term, "integral"):
            try:
                evaluated(claiming(goal, TRUE), term, search)
            except NotEvident as error:
                return by_cases(goal, search, error.needed, search.prove)
    return None


@tactic(15, "the comparison test")
def convergence(goal: Statement, search: Search) -> Proof | None:
    if not (term := wants_value(goal)) or not is_call(term, "integral"):
        return None
    return patiently(search, integrals.integral_converges)(goal)
