"""Recognising the binomial theorem, the exponential series and their relatives."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, series, sums
from lemmacheck.kernel.beyond.statements import (
    MIRROR,
    claiming,
    polynomial,
    range_of,
    replaced,
    tidied,
    transformed,
)
from lemmacheck.kernel.factoring import factor, multiplied
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.terms import ONE, Term
from lemmacheck.kernel.tree import Call, Expr, Relation, Statement, call, expression, variable_names
from lemmacheck.search.beyond.algebra import Algebra, whole_number
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.finishing import aligned, deduced, with_lemmas
from lemmacheck.search.beyond.general import abstracted, following, is_call, lemma, wanted_side
from lemmacheck.search.beyond.telescoping import LONGEST_SHIFT, Summand

# A multiple of a named series: its weight, name, order and parameters.
Match = tuple[Expr, str, int, list[Expr]]


def _falling_powers(summand: Summand, term: Term) -> Iterator[tuple[int, Expr]]:
    """Write a polynomial, perhaps over i + 1, in the factors that `series.falling` makes."""
    algebra, name = summand.algebra, summand.name
    if summand.polynomial(term) is None:
        residue = algebra.put(multiplied(*factor(term * algebra.term(summand.index + 1))), name, -ONE)
        yield -1, algebra.tree(residue)
        term = multiplied(*factor(term - residue * algebra.term(1 / (summand.index + 1))))
    while term:
        parts = summand.polynomial(term)
        if parts is None:
            raise NotImplementedError
        degree = max(parts)
        yield degree, algebra.tree(parts[degree])
        term -= parts[degree] * algebra.term(series.falling(summand.index, degree))


def _powers(summand: Summand, body: Expr) -> Iterator[tuple[Expr, int, Expr]]:
    """Ratios r, orders and weights for which the body is the sum of weight * falling(i, order) * r^i."""
    for ratio, group in summand.geometric(summand.algebra.term(body)).items():
        for order, weight in _falling_powers(summand, summand.without_powers(group)):
            yield summand.algebra.tree(ratio), order, weight


def _binomial(summand: Summand, choose: Call) -> Iterator[Match]:
    (n, _), index, algebra = choose.arguments, summand.index, summand.algebra
    body, other = replaced(summand.body, {choose: sums.ONE}), sums.ONE
    for power in forms.calls(body, "pow"):
        if algebra.vanishes(power.arguments[1] - n + index):
            body, other = replaced(body, {power: sums.ONE}), power.arguments[0]
            break
    complete = algebra.number(summand.span.high - n) in range(-LONGEST_SHIFT, 1)
    for ratio, order, weight in _powers(summand, body):
        if complete:
            yield weight, "binomial", order, [n, ratio, other]
        elif order == 0:
            yield weight, "partial binomial", 0, [n, ratio, other, summand.span.high]
        else:
            raise NotImplementedError


def _matches(summand: Summand) -> Iterator[Match]:
    body, index, span, algebra = summand.body, summand.index, summand.span, summand.algebra
    chooses = [part for part in forms.calls(body, "binomial") if summand.name in variable_names(part)]
    first = next((part for part in chooses if part.arguments[1] == index), None)
    factorial = call("factorial", index)
    if first and (chooses[1:] or first**2 in forms.calls(body, "pow")):
        second = next((part for part in chooses if part != first), first)
        rest = replaced(body, {first: sums.ONE, second: sums.ONE})
        if summand.name not in variable_names(rest):
            yield rest, "Vandermonde", 0, [first.arguments[0], second.arguments[0], span.high]
    elif first:
        yield from _binomial(summand, first)
    elif factorial in forms.calls(body, "factorial"):
        rest = replaced(body, {factorial: sums.ONE})
        for ratio, order, weight in (
            _powers(summand, rest) if algebra.vanishes(body * factorial - rest) else ()
        ):
            if forms.infinite(span.high):
                yield weight, "exponential", order, [ratio]
            elif order == 0:
                yield weight, "partial exponential", 0, [ratio, span.high]
            else:
                raise NotImplementedError
    elif forms.infinite(span.high):
        yield from _reciprocals(summand)


def _reciprocals(summand: Summand) -> Iterator[Match]:
    algebra = summand.algebra
    for ratio, group in summand.geometric(algebra.term(summand.body)).items():
        for power, part in (
            summand.without_powers(group).coefficients(algebra.term(summand.index).atoms[0]).items()
        ):
            if summand.moves(part) or not (-power in series.ZETA if ratio == ONE else power == -1):
                raise NotImplementedError
            if ratio == ONE:
                yield algebra.tree(part), "zeta", -int(power), []
            else:
                yield algebra.tree(part), "logarithmic", 0, [algebra.tree(ratio)]


@tactic(12, "known sums", shows="value")
def named_sum(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not is_call(term, "sum") or not forms.is_scalar((span := range_of(term, "sum")).body.body):
        return
    summand, algebra = Summand(goal, span), Algebra(goal)
    matches = list(_matches(summand))
    lemmas = [
        lemma(goal, search, series.known_series, name=name, order=order, parameters=given)
        for _, name, order, given in matches
    ]
    terms, values = [term], []
    for known in lemmas:
        assert isinstance(known.formula, Relation)
        named = range_of(known.formula.left, "sum")
        first, last = (
            whole_number(algebra.number(gap)) for gap in (span.low - named.low, named.high - span.high)
        )
        if not 0 <= min(first, last) <= max(first, last) <= LONGEST_SHIFT:
            return
        missing = [named.body(named.low + k) for k in range(first)] + [
            named.body(named.high - k) for k in range(last)
        ]
        values.append(ranges.joined("sum", [known.formula.right, *(-part for part in missing)]))
        terms.append(named.between(span.low, span.high))
    weights = [sums.ONE, *(-weight for weight, *_ in matches)]

    def compared(goal: Statement) -> Proof:
        return following(
            goal, search, sums.add_up, abstracted(search), terms=terms, weights=weights, comparison="="
        )

    def method(goal: Statement) -> Proof:
        return with_lemmas(goal, search, lemmas, lambda goal: aligned(goal, search, compared))

    if matches:
        formula = Relation(term, "=", sums.combination([weight for weight, *_ in matches], values))
        if search.attempt(method, claiming(goal, formula)):
            yield Known(formula, method)


@tactic(13, "known sums", shows="value")
def shifted_named_sum(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """Change the index so that a part such as `k + 1` becomes the index itself."""
    if not is_call(term, "sum") or not forms.is_scalar((span := range_of(term, "sum")).body.body):
        return
    summand = Summand(goal, span)
    parts = forms.calls(summand.body, "add")
    shifts = {summand.algebra.number(summand.index - part) for part in parts}
    for shift in range(-LONGEST_SHIFT, LONGEST_SHIFT + 1):
        if shift and shift in shifts:
            with suppress(*FAILURES):
                yield from _with_offset(goal, term, expression(shift), search)


def _with_offset(goal: Statement, term: Expr, offset: Expr, search: Search) -> Iterator[Known]:
    moved = ranges.moved(range_of(term, "sum"), offset, reflect=False)
    summand = Summand(goal, range_of(moved, "sum"))
    body = summand.template(
        transformed(summand.body, lambda part: polynomial(part) if isinstance(part, Call) else part)
    )
    simpler = lemma(goal, search, ranges.congruent, term=moved, body=body)
    for known in named_sum(goal, simpler.right, search):
        methods = [None, deduced(search, [known, simpler])]
        moving = search.using(ranges.reindex, methods, term=term, offset=offset, reflect=False)
        yield Known(Relation(term, "=", known.right), moving)


@tactic(15, "comparison with the whole series", shows="bound")
def by_whole_series(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """A partial sum lies on one side of a known series, if the terms that are left out have one sign."""
    if not is_call(term, "sum") or forms.infinite((span := range_of(term, "sum")).high):
        return
    endless = tidied(span.between(span.low, forms.INFINITY))
    for recognise in (named_sum, shifted_named_sum):
        with suppress(*FAILURES):
            for whole in recognise(goal, endless, search):
                yield from _partial_bounds(goal, term, endless, whole, search)


def _partial_bounds(
    goal: Statement, term: Expr, endless: Expr, whole: Known, search: Search
) -> Iterator[Known]:
    span, wanted = range_of(term, "sum"), wanted_side(goal, term)
    tail = tidied(span.between(span.high + 1, forms.INFINITY))
    for side in ("<", "<=", ">", ">="):
        if wanted in ("", side[0]):
            signed = lemma(
                goal, search, sums.add_up, terms=[tail], weights=[sums.ONE], comparison=MIRROR[side]
            )
            methods = [None, deduced(search, [signed])]
            split = search.using(ranges.split_range, methods, term=endless, point=span.high)
            partial = Known(sums.compared(term, side, endless), split)
            yield Known(sums.compared(term, side, whole.right), deduced(search, [whole, partial]))
