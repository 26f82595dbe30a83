"""Bounds on means: the inequalities of Jensen and of Cauchy and Schwarz, and comparison outcome by outcome."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import expectations, sums
from lemmacheck.kernel.beyond.randomness import body_of, mean, random_terms, surely
from lemmacheck.kernel.beyond.statements import claiming, declaring, fresh, has_value, range_of, replaced
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    Expr,
    Probability,
    Relation,
    Statement,
    call,
    children,
    expression,
    substitute,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.averages import exponential_moment, variables_of
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.finishing import deduced, signed, with_lemmas
from lemmacheck.search.beyond.general import (
    abstracted,
    first_argument,
    is_call,
    isolated,
    lemma,
    open_terms,
    terms_of,
    wanted_side,
    wants_value,
)
from lemmacheck.search.beyond.linearity import sums_of
from lemmacheck.search.beyond.tails import averaging, closed_value, settled, slopes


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
                    known = averaging(
                        goal, search, [term, centre], [sums.ONE, -rise], way, level - rise * centre
                    )
                    yield Known(
                        sums.compared(term, way, level), partial(_tangent_line, search, centre, known)
                    )


def _tangent_line(search: Search, centre: Expr, known: Known, goal: Statement) -> Proof:
    """The mean stays a symbol of known sign, which keeps the scalar claim plain."""

    exists = Known(has_value(centre), search.prove)
    return with_lemmas(
        goal, search, [exists], lambda goal: signed(goal, search, deduced(search, [known]), [centre])
    )


def _soft_maximum(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """A heavy tail has a generating function only at small slopes, so each slope gets its own closed form."""
    slope, guesses = fresh(goal, "s"), list[Expr]()
    sloped = claiming(declaring(goal, slope), goal.conclusion, slope > 0)
    with suppress(*FAILURES):
        bound = lemma(sloped, search, expectations.soft_maximum, term=term, slope=slope).right
        guesses += slopes(sloped, closed_value(sloped, bound, search), slope.name, [], search)
    # With a Gaussian tail, the best slope makes log(count)/slope half of the bound. A size has two tails.
    span = range_of(body_of(term), "maximum")
    count = Algebra(goal).simple((span.high - span.low + 1) * (2 if is_call(span.body.body, "abs") else 1))
    for target in isolated(goal, term):
        guesses += [Algebra(goal).simple(2 * call("log", count) / target), target]
    for value in (*guesses, *(expression(Fraction(1, k)) for k in (1, 2, 4, 3))):
        with suppress(*FAILURES):
            search.lightly(claiming(goal, value > 0))
            known = lemma(goal, search, expectations.soft_maximum, term=term, slope=value)
            if not forms.calls(bound := closed_value(goal, known.right, search), "integral", "E"):
                yield settled(goal, search, [known], term <= bound)


def _smoothed(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """A `max` or a `min` lies on one side of each of its arguments, and of their mean."""
    body, side = body_of(term), wanted_side(goal, term)
    for kink in forms.calls(body, "max", "min") if side else ():
        for option in (call("add", *kink.arguments) / len(kink.arguments), *kink.arguments):
            with suppress(*FAILURES):
                other = mean(Algebra(goal).simple(replaced(body, {kink: option})))
                search.lightly(surely(goal, sums.compared(body, side + "=", body_of(other))))
                known = averaging(goal, search, [term, other], [sums.ONE, -sums.ONE], side + "=")
                bound = sums.compared(term, side + "=", closed_value(goal, other, search))
                yield settled(goal, search, [known], bound)


@tactic(10, "Jensen's inequality", shows="bound")
def mean_bounds(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    body = body_of(term)
    if is_call(body, "exp"):
        for style in ("Hoeffding", "Poisson"):
            with suppress(*FAILURES):
                known = exponential_moment(goal, term, style, search)
                yield settled(goal, search, [known], term <= closed_value(goal, known.right, search))
    if is_call(body, "abs", "sqrt"):
        square = mean(first_argument(body) ** 2 if is_call(body, "abs") else first_argument(body))
        value = closed_value(goal, square, search)
        if not any(map(forms.is_average, terms_of(value))):
            known = lemma(goal, search, expectations.mean_squares, terms=[term, square, mean(sums.ONE)])
            yield settled(goal, search, [known], term <= call("sqrt", value))
    if is_call(body, "maximum"):
        yield from _soft_maximum(goal, term, search)
    yield from _smoothed(goal, term, search)
    yield from _jensen(goal, term, search)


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
        [averaging(goal, search, terms, weights, claim.comparison, constant)],
        abstracted(search),
    )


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
