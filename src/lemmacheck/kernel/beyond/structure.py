"""Rules that hold whatever the terms are: lemmas, cases, equal terms, and terms treated as variables.

A statement says that its conclusion is defined and true at every point that meets the conditions. A point gives
each variable a real value and each sequence real terms, and a condition that is undefined there is not met.
"""

from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import (
    MIRROR,
    as_formula,
    assuming,
    canonical,
    claiming,
    declaring,
    fresh,
    has_value,
    is_plain,
    outer_forms,
    relation_of,
    replaced,
    require,
    same,
    scalar_part,
    tidied,
)
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.functions.record import whole
from lemmacheck.kernel.tree import FALSE, Call, Expr, Formula, Relation, Statement, all_of, any_of, walk


@rule("first show {lemma}")
def have(statement: Statement, *, lemma: Formula) -> list[Statement]:
    return [claiming(statement, lemma), assuming(statement, lemma)]


@rule("take the cases {options}")
def cases(statement: Statement, *, options: list[Formula]) -> list[Statement]:
    """Where the disjunction is defined and true, so is one of the options."""
    return [claiming(statement, any_of(*options)), *(assuming(statement, option) for option in options)]


@rule("")
def both(statement: Statement) -> list[Statement]:
    """Each part of a conjunction may use those before it."""
    parts = statement.links
    return [claiming(statement, part, *parts[:index]) for index, part in enumerate(parts)]


@rule("")
def mirror(statement: Statement) -> list[Statement]:
    goal = relation_of(statement, *MIRROR)
    return [claiming(statement, Relation(goal.right, MIRROR[goal.comparison], goal.left))]  # type: ignore[arg-type]


@rule("pass through {middle}")
def chain(statement: Statement, *, middle: Expr, strict_first: bool) -> list[Statement]:
    goal = relation_of(statement, "<", "<=", ">", ">=")
    weak = goal.comparison[0] + "="
    first, second = (goal.comparison, weak) if strict_first else (weak, goal.comparison)
    links = Relation(goal.left, first, middle), Relation(middle, second, goal.right)  # type: ignore[arg-type]
    return [claiming(statement, link) for link in links]


@rule("this is a condition")
def given(statement: Statement) -> list[Statement]:
    require(any(same(condition, statement.conclusion) for condition in statement.conditions))
    return []


@rule("{term} is {value}", asymptotic=True)
def equal(statement: Statement, *, term: Expr, value: Expr) -> list[Statement]:
    """Both are defined and equal at every point. No variable of theirs is bound where one replaces the other."""
    require(not _orders_or_variables(statement, term))
    conclusion = replaced(statement.conclusion, {term: value})
    return [claiming(statement, Relation(term, "=", value)), replace(statement, conclusion=conclusion)]


@rule("")
def equal_throughout(statement: Statement, *, term: Expr, value: Expr) -> list[Statement]:
    """Like `equal`, in the conditions too. Where they are met, they are still met afterwards."""
    conditions = tuple(
        replaced(part, {term: value}) if is_plain(part) else part for part in statement.conditions
    )
    equation, rewritten = equal(statement, term=term, value=value)
    return [equation, replace(rewritten, conditions=conditions)]


def _orders_or_variables(statement: Statement, term: Expr) -> bool:
    """The variables that a hidden constant may depend on are names, and not terms."""
    return any(term in hidden.arguments[1:] for hidden in forms.calls(statement.conclusion, "multiple"))


def known_terms(statement: Statement) -> list[Expr]:
    """The terms beyond scalars that have a value because a condition compares them."""
    relations = (part for part in statement.conditions if isinstance(part, Relation) and is_plain(part))
    return outer_forms(all_of(*relations))


@rule("treat each remaining term as a variable")
def abstract(statement: Statement) -> list[Statement]:
    """A term that has a value at a point is one value of a new variable."""
    terms = known_terms(statement)
    known = set(map(canonical, terms))
    unknown = [term for term in outer_forms(statement.conclusion) if canonical(term) not in known]
    scalar, values = statement, {}
    for term in terms + unknown:
        values[term] = variable = fresh(scalar, "S")
        scalar = declaring(scalar, variable)
    conditions = tuple(
        replaced(part, values) for part in map(as_formula, statement.conditions) if is_plain(part)
    )
    scalar = replace(scalar, conditions=conditions, conclusion=replaced(statement.conclusion, values))
    return [*(claiming(statement, has_value(term)) for term in unknown), scalar_part(scalar)]


@rule("")
def term_exists(statement: Statement) -> list[Statement]:
    """A sequence has a term at each integer from 1 on."""
    goal = relation_of(statement, "=")
    require(goal.left == goal.right and forms.sequence_of(goal.left))
    assert isinstance(goal.left, Call)
    (index,) = goal.left.arguments
    return [claiming(statement, all_of(whole(index), index >= 1))]


def at_indices(condition: Formula, indices: dict[str, Expr]) -> tuple[list[Formula], Formula]:
    """What makes these indices ones at which a condition holds, and the condition there."""
    condition = as_formula(condition)
    values: dict[Expr, Expr] = {forms.every(name): index for name, index in indices.items()}
    subscripts = [
        replaced(term.arguments[0], values)
        for term in outer_forms(condition)
        if isinstance(term, Call) and forms.sequence_of(term) and any(map(forms.index_name, walk(term)))
    ]
    needs: list[Formula] = [part for index in indices.values() for part in (whole(index), index >= 1)]
    instance = replaced(condition, values)
    require(is_plain(instance), "an index is missing")
    return list(dict.fromkeys(needs + [index >= 1 for index in subscripts])), tidied(instance)


@rule("")
def instances(statement: Statement, *, numbers: list[int], indices: list[dict[str, Expr]]) -> list[Statement]:
    """Use the conditions with these numbers, which hold at every index, at these indices."""
    pairs = [
        at_indices(statement.conditions[number], at) for number, at in zip(numbers, indices, strict=True)
    ]
    needs = all_of(*dict.fromkeys(part for parts, _ in pairs for part in parts))
    return [claiming(statement, needs), assuming(statement, *(instance for _, instance in pairs))]


@rule("no point meets the conditions", shows="vacuous", asymptotic=True)
def clash(statement: Statement) -> Evidence:
    return Evidence([claiming(statement, FALSE)])
