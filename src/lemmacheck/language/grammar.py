"""The one grammar, for tokens from the plain notation and from LaTeX.

    formula   = step ["iff" step]
    step      = either ["implies" either]
    either    = both {"or" both}
    both      = {"not"} chain {"and" {"not"} chain}
    chain     = sum {comparison sum}
    sum       = product {("+" | "-") product}
    product   = ("+" | "-") product | factor {["*" | "/"] factor}
    factor    = ("+" | "-") factor | atom ["!"] ["^" factor]
    atom      = number | name | name "(" sum {"," sum} ")" | function ["_" atom] ["^" atom] operand
              | "(" formula ")" | "|" sum "|" | "⌊" sum "⌋" | "⌈" sum "⌉" | "√" factor

It is parsed by descent because the declarations decide whether `f(x)` is a call or a product.
"""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Literal, cast

from lemmacheck.kernel.functions import CONSTANTS, FUNCTIONS
from lemmacheck.kernel.tree import Call, Comparison, Connective, Expr, Formula, Number, Relation, Variable
from lemmacheck.language.cursor import Cursor
from lemmacheck.language.document import Definition
from lemmacheck.language.limits import MAX_DECIMAL_EXPONENT
from lemmacheck.language.printing import show
from lemmacheck.language.shorthand import Shorthand
from lemmacheck.language.tokens import BRACKETS, COMPARISONS, Fault, Token
from lemmacheck.language.vocabulary import (
    DERIVED,
    FUNCTION_NAMES,
    RESERVED_FUNCTIONS,
    as_product,
    suggestion,
)

Node = Expr | Formula
_STARTS_FACTOR = frozenset({"name", "number", "√", *BRACKETS})
_ENCLOSURES = {"⌊": "floor", "⌈": "ceil", "|": "abs"}


def two_readings(first: Expr, second: Expr, position: int) -> Fault:
    return Fault(
        f"This could mean `{show(first)}` or `{show(second)}`. Write the one that you mean.", position
    )


