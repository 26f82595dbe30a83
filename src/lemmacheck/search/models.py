"""Candidate witnesses from algebra: the places where a claim would fail, solved for or found by Z3."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from lemmacheck.kernel import logic, smt
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Formula,
    Number,
    Relation,
    Statement,
    any_of,
    call,
    relation,
    variable_names,
    walk,
)
from lemmacheck.search.sampling import Region
from lemmacheck.search.weights import transcendental

MOST_REGIONS = 12
SECONDS = 0.2


def failure_regions(statement: Statement, conclusion: Formula) -> Iterator[Region]:
    """The parts of the range in which a call is undefined, or the conclusion is false."""
    relations = [part for part in walk(conclusion) if isinstance(part, Relation)]
    needs = [domain for part in relations for _, domain in logic.domains(part)]
    # A narrow spike or dip sits where a square, or an absolute value, vanishes.
    calls = (part for part in walk(conclusion) if isinstance(part, Call) and part.function in ("pow", "abs"))
    sums = (part.arguments[0] for part in calls if isinstance(part.arguments[0], Call))
    needs += [relation(inside, "!=", 0) for inside in sums if variable_names(inside)][:4]
    count = 0
    for context in logic.cases(statement.conditions, statement.integers):
        for need in dict.fromkeys([*needs, conclusion]):
            with suppress(Rejected):
                if context.contradictory or context.holds(need):
                    continue
                for failure in logic.alternatives(logic.positive_form(any_of(need), negate=True)):
                    inside = logic.assuming(context, failure)
                    if not inside.contradictory and (count := count + 1) <= MOST_REGIONS:
                        yield Region(inside, statement.variables)


def algebraic_points(region: Region) -> Iterator[dict[str, Expr]]:
    """Z3's point in a region that has no transcendental part."""
    context = region.context
    if any(transcendental(term) for term, _ in context.hypotheses):
        return
    strategy = "integer" if context.integers & context.variables else "real"
    model = smt.solve(context.hypotheses, context, strategy, SECONDS).model
    if model:
        yield {name: _value(model[name]) if name in model else Number(Fraction(1)) for name in region.names}


def _value(value: Any) -> Expr:
    import z3

    if not z3.is_algebraic_value(value):
        return Number(Fraction(value.as_string()))
    near = value.approx(30).as_fraction()
    coefficients = [Fraction(part.as_string()) for part in value.poly()]
    if len(coefficients) == 3:
        c, b, a = coefficients
        centre = -b / (2 * a)
        root = call("sqrt", centre**2 - c / a)
        root = root if near > centre else call("neg", root)
        return centre + root if centre else root
    if not any(coefficients[1:-1]):
        root = call("pow", abs(coefficients[0] / coefficients[-1]), Fraction(1, len(coefficients) - 1))
        return root if near > 0 else -root
    return Number(near)
