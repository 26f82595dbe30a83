"""Bounds on a sum with no closed form: by an integral, by a geometric series, or by its largest term."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, series, sums
from lemmacheck.kernel.beyond.statements import Range, claiming, range_of, replaced, tidied
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import POSITIVE
from lemmacheck.kernel.tree import (
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    call,
    substitute,
    variable_names,
)
from lemmacheck.search.analysis.antiderivatives import antiderivative
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, tactic
from lemmacheck.search.beyond.estimates import looks_false
from lemmacheck.search.beyond.finishing import deduced, with_lemmas
from lemmacheck.search.beyond.general import (
    abstracted,
    is_call,
    isolated,
    lemma,
    simplified,
    terms_of,
    wanted_side,
    wants_value,
)
from lemmacheck.search.beyond.sequences import at_bounds, elements
from lemmacheck.search.beyond.telescoping import Summand, envelope, last_index
from lemmacheck.search.solving import roots

HALF = Fraction(1, 2)
# How many first terms are kept as they are: for any claim, and for one about numbers alone.
HEADS, LONG_HEADS = (0, 1, 2, 3), (0, 1, 3, 10, 40, 300)


def _simpler_bodies(summand: Summand) -> Iterator[Expr]:
    """The body, and others that may lie on one side of it."""
    body, name = summand.body, summand.name
    yield body
    for part in forms.calls(body, "min", "max", "floor", "ceil", "log", "sin", "cos", "add"):
        if name in variable_names(part):
            first = part.arguments[0]
            options = {
                "floor": (first, first - 1),
                "ceil": (first, first + 1),
                "log": (first - 1, substitute(part, {name: summand.span.high})),
                "sin": (sums.ONE, first),
                "cos": (sums.ONE,),
            }.get(part.function, part.arguments if part != body else ())
            for option in options:
                if not forms.calls(option, "oo") and (
                    part.function != "add" or name in variable_names(option)
                ):
                    yield replaced(body, {part: option})
            if part.function == "add" and part != body and len(part.arguments) == 2:
                yield replaced(body, {part: call("max", *part.arguments)})
    with suppress(*FAILURES):
        yield from _straightened(summand)


def _straightened(summand: Summand) -> Iterator[Expr]:
    """A slow factor beside a geometric one becomes its value at an end, or a line through that value."""
    algebra, span, index = summand.algebra, summand.span, summand.index
    slow = summand.without_powers(whole := algebra.term(summand.body))
    if slow == whole or summand.polynomial(slow) is not None:
        return
    fast = algebra.tree(quotient(whole, slow))
    for end, distance in ((span.low, index - span.low), (span.high, span.high - index)):
        if not forms.infinite(end):
            level = summand.template(algebra.tree(slow))(end)
            yield from (level * fast, level * (1 + distance) * fast)


def _potentials(summand: Summand) -> Iterator[Template]:
    """Functions F whose increments F(i) - F(i - 1) may lie on one side of the body."""
    algebra, index, span = summand.algebra, summand.index, summand.span
    endless = forms.infinite(span.high)
    for body in _simpler_bodies(summand):
        with suppress(*FAILURES):
            if body != summand.body and (
                exact := Summand(summand.outer, span._replace(body=summand.template(body))).antidifference(
                    special=False
                )
            ):
                yield summand.template(exact)
            elif (found := antiderivative(algebra.term(body), summand.name, algebra.context)) is not None:
                area = summand.template(algebra.tree(found))
                yield from (
                    summand.template(area(index + shift) if shift else area.body) for shift in (0, 1, HALF)
                )
                yield summand.template(area.body + body / 2)
        with suppress(*FAILURES):
            yield from _kinked(summand, body)
        if body == summand.body:
            yield from _geometric(summand)
    for end in () if endless else (span.low, span.high):
        yield summand.template(index * span.body(end))


def _kinked(summand: Summand, body: Expr) -> Iterator[Template]:
    """Antiderivatives of a body whose `min` or `max` changes from one argument to the other at some index."""
    algebra, name, index = summand.algebra, summand.name, summand.index
    kinks = [part for part in forms.calls(body, "min", "max") if name in variable_names(part)]
    if len(kinks) != 1 or len(sides := kinks[0].arguments) != 2:
        return
    pieces = (algebra.term(replaced(body, {kinks[0]: side})) for side in sides)
    found = (antiderivative(piece, name, algebra.context) for piece in pieces)
    areas = [summand.template(algebra.tree(area)) for area in found if area is not None]
    for root in roots(algebra.term(sides[0] - sides[1]), name, algebra.context)[:2] if areas[1:] else ():
        if not algebra.context.sign(root - algebra.term(summand.span.low - 1)) & POSITIVE:
            continue
        place = algebra.tree(root)
        for (before, after), here in itertools.product((areas, areas[::-1]), (index, index + 1)):
            yield summand.template(before(call("min", here, place)) + after(call("max", here, place)))


def _geometric(summand: Summand) -> Iterator[Template]:
    span, index, body = summand.span, summand.index, summand.span.body
    grows = (
        part.arguments[-1]
        for part in forms.calls(summand.body, "exp", "pow", "factorial", "binomial", "gamma")
    )
    if any(summand.name in variable_names(part) for part in grows):
        simple = Algebra(summand.outer).simple
        yield summand.template(-2 * body(index + 1))
        with suppress(*FAILURES):
            yield summand.template(-body(index + 1) / simple(1 - body(span.low + 1) / body(span.low)))
        if not forms.infinite(span.high):
            yield summand.template(2 * body(index))
            with suppress(*FAILURES):
                yield summand.template(body(index) / simple(1 - body(span.high - 1) / body(span.high)))


def _from_goal(goal: Statement, term: Expr, summand: Summand) -> Iterator[Template]:
    """Potentials for which the bound is the one that the goal asks for."""
    span, index = summand.span, summand.index
    for target in filter(forms.is_scalar, isolated(goal, term)):
        if forms.infinite(span.high):
            yield summand.template(-target * span.body(index + 1) / span.body(span.low))
        for name in variable_names(span.low):
            if name not in variable_names(summand.body):
                yield summand.template(-substitute(target, {name: index + 1 - span.low + Variable(name)}))


def _tail_bounds(goal: Statement, span: Range, search: Search, extra: list[Template]) -> Iterator[Known]:
    summand, term = Summand(goal, span), span.tree
    for way in (">=", "<=") if forms.infinite(span.high) else ():
        yield lemma(goal, search, sums.add_up, terms=[term], weights=[sums.ONE], comparison=way)
    for potential in (*extra, *_potentials(summand)):
        if not forms.infinite(span.high):
            top = last_index(goal, span, search)
            options = [
                lemma(
                    goal,
                    search,
                    sums.telescope,
                    terms=[term],
                    weights=[sums.ONE],
                    comparison=way,
                    potential=potential,
                    top=top,
                )
                for way in ("<=", ">=")
            ]
        else:
            level = (
                simplified(goal, call("limit", potential.body, summand.index, forms.INFINITY), search)
                if forms.calls(potential.body, "add", "atan", "erfc")
                else sums.ZERO
            )
            tail = summand.template((level if forms.is_scalar(level) else 0) - potential(summand.index - 1))
            options = [
                lemma(
                    goal, search, sums.telescope_series, term=term, comparison=way, tail=tail, envelope=bound
                )
                for way, bound in (("<=", None), (">=", summand.template(call("abs", tail.body))))
            ]
        yield from options
    if not forms.infinite(span.high):
        return
    for power in forms.calls(summand.body, "pow"):
        if Algebra(goal).number(power.arguments[0]) == -1:
            size = summand.template(replaced(summand.body, {power: sums.ONE}))
            yield lemma(
                goal, search, sums.alternating, term=term, size=size, sign=summand.template(power)(span.low)
            )


def _with_head(term: Expr, count: int, known: Known, search: Search) -> Known:
    """The bound on a tail, as one on the whole sum."""
    span, formula = range_of(term, "sum"), known.formula
    head = ranges.joined("sum", [span.body(span.low + k) for k in range(count)])
    if isinstance(formula, Relation):
        formula = Relation(term, formula.comparison, head + formula.right)
    else:
        formula = replaced(formula, {span.between(span.low + count, span.high): term - head})

    return Known(
        formula, search.using(ranges.peel, [None, deduced(search, [known])], term=term, first=count, last=0)
    )


def _promising(goal: Statement, term: Expr, formula: Formula, side: str, search: Search) -> bool:
    if isinstance(formula, Relation):
        if side not in ("", formula.comparison[0]):
            return False
        if side and looks_false(
            claiming(goal, replaced(goal.conclusion, {term: formula.right})),
            search,
            strictly=forms.is_scalar(formula.right) and terms_of(goal.conclusion) == [term],
        ):
            return False
    return not looks_false(claiming(goal, formula), search)


@tactic(20, "comparison with an integral or a geometric series", shows="bound")
def by_comparison(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not is_call(term, "sum") or not forms.is_scalar((span := range_of(term, "sum")).body.body):
        return
    side = wanted_side(goal, term)
    for count in HEADS if variable_names(term) else LONG_HEADS:
        if (
            count
            and not forms.infinite(span.high)
            and not search.holds(claiming(goal, span.high - span.low + 1 >= count))
        ):
            return
        rest = range_of(tidied(span.between(span.low + count, span.high)), "sum")
        extra = [] if count else list(_from_goal(goal, term, Summand(goal, span)))
        for known in _tail_bounds(goal, rest, search, extra):
            search.check_time()
            known = _with_head(term, count, known, search) if count else known
            if _promising(goal, term, known.formula, side, search):
                yield known


@tactic(10, "tilting a binomial sum", shows="bound")
def tilted(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """For k <= d and 0 < x <= 1, binomial(n, k) is at most x^(k - d) times itself."""
    span = range_of(term, "sum")
    if not is_call(span.body.body, "binomial") or span.low != sums.ZERO or forms.infinite(span.high):
        return
    n, last = forms.calls(span.body.body, "binomial")[-1].arguments[0], span.high
    for ratio in (last / n, last / (n - last)):
        named = lemma(
            goal,
            search,
            series.known_series,
            name="partial binomial",
            order=0,
            parameters=[n, ratio, sums.ONE, last],
        )
        assert isinstance(named.formula, Relation)
        arguments: dict[str, Any] = {
            "terms": [term, named.formula.left],
            "weights": [ratio**last, -sums.ONE],
            "comparison": "<=",
        }
        lemmas = [named, lemma(goal, search, sums.add_up, **arguments)]
        bound = (1 + ratio) ** n / ratio**last
        yield Known(term <= bound, deduced(search, lemmas))


@tactic(40, "tests of convergence")
def convergence(goal: Statement, search: Search) -> Proof | None:
    term = wants_value(goal)
    if term is None or not is_call(term, "sum") or not forms.infinite((span := range_of(term, "sum")).high):
        return None
    summand = Summand(goal, span)
    for body in filter(forms.is_scalar, at_bounds(goal, summand.body) if elements(summand.body) else ()):
        for potential in _potentials(Summand(goal, span._replace(body=summand.template(body)))):
            tail, methods = summand.template(-potential(summand.index - 1)), [search.lightly]
            if proof := search.attempt(
                search.by, goal, sums.converges, methods, term=term, tail=tail, start=span.low + 1
            ):
                return proof
    size, index = envelope(span.body), summand.index
    sizes = Summand(goal, span._replace(body=size))
    tails = [
        *(summand.template(scale * size(index)) for scale in (2, 4 * index, 1000)),
        *(summand.template(-potential(index - 1)) for potential in _potentials(sizes)),
    ]
    starts = [
        span.low + 30,
        *(span.low + 30 + 4 * call("abs", Variable(name)) for name in variable_names(term)),
    ]
    for start in starts:
        for tail in tails:
            if proof := search.attempt(search.by, goal, sums.converges, term=term, tail=tail, start=start):
                return proof
    for known in _tail_bounds(goal, span, search, []):
        if not isinstance(known.formula, Relation):
            return with_lemmas(goal, search, [known], abstracted(search))
    return None
