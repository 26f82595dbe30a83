"""Hypotheses read as bounds on one variable at a time, such as r <= eps*tau/(12*d)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from lemmacheck.kernel import signs
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import NOUGHT, Term, variable

if TYPE_CHECKING:
    from lemmacheck.kernel.context import Context


class Constraint(NamedTuple):
    """As a hypothesis: the term is defined, and its sign is among those allowed."""

    term: Term
    allowed: Signs


class Bound(NamedTuple):
    value: Term
    strict: bool


class Section(NamedTuple):
    """One variable's bounds, and the hypotheses on it that are not bounds."""

    name: str
    lower: list[Bound]
    upper: list[Bound]
    others: list[Constraint]

    def shadow(self) -> list[Constraint]:
        """What the bounds say about the remaining variables."""
        return [
            Constraint(high.value - low.value, POSITIVE if low.strict or high.strict else NONNEGATIVE)
            for low in self.lower
            for high in self.upper
        ]


def linear_parts(term: Term, name: str) -> tuple[Term, Term] | None:
    """Return (a, b), free of the variable, if the term is a*variable + b."""
    parts = term.coefficients(variable(name).atoms[0])
    if parts.keys() <= {0, 1} and 1 in parts and not any(name in part.variables for part in parts.values()):
        return parts[1], parts.get(0, NOUGHT)
    return None


def section(name: str, hypotheses: Iterable[Constraint], context: Context) -> Section:
    found = Section(name, [], [], [])
    for term, allowed in hypotheses:
        if name not in term.variables:
            continue
        parts = linear_parts(term, name)
        slope = context.sign(parts[0]) if parts else signs.ANY
        if not parts or slope not in (POSITIVE, NEGATIVE) or allowed == signs.NONZERO:
            found.others.append(Constraint(term, allowed))
            continue
        side = signs.of_product(allowed, slope)
        bound = Bound(quotient(-parts[1], parts[0]), not side & ZERO)
        if not side & NEGATIVE:
            found.lower.append(bound)
        if not side & POSITIVE:
            found.upper.append(bound)
    for bounds, inward in ((found.lower, 1), (found.upper, -1)):
        for bound in bounds[:]:
            if any(other is not bound and _implies(other, bound, inward, context) for other in bounds):
                bounds.remove(bound)
    return found


def _implies(bound: Bound, other: Bound, inward: int, context: Context) -> bool:
    needed = POSITIVE if other.strict and not bound.strict else NONNEGATIVE
    return context.knows(Constraint((bound.value - other.value) * inward, needed))


def triangulate(hypotheses: Iterable[Constraint], context: Context) -> list[Section]:
    """Order the variables so that each is bounded in terms of earlier ones alone."""
    remaining = list(hypotheses)
    sections: list[Section] = []

    def unknown(constraints: list[Constraint]) -> list[Constraint]:
        return [constraint for constraint in constraints if not context.knows(constraint)]

    def awkwardness(found: Section) -> tuple[int, ...]:
        coupled = [bound for bound in found.lower + found.upper if bound.value.variables]
        fixed = any(bound in found.upper for bound in found.lower)
        nonlinear = sum(
            len(term.variables) > 1 and allowed != signs.NONZERO for term, allowed in found.others
        )
        return (
            nonlinear,
            not fixed,
            len(unknown(found.shadow())),
            found.name in context.integers,
            len(coupled),
        )

    names = sorted(frozenset().union(*(term.variables for term, _ in remaining)))
    while names:
        coupled = [name for name in names if any({name} < term.variables for term, _ in remaining)]
        last = min((section(name, remaining, context) for name in coupled or names[-1:]), key=awkwardness)
        sections.append(last)
        names.remove(last.name)
        remaining = [constraint for constraint in remaining if last.name not in constraint.term.variables]
        remaining += [context.stripped(constraint) for constraint in unknown(last.shadow())[:16]]
    return sections[::-1]
