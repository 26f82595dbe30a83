"""Claims as frozen trees. A tree keeps its meaning: `x/x` stays a division that needs a nonzero `x`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

# "->" and "~" occur only in conditions. See `kernel.forms` for them, and for what the binders mean.
Comparison = Literal["<", "<=", ">", ">=", "=", "!=", "->", "~"]
# The second argument of these calls is a variable that is bound in the first.
BINDERS = frozenset({"sum", "prod", "maximum", "minimum", "integral", "sup", "inf", "limit", "diff"})


class Expr:
    """A real-valued expression. Python's operators build trees and never simplify."""

    __slots__ = ()

    def __add__(self, other: Operand) -> Expr:
        return call("add", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return call("add", other, self)

    def __neg__(self) -> Expr:
        return call("neg", self)

    def __sub__(self, other: Operand) -> Expr:
        return call("add", self, call("neg", other))

    def __rsub__(self, other: Operand) -> Expr:
        return call("add", other, -self)

    def __mul__(self, other: Operand) -> Expr:
        return call("mul", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return call("mul", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return call("div", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return call("div", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return call("pow", self, other)

    def __lt__(self, other: Operand) -> Relation:
        return relation(self, "<", other)

    def __le__(self, other: Operand) -> Relation:
        return relation(self, "<=", other)

    def __gt__(self, other: Operand) -> Relation:
        return relation(self, ">", other)

    def __ge__(self, other: Operand) -> Relation:
        return relation(self, ">=", other)


Operand = Expr | int | Fraction


@dataclass(frozen=True, slots=True)
class Number(Expr):
    value: Fraction


@dataclass(frozen=True, slots=True)
class Variable(Expr):
    name: str


@dataclass(frozen=True, slots=True)
class Call(Expr):
    """A function of `kernel.functions`. Operators and the constants `pi` and `e` are functions too."""

    function: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Probability(Expr):
    event: Formula


@dataclass(frozen=True, slots=True)
class Relation:
    left: Expr
    comparison: Comparison
    right: Expr


@dataclass(frozen=True, slots=True)
class Connective:
    """Parts are read from left to right, so `x > 0 implies log(x) < x` is defined everywhere.

    `and` and `or` take any number of parts, `not` takes one, and `implies` and `iff` take two.
    """

    kind: Literal["and", "or", "not", "implies", "iff"]
    parts: tuple[Formula, ...]


Formula = Relation | Connective
TRUE = Connective("and", ())
FALSE = Connective("or", ())


@dataclass(frozen=True, slots=True)
class Statement:
    """The conclusion is defined and true at every real point that meets the conditions.

    `variables` lists every variable in order of declaration, and `integers` those that are whole numbers.
    """

    variables: tuple[str, ...]
    integers: frozenset[str]
    conditions: tuple[Formula, ...]
    conclusion: Formula

    @property
    def links(self) -> tuple[Formula, ...]:
        """The parts of a chain or conjunction, or else the whole conclusion."""
        return tuple(conjuncts(self.conclusion))


def expression(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else Number(Fraction(value))


def call(function: str, *arguments: Operand) -> Call:
    return Call(function, tuple(map(expression, arguments)))


def relation(left: Operand, comparison: Comparison, right: Operand) -> Relation:
    return Relation(expression(left), comparison, expression(right))


def all_of(*parts: Formula) -> Connective:
    return Connective("and", parts)


def any_of(*parts: Formula) -> Connective:
    return Connective("or", parts)


def conjuncts(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, Connective) and formula.kind == "and":
        for part in formula.parts:
            yield from conjuncts(part)
    else:
        yield formula


def children(node: Expr | Formula) -> tuple[Expr | Formula, ...]:
    match node:
        case Call(_, arguments):
            return arguments
        case Relation(left, _, right):
            return left, right
        case Connective(_, parts):
            return parts
        case Probability(event):
            return (event,)
    return ()


def walk(node: Expr | Formula) -> Iterator[Expr | Formula]:
    """Yield every node, each after its children."""
    for child in children(node):
        yield from walk(child)
    yield node


def variable_names(node: Expr | Formula) -> tuple[str, ...]:
    """Return the free variables in order of first appearance."""
    return tuple(dict.fromkeys(_free_names(node)))


def _free_names(node: Expr | Formula) -> Iterator[str]:
    parts = children(node)
    if isinstance(node, Variable):
        yield node.name
    elif isinstance(node, Call) and node.function in BINDERS:
        yield from (name for name in _free_names(parts[0]) if Variable(name) != parts[1])
        parts = parts[2:]
    for part in parts:
        yield from _free_names(part)


def fresh_name(wanted: str, taken: Collection[str]) -> str:
    options = (wanted, *(f"{wanted}_{number}" for number in range(1, len(taken) + 1)))
    return next(name for name in options if name not in taken)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    match expr:
        case Variable(name):
            return values.get(name, expr)
        case Call(function, [body, Variable(bound), *ends]) if function in BINDERS:
            inner = {name: values.get(name, Variable(name)) for name in variable_names(body) if name != bound}
            # The bound variable is renamed if it would capture one that is put in.
            new = Variable(
                fresh_name(bound, {name for value in inner.values() for name in variable_names(value)})
            )
            body = substitute(body, {**inner, bound: new})
            return Call(function, (body, new, *(substitute(end, values) for end in ends)))
        case Call(function, arguments):
            return Call(function, tuple(substitute(argument, values) for argument in arguments))
        case Probability(event):
            return Probability(substitute_formula(event, values))
    return expr


def substitute_formula(formula: Formula, values: Mapping[str, Expr]) -> Formula:
    if isinstance(formula, Relation):
        left, right = substitute(formula.left, values), substitute(formula.right, values)
        return Relation(left, formula.comparison, right)
    return Connective(formula.kind, tuple(substitute_formula(part, values) for part in formula.parts))
