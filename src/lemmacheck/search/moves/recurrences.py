"""Moves that compare a goal with itself one step on, which removes the gamma functions that derivatives keep."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from flint import fmpq

from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import factor, multiplied
from lemmacheck.kernel.functions.gamma import DERIVATIVES
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.motion import Anchor
from lemmacheck.kernel.region import section
from lemmacheck.kernel.signs import NEGATIVE
from lemmacheck.kernel.terms import Atom, Term, variable
from lemmacheck.search.plans import Move, Plan, apply
from lemmacheck.search.probing import probe

LONGEST_STRIDE = 4


def moves(goal: Goal) -> list[Move]:
    # In one variable, Stirling's series and bisection are usually quicker.
    cost = 0.1 if len(goal.term.variables) > 1 else 0.6
    return [
        Move(cost, partial(_steps, goal, name))
        for name in sorted(goal.term.variables)
        if _calls(goal.term, name)
    ]


def _calls(term: Term, name: str) -> list[Atom]:
    return [atom for atom in term.atoms if atom.function in DERIVATIVES and name in atom.variables]


def _steps(goal: Goal, name: str) -> list[Move]:
    calls, context = _calls(goal.term, name), goal.context
    speeds = [derivative(call.arguments[0], name, context).rational for call in calls]
    parts = goal.term.coefficients(calls[0])
    if None in speeds or max(parts) != 1:
        return []
    divisor = multiplied(fmpq(1), tuple(power for power in factor(parts[1])[1] if name in power[0].variables))
    divisor = -divisor if probe(goal).signs(divisor) & NEGATIVE else divisor
    attempt = partial(_without_gamma, goal, name=name, divisor=divisor)
    found = [Move(0, partial(attempt, "stepwise", **end)) for end in _whole_ends(goal, name)]
    stride = max(int(speed.q) for speed in speeds if speed is not None)
    if stride <= LONGEST_STRIDE and all(speed is not None and speed > 0 for speed in speeds):
        found.append(Move(0.1 * len(found), partial(attempt, "descent", stride=stride)))
    return found


def _whole_ends(goal: Goal, name: str) -> Iterator[dict[str, Any]]:
    context = goal.context
    bounds = section(name, context.hypotheses, context)
    for inward, side in ((1, bounds.lower), (-1, bounds.upper)) if context.is_integer(variable(name)) else ():
        yield from (
            {"anchor": Anchor(value, False), "inward": inward}
            for value, _ in side
            if context.is_integer(value)
        )


def _without_gamma(goal: Goal, rule: str, *, name: str, **arguments: Any) -> Plan | None:
    plan = apply(goal, rule, name=name, **arguments)
    return (
        None
        if any(isinstance(left, Goal) and _calls(left.term, name) for left in plan.open_goals())
        else plan
    )
