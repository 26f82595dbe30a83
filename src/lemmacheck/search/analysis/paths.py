"""Simple paths inside a statement's conditions: each variable stays put, or runs to an end of its range."""

import heapq
import itertools
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import ctx, fmpq

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.beyond.statements import scalar_part
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.region import Bound, Constraint, Section
from lemmacheck.kernel.signs import POSITIVE, ZERO
from lemmacheck.kernel.terms import Term, to_tree, variable
from lemmacheck.kernel.tree import Expr, Statement, Variable, call, expression, substitute, variable_names
from lemmacheck.search.solving import roots

Values = dict[str, Expr]
# (cost, value): simple paths come first.
Option = tuple[float, Expr]
FAR = fmpq(10**6)


def _edge(bounds: list[Bound], way: int, values: Values, parameter: Variable) -> tuple[Expr, bool] | None:
    """The bound that binds far along the path, and whether it is strict."""
    edges = [(substitute(to_tree(bound.value), values), bound.strict) for bound in bounds]
    if len(edges) < 2 or any(set(variable_names(edge)) - {parameter.name} for edge, _ in edges):
        return next(iter(edges), None)
    with ctx.workprec(256):
        return max(edges, key=lambda edge: enclose(edge[0] * way, {parameter.name: FAR}).mid(), default=None)


def _options(
    low: tuple[Expr, bool] | None, high: tuple[Expr, bool] | None, m: Variable, *, whole: bool, moves: bool
) -> Iterator[Option]:
    sides = [(edge, way) for edge, way in ((low, 1), (high, -1)) if edge]
    growing = [(1.0, m), (2.0, m**2), (2.5, call("pow", 2, m))] + ([] if whole else [(2.5, call("sqrt", m))])
    shrinking = [(cost, 1 / size) for cost, size in growing if not whole]
    steps = [(0.3, 1), (0.8, 2), (1.2, 3), (1.6, 10)] + (
        [] if whole else [(0.9, Fraction(1, 2)), (1.5, Fraction(1, 10))]
    )
    for (end, strict), way in sides:
        if whole:
            end = way * (call("floor", end * way) + 1 if strict else call("ceil", end * way))
        yield from [(0.0 if way > 0 else 0.1, end)] if whole or not strict else []
        if len(sides) == 1 or whole:
            offsets = [*((cost, expression(step)) for cost, step in steps), *((growing + shrinking) * moves)]
            yield from ((cost, end + offset * way) for cost, offset in offsets)
            yield from [(1.8, end * m), (1.8, end * 2)] if moves else []
        elif moves and low and high:
            yield from ((cost, end + (high[0] - low[0]) * size * way) for cost, size in shrinking)
            yield from [(2.0, end + way / m)]
    if low and high:
        shares = [
            (0.3, Fraction(1, 2)),
            (0.7, Fraction(1, 4)),
            (1.1, Fraction(3, 4)),
            (1.5, Fraction(1, 20)),
            (1.6, Fraction(19, 20)),
        ]
        for cost, share in shares:
            inside = low[0] + (high[0] - low[0]) * share
            yield cost, call("floor", inside) if whole else inside
    plain = [(0.3, 1), (0.6, -1), (0.7, 0), (0.8, 2), (1.3, -2), (1.6, 10), (1.7, -10)]
    yield from (
        (cost + 1.5 * bool(sides), expression(value)) for cost, value in plain[: 3 if sides else None]
    )
    if moves:
        yield from (
            (cost + 0.1 * (way < 0), size * way)
            for cost, size in growing + shrinking
            for way in (1, -1)
            if not sides
        )
        yield from [] if whole else [(2.5, centre + way / m) for centre in (0, 1) for way in (1, -1)]


def _regions(statement: Statement) -> Iterator[tuple[Context, list[Section]]]:
    names = [name for name in statement.variables if name not in forms.laws(statement)]
    for context in logic.cases(scalar_part(statement).conditions, statement.integers):
        if not context.contradictory:
            free = [Section(name, [], [], []) for name in names if name not in context.sections]
            yield context, [*free, *context.sections.values()]


def _choices(
    section: Section, context: Context, values: Values, parameter: Variable, *, moves: bool
) -> list[Option]:
    """One variable's options, given those before it. The cheapest is free."""
    low, high = (
        _edge(bounds, way, values, parameter) for bounds, way in ((section.lower, 1), (section.upper, -1))
    )
    options = list(_options(low, high, parameter, whole=section.name in context.integers, moves=moves))
    if moves:
        options += [(2.0, value + way / parameter) for value in values.values() for way in (1, -1)]
        options += [(1.5, value) for value in values.values()]
    for term, allowed in section.others:
        solved = [substitute(root, values) for root in _roots(term, section.name, context)]
        options = [(0.2, root) for root in solved] + ([] if solved and allowed == ZERO else options)
    least = min(cost for cost, _ in options)
    return [(cost - least, value) for cost, value in options]


@lru_cache(maxsize=200)
def _roots(term: Term, name: str, context: Context) -> list[Expr]:
    with suppress(Rejected):
        return list(map(to_tree, roots(term, name, context)))
    return []


def paths(
    statement: Statement, parameter: Variable, moving: Collection[str], kept: Collection[str] = ()
) -> Iterator[Values]:
    """Values for the variables. Those `moving` may depend on the parameter, and those `kept` stay as they are.

    Not every path is inside the conditions.
    """
    far = context_of([Constraint(variable(parameter.name) - 16, POSITIVE)], frozenset([parameter.name]))
    tickets, found = itertools.count(), set()
    heap: list[tuple[float, int, Context, list[Section], Values]] = [
        (0.0, next(tickets), context, sections, {}) for context, sections in _regions(statement)
    ]
    while heap:
        cost, _, context, sections, values = heapq.heappop(heap)
        try:
            # A value is simplified only once its turn has come.
            values |= {name: to_tree(convert(values[name], far)) for name in list(values)[-1:]}
        except Rejected:
            continue
        if (key := (context, tuple(values.values()))) in found:
            continue
        found.add(key)
        if not sections:
            yield values
            continue
        name, options = sections[0].name, list[Option]([(0.0, Variable(sections[0].name))])
        if name not in kept:
            options = _choices(sections[0], context, values, parameter, moves=name in moving)
        for extra, value in options:
            heapq.heappush(
                heap, (cost + extra, next(tickets), context, sections[1:], {**values, name: value})
            )
