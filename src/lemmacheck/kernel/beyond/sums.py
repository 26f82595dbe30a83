"""From statements about each term to statements about sums, products and extremes."""

from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.ranges import EXTREMES, indexed, joined, whole_ends
from lemmacheck.kernel.beyond.statements import (
    Range,
    assuming,
    claiming,
    declaring,
    fresh,
    has_value,
    is_plain,
    range_of,
    require,
    same,
    tidied,
    within,
)
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.forms import INFINITY, Template
from lemmacheck.kernel.functions.record import equal, exp, log, whole
from lemmacheck.kernel.tree import (
    Expr,
    Formula,
    Operand,
    Relation,
    Statement,
    Variable,
    all_of,
    call,
    expression,
    substitute_formula,
    variable_names,
)

ZERO, ONE = expression(0), expression(1)


def compared(left: Operand, comparison: str, right: Operand) -> Relation:
    require(comparison in ("<", "<=", "=", ">=", ">"), "a comparison is malformed")
    return Relation(expression(left), comparison, expression(right))  # type: ignore[arg-type]


def combination(weights: list[Expr], terms: list[Expr]) -> Expr:
    return joined(
        "sum", [term if weight == ONE else weight * term for weight, term in zip(weights, terms, strict=True)]
    )


def _alike(terms: list[Expr], function: str) -> list[Range]:
    spans = [range_of(term, function) for term in terms]
    require(spans and all(same(span.of(ZERO), spans[0].of(ZERO)) for span in spans), "the ranges differ")
    return spans


def _last(statement: Statement, span: Range, top: Expr) -> Statement:
    """That `top` is the last index, or the one before the first if the range is empty."""
    return whole_ends(
        statement,
        span,
        top >= span.low - 1 if top == span.high else equal(top, call("max", span.high, span.low - 1)),
    )


@rule("compare term by term, and add up")
def add_up(statement: Statement, *, terms: list[Expr], weights: list[Expr], comparison: str) -> Lemma:
    """A relation between the terms carries over to finite sums, and to series that converge."""
    spans = _alike(terms, "sum")
    inside, index = indexed(statement, spans[0], *terms, *weights)
    each = compared(combination(weights, [span.body(index) for span in spans]), comparison, 0)
    needs: list[Formula] = [has_value(weight) for weight in weights]
    if forms.infinite(spans[0].high):
        # A combination of convergent series converges.
        needs += map(has_value, terms[comparison == "=" and weights[0] == ONE :])
    elif comparison in ("<", ">"):
        needs.append(spans[0].low <= spans[0].high)
    premises = [claiming(inside, tidied(each)), whole_ends(statement, spans[0], *needs)]
    return Lemma(premises, compared(combination(weights, terms), comparison, 0))


@rule("compare each term with the increments of {potential}, which telescope")
def telescope(
    statement: Statement,
    *,
    terms: list[Expr],
    weights: list[Expr],
    comparison: str,
    potential: Template,
    top: Expr,
) -> Lemma:
    """The increments F(i) - F(i - 1) over a finite range add up to F(top) - F(low - 1)."""
    spans = _alike(terms, "sum")
    span = spans[0]
    require(not forms.infinite(span.high))
    inside, index = indexed(statement, span, *terms, *weights, potential.body)
    total = combination(weights, [other.body(index) for other in spans])
    each = compared(total, comparison, potential(index) - potential(index - 1))
    needs = [
        *map(has_value, [*weights, tidied(potential(span.low - 1))]),
        *[span.low <= span.high] * (comparison in ("<", ">")),
    ]
    premises = [
        claiming(inside, tidied(each)),
        _last(statement, span, top),
        claiming(statement, all_of(*needs)),
    ]
    return Lemma(
        premises,
        tidied(compared(combination(weights, terms), comparison, potential(top) - potential(span.low - 1))),
    )


