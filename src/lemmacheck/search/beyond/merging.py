"""Linear combinations of independent variables, and those whose law is known."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import probability, ranges, sums
from lemmacheck.kernel.beyond.randomness import law_of, random_terms
from lemmacheck.kernel.beyond.statements import fresh, range_of, transformed
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.terms import ONE, Term
from lemmacheck.kernel.tree import Expr, Relation, Statement, Variable, children
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Search, Stuck, tactic
from lemmacheck.search.beyond.general import is_call, open_terms, simplified
from lemmacheck.search.beyond.linearity import pointwise


def random_names(goal: Statement, algebra: Algebra, term: Term) -> set[str]:
    """The term's variables that stand for something random."""
    return {name for name in term.variables if random_terms(goal, algebra.meanings.get(name, Variable(name)))}


def linear_form(goal: Statement, expr: Expr) -> tuple[Expr, list[Expr]]:
    """A constant and parts, as the kernel's `linear_form` reads them, that add up to the expression."""
    algebra = Algebra(goal)
    term = algebra.term(expr)
    constants: list[Expr] = []
    parts: list[Expr] = []
    for key, coefficient in algebra.separated(term, random_names(goal, algebra, term)):
        variable, weight = algebra.tree(key), algebra.tree(coefficient)
        if key == ONE:
            constants.append(weight)
        elif is_call(variable, "sum"):
            span = range_of(variable, "sum")
            inside, index = ranges.indexed(goal, span)
            constant, (part, *others) = linear_form(inside, weight * span.body(index))
            if others:
                raise Stuck("a term has several random parts")
            parts.append(span._replace(body=Template(index.name, part)).tree)
            constants += [span._replace(body=Template(index.name, constant)).tree] * (constant != sums.ZERO)
        elif law_of(goal, children(variable)[0] if is_call(variable, "pow") else variable):  # type: ignore[arg-type]
            parts.append(weight * variable)
    if not parts:
        raise Stuck("nothing is random")
    return ranges.joined("sum", constants), parts


def _linear_parts(goal: Statement, node: forms.Node) -> Iterator[tuple[forms.Node, Expr, list[Expr]]]:
    """The largest parts of a tree that are linear in several random variables."""
    if not random_terms(goal, node):
        return
    with suppress(*FAILURES):
        if isinstance(node, Expr | Relation):
            constant, parts = linear_form(goal, node if isinstance(node, Expr) else node.left - node.right)
            if (
                parts[1:]
                or is_call(parts[0], "sum")
                or (isinstance(node, Relation) and is_call(children(parts[0])[1], "pow"))
            ):
                yield node, constant, parts
    for child in () if forms.is_form(node) else children(node):
        yield from _linear_parts(goal, child)


def _merges(goal: Statement, search: Search) -> Iterator[dict[str, Any]]:
    for term in (term for term in open_terms(goal) if forms.is_average(term) and not is_call(term, "Var")):
        for node, constant, parts in _linear_parts(goal, children(term)[0]):
            if node == children(term)[0] and isinstance(node, Expr):
                continue
            with suppress(*FAILURES):
                new = fresh(goal, "Z")
                value = (
                    Relation(constant + new, node.comparison, sums.ZERO)
                    if isinstance(node, Relation)
                    else constant + new
                )
                body = _swapped(term, node, value)
                given = probability.merged_law(goal, parts).arguments
                parameters = [Algebra(goal).simple(simplified(goal, part, search)) for part in given]
                arguments = {
                    "term": term,
                    "shape": Template(new.name, body),
                    "parts": parts,
                    "parameters": parameters,
                }
                premises = probability.merge(goal, **arguments)[:-1]  # type: ignore[arg-type]
                if all(search.attempt(pointwise(search), part) for part in premises):
                    yield arguments


def _swapped(term: Expr, old: forms.Node, new: forms.Node) -> Expr:
    return transformed(term, lambda node: new if node == old else node)


def merged(goal: Statement, search: Search) -> Statement:
    """The goal after every merger that seems possible. This proves nothing."""
    for arguments in _merges(goal, search):
        return merged(probability.merge(goal, **arguments)[-1], search)
    return goal


@tactic(18, "the law of a sum", asymptotic=True)
def known_law(goal: Statement, search: Search) -> Proof | None:
    for arguments in _merges(goal, search):
        count = len(probability.merge(goal, **arguments))
        return search.by(
            goal, probability.merge, [pointwise(search)] * (count - 1), backwards=True, **arguments
        )
    return None
