"""Sums that have a closed form, though they do not telescope. Tests compare each with mpmath."""

from collections.abc import Callable
from typing import NamedTuple

from lemmacheck.kernel.beyond.ranges import joined
from lemmacheck.kernel.beyond.statements import claiming, fresh, require
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.forms import INFINITY
from lemmacheck.kernel.functions.record import equal, exp, log, pi, unequal, whole
from lemmacheck.kernel.tree import TRUE, Expr, Formula, Operand, Statement, all_of, call

HIGHEST_ORDER = 8
ZETA = {2: pi**2 / 6, 4: pi**4 / 90, 6: pi**6 / 945}


class Series(NamedTuple):
    body: Expr
    low: Operand
    high: Operand
    value: Expr
    valid: Formula = TRUE


def falling(value: Expr, order: int) -> Expr:
    """value (value - 1) ..., with `order` factors. Order -1 is 1/(value + 1)."""
    return 1 / (value + 1) if order < 0 else joined("prod", [value - step for step in range(order)])


def _counts(*values: Expr) -> Formula:
    return all_of(*(part for value in values for part in (whole(value), value >= 0)))


def _binomial(k: Expr, order: int, n: Expr, x: Expr, y: Expr) -> Series:
    """The binomial theorem, differentiated in x or integrated once."""
    body = falling(k, order) * call("binomial", n, k) * x**k * y ** (n - k)
    if order < 0:
        return Series(
            body, 0, n, ((x + y) ** (n + 1) - y ** (n + 1)) / ((n + 1) * x), all_of(_counts(n), unequal(x, 0))
        )
    return Series(body, 0, n, falling(n, order) * x**order * (x + y) ** call("max", n - order, 0), _counts(n))


def _partial_binomial(k: Expr, _: int, n: Expr, x: Expr, y: Expr, last: Expr) -> Series:
    value = (x + y) ** n * call("binom_cdf", last, n, x / (x + y))
    return Series(
        _binomial(k, 0, n, x, y).body, 0, last, value, all_of(_counts(n, last, n - last), x > 0, y > 0)
    )


def _exponential(k: Expr, order: int, x: Expr) -> Series:
    body = falling(k, order) * x**k / call("factorial", k)
    if order < 0:
        return Series(body, 0, INFINITY, (exp(x) - 1) / x, unequal(x, 0))
    return Series(body, 0, INFINITY, x**order * exp(x))


def _partial_exponential(k: Expr, _: int, x: Expr, last: Expr) -> Series:
    value = exp(x) * (1 - call("chi2_cdf", 2 * x, 2 * last + 2))
    return Series(_exponential(k, 0, x).body, 0, last, value, all_of(_counts(last), x > 0))


def _vandermonde(k: Expr, _: int, m: Expr, n: Expr, last: Expr) -> Series:
    body = call("binomial", m, k) * call("binomial", n, last - k)
    return Series(body, 0, last, call("binomial", m + n, last), _counts(m, n, last))


SERIES: dict[str, Callable[..., Series]] = {
    "binomial": _binomial,
    "partial binomial": _partial_binomial,
    "exponential": _exponential,
    "partial exponential": _partial_exponential,
    "Vandermonde": _vandermonde,
    "logarithmic": lambda k, _, x: Series(x**k / k, 1, INFINITY, -log(1 - x), all_of(x >= -1, x < 1)),
    "zeta": lambda k, order: Series(1 / k**order, 1, INFINITY, ZETA[order]),
}


@rule("use the {name} sum")
def known_series(statement: Statement, *, name: str, order: int, parameters: list[Expr]) -> Lemma:
    require(-1 <= order <= HIGHEST_ORDER)
    index = fresh(statement, "k", *parameters)
    series = SERIES[name](index, order, *parameters)
    valid = all_of(*(equal(value, value) for value in parameters), series.valid)
    return Lemma(
        [claiming(statement, valid)],
        equal(call("sum", series.body, index, series.low, series.high), series.value),
    )
