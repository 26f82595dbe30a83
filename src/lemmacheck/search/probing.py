"""Numerical looks at a goal, which steer the search and prune false subgoals. They prove nothing."""

import math
import random
from collections.abc import Iterable
from functools import lru_cache

from flint import arb, ctx

from lemmacheck.kernel import signs
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.lazy import lazy
from lemmacheck.kernel.numeric import Balls, signs_of
from lemmacheck.kernel.signs import Signs
from lemmacheck.kernel.terms import Term, to_tree
from lemmacheck.search.sampling import BITS, SLOW_ARGUMENTS, Choice, Region, slow_variables

# Coordinates along the range of a goal's only variable, in increasing order.
HALF_GRID = (0.15, 0.45, 0.75, 1.05, 1.4, 1.8, 2.3, 2.9, 3.6, 4.5, 6.0, 8.0, 11.0, 16.0, 24.0, math.inf)
GRID = (*(-step for step in reversed(HALF_GRID)), *HALF_GRID)
POINTS = 36
LARGEST_SLOW_COORDINATE = 5.0
SCALES = (0.7, 1.5, 1.5, 3.0, 7.0)


class Probe:
    """A fixed set of points in a context."""

    def __init__(self, context: Context, names: frozenset[str], modest: frozenset[str]) -> None:
        self.region = Region(context, names, dict.fromkeys(modest, LARGEST_SLOW_COORDINATE))
        self._signs: dict[Term, Signs] = {}

    @lazy
    def points(self) -> list[Balls]:
        names, rng = self.region.names, random.Random(0)
        choices: Iterable[dict[str, Choice]]
        if len(names) <= 1:
            choices = [dict.fromkeys(names, step) for step in GRID[:: 1 if names else len(GRID)]]
        else:
            choices = (self.region.random_choices(rng, SCALES) for _ in range(4 * POINTS))
        found = []
        for choice in choices:
            if (balls := self.at(choice)) is not None:
                found.append(balls)
            if len(found) == POINTS:
                break
        return found

    def at(self, choices: dict[str, Choice]) -> Balls | None:
        # An open or infinite end is approached only as far as the working precision can follow.
        with ctx.workprec(BITS):
            place = self.region.place({name: self._tamed(name, choice) for name, choice in choices.items()})
            return place.balls() if place else None

    def _tamed(self, name: str, choice: Choice) -> Choice:
        if not isinstance(choice, float) or math.isfinite(choice):
            return choice
        section = self.region.sections[self.region.names.index(name)]
        bounds = section.upper if choice > 0 else section.lower
        return choice if bounds and not any(strict for _, strict in bounds) else math.copysign(33.0, choice)

    def values(self, term: Term) -> list[arb]:
        points = self.points
        with ctx.workprec(BITS):
            return [point.of(term) for point in points]

    def signs(self, term: Term) -> Signs:
        """The signs seen. A value that is too close to 0 to tell is passed over."""
        if term not in self._signs:
            seen, points = 0, self.points
            with ctx.workprec(BITS):
                for point in points:
                    if (found := signs_of(point.of(term))) != signs.ANY:
                        seen |= found
                    if seen & signs.NONZERO == signs.NONZERO:
                        break
            self._signs[term] = seen
        return self._signs[term]

    def defined(self, term: Term) -> bool:
        values = self.values(term)
        return 5 * sum(value.is_finite() for value in values) >= 4 * len(values)


_probe = lru_cache(maxsize=5000)(Probe)


@lru_cache(maxsize=5000)
def probe(goal: Goal) -> Probe:
    slow = any(atom.function in SLOW_ARGUMENTS for atom in goal.term.all_atoms)
    modest = slow_variables(to_tree(goal.term)) if slow else frozenset()
    return _probe(goal.context, goal.term.variables - goal.context.variables, modest)


def looks_false(goal: Goal) -> bool:
    """Whether the goal fails at a probed point, or has no value at any of them."""
    looks = probe(goal)
    seen = looks.signs(goal.term)
    if not seen and looks.points and not any(value.is_finite() for value in looks.values(goal.term)):
        return bool(goal.term.variables) and goal.allowed != 0
    return not signs.within(seen, goal.allowed)
