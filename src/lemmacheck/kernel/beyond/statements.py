"""Taking statements apart and putting them together, with care for bound variables."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.laws import distribution
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Node, Template
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Connective,
    Expr,
    Formula,
    Number,
    Operand,
    Probability,
    Relation,
    Statement,
    Variable,
    call,
    children,
    conjuncts,
    fresh_name,
    substitute,
    variable_names,
    walk,
)

Tree = TypeVar("Tree", bound=Node)
MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Range(NamedTuple):
    """A binder with two ends, taken apart."""

    function: str
    body: Template
    low: Expr
    high: Expr

    @property
    def tree(self) -> Call:
        return Call(self.function, (self.body.body, Variable(self.body.variable), self.low, self.high))

    def of(self, body: Expr) -> Call:
        """The same binder over another body, in which the bound variable keeps its name."""
        return self._replace(body=Template(self.body.variable, body)).tree

    def between(self, low: Operand, high: Operand) -> Call:
        return call(self.function, self.body.body, Variable(self.body.variable), low, high)


def require(condition: object, reason: str = "the rule does not fit the goal") -> None:
    if not condition:
        raise Rejected(reason)


def range_of(term: Expr, *functions: str) -> Range:
    match term:
        case Call(function, [body, Variable(name), low, high]) if function in functions:
            return Range(function, Template(name, body), low, high)
    raise Rejected(f"the term is not a {' or '.join(functions)}")


def relation_of(statement: Statement, *comparisons: str) -> Relation:
    conclusion = statement.conclusion
    if not isinstance(conclusion, Relation) or (comparisons and conclusion.comparison not in comparisons):
        raise Rejected("the goal is not a relation of the right kind")
    return conclusion


def with_children(node: Tree, parts: Iterable[Node]) -> Tree:
    new = cast(tuple, tuple(parts))
    match node:
        case Call(function):
            return cast(Tree, Call(function, new))
        case Relation(_, comparison, _):
            return cast(Tree, Relation(new[0], comparison, new[1]))
        case Connective(kind):
            return cast(Tree, Connective(kind, new))
        case Probability():
            return cast(Tree, Probability(new[0]))
    return node


def transformed(node: Tree, change: Callable[[Node], Node]) -> Tree:
    """Apply a change to every node, inner ones first. It is the caller who must avoid capture."""
    return cast(Tree, change(with_children(node, (transformed(part, change) for part in children(node)))))


@lru_cache(maxsize=20_000)
def canonical(node: Node) -> Node:
    """One tree for all that differ only in bound names, or in how a polynomial end or subscript is written."""
    return tidied(_renamed(node))


def _renamed(node: Node) -> Node:
    node = with_children(node, map(_renamed, children(node)))
    if isinstance(node, Call) and node.function in BINDERS:
        body, variable, *ends = node.arguments
        new = Variable(f"#{len(forms.calls(body, *BINDERS))}")
        body = substitute(body, dict.fromkeys(variable_names(variable), new))
        return Call(node.function, (body, new, *ends))
    return node


def polynomial(expr: Expr) -> Expr:
    """The normal form of a polynomial, which has a value everywhere. Anything else stays as it is."""
    ring = (Number, Variable)
    if isinstance(expr, ring) or not all(
        isinstance(part, ring) or (isinstance(part, Call) and part.function in ("add", "neg", "mul"))
        for part in walk(expr)
    ):
        return expr
    return to_tree(convert(expr, context_of((), frozenset())))


def tidied(node: Tree) -> Tree:
    """Write `a[i + 1 - 1]` as `a[i]`, and likewise for ends."""

    def tidy(node: Node) -> Node:
        if isinstance(node, Call) and (node.function in BINDERS or forms.sequence_of(node)):
            kept = node.arguments[: 2 * (node.function in BINDERS)]
            return Call(node.function, (*kept, *map(polynomial, node.arguments[len(kept) :])))
        return node

    return transformed(node, tidy)


def same(first: Node, second: Node) -> bool:
    return first == second or canonical(first) == canonical(second)


def names_in(*nodes: Node) -> set[str]:
    """Every name, bound or free."""
    return {name.removesuffix("[]") for node in nodes for part in walk(node) if (name := forms.symbol(part))}


def fresh(statement: Statement, wanted: str, *others: Node) -> Variable:
    taken = {*statement.variables, *names_in(*statement.conditions, statement.conclusion, *others)}
    return Variable(fresh_name(wanted, taken))


def replaced(node: Tree, values: Mapping[Expr, Expr]) -> Tree:
    """Put values in place of terms, wherever a term's variables are free. Nothing is captured."""
    wanted = {canonical(term): value for term, value in values.items()}
    free = {name for part in (*values, *values.values()) for name in variable_names(part)}

    heads = {getattr(term, "function", None) for term in values}

    def visit(node: Node) -> Node:
        if getattr(node, "function", None) in heads and (value := wanted.get(canonical(node))) is not None:
            return value
        if isinstance(node, Call) and node.function in BINDERS:
            body, variable, *ends = node.arguments
            (name,) = variable_names(variable)
            if name in free:
                new = Variable(fresh_name(name, free | names_in(body)))
                node = Call(node.function, (substitute(body, {name: new}), new, *ends))
        return with_children(node, map(visit, children(node)))

    return cast(Tree, visit(node))


