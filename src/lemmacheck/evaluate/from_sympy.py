"""SymPy relations as claims, translated node by node. What has no exact counterpart is refused."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy

from lemmacheck.errors import LemmacheckError
from lemmacheck.evaluate.symbolic import BUILDERS
from lemmacheck.kernel.tree import (
    Comparison,
    Connective,
    Expr,
    Formula,
    Statement,
    Variable,
    call,
    expression,
    relation,
)
from lemmacheck.language import Claim, parse_claim, show
from lemmacheck.language.tokens import Fault, tokenize

_FUNCTIONS = {builder: name for name, builder in BUILDERS.items() if isinstance(builder, type)}
_CONNECTIVES: dict[type, Any] = {
    sympy.And: "and",
    sympy.Or: "or",
    sympy.Not: "not",
    sympy.Implies: "implies",
}
# The strongest comes first.
_SIGNS: dict[str, Comparison] = {
    "zero": "=",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def claim_from_sympy(conclusion: Any, given: Any = ()) -> Claim:
    """Every symbol is real, with the sign and wholeness that it was made with. `given` adds conditions."""
    given = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    translation = _Translation()
    try:
        # SymPy replaces a condition that follows from the symbols' assumptions with `true`.
        conditions = [translation.formula(part) for part in given if part is not sympy.true]
        goal = translation.formula(conclusion)
    except RecursionError:
        raise LemmacheckError("This SymPy expression is nested too deeply.") from None
    names, integers = tuple(translation.symbols), frozenset(translation.integers)
    # Reading the printed statement applies the language's checks and limits.
    return parse_claim(show(Statement(names, integers, (*translation.signs, *conditions), goal)))


class _Translation:
    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.integers: set[str] = set()
        self.signs: list[Formula] = []

    def formula(self, node: Any) -> Formula:
        if isinstance(node, sympy.core.relational.Relational):
            comparison: Any = "=" if node.rel_op == "==" else node.rel_op
            return relation(self.term(node.lhs), comparison, self.term(node.rhs))
        if type(node) in _CONNECTIVES:
            return Connective(_CONNECTIVES[type(node)], tuple(map(self.formula, node.args)))
        if isinstance(node, sympy.Equivalent) and len(node.args) == 2:
            return Connective("iff", tuple(map(self.formula, node.args)))
        if isinstance(node, bool | sympy.logic.boolalg.BooleanAtom):
            raise LemmacheckError(
                f"This was already turned into {node}, so nothing is left to check. "
                "Write `Eq(a, b)` for `a == b`, and keep a relation with `Ge(a, b, evaluate=False)`."
            )
        raise LemmacheckError(f"A SymPy relation such as `x >= 0` is needed, not a {type(node).__name__}.")

    def term(self, node: Any) -> Expr:
        if isinstance(node, sympy.Symbol):
            return self._variable(node)
        if isinstance(node, sympy.Rational):
            return expression(Fraction(node.p, node.q))
        if isinstance(node, sympy.Float):
            # A float stands for the decimal that it prints as.
            is_double = node == sympy.Float(float(node))
            return expression(Fraction(repr(float(node)) if is_double else str(node)))
        if node in (sympy.pi, sympy.E):
            return call("pi" if node == sympy.pi else "e")
        if isinstance(node, sympy.Mul | sympy.Pow):
            return self._product(node)
        if isinstance(node, sympy.Add):
            return call("add", *map(self.term, node.as_ordered_terms()))
        if isinstance(node, sympy.LambertW) and node.args[1:] == (-1,):
            return call("Wm1", self.term(node.args[0]))
        name = _FUNCTIONS.get(type(node))
        if name in ("min", "max", "binomial") or (name and len(node.args) == 1):
            return call(name, *map(self.term, node.args))
        raise LemmacheckError(f"SymPy's `{type(node).__name__}` is not translated. Write the claim as text.")

    def _product(self, node: Any) -> Expr:
        negative = False
        top: list[Expr] = []
        bottom: list[Expr] = []
        for factor in sympy.Mul.make_args(node):
            if isinstance(factor, sympy.Rational):
                negative ^= factor.p < 0
                top += [expression(abs(factor.p))] * (abs(factor.p) != 1)
                bottom += [expression(factor.q)] * (factor.q != 1)
            elif isinstance(factor, sympy.Pow):
                below = isinstance(factor.exp, sympy.Rational) and factor.exp.p < 0
                (bottom if below else top).append(
                    self._power(factor.base, -factor.exp if below else factor.exp)
                )
            else:
                top.append(self.term(factor))
        size = call("mul", *top) / call("mul", *bottom) if bottom else call("mul", *top)
        return -size if negative else size

    def _power(self, base: Any, exponent: Any) -> Expr:
        if exponent == sympy.S.Half:
            return call("sqrt", self.term(base))
        return self.term(base) if exponent == 1 else self.term(base) ** self.term(exponent)

    def _variable(self, symbol: Any) -> Variable:
        name = _name(symbol)
        if name not in self.symbols:
            self.symbols[name] = symbol
            self._declare(name, symbol)
        if self.symbols[name] != symbol:
            raise LemmacheckError(f"Two different symbols are both named `{name}`. Rename one.")
        return Variable(name)

    def _declare(self, name: str, symbol: Any) -> None:
        kept = {"integer" if symbol.is_integer else "real": True}
        if symbol.is_integer:
            self.integers.add(name)
        if sign := next((sign for sign in _SIGNS if getattr(symbol, f"is_{sign}")), None):
            kept[sign] = True
            self.signs.append(relation(Variable(name), _SIGNS[sign], 0))
        # Dropping an assumption such as `prime` could refute a true claim.
        if lost := symbol.assumptions0.items() - sympy.Symbol(name, **kept).assumptions0.items():
            listed = ", ".join(f"{key}={value}" for key, value in sorted(lost))
            raise LemmacheckError(f"`{name}` may only be real or integer, with a sign. It also has {listed}.")


def _name(symbol: Any) -> str:
    r"""`\epsilon` and `ε` are `epsilon`, and `x_{1}` is `x_1`."""
    try:
        tokens = tokenize(re.sub(r"[\\{}]", "", symbol.name))
    except Fault:
        tokens = []
    if len(tokens) != 1 or tokens[0].kind != "name":
        raise LemmacheckError(f"The symbol {symbol.name!r} needs a plain name, such as `x_1`.")
    return tokens[0].text
