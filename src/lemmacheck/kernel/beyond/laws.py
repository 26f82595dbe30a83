"""What the kernel knows about each distribution, as data that tests compare with SciPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from lemmacheck.kernel.forms import INFINITY
from lemmacheck.kernel.functions.record import HALF, equal, exp, log, pi, sqrt, whole
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Formula,
    Operand,
    Variable,
    all_of,
    call,
    expression,
    substitute,
    substitute_formula,
)

# A record speaks of its parameters as a and b, and of a value or an exponent as x.
a, b, x = map(Variable, "abx")


@dataclass(frozen=True)
class Law:
    """Every entry but `valid` holds for the parameters that are valid.

    support: its ends. A discrete law lives on the integers between them, and another on the open interval.
    weight: the mass or the density at x in the support.
    below: P(X <= x), for x from one end to the other. For a discrete law x is whole.
    cumulants: bounds on log E exp(x X) by name, each with the x for which it holds. "exact" is an equality.
    power: E X^x, and the x for which that holds.
    family: a law that includes this one, and whose first parameter adds up over independent variables.
    """

    valid: Formula
    discrete: bool
    support: tuple[Operand, Operand]
    weight: Expr
    below: Expr
    mean: Operand
    variance: Operand
    cumulants: Mapping[str, tuple[Expr, Formula]]
    power: tuple[Expr, Formula] | None = None
    family: Call | None = None


gamma = partial(call, "gamma")


def _hoeffding(mean: Operand, squared_width: Operand) -> tuple[Expr, Formula]:
    """Hoeffding's lemma. Over independent summands, the squared widths add up."""
    return x * mean + x**2 * squared_width / 8, TRUE


def _bernstein(mean: Expr, variance: Expr) -> dict[str, tuple[Expr, Formula]]:
    """For u >= 0, exp(u) - 1 - u <= u^2/(2 (1 - u/3)) term by term. For u <= 0 it is at most u^2/2."""
    size = call("abs", x)
    return {
        "multiplicative": (mean * (x + x**2 / 2), x <= 0),
        "Bernstein": (mean * x + variance * x**2 / (2 * (1 - size / 3)), size < 3),
    }


def _counting(trials: Expr, chance: Expr) -> dict[str, tuple[Expr, Formula]]:
    return {
        "exact": (trials * log(1 - chance + chance * exp(x)), TRUE),
        "Hoeffding": _hoeffding(trials * chance, trials),
        **_bernstein(trials * chance, trials * chance * (1 - chance)),
        # log(1 + u) <= u
        "Poisson": (trials * chance * (exp(x) - 1), TRUE),
        # Bennett's lemma, for summands that exceed their mean by at most 1 in either direction.
        "Bennett": (trials * chance * (x + (1 - chance) * (exp(call("abs", x)) - 1 - call("abs", x))), TRUE),
    }


def _gamma(shape: Expr, rate: Expr, valid: Formula) -> Law:
    return Law(
        valid,
        discrete=False,
        support=(0, INFINITY),
        weight=rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape),
        below=call("chi2_cdf", 2 * rate * x, 2 * shape),
        mean=shape / rate,
        variance=shape / rate**2,
        cumulants={"exact": (-shape * log(1 - x / rate), x < rate)},
        power=(gamma(shape + x) / (gamma(shape) * rate**x), shape + x > 0),
        family=call("Gamma", shape, rate),
    )


RECORDS = {
    "Bernoulli": Law(
        all_of(a >= 0, a <= 1),
        discrete=True,
        support=(0, 1),
        weight=x * a + (1 - x) * (1 - a),
        below=1 - a + a * x,
        mean=a,
        variance=a * (1 - a),
        cumulants=_counting(expression(1), a),
        family=call("Binomial", 1, a),
    ),
    "Rademacher": Law(
        TRUE,
        discrete=True,
        support=(-1, 1),
        weight=x**2 / 2,
        below=(2 + x + x**2) / 4,
        mean=0,
        variance=1,
        cumulants={"exact": (log(call("cosh", x)), TRUE), "Hoeffding": _hoeffding(0, 4)},
    ),
    "Binomial": Law(
        all_of(whole(a), a >= 0, b >= 0, b <= 1),
        discrete=True,
        support=(0, a),
        weight=call("binomial", a, x) * b**x * (1 - b) ** (a - x),
        below=call("binom_cdf", x, a, b),
        mean=a * b,
        variance=a * b * (1 - b),
        cumulants=_counting(a, b),
        family=call("Binomial", a, b),
    ),
    "Poisson": Law(
        a > 0,
        discrete=True,
        support=(0, INFINITY),
        weight=exp(-a) * a**x / call("factorial", x),
        below=1 - call("chi2_cdf", 2 * a, 2 * x + 2),
        mean=a,
        variance=a,
        cumulants={"exact": (a * (exp(x) - 1), TRUE), **_bernstein(a, a)},
        family=call("Poisson", a),
    ),
    "Normal": Law(
        all_of(b > 0, equal(a, a)),
        discrete=False,
        support=(-INFINITY, INFINITY),
        weight=exp(-((x - a) ** 2) / (2 * b)) / sqrt(2 * pi * b),
        below=call("Phi", (x - a) / sqrt(b)),
        mean=a,
        variance=b,
        cumulants={"exact": (a * x + b * x**2 / 2, TRUE)},
    ),
    "Uniform": Law(
        a < b,
        discrete=False,
        support=(a, b),
        weight=1 / (b - a),
        below=(x - a) / (b - a),
        mean=(a + b) / 2,
        variance=(b - a) ** 2 / 12,
        # sinh(u)/u <= exp(u^2/6), term by term.
        cumulants={"Hoeffding": (x * (a + b) / 2 + x**2 * (b - a) ** 2 / 24, TRUE)},
    ),
    "Exponential": replace(_gamma(expression(1), a, a > 0), weight=a * exp(-a * x), below=1 - exp(-a * x)),
    "Gamma": _gamma(a, b, all_of(a > 0, b > 0)),
    "ChiSquared": _gamma(a / 2, expression(HALF), a > 0),
    "Beta": Law(
        all_of(a > 0, b > 0),
        discrete=False,
        support=(0, 1),
        weight=x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
        below=call("betainc", a, b, x),
        mean=a / (a + b),
        variance=a * b / ((a + b) ** 2 * (a + b + 1)),
        cumulants={"Hoeffding": _hoeffding(a / (a + b), 1)},
        power=(gamma(a + x) * gamma(a + b) / (gamma(a) * gamma(a + b + x)), a + x > 0),
    ),
}


@dataclass(frozen=True)
class Distribution:
    """A law with its parameters."""

    name: str
    law: Law
    parameters: Sequence[Expr]

    def at(self, entry: Operand, value: Operand = 0) -> Expr:
        """An entry of the record, with the parameters and this value of x put in."""
        return substitute(expression(entry), self._values(value))

    def holds(self, entry: Formula, value: Operand = 0) -> Formula:
        return substitute_formula(entry, self._values(value))

    def _values(self, value: Operand) -> dict[str, Expr]:
        return {**dict(zip("ab", self.parameters, strict=False)), "x": expression(value)}


def distribution(term: Expr) -> Distribution:
    assert isinstance(term, Call)
    return Distribution(term.function, RECORDS[term.function], term.arguments)
