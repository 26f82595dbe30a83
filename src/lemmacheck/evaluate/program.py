"""Enclosing a tree at one point, at rising precision."""

from collections.abc import Iterator, Mapping

from flint import arb, ctx

from lemmacheck.evaluate.arguments import Exact, as_tree
from lemmacheck.kernel.balls import Value, enclose, evaluate
from lemmacheck.kernel.functions import FUNCTIONS, PARAMETERS
from lemmacheck.kernel.tree import Call, Expr, Formula, Relation, Variable, expression, relation, substitute

# The precision may rise this far above what was asked for: about 20,000 digits can cancel.
SPARE_BITS = 2**16
# What this precision leaves open is likely an exact coincidence, such as Wm1(-1/e), which needs algebra.
SIMPLIFY_BITS = 2**11


class Undefined(Exception):
    """The tree certainly has no real value at the point."""


class Program:
    """A tree as a list of steps, in which a repeated term is computed once."""

    def __init__(self, tree: Expr) -> None:
        self._tree = tree
        names: dict[Expr, str] = {}
        self._result = _flatten(tree, names, {})
        # Each step has its name, its tree, and for a call the names of its arguments.
        self._steps = [(name, step, _argument_names(step)) for step, name in names.items()]

    def values(self, point: Mapping[str, Exact], bits: int) -> Iterator[Value]:
        """Yield enclosures, or an exact fraction, until the spare precision is spent."""
        if (quick := self._in_balls(point, bits)) is not None:
            yield quick
        limit, simplified = bits + SPARE_BITS, False
        while bits <= limit:
            with ctx.workprec(bits):
                value = self._with_fractions(point)
            if value is not None:
                yield value
            if not simplified and bits >= SIMPLIFY_BITS:
                simplified = True
                if (value := self._simplified(point, bits)) is not None:
                    yield value
            bits *= 2

    def _in_balls(self, point: Mapping[str, Exact], bits: int) -> arb | None:
        """This settles nearly every point, several times faster than keeping fractions exact."""
        with ctx.workprec(bits):
            known = {name: enclose(x, {}) if isinstance(x, Expr) else arb(x) for name, x in point.items()}
            if not all(map(arb.is_finite, known.values())):
                return None
            for name, step, arguments in self._steps:
                if isinstance(step, Call):
                    ball = FUNCTIONS[step.function].ball(*map(known.__getitem__, arguments))
                else:
                    ball = enclose(step, known)
                if not ball.is_finite():
                    return None
                known[name] = ball
        return known[self._result]

    def _with_fractions(self, point: Mapping[str, Exact]) -> Value | None:
        known = {name: evaluate(x, {}) if isinstance(x, Expr) else x for name, x in point.items()}
        for name, step, _ in self._steps:
            value = known[name] = evaluate(step, known)
            if isinstance(value, arb) and not value.is_finite():
                if isinstance(step, Call) and _outside_domain(step, known):
                    raise Undefined
                return None
        return known[self._result]

    def _simplified(self, point: Mapping[str, Exact], bits: int) -> arb | None:
        from lemmacheck.kernel import points
        from lemmacheck.kernel.encoding import Rejected

        def settled(tree: Expr) -> Expr:
            """Replace each floor or ceiling of an exact integer by that integer."""
            if not isinstance(tree, Call):
                return tree
            parts = tuple(map(settled, tree.arguments))
            if tree.function in ("floor", "ceil"):
                with ctx.workprec(bits):
                    whole = enclose(parts[0], {}).unique_fmpz()
                if whole is not None and points.truth(relation(parts[0], "=", int(whole)), {}):
                    return expression(int(whole))
            return Call(tree.function, parts)

        try:
            constant = settled(substitute(self._tree, {name: as_tree(x) for name, x in point.items()}))
            if points.truth(relation(constant, "=", 0), {}):
                return arb(0)
            ball = points.value(constant, {}, bits)
        except points.NoValue:
            raise Undefined from None
        except Rejected:
            return None
        return ball if ball.is_finite() else None


def _flatten(tree: Expr, names: dict[Expr, str], seen: dict[int, str]) -> str:
    """Add the tree's steps to `names`, and return the name of its value."""
    if isinstance(tree, Variable):
        return tree.name
    if id(tree) not in seen:
        step = tree
        if isinstance(tree, Call):
            step = Call(
                tree.function, tuple(Variable(_flatten(part, names, seen)) for part in tree.arguments)
            )
        seen[id(tree)] = names.setdefault(step, f"#{len(names)}")
    return seen[id(tree)]


def _argument_names(step: Expr) -> list[str]:
    arguments = step.arguments if isinstance(step, Call) else ()
    return [argument.name for argument in arguments if isinstance(argument, Variable)]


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
