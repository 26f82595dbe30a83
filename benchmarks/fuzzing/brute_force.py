"""The oracle, extended to sums, sequences and probability by adding up terms and outcomes one at a time.

A point maps `a[]` to a function of the index. Infinite sums, and averages over infinite supports, are done in
floating point with a stated error, and the oracle abstains if they do not settle.
"""

import itertools
import math
from fractions import Fraction

from scipy import stats

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Call, Probability, Relation, Variable, walk
from property_tests.oracle import SAFETY, Noisy, Oracle, Unclear, Undefined

JOINS = {"sum": "add", "prod": "mul", "maximum": "max", "minimum": "min"}
MOST_TERMS, MOST_OUTCOMES, SERIES_TERMS, INDICES = 70, 300, 160, 14
LAWS = {
    "Bernoulli": stats.bernoulli,
    "Binomial": stats.binom,
    "Poisson": stats.poisson,
    "Normal": lambda mean, variance: stats.norm(mean, math.sqrt(variance) if variance > 0 else -1),
    "Uniform": lambda low, high: stats.uniform(low, high - low),
    "Exponential": lambda rate: stats.expon(scale=1 / rate if rate else -1),
    "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate if rate else -1),
    "ChiSquared": stats.chi2,
    "Beta": stats.beta,
}


class Undrawn(Exception):
    """A random term that the outcome does not yet give."""


class BruteForce(Oracle):
    def __init__(self, statement):
        super().__init__(bits=160)
        self.laws = forms.laws(statement)

    def roughly(self, value, error):
        return Noisy((self.mp.mpf(value), self.mp.mpf(value) + self.mp.mpf(error) / SAFETY))

    def holds(self, formula, point):
        names = sorted({part.function for part in walk(formula) if forms.index_name(part)} - set(point))
        for indices in (
            itertools.product(map(Fraction, range(1, INDICES)), repeat=len(names)) if names else ()
        ):
            at = point | dict(zip(names, indices, strict=True))
            terms = (
                part
                for part in walk(formula)
                if forms.sequence_of(part) and any(map(forms.index_name, walk(part)))
            )
            if all(self.value(term.arguments[0], at) >= 1 for term in terms) and not self.holds(formula, at):
                return False
        if isinstance(formula, Relation) and formula.comparison == "~" and not names:
            return self._is_law(formula.right, point)
        return bool(names) or super().holds(formula, point)

    def _is_law(self, law, point):
        parameters = [float(self.value(part, point)) for part in law.arguments]
        if law.function == "Rademacher":
            return True
        return parameters != [0] * (law.function == "Poisson") and not math.isnan(
            LAWS[law.function](*parameters).support()[0]
        )

    def value(self, expr, point):
        if isinstance(expr, Probability):
            return self._average(lambda at: Fraction(self.holds(expr.event, at)), point)
        if isinstance(expr, Variable) and expr.name in self.laws:
            return self._drawn((expr.name, None), point)
        if not forms.is_form(expr):
            return super().value(expr, point)
        if forms.index_name(expr):
            return point[expr.function]
        if forms.sequence_of(expr):
            index = self._whole(expr.arguments[0], point)
            if index < 1:
                raise Undefined
            return (
                self._drawn((expr.function, index), point)
                if expr.function in self.laws
                else point[expr.function](index)
            )
        if expr.function in JOINS:
            return self._range(expr, point)
        (body,) = expr.arguments
        mean = self._average(lambda at: self.value(body, at), point)
        if expr.function == "E":
            return mean
        return self._subtract(
            self._average(lambda at: self.value(body**2, at), point), self.apply("mul", mean, mean)
        )

    def _whole(self, expr, point):
        value = self.value(expr, point)
        if not isinstance(value, Fraction):
            raise Unclear
        if value.denominator > 1:
            raise Undefined
        return int(value)

    def _range(self, expr, point):
        body, index, low, high = expr.arguments
        first = self._whole(low, point)
        last = first + SERIES_TERMS if forms.infinite(high) else self._whole(high, point)
        if last - first > (SERIES_TERMS if forms.infinite(high) else MOST_TERMS):
            raise Unclear
        terms = [self.value(body, point | {index.name: Fraction(k)}) for k in range(first, last + 1)]
        if not terms and expr.function not in ("sum", "prod"):
            raise Undefined
        total = self.apply(JOINS[expr.function], *terms) if terms else Fraction(expr.function == "prod")
        if not forms.infinite(high):
            return total
        if expr.function != "sum":
            raise Unclear
        early, late = (max(abs(self.real(term)) for term in terms[start : start + 10]) for start in (70, 150))
        # Terms that fall faster than k^-1.5 are taken to go on doing so.
        if late and not late < early / 3:
            raise Unclear
        return self.roughly(self.real(total), 1000 * late + 1e-30)

    def _drawn(self, key, point):
        if key not in point:
            raise Undrawn(key)
        return point[key]

    def _average(self, function, point):
        return self._over(
            function, {key: value for key, value in point.items() if isinstance(key, str)}, [0], False
        )

    def _over(self, function, point, count, integrating):
        """Branch on each random term as it is first needed."""
        count[0] += not integrating
        if count[0] > MOST_OUTCOMES:
            raise Unclear
        try:
            return function(point)
        except Undrawn as error:
            (key,) = error.args
        condition = self.laws[key[0]]
        at = point | (
            {condition.left.arguments[0].function: Fraction(key[1])}
            if isinstance(condition.left, Call)
            else {}
        )
        name, parameters = (
            condition.right.function,
            [self.value(part, at) for part in condition.right.arguments],
        )

        def inner(value, integrating=integrating):
            return self._over(function, point | {key: Fraction(value)}, count, integrating)

        if name in ("Rademacher", "Bernoulli", "Binomial"):
            n, p = {"Rademacher": (1, Fraction(1, 2)), "Bernoulli": (1, *parameters), "Binomial": parameters}[
                name
            ]
            if n > MOST_TERMS or not isinstance(p, Fraction):
                raise Unclear
            masses = {k: math.comb(int(n), k) * p**k * (1 - p) ** (int(n) - k) for k in range(int(n) + 1)}
            parts = [
                self.apply("mul", mass, inner(2 * k - 1 if name == "Rademacher" else k))
                for k, mass in masses.items()
                if mass
            ]
            return self.apply("add", *parts)
        if integrating or not all(
            abs(float(part)) < 30 and not 0 < abs(float(part)) < 0.05 for part in parameters
        ):
            raise Unclear
        return self._integrated(
            LAWS[name](*map(float, parameters)), name == "Poisson", lambda x: float(inner(x, True))
        )

    def _integrated(self, law, discrete, function):
        if discrete:
            parts = [mass * function(k) for k, mass in enumerate(law.pmf(range(150)))]
            value, error = math.fsum(parts), 1e-9 * math.fsum(map(abs, parts)) + 1e3 * abs(parts[-1])
        else:
            # Midpoints of equal mass, whose error is judged from fewer of them.
            fine, coarse = (
                [function(x) for x in law.ppf([(k + 0.5) / n for k in range(n)])] for n in (400, 100)
            )
            value = math.fsum(fine) / 400
            # Where the outermost points carry weight, much more may lie beyond them, as for E(1/X).
            if max(abs(fine[0]), abs(fine[-1])) > 20 * math.fsum(map(abs, fine)) / 400:
                raise Unclear
            error = 6 * abs(value - math.fsum(coarse) / 100) + 4 * (max(fine) - min(fine)) / 400 + 1e-2
        if not math.isfinite(value + error):
            raise Unclear
        return self.roughly(value, error + 1e-300)
