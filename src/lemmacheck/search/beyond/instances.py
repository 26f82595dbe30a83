"""Points at which to try a claim: as an example of its conditions, or as a counterexample."""

import itertools
import math
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from flint import ctx

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import ranges, structure, witnesses
from lemmacheck.kernel.beyond.statements import (
    assuming,
    fresh,
    has_value,
    is_limit,
    is_plain,
    range_of,
    require,
    scalar_part,
    transformed,
)
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    conjuncts,
    expression,
    walk,
)
from lemmacheck.search.analysis.looks import remembered
from lemmacheck.search.beyond import estimates
from lemmacheck.search.beyond.engine import FAILURES, Search, tactic
from lemmacheck.search.beyond.general import is_call, simplified
from lemmacheck.search.beyond.merging import merged
from lemmacheck.search.beyond.sequences import from_first_terms, recurrence_order
from lemmacheck.search.beyond.small_cases import (
    SHAPES,
    Point,
    Small,
    counters,
    fixed_names,
    shaped_cases,
    small_cases,
)
from lemmacheck.search.refuter import Finding, Refuter
from lemmacheck.search.sampling import Place, Region
from lemmacheck.search.starts import PLAIN
from lemmacheck.search.witnesses import simplest

GLANCE = 0.04
# Under a recurrence, guessing how given terms go on seldom works, so only this many ways are tried at first.
FIRST_GUESSES = 4


def _look(refuter: Refuter, search: Search, share: float = 1) -> Finding | None:
    until = min(search.until, time.monotonic() + GLANCE * share * 2**search.round)
    first = search.memory.setdefault(("glanced", id(refuter)), search.round) == search.round
    return (refuter.glance(until) if first else None) or (
        refuter.hunt(until) if search.round or share > 1 else None
    )


def _shown(
    goal: Statement,
    search: Search,
    rule: Any,
    shows: str,
    options: Iterator[dict[str, Any]],
    *,
    estimated: bool = False,
    **more: Any,
) -> Proof | None:
    """Find a way for the sequences to go on that meets the conditions, and then prove the rest."""
    for arguments in options:
        try:
            premises = witnesses.Instance(goal, **arguments).premises()
        except FAILURES:
            return None
        if all(map(search.holds, premises[::-1])):
            if shows == "refuted" and (search.round or not estimated):
                # A claim that seems false deserves the time that proving it would have had.
                search.until = max(search.until, (time.monotonic() + search.deadline) / 2)
            with search.paced(4):
                return search.attempt(search.by, goal, rule, shows=shows, **arguments, **more)
    return None


def _continued(
    small: Small, point: Point, search: Search, find: Callable[[Refuter], Point | None]
) -> Iterator[Iterator[dict[str, Any]]]:
    """Ways for the sequences to go on from a point, and from other points that `find` picks with that in view."""
    if not recurrence_order(small.goal):
        yield small.evidence(point)
        return
    yield itertools.islice(small.evidence(point), FIRST_GUESSES)
    for shapes in (SHAPES[:1], SHAPES[1:]):
        for shaped, refuter in shaped_cases(small, search, shapes):
            if (other := find(refuter)) is not None:
                yield shaped.evidence(other)
        if shapes == SHAPES[:1]:
            yield itertools.islice(small.evidence(point), FIRST_GUESSES, None)


def _examples(goal: Statement, search: Search) -> Iterator[Iterator[dict[str, Any]]]:
    """Points that meet the conditions, each with several ways for its sequences to go on."""
    fixed = (name for name in forms.sequence_names(goal.conclusion) if f"{name}[]" not in forms.laws(goal))
    ranged = all_of(*(has_value(forms.element(name, 1)) for name in fixed))

    def find(refuter: Refuter) -> Point | None:
        if refuter.example is None:
            refuter.glance(time.monotonic() + 0.005)
        if refuter.example is None:
            refuter.hunt(min(search.until, time.monotonic() + search.patience))
        return refuter.example

    for small, refuter in small_cases(replace(goal, conclusion=ranged), search):
        if refuter and (point := find(refuter)) is not None:
            yield from _continued(small, point, search, find)


@tactic(10, shows="example", asymptotic=True)
def example(goal: Statement, search: Search) -> Proof | None:
    for options in () if any(map(is_limit, goal.conditions)) else _examples(goal, search):
        if proof := _shown(goal, search, witnesses.point_inside, "example", options):
            return proof
    return None


