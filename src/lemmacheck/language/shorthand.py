"""Trees that keep definitions and decimals as the author wrote them, and writing those out for the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

from lemmacheck.kernel.tree import Call, Connective, Expr, Formula, Relation, Variable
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

    def formula(self, formula: Formula) -> Formula:
        if isinstance(formula, Relation):
            return Relation(self.expression(formula.left), formula.comparison, self.expression(formula.right))
        return Connective(formula.kind, tuple(map(self.formula, formula.parts)))

    def _write(self, expr: Expr, arguments: Mapping[str, Measured], level: int) -> Measured:
        if isinstance(expr, Variable) and expr.name in arguments:
            _, size, depth = arguments[expr.name]
            self._spend(size, level + depth - 1)
            return arguments[expr.name]
        self._spend(1, level)
        if isinstance(expr, Shorthand):
            values = [self._write(argument, arguments, level + 1) for argument in expr.arguments]
            return self._write(expr.body, dict(zip(expr.parameters, values, strict=True)), level)
        if isinstance(expr, Call) and expr.arguments:
            parts, sizes, depths = zip(
                *[self._write(argument, arguments, level + 1) for argument in expr.arguments], strict=True
            )
            return Call(expr.function, parts), 1 + sum(sizes), 1 + max(depths)
        if isinstance(expr, Variable):
            self.variables[expr.name] = None
        return expr, 1, 1

    def _spend(self, nodes: int, depth: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES or depth > MAX_DEPTH:
            limit = f"{MAX_DEPTH} levels" if depth > MAX_DEPTH else f"{MAX_NODES:,} terms"
            raise Fault(
                f"With its definitions written out, this passes the limit of {limit}. Split it up.",
                self.position,
            )
