"""An evaluation of claims with mpmath that shares nothing with the kernel but the tree's classes.

Rational arithmetic is exact. Any other value is carried as two copies, each disturbed in its last bits
after every operation, so that their spread shows what cancellation has cost. A comparison that the spread
does not settle raises `Unclear`: the oracle may abstain, and should not be wrong.

    Oracle().value(expr, {"x": Fraction(1, 2)})    # a Fraction, or a Noisy with `.mean`; or raises Undefined
    Oracle().status(statement, point)              # "outside", "true", "false", "undefined" or "unclear"
"""

import math
import operator
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import mpmath

from lemmacheck.kernel.tree import Connective, Number, Variable

COPIES = 2
# A sign counts when the value is this many times its spread.
SAFETY = 2**40
LARGEST_ARGUMENT = 2**80
LARGEST_EXACT_BITS = 40_000
LARGEST_SHAPE = 2000
SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
EXACT = {
    **{(name, 0): 0 for name in ("sin", "tan", "asin", "atan", "sinh", "tanh", "erf", "W0")},
    **{(name, 0): 1 for name in ("exp", "cos", "cosh", "erfc")},
    **{(name, 1): 0 for name in ("log", "acos", "loggamma")},
    **{("log2", Fraction(2) ** power): power for power in range(-20, 21)},
    **{("gamma", n + 1): math.factorial(n) for n in range(100)},
    ("loggamma", 2): 0,
    ("Phi", 0): Fraction(1, 2),
}


class Undefined(Exception):
    """The term has no real value."""


class Unclear(Exception):
    """The oracle cannot tell at its precision."""


@dataclass(frozen=True)
class Noisy:
    copies: tuple

    @cached_property
    def mean(self):
        return sum(self.copies) / COPIES

    @cached_property
    def spread(self):
        return max(self.copies) - min(self.copies)

    def __float__(self):
        return float(self.mean)


