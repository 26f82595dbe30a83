"""The normal form that proofs work in: a sum of rational multiples of products of powers of atoms.

A term is defined where all its atoms are, a negative power has a nonzero base, and a fractional power has a
nonnegative base. Arithmetic may enlarge that set (x/x is 1) and never shrinks it or changes a value on it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq
from quicktions import Fraction

from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.lazy import lazy
from lemmacheck.kernel.tree import Call, Expr, Variable, call, expression

LARGEST_EXPANDED_POWER = 40
LARGEST_NUMBER_BITS = 100_000
LARGEST_EXPONENT_BITS = 4000
MOST_PRODUCTS = 60_000

Exponent: TypeAlias = int | Fraction
HALF = Fraction(1, 2)


class Undefined(Rejected):
    """A term has no value at any point under consideration."""


class Atom(str):
    """A variable, a function of terms, or a "group": a term that is raised to a power without expanding.

    The string spells out the whole structure, so atoms compare and sort alike in every process.
    """

    function: str
    arguments: tuple[Term, ...]
    variables: frozenset[str]
    term: Term

    @staticmethod
    def of(function: str, *arguments: Term, name: str = "") -> Atom:
        inside = ",".join(part.text for part in arguments)
        atom = Atom(repr(name) if function == "var" else f"{function}({inside})")
        atom.function, atom.arguments = function, arguments
        own = [name] if function == "var" else []
        atom.variables = frozenset(own).union(*(part.variables for part in arguments))
        atom.term = arguments[0] if function == "group" else Term({((atom, 1),): fmpq(1)})
        return atom

    @property
    def name(self) -> str:
        (name,) = self.variables
        return name


Monomial = tuple[tuple[Atom, Exponent], ...]


class Term:
    """Immutable. `items` holds (monomial, nonzero coefficient) pairs in sorted order."""

    def __init__(self, coefficients: dict[Monomial, fmpq]) -> None:
        self.items = tuple(sorted(item for item in coefficients.items() if item[1]))

    @lazy
    def text(self) -> str:
        return "+".join(
            "*".join([str(coefficient), *(f"{atom}^{exponent}" for atom, exponent in monomial)])
            for monomial, coefficient in self.items
        )

    @lazy
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms at the top level."""
        return tuple(sorted({atom for monomial, _ in self.items for atom, _ in monomial}))

    @lazy
    def powers(self) -> tuple[tuple[Atom, Exponent], ...]:
        """Every power of an atom at any depth, each after those inside it."""
        inner = [pair for atom in self.atoms for part in atom.arguments for pair in part.powers]
        return tuple(dict.fromkeys(inner + [pair for monomial, _ in self.items for pair in monomial]))

    @lazy
    def all_atoms(self) -> tuple[Atom, ...]:
        return tuple(dict.fromkeys(atom for atom, _ in self.powers))

    @lazy
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(atom.variables for atom in self.atoms))

    @property
    def rational(self) -> fmpq | None:
        """The value, if the term is a plain number."""
        return None if self.items and self.items[-1][0] else self.constant

    @property
    def constant(self) -> fmpq:
        return self.items[0][1] if self.items and not self.items[0][0] else fmpq(0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if the term is nothing more."""
        match self.items:
            case [[[[atom, 1]], coefficient]] if coefficient == 1:
                return atom
        return None

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.text == other.text

    def __bool__(self) -> bool:
        return bool(self.items)

    def __repr__(self) -> str:
        return self.text or "0"

    def __add__(self, other: Term | int | fmpq) -> Term:
        return total([self, other if isinstance(other, Term) else number(other)])

    def __neg__(self) -> Term:
        return self * -1

    def __sub__(self, other: Term | int | fmpq) -> Term:
        return self + -other

    def __mul__(self, other: Term | int | fmpq) -> Term:
        if not isinstance(other, Term):
            return self if other == 1 else Term({monomial: c * other for monomial, c in self.items})
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.items) * len(other.items) > MOST_PRODUCTS:
            raise Rejected("a product is too large to expand")
        return collect((merge(a, b), c * d) for a, c in self.items for b, d in other.items)

    def summands(self) -> Iterator[Term]:
        return (Term({monomial: coefficient}) for monomial, coefficient in self.items)

    def coefficients(self, atom: Atom) -> dict[Exponent, Term]:
        """Sort the top level by powers of one atom."""
        parts: dict[Exponent, dict[Monomial, fmpq]] = {}
        for monomial, coefficient in self.items:
            rest = dict(monomial)
            exponent = rest.pop(atom, 0)
            parts.setdefault(exponent, {})[tuple(rest.items())] = coefficient
        return {exponent: Term(parts[exponent]) for exponent in sorted(parts)}


def number(value: int | Fraction | fmpq) -> Term:
    return Term({(): fmpq(value.numerator, value.denominator)})


def exponent_of(value: fmpq | Exponent) -> Exponent:
    top, bottom = int(value.numerator), int(value.denominator)
    if top.bit_length() + bottom.bit_length() > LARGEST_EXPONENT_BITS:
        raise Rejected("an exponent is too long")
    return top if bottom == 1 else Fraction(top, bottom)


@lru_cache(maxsize=10_000)
def variable(name: str) -> Term:
    return Atom.of("var", name=name).term


NOUGHT, ONE = number(0), number(1)
PI = Atom.of("pi").term


def total(terms: Iterable[Term]) -> Term:
    result: dict[Monomial, fmpq] = {}
    for term in terms:
        for monomial, coefficient in term.items:
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return Term(result)


def product(terms: Iterable[Term]) -> Term:
    return math.prod(terms, start=ONE)


def merge(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    exponents = dict(left)
    for atom, exponent in right:
        combined = exponents.get(atom, 0) + exponent
        exponents[atom] = combined.numerator if combined.denominator == 1 else combined
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


def collect(items: Iterable[tuple[Monomial, fmpq]]) -> Term:
    """Add up monomials, multiplying out the whole part of each group's power."""
    result: dict[Monomial, fmpq] = {}
    expanded = []
    for monomial, coefficient in items:
        for atom, exponent in monomial:
            if atom.function == "group" and (whole := _expandable(atom.term, exponent)):
                rest = collect([(merge(monomial, ((atom, -whole),)), coefficient)])
                value = atom.term.rational
                expanded.append(rest * (product([atom.term] * whole) if value is None else value**whole))
                break
        else:
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return total([Term(result), *expanded]) if expanded else Term(result)


def _expandable(base: Term, exponent: Exponent) -> int:
    whole = math.floor(exponent)
    if (value := base.rational) is not None:
        return whole if abs(whole) * value.height_bits() <= LARGEST_NUMBER_BITS else 0
    return whole if 0 < whole <= LARGEST_EXPANDED_POWER else 0


def raised(base: Term, exponent: Exponent) -> Term:
    """base^exponent, without looking for factors of the base."""
    if not exponent or base == ONE:
        return ONE
    if not base:
        if exponent < 0:
            raise Undefined("division by zero")
        return base
    return collect([(((base.atom or Atom.of("group", base), exponent_of(exponent)),), fmpq(1))])


def to_tree(term: Term) -> Expr:
    """A tree with the same value, laid out as a person would write it."""
    parts = [_summand_tree(*item) for item in sorted(term.items, key=lambda item: item[1] < 0)]
    return _joined("add", parts, 0)


def _joined(function: str, parts: list[Expr], empty: int) -> Expr:
    return Call(function, tuple(parts)) if len(parts) > 1 else parts[0] if parts else expression(empty)


def _summand_tree(monomial: Monomial, coefficient: fmpq) -> Expr:
    above, below = ([expression(int(n))] * (n != 1) for n in (abs(coefficient.p), coefficient.q))
    factors: list[list[Expr]] = [list(above), list(below)]
    exponential = total(atom.arguments[0] * number(k) for atom, k in monomial if atom.function == "exp")
    for atom, exponent in monomial:
        if atom.function == "exp":
            continue
        base: Expr
        if atom.function in ("var", "group"):
            base = Variable(atom.name) if atom.function == "var" else to_tree(atom.term)
        else:
            base = Call(atom.function, tuple(map(to_tree, atom.arguments)))
        size = abs(exponent)
        factors[exponent < 0].append(
            base if size == 1 else call("sqrt", base) if 2 * size == 1 else base**size
        )
    if exponential:
        factors[0].append(call("e") if exponential == ONE else call("exp", to_tree(exponential)))
    value = _joined("mul", factors[0], 1)
    value = value / _joined("mul", factors[1], 1) if factors[1] else value
    return -value if coefficient < 0 else value
