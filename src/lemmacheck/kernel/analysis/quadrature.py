"""Arb's rigorous quadrature of a tree in one variable. A finite ball also proves the tree defined on the range."""

import math
from collections.abc import Callable
from functools import reduce

from flint import acb, arb, ctx

from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.tree import Call, Expr, variable_names

BITS = 96
MOST_EVALUATIONS = 20_000
NAN = acb(arb.nan(), arb.nan())


def _on_the_right(function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if z.real > 0 else NAN


def _larger(first: acb, second: acb) -> acb:
    return first if first.real > second.real else second if second.real > first.real else NAN


def _power(base: acb, exponent: acb) -> acb:
    if exponent.imag.is_zero() and exponent.real.is_integer():
        whole = int(exponent.real.unique_fmpz() or 0)
        # Arb's own power is not finite on a ball around zero.
        return math.prod([base] * whole, start=acb(1)) if 0 <= whole <= 16 else base**whole
    return base**exponent if base.real > 0 else NAN


def _floor(z: acb) -> acb:
    return acb(whole) if (whole := z.real.floor()).is_integer() and z.real > whole else NAN


# Each is analytic on any ball on which it is finite, and agrees there with the real function on its domain.
ANALYTIC: dict[str, Callable[..., acb]] = {
    **{
        name: getattr(acb, name)
        for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc")
    },
    **{name: _on_the_right(getattr(acb, name)) for name in ("log", "sqrt", "gamma", "digamma")},
    "add": lambda *parts: sum(parts, acb(0)),
    "mul": lambda *parts: math.prod(parts, start=acb(1)),
    "neg": acb.__neg__,
    "div": acb.__truediv__,
    "pow": _power,
    "abs": lambda z: _larger(z, -z),
    "max": lambda *parts: reduce(_larger, parts),
    "min": lambda *parts: -reduce(_larger, (-part for part in parts)),
    "floor": _floor,
    "ceil": lambda z: -_floor(-z),
    "log2": _on_the_right(lambda z: z.log() / arb(2).log()),
    "loggamma": _on_the_right(acb.lgamma),
    "W0": _on_the_right(acb.lambertw),
    "Phi": lambda z: (-z / arb(2).sqrt()).erfc() / 2,
    "atan": lambda z: z.atan() if abs(z.imag) < 1 or z.real > 0 or z.real < 0 else NAN,
    "asin": lambda z: z.asin() if abs(z.real) < 1 else NAN,
    "acos": lambda z: z.acos() if abs(z.real) < 1 else NAN,
}


def _continued(tree: Expr) -> Callable[[acb], acb]:
    if not variable_names(tree):
        constant = acb(enclose(tree, {}))
        return lambda _: constant
    if not isinstance(tree, Call):
        return lambda z: z
    function, parts = ANALYTIC.get(tree.function), [_continued(part) for part in tree.arguments]

    def value(z: acb) -> acb:
        arguments = [part(z) for part in parts]
        return function(*arguments) if function and all(part.is_finite() for part in arguments) else NAN

    return value


def enclose_integral(integrand: Template, low: Expr, high: Expr, *, bits: int) -> arb:
    """The integral of a scalar tree with no other variable, between two numbers, to about this many bits."""
    with ctx.workprec(BITS):
        continued = _continued(integrand.body)

        def value(z: acb, analytic: bool) -> acb:
            # Where it does not ask for an analytic function, Arb stays on the real line.
            on_line = not analytic and z.imag.is_zero()
            real = enclose(integrand.body, {integrand.variable: z.real}) if on_line else arb.nan()
            return acb(real) if real.is_finite() else continued(z)

        start, stop = enclose(low, {}), enclose(high, {})
        if not start < stop:
            return arb.nan()
        tolerance = arb(2) ** -bits
        found = acb.integral(
            value, start, stop, rel_tol=tolerance, abs_tol=tolerance**2, eval_limit=MOST_EVALUATIONS
        )
        return found.real if found.is_finite() else arb.nan()
