"""Induction, and taking the first few values of a whole variable by themselves."""

from collections.abc import Iterator

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, sums
from lemmacheck.kernel.beyond.statements import scalar_part
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import section
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import Call, Expr, Statement, Variable, variable_names
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.finishing import aligned
from lemmacheck.search.beyond.general import is_call, terms_of, wants_value
from lemmacheck.search.beyond.linearity import pointwise

MOST_FIRST_CASES = 4


def starts(goal: Statement) -> Iterator[tuple[str, Expr]]:
    """Whole variables that end a range or stand in a subscript, each with its least value."""
    places = [
        term.arguments[-1]
        for term in terms_of(goal.conclusion)
        if isinstance(term, Call) and (term.function in ranges.JOINS or forms.sequence_of(term))
    ]
    places += [term.arguments[-1] for term in forms.calls(goal.conclusion, *ranges.JOINS)]
    context = Algebra(scalar_part(goal)).context
    for name in dict.fromkeys(name for place in places for name in variable_names(place)):
        if name in goal.integers:
            lower = [
                value + int(strict) for value, strict in section(name, context.hypotheses, context).lower
            ]
            for start in sorted(filter(context.is_integer, lower), key=lambda value: -len(value.variables))[
                :1
            ]:
                yield name, to_tree(start)


def _inducting(goal: Statement, search: Search, name: str, start: Expr) -> Proof:
    methods = [None, None, search.lightly, lambda goal: aligned(goal, search, pointwise(search))]
    return search.by(goal, sums.induct, methods, backwards=True, name=name, start=start)


@tactic(36, "induction", share=5)
def induction(goal: Statement, search: Search) -> Proof | None:
    if wants_value(goal) is not None or any(map(forms.is_average, terms_of(goal.conclusion))):
        return None
    for name, start in starts(goal):
        if proof := search.attempt(_inducting, goal, search, name, start):
            return proof
    return None


@tactic(70, "the first cases by themselves")
def first_cases(goal: Statement, search: Search) -> Proof | None:
    for name, start in starts(goal) if wants_value(goal) is None else ():
        taken = sum(
            isinstance(part, forms.Relation) and part.left == Variable(name) and is_call(part.right, "add")
            for part in goal.conditions
        )
        if taken < MOST_FIRST_CASES:
            return search.by(goal, sums.first_case, name=name, start=start)
    return None
