"""Moves that cut a variable's range: where the goal is tight, where it turns, or near an awkward end."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import arb, ctx, fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor
from lemmacheck.kernel.functions.gamma import DERIVATIVES
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.motion import HIGHEST_ORDER, Anchor
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.numeric import Balls, signs_of
from lemmacheck.kernel.region import section
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE
from lemmacheck.kernel.terms import NOUGHT, ONE, PI, Term, number, variable
from lemmacheck.search.numbers import recognise, simplest_between
from lemmacheck.search.plans import Move, Plan, apply, settle
from lemmacheck.search.probing import probe
from lemmacheck.search.sampling import BITS, midpoint
from lemmacheck.search.solving import roots
from lemmacheck.search.weights import names

LARGEST_DERIVATIVE = 300
HALVES = [signs.NONPOSITIVE, signs.NONNEGATIVE]


def _cut(goal: Goal, name: str, value: Term) -> Plan:
    return apply(goal, "split", term=variable(name) - value, cases=HALVES)


def _inside(goal: Goal, name: str, value: Term) -> bool:
    gap = variable(name) - value
    return probe(goal).signs(gap) & NONZERO == NONZERO and probe(goal).defined(gap)


def at_plain_points(goal: Goal, name: str) -> list[Move]:
    return [
        Move(0.3, partial(_cut, goal, name, value)) for value in (NOUGHT, ONE) if _inside(goal, name, value)
    ]


def at_tight_points(goal: Goal) -> list[Move]:
    """Cut where the term vanishes. Such places are usually where one of its calls has a simple value."""
    found: list[Move] = []
    gaps: set[Term] = set()
    for name in sorted(goal.term.variables) if probe(goal).signs(goal.term) & NONZERO else ():
        for value in dict.fromkeys(_landmarks(goal, name)):
            if _vanishes(goal, goal.term, name, value) and _inside(goal, name, value):
                gap = factor(variable(name) - value)[1][-1][0]
                if gap not in gaps:
                    gaps.add(gap)
                    found.append(Move(0.4 * len(found), partial(_cut, goal, name, value)))
    return found


def by_symmetry(goal: Goal) -> list[Move]:
    """Put in order two variables that the term treats alike."""
    for first, second in itertools.combinations(map(variable, sorted(goal.term.variables)), 2):
        if _inside(goal, first.atoms[0].name, second):
            swapped = rebuild(goal.term, goal.context, {first.atoms[0]: second, second.atoms[0]: first})
            if swapped == goal.term:
                return [Move(0, partial(_cut, goal, first.atoms[0].name, second))]
    return []


def at_flat_ends(goal: Goal) -> list[Move]:
    """Where a goal in one variable vanishes to high order at an end, use Taylor's theorem near that end."""
    (name,) = names(goal)
    bounds, looks, found = section(name, goal.context.hypotheses, goal.context), probe(goal), []
    for inward, side in ((1, bounds.lower), (-1, bounds.upper)):
        for end, _ in side[:1]:
            term, order = goal.term * (-1 if goal.allowed & NEGATIVE else 1), 0
            while (
                order < HIGHEST_ORDER
                and len(term.items) < LARGEST_DERIVATIVE
                and _is_zero_at(term, name, end)
            ):
                term, order = derivative(term, name, goal.context) * inward, order + 1
            rows = list(zip(looks.points, looks.values(term), strict=True))[::inward]
            good = [point.point[name] for point, _ in itertools.takewhile(lambda row: row[1] > 0, rows)]
            if order > 1 and len(good) > 8:
                anchor = Anchor(end, False)
                expand = partial(
                    apply, rule="taylor", name=name, divisor=ONE, anchor=anchor, inward=inward, order=order
                )
                if len(good) == len(rows):
                    found.append(Move(0, partial(expand, goal)))
                near = good[: len(rows) // 2]
                place = number(simplest_between(*sorted(map(midpoint, near[-3:-1]))))
                found.append(Move(0.2, partial(_near_end, goal, (place - variable(name)) * inward, expand)))
    return found


def _is_zero_at(term: Term, name: str, value: Term) -> bool:
    with ctx.workprec(BITS):
        return abs(Balls({name: Balls({}).of(value)}).of(term)) < 1e-30


def _near_end(goal: Goal, distance: Term, expand: Callable[[Goal], Plan]) -> Plan:
    return apply(goal, "split", term=distance, cases=HALVES).then(expand)


def _middles(goal: Goal, name: str) -> Iterator[Term]:
    """Where a term that is symmetric over its range must turn."""
    bounds = section(name, goal.context.hypotheses, goal.context)
    return ((low + high) * fmpq(1, 2) for low, _ in bounds.lower for high, _ in bounds.upper)


def _landmarks(goal: Goal, name: str) -> Iterator[Term]:
    others = [variable(other) for other in sorted(goal.term.variables - {name})]
    yield from (NOUGHT, ONE, *others, *(-other for other in others), number(fmpq(1, 2)), -ONE)
    yield from (ONE - other for other in others)
    yield from _middles(goal, name)
    calls = [atom for atom in goal.term.all_atoms if name in atom.variables and atom.arguments]
    for atom in calls[:6]:
        with suppress(Rejected):
            inside = atom.arguments[0]
            for level in (
                [ONE]
                if atom.function in ("log", "group")
                else [NOUGHT, PI * fmpq(1, 2), PI][: 3 if atom.function in ("sin", "cos") else 1]
            ):
                yield from roots(inside - level, name, goal.context)


def _vanishes(goal: Goal, term: Term, name: str, value: Term) -> bool:
    ties = 0
    with ctx.workprec(BITS):
        for point in probe(goal).points[:: 7 if len(goal.term.variables) > 1 else 99]:
            there = Balls({**point.point, name: point.of(value)}).of(term)
            if there.is_finite() and 0 not in there:
                return False
            ties += there.is_finite()
    return ties > 0


def at_turning_points(goal: Goal, name: str, slope: Term) -> list[Move]:
    found = []
    if len(names(goal)) == 1:
        found += _numerical_cuts(goal, name, slope)
    delay = 1.0 if found else 0.3
    for value in roots(slope, name, goal.context)[:4]:
        if _inside(goal, name, value):
            found.append(Move(delay, partial(_cut, goal, name, value)))
    for value in () if found else dict.fromkeys([NOUGHT, ONE, *_middles(goal, name)]):
        if _vanishes(goal, slope, name, value) and _inside(goal, name, value):
            found.append(Move(0.1, partial(_cut, goal, name, value)))
    if not found:
        for base, _ in factor(slope)[1]:
            if name not in base.variables and probe(goal).signs(base) & NONZERO == NONZERO:
                found.append(Move(0.3, partial(settle, goal, base)))
    return found


def _numerical_cuts(goal: Goal, name: str, slope: Term) -> list[Move]:
    """Cut off the stretch between each end and the nearest turn, or cut at a turn where the goal is tight."""
    looks = probe(goal)
    rows = [
        (point.point[name], signs_of(value))
        for point, value in zip(looks.points, looks.values(slope), strict=True)
    ]
    rows = [row for row in rows if row[1] in (POSITIVE, NEGATIVE)]
    turns = [
        (left, right, sign) for (left, sign), (right, after) in itertools.pairwise(rows) if sign != after
    ]
    for left, right, sign in turns[:4]:
        if sign == NEGATIVE and (value := _tight_turn(goal, name, slope, left, right)) is not None:
            return [Move(0, partial(_cut, goal, name, value))]
    if not turns:
        return []
    positions = [midpoint(position) for position, _ in rows]
    first, last = positions.index(midpoint(turns[0][0])), positions.index(midpoint(turns[-1][1]))
    places = []
    if first >= 2:
        places.append(simplest_between(positions[first - 2], positions[first - 1]))
    if last + 2 < len(positions):
        places.append(simplest_between(positions[last + 1], positions[last + 2]))
    return [Move(0.1, partial(_cuts, goal, name, places))] if places else []


def _cuts(goal: Goal, name: str, places: list[fmpq]) -> Plan:
    plan = _cut(goal, name, number(places[0]))
    return plan.then(lambda rest: _cuts(rest, name, places[1:])) if places[1:] else plan


def _tight_turn(goal: Goal, name: str, slope: Term, left: arb, right: arb) -> Term | None:
    with ctx.workprec(BITS):
        for count in range(100):
            middle = ((left + right) / 2).mid()
            left, right = (middle, right) if Balls({name: middle}).of(slope) < 0 else (left, middle)
            if count == 24 and abs(Balls({name: middle}).of(goal.term)) > 1e-9 * abs(left + 1e-3):
                return None
        return next((value for value in recognise(middle) if _vanishes(goal, goal.term, name, value)), None)


def off_the_ends(goal: Goal) -> Iterator[Move]:
    """For a goal in one variable, leave the bulk of the range to bisection and each end to another argument."""
    if len(names(goal)) != 1:
        return
    (name,) = names(goal)
    low, high = goal.context.span(variable(name))
    if high.infinite and not low.infinite and low.value < 500:
        # Stirling's series is close only far out.
        cost = 0.3 if low.value < 8 and any(atom.function in DERIVATIVES for atom in goal.term.atoms) else 1.2
        yield Move(cost, partial(_cut, goal, name, number(max(int(low.value), 1) * 8)))
    elif low.infinite:
        yield Move(
            1.2, partial(_cut, goal, name, number(0 if high.infinite else min(int(high.value), -1) * 8))
        )
    elif not high.infinite:
        quarter = (high.value - low.value) / 4
        yield Move(
            2.0,
            partial(_cut, goal, name, number(simplest_between(low.value + quarter, high.value - quarter))),
        )
