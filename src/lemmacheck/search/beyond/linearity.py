"""Sums over one range: multiplying out, the Cauchy-Schwarz inequality, and products factor by factor."""

import itertools
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, structure, sums
from lemmacheck.kernel.beyond.statements import (
    Range,
    canonical,
    range_of,
    replaced,
    same,
    transformed,
)
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Relation,
    Statement,
    Variable,
    children,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Known, Method, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import aligned, all_terms, proved, with_lemmas
from lemmacheck.search.beyond.general import (
    abstracted,
    following,
    is_call,
    lemma,
    open_terms,
    terms_of,
    wants_value,
)
from lemmacheck.search.beyond.telescoping import Summand

MOST_SUMS = 8


def sums_of(terms: list[Expr]) -> list[Range]:
    return [range_of(term, "sum") for term in terms if is_call(term, "sum")]


def alike(span: Range, spans: list[Range]) -> list[Range]:
    return [other for other in spans if same(other.of(sums.ZERO), span.of(sums.ZERO))]


def expansion(goal: Statement, span: Range, search: Search, depth: int = 0) -> tuple[list[Expr], list[Expr]]:
    """Weights and sums of single products, of which the sum is the combination."""
    summand = Summand(goal, span)
    weights: list[Expr] = []
    terms: list[Expr] = []
    algebra = summand.algebra
    inner: dict[Expr, Expr] = {
        part.tree: sums.combination(*expansion(summand.inside, part, search, 1))
        for part in sums_of(terms_of(summand.body))
        if not depth and summand.name in variable_names(part.tree)
    }
    body = algebra.term(replaced(summand.body, inner))
    for part, weight in algebra.separated(body, algebra.moving(body, summand.name)):
        weights.append(algebra.tree(weight))
        terms.append(span._replace(body=summand.template(algebra.tree(part))).tree)
    return weights, terms


def _offset(span: Range) -> Expr | None:
    """The change of index that makes every subscript the index itself."""
    index = Variable(span.body.variable)
    places = {
        part.arguments[0]
        for part in terms_of(span.body.body)
        if isinstance(part, Call) and forms.sequence_of(part) and index.name in variable_names(part)
    }
    return places.pop() if len(places) == 1 and index not in places else None


def expanding(
    goal: Statement, search: Search, after: Method, done: frozenset[forms.Node] = frozenset()
) -> Proof:
    """Multiply out the body of each sum, and move its index so that equal sums look alike."""
    for span in sums_of(all_terms(goal))[: 2 * MOST_SUMS]:
        if canonical(span.tree) in done or forms.infinite(span.high):
            continue
        done |= {canonical(span.tree)}

        def rest(goal: Statement, done: frozenset[forms.Node] = done) -> Proof:
            return expanding(goal, search, after, done)

        weights, terms = expansion(goal, span, search)
        if len(terms) != 1 or not same(terms[0], span.tree):
            arguments: dict[str, Any] = {
                "terms": [span.tree, *terms],
                "weights": [sums.ONE, *(-weight for weight in weights)],
                "comparison": "=",
            }
            premises = sums.add_up(goal, **arguments).premises
            nested = any(
                span.body.variable in variable_names(inner.tree)
                for inner in sums_of(terms_of(span.body.body))
            )
            each = pointwise(search) if nested else search.lightly
            return search.by(goal, sums.add_up, [each, *[None] * len(premises[1:]), rest], **arguments)
        if (place := _offset(span)) is not None:
            algebra, index = Algebra(goal), Variable(span.body.variable)
            for reflect, offset in ((False, index - place), (True, place + index)):
                if index.name not in variable_names(offset := algebra.simple(offset)):
                    return search.by(
                        goal, ranges.reindex, [None, rest], term=span.tree, offset=offset, reflect=reflect
                    )
    for span in sums_of(all_terms(goal)):
        if not forms.sequence_names(span.body.body):
            for known in itertools.islice(search.known(goal, span.tree, "value"), 1):
                if known.formula not in goal.conditions:
                    return with_lemmas(
                        goal, search, [known], lambda goal: expanding(goal, search, after, done)
                    )
    return after(goal)


def pointwise(search: Search) -> Method:
    """A way to prove what needs no idea but multiplying out."""

    def method(goal: Statement) -> Proof:
        if len(sums_of(all_terms(goal))) < 2:
            return search.lightly(goal)
        by_algebra = forms.laws(goal) and search.attempt(expanding, goal, search, abstracted(search))
        return by_algebra or search.attempt(search.lightly, goal) or expanding(goal, search, search.lightly)

    return method


