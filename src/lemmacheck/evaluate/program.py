"""Enclosing a tree at one point, at rising precision."""

from collections.abc import Iterator, Mapping

from flint import arb, ctx

from lemmacheck.evaluate.arguments import Exact
from lemmacheck.kernel.balls import Value, enclose, evaluate
from lemmacheck.kernel.functions import FUNCTIONS, PARAMETERS
from lemmacheck.kernel.tree import Call, Expr, Formula, Number, Relation, Variable

# The precision may rise this far above what was asked for: about 20,000 digits can cancel.
SPARE_BITS = 2**16


class Undefined(Exception):
    """The tree certainly has no real value at the point."""


class Program:
    """A tree as a list of steps, in which a repeated term is computed once."""

    def __init__(self, tree: Expr) -> None:
        self._steps: dict[Expr, str] = {}
        self._seen: dict[int, Expr] = {}
        self._result = self._flatten(tree)
        del self._seen

    def values(self, point: Mapping[str, Exact], bits: int) -> Iterator[Value]:
        """Yield ever narrower enclosures, or an exact fraction, until the spare precision is spent."""
        limit = bits + SPARE_BITS
        while bits <= limit:
            with ctx.workprec(bits):
                value = self._run(point)
            if value is not None:
                yield value
            bits *= 2

    def _flatten(self, tree: Expr) -> Expr:
        if isinstance(tree, Number | Variable):
            return tree
        if id(tree) not in self._seen:
            step = tree
            if isinstance(tree, Call):
                step = Call(tree.function, tuple(map(self._flatten, tree.arguments)))
            self._seen[id(tree)] = Variable(self._steps.setdefault(step, f"#{len(self._steps)}"))
        return self._seen[id(tree)]

    def _run(self, point: Mapping[str, Exact]) -> Value | None:
        known = {name: evaluate(x, {}) if isinstance(x, Expr) else x for name, x in point.items()}
        for step, name in self._steps.items():
            value = known[name] = evaluate(step, known)
            if isinstance(value, arb) and not value.is_finite():
                if isinstance(step, Call) and _outside_domain(step, known):
                    raise Undefined
                return None
        return evaluate(self._result, known)


def _outside_domain(step: Call, known: Mapping[str, Value]) -> bool:
    arguments = {name: evaluate(tree, known) for name, tree in zip(PARAMETERS, step.arguments, strict=False)}
    return _truth(FUNCTIONS[step.function].domain, arguments) is False


def _truth(formula: Formula, point: Mapping[str, Value]) -> bool | None:
    """Decide a domain, which is made of relations, `and` and `or`. None means that the balls overlap."""
    if isinstance(formula, Relation):
        gap = enclose(formula.left - formula.right, point)
        if not (gap > 0 or gap < 0 or gap.is_zero()):
            return None
        sign = ">" if gap > 0 else "<" if gap < 0 else "="
        return sign != "=" if formula.comparison == "!=" else sign in formula.comparison
    answers = {_truth(part, point) for part in formula.parts}
    decisive = formula.kind == "or"
    return decisive if decisive in answers else None if None in answers else not decisive
