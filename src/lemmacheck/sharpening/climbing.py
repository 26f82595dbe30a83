"""Pushing a counterexample as far along the constant's range as it will go. This proves nothing.

A point is held in coordinates relative to the ends of its range, so it follows an end that moves with the
constant. Each trial point costs one evaluation: it is kept only if it fails where the best one so far holds.
"""

import itertools
import math
import random
import time
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from flint import ctx

from lemmacheck.kernel import logic, points, signs
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import Expr, Formula
from lemmacheck.search.refuter import margin
from lemmacheck.search.sampling import Choice, Place, Region, Sampler
from lemmacheck.search.witnesses import simplest
from lemmacheck.sharpening.family import Family

# The number of a case of the conditions, and each variable's coordinate.
Spot = tuple[int, dict[str, float]]

RESOLUTION = Fraction(1, 2**50)
TINY = Fraction(1, 2**80)
# At this coordinate a point is within 1e-17 of an open end, or as far out on an unbounded side.
REMOTE = 40.0
FARTHEST = 150.0
LANDMARKS = (-math.inf, math.inf, -REMOTE, REMOTE, 0.0)
PATIENCE = 300
BITS = 600


class Climber:
    def __init__(self, family: Family) -> None:
        self.family = family
        self.spot: Spot | None = None
        self._rng = random.Random(0)
        self._steps: dict[str, float] = {}
        # Constants are most often decided at a corner, so after a gain each variable is tried at its ends.
        self._jumps: list[tuple[str, float]] = []
        self._instance = lru_cache(maxsize=8)(self._make_instance)

    def _make_instance(self, value: Fraction) -> tuple[list[Region], Formula]:
        statement = self.family.at(value)
        try:
            return Sampler(statement).regions, logic.positive_form(statement.conclusion)
        except Rejected:
            return [], statement.conclusion

    def fails(self, spot: Spot, value: Fraction) -> bool:
        (regions, conclusion), (case, choices) = self._instance(value), spot
        if case >= len(regions):
            return False
        with ctx.workprec(BITS):
            place = regions[case].place(choices)
            return place is not None and bool(margin(conclusion, place) < 0)

    def witness(self, value: Fraction) -> dict[str, Expr] | None:
        """The best point, made as simple as it can be, if the claim is false there."""
        if self.spot is None or not self.fails(self.spot, value):
            return None
        (regions, conclusion), statement = self._instance(value), self.family.at(value)
        region = regions[self.spot[0]]
        choices = dict[str, Choice](self.spot[1])

        def is_witness(place: Place) -> bool:
            return bool(margin(conclusion, place) < 0) and points.meets_conditions(statement, place.exact())

        with ctx.workprec(BITS):
            place = region.place(choices)
            return simplest(statement, region, choices, is_witness) or (place.exact() if place else None)

    def climb(self, start: Fraction, limit: Fraction, until: float) -> Fraction:
        """Return the last value from `start` towards `limit` at which a counterexample was seen."""
        low, high, misses, gain = start, start, 0, Fraction(0)
        self.spot, self._jumps = None, []
        while misses < PATIENCE and low != limit and time.monotonic() < until:
            spot, moved = self._propose(high)
            spot = self._settled(spot, high)
            if self.fails(spot, high):
                before, step = low, max(abs(high - low), gain if self.family.whole else gain / 4)
                self.spot, (low, high), misses = spot, self._advance(spot, high, limit, step), 0
                gain = abs(low - before)
                if moved:
                    self._steps[moved] *= 2
                if not self._jumps:
                    self._jumps = list(itertools.product(spot[1], (-math.inf, math.inf)))
                continue
            misses += 1
            if moved:
                self._steps[moved] *= -0.6
            if self.spot and (middle := self._middle(low, high)) is not None:
                low, high = (middle, high) if self.fails(self.spot, middle) else (low, middle)
                misses = 0
        return low

    def _propose(self, value: Fraction) -> tuple[Spot, str | None]:
        """Return a point to try, and the variable whose step made it, if a step did."""
        rng, names = self._rng, self.family.at(value).variables if self.spot is None else list(self.spot[1])
        if self.spot and self._jumps:
            name, end = self._jumps.pop()
            return (self.spot[0], self.spot[1] | {name: end}), None
        roll = rng.random()
        if self.spot is None or not names or roll < 0.15:
            case = rng.randrange(len(self._instance(value)[0]) or 1)
            return (case, {name: self._coordinate() for name in names}), None
        (case, choices), name = self.spot, rng.choice(names)
        if roll < 0.35:
            others = rng.sample(names, min(len(names), rng.choice([1, 1, 2])))
            return (case, choices | {other: self._coordinate() for other in others}), None
        step = self._steps.setdefault(name, 0.5)
        if not 1e-9 < abs(step) < FARTHEST:
            step = self._steps[name] = rng.choice([-1, 1]) * 10 ** rng.uniform(-4, 0.5)
        here = choices[name] if math.isfinite(choices[name]) else math.copysign(3, choices[name])
        return (case, choices | {name: max(-FARTHEST, min(FARTHEST, here + step))}), name

    def _settled(self, spot: Spot, value: Fraction) -> Spot:
        """Keep a point off open ends. Often, move it to the edge of a condition that is no plain bound."""
        regions, (case, choices) = self._instance(value)[0], spot
        if case >= len(regions):
            return spot
        choices = dict(choices)
        for name, lower, upper, others in regions[case].sections:
            bounds = upper if choices[name] > 0 else lower
            if math.isinf(choices[name]) and (not bounds or any(strict for _, strict in bounds)):
                choices[name] = math.copysign(REMOTE, choices[name])
            if any(allowed != signs.ZERO for _, allowed in others) and self._rng.random() < 0.7:
                choices[name] = _edge(regions[case], choices, name)
        return case, choices

    def _coordinate(self) -> float:
        if self._rng.random() < 0.6:
            return self._rng.choice(LANDMARKS)
        return self._rng.gauss(0, self._rng.choice([1, 2, 6]))

    def _advance(
        self, spot: Spot, start: Fraction, limit: Fraction, step: Fraction
    ) -> tuple[Fraction, Fraction]:
        """Return a value at which the point fails, and a little further one at which it does not."""
        low = start
        for high in self._strides(start, limit, step):
            if not self.fails(spot, high):
                break
            low = high
        while abs(high - low) > abs(low - start) / 16 and (middle := self._middle(low, high)) is not None:
            low, high = (middle, high) if self.fails(spot, middle) else (low, middle)
        return low, high

    def _strides(self, start: Fraction, limit: Fraction, step: Fraction) -> Iterator[Fraction]:
        room = abs(limit - start)
        step = step or (Fraction(1) if self.family.whole else min(room, max(abs(start), Fraction(1))) / 64)
        for length in itertools.takewhile(
            lambda length: length < room, (step * 8**k for k in itertools.count())
        ):
            yield start + length * (1 if limit > start else -1)
        yield limit

    def _middle(self, low: Fraction, high: Fraction) -> Fraction | None:
        return middle_of(low, high, self.family.whole, RESOLUTION)


