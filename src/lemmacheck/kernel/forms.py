"""The forms beyond scalars, as calls that the scalar kernel has no record for.

sum, prod, maximum, minimum (body, i, low, high): over the integers from low to high. An end is an integer or
    infinite. An empty sum is 0 and an empty product 1; an empty maximum has no value. Series must converge.
integral, sup, inf (body, x, low, high); limit (body, x, end); diff (body, x, point).
a[] (index): a term of the sequence `a`. It has a value at the integers from 1 on.
every i (): in a condition, which then holds at each integer i >= 1 that makes its subscripts at least 1.
O, o, Theta, Omega, omega (size): with the condition `x -> end`.
multiple (g, *variables): g times a positive constant that depends on these variables alone. It is a whole
    side: `f <~[d] g` is f <= multiple(g, d), and `f >~ g` is multiple(f) >= g.
E, Var (body) and `Probability`: over every random variable in the body. E needs absolute convergence.
X ~ law, X[every i] ~ law: conditions that make independent random variables. They need valid parameters.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Expr,
    Formula,
    Operand,
    Probability,
    Relation,
    Statement,
    Variable,
    call,
    children,
    expression,
    substitute,
    walk,
)

Node = Expr | Formula
INFINITY = call("oo")
ORDERS = frozenset({"O", "o", "Theta", "Omega", "omega"})
MOMENTS = frozenset({"E", "Var"})
LAWS = {
    "Bernoulli": 1,
    "Rademacher": 0,
    "Binomial": 2,
    "Poisson": 1,
    "Normal": 2,
    "Uniform": 2,
    "Exponential": 1,
    "Gamma": 2,
    "ChiSquared": 1,
    "Beta": 2,
}
ARITY = (
    dict.fromkeys(BINDERS, 4) | dict.fromkeys(ORDERS | MOMENTS, 1) | LAWS | {"limit": 3, "diff": 3, "oo": 0}
)


@dataclass(frozen=True)
class Template:
    """A function of one variable."""

    variable: str
    body: Expr

    def __call__(self, value: Operand) -> Expr:
        return substitute(self.body, {self.variable: expression(value)})


def element(sequence: str, index: Operand) -> Call:
    return call(f"{sequence}[]", index)


def sequence_of(node: Node) -> str | None:
    return node.function[:-2] if isinstance(node, Call) and node.function.endswith("[]") else None


def every(name: str) -> Call:
    return call(f"every {name}")


def index_name(node: Node) -> str | None:
    return node.function[6:] if isinstance(node, Call) and node.function.startswith("every ") else None


def sequence_names(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(sequence_of, walk(node)))))


def infinite(end: Expr) -> int:
    """1 for oo, -1 for -oo, and otherwise 0."""
    return 1 if end == INFINITY else -1 if end == -INFINITY else 0


def calls(node: Node, *functions: str) -> list[Call]:
    return [part for part in walk(node) if isinstance(part, Call) and part.function in functions]


def hides_constant(node: Node) -> bool:
    return bool(calls(node, "multiple"))


def is_form(node: Node) -> bool:
    """Whether this very node is beyond scalars."""
    if isinstance(node, Call):
        return node.function not in FUNCTIONS
    return isinstance(node, Probability) or (isinstance(node, Relation) and node.comparison in ("->", "~"))


def is_scalar(node: Node | Statement) -> bool:
    if isinstance(node, Statement):
        return all(map(is_scalar, (*node.conditions, node.conclusion)))
    return not is_form(node) and all(map(is_scalar, children(node)))


def is_average(node: Node) -> bool:
    return isinstance(node, Probability) or (isinstance(node, Call) and node.function in MOMENTS)


def outside_averages(node: Node) -> Iterator[Node]:
    """The nodes that are not inside P, E or Var, or below a binder of that very variable."""
    yield node
    if isinstance(node, Call) and node.function in BINDERS:
        body, variable, *ends = node.arguments
        yield from (part for part in outside_averages(body) if part != variable)
        for end in ends:
            yield from outside_averages(end)
    elif not is_average(node):
        for child in children(node):
            yield from outside_averages(child)


def symbol(node: Node) -> str | None:
    """The name of a variable, or `a[]` for a term of a sequence."""
    if isinstance(node, Call) and sequence_of(node):
        return node.function
    return node.name if isinstance(node, Variable) else None


def laws(statement: Statement) -> dict[str, Relation]:
    """The condition of each random variable, by its `symbol`."""
    given = (part for part in statement.conditions if isinstance(part, Relation) and part.comparison == "~")
    return {str(symbol(part.left)): part for part in given}


def well_formed(term: Call) -> bool:
    """Whether a call has the arguments that its function takes."""
    function, count = term.function, len(term.arguments)
    if function in FUNCTIONS:
        return count == FUNCTIONS[function].arity or (FUNCTIONS[function].arity is None and count > 0)
    if name := sequence_of(term) or index_name(term):
        return name.isidentifier() and count == bool(sequence_of(term))
    if function == "multiple":
        return count > 0 and all(isinstance(part, Variable) for part in term.arguments[1:])
    return count == ARITY.get(function) and (
        function not in BINDERS or isinstance(term.arguments[1], Variable)
    )
