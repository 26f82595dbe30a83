"""The last step of most proofs: gather what is known of each term, and treat the terms as variables."""

import itertools
import math
from collections.abc import Iterator

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import expectations, ranges, structure, sums
from lemmacheck.kernel.beyond.statements import (
    as_formula,
    canonical,
    claiming,
    has_value,
    is_plain,
    outer_forms,
    polynomial,
    range_of,
    scalar_part,
    within,
)
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Probability,
    Relation,
    Statement,
    Variable,
    all_of,
    conjuncts,
    variable_names,
    walk,
)
from lemmacheck.search.beyond.algebra import Algebra, whole_number
from lemmacheck.search.beyond.engine import FAILURES, Known, Method, Search, Slow, tactic
from lemmacheck.search.beyond.general import abstracted, is_call, lemma, open_terms, wants_value

MOST_INSTANCES = 40
LONGEST_OVERHANG = 3
SIDES = ("large", "small", "unit", "positive", "nonnegative")


def all_terms(goal: Statement) -> list[Expr]:
    return outer_forms(all_of(goal.conclusion, *filter(is_plain, goal.conditions)))


@tactic(3)
def exists(goal: Statement, search: Search) -> Proof | None:
    term = wants_value(goal)
    if term is None or not open_terms(goal):
        return None
    if forms.sequence_of(term):
        return search.by(goal, structure.term_exists)
    if isinstance(term, Probability):
        return search.by(goal, expectations.event_exists, [None, abstracted(search)], term=term)
    if is_call(term, *ranges.JOINS) and not forms.infinite(range_of(term, *ranges.JOINS).high):
        return search.by(goal, ranges.range_exists, term=term)
    return None


def _sign_lemmas(goal: Statement, term: Expr, search: Search) -> list[Known]:
    """The strongest first."""

    def each(goal: Statement) -> Proof:
        return search.scalar(goal) if forms.is_scalar(goal.conclusion) else _from_signs(goal, search)

    if is_call(term, "sum"):
        return [
            lemma(goal, search, sums.add_up, [each], terms=[term], weights=[sums.ONE], comparison=way)
            for way in (">", ">=", "<=")
        ]
    if is_call(term, "prod"):
        return [lemma(goal, search, sums.product_side, [each], term=term, side=side) for side in SIDES]
    if isinstance(term, Probability):
        return [lemma(goal, search, expectations.event_exists, term=term)]
    arguments = {"terms": [term], "weights": [sums.ONE], "constant": sums.ZERO}
    return [
        lemma(goal, search, expectations.average_up, [each], comparison=way, **arguments)
        for way in (">", ">=")
        if is_call(term, "E")
    ]


def _from_signs(goal: Statement, search: Search) -> Proof:
    """Use only the signs of the conclusion's own terms, which are smaller than the one whose sign is sought."""
    return signed(
        goal,
        search,
        lambda goal: instantiated(goal, search, abstracted(search)),
        outer_forms(goal.conclusion),
    )


def with_lemmas(goal: Statement, search: Search, lemmas: list[Known], after: Method) -> Proof:
    if not lemmas:
        return after(goal)
    (formula, method), *rest = lemmas
    return search.by(
        goal, structure.have, [method, lambda goal: with_lemmas(goal, search, rest, after)], lemma=formula
    )


def deduced(search: Search, lemmas: list[Known]) -> Method:
    """A way to prove what follows from these lemmas by algebra alone."""
    return lambda goal: with_lemmas(goal, search, lemmas, abstracted(search))


def proved(goal: Statement, search: Search, known: Known) -> Known | None:
    """The lemma, if its method succeeds."""
    proof = search.attempt(known.method, claiming(goal, known.formula))
    return known if proof else None


