"""The moves that the prover may try on a goal. Each module holds one family."""

from functools import partial

from lemmacheck.kernel.logic import Compound
from lemmacheck.kernel.proofs import Task
from lemmacheck.search.moves import (
    algebra,
    closing,
    connectives,
    differentiation,
    estimates,
    hypotheses,
    recurrences,
    variables,
)
from lemmacheck.search.plans import Move
from lemmacheck.search.probing import probe
from lemmacheck.search.weights import transcendental


def moves(goal: Task) -> list[Move]:
    if isinstance(goal, Compound):
        return connectives.moves(goal)
    found = [
        *hypotheses.tidying(goal),
        *closing.first_moves(goal),
        *estimates.tidying(goal),
        Move(0, partial(variables.merging, goal), head_start=1.5),
        Move(0, lambda: list(algebra.tidying(goal))),
    ]
    # Derivatives and bounds seldom help where Z3 decides the matter, or where there is no point to look at.
    delay = 0.0 if any(map(transcendental, goal.terms)) else 0.5
    delay += 0.0 if probe(goal).points else 2.0
    return [
        *found,
        Move(0, partial(algebra.moves, goal)),
        Move(0, partial(closing.moves, goal)),
        Move(0, partial(hypotheses.moves, goal)),
        Move(delay, partial(variables.moves, goal)),
        Move(delay, partial(estimates.moves, goal)),
        Move(delay, partial(recurrences.moves, goal)),
        Move(delay + 0.1, partial(differentiation.moves, goal)),
    ]
