"""Proving and refuting claims with a condition `x -> a`."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis import growth
from lemmacheck.kernel.analysis.approach import NAME, Approach
from lemmacheck.kernel.analysis.intervals import formula_of, known
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.beyond import expansions, failing_paths
from lemmacheck.kernel.beyond.derivatives import sides
from lemmacheck.kernel.beyond.failing_paths import stated_coefficient, without_orders
from lemmacheck.kernel.beyond.statements import (
    assuming,
    claiming,
    fresh,
    relation_of,
    replaced,
    require,
    scalar_part,
)
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.record import pi
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.rules import without
from lemmacheck.kernel.terms import NOUGHT, Term, to_tree
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    call,
    expression,
    substitute,
    variable_names,
)
from lemmacheck.search.analysis.integral_test import bracket, within_bracket
from lemmacheck.search.analysis.looks import patiently, tidy, values_of
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.analysis.wording import factored, readable
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.general import terms_of

# How many values of the fixed variables are tried in the first round. Each later one tries four times as many.
FIRST_POINTS = 5
NEAR = Fraction(1, 16)
MOST_LEADING_TERMS = 5


def nearness(goal: Statement) -> list[Formula]:
    """Conditions that hold near the end, and may give a sum or an integral a closed form."""
    limit = limit_of(goal)
    assert limit is not None
    here, end = Variable(limit[0]), limit[1]
    if way := forms.infinite(end):
        return [here >= 1 / NEAR if way > 0 else here <= -1 / NEAR]
    return [here > end - NEAR, here < end + NEAR, Relation(here, "!=", end)]


def _is_expansion(goal: Statement) -> bool:
    return limit_of(goal) is not None and not forms.hides_constant(goal.conclusion)


@tactic(5, asymptotic=True)
def near_the_end(goal: Statement, search: Search) -> Proof | None:
    if not _is_expansion(goal) or not terms_of(goal.conclusion):
        return None
    missing = [part for part in nearness(goal) if part not in goal.conditions]
    return search.by(goal, expansions.near_enough, condition=missing[0]) if missing else None


@tactic(-1, "series", asymptotic=True)
def by_leading_terms(goal: Statement, search: Search) -> Proof | None:
    if _is_expansion(goal) and forms.is_scalar(goal.conclusion):
        return patiently(search, expansions.eventually_true)(goal)
    return None


def _in_exponent(goal: Statement) -> bool:
    powers = forms.calls(goal.conclusion, "pow", "exp")
    return any(forms.calls(power.arguments[-1], *forms.ORDERS) for power in powers)


@tactic(22, "series", asymptotic=True)
def by_series(goal: Statement, search: Search) -> Proof | None:
    if not _is_expansion(goal) or forms.is_scalar(goal.conclusion):
        return None
    count = max(1, len(forms.calls(relation_of(goal).right, *forms.ORDERS)))
    for logarithms, index in itertools.product((False, True)[: 1 + _in_exponent(goal)], range(count)):
        if proof := search.attempt(
            patiently(search, expansions.expansion, index=index, logarithms=logarithms), goal
        ):
            return proof
    return None


@tactic(24, "comparison with an integral", asymptotic=True)
def by_integral_test(goal: Statement, search: Search) -> Proof | None:
    if not _is_expansion(goal) or not forms.calls(goal.conclusion, "sum"):
        return None
    relation = relation_of(goal)
    left = bool(forms.calls(relation.left, "sum"))
    bounds = bracket(goal, relation.left if left else relation.right, search)
    count = 2 if relation.comparison == "=" else 1
    methods = [None] * count + [partial(within_bracket, search=search)] * count
    for low, high in (bounds, bounds[::-1]):
        if proof := search.attempt(
            search.by, goal, expansions.between_bounds, methods, low=low, high=high, left=left
        ):
            return proof
    return None


def approaches_at_points(goal: Statement, search: Search) -> Iterator[dict[str, Any]]:
    """Arguments for the rules that take a path: simple values of the fixed variables, and a way to the end."""
    limit, m = limit_of(goal), fresh(goal, "m")
    assert limit is not None
    name, end = limit
    context = without(known(claiming(goal, TRUE)), name)
    kept = [
        part for part in goal.conditions if name not in variable_names(part) and not forms.is_scalar(part)
    ]
    others = [part for part in scalar_part(goal).conditions if name not in variable_names(part)]
    conditions = (*kept, *others, *map(formula_of, context.hypotheses))
    fixed = replace(
        goal, variables=tuple(part for part in goal.variables if part != name), conditions=conditions
    )
    speeds: list[tuple[Expr, bool]] = [(m, name in goal.integers)]
    if forms.calls(goal.conclusion, "floor", "ceil", "sin", "cos", "pow") and search.round:
        speeds += [(speed, True) for speed in (2 * m, 2 * m + 1, 2 * pi * m + 1, m + Fraction(1, 2))]
    for point in itertools.islice(paths(fixed, m, ()), FIRST_POINTS * 4**search.round):
        for (speed, whole), path in itertools.product(speeds, sides(end).values()):
            place = tidy(
                substitute(path, {**point, NAME: speed}), known(Statement((), frozenset(), (), TRUE))
            )
            templates = {key: Template(m.name, value) for key, value in {**point, name: place}.items()}
            yield {"path": templates, "whole_numbers": whole}


@tactic(5, shows="example", asymptotic=True)
def limit_example(goal: Statement, search: Search) -> Proof | None:
    for arguments in approaches_at_points(goal, search) if limit_of(goal) else ():
        if proof := search.attempt(search.by, goal, failing_paths.limit_point, shows="example", **arguments):
            return proof
    return None


def _outer_factor(side: Expr) -> Expr:
    """What multiplies the whole of an expansion, as in v*r^d*(1 + O(r))."""
    if isinstance(side, Call) and side.function == "mul":
        plain = [part for part in side.arguments if forms.is_scalar(part)]
        inner = [_outer_factor(part) for part in side.arguments if not forms.is_scalar(part)]
        return call("mul", 1, *plain, *inner)
    return expression(1)


def _unbounded_part(exponent: Term, approach: Approach) -> Term:
    """The leading terms of an exponent, until what is left has a finite limit."""
    found = NOUGHT
    for _ in range(MOST_LEADING_TERMS):
        if approach.limit(exponent - found).finite:
            return found
        coefficient, size = growth.leading(exponent - found, NAME, approach.fixed)
        found += coefficient * approach.context.apply("exp", (size,))
    return exponent


def _correction(goal: Statement, values: dict[Expr, Expr]) -> dict[str, Any]:
    """The first power at which the two sides differ, and its right coefficient, for all the fixed variables."""
    relation, limit = replaced(relation_of(goal, "="), values), limit_of(goal)
    assert limit is not None
    here, end = Variable(limit[0]), limit[1]
    common, approach = _outer_factor(relation.right), next(expansions.approaches(goal))
    left, right = (without_orders(side) / common for side in (relation.left, relation.right))
    gap = approach.term(left) - approach.term(right)
    require(not is_zero(gap))
    exponent = _unbounded_part(growth.leading(gap, NAME, approach.fixed).exponent, approach)
    scale = to_tree(approach.context.apply("exp", (exponent,)))
    inverse = here if forms.infinite(end) else 1 / (here - end)
    for parameter in (inverse, -inverse):
        with suppress(Rejected):
            if approach.term(parameter) == approach.term(Variable(NAME)):
                break
    power = substitute(scale, {NAME: parameter})
    positive = known(claiming(goal, TRUE, *nearness(goal), parameter > 0))
    power = to_tree(convert(power, positive)) if end == expression(0) or forms.infinite(end) else power
    stated = stated_coefficient(right, power, approach)
    missing = approach.limit(gap * approach.term(1 / power)).value
    return {
        "factor": common,
        "power": readable(power),
        "stated": factored(stated),
        "coefficient": factored(stated + missing),
    }


@tactic(5, shows="refuted", asymptotic=True)
def failing_expansion(goal: Statement, search: Search) -> Proof | None:
    if not _is_expansion(goal):
        return None
    near = nearness(goal) if terms_of(goal.conclusion) else []
    values = values_of(assuming(goal, *near), goal.conclusion, search)
    shared: dict[str, Any] = {
        "parameter": fresh(goal, "m").name,
        "near": near,
        "terms": list(values),
        "values": list(values.values()),
    }
    for arguments in approaches_at_points(goal, search):
        for logarithms in (False, True)[: 1 + _in_exponent(goal)]:
            if proof := search.attempt(
                search.by,
                goal,
                failing_paths.fails_along,
                shows="refuted",
                logarithms=logarithms,
                **shared,
                **arguments,
            ):
                with suppress(Rejected), search.limited(max(0.3, 3 * search.patience)):
                    correction = _correction(goal, values)
                    return search.by(
                        goal,
                        failing_paths.wrong_coefficient,
                        shows="refuted",
                        **shared,
                        **arguments,
                        **correction,
                    )
                return proof
    return None


@tactic(5, shows="undefined", asymptotic=True)
def undefined_expansion(goal: Statement, search: Search) -> Proof | None:
    name = fresh(goal, "m").name
    for arguments in approaches_at_points(goal, search) if limit_of(goal) else ():
        if proof := search.attempt(
            search.by, goal, failing_paths.undefined_along, shows="undefined", parameter=name, **arguments
        ):
            return proof
    return None
