"""Finding a hidden constant by sampling the ratio of the sides, or a path on which that ratio is unbounded."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import ctx, fmpq

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.analysis.intervals import known
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.balls import Value, enclose, evaluate
from lemmacheck.kernel.beyond import constants, failing_paths
from lemmacheck.kernel.beyond.constants import hidden_sides
from lemmacheck.kernel.beyond.statements import claiming, fresh, outer_forms, replaced, scalar_part
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.terms import variable
from lemmacheck.kernel.tree import (
    TRUE,
    Connective,
    Expr,
    Relation,
    Statement,
    Variable,
    all_of,
    call,
    expression,
    substitute,
    variable_names,
)
from lemmacheck.search.analysis.looks import remembered, tidy, values_of
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.analysis.wording import readable
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.expansions import approaches_at_points, nearness
from lemmacheck.search.refuter import margin
from lemmacheck.search.sampling import Place, Region, slow_variables

BITS = 320
SAMPLES = 120
NEAR, FAR = (0.7, 1.5, 3.0), (3.0, 8.0, 20.0)
# A ratio that is this much larger far out than at ordinary points is taken to be unbounded.
RUNAWAY = 50
FIRST_PATHS = 150
STEPS = (2**6, 2**12, 2**24)
Point = Mapping[str, Value]


def _scalar_sides(goal: Statement, search: Search) -> tuple[Expr, Expr] | None:
    """Both sides by closed forms, with a bound in place of a term that has no variable."""
    smaller, larger, _ = hidden_sides(goal)
    statement = claiming(goal, TRUE, *(nearness(goal) if limit_of(goal) else ()))
    both = replaced(smaller <= larger, values_of(statement, smaller <= larger, search, partly=True))
    for term in (term for term in outer_forms(both) if not variable_names(term)):
        for found in itertools.islice(search.known(claiming(goal, term <= 0), term, "bound"), 1):
            last = found.formula.parts[-1] if isinstance(found.formula, Connective) else found.formula
            both = replaced(both, {term: last.right}) if isinstance(last, Relation) else both
    return (both.left, both.right) if forms.is_scalar(both) else None


def _samples(goal: Statement, ratio: Expr, scales: tuple[float, ...]) -> list[Point]:
    conditions = (*scalar_part(goal).conditions, *(nearness(goal) if limit_of(goal) else ()))
    rng, found = random.Random(0), []
    for context in logic.cases(conditions, goal.integers):
        if not context.contradictory:
            region = Region(context, variable_names(ratio), slow_variables(ratio))
            corners = itertools.islice(
                itertools.product((-math.inf, math.inf, 0.0), repeat=len(region.names)), 81
            )
            choices = [dict(zip(region.names, corner, strict=True)) for corner in corners]
            for choice in choices + [region.random_choices(rng, scales) for _ in range(SAMPLES)]:
                found += (
                    [place.values]
                    if (place := region.place(_kept_near(region, choice, 2 * scales[-1])))
                    else []
                )
    return found


def _kept_near(region: Region, choice: dict[str, Any], reach: float) -> dict[str, Any]:
    """An end that is open or infinite is approached only so far."""
    for name, lower, upper, _ in region.sections:
        bounds = upper if choice[name] > 0 else lower
        if math.isinf(choice[name]) and (not bounds or any(strict for _, strict in bounds)):
            choice[name] = math.copysign(reach, choice[name])
    return choice


def _largest(ratio: Expr, points: list[Point]) -> float:
    balls = (enclose(ratio, point) for point in points)
    return max(
        (float(ball.mid()) for ball in balls if ball.is_finite() and ball.rel_accuracy_bits() > 8),
        default=1.0,
    )


def _shapes(goal: Statement, smaller: Expr, larger: Expr, allowed: set[str]) -> Iterator[Expr]:
    """Ways in which the constant may depend on its variables."""
    yield expression(1)
    if not allowed:
        return
    context, sizes = known(claiming(goal, TRUE)), []
    for name in sorted(allowed):
        here, (low, high) = Variable(name), context.span(variable(name))
        parts = [
            (here - Fraction(int(end.value.p), int(end.value.q))) * way
            for end, way in ((low, 1), (high, -1))
            if end.open and not end.infinite
        ]
        options = [1 / part for part in parts] + [call("abs", here)] * bool(low.infinite or high.infinite)
        sizes += [tidy(option, context) for option in options]
    yield from (size for size in sizes if context.holds(size > 0))
    for values in itertools.islice(paths(claiming(goal, TRUE), fresh(goal, "m"), (), kept=allowed), 3):
        with suppress(Rejected):
            corner = tidy(substitute(smaller / larger, values), context)
            yield from (
                (corner, 1 + call("abs", corner)) if context.holds(corner > 0) else [1 + call("abs", corner)]
            )
    size = tidy(call("add", 1, *sizes), context)
    product = tidy(call("mul", 1, *(1 + part for part in sizes)), context)
    yield from (
        size,
        product,
        product**2,
        call("pow", 2, size),
        call("pow", 4, size),
        size**size,
        (4 * product) ** (2 * product),
    )


def _round_up(value: float) -> Fraction:
    """The least of 1/4, 1/2, 1, 2, ..., 10, 20, ... that is not below a value."""
    if value <= 0.5 + 1e-9:
        return Fraction(1, 2) if value > 0.25 + 1e-9 else Fraction(1, 4) if value > 0 else Fraction(1)
    unit = 10 ** max(0, math.floor(math.log10(value)))
    return Fraction(math.ceil(value / unit - 1e-9) * unit)


def candidates(goal: Statement, search: Search) -> list[Expr]:
    """For each shape under which the ratio seems bounded: the least round multiple, and more generous ones."""
    if (found := _scalar_sides(goal, search)) is None:
        return [expression(size) for size in (2, 4, 1, 16)]
    (smaller, larger), options = found, []
    with ctx.workprec(BITS):
        near, far = (_samples(goal, smaller / larger, scales) for scales in (NEAR, FAR))
        for shape in dict.fromkeys(_shapes(goal, smaller, larger, hidden_sides(goal)[2])):
            ratio = smaller / (larger * shape)
            usual, extreme = _largest(ratio, near), _largest(ratio, far)
            if extreme <= RUNAWAY * abs(usual) < 1e12 and (
                extreme <= 2 * abs(usual) or not hidden_sides(goal)[2]
            ):
                least = _round_up(max(usual, extreme))
                scales = (least, _round_up(2 * least), _round_up(10 * least))
                options.append(
                    [
                        expression(size) if shape == expression(1) else shape if size == 1 else size * shape
                        for size in scales
                    ]
                )
    return [option for row in zip(*options[:3], strict=True) for option in row]


@tactic(18, "constants suggested by sampling", asymptotic=True)
def some_constant(goal: Statement, search: Search) -> Proof | None:
    if not forms.hides_constant(goal.conclusion):
        return None
    for constant in remembered(search, ("constants", goal), lambda: candidates(goal, search)):
        if proof := search.attempt(search.by, goal, constants.with_constant, constant=readable(constant)):
            return proof
    return None


def _point(values: Mapping[str, Expr], parameter: Variable, step: int) -> Point:
    return {name: evaluate(value, {parameter.name: fmpq(step)}) for name, value in values.items()}


def _runs_away(smaller: Expr, larger: Expr, points: list[Point]) -> bool:
    pairs = [(enclose(smaller, point), enclose(larger, point)) for point in points]
    f, g = pairs[-1]
    if (f > 0 and not g > 0) or (g < 0 and not f < 0):
        return bool(f.is_finite() and g.is_finite())
    first, second, third = (f / g if f > 0 else g / f for f, g in pairs)
    # Even log(log(m)) gains as much in the second step as in the first.
    return bool(third > second * 1.001 and (third - second) * 1.5 > second - first and third > 0)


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
        with ctx.workprec(BITS):
            promising = _runs_away(*sides, points) if sides else (blind := blind - 1) >= 0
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
