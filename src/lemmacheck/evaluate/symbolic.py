"""Trees as SymPy expressions, built node by node. No text is ever given to SymPy."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.functions.gamma import DERIVATIVES
from lemmacheck.kernel.tree import Call, Expr, Number, Variable

LARGEST_POWER = 10_000


def _power(base: Any, exponent: Any) -> Any:
    huge = base.is_number and exponent.is_Rational and abs(exponent) > LARGEST_POWER
    return sympy.Pow(base, exponent, evaluate=not huge)


def _betainc(first: Any, second: Any, point: Any) -> Any:
    return sympy.betainc_regularized(first, second, 0, point)


def _binom_cdf(successes: Any, trials: Any, chance: Any) -> Any:
    count = sympy.floor(successes)
    tail = _betainc(trials - count, count + 1, 1 - chance)
    return sympy.Piecewise((0, successes < 0), (1, successes >= trials), (tail, True))


def _chi2_cdf(point: Any, freedom: Any) -> Any:
    mass = sympy.lowergamma(freedom / 2, point / 2) / sympy.gamma(freedom / 2)
    return sympy.Piecewise((0, point <= 0), (mass, True))


_SAME_NAME = "sqrt exp log sin cos tan asin acos atan sinh cosh tanh floor gamma loggamma digamma"
BUILDERS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in f"{_SAME_NAME} factorial binomial erf erfc".split()},
    **{name: lambda x, n=n: sympy.polygamma(n, x) for n, name in enumerate(DERIVATIVES[2:], 1)},
    "add": sympy.Add,
    "mul": sympy.Mul,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": _power,
    "pi": lambda: sympy.pi,
    "e": lambda: sympy.E,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "ceil": sympy.ceiling,
    "log2": lambda x: sympy.log(x, 2),
    "W0": sympy.LambertW,
    "Wm1": lambda x: sympy.LambertW(x, -1),
    "Phi": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "betainc": _betainc,
    "binom_cdf": _binom_cdf,
    "chi2_cdf": _chi2_cdf,
}


def to_sympy(tree: Expr, symbols: Mapping[str, Any]) -> Any:
    """A variable that is not in `symbols` becomes a plain Symbol. SymPy forgets domains: `x/x` becomes 1."""
    match tree:
        case Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Variable(name):
            return symbols[name] if name in symbols else sympy.Symbol(name)
        case Call(function, arguments) if function in BUILDERS:
            return BUILDERS[function](*(to_sympy(argument, symbols) for argument in arguments))
    raise LemmacheckError("This expression has no SymPy form.")
