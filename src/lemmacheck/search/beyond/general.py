"""Tactics that hold whatever the terms are: rewrite by values, or bound terms and forget what they are."""

from collections.abc import Callable, Sequence
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, structure
from lemmacheck.kernel.beyond.statements import (
    Tree,
    canonical,
    claiming,
    has_value,
    is_asymptotic,
    outer_forms,
    replaced,
    same,
    tidied,
)
from lemmacheck.kernel.beyond.steps import Lemma
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE
from lemmacheck.kernel.tree import (
    Call,
    Connective,
    Expr,
    Relation,
    Statement,
    all_of,
    children,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Known, Method, Search, Stuck, tactic
from lemmacheck.search.solving import roots

MOST_REWRITINGS = 40
SHORT_RANGE = 12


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
    claim = goal.conclusion
    return claim.left if isinstance(claim, Relation) and claim == has_value(claim.left) else None


def first_argument(term: Expr) -> Expr:
    assert isinstance(term, Call)
    return term.arguments[0]


def is_call(term: forms.Node, *functions: str) -> bool:
    return isinstance(term, Call) and term.function in functions


def lemma(
    goal: Statement,
    search: Search,
    rule: Callable[..., Lemma],
    then: Sequence[Method | None] = (),
    **arguments: Any,
) -> Known:
    """What a kernel rule concludes, with that rule as the way to prove it."""
    return Known(rule(goal, **arguments).formula, search.using(rule, then, **arguments))


def following(
    goal: Statement,
    search: Search,
    rule: Callable[..., Lemma],
    after: Method,
    *,
    first: bool = True,
    **arguments: Any,
) -> Proof:
    """Add a rule's lemma to the conditions, and go on. With `first`, the lemma is proved first."""
    premises = rule(goal, **arguments).premises
    return search.by(goal, rule, [*[None] * len(premises), after], backwards=not first, **arguments)


def abstracted(search: Search) -> Method:
    return search.using(structure.abstract, backwards=True)


def value_from(
    search: Search, term: Expr, value: Expr, rule: Callable[..., Lemma], **arguments: Any
) -> Known:
    """`term = value`, which follows by algebra from a rule's lemma."""
    return Known(
        Relation(term, "=", value),
        lambda goal: following(goal, search, rule, abstracted(search), **arguments),
    )


def simplified(goal: Statement, node: Tree, search: Search) -> Tree:
    """What is left of a tree once each term has been replaced by its first value. This proves nothing."""
    settled = set()
    for _ in range(MOST_REWRITINGS):
        search.check_time()
        node = ranges.unrolled(node, SHORT_RANGE)
        term = next((term for term in terms_of(node) if term not in settled), None)
        if term is None:
            break
        known = next(search.known(claiming(goal, has_value(term)), term, "value"), None)
        if known and isinstance(known.formula, Relation):
            node = tidied(replaced(node, {term: known.formula.right}))
        else:
            settled.add(term)
    return node


@tactic(0, asymptotic=True)
def at_once(goal: Statement, search: Search) -> Proof | None:
    if forms.is_scalar(goal.conclusion) and (proof := search.attempt(search.scalar, goal)):
        return proof
    if not is_asymptotic(goal) and any(same(part, goal.conclusion) for part in goal.conditions):
        return search.by(goal, structure.given)
    return None


@tactic(1, final=True)
def each_part(goal: Statement, search: Search) -> Proof | None:
    claim = goal.conclusion
    if isinstance(claim, Connective) and goal.links != (claim,) and not forms.is_scalar(claim):
        return search.by(goal, structure.both)
    return None


@tactic(2, "writing out the terms", asymptotic=True, final=True)
def written_out(goal: Statement, search: Search) -> Proof | None:
    """Short ranges are always written out, and long ones if that leaves a number."""
    everything = all_of(*goal.conditions, goal.conclusion)
    if not forms.calls(everything, *ranges.JOINS):
        return None
    if ranges.unrolled(everything, SHORT_RANGE) != everything:
        return search.by(goal, ranges.unroll, most=SHORT_RANGE)
    if (
        not variable_names(goal.conclusion)
        and forms.is_scalar(ranges.unrolled(goal.conclusion))
        and not is_asymptotic(goal)
    ):
        return search.by(goal, ranges.compute)
    return None


@tactic(85, "writing out the terms", asymptotic=True)
def written_out_at_length(goal: Statement, search: Search) -> Proof | None:
    most = ranges.MOST_TERMS if not variable_names(goal.conclusion) else 200
    if ranges.unrolled(goal.conclusion, most) == goal.conclusion:
        return None
    return search.by(goal, ranges.unroll, most=most)


def rewriting(goal: Statement, known: Known, search: Search, after: Method | None = None) -> Proof:
    formula = known.formula
    assert isinstance(formula, Relation)
    if formula == goal.conclusion and not is_asymptotic(goal):
        return known.method(goal)
    methods = [known.method, after]
    return search.by(goal, structure.equal, methods, backwards=True, term=formula.left, value=formula.right)


def _by_first_value(goal: Statement, search: Search, after: Method | None) -> Proof | None:
    for term in open_terms(goal):
        found = False
        for known in search.known(claiming(goal, goal.conclusion), term, "value"):
            found = True
            if proof := search.attempt(rewriting, goal, known, search, after):
                return proof
        if found:
            break
    return None


def _has_own_methods(goal: Statement) -> bool:
    """Whether a term is easier to bound as it is than as the sum or integral that it equals."""
    return not is_asymptotic(goal) and any(
        forms.is_average(term) or is_call(term, "prod") for term in open_terms(goal)
    )


@tactic(20, asymptotic=True)
def by_value(goal: Statement, search: Search) -> Proof | None:
    """Rewrite the first term that has a value."""
    return _by_first_value(goal, search, search.lightly if _has_own_methods(goal) else None)


@tactic(65)
def by_value_and_more(goal: Statement, search: Search) -> Proof | None:
    return _by_first_value(goal, search, None) if _has_own_methods(goal) else None


def isolated(goal: Statement, term: Expr) -> list[Expr]:
    """Values of the term that make the two sides of the goal equal."""
    claim, algebra = goal.conclusion, Algebra(goal)
    if not isinstance(claim, Relation):
        return []
    return [
        algebra.tree(root)
        for root in roots(algebra.term(claim.left - claim.right), algebra.name(term), algebra.context)
    ]


def wanted_side(goal: Statement, term: Expr) -> str:
    """The side from which a bound on a positive term can help: "<" for above, ">" for below, or "" for either."""
    claim = goal.conclusion
    if not isinstance(claim, Relation) or claim.comparison[0] not in "<>":
        return ""
    try:
        algebra = Algebra(claiming(goal, claim, term > 0))
        slope = derivative(algebra.term(claim.left - claim.right), algebra.name(term), algebra.context)
    except FAILURES:
        return ""
    sign = algebra.context.sign(slope) & NONZERO
    return (
        ""
        if sign not in (POSITIVE, NEGATIVE)
        else "<"
        if (sign == POSITIVE) == ("<" in claim.comparison)
        else ">"
    )


def _bounding(goal: Statement, term: Expr, known: Known, search: Search) -> Proof:
    """Put the bound in the term's place if that leaves a scalar claim, which is then the likeliest to fail."""
    claim, bound = goal.conclusion, known.formula

    def rest(goal: Statement) -> Proof:
        left = [term for term in open_terms(goal) if not forms.sequence_of(term)]
        return search.prove(goal) if left else search.lightly(goal)

    def with_lemma(goal: Statement) -> Proof:
        if goal.conclusion == bound:
            return known.method(goal)
        return search.by(goal, structure.have, [known.method, rest], backwards=True, lemma=bound)

    if (
        isinstance(claim, Relation)
        and isinstance(bound, Relation)
        and bound.left == term
        and bound.comparison != "="
        and claim.comparison[0] in "<>"
    ):
        if wanted_side(goal, term) not in ("", bound.comparison[0]):
            raise Stuck("the bound is on the wrong side")
        for side, other, on_left in ((claim.left, claim.right, True), (claim.right, claim.left, False)):
            middle = replaced(side, {term: bound.right})
            if (
                term in outer_forms(side)
                and term not in outer_forms(other)
                and not any(is_call(part, *ranges.JOINS) for part in outer_forms(middle + other))
            ):
                strict = bound.comparison in "<>" and claim.comparison in "<>"
                methods = [with_lemma, None][:: 1 if on_left else -1]
                return search.by(
                    goal,
                    structure.chain,
                    methods,
                    backwards=on_left,
                    middle=middle,
                    strict_first=strict == on_left,
                )
    return with_lemma(goal)


@tactic(60, share=10)
def by_bound(goal: Statement, search: Search) -> Proof | None:
    """Add a lemma about the first open term that has one."""
    for term in open_terms(goal) if wants_value(goal) is None else ():
        found = False
        for known in search.known(goal, term, "bound"):
            found = True
            if proof := search.attempt(_bounding, goal, term, known, search):
                return proof
        if found:
            break
    return None
