"""What the rules for integrals, extrema and derivatives share: a variable in an open interval, and its ends."""

from collections.abc import Iterator
from functools import lru_cache

from lemmacheck.kernel import forms, logic, signs
from lemmacheck.kernel.analysis.approach import Approach, towards
from lemmacheck.kernel.beyond.statements import (
    Range,
    claiming,
    declaring,
    fresh,
    has_value,
    range_of,
    require,
    scalar_part,
    within,
)
from lemmacheck.kernel.calculus import derivative, smoothness
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    relation,
    variable_names,
    walk,
)

JUMPING = frozenset({"floor", "ceil", "binom_cdf"})


@lru_cache(maxsize=2000)
def known(statement: Statement) -> Context:
    """A context that holds every point of the statement. It reads only the plain scalar relations."""
    relations = [part for part in scalar_part(statement).conditions if isinstance(part, Relation)]
    return logic.assuming(context_of((), statement.integers), relations)


def formula_of(constraint: Constraint) -> Relation:
    return relation(to_tree(constraint.term), signs.COMPARISON[constraint.allowed], 0)  # type: ignore[arg-type]


def scalar(tree: Expr) -> Expr:
    require(forms.is_scalar(tree), "a term has no closed form")
    return tree


def exists(tree: Expr) -> Formula:
    """True exactly where a scalar tree has a value, and itself defined everywhere."""
    return logic.defined(has_value(scalar(tree)))


def continuity(tree: Expr, name: str) -> Iterator[Formula]:
    """Conditions for a tree to be continuous in a variable, on a set where it is defined.

    Every function is continuous on its own domain, except those that jump, a power at 0^0 or with a negative
    base, and a binomial coefficient whose upper argument is a pole of gamma.
    """
    for node in walk(scalar(tree)):
        if isinstance(node, Call) and name in variable_names(node):
            require(node.function in FUNCTIONS and node.function not in JUMPING, "a term may jump")
            if node.function == "pow" and name in variable_names(node.arguments[1]):
                yield node.arguments[0] > 0
            elif node.function == "binomial":
                yield node.arguments[0] > -1


def differentiated(tree: Expr, name: str, inside: Statement) -> tuple[Formula, Template, Template]:
    """A formula to prove on an open set, a function that then equals the tree there, and its derivative.

    The function is made of calls that can be analytic, and so it is continuous wherever it is defined.
    """
    context = known(inside)
    term = convert(scalar(tree), context)
    smooth = all_of(exists(tree), *map(formula_of, dict.fromkeys(smoothness(term, name, context))))
    return smooth, Template(name, to_tree(term)), Template(name, to_tree(derivative(term, name, context)))


class Interval:
    """A binder's range. `inside` is the statement with a new variable, `here`, strictly between the ends."""

    def __init__(self, statement: Statement, term: Expr, *functions: str) -> None:
        self.statement = statement
        self.range: Range = range_of(term, *functions)
        _, self.body, self.low, self.high = self.range
        self.here: Variable = fresh(claiming(statement, TRUE), self.body.variable, self.low, self.high)
        self.inside = self.between(self.low, self.high)

    def between(self, low: Expr, high: Expr, *, strictly: bool = True) -> Statement:
        conditions = within(self.here, low, high, strictly=strictly)
        return claiming(declaring(self.statement, self.here), TRUE, *conditions)

    @property
    def ends(self) -> dict[int, Expr]:
        """Each end, by the direction that leads inward from it."""
        return {1: self.low, -1: self.high}

    def ordered(self, *, strictly: bool = False) -> Statement:
        finite = [end for end in (self.low, self.high) if not forms.infinite(end)]
        if len(finite) < 2:
            return claiming(self.statement, all_of(*map(has_value, finite)))
        return claiming(self.statement, self.low < self.high if strictly else self.low <= self.high)

    def near(self, inward: int) -> Approach:
        """`here` on its way to an end, from inside."""
        end = self.ends[inward]
        path = towards(None if forms.infinite(end) else scalar(end), inward)
        return Approach(known(self.statement), {self.here.name: path})
