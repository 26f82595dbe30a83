"""Finding a hidden constant by sampling the ratio of the sides, or a path on which that ratio is unbounded."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from flint import ctx, fmpq

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.balls import enclose, evaluate
from lemmacheck.kernel.beyond import constants, failing_paths
from lemmacheck.kernel.beyond.constants import hidden_sides
from lemmacheck.kernel.beyond.statements import claiming, fresh, outer_forms, replaced, scalar_part
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    TRUE,
    Expr,
    Statement,
    Variable,
    all_of,
    call,
    expression,
    variable_names,
)
from lemmacheck.search.analysis.looks import remembered
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.analysis.ratios import BITS, Point, likely_constants, runs_away
from lemmacheck.search.analysis.sum_bounds import bracket
from lemmacheck.search.analysis.wording import readable
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.estimates import estimate
from lemmacheck.search.beyond.expansions import approaches_at_points, nearness
from lemmacheck.search.beyond.general import simplified
from lemmacheck.search.refuter import margin
from lemmacheck.search.sampling import Place, as_fraction, midpoint

FIRST_PATHS = 150
STEPS = (2**6, 2**12, 2**24)
# Tried in turn where the sides have no values to sample.
BLIND_CONSTANTS = (2, 4, 1, 16)


def _near(goal: Statement) -> Statement:
    return claiming(goal, TRUE, *(nearness(goal) if limit_of(goal) else ()))


def _scalar_sides(goal: Statement, search: Search) -> tuple[Expr, Expr] | None:
    """Both sides by closed forms, or else by bounds that are likely to be of the right order."""
    smaller, larger, _ = hidden_sides(goal)
    both = simplified(_near(goal), smaller <= larger, search)
    for term in (term for term in outer_forms(both) if not variable_names(term)):
        if (size := estimate(term, {})).is_finite():
            both = replaced(both, {term: expression(as_fraction(midpoint(size)))})
    with suppress(Rejected):
        return bracket(_near(goal), both.left, search)[1], bracket(_near(goal), both.right, search)[0]
    return None


def _candidates(goal: Statement, search: Search) -> list[Expr]:
    if (sides := _scalar_sides(goal, search)) is None:
        return list(map(expression, BLIND_CONSTANTS))
    return likely_constants(_near(goal), *sides, hidden_sides(goal)[2])


@tactic(18, "constants suggested by sampling", asymptotic=True)
def some_constant(goal: Statement, search: Search) -> Proof | None:
    if not forms.hides_constant(goal.conclusion):
        return None
    for constant in remembered(search, ("constants", goal), lambda: _candidates(goal, search)):
        if proof := search.attempt(search.by, goal, constants.with_constant, constant=readable(constant)):
            return proof
    return None


def _point(values: Mapping[str, Expr], parameter: Variable, step: int) -> Point:
    return {name: evaluate(value, {parameter.name: fmpq(step)}) for name, value in values.items()}


def _paths(goal: Statement, search: Search) -> Iterator[tuple[dict[str, Expr], list[Point]]]:
    """Paths that seem to stay inside the conditions, with some points along each."""
    m, conditions = fresh(goal, "m"), logic.positive_form(all_of(*scalar_part(goal).conditions))
    found: Iterator[dict[str, Expr]] = paths(goal, m, set(goal.variables) - hidden_sides(goal)[2])
    if limit_of(goal):
        found = (
            {name: part.body for name, part in given["path"].items()}
            for given in approaches_at_points(goal, search)
        )
    for values in itertools.islice(found, FIRST_PATHS * 4**search.round):
        search.check_time()
        steep = any(forms.calls(value, "exp") for value in values.values())
        with ctx.workprec(BITS):
            points = [_point(values, m, step) for step in ((8, 32, 128) if steep else STEPS)]
            room = margin(conditions, Place(dict(points[-1])))
        if room.is_finite() and not room < 0:
            yield values, points


def _arguments(goal: Statement, values: dict[str, Expr]) -> dict[str, Any]:
    name = fresh(goal, "m").name
    whole = any(variable_names(values[part]) for part in goal.integers if part in values)
    return {
        "path": {key: Template(name, readable(value)) for key, value in values.items()},
        "parameter": name,
        "whole_numbers": whole,
    }


@tactic(5, shows="refuted", asymptotic=True)
def unbounded_ratio(goal: Statement, search: Search) -> Proof | None:
    if not forms.hides_constant(goal.conclusion):
        return None
    sides, blind = (
        remembered(search, ("sides", goal), lambda: _scalar_sides(goal, search)),
        6 * 3**search.round,
    )
    for values, points in _paths(goal, search):
        promising = runs_away(*sides, points) if sides else (blind := blind - 1) >= 0
        if promising and (
            proof := search.attempt(
                search.by, goal, constants.no_constant, shows="refuted", **_arguments(goal, values)
            )
        ):
            return proof
        if blind < 0:
            break
    return None


@tactic(6, shows="undefined", asymptotic=True)
def undefined_side(goal: Statement, search: Search) -> Proof | None:
    if not forms.hides_constant(goal.conclusion) or not forms.is_scalar(
        both := call("add", *hidden_sides(goal)[:2])
    ):
        return None
    for values, points in itertools.islice(_paths(goal, search), FIRST_PATHS // 3):
        with ctx.workprec(BITS):
            defined = enclose(both, points[-1]).is_finite()
        if not defined and (
            proof := search.attempt(
                search.by, goal, failing_paths.undefined_along, shows="undefined", **_arguments(goal, values)
            )
        ):
            return proof
    return None