def joined(function: str, parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Call(function, tuple(parts))


def applied(function: str, *arguments: Expr) -> Expr:
    return DERIVED[function](*arguments) if function in DERIVED else Call(function, arguments)


def number(token: Token) -> Expr:
    if len(token.text) < 20 and token.text.isdigit():
        return Number(Fraction(int(token.text)))
    exponent = token.text.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 9 or int(exponent or 0) > MAX_DECIMAL_EXPONENT:
        message = (
            f"A number's exponent is limited to {MAX_DECIMAL_EXPONENT:,}. Write a power, such as `10^n`."
        )
        raise Fault(message, token.position)
    value = Number(Fraction(Decimal(token.text)))
    return value if token.text.isdigit() else Shorthand(token.text, value)


class Parser(Cursor):
    """Reads a run of tokens. A name that is nothing else is a variable, and is noted in `mentioned`."""

    def __init__(
        self, tokens: list[Token], variables: Collection[str], definitions: Mapping[str, Definition | Fault]
    ) -> None:
        super().__init__(tokens)
        self.variables = variables
        self.definitions = definitions
        self.mentioned: dict[str, int] = {}
        self.used: dict[str, int] = {}
        self.in_bars = False

    def whole_formula(self) -> Formula:
        formula = self._as_formula(self._formula())
        self.finish()
        return formula

    def whole_expression(self) -> Expr:
        expr = self._expression()
        self.finish()
        return expr

    def _as_formula(self, node: Node) -> Formula:
        if isinstance(node, Expr):
            raise self.unexpected("a relation such as `<=`")
        return node

    def _as_expression(self, node: Node) -> Expr:
        if not isinstance(node, Expr):
            message = "A relation in brackets is not a number. Join relations with `and`, `or` or `implies`."
            raise Fault(message, self.previous.position)
        return node

    def _expression(self) -> Expr:
        return self._as_expression(self._sum())

    def _formula(self) -> Node:
        node = self._implication()
        if self.next.kind == "iff":
            left = self._as_formula(node)
            self.take()
            node = Connective("iff", (left, self._as_formula(self._implication())))
            if self.next.kind == "iff":
                raise Fault("Write `(A iff B) and (B iff C)` for a chain of `iff`.", self.next.position)
        return node

    def _implication(self) -> Node:
        node = self._series("or")
        if self.next.kind == "implies":
            premise = self._as_formula(node)
            self.take()
            node = Connective("implies", (premise, self._as_formula(self._series("or"))))
            if self.next.kind == "implies":
                raise Fault(
                    "This could mean `A implies (B implies C)` or `(A implies B) and (B implies C)`. "
                    "Write the one that you mean.",
                    self.next.position,
                )
        return node

    def _series(self, kind: Literal["and", "or"]) -> Node:
        parts: list[Formula] = []
        while True:
            node = self._series("and") if kind == "or" else self._chain()
            if not parts and self.next.kind != kind:
                return node
            parts.append(self._as_formula(node))
            if not self.accept(kind):
                return Connective(kind, tuple(parts))

    def _chain(self) -> Node:
        if self.accept("not"):
            with self:
                return Connective("not", (self._as_formula(self._chain()),))
        node = self._sum()
        links: list[Formula] = []
        while self.next.kind in COMPARISONS or self.next.kind in ("<~", ">~"):
            link, node = self._link(self._as_expression(node))
            links.append(link)
        if not links:
            return node
        return links[0] if len(links) == 1 else Connective("and", tuple(links))

    def _link(self, left: Expr) -> tuple[Relation, Expr]:
        """Read a comparison and its right side, from which a chain goes on."""
        comparison, right = cast(Comparison, self.take().kind), self._expression()
        return Relation(left, comparison, right), right

    def _sum(self) -> Node:
        node = self._product()
        if self.next.kind not in ("+", "-"):
            return node
        terms = [self._as_expression(node)]
        while self.next.kind in ("+", "-"):
            terms.append(self._as_expression(self._product()))
        return Call("add", tuple(terms))

    def _product(self) -> Node:
        if self.next.kind in ("+", "-"):
            sign = self.take()
            with self:
                operand = self._as_expression(self._product())
            return -operand if sign.kind == "-" else operand
        node = self._factor()
        if self.next.kind not in ("*", "/") and not self._factor_follows():
            return node
        factors = [self._as_expression(node)]
        while True:
            if self.accept("/"):
                top, bottom = joined("mul", factors), self._operand()
                if self._factor_follows():
                    position, after = self.next.position, self._adjacent()
                    raise two_readings(top / (bottom * after), top / bottom * after, position)
                factors = [top / bottom]
            elif self.accept("*"):
                factors.append(self._operand())
            elif self._factor_follows():
                factors.append(self._adjacent())
            else:
                return joined("mul", factors)

    def _factor_follows(self) -> bool:
        return self.next.kind in _STARTS_FACTOR or (self.next.kind == "|" and not self.in_bars)

    def _adjacent(self) -> Expr:
        """Read a factor with no `*` before it, unless a missing operator or comma is likelier."""
        before, token = self.previous, self.next
        stray_number = token.kind == "number" and (
            before.kind == "number" or (before.kind == "name" and self.peek().kind != "^")
        )
        lone_unit = before.text in ("0", "1") and self.peek(-2).kind in COMPARISONS
        if stray_number or lone_unit or "\n" in token.gap:
            raise self.unexpected("an operator or a comma")
        return self._operand()

    def _operand(self) -> Expr:
        return self._as_expression(self._factor())

    def _factor(self) -> Node:
        with self:
            if self.next.kind in ("+", "-"):
                return -self._operand() if self.take().kind == "-" else self._operand()
            node = self._atom()
            if self.accept("!"):
                node = Call("factorial", (self._as_expression(node),))
            if not self.accept("^"):
                return node
            base, exponent = self._as_expression(node), self._operand()
            if self.previous.kind == "number" and self.next.kind == "name" and not self.next.gap:
                position, after = self.next.position, self._operand()
                raise two_readings(base ** (exponent * after), base**exponent * after, position)
            return base**exponent

    def _atom(self) -> Node:
        kind = self.next.kind
        if kind == "number":
            if self.previous.kind == "," and re.match(r"0\d", self.next.text):
                message = (
                    f"`,{self.next.text}` looks like part of a number. Write `1000` or `0.05`, with no comma."
                )
                raise Fault(message, self.next.position)
            return number(self.take())
        if kind == "name":
            return self._name(self.take())
        if self.accept("√"):
            return self._bare_call("sqrt")
        if kind not in BRACKETS and kind != "|":
            raise self.unexpected("a number, a name or `(`")
        opener, outer = self.take(), self.in_bars
        self.in_bars = kind == "|"
        node = Call(_ENCLOSURES[kind], (self._expression(),)) if kind in _ENCLOSURES else self._formula()
        self.in_bars = outer
        self.close(opener)
        return node

    def _name(self, token: Token) -> Expr:
        name, called = token.text, self.next.kind == "("
        definition = None if name in self.variables else self.definitions.get(name)
        if isinstance(definition, Fault):
            raise Fault(definition.message, token.position)
        if definition and definition.parameters:
            self.used.setdefault(name, token.position)
            arguments = self._arguments(token, len(definition.parameters))
            return Shorthand(name, definition.body, definition.parameters, arguments)
        is_value = name in self.variables or definition is not None
        if name in RESERVED_FUNCTIONS or (called and name in FUNCTION_NAMES):
            if is_value:
                other = {"gamma": "write `Gamma(...)`", "Gamma": "write `gamma(...)`"}.get(name, "rename it")
                message = f"`{name}` is also a quantity here. Write `{name}*(...)` for a product, or {other}"
                raise Fault(f"{message} for the function.", token.position)
            return self._function(token)
        if definition:
            self.used.setdefault(name, token.position)
            return Shorthand(name, definition.body)
        if name in CONSTANTS and not is_value:
            return Call(name, ())
        if called and not is_value:
            raise self._unknown_function(token)
        self.mentioned.setdefault(name, token.position)
        return Variable(name)

    def _unknown_function(self, token: Token) -> Fault:
        name = token.text
        known = {*FUNCTION_NAMES, *self.definitions}
        factors = as_product(name, {*known, *self.variables})
        hint = f" Did you mean `{'*'.join(factors)}`?" if factors else suggestion(name, known)
        mend = f" Define it with `{name}(x) := ...`, or write `{name}*(...)` for a product."
        return Fault(f"`{name}` is not a known function.{hint or mend}", token.position)

    def _function(self, token: Token) -> Expr:
        function = FUNCTION_NAMES[token.text]
        arity = 1 if function in DERIVED else FUNCTIONS[function].arity
        base = self._as_expression(self._atom()) if self.accept("_") else None
        exponent = None
        if self.accept("^"):
            if self.next.kind == "-" or (self.next.kind in BRACKETS and self.peek().kind == "-"):
                message = f"A negative power of `{token.text}` could mean its inverse or its reciprocal."
                raise Fault(f"{message} Name the inverse, or write `1/{token.text}(x)`.", token.position)
            exponent = self._as_expression(self._atom())
        if self.next.kind in ("(", "[") or arity != 1:
            value = applied(function, *self._arguments(token, arity))
        else:
            value = self._bare_call(function)
        if base is not None:
            value = value / applied(function, base)
        return value if exponent is None else value**exponent

    def _arguments(self, token: Token, count: int | None) -> tuple[Expr, ...]:
        if self.next.kind not in ("(", "[", "{"):
            raise Fault(f"`{token.text}` is a function. Give its arguments in brackets.", token.position)
        opener, outer = self.take(), self.in_bars
        self.in_bars = False
        arguments = [self._expression()]
        while self.accept(","):
            arguments.append(self._expression())
        self.in_bars = outer
        self.close(opener)
        if count is not None and len(arguments) != count:
            mend = " For another base, write `log(x)/log(b)`." if token.text == "log" else ""
            message = (
                f"`{token.text}` takes {count} argument{'s' * (count != 1)}, not {len(arguments)}.{mend}"
            )
            raise Fault(message, token.position)
        return tuple(arguments)

    def _function_follows(self, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind == "name" and token.text in RESERVED_FUNCTIONS

    def _bare_call(self, function: str) -> Expr:
        """Read `log n`, `log 2n` and `sin x cos x`, but refuse `log n k` and `log n/2`."""
        name = self.previous
        if not self._factor_follows() and self.next.kind != "|":
            raise Fault(f"`{name.text}` is a function. Give its argument in brackets.", name.position)
        coefficient = self.next.kind == "number" and self.peek().kind == "name" and name.kind != "√"
        factors = [number(self.take())] if coefficient and not self._function_follows(1) else []
        is_nested_call = self._function_follows() and self.peek().kind in ("(", "[")
        argument = joined("mul", [*factors, self._operand()])
        if is_nested_call and isinstance(argument, Call) and argument.function == "pow":
            base, exponent = argument.arguments
            raise two_readings(
                applied(function, argument), applied(function, base) ** exponent, name.position
            )
        value, position = applied(function, argument), self.next.position
        if self.next.kind == "/" and not self._function_follows(1) and name.kind != "√":
            self.take()
            after = self._operand()
            raise two_readings(applied(function, argument / after), value / after, position)
        if self._factor_follows() and not self._function_follows():
            after = self._operand()
            raise two_readings(applied(function, argument * after), value * after, position)
        return value
