"""SymPy on a claim beyond scalars: evaluate each form, and look at what is left. It is taken at its word."""

import itertools

import sympy
from sympy import stats

from benchmarks.claims.algebra import CONNECTIVES, SIGN, _cases
from lemmacheck.evaluate.symbolic import BUILDERS, to_sympy
from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import is_limit, scalar_part
from lemmacheck.kernel.tree import BINDERS, Call, Probability, Relation, Statement, variable_names

LAWS = {
    "Normal": lambda name, mean, variance: stats.Normal(name, mean, sympy.sqrt(variance)),
    "Gamma": lambda name, shape, rate: stats.Gamma(name, shape, 1 / rate),
}
FORMS = {
    "sum": lambda body, *limits: sympy.summation(body, limits),
    "prod": lambda body, *limits: sympy.product(body, limits),
    "integral": lambda body, *limits: sympy.integrate(body, limits),
    "sup": lambda body, x, low, high: sympy.maximum(body, x, sympy.Interval(low, high)),
    "inf": lambda body, x, low, high: sympy.minimum(body, x, sympy.Interval(low, high)),
    "limit": sympy.limit,
    "diff": lambda body, x, point: sympy.diff(body, x).subs(x, point),
    "E": stats.E,
    "Var": stats.variance,
    "oo": lambda: sympy.oo,
    # A generous guess at a hidden constant. Failing with it refutes nothing.
    "multiple": lambda size, *_: 100 * size,
}
# What the limit of |remainder/size| must be.
ORDERS = {
    "O": lambda ratio: ratio.is_finite,
    "o": lambda ratio: ratio.is_zero,
    "Theta": lambda ratio: sympy.core.logic.fuzzy_and([ratio.is_finite, ratio.is_extended_positive]),
    "Omega": lambda ratio: ratio.is_extended_positive,
    "omega": lambda ratio: ratio.is_infinite,
}


def _value(node, values):
    if isinstance(node, Probability):
        return stats.P(_value(node.event, values))
    if isinstance(node, Relation):
        comparison = "==" if node.comparison == "=" else node.comparison
        return sympy.Rel(_value(node.left, values), _value(node.right, values), comparison)
    if isinstance(node, forms.Formula):
        return CONNECTIVES[node.kind](*(_value(part, values) for part in node.parts))
    if not isinstance(node, Call):
        return to_sympy(node, values)
    inner = values
    if node.function in BINDERS:
        inner = values | {
            node.arguments[1].name: sympy.Dummy(real=True, integer=node.function in ("sum", "prod") or None)
        }
    parts = [_value(part, inner if place < 2 else values) for place, part in enumerate(node.arguments)]
    if name := forms.sequence_of(node):
        return sympy.IndexedBase(name, real=True)[parts[0]]
    return 0 if node.function in ORDERS else (BUILDERS | FORMS)[node.function](*parts)


def _with_laws(statement, values):
    for name, (law, parameters) in (
        (name, (part.right.function, part.right.arguments)) for name, part in forms.laws(statement).items()
    ):
        make = LAWS.get(law) or getattr(stats, law)
        values = values | {name: make(name, *(_value(part, values) for part in parameters))}
    return values


def _holds(link, statement, values):
    """True, False, or None if SymPy cannot tell."""
    gap = _value(link.left - link.right, values)
    for order in forms.calls(link, *ORDERS):
        (limit,) = filter(is_limit, statement.conditions)
        ratio = abs(gap / _value(order.arguments[0], values))
        return ORDERS[order.function](
            sympy.limit(ratio, values[limit.left.name], _value(limit.right, values))
        )
    answers = (
        getattr(form(gap), f"is_{SIGN[link.comparison]}") for form in (sympy.S, sympy.factor, sympy.simplify)
    )
    return next((answer for answer in answers if answer is not None), None)


def _fixed(statement):
    """The statement's scalar conditions, without the random variables and the one that moves."""
    moving = {part.left.name for part in statement.conditions if is_limit(part)}
    names = tuple(name for name in statement.variables if name not in {*moving, *forms.laws(statement)})
    conditions = tuple(
        part for part in scalar_part(statement).conditions if not moving & {*variable_names(part)}
    )
    return Statement(names, statement.integers, conditions, statement.conclusion), {
        name: sympy.Dummy(positive=True) for name in moving
    }


def by_evaluation(statement):
    fixed, moving = _fixed(statement)
    for case in _cases(fixed, fixed.variables, {}):
        free = [symbol for name in fixed.integers & case.keys() for symbol in case[name].free_symbols]
        whole = {symbol: sympy.Dummy(integer=True, positive=symbol.is_positive) for symbol in free}
        values = _with_laws(statement, {name: value.xreplace(whole) for name, value in case.items()} | moving)
        if not all(_holds(link, statement, values) for link in statement.links):
            return "undecided"
    return "proved"


def _unbounded(link, fixed, values):
    """Whether the ratio of the sides tends to infinity, as one variable runs to 0 or to infinity."""
    (hidden,), x = forms.calls(link, "multiple"), sympy.Dummy(positive=True)
    ratio = link.left / link.right if link.comparison == "<=" else link.right / link.left
    for name in set(fixed.variables) - {part.name for part in hidden.arguments[1:]}:
        for path in (x,) if name in fixed.integers else (x, 1 / x):
            far = values | {name: path.subs(x, 10**6)}
            inside = all(_value(part, far) is sympy.true for part in fixed.conditions)
            if inside and sympy.limit(_value(ratio, values | {name: path}), x, sympy.oo) is sympy.oo:
                return True
    return False


def _fails(link, statement, fixed, values):
    if forms.hides_constant(link):
        return _unbounded(link, fixed, values)
    return _holds(link, statement, values) is False


def by_instances(statement):
    """Try small values of the variables. Sequences would need a search of their own."""
    fixed, moving = _fixed(statement)
    if forms.sequence_names(statement.conclusion):
        return "undecided"
    choices = [[1, 2, 10] if name in fixed.integers else [1, "1/2", "1/10", 10] for name in fixed.variables]
    for row in itertools.product(*choices):
        point = dict(zip(fixed.variables, map(sympy.Rational, row), strict=True))
        if all(_value(part, point) is sympy.true for part in fixed.conditions):
            values = _with_laws(statement, point | moving)
            if any(_fails(link, statement, fixed, values) for link in statement.links):
                return "refuted"
    return "undecided"
