"""Factors, quotients and common denominators of terms. FLINT does the polynomial algebra."""

import math
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx
from quicktions import Fraction

from lemmacheck.kernel.terms import (
    NOUGHT,
    ONE,
    Exponent,
    Monomial,
    Term,
    Undefined,
    collect,
    exponent_of,
    merge,
    number,
    product,
    raised,
    total,
)

HIGHEST_DEGREE = 64
MOST_SUMMANDS = 400

Factors = tuple[tuple[Term, Exponent], ...]


def primitive(term: Term) -> tuple[fmpq, Term]:
    """Split off the number that leaves coprime whole coefficients, the last of them positive."""
    content = fmpq(0)
    for _, coefficient in term.items:
        content = content.gcd(coefficient)
    if term and term.items[-1][1] < 0:
        content = -content
    return content, term if content in (0, 1) else term * (1 / content)


@lru_cache(maxsize=100_000)
def factor(term: Term) -> tuple[fmpq, Factors]:
    """Write the term as a number times powers of bases that are free of denominators.

    The two forms agree wherever the term is defined. The number is 0 if the term cancels entirely.
    """
    exponents: dict[Term, Exponent] = {}
    while common := _common_monomial(term):
        for atom, exponent in common:
            exponents[atom.term] = exponents.get(atom.term, 0) + exponent
        inverse = tuple((atom, -exponent) for atom, exponent in common)
        term = collect((merge(monomial, inverse), coefficient) for monomial, coefficient in term.items)
    if not term:
        return fmpq(0), ()
    content, bases = _irreducible(term)
    for base, exponent in bases:
        exponents[base] = exponents.get(base, 0) + exponent
    ordered = sorted(exponents, key=lambda base: base.text)
    return content, tuple((base, exponent_of(exponents[base])) for base in ordered if exponents[base])


def _common_monomial(term: Term) -> Monomial:
    rows = [dict(monomial) for monomial, _ in term.items]
    least = ((atom, min(row.get(atom, 0) for row in rows)) for atom in term.atoms)
    return tuple(pair for pair in least if pair[1])


def _irreducible(term: Term) -> tuple[fmpq, Factors]:
    if term.rational is not None:
        return term.rational, ()
    rows = [dict(monomial) for monomial, _ in term.items]
    # A fractional power of an atom is a whole power of its root.
    roots = [math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in term.atoms]
    degrees = [tuple(int(row.get(a, 0) * n) for a, n in zip(term.atoms, roots, strict=True)) for row in rows]
    if len(rows) > MOST_SUMMANDS or max(map(max, degrees)) > HIGHEST_DEGREE or max(map(sum, degrees)) == 1:
        content, base = primitive(term)
        return content, ((base, 1),)
    ring = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")
    content, polynomials = ring.from_dict(
        dict(zip(degrees, (c for _, c in term.items), strict=True))
    ).factor()

    def monomial(powers: tuple[int, ...]) -> Monomial:
        triples = zip(term.atoms, powers, roots, strict=True)
        return tuple(
            (atom, int(k) if n == 1 else exponent_of(Fraction(int(k), n))) for atom, k, n in triples if k
        )

    bases = []
    for polynomial, multiplicity in polynomials:
        scale, base = primitive(Term({monomial(powers): c for powers, c in polynomial.terms()}))
        content *= scale**multiplicity
        bases.append((base, int(multiplicity)))
    return content, tuple(bases)


def multiplied(content: fmpq, factors: Factors) -> Term:
    return product(raised(base, exponent) for base, exponent in factors) * content


def is_zero(term: Term) -> bool:
    """True if the term vanishes once its fractions share a denominator."""
    return not term or (any(atom.function == "group" for atom in term.atoms) and not factor(term)[0])


def whole_power(term: Term, exponent: int) -> Term:
    if exponent in (0, 1):
        return term if exponent else ONE
    content, factors = factor(term)
    if not content and exponent < 0:
        raise Undefined("division by zero")
    sign = -1 if content < 0 and exponent % 2 else 1
    powers = tuple((base, multiplicity * exponent) for base, multiplicity in factors)
    return multiplied(fmpq(sign), ((number(abs(content)), exponent), *powers))


def quotient(top: Term, bottom: Term) -> Term:
    """top/bottom, with common factors cancelled."""
    if bottom.rational or len(bottom.items) == 1:
        return top * whole_power(bottom, -1)
    (above, top_factors), (below, bottom_factors) = factor(top), factor(bottom)
    if not below:
        raise Undefined("division by zero")
    if not any(base in dict(top_factors) for base, _ in bottom_factors):
        return top * whole_power(bottom, -1)
    exponents = dict(top_factors)
    for base, exponent in bottom_factors:
        exponents[base] = exponents.get(base, 0) - exponent
    return multiplied(above / below, tuple(exponents.items()))


@lru_cache(maxsize=100_000)
def proper(term: Term) -> Term:
    """Divide numerators by their denominators, so that d/(d + 2) and 1 - 2/(d + 2) become one term."""
    if is_zero(term):
        return NOUGHT
    for group in term.atoms:
        divisor = group.term
        if group.function != "group" or len(divisor.items) < 2 or _has_roots_or_fractions(divisor):
            continue
        # Each round replaces a monomial by ones that are smaller in the lexicographic order.
        lead, scale = max(divisor.items, key=lambda item: item[0][::-1])
        inverse = collect([(tuple((atom, -exponent) for atom, exponent in lead), 1 / scale)])
        for _ in range(HIGHEST_DEGREE):
            rows = ((dict(item[0]), item) for item in term.items)
            part = Term(
                dict(
                    item
                    for row, item in rows
                    if row.get(group, 0) <= -1 and all(row.get(atom, 0) >= k for atom, k in lead)
                )
            )
            if not part:
                break
            multiple = part * inverse
            cancelled = collect((merge(m, ((group, 1),)), c) for m, c in multiple.items)
            term = total([term, -multiple * divisor, cancelled])
    return term


def _has_roots_or_fractions(term: Term) -> bool:
    return any(k < 0 or atom.function == "group" for monomial, _ in term.items for atom, k in monomial)
