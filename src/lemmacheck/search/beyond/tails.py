"""Bounds on probabilities and means: the arguments of Markov, Chernoff, Jensen, and Cauchy and Schwarz."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import expectations, probability, ranges, structure, sums
from lemmacheck.kernel.beyond.expectations import negated
from lemmacheck.kernel.beyond.randomness import body_of, law_of, mean, random_terms
from lemmacheck.kernel.beyond.statements import claiming, declaring, fresh, has_value, range_of, replaced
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
    children,
    expression,
    substitute,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.averages import opened, variables_of
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.finishing import signed, with_lemmas
from lemmacheck.search.beyond.general import (
    abstracted,
    by_bound,
    is_call,
    isolated,
    lemma,
    open_terms,
    simplified,
    terms_of,
    wanted_side,
    wants_value,
)
from lemmacheck.search.beyond.linearity import expansion, pointwise, sums_of
from lemmacheck.search.beyond.merging import linear_form
from lemmacheck.search.solving import roots

STYLES = ("Hoeffding", "Poisson", "exact", "Bennett")


def _averaging(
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


def _closed(goal: Statement, expr: Expr, search: Search) -> Expr:
    """The expression with closed forms for its terms, and with constants taken out of its sums."""
    expr = simplified(goal, expr, search)
    spread = {span.tree: sums.combination(*expansion(goal, span, search)) for span in sums_of(terms_of(expr))}
    return Algebra(goal).simple(simplified(goal, replaced(expr, spread), search))


def _settled(goal: Statement, search: Search, lemmas: list[Known], formula: Formula) -> Known:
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


def _slopes(goal: Statement, exponent: Expr, name: str, hints: list[Expr], search: Search) -> Iterator[Expr]:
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
                    _slopes(sloped, closed := _closed(sloped, exponent, search), slope.name, hints, search)
                ):
                    arguments = {
                        "term": term,
                        "constant": constant,
                        "parts": parts,
                        "slope": value,
                        "style": style,
                    }
                    known = lemma(goal, search, probability.chernoff, [None, pointwise(search)], **arguments)
                    if search.attempt(search.lightly, claiming(goal, value >= 0)):
                        yield _settled(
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
        centre = _closed(goal, mean(size), search)
        yield (size - centre) ** 2 / (level - centre) ** 2
        # Cantelli's choice of a centre.
        offset = _closed(goal, call("Var", size), search) / (level - centre)
        yield (size - centre + offset) ** 2 / (level - centre + offset) ** 2

    for option in options():
        value = _closed(goal, mean(option), search)
        if not any(map(forms.is_average, terms_of(value))):
            yield _settled(
                goal,
                search,
                [_averaging(goal, search, [term, mean(option)], [sums.ONE, -sums.ONE], "<=")],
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
    if hints and not any(forms.calls(hint, "exp") for hint in hints):
        with suppress(*FAILURES):
            yield from by_moments
    if isinstance(event, Connective) and event.kind == "or" and len(event.parts) < expectations.MOST_EVENTS:
        parts = [*map(Probability, event.parts)]
        union = _averaging(goal, search, [term, *parts], [sums.ONE, *[-sums.ONE] * len(parts)], "<=")
        shares = [hint / len(parts) for hint in hints]
        for bounds in zip(*(_upper_bounds(goal, part, shares, search) for part in parts), strict=False):
            formula = term <= ranges.joined("sum", [children(known.formula)[1] for known in bounds])  # type: ignore[misc]
            yield Known(
                formula,
                lambda goal, lemmas=[union, *bounds]: with_lemmas(goal, search, lemmas, abstracted(search)),
            )  # type: ignore[misc]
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
    yield _settled(goal, search, [union], term <= simplified(goal, total, search))
    inside, index = ranges.indexed(goal, span)
    each = span.body(index)
    for known in (
        _upper_bounds(inside, each, [hint / (span.high - span.low + 1) for hint in hints], search)
        if isinstance(each, Probability)
        else ()
    ):
        larger = span._replace(body=forms.Template(index.name, children(known.formula)[1])).tree  # type: ignore[arg-type]
        added = lemma(
            goal,
            search,
            sums.add_up,
            [lambda goal, known=known: with_lemmas(goal, search, [known], abstracted(search))],
            terms=[total, larger],
            weights=[sums.ONE, -sums.ONE],
            comparison="<=",
        )
        yield _settled(goal, search, [union, added], term <= simplified(goal, larger, search))


def probability_bounds(goal: Statement, term: Probability, search: Search) -> Iterator[Known]:
    hints, opposite = [], Probability(negated(term.event))
    with suppress(*FAILURES):
        hints = [hint for hint in isolated(goal, term) if not any(map(forms.is_average, terms_of(hint)))]
    side = wanted_side(goal, term)
    if side != ">":
        yield from _upper_bounds(goal, term, hints, search)
    for known in _upper_bounds(goal, opposite, [1 - hint for hint in hints], search) if side != "<" else ():
        lemmas = [known, _averaging(goal, search, [term, opposite], [sums.ONE] * 2, "=", sums.ONE)]
        yield Known(
            term >= 1 - children(known.formula)[1],
            lambda goal, lemmas=lemmas: with_lemmas(goal, search, lemmas, abstracted(search)),
        )  # type: ignore[misc, operator]


def _inner_parts(goal: Statement, body: Expr) -> Iterator[Expr]:
    """Parts Y such that the body is a function of Y alone."""
    inner = list(dict.fromkeys(part for part in children(body) if random_terms(goal, part)))
    if len(inner) == 1 and isinstance(inner[0], Expr) and not forms.is_form(body):
        yield inner[0]
        yield from _inner_parts(goal, inner[0])


def _jensen(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    body, new = body_of(term), fresh(goal, "y")
    for inner in _inner_parts(goal, body):
        with suppress(*FAILURES):
            algebra = Algebra(
                claiming(declaring(goal, new), goal.conclusion, *[new > 0] * is_call(body, "abs"))
            )
            outer, centre = algebra.term(replaced(body, {inner: new})), mean(inner)
            slope = derivative(outer, new.name, algebra.context)
            if new.name in slope.variables:
                level, rise = (substitute(algebra.tree(part), {new.name: centre}) for part in (outer, slope))
                for way in ("<=", ">="):
                    known = _averaging(
                        goal, search, [term, centre], [sums.ONE, -rise], way, level - rise * centre
                    )
                    yield Known(
                        sums.compared(term, way, level), partial(_tangent_line, search, centre, known)
                    )


def _tangent_line(search: Search, centre: Expr, known: Known, goal: Statement) -> Proof:
    """The mean stays a symbol of known sign, which keeps the scalar claim plain."""

    def compared(goal: Statement) -> Proof:
        return with_lemmas(goal, search, [known], abstracted(search))

    exists = Known(has_value(centre), search.prove)
    return with_lemmas(goal, search, [exists], lambda goal: signed(goal, search, compared, [centre]))


def mean_bounds(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    body = body_of(term)
    if is_call(body, "exp"):
        for style in ("Hoeffding", "Poisson"):
            with suppress(*FAILURES):
                constant, parts = linear_form(goal, children(body)[0])  # type: ignore[arg-type]
                known = lemma(
                    goal,
                    search,
                    probability.exponential_moment,
                    [pointwise(search)],
                    term=term,
                    constant=constant,
                    parts=parts,
                    style=style,
                )
                yield _settled(
                    goal, search, [known], term <= _closed(goal, children(known.formula)[1], search)
                )  # type: ignore[arg-type]
    if is_call(body, "abs", "sqrt"):
        square = mean(children(body)[0] ** 2 if is_call(body, "abs") else children(body)[0])  # type: ignore[arg-type, operator]
        value = _closed(goal, square, search)
        if not any(map(forms.is_average, terms_of(value))):
            known = lemma(goal, search, expectations.mean_squares, terms=[term, square, mean(sums.ONE)])
            yield _settled(goal, search, [known], term <= call("sqrt", value))
    if is_call(body, "maximum"):
        slope = fresh(goal, "s")
        sloped = claiming(declaring(goal, slope), goal.conclusion, slope > 0)
        bound = _closed(
            sloped, children(expectations.soft_maximum(sloped, term=term, slope=slope).formula)[1], search
        )  # type: ignore[arg-type]
        guesses = [
            *_slopes(sloped, bound, slope.name, [], search),
            *isolated(goal, term),
            sums.ONE,
            expression(1) / 2,
        ]
        for value in guesses:
            if search.attempt(search.lightly, claiming(goal, value > 0)):
                known = lemma(goal, search, expectations.soft_maximum, term=term, slope=value)
                yield _settled(goal, search, [known], term <= substitute(bound, {slope.name: value}))
    yield from _jensen(goal, term, search)


@tactic(10, "the inequalities of Markov, Chernoff and Jensen", shows="bound")
def average_bounds(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if isinstance(term, Probability):
        yield from probability_bounds(goal, term, search)
    elif is_call(term, "E"):
        yield from mean_bounds(goal, term, search)


@tactic(15, "comparing outcome by outcome", share=1)
def several_averages(goal: Statement, search: Search) -> Proof | None:
    return outcome_by_outcome(goal, search) if open_terms(goal)[1:] else None


@tactic(62, "comparing outcome by outcome", share=2)
def outcome_by_outcome(goal: Statement, search: Search) -> Proof | None:
    """A goal that is linear in several averages may hold before they are taken."""
    claim, terms = (
        goal.conclusion,
        [term for term in open_terms(goal) if isinstance(term, Probability) or is_call(term, "E")],
    )
    if (
        not terms
        or not isinstance(claim, Relation)
        or wants_value(goal) is not None
        or (claim.comparison == "=" and not forms.is_average(claim.right) and not search.round)
    ):
        return None
    algebra = Algebra(goal)
    gap = algebra.term(claim.left - claim.right)
    weights = [algebra.tree(derivative(gap, algebra.name(term), algebra.context)) for term in terms]
    constant = algebra.tree(algebra.term(sums.combination(weights, terms)) - gap)
    if any(map(forms.is_average, terms_of(call("add", constant, *weights)))):
        return None
    return with_lemmas(
        goal,
        search,
        [_averaging(goal, search, terms, weights, claim.comparison, constant)],
        abstracted(search),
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
    laws = [law_of(goal, part) for part in variables_of(goal, terms[0].event)]
    counts = any(law.name in ("Binomial", "Poisson") and variable_names(law.parameters[0]) for law in laws)
    return by_bound(goal, search) if counts else None


@tactic(40, "tests of convergence")
def integrable(goal: Statement, search: Search) -> Proof | None:
    term = wants_value(goal)
    if term is None or not is_call(term, "E"):
        return None
    body = body_of(term)
    inner = list(_inner_parts(goal, body))[:1] or variables_of(goal, body)[:1]
    firsts = [replaced(body, {span.tree: span.body(span.low)}) for span in sums_of(terms_of(body))]
    sizes = [sums.ONE, *(1 + part**2 for part in inner)]
    pairs = [(-size, size) for size in sizes]
    pairs += [(Algebra(goal).simple(low), part) for part in inner for low in (*firsts, sums.ZERO, -1 / part)]
    for low, high in pairs:
        if proof := search.attempt(
            search.by, goal, expectations.dominated, [search.lightly], term=term, low=low, high=high
        ):
            return proof
    return None
