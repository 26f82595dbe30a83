"""Rules for limit and diff.

A limit is taken over the points near its end, other than the end itself, at which the term has a value, and
there must be such points. It is a real number. A derivative is two-sided.
"""

from collections.abc import Iterator
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import Approach, Lacking, towards
from lemmacheck.kernel.analysis.intervals import continuity, differentiated, exists, known, scalar
from lemmacheck.kernel.beyond.statements import (
    assuming,
    claiming,
    declaring,
    fresh,
    has_value,
    outer_forms,
    range_of,
    relation_of,
    require,
    within,
)
from lemmacheck.kernel.beyond.steps import rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.limits import Behaviour
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Relation,
    Statement,
    Variable,
    all_of,
    call,
    variable_names,
)


def at_point(statement: Statement, term: Expr, function: str) -> tuple[Variable, Template, Expr]:
    """A limit or a derivative taken apart: a new variable, the function, and the point."""
    match term:
        case Call(name, [body, Variable(bound), point]) if name == function:
            return fresh(claiming(statement, TRUE), bound), Template(bound, body), point
    raise Rejected(f"the term is not a {function}")


def sides(end: Expr) -> dict[int, Expr]:
    """A path to the end for each direction from which it can be reached."""
    if way := forms.infinite(end):
        return {-way: towards(None, -way)}
    return {inward: towards(scalar(end), inward) for inward in (1, -1)}


def one_sided(statement: Statement, here: Variable, body: Expr, end: Expr) -> Iterator[Behaviour]:
    """The limit from each side, except a side near which the term has no value at all."""
    for path in sides(end).values():
        approach = Approach(known(statement), {here.name: path})
        try:
            term = approach.term(body)
        except Lacking:
            continue
        yield approach.limit(term)


@rule("expand in series")
def limit_by_series(statement: Statement) -> list[Statement]:
    goal = relation_of(statement, "=")
    here, function, end = at_point(statement, goal.left, "limit")
    limits = list(one_sided(statement, here, function(here), end))
    require(limits and all(finite for _, finite in limits), "there is no finite limit")
    return [claiming(statement, Relation(to_tree(limit), "=", goal.right)) for limit, _ in limits]


def tending(statement: Statement, term: Expr) -> tuple[Statement, Expr]:
    """A statement in which a limit's variable tends to its end, and the limit's body.

    A body that is summed up to the variable has values only at whole numbers.
    """
    here, function, end = at_point(statement, term, "limit")
    body = function(here)
    counting = [
        part for part in outer_forms(body) if isinstance(part, Call) and part.function in ("sum", "prod")
    ]
    whole = bool(forms.infinite(end)) and any(here in part.arguments[2:] for part in counting)
    return assuming(declaring(statement, here, integer=whole), Relation(here, "->", end)), body


@rule("")
def limit_as_expansion(statement: Statement) -> list[Statement]:
    goal = relation_of(statement, "=")
    moving, body = tending(statement, goal.left)
    end = at_point(statement, goal.left, "limit")[2]
    return [
        claiming(
            statement, all_of(*(has_value(part) for part in (goal.right, end) if not forms.infinite(part)))
        ),
        replace(moving, conclusion=Relation(body, "=", goal.right + call("o", 1))),
    ]


@rule("differentiate {form}")
def differentiate(statement: Statement, *, form: Template, positive: list[Template]) -> list[Statement]:
    """The function equals a smooth form on an open set around the point.

    The set is where some terms are positive. It is open, since each is continuous where those before it are positive.
    """
    goal = relation_of(statement, "=")
    here, function, point = at_point(statement, goal.left, "diff")
    around, premises = claiming(declaring(statement, here), TRUE), []
    for term in (template(here) for template in positive):
        premises.append(claiming(around, all_of(exists(term), *continuity(term, here.name))))
        around = assuming(around, term > 0)
    smooth, _, slope = differentiated(form(here), here.name, around)
    return [
        claiming(statement, all_of(has_value(point), *(template(point) > 0 for template in positive))),
        *premises,
        claiming(around, smooth),
        claiming(around, Relation(function(here), "=", form(here))),
        claiming(statement, Relation(slope(point), "=", goal.right)),
    ]


@rule("take the limit of the difference quotient")
def difference_quotient(statement: Statement) -> list[Statement]:
    goal = relation_of(statement, "=")
    here, function, point = at_point(statement, goal.left, "diff")
    limits = list(one_sided(statement, here, (function(here) - function(point)) / (here - point), point))
    require(len(limits) == 2 and all(finite for _, finite in limits), "there is no derivative")
    return [claiming(statement, Relation(to_tree(limit), "=", goal.right)) for limit, _ in limits]


@rule("differentiate the integral in its end")
def moving_end(statement: Statement, *, low: Expr, high: Expr) -> list[Statement]:
    """On an open interval where the integral has a value and the integrand is continuous, this is its derivative."""
    goal = relation_of(statement, "=")
    here, function, point = at_point(statement, goal.left, "diff")
    integral = range_of(function(here), "integral")
    way, other = (1, integral.low) if integral.high == here else (-1, integral.high)
    require(
        here in (integral.low, integral.high) and here.name not in variable_names(integral.body(0) + other)
    )
    around = claiming(declaring(statement, here), TRUE, *within(here, low, high, strictly=True))
    slope = Relation(way * integral.body(point), "=", goal.right)
    return [
        claiming(statement, all_of(has_value(point), *within(point, low, high, strictly=True), slope)),
        claiming(around, all_of(exists(integral.body(here)), *continuity(integral.body(here), here.name))),
        claiming(around, has_value(integral.tree)),
    ]
