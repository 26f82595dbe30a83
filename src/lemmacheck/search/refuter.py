"""The hunt for a point where a claim is false or has no value. The kernel certifies whatever is found."""

import itertools
import math
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lemmacheck.kernel import logic, points
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import Expr, Formula, Relation, Statement, Variable
from lemmacheck.search.models import algebraic_points, failure_regions
from lemmacheck.search.sampling import BITS, Choice, Place, Region, Sampler, precision_for
from lemmacheck.search.witnesses import simplest

NEAR, FAR = (0.7, 1.5, 1.5, 3.0), (1.0, 3.0, 8.0, 25.0, 100.0, 1000.0)
PLAIN: tuple[Choice, ...] = (fmpq(1), -math.inf, fmpq(0), math.inf, 0.0, fmpq(2), fmpq(1, 2), fmpq(-1))
MOST_PLAIN_POINTS = 60
MOST_EXACT_CHECKS = 12
DESCENT_STEPS = 50


class Finding(NamedTuple):
    verdict: str
    point: dict[str, Expr]


Choices = dict[str, Choice]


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
        self.tightest: tuple[float, Place] | None = None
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
        for region in self.regions:
            for choices in itertools.chain(
                self._plain(region), (region.random_choices(self._rng, NEAR) for _ in range(30))
            ):
                finding = self._look(region, choices)[1]
                if finding or time.monotonic() > until:
                    return finding
        return None

    def _all_looks(self) -> Iterator[Finding | None]:
        for round_number in itertools.count():
            for region in self.regions:
                self._exact_checks = 0
                starts = []
                for count in range(150 if region.names else 1):
                    choices = (
                        self._near_plain(region)
                        if count % 3 == 2
                        else region.random_choices(self._rng, FAR if count % 3 else NEAR)
                    )
                    score, finding = self._look(region, choices)
                    yield finding
                    starts.append((score, count, choices))
                # The tightest points are often harmless ties, so other starts get their turn.
                usable = sorted(start for start in starts if math.isfinite(start[0]))
                for score, _, choices in usable[:1] + self._rng.sample(usable, min(len(usable), 2)):
                    yield from self._descend(region, choices, score)
            if round_number == 0:
                yield from self._from_algebra()
            if not self.regions or not self.statement.variables:
                return

    def _from_algebra(self) -> Iterator[Finding | None]:
        """Try the edges of domains, ties and Z3's models, which sampling would never hit."""
        for region in failure_regions(self.statement, self.conclusion):
            self._exact_checks = 0
            for choices in itertools.islice(self._plain(region), 12):
                yield self._look(region, choices)[1]
            for point in algebraic_points(region):
                yield self._certified(point)
        for region in self.regions if self.example is None else ():
            for point in algebraic_points(region):
                yield self._certified(point)

    def _plain(self, region: Region) -> Iterator[Choices]:
        names = region.names
        yield from (dict.fromkeys(names, choice) for choice in PLAIN[:5])
        if len(PLAIN) ** len(names) <= MOST_PLAIN_POINTS + 4:
            yield from (
                dict(zip(names, row, strict=True)) for row in itertools.product(PLAIN, repeat=len(names))
            )
        for _ in range(MOST_PLAIN_POINTS // 2 if len(names) > 1 else 0):
            yield self._plain_choice(region)

    def _plain_choice(self, region: Region) -> Choices:
        choices: Choices = {}
        for name in region.names:
            choices[name] = self._rng.choice([*PLAIN, 0.0, -math.inf, *map(Variable, choices)])
        return choices

    def _near_plain(self, region: Region) -> Choices:
        """A plain point, moved a little: inequalities that are too sharp fail just beside their ties."""
        size, choices = 10 ** -self._rng.uniform(0.5, 5), self._plain_choice(region)
        for name, choice in choices.items():
            nudge = self._rng.gauss(0, size)
            if not isinstance(choice, float):
                if name not in region.context.integers:
                    choices[name] = choice + (fmpq if isinstance(choice, fmpq) else Fraction)(
                        *nudge.as_integer_ratio()
                    )
            elif math.isfinite(choice):
                choices[name] = choice + nudge
        return choices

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
        """Return the logarithm of the margin at a point, and what the kernel certifies there."""
        place, room = self._measure(region, choices)
        if place is None:
            return math.inf, None
        if self.example is None and points.meets_conditions(self.statement, place.exact()):
            self.example = place.exact()
        if room > 0:
            score = (
                float(room.log().mid()) if room < 0.5 else -float((1 - room).mid().max(arb(2) ** -9000).log())
            )
            if self.tightest is None or score < self.tightest[0]:
                self.tightest = score, place
            return score, None
        suspect = room < 0 or not room.is_finite() or _is_strict(self.conclusion) or not region.names
        small = all(value.height_bits() < 200 for value in place.values.values() if isinstance(value, fmpq))
        if suspect and (room < 0 or (small and self._exact_checks < MOST_EXACT_CHECKS)):
            self._exact_checks += 1
            if finding := self._certified(place.exact()):
                wanted = finding.verdict

                def same(place: Place) -> bool:
                    return not margin(self.conclusion, place) > 0 and self._verdict(place.exact()) == wanted

                return -math.inf, Finding(
                    wanted, simplest(self.statement, region, choices, same) or finding.point
                )
        return math.inf, None

    def _measure(self, region: Region, choices: Choices) -> tuple[Place | None, arb]:
        bits = BITS if region.caps else precision_for(choices.values())
        # Ties cost the most and tell the least, so only some get the highest precisions.
        slow = any(isinstance(choice := choices[name], float) and choice > 3 for name in region.caps)
        for precision in (bits, 4 * bits, 24 * bits)[: 1 if slow else 3 if self._rng.random() < 0.3 else 2]:
            with ctx.workprec(precision):
                place = region.place(choices)
                room = margin(self.conclusion, place) if place else arb.nan()
            if place is None or room > 0 or room < 0 or room.is_zero() or precision > 1500:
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
