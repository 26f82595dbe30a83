"""Exact values of P, E and Var: closed forms where there are any, and else sums or integrals."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import expectations, probability, ranges, sums
from lemmacheck.kernel.beyond.expectations import negated
from lemmacheck.kernel.beyond.randomness import (
    body_of,
    event_of,
    independence,
    law_of,
    mean,
    outcomes,
    random_terms,
    surely,
)
from lemmacheck.kernel.beyond.statements import MIRROR, canonical, claiming, same
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.signs import NEGATIVE
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, number
from lemmacheck.kernel.tree import (
    Call,
    Connective,
    Expr,
    Formula,
    Probability,
    Relation,
    Statement,
    all_of,
    any_of,
    call,
    children,
    expression,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import proved, with_lemmas
from lemmacheck.search.beyond.general import (
    abstracted,
    is_call,
    lemma,
    terms_of,
    value_from,
)
from lemmacheck.search.beyond.linearity import pointwise
from lemmacheck.search.beyond.merging import linear_form, random_names
from lemmacheck.search.solving import roots

MOST_FINITE_VALUES = 12


def variables_of(goal: Statement, node: forms.Node) -> list[Expr]:
    return list({canonical(term): term for term in random_terms(goal, node)}.values())


def combining(
    search: Search, term: Expr, weights: list[Expr], terms: list[Expr], constant: Expr = sums.ZERO
) -> Known:
    """That the term is a combination of others, as its body is at each outcome."""
    value = ranges.joined(
        "sum", [constant] * (constant != sums.ZERO) + [sums.combination(weights, terms)] * bool(terms)
    )
    arguments = {
        "terms": [term, *terms],
        "weights": [sums.ONE, *(-weight for weight in weights)],
        "comparison": "=",
        "constant": constant,
    }
    return value_from(search, term, value, expectations.average_up, **arguments)


def _through(search: Search, term: Expr, known: Known) -> Known:
    """A rule's lemma about the same term in the shape that the rule wants."""
    assert isinstance(known.formula, Relation)
    shaped, value = known.formula.left, known.formula.right
    if same(shaped, term):
        return Known(
            Relation(term, "=", value), lambda goal: with_lemmas(goal, search, [known], abstracted(search))
        )
    link = combining(search, term, [sums.ONE], [shaped])
    return Known(
        Relation(term, "=", value), lambda goal: with_lemmas(goal, search, [known, link], abstracted(search))
    )


def _moment(goal: Statement, variable: Expr, body: Expr, search: Search) -> Known:
    """Read the body as X^power exp(slope X)."""
    algebra = Algebra(goal)
    term, name = algebra.term(body), next(iter(algebra.term(variable).variables))
    rate = quotient(derivative(term, name, algebra.context), term)
    parts = rate.coefficients(algebra.term(variable).atoms[0])
    if is_call(body, "pow") and children(body)[0] == variable:
        parts = {-1: algebra.term(children(body)[1])}  # type: ignore[arg-type]
    if parts.keys() - {0, -1} or any(name in part.variables for part in parts.values()):
        raise Stuck("the body is not a moment")
    slope = algebra.tree(parts[0]) if 0 in parts else None
    known = lemma(
        goal,
        search,
        probability.moment,
        variable=variable,
        power=algebra.tree(parts.get(-1, NOUGHT)),
        slope=slope,
    )
    assert isinstance(known.formula, Relation)
    if not algebra.vanishes(body - body_of(known.formula.left)):
        raise Stuck("the body is not a moment")
    return known


def _independent_groups(goal: Statement, algebra: Algebra, product: Term) -> list[Expr]:
    groups: list[tuple[set[Any], Term]] = []
    for atom, power in product.items[0][0]:
        factor = algebra.context.apply("pow", (atom.term, number(power)))
        tree = algebra.tree(factor)
        used: set[Any] = {
            forms.symbol(part) if forms.calls(tree, *ranges.JOINS) else canonical(part)
            for part in random_terms(goal, tree)
        }
        for other in [group for group in groups if group[0] & used]:
            groups.remove(other)
            used, factor = used | other[0], factor * other[1]
        groups.append((used, factor))
    return [algebra.tree(factor) for _, factor in groups]


