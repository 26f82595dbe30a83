"""Moves that remove a variable by showing how the goal changes with it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from flint import fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.calculus import definedness, derivative
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, multiplied, quotient
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.motion import Anchor
from lemmacheck.kernel.region import Constraint, section
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import ONE, Term
from lemmacheck.search.moves import cuts
from lemmacheck.search.plans import Move, Plan, apply, settle
from lemmacheck.search.probing import probe
from lemmacheck.search.solving import grouped
from lemmacheck.search.weights import core_weight, names, original, transcendental, weight

MOST_DIVISORS = 6
LARGEST_TERM = 250


@dataclass
class Slope:
    """The derivative of the goal's term over a divisor, turned so that the term should be positive."""

    name: str
    divisor: Term
    term: Term
    weight: float
    seen: signs.Signs


def moves(goal: Goal) -> list[Move]:
    if goal.allowed in (NONZERO, 0) or len(goal.term.items) > LARGEST_TERM:
        return []
    ranked = sorted((_awkwardness(goal, name), name) for name in goal.term.variables)
    found = [
        Move(min(awkwardness - ranked[0][0], 2.0) + 0.15 * min(rank, 4), partial(_along, goal, name))
        for rank, (awkwardness, name) in enumerate(ranked)
    ]
    if len(names(goal)) == 1 and goal.allowed != ZERO:
        found.append(Move(0.45, partial(cuts.at_flat_ends, goal)))
    else:
        found.append(Move(0.7, partial(cuts.by_symmetry, goal)))
    return [*found, Move(0.5, partial(cuts.at_tight_points, goal)), *cuts.off_the_ends(goal)]


def _awkwardness(goal: Goal, name: str) -> float:
    """Low for a variable that few calls depend on, and whose hypotheses are all bounds on it."""
    bounds = section(name, goal.context.hypotheses, goal.context)
    lost = sum(allowed != NONZERO for _, allowed in bounds.others)
    coupled = [value for value, _ in bounds.lower + bounds.upper if value.variables]
    calls = sum(name in atom.variables for atom in transcendental(goal.term))
    last = name == next(
        (other for other in reversed(goal.context.sections) if other in goal.term.variables), None
    )
    return 0.8 * lost + 0.08 * calls - 0.2 * (bool(coupled) and last)


def _along(goal: Goal, name: str) -> list[Move]:
    slopes = sorted(_slopes(goal, name), key=lambda slope: slope.weight)
    found: list[Move] = []
    for rank, slope in enumerate(slope for slope in slopes if slope.seen != NONZERO):
        cost = 0.1 + 0.6 * rank + 0.25 * max(0.0, slope.weight - weight(goal.term) + 1)
        found.append(Move(cost, partial(_monotone_moves, goal, slope)))
    delay = 0.7 if found else 0.2 if len(goal.term.variables) == 1 else 0.4
    for rank, slope in enumerate(slope for slope in slopes if slope.seen == NONZERO):
        cost = delay + 0.6 * rank + 0.25 * max(0.0, slope.weight - weight(goal.term))
        found.append(Move(cost, partial(_turning_moves, goal, slope)))
    if all(slope.seen == NONZERO for slope in slopes):
        found.append(Move(0.05, partial(cuts.at_tight_points, goal)))
    return found


def _slopes(goal: Goal, name: str) -> Iterator[Slope]:
    turn = -1 if goal.allowed & NEGATIVE else 1
    for divisor in _divisors(goal, goal.term, name, original(goal)):
        with suppress(Rejected):
            term = derivative(quotient(goal.term, divisor), name, goal.context) * turn
            size = core_weight(term) + (0.0 if goal.context.sign(divisor) == POSITIVE else 0.7)
            yield Slope(name, divisor, term, size, probe(goal).signs(term) & NONZERO)


