"""How hard a term looks. The search prefers moves that leave lighter goals."""

import math
from functools import lru_cache

from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.proofs import Task
from lemmacheck.kernel.terms import Atom, Term

ALGEBRAIC = frozenset({"var", "group", "abs", "min", "max"})


def transcendental(term: Term) -> list[Atom]:
    return [atom for atom in term.all_atoms if atom.variables and atom.function not in ALGEBRAIC]


@lru_cache(maxsize=50_000)
def weight(term: Term) -> float:
    hard = transcendental(term)
    # Exponentials that are multiplied together count once, as do a sine and its cosine.
    products = {
        tuple(pair for pair in monomial if pair[0] in hard and pair[0].function not in ("sin", "cos"))
        for monomial, _ in term.items
    } - {()}
    nested = sum(atom not in term.atoms for atom in hard)
    angles = {atom.arguments for atom in hard if atom.function in ("sin", "cos")}
    radicals = {atom for atom, exponent in term.powers if atom.variables and exponent.denominator > 1}
    return (
        2 * len(term.variables)
        + 1.5 * bool(hard)
        + 1.5 * (len(products) + len(angles))
        + 0.5 * (nested + len(radicals - set(hard)))
        + 0.5 * math.log2(1 + len(term.items))
        + len(term.items) / 40
    )


def goal_weight(goal: Task) -> float:
    return weight(goal.term) if isinstance(goal, Goal) else 0.0
