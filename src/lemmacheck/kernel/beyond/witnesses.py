"""One point as evidence: that the conditions can be met, or that the claim is false or has no value there."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from lemmacheck.kernel import forms, logic, points
from lemmacheck.kernel.beyond.ranges import JOINS, unrolled, whole_ends
from lemmacheck.kernel.beyond.statements import (
    Tree,
    as_formula,
    assuming,
    claiming,
    declaring,
    fresh,
    has_value,
    is_limit,
    range_of,
    relation_of,
    require,
    scalar_part,
    transformed,
)
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.beyond.structure import at_indices
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import Node, Template
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Formula,
    Number,
    Relation,
    Statement,
    Variable,
    call,
    children,
    conjuncts,
    expression,
    substitute,
    substitute_formula,
    variable_names,
    walk,
)

# A sequence is given by its first terms, and a formula for all the later ones.
Heads = dict[str, list[Expr]]
Tails = dict[str, Template]


class Instance:
    """A statement at a point. Its random variables stay as they are."""

    def __init__(self, statement: Statement, point: dict[str, Expr], heads: Heads, tails: Tails) -> None:
        self.statement, self.point, self.heads, self.tails = statement, point, heads, tails
        laws = forms.laws(statement)
        parts = (*statement.conditions, statement.conclusion)
        sequences = {name for part in parts for name in forms.sequence_names(part) if f"{name}[]" not in laws}
        require(set(tails) == set(heads) == sequences, "a sequence has no terms")
        require(all(forms.is_scalar(tail.body) and not variable_names(tail(1)) for tail in tails.values()))
        values = [*point.values(), *(term for head in heads.values() for term in head)]
        require(
            all(forms.is_scalar(value) and not variable_names(value) for value in values),
            "a value is not a number",
        )
        fixed = tuple(name for name in statement.variables if name not in laws)
        require(
            points.meets_conditions(replace(scalar_part(statement), variables=fixed), point),
            "the point is outside",
        )
        random = tuple(name for name in statement.variables if name in laws)
        self.bare = Statement(random, frozenset(), tuple(map(self.put, laws.values())), TRUE)

    def put(self, node: Tree) -> Tree:
        def term(node: Node) -> Node:
            name = forms.sequence_of(node)
            return (
                self._term(name, node.arguments[0])
                if name in self.tails and isinstance(node, Call) and name
                else node
            )

        node = transformed(node, term)
        return cast(
            Tree,
            substitute(node, self.point)
            if isinstance(node, Expr)
            else substitute_formula(cast(Formula, node), self.point),
        )

    def _term(self, name: str, index: Expr) -> Expr:
        """At a whole index from 1 on, each weight is 1 on its own part of the sequence and 0 elsewhere.

        The last part is 0 there, and has no value at any other index.
        """
        head, tail = self.heads[name], self.tails[name]
        parts = [
            value * call("max", 0, 1 - call("abs", index - place)) for place, value in enumerate(head, 1)
        ]
        later = tail(call("max", index, len(head) + 1))
        parts.append(later * call("min", 1, call("max", 0, index - len(head))) if head else later)
        return call("add", *parts, 0 * call("sqrt", call("min", index - 1, call("floor", index) - index)))

    def premises(self) -> list[Statement]:
        """That the point meets the conditions beyond scalars, limits aside.

        A law asserts that its parameters are valid, so these are checked in a statement with no law.
        """
        index, lawless = fresh(self.statement, "k"), Statement((), frozenset(), (), TRUE)
        laws = forms.laws(self.statement).values()
        require(not any(forms.is_average(part) for law in laws for part in walk(law)), "a law has an average")
        terms = [term for head in self.heads.values() for term in head]
        found = [
            claiming(lawless, Relation(term, "=", term)) for term in terms if not isinstance(term, Number)
        ]
        for name, tail in self.tails.items():
            counting = declaring(lawless, index, integer=True)
            found.append(
                claiming(counting, Relation(tail(index), "=", tail(index)), index > len(self.heads[name]))
            )
        for condition in self.statement.conditions:
            for part in conjuncts(as_formula(condition)):
                if not forms.is_scalar(part) and not is_limit(part):
                    found += self._everywhere(lawless if condition in laws else self.bare, part)
        return found

    def _everywhere(self, setting: Statement, condition: Formula) -> Iterator[Statement]:
        """Each index is one of the first few, or else any later integer."""
        names = list(dict.fromkeys(filter(None, map(forms.index_name, walk(condition)))))
        longest = max(map(len, self.heads.values()), default=0)
        few = longest and longest + 1
        for places in itertools.product(range(few + 1), repeat=len(names)):
            goal, indices = setting, {}
            for name, place in zip(names, places, strict=True):
                indices[name] = expression(place)
                if not place:
                    indices[name] = index = fresh(goal, name, condition, *map(Variable, self.point))
                    goal = assuming(declaring(goal, index, integer=True), index > few)
            needs, instance = at_indices(condition, indices)
            yield claiming(goal, self.put(instance), *map(self.put, needs))

    @property
    def witness(self) -> dict[str, Expr]:
        found = {name: self.point[name] for name in self.statement.variables if name in self.point}
        for name, head in sorted(self.heads.items()):
            found |= {f"{name}[{place}]": term for place, term in enumerate(head, 1)}
            variable = self.tails[name].variable
            found[f"{name}[{variable} > {len(head)}]" if head else f"{name}[{variable}]"] = self.tails[
                name
            ].body
        return found


@rule("", shows="example", asymptotic=True)
def point_inside(statement: Statement, *, point: dict[str, Expr], heads: Heads, tails: Tails) -> Evidence:
    require(not any(map(is_limit, statement.conditions)), "a limit needs a path")
    return Evidence(Instance(statement, point, heads, tails).premises())


@rule("put in the values", shows="refuted")
def counterexample(statement: Statement, *, point: dict[str, Expr], heads: Heads, tails: Tails) -> Evidence:
    """The negation is defined and true at the point."""
    instance = Instance(statement, point, heads, tails)
    negation = instance.put(logic.positive_form(statement.conclusion, negate=True))
    return Evidence([claiming(instance.bare, negation), *instance.premises()], instance.witness)


@rule("put in the values", shows="undefined")
def no_value(
    statement: Statement, *, point: dict[str, Expr], heads: Heads, tails: Tails, term: Expr
) -> Evidence:
    """A relation has no value if one of its terms has none, once that is written out."""
    instance = Instance(statement, point, heads, tails)
    require(term in unbound_terms(relation_of(statement)), "the claim does not have the term")
    written = unrolled(instance.put(term))
    require(forms.is_scalar(written), "the term cannot be written out")
    try:
        points.truth(has_value(written), {})
    except points.NoValue:
        return Evidence(instance.premises(), instance.witness, term)
    raise Rejected("the term has a value")


@rule("put in the values", shows="undefined", note="the series diverges, or one of its terms has no value")
def diverges(
    statement: Statement,
    *,
    point: dict[str, Expr],
    heads: Heads,
    tails: Tails,
    term: Expr,
    start: int,
    size: Expr,
    signed: bool,
) -> Evidence:
    """From `start` on, the terms stay away from 0, or else they are at least a multiple of the harmonic series."""
    instance = Instance(statement, point, heads, tails)
    require(term in unbound_terms(relation_of(statement)), "the claim does not have the term")
    series, scale = range_of(instance.put(term), "sum"), instance.put(size)
    require(forms.infinite(series.high) > 0 and start >= 1)
    index = fresh(instance.bare, "k", series.tree)
    body = scale * series.body(index)
    large = body * index >= 1 if signed else call("abs", body) >= 1
    later = claiming(declaring(instance.bare, index, integer=True), large, index >= start)
    return Evidence([later, *instance.premises()], instance.witness, term)


@rule(
    "put in the values",
    shows="undefined",
    note="an end of the range is not whole, or an extreme has no terms",
)
def bad_range(
    statement: Statement, *, point: dict[str, Expr], heads: Heads, tails: Tails, term: Expr
) -> Evidence:
    instance = Instance(statement, point, heads, tails)
    require(term in unbound_terms(relation_of(statement)), "the claim does not have the term")
    needed = whole_ends(instance.bare, range_of(instance.put(term), *JOINS)).conclusion
    premises = [claiming(instance.bare, logic.positive_form(needed, negate=True)), *instance.premises()]
    return Evidence(premises, instance.witness, term)


def unbound_terms(node: Node) -> Iterator[Node]:
    """The parts that must have a value if the whole is to have one, and that are not inside another form."""
    for part in () if forms.is_form(node) else children(node):
        yield from unbound_terms(part)
    yield node
