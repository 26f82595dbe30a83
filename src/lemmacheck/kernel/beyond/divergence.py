"""Points at which an integral, an extremum, a limit or a derivative has no value."""

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.analysis.approach import Lacking
from lemmacheck.kernel.analysis.intervals import Interval, exists
from lemmacheck.kernel.beyond.derivatives import at_point, one_sided
from lemmacheck.kernel.beyond.extrema import Extremum
from lemmacheck.kernel.beyond.integrals import density_near
from lemmacheck.kernel.beyond.statements import (
    claiming,
    has_value,
    is_limit,
    outer_forms,
    range_of,
    relation_of,
    require,
    same,
    within,
)
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.beyond.witnesses import Instance
from lemmacheck.kernel.terms import ONE, to_tree
from lemmacheck.kernel.tree import Call, Expr, Formula, Relation, Statement, all_of


def needed_terms(node: forms.Node) -> list[Expr]:
    """The terms beyond scalars without whose values a relation has none."""
    return [
        inner
        for term in outer_forms(node)
        for inner in (
            needed_terms(term.arguments[0])
            if isinstance(term, Call) and term.function == "multiple"
            else [term]
        )
    ]


class _Flaw:
    """A term of the claim, with the point's values put in."""

    def __init__(self, statement: Statement, point: dict[str, Expr], term: Expr) -> None:
        require(not any(map(is_limit, statement.conditions)), "a limit is not about one point")
        require(any(same(term, part) for part in needed_terms(relation_of(statement))))
        self.instance, self.written = Instance(statement, point, {}, {}), term
        self.statement, self.term = self.instance.bare, self.instance.put(term)

    def given(self, *formulas: Formula) -> Evidence:
        premises = [claiming(self.statement, formula) for formula in formulas]
        return Evidence([*premises, *self.instance.premises()], self.instance.witness, self.written)

    def upright(self) -> Expr:
        """The term, or for an integral whose ends are the wrong way round, its negative."""
        found = range_of(self.term, "integral", "sup", "inf")
        turned = forms.infinite(found.low) > 0 or forms.infinite(found.high) < 0
        return found.between(found.high, found.low) if turned and found.function == "integral" else self.term


def _missing(tree: Expr) -> Formula:
    return logic.positive_form(exists(tree), negate=True)


@rule("", shows="undefined", note="its term has no value at {place}", asymptotic=True)
def hole_in_range(statement: Statement, *, point: dict[str, Expr], term: Expr, place: Expr) -> Evidence:
    flaw = _Flaw(statement, point, term)
    found, there = range_of(flaw.upright(), "integral", "sup", "inf"), flaw.instance.put(place)
    inside = within(there, found.low, found.high, strictly=True)
    return flaw.given(all_of(has_value(there), *inside), _missing(found.body(there)))


@rule("", shows="undefined", note="its range is empty", asymptotic=True)
def empty_range(statement: Statement, *, point: dict[str, Expr], term: Expr) -> Evidence:
    flaw = _Flaw(statement, point, term)
    found = range_of(flaw.term, "sup", "inf")
    return flaw.given(found.low > found.high)


@rule("", shows="undefined", note="the integral diverges", asymptotic=True)
def integral_diverges(statement: Statement, *, point: dict[str, Expr], term: Expr, inward: int) -> Evidence:
    """Near one end the integrand keeps its sign, and is too large by the comparison test."""
    flaw = _Flaw(statement, point, term)
    interval = Interval(flaw.statement, flaw.upright(), "integral")
    approach, density = density_near(interval, inward)
    require(approach.unsummable(density), "the integral may converge")
    return flaw.given(interval.ordered(strictly=True).conclusion)


@rule("", shows="undefined", note="its term is unbounded", asymptotic=True)
def extremum_unbounded(statement: Statement, *, point: dict[str, Expr], term: Expr, inward: int) -> Evidence:
    flaw = _Flaw(statement, point, term)
    extremum = Extremum(flaw.statement, flaw.term)
    approach = extremum.near(inward)
    require(approach.limit(approach.term(extremum.body(extremum.here))) == (ONE * extremum.way, False))
    return flaw.given(extremum.ordered(strictly=True).conclusion)


@rule("", shows="undefined", note="there is no finite limit", asymptotic=True)
def no_limit(statement: Statement, *, point: dict[str, Expr], term: Expr) -> Evidence:
    """A derivative is the limit of a difference quotient. One that exists from one side only is left open."""
    flaw = _Flaw(statement, point, term)
    function = "diff" if isinstance(term, Call) and term.function == "diff" else "limit"
    here, body, end = at_point(flaw.statement, flaw.term, function)
    tree = (body(here) - body(end)) / (here - end) if function == "diff" else body(here)
    try:
        limits = list(one_sided(flaw.statement, here, tree, end))
    except Lacking:
        # The end itself has no value.
        return flaw.given()
    if not limits or not all(finite for _, finite in limits):
        return flaw.given()
    require(len(limits) == 2, "there is a limit")
    return flaw.given(Relation(to_tree(limits[0].value), "!=", to_tree(limits[1].value)))
