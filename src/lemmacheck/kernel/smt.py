"""Polynomial real arithmetic, decided by Z3. Whatever is not algebraic becomes a variable with a range."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq
from quicktions import Fraction

from lemmacheck.kernel import signs
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.spans import End
from lemmacheck.kernel.terms import Atom, Exponent, Term, exponent_of

HIGHEST_ROOT = 12
HIGHEST_POWER = 200
RANGE_BITS = 20
# Z3 does not heed its time limit while it isolates the roots of a polynomial with longer numbers.
LONGEST_TIMED_BITS = 5000
STRATEGIES = ("real", "reordered", "integer")


class Answer(NamedTuple):
    """The status is "unsat" only if no point of the context meets the constraints. A model is a mere hint."""

    status: str
    model: dict[str, Any]


def solve(
    constraints: Sequence[Constraint], context: Context, strategy: str, seconds: float | None
) -> Answer:
    import z3

    numbers = (coefficient for term, _ in constraints for _, coefficient in term.items)
    if seconds is not None and any(number.height_bits() > LONGEST_TIMED_BITS for number in numbers):
        return Answer("unknown", {})
    problem = _Problem(context, integers=strategy == "integer")
    for constraint in constraints:
        problem.require(problem.term(constraint.term), constraint.allowed)
    # A fresh Z3 context makes the run, and so the replay, independent of earlier problems.
    fresh = z3.Context()
    if strategy == "integer":
        solver = z3.Solver(ctx=fresh)
    else:
        tactic = z3.Tactic("qfnra-nlsat", fresh)
        solver = (z3.With(tactic, shuffle_vars=True, seed=1) if strategy == "reordered" else tactic).solver()
    if seconds is not None:
        solver.set(timeout=max(1, round(1000 * seconds)))
    solver.from_string("\n".join(problem.lines))
    status = str(solver.check())
    model = solver.model() if status == "sat" else {}
    values = {symbol.name(): model[symbol] for symbol in model}
    return Answer(
        status, {name: values[symbol] for name, symbol in problem.variables.items() if symbol in values}
    )


def _number(value: fmpq) -> str:
    text = f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {text})" if value < 0 else text


def _rounded_down(value: fmpq) -> fmpq:
    """Long numbers make Z3 slow."""
    if value.height_bits() <= 2 * RANGE_BITS:
        return value
    size = value.p.bit_length() - value.q.bit_length()
    unit = fmpq(2) ** (max(size, -2 * RANGE_BITS) - RANGE_BITS)
    return (value / unit).floor() * unit


class _Problem:
    """SMT-LIB text. Each assertion is true wherever the terms that it came from are defined."""

    def __init__(self, context: Context, *, integers: bool) -> None:
        self.context, self.integers = context, integers
        self.lines: list[str] = []
        self.variables: dict[str, str] = {}
        self._symbols: dict[tuple[Atom, Exponent], str] = {}

    def require(self, text: str, allowed: signs.Signs) -> None:
        if allowed != signs.ANY:
            comparison = "distinct" if allowed == signs.NONZERO else signs.COMPARISON.get(allowed)
            self.lines.append(f"(assert ({comparison} {text} 0.0))" if comparison else "(assert false)")

    def term(self, term: Term) -> str:
        summands = (
            f"(* 1.0 {_number(coefficient)} {' '.join(self._power(*power) for power in monomial)})"
            for monomial, coefficient in term.items
        )
        return f"(+ 0.0 0.0 {' '.join(summands)})"

    def _fresh(self, sort: str = "Real") -> str:
        symbol = f"v{len(self.lines)}"
        self.lines.append(f"(declare-const {symbol} {sort})")
        return symbol if sort == "Real" else f"(to_real {symbol})"

    def _power(self, atom: Atom, exponent: Exponent) -> str:
        if (atom, exponent) not in self._symbols:
            top, root = exponent.numerator, exponent.denominator
            if exponent == 1:
                text = self._atom(atom)
            elif root > HIGHEST_ROOT or abs(top) > HIGHEST_POWER:
                text = self._ranged(self._fresh(), Term({((atom, exponent),): fmpq(1)}))
            elif abs(top) > 1:
                unit = self._power(atom, exponent_of(Fraction(exponent, abs(top))))
                text = f"(* {' '.join([unit] * abs(top))})"
            elif top < 0:
                text = self._fresh()
                self.require(f"(- (* {text} {self._power(atom, -exponent)}) 1.0)", signs.ZERO)
            else:
                text = self._fresh()
                self.require(text, signs.NONNEGATIVE)
                self.require(f"(- (* {' '.join([text] * root)}) {self._power(atom, 1)})", signs.ZERO)
            self._symbols[atom, exponent] = text
        return self._symbols[atom, exponent]

    def _atom(self, atom: Atom) -> str:
        if atom.function in ("group", "abs", "min", "max"):
            first = self.term(atom.arguments[0])
            if atom.function == "group":
                return first
            second = f"(- {first})" if atom.function == "abs" else self.term(atom.arguments[1])
            return f"(ite ({'<=' if atom.function == 'min' else '>='} {first} {second}) {first} {second})"
        if atom.function == "var":
            self.variables[atom.name] = f"v{len(self.lines)}"
        symbol = self._fresh("Int" if self.integers and self.context.is_integer(atom.term) else "Real")
        return symbol if atom.function == "var" else self._ranged(symbol, atom.term)

    def _ranged(self, symbol: str, term: Term) -> str:
        self.require(symbol, self.context.sign(term))
        low, high = self.context.span(term)
        self._above(symbol, low)
        self._above(f"(- {symbol})", -high)
        return symbol

    def _above(self, text: str, end: End) -> None:
        if not end.infinite and abs(end.value) < 2**100:
            gap = f"(- {text} {_number(_rounded_down(end.value))})"
            self.require(gap, signs.POSITIVE if end.open else signs.NONNEGATIVE)
