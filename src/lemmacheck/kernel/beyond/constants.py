"""Rules for hidden constants: `f <~[d] g` says that f <= C*g for some C > 0 that depends on d alone."""

from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.paths import Path, limit_of
from lemmacheck.kernel.beyond.failing_paths import Paths, parameter_of
from lemmacheck.kernel.beyond.statements import (
    assuming,
    claiming,
    fresh,
    has_value,
    relation_of,
    require,
    transformed,
)
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import Call, Expr, Number, Statement, children, variable_names, walk


def hidden_sides(statement: Statement) -> tuple[Expr, Expr, set[str]]:
    """f, g and the variables that the constant may depend on, from f <= multiple(g) or multiple(g) >= f."""
    goal = relation_of(statement, "<=", ">=")
    smaller, larger = (goal.left, goal.right) if goal.comparison == "<=" else (goal.right, goal.left)
    match larger:
        case Call("multiple", [size, *names]) if not forms.calls(smaller + size, "multiple", *forms.ORDERS):
            allowed = {name for part in names for name in variable_names(part)}
            limit = limit_of(statement)
            require(not limit or limit[0] not in allowed, "a constant depends on the variable that moves")
            return smaller, size, allowed
    raise Rejected("the goal hides no constant")


@rule("take the constant {constant}", note="the constant {constant} works", asymptotic=True)
def with_constant(statement: Statement, *, constant: Expr) -> list[Statement]:
    smaller, larger, allowed = hidden_sides(statement)
    require(forms.is_scalar(constant) and set(variable_names(constant)) <= allowed, "the constant is not one")
    return [claiming(statement, constant > 0), replace(statement, conclusion=smaller <= constant * larger)]


def levelled(statement: Statement, levels: dict[str, Expr]) -> Statement:
    """The statement for sequences that are constant. Conditions may speak only of every term, or of neighbours."""

    def level(node: forms.Node) -> forms.Node:
        return levels.get(forms.sequence_of(node) or "", node)

    require(
        all(
            name and isinstance(value, Number) and f"{name}[]" not in forms.laws(statement)
            for name, value in levels.items()
        )
    )
    for term in (term for condition in statement.conditions for term in walk(condition)):
        if forms.sequence_of(term) in levels:
            index, (subscript,) = next(filter(None, map(forms.index_name, walk(term))), "i"), children(term)
            require(
                subscript in (forms.every(index), forms.every(index) + 1), "a condition is about some terms"
            )
    conditions = tuple(transformed(condition, level) for condition in statement.conditions)
    return replace(statement, conditions=conditions, conclusion=transformed(statement.conclusion, level))


@rule(
    "",
    shows="refuted",
    note="no constant works: any one fails far enough along this path, as {parameter} -> oo",
    asymptotic=True,
)
def no_constant(
    statement: Statement, *, path: Paths, parameter: str, whole_numbers: bool, levels: dict[str, Expr]
) -> Evidence:
    """The variables that the constant may depend on stay fixed, so one constant would have to serve the path.

    Each sequence in `levels` is constant. Putting in its value hides its subscripts, which must then be valid.
    """
    plain = levelled(statement, levels)
    smaller, larger, allowed = hidden_sides(plain)
    parameter_of(path, parameter)
    along = Path(plain, path, whole_numbers=whole_numbers)
    along.require_fixed(allowed)
    constant = fresh(statement, "C")
    failure = along.eventually(
        smaller > constant * larger, fresh(statement, "m"), whole_numbers=whole_numbers
    )
    defined = [claiming(statement, has_value(side)) for side in hidden_sides(statement)[:2] if levels]
    witness = along.witness | {f"{name}[i]": value for name, value in levels.items()}
    return Evidence([assuming(failure, constant > 0), *defined], witness)
