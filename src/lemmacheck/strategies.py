"""Hypothesis strategies for points that meet a claim's conditions."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction

from flint import arb, ctx, fmpq
from hypothesis import strategies as st

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.balls import rational
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.points import meets_conditions
from lemmacheck.kernel.region import Section
from lemmacheck.kernel.replay import replay
from lemmacheck.kernel.tree import Relation, Statement, relation, walk
from lemmacheck.language import Claim, parse_claim
from lemmacheck.search import refute
from lemmacheck.search.sampling import Choice, Place, Region, Sampler, as_fraction, midpoint, precision_for

Point = dict[str, Fraction | int]
# For one variable: how far it is from its simplest value, out of STEPS, and whether it lies below that.
Step = tuple[int, bool]

STEPS = 4000
MOST_DECADES = 1000
# Significant digits to round to, the simplest first. None keeps a value however near it is to a bound.
DIGITS = (1, 2, 3, 6, None, None, None, None)
RETRIES, FIRST_TRIES, WALKING_TRIES = 15, 300, 30
SOLVING_SECONDS = 2


def points(claim: Claim | str, *, decades: int = 30) -> st.SearchStrategy[Point]:
    """Return a strategy of dicts that give each variable a Fraction, or an int if it is declared `integer`.

    Each variable is placed between the bounds that the earlier ones leave it, so no example is filtered out.
    It reaches the ends of its range, comes within a factor 10^-decades of the open ones, and grows by a
    factor 10^decades where it has none. Failures shrink towards 0, 1 and short decimals.

    Every point is certified to meet the conditions. Where an equation makes a value irrational, it is then
    rounded to more than 50 digits.
    """
    if not isinstance(decades, int) or not 1 <= decades <= MOST_DECADES:
        raise LemmacheckError(f"`decades` must be an integer from 1 to {MOST_DECADES}, not {decades!r}.")
    if isinstance(claim, str):
        claim = parse_claim(claim)
    if not isinstance(claim, Claim):
        raise LemmacheckError(f"`points` takes a claim or its text, not {claim!r}.")
    source = _Source(claim.statement, decades)
    # Small ranges are the ones that Hypothesis draws evenly from.
    step = st.builds(
        lambda a, b, below: (a * 40 + b, below), st.integers(0, 99), st.integers(0, 39), st.booleans()
    )
    return st.builds(
        source.point,
        st.integers(0, len(source.regions) - 1),
        st.sampled_from(DIGITS),
        st.tuples(*[step] * len(claim.statement.variables)),
    )


class _Source:
    """Turns any drawn numbers into a point, deterministically."""

    def __init__(self, statement: Statement, decades: int) -> None:
        self.statement = statement
        self.reach = decades * math.log(10)
        parts = (part for condition in statement.conditions for part in walk(condition))
        self.has_equation = any(isinstance(part, Relation) and part.comparison == "=" for part in parts)
        try:
            regions = Sampler(statement).regions
        except Rejected as reason:
            raise LemmacheckError(f"No points can be drawn: {reason}.") from None
        start = [(0, False)] * len(statement.variables)
        tries = max(RETRIES, FIRST_TRIES // max(1, len(regions)))
        known = [(region, self._search(region, 1, start, tries)) for region in regions]
        # Each case of the conditions, with one point of it to fall back on.
        self.regions = [(region, point) for region, point in known if point is not None] or self._solve(
            regions
        )
        if not self.regions:
            raise LemmacheckError("No point was found that meets the conditions. Check whether they clash.")

    def point(self, case: int, digits: int | None, steps: Sequence[Step]) -> Point:
        region, known = self.regions[case]
        return self._search(region, digits, steps, RETRIES) or self._walk(region, known, steps)

    def _solve(self, regions: list[Region]) -> list[tuple[Region, Point]]:
        """A point of a region too small to hit is a counterexample to a conclusion that is always false."""
        impossible = replace(self.statement, conclusion=relation(0, ">", 1))
        certificate = refute(impossible, seconds=SOLVING_SECONDS) if regions else None
        if certificate is None:
            return []
        witness = replay(impossible, certificate).witness
        with ctx.workprec(precision_for([])):
            places = [(region, region.place(witness)) for region in regions]
            found = [(region, self._certified(place)) for region, place in places if place]
        return [(region, point) for region, point in found if point is not None]

    def _walk(self, region: Region, known: Point, steps: Sequence[Step]) -> Point:
        """Move from a known point, one variable at a time, by ever shorter strides until one fits."""
        point = dict(known)
        with ctx.workprec(precision_for([])):
            for name, (size, below) in zip(region.names, steps, strict=True):
                stride = Fraction(-size if below else size, STEPS) * max(1, point[name], -point[name])
                for shortening in range(WALKING_TRIES):
                    moved = {**point, name: point[name] + stride / 4**shortening}
                    place = region.place({key: rational(value) for key, value in moved.items()})
                    if place and (found := self._certified(place)) is not None:
                        point = found
                        break
        return point

    def _search(self, region: Region, digits: int | None, steps: Sequence[Step], tries: int) -> Point | None:
        for moved in _variations(steps, tries):
            coordinates = dict(zip(region.names, map(self._coordinate, region.sections, moved), strict=True))
            simplest = {
                name for name, (size, _) in zip(region.names, moved, strict=True) if size < STEPS / 25
            }
            # An end that is irrational, or that leaves a later variable no room, is approached instead.
            inside = {name: max(-self.reach, min(self.reach, x)) for name, x in coordinates.items()}
            for choices in [coordinates, inside] if inside != coordinates else [coordinates]:
                with ctx.workprec(precision_for([*choices.values(), sum(map(abs, inside.values()), 0.0)])):
                    place = _simplified(region, dict(choices), simplest, digits)
                    if place and (found := self._certified(place)) is not None:
                        return found
        return None

    def _coordinate(self, section: Section, step: Step) -> float:
        """Most steps stay at ordinary scales, some go to extreme ones, and the last tenth go to an end."""
        share, below = step[0] / STEPS, step[1]
        if share < 0.55:
            size = min(3, self.reach) * max(0, share - 0.04) / 0.51
        else:
            size = min(3, self.reach) * (self.reach / min(3, self.reach)) ** (
                min(1, (share - 0.55) / 0.3) ** 1.5
            )
        if section.name in self.statement.integers and bool(section.lower) != bool(section.upper):
            # Few integers lie between the bound and the middle, so the bound itself is the simplest.
            if size == 0:
                below, share = bool(section.lower), 1
            elif size < 3:
                below = not section.lower
        bounds = section.lower if below else section.upper
        if share >= 0.88 and bounds and not any(bound.strict for bound in bounds):
            size = math.inf
        return -size if below else size

    def _certified(self, place: Place) -> Point | None:
        exact = all(isinstance(value, fmpq) for value in place.values.values())
        if not (exact or self.has_equation) or not meets_conditions(self.statement, place.exact()):
            return None
        values = {name: _fraction(place.values[name]) for name in self.statement.variables}
        return {name: int(x) if name in self.statement.integers else x for name, x in values.items()}


def _variations(steps: Sequence[Step], tries: int) -> Iterator[Sequence[Step]]:
    """The steps, and then with ever more of them drawn again, for conditions that bound no one variable."""
    yield steps
    rng = random.Random(repr(steps))
    for attempt in range(tries):
        chance = (attempt + 3) / 10
        yield [
            (rng.randrange(STEPS), rng.random() < 0.5) if rng.random() < chance else step for step in steps
        ]


def _simplified(
    region: Region, choices: dict[str, Choice], simplest: set[str], digits: int | None
) -> Place | None:
    """Round each variable in turn. The later ones keep their coordinates, so they stay on their bounds."""
    place = region.place(choices)
    for name in region.names:
        options: list[Choice] = [fmpq(0), fmpq(1)] if name in simplest else []
        if place and digits and choices[name] not in (math.inf, -math.inf):
            kept = max(digits, 3) if name in region.context.integers else digits
            options.append(_rounded(place.values[name], kept))
        for option in options:
            if place and place.values[name] == option:
                break
            if simpler := region.place({**choices, name: option}):
                place, choices[name] = simpler, option
                break
    return place


def _fraction(value: arb | fmpq) -> Fraction:
    return as_fraction(value if isinstance(value, fmpq) else midpoint(value))


def _rounded(value: arb | fmpq, digits: int) -> fmpq:
    top, bottom = map(Decimal, _fraction(value).as_integer_ratio())
    return fmpq(*Context(prec=digits).divide(top, bottom).as_integer_ratio())
