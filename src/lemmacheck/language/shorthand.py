"""Trees that keep definitions and decimals as the author wrote them, and writing those out for the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Connective,
    Expr,
    Formula,
    Probability,
    Relation,
    Variable,
    fresh_name,
    variable_names,
)
from lemmacheck.language.limits import MAX_DEPTH, MAX_NODES
from lemmacheck.language.tokens import Fault


@dataclass(frozen=True, slots=True)
class Shorthand(Expr):
    """Printed as `name(arguments)`, and means `body` with the arguments in place of the parameters."""

    name: str
    body: Expr
    parameters: tuple[str, ...] = ()
    arguments: tuple[Expr, ...] = ()


Measured = tuple[Expr, int, int]  # a tree, its number of nodes and its depth


class Expansion:
    """Writes out the parts of one claim or definition, and stops as soon as they pass the limits."""

    def __init__(self, position: int) -> None:
        self.position = position
        self.nodes = 0
        self.variables: dict[str, None] = {}

    def expression(self, expr: Expr) -> Expr:
        return self._write(expr, {}, 1)[0]

    def formula(self, formula: Formula, arguments: Mapping[str, Measured] = {}, level: int = 1) -> Formula:
        if isinstance(formula, Relation):
            left, right = (self._write(side, arguments, level)[0] for side in (formula.left, formula.right))
            return Relation(left, formula.comparison, right)
        return Connective(formula.kind, tuple(self.formula(part, arguments, level) for part in formula.parts))

    def _write(self, expr: Expr, arguments: Mapping[str, Measured], level: int) -> Measured:
        if isinstance(expr, Variable) and expr.name in arguments:
            _, size, depth = arguments[expr.name]
            self._spend(size, level + depth - 1)
            return arguments[expr.name]
        self._spend(1, level)
        if isinstance(expr, Shorthand):
            values = [self._write(argument, arguments, level + 1) for argument in expr.arguments]
            return self._write(expr.body, dict(zip(expr.parameters, values, strict=True)), level)
        if isinstance(expr, Probability):
            before = self.nodes
            return Probability(self.formula(expr.event, arguments, level + 1)), self.nodes - before, 2
        if isinstance(expr, Call) and expr.arguments:
            written = self._bound(expr, arguments, level + 1) if expr.function in BINDERS else []
            written += [self._write(part, arguments, level + 1) for part in expr.arguments[len(written) :]]
            parts, sizes, depths = zip(*written, strict=True)
            return Call(expr.function, parts), 1 + sum(sizes), 1 + max(depths)
        if isinstance(expr, Variable):
            self.variables[expr.name] = None
        return expr, 1, 1

    def _bound(self, binder: Call, arguments: Mapping[str, Measured], level: int) -> list[Measured]:
        """Write a binder's body and variable, which is renamed if it would capture one in an argument."""
        body, variable = binder.arguments[:2]
        (name,) = variable_names(variable)
        taken = {free for tree, _, _ in arguments.values() for free in variable_names(tree)}
        new = Variable(fresh_name(name, {*taken, *variable_names(body)}) if name in taken else name)
        outer, self.variables = self.variables, {}
        inner = {**arguments, name: (new, 1, 1)} if arguments else {}
        written = self._write(body, inner, level)
        self.variables = outer | {free: None for free in self.variables if free != new.name}
        return [written, (new, 1, 1)]

    def _spend(self, nodes: int, depth: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES or depth > MAX_DEPTH:
            limit = f"{MAX_DEPTH} levels" if depth > MAX_DEPTH else f"{MAX_NODES:,} terms"
            raise Fault(
                f"With its definitions written out, this passes the limit of {limit}. Split it up.",
                self.position,
            )
