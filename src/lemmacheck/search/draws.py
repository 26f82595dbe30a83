"""Random outcomes of an event, many at a time, in floating point."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.randomness import law_of
from lemmacheck.kernel.beyond.ranges import JOINS
from lemmacheck.kernel.beyond.statements import range_of
from lemmacheck.kernel.tree import Call, Expr, Formula, Number, Relation, Statement, Variable, expression

MOST_TERMS = 400
# Sides that are this close, relative to their size, may be a tie that rounding has broken.
TIE = 1e-9
_JOINS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": np.minimum,
    "max": np.maximum,
}
_SAME_NAME = "sqrt exp log log2 sin cos tan sinh cosh tanh abs floor ceil"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{name: getattr(special, name) for name in ("gamma", "erf", "erfc", "factorial")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan")},
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "Phi": special.ndtr,
    "binomial": special.binom,
    "pi": lambda: np.pi,
    "e": lambda: np.e,
}
DRAWS: dict[str, Callable[..., Any]] = {
    "Bernoulli": lambda rng, size, p: rng.random(size) < p,
    "Rademacher": lambda rng, size: 2 * rng.integers(2, size=size) - 1,
    "Binomial": lambda rng, size, n, p: rng.binomial(round(n), p, size),
    "Poisson": lambda rng, size, rate: rng.poisson(rate, size),
    "Normal": lambda rng, size, mean, variance: rng.normal(mean, np.sqrt(variance), size),
    "Uniform": lambda rng, size, low, high: rng.uniform(low, high, size),
    "Exponential": lambda rng, size, rate: rng.exponential(1 / rate, size),
    "Gamma": lambda rng, size, shape, rate: rng.gamma(shape, 1 / rate, size),
    "ChiSquared": lambda rng, size, freedom: rng.chisquare(freedom, size),
    "Beta": lambda rng, size, first, second: rng.beta(first, second, size),
}


class _Outcomes:
    def __init__(
        self, statement: Statement, point: Mapping[str, float], rng: np.random.Generator, size: int
    ) -> None:
        self.statement, self.point, self.rng, self.size = statement, point, rng, size
        self.drawn: dict[Expr, Any] = {}
        self.terms = 0

    def value(self, expr: Expr, values: Mapping[str, float]) -> Any:
        match expr:
            case Number(value):
                return float(value)
            case Variable(name):
                return values[name] if name in values else self._random(expr)
            case Call(function, [index]) if forms.sequence_of(expr):
                return self._random(Call(function, (expression(self._whole(index, values, least=1)),)))
            case Call(function) if function in JOINS:
                span = range_of(expr, function)
                indices = range(self._whole(span.low, values), self._whole(span.high, values) + 1)
                self.terms += len(indices)
                if self.terms > MOST_TERMS:
                    raise ValueError("too many terms")
                parts = [
                    self.value(span.body.body, {**values, span.body.variable: float(k)}) for k in indices
                ]
                return reduce(_JOINS[JOINS[function]], parts or [{"sum": 0.0, "prod": 1.0}[function]])
            case Call(function, arguments):
                parts = [self.value(part, values) for part in arguments]
                return reduce(_JOINS[function], parts) if function in _JOINS else _FUNCTIONS[function](*parts)
        raise ValueError("the term cannot be drawn")

    def _whole(self, expr: Expr, values: Mapping[str, float], least: float = -np.inf) -> int:
        value = float(self.value(expr, values))
        if not value.is_integer() or value < least:
            raise ValueError("an index is not whole")
        return int(value)

    def _random(self, term: Expr) -> Any:
        if term not in self.drawn:
            found = law_of(self.statement, term)
            parameters = [float(self.value(part, self.point)) for part in found.parameters]
            self.drawn[term] = DRAWS[found.name](self.rng, self.size, *parameters).astype(float)
        return self.drawn[term]

    def truth(self, event: Formula) -> tuple[Any, Any]:
        """Where the event surely happens, and where it possibly does."""
        if not isinstance(event, Relation):
            join = np.logical_and if event.kind == "and" else np.logical_or
            surely, possibly = zip(*(self.truth(part) for part in event.parts), strict=True)
            return reduce(join, surely), reduce(join, possibly)
        left, right = self.value(event.left, self.point), self.value(event.right, self.point)
        gap, slack = np.broadcast_to(left - right, self.size), TIE * (1 + np.abs(left) + np.abs(right))
        if not np.isfinite(gap).all():
            raise ValueError("the event is undefined at an outcome")
        room = {"<": -gap, ">": gap, "=": -np.abs(gap), "!": np.abs(gap)}[event.comparison[0]]
        return room > slack, room >= -slack


def count_outcomes(
    statement: Statement, event: Formula, point: Mapping[str, Any], rng: np.random.Generator, trials: int
) -> tuple[int, int] | None:
    """How often the event surely happened, and how often it may have. None if it cannot be simulated here."""
    try:
        with np.errstate(all="ignore"):
            values = {name: float(value) for name, value in point.items()}
            surely, possibly = _Outcomes(statement, values, rng, trials).truth(event)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None
    return int(surely.sum()), int(possibly.sum())
