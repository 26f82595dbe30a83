"""What the conditions say of every term of a sequence."""

import itertools
from collections.abc import Iterator

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import structure
from lemmacheck.kernel.beyond.statements import (
    claiming,
    fresh,
    has_value,
    is_plain,
    replaced,
    scalar_part,
    tidied,
)
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import linear_parts
from lemmacheck.kernel.terms import ONE
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Relation,
    Statement,
    Variable,
    all_of,
    call,
    conjuncts,
    expression,
    variable_names,
    walk,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Method, Search, tactic
from lemmacheck.search.beyond.general import abstracted
from lemmacheck.search.solving import roots

MOST_CORNERS = 9


def elements(node: forms.Node) -> list[Call]:
    return list(
        dict.fromkeys(term for term in walk(node) if isinstance(term, Call) and forms.sequence_of(term))
    )


def name_of(term: Expr) -> str:
    return str(forms.sequence_of(term))


def _general_conditions(goal: Statement) -> Iterator[Relation]:
    for part in (part for condition in goal.conditions for part in conjuncts(condition)):
        if isinstance(part, Relation) and not is_plain(part) and part.comparison not in ("~", "->"):
            yield part


def recurrence_order(goal: Statement) -> int:
    """The most indices that one condition relates, less one."""
    counts = (len({term.arguments[0] for term in elements(part)}) for part in _general_conditions(goal))
    return max(counts, default=1) - 1


def _comparands(goal: Statement, name: str) -> Iterator[Template]:
    """Functions of the index with which the conditions compare each term, or its size."""
    for part in _general_conditions(goal):
        for side, other in ((part.left, part.right), (part.right, part.left)):
            match side:
                case Call("abs", [inner]):
                    term, bounds = inner, [other, -other]
                case Call("pow", [inner, power]) if power == expression(2):
                    term, bounds = inner, [root := call("sqrt", other), -root]
                case _:
                    term, bounds = side, [other]
            if (
                isinstance(term, Call)
                and forms.sequence_of(term) == name
                and forms.index_name(term.arguments[0])
            ):
                index = fresh(goal, "i")
                yield from (
                    Template(index.name, replaced(bound, {term.arguments[0]: index})) for bound in bounds
                )


def term_bounds(goal: Statement, name: str) -> list[Template]:
    return [bound for bound in _comparands(goal, name) if forms.is_scalar(bound.body)]


def at_bounds(goal: Statement, body: Expr) -> Iterator[Expr]:
    """The body with each term of a sequence at a scalar bound, or with one at a bound in other sequences."""
    terms = elements(body)
    options = [[bound(term.arguments[0]) for bound in term_bounds(goal, name_of(term))] for term in terms]
    for corner in itertools.islice(itertools.product(*options), MOST_CORNERS):
        yield replaced(body, dict(zip(terms, corner, strict=True)))
    for term in terms:
        for bound in _comparands(goal, name_of(term)):
            others = forms.sequence_names(bound.body)
            if others and name_of(term) not in others and is_plain(has_value(bound.body)):
                yield tidied(replaced(body, {term: bound(term.arguments[0])}))


def solution(goal: Statement, name: str, size: Expr) -> Template | None:
    """The solutions of a condition a[i + 1] = r a[i] + b, in which `size` is free."""
    for part in _general_conditions(goal):
        terms, algebra, index = elements(part), Algebra(goal), fresh(goal, "i")
        earlier = [term for term in terms if forms.index_name(term.arguments[0])]
        if part.comparison != "=" or [*map(name_of, terms)] != [name] * 2 or len(earlier) != 1:
            continue
        (later,), (first,) = {*terms} - {*earlier}, earlier
        for step in roots(algebra.term(part.left - part.right), algebra.name(later), algebra.context):
            line = linear_parts(step, algebra.name(first))
            if line and forms.is_scalar(call("add", *(found := [*map(algebra.tree, line)]))):
                ratio, offset = found
                if line[0] == ONE:
                    return Template(index.name, size + offset * index)
                return Template(index.name, size * ratio**index + offset / (1 - ratio))
    return None


def from_first_terms(goal: Statement, search: Search, places: tuple[int, ...]) -> Method:
    """A way to prove a scalar claim from the conditions at these indices."""
    pairs = [
        (number, dict.fromkeys(names, expression(place)))
        for number, condition in enumerate(goal.conditions)
        if (names := [*filter(None, map(forms.index_name, walk(condition)))])
        for place in places
    ]
    numbers, indices = [number for number, _ in pairs], [at for _, at in pairs]
    return search.using(structure.instances, [None, abstracted(search)], numbers=numbers, indices=indices)


@tactic(2.5, final=True)
def sign_of_a_bound(goal: Statement, search: Search) -> Proof | None:
    """Often nothing says that G >= 0 but a condition such as |g[i]| <= G."""
    general = all_of(*_general_conditions(goal))
    stated = variable_names(all_of(*scalar_part(goal).conditions)) if general.parts else ()
    for name in variable_names(general):
        if name in variable_names(goal.conclusion) and name not in stated:
            for sign in (Variable(name) > 0, Variable(name) >= 0):
                method = from_first_terms(goal, search, (2,))
                if search.attempt(method, claiming(goal, sign)):
                    return search.by(goal, structure.have, [method], lemma=sign)
    return None
