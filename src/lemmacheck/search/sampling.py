"""Points inside coupled conditions: each variable in turn is placed between its bounds."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from flint import arb, ctx, fmpq

from lemmacheck.kernel import logic, signs
from lemmacheck.kernel.balls import Value, evaluate
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.numeric import Balls, signs_of
from lemmacheck.kernel.region import Section
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import Call, Expr, Formula, Number, Statement, substitute, variable_names, walk
from lemmacheck.search.solving import roots

BITS = 192
FARTHEST = 3000.0
MODEST = 11.5
# Arb can take seconds over these functions when the arguments at these positions are large.
SLOW_ARGUMENTS = {"betainc": (0, 1), "binom_cdf": (0, 1), "chi2_cdf": (1,)}
# A float is a coordinate: 0 is the middle of the range, each unit is a factor e nearer to an end, and an
# infinity is the end itself. A rational or a tree in earlier variables is the value.
Choice = float | fmpq | Expr


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def nearest_integer(value: fmpq) -> fmpq:
    return fmpq((value + fmpq(1, 2)).floor())


def midpoint(ball: arb) -> fmpq:
    mantissa, exponent = ball.mid().man_exp()
    if abs(exponent) > 100_000:
        raise OverflowError
    return mantissa * fmpq(2) ** int(exponent)


@dataclass
class Place:
    """A point. A variable with an irrational value also has a tree that gives it exactly."""

    values: dict[str, Value] = field(default_factory=dict)
    trees: dict[str, Expr] = field(default_factory=dict)

    def balls(self) -> Balls:
        return Balls({name: arb(value) for name, value in self.values.items()})

    def exact(self) -> dict[str, Expr]:
        found: dict[str, Expr] = {}
        for name, value in self.values.items():
            found[name] = (
                Number(as_fraction(value)) if isinstance(value, fmpq) else substitute(self.trees[name], found)
            )
        return found


@dataclass
class _Edge:
    value: Value
    tree: Expr
    strict: bool


class Region:
    """The points of a context. Call its methods inside `flint.ctx.workprec`."""

    def __init__(
        self, context: Context, names: Iterable[str], caps: Mapping[str, float] | None = None
    ) -> None:
        """`caps` holds the largest coordinates of variables that must not grow huge."""
        self.context, self.caps = context, caps or {}
        free = [Section(name, [], [], []) for name in sorted(set(names) - set(context.sections))]
        self.sections = [*free, *context.sections.values()]
        self.names = [section.name for section in self.sections]
        self._bounds = {
            section.name: [[(to_tree(value), strict) for value, strict in side] for side in section[1:3]]
            for section in self.sections
        }
        self._roots = {
            section.name: [
                to_tree(root)
                for term, allowed in section.others
                if allowed == signs.ZERO
                for root in roots(term, section.name, context)
            ]
            for section in self.sections
        }

    def random_choices(self, rng: random.Random, scales: Sequence[float]) -> dict[str, Choice]:
        """Coordinates at these scales, or ends. A bound that ties variables is where a claim is often tight."""
        choices: dict[str, Choice] = {}
        for name, lower, upper, _ in self.sections:
            sides = ((-math.inf, lower), (math.inf, upper))
            tied = [end for end, bounds in sides if any(value.variables for value, _ in bounds)]
            if rng.random() < (0.4 if tied else 0.12):
                choices[name] = rng.choice(tied or [-math.inf, math.inf])
            else:
                choices[name] = rng.gauss(0, rng.choice(scales))
        return choices

    def place(self, choices: Mapping[str, Choice]) -> Place | None:
        """The chosen point, or None if it is outside. A hypothesis that cannot be decided counts as met."""
        place = Place()
        try:
            for section in self.sections:
                if not self._extend(place, section, choices[section.name]):
                    return None
        except OverflowError:
            return None
        return place

    def _extend(self, place: Place, section: Section, choice: Choice) -> bool:
        name = section.name
        low, high = (
            self._edge(place, bounds, way) for bounds, way in zip(self._bounds[name], (1, -1), strict=True)
        )
        if any(edge and not arb(edge.value).is_finite() for edge in (low, high)):
            return False
        options: list[Choice] = [choice]
        if solutions := self._roots[name]:
            options = list(solutions[:: -1 if isinstance(choice, float) and choice < 0 else 1])
        elif low and high and (low.tree == high.tree or arb(low.value).overlaps(arb(high.value))):
            options = [low.tree]
        for option in options:
            if isinstance(option, float):
                option = option if high else min(option, self.caps.get(name, math.inf))
                option = _position(option, low, high, name in self.context.integers)
            value = evaluate(option, place.values) if isinstance(option, Expr) else option
            if isinstance(option, Expr):
                place.trees[name] = option
            place.values[name] = midpoint(value) if isinstance(value, arb) and value.is_integer() else value
            if self._fits(place, section, low, high):
                return True
        return False

    def _edge(self, place: Place, bounds: list[tuple[Expr, bool]], way: int) -> _Edge | None:
        best = None
        for tree, strict in bounds:
            edge = _Edge(evaluate(tree, place.values), tree, strict)
            if best is None or (gain := (edge.value - best.value) * way) > 0 or (strict and not gain < 0):
                best = edge
        return best

    def _fits(self, place: Place, section: Section, low: _Edge | None, high: _Edge | None) -> bool:
        value = place.values[section.name]
        if section.name in self.context.integers and not (isinstance(value, fmpq) and value.q == 1):
            return False
        for edge, way in ((low, 1), (high, -1)):
            if (
                edge
                and (gap := (value - edge.value) * way) is not None
                and (gap < 0 or (edge.strict and not gap > 0))
            ):
                return False
        balls = place.balls() if section.others else Balls({})
        for term, allowed in section.others:
            ball = balls.of(term)
            if not ball.is_finite() or not (signs.ZERO if 0 in ball else signs_of(ball)) & allowed:
                return False
        return isinstance(value, fmpq) or value.is_finite()


def _position(coordinate: float, low: _Edge | None, high: _Edge | None, whole: bool) -> fmpq | Expr:
    near, far, way = (low, high, 1) if low and (coordinate <= 0 or not high) else (high, low, -1)
    if near is None:
        value = midpoint(_rounded(arb(max(-FARTHEST, min(FARTHEST, coordinate))).sinh()))
        return nearest_integer(value) if whole else value
    distance = coordinate * way
    if distance == -math.inf and not near.strict and not whole:
        return near.tree
    size, start = arb(max(-FARTHEST, min(FARTHEST, distance))).exp(), arb(near.value)
    offset = abs(arb(far.value) - start) * size / (1 + size) if far else size * abs(start).max(arb(1))
    if whole:
        first = (near.value * way).floor() + 1 if near.strict else (near.value * way).ceil()
        return (midpoint(arb(first).upper()) + midpoint(offset).floor()).ceil() * fmpq(way)
    return (near.value if isinstance(near.value, fmpq) else midpoint(start)) + midpoint(
        _rounded(offset)
    ) * way


def _rounded(ball: arb) -> arb:
    with ctx.workprec(48):
        return +ball.mid()


def slow_variables(node: Expr | Formula) -> frozenset[str]:
    calls = (part for part in walk(node) if isinstance(part, Call) and part.function in SLOW_ARGUMENTS)
    return frozenset(
        name
        for call in calls
        for index in SLOW_ARGUMENTS[call.function]
        for name in variable_names(call.arguments[index])
    )


class Sampler:
    """A statement's conditions as regions to draw from: one for each way in which they can hold."""

    def __init__(self, statement: Statement) -> None:
        contexts = logic.cases(statement.conditions, statement.integers)
        caps = dict.fromkeys(slow_variables(statement.conclusion), MODEST)
        self.regions = [
            Region(case, statement.variables, caps) for case in contexts if not case.contradictory
        ]


def precision_for(choices: Iterable[Choice]) -> int:
    """Enough bits to tell a point from the ends that it is near."""
    sizes = [
        min(abs(choice), FARTHEST)
        for choice in choices
        if isinstance(choice, float) and math.isfinite(choice)
    ]
    return BITS + int(2 * max(sizes, default=0))