@tactic(10, shows="vacuous", asymptotic=True)
def no_point(goal: Statement, search: Search) -> Proof | None:
    """Conditions that clash do so by themselves, or at the first indices."""
    return search.by(goal, structure.clash, [from_first_terms(goal, search, (2, 3))], shows="vacuous")


@tactic(5, shows="undefined")
def improper_range(goal: Statement, search: Search) -> Proof | None:
    for term in witnesses.unbound_terms(goal.conclusion) if isinstance(goal.conclusion, Relation) else ():
        if (
            isinstance(term, Call)
            and term.function in ranges.JOINS
            and (point := _improper_point(goal, term, search))
        ):
            pinned = assuming(goal, *(Relation(Variable(name), "=", value) for name, value in point.items()))
            for options in _examples(pinned, search):
                return _shown(goal, search, witnesses.bad_range, "undefined", options, term=term)
    return None


def _improper_point(goal: Statement, term: Call, search: Search) -> Point | None:
    """A point at which an end is not whole, or an extreme has no terms. Short ranges make plainer witnesses."""
    span = range_of(term, term.function)
    needed = replace(scalar_part(ranges.whole_ends(goal, span)), variables=fixed_names(goal))
    if not forms.is_scalar(needed) or search.holds(needed):
        return None
    for narrowed in [assuming(needed, span.high <= span.low + 1)] * (not forms.infinite(span.high)) + [
        needed
    ]:
        if finding := Refuter(narrowed).glance(time.monotonic() + GLANCE):
            return finding.point
    return None


def _certified(
    goal: Statement, search: Search, finding: Finding, options: Iterator[dict[str, Any]]
) -> Proof | None:
    if finding.verdict == "undefined":
        search.memory.setdefault(("undefined", goal), []).append(list(options))
        return None
    return _shown(goal, search, witnesses.counterexample, "refuted", options)


@tactic(10, shows="refuted")
def small_instances(goal: Statement, search: Search) -> Proof | None:
    if not counters(goal) or not (
        search.round or forms.calls(goal.conclusion, *ranges.JOINS) or forms.sequence_names(goal.conclusion)
    ):
        return None

    def find(refuter: Refuter) -> Point | None:
        finding = _look(refuter, search)
        return finding.point if finding and finding.verdict == "refuted" else None

    for small, refuter in small_cases(goal, search):
        if refuter is None and small.starts_too_early():
            refuter = Refuter(replace(small.statement, conclusion=TRUE))
            refuter.glance(time.monotonic() + GLANCE)
            finding = Finding("undefined", refuter.example) if refuter.example is not None else None
        else:
            finding = _look(refuter, search) if refuter else None
        if finding and finding.verdict == "undefined":
            return _certified(goal, search, finding, small.evidence(finding.point))
        for options in _continued(small, finding.point, search, find) if finding else ():
            if proof := _shown(goal, search, witnesses.counterexample, "refuted", options):
                return proof
    return None


def _reduced(goal: Statement, search: Search) -> Statement:
    """The claim with what closed forms it has, and with no variable that is random."""
    if ("reduced", goal) not in search.memory:
        here = merged(goal, search)
        conclusion = simplified(here, here.conclusion, search)
        search.memory["reduced", goal] = replace(
            scalar_part(goal), variables=fixed_names(goal), conclusion=conclusion
        )
    return search.memory["reduced", goal]


def has_exact_form(goal: Statement, search: Search) -> bool:
    """Whether the search has found a scalar claim that says the same."""
    return ("reduced", goal) in search.memory and forms.is_scalar(search.memory["reduced", goal])


def _alone(point: Point) -> Iterator[dict[str, Any]]:
    yield {"point": point, "heads": {}, "tails": {}}


@tactic(20, shows="refuted")
def closed_form(goal: Statement, search: Search) -> Proof | None:
    reduced = _reduced(goal, search)
    if not forms.is_scalar(reduced):
        return None
    if ("refuter", goal) not in search.memory:
        search.memory["refuter", goal] = Refuter(reduced)
    finding = _look(search.memory["refuter", goal], search, 3)
    return _certified(goal, search, finding, _alone(finding.point)) if finding else None


