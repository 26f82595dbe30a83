"""How hard a term looks. The search prefers moves that leave lighter goals."""

import math
from functools import lru_cache

from lemmacheck.kernel.factoring import factor
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.proofs import Task
from lemmacheck.kernel.terms import Atom, Term

ALGEBRAIC = frozenset({"var", "group", "abs", "min", "max"})
EXTRA = {
    "binom_cdf": 20,
    "chi2_cdf": 12,
    "betainc": 12,
    "erfc": 1,
    "loggamma": 2,
    "digamma": 2,
    "W0": 1,
    "Wm1": 1,
}


def transcendental(term: Term) -> list[Atom]:
    return [atom for atom in term.all_atoms if atom.variables and atom.function not in ALGEBRAIC]


@lru_cache(maxsize=50_000)
def weight(term: Term) -> float:
    hard = transcendental(term)
    # Exponentials that are multiplied together count once, as do a sine and its cosine.
    calls = {
        atom.arguments if atom.function in ("sin", "cos") else atom for atom in hard if atom.function != "exp"
    }
    products = {
        tuple(pair for pair in monomial if pair[0] in hard and pair[0].function not in ("sin", "cos"))
        for monomial, _ in term.items
    }
    combined = sum(
        len(powers) > 1 or powers[0][1] != 1 or powers[0][0].function == "exp" for powers in products - {()}
    )
    nested = sum(bool(transcendental(part)) for atom in term.all_atoms for part in atom.arguments)
    radicals = {
        atom for atom, k in term.powers if atom.variables and k.denominator > 1 and atom.function != "exp"
    }
    return (
        2 * len(term.variables)
        + 1.5 * (bool(hard) + len(calls) + combined)
        + sum(EXTRA.get(atom.function, 0) for atom in hard)
        + 0.5 * (nested + len(radicals))
        + 0.5 * math.log2(1 + len(term.items))
        + len(term.items) / 40
    )


def core_weight(term: Term) -> float:
    """The weight of a term's heaviest factor, which is what is left once the others' signs are known."""
    return max((weight(base) for base, exponent in factor(term)[1] if exponent > 0), default=0.0)


def growth(goal: Task, subgoal: Task) -> float:
    """How much heavier a subgoal is. One with fewer variables is progress, whatever its size."""
    if not (isinstance(goal, Goal) and isinstance(subgoal, Goal)) or len(names(subgoal)) < len(names(goal)):
        return 0.0
    return max(0.0, weight(subgoal.term) - weight(goal.term))


def original(goal: Goal) -> Term:
    """The goal's term before its known factors went, unless they took a variable with them."""
    return goal.original if goal.original.variables <= names(goal) else goal.term


def names(goal: Goal) -> frozenset[str]:
    return goal.term.variables | goal.context.variables
