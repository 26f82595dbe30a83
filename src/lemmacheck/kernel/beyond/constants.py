"""Rules for hidden constants: `f <~[d] g` says that f <= C*g for some C > 0 that depends on d alone."""

from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.paths import Path, limit_of
from lemmacheck.kernel.beyond.failing_paths import Paths, parameter_of
from lemmacheck.kernel.beyond.statements import assuming, claiming, fresh, relation_of, require
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.tree import Call, Expr, Statement, variable_names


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


@rule(
    "",
    shows="refuted",
    note="no constant works: any one fails far enough along this path, as {parameter} -> oo",
    asymptotic=True,
)
def no_constant(statement: Statement, *, path: Paths, parameter: str, whole_numbers: bool) -> Evidence:
    """The variables that the constant may depend on stay fixed, so one constant would have to serve the path."""
    smaller, larger, allowed = hidden_sides(statement)
    parameter_of(path, parameter)
    along = Path(statement, path, whole_numbers=whole_numbers)
    along.require_fixed(allowed)
    constant = fresh(statement, "C")
    failure = along.eventually(
        smaller > constant * larger, fresh(statement, "m"), whole_numbers=whole_numbers
    )
    return Evidence([assuming(failure, constant > 0)], along.witness)
