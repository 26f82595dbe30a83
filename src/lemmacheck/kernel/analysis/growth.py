"""Limits and leading terms as one variable grows, for terms that mix powers, logarithms and exponentials.

The series are those of `kernel.limits`. What is added here is to take a dominant exponential out of a sum
before expanding it, and the functions whose expansions are not power series. Every term must be defined for
all large values of the variable that are of interest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from flint import fmpq

from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero, quotient
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.goals import NotEvident
from lemmacheck.kernel.limits import INFINITY, LENGTHS, Behaviour, Expansion, Exponential
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.series import SLACK, Series, TooShort, summed
from lemmacheck.kernel.signs import NEGATIVE, POSITIVE
from lemmacheck.kernel.terms import (
    NOUGHT,
    ONE,
    Atom,
    Exponent,
    Monomial,
    Term,
    exponent_of,
    number,
    total,
    variable,
)

HALF = fmpq(1, 2)
BOUNDED = Series({}, -SLACK)
BRANCH_POINT = (-1, 1, fmpq(-1, 3), fmpq(11, 72), fmpq(-43, 540))
STEEP = frozenset({"exp", "erfc", "betainc", "chi2_cdf"})
# (a, s) stands for exp(a) times the series s.
Scaled = tuple[Term, Series]
Result = TypeVar("Result")


class Leading(NamedTuple):
    """term/exp(exponent) tends to the coefficient, which may vanish for some values of the other variables."""

    coefficient: Term
    exponent: Term


def large(context: Context, name: str) -> Context:
    """From 16 on, log(log(x)) is evidently positive."""
    return context.assuming(Constraint(variable(name) - 16, POSITIVE))


def leading(term: Term, name: str, context: Context, depth: int = 0) -> Leading:
    if name not in term.variables or is_zero(term):
        return Leading(NOUGHT if is_zero(term) else term, NOUGHT)
    for length in LENGTHS:
        expansion = _Growth({name: INFINITY}, large(context, name), length, depth)
        with suppress(TooShort):
            exponent, series = expansion.scaled(term)
            power, coefficient = series.leading
            inner = leading(coefficient, expansion.name, expansion.context, depth + 1)
            logarithm = Atom.of("log", variable(name)).term
            slow = rebuild(inner.exponent, large(context, name), {expansion.logarithm.atoms[0]: logarithm})
            return Leading(inner.coefficient, exponent - logarithm * number(power) + slow)
    raise Rejected("a limit is out of reach")


def limit(term: Term, name: str, context: Context, depth: int = 0) -> Behaviour:
    """The limit if it is finite. Otherwise the term is the value, plus o(1), times something that tends to oo."""
    if name not in term.variables:
        return Behaviour(term, True)
    with suppress(Exponential, NotEvident):
        for length in LENGTHS:
            expansion = _Growth({name: INFINITY}, large(context, name), length, depth)
            with suppress(TooShort):
                series = expansion.of(term)
                if series.order >= 0:
                    return expansion.of_coefficient(series.terms.get(0, NOUGHT), need_sign=False)
                return Behaviour(expansion.of_coefficient(series.leading[1], need_sign=True).value, False)
    coefficient, exponent = leading(term, name, context, depth)
    trend, finite = limit(exponent, name, context, depth)
    if finite:
        return Behaviour(coefficient * context.apply("exp", (trend,)), True)
    return Behaviour(coefficient, False) if direction(trend, context) > 0 else Behaviour(NOUGHT, True)


def direction(term: Term, context: Context) -> int:
    """1 or -1, if that is evidently the term's sign."""
    possible = context.sign(term)
    if possible in (POSITIVE, NEGATIVE):
        return 1 if possible == POSITIVE else -1
    raise NotEvident(Constraint(term, POSITIVE if possible & POSITIVE else NEGATIVE))


def regauged(find: Callable[[Term, str, Context], Result], term: Term, name: str, context: Context) -> Result:
    """Try the term as it is, and then with the variable replaced by increasing maps that tend to oo."""
    errors = []
    for gauge in _gauges(term, name, large(context, name)):
        try:
            return find(rebuild(term, large(context, name), {variable(name).atoms[0]: gauge}), name, context)
        except NotEvident:
            raise
        except Rejected as error:
            errors.append(error)
    raise errors[0]


