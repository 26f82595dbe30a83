"""From trees to terms. Each rewriting keeps the value at every point of the context where the input has one."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq, fmpz
from quicktions import Fraction

from lemmacheck.kernel import signs
from lemmacheck.kernel.factoring import factor, is_zero, multiplied, proper, quotient, whole_power
from lemmacheck.kernel.functions import FUNCTIONS, PARAMETERS
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, within
from lemmacheck.kernel.terms import (
    NOUGHT,
    ONE,
    PI,
    Atom,
    Exponent,
    Term,
    Undefined,
    exponent_of,
    number,
    product,
    raised,
    total,
    variable,
)
from lemmacheck.kernel.tree import Call, Number, Operand, Variable, expression

if TYPE_CHECKING:
    from lemmacheck.kernel.context import Context

LONGEST_RECURRENCE = 64
Values = Mapping[str, Term]


def named(arguments: Sequence[Term]) -> Values:
    """A call's arguments under the names that records use."""
    return dict(zip(PARAMETERS, arguments, strict=False))


def convert(tree: Operand, context: Context, values: Values | None = None) -> Term:
    match expression(tree):
        case Number(value):
            return number(value)
        case Variable(name):
            return variable(name) if values is None else values[name]
        case Call(function, arguments):
            return context.apply(function, tuple(convert(part, context, values) for part in arguments))
    raise TypeError(tree)


def rebuild(term: Term, context: Context, replacements: Mapping[Atom, Term] | None = None) -> Term:
    """Simplify again with what this context knows, after putting in any replacements."""
    atoms = dict(replacements or {})

    def of_term(term: Term) -> Term:
        for atom in term.atoms:
            if atom not in atoms:
                arguments = tuple(map(of_term, atom.arguments))
                atoms[atom] = context.apply(atom.function, arguments) if arguments else atom.term
        if all(atoms[atom] == atom.term and atom.function != "group" for atom in term.atoms):
            return term
        return total(
            product(context.apply("pow", (atoms[atom], number(k))) for atom, k in monomial) * coefficient
            for monomial, coefficient in term.items
        )

    return of_term(term)


def apply(function: str, arguments: tuple[Term, ...], context: Context) -> Term:
    match function, arguments:
        case "add", _:
            return total(arguments)
        case "mul", _:
            return product(arguments)
        case "neg", [value]:
            return -value
        case "group", [value]:
            return value
        case "div", [top, bottom]:
            return quotient(top, bottom)
        case "pow", [base, exponent]:
            return _power(base, proper(exponent), context)
        case "exp", [value]:
            return _exponential(proper(value))
        case "log", [value]:
            return _logarithm(value, context)
        case "min" | "max", _ if len(arguments) != 2:
            return reduce(lambda left, right: context.apply(function, (left, right)), arguments)
    arguments = tuple(map(proper, arguments))
    record, values = FUNCTIONS[function], named(arguments)
    if record.reflection and _looks_negative(arguments[0], context):
        return convert(record.reflection, context, values)
    for condition, result in record.rewrites:
        if context.holds(condition, values):
            return convert(result, context, values)
    if record.increment and abs(shift := arguments[0].constant) <= LONGEST_RECURRENCE:
        (here,) = arguments
        if shift >= 1 and context.sign(here - 1) == POSITIVE:
            return context.apply(function, (here - 1,)) + convert(record.increment, context, {"x": here - 1})
        if shift < 0 and context.sign(here) == POSITIVE:
            return context.apply(function, (here + 1,)) - convert(record.increment, context, values)
    special = _special_value(function, arguments, context)
    return Atom.of(function, *arguments).term if special is None else special


def _looks_negative(term: Term, context: Context) -> bool:
    possible = context.sign(term) & NONZERO
    return possible == NEGATIVE or (possible == NONZERO and term.items[-1][1] < 0)


def _special_value(function: str, arguments: tuple[Term, ...], context: Context) -> Term | None:
    match function, arguments:
        case "floor", [value]:
            whole = total(part for part in value.summands() if context.is_integer(part))
            if (whole := whole + int((value - whole).constant.floor())) or not value:
                return whole + context.apply("floor", (value - whole,)) if value != whole else whole
            low, high = context.span(Atom.of("floor", value).term)
            if low.infinite or high.infinite or high.value - low.value > 1:
                return None
            # Beside a step, an exact comparison may tell what the range cannot.
            above = context.sign(value - high.value)
            return (
                number(low.value if above == NEGATIVE else high.value)
                if above == NEGATIVE or within(above, NONNEGATIVE)
                else None
            )
        case "sin" | "cos", [angle]:
            return _circular(function, angle, context)
        case "W0" | "Wm1", [value]:
            # W(w exp(w)) = w, for w on the branch.
            branch = NONNEGATIVE if function == "W0" else NONPOSITIVE
            for monomial, _ in value.items[:1] or [((), 0)]:
                w = total(atom.arguments[0] * number(k) for atom, k in monomial if atom.function == "exp")
                if is_zero(value - w * _exponential(w)) and within(context.sign(w + 1), branch):
                    return w
        case "binom_cdf", [count, trials, chance]:
            for atom in count.atoms:
                if atom.function == "floor" and context.is_integer(rest := count - atom.term):
                    return (
                        context.apply(function, (rest + atom.arguments[0], trials, chance))
                        if atom not in rest.atoms
                        else None
                    )
    return None


