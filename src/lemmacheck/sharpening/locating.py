"""Finding where a claim stops being false, with counterexamples alone. This runs inside a worker."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from lemmacheck.checking.child import Allow
from lemmacheck.kernel.forms import is_scalar
from lemmacheck.kernel.tree import Expr, Number
from lemmacheck.sharpening.bracket import FAILING
from lemmacheck.sharpening.family import Family

LADDER = [Fraction(10) ** power for power in (-9, -4, -2, -1, 0, 1, 2, 3, 4, 6, 12)]
LADDER += [Fraction(1, 2), Fraction(2), Fraction(3), Fraction(5), Fraction(30)]
GLANCE_SECONDS, HUNT_SECONDS, SLACK_SECONDS = 0.3, 0.25, 3.0
# The failing side is rounded to this relative step, and the proof is sought this many steps away.
STEP, STEPS_TO_PROOF = Fraction(1, 10**7), 8
STEP_AT_ZERO = Fraction(1, 10**13)


@dataclass(frozen=True)
class Boundary:
    """The claim fails at `fails_at`, as `witness` shows, and was not seen to fail beyond `estimate`.

    `limit` is a value further on at which it seems to hold. Without one it failed everywhere, and without
    `fails_at` nowhere.
    """

    limit: Fraction | None
    fails_at: Fraction | None = None
    witness: dict[str, Expr] | None = None
    estimate: Fraction = Fraction(0)
    closed_forms: tuple[Expr, ...] = ()


def beyond(estimate: Fraction, way: int, steps: int, whole: bool) -> Fraction:
    """A short decimal at most this many steps from the estimate, and at least one fewer."""
    if whole:
        return estimate + way * steps
    step = abs(estimate) * STEP if abs(estimate) > STEP_AT_ZERO**2 * 10**6 else STEP_AT_ZERO
    unit = Fraction(10) ** math.floor(math.log10(step * max(1, steps // 10)) + 1e-9)
    return way * math.floor((way * estimate + steps * step) / unit) * unit


def locate(family: Family, known: Boundary | None, seconds: float) -> Iterator[Allow | Boundary]:
    """Yield ever better boundaries. `known` is one to go on from."""
    from lemmacheck.sharpening.closed_forms import closed_forms

    locator = _Locator(family, seconds)
    yield Allow(seconds + SLACK_SECONDS)
    boundary = known or locator.scan()
    yield boundary
    if boundary.limit is None or boundary.fails_at is None:
        return
    for boundary in locator.refine(boundary):  # noqa: B020
        yield boundary
    if not family.whole and boundary.limit is not None:
        yield Allow(SLACK_SECONDS)
        yield replace(boundary, closed_forms=closed_forms(boundary.estimate))


class _Locator:
    def __init__(self, family: Family, seconds: float) -> None:
        from lemmacheck.sharpening.climbing import Climber

        self.family, self.climber = family, Climber(family)
        self.until = time.monotonic() + seconds
        self.scalar = is_scalar(family.statement)
        self.empty: set[Fraction] = set()

    def witness(self, value: Fraction, *, hunt: float = 0) -> dict[str, Expr] | None:
        from lemmacheck.kernel.encoding import Rejected
        from lemmacheck.search import decide
        from lemmacheck.search.refuter import Refuter

        if not self.scalar:
            # Sums, integrals and the like have no cheap refuter, and their witness is found again later.
            attempts = decide(self.family.at(value), seconds=GLANCE_SECONDS + hunt)
            return {} if any((a.certificate or {}).get("verdict") in FAILING for _, a in attempts) else None
        try:
            refuter = Refuter(self.family.at(value))
        except Rejected:
            return None
        finding = refuter.glance(time.monotonic() + GLANCE_SECONDS)
        if hunt and not finding:
            finding = refuter.hunt(time.monotonic() + hunt)
        if not finding and refuter.example is None:
            self.empty.add(value)
        return finding.point if finding else None

    def scan(self) -> Boundary:
        """Find a value that fails, and beside it the longest stretch of values that seem not to."""
        if not (grid := _grid(self.family)):
            return Boundary(None)
        found = {value: self.witness(value) for value in (grid[0], grid[-1])}
        if (found[grid[0]] is None) == (found[grid[-1]] is None) or self.empty:
            for value in grid[1:-1]:
                if time.monotonic() < self.until:
                    found[value] = self.witness(value)
        if all(point is None for point in found.values()):
            found |= {value: self.witness(value, hunt=4 * HUNT_SECONDS) for value in (grid[0], grid[-1])}
        values = sorted(found)
        runs = [list(run) for holds, run in itertools.groupby(values, lambda v: found[v] is None) if holds]
        if not runs:
            return Boundary(None, values[-1], found[values[-1]], values[-1])
        run = max(runs, key=lambda run: len(set(run) - self.empty))
        if len(run) == len(values):
            usable = [value for value in run if value not in self.empty] or run
            return Boundary(min(usable, key=lambda value: abs(value - 1)))
        first, last = values.index(run[0]), values.index(run[-1])
        fails_at, limit = (values[first - 1], run[-1]) if first else (values[last + 1], run[0])
        return Boundary(limit, fails_at, found[fails_at], fails_at)

    def refine(self, boundary: Boundary) -> Iterator[Boundary]:
        """Climb. Where the refuter still finds a point beyond, bisect with it, and climb again from there."""
        from lemmacheck.sharpening.climbing import middle_of

        limit, whole = boundary.limit, self.family.whole
        assert limit is not None
        way = 1 if limit > boundary.estimate else -1
        low = boundary.estimate
        while True:
            low = self.climber.climb(low, limit, self.until) if self.scalar else low
            yield (boundary := self._at(low, way, boundary))
            high, probe = limit, beyond(low, way, 1 if whole else 3, whole)
            if boundary.limit is None or (limit - probe) * way < 0 or time.monotonic() > self.until:
                return
            if (point := self.witness(probe, hunt=HUNT_SECONDS)) is None:
                return
            low, boundary = probe, Boundary(limit, probe, point, probe)
            while (
                time.monotonic() < self.until
                and (middle := middle_of(low, high, whole, STEP / 10**4)) is not None
            ):
                if (point := self.witness(middle)) is None:
                    high = middle
                else:
                    low, boundary = middle, Boundary(limit, middle, point, middle)

    def _at(self, estimate: Fraction, way: int, before: Boundary) -> Boundary:
        rounded = estimate if self.family.whole else beyond(estimate, -way, 1, False)
        for value in (rounded, estimate):
            point = self.climber.witness(value)
            if (point := self.witness(value) if point is None else point) is not None:
                return Boundary(None if estimate == before.limit else before.limit, value, point, estimate)
        return before


def _grid(family: Family) -> list[Fraction]:
    """Values all over the constant's range, in increasing order."""
    from lemmacheck.kernel import points
    from lemmacheck.kernel.terms import variable
    from lemmacheck.search.sampling import Sampler, as_fraction

    values = {Fraction(0), *LADDER, *(-value for value in LADDER)}
    for region in Sampler(family.range).regions:
        ends = [
            as_fraction(end.value)
            for end in region.context.span(variable(family.constant))
            if not end.infinite
        ]
        ends = [end if end.denominator < 10**20 else Fraction(float(end)) for end in ends]
        steps = [Fraction(1)] if family.whole else [Fraction(1, 10**9), Fraction(1)]
        if len(ends) == 2:
            steps = [
                (ends[1] - ends[0]) * share for share in (Fraction(1, 10**9), Fraction(1, 4), Fraction(1, 2))
            ]
        values |= {end + sign * step for end in ends for step in [Fraction(0), *steps] for sign in (1, -1)}
    if family.whole:
        values = {Fraction(rounding(value)) for value in values for rounding in (math.floor, math.ceil)}
    inside = family.range
    return sorted(
        value for value in values if points.meets_conditions(inside, {family.constant: Number(value)})
    )
