"""A side with O(...) and its relatives, as a centre and a sum of errors.

Such a side stands for a set of functions. O(h) is those whose size is eventually at most C*|h|, and o(h) those
whose ratio to h tends to 0. The ratio to h lies between two positive numbers for Theta(h), above one for
Omega(h), and tends to oo for omega(h).
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import Approach
from lemmacheck.kernel.analysis.ratios import NOTHING, Quantity
from lemmacheck.kernel.beyond.statements import require
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.signs import NONZERO, POSITIVE
from lemmacheck.kernel.terms import NOUGHT, ONE, Term
from lemmacheck.kernel.tree import Call, Expr, call

SMALL = ("O", "o")
LARGE = ("Omega", "omega")


class Error(NamedTuple):
    """The size is eventually not 0."""

    kind: str
    size: Term


class Estimate(NamedTuple):
    """Each function of the side is the centre plus one function of each error's kind.

    Conversely, so is the centre plus any function of one error, if the other errors are O or o.
    """

    centre: Quantity
    errors: tuple[Error, ...] = ()
    # Products of two errors, which a function of the side may hold but need not be able to.
    products: tuple[Error, ...] = ()

    @property
    def every_error(self) -> tuple[Error, ...]:
        return self.errors + self.products

    def plus(self, other: Estimate) -> Estimate:
        return Estimate(
            self.centre.plus(other.centre), self.errors + other.errors, self.products + other.products
        )


class Reader:
    def __init__(self, approach: Approach) -> None:
        self.approach = approach

    def of(self, tree: Expr) -> Estimate:
        if forms.is_scalar(tree):
            return Estimate(Quantity(self.approach.term(tree)))
        match tree:
            case Call(kind, [size]) if kind in forms.ORDERS:
                return self._order(kind, self.approach.term(size))
            case Call("sum" | "integral"):
                require(not forms.calls(tree, *forms.ORDERS))
                return Estimate(Quantity(NOUGHT, ONE, tree))
            case Call("add", parts):
                return reduce(Estimate.plus, map(self.of, parts))
            case Call("neg", [part]):
                return self._scaled(self.of(part), -ONE)
            case Call("mul", parts):
                return reduce(self._product, map(self.of, parts))
            case Call("div", [top, bottom]):
                return self._product(self.of(top), self.of(bottom**-1))
            case Call("sqrt", [part]):
                return self.of(call("pow", part, call("div", 1, 2)))
            case Call("pow", [base, exponent]) if forms.is_scalar(exponent):
                return self._power(self.of(base), self.approach.term(exponent))
            case Call("pow", [base, exponent]):
                return self.of(call("exp", exponent * call("log", base)))
            case Call("exp", [part]):
                inner = self._near_nothing(self.of(part), ONE)
                return self._scaled(
                    inner._replace(centre=Quantity(ONE)), self._apply("exp", inner.centre.closed)
                )
            case Call("log", [part]):
                centre, relative = self._relative(self.of(part), POSITIVE)
                return relative._replace(centre=Quantity(self._apply("log", centre)))
        raise Rejected("a limit needs a closed form")

    def logarithm(self, tree: Expr) -> Estimate:
        """The estimate of a side's logarithm. Each factor and base must be positive."""
        match tree:
            case _ if forms.is_scalar(tree):
                pass
            case Call("mul", parts):
                return reduce(Estimate.plus, map(self.logarithm, parts))
            case Call("div", [top, bottom]):
                return self.logarithm(top).plus(self._scaled(self.logarithm(bottom), -ONE))
            case Call("pow", [base, exponent]):
                return self._product(self.of(exponent), self.logarithm(base))
            case Call("exp", [part]):
                return self.of(part)
        return self.of(call("log", tree))

    def _order(self, kind: str, size: Term) -> Estimate:
        """O(0), o(0) and Theta(0) are 0. Omega(0) and omega(0) are not, and there is no ratio to judge them by."""
        require(kind not in LARGE or self.approach.has_sign(size, NONZERO), "an order's size vanishes")
        return self._scaled(Estimate(Quantity(NOUGHT), (Error(kind, ONE),)), size)

    def _apply(self, function: str, *arguments: Term) -> Term:
        return self.approach.context.apply(function, arguments)

    def _errors_times(self, errors: tuple[Error, ...], factor: Term) -> tuple[Error, ...]:
        if not errors or not self.approach.has_sign(factor, NONZERO):
            return ()
        return tuple(Error(kind, size * factor) for kind, size in errors)

    def _scaled(self, estimate: Estimate, factor: Term) -> Estimate:
        errors, products = (self._errors_times(part, factor) for part in estimate[1:])
        return Estimate(estimate.centre.times(factor), errors, products)

    def _product(self, first: Estimate, second: Estimate) -> Estimate:
        for one, other in ((first, second), (second, first)):
            if not one.every_error and not one.centre.weight:
                return self._scaled(other, one.centre.term)
        require(all(error.kind in SMALL for error in first.every_error + second.every_error))
        crossed = tuple(
            Error("o" if "o" in (a.kind, b.kind) else "O", a.size * b.size)
            for a in first.every_error
            for b in second.every_error
        )
        rest = self._scaled(second._replace(centre=Quantity(NOUGHT)), first.centre.closed)
        return (
            self._scaled(first, second.centre.closed).plus(rest).plus(Estimate(Quantity(NOUGHT), (), crossed))
        )

    def _near_nothing(self, estimate: Estimate, scale: Term) -> Estimate:
        """The estimate with its errors multiplied by a scale, after which they must tend to 0.

        Near 0, exp(e) - 1, log(1 + e) and ((1 + e)^p - 1)/p are invertible, and their ratios to e tend to 1.
        So each takes the functions of any kind onto the functions of that kind.
        """
        scaled = self._scaled(estimate, scale)._replace(centre=estimate.centre)
        for kind, size in scaled.every_error:
            small = self.approach.is_bounded(size) if kind == "o" else self.approach.limit(size) == NOTHING
            require(small and (kind in SMALL or (kind == "Theta" and len(scaled.every_error) == 1)))
        return scaled

    def _relative(self, estimate: Estimate, allowed: int) -> tuple[Term, Estimate]:
        centre = estimate.centre.closed
        require(self.approach.has_sign(centre, allowed), "a term's sign is not settled")
        return centre, self._near_nothing(estimate, quotient(ONE, centre))

    def _power(self, base: Estimate, exponent: Term) -> Estimate:
        """c^p*exp(p*log(1 + e)), where p*e must tend to 0 as well."""
        whole = self.approach.context.is_integer(exponent) and exponent.rational is not None
        centre, relative = self._relative(base, NONZERO if whole else POSITIVE)
        inner = self._near_nothing(relative, exponent)._replace(centre=Quantity(ONE))
        return self._scaled(inner, self._apply("pow", centre, exponent))
