"""Finding a hidden constant by sampling the ratio of the sides, or a path on which that ratio is unbounded."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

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
    all_of,
    call,
    expression,
    variable_names,
)
from lemmacheck.search.analysis.integral_test import bracket
from lemmacheck.search.analysis.looks import remembered
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.analysis.ratios import BITS, likely_constants, runs_away
from lemmacheck.search.analysis.wording import readable
from lemmacheck.search.beyond import estimates
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.estimates import estimate
from lemmacheck.search.beyond.expansions import approaches_at_points, nearness
from lemmacheck.search.beyond.general import simplified
from lemmacheck.search.refuter import margin
from lemmacheck.search.sampling import Place, as_fraction, midpoint

FIRST_PATHS = 120
BLIND_PATHS = 12
STEPS, SHORT_STEPS, ROUGH_STEPS = (2**6, 2**12, 2**24), (8, 32, 128), (2**7, 2**14)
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
    likely = remembered(search, ("constants", goal), lambda: _candidates(goal, search))
    # Sampling may have missed the worst corner.
    for constant in likely + [100 * constant for constant in likely[-1:] if search.round > 1]:
        if proof := search.attempt(search.by, goal, constants.with_constant, constant=readable(constant)):
            return proof
    return None


class _Trial(NamedTuple):
    """A path as the kernel takes it, and what the numbers say along it."""

    arguments: dict[str, Any]
    fails: bool
    defined: bool


def _levels_off(goal: Statement, values: dict[str, Expr]) -> bool:
    """Whether rough values of sides with no closed form show that their ratio stops growing along a path."""
    m, (smaller, larger, _) = fresh(goal, "m"), hidden_sides(goal)
    ratios = []
    with ctx.workprec(estimates.BITS):
        for step in (
            SHORT_STEPS[1:] if any(forms.calls(value, "exp") for value in values.values()) else ROUGH_STEPS
        ):
            point = {name: evaluate(value, {m.name: fmpq(step)}) for name, value in values.items()}
            size = estimate(larger, point)
            if not size > 0:
                return False
            ratios.append(estimate(smaller, point) / size)
    return bool(ratios[1] < ratios[0] * 1.02)


def _trial(goal: Statement, values: dict[str, Expr], sides: tuple[Expr, Expr] | None) -> _Trial | None:
    m, conditions = fresh(goal, "m"), logic.positive_form(all_of(*scalar_part(goal).conditions))
    steps = SHORT_STEPS if any(forms.calls(value, "exp") for value in values.values()) else STEPS
    with ctx.workprec(BITS):
        points = [
            {name: evaluate(value, {m.name: fmpq(step)}) for name, value in values.items()} for step in steps
        ]
        room = margin(conditions, Place(points[-1]))
        if not room.is_finite() or room < 0:
            return None
        defined = not sides or enclose(call("add", *sides), points[-1]).is_finite()
    fails = runs_away(*sides, list(points)) if sides else not _levels_off(goal, values)
    arguments = {
        "path": {
            name: Template(m.name, readable(value)) for name, value in values.items() if fails or not defined
        },
        "parameter": m.name,
        "whole_numbers": any(variable_names(values[name]) for name in goal.integers & values.keys()),
    }
    return _Trial(arguments, fails, defined)


def _trials(goal: Statement, search: Search) -> Iterator[_Trial]:
    """Paths that seem to stay inside the conditions. Each round takes up those of the last, and adds more."""
    sides = remembered(search, ("sides", goal), lambda: _scalar_sides(goal, search))
    if limit_of(goal):
        given = (arguments["path"] for arguments in approaches_at_points(goal, search))
        yield from filter(
            None, (_trial(goal, {name: part.body for name, part in path.items()}, sides) for path in given)
        )
        return
    moving = set(goal.variables) - hidden_sides(goal)[2]
    source, tried = search.memory.setdefault(("paths", goal), (paths(goal, fresh(goal, "m"), moving), []))
    yield from filter(None, list(tried))
    count = FIRST_PATHS * 3**search.round if sides else BLIND_PATHS * 2**search.round
    for values in itertools.islice(source, max(0, count - len(tried))):
        tried.append(trial := _trial(goal, values, sides))
        search.check_time()
        yield from [trial] if trial else []


@tactic(5, shows="refuted", asymptotic=True)
def unbounded_ratio(goal: Statement, search: Search) -> Proof | None:
    if not forms.hides_constant(goal.conclusion):
        return None
    names = forms.sequence_names(all_of(goal.conclusion, *goal.conditions))
    levels = {name: expression(1) for name in names if f"{name}[]" not in forms.laws(goal)}
    for trial in _trials(constants.levelled(goal, levels), search):
        arguments = {"shows": "refuted", "levels": levels, **trial.arguments}
        if trial.fails and (proof := search.attempt(search.by, goal, constants.no_constant, **arguments)):
            return proof
    return None


@tactic(6, shows="undefined", asymptotic=True)
def undefined_side(goal: Statement, search: Search) -> Proof | None:
    for trial in _trials(goal, search) if forms.hides_constant(goal.conclusion) else ():
        arguments = {"shows": "undefined", **trial.arguments}
        if not trial.defined and (
            proof := search.attempt(search.by, goal, failing_paths.undefined_along, **arguments)
        ):
            return proof
    return None
