"""Rough values of terms beyond scalars, which steer the search and prove nothing."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from flint import arb, ctx

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.balls import apply_ball, rational
from lemmacheck.kernel.beyond.statements import range_of, scalar_part
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.functions.record import NAN
from lemmacheck.kernel.tree import Call, Expr, Formula, Number, Relation, Statement, Variable
from lemmacheck.search.beyond.engine import FAILURES, Search
from lemmacheck.search.sampling import Place, Region, Sampler

BITS = 128
EXACT_TERMS = 48
NEGLIGIBLE = 1e-13
# A margin below this is taken for a violation, and not for an estimate's error.
CLEARLY = -1e-6
PROBES = 8
Values = Mapping[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])
ESTIMATORS: dict[str, Callable[..., Any]] = {}


def estimator(*functions: str) -> Callable[[Function], Function]:
    """Register `function(term, estimate, values)`, which returns a number or NaN."""

    def register(function: Function) -> Function:
        ESTIMATORS.update(dict.fromkeys(functions, function))
        return function

    return register


def estimate(expr: Expr, values: Values) -> arb:
    """NaN where there is no value, or no way to tell."""
    if isinstance(expr, Variable):
        return arb(values.get(expr.name, NAN))
    if isinstance(expr, Number):
        return arb(rational(expr.value))
    if not isinstance(expr, Call):
        return NAN
    if expr.function in FUNCTIONS:
        return apply_ball(expr.function, [estimate(part, values) for part in expr.arguments])
    try:
        value = ESTIMATORS[expr.function](expr, estimate, values) if expr.function in ESTIMATORS else NAN
        return value if isinstance(value, arb) else arb(float(value))
    except (*FAILURES, TypeError):
        return NAN


def _blocks(term: Callable[[int], arb], start: int, way: int, count: float) -> Iterator[arb]:
    """Sums over blocks of indices: single terms at first, and then Simpson's rule on blocks that grow."""
    done = 0
    while done < count:
        half = int(min(done // 30, (count - done - 1) / 2)) if done >= EXACT_TERMS else 0
        if half < 2:
            yield term(start + way * done)
            done += 1
            continue
        first, middle, last = (term(start + way * (done + step * half)) for step in range(3))
        yield (2 * half + 1) * (middle + (first + last - 2 * middle) * (half + 1) / (6 * half))
        done += 2 * half + 1


def _total(term: Callable[[int], arb], low: int, high: int | None) -> arb:
    if high is not None:
        half = (high - low + 1) // 2
        if half > 10**12:
            return NAN
        return sum(
            itertools.chain(_blocks(term, low, 1, half), _blocks(term, high, -1, high - low + 1 - half)),
            arb(0),
        )
    total, quiet = arb(0), 0
    for block in itertools.islice(_blocks(term, low, 1, math.inf), 520):
        total += block
        quiet = quiet + 1 if abs(block) < NEGLIGIBLE * abs(total) else 0
        if quiet > 2 or not total.is_finite():
            return total
    return total if abs(block) < 1e-5 * abs(total) else NAN


def _whole(value: arb) -> int:
    if (whole := value.unique_fmpz()) is None:
        raise ValueError("an end is not whole")
    return int(whole)


@estimator("sum", "prod", "maximum", "minimum")
def _range(term: Expr, estimate: Callable[[Expr, Values], arb], values: Values) -> arb:
    function, body, *ends = range_of(term, "sum", "prod", "maximum", "minimum")
    low, high = (None if forms.infinite(end) else _whole(estimate(end, values)) for end in ends)

    def at(index: int) -> arb:
        return estimate(body.body, {**values, body.variable: index})

    if low is None:
        return NAN
    if high is not None and high - low < 2 * EXACT_TERMS:
        join = {"sum": "add", "prod": "mul"}.get(function, function[:3])
        return apply_ball(join, [at(index) for index in range(low, high + 1)])
    if function == "prod":
        return _total(lambda index: at(index).log(), low, high).exp()
    return _total(at, low, high) if function == "sum" else NAN


def margin(formula: Formula, values: Values) -> float:
    """How comfortably a formula in positive form holds, between -1 and 1, or NaN."""
    if not isinstance(formula, Relation):
        parts = [margin(part, values) for part in formula.parts]
        join = min if formula.kind == "and" else max
        return math.nan if any(map(math.isnan, parts)) else join(parts, default=1 if join is min else -1)
    left, right = estimate(formula.left, values), estimate(formula.right, values)
    if not (left - right).is_finite():
        return math.nan
    gap = 0.0 if left.overlaps(right) else float((left - right).mid() / (abs(left) + abs(right)).mid())
    return {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[formula.comparison[0]]


def regions(goal: Statement) -> list[Region]:
    """Where the variables that are not random meet the scalar conditions."""
    fixed = tuple(name for name in goal.variables if name not in forms.laws(goal))
    return Sampler(replace(scalar_part(goal), variables=fixed)).regions


def _probes(goal: Statement) -> list[Place]:
    rng = random.Random(0)
    found: list[Place] = []
    for region in regions(goal):
        choices = [
            dict.fromkeys(region.names, -math.inf if region.context.integers >= {*region.names} else 0.0)
        ]
        choices += [
            {name: rng.gauss(0, 1.5) for name in region.names} for _ in range(PROBES * bool(region.names))
        ]
        found += filter(None, map(region.place, choices))
    return found


def looks_false(goal: Statement, search: Search, *, strictly: bool = False) -> bool:
    """Whether the conclusion fails at one of a few points. With `strictly`, having no value counts too."""
    key = ("probes", goal.variables, tuple(scalar_part(goal).conditions))
    with ctx.workprec(BITS):
        if key not in search.memory:
            search.memory[key] = _probes(goal)
        conclusion = logic.positive_form(goal.conclusion)
        margins = (margin(conclusion, place.values) for place in search.memory[key])
        return any(room < CLEARLY or (strictly and math.isnan(room)) for room in margins)
