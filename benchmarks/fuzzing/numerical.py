"""The oracle, extended to integrals, extrema, limits and orders of growth by evaluating the body at many points.

Each result carries a generous error, and the oracle abstains where the numbers do not settle.
"""

import contextlib
import itertools
from fractions import Fraction

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Call
from property_tests.oracle import SAFETY, Noisy, Oracle, Unclear, Undefined

LANDMARKS = [Fraction(halves, 2) for halves in (-6, -4, -2, -1, 0, 1, 2, 3, 4, 6, 10)]
FAR = (2**16, 2**32, 2**64)


def exact(real):
    sign, mantissa, exponent, _ = real._mpf_
    if abs(exponent) > 2000:
        raise Unclear
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)


class Numerical(Oracle):
    def value(self, expr, point):
        if not isinstance(expr, Call) or not forms.is_form(expr):
            return super().value(expr, point)
        if expr.function == "sum":
            return self._power_sum(expr, point)
        if expr.function not in ("integral", "sup", "inf", "limit", "diff"):
            raise Unclear
        body, variable, *ends = expr.arguments
        places = [
            way * self.mp.inf if (way := forms.infinite(end)) else self.value(end, point) for end in ends
        ]

        def at(place):
            return self.value(body, {**point, variable.name: place})

        return getattr(self, f"_{expr.function}")(at, *places)

    def _power_sum(self, expr, point):
        """A sum of k^p, through Hurwitz's zeta function, which reaches any length."""
        body, _, low, high = expr.arguments
        power, first = self.value(body.arguments[1], point), self.value(low, point)
        self._require(self.is_whole(first) and first > 0 and (power < -1 or not forms.infinite(high)))

        def tail(start):
            if power == -1:
                return self._inexact(lambda a: -self.mp.digamma(a), start)
            return self._inexact(lambda a: self.mp.zeta(-self.real(power), a), start)

        if forms.infinite(high):
            return tail(first)
        self._require(self.is_whole(last := self.value(high, point)))
        return self._subtract(tail(first), tail(last + 1)) if last >= first else Fraction(0)

    def _about(self, value, error):
        spread = (error + abs(value) * self.mp.eps + self.mp.eps**4) / SAFETY
        return Noisy((value - spread / 2, value + spread / 2))

    def _number(self, value):
        return self.real(value) if isinstance(value, Fraction | Noisy) else value

    def _beside(self, end, inward, far):
        """A point that is far towards an infinite end, or as near to a finite one."""
        if not isinstance(end, Fraction | Noisy):
            return Fraction(far if end > 0 else -far)
        return self.apply("add", end, Fraction(inward) / far)

    def trend(self, values):
        """ "grows", "vanishes" or "settles", from values at the three distances in FAR."""
        signs = {self.sign(value) for value in values}
        first, second, third = (abs(self.real(value)) for value in values)
        if len(signs) == 1 and (not third or (third * 1.6 < second and second * 1.6 < first)):
            return "vanishes"
        if len(signs) == 1 and third > second * 1.6 and second > first * 1.6:
            return "grows"
        if len(signs) == 1 and abs(third - second) < 1e-4 * third:
            return "settles"
        raise Unclear

    def _cuts(self, at, low, high):
        """Landmarks in the range. The body must have a value at each."""
        inside = [place for place in LANDMARKS if self._number(low) < self.real(place) < self._number(high)]
        for place in inside:
            at(place)
        return [self._number(low), *map(self.real, inside), self._number(high)]

    def _integral(self, at, low, high):
        if self._number(low) == self._number(high):
            return Fraction(0)
        if self._number(low) > self._number(high):
            return self.apply("neg", self._integral(at, high, low))
        cuts = self._cuts(at, low, high)
        for end, inward in ((low, 1), (high, -1)):
            power = -1 if self.mp.isfinite(self._number(end)) else 1
            masses = [
                self.apply("mul", at(self._beside(end, inward, far)), Fraction(far) ** power) for far in FAR
            ]
            if abs(self.real(masses[-1])) > 1e-6:
                raise Unclear if self.trend(masses) == "vanishes" else Undefined

        def integrand(place):
            inside = cuts[0] + 1e-18 < place < cuts[-1] - 1e-18 and abs(place) < FAR[-1]
            with self.mp.workprec(self.bits + 64):
                return self.real(at(exact(place))) if inside else 0

        with self.mp.workprec(70):
            rough, fine = (self.mp.quad(integrand, cuts, maxdegree=degree) for degree in (2, 3))
        return self._about(fine, 20 * abs(fine - rough) + 1e-4 * (1 + abs(fine)))

    def _sup(self, at, low, high, way=1):
        if self._number(low) > self._number(high):
            raise Undefined
        scores = {}
        for end in (end for end in (low, high) if self.mp.isfinite(self._number(end))):
            with contextlib.suppress(Undefined):
                scores[self.real(end)] = way * self.real(at(end))
        if self._number(low) == self._number(high):
            self._require(scores)
            return self._about(way * max(scores.values()), 0)
        cuts, error = self._cuts(at, low, high), 0
        places = [exact(cut) for cut in cuts[1:-1]]
        for end, inward in ((low, 1), (high, -1)):
            edge = [at(self._beside(end, inward, far)) for far in FAR]
            if way * self.real(edge[-1]) > 20 and self.trend(edge) == "grows":
                raise Undefined
            error = max(error, 10 * way * (self.real(edge[2]) - self.real(edge[1])))
            nearby = (self._beside(end, inward, Fraction(3, 2) ** k) for k in (*range(-6, 20), 40, 80, 109))
            places += [exact(self.real(place)) for place in nearby]
        finite = [exact(cut) for cut in cuts if self.mp.isfinite(cut)]
        places += [a + (b - a) * k / 6 for a, b in itertools.pairwise(finite) for k in range(1, 6)]
        for _ in range(12):
            scores |= {
                self.real(x): way * self.real(at(x)) for x in places if cuts[0] < self.real(x) < cuts[-1]
            }
            order = sorted(scores)
            best = order.index(max(order, key=scores.get))
            beside = order[max(best - 1, 0) : best + 2]
            places = [exact((place + order[best]) / 2) for place in beside if place != order[best]]
        top = scores[order[best]]
        return self._about(
            way * top, error + 4 * max(top - scores[x] for x in beside) + 1e-3 * (1 + abs(top))
        )

    def _inf(self, at, low, high):
        return self._sup(at, low, high, -1)

    def _sides(self, at, end):
        """The limit from each side on which the body has values."""
        for inward in (1, -1)[: 1 + self.mp.isfinite(self._number(end))]:
            try:
                values = [at(self._beside(end, inward, far + Fraction(1, 3))) for far in FAR]
            except Undefined:
                continue
            if abs(self.real(values[-1])) > 20 and self.trend(values) == "grows":
                raise Undefined
            first, second, third = map(self.real, values)
            if abs(third - second) > abs(second - first) * 0.6 + 1e-15:
                raise Unclear
            yield third, 10 * abs(third - second) + 1e-9 * (1 + abs(third))

    def _agreed(self, sides):
        self._require(sides and abs(sides[0][0] - sides[-1][0]) <= sides[0][1] + sides[-1][1])
        return self._about(*max(sides, key=lambda side: side[1]))

    def _limit(self, at, end):
        return self._agreed(list(self._sides(at, end)))

    def _diff(self, at, point):
        def quotient(place):
            return self.apply("div", self._subtract(at(place), there), self._subtract(place, point))

        there = at(point)
        if len(sides := list(self._sides(quotient, point))) == 1:
            raise Unclear
        return self._agreed(sides)

    def ratio_trend(self, top, bottom, points):
        """The trend and sign of a ratio, if they are the same along several ways of going far.

        `points` maps a large number to a point.
        """
        found = set()
        for shift in (0, 1, 3, 10):
            ratios = [self.value(top / bottom, points(Fraction(far + shift))) for far in FAR]
            found.add((self.trend(ratios), self.sign(ratios[-1])))
        if len(found) > 1:
            raise Unclear
        return found.pop()