def _circular(function: str, angle: Term, context: Context) -> Term | None:
    other = "cos" if function == "sin" else "sin"
    turn = whole_power(PI * 2, -1)
    if turns := total(part for part in angle.summands() if context.is_integer(part * turn)):
        return context.apply(function, (angle - turns,))
    multiple = dict(angle.items).get(PI.items[0][0], fmpq(0))
    if (quarters := int((2 * multiple).floor())) and (quarters == 2 * multiple or len(angle.items) == 1):
        # A quarter turn takes sin to cos, and cos to -sin.
        value = context.apply(other if quarters % 2 else function, (angle - PI * fmpq(quarters, 2),))
        return -value if (quarters + (function == "cos")) % 4 >= 2 else value
    if (inner := angle.atom) and inner.function in ("asin", "atan"):
        (value,) = inner.arguments
        if inner.function == "asin":
            return value if function == "sin" else _root(ONE - value * value, Fraction(1, 2), context)
        return (value if function == "sin" else ONE) * _root(value * value + 1, Fraction(-1, 2), context)
    return None


def _power(base: Term, exponent: Term, context: Context) -> Term:
    if (value := exponent.rational) is not None:
        return whole_power(base, int(value)) if value.q == 1 else _root(base, exponent_of(value), context)
    possible = context.sign(base)
    if possible == POSITIVE:
        return context.apply("exp", (exponent * context.apply("log", (base,)),))
    if context.sign(exponent) == ZERO:
        return ONE
    if possible == ZERO and not context.sign(exponent) & ZERO:
        return NOUGHT
    if possible == NEGATIVE:
        for parity in (0, 1):
            if context.is_integer((exponent + parity) * fmpq(1, 2)):
                return _power(-base, exponent, context) * (-1) ** parity
        return Atom.of("pow", -ONE, exponent).term * _power(-base, exponent, context)
    if (
        (steps := exponent.constant).q == 1
        and steps > 0
        and within(context.sign(exponent - steps), NONNEGATIVE)
    ):
        return whole_power(base, int(steps)) * _power(base, exponent - steps, context)
    positive = tuple(power for power in factor(base)[1] if context.sign(power[0]) == POSITIVE)
    if positive:
        scale = multiplied(fmpq(1), positive)
        rest = Atom.of("pow", proper(quotient(base, scale)), exponent).term
        return rest * context.apply("exp", (exponent * context.apply("log", (scale,)),))
    return Atom.of("pow", proper(base), exponent).term


def _nonnegative_factors(term: Term, context: Context, *, nonzero: bool) -> list[tuple[Term, Exponent]]:
    """Write a nonnegative term as a product of powers of bases that are each nonnegative."""
    content, factors = factor(term)
    if not content:
        return [(NOUGHT, 1)]
    sign, settled = (1 if content > 0 else -1), _prime_factors(abs(content))
    weak: list[tuple[Term, Exponent]] = []
    unsettled = []
    for base, exponent in factors:
        possible = context.sign(base) & (NONZERO if nonzero or exponent < 0 else signs.ANY)
        if exponent.denominator > 1:
            possible &= NONNEGATIVE
        if possible & NONZERO != NONZERO:
            oriented, flip = (-base, -1 if exponent % 2 else 1) if possible & NEGATIVE else (base, 1)
        elif exponent % 2 == 0:
            oriented, flip = context.apply("abs", (base,)), 1
        else:
            unsettled.append((base, exponent))
            continue
        sign *= flip
        (weak if possible & ZERO else settled).append((oriented, exponent))
    if unsettled or sign < 0:
        # A factor that may vanish says nothing about the sign of the rest, so it stays with the rest.
        return [*settled, (multiplied(fmpq(sign), (*weak, *unsettled)), 1)]
    return settled + weak


def _prime_factors(value: fmpq) -> list[tuple[Term, Exponent]]:
    return [
        (number(prime), direction * int(count))
        for part, direction in ((value.p, 1), (value.q, -1))
        for prime, count in fmpz(part).factor_smooth(12)
    ]


def _root(base: Term, exponent: Exponent, context: Context) -> Term:
    if context.sign(base) == ZERO:
        base = NOUGHT
    if (value := base.rational) is not None and value < 0:
        raise Undefined("a root of a negative number")
    factors = _nonnegative_factors(base, context, nonzero=exponent < 0)
    return math.prod((raised(part, multiplicity * exponent) for part, multiplicity in factors), start=ONE)


def _logarithm(value: Term, context: Context) -> Term:
    def of_factor(base: Term) -> Term:
        if base.rational is not None and base.rational <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        if base.atom and base.atom.function == "exp":
            return base.atom.arguments[0]
        for sign in (1, -1):
            if (lambert := (base * sign).atom) and lambert.function in ("W0", "Wm1"):
                return context.apply("log", (lambert.arguments[0] * sign,)) - lambert.term
        return NOUGHT if base == ONE else Atom.of("log", base).term

    factors = _nonnegative_factors(value, context, nonzero=True)
    return total(of_factor(base) * number(multiplicity) for base, multiplicity in factors)


def _exponential(value: Term) -> Term:
    def of_summand(unit: Term, coefficient: fmpq) -> Term:
        is_logarithm = unit.atom and unit.atom.function == "log"
        base = unit.atoms[0].arguments[0] if is_logarithm else Atom.of("exp", unit).term
        return raised(base, exponent_of(coefficient))

    return product(
        of_summand(Term({monomial: fmpq(1)}), coefficient) for monomial, coefficient in value.items
    )
