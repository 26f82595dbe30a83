"""Claims as frozen trees. A tree keeps its meaning: `x/x` stays a division that needs a nonzero `x`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

Comparison = Literal["<", "<=", ">", ">=", "=", "!="]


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
    return ()


def walk(node: Expr | Formula) -> Iterator[Expr | Formula]:
    """Yield every node, each after its children."""
    for child in children(node):
        yield from walk(child)
    yield node


def variable_names(node: Expr | Formula) -> tuple[str, ...]:
    """Return the variables in order of first appearance."""
    return tuple(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Variable)))


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    match expr:
        case Variable(name):
            return values.get(name, expr)
        case Call(function, arguments):
            return Call(function, tuple(substitute(argument, values) for argument in arguments))
    return expr


def substitute_formula(formula: Formula, values: Mapping[str, Expr]) -> Formula:
    if isinstance(formula, Relation):
        left, right = substitute(formula.left, values), substitute(formula.right, values)
        return Relation(left, formula.comparison, right)
    return Connective(formula.kind, tuple(substitute_formula(part, values) for part in formula.parts))
