"""Moves that simplify the hypotheses: dropping, solving, and arguing by contradiction."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.kernel import signs
from lemmacheck.kernel.factoring import factor
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.region import Constraint, linear_parts, section
from lemmacheck.kernel.terms import Term, variable
from lemmacheck.search.plans import FINAL, Move, Plan, apply, settle
from lemmacheck.search.probing import probe
from lemmacheck.search.solving import roots
from lemmacheck.search.weights import weight


def tidying(goal: Goal) -> Iterator[Move]:
    context = goal.context
    for name in reversed(context.sections):
        found = section(name, context.hypotheses, context)
        for value, _ in (bound for bound in found.lower if bound in found.upper):
            if name not in context.integers or context.is_integer(value) or name in goal.term.variables:
                yield Move(0, partial(apply, goal, "substitute", name=name, term=value), FINAL)
        if (
            name not in goal.term.variables
            and goal.term.variables
            and (not found.others or _apart(goal, name))
        ):
            exact = name not in context.integers or not found.shadow() or _apart(goal, name)
            yield Move(0 if exact else 0.3, partial(apply, goal, "forget", name=name), FINAL if exact else 0)


def _apart(goal: Goal, name: str) -> bool:
    """Whether no chain of hypotheses ties the variable to the goal."""
    tied = set(goal.term.variables)
    for _ in goal.context.hypotheses:
        tied.update(*(term.variables for term, _ in goal.context.hypotheses if term.variables & tied))
    return name not in tied


def moves(goal: Goal) -> list[Move]:
    context, found = goal.context, []
    empty = not probe(goal).points
    ranked = sorted(enumerate(context.hypotheses), key=lambda pair: -weight(pair[1].term))
    for rank, (index, (term, allowed)) in enumerate(ranked):
        plain = len(term.variables) == 1 and linear_parts(term, min(term.variables)) is not None
        if empty and not plain:
            found.append(Move(0.3 + 0.5 * rank, partial(apply, goal, "contrapose", index=index)))
        elif not plain and weight(term) > weight(goal.term):
            found.append(Move(1.0 + rank, partial(apply, goal, "contrapose", index=index)))
        if allowed == signs.NONZERO and term.variables & goal.term.variables:
            found.append(Move(0.1, partial(settle, goal, term)))
        elif len(bases := factor(term)[1]) > 1:
            base = min((base for base, _ in bases), key=weight)
            found.append(Move(0.3, partial(settle, goal, base)))
        elif not plain:
            found.append(Move(0.4, partial(_solved, goal, index)))
    for name in sorted(context.variables - goal.term.variables):
        found.append(Move(0.5, partial(apply, goal, "forget", name=name)))
    return found


def _solved(goal: Goal, index: int) -> list[Move]:
    """Turn a hypothesis that is not a bound into one."""
    context, found = goal.context, []
    term, allowed = context.hypotheses[index]
    bounded = [
        name for name in term.variables if not section(name, [Constraint(term, allowed)], context).others
    ]
    for name in sorted(term.variables - set(bounded)):
        if parts := linear_parts(term, name):
            found.append(Move(0.5 + 2 * bool(bounded), partial(settle, goal, parts[0])))
        elif name in goal.term.variables or allowed == signs.ZERO:
            found.append(Move(2.5 * bool(bounded), partial(_at_roots, goal, Constraint(term, allowed), name)))
    return found


def _at_roots(goal: Goal, hypothesis: Constraint, name: str) -> list[Move]:
    gaps = [variable(name) - root for root in roots(hypothesis.term, name, goal.context)]
    useful = [gap for gap in gaps if goal.context.sign(gap) == signs.ANY and probe(goal).defined(gap)]
    if hypothesis.allowed == signs.ZERO:
        return [
            Move(0, partial(_equal, goal, gap)) for gap in gaps if not probe(goal).signs(gap) & signs.NONZERO
        ]
    return [
        Move(0, partial(settle, goal, gap, strictly=not hypothesis.allowed & signs.ZERO)) for gap in useful
    ]


def _equal(goal: Goal, gap: Term) -> Plan:
    return apply(goal, "have", term=gap, allowed=signs.ZERO)
