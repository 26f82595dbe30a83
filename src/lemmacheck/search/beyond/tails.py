"""Bounds on probabilities: the arguments of Markov, Chebyshev and Chernoff, and the union bound."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import expectations, probability, ranges, structure, sums
from lemmacheck.kernel.beyond.expectations import negated
from lemmacheck.kernel.beyond.randomness import law_of, mean, random_terms
from lemmacheck.kernel.beyond.statements import claiming, declaring, fresh, range_of, replaced
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    Connective,
    Expr,
    Formula,
    Probability,
    Relation,
    Statement,
    call,
    substitute,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.averages import variables_of
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.events import opened
from lemmacheck.search.beyond.finishing import deduced, with_lemmas
from lemmacheck.search.beyond.general import (
    by_bound,
    is_call,
    isolated,
    lemma,
    open_terms,
    simplified,
    terms_of,
    wanted_side,
)
from lemmacheck.search.beyond.linearity import expansion, pointwise, sums_of
from lemmacheck.search.beyond.merging import linear_form
from lemmacheck.search.solving import roots

STYLES = ("Hoeffding", "multiplicative", "Bernstein", "Poisson", "exact", "Bennett")


def averaging(
    goal: Statement,
    search: Search,
    terms: list[Expr],
    weights: list[Expr],
    way: str,
    constant: Expr = sums.ZERO,
) -> Known:
    cases = [pointwise(search)] * 2 ** sum(isinstance(term, Probability) for term in terms)
    return lemma(
        goal,
        search,
        expectations.average_up,
        cases,
        terms=terms,
        weights=weights,
        comparison=way,
        constant=constant,
    )


def closed_value(goal: Statement, expr: Expr, search: Search) -> Expr:
    """The expression with closed forms for its terms, and with constants taken out of its sums."""
    expr = simplified(goal, expr, search)
    spread: dict[Expr, Expr] = {
        span.tree: sums.combination(*expansion(goal, span, search)) for span in sums_of(terms_of(expr))
    }
    return Algebra(goal).simple(simplified(goal, replaced(expr, spread), search))


def settled(goal: Statement, search: Search, lemmas: list[Known], formula: Formula) -> Known:
    """A formula in closed forms, which follows from lemmas about terms that have them."""

    def rewritten(goal: Statement, links: list[Relation]) -> Proof:
        if not links:
            return pointwise(search)(goal)
        link, *rest = links
        return search.by(
            goal,
            structure.equal_throughout,
            [None, lambda goal: rewritten(goal, rest)],
            term=link.left,
            value=link.right,
        )

    def valued(goal: Statement) -> Proof:
        pending = [
            term for known in lemmas for term in terms_of(known.formula) if term not in terms_of(formula)
        ]
        values = {term: simplified(goal, term, search) for term in pending}
        links = [
            Relation(term, "=", Algebra(goal).simple(value))
            for term, value in values.items()
            if value != term
        ]
        steps = [Known(link, search.prove) for link in links]
        return with_lemmas(goal, search, [*steps, *lemmas], lambda goal: rewritten(goal, links))

    return Known(formula, valued)


def slopes(goal: Statement, exponent: Expr, name: str, hints: list[Expr], search: Search) -> Iterator[Expr]:
    """Where the exponent is least, and then the slopes that the wanted bound suggests."""
    algebra = Algebra(goal)
    with suppress(*FAILURES):
        yield from map(
            algebra.tree,
            roots(derivative(algebra.term(exponent), name, algebra.context), name, algebra.context),
        )
    with suppress(*FAILURES):
        distance = -algebra.put(
            derivative(algebra.term(exponent), name, algebra.context), name, algebra.term(0)
        )
        for wanted in hints:
            rate = algebra.term(-call("log", wanted))
            for variable in sorted(rate.variables & distance.variables):
                yield algebra.tree(
                    quotient(*(derivative(part, variable, algebra.context) for part in (rate, distance)))
                )
            yield algebra.tree(quotient(rate * 2, distance))


def _chernoff(
    goal: Statement, term: Probability, event: Relation, hints: list[Expr], search: Search
) -> Iterator[Known]:
    constant, parts = linear_form(
        goal, event.left - event.right if ">" in event.comparison else event.right - event.left
    )
    slope = fresh(goal, "s")
    sloped, seen = claiming(declaring(goal, slope), goal.conclusion, slope > 0), set()
    for style in STYLES:
        with suppress(*FAILURES):
            exponent = slope * constant + probability.cumulant(sloped, parts, slope, style)[1]
            if exponent not in seen:
                seen.add(exponent)
                for value in dict.fromkeys(
                    slopes(
                        sloped, closed := closed_value(sloped, exponent, search), slope.name, hints, search
                    )
                ):
                    arguments = {
                        "term": term,
                        "constant": constant,
                        "parts": parts,
                        "slope": value,
                        "style": style,
                    }
                    known = lemma(goal, search, probability.chernoff, [None, pointwise(search)], **arguments)
                    needs = [
                        claiming(goal, value >= 0),
                        *probability.cumulant(goal, parts, value, style)[0][:-1],
                    ]
                    if all(search.attempt(search.lightly, need) for need in needs):
                        yield settled(
                            goal,
                            search,
                            [known],
                            term
                            <= call("exp", Algebra(goal).simple(substitute(closed, {slope.name: value}))),
                        )


def _markov(goal: Statement, term: Probability, event: Relation, search: Search) -> Iterator[Known]:
    """Functions that are nonnegative, and at least 1 on the event."""
    size, level = event.left, event.right

    def options() -> Iterator[Expr]:
        if is_call(size, "abs") and ">" in event.comparison:
            yield from (size**2 / level**2, size**4 / level**4, size / level)
            return
        yield from [size / level, size**2 / level**2] if ">" in event.comparison else []
        centre = closed_value(goal, mean(size), search)
        yield (size - centre) ** 2 / (level - centre) ** 2
        # Cantelli's choice of a centre.
        offset = closed_value(goal, call("Var", size), search) / (level - centre)
        yield (size - centre + offset) ** 2 / (level - centre + offset) ** 2

    for option in options():
        value = closed_value(goal, mean(option), search)
        if not any(map(forms.is_average, terms_of(value))):
            yield settled(
                goal,
                search,
                [averaging(goal, search, [term, mean(option)], [sums.ONE, -sums.ONE], "<=")],
                term <= value,
            )


def _upper_bounds(goal: Statement, term: Probability, hints: list[Expr], search: Search) -> Iterator[Known]:
    event, written = opened(goal, logic.positive_form(term.event)), logic.positive_form(term.event)
    plain = (
        isinstance(written, Relation)
        and written.comparison[0] in "<>"
        and not random_terms(goal, written.right)
    )
    by_moments = _markov(goal, term, written, search) if plain and isinstance(written, Relation) else iter(())
    if hints and not forms.calls(goal.conclusion, "exp", "log"):
        with suppress(*FAILURES):
            yield from by_moments
    if isinstance(event, Connective) and event.kind == "or" and len(event.parts) < expectations.MOST_EVENTS:
        parts = [*map(Probability, event.parts)]
        union = averaging(goal, search, [term, *parts], [sums.ONE, *[-sums.ONE] * len(parts)], "<=")
        shares = [hint / len(parts) for hint in hints]
        for bounds in zip(*(_upper_bounds(goal, part, shares, search) for part in parts), strict=False):
            formula = term <= ranges.joined("sum", [known.right for known in bounds])
            yield Known(
                formula,
                deduced(search, [union, *bounds]),
            )
    if isinstance(event, Relation) and event.comparison[0] in "<>":
        with suppress(*FAILURES):
            yield from _chernoff(goal, term, event, hints, search)
    if isinstance(event, Relation) and is_call(event.left, *ranges.EXTREMES):
        with suppress(*FAILURES):
            yield from _union(goal, term, event, hints, search)
    with suppress(*FAILURES):
        yield from by_moments


def _union(
    goal: Statement, term: Probability, event: Relation, hints: list[Expr], search: Search
) -> Iterator[Known]:
    union = lemma(goal, search, expectations.union_bound, term=term)
    assert isinstance(union.formula, Relation)
    span = range_of(total := union.formula.right, "sum")
    yield settled(goal, search, [union], term <= simplified(goal, total, search))
    inside, index = ranges.indexed(goal, span)
    each = span.body(index)
    for known in (
        _upper_bounds(inside, each, [hint / (span.high - span.low + 1) for hint in hints], search)
        if isinstance(each, Probability)
        else ()
    ):
        larger = span._replace(body=forms.Template(index.name, known.right)).tree
        added = lemma(
            goal,
            search,
            sums.add_up,
            [deduced(search, [known])],
            terms=[total, larger],
            weights=[sums.ONE, -sums.ONE],
            comparison="<=",
        )
        yield settled(goal, search, [union, added], term <= simplified(goal, larger, search))


@tactic(10, "the inequalities of Markov and Chernoff", shows="bound")
def probability_bounds(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not isinstance(term, Probability):
        return
    hints, opposite = [], Probability(negated(term.event))
    with suppress(*FAILURES):
        hints = [hint for hint in isolated(goal, term) if not any(map(forms.is_average, terms_of(hint)))]
    side = wanted_side(goal, term)
    if side != ">":
        yield from _upper_bounds(goal, term, hints, search)
    for known in _upper_bounds(goal, opposite, [1 - hint for hint in hints], search) if side != "<" else ():
        lemmas = [known, averaging(goal, search, [term, opposite], [sums.ONE] * 2, "=", sums.ONE)]
        yield Known(
            term >= 1 - known.right,
            deduced(search, lemmas),
        )


@tactic(19, share=8)
def counting_tail(goal: Statement, search: Search) -> Proof | None:
    """For a count, the classical bounds are easier to work with than the distribution function."""
    terms = open_terms(goal)
    if (
        search.is_light
        or len(terms) != 1
        or not isinstance(terms[0], Probability)
        or not wanted_side(goal, terms[0])
    ):
        return None
    if any(not random_terms(goal, part) and not forms.sequence_of(part) for part in terms_of(terms[0].event)):
        return None
    laws = [law_of(goal, part) for part in variables_of(goal, terms[0].event)]
    counts = any(law.name in ("Binomial", "Poisson") and variable_names(law.parameters[0]) for law in laws)
    return by_bound(goal, search) if counts else None
