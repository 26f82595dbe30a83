"""What the kernel knows about one function, as data that tests can compare with mpmath."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from flint import arb

from lemmacheck.kernel.tree import FALSE, TRUE, Expr, Formula, Operand, Relation, Variable, call, relation

# Records speak of their arguments as x, y and z. A fact may also hold for every value of a.
x, y, z, a = map(Variable, "xyza")
PARAMETERS = ("x", "y", "z")
HALF = Fraction(1, 2)
NAN = arb.nan()

pi, e = call("pi"), call("e")
exp, log, sqrt, floor = (partial(call, name) for name in ("exp", "log", "sqrt", "floor"))


def equal(left: Operand, right: Operand) -> Relation:
    return relation(left, "=", right)


def unequal(left: Operand, right: Operand) -> Relation:
    return relation(left, "!=", right)


def whole(value: Expr) -> Relation:
    return equal(floor(value), value)


@dataclass(frozen=True)
class Fact:
    """Wherever the function is defined and `condition` holds, `relation` is defined and true."""

    name: str
    condition: Formula
    relation: Relation
    reason: str


@dataclass(frozen=True)
class Function:
    """One function's record. Every field but the first three may be left out, which only weakens proofs.

    ball: encloses the value over its arguments' balls, and is NaN unless they lie inside the domain.
    domain: exactly where the function has a real value.
    rewrites: (condition, equal expression) pairs; the normal form applies the first whose condition is evident.
    smooth: an open set on which the function is analytic in each argument that has a derivative.
    derivatives: one for each argument, or None.
    continuous: whether it is continuous on its whole domain, in each argument that has a derivative.
        On the domain's edge it must be Hölder continuous, which limits rely on.
    trend: for a function of one argument, 1 or -1 if it is strictly monotone on a domain that is an interval.
    extent: its least and greatest values or limits, with None for no bound. With `trend`, `ends` gives
        the same for its domain.
    signs: (condition, the function compared with 0) pairs.
    reflection: the same value, written with the function at -x.
    increment: its value at x + 1 less its value at x, for x > 0.
    inverse: with `trend`, the argument at which it takes the value x.
    at_infinity: an expression that differs from the function by O(x^-8) as x grows.
    """

    name: str
    arity: int | None
    ball: Callable[..., arb]
    domain: Formula = TRUE
    rewrites: Sequence[tuple[Formula, Operand]] = ()
    smooth: Formula = FALSE
    derivatives: Sequence[Operand | None] = ()
    continuous: bool = True
    trend: int = 0
    ends: tuple[Operand | None, Operand | None] = (None, None)
    extent: tuple[Operand | None, Operand | None] = (None, None)
    signs: Sequence[tuple[Formula, str]] = ()
    reflection: Expr | None = None
    increment: Expr | None = None
    inverse: Expr | None = None
    at_infinity: Expr | None = None
    facts: Sequence[Fact] = ()
