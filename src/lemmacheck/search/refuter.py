"""The hunt for a point where a claim is false or has no value. The kernel certifies whatever is found."""

import itertools
import math
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lemmacheck.kernel import logic, points
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import Expr, Formula, Relation, Statement, children
from lemmacheck.search import starts
from lemmacheck.search.models import algebraic_points, failure_regions
from lemmacheck.search.sampling import BITS, Place, Region, Sampler, precision_for
from lemmacheck.search.starts import Choices
from lemmacheck.search.witnesses import simplest

POINTS_IN_A_ROUND = 150
MOST_EXACT_CHECKS = 12
DESCENT_STEPS = 50
MODERATE_BITS = BITS + 30
MOST_BITS = 8000


class Finding(NamedTuple):
    verdict: str
    point: dict[str, Expr]


def margin(formula: Formula, place: Place) -> arb:
    """How comfortably a formula holds: below 0 if it is false, and NaN if it may have no value."""
    if isinstance(formula, Relation):
        left, right = enclose(formula.left, place.values), enclose(formula.right, place.values)
        size = abs(left).mid() + abs(right).mid()
        gap = (left - right) / size if size > 0 else left - right
        return {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[formula.comparison[0]]
    result = arb(1 if formula.kind == "and" else -1)
    for part in formula.parts:
        result = (result.min if formula.kind == "and" else result.max)(margin(part, place))
        if result < 0 if formula.kind == "and" else result > 0:
            break
    return result


def _bits_lost(formula: Formula, place: Place) -> int:
    """Where one side cancels to nothing, as 1 - Phi(x) does, the other side tells how small it may be."""
    sides = [enclose(side, place.values) for side in children(formula) if isinstance(side, Expr)]
    sizes = [abs(side).log() / arb.const_log2() for side in sides if side > 0 or side < 0]
    return int(min(max([0.0, *(-float(size.mid()) for size in sizes)]), MOST_BITS))


def _score(room: arb) -> float:
    """Increases with the margin, and keeps changing where the margin is very near 0 or 1."""
    return float(room.log().mid() if room < 0.5 else -(1 - room).mid().max(arb(2) ** -9000).log())


def _is_strict(formula: Formula) -> bool:
    if isinstance(formula, Relation):
        return formula.comparison in ("<", ">", "!=")
    return any(map(_is_strict, formula.parts))


class Refuter:
    """Looks for longer each time it is asked. It also keeps an example of the conditions, and the tightest point."""

    def __init__(self, statement: Statement, *, where_defined: bool = False) -> None:
        self.statement, self.where_defined = statement, where_defined
        self.conclusion = logic.positive_form(statement.conclusion)
        self.regions = Sampler(statement).regions
        self.example: dict[str, Expr] | None = None
        self._tightest: tuple[arb, Region, Choices] | None = None
        self._rng = random.Random(0)
        self._exact_checks = 0
        self._looks = self._all_looks()

    def hunt(self, until: float) -> Finding | None:
        """Look until the time is up."""
        for finding in self._looks:
            if finding is not None:
                return finding
            if time.monotonic() > until:
                break
        return None

    def glance(self, until: float) -> Finding | None:
        """One quick pass over the likeliest points."""
        for region in self.regions:
            for choices in starts.likeliest(region, self._rng):
                finding = self._look(region, choices)[1]
                if finding or time.monotonic() > until:
                    return finding
        return None

    def tightest(self) -> dict[str, Expr] | None:
        """A simple point at which the margin is within a factor 2 of the least that was seen."""
        if self._tightest is None:
            return None
        room, region, choices = self._tightest
        return simplest(
            self.statement, region, choices, lambda place: margin(self.conclusion, place) < 2 * room
        )

    def _all_looks(self) -> Iterator[Finding | None]:
        for round_number in itertools.count():
            for region in self.regions if self.statement.variables else ():
                yield from self._round(region)
            if round_number == 0:
                yield from self._from_algebra()
            if not self.regions or not self.statement.variables:
                return

    def _round(self, region: Region) -> Iterator[Finding | None]:
        self._exact_checks, scored = 0, []
        for choices in starts.varied(region, self._rng, POINTS_IN_A_ROUND):
            score, finding = self._look(region, choices)
            yield finding
            if math.isfinite(score):
                scored.append((score, choices))
        scored.sort(key=lambda pair: pair[0])
        # The tightest points are often harmless ties, so other starts get their turn.
        for score, choices in scored[:1] + self._rng.sample(scored, min(len(scored), 2)):
            yield from self._descend(region, choices, score)

    def _from_algebra(self) -> Iterator[Finding | None]:
        """Try the edges of domains, ties and Z3's models, which sampling would never hit."""
        for region in failure_regions(self.statement, self.conclusion):
            self._exact_checks = 0
            for choices in itertools.islice(starts.plain(region, self._rng), 12):
                yield self._look(region, choices)[1]
            for point in algebraic_points(region):
                yield self._certified(point)
        for region in self.regions if self.example is None else ():
            for point in algebraic_points(region):
                yield self._certified(point)

    def _descend(self, region: Region, choices: Choices, score: float) -> Iterator[Finding | None]:
        """Pattern search on the margin, with a step for each coordinate that grows while it helps."""
        steps = {name: 0.5 for name, choice in choices.items() if isinstance(choice, float)}
        for name in itertools.islice(itertools.cycle(list(steps)), DESCENT_STEPS * min(len(steps), 3)):
            here = choices[name]
            assert isinstance(here, float)
            moved = here + steps[name] if math.isfinite(here) else self._rng.gauss(0, 2)
            trial = {**choices, name: math.copysign(math.inf, moved) if 4 < abs(steps[name]) < 9 else moved}
            better, finding = self._look(region, trial)
            yield finding
            if better < score:
                choices, score, steps[name] = trial, better, steps[name] * 2
            else:
                steps[name] *= -0.55

    def _look(self, region: Region, choices: Choices) -> tuple[float, Finding | None]:
        """Return the score of the margin at a point, and what the kernel certifies there."""
        place, room = self._measure(region, choices)
        if place is None:
            return math.inf, None
        if self.example is None and points.meets_conditions(self.statement, place.exact()):
            self.example = place.exact()
        if room > 0:
            # Far out, margins shrink without telling a reader anything.
            if precision_for(choices.values()) < MODERATE_BITS and (
                not self._tightest or room < self._tightest[0]
            ):
                self._tightest = room, region, choices
            return _score(room), None
        if not (room < 0 or self._worth_exact_check(place, room)):
            return math.inf, None
        self._exact_checks += 1
        if (finding := self._certified(place.exact())) is None:
            return math.inf, None

        def fails_alike(place: Place) -> bool:
            return not margin(self.conclusion, place) > 0 and self._verdict(place.exact()) == finding.verdict

        simple = simplest(self.statement, region, choices, fails_alike)
        return -math.inf, Finding(finding.verdict, simple or finding.point)

    def _worth_exact_check(self, place: Place, room: arb) -> bool:
        suspect = not room.is_finite() or _is_strict(self.conclusion) or not place.values
        small = all(value.height_bits() < 200 for value in place.values.values() if isinstance(value, fmpq))
        return suspect and small and self._exact_checks < MOST_EXACT_CHECKS

    def _measure(self, region: Region, choices: Choices) -> tuple[Place | None, arb]:
        """The margin, looked at a second time with more precision if its sign is unclear."""
        bits = BITS if region.caps else precision_for(choices.values())
        slow = any(isinstance(choice := choices[name], float) and choice > 3 for name in region.caps)
        for _ in range(2):
            with ctx.workprec(bits):
                place = region.place(choices)
                room = margin(self.conclusion, place) if place else arb.nan()
                if place is None or room > 0 or room < 0 or room.is_zero() or slow:
                    break
                bits = max(4 * BITS, bits + _bits_lost(self.conclusion, place))
            if bits > MOST_BITS:
                break
        return place, room

    def _verdict(self, point: dict[str, Expr]) -> str | None:
        try:
            with suppress(Rejected):
                return None if points.truth(self.conclusion, point) else "refuted"
        except points.NoValue:
            return None if self.where_defined else "undefined"
        return None

    def _certified(self, point: dict[str, Expr]) -> Finding | None:
        if not points.meets_conditions(self.statement, point):
            return None
        self.example = self.example or point
        verdict = self._verdict(point)
        return Finding(verdict, point) if verdict else None
