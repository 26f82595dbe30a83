"""Arb enclosures of terms. A finite ball proves that the term is defined on the whole of its input."""

from flint import arb, ctx, fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.balls import apply_ball, rational
from lemmacheck.kernel.functions.algebraic import power_ball
from lemmacheck.kernel.functions.record import NAN
from lemmacheck.kernel.terms import Atom, Exponent, Term

PRECISIONS = (128, 1024, 8192)


class Balls(dict[tuple[Atom, Exponent], arb]):
    """Evaluates terms at one assignment of balls to variables, remembering each power of an atom."""

    def __init__(self, point: dict[str, arb]) -> None:
        self.point = point

    def __missing__(self, power: tuple[Atom, Exponent]) -> arb:
        atom, exponent = power
        if exponent != 1:
            base = self[atom, 1]
            value = power_ball(base, arb(rational(exponent))) if base.is_finite() else NAN
        elif atom.function == "var":
            value = self.point[atom.name]
        elif atom.function == "group":
            value = self.of(atom.term)
        else:
            value = apply_ball(atom.function, [self.of(argument) for argument in atom.arguments])
        self[power] = value = value if value.is_finite() else NAN
        return value

    def of(self, term: Term) -> arb:
        result = arb(0)
        summand: arb | fmpq
        for monomial, summand in term.items:
            for power in monomial:
                summand = self[power] * summand
            result += summand
        return result


def signs_of(ball: arb) -> signs.Signs:
    if ball > 0:
        return signs.POSITIVE
    if ball < 0:
        return signs.NEGATIVE
    return signs.ZERO if ball.is_zero() else signs.ANY


def constant_signs(term: Term, precisions: tuple[int, ...] = PRECISIONS) -> signs.Signs:
    """The sign of a term without variables, at rising precision."""
    for bits in precisions:
        with ctx.workprec(bits):
            if (found := signs_of(Balls({}).of(term))) != signs.ANY:
                return found
    return signs.ANY