def middle_of(first: Fraction, second: Fraction, whole: bool, resolution: Fraction) -> Fraction | None:
    """A value between the two, or None once they are neighbours at this relative resolution."""
    if abs(first - second) <= (1 if whole else max(resolution * abs(first), TINY)):
        return None
    if first * second < 0:
        return Fraction(0)
    small, large = sorted(max(abs(value), Fraction(1)) for value in (first, second))
    if large > 64 * small:
        return Fraction(math.isqrt(int(large * small)) * (1 if first + second > 0 else -1))
    return Fraction((first + second) // 2) if whole else Fraction(float((first + second) / 2))


def _edge(region: Region, choices: dict[str, float], name: str) -> float:
    """The nearest coordinate of one variable at which the point is only just inside the region."""

    def inside(coordinate: float) -> bool:
        with ctx.workprec(BITS):
            return region.place(choices | {name: coordinate}) is not None

    start = max(-FARTHEST, min(FARTHEST, choices[name]))
    started_inside = inside(start)
    nearby = (start + way * distance for distance in (0.01, 0.5, 4, 30, 100) for way in (1, -1))
    if (other := next((place for place in nearby if inside(place) != started_inside), None)) is None:
        return choices[name]
    within, without = (start, other) if started_inside else (other, start)
    while abs(within - without) > 1e-13 * max(1, abs(within)):
        middle = (within + without) / 2
        within, without = (middle, without) if inside(middle) else (within, middle)
    return within
