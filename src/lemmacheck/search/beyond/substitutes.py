"""Proving a claim with something simpler in the place of one part, and then comparing the two."""

import itertools
from functools import partial

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, structure, sums
from lemmacheck.kernel.beyond.statements import claiming, range_of, replaced
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import Call, Expr, Relation, Statement, variable_names
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Known, Method, Search, tactic
from lemmacheck.search.beyond.finishing import proved, with_lemmas
from lemmacheck.search.beyond.general import is_call, lemma, open_terms, terms_of, wanted_side
from lemmacheck.search.beyond.linearity import alike, gap_of, sums_of
from lemmacheck.search.beyond.sequences import at_bounds, elements, recurrence_order
from lemmacheck.search.beyond.small_cases import fails_with_few_terms
from lemmacheck.search.beyond.tangents import term_by_term
from lemmacheck.search.beyond.telescoping import Summand

MOST_COMPARED = 3


def _termwise(goal: Statement, search: Search, term: Expr, way: str, other: Expr) -> Known | None:
    arguments = {"terms": [term, other], "weights": [sums.ONE, -sums.ONE], "comparison": way}
    return proved(goal, search, lemma(goal, search, sums.add_up, [search.lightly], **arguments))


def _substituting(
    goal: Statement,
    search: Search,
    part: Expr,
    substitutes: list[Expr],
    comparisons: list[Known],
    method: Method | None = None,
) -> Proof | None:
    method = method or search.prove
    claims = [Known(replaced(goal.conclusion, {part: other}), method) for other in substitutes]
    if any(fails_with_few_terms(claiming(goal, claim.formula), search) for claim in claims):
        return None
    return search.attempt(with_lemmas, goal, search, claims + comparisons, search.lightly)


@tactic(37, "bounding each term of the sequence", share=8)
def at_the_bounds(goal: Statement, search: Search) -> Proof | None:
    for span in sums_of(open_terms(goal)) if gap_of(goal)[1] != "=" else ():
        if not elements(span.body.body):
            continue
        side, found = wanted_side(goal, span.tree), {}
        ways = ["<=", ">="] if forms.calls(goal.conclusion, "abs") or not side else [side + "="]
        summand = Summand(goal, span)
        for way, body in itertools.product(ways, at_bounds(summand.inside, summand.body)):
            other: Expr = span._replace(body=summand.template(body)).tree
            if way not in found and (known := _termwise(goal, search, span.tree, way, other)):
                found[way] = other, known
        if found:
            others, comparisons = map(list, zip(*found.values(), strict=True))
            if proof := _substituting(goal, search, span.tree, others, comparisons):
                return proof
    return None


@tactic(39, "comparing the sums with each other", share=4)
def sum_by_sum(goal: Statement, search: Search) -> Proof | None:
    """One sum may bound another, as with x^2 <= x on [0, 1], and leave a claim in fewer of them."""
    spans, found = sums_of(terms_of(gap_of(goal)[0])), list[Known]()
    for span in spans if forms.sequence_names(goal.conclusion) and len(spans) <= MOST_COMPARED else ():
        for other in (other for other in alike(span, spans) if other != span):
            found += filter(None, [_termwise(goal, search, span.tree, "<=", other.tree)])
    return with_lemmas(goal, search, found, search.lightly) if found else None


@tactic(63, "cases", share=10)
def each_argument(goal: Statement, search: Search) -> Proof | None:
    """Where a mean is compared with a `min` or a `max`, each argument may be a bound for its own reason."""
    claim = goal.conclusion
    if not isinstance(claim, Relation) or not any(map(forms.is_average, open_terms(goal))):
        return None
    for side in filter(forms.is_scalar, (claim.left, claim.right)):
        if isinstance(side, Call) and side.function in ("min", "max"):
            options = [Relation(side, "=", part) for part in side.arguments]
            methods = [search.using(structure.equal, term=side, value=part) for part in side.arguments]
            return search.by(goal, structure.cases, [None, *methods], options=options)
    return None


@tactic(31.8, "comparing an extreme with a mean", share=10)
def extreme_by_mean(goal: Statement, search: Search) -> Proof | None:
    """A recurrence bounds a sum, and so its least term. The weights are equal, or else those of another sum."""
    gap_of(goal)
    for term in open_terms(goal) if recurrence_order(goal) else ():
        way = "<" if is_call(term, "minimum") else ">"
        if not is_call(term, *ranges.EXTREMES) or wanted_side(goal, term) != way:
            continue
        span = range_of(term, *ranges.EXTREMES)._replace(function="sum")
        summand = Summand(goal, span)
        means = [
            span._replace(body=summand.template(other.body(summand.index) * summand.body)).tree / other.tree
            for other in alike(span, sums_of(terms_of(goal.conclusion)))
        ]
        for mean in (*means, span.tree / Algebra(goal).simple(span.high - span.low + 1)):
            comparison = Known(sums.compared(term, way + "=", mean), partial(term_by_term, search=search))
            if proof := _substituting(goal, search, term, [mean], [comparison]):
                return proof
    return None


@tactic(30.5, "the tangent of the logarithm at 1", share=8)
def logarithm_near_one(goal: Statement, search: Search) -> Proof | None:
    """A mean of factors near 1 is near 1, where log(y) <= y - 1 loses little."""
    for part in forms.calls(gap_of(goal)[0], "log"):
        (inner,) = part.arguments
        outer = set(variable_names(inner)) <= set(goal.variables)
        if outer and elements(inner) and any(is_call(term, "sum") for term in terms_of(inner)):
            return _substituting(goal, search, part, [inner - 1], [], partial(term_by_term, search=search))
    return None
