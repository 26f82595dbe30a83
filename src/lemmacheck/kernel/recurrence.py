"""Rules that move one variable in whole steps. As in `motion`, the others are held still.

The term is proved defined at each step, so it need not be continuous between them.
"""

from lemmacheck.kernel.calculus import definedness
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.goals import Goal, in_turn, require_sign
from lemmacheck.kernel.motion import Anchor, Line, turned
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.region import Constraint, section
from lemmacheck.kernel.rules import without
from lemmacheck.kernel.signs import NONNEGATIVE, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import NOUGHT, Term, variable


def _at(
    context: Context, term: Term, name: str, value: Term, allowed: Signs, less: Term = NOUGHT
) -> list[Goal]:
    """Goals that the term is defined at a value of the variable, and has a sign there once `less` is taken off."""
    needed, context = in_turn(context, definedness(term, name, value, context))
    there = rebuild(term, context, {variable(name).atoms[0]: value})
    return [*needed, Goal.of(context, there - less, allowed)]


def _ladder(goal: Goal, name: str, start: Term | None, inward: int) -> tuple[Term, Context, Context]:
    """A whole start, what is known without the variable, and what is known on each rung before the point."""
    context, here = goal.context, variable(name)
    if start is None or name in start.variables or inward not in (1, -1):
        raise Rejected("induction needs a start and a direction")
    if not (context.is_integer(here) and context.is_integer(start)):
        raise Rejected("induction needs whole numbers")
    goal.require_defined(start)
    require_sign(context, (here - start) * inward, NONNEGATIVE)
    base, bounds = without(context, name), section(name, context.hypotheses, context)
    ahead = [
        Constraint((value - here) * inward - 1, POSITIVE if strict else NONNEGATIVE)
        for value, strict in (bounds.upper if inward > 0 else bounds.lower)
    ]
    behind = Constraint((here - start) * inward, NONNEGATIVE)
    return start, base, context_of([*base.hypotheses, *ahead, behind], context.integers)


def induction(goal: Goal, *, name: str, anchor: Anchor, inward: int) -> list[Goal]:
    """Induction on a whole variable, from a whole end."""
    start, base, rung = _ladder(goal, name, anchor.value, inward)
    rung = rung.assuming(Constraint(goal.term, goal.allowed))
    return [
        *_at(base, goal.term, name, start, goal.allowed),
        *_at(rung, goal.term, name, variable(name) + inward, goal.allowed),
    ]


def stepwise(goal: Goal, *, name: str, divisor: Term, anchor: Anchor, inward: int) -> list[Goal]:
    """g keeps its sign at a whole end if no step of 1 on the way from there lowers it."""
    start, base, rung = _ladder(goal, name, anchor.value, inward)
    term, allowed = turned(goal, divisor)
    return [
        *_at(base, term, name, start, allowed),
        *_at(rung, term, name, variable(name) + inward, allowed | ZERO, less=term),
    ]


def descent(goal: Goal, *, name: str, divisor: Term, stride: int) -> list[Goal]:
    """If g(x) >= g(x + stride) from the point on, then g there is at least its limit at infinity.

    A strict goal takes its strictness from the first stride.
    """
    if stride < 1:
        raise Rejected("a stride is not positive")
    line, here = Line(goal, name, divisor, {-1: Anchor(None, True)}), variable(name)
    behind = (
        Constraint(here - value, POSITIVE if strict else NONNEGATIVE)
        for value, strict in section(name, goal.context.hypotheses, goal.context).lower
    )
    return [
        *line.smooth,
        *line.at_anchors(line.term, line.allowed | ZERO),
        *_at(line.base.assuming(*behind), -line.term, name, here + stride, line.allowed, less=-line.term),
    ]