def _gauges(term: Term, name: str, context: Context) -> Iterator[Term]:
    """The variable itself; what turns an exponential in the term into the variable; and its exponential."""
    here = variable(name)
    yield here
    logarithm = context.apply("log", (here,))
    for atom in term.all_atoms:
        if atom.function == "exp" and len(atom.arguments[0].items) == 1:
            moving = tuple(pair for pair in atom.arguments[0].items[0][0] if name in pair[0].variables)
            rate = quotient(atom.arguments[0], Term({moving: fmpq(1)}))
            if len(moving) == 1 and context.sign(rate) in (POSITIVE, NEGATIVE):
                ((base, power),) = moving
                target = quotient(logarithm, rate * direction(rate, context))
                if base.term == here and power > 0:
                    yield context.apply("pow", (target, number(1 / number(power).constant)))
                elif base.term == logarithm and power == 1:
                    yield context.apply("exp", (target,))
    yield context.apply("exp", (here,))


class _Growth(Expansion):
    def __init__(self, paths: Mapping[str, Series], context: Context, length: int, depth: int) -> None:
        super().__init__(paths, context, length, depth)
        self._factored: dict[Atom, Scaled | None] = {}

    def of_coefficient(self, coefficient: Term, *, need_sign: bool) -> Behaviour:
        if need_sign:
            return Behaviour(leading(coefficient, self.name, self.context, self.depth + 1).coefficient, False)
        return limit(coefficient, self.name, self.context, self.depth + 1)

    def scaled(self, term: Term) -> Scaled:
        """Divide by each summand's exponential in turn, until what is left has a series with a leading term."""
        failure: Rejected = Exponential(ONE)
        for exponent in dict.fromkeys([NOUGHT, *(self._exponent(monomial) for monomial, _ in term.items)]):
            try:
                if (series := self.of(term * self.context.apply("exp", (-exponent,)))).terms:
                    return exponent, series
                raise TooShort("a series has no leading term")
            except (Exponential, NotEvident, TooShort) as error:
                if not isinstance(error, Exponential) and not isinstance(failure, NotEvident):
                    failure = error
        raise failure

    def _exponent(self, monomial: Monomial) -> Term:
        parts = []
        for atom, k in monomial:
            if atom.function == "exp" and self._moves(atom):
                parts.append(atom.arguments[0] * number(k))
            elif atom.function == "erfc" and self._direction(self.of(atom.arguments[0])) > 0:
                parts.append(-atom.arguments[0] * atom.arguments[0] * number(k))
            elif found := self._factor(atom):
                parts.append(found[0] * number(k))
        return total(parts)

    def _factor(self, atom: Atom) -> Scaled | None:
        if atom not in self._factored:
            found = None
            if atom.function == "group":
                found = self._if_steep(atom.term)
            elif atom.function in ("betainc", "chi2_cdf") and self._moves(atom):
                found = self._lower_tail(atom)
            self._factored[atom] = found
        return self._factored[atom]

    def _if_steep(self, term: Term) -> Scaled | None:
        if not any(atom.function in STEEP and self._moves(atom) for atom in term.all_atoms):
            return None
        found = self.scaled(term)
        return found if found[0] else None

    def _lower_tail(self, atom: Atom) -> Scaled | None:
        """Near 0, integrate the series of the density term by term."""
        self._require_derivatives(atom)
        if atom.function == "betainc":
            shape, other, point = atom.arguments
            constant = self._loggamma(shape + other) - self._loggamma(other)
            steps = [number(k) - other for k in range(1, self.length)]
        else:
            point, shape = (argument * HALF for argument in atom.arguments)
            constant, steps = NOUGHT, [-ONE] * (self.length - 1)
        series = self.of(point)
        if series.order < 0 or series.split()[0] or self._sign(point) < 0:
            return None
        taylor = [
            quotient(math.prod(steps[:k], start=ONE), (shape + k) * math.factorial(k))
            for k in range(self.length)
        ]
        scale = Series({0: self.context.apply("exp", (constant - self._loggamma(shape),))})
        return shape * self.context.apply("log", (point,)), scale * series.composed(taylor)

    def _sign(self, term: Term) -> int:
        return direction(
            self.of_coefficient(self.scaled(term)[1].leading[1], need_sign=True).value, self.context
        )

    def _loggamma(self, value: Term) -> Term:
        return self.context.apply("loggamma", (value,))

    def _monomial(self, monomial: Monomial, coefficient: fmpq) -> Series:
        for atom, k in monomial:
            if found := self._factor(atom):
                rest = Term({tuple(pair for pair in monomial if pair[0] != atom): coefficient})
                return self.of(rest * self.context.apply("exp", (found[0] * number(k),))) * self._power(
                    found[1], k
                )
        return super()._monomial(monomial, coefficient)

    def _exponential(self, exponent: Series, cofactor_order: Exponent | float) -> Series | None:
        """(1/t)^rate, for a symbolic rate that is below a number, is smaller than that power."""
        if exponent.order < 0 or self.name not in (constant := exponent.split()[0]).variables:
            return super()._exponential(exponent, cofactor_order)
        rate, finite = self.of_coefficient(quotient(constant, self.logarithm), need_sign=False)
        if finite and rate.rational is None and not (high := self.context.span(rate).high).infinite:
            rounded = fmpq((high.value * 64).ceil(), 64)
            bound = Series({}, -exponent_of(rounded) - (0 if high.open or rounded > high.value else SLACK))
            if bound.known + cofactor_order >= 0:
                return bound
        return super()._exponential(exponent, cofactor_order)

    def _require_derivatives(self, atom: Atom) -> None:
        """A record promises continuity only in the arguments that have a derivative."""
        partials = dict(enumerate(FUNCTIONS[atom.function].derivatives))
        if any(
            self._moves(part) and partials.get(place) is None for place, part in enumerate(atom.arguments)
        ):
            raise Rejected(f"{atom.function} has no known expansion in that argument")

    def _atom(self, atom: Atom) -> Series:
        match atom.function, atom.arguments:
            case "var" | "group", _:
                return super()._atom(atom)
            case "floor", [value]:
                return summed([self.of(value), BOUNDED])
            case "pow", [base, _] if base == -ONE:
                return BOUNDED
        self._require_derivatives(atom)
        first = atom.arguments[0]
        if atom.function == "log" and (found := self._if_steep(first)):
            return summed([self.of(found[0]), self._logarithm(found[1])])
        if atom.function == "chi2_cdf" and self._direction(self.of(first)) > 0:
            # The upper tail falls exponentially.
            return Series({0: ONE})
        if atom.function in ("W0", "Wm1") and (series := self._lambert(atom.function, first)):
            return series
        return super()._atom(atom)

    def _logarithm(self, series: Series) -> Series:
        return self._inner(lambda x, context: context.apply("log", (x,)), series)

    def _lambert(self, function: str, argument: Term) -> Series | None:
        """W0 at oo, or Wm1 at 0. With s = 1 or -1, v = s*W and y = s*log(s*argument), v = y - s*log(v)."""
        ((name, path),) = self.paths.items()
        side = 1 if function == "W0" else -1
        if path is not INFINITY:
            raise Rejected("a limit is out of reach")
        value, finite = limit(argument, name, self.context, self.depth)
        if finite and is_zero(value + self.context.apply("exp", (-ONE,))):
            # At the branch point, W is an analytic function of p = s*sqrt(2*(1 + e*argument)).
            square = self.of((argument * self.context.apply("exp", (ONE,)) + 1) * 2)
            centre, p = (self._power(square, exponent_of(HALF)) * Series({0: number(side)})).split()
            return None if centre else p.composed([number(part) for part in BRANCH_POINT])
        if (finite or direction(value, self.context) < 0) if side > 0 else (not finite or value):
            return None
        y = self.of(self.context.apply("log", (argument * side,)) * side)
        if y.order < 0:
            # v = y + O(log(y)), and each pass through the equation gains a power of y.
            v = summed([y, BOUNDED])
            for _ in range(self.length):
                v = summed([y, self._logarithm(v) * Series({0: number(-side)})])
            return v * Series({0: number(side)})
        # As a function of y, W has the derivative s*W/(1 + W), and a bounded second one.
        centre, rest = y.split()
        w = self.context.apply(function, (self.context.apply("exp", (centre * side,)) * side,))
        return rest.composed([w, quotient(w * side, w + 1)])
