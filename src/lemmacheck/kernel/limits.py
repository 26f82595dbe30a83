"""The behaviour of a term as one variable approaches an end of its range, the others staying fixed.

The term must be smooth in that variable all the way to the end, which the rules that come here prove.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from flint import fmpq
from quicktions import Fraction

from lemmacheck.kernel.calculus import derivative, require_covered
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import whole_power
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.functions.distributions import SCALED_ERFC
from lemmacheck.kernel.goals import require, require_sign
from lemmacheck.kernel.normal import convert, named, rebuild
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.series import SLACK, Series, TooShort, summed
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE
from lemmacheck.kernel.terms import NOUGHT, ONE, Atom, Exponent, Monomial, Term, exponent_of, number, variable
from lemmacheck.kernel.tree import Expr

LENGTHS = (2, 4, 7)
DEEPEST_LOGARITHM = 3
# The records' forms at infinity are right up to this power of 1/x.
ASYMPTOTIC_ORDER = 8
INFINITY = Series({-1: ONE})

Builder = Callable[[Term, Context], Term]


class Exponential(Rejected):
    """A summand outgrows every power, or may do so."""

    def __init__(self, exponential: Term) -> None:
        super().__init__("a term grows too fast for a series")
        self.exponential = exponential


class Behaviour(NamedTuple):
    """If `finite`, the value is the limit. Otherwise the term has its sign near the end, unless it is 0.

    The term then also grows without bound, unless only its sign was asked for, as `at_end` may do.
    """

    value: Term
    finite: bool


def at_end(term: Term, name: str, end: Term | None, inward: int, context: Context) -> Behaviour:
    """Approach `end`, or infinity if it is None, from above (`inward` is 1) or from below (-1)."""
    if any(part.startswith("#") for part in term.variables | context.variables | (end or ONE).variables):
        raise Rejected("a variable has a reserved name")
    path = Series({-1: -ONE * inward} if end is None else {0: end, 1: ONE * inward})
    scaled = False
    for _ in range(4):
        try:
            found = _behaviour(term, {name: path}, context, 0, need_sign=scaled)
            return Behaviour(found.value, found.finite and not scaled)
        except Exponential as error:
            if not set(error.exponential.atoms) <= set(term.atoms):
                break
            term, scaled = term * whole_power(error.exponential, -1), True
    raise Rejected("a limit is out of reach")


def _behaviour(
    term: Term, paths: Mapping[str, Series], context: Context, depth: int, need_sign: bool
) -> Behaviour:
    for length in LENGTHS:
        try:
            expansion = Expansion(paths, context, length, depth)
            series = expansion.of(term)
            if not need_sign and series.order >= 0:
                return expansion.of_coefficient(series.terms.get(0, NOUGHT), need_sign=False)
            return Behaviour(expansion.of_coefficient(series.leading[1], need_sign=True).value, False)
        except TooShort:
            continue
    raise Rejected("a limit is out of reach")


class Expansion:
    """Expands terms along paths. `logarithm` stands for log(1/t)."""

    def __init__(self, paths: Mapping[str, Series], context: Context, length: int, depth: int) -> None:
        if depth > DEEPEST_LOGARITHM:
            raise Rejected("a limit is nested too deeply")
        self.paths, self.length, self.depth = paths, length, depth
        self.name = f"#log{depth}"
        self.logarithm = variable(self.name)
        self.context = context.assuming(Constraint(self.logarithm, POSITIVE))
        self._powers: dict[tuple[Atom, Exponent], Series] = {}

    def of_coefficient(self, coefficient: Term, *, need_sign: bool) -> Behaviour:
        if self.name not in coefficient.variables:
            return Behaviour(coefficient, True)
        return _behaviour(coefficient, {self.name: INFINITY}, self.context, self.depth + 1, need_sign)

    def _require(self, coefficient: Term, allowed: int) -> None:
        require_sign(self.context, self.of_coefficient(coefficient, need_sign=True).value, allowed)

    def _moves(self, term: Term | Atom) -> bool:
        return not term.variables.isdisjoint(self.paths)

    def of(self, term: Term) -> Series:
        return summed(self._monomial(monomial, coefficient) for monomial, coefficient in term.items)

    def _monomial(self, monomial: Monomial, coefficient: fmpq) -> Series:
        result = Series(
            {0: Term({tuple(pair for pair in monomial if not self._moves(pair[0])): coefficient})}
        )
        # Exponentials are merged before expanding, since exp(x^2)*erfc(x) has a series and its factors do not.
        exponent = NOUGHT
        for atom, k in (pair for pair in monomial if self._moves(pair[0])):
            if atom.function == "exp":
                exponent += atom.arguments[0] * number(k)
                continue
            if atom.function == "erfc" and self._direction(inner := self.of(atom.arguments[0])) > 0:
                exponent -= atom.arguments[0] * atom.arguments[0] * number(k)
                result *= self._power(self._asymptotic(SCALED_ERFC, inner), k)
                continue
            if (atom, k) not in self._powers:
                self._powers[atom, k] = self._power(self._atom(atom), k)
            result *= self._powers[atom, k]
        if not exponent:
            return result
        if (growth := self._exponential(self.of(exponent), result.order)) is None:
            raise Exponential(Term({tuple(p for p in monomial if p[0].function == "exp"): fmpq(1)}))
        return result * growth

    def _exponential(self, exponent: Series, cofactor_order: Exponent | float) -> Series | None:
        if direction := self._direction(exponent):
            return Series({}) if direction < 0 else None
        constant, rest = exponent.split()
        # exp(rate*log(1/t)) is t^-rate, and what is left of the constant grows more slowly than log(1/t).
        rate = self.of_coefficient(constant * whole_power(self.logarithm, -1), need_sign=False)
        if rate.finite and rate.value.rational is not None:
            scale = self.context.apply("exp", (constant - rate.value * self.logarithm,))
            taylor = [number(Fraction(1, math.factorial(k))) for k in range(self.length)]
            return Series({-exponent_of(rate.value.rational): scale}) * rest.composed(taylor)
        order = 0 if isinstance(cofactor_order, float) else cofactor_order
        excess = rate.value - number(order) if rate.finite else rate.value
        if not self.context.sign(excess) & NEGATIVE:
            return None
        require_sign(self.context, excess, NEGATIVE)
        return Series({}, -order)

    def _direction(self, series: Series) -> int:
        """1 or -1 if the series grows like a power of 1/t, and 0 if it has no negative power."""
        if series.order >= 0:
            return 0
        value = self.of_coefficient(series.leading[1], need_sign=True).value
        if self.context.sign(value) == POSITIVE:
            return 1
        require_sign(self.context, value, NEGATIVE if self.context.sign(value) & NEGATIVE else POSITIVE)
        return -1

    def _relative(self, series: Series, allowed: int) -> tuple[Exponent, Term, Series]:
        """Write the series as c*t^k*(1 + r)."""
        power, coefficient = series.leading
        self._require(coefficient, allowed)
        inverse = Series({-power: whole_power(coefficient, -1)})
        return power, coefficient, Series(dict(list(series.terms.items())[1:]), series.known) * inverse

    def _power(self, series: Series, exponent: Exponent) -> Series:
        if exponent.denominator == 1 and 0 < exponent <= 4 * LENGTHS[-1]:
            return math.prod([series] * (int(exponent) - 1), start=series)
        if exponent > 0 and not series.terms:
            return Series({}, series.known * exponent)
        power, coefficient, rest = self._relative(series, NONZERO if exponent.denominator == 1 else POSITIVE)
        binomials = [Fraction(1)]
        for k in range(1, self.length):
            binomials.append(binomials[-1] * (exponent - k + 1) / k)
        scale = self.context.apply("pow", (coefficient, number(exponent)))
        return Series({power * exponent: scale}) * rest.composed([number(value) for value in binomials])

    def _atom(self, atom: Atom) -> Series:
        if atom.function == "var":
            return self.paths[atom.name]
        arguments = [self.of(argument) for argument in atom.arguments]
        if atom.function == "group":
            return arguments[0]
        if atom.function == "log":
            power, coefficient, rest = self._relative(arguments[0], POSITIVE)
            constant = self.context.apply("log", (coefficient,)) - self.logarithm * number(power)
            return rest.composed(
                [constant, *(number(Fraction(-((-1) ** k), k)) for k in range(1, self.length))]
            )
        if len(arguments) == 1 and (singular := self._singular(atom.function, arguments[0])):
            return singular
        return self._regular(atom, [argument.split() for argument in arguments])

    def _singular(self, function: str, argument: Series) -> Series | None:
        """Expand a function at infinity, or at a pole at 0."""
        record = FUNCTIONS[function]
        if function in ("sin", "cos") and (argument.order < 0 or self.name in argument.split()[0].variables):
            return Series({}, -SLACK)
        direction = self._direction(argument)
        if direction < 0 and record.reflection:
            return self._inner(
                lambda x, context: context.apply(function, (-x,)), argument * Series({0: -ONE})
            )
        if direction > 0 and record.at_infinity:
            return self._asymptotic(record.at_infinity, argument)
        if not direction and record.increment and not argument.split()[0]:
            step = record.increment
            return self._inner(
                lambda x, context: Atom.of(function, x + 1).term - convert(step, context, {"x": x}), argument
            )
        return None

    def _inner(self, build: Builder, argument: Series) -> Series:
        """Expand a function of one positive argument."""
        x = variable("#x")
        term = build(x, self.context.assuming(Constraint(x, POSITIVE)))
        return type(self)({"#x": argument}, self.context, self.length, self.depth).of(term)

    def _asymptotic(self, form: Expr, argument: Series) -> Series:
        error = Series({}, -argument.leading[0] * (ASYMPTOTIC_ORDER - SLACK))
        return summed([self._inner(lambda x, context: convert(form, context, {"x": x}), argument), error])

    def _regular(self, atom: Atom, parts: list[tuple[Term, Series]]) -> Series:
        """Expand a function at a point of its domain."""
        record, centres = FUNCTIONS[atom.function], tuple(centre for centre, _ in parts)
        if not record.continuous or any(self.name in centre.variables for centre in centres):
            raise Rejected("a limit is out of reach")
        require_covered(atom, self.paths)
        require(self.context, record.domain, named(centres))
        value = self.context.apply(atom.function, centres)
        if len(parts) > 1 or not self.context.holds(record.smooth, named(centres)):
            return Series({0: value}, 0)
        x = variable("#x")
        function, taylor = Atom.of(atom.function, x).term, [value]
        for k in range(1, self.length):
            function = derivative(function, "#x", self.context) * fmpq(1, k)
            taylor.append(rebuild(function, self.context, {x.atoms[0]: centres[0]}))
        return parts[0][1].composed(taylor)
