"""Comparisons that hold a single root, logarithm, exponential, minimum or maximum, restated without it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.kernel import signs
from lemmacheck.kernel.factoring import factor, quotient
from lemmacheck.kernel.region import Constraint, linear_parts
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import HALF, NOUGHT, Atom, Term, raised, total

if TYPE_CHECKING:
    from lemmacheck.kernel.context import Context

LARGEST_SQUARED = 4
MOST_LOGARITHMS = 4


def simpler(term: Term, context: Context) -> Term | None:
    """A simpler term that is defined, and has the same sign, wherever this one is defined."""
    moving = [atom for atom in term.atoms if atom.variables]
    if len(moving) == 1 and moving[0].function == "log":
        return _without_logarithm(term, moving[0], context)
    if moving and all(atom.function == "log" for atom in moving):
        # The sum of a few logarithms with small whole coefficients, and a constant, is one logarithm.
        sizes = [c for monomial, c in term.items if any(atom.variables for atom, _ in monomial)]
        plain = len(sizes) == len(moving) and all(
            atom.term.items[0][0] in dict(term.items) for atom in moving
        )
        if plain and all(size.q == 1 for size in sizes) and sum(map(abs, sizes)) <= MOST_LOGARITHMS:
            return context.apply("exp", (term,)) - 1
    if moving and all(atom.function == "exp" for atom in moving):
        return _without_exponentials(term, context)
    roots = [
        atom for atom in moving if atom.function == "group" and term.coefficients(atom).keys() == {0, HALF}
    ]
    return _without_root(term, roots[-1], context) if roots and len(term.items) <= LARGEST_SQUARED else None


def _way(term: Term, context: Context) -> int:
    return {POSITIVE: 1, NEGATIVE: -1}.get(context.sign(term), 0)


def _without_logarithm(term: Term, call: Atom, context: Context) -> Term | None:
    parts = term.coefficients(call)
    if parts.keys() - {0} != {1} or not (way := _way(parts[1], context)):
        return None
    return (call.arguments[0] - context.apply("exp", (quotient(-parts.get(0, NOUGHT), parts[1]),))) * way


def _without_exponentials(term: Term, context: Context) -> Term | None:
    sides = [total(part for part in term.summands() if _way(part, context) == way) * way for way in (1, -1)]
    if len(term.items) != 2 or not all(sides):
        return None
    return context.apply("log", (sides[0],)) - context.apply("log", (sides[1],))


def _without_root(term: Term, root: Atom, context: Context) -> Term | None:
    """a*sqrt(u) - b, with a and b positive, has the sign of a^2*u - b^2."""
    rest, scale = term.coefficients(root).values()
    if not (way := _way(scale, context)) or _way(rest, context) != -way:
        return None
    return (scale * scale * raised(root.term, 1) - rest * rest) * way


def consequences(constraint: Constraint, context: Context) -> list[Constraint]:
    """Simpler constraints that follow from this one and say as much, or none if there are none to be had."""
    term, allowed = constraint
    is_bound = any(linear_parts(term, name) for name in term.variables)
    if not is_bound and (plain := simpler(term, context)) is not None:
        return [Constraint(plain, allowed)]
    _, factors = factor(term)
    for base, exponent in factors:
        if exponent > 0 and exponent % 2 == 0 and not allowed & ZERO:
            return [Constraint(base, NONZERO), Constraint(quotient(term, raised(base, exponent)), allowed)]
        if exponent > 0 and exponent != 1 and len(factors) == 1 and allowed == ZERO:
            return [Constraint(base, ZERO)]
    # x <= min(a, b) is x <= a and x <= b.
    for atom in (atom for atom in term.atoms if atom.function in ("min", "max", "abs")):
        parts = term.coefficients(atom)
        if parts.keys() - {0} == {1} and _way(parts[1], context):
            side = signs.of_product(allowed, context.sign(parts[1])) & NONZERO
            if side == (POSITIVE if atom.function == "min" else NEGATIVE):
                options = (
                    atom.arguments if atom.function != "abs" else (atom.arguments[0], -atom.arguments[0])
                )
                return [Constraint(parts[1] * option + parts.get(0, NOUGHT), allowed) for option in options]
    return []