def gap_of(goal: Statement) -> tuple[Expr, str]:
    """An expression that the goal says is nonnegative, positive or zero."""
    claim = goal.conclusion
    if not isinstance(claim, Relation) or claim.comparison == "!=" or wants_value(goal) is not None:
        raise Stuck("the goal is not a comparison")
    if any(map(forms.is_average, open_terms(goal))):
        raise Stuck("an average comes first")
    if "<" in claim.comparison:
        return claim.right - claim.left, claim.comparison.replace("<", ">")
    return claim.left - claim.right, claim.comparison


def is_one_series(goal: Statement) -> bool:
    """One sum with a scalar body, for which induction and the usual bounds are likelier to work."""
    terms = terms_of(goal.conclusion)
    return len(terms) == 1 and any(forms.is_scalar(span.body.body) for span in sums_of(terms))


def _without_abs(expr: Expr) -> Expr:
    return transformed(expr, lambda node: children(node)[0] if is_call(node, "abs") else node)


def _cauchy_lemmas(goal: Statement, search: Search) -> list[Known]:
    """Every instance among the sums in play, the count of terms, and the geometric mean of two sums."""
    found: list[Known] = []
    spans = [span for span in sums_of(all_terms(goal)) if not forms.infinite(span.high)][:MOST_SUMS]
    for group in {canonical(span.of(sums.ZERO)): alike(span, spans) for span in spans}.values():
        count, summand = group[0].of(sums.ONE), Summand(goal, group[0])
        terms = list({canonical(term): term for term in [*(span.tree for span in group), count]}.values())
        for middle in terms:
            for pair in itertools.combinations([term for term in terms if term != middle], 2):
                first, second, third = (range_of(term, "sum").body(summand.index) for term in (middle, *pair))
                if summand.algebra.vanishes(_without_abs(first**2 - second * third)):
                    known = lemma(goal, search, sums.cauchy_schwarz, [search.lightly], terms=[middle, *pair])
                    found += [known] * (proved(goal, search, known) is not None)
        if found:
            found += itertools.islice(search.known(goal, count, "value"), 1)
    return found


def _cauchy(goal: Statement, search: Search) -> Proof:
    if not (lemmas := _cauchy_lemmas(goal, search)):
        raise Stuck("no instance fits")
    return with_lemmas(goal, search, lemmas, search.lightly)


@tactic(31, "the Cauchy-Schwarz inequality", share=3)
def cauchy(goal: Statement, search: Search) -> Proof | None:
    gap, comparison = gap_of(goal)
    return (
        aligned(goal, search, lambda goal: _cauchy(goal, search))
        if comparison != "=" and forms.sequence_names(gap)
        else None
    )


@tactic(31.5, "multiplying out", share=4)
def identity(goal: Statement, search: Search) -> Proof | None:
    return multiplied_out(goal, search) if gap_of(goal)[1] == "=" else None


@tactic(38, "multiplying out", share=5)
def multiplied_out(goal: Statement, search: Search) -> Proof | None:
    gap, _ = gap_of(goal)
    if not sums_of(terms_of(gap)) or is_one_series(goal):
        return None
    return expanding(
        goal,
        search,
        lambda goal: (
            search.attempt(search.lightly, goal) or aligned(goal, search, lambda goal: _cauchy(goal, search))
        ),
    )


@tactic(35, "logarithms of the factors", share=6)
def geometric_mean(goal: Statement, search: Search) -> Proof | None:
    bases = [power.arguments[0] for power in forms.calls(goal.conclusion, "pow", "log")]
    return factor_by_factor(goal, search) if any(is_call(base, "prod") for base in bases) else None


@tactic(42, "comparing factor by factor")
def factor_by_factor(goal: Statement, search: Search) -> Proof | None:
    gap_of(goal)
    products = [term for term in terms_of(goal.conclusion) if is_call(term, "prod")]
    for term, other in itertools.permutations(products, 2):
        if proof := search.attempt(
            following, goal, search, sums.multiply_up, search.lightly, term=term, other=other
        ):
            return proof
    for term in products:
        known = lemma(goal, search, sums.log_product, term=term)
        assert isinstance(known.formula, Relation)
        if proved(goal, search, known):
            return search.by(goal, structure.equal, [known.method], term=term, value=known.formula.right)
    return None
