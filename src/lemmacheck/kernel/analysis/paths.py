"""Paths inside a statement's conditions, along which a limit or a hidden constant can fail."""

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import PARAMETER, Approach
from lemmacheck.kernel.analysis.intervals import scalar
from lemmacheck.kernel.beyond.laws import distribution
from lemmacheck.kernel.beyond.statements import is_limit, require
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.record import whole
from lemmacheck.kernel.logic import positive_form
from lemmacheck.kernel.signs import NONZERO
from lemmacheck.kernel.terms import ONE
from lemmacheck.kernel.tree import (
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    substitute_formula,
    variable_names,
)


def limit_of(statement: Statement) -> tuple[str, Expr] | None:
    """The variable that tends to a limit, and its end."""
    match [condition for condition in statement.conditions if is_limit(condition)]:
        case []:
            return None
        case [Relation(Variable(name), _, end)] if name not in variable_names(end):
            return name, end
    raise Rejected("the limit is malformed")


class Path:
    """Every variable that is not random, as a function of one parameter, which runs through the whole numbers
    or through the reals. Eventually it meets the conditions. For a limit, it leads one variable to its end.
    """

    def __init__(self, statement: Statement, path: dict[str, Template], *, whole_numbers: bool) -> None:
        laws = forms.laws(statement)
        require(set(path) == set(statement.variables) - set(laws), "a path must give every variable")
        require(not any(variable_names(scalar(part(0))) for part in path.values()), "a path has a variable")
        self.statement, self.path, self.laws = statement, path, list(laws.values())
        trees = {name: part(PARAMETER) for name, part in path.items()}
        self.approach = approach = Approach(context_of((), frozenset()), trees, whole=whole_numbers)
        plain = [part for part in statement.conditions if not is_limit(part) and part not in self.laws]
        plain += [(law := distribution(part.right)).holds(law.law.valid) for part in self.laws]
        plain += [whole(Variable(name)) for name in statement.integers & set(path)]
        require(approach.truth(positive_form(all_of(*plain))), "the path leaves the conditions")
        if limit := limit_of(statement):
            name, end = limit
            self.require_fixed(set(path) - {name})
            if way := forms.infinite(end):
                require(
                    approach.limit(approach.values[name]) == (ONE * way, False), "the path leads elsewhere"
                )
            else:
                distance = approach.term(Variable(name) - scalar(end))
                gap, finite = approach.limit(distance)
                require(
                    finite and is_zero(gap) and approach.has_sign(distance, NONZERO),
                    "the path leads elsewhere",
                )

    def require_fixed(self, names: set[str]) -> None:
        require(not any(variable_names(self.path[name].body) for name in names), "a fixed variable moves")

    @property
    def witness(self) -> dict[str, Expr]:
        return {name: self.path[name].body for name in self.statement.variables if name in self.path}

    def eventually(self, conclusion: Formula, parameter: Variable, *, whole_numbers: bool) -> Statement:
        """That a formula holds far along the path. Its names that the statement lacks are fixed variables."""
        values = {name: part(parameter) for name, part in self.path.items()}
        conclusion = substitute_formula(conclusion, values)
        laws = [substitute_formula(law, values) for law in self.laws]
        random = [name for name in self.statement.variables if name not in self.path]
        names = tuple(dict.fromkeys([parameter.name, *random, *variable_names(conclusion)]))
        conditions = (Relation(parameter, "->", forms.INFINITY), *laws)
        return Statement(names, frozenset([parameter.name] * whole_numbers), conditions, conclusion)
