"""Numerical looks at trees under a statement's conditions, and the cases to take when a sign is not evident."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from lemmacheck.kernel import forms, signs
from lemmacheck.kernel.analysis.intervals import formula_of, known
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.beyond import expansions, structure
from lemmacheck.kernel.beyond.statements import claiming, replaced, require
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.goals import Goal, NotEvident
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import Term, to_tree
from lemmacheck.kernel.tree import TRUE, Expr, Formula, Relation, Statement, Variable, variable_names
from lemmacheck.search.beyond.engine import Search, Stuck
from lemmacheck.search.beyond.general import simplified, terms_of
from lemmacheck.search.probing import Probe, probe
from lemmacheck.search.solving import roots

Result = TypeVar("Result")
MOST_CONDITIONS = 24


def probe_of(context: Context, term: Term) -> Probe:
    return probe(Goal(context, term, ANY, term))


def seen(context: Context, term: Term) -> Signs:
    """The strict signs that a term is seen to take."""
    possible = context.sign(term) & NONZERO
    return probe_of(context, term).signs(term) & NONZERO if possible == NONZERO else possible


def looks_true(context: Context, relation: Relation) -> bool:
    """Whether a scalar relation seems to be defined and true."""
    with suppress(Rejected):
        term, allowed = context.constraint(relation)
        looks = probe_of(context, term)
        return looks.defined(term) and signs.within(looks.signs(term), allowed)
    return False


def looks_enough(goal: Statement, bound: Formula) -> bool:
    """Whether the goal may still be true with a bound in place of its term."""
    assert isinstance(bound, Relation)
    rest = replaced(goal.conclusion, {bound.left: bound.right})
    return not (forms.is_scalar(rest) and isinstance(rest, Relation)) or looks_true(
        known(claiming(goal, TRUE)), rest
    )


def tidy(tree: Expr, context: Context) -> Expr:
    return to_tree(convert(tree, context))


def remembered(search: Search, key: object, compute: Callable[[], Result]) -> Result:
    """Compute once for all rounds. A refusal is remembered too, unless more time might change it."""
    if key not in search.memory:
        try:
            search.memory[key] = compute()
        except Stuck:
            raise
        except Rejected as error:
            search.memory[key] = error
    if isinstance(result := search.memory[key], Rejected):
        raise result
    return result


def values_of(statement: Statement, tree: forms.Node, search: Search) -> dict[Expr, Expr]:
    """A value for each of the tree's terms that is beyond scalars and has a scalar one."""
    values = {term: simplified(claiming(statement, TRUE), term, search) for term in terms_of(tree)}
    return {term: value for term, value in values.items() if forms.is_scalar(value)}


def closed_form(statement: Statement, tree: Expr, search: Search) -> Expr:
    tree = replaced(tree, values_of(statement, tree, search))
    if not forms.is_scalar(tree):
        raise Stuck("a term has no closed form")
    return tree


def by_cases(
    goal: Statement, search: Search, needed: Constraint, then: Callable[[Statement], Proof]
) -> Proof:
    """Learn a term's sign, as a lemma or by cases, and carry on."""
    context, term = known(claiming(goal, TRUE)), needed.term
    require(term.variables <= set(goal.variables) and len(goal.conditions) < MOST_CONDITIONS)
    limit = limit_of(goal)
    rule = expansions.fixed_cases if limit else structure.cases
    if context.contradictory:
        return search.by(goal, rule, options=[])
    looks, possible = seen(context, term), context.sign(term)
    weak = bool(needed.allowed & ZERO)
    choices = [[sign for sign in (POSITIVE, NEGATIVE, ZERO) if sign & possible]]
    if looks == NONZERO and weak:
        choices = [[POSITIVE | ZERO, NEGATIVE | ZERO]]
    elif looks in (POSITIVE, NEGATIVE):
        choices = [[looks | ZERO]] if weak else [[looks], [looks, ZERO]]
    for choice in (choice for choice in choices if choice != [possible]):
        options = [formula_of(Constraint(term, sign)) for sign in choice]
        if not any(option in goal.conditions for option in options):
            methods = [_solved(term, search, then) if sign == ZERO else then for sign in choice]
            if proof := search.attempt(search.by, goal, rule, [None, *methods], options=options):
                return proof
    raise Stuck("a sign was not settled")


def _solved(term: Term, search: Search, then: Callable[[Statement], Proof]) -> Callable[[Statement], Proof]:
    """Where a term is 0, put in the value that this gives to one of its variables."""

    def solutions(goal: Statement) -> Iterator[tuple[str, Expr]]:
        context = known(claiming(goal, TRUE))
        for name in sorted(term.variables & set(variable_names(goal.conclusion)), reverse=True):
            with suppress(Rejected):
                yield from ((name, to_tree(root)) for root in roots(term, name, context))

    def method(goal: Statement) -> Proof:
        for name, value in solutions(goal):
            if proof := search.attempt(
                search.by, goal, structure.equal, [None, then], term=Variable(name), value=value
            ):
                return proof
        return then(goal)

    return method


def patiently(
    search: Search, rule: Callable[..., object], **arguments: object
) -> Callable[[Statement], Proof]:
    """A way to apply a rule that first settles the signs that it asks for."""

    def method(goal: Statement) -> Proof:
        try:
            return search.by(goal, rule, **arguments)  # type: ignore[arg-type]
        except NotEvident as error:
            return by_cases(goal, search, error.needed, method)

    return method
