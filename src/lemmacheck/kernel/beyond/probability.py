"""Rules that use a random variable's law: closed forms, sums and integrals, and Chernoff's argument."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond.expectations import event_exists, negated, valued
from lemmacheck.kernel.beyond.laws import RECORDS, Distribution, distribution
from lemmacheck.kernel.beyond.randomness import (
    body_of,
    event_of,
    independence,
    law_of,
    mean,
    random_terms,
    require_independent_terms,
    support,
    surely,
)
from lemmacheck.kernel.beyond.ranges import indexed, joined, whole_ends
from lemmacheck.kernel.beyond.statements import (
    Range,
    assuming,
    claiming,
    declaring,
    fresh,
    has_value,
    range_of,
    replaced,
    require,
)
from lemmacheck.kernel.beyond.steps import Lemma, rule
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.record import HALF, equal, exp, floor, whole
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Formula,
    Number,
    Probability,
    Relation,
    Statement,
    all_of,
    call,
    children,
    expression,
    variable_names,
    walk,
)

HIGHEST_MOMENT = 8


def _single(statement: Statement, variable: Expr) -> tuple[Distribution, Statement]:
    """A variable's law, and the premise that it exists: a term of a sequence needs a proper subscript."""
    random_terms(statement, variable)
    places = variable.arguments if isinstance(variable, Call) else ()
    return law_of(statement, variable), claiming(
        statement, all_of(*(part for place in places for part in (whole(place), place >= 1)))
    )


@cache
def _moment(name: str, order: int) -> Expr:
    """E(X^order exp(x X)) is a derivative of exp(cumulant), which is analytic wherever the record gives it."""
    cumulant, reach = RECORDS[name].cumulants["exact"]
    (context,) = logic.cases([RECORDS[name].valid, reach], frozenset())
    slope, factor = derivative(convert(cumulant, context), "x", context), convert(1, context)
    for _ in range(order):
        factor = derivative(factor, "x", context) + factor * slope
    return to_tree(factor) * exp(cumulant)


@rule("use the moments of {variable}")
def moment(statement: Statement, *, variable: Expr, power: Expr, slope: Expr | None) -> Lemma:
    """E(X^power), or with a slope E(X^power exp(slope X))."""
    found, exists = _single(statement, variable)
    law, exponent = found.law, expression(0) if slope is None else slope
    require(not random_terms(statement, power + exponent))
    order = (
        int(power.value) if isinstance(power, Number) and power.value in range(HIGHEST_MOMENT + 1) else None
    )
    needs: list[Formula] = [has_value(power), has_value(exponent)]
    if slope is None and order in (1, 2):
        value = found.at(law.mean if order == 1 else expression(law.mean) ** 2 + law.variance)
    elif slope is None and law.power:
        value, needs = found.at(law.power[0], power), [found.holds(law.power[1], power)]
    elif order is not None and "exact" in law.cumulants:
        value = found.at(_moment(found.name, order), exponent)
        needs.append(found.holds(law.cumulants["exact"][1], exponent))
    else:
        raise Rejected("the moment has no known form")
    body = variable**power if slope is None else variable**power * exp(slope * variable)
    lemma = valued(statement, mean(body), value, *needs)
    return lemma._replace(premises=[exists, *lemma.premises])


@rule("average {term} over the values of {variable}")
def by_weight(statement: Statement, *, term: Expr, variable: Expr, nonnegative: bool) -> Lemma:
    """The theorems of Tonelli and Fubini. Over a finite support, nothing needs to converge."""
    found, exists = _single(statement, variable)
    value = fresh(statement, "k" if found.law.discrete else "x", term, variable)
    inner = event_of(term) if isinstance(term, Probability) else body_of(term)
    require(not any(map(forms.is_average, forms.outside_averages(inner))), "an average is nested")
    fixed = replaced(inner, {variable: value})
    low, high = map(found.at, found.law.support)

    def averaged(part: Expr) -> Expr:
        body = Template(value.name, part * found.at(found.law.weight, value))
        return Range("sum" if found.law.discrete else "integral", body, low, high).tree

    others = bool(random_terms(statement, fixed))
    needs = independence(statement, [variable, fixed])
    require(not any(value.name in variable_names(need) for need in needs))
    premises = [exists, claiming(statement, all_of(*needs))]
    if isinstance(fixed, Expr):
        total = averaged(mean(fixed) if others else fixed)
        if nonnegative:
            premises.append(surely(statement, body_of(term) >= 0))
        elif not found.law.discrete or forms.infinite(high):
            size = call("abs", fixed)
            premises.append(claiming(statement, has_value(averaged(mean(size) if others else size))))
    else:
        total = averaged(Probability(fixed))
    return Lemma([*premises, claiming(statement, has_value(total))], equal(term, total))


