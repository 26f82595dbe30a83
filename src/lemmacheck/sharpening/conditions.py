"""Guessing one simple condition that keeps out every counterexample. This runs inside a worker."""

import contextlib
import itertools
import math
import operator
import random
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb, ctx

from lemmacheck.kernel import logic
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.tree import Comparison, Expr, Number, Relation, Statement, Variable, variable_names
from lemmacheck.search.refuter import Refuter, margin
from lemmacheck.search.sampling import Sampler, precision_for

Point = Mapping[str, float]

SAMPLES, LEAST_KEPT, MOST_VARIABLES = 240, 4, 5
HUNT_SECONDS = 0.08
SIZES = {Fraction(n) for n in range(21)} | {Fraction(1, n) for n in (2, 3, 4, 5, 6, 8)}
SIZES |= {Fraction(2, 3), Fraction(3, 4), Fraction(3, 2)}
SIZES |= {n * Fraction(10) ** power for n in (1, 2, 5) for power in range(-6, 10)}
THRESHOLDS = sorted(SIZES | {-size for size in SIZES})
COMPARE: dict[Comparison, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class Feature:
    """A quantity to put a threshold on: a variable, or its ratio to or product with a positive other one."""

    name: str
    other: str | None = None
    power: int = 0

    def at(self, point: Point) -> float:
        if self.other is None:
            return point[self.name]
        return (
            point[self.name] * point[self.other] if self.power > 0 else point[self.name] / point[self.other]
        )

    def condition(self, comparison: Comparison, threshold: Fraction) -> Relation:
        bound: Expr = Number(threshold)
        if self.other and threshold:
            top, bottom, other = threshold.numerator, threshold.denominator, Variable(self.other)
            if self.power > 0:
                bound = top / (other if bottom == 1 else bottom * other)
            else:
                bound = other if top == 1 else top * other
                bound = bound if bottom == 1 else bound / bottom
        return Relation(Variable(self.name), comparison, bound)


def guess_conditions(statement: Statement, until: float) -> Iterator[Relation]:
    """Yield conditions under which the refuter finds nothing, those that keep most of the range first."""
    good, bad = _classified(statement, time.monotonic() + (until - time.monotonic()) / 3)
    finding = Refuter(statement).glance(until)
    bad += [_floats(finding.point)] if finding else []
    names = variable_names(statement.conclusion)
    features = [Feature(name) for name in statement.variables]
    for name, other in itertools.permutations(names[:MOST_VARIABLES], 2):
        if all(0 < point[other] < math.inf for point in good + bad):
            features += [Feature(name, other, -1), Feature(name, other, 1)]
    offered: set[Relation] = set()
    while bad and time.monotonic() < until:
        options = (option for feature in features for option in _separating(feature, good, bad))
        ranked = sorted(options, key=lambda option: -option[0])
        if (condition := next((found for _, found in ranked if found not in offered), None)) is None:
            return
        offered.add(condition)
        refuter = Refuter(replace(statement, conditions=(*statement.conditions, condition)))
        if finding := refuter.glance(until) or refuter.hunt(time.monotonic() + HUNT_SECONDS):
            bad.append(_floats(finding.point))
        else:
            yield condition


def _floats(point: Mapping[str, Expr]) -> Point:
    return {name: float(enclose(value, {})) for name, value in point.items()}


def _classified(statement: Statement, until: float) -> tuple[list[Point], list[Point]]:
    """Sample points at which the claim is not seen to fail, and points at which it is."""
    regions, conclusion = Sampler(statement).regions, logic.positive_form(statement.conclusion)
    rng, good, bad = random.Random(0), list[Point](), list[Point]()
    for region in itertools.islice(itertools.cycle(regions), SAMPLES):
        choices = {name: rng.gauss(0, rng.choice([1, 2, 5])) for name in region.names}
        with ctx.workprec(precision_for(choices.values())), contextlib.suppress(OverflowError):
            if place := region.place(choices):
                room = margin(conclusion, place)
                point = {name: float(arb(value)) for name, value in place.values.items()}
                (bad if room < 0 or not room.is_finite() else good).append(point)
        if time.monotonic() > until:
            break
    return good, bad


def _separating(feature: Feature, good: list[Point], bad: list[Point]) -> Iterator[tuple[float, Relation]]:
    """Yield the widest simple bounds that no bad point meets, scored by the good points that they keep."""
    try:
        wanted, unwanted = [feature.at(point) for point in good], [feature.at(point) for point in bad]
    except ZeroDivisionError:
        return
    least, most = min(unwanted), max(unwanted)
    # Among equal scores the first wins, so closed bounds come first.
    bounds: list[tuple[Comparison, Fraction | None]] = [
        ("<=", max((size for size in THRESHOLDS if float(size) < least), default=None)),
        (">=", min((size for size in THRESHOLDS if float(size) > most), default=None)),
        ("<", next((size for size in THRESHOLDS if float(size) == least), None)),
        (">", next((size for size in THRESHOLDS if float(size) == most), None)),
        ("!=", next((size for size in THRESHOLDS if float(size) == least == most), None)),
    ]
    for comparison, threshold in bounds:
        if threshold is not None:
            kept = [value for value in wanted if COMPARE[comparison](value, float(threshold))]
            if len(kept) >= LEAST_KEPT and len(set(kept)) > 1:
                yield len(kept) * (0.8 if feature.other else 1), feature.condition(comparison, threshold)