class Oracle:
    """With `ties`, a value that cannot be told from an integer is taken to be that integer.

    That suits landmarks such as sin(pi) or W0(-1/e), and is wrong for extreme arguments such as tanh(1000).
    """

    def __init__(self, bits=256, ties=False):
        self.bits, self.ties = bits, ties
        self.mp = mpmath.mp.clone()
        self.mp.prec = bits + 64
        self._random = random.Random(0)

    def status(self, statement, point):
        try:
            if not self.meets(statement, point):
                return "outside"
            return "true" if self.holds(statement.conclusion, point) else "false"
        except Undefined:
            return "undefined"
        except Unclear:
            return "unclear"

    def meets(self, statement, point):
        """Whether the point meets the conditions. One that is undefined there is not met."""
        tests = [lambda name=name: self.is_whole(point[name]) for name in statement.integers]
        tests += [lambda formula=formula: self.holds(formula, point) for formula in statement.conditions]
        unclear = False
        for test in tests:
            try:
                if not test():
                    return False
            except Undefined:
                return False
            except Unclear:
                unclear = True
        if unclear:
            raise Unclear
        return True

    def holds(self, formula, point):
        if not isinstance(formula, Connective):
            order = self.compare(self.value(formula.left, point), self.value(formula.right, point))
            return order in SIGNS[formula.comparison]
        truths = (self.holds(part, point) for part in formula.parts)
        match formula.kind:
            case "and":
                return all(truths)
            case "or":
                return any(truths)
            case "not":
                return not next(truths)
            case "implies":
                return not next(truths) or next(truths)
        return next(truths) == next(truths)

    def value(self, expr, point):
        if isinstance(expr, Number):
            return expr.value
        if isinstance(expr, Variable):
            return point[expr.name]
        return self.apply(expr.function, *(self.value(argument, point) for argument in expr.arguments))

    def real(self, value):
        """The value as an mpmath number."""
        return value.mean if isinstance(value, Noisy) else self.mp.mpf(value.numerator) / value.denominator

    def sign(self, value):
        if isinstance(value, Noisy):
            if abs(value.mean) <= SAFETY * value.spread:
                raise Unclear
            value = value.mean
        return (value > 0) - (value < 0)

    def compare(self, left, right):
        return self.sign(self._subtract(left, right))

    def is_whole(self, value):
        return self.compare(value, self._floor(value)) == 0

    def apply(self, name, *values):
        if len(values) == 1 and not isinstance(values[0], Noisy) and (name, values[0]) in EXACT:
            return Fraction(EXACT[name, values[0]])
        if name not in ("add", "mul", "neg"):
            # Copies that lie far apart could land on the same flat stretch, and hide their disagreement.
            for value in values:
                if isinstance(value, Noisy) and value.spread * SAFETY > max(1, abs(value.mean)):
                    raise Unclear
        if name.startswith("polygamma"):
            self._require(self.sign(values[0]) > 0)
            return self._inexact(lambda x: self.mp.psi(int(name[-1]), x), *values)
        if name in ("exp", "sin", "cos", "sinh", "cosh", "tanh", "erf", "erfc", "Phi"):
            return self._inexact(getattr(self.mp, {"Phi": "ncdf"}.get(name, name)), *self._modest(*values))
        return getattr(self, f"_{name.lower()}")(*values)

    def _inexact(self, function, *values):
        columns = [value.copies if isinstance(value, Noisy) else self._copies(value) for value in values]
        try:
            results = [function(*(column[copy] for column in columns)) for copy in range(COPIES)]
        except (ArithmeticError, ValueError, mpmath.libmp.NoConvergence):
            raise Unclear from None
        if not all(isinstance(result, self.mp.mpf) and self.mp.isfinite(result) for result in results):
            raise Unclear
        result = Noisy(tuple(map(self._disturb, results)))
        if self.ties and abs(result.mean) < 1000:
            nearest = int(self.mp.nint(result.mean))
            if abs(result.mean - nearest) <= SAFETY * result.spread < self.mp.ldexp(1, -self.bits // 2):
                return Fraction(nearest)
        return result

    def _copies(self, value):
        """An exact argument enters as it is if it is a whole number, which negative bases rely on."""
        real = self.real(value)
        if value.denominator == 1 and abs(value) < LARGEST_ARGUMENT:
            return (real,) * COPIES
        return tuple(self._disturb(real) for _ in range(COPIES))

    def _disturb(self, real):
        places = self.bits + 60
        return real * self.mp.mpf((2**places + self._random.randrange(-(2**60), 2**60), -places))

    def _rational(self, function, *values):
        noisy = any(isinstance(value, Noisy) for value in values)
        return self._inexact(function, *values) if noisy else Fraction(function(*values))

    def _modest(self, *values, limit=LARGEST_ARGUMENT):
        if any(abs(self.real(value)) > limit for value in values):
            raise Unclear
        return values

    @staticmethod
    def _require(condition):
        if not condition:
            raise Undefined

    def _pi(self):
        return self._inexact(lambda: +self.mp.pi)

    def _e(self):
        return self._inexact(lambda: +self.mp.e)

    def _add(self, *values):
        return reduce(lambda x, y: self._rational(operator.add, x, y), values)

    def _subtract(self, left, right):
        return self._rational(operator.sub, left, right)

    def _neg(self, value):
        return self._rational(operator.neg, value)

    def _mul(self, *values):
        return Fraction(0) if 0 in values else reduce(lambda x, y: self._rational(operator.mul, x, y), values)

    def _div(self, top, bottom):
        self._require(self.sign(bottom) != 0)
        return top if top == 0 else self._rational(operator.truediv, top, bottom)

    def _pow(self, base, exponent):
        if exponent == 0 or base == 1:
            return Fraction(1)
        if base == 0:
            self._require(self.sign(exponent) > 0)
            return base
        if isinstance(exponent, Noisy) or exponent.denominator != 1 or exponent < 0:
            self._require(self.sign(base) > 0 or self.is_whole(exponent))
        self._modest(exponent)
        if not isinstance(base, Noisy) and not isinstance(exponent, Noisy):
            root = _exact_root(base, exponent.denominator)
            size = base.numerator.bit_length() + base.denominator.bit_length()
            if root is not None and size * abs(exponent.numerator) < LARGEST_EXACT_BITS:
                return root**exponent.numerator
        return self._inexact(self.mp.power, base, exponent)

    def _sqrt(self, value):
        return self._pow(value, Fraction(1, 2))

    def _abs(self, value):
        return self._rational(abs, value)

    def _max(self, *values):
        def larger(first, second):
            try:
                return first if self.compare(first, second) >= 0 else second
            except Unclear:
                noisy = [value for value in (first, second) if isinstance(value, Noisy)]
                return max(noisy, key=lambda value: value.spread)

        return reduce(larger, values)

    def _min(self, *values):
        return self._neg(self._max(*map(self._neg, values)))

    def _floor(self, value):
        if not isinstance(value, Noisy):
            return Fraction(math.floor(value))
        nearest = Fraction(int(self.mp.nint(self._modest(value)[0].mean)))
        return nearest if self.compare(value, nearest) >= 0 else nearest - 1

    def _ceil(self, value):
        return -self._floor(self._neg(value))

    def _log(self, value):
        self._require(self.sign(value) > 0)
        return self._inexact(self.mp.log, value)

    def _log2(self, value):
        return self._div(self._log(value), self._log(Fraction(2)))

    def _tan(self, value):
        return self._div(self.apply("sin", value), self.apply("cos", value))

    def _atan(self, value):
        return self._inexact(self.mp.atan, value)

    def _asin(self, value):
        self._require(self.compare(self._abs(value), Fraction(1)) <= 0)
        return self._inexact(self.mp.asin, value)

    def _acos(self, value):
        self._require(self.compare(self._abs(value), Fraction(1)) <= 0)
        return self._inexact(self.mp.acos, value)

    def _w0(self, value, branch=0):
        side = self.compare(self._mul(value, self._e()), Fraction(-1))
        self._require(side >= 0)
        return self._inexact(lambda x: self.mp.lambertw(x, branch).real, value) if side else Fraction(-1)

    def _wm1(self, value):
        self._require(self.sign(value) < 0)
        return self._w0(value, branch=-1)

    def _is_pole(self, value):
        return self.sign(value) <= 0 and self.is_whole(value)

    def _gamma(self, value):
        self._require(not self._is_pole(value))
        return self._inexact(self.mp.gamma, *self._modest(value))

    def _factorial(self, value):
        return self.apply("gamma", self._add(value, Fraction(1)))

    def _loggamma(self, value):
        self._require(self.sign(value) > 0)
        return self._inexact(self.mp.loggamma, value)

    def _digamma(self, value):
        self._require(not self._is_pole(value))
        return self._inexact(self.mp.digamma, *self._modest(value))

    def _binomial(self, top, bottom):
        counting = not isinstance(bottom, Noisy) and bottom.denominator == 1 and bottom >= 0
        if counting and bottom <= 200:
            factors = [self._subtract(top, Fraction(index)) for index in range(int(bottom))]
            return self._mul(Fraction(1, math.factorial(int(bottom))), *factors)
        if self._is_pole(self._add(top, Fraction(1))):
            self._require(self.is_whole(bottom) and self.sign(bottom) >= 0)
            return self._mul(self._pow(Fraction(-1), bottom), self._binomial(bottom - top - 1, bottom))
        below = [bottom, self._subtract(top, bottom)]
        if any(self._is_pole(self._add(value, Fraction(1))) for value in below):
            return Fraction(0)
        return self._div(self._factorial(top), self._mul(*map(self._factorial, below)))

    def _in_unit_interval(self, value):
        return self.sign(value) >= 0 and self.compare(value, Fraction(1)) <= 0

    def _betainc(self, first, second, point):
        self._require(self.sign(first) > 0 and self.sign(second) > 0 and self._in_unit_interval(point))
        if point in (0, 1):
            return point
        self._modest(first, second, limit=LARGEST_SHAPE)
        if self.real(point) > 0.5:
            # The series is slow near 1.
            mirrored = self._betainc(second, first, self._subtract(Fraction(1), point))
            return self._subtract(Fraction(1), mirrored)
        return self._inexact(
            lambda a, b, x: self.mp.betainc(a, b, 0, x, regularized=True), first, second, point
        )

    def _binom_cdf(self, successes, trials, chance):
        self._require(self.is_whole(trials) and self.sign(trials) >= 0 and self._in_unit_interval(chance))
        count, miss = self._floor(successes), self._subtract(Fraction(1), chance)
        if count < 0 or count >= trials:
            return Fraction(count >= 0)
        if trials > 40:
            return self._betainc(trials - count, count + 1, miss)
        terms = [
            self._mul(self._binomial(trials, k), self._pow(chance, k), self._pow(miss, trials - k))
            for k in map(Fraction, range(int(count) + 1))
        ]
        return self._add(*terms)

    def _chi2_cdf(self, point, freedom):
        self._require(self.sign(freedom) > 0)
        if self.sign(point) <= 0:
            return Fraction(0)
        self._modest(point, freedom, limit=LARGEST_SHAPE)
        return self._inexact(lambda x, k: self.mp.gammainc(k / 2, 0, x / 2, regularized=True), point, freedom)


def _exact_root(value, degree):
    if degree == 1:
        return value
    if degree > 64:
        return None
    try:
        root = Fraction(*(round(part ** (1 / degree)) for part in value.as_integer_ratio()))
    except OverflowError:
        return None
    return root if root**degree == value else None
