"""The gamma function and its relatives. Proofs work with loggamma and its derivatives."""

import math
from fractions import Fraction
from functools import partial

from flint import arb

from lemmacheck.kernel.functions.record import (
    HALF,
    NAN,
    Fact,
    Function,
    equal,
    exp,
    floor,
    log,
    pi,
    unequal,
    whole,
    x,
    y,
)
from lemmacheck.kernel.tree import TRUE, Expr, Formula, all_of, any_of, call

# DERIVATIVES[k] is the k-th derivative of loggamma. Claims can name only the first two.
DERIVATIVES = ("loggamma", "digamma", *(f"polygamma{order}" for order in range(1, 7)))
BERNOULLI = (Fraction(1, 6), Fraction(-1, 30), Fraction(1, 42), Fraction(-1, 30), Fraction(5, 66))
ENVELOPING = "For x > 0 the remainder of Stirling's series has the sign of the first term left out."
gamma, loggamma = partial(call, "gamma"), partial(call, "loggamma")


def off_poles(value: Expr) -> Formula:
    return any_of(value > 0, unequal(floor(value), value))


def power_derivative(exponent: int, order: int) -> Expr:
    """The derivative of x^exponent of the given order."""
    return math.prod(range(exponent, exponent - order, -1)) * x ** (exponent - order)


def log_derivative(order: int) -> Expr:
    return power_derivative(-1, order - 1) if order else log(x)


def stirling(order: int, terms: int) -> Expr:
    """Stirling's series for the derivative of loggamma of the given order."""
    if order:
        total = log_derivative(order - 1) - log_derivative(order) / 2
    else:
        total = (x - HALF) * log(x) - x + log(2 * pi) / 2
    for k, bernoulli in enumerate(BERNOULLI[:terms], 1):
        total += bernoulli / (2 * k * (2 * k - 1)) * power_derivative(1 - 2 * k, order)
    return total


def stirling_facts(order: int) -> list[Fact]:
    name = DERIVATIVES[order]
    value = call(name, x)
    return [
        Fact(
            f"Stirling's series for {name}, {terms} terms",
            x > 0,
            value < stirling(order, terms) if (order + terms) % 2 else value > stirling(order, terms),
            ENVELOPING,
        )
        for terms in range(len(BERNOULLI))
    ]


def polygamma_ball(order: int, value: arb) -> arb:
    return (-1) ** order * math.factorial(order - 1) * arb(order).zeta(value) if value > 0 else NAN


def binomial_ball(top: arb, bottom: arb) -> arb:
    if top < 0 and bottom.is_integer() and bottom >= 0:
        return bottom.cos_pi() * (-top).rising(bottom) * (bottom + 1).rgamma()
    return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


DUPLICATION = loggamma(x / 2) + loggamma((x + 1) / 2) + (x - 1) * log(2) - log(pi) / 2

FUNCTIONS = [
    Function(
        "gamma",
        1,
        arb.gamma,
        domain=off_poles(x),
        rewrites=[(x > 0, exp(loggamma(x))), (x > -4, gamma(x + 1) / x)],
        signs=[(TRUE, "!=")],
    ),
    Function(
        "factorial",
        1,
        lambda value: (value + 1).gamma(),
        domain=off_poles(x + 1),
        rewrites=[(TRUE, gamma(x + 1))],
    ),
    Function(
        "binomial",
        2,
        binomial_ball,
        domain=any_of(off_poles(x + 1), all_of(whole(y), y >= 0)),
        rewrites=[
            (equal(y, 0), 1),
            (equal(y, 1), x),
            (equal(y, 2), x * (x - 1) / 2),
            (all_of(x > -1, y > -1, x - y > -1), gamma(x + 1) / (gamma(y + 1) * gamma(x - y + 1))),
            (all_of(x > -1, whole(y), y < 0), 0),
            (all_of(x > -1, whole(x - y), x < y), 0),
        ],
        signs=[(all_of(x >= 0, whole(x), whole(y)), ">=")],
        # binomial(t - 1, t) is 0 for small t > 0, and 1 at 0.
        continuous=False,
    ),
    Function(
        "loggamma",
        1,
        lambda value: value.lgamma() if value > 0 else NAN,
        domain=x > 0,
        rewrites=[(equal(x, 1), 0), (equal(x, HALF), log(pi) / 2)],
        smooth=x > 0,
        derivatives=[call("digamma", x)],
        increment=log_derivative(0),
        at_infinity=stirling(0, 4),
        facts=[
            *stirling_facts(0),
            Fact("Legendre's duplication", TRUE, equal(loggamma(x), DUPLICATION), "A classical identity."),
        ],
    ),
    Function(
        "digamma",
        1,
        arb.digamma,
        domain=off_poles(x),
        rewrites=[(equal(x, HALF), call("digamma", 1) - 2 * log(2))],
        smooth=x > 0,
        derivatives=[call("polygamma1", x)],
        increment=log_derivative(1),
        at_infinity=stirling(1, 4),
        facts=stirling_facts(1),
    ),
    *(
        Function(
            DERIVATIVES[order],
            1,
            partial(polygamma_ball, order),
            domain=x > 0,
            smooth=x > 0,
            derivatives=[call(name, x) for name in DERIVATIVES[order + 1 : order + 2]],
            trend=1 if order % 2 else -1,
            ends=(0, None),
            extent=(None, 0) if order % 2 else (0, None),
            signs=[(TRUE, "<" if order % 2 else ">")],
            increment=log_derivative(order),
            at_infinity=stirling(order, 4),
            facts=stirling_facts(order) if order < 4 else (),
        )
        for order in range(2, len(DERIVATIVES))
    ),
]