def _conditioning(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """Sum or integrate over one variable, those with few values first."""
    variables = [
        part
        for part in variables_of(goal, children(term)[0])
        if forms.is_scalar(part) or part in terms_of(children(term)[0])
    ]
    for variable in sorted(variables, key=lambda part: not law_of(goal, part).law.discrete)[:1]:
        if (
            variables[1:]
            and not law_of(goal, variable).law.discrete
            and (variables[2:] or (is_call(term, "E") and not search.round))
        ):
            return
        signed = is_call(term, "E") and bool(search.attempt(search.lightly, surely(goal, body_of(term) >= 0)))
        yield lemma(goal, search, probability.by_weight, term=term, variable=variable, nonnegative=signed)


def _two_valued(goal: Statement, variable: Expr) -> bool:
    return law_of(goal, variable).name in ("Bernoulli", "Rademacher")


@tactic(10, "exact moments", shows="value")
def expectation(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "Var"):
        summed = is_call(body_of(term, "Var"), "sum")
        with suppress(*FAILURES):
            if summed:
                yield lemma(goal, search, expectations.term_by_term, term=term)
                return
        yield lemma(goal, search, expectations.variance, term=term)
    if not is_call(term, "E"):
        return
    body, algebra = body_of(term), Algebra(goal)
    variables, expanded = variables_of(goal, body), algebra.term(body)
    if len(variables) == 1 and not forms.calls(body, *ranges.JOINS) and _two_valued(goal, variables[0]):
        yield from _conditioning(goal, term, search)
        return
    if (
        is_call(body, *ranges.EXTREMES, "max", "min")
        and variables
        and all(not law_of(goal, part).law.discrete for part in variables)
    ):
        found = law_of(goal, variables[0])
        end = found.at(found.law.support[1])
        for high in [end] * (not forms.infinite(end)) + [None]:
            if search.attempt(
                search.lightly, expectations.layer_cake(goal, term=term, high=high).premises[0]
            ):
                yield lemma(goal, search, expectations.layer_cake, term=term, high=high)
                return
    with suppress(*FAILURES):
        if is_call(body, "exp") and forms.calls(body, "sum"):
            constant, parts = linear_form(goal, children(body)[0])  # type: ignore[arg-type]
            known = lemma(
                goal,
                search,
                probability.exponential_moment,
                [pointwise(search)],
                term=term,
                constant=constant,
                parts=parts,
                style="exact",
            )
            yield known
            return
    pairs = dict(algebra.separated(expanded, random_names(goal, algebra, expanded)))
    constant = algebra.tree(pairs.pop(ONE, NOUGHT))
    if constant != sums.ZERO or list(pairs.values()) != [ONE]:
        yield combining(
            search,
            term,
            [*map(algebra.tree, pairs.values())],
            [mean(algebra.tree(key)) for key in pairs],
            constant,
        )
        if all(atom.function in ("var", "exp") for atom in expanded.atoms) or len(pairs) < 2:
            return
    else:
        with suppress(*FAILURES):
            yield _through(search, term, _product(goal, algebra, next(iter(pairs)), variables, search))
            return
    yield from _conditioning(goal, term, search)


def _product(
    goal: Statement, algebra: Algebra, product: Term, variables: list[Expr], search: Search
) -> Known:
    body, groups = algebra.tree(product), _independent_groups(goal, algebra, product)
    if groups[1:]:
        return lemma(goal, search, expectations.factorise, term=mean(call("mul", *groups)))
    match body:
        case Call("sum" | "prod"):
            return lemma(goal, search, expectations.term_by_term, term=mean(body))
        case Call("pow", [Call("sum") as inner, power]) if power == expression(2):
            expectations.term_by_term(goal, term=call("Var", inner))
            return lemma(goal, search, expectations.second_moment, body=inner)
    if variables[1:] or forms.calls(body, *ranges.JOINS):
        raise Stuck("the product has no known mean")
    return _moment(goal, variables[0], body, search)


def opened(goal: Statement, event: Formula) -> Formula:
    """Write a comparison with abs, max or min through `and` and `or`."""
    if not isinstance(event, Relation):
        return Connective(event.kind, tuple(opened(goal, part) for part in event.parts))
    if not random_terms(goal, event.left) and random_terms(goal, event.right):
        return opened(goal, Relation(event.right, MIRROR[event.comparison], event.left))  # type: ignore[arg-type]
    if (
        isinstance(event.left, Call)
        and event.left.function in ("abs", "max", "min")
        and event.comparison[0] in "<>"
    ):
        parts = (
            event.left.arguments
            if event.left.function != "abs"
            else (event.left.arguments[0], -event.left.arguments[0])
        )
        join = all_of if (event.left.function == "min") == (">" in event.comparison) else any_of
        return join(*(opened(goal, Relation(part, event.comparison, event.right)) for part in parts))
    return event


def _intervals(goal: Statement, event: Formula, variable: Expr) -> Iterator[dict[str, Any]]:
    """Intervals whose ends are where the event's comparisons are ties."""
    inside, (renamed, equation) = outcomes(goal, [event, Relation(variable, "=", variable)])
    assert isinstance(equation, Relation)
    algebra, ends = Algebra(inside), {}
    (name,) = algebra.term(equation.left).variables
    sides: dict[bool, Expr] = {}
    for part in (part for part in forms.outside_averages(renamed) if isinstance(part, Relation)):
        for root in roots(gap := algebra.term(part.left - part.right), name, algebra.context):
            ends[algebra.tree(root)] = part.comparison in ("<", ">", "!=")
            with suppress(*FAILURES):
                rises = (
                    algebra.context.sign(algebra.put(derivative(gap, name, algebra.context), name, root))
                    != NEGATIVE
                )
                sides[rises == (">" in part.comparison)] = algebra.tree(root)
    # The slopes at the ties tell the likeliest interval.
    for outside in ((False, True) if isinstance(event, Relation) else (event.kind == "or",)) if sides else ():
        low, high = sides.get(not outside), sides.get(outside)
        yield {
            "low": low,
            "high": high,
            "open_ends": [ends.get(end, False) != outside for end in (low, high)],
            "outside": outside,
        }  # type: ignore[arg-type]
    for end, strict in list(ends.items())[:2]:
        yield {"low": end, "high": None, "open_ends": [strict, strict], "outside": False}
        yield {"low": None, "high": end, "open_ends": [strict, strict], "outside": False}
        if len(ends) == 1:
            yield {"low": end, "high": end, "open_ends": [False, False], "outside": strict}
    for (low, first), (high, second) in itertools.permutations(list(ends.items())[:3], 2):
        for outside in (False, True):
            yield {
                "low": low,
                "high": high,
                "open_ends": [first != outside, second != outside],
                "outside": outside,
            }


def _single_event(
    goal: Statement, term: Expr, event: Formula, variable: Expr, search: Search
) -> Known | None:
    if (
        isinstance(event, Relation)
        and event.comparison == "="
        and event.left == variable
        and same(event, event_of(term))
    ):
        with suppress(*FAILURES):
            if known := proved(
                goal, search, lemma(goal, search, probability.mass, variable=variable, point=event.right)
            ):
                return known
    for interval in itertools.islice(_intervals(goal, event, variable), 3 if not search.round else None):
        for ordered in (True, False)[: 1 + (None not in (interval["low"], interval["high"]))]:
            known = lemma(
                goal,
                search,
                probability.between,
                [search.lightly] * 2,
                term=term,
                variable=variable,
                ordered=ordered,
                **interval,
            )
            if proved(goal, search, known):
                return known
    return None


@tactic(10, "exact probabilities", shows="value")
def exact_probability(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not isinstance(term, Probability):
        return
    event, variables = opened(goal, logic.positive_form(term.event)), variables_of(goal, term.event)
    ranged = any(random_terms(goal, part) for part in forms.calls(event, *ranges.JOINS))
    if not variables:
        for truth in (True, False):
            if search.attempt(search.lightly, claiming(goal, event if truth else negated(event))):
                yield combining(search, term, [], [], expression(int(truth)))
                return
    elif (
        not ranged and not variables[1:] and (known := _single_event(goal, term, event, variables[0], search))
    ):
        yield known
    elif isinstance(event, Connective) and _are_independent(goal, event):
        if event.kind == "or":
            yield combining(search, term, [-sums.ONE], [Probability(negated(event))], sums.ONE)
        else:
            yield _through(search, term, lemma(goal, search, expectations.factorise, term=Probability(event)))
    elif isinstance(event, Relation) and is_call(event.left, *ranges.EXTREMES):
        yield _through(search, term, lemma(goal, search, expectations.extreme_law, term=Probability(event)))
    elif not ranged:
        yield from _conditioning(goal, term, search)


def _are_independent(goal: Statement, event: Connective) -> bool:
    try:
        return not any(
            isinstance(need, Relation) and same(need.left, need.right)
            for need in independence(goal, event.parts)
        )
    except FAILURES:
        return False
