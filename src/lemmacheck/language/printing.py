"""Trees in the plain notation."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import (
    Call,
    Connective,
    Expr,
    Formula,
    Number,
    Probability,
    Relation,
    Statement,
    Variable,
    call,
    variable_names,
)
from lemmacheck.language.shorthand import Shorthand

IFF, IMPLIES, OR, AND, NOT, RELATION, SUM, SIGNED, PRODUCT, POWER, ATOM = range(11)
_CONNECTIVES = {"iff": IFF, "implies": IMPLIES, "or": OR, "and": AND}
_LONG = 10**15

Printed = tuple[str, int]  # text, and how tightly it binds


def _whole(value: int) -> Expr:
    """Spell a long whole number through a power of 10 or 2 where that is much shorter."""
    # Python limits str(int), but not the same conversion through Decimal.
    digits = str(Decimal(value))
    if value >= _LONG:
        for base, exponent in (
            (10, len(digits) - len(digits.rstrip("0"))),
            (2, (value & -value).bit_length() - 1),
        ):
            rest = value // base**exponent
            if rest * rest < value and base**exponent >= _LONG:
                power = call("pow", base, exponent)
                return power if rest == 1 else _whole(rest) * power
    return Shorthand(digits, Number(Fraction(value)))


def _spelled(value: Fraction) -> Expr:
    top = _whole(abs(value.numerator))
    size = top if value.denominator == 1 else top / _whole(value.denominator)
    return -size if value < 0 else size


def _is_chain(formula: Connective) -> bool:
    relations = [part for part in formula.parts if isinstance(part, Relation)]
    return (
        formula.kind == "and"
        and len(relations) == len(formula.parts)
        and not (relations[1:] and any(map(forms.hides_constant, relations)))
        and all(first.right == second.left for first, second in pairwise(relations))
    )


def _unambiguous(conditions: tuple[Formula, ...]) -> list[Formula]:
    """The parser refuses `0 <= x, y <= 1`, which people read in two ways. Make it `x >= 0, y <= 1`."""
    result = list(conditions)
    for index, pair in enumerate(pairwise(conditions)):
        match pair:
            case (
                Relation(low, "<" | "<=" as comparison, Variable() as first),
                Relation(Variable() as second, "<" | "<=", high),
            ) if {*variable_names(low), *variable_names(high)} <= {"pi", "e"} and (
                sum(second.name in variable_names(condition) for condition in conditions) == 1
            ):
                result[index] = Relation(first, ">" if comparison == "<" else ">=", low)
    return result


class Printer:
    """Places the brackets. A subclass may change the spelling."""

    def __init__(self, variables: Collection[str]) -> None:
        self.variables = variables

    def text(self, node: Expr | Formula, level: int = IFF) -> str:
        text, binding = self._node(node)
        return text if binding >= level else self.bracket(text)

    def statement(self, statement: Statement, mentioned: Collection[str]) -> str:
        conclusion, conditions = self.text(statement.conclusion), self.conditions(statement, mentioned)
        return f"{conclusion}{self.word('for')}{', '.join(conditions)}" if conditions else conclusion

    def conditions(self, statement: Statement, mentioned: Collection[str]) -> list[str]:
        """`mentioned` holds the variables that the conditions already declare."""
        conditions = [
            f"{self.name(name)}{self.word('integer' if name in statement.integers else 'real')}".rstrip()
            for name in statement.variables
            if name in statement.integers or name not in mentioned or name in ("pi", "e")
        ]
        ranged = {name for condition in statement.conditions for name in forms.sequence_names(condition)}
        conditions += [
            self.element(name, Variable("i")) + self.word("real").rstrip()
            for name in forms.sequence_names(statement.conclusion)
            if name not in ranged
        ]
        return [*conditions, *map(self.text, _unambiguous(statement.conditions))]

    def _node(self, node: Expr | Formula) -> Printed:
        match node:
            case Variable(name) | Shorthand(name, arguments=()):
                return self.name(name), ATOM
            case Number(value) if value.denominator == 1 and 0 <= value.numerator < _LONG:
                return str(value.numerator), ATOM
            case Number(value):
                return self._node(_spelled(value))
            case Shorthand(name, arguments=arguments):
                return self.name(name) + self.bracket(", ".join(map(self.text, arguments))), ATOM
            case Call("add" | "mul" as function, arguments) if len(arguments) < 2:
                return self._node(arguments[0] if arguments else Number(Fraction(function == "mul")))
            case Call("add", terms):
                return self._sum(terms), SUM
            case Call("neg", (operand,)):
                return "-" + self.text(operand, PRODUCT), SIGNED
            case Call("mul", factors):
                return self.product(factors)
            case Call("div", (top, bottom)):
                return self.quotient(top, bottom)
            case Call("pow", (base, exponent)):
                return self.power(base, exponent), POWER
            case Call("pi", ()) if "pi" in self.variables:
                return self._node(call("acos", -1))
            case Call("e", ()) if "e" in self.variables:
                return self._node(call("exp", 1))
            case Call(function, (index,)) if sequence := forms.sequence_of(node):
                return self.element(sequence, index), ATOM
            case Call() if index_name := forms.index_name(node):
                return self.name(index_name), ATOM
            case Call("diff", (body, variable, point)) if point == variable:
                return self.function("diff", (body, variable))
            case Probability(event):
                return self.probability(event), ATOM
            case Call(function, arguments):
                return self.function(function, arguments) if arguments else (self.name(function), ATOM)
            case Relation():
                return self._chain((node,)), RELATION
            case Connective():
                return self._connective(node)
        raise TypeError(f"Cannot print {node!r}.")

    def _sum(self, terms: tuple[Expr, ...]) -> str:
        pieces = [self.text(terms[0], SIGNED)]
        for term in terms[1:]:
            text, binding = self._node(term)
            if binding == SIGNED:
                pieces.append(f" - {text[1:]}")
            else:
                pieces.append(f" + {text if binding > SUM else self.bracket(text)}")
        return "".join(pieces)

    def _chain(self, relations: tuple[Relation, ...]) -> str:
        match relations:
            case [Relation(Call("multiple", (left, *free)), ">=", right)]:
                return f"{self.text(left)} {self.hiding('>~', free)} {self.text(right)}"
            case [Relation(left, "<=", Call("multiple", (right, *free)))]:
                return f"{self.text(left)} {self.hiding('<~', free)} {self.text(right)}"
        steps = (f" {self.comparison(link.comparison)} {self.text(link.right)}" for link in relations)
        return self.text(relations[0].left) + "".join(steps)

    def _connective(self, formula: Connective) -> Printed:
        if not formula.parts:
            zero = Number(Fraction(0))
            return self._node(Relation(zero, "=" if formula.kind == "and" else "!=", zero))
        if formula.kind == "not":
            return self.word("not").lstrip() + self.text(formula.parts[0], NOT), NOT
        if _is_chain(formula):
            return self._chain(tuple(part for part in formula.parts if isinstance(part, Relation))), RELATION
        level = _CONNECTIVES[formula.kind]
        return self.word(formula.kind).join(self.text(part, level + 1) for part in formula.parts), level

    def bracket(self, text: str) -> str:
        return f"({text})"

    def name(self, name: str) -> str:
        return name

    def word(self, word: str) -> str:
        return f" {word} "

    def comparison(self, comparison: str) -> str:
        return comparison

    def hiding(self, comparison: str, free: list[Expr]) -> str:
        return comparison + (f"[{', '.join(map(self.text, free))}]" if free else "")

    def element(self, name: str, index: Expr) -> str:
        return f"{name}[{self.text(index)}]"

    def probability(self, event: Formula) -> str:
        return f"P({self.text(event)})"

    def product(self, factors: tuple[Expr, ...]) -> Printed:
        rest = (self.text(factor, POWER) for factor in factors[1:])
        return "*".join([self.text(factors[0], PRODUCT), *rest]), PRODUCT

    def quotient(self, top: Expr, bottom: Expr) -> Printed:
        return f"{self.text(top, PRODUCT)}/{self.text(bottom, POWER)}", PRODUCT

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.text(base, ATOM)}^{self.text(exponent, ATOM)}"

    def function(self, function: str, arguments: tuple[Expr, ...]) -> Printed:
        name = "Gamma" if function == "gamma" and "gamma" in self.variables else function
        return f"{name}({', '.join(map(self.text, arguments))})", ATOM


def printed(node: Expr | Formula | Statement, printer: type[Printer]) -> str:
    if isinstance(node, Statement):
        mentioned = {name for condition in node.conditions for name in variable_names(condition)}
        return printer(node.variables).statement(node, mentioned)
    return printer(variable_names(node)).text(node)


def show(node: Expr | Formula | Statement) -> str:
    """Return plain notation that reads back to the same value.

    >>> show((Variable("x") + 1) ** Fraction(1, 2))
    '(x + 1)^(1/2)'
    """
    return printed(node, Printer)


def phrase(template: str, fields: Mapping[str, Any]) -> str:
    """Fill in a template, showing trees in the plain notation."""

    def text(value: Any) -> str:
        if isinstance(value, Expr | Formula):
            return show(value)
        if isinstance(value, tuple | list):
            return ", ".join(map(text, value))
        return show(value.body) if isinstance(value, forms.Template) else str(value)

    return template.format_map({key: text(value) for key, value in fields.items()})
