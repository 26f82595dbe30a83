"""The random terms inside P, E and Var: their laws, their supports, and when they are independent."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.laws import Distribution, distribution
from lemmacheck.kernel.beyond.statements import (
    Range,
    Tree,
    claiming,
    declaring,
    fresh,
    outer_forms,
    replaced,
    require,
    with_children,
    within,
)
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Node
from lemmacheck.kernel.functions.record import unequal, whole
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Expr,
    Formula,
    Number,
    Probability,
    Statement,
    Variable,
    call,
    children,
    walk,
)


def body_of(term: Expr, function: str = "E") -> Expr:
    if not (isinstance(term, Call) and term.function == function):
        raise Rejected(f"the term is not {function}(...)")
    return term.arguments[0]


def event_of(term: Expr) -> Formula:
    if not isinstance(term, Probability):
        raise Rejected("the term is not a probability")
    return term.event


def mean(body: Expr) -> Expr:
    return call("E", body)


def random_terms(statement: Statement, node: Node) -> list[Expr]:
    """The occurrences of random variables. Those in an inner P, E or Var are no longer random."""
    laws = forms.laws(statement)
    found = [
        part for part in forms.outside_averages(node) if isinstance(part, Expr) and forms.symbol(part) in laws
    ]
    for part in walk(node):
        if isinstance(part, Call) and part.function in BINDERS:
            require(forms.symbol(part.arguments[1]) not in laws, "an index has a random variable's name")
    for part in forms.outside_averages(node):
        if isinstance(part, Call) and (part.function in BINDERS or forms.sequence_of(part)):
            places = part.arguments[2:] if part.function in BINDERS else part.arguments
            require(
                not any(random_terms(statement, place) for place in places), "an end or a subscript is random"
            )
    return found


def _skips_no_index(node: Node) -> bool:
    """A law with `a[i - 1]` says nothing of its sequence's first term."""
    if not forms.sequence_of(node) or not any(map(forms.index_name, walk(node))):
        return True
    match children(node):
        case [Call("add", [index, Number(offset)])] if offset >= 0:
            return bool(forms.index_name(index))
    return bool(forms.index_name(children(node)[0]))


def law_of(statement: Statement, term: Expr) -> Distribution:
    condition = forms.laws(statement).get(forms.symbol(term) or "")
    if condition is None:
        raise Rejected("the term is not a random variable")
    law = condition.right
    require(all(map(_skips_no_index, walk(law))), "a law may skip an index")
    if isinstance(term, Call) and isinstance(condition.left, Call):
        law = replaced(law, {condition.left.arguments[0]: term.arguments[0]})
    require(not any(map(forms.index_name, walk(law))), "a law has another index")
    return distribution(law)


def support(found: Distribution, value: Expr) -> list[Formula]:
    """Conditions that the variable meets with probability 1, apart from being whole."""
    low, high = map(found.at, found.law.support)
    return within(value, low, high, strictly=not found.law.discrete) + [unequal(value, 0)] * (
        found.name == "Rademacher"
    )


def outcomes(statement: Statement, nodes: Sequence[Tree]) -> tuple[Statement, list[Tree]]:
    """The statement's points with an outcome, which has new variables and sequences, and the nodes there."""
    inside = statement
    names: dict[str, str] = {}
    for symbol in dict.fromkeys(
        str(forms.symbol(term)) for node in nodes for term in random_terms(statement, node)
    ):
        condition = forms.laws(statement)[symbol]
        # A new sequence with no condition leaves no trace in the statement, so its name is passed on.
        found, taken = distribution(condition.right), map(Variable, names.values())
        new = fresh(inside, symbol.removesuffix("[]").lower(), *nodes, *taken)
        names[symbol] = new.name
        if isinstance(condition.left, Call):
            law_of(statement, forms.element(symbol[:-2], 1))
            value = forms.element(new.name, condition.left.arguments[0])
            inside = claiming(
                inside, statement.conclusion, *support(found, value), *[whole(value)] * found.law.discrete
            )
        else:
            inside = claiming(
                declaring(inside, new, integer=found.law.discrete), statement.conclusion, *support(found, new)
            )

    def at_outcome(node: Node) -> Node:
        if (name := names.get(forms.symbol(node) or "")) is not None:
            return forms.element(name, node.arguments[0]) if isinstance(node, Call) else Variable(name)
        return node if forms.is_average(node) else with_children(node, map(at_outcome, children(node)))

    return inside, [at_outcome(node) for node in nodes]  # type: ignore[misc]


def surely(statement: Statement, conclusion: Formula, *conditions: Formula) -> Statement:
    """That the conclusion holds at every outcome that meets these conditions."""
    inside, (conclusion, *renamed) = outcomes(statement, [conclusion, *conditions])
    return claiming(replace(inside, conclusion=conclusion), conclusion, *renamed)


def _unbound(statement: Statement, node: Node, symbol: str | None) -> list[Expr]:
    """The subscripts at which a random sequence occurs, none of which may be inside another form."""
    outer = outer_forms(node)
    for form in (form for form in outer if forms.symbol(form) != symbol):
        require(
            all(forms.symbol(term) != symbol for term in random_terms(statement, form)),
            "the terms may be dependent",
        )
    return [form.arguments[0] for form in outer if isinstance(form, Call) and forms.symbol(form) == symbol]


def independence(statement: Statement, parts: Sequence[Node]) -> list[Formula]:
    """Conditions for the parts to be independent: they share no variable, and no term of a sequence."""
    needs: list[Formula] = []
    for pair in itertools.combinations(parts, 2):
        first, second = ({str(forms.symbol(term)) for term in random_terms(statement, part)} for part in pair)
        for symbol in sorted(first & second):
            require(symbol.endswith("[]"), "the terms may be dependent")
            needs += itertools.starmap(
                unequal, itertools.product(*(_unbound(statement, part, symbol) for part in pair))
            )
    return needs


def require_independent_terms(statement: Statement, span: Range) -> None:
    """Each term of a finite range is a function of the random terms at its own index."""
    require(not any(map(forms.infinite, (span.low, span.high))))
    random_terms(statement, span.tree)
    for symbol in {forms.symbol(term) for term in random_terms(statement, span.body.body)}:
        places = _unbound(statement, span.body.body, symbol)
        require(places == [Variable(span.body.variable)], "the terms may be dependent")
