"""Exact probabilities: intervals for one variable, independent parts, and conditioning on a variable."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import expectations, probability, ranges, sums
from lemmacheck.kernel.beyond.expectations import negated
from lemmacheck.kernel.beyond.randomness import (
    event_of,
    independence,
    outcomes,
    random_terms,
)
from lemmacheck.kernel.beyond.statements import MIRROR, claiming, same
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.signs import NEGATIVE
from lemmacheck.kernel.tree import (
    Call,
    Connective,
    Expr,
    Formula,
    Probability,
    Relation,
    Statement,
    all_of,
    any_of,
    expression,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.averages import combining, conditioning, through, variables_of
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.finishing import proved
from lemmacheck.search.beyond.general import (
    is_call,
    lemma,
)
from lemmacheck.search.solving import roots


def opened(goal: Statement, event: Formula) -> Formula:
    """Write a comparison with abs, max or min through `and` and `or`."""
    if not isinstance(event, Relation):
        return Connective(event.kind, tuple(opened(goal, part) for part in event.parts))
    if not random_terms(goal, event.left) and random_terms(goal, event.right):
        return opened(goal, Relation(event.right, MIRROR[event.comparison], event.left))  # type: ignore[arg-type]
    if (
        isinstance(event.left, Call)
        and event.left.function in ("abs", "max", "min")
        and event.comparison[0] in "<>"
    ):
        parts = (
            event.left.arguments
            if event.left.function != "abs"
            else (event.left.arguments[0], -event.left.arguments[0])
        )
        join = all_of if (event.left.function == "min") == (">" in event.comparison) else any_of
        return join(*(opened(goal, Relation(part, event.comparison, event.right)) for part in parts))
    return event


def _intervals(goal: Statement, event: Formula, variable: Expr) -> Iterator[dict[str, Any]]:
    """Intervals whose ends are where the event's comparisons are ties."""
    inside, (renamed, equation) = outcomes(goal, [event, Relation(variable, "=", variable)])
    assert isinstance(equation, Relation)
    algebra, ends = Algebra(inside), {}
    (name,) = algebra.term(equation.left).variables
    sides: dict[bool, Expr] = {}
    for part in (part for part in forms.outside_averages(renamed) if isinstance(part, Relation)):
        for root in roots(gap := algebra.term(part.left - part.right), name, algebra.context):
            ends[algebra.tree(root)] = part.comparison in ("<", ">", "!=")
            with suppress(*FAILURES):
                rises = (
                    algebra.context.sign(algebra.put(derivative(gap, name, algebra.context), name, root))
                    != NEGATIVE
                )
                sides[rises == (">" in part.comparison)] = algebra.tree(root)
    # The slopes at the ties tell the likeliest interval.
    for outside in ((False, True) if isinstance(event, Relation) else (event.kind == "or",)) if sides else ():
        low, high = sides.get(not outside), sides.get(outside)
        yield {
            "low": low,
            "high": high,
            "open_ends": [(end is not None and ends[end]) != outside for end in (low, high)],
            "outside": outside,
        }
    for end, strict in list(ends.items())[:2]:
        yield {"low": end, "high": None, "open_ends": [strict, strict], "outside": False}
        yield {"low": None, "high": end, "open_ends": [strict, strict], "outside": False}
        if len(ends) == 1:
            yield {"low": end, "high": end, "open_ends": [False, False], "outside": strict}
    for (low, first), (high, second) in itertools.permutations(list(ends.items())[:3], 2):
        for outside in (False, True):
            yield {
                "low": low,
                "high": high,
                "open_ends": [first != outside, second != outside],
                "outside": outside,
            }


def _single_event(
    goal: Statement, term: Expr, event: Formula, variable: Expr, search: Search
) -> Known | None:
    if (
        isinstance(event, Relation)
        and event.comparison == "="
        and event.left == variable
        and same(event, event_of(term))
    ):
        with suppress(*FAILURES):
            if known := proved(
                goal, search, lemma(goal, search, probability.mass, variable=variable, point=event.right)
            ):
                return known
    for interval in itertools.islice(_intervals(goal, event, variable), 3 if not search.round else None):
        for ordered in (True, False)[: 1 + (None not in (interval["low"], interval["high"]))]:
            known = lemma(
                goal,
                search,
                probability.between,
                [search.lightly] * 2,
                term=term,
                variable=variable,
                ordered=ordered,
                **interval,
            )
            if proved(goal, search, known):
                return known
    return None


@tactic(10, "exact probabilities", shows="value")
def exact_probability(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not isinstance(term, Probability):
        return
    event, variables = opened(goal, logic.positive_form(term.event)), variables_of(goal, term.event)
    ranged = any(random_terms(goal, part) for part in forms.calls(event, *ranges.JOINS))
    if not variables:
        for truth in (True, False):
            if search.attempt(search.lightly, claiming(goal, event if truth else negated(event))):
                yield combining(search, term, [], [], expression(int(truth)))
                return
    elif (
        not ranged and not variables[1:] and (known := _single_event(goal, term, event, variables[0], search))
    ):
        yield known
    elif isinstance(event, Connective) and _are_independent(goal, event):
        if event.kind == "or":
            yield combining(search, term, [-sums.ONE], [Probability(negated(event))], sums.ONE)
        else:
            yield through(search, term, lemma(goal, search, expectations.factorise, term=Probability(event)))
    elif isinstance(event, Relation) and is_call(event.left, *ranges.EXTREMES):
        yield through(search, term, lemma(goal, search, expectations.extreme_law, term=Probability(event)))
    elif not ranged:
        yield from conditioning(goal, term, search)


def _are_independent(goal: Statement, event: Connective) -> bool:
    try:
        return not any(
            isinstance(need, Relation) and same(need.left, need.right)
            for need in independence(goal, event.parts)
        )
    except FAILURES:
        return False
