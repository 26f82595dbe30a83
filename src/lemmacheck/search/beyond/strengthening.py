"""Stronger claims, for an induction that needs more than the claim itself gives."""

from collections.abc import Iterable, Iterator

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import sums
from lemmacheck.kernel.beyond.statements import Range, replaced, same, tidied
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    Expr,
    Formula,
    Statement,
    Variable,
    all_of,
    substitute_formula,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Known, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import with_lemmas
from lemmacheck.search.beyond.general import terms_of
from lemmacheck.search.beyond.inductions import induction, starts
from lemmacheck.search.beyond.linearity import gap_of, sums_of
from lemmacheck.search.beyond.sequences import elements, name_of, recurrence_order, term_bounds


def _levels(goal: Statement, term: Expr) -> list[Expr]:
    """Values that may have been put for a term when it was dropped."""
    bounds = term_bounds(goal, name_of(term))
    constants = [bound.body for bound in bounds if bound.variable not in variable_names(bound.body)]
    return list(dict.fromkeys(constants)) or [sums.ZERO]


def _stronger(goal: Statement, span: Range) -> Iterator[Formula]:
    last, claim, algebra = tidied(span.body(span.high)), goal.conclusion, Algebra(goal)
    ahead = [term for term in elements(last) if same(term, forms.element(name_of(term), span.high + 1))]
    for term in ahead:
        for level in _levels(goal, term):
            leftover = algebra.simple(replaced(last, {term: level}) - last)
            yield replaced(claim, {span.tree: span.tree + leftover})
    # A recurrence that is added up telescopes too, and the claim then keeps only its first term.
    for first in terms_of(claim) if recurrence_order(goal) else ():
        if forms.sequence_of(first) and same(first, forms.element(name_of(first), span.low)):
            for level in _levels(goal, first):
                yield replaced(claim, {first: first - forms.element(name_of(first), span.high + 1) + level})


def _through(goal: Statement, search: Search, claims: Iterable[Formula]) -> Proof | None:
    def inductively(goal: Statement) -> Proof:
        if proof := induction(goal, search):
            return proof
        raise Stuck("the stronger claim was not proved")

    for claim in dict.fromkeys(map(tidied, claims)):
        if proof := search.attempt(with_lemmas, goal, search, [Known(claim, inductively)], search.lightly):
            return proof
    return None


@tactic(31.7, "induction with the last term kept", share=8)
def with_last_term(goal: Statement, search: Search) -> Proof | None:
    """A bound on a telescoping sum has usually dropped its last term."""
    gap, comparison = gap_of(goal)
    spans = [span for span in sums_of(terms_of(gap)) if comparison != "=" and not forms.infinite(span.high)]
    return _through(goal, search, (claim for span in spans for claim in _stronger(goal, span)))


@tactic(36.5, "induction on several terms at once", share=10)
def with_next_terms(goal: Statement, search: Search) -> Proof | None:
    """A recurrence that reaches back several steps needs the claim at as many indices."""
    gap_of(goal)
    steps = range(1, recurrence_order(goal))
    claims = (
        all_of(
            goal.conclusion, *(substitute_formula(goal.conclusion, {name: Variable(name) + k}) for k in steps)
        )
        for name, _ in starts(goal)
    )
    return _through(goal, search, claims) if steps else None