def outer_forms(node: Node) -> list[Expr]:
    """The largest terms that are beyond scalars, each once."""

    def visit(node: Node) -> Iterator[Expr]:
        if isinstance(node, Expr) and forms.is_form(node):
            yield node
        else:
            for part in children(node):
                yield from visit(part)

    return list({canonical(term): term for term in visit(node)}.values())


def is_limit(condition: Formula) -> bool:
    return isinstance(condition, Relation) and condition.comparison == "->"


def is_asymptotic(statement: Statement) -> bool:
    """Whether the statement is about a limit or a hidden constant, and not about each point by itself."""
    return any(map(is_limit, statement.conditions)) or bool(
        forms.calls(statement.conclusion, "multiple", *forms.ORDERS)
    )


def is_plain(condition: Formula) -> bool:
    """Whether a condition is an ordinary formula: not a limit, a law, or one that holds at every index."""
    is_special = isinstance(condition, Relation) and condition.comparison in ("->", "~")
    return not is_special and not any(map(forms.index_name, walk(condition)))


def claiming(statement: Statement, conclusion: Formula, *conditions: Formula) -> Statement:
    """Another conclusion, at every point that meets the statement's conditions and these. Limits are left out."""
    kept = (condition for condition in statement.conditions if not is_limit(condition))
    return assuming(replace(statement, conditions=tuple(kept), conclusion=conclusion), *conditions)


def assuming(statement: Statement, *conditions: Formula) -> Statement:
    parts = (part for condition in conditions for part in conjuncts(condition))
    return replace(statement, conditions=tuple(dict.fromkeys((*statement.conditions, *parts))))


def declaring(statement: Statement, variable: Variable, *, integer: bool = False) -> Statement:
    require(variable.name not in statement.variables, "a new variable's name is taken")
    integers = statement.integers | {variable.name} if integer else statement.integers
    return replace(statement, variables=(*statement.variables, variable.name), integers=integers)


def within(variable: Expr, low: Expr, high: Expr, *, strictly: bool = False) -> list[Formula]:
    """Conditions for a variable to lie between two ends, which may be infinite in their own direction."""
    require(forms.infinite(low) <= 0 <= forms.infinite(high), "an infinite end is on the wrong side")
    pairs = [(low, variable)] * (not forms.infinite(low)) + [(variable, high)] * (not forms.infinite(high))
    return [left < right if strictly else left <= right for left, right in pairs]


def has_value(term: Expr) -> Relation:
    return Relation(term, "=", term)


def as_formula(condition: Formula) -> Formula:
    """What a condition says of the variables that are not random: a law has valid parameters."""
    if isinstance(condition, Relation) and condition.comparison == "~":
        found = distribution(condition.right)
        return found.holds(found.law.valid)
    return condition


def scalar_part(statement: Statement) -> Statement:
    """The statement without the conditions that are beyond scalars, which only makes it say more."""
    parts = (part for condition in statement.conditions for part in conjuncts(as_formula(condition)))
    return replace(statement, conditions=tuple(filter(forms.is_scalar, parts)))
