"""Candidates for a bound on an integrand. The caller keeps those that look true and that it can integrate."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import Interval, known
from lemmacheck.kernel.beyond.statements import declaring, fresh, outer_forms, replaced, same
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.functions.record import pi, sqrt, x
from lemmacheck.kernel.normal import convert, rebuild
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, OF_COMPARISON, POSITIVE, of_product
from lemmacheck.kernel.terms import Term, to_tree, variable
from lemmacheck.kernel.tree import (
    Call,
    Comparison,
    Expr,
    Relation,
    Statement,
    call,
    expression,
    substitute,
    variable_names,
    walk,
)
from lemmacheck.search.analysis.looks import seen
from lemmacheck.search.solving import roots

# Bounds that hold on the usual ranges, beyond the facts in the records.
MORE_BOUNDS: dict[str, list[Expr]] = {
    "log": [
        2 * sqrt(x) - 2,
        sqrt(x - 1),
        call("log", x - 1),
        call("log", 2 * x - 2),
        call("log", 3 * (x - 1) / 2),
    ],
    "sin": [2 * x / pi],
    "cos": [call("exp", -(x**2) / 2)],
    "atan": [x, x / (1 + x**2)],
    "exp": [expression(1), 1 / (1 - x)],
    "tanh": [x, expression(1)],
    "floor": [x, x - 1],
    "ceil": [x, x + 1],
}
BOUNDS: tuple[tuple[Comparison, int], ...] = (("<=", NEGATIVE), (">=", POSITIVE))
# A bound's value, and its antiderivative if that is at hand.
Candidate = tuple[Term, Term | None]


def _gap(goal: Statement, term: Expr) -> tuple[Statement, Term, str]:
    """The left side less the right, with a new variable for the term and for each other one beyond scalars."""
    relation, values = goal.conclusion, {}
    if not isinstance(relation, Relation):
        raise Rejected("the goal is not a relation")
    for part in [term, *(other for other in outer_forms(relation) if not same(other, term))]:
        values[part] = fresh(goal, "S")
        goal = declaring(goal, values[part])
    return goal, convert(replaced(relation.left - relation.right, values), known(goal)), values[term].name


def directions(goal: Statement, term: Expr) -> list[Comparison]:
    """The kinds of bound on a term that can help a goal."""
    with suppress(Rejected):
        wider, gap, name = _gap(goal, term)
        assert isinstance(goal.conclusion, Relation)
        allowed, context = OF_COMPARISON[goal.conclusion.comparison] & NONZERO, known(wider)
        if not allowed:
            return ["="]
        wanted = of_product(allowed, seen(context, derivative(gap, name, context)))
        return [comparison for comparison, sign in BOUNDS if wanted & sign]
    return ["<=", ">="]


def from_claim(goal: Statement, interval: Interval) -> Iterator[Candidate]:
    """Differentiate the claim in an end of the range: its other side is then the antiderivative of a bound."""
    with suppress(Rejected):
        wider, gap, unknown = _gap(goal, interval.range.tree)
        outer, inside, here = known(wider), known(interval.inside), variable(interval.here.name)
        for side in roots(gap, unknown, outer)[:2]:
            for inward, end in interval.ends.items() if side.variables <= set(goal.variables) else ():
                for name in variable_names(end):
                    for root in roots(convert(end, outer) - here, name, inside)[:2]:
                        function = rebuild(side, inside, {variable(name).atoms[0]: root}) * -inward
                        yield derivative(function, interval.here.name, inside), function


def _lines(part: Expr, interval: Interval) -> Iterator[Expr]:
    """A term's values and tangents at the ends and in the middle, and its chord."""
    here, context = interval.here, known(interval.inside)
    places = [end for end in interval.ends.values() if not forms.infinite(end)]
    yield from (substitute(part, {here.name: place}) for place in places)
    if len(places) == 2:
        low, high = (substitute(part, {here.name: place}) for place in places)
        yield low + (high - low) * (here - places[0]) / (places[1] - places[0])
        places.append((places[0] + places[1]) / 2)
    with suppress(Rejected):
        slope = to_tree(derivative(convert(part, context), here.name, context))
        for at in ({here.name: place} for place in places):
            yield substitute(part, at) + substitute(slope, at) * (here - at[here.name])


def _bounds_of_call(part: Call) -> Iterator[Expr]:
    record, values = FUNCTIONS[part.function], dict(zip("xyz", part.arguments, strict=False))
    own = {"a": expression(1 if part.function == "log" else 0)}
    for fact in record.facts:
        if fact.relation.left == call(part.function, x) and fact.relation.comparison != "=":
            yield substitute(fact.relation.right, {**values, **own})
    yield from (substitute(bound, values) for bound in MORE_BOUNDS.get(part.function, ()))
    yield from (expression(end) for end in record.extent if end is not None)
    if part.function in ("add", "min", "max"):
        yield from part.arguments
    if part.function == "add" and len(part.arguments) == 2:
        yield from (2 * argument for argument in part.arguments)
        yield from (size * call("max", *part.arguments) for size in (1, 2))
        yield 2 * sqrt(part.arguments[0] * part.arguments[1])
    if part.function == "sqrt" and isinstance(inner := part.arguments[0], Call) and inner.function == "add":
        yield call("add", *map(sqrt, inner.arguments))
    if part.function == "pow" and isinstance(inner := part.arguments[0], Call) and inner.function == "add":
        yield call("exp", (inner - 1) * part.arguments[1])
        yield from (line := 1 + (inner - 1) * part.arguments[1], call("max", 0, line))


def candidates(interval: Interval) -> Iterator[Candidate]:
    """The integrand with one part replaced by something simpler."""
    body, context, found = interval.body(interval.here), known(interval.inside), set()
    parts = [
        part
        for part in dict.fromkeys(walk(body))
        if isinstance(part, Expr) and interval.here.name in variable_names(part)
    ]
    options = [(part, _bounds_of_call(part)) for part in reversed(parts) if isinstance(part, Call)]
    for part, bounds in options + [(part, _lines(part, interval)) for part in reversed(parts)]:
        for bound in bounds:
            with suppress(Rejected):
                if (term := convert(replaced(body, {part: bound}), context)) not in found:
                    found.add(term)
                    yield term, None
