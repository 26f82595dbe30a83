"""Proposals for antiderivatives: a small table, substitution and parts. The kernel differentiates each one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero, proper, quotient
from lemmacheck.kernel.goals import NotEvident, require_sign
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.region import Constraint, linear_parts
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, PI, Atom, Term, number, total, variable
from lemmacheck.search.solving import grouped, moving_atoms, roots

DEEPEST_SUBSTITUTION = 2
MOST_STEPS = 150
HALF = fmpq(1, 2)
# Differentiating one of these leaves something simpler.
BY_PARTS = ("erfc", "chi2_cdf", "betainc", "log", "atan", "asin")


class Shape(NamedTuple):
    """A product of powers, exp(exponent), and other calls with their powers."""

    powers: dict[Term, Term]
    exponent: Term
    calls: list[tuple[Atom, int]]


def antiderivative(term: Term, name: str, context: Context) -> Term | None:
    """Raises NotEvident if the form of the answer depends on a sign that the context does not tell."""
    return _Integrator(name, context, 0, iter(range(MOST_STEPS))).of(term)


def shape_of(monomial: Term, name: str) -> Shape | None:
    powers: dict[Term, Term] = {}
    exponent, calls = NOUGHT, []
    for atom, k in monomial.items[0][0]:
        base, power = atom.term, number(k)
        if atom.function == "exp":
            inner = moving_atoms(atom.arguments[0], name)
            slope = atom.arguments[0].coefficients(inner[0]).get(1)
            if len(inner) > 1 or inner[0].function != "log" or slope is None:
                exponent += atom.arguments[0] * power
                continue
            base, power = inner[0].arguments[0], slope * power
        elif atom.function not in ("var", "group"):
            if k.denominator > 1:
                return None
            calls.append((atom, int(k)))
            continue
        powers[base] = powers.get(base, NOUGHT) + power
    return Shape(powers, exponent, calls)


def _natural(term: Term) -> int | None:
    value = term.rational
    return int(value) if value is not None and value.q == 1 and value >= 0 else None


class _Integrator:
    def __init__(self, name: str, context: Context, depth: int, steps: Iterator[int]) -> None:
        self.name, self.context, self.depth, self.steps = name, context, depth, steps
        self.here = variable(name)

    def call(self, function: str, *arguments: Term) -> Term:
        return self.context.apply(function, arguments)

    def slope(self, term: Term) -> Term:
        return derivative(term, self.name, self.context)

    def nonzero(self, term: Term) -> Term:
        require_sign(self.context, term, NONZERO)
        return term

    def of(self, term: Term) -> Term | None:
        term = proper(term)
        found, left = [], []
        for monomial, coefficient in grouped(term, set(moving_atoms(term, self.name))).items():
            if (part := self._monomial(monomial)) is None:
                left.append(monomial * coefficient)
            else:
                found.append(part * coefficient)
        rest = self._substituted(total(left)) if len(left) > 1 else None if left else NOUGHT
        return None if rest is None else total([*found, rest])

    def _monomial(self, monomial: Term) -> Term | None:
        if next(self.steps, None) is None:
            return None
        shape = shape_of(monomial, self.name)
        for method in (self._table, self._fractions, self._waves, self._by_parts) if shape else ():
            assert shape is not None
            if (found := method(monomial, shape)) is not None:
                return found
        return self._substituted(monomial)

    def _table(self, monomial: Term, shape: Shape) -> Term | None:
        if shape.calls:
            return None
        others = {base: power for base, power in shape.powers.items() if base != self.here}
        power = shape.powers.get(self.here, NOUGHT)
        if shape.exponent:
            return None if others else self._exponential(monomial, power, shape.exponent)
        if not others:
            if self.context.sign(power + 1) == ZERO:
                return self.call("log", self.call("abs", self.here))
            return quotient(monomial * self.here, self.nonzero(power + 1))
        sign = 1
        for base, other in list(others.items()):
            # A whole power keeps its base as x - 1, even beside a symbolic power of 1 - x.
            if -base in others and (whole := other.rational) is not None and whole.q == 1:
                others[-base] += others.pop(base)
                sign *= -1 if whole.p % 2 else 1
        if len(others) == 1:
            ((base, other),) = others.items()
            found = self._binomial(power, base, other) or self._quadratic(power, base, other)
            return None if found is None else found * sign
        return None

    def _exponential(self, monomial: Term, power: Term, exponent: Term) -> Term | None:
        """t^power * exp(exponent)."""
        parts = exponent.coefficients(self.here.atoms[0])
        if any(self.name in part.variables for part in parts.values()):
            return None
        top, whole = max(parts), _natural(power)
        if whole is not None and (parts.keys() == {1} or (parts.keys() <= {1, 2} and whole)):
            guess = quotient(monomial, self.nonzero(parts[top]) * number(top)) * self.call(
                "pow", self.here, number(1 - top)
            )
            return self._corrected(guess, monomial)
        if whole == 0 and parts.keys() <= {1, 2}:
            if not self.context.sign(parts[2]) & NEGATIVE:
                return None
            require_sign(self.context, parts[2], NEGATIVE)
            width, centre = self.call("sqrt", -parts[2]), quotient(parts.get(1, NOUGHT), parts[2] * -2)
            height = self.call("exp", -parts[2] * centre * centre) * self.call("sqrt", PI)
            return quotient(height * self.call("erfc", width * (self.here - centre)), width * -2)
        if (
            parts.keys() == {1}
            and self.context.sign(self.here) == POSITIVE
            and self.context.sign(parts[1]) & NEGATIVE
        ):
            order = power + 1
            if self.context.sign(order) & POSITIVE and (order.rational is None or order.rational.q != 2):
                require_sign(self.context, parts[1], NEGATIVE)
                require_sign(self.context, order, POSITIVE)
                mass = self.call("gamma", order) * self.call("pow", -parts[1], -order)
                return mass * self.call("chi2_cdf", exponent * -2, order * 2)
        if parts.keys() == {2} and (value := power.rational) is not None and value.q == 1 and value < -1:
            return self._corrected(monomial * self.here * (1 / (value + 1)), monomial)
        return None

    def _corrected(self, guess: Term, term: Term) -> Term | None:
        rest = self.of(term - self.slope(guess))
        return None if rest is None else guess + rest

    def _binomial(self, power: Term, base: Term, other: Term) -> Term | None:
        """t^power * (b + a*t)^other, as an incomplete beta function."""
        parts = linear_parts(base, self.name)
        if not parts or _natural(power) is not None or self.context.sign(self.here) != POSITIVE:
            return None
        if (
            power.rational is not None
            and other.rational is not None
            and 1 in (power.rational.q, other.rational.q)
        ):
            return None
        (slope, offset), first = parts, power + 1
        if self.context.sign(offset) != POSITIVE or self.context.sign(slope) not in (POSITIVE, NEGATIVE):
            return None
        scale = quotient(self.call("abs", slope), offset)
        point, second = self.here * scale, other + 1
        if self.context.sign(slope) == POSITIVE:
            point, second = quotient(point, point + 1), -other - first
        if not self.context.sign(first) & self.context.sign(second) & POSITIVE:
            return None
        for shape in (first, second):
            require_sign(self.context, shape, POSITIVE)
        beta = quotient(
            self.call("gamma", first) * self.call("gamma", second), self.call("gamma", first + second)
        )
        size = self.call("pow", offset, other) * self.call("pow", scale, -first)
        return beta * size * self.call("betainc", first, second, point)

    def _quadratic(self, power: Term, base: Term, other: Term) -> Term | None:
        """t^power * (c + a*t^2)^other, for an even power and a whole or half-whole other."""
        parts, whole, k = base.coefficients(self.here.atoms[0]), _natural(power), other.rational
        if parts.keys() != {0, 2} or self.name in (parts[0] + parts[2]).variables or k is None or k.q > 2:
            return None
        constant, leading = parts[0], parts[2]
        here = self.call("pow", base, other)
        if whole is None or whole % 2:
            return None
        above, lower = self.call("pow", base, other + 1), self.call("pow", self.here, power - 2)
        if whole and k < 0:
            return self.of(quotient(lower * (above - here * constant), leading))
        if whole:
            simpler = lower * here * constant * (whole - 1)
            return self._reduced(lower * self.here * above, leading * (2 * k + whole + 1), simpler)
        if k > 0:
            simpler = self.call("pow", base, other - 1) * constant * (-2 * k)
            return self._reduced(self.here * here, number(2 * k + 1), simpler)
        if k < -1:
            return self._reduced(
                self.here * above, self.nonzero(constant) * (-2 * k - 2), above * (2 * k + 3)
            )
        signs = self.context.sign(constant), self.context.sign(leading)
        size = self.call("sqrt", self.call("abs", quotient(leading, constant)))
        if k == -1 and signs in ((POSITIVE, POSITIVE), (NEGATIVE, NEGATIVE)):
            return quotient(self.call("atan", self.here * size), constant * size)
        if k == -HALF and signs == (POSITIVE, NEGATIVE):
            return quotient(self.call("asin", self.here * size), self.call("sqrt", -leading))
        if k == -HALF and signs[1] == POSITIVE:
            root = self.call("sqrt", leading)
            return quotient(self.call("log", self.here * root + self.call("sqrt", base)), root)
        return None

    def _reduced(self, known: Term, divisor: Term, simpler: Term) -> Term | None:
        """A reduction formula: the derivative of `known` is divisor*integrand + simpler."""
        rest = self.of(simpler)
        return None if rest is None else quotient(known - rest, divisor)

    def _fractions(self, monomial: Term, shape: Shape) -> Term | None:
        """One step of partial fractions: two denominators that differ by a constant, once scaled."""
        below = [
            base
            for base, power in shape.powers.items()
            if (k := power.rational) is not None and k <= -1 and k.q == 1
        ]
        for first in below:
            for second in below:
                if (parts := linear_parts(first, self.name)) and first != second:
                    gap = rebuild(second, self.context, {self.here.atoms[0]: quotient(-parts[1], parts[0])})
                    cofactor = quotient(second - gap, first)
                    if first not in (atom.term for atom in cofactor.atoms if atom.function == "group"):
                        split = self._times(monomial, second) - self._times(monomial, first) * cofactor
                        return self.of(split * self.call("pow", self.nonzero(gap), -ONE))
        return None

    def _times(self, monomial: Term, base: Term) -> Term:
        return (
            quotient(monomial, self.call("pow", base, -ONE))
            if base.atom
            else monomial * Term({((Atom.of("group", base), 1),): fmpq(1)})
        )

    def _waves(self, monomial: Term, shape: Shape) -> Term | None:
        """A polynomial times exp, sin and cos of linear terms."""
        if not shape.calls or any(atom.function not in ("sin", "cos") or k < 0 for atom, k in shape.calls):
            return None
        waves = [atom for atom, k in shape.calls for _ in range(k)]
        rest = quotient(monomial, math.prod((atom.term for atom in waves[:2]), start=ONE))
        if len(waves) > 1:
            first, second = sorted(waves[:2], key=lambda atom: atom.function, reverse=True)
            a, b = first.arguments[0], second.arguments[0]
            function = "cos" if first.function == second.function else "sin"
            sign = -1 if second.function == "sin" else 1
            return self.of(rest * (self.call(function, a - b) + self.call(function, a + b) * sign) * HALF)
        rate, speed = self.slope(shape.exponent), self.slope(waves[0].arguments[0])
        if self.name in (rate.variables | speed.variables) or shape.powers.keys() - {self.here}:
            return None
        if _natural(shape.powers.get(self.here, NOUGHT)) is None:
            return None
        guess = rest * (waves[0].term * rate - self.slope(waves[0].term))
        return self._corrected(quotient(guess, self.nonzero(rate * rate + speed * speed)), monomial)

    def _by_parts(self, monomial: Term, shape: Shape) -> Term | None:
        if len(shape.calls) != 1:
            return None
        ((atom, k),) = shape.calls
        if k < 0 or atom.function not in BY_PARTS:
            return None
        part = self.call("pow", atom.term, number(k))
        other = self.of(quotient(monomial, part))
        if other is None or atom in other.atoms:
            return None
        return self._corrected(other * part, monomial)

    def _substituted(self, term: Term) -> Term | None:
        if self.depth >= DEEPEST_SUBSTITUTION:
            return None
        name = f"{self.name}'"
        new, doubt = variable(name), None
        for inner in dict.fromkeys(self._inner_terms(term)):
            context = self.context.assuming(Constraint(new, self.context.sign(inner)))
            try:
                for changed in self._in_terms_of(term, inner, new, context):
                    found = _Integrator(name, context, self.depth + 1, self.steps).of(changed)
                    if found is not None:
                        found = rebuild(found, self.context, {new.atoms[0]: inner})
                        if is_zero(self.slope(found) - term):
                            return found
            except NotEvident as error:
                if name not in error.needed.term.variables:
                    doubt = doubt or error
            except Rejected:
                continue
        if doubt:
            raise doubt
        return None

    def _in_terms_of(self, term: Term, inner: Term, new: Term, context: Context) -> Iterator[Term]:
        scaled = quotient(term, self.slope(inner))
        if inner.atom and self.name not in (direct := rebuild(scaled, context, {inner.atom: new})).variables:
            yield direct
            return
        for root in roots(inner - new, self.name, context)[:2]:
            with suppress(Rejected):
                yield rebuild(scaled, context, {self.here.atoms[0]: root})

    def _inner_terms(self, term: Term) -> Iterator[Term]:
        for atom, k in reversed(term.powers):
            if self.name not in atom.variables:
                continue
            if atom.function == "var":
                if k.denominator > 1:
                    yield self.call("pow", self.here, number(fmpq(1, k.denominator)))
            elif atom.function == "exp":
                inner = atom.arguments[0]
                moving = next(iter(grouped(inner, set(moving_atoms(inner, self.name)))))
                parts = total(a.arguments[0] * number(n) for a, n in term.powers if a.function == "exp")
                square = parts.coefficients(self.here.atoms[0])
                if square.keys() >= {1, 2}:
                    yield self.here + quotient(square[1], square[2] * 2)
                if moving != self.here:
                    yield moving
                yield atom.term
            else:
                square = atom.arguments[0].coefficients(self.here.atoms[0])
                if square.keys() == {0, 1, 2}:
                    yield self.here + quotient(square[1], square[2] * 2)
                yield from (part for part in (atom.arguments[0], atom.term) if part != self.here)
                if atom.function == "group" and k.denominator == 2:
                    yield self.call("sqrt", atom.term)