def _below(found: Distribution, point: Expr, strictly: bool) -> Expr:
    """P(X <= point), or P(X < point), at any real point."""
    law = found.law
    low, high = map(found.at, law.support)
    if law.discrete:
        point = call("ceil", point) - 1 if strictly else floor(point)
    if found.name == "Binomial":
        return found.at(law.below, point)
    clamped = point if forms.infinite(low) else call("max", point, low)
    value = found.at(law.below, clamped if forms.infinite(high) else call("min", clamped, high))
    return value * call("min", 1, call("max", 0, point - low + 1)) if law.discrete else value


@rule("the event of {term} is an interval for {variable}, or its complement")
def between(
    statement: Statement,
    *,
    term: Expr,
    variable: Expr,
    low: Expr | None,
    high: Expr | None,
    open_ends: list[bool],
    outside: bool,
    ordered: bool,
) -> Lemma:
    """The difference of two values of the distribution function is at most 0 if the interval is empty."""
    (found, exists), event = _single(statement, variable), event_of(term)
    inside: list[Formula] = []
    value = expression(1)
    if high is not None:
        inside.append(variable < high if open_ends[1] else variable <= high)
        value = _below(found, high, open_ends[1])
    if low is not None:
        inside.append(variable > low if open_ends[0] else variable >= low)
        value = value - _below(found, low, not open_ends[0])
    ends = [end for end in (low, high) if end is not None]
    require(not any(random_terms(statement, end) for end in ends))
    needs: list[Formula] = [*map(has_value, ends)]
    if low is not None and high is not None:
        if ordered:
            needs.append(low < high if found.law.discrete else low <= high)
        else:
            value = call("max", 0, value)
    interval, event = all_of(*inside), negated(event) if outside else logic.positive_form(event)
    premises = [surely(statement, event, interval), surely(statement, negated(event), negated(interval))]
    return Lemma(
        [*premises, exists, claiming(statement, all_of(*needs))], equal(term, 1 - value if outside else value)
    )


@rule("use the mass function of {variable}")
def mass(statement: Statement, *, variable: Expr, point: Expr) -> Lemma:
    found, exists = _single(statement, variable)
    require(found.law.discrete and not random_terms(statement, point))
    inside = claiming(statement, all_of(whole(point), *support(found, point)))
    return Lemma(
        [exists, inside], equal(Probability(equal(variable, point)), found.at(found.law.weight, point))
    )


class Part(NamedTuple):
    """A coefficient times a variable with this law. With a span, it is the sum of independent ones."""

    coefficient: Expr
    found: Distribution
    span: Range | None
    points: Statement

    def total(self, each: Expr) -> Expr:
        return each if self.span is None else self.span.of(each)


def linear_form(statement: Statement, parts: list[Expr]) -> tuple[list[Statement], list[Part]]:
    """Read independent parts `c*X` and `sum(c*X[i], ...)`. In place of X may stand X^2, for a centred normal."""
    require(parts)
    premises, result = [claiming(statement, all_of(*independence(statement, parts)))], []
    for part in parts:
        span, points = None, statement
        if isinstance(part, Call) and part.function == "sum":
            span = range_of(part, "sum")
            require_independent_terms(statement, span)
            premises.append(whole_ends(statement, span))
            points, index = indexed(statement, span)
            span = span._replace(body=Template(index.name, span.body(index)))
            part = span.body.body
        require(isinstance(part, Call) and part.function == "mul")
        coefficient, variable = children(part)
        assert isinstance(coefficient, Expr) and isinstance(variable, Expr)
        require(not random_terms(statement, coefficient))
        squared = isinstance(variable, Call) and variable == variable.arguments[0] ** 2
        found, exists = _single(points, children(variable)[0] if squared else variable)  # type: ignore[arg-type]
        premises += [exists, claiming(points, has_value(coefficient))]
        if squared:
            require(found.name == "Normal")
            premises.append(claiming(points, equal(found.parameters[0], 0)))
            found = distribution(call("Gamma", HALF, 1 / (2 * found.parameters[1])))
        result.append(Part(coefficient, found, span, points))
    return premises, result


def cumulant(
    statement: Statement, parts: list[Expr], slope: Expr, style: str
) -> tuple[list[Statement], Expr]:
    """A bound on log E exp(slope * sum of parts): the logarithms add up over independent variables."""
    require(not random_terms(statement, slope))
    premises, read = linear_form(statement, parts)
    totals = []
    for part in read:
        known = part.found.law.cumulants
        require(style in known or "exact" in known, "no bound on the cumulant is known")
        bound, reach = known.get(style) or known["exact"]
        premises.append(claiming(part.points, part.found.holds(reach, slope * part.coefficient)))
        totals.append(part.total(part.found.at(bound, slope * part.coefficient)))
    total = joined("sum", totals)
    return [*premises, claiming(statement, all_of(has_value(slope), has_value(total)))], total


