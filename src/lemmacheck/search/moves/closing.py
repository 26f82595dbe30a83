"""Moves that finish a goal outright: Z3, and bisection."""

import itertools
from collections.abc import Iterator
from functools import partial

from flint import arb, ctx

from lemmacheck.kernel import rules, signs
from lemmacheck.kernel.bisection import cover
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.rules import Instance
from lemmacheck.kernel.terms import Term, variable
from lemmacheck.search.moves.estimates import identities, inequalities
from lemmacheck.search.plans import Move, Plan, step
from lemmacheck.search.probing import probe
from lemmacheck.search.sampling import BITS
from lemmacheck.search.weights import names, transcendental

LARGEST_FOR_Z3 = 150
# A goal is tight where its term is this much smaller than its summands.
TIGHT = arb(2) ** -30


def first_moves(goal: Goal) -> list[Move]:
    if transcendental(goal.term) and all(map(_is_trigonometric_polynomial, goal.terms)):
        return [Move(0, partial(_z3, goal, identities(goal), "real", 0.2))]
    if transcendental(goal.term) and probe(goal).points:
        return []
    return [Move(0, partial(_z3, goal, [], "real", 0.1))]


def _is_trigonometric_polynomial(term: Term) -> bool:
    """Whether variables occur only in angles, so that a few identities tell Z3 all that there is to know."""
    return all(
        atom.function in ("sin", "cos")
        or not atom.variables
        or (atom.function == "abs" and _is_trigonometric_polynomial(atom.arguments[0]))
        for atom in term.atoms
    )


def moves(goal: Goal) -> list[Move]:
    found = [*_bisections(goal)]
    if not any(map(transcendental, goal.terms)):
        found += [
            Move(1, partial(_z3, goal, [], "reordered", 0.15)),
            Move(3, partial(_z3, goal, [], "real", 1.0)),
        ]
    else:
        found.append(Move(0.8, lambda: _z3(goal, identities(goal), "real", 0.04)))
        found.append(Move(2.2, lambda: _z3(goal, [*identities(goal), *inequalities(goal)], "real", 0.06)))
    if goal.context.integers & names(goal):
        found.append(Move(2, lambda: _z3(goal, identities(goal), "integer", 0.1)))
    return found


def _z3(goal: Goal, facts: list[Instance], strategy: str, seconds: float) -> Plan | None:
    if sum(len(term.items) for term in goal.terms) > LARGEST_FOR_Z3 * (1 + 10 * seconds):
        return None
    rules.polynomial(goal, facts=facts, strategy=strategy, seconds=seconds)
    return Plan(step("polynomial", facts=facts, strategy=strategy), [])


def is_tight(goal: Goal) -> bool:
    looks = probe(goal)
    sizes = zip(*(looks.values(summand) for summand in goal.term.summands()), strict=True)
    with ctx.workprec(BITS):
        return any(abs(sum(parts)) <= TIGHT * sum(map(abs, parts)) for parts in sizes)


def _bisections(goal: Goal) -> Iterator[Move]:
    present = names(goal)
    if not 0 < len(present) <= 3 or goal.allowed == signs.ZERO or (probe(goal).points and is_tight(goal)):
        return
    bounded = all(goal.context.span(variable(name)).bounded for name in present)
    if len(present) == 1:
        yield Move(0.05, partial(_bisect, goal, 2, 60 if bounded else 30))
        yield Move(1.2 if bounded else 3, partial(_bisect, goal, 5, 600))
    else:
        yield Move(0.7, partial(_bisect, goal, 1, 60))
        yield Move(2.5 if bounded else 4, partial(_bisect, goal, 2, 1500))


def _bisect(goal: Goal, order: int, boxes: int) -> Plan | None:
    used = sum(1 for _ in itertools.islice(cover(goal, order), boxes))
    return Plan(step("bisect", order=order), []) if used < boxes else None
