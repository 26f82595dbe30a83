"""A set of hypotheses, and the signs that are evident from them.

`sign(term)` holds at every point that meets the hypotheses and at which the term is defined.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce

from flint import ctx, fmpq

from lemmacheck.kernel import isolating, normal, signs, spans
from lemmacheck.kernel.factoring import factor, multiplied, primitive, whole_power
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.lazy import lazy
from lemmacheck.kernel.numeric import constant_signs
from lemmacheck.kernel.region import Bound, Constraint, Section, section, triangulate
from lemmacheck.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs, within
from lemmacheck.kernel.spans import Span
from lemmacheck.kernel.terms import NOUGHT, ONE, Atom, Exponent, Term, Undefined, total, variable
from lemmacheck.kernel.tree import Formula, Relation

SETTLED = (0, NEGATIVE, ZERO, POSITIVE)
HIGHEST_SHIFTED_DEGREE = 12
LARGEST_SHIFTED_TERM = 60
IMPOSSIBLE = Constraint(NOUGHT, 0)


@lru_cache(maxsize=20_000)
def _context(hypotheses: tuple[Constraint, ...], integers: frozenset[str], thorough: bool) -> Context:
    return Context(hypotheses, integers, thorough)


def context_of(constraints: Iterable[Constraint], integers: frozenset[str]) -> Context:
    """Simplify the constraints, short ones first, since those tell the signs that the long ones need."""
    context = _context((), integers, False)
    for constraint in sorted(set(constraints), key=_length):
        context = context._extended(constraint)
    if learnt := context._signs_from_bounds:
        return context_of([*context.hypotheses, *learnt], integers)
    return _context(context.hypotheses, integers, True)


def _length(constraint: Constraint) -> tuple[int, int, bool, int, str]:
    term, allowed = constraint
    calls = sum(bool(atom.variables) and atom.function != "var" for atom in term.all_atoms)
    return len(term.variables), calls, allowed == NONZERO, len(term.text), repr(constraint)


class Context:
    """Made by `context_of`. A thorough context also uses bounds that tie variables to each other."""

    def __init__(self, hypotheses: tuple[Constraint, ...], integers: frozenset[str], thorough: bool) -> None:
        self.hypotheses, self.integers, self.thorough = hypotheses, integers, thorough
        self._known = dict(hypotheses)
        self._signs: dict[Term, Signs] = {}
        self._spans: dict[tuple[Atom, Exponent], Span] = {}
        self._applied: dict[tuple[str, tuple[Term, ...]], Term] = {}
        self._extensions: dict[Constraint, Context] = {}

    @lazy
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(term.variables for term, _ in self.hypotheses))

    @lazy
    def quick(self) -> Context:
        return _context(self.hypotheses, self.integers, False)

    @lazy
    def sections(self) -> dict[str, Section]:
        found = triangulate(self.hypotheses, self.quick) if self.thorough else []
        return {part.name: part for part in found}

    @lazy
    def contradictory(self) -> bool:
        return IMPOSSIBLE in self.hypotheses or any(
            self.span(variable(name)).empty
            or any(not self.sign(gap) & wanted for gap, wanted in found.shadow())
            for name, found in self.sections.items()
        )

    @lazy
    def _signs_from_bounds(self) -> list[Constraint]:
        """A variable above a positive bound is positive. As a hypothesis, that helps to simplify the others."""
        learnt = []
        for name in sorted(self.variables):
            if (possible := self.sign(variable(name))) not in SETTLED:
                found = section(name, self.hypotheses, self)
                for bounds, side in ((found.lower, POSITIVE), (found.upper, NEGATIVE)):
                    for value, strict in bounds:
                        possible &= signs.of_sum(self.sign(value), side if strict else side | ZERO)
                if possible != self.sign(variable(name)):
                    learnt.append(Constraint(variable(name), possible))
        return learnt

    def assuming(self, *constraints: Constraint) -> Context:
        return context_of([*self.hypotheses, *constraints], self.integers) if constraints else self

    def _extended(self, constraint: Constraint) -> Context:
        if constraint not in self._extensions:
            try:
                term = normal.rebuild(constraint.term, self)
                self._extensions[constraint] = self._with(self.stripped(Constraint(term, constraint.allowed)))
            except Undefined:
                self._extensions[constraint] = self._with(IMPOSSIBLE)
        return self._extensions[constraint]

    def _with(self, constraint: Constraint) -> Context:
        term, allowed = constraint
        possible = self.sign(term)
        if not possible & allowed or IMPOSSIBLE in self.hypotheses:
            return _context((IMPOSSIBLE,), self.integers, False)
        if within(possible, allowed):
            return self
        if parts := isolating.consequences(Constraint(term, possible & allowed), self):
            return reduce(Context._extended, parts, self)
        known = {**self._known, term: possible & allowed}
        return _context(tuple(Constraint(*item) for item in known.items()), self.integers, False)

    def stripped(self, constraint: Constraint) -> Constraint:
        """An equivalent constraint, where the term is defined, without denominators or factors of known sign."""
        content, factors = factor(constraint.term)
        direction, kept = _sign_of(content), []
        for base, exponent in factors:
            possible = _sign_of_power(self.sign(base), exponent)
            if possible in SETTLED and (len(factors) > 1 or exponent != 1 or not base.variables):
                direction = signs.of_product(direction, possible)
            elif exponent.denominator > 1:
                kept.append((base, exponent))
            elif exponent > 0 or exponent % 2:
                kept.append((base, 2 - exponent % 2))
        if direction not in (POSITIVE, NEGATIVE):
            return Constraint(NOUGHT, constraint.allowed)
        scale, term = primitive(multiplied(fmpq(1), tuple(kept)))
        allowed = signs.of_product(constraint.allowed, signs.of_product(direction, _sign_of(scale)))
        return self._rounded(term, allowed)

    def _rounded(self, term: Term, allowed: Signs) -> Constraint:
        """For whole n, 2*n > 3 is n >= 2."""
        scale, whole = primitive(term - term.constant)
        if not whole or not self.is_integer(whole) or allowed == NONZERO:
            return Constraint(term, allowed)
        values = spans.of_signs(allowed).plus(Span.point(-term.constant / scale)).integers()
        if values.empty:
            return Constraint(ONE, ZERO)
        edge = values.high if values.low.infinite else values.low
        return Constraint(whole - edge.value, allowed | ZERO)

    def apply(self, function: str, arguments: tuple[Term, ...]) -> Term:
        if (function, arguments) not in self._applied:
            self._applied[function, arguments] = normal.apply(function, arguments, self)
        return self._applied[function, arguments]

    def is_integer(self, term: Term) -> bool:
        def whole(atom: Atom) -> bool:
            if atom.function in ("abs", "min", "max"):
                return all(map(self.is_integer, atom.arguments))
            return atom.function == "floor" or (atom.function == "var" and atom.name in self.integers)

        return all(
            coefficient.q == 1 and all(k > 0 and k.denominator == 1 and whole(atom) for atom, k in monomial)
            for monomial, coefficient in term.items
        )

    def knows(self, constraint: Constraint) -> bool:
        return within(self.sign(constraint.term), constraint.allowed)

    def constraint(self, relation: Relation, values: normal.Values | None = None) -> Constraint:
        difference = normal.convert(relation.left, self, values) - normal.convert(
            relation.right, self, values
        )
        return Constraint(difference, signs.OF_COMPARISON[relation.comparison])

    def holds(self, formula: Formula, values: normal.Values | None = None) -> bool:
        """Whether a formula made of `and` and `or` is evident."""
        if isinstance(formula, Relation):
            return self.knows(self.constraint(formula, values))
        return {"and": all, "or": any}[formula.kind](self.holds(part, values) for part in formula.parts)

    def span(self, term: Term) -> Span:
        with ctx.workprec(spans.BITS):
            return spans.span_of(term, self._power_span)

    def _power_span(self, atom: Atom, exponent: Exponent) -> Span:
        if (atom, exponent) not in self._spans:
            found = self._atom_span(atom) if exponent == 1 else self._power_span(atom, 1).power(exponent)
            self._spans[atom, exponent] = found
        return self._spans[atom, exponent]

    def _atom_span(self, atom: Atom) -> Span:
        if self.thorough and (not atom.variables or atom.function == "var"):
            found = self.quick._power_span(atom, 1)
            own = self.sections.get(atom.name) if atom.variables else None
            for bounds, side in ((own.lower, POSITIVE), (own.upper, NEGATIVE)) if own else ():
                for value, strict in bounds:
                    found = found.meet(self.span(value).plus(spans.of_signs(side | ZERO * (not strict))))
        else:
            arguments = [self._signed_span(part) for part in atom.arguments]
            found = spans.LINE if atom.function == "var" else spans.apply_span(atom.function, arguments)
            for term, allowed in self.hypotheses if atom.variables and atom.function != "group" else ():
                parts = term.coefficients(atom) if term.variables == atom.variables else {}
                if parts.keys() - {0} == {1} and not any(part.variables for part in parts.values()):
                    offset = spans.of_signs(allowed).plus(self.span(-parts.get(0, NOUGHT)))
                    if (slope := self.span(parts[1])).signs in (POSITIVE, NEGATIVE):
                        found = found.meet(offset.times(slope.power(-1)))
        return found.integers() if self.is_integer(atom.term) else found

    def _signed_span(self, term: Term) -> Span:
        return self.span(term).meet(spans.of_signs(self.sign(term)))

    def sign(self, term: Term) -> Signs:
        if (value := term.rational) is not None:
            return _sign_of(value)
        if term not in self._signs:
            scale, unit = primitive(term)
            if scale != 1:
                possible = signs.of_product(_sign_of(scale), self.sign(unit))
            else:
                possible = ANY
                for evidence in self._evidence(term):
                    if (possible := possible & evidence) in SETTLED:
                        break
            self._signs[term] = possible
        return self._signs[term]

    def _evidence(self, term: Term) -> Iterator[Signs]:
        """Sets that each contain the term's sign, the cheapest first."""
        if not term.variables:
            yield ZERO if not factor(term)[0] else constant_signs(term, (128, 1024))
            return
        yield self._known.get(term, ANY)
        if self.thorough:
            yield self.quick.sign(term)
        if atom := term.atom:
            yield self.span(term).signs
            for condition, comparison in FUNCTIONS[atom.function].signs if atom.arguments else ():
                if self.holds(condition, normal.named(atom.arguments)):
                    yield signs.OF_COMPARISON[comparison]
        else:
            yield self._termwise(term)
            content, factors = factor(term)
            if factors != ((term, 1),):
                possible = _sign_of(content)
                for base, exponent in factors:
                    possible = signs.of_product(possible, _sign_of_power(self.sign(base), exponent))
                yield possible
                yield self.span(term).signs
                return
            yield self.span(term).signs
        if (plain := isolating.simpler(term, self)) is not None:
            yield self.sign(plain)
        elif self.thorough:
            yield from self._by_bounds(term)
            yield from self._by_hypotheses(term)

    def _termwise(self, term: Term) -> Signs:
        result = ZERO
        for monomial, coefficient in term.items:
            possible = _sign_of(coefficient)
            for atom, exponent in monomial:
                possible = signs.of_product(possible, _sign_of_power(self.sign(atom.term), exponent))
            if (result := signs.of_sum(result, possible)) == ANY:
                break
        return result

    def _by_hypotheses(self, term: Term) -> Iterator[Signs]:
        """Take away a multiple of a hypothesis, and look at what is left."""
        coefficients = dict(term.items)
        for known, allowed in self.hypotheses:
            if not known.atom:
                shared = [coefficients[m] / c for m, c in known.items if m and m in coefficients]
                for multiple in shared[-2:]:
                    rest = self.quick.sign(term - known * multiple)
                    yield signs.of_sum(signs.of_product(allowed, _sign_of(multiple)), rest)

    def _by_bounds(self, term: Term) -> Iterator[Signs]:
        """Write the last variable through its distances to its bounds, and look at the coefficients."""
        present = {atom.name: atom for atom in term.atoms if atom.function == "var"}
        name = next((name for name in reversed(self.sections) if name in present), None)
        # With one variable the coefficients are constants, which cost little.
        allowance = 3 if len(term.variables) == 1 else 1
        if name is None or len(term.items) > allowance * LARGEST_SHIFTED_TERM:
            return
        parts = term.coefficients(present[name])
        if any(k.denominator > 1 or not 0 <= k <= allowance * HIGHEST_SHIFTED_DEGREE for k in parts):
            return
        _, lower, upper, _ = self.sections[name]
        for low in (*lower[-3:],) or (None,):
            for high in (*upper[-3:],) or (None,):
                if low or high:
                    yield self._by_distances(parts, low, high)

    def _by_distances(self, parts: dict[Exponent, Term], low: Bound | None, high: Bound | None) -> Signs:
        # The variable is (a*low + b*high)/(a + b), with weights a, b >= 0 that are not both 0. Where a bound is
        # missing, it is low + b/a or high - a/b. Clearing the denominator gives a form in a and b.
        degree = int(max(parts))
        top = (low.value if low else -ONE, high.value if high else ONE)
        bottom = (int(bool(low)), int(bool(high)))
        found, inside = [], ZERO
        for j in range(degree + 1):
            coefficient = total(
                part * whole_power(top[0], int(k) - i) * whole_power(top[1], i) * weight
                for k, part in parts.items()
                for i in range(min(j, int(k)) + 1)
                if (rest := degree - int(k)) >= j - i
                and (weight := math.comb(int(k), i) * math.comb(rest, j - i))
                and bottom[0] ** (rest - j + i) * bottom[1] ** (j - i)
            )
            found.append(self.sign(coefficient))
            if (inside := signs.of_sum(inside, found[-1])) == ANY:
                return ANY
        at_ends = [
            possible for bound, possible in ((low, found[0]), (high, found[-1])) if bound and not bound.strict
        ]
        return inside | (at_ends[0] | at_ends[-1] if at_ends else 0)


def _sign_of(value: fmpq) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def _sign_of_power(base: Signs, exponent: Exponent) -> Signs:
    base &= NONZERO if exponent < 0 else ANY
    if exponent.denominator > 1:
        return base & NONNEGATIVE
    return base if exponent % 2 else signs.of_square(base)