def signed(goal: Statement, search: Search, after: Method, terms: list[Expr] | None = None) -> Proof:
    """Add the sign of each term that has one."""
    if terms is None:
        own = outer_forms(goal.conclusion)
        terms = [term for term in all_terms(goal) if term in own or not forms.is_average(term)]
    for position, term in enumerate(terms):
        options = _sign_lemmas(goal, term, search)
        if any(part in goal.conditions for known in options for part in conjuncts(known.formula)):
            continue
        for known in options:
            # Whether a term has a sign depends little on the rest of the goal.
            key = (
                "no sign",
                known.formula,
                search.round,
                tuple(
                    part
                    for part in scalar_part(goal).conditions
                    if set(variable_names(part)) <= set(variable_names(term))
                ),
            )
            with search.paced(0.25):
                proof = (
                    None
                    if key in search.memory
                    else search.attempt(known.method, claiming(goal, known.formula))
                )
            if proof:
                rest = terms[position + 1 :]
                methods = [
                    lambda _, proof=proof: proof,
                    lambda goal, rest=rest: signed(goal, search, after, rest),
                ]
                return search.by(goal, structure.have, methods, lemma=known.formula)
            search.memory[key] = True
    return after(goal)


def _overhang(goal: Statement) -> Iterator[tuple[Expr, int, int]]:
    """Ranges that are a few terms longer than another, with how many they have to spare at each end."""
    spans = [range_of(term, *ranges.JOINS) for term in all_terms(goal) if is_call(term, *ranges.JOINS)]
    algebra = Algebra(goal) if spans[1:] else None
    for span, other in itertools.permutations(spans, 2):
        assert algebra
        try:
            first, last = (
                whole_number(algebra.number(gap)) for gap in (other.low - span.low, span.high - other.high)
            )
        except FAILURES:
            continue
        if 0 < max(first, last) <= LONGEST_OVERHANG and min(first, last) >= -LONGEST_OVERHANG:
            yield span.tree, max(first, 0), max(last, 0)


def aligned(goal: Statement, search: Search, after: Method, patience: int = 8) -> Proof:
    """Take terms off the ends until ranges that nearly agree do agree."""
    for term, first, last in _overhang(goal) if patience else ():
        if search.holds(ranges.peel(goal, term=term, first=first, last=last)[0]):
            methods = [None, lambda goal: aligned(goal, search, after, patience - 1)]
            return search.by(goal, ranges.peel, methods, term=term, first=first, last=last)
    return after(goal)


def _instances(goal: Statement, *, loosely: bool) -> Iterator[tuple[int, dict[str, Expr]]]:
    """Indices at which a condition on every index speaks of the goal's terms: at one place, or at all of them."""
    terms = [term for term in all_terms(goal) if isinstance(term, Call) and forms.sequence_of(term)]
    present = {canonical(polynomial(term.arguments[0])) for term in terms}
    for number, condition in enumerate(map(as_formula, goal.conditions)):
        indices = list(dict.fromkeys(part for part in walk(condition) if forms.index_name(part)))
        own = [term for term in outer_forms(condition) if isinstance(term, Call) and forms.sequence_of(term)]
        places: dict[Expr, None] = {}
        for pattern, term in itertools.product(own if indices else (), terms):
            if pattern.function == term.function:
                _, at_zero = structure.at_indices(
                    has_value(pattern), {str(forms.index_name(index)): sums.ZERO for index in indices}
                )
                assert isinstance(at_zero, Relation) and isinstance(at_zero.left, Call)
                places[polynomial(term.arguments[0] - at_zero.left.arguments[0])] = None
        if indices and not own:
            places = dict.fromkeys(Variable(name) for name in goal.variables if name in goal.integers)
        for choice in itertools.product(places, repeat=len(indices)) if indices else ():
            at = {str(forms.index_name(index)): place for index, place in zip(indices, choice, strict=True)}
            instance = structure.at_indices(condition, at)[1]
            subscripts = {
                canonical(polynomial(term.arguments[0]))
                for term in outer_forms(instance)
                if isinstance(term, Call) and forms.sequence_of(term)
            }
            if loosely or subscripts <= present:
                yield number, at


def instantiated(goal: Statement, search: Search, after: Method, *, loosely: bool = False) -> Proof:
    def usable(number: int, at: dict[str, Expr]) -> bool:
        needs, instance = structure.at_indices(goal.conditions[number], at)
        return (
            instance not in goal.conditions
            and search.attempt(search.scalar, claiming(goal, all_of(*needs))) is not None
        )

    chosen = [
        pair for pair in itertools.islice(_instances(goal, loosely=loosely), MOST_INSTANCES) if usable(*pair)
    ]
    if not chosen:
        return after(goal)
    numbers, indices = zip(*chosen, strict=True)
    rest = (lambda goal: instantiated(goal, search, after)) if loosely else after
    return search.by(goal, structure.instances, [None, rest], numbers=numbers, indices=indices)


