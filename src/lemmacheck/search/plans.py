"""Partial proofs: steps that the kernel has applied, with the goals that they leave open."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lemmacheck.kernel import signs
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.goals import Goal, NotEvident
from lemmacheck.kernel.proofs import Proof, Task, subgoals, written
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.terms import Term
from lemmacheck.search.probing import probe
from lemmacheck.search.weights import names

FINAL = math.inf
MOST_SIDE_CONDITIONS = 4
STRICT_SIGNS = (signs.POSITIVE, signs.NEGATIVE, signs.ZERO)


@dataclass
class Plan:
    step: Proof
    children: list[Plan | Task]

    def open_goals(self) -> Iterator[Task]:
        for child in self.children:
            yield from child.open_goals() if isinstance(child, Plan) else [child]

    def proof(self, proofs: dict[Task, Proof]) -> Proof:
        then = [child.proof(proofs) if isinstance(child, Plan) else proofs[child] for child in self.children]
        return {**self.step, "then": then} if then else self.step

    def then(self, continuation: Callable[[Goal], Plan]) -> Plan:
        """Carry on from the last goal, which is the main one, if it is still open."""
        last = self.children[-1] if self.children else None
        if last is None:
            return self
        assert isinstance(last, Plan | Goal)
        return Plan(
            self.step,
            [*self.children[:-1], last.then(continuation) if isinstance(last, Plan) else continuation(last)],
        )


@dataclass
class Move:
    """A way to attack a goal, or to think of more. The search tries cheap moves first.

    Once a move applies, those not yet made cost `head_start` more. A move that loses nothing has FINAL.
    """

    cost: float
    make: Callable[[], Plan | list[Move] | None]
    head_start: float = 0.0


def step(rule: str, **arguments: Any) -> Proof:
    return {"rule": rule, **{key: written(key, value) for key, value in arguments.items()}}


def apply(goal: Task, rule: str, **arguments: Any) -> Plan:
    """Apply a rule as the replay will, first settling any side condition that is not evident."""
    return _applied(goal, step(rule, **arguments), MOST_SIDE_CONDITIONS)


def _applied(goal: Task, proposal: Proof, patience: int) -> Plan:
    try:
        return Plan(proposal, list(subgoals(goal, proposal)))
    except NotEvident as error:
        if not patience or not isinstance(goal, Goal) or not error.needed.term.variables <= names(goal):
            raise
        needed = error.needed
    plan = settle(goal, needed.term)
    for index, child in enumerate(plan.children):
        if isinstance(child, Goal) and child.term == goal.term and child.context.knows(needed):
            plan.children[index] = _applied(child, proposal, patience - 1)
    if goal in plan.open_goals():
        raise Rejected("a side condition cannot be settled")
    return plan


def settle(goal: Goal, term: Term, *, strictly: bool = True) -> Plan:
    """Learn a term's sign: as a lemma if it seems to have only one, and by cases otherwise."""
    known, seen = goal.context.sign(term), probe(goal).signs(term)
    if known & signs.NONZERO == signs.NONZERO and seen & signs.NONZERO in STRICT_SIGNS[:2]:
        wanted = seen if strictly and not _may_vanish(goal, term) else seen | signs.ZERO
        return apply(goal, "have", term=term, allowed=wanted)
    if strictly:
        return apply(goal, "split", term=term, cases=[sign for sign in STRICT_SIGNS[::-1] if sign & known])
    return apply(goal, "split", term=term, cases=[signs.NONNEGATIVE, signs.NONPOSITIVE])


def _may_vanish(goal: Goal, term: Term) -> bool:
    closed = any(
        allowed & signs.ZERO and part.variables & term.variables for part, allowed in goal.context.hypotheses
    )
    return closed and any(value.is_finite() and 0 in value for value in probe(goal).values(term))


def lemma(goal: Goal, constraint: Constraint) -> Plan:
    return apply(goal, "have", term=constraint.term, allowed=constraint.allowed)


def fresh_name(goal: Goal) -> str:
    taken = names(goal) | goal.context.integers
    return next(name for name in (*"uvwyz", *(f"u{k}" for k in range(len(taken) + 1))) if name not in taken)