@tactic(25, shows="refuted")
def constant_sequences(goal: Statement, search: Search) -> Proof | None:
    """These give a series or a long sum a closed form, where writing out the terms is of no use."""
    names = forms.sequence_names(all_of(goal.conclusion, *goal.conditions))
    if not names or forms.laws(goal):
        return None
    levels = {name: fresh(goal, f"{name}_level") for name in names}

    def refuter() -> Refuter:
        variables = (*goal.variables, *(level.name for level in levels.values()))
        conditions, conclusion = (
            transformed(part, lambda node: levels.get(forms.sequence_of(node) or "", node))
            for part in (all_of(*goal.conditions), goal.conclusion)
        )
        plain = Statement(
            variables, goal.integers, tuple(filter(is_plain, conjuncts(conditions))), conclusion
        )
        setting = scalar_part(plain)
        closed = replace(
            plain,
            conditions=tuple(simplified(setting, part, search) for part in plain.conditions),
            conclusion=simplified(setting, conclusion, search),
        )
        require(forms.is_scalar(closed), "a term has no closed form")
        return Refuter(closed)

    finding = _look(remembered(search, ("levelled", goal), refuter), search)
    if finding is None or finding.verdict != "refuted":
        return None
    arguments = {
        "point": {name: finding.point[name] for name in goal.variables},
        "heads": {name: [] for name in names},
        "tails": {name: Template("i", finding.point[level.name]) for name, level in levels.items()},
    }
    return _shown(goal, search, witnesses.counterexample, "refuted", iter([arguments]))


def _samples(
    region: Region, conclusion: Formula, rng: random.Random
) -> Iterator[tuple[float, dict[str, Any]]]:
    """Margins at plain points and random ones, and then by turns at random and beside the worst so far."""
    worst, best = math.inf, None
    for count in itertools.count() if region.names else range(1):
        choices: dict[str, Any] = {
            name: rng.gauss(0, rng.choice((1.0, 2.0, 4.0, 7.0))) for name in region.names
        }
        if count < 12:
            choices = {
                name: PLAIN[count] if count < 3 else rng.choice((*PLAIN[:3], *PLAIN[4:7]))
                for name in region.names
            }
        elif best and count % 2:
            choices = {
                name: value + rng.gauss(0, 1)
                if isinstance(value, float) and abs(value) < 40
                else choices[name]
                if rng.random() < 0.3
                else value
                for name, value in best.items()
            }
        choices = {
            name: -9.0
            if value == -math.inf and name not in region.context.integers and count % 3 == 0
            else value
            for name, value in choices.items()
        }
        with ctx.workprec(estimates.BITS):
            place = region.place(choices)
            room = estimates.margin(conclusion, place.values) if place else math.inf
        if 0 < room < worst:
            worst, best = room, choices
        yield room, choices


@tactic(30, shows="refuted")
def by_estimates(goal: Statement, search: Search) -> Proof | None:
    reduced = _reduced(goal, search)
    if forms.sequence_names(reduced.conclusion) or any(map(forms.is_average, walk(reduced.conclusion))):
        return None
    if forms.is_scalar(reduced) and not search.round:
        return None
    conclusion = logic.positive_form(reduced.conclusion)

    def fails(place: Place) -> bool:
        search.check_time()
        with ctx.workprec(estimates.BITS):
            return estimates.margin(conclusion, place.values) < min(estimates.CLEARLY, max(room / 4, -0.01))

    for region in estimates.regions(goal):
        for room, choices in itertools.islice(
            _samples(region, conclusion, random.Random(search.round)), 60 * 3**search.round
        ):
            search.check_time()
            if (
                room < estimates.CLEARLY
                and (
                    point := simplest(scalar_part(replace(reduced, conclusion=TRUE)), region, choices, fails)
                )
                is not None
            ):
                if proof := _shown(
                    goal, search, witnesses.counterexample, "refuted", _alone(point), estimated=True
                ):
                    return proof
            elif math.isnan(room) and len(suspects := search.memory.setdefault(("undefined", goal), [])) < 3:
                with ctx.workprec(estimates.BITS):
                    place = region.place(choices)
                suspects += [list(_alone(place.exact()))] if place else []
    return None


@tactic(10, shows="undefined")
def without_value(goal: Statement, search: Search) -> Proof | None:
    """Follow up the points at which the search for counterexamples found no value."""
    terms = [part for part in witnesses.unbound_terms(goal.conclusion) if isinstance(part, Call)]
    for options in search.memory.get(("undefined", goal), [])[-4:]:
        for term in terms:
            if proof := _shown(goal, search, witnesses.no_value, "undefined", iter(options), term=term):
                return proof
            if is_call(term, "sum") and forms.infinite(term.arguments[3]):
                for scale, signed in ((1000, True), (-1000, True), (1000, False)):
                    more: dict[str, Any] = {
                        "term": term,
                        "start": 100,
                        "size": expression(scale),
                        "signed": signed,
                    }
                    if proof := _shown(goal, search, witnesses.diverges, "undefined", iter(options), **more):
                        return proof
    return None
