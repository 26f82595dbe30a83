"""Values of limits and derivatives."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import differentiated, known, scalar
from lemmacheck.kernel.analysis.orders import Reader
from lemmacheck.kernel.analysis.ratios import Ratio
from lemmacheck.kernel.beyond import derivatives
from lemmacheck.kernel.beyond.derivatives import at_point, one_sided, tending
from lemmacheck.kernel.beyond.expansions import approaches
from lemmacheck.kernel.beyond.statements import assuming, claiming, declaring, range_of, replaced, require
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.goals import NotEvident
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE
from lemmacheck.kernel.terms import ONE, to_tree
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Relation,
    Statement,
    Variable,
    conjuncts,
    expression,
    substitute,
    substitute_formula,
    variable_names,
)
from lemmacheck.search.analysis.looks import by_cases, closed_form, remembered, seen, tidy, values_of
from lemmacheck.search.beyond.engine import Known, Method, Search, tactic
from lemmacheck.search.beyond.expansions import nearness
from lemmacheck.search.beyond.general import is_call, open_terms


def _limit(statement: Statement, term: Expr, search: Search) -> tuple[Expr, Method]:
    here, function, end = at_point(statement, term, "limit")
    if forms.is_scalar(function.body):
        limits, method = list(one_sided(statement, here, function(here), end)), derivatives.limit_by_series
    else:
        moving, body = tending(statement, term)
        body = replaced(body, values_of(assuming(moving, *nearness(moving)), body, search))
        limits = [Ratio(Reader(side).of(body).centre, ONE, side).limit() for side in approaches(moving)]
        method = derivatives.limit_as_expansion
    require(limits and all(finite for _, finite in limits), "there is no finite limit")
    return to_tree(limits[0].value), search.using(method)


def _edges(tree: Expr, name: str) -> Iterator[Expr]:
    """Terms at whose zeros a tree may fail to be smooth, inner ones first."""
    if not isinstance(tree, Call) or name not in variable_names(tree):
        return
    if tree.function == "diff":
        body, bound, point = tree.arguments
        yield from _edges(substitute(body, dict.fromkeys(variable_names(bound), point)), name)
    if forms.is_form(tree):
        return
    for argument in tree.arguments:
        yield from _edges(argument, name)
    match tree.function, tree.arguments:
        case "pow", [base, exponent]:
            power = (
                convert(exponent, known(Statement((), frozenset(), (), TRUE))).rational
                if forms.is_scalar(exponent)
                else None
            )
            yield from [base] if power is None or power.q > 1 or power < 0 else []
        case "div", [_, bottom]:
            yield bottom
        case ("abs" | "sqrt" | "log2" | "gamma", [inner]):
            yield inner
        case "min" | "max", parts:
            yield from (first - second for place, first in enumerate(parts) for second in parts[:place])
        case function, parts:
            smooth = substitute_formula(FUNCTIONS[function].smooth, dict(zip("xyz", parts, strict=False)))
            yield from (part.left - part.right for part in conjuncts(smooth) if isinstance(part, Relation))


def _derivative(statement: Statement, term: Expr, search: Search) -> tuple[Expr, Method]:
    here, function, point = at_point(statement, term, "diff")
    context, around = known(statement), claiming(declaring(statement, here), TRUE)
    positive: list[Template] = []

    def avoid_edges(tree: Expr) -> None:
        nonlocal around
        for edge in dict.fromkeys(filter(forms.is_scalar, _edges(tree, here.name))):
            term = convert(edge, known(around))
            if here.name not in term.variables or known(around).sign(term) in (POSITIVE, NEGATIVE):
                continue
            value = convert(substitute(edge, {here.name: point}), context)
            require(sign := seen(context, value), "the point is at an edge")
            if sign == NONZERO:
                raise NotEvident(Constraint(value, NONZERO))
            positive.append(Template(here.name, edge if sign == POSITIVE else -edge))
            around = assuming(around, positive[-1].body > 0)

    # A closed form may need the variable to keep the sign that it has at the point.
    if not forms.is_scalar(function.body) and seen(context, convert(scalar(point), context)) == POSITIVE:
        with suppress(Rejected):
            if context.holds(point > 0):
                avoid_edges(1 / here)
    avoid_edges(function(here))
    form = closed_form(around, function(here), search)
    avoid_edges(form)
    slope = differentiated(form, here.name, around)[2]
    method = search.using(derivatives.differentiate, form=Template(here.name, form), positive=positive)
    return tidy(slope(point), context), method


def _at_an_edge(statement: Statement, term: Expr, search: Search) -> tuple[Expr, Method]:
    here, function, point = at_point(statement, term, "diff")
    limits = list(one_sided(statement, here, (function(here) - function(point)) / (here - point), point))
    require(len(limits) == 2 and limits[0].finite, "there is no derivative")
    return to_tree(limits[0].value), search.using(derivatives.difference_quotient)


def evaluated(goal: Statement, term: Expr, search: Search) -> tuple[Expr, Method]:
    statement = claiming(goal, TRUE)

    def compute() -> tuple[Expr, Method]:
        if is_call(term, "limit"):
            return _limit(statement, term, search)
        try:
            return _derivative(statement, term, search)
        except NotEvident:
            raise
        except Rejected:
            return _at_an_edge(statement, term, search)

    return remembered(search, ("local", statement, term), compute)


@tactic(10, "series and derivatives", shows="value")
def local_value(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "limit", "diff"):
        value, method = evaluated(goal, term, search)
        yield Known(Relation(term, "=", value), method)


@tactic(9, "series and derivatives", shows="value")
def integrand_at_end(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "diff"):
        here, function, point = at_point(goal, term, "diff")
        integral, context = range_of(function(here), "integral"), known(claiming(goal, TRUE))
        require(here in (integral.low, integral.high) and here.name not in variable_names(integral.body(0)))
        low = expression(0) if context.holds(scalar(point) > 0) else -forms.INFINITY
        value = integral.body(point) if integral.high == here else -integral.body(point)
        yield Known(
            Relation(term, "=", value), search.using(derivatives.moving_end, low=low, high=forms.INFINITY)
        )


@tactic(25, "cases")
def local_by_cases(goal: Statement, search: Search) -> Proof | None:
    """Take cases where the formula changes, or where the point may be at a kink."""
    for term in open_terms(goal):
        if is_call(term, "limit", "diff"):
            try:
                evaluated(goal, term, search)
            except NotEvident as error:
                return by_cases(goal, search, error.needed, search.prove)
            if isinstance(term, Call) and term.function == "diff" and isinstance(term.arguments[2], Variable):
                here, function, point = at_point(goal, term, "diff")
                for edge in filter(forms.is_scalar, _edges(function(here), here.name)):
                    value = convert(substitute(edge, {here.name: point}), known(goal))
                    if value and known(goal).sign(value) & ~NONZERO:
                        return by_cases(goal, search, Constraint(value, NONZERO), search.prove)
    return None