@rule("compare each term with the decrements of {tail}, which telescope")
def telescope_series(
    statement: Statement, *, term: Expr, comparison: str, tail: Template, envelope: Template | None
) -> Lemma:
    """The decrements G(i) - G(i + 1) add up to G(low) - G(n), and |G| is below an envelope that tends to 0.

    With no envelope, the terms and G are nonnegative. The partial sums then rise, and stay below G(low).
    """
    span = range_of(term, "sum")
    require(forms.infinite(span.high) > 0)
    inside, index = indexed(statement, span, tail.body)
    each = compared(span.body(index), comparison, tail(index) - tail(index + 1))
    premises = [claiming(inside, tidied(each)), whole_ends(statement, span)]
    if envelope is None:
        require(comparison in ("<", "<="))
        premises.append(claiming(inside, all_of(span.body(index) >= 0, tail(index) >= 0)))
    else:
        premises.append(claiming(inside, call("abs", tail(index)) <= envelope(index)))
        premises.append(claiming(statement, equal(call("limit", envelope(index), index, INFINITY), 0)))
        premises += [claiming(statement, has_value(term))] * (comparison != "=")
    return Lemma(premises, tidied(compared(term, comparison, tail(span.low))))


@rule("{term} converges, by comparison with the decrements of {tail}")
def converges(statement: Statement, *, term: Expr, tail: Template, start: Expr) -> Lemma:
    """From `start` on, the partial sums of the sizes stay below a nonnegative G(start)."""
    span = range_of(term, "sum")
    require(forms.infinite(span.high) > 0)
    inside, index = indexed(statement, span, tail.body)
    each = all_of(tail(index) >= 0, call("abs", span.body(index)) <= tail(index) - tail(index + 1))
    defined = claiming(inside, has_value(span.body(index)))
    premises = [
        claiming(inside, tidied(each), index >= start),
        defined,
        whole_ends(statement, span, has_value(start)),
    ]
    return Lemma(premises, has_value(term))


@rule("{term} alternates, so it lies between 0 and its first term")
def alternating(statement: Statement, *, term: Expr, size: Template, sign: Expr) -> Lemma:
    """Leibniz's test: the terms are sign*(-1)^(i - low)*size(i), and the size falls to 0."""
    span = range_of(term, "sum")
    require(forms.infinite(span.high) > 0)
    inside, index = indexed(statement, span, size.body)
    shape = equal(span.body(index), sign * call("pow", -1, index - span.low) * size(index))
    vanishes = equal(call("limit", size(index), index, INFINITY), 0)
    premises = [
        claiming(inside, all_of(shape, size(index + 1) <= size(index))),
        whole_ends(statement, span, equal(sign * sign, 1)),
        claiming(statement, vanishes),
    ]
    return Lemma(premises, all_of(sign * term >= 0, sign * term <= size(span.low)))


@rule("use the Cauchy-Schwarz inequality")
def cauchy_schwarz(statement: Statement, *, terms: list[Expr]) -> Lemma:
    """If f^2 <= g h and g, h >= 0, then g t^2 - 2 f t + h >= 0 for every t, and so is its sum."""
    spans = _alike(terms, "sum")
    require(not forms.infinite(spans[0].high))
    inside, index = indexed(statement, spans[0], *terms)
    premise = claiming(inside, mean_square(*(span.body(index) for span in spans)))
    return Lemma([premise, whole_ends(statement, spans[0])], mean_square(*terms))


def mean_square(middle: Expr, first: Expr, second: Expr) -> Formula:
    return all_of(first >= 0, second >= 0, middle**2 <= first * second)


@rule("compare {term} with its term at {place}")
def member(statement: Statement, *, term: Expr, place: Expr) -> Lemma:
    """An extreme bounds each of its terms, and so does a sum of nonnegative terms."""
    span = range_of(term, "sum", *EXTREMES)
    premises = [claiming(statement, all_of(whole(place), *within(place, span.low, span.high)))]
    if span.function == "sum":
        inside, index = indexed(statement, span)
        premises.append(claiming(inside, span.body(index) >= 0))
    premises.append(claiming(statement, has_value(term)))
    return Lemma(
        premises, tidied(compared(term, "<=" if span.function == "minimum" else ">=", span.body(place)))
    )


