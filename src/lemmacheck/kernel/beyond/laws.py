"""What the kernel knows about each distribution, as data that tests compare with SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass

from lemmacheck.kernel.forms import INFINITY
from lemmacheck.kernel.functions.record import HALF, exp, log, pi, sqrt, whole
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
    """valid: the parameters that make a distribution. All the rest holds for those.
    support: its ends. A discrete law lives on the integers between them, and another on the open interval.
    weight: the mass or the density at x in the support.
    below: P(X <= x) for x in the support, or else, for a discrete law, at any integer x between the ends.
    cumulant: log E exp(x X), where `reach` holds.
    """

    valid: Formula
    discrete: bool
    support: tuple[Operand, Operand]
    weight: Expr
    mean: Operand
    variance: Operand
    below: Expr | None = None
    cumulant: Expr | None = None
    reach: Formula = TRUE


def _gamma(shape: Expr, rate: Expr, valid: Formula) -> Law:
    density = rate**shape * x ** (shape - 1) * exp(-rate * x) / call("gamma", shape)
    below = call("chi2_cdf", 2 * rate * x, 2 * shape)
    return Law(
        valid,
        False,
        (0, INFINITY),
        density,
        shape / rate,
        shape / rate**2,
        below,
        -shape * log(1 - x / rate),
        x < rate,
    )


_CHANCE = all_of(b >= 0, b <= 1)
_BETA = x ** (a - 1) * (1 - x) ** (b - 1) * call("gamma", a + b) / (call("gamma", a) * call("gamma", b))
RECORDS = {
    "Bernoulli": Law(
        all_of(a >= 0, a <= 1),
        True,
        (0, 1),
        x * a + (1 - x) * (1 - a),
        a,
        a * (1 - a),
        1 - a + a * x,
        log(1 - a + a * exp(x)),
    ),
    "Rademacher": Law(TRUE, True, (-1, 1), x**2 / 2, 0, 1, (2 + x + x**2) / 4, log(call("cosh", x))),
    "Binomial": Law(
        all_of(whole(a), a >= 0, _CHANCE),
        True,
        (0, a),
        call("binomial", a, x) * b**x * (1 - b) ** (a - x),
        a * b,
        a * b * (1 - b),
        call("binom_cdf", x, a, b),
        a * log(1 - b + b * exp(x)),
    ),
    "Poisson": Law(
        a > 0,
        True,
        (0, INFINITY),
        exp(-a) * a**x / call("factorial", x),
        a,
        a,
        1 - call("chi2_cdf", 2 * a, 2 * x + 2),
        a * (exp(x) - 1),
    ),
    "Normal": Law(
        all_of(b > 0, a - a <= 0),
        False,
        (-INFINITY, INFINITY),
        exp(-((x - a) ** 2) / (2 * b)) / sqrt(2 * pi * b),
        a,
        b,
        call("Phi", (x - a) / sqrt(b)),
        a * x + b * x**2 / 2,
    ),
    "Uniform": Law(a < b, False, (a, b), 1 / (b - a), (a + b) / 2, (b - a) ** 2 / 12, (x - a) / (b - a)),
    "Exponential": Law(
        a > 0, False, (0, INFINITY), a * exp(-a * x), 1 / a, 1 / a**2, 1 - exp(-a * x), -log(1 - x / a), x < a
    ),
    "Gamma": _gamma(a, b, all_of(a > 0, b > 0)),
    "ChiSquared": _gamma(a / 2, expression(HALF), a > 0),
    "Beta": Law(
        all_of(a > 0, b > 0),
        False,
        (0, 1),
        _BETA,
        a / (a + b),
        a * b / ((a + b) ** 2 * (a + b + 1)),
        call("betainc", a, b, x),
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
