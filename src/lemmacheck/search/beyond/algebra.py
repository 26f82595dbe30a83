"""The scalar kernel's algebra on trees with terms beyond scalars, each of which stands as a variable."""

from collections.abc import Iterator
from fractions import Fraction

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond.statements import (
    Tree,
    as_formula,
    canonical,
    is_plain,
    outer_forms,
    replaced,
    tidied,
)
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, is_zero, multiplied
from lemmacheck.kernel.normal import convert, rebuild
from lemmacheck.kernel.terms import Term, to_tree, variable
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Operand,
    Statement,
    Variable,
    expression,
    substitute,
    variable_names,
)
from lemmacheck.search.solving import grouped


class Algebra:
    """Simplifies with what the goal's conditions say. Its results are proposals, and prove nothing."""

    def __init__(self, goal: Statement) -> None:
        self.names: dict[forms.Node, str] = {}
        self.meanings: dict[str, Expr] = {}
        conditions = [self.hidden(part) for part in map(as_formula, goal.conditions) if is_plain(part)]
        contexts = [
            context for context in logic.cases(conditions, goal.integers) if not context.contradictory
        ]
        shared = (
            [part for part in contexts[0].hypotheses if all(part in other.hypotheses for other in contexts)]
            if contexts
            else []
        )
        self.context = contexts[0] if len(contexts) == 1 else context_of(shared, goal.integers)

    def name(self, form: Expr) -> str:
        name = self.names.setdefault(canonical(form), f"#{len(self.names)}#")
        self.meanings.setdefault(name, form)
        return name

    def hidden(self, node: Tree) -> Tree:
        found = outer_forms(node)
        return replaced(node, {form: Variable(self.name(form)) for form in found}) if found else node

    def term(self, expr: Operand) -> Term:
        return convert(self.hidden(expression(expr)), self.context)

    def tree(self, term: Term) -> Expr:
        return tidied(substitute(to_tree(term), self.meanings))

    def simple(self, expr: Expr) -> Expr:
        """The expression as a product of factors, which is usually its shortest form."""
        return self.tree(multiplied(*factor(self.term(expr))))

    def vanishes(self, expr: Expr) -> bool:
        return is_zero(self.term(expr))

    def number(self, expr: Expr) -> Fraction | None:
        value = self.term(expr).rational
        return None if value is None else Fraction(int(value.p), int(value.q))

    def put(self, term: Term, name: str, value: Term) -> Term:
        return rebuild(term, self.context, {variable(name).atoms[0]: value})

    def moving(self, term: Term, index: str) -> set[str]:
        """The term's variables that stand for something that depends on the index."""
        return {
            name
            for name in term.variables
            if index in variable_names(self.meanings.get(name, Variable(name)))
        }

    def separated(self, term: Term, names: set[str]) -> Iterator[tuple[Term, Term]]:
        """Write a term as a sum of products of a factor in these variables and a coefficient free of them."""
        yield from grouped(term, {atom for atom in term.atoms if atom.variables & names}).items()


def summands(expr: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    match expr:
        case Call("add", parts):
            for part in parts:
                yield from summands(part, sign)
        case Call("neg", [part]):
            yield from summands(part, -sign)
        case _:
            yield sign, expr


def whole_number(value: Fraction | None) -> int:
    if value is None or value.denominator > 1:
        raise Rejected("a difference is not a whole number")
    return int(value)
