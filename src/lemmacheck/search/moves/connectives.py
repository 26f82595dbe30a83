"""Moves on goals made of `and` and `or`."""

from functools import partial

from lemmacheck.kernel.logic import Compound
from lemmacheck.search.plans import Move, apply


def moves(goal: Compound) -> list[Move]:
    if goal.formula.kind == "and":
        return [Move(0, partial(apply, goal, "each"))]
    picks = range(len(goal.formula.parts))
    return [
        *(Move(0.2 * index, partial(apply, goal, "pick", index=index)) for index in picks),
        Move(0.5 if picks else 0, partial(apply, goal, "otherwise")),
    ]
