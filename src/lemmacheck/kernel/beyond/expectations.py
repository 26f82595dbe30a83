"""Rules for P, E and Var that hold for every law. Whatever can be written is measurable."""

import itertools

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond.randomness import (
    body_of,
    event_of,
    independence,
    mean,
    random_terms,
    require_independent_terms,
    surely,
)
from lemmacheck.kernel.beyond.ranges import EXTREMES, joined, whole_ends
from lemmacheck.kernel.beyond.statements import Range, claiming, fresh, has_value, range_of, require
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.beyond.sums import ONE, combination, compared, mean_square
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.record import equal, exp, log
from lemmacheck.kernel.tree import (
    Call,
    Connective,
    Expr,
    Formula,
    Probability,
    Relation,
    Statement,
    all_of,
    call,
    expression,
)

MOST_EVENTS = 4


def negated(event: Formula) -> Formula:
    return logic.positive_form(event, negate=True)


def valued(statement: Statement, term: Expr, value: Expr, *needs: Formula) -> Lemma:
    """An identity whose left side has a value whenever its right side has."""
    return Lemma(
        [claiming(statement, all_of(*needs, has_value(value)) if needs else has_value(value))],
        equal(term, value),
    )


@rule("")
def event_exists(statement: Statement, *, term: Expr) -> Lemma:
    """An event that is true or false at each outcome has a probability."""
    event = event_of(term)
    parts = (part for part in forms.outside_averages(event) if isinstance(part, Relation))
    sides = dict.fromkeys(side for part in parts for side in (part.left, part.right))
    return Lemma([surely(statement, all_of(*map(has_value, sides)))], all_of(term >= 0, term <= 1))


@rule("compare at each outcome, and take expectations")
def average_up(
    statement: Statement, *, terms: list[Expr], weights: list[Expr], comparison: str, constant: Expr
) -> Lemma:
    """Expectation is linear and monotone. A probability is the expectation of 1 on its event and 0 off it.

    A combination of integrable terms is integrable, so an equation shows that its first term has a value.
    """
    events = [term.event for term in terms if isinstance(term, Probability)]
    require(
        len(events) <= MOST_EVENTS and not any(random_terms(statement, part) for part in (*weights, constant))
    )
    premises = []
    for truths in itertools.product((True, False), repeat=len(events)):
        indicators = iter(truths)
        bodies = [
            expression(int(next(indicators))) if isinstance(term, Probability) else body_of(term)
            for term in terms
        ]
        case = (
            logic.positive_form(event, negate=not truth) for event, truth in zip(events, truths, strict=True)
        )
        premises.append(
            surely(statement, compared(combination(weights, bodies), comparison, constant), *case)
        )
    derived = comparison == "=" and weights[0] == ONE and not isinstance(terms[0], Probability)
    premises += [claiming(statement, has_value(term)) for term in terms[derived:]]
    return Lemma(premises, compared(combination(weights, terms), comparison, constant))


@rule("{term} exists, since its body lies between {low} and {high}")
def dominated(statement: Statement, *, term: Expr, low: Expr, high: Expr) -> Lemma:
    body = body_of(term)
    premises = [
        surely(statement, all_of(low <= body, body <= high)),
        *(claiming(statement, has_value(mean(end))) for end in (low, high)),
    ]
    return Lemma(premises, has_value(term))


@rule("use the Cauchy-Schwarz inequality")
def mean_squares(statement: Statement, *, terms: list[Expr]) -> Lemma:
    """As for sums. The first term has a value because |f| <= (g + h)/2."""
    premises = [
        surely(statement, mean_square(*map(body_of, terms))),
        *(claiming(statement, has_value(term)) for term in terms[1:]),
    ]
    return Lemma(premises, mean_square(*terms))


@rule("")
def variance(statement: Statement, *, term: Expr) -> Lemma:
    body = body_of(term, "Var")
    return valued(statement, term, mean(body**2) - mean(body) ** 2)


@rule("")
def second_moment(statement: Statement, *, body: Expr) -> Lemma:
    return valued(statement, mean(body**2), call("Var", body) + mean(body) ** 2)


