"""Rearranging a sum, product, maximum or minimum. Both forms have a value at the same points, and the same one."""

from dataclasses import replace

from flint import arb, fmpq

from lemmacheck.kernel import forms, logic, points
from lemmacheck.kernel.balls import evaluate
from lemmacheck.kernel.beyond.statements import (
    Range,
    Tree,
    claiming,
    declaring,
    fresh,
    has_value,
    is_plain,
    polynomial,
    range_of,
    replaced,
    require,
    tidied,
    with_children,
    within,
)
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.record import equal, whole
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Formula,
    Statement,
    Variable,
    all_of,
    children,
    expression,
    variable_names,
)

JOINS = {"sum": "add", "prod": "mul", "maximum": "max", "minimum": "min"}
EXTREMES = ("maximum", "minimum")
MOST_TERMS = 5000


def integer_value(expr: Expr) -> int | None:
    """The value of a constant that is certainly a whole number."""
    if variable_names(expr) or not forms.is_scalar(expr):
        return None
    value = evaluate(expr, {})
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else None
    exact = value.unique_fmpz() if value.is_integer() and abs(value) < arb(2) ** 4096 else None
    return None if exact is None else int(exact)


def joined(function: str, parts: list[Expr]) -> Expr:
    if len(parts) > 1:
        return Call(JOINS[function], tuple(parts))
    require(parts or function not in EXTREMES, "an empty range has no extreme")
    return parts[0] if parts else expression(int(function == "prod"))


def unrolled(node: Tree, most: int = MOST_TERMS) -> Tree:
    """Write out each range whose ends are numbers, as long as that makes at most so many terms."""
    if isinstance(node, Call) and node.function in JOINS:
        span = range_of(node, *JOINS)
        low, high = integer_value(span.low), integer_value(span.high)
        if (
            low is not None
            and high is not None
            and high - low < most
            and (high >= low or span.function not in EXTREMES)
        ):
            share = most // max(1, high - low + 1)
            return joined(span.function, [unrolled(span.body(k), share) for k in range(low, high + 1)])  # type: ignore[return-value]
    return with_children(node, (unrolled(part, most) for part in children(node)))


def whole_ends(statement: Statement, span: Range, *more: Formula) -> Statement:
    """That the lower end is whole, and that the upper one is whole or, for a sum, infinite."""
    ends = [span.low] if span.function == "sum" and forms.infinite(span.high) > 0 else [span.low, span.high]
    nonempty = [span.low <= span.high] * (span.function in EXTREMES)
    return claiming(statement, all_of(*map(whole, ends), *nonempty, *more))


def indexed(statement: Statement, span: Range, *others: Expr) -> tuple[Statement, Variable]:
    """The statement's points, with a new whole variable that runs over the range."""
    wanted = span.body.variable
    taken = wanted in statement.variables or f"{wanted}[]" in forms.laws(statement)
    index = fresh(statement, wanted, span.tree, *others) if taken else Variable(wanted)
    inside = declaring(statement, index, integer=span.function in JOINS)
    bounds = within(index, span.low, span.high, strictly=span.function not in JOINS)
    return claiming(inside, statement.conclusion, *bounds), index


def _rewritten(statement: Statement, term: Expr, value: Expr) -> Statement:
    values = {term: tidied(value)}
    conditions = tuple(replaced(part, values) if is_plain(part) else part for part in statement.conditions)
    return replace(statement, conditions=conditions, conclusion=replaced(statement.conclusion, values))


@rule("write out the terms", asymptotic=True)
def unroll(statement: Statement, *, most: int) -> list[Statement]:
    most = min(most, MOST_TERMS)
    conditions = tuple(tidied(unrolled(part, most)) for part in statement.conditions)
    return [
        replace(statement, conditions=conditions, conclusion=tidied(unrolled(statement.conclusion, most)))
    ]


@rule("evaluate both sides")
def compute(statement: Statement) -> list[Statement]:
    conclusion = unrolled(statement.conclusion)
    require(forms.is_scalar(conclusion) and not variable_names(conclusion))
    try:
        require(points.truth(logic.positive_form(conclusion), {}), "the goal is false")
    except points.NoValue:
        require(False, "the goal is undefined")
    return []


@rule("take terms off the ends of {term}", asymptotic=True)
def peel(statement: Statement, *, term: Expr, first: int, last: int) -> list[Statement]:
    span = range_of(term, *JOINS)
    endless = forms.infinite(span.high)
    require(min(first, last) >= 0 and first + last <= MOST_TERMS and not (endless and last))
    enough = [span.high - span.low + 1 >= first + last + (span.function in EXTREMES)] * (not endless)
    parts = [span.body(polynomial(span.low + k)) for k in range(first)]
    parts.append(span.between(span.low + first, span.high - last if last else span.high))
    parts += [span.body(polynomial(span.high - k)) for k in reversed(range(last))]
    return [whole_ends(statement, span, *enough), _rewritten(statement, term, joined(span.function, parts))]


@rule("split {term} after {point}", asymptotic=True)
def split_range(statement: Statement, *, term: Expr, point: Expr) -> list[Statement]:
    span = range_of(term, "sum", "prod")
    parts: list[Expr] = [span.between(span.low, point), span.between(point + 1, span.high)]
    inside = whole_ends(statement, span, whole(point), *within(point, span.low - 1, span.high))
    return [inside, _rewritten(statement, term, joined(span.function, parts))]


def moved(span: Range, offset: Expr, reflect: bool) -> Call:
    """The range over j, where the old index is offset + j, or offset - j."""
    name = span.body.variable
    index = Variable(
        name
        if name not in variable_names(offset)
        else fresh(Statement((), frozenset(), (), equal(offset, span.tree)), name).name
    )
    body = Template(index.name, span.body(offset - index if reflect else index + offset))
    if reflect:
        return tidied(Range(span.function, body, offset - span.high, offset - span.low).tree)
    high = span.high if forms.infinite(span.high) else span.high - offset
    return tidied(Range(span.function, body, span.low - offset, high).tree)


@rule("change the index of {term}", asymptotic=True)
def reindex(statement: Statement, *, term: Expr, offset: Expr, reflect: bool) -> list[Statement]:
    span = range_of(term, *JOINS)
    require(not (reflect and forms.infinite(span.high)))
    return [
        whole_ends(statement, span, whole(offset)),
        _rewritten(statement, term, moved(span, offset, reflect)),
    ]


@rule("{term} is empty")
def empty(statement: Statement, *, term: Expr) -> Lemma:
    span = range_of(term, "sum", "prod")
    return Lemma([whole_ends(statement, span, span.high < span.low)], equal(term, joined(span.function, [])))


@rule("")
def congruent(statement: Statement, *, term: Expr, body: Template) -> Lemma:
    """Bodies that agree on the range give the same value. An integral does not depend on its ends' terms."""
    span = range_of(term, *JOINS, "integral")
    value = span._replace(body=body).tree
    inside, index = indexed(statement, span, value)
    ordered = [span.low <= span.high] * (
        span.function == "integral" and not any(map(forms.infinite, span[2:]))
    )
    premises = [
        claiming(inside, equal(span.body(index), body(index))),
        claiming(statement, all_of(*ordered, has_value(value))),
    ]
    return Lemma(premises, equal(term, value))


@rule("")
def range_exists(statement: Statement, *, term: Expr) -> Lemma:
    """A finite range has a value if each of its terms has."""
    span = range_of(term, *JOINS)
    require(not forms.infinite(span.high))
    inside, index = indexed(statement, span)
    return Lemma(
        [whole_ends(statement, span), claiming(inside, has_value(span.body(index)))], has_value(term)
    )
