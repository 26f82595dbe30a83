"""Looking for a simple point at which an integral, an extremum, a limit or a derivative has no value."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import Interval, known
from lemmacheck.kernel.analysis.paths import limit_of
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.beyond import divergence
from lemmacheck.kernel.beyond.statements import fresh, relation_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.logic import domains
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.terms import to_tree
from lemmacheck.kernel.tree import TRUE, Expr, Relation, Statement, substitute, variable_names, walk
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.beyond.general import is_call
from lemmacheck.search.solving import roots

FIRST_POINTS = 4
NOWHERE = Statement((), frozenset(), (), TRUE)


def _holes(term: Expr) -> Iterator[Expr]:
    """The edges of the domain of a binder's body, and places on either side of them."""
    interval = Interval(NOWHERE, term, "integral", "sup", "inf")
    body, context = interval.body(interval.here), known(interval.inside)
    ends = [end for end in interval.ends.values() if not forms.infinite(end)]
    for _, domain in domains(body) if forms.is_scalar(body) else ():
        edge = next(part for part in walk(domain) if isinstance(part, Relation))
        for root in map(
            to_tree, roots(convert(edge.left - edge.right, context), interval.here.name, context)
        ):
            if not any(context.holds(Relation(root, "=", end)) for end in ends):
                places = (root, *((root + end) / 2 for end in ends), root + 1, root - 1)
                yield from (place for place in places if not enclose(interval.body(place), {}).is_finite())


def _flaws(term: Expr) -> Iterator[tuple[Any, dict[str, Any]]]:
    if is_call(term, "limit", "diff"):
        yield divergence.no_limit, {}
    elif is_call(term, "integral", "sup", "inf"):
        is_integral = is_call(term, "integral")
        rule = divergence.integral_diverges if is_integral else divergence.extremum_unbounded
        yield from ((rule, {"inward": inward}) for inward in (1, -1))
        yield from [] if is_integral else [(divergence.empty_range, {})]
        with suppress(Rejected):
            yield from ((divergence.hole_in_range, {"place": place}) for place in dict.fromkeys(_holes(term)))


@tactic(20, shows="undefined", asymptotic=True)
def without_value(goal: Statement, search: Search) -> Proof | None:
    kinds = ("integral", "sup", "inf", "limit", "diff")
    terms = [term for term in divergence.needed_terms(relation_of(goal)) if is_call(term, *kinds)]
    if not terms or limit_of(goal):
        return None
    for point in itertools.islice(paths(goal, fresh(goal, "m"), ()), FIRST_POINTS * 5**search.round):
        for term in terms:
            there = substitute(term, point)
            if variable_names(there) or search.memory.get(("sound", there)):
                continue
            for rule, arguments in _flaws(there):
                if proof := search.attempt(
                    search.by, goal, rule, shows="undefined", point=point, term=term, **arguments
                ):
                    return proof
            search.memory["sound", there] = True
    return None
