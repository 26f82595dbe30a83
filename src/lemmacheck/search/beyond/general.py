"""Tactics that hold whatever the terms are: rewrite by values, and otherwise bound terms and forget what they are."""

import itertools
from collections.abc import Iterator

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import structure
from lemmacheck.kernel.beyond.statements import (
    canonical,
    claiming,
    has_value,
    is_asymptotic,
    is_plain,
    outer_forms,
    same,
)
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import Call, Connective, Expr, Relation, Statement, all_of, children, walk
from lemmacheck.search.beyond.engine import Known, Search, tactic

MOST_INSTANCES = 24


def terms_of(node: forms.Node) -> list[Expr]:
    """The largest terms beyond scalars, looking inside O(...) and hidden constants."""
    found = []
    for term in outer_forms(node):
        inside = isinstance(term, Call) and term.function in ("multiple", *forms.ORDERS)
        found += terms_of(children(term)[0]) if inside else [term]
    return found


def open_terms(goal: Statement) -> list[Expr]:
    """The conclusion's terms about which no condition says anything."""
    known = set(map(canonical, structure.known_terms(goal)))
    return [term for term in terms_of(goal.conclusion) if canonical(term) not in known]


def wants_value(goal: Statement) -> Expr | None:
    """The term, if the goal says only that it has a value."""
    conclusion = goal.conclusion
    return (
        conclusion.left
        if isinstance(conclusion, Relation) and conclusion == has_value(conclusion.left)
        else None
    )


@tactic(0, asymptotic=True)
def at_once(goal: Statement, search: Search) -> Proof | None:
    if forms.is_scalar(goal.conclusion) and (proof := search.attempt(search.scalar, goal)):
        return proof
    if is_asymptotic(goal):
        return None
    if any(same(condition, goal.conclusion) for condition in goal.conditions):
        return search.by(goal, structure.given)
    if (term := wants_value(goal)) is not None and forms.sequence_of(term):
        return search.by(goal, structure.term_exists)
    return None


@tactic(1)
def each_part(goal: Statement, search: Search) -> Proof | None:
    if (
        isinstance(goal.conclusion, Connective)
        and goal.links != (goal.conclusion,)
        and not forms.is_scalar(goal.conclusion)
    ):
        return search.by(goal, structure.both)
    return None


def rewriting(goal: Statement, known: Known, search: Search) -> Proof:
    assert isinstance(known.formula, Relation)
    return search.by(
        goal,
        structure.equal,
        [known.method],
        backwards=True,
        term=known.formula.left,
        value=known.formula.right,
    )


@tactic(20, asymptotic=True)
def by_value(goal: Statement, search: Search) -> Proof | None:
    """Rewrite the first term that has a value."""
    for term in terms_of(goal.conclusion):
        found = False
        for known in search.known(claiming(goal, goal.conclusion), term, "value"):
            found = True
            if proof := search.attempt(rewriting, goal, known, search):
                return proof
        if found:
            break
    return None


def _instances(goal: Statement) -> Iterator[tuple[int, dict[str, Expr]]]:
    """Indices at which a condition that holds everywhere speaks of one of the goal's terms."""
    plain = all_of(goal.conclusion, *filter(is_plain, goal.conditions))
    terms = [term for term in outer_forms(plain) if isinstance(term, Call) and forms.sequence_of(term)]
    for number, condition in enumerate(goal.conditions):
        names = list(dict.fromkeys(filter(None, map(forms.index_name, walk(condition)))))
        if names and not (isinstance(condition, Relation) and condition.comparison == "~"):
            places = dict.fromkeys(
                term.arguments[0]
                for term in terms
                if forms.sequence_of(term) in forms.sequence_names(condition)
            )
            for choice in itertools.product(places, repeat=len(names)):
                yield number, dict(zip(names, choice, strict=True))


@tactic(30)
def as_variables(goal: Statement, search: Search) -> Proof | None:
    """Use the conditions at the indices that occur, and then only what the conditions say of each term."""
    term = wants_value(goal)
    if term is not None and forms.is_form(term) and open_terms(goal):
        return None

    def finish(goal: Statement) -> Proof:
        return search.by(goal, structure.abstract, backwards=True)

    usable = (
        [
            (number, at)
            for number, at in itertools.islice(_instances(goal), MOST_INSTANCES)
            if search.holds(claiming(goal, all_of(*structure.at_indices(goal.conditions[number], at)[0])))
        ]
        if not forms.is_scalar(goal.conclusion)
        else []
    )
    if not usable:
        return finish(goal)
    numbers, indices = zip(*usable, strict=True)
    return search.by(goal, structure.instances, [None, finish], numbers=numbers, indices=indices)


@tactic(60)
def by_bound(goal: Statement, search: Search) -> Proof | None:
    """Add a lemma about the first open term that has one."""
    for term in open_terms(goal):
        found = False
        for known in search.known(goal, term, "bound"):
            found = True
            if proof := search.attempt(
                search.by, goal, structure.have, [known.method], backwards=True, lemma=known.formula
            ):
                return proof
        if found:
            break
    return None