@rule("take an index at which {term} is attained")
def attained(statement: Statement, *, term: Expr) -> list[Statement]:
    span = range_of(term, *EXTREMES)
    require(not forms.infinite(span.high))
    index = fresh(statement, span.body.variable, term)
    found = assuming(
        declaring(statement, index, integer=True),
        *within(index, span.low, span.high),
        equal(term, span.body(index)),
    )
    return [claiming(statement, has_value(term)), found]


@rule("compare the factors of {term} with those of {other}")
def multiply_up(statement: Statement, *, term: Expr, other: Expr) -> Lemma:
    """Inequalities between nonnegative numbers may be multiplied."""
    span, larger = _alike([term, other], "prod")
    inside, index = indexed(statement, span, other)
    each = all_of(span.body(index) >= 0, span.body(index) <= larger.body(index))
    return Lemma([claiming(inside, each), whole_ends(statement, span)], all_of(term >= 0, term <= other))


@rule("")
def product_side(statement: Statement, *, term: Expr, side: str) -> Lemma:
    """Each of these sets contains 1, and is closed under multiplication."""
    span = range_of(term, "prod")
    inside, index = indexed(statement, span)

    def lies(value: Expr) -> Formula:
        sets: dict[str, Formula] = {
            "large": value >= 1,
            "small": all_of(value > 0, value <= 1),
            "unit": all_of(value >= 0, value <= 1),
            "positive": value > 0,
            "nonnegative": value >= 0,
        }
        return sets[side]

    return Lemma([claiming(inside, lies(span.body(index))), whole_ends(statement, span)], lies(term))


@rule("take the logarithm of each factor of {term}")
def log_product(statement: Statement, *, term: Expr) -> Lemma:
    span = range_of(term, "prod")
    inside, index = indexed(statement, span)
    total = span._replace(function="sum").of(log(span.body.body))
    ends = claiming(statement, has_value(total)) if forms.infinite(span.high) else whole_ends(statement, span)
    return Lemma([claiming(inside, span.body(index) > 0), ends], equal(term, exp(total)))


@rule("the partial products of {term} are {partial}")
def partial_products(statement: Statement, *, term: Expr, partial: Template, top: Expr) -> Lemma:
    """Nothing is divided, so a factor may be 0 or negative."""
    span = range_of(term, "prod")
    inside, index = indexed(statement, span, partial.body)
    each = equal(partial(index), span.body(index) * partial(index - 1))
    premises = [
        claiming(inside, tidied(each)),
        _last(statement, span, top),
        claiming(statement, equal(partial(span.low - 1), 1)),
    ]
    return Lemma(premises, tidied(equal(term, partial(top))))


def _at(statement: Statement, name: str, value: Expr) -> Statement:
    conditions = (tidied(substitute_formula(part, {name: value})) for part in statement.conditions)
    conclusion = tidied(substitute_formula(statement.conclusion, {name: value}))
    return replace(statement, conditions=tuple(dict.fromkeys(conditions)), conclusion=conclusion)


def _start(statement: Statement, name: str, start: Expr) -> Statement:
    """That a whole variable is at least `start`, which is a whole number or polynomial free of it."""
    require(name in statement.integers and name not in {*variable_names(start), *forms.laws(statement)})
    require(forms.is_scalar(start))
    return claiming(statement, all_of(whole(start), Variable(name) >= start))


@rule("take {name} = {start} first")
def first_case(statement: Statement, *, name: str, start: Expr) -> list[Statement]:
    later = assuming(statement, Variable(name) >= start + 1)
    return [_start(statement, name, start), _at(statement, name, start), later]


@rule("use induction on {name}, from {start}")
def induct(statement: Statement, *, name: str, start: Expr) -> list[Statement]:
    """With all else fixed, the claim at n - 1 may be used once the conditions are shown to hold there."""
    *first, later = first_case(statement, name=name, start=start)
    moving = all_of(*(part for part in statement.conditions if name in variable_names(part)))
    require(all(map(is_plain, moving.parts)), "a law or a condition on every index depends on the variable")
    before = {name: Variable(name) - 1}
    conditions, hypothesis = (
        tidied(substitute_formula(part, before)) for part in (moving, statement.conclusion)
    )
    return [*first, claiming(later, conditions), assuming(later, hypothesis)]