@rule("multiply the generating functions ({style})")
def exponential_moment(
    statement: Statement, *, term: Expr, constant: Expr, parts: list[Expr], style: str
) -> Lemma:
    require(not random_terms(statement, constant))
    premises, total = cumulant(statement, parts, expression(1), style)
    shape = surely(statement, equal(body_of(term), exp(joined("sum", [constant, *parts]))))
    return Lemma([shape, *premises], Relation(term, "=" if style == "exact" else "<=", exp(constant + total)))


@rule("use Chernoff's argument with the exponent {slope} ({style})")
def chernoff(
    statement: Statement, *, term: Expr, constant: Expr, parts: list[Expr], slope: Expr, style: str
) -> Lemma:
    """If Y >= 0 on the event, its indicator is at most exp(slope Y) for slope >= 0."""
    require(not random_terms(statement, constant))
    premises, total = cumulant(statement, parts, slope, style)
    implied = surely(statement, joined("sum", [constant, *parts]) >= 0, logic.positive_form(event_of(term)))
    needs = claiming(statement, all_of(slope >= 0, has_value(constant)))
    return Lemma(
        [needs, implied, *premises, claiming(statement, has_value(term))],
        term <= exp(slope * constant + total),
    )


def _merged(read: list[Part], new: Expr) -> tuple[Call, Expr, Iterator[Statement]]:
    """The law of a new variable, the sum of the parts in terms of it, and what that needs."""

    def total(*entries: Expr) -> Expr:
        return joined("sum", [part.total(entry) for part, entry in zip(read, entries, strict=True)])

    if all(part.found.name == "Normal" for part in read):
        centre = total(*(part.coefficient * part.found.parameters[0] for part in read))
        spread = total(*(part.coefficient**2 * part.found.parameters[1] for part in read))
        return call("Normal", centre, spread), new, iter(())
    if signs := all(part.found.name == "Rademacher" for part in read):
        laws = [call("Binomial", 1, HALF)] * len(read)
    else:
        require(all(part.found.law.family for part in read), "the sum has no known law")
        laws = [part.found.at(part.found.law.family) for part in read]  # type: ignore[arg-type, misc]
    require(len({law.function for law in laws}) == 1, "the sum has no known law")
    scale, shared = read[0].coefficient, laws[0].arguments[1:]
    for part in read:
        require(
            part.span is None or part.span.body.variable not in variable_names(call("add", scale, *shared))
        )
    needs = (
        claiming(part.points, all_of(*map(equal, (part.coefficient, *law.arguments[1:]), (scale, *shared))))
        for part, law in zip(read, laws, strict=True)
    )
    amount = total(*(law.arguments[0] for law in laws))
    return call(laws[0].function, amount, *shared), scale * (2 * new - amount if signs else new), needs


def merged_law(statement: Statement, parts: list[Expr]) -> Call:
    return _merged(linear_form(statement, parts)[1], expression(0))[0]


@rule("the sum of {parts} has a known law", asymptotic=True)
def merge(
    statement: Statement, *, term: Expr, shape: Template, parts: list[Expr], parameters: list[Expr]
) -> list[Statement]:
    """An average that depends on some variables only through their sum may use any variable with the sum's law."""
    premises, read = linear_form(statement, parts)
    new = fresh(statement, "Z", shape.body, *parts, *parameters)
    law, value, needs = _merged(read, new)
    used = {forms.symbol(part) for part in random_terms(statement, joined("sum", parts))}
    require(forms.is_average(shape.body) and not any(forms.symbol(node) in used for node in walk(shape(0))))
    require(len(parameters) == len(law.arguments) and shape.variable not in forms.laws(statement))
    found = distribution(call(law.function, *parameters))
    valid = all_of(*map(equal, law.arguments, parameters), found.holds(found.law.valid))
    rest = assuming(declaring(statement, new), Relation(new, "~", call(law.function, *parameters)))
    whole_sum = shape(joined("sum", parts))
    premises += [*needs, claiming(statement, valid)]
    if isinstance(term, Probability):
        first, second = (logic.positive_form(event_of(part)) for part in (term, whole_sum))
        premises += [surely(statement, first, second), surely(statement, negated(first), negated(second))]
        premises += event_exists(statement, term=whole_sum).premises
    else:
        function = "Var" if forms.calls(term, "Var")[-1:] == [term] else "E"
        premises.append(surely(statement, equal(body_of(term, function), body_of(whole_sum, function))))
    return [*premises, replace(rest, conclusion=replaced(statement.conclusion, {term: shape(value)}))]
