"""What is true at one exact point. Only a certified answer is True or False."""

from collections.abc import Mapping
from contextlib import suppress

from flint import arb, ctx

from lemmacheck.kernel import signs
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero
from lemmacheck.kernel.logic import domains, positive_form
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.numeric import PRECISIONS, Balls, constant_signs, signs_of
from lemmacheck.kernel.tree import Call, Expr, Formula, Relation, Statement, call, substitute, variable_names

Point = Mapping[str, Expr]


class NoValue(Exception):
    """The call is certainly undefined at the point."""

    def __init__(self, term: Call) -> None:
        self.term = term


def value(expr: Expr, point: Point, bits: int = 128) -> arb:
    """Enclose an expression that is known to be defined at the point."""
    constant = substitute(expr, point)
    with ctx.workprec(bits):
        ball = enclose(constant, {})
        return ball if ball.is_finite() else Balls({}).of(convert(constant, context_of((), frozenset())))


def _sign(constant: Expr) -> signs.Signs:
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            ball = enclose(constant, {})
        if (found := signs_of(ball)) != signs.ANY:
            return found
        # Ties, and values on the edge of a domain, need exact arithmetic.
        with suppress(Rejected):
            for part, domain in () if ball.is_finite() else domains(constant):
                if not truth(domain, {}):
                    raise NoValue(part)
            term = convert(constant, context_of((), frozenset()))
            if (found := signs.ZERO if is_zero(term) else constant_signs(term, (bits,))) != signs.ANY:
                return found
    raise Rejected("a comparison at the point cannot be decided")


def truth(formula: Formula, point: Point) -> bool:
    """Read a formula in positive form from left to right. Raises NoValue, or Rejected if it cannot tell."""
    if not isinstance(formula, Relation):
        return (all if formula.kind == "and" else any)(truth(part, point) for part in formula.parts)
    try:
        found = _sign(substitute(formula.left - formula.right, point))
    except NoValue as error:
        written = (part for part, _ in domains(formula) if substitute(part, point) == error.term)
        raise NoValue(next(written, error.term)) from None
    return signs.within(found, signs.OF_COMPARISON[formula.comparison])


def _certainly(formula: Formula, point: Point) -> bool:
    try:
        return truth(formula, point)
    except (NoValue, Rejected):
        return False


def meets_conditions(statement: Statement, point: Point) -> bool:
    """Whether the point is certified to give every variable a value, and to meet every condition."""
    if set(point) != set(statement.variables) or any(variable_names(part) for part in point.values()):
        return False
    for name, part in point.items():
        if not _certainly(
            Relation(call("floor", part) if name in statement.integers else part, "=", part), {}
        ):
            return False
    # A true alternative is not enough: reading from the left may stop at one that has no value.
    return all(_certainly(positive_form(condition), point) for condition in statement.conditions)
