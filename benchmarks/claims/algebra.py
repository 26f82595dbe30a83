"""SymPy on a claim: by its assumptions, by `solveset` and by `function_range`. It is taken at its word."""

import itertools

import sympy
from sympy.calculus.util import function_range

from lemmacheck.evaluate.symbolic import to_sympy
from lemmacheck.kernel.tree import Relation, Variable, conjuncts, variable_names

# The values of left - right at which a comparison fails.
FAILING = {
    "<": sympy.Interval(0, sympy.oo),
    "<=": sympy.Interval.open(0, sympy.oo),
    ">": sympy.Interval(-sympy.oo, 0),
    ">=": sympy.Interval.open(-sympy.oo, 0),
    "=": sympy.Reals - {0},
    "!=": sympy.FiniteSet(0),
}
SIGN = {
    "<": "negative",
    "<=": "nonpositive",
    ">": "positive",
    ">=": "nonnegative",
    "=": "zero",
    "!=": "nonzero",
}
CONNECTIVES = {
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}


def _formula(node, values):
    if isinstance(node, Relation):
        comparison = "==" if node.comparison == "=" else node.comparison
        return sympy.Rel(to_sympy(node.left, values), to_sympy(node.right, values), comparison)
    return CONNECTIVES[node.kind](*(_formula(part, values) for part in node.parts))


def _conditions(statement):
    return [part for condition in statement.conditions for part in conjuncts(condition)]


def _bounds(statement, name, known):
    """The first lower and upper bound in the known variables, each as (tree, whether it is attained)."""
    found = {}
    for part in _conditions(statement):
        if isinstance(part, Relation) and part.comparison != "!=":
            for this, other, lower in ((part.left, part.right, ">"), (part.right, part.left, "<")):
                if this == Variable(name) and set(variable_names(other)) <= set(known):
                    side = "low" if lower in part.comparison else "high"
                    for key in ("low", "high") if part.comparison == "=" else (side,):
                        found.setdefault(key, (other, "=" in part.comparison))
    return found


def _cases(statement, names, values):
    """Cover the range with expressions in positive symbols, whose signs SymPy can follow."""
    if not names:
        yield values
        return
    # A variable comes after those that bound it.
    name = min(
        names,
        key=lambda name: (
            len(_bounds(statement, name, statement.variables)) - len(_bounds(statement, name, values))
        ),
    )
    bounds, free = _bounds(statement, name, values), sympy.Dummy(positive=True)
    ends = {side: to_sympy(tree, values) for side, (tree, _) in bounds.items()}
    if len(ends) == 2:
        inside = (ends["low"] + free * ends["high"]) / (1 + free)
    elif ends:
        inside = ends["low"] + free if "low" in ends else ends["high"] - free
    else:
        inside = sympy.Dummy(real=True)
    for value in [inside, *(ends[side] for side in ends if bounds[side][1])]:
        yield from _cases(statement, [other for other in names if other != name], values | {name: value})


def by_assumptions(statement):
    def has_sign(link, values):
        gap = to_sympy(link.left - link.right, values)
        forms = (sympy.S, sympy.factor, sympy.expand, sympy.simplify)
        return any(getattr(form(gap), f"is_{SIGN[link.comparison]}") for form in forms)

    pairs = itertools.product(statement.links, _cases(statement, statement.variables, {}))
    if all(isinstance(link, Relation) and has_sign(link, values) for link, values in pairs):
        return "proved"
    symbols = {
        name: sympy.Symbol(name, real=True, integer=name in statement.integers or None)
        for name in statement.variables
    }
    given = sympy.And(*(_formula(part, symbols) for part in _conditions(statement)))
    goals = (_formula(link, symbols) for link in statement.links)
    return "proved" if all(sympy.ask(goal, given) for goal in goals) else "undecided"


def by_sets(statement, use_range):
    if len(statement.variables) != 1:
        return "undecided"
    x = sympy.Symbol("x", real=True)
    values, domain = {statement.variables[0]: x}, sympy.Reals
    for part in _conditions(statement):
        domain &= sympy.solveset(_formula(part, values), x, sympy.Reals)
    for link in statement.links:
        if use_range:
            failures = (
                function_range(to_sympy(link.left - link.right, values), x, domain) & FAILING[link.comparison]
            )
        else:
            failures = sympy.solveset(~_formula(link, values), x, domain)
        if failures is not sympy.EmptySet:
            pieces = sympy.Union.make_args(failures)
            solved = all(isinstance(piece, sympy.Interval | sympy.FiniteSet) for piece in pieces)
            return "refuted" if solved and not statement.integers else "undecided"
    return "proved"