@rule("integrate the tail of {term}")
def layer_cake(statement: Statement, *, term: Expr, high: Expr | None) -> Lemma:
    """By Tonelli's theorem, a variable between 0 and `high` has the integral of its tail as its mean."""
    body, level = body_of(term), fresh(statement, "u", term, high or term)
    require(high is None or not random_terms(statement, high))
    value = call("integral", Probability(body > level), level, 0, forms.INFINITY if high is None else high)
    inside = surely(statement, all_of(body >= 0, *[body <= high] if high is not None else []))
    return Lemma([inside, claiming(statement, has_value(value))], equal(term, value))


@rule("the parts of {term} are independent")
def factorise(statement: Statement, *, term: Expr) -> Lemma:
    match term:
        case Call("E", [Call("mul", factors)]):
            return valued(
                statement, term, joined("prod", [*map(mean, factors)]), *independence(statement, factors)
            )
        case Probability(Connective("and", events)):
            return valued(
                statement, term, joined("prod", [*map(Probability, events)]), *independence(statement, events)
            )
    raise Rejected("the term is not of a product or a conjunction")


def _finite(statement: Statement, term: Expr, *functions: str) -> Range:
    span = range_of(term, *functions)
    require(not any(map(forms.infinite, (span.low, span.high))))
    random_terms(statement, term)
    # The new name can capture nothing that is moved under the binder.
    index = fresh(statement, span.body.variable, term) if span.body.variable in statement.variables else None
    return span if index is None else span._replace(body=Template(index.name, span.body(index)))


@rule("take {term} term by term")
def term_by_term(statement: Statement, *, term: Expr) -> Lemma:
    """Means add up. For independent terms variances add up too, and means multiply."""
    function = term.function if isinstance(term, Call) else ""
    require(function in forms.MOMENTS)
    span = _finite(statement, body_of(term, function), "sum", *["prod"] * (function == "E"))
    if (function, span.function) != ("E", "sum"):
        require_independent_terms(statement, span)
    return valued(statement, term, span.of(call(function, span.body.body)))


def _extreme_event(statement: Statement, term: Expr) -> tuple[Range, Expr, bool, Formula]:
    """A range, each term's probability, whether the event says that all the terms' events happen, and a need."""
    event = event_of(term)
    if not isinstance(event, Relation) or event.comparison not in ("<", "<=", ">", ">="):
        raise Rejected("the event is not an inequality")
    span = _finite(statement, event.left, *EXTREMES)
    require(not random_terms(statement, event.right))
    each = Probability(Relation(span.body.body, event.comparison, event.right))
    return span, each, (span.function == "maximum") == ("<" in event.comparison), span.low <= span.high


@rule("the terms of {term} are independent")
def extreme_law(statement: Statement, *, term: Expr) -> Lemma:
    span, each, of_all, nonempty = _extreme_event(statement, term)
    require_independent_terms(statement, span)
    product = span._replace(function="prod")
    return valued(statement, term, product.of(each) if of_all else 1 - product.of(1 - each), nonempty)


@rule("use the union bound for {term}")
def union_bound(statement: Statement, *, term: Expr) -> Lemma:
    span, each, of_all, nonempty = _extreme_event(statement, term)
    total = span._replace(function="sum").of(1 - each if of_all else each)
    return Lemma(
        [claiming(statement, all_of(nonempty, has_value(total)))], (1 - term if of_all else term) <= total
    )


@rule("bound the maximum by a sum of exponentials, and use Jensen's inequality")
def soft_maximum(statement: Statement, *, term: Expr, slope: Expr) -> Lemma:
    """exp(s E max f) <= E exp(s max f) <= sum E exp(s f), for s > 0. The maximum is integrable if each f is."""
    span = _finite(statement, body_of(term), "maximum")
    require(not random_terms(statement, slope))
    total = span._replace(function="sum")
    bound = log(total.of(mean(exp(slope * span.body.body)))) / slope
    premises = [
        whole_ends(statement, span, slope > 0),
        *(claiming(statement, has_value(part)) for part in (total.of(mean(span.body.body)), bound)),
    ]
    return Lemma(premises, term <= bound)
