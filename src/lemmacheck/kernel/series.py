"""Series in t as t falls to 0, with rational powers.

A coefficient is a term in the other variables and in log(1/t). It grows more slowly than any power of 1/t
and, unless it is zero, shrinks more slowly than any power of t.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from quicktions import Fraction

from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero
from lemmacheck.kernel.terms import NOUGHT, ONE, Exponent, Term, total

# Turns O(t^k) into the O(t^(k - SLACK + epsilon)) that a series can state.
SLACK = Fraction(1, 1000)
MOST_POWERS = 24


class TooShort(Rejected):
    """Everything cancelled. A longer series may do."""


class Series:
    """The sum of coefficient*t^power over `terms`, plus O(t^(known + epsilon)) for some epsilon > 0."""

    def __init__(self, terms: dict[Exponent, Term], known: Exponent | float = math.inf) -> None:
        powers = [power for power in sorted(terms) if power <= known and not is_zero(terms[power])]
        self.known = known if len(powers) <= MOST_POWERS else powers[MOST_POWERS - 1]
        self.terms = {power: terms[power] for power in powers[:MOST_POWERS]}

    @property
    def order(self) -> Exponent | float:
        return next(iter(self.terms), self.known)

    @property
    def leading(self) -> tuple[Exponent, Term]:
        if not self.terms:
            raise TooShort("a series has no leading term")
        return next(iter(self.terms.items()))

    def __mul__(self, other: Series) -> Series:
        known = min(self.known + other.order, other.known + self.order)
        parts: dict[Exponent, list[Term]] = {}
        for power, left in self.terms.items():
            for more, right in other.terms.items():
                if power + more <= known:
                    parts.setdefault(power + more, []).append(left * right)
        return Series({power: total(terms) for power, terms in parts.items()}, known)

    def split(self) -> tuple[Term, Series]:
        """The coefficient of t^0, and the rest, which tends to 0. No power may be negative."""
        if self.order < 0:
            raise (Rejected if self.terms else TooShort)("a series does not converge")
        return self.terms.get(0, NOUGHT), Series({k: c for k, c in self.terms.items() if k}, self.known)

    def composed(self, coefficients: Sequence[Term]) -> Series:
        """Put this series, which tends to 0, into an analytic function with these Taylor coefficients."""
        cut = len(coefficients) * self.order - SLACK * min(self.order, 1) if self.terms else self.known
        error = Series({}, min(cut, self.known))
        power, parts = Series({0: ONE}), [error]
        for coefficient in coefficients:
            parts.append(power * Series({0: coefficient}))
            power = summed([power * self, error])
        return summed(parts)


def summed(parts: Iterable[Series]) -> Series:
    terms: dict[Exponent, Term] = {}
    known: Exponent | float = math.inf
    for part in parts:
        known = min(known, part.known)
        for power, coefficient in part.terms.items():
            terms[power] = terms.get(power, NOUGHT) + coefficient
    return Series(terms, known)