def _members(goal: Statement, search: Search, functions: tuple[str, ...]) -> list[Known]:
    """How each extreme, or sum of nonnegative terms, compares with its terms at the indices in play."""
    terms, found = all_terms(goal), []
    places: list[Expr] = [
        term.arguments[0] for term in terms if isinstance(term, Call) and forms.sequence_of(term)
    ]
    for term in (term for term in terms if is_call(term, *functions)):
        span = range_of(term, *functions)
        if span.function == "sum" and not {term > 0, term >= 0} & {*goal.conditions}:
            continue
        free = [
            Variable(name)
            for name in goal.variables
            if name in goal.integers and name not in variable_names(term)
        ]
        ends = [span.low, span.high] * (span.function != "sum" and not free)
        for place in dict.fromkeys([*places, *free, *ends]):
            if search.attempt(search.scalar, claiming(goal, all_of(*within(place, span.low, span.high)))):
                known = lemma(
                    goal,
                    search,
                    sums.member,
                    [None, *[lambda goal: _from_signs(goal, search)] * (span.function == "sum")],
                    term=term,
                    place=place,
                )
                found += [known] * (
                    known.formula not in goal.conditions and proved(goal, search, known) is not None
                )
    return found


def _attaining(goal: Statement, search: Search, terms: list[Expr], after: Method) -> Proof:
    if not terms:
        return after(goal)
    return search.by(
        goal, sums.attained, [None, lambda goal: _attaining(goal, search, terms[1:], after)], term=terms[0]
    )


def extremes(goal: Statement) -> list[Expr]:
    return [term for term in all_terms(goal) if is_call(term, *ranges.EXTREMES)]


def finish(goal: Statement, search: Search) -> Proof:
    last = abstracted(search)

    def plainly(goal: Statement) -> Proof:
        return instantiated(goal, search, last)

    def thoroughly(goal: Statement) -> Proof:
        try:
            return plainly(goal)
        except Slow:
            if not search.round:
                raise
        except FAILURES:
            pass
        members = (
            _members(goal, search, ("sum", *ranges.EXTREMES))
            if forms.sequence_names(all_of(*map(has_value, all_terms(goal)))) or extremes(goal)
            else []
        )
        if members and (proof := search.attempt(with_lemmas, goal, search, members, plainly)):
            return proof
        return instantiated(goal, search, last, loosely=True)

    def prepared(goal: Statement) -> Proof:
        return signed(goal, search, lambda goal: _attaining(goal, search, extremes(goal), thoroughly))

    if all(map(forms.sequence_of, open_terms(goal))) and (proof := search.attempt(plainly, goal)):
        return proof
    is_equation = isinstance(goal.conclusion, Relation) and goal.conclusion.comparison == "="
    return (is_equation and search.attempt(aligned, goal, search, plainly)) or aligned(goal, search, prepared)


@tactic(30)
def as_variables(goal: Statement, search: Search) -> Proof | None:
    term = wants_value(goal)
    if term is not None and forms.is_form(term) and open_terms(goal):
        return None
    if term is None and not search.is_light and any(is_call(part, "E") for part in open_terms(goal)):
        return None
    if term is not None and (proof := search.attempt(abstracted(search), goal)):
        return proof
    # The scalar prover has had its turn, and so only conditions on these very variables could help.
    if (
        forms.is_scalar(goal.conclusion)
        and variable_names(goal.conclusion)
        and all(
            forms.is_scalar(as_formula(part))
            or not set(variable_names(part)) & set(variable_names(goal.conclusion))
            for part in goal.conditions
        )
    ):
        return None
    # The sign of a series seldom settles a claim, and may need a long search for why it converges.
    endless = any(
        is_call(part, "sum") and forms.infinite(range_of(part, "sum").high) for part in open_terms(goal)
    )
    with search.limited(2 * search.patience if endless and not search.is_light else math.inf):
        return finish(goal, search)
