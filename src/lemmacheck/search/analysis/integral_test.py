"""Integrals that bound a sum with a monotone summand."""

from typing import Any

from lemmacheck.kernel.analysis.intervals import differentiated, known
from lemmacheck.kernel.beyond import integrals
from lemmacheck.kernel.beyond.statements import claiming, outer_forms, replaced
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import POSITIVE
from lemmacheck.kernel.tree import TRUE, Expr, Statement
from lemmacheck.search.analysis.looks import closed_form, seen
from lemmacheck.search.beyond.engine import Search, Stuck
from lemmacheck.search.beyond.estimates import looks_false
from lemmacheck.search.beyond.general import abstracted, following, is_call


def integral_test(goal: Statement, term: Expr, search: Search) -> dict[str, Any]:
    """Arguments for the kernel's rule. If the summand is not monotone, they still give the sum's likely order."""
    statement = claiming(goal, TRUE)
    interval, *bounds = integrals.integrals_beside(statement, term)
    slope = differentiated(interval.body(interval.here), interval.here.name, interval.inside)[2]
    falling = seen(known(interval.inside), convert(slope.body, known(interval.inside))) != POSITIVE
    low, high = (closed_form(statement, bound, search) for bound in bounds[:: 1 if falling else -1])
    return {"term": term, "falling": falling, "low": low, "high": high}


def bracket(statement: Statement, tree: Expr, search: Search) -> list[Expr]:
    """The tree with each sum replaced by its likely lower bound, and by its likely upper bound."""
    tests = [integral_test(statement, term, search) for term in outer_forms(tree) if is_call(term, "sum")]
    trees = (replaced(tree, {test["term"]: test[end] for test in tests}) for end in ("low", "high"))
    return [closed_form(statement, bounded, search) for bounded in trees]


def within_bracket(goal: Statement, search: Search) -> Proof:
    """Prove a bound from `bracket`, or else by any means."""
    if looks_false(goal, search):
        raise Stuck("the bound is on the wrong side")
    term = next(term for term in outer_forms(goal.conclusion) if is_call(term, "sum"))
    arguments = integral_test(goal, term, search)
    found = search.attempt(following, goal, search, integrals.integral_test, abstracted(search), **arguments)
    return found or search.prove(goal)
