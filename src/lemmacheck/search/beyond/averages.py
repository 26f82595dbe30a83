"""Exact values of E and Var: closed forms where there are any, and else sums or integrals."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import expectations, probability, ranges, structure, sums
from lemmacheck.kernel.beyond.randomness import (
    body_of,
    law_of,
    mean,
    random_terms,
    surely,
)
from lemmacheck.kernel.beyond.statements import canonical, replaced, same, transformed
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, number
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Number,
    Relation,
    Statement,
    call,
    children,
    expression,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Known, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import deduced
from lemmacheck.search.beyond.general import (
    first_argument,
    is_call,
    lemma,
    simplified,
    terms_of,
    value_from,
)
from lemmacheck.search.beyond.linearity import pointwise
from lemmacheck.search.beyond.merging import linear_form, random_names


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


def through(search: Search, term: Expr, known: Known) -> Known:
    """A rule's lemma about the same term in the shape that the rule wants."""
    assert isinstance(known.formula, Relation)
    shaped, value = known.formula.left, known.formula.right
    if same(shaped, term):
        return Known(Relation(term, "=", value), deduced(search, [known]))
    link = combining(search, term, [sums.ONE], [shaped])
    return Known(Relation(term, "=", value), deduced(search, [known, link]))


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


def conditioning(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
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


def exponential_moment(goal: Statement, term: Expr, style: str, search: Search) -> Known:
    """The value of E(exp(Y)) for a linear Y, or a bound on it in another style than "exact"."""
    constant, parts = linear_form(goal, first_argument(body_of(term)))
    arguments = {"term": term, "constant": constant, "parts": parts, "style": style}
    return lemma(goal, search, probability.exponential_moment, [pointwise(search)], **arguments)


def _even_power(node: forms.Node) -> forms.Node:
    """|y|^2 is y^2."""
    match node:
        case Call("pow", [Call("abs", [inner]), Number(power)]) if power % 2 == 0:
            return inner**power
    return node


def _two_valued(goal: Statement, variable: Expr) -> bool:
    return law_of(goal, variable).name in ("Bernoulli", "Rademacher")


@tactic(4, shows="value")
def inner_constants(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """Evaluate what is not random inside an average, such as the E(X) in P(X >= E(X) + t)."""
    for inner in terms_of(children(term)[0]) if forms.is_average(term) else ():
        if not random_terms(goal, inner) and (value := simplified(goal, inner, search)) != inner:
            rewritten = replaced(term, {inner: value})
            yield Known(
                Relation(term, "=", rewritten), search.using(structure.equal, term=inner, value=value)
            )
            return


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
    body, algebra = transformed(body_of(term), _even_power), Algebra(goal)
    variables, expanded = variables_of(goal, body), algebra.term(body)
    if len(variables) == 1 and not forms.calls(body, *ranges.JOINS) and _two_valued(goal, variables[0]):
        yield from conditioning(goal, term, search)
        return
    if (
        (is_call(body, *ranges.EXTREMES) or (is_call(body, "max", "min") and variables[1:]))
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
            yield exponential_moment(goal, term, "exact", search)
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
            yield through(search, term, _product(goal, algebra, next(iter(pairs)), variables, search))
            return
    yield from conditioning(goal, term, search)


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