def _divisors(goal: Goal, term: Term, name: str, written: Term) -> list[Term]:
    """Divisors after which differentiating removes a call, or a summand."""
    moving = [atom for atom in transcendental(term) if atom in term.atoms and name in atom.variables]
    options = [ONE, quotient(term, written)]
    for atom in (atom for atom in moving if atom.function not in ("exp", "sin", "cos")):
        parts = term.coefficients(atom)
        options.append(parts[max(parts)])
    if exponentials := {atom for atom in moving if atom.function == "exp"}:
        groups = grouped(term, exponentials)
        options += [key * part for key, part in groups.items()] + list(groups)
    elif not moving:
        options += [summand for summand in term.summands() if len(term.items) <= 3]
    found = []
    for option in options:
        divisor = multiplied(
            fmpq(1), tuple(power for power in factor(option)[1] if name in power[0].variables)
        )
        seen = probe(goal).signs(divisor) & NONZERO
        if seen != NONZERO:
            found.append(-divisor if seen == NEGATIVE else divisor)
    return list(dict.fromkeys(found))[:MOST_DIVISORS]


def _anchors(goal: Goal, slope: Slope, inward: int) -> list[Anchor]:
    bounds = section(slope.name, goal.context.hypotheses, goal.context)
    values = [value for value, _ in (bounds.lower if inward > 0 else bounds.upper)]
    term = quotient(goal.term, slope.divisor)
    return [Anchor(value, not _has_value(goal, term, slope.name, value)) for value in values] or [
        Anchor(None, True)
    ]


def _has_value(goal: Goal, term: Term, name: str, value: Term) -> bool:
    try:
        needed = definedness(term, name, value, goal.context)
        return all(signs.within(probe(goal).signs(part) or ZERO, allowed) for part, allowed in needed)
    except Rejected:
        return False


def _between_bounds(goal: Goal, anchors: list[Anchor]) -> list[Move]:
    """With two bounds on one side, find out which is the tighter."""
    values = [value for value, _ in anchors if value is not None]
    return [Move(0.5, partial(settle, goal, values[0] - values[1], strictly=False))] if values[1:] else []


def _monotone_moves(goal: Goal, slope: Slope) -> list[Move]:
    found = []
    for inward in {POSITIVE: [1], NEGATIVE: [-1], 0: [1, -1]}[slope.seen]:
        anchors = _anchors(goal, slope, inward)
        for anchor in anchors:
            found += _both_ways(
                goal, "monotone", name=slope.name, divisor=slope.divisor, anchor=anchor, inward=inward
            )
        found += _between_bounds(goal, anchors)
    if not slope.seen:
        found += cuts.at_plain_points(goal, slope.name)
    return found


def _both_ways(goal: Goal, rule: str, **arguments: object) -> list[Move]:
    """A strict goal takes its strictness from the ends if it can, and else from the derivative."""

    def weak_then_strict() -> Plan | list[Move]:
        plan = apply(goal, rule, strictly=False, **arguments)
        strict = Move(0, partial(apply, goal, rule, strictly=True, **arguments))
        return plan if goal.allowed & ZERO else [Move(0, lambda: plan), strict]

    return [Move(0, weak_then_strict)]


def _turning_moves(goal: Goal, slope: Slope) -> list[Move]:
    """The derivative changes sign: the term rises and falls, or the range can be cut where it turns."""
    if goal.allowed == ZERO:
        return []
    lows, highs = _anchors(goal, slope, 1), _anchors(goal, slope, -1)
    found = [
        *cuts.at_turning_points(goal, slope.name, slope.term),
        *_between_bounds(goal, lows),
        *_between_bounds(goal, highs),
    ]
    ends = [
        {"name": slope.name, "divisor": slope.divisor, "low": low, "high": high}
        for low in lows
        for high in highs
    ]
    stripped = goal.context.stripped(Constraint(slope.term, POSITIVE)).term
    scale = quotient(slope.term, stripped)
    scale = -scale if probe(goal).signs(scale) & NEGATIVE else scale
    options = dict.fromkeys(
        [ONE, *(scale * part for part in _divisors(goal, stripped, slope.name, slope.term))]
    )
    bends = []
    for term in options:
        with suppress(Rejected):
            bend = derivative(quotient(slope.term, term), slope.name, goal.context)
            if not probe(goal).signs(bend) & POSITIVE:
                bends.append((core_weight(bend), term.text, term))
    for rank, (_, _, term) in enumerate(sorted(bends)[:2]):
        for arguments in ends[:4]:
            found.append(Move(0.1 + 0.7 * rank, partial(_both_ways, goal, "peak", term=term, **arguments)))
    return found + [Move(1.5, partial(apply, goal, "stationary", **arguments)) for arguments in ends[:2]]
