"""Rules for claims with a condition `x -> a`.

For each value of the other variables, such a claim holds near a, on every side that the conditions allow.
Orders on the right stand for some function. Those on the left stand for every function: a proof shows that
much, and a refutation of a claim with none on the right shows that no function will do.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import Approach
from lemmacheck.kernel.analysis.intervals import known
from lemmacheck.kernel.analysis.orders import LARGE, SMALL, Error, Estimate, Reader
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.analysis.ratios import NOTHING, Quantity, Ratio
from lemmacheck.kernel.beyond.derivatives import sides
from lemmacheck.kernel.beyond.statements import (
    assuming,
    claiming,
    has_value,
    relation_of,
    require,
    scalar_part,
)
from lemmacheck.kernel.beyond.steps import rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.logic import positive_form
from lemmacheck.kernel.rules import without
from lemmacheck.kernel.signs import NEGATIVE, OF_COMPARISON, POSITIVE, ZERO
from lemmacheck.kernel.terms import ONE, to_tree
from lemmacheck.kernel.tree import Expr, Formula, Relation, Statement, any_of, variable_names

ORDERINGS = ("=", "<", "<=", ">", ">=")


def moving(statement: Statement) -> str:
    limit = limit_of(statement)
    require(limit and not forms.hides_constant(statement.conclusion), "the goal is not about a limit")
    assert limit is not None
    return limit[0]


def approaches(statement: Statement) -> Iterator[Approach]:
    """One for each side, except a side near which a condition fails."""
    name, limit = moving(statement), limit_of(statement)
    assert limit is not None
    whole = name in statement.integers and bool(forms.infinite(limit[1]))
    for path in sides(limit[1]).values():
        approach = Approach(without(known(statement), name), {name: path}, whole=whole)
        if not any(
            _fails(approach, part)
            for part in scalar_part(statement).conditions
            if name in variable_names(part)
        ):
            yield approach


def _fails(approach: Approach, condition: Formula) -> bool:
    with suppress(Rejected):
        return not approach.truth(positive_form(condition))
    return False


@rule("", asymptotic=True)
def near_enough(statement: Statement, *, condition: Formula) -> list[Statement]:
    """Only points near the end matter, so what holds there may be assumed."""
    require(all(approach.truth(positive_form(condition)) for approach in approaches(statement)))
    return [assuming(statement, condition)]


@rule("take the cases {options}", asymptotic=True)
def fixed_cases(statement: Statement, *, options: list[Formula]) -> list[Statement]:
    """The cases speak of the fixed variables, so a whole approach lies within one of them."""
    name = moving(statement)
    require(name not in variable_names(any_of(*options)), "a case depends on the variable that moves")
    return [claiming(statement, any_of(*options)), *(assuming(statement, option) for option in options)]


def difference(
    goal: Relation, approach: Approach, *, logarithms: bool
) -> tuple[Quantity, Estimate, Estimate]:
    """The left centre less the right one, and the two sides. The logarithm keeps order."""
    require(goal.comparison in ORDERINGS)
    reader = Reader(approach)
    left, right = ((reader.logarithm if logarithms else reader.of)(side) for side in (goal.left, goal.right))
    return left.centre.plus(right.centre.times(-ONE)), left, right


def accumulations(goal: Relation) -> list[Formula]:
    return [has_value(term) for term in dict.fromkeys(forms.calls(goal, "sum", "integral"))]


def eventual_sign(gap: Quantity, approach: Approach) -> int:
    """1, 0 or -1. A sum or an integral is compared with the rest of the gap, and then with its own weight."""
    if not gap.weight:
        return approach.sign(gap.term)
    for scale in (gap.term, gap.weight):
        with suppress(Rejected):
            limit = Ratio(gap, scale, approach).limit().value
            if sign := approach.sign(limit) * approach.sign(scale):
                return sign
    raise Rejected("a limit is out of reach")


def _absorbs(kept: Error, error: Error, approach: Approach) -> bool:
    """Whether adding the error's functions to those of `kept` gives nothing new."""
    ratio = Ratio(Quantity(error.size), kept.size, approach)
    if error.kind not in (*SMALL, "Theta"):
        return False
    return (
        ratio.is_bounded() if error.kind == "o" or kept.kind in ("O", "omega") else ratio.limit() == NOTHING
    )


def _within(gap: Quantity, comparison: str, error: Error, approach: Approach) -> list[Formula]:
    """Conditions on the fixed variables for gap/size to lie on the right side of a function of the error's kind."""
    allowed = OF_COMPARISON[comparison]
    ways = {1, -1} if allowed == ZERO else {(1 if allowed & POSITIVE else -1) * approach.sign(error.size)}
    if error.kind in LARGE:
        ways.discard(-1)
    if error.kind in SMALL and allowed != ZERO and not gap.weight:
        with suppress(Rejected):
            if approach.has_sign(gap.term, allowed | ZERO):
                return []
    ratio = Ratio(gap, error.size, approach)
    if not ways or (error.kind == "O" and ratio.is_bounded()):
        return []
    limit, finite = ratio.limit()
    if not finite:
        require(ways == {approach.sign(limit)}, "the remainder is too large")
        return []
    require(error.kind != "omega", "the remainder is too small")
    if error.kind == "o":
        return [to_tree(limit * way) >= 0 for way in sorted(ways)]
    return [to_tree(limit) > 0] if error.kind != "O" and 1 in ways else []


@rule("expand in series", asymptotic=True)
def expansion(statement: Statement, *, index: int, logarithms: bool) -> list[Statement]:
    """The right side's error with this index takes up the gap, and every error of the left side."""
    goal, needed = relation_of(statement), []
    for approach in approaches(statement):
        gap, left, right = difference(goal, approach, logarithms=logarithms)
        if right.errors:
            kept = right.errors[index]
            others = [error for place, error in enumerate(right.errors) if place != index]
            require(index >= 0 and all(error.kind in SMALL for error in others))
            require(all(_absorbs(kept, error, approach) for error in left.every_error))
            needed += _within(gap, goal.comparison, kept, approach)
            continue
        sign = eventual_sign(gap, approach)
        require((NEGATIVE, ZERO, POSITIVE)[sign + 1] & OF_COMPARISON[goal.comparison], "the claim fails")
        require(all(_absorbs(Error("Theta", gap.closed), error, approach) for error in left.every_error))
    return [claiming(statement, formula) for formula in (*dict.fromkeys(needed), *accumulations(goal))]


@rule("one side lies between {low} and {high}", asymptotic=True)
def between_bounds(statement: Statement, *, low: Expr, high: Expr, left: bool) -> list[Statement]:
    """The functions that stand in a relation to the other side include any that lies between two of them."""
    moving(statement)
    goal = relation_of(statement, *ORDERINGS)
    side = goal.left if left else goal.right
    require(not forms.calls(goal.left if left else goal, *forms.ORDERS))
    allowed = OF_COMPARISON[goal.comparison]
    wanted = [(low, low <= side)] * (not allowed & (NEGATIVE if left else POSITIVE))
    wanted += [(high, side <= high)] * (not allowed & (POSITIVE if left else NEGATIVE))
    return [
        *(
            replace(statement, conclusion=replace(goal, left=bound) if left else replace(goal, right=bound))
            for bound, _ in wanted
        ),
        *(claiming(statement, bounding) for _, bounding in wanted),
    ]


@rule("compare the leading terms", asymptotic=True)
def eventually_true(statement: Statement) -> list[Statement]:
    require(all(approach.truth(positive_form(statement.conclusion)) for approach in approaches(statement)))
    return []
