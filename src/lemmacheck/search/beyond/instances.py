"""Points at which to try a claim: as an example of its conditions, or as a counterexample."""

import itertools
import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flint import ctx

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond import ranges, witnesses
from lemmacheck.kernel.beyond.statements import (
    as_formula,
    has_value,
    is_limit,
    is_plain,
    replaced,
    scalar_part,
    tidied,
)
from lemmacheck.kernel.beyond.structure import at_indices
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    conjuncts,
    expression,
    substitute_formula,
    variable_names,
    walk,
)
from lemmacheck.search.beyond import estimates
from lemmacheck.search.beyond.engine import FAILURES, Search, tactic
from lemmacheck.search.beyond.general import is_call, simplified
from lemmacheck.search.beyond.merging import merged
from lemmacheck.search.refuter import Finding, Refuter
from lemmacheck.search.sampling import Place, Region
from lemmacheck.search.starts import PLAIN
from lemmacheck.search.witnesses import simplest

# The lengths to try, by round.
LENGTHS = ((0, 1, 2, 3), (0, 1, 2, 3, 4, 6, 10), (1, 2, 3, 5, 8, 16, 30))
MOST_TERMS = 1000
MOST_CHOICES = 12
GLANCE = 0.04
Point = dict[str, Expr]


def fixed_names(goal: Statement) -> tuple[str, ...]:
    return tuple(name for name in goal.variables if name not in forms.laws(goal))


def _counters(goal: Statement) -> list[str]:
    """The variables that tell how many terms there are, or which."""
    everything = all_of(goal.conclusion, *goal.conditions)
    places = [end for term in forms.calls(everything, *ranges.JOINS) for end in term.arguments[2:]]
    places += [
        term.arguments[0] for term in walk(everything) if isinstance(term, Call) and forms.sequence_of(term)
    ]
    places += [law.arguments[0] for law in forms.calls(everything, "Binomial")]
    return [name for name in goal.variables if any(name in variable_names(place) for place in places)]


def _sizes(goal: Statement, lengths: tuple[int, ...]) -> Iterator[Point]:
    """Small values of the counters that the conditions allow, the smallest first."""
    names, seen = _counters(goal), []
    if not names:
        yield {}
        return
    rows = sorted(itertools.islice(itertools.product(lengths, repeat=len(names)), 400), key=sum)
    for region, row in itertools.product(estimates.regions(goal), rows):
        offsets = dict(zip(names, row, strict=True))
        choices = {name: math.log(offsets[name] + 0.5) if name in offsets else 0.0 for name in region.names}
        exact = {**choices, **{name: PLAIN[0] * value for name, value in offsets.items()}}
        with ctx.workprec(estimates.BITS):
            place = region.place(exact) or (region.place(choices) if any(row) else None)
        if place and (sizes := {name: place.exact()[name] for name in names}) not in seen:
            seen.append(sizes)
            yield sizes


class Small:
    """The claim with its counters fixed and its ranges written out, each term of a sequence being a variable."""

    def __init__(self, goal: Statement, sizes: Point, search: Search) -> None:
        self.goal, self.sizes, self.laws = goal, sizes, forms.laws(goal)
        conditions = [self._written(part) for part in goal.conditions if not is_limit(part)]
        here = replace(goal, conditions=tuple(conditions), conclusion=self._written(goal.conclusion))
        plain = [part for part in map(as_formula, conditions) if is_plain(part)]
        if forms.calls(here.conclusion, "E", "Var") or self.laws:
            here = merged(here, search)
        conclusion = simplified(here, here.conclusion, search)
        self.lengths = dict.fromkeys(
            (
                name
                for name in forms.sequence_names(all_of(goal.conclusion, *goal.conditions))
                if f"{name}[]" not in self.laws
            ),
            1,
        )
        longest = max(
            [
                1,
                *(
                    ranges.integer_value(term.arguments[0]) or 0
                    for term in self._elements(all_of(conclusion, *plain))
                ),
            ]
        )
        self.lengths = dict.fromkeys(self.lengths, min(longest, MOST_TERMS))
        for condition in map(as_formula, conditions):
            plain += self._instances(condition, longest) if not is_plain(condition) else []
        names = {
            forms.element(name, place): Variable(f"{name}[{place}]")
            for name in self.lengths
            for place in range(1, self.lengths[name] + 1)
        }
        parts = [part for condition in plain for part in conjuncts(replaced(condition, names))]
        variables = (
            *(name for name in fixed_names(goal) if name not in sizes),
            *(value.name for value in names.values()),
        )
        whole = {
            part.right.name
            for part in parts
            if isinstance(part, Relation)
            and isinstance(part.right, Variable)
            and is_call(part.left, "floor")
            and part.comparison == "="
            and forms.children(part.left) == (part.right,)
        }
        self.statement = Statement(
            variables,
            goal.integers.difference(sizes).union(whole),
            tuple(filter(forms.is_scalar, parts)),
            replaced(conclusion, names),
        )

    def _written(self, formula: Formula) -> Formula:
        return tidied(ranges.unrolled(substitute_formula(formula, self.sizes), MOST_TERMS))

    def _elements(self, node: forms.Node) -> list[Call]:
        return [
            term for term in walk(node) if isinstance(term, Call) and forms.sequence_of(term) in self.lengths
        ]

    def _instances(self, condition: Formula, longest: int) -> Iterator[Formula]:
        names = list(dict.fromkeys(filter(None, map(forms.index_name, walk(condition)))))
        for places in itertools.product(range(1, longest + 1), repeat=len(names)):
            instance = self._written(
                at_indices(condition, dict(zip(names, map(expression, places), strict=True)))[1]
            )
            if all(
                1 <= (ranges.integer_value(term.arguments[0]) or 0) <= longest
                for term in self._elements(instance)
            ):
                yield instance

    def evidence(self, point: Point) -> Iterator[dict[str, Any]]:
        """The point as the kernel takes it, with several ways for the sequences to go on."""
        heads = {
            name: [point[f"{name}[{place + 1}]"] for place in range(length)]
            for name, length in self.lengths.items()
        }
        scalars = {name: {**point, **self.sizes}[name] for name in fixed_names(self.goal)}
        options = [list(_tails(self.goal, name, head, scalars)) for name, head in heads.items()]
        choices = sorted(
            itertools.islice(itertools.product(*map(enumerate, options)), 500),
            key=lambda row: sum(k for k, _ in row),
        )
        for row in choices[: 3 * MOST_CHOICES]:
            yield {
                "point": scalars,
                "heads": heads,
                "tails": {name: tail for name, (_, tail) in zip(heads, row, strict=True)},
            }


def _tails(goal: Statement, name: str, head: list[Expr], point: Point) -> Iterator[Template]:
    index, last, count = Variable("i"), head[-1], len(head)
    yield Template("i", last)
    for part in (part for condition in goal.conditions for part in conjuncts(condition)):
        for side in (
            (part.left, part.right)
            if isinstance(part, Relation) and name in forms.sequence_names(part)
            else ()
        ):
            every = {term: index for term in walk(side) if isinstance(term, Expr) and forms.index_name(term)}
            if every and forms.is_scalar(
                bound := replaced(
                    replaced(side, {Variable(key): value for key, value in point.items()}), every
                )
            ):  # type: ignore[arg-type]
                yield Template("i", bound)
    steps = index - count
    doubling = expression(2) ** steps
    bodies = [
        expression(0),
        last + steps,
        last / doubling,
        last * doubling,
        last - steps,
        last * count / index,
    ]
    if head[1:]:
        bodies += [last * (last / head[-2]) ** steps, last + (last - head[-2]) * steps]
    yield from (Template("i", body) for body in bodies)


def _smalls(goal: Statement, search: Search) -> Iterator[tuple[Small, Refuter | None]]:
    """Each small instance, and a refuter for it if it is scalar. Both are kept between rounds."""
    for sizes in itertools.islice(
        _sizes(goal, LENGTHS[min(search.round, 2)]), MOST_CHOICES * (1 + search.round)
    ):
        key = ("small", goal, tuple(sizes.items()))
        if key not in search.memory:
            try:
                small = Small(goal, sizes, search)
                search.memory[key] = (
                    small,
                    Refuter(small.statement) if forms.is_scalar(small.statement) else None,
                )
            except FAILURES:
                search.memory[key] = None
        if search.memory[key]:
            yield search.memory[key]
        search.check_time()


def _look(refuter: Refuter, search: Search, share: float = 1) -> Finding | None:
    until = min(search.until, time.monotonic() + GLANCE * share * 2**search.round)
    first = search.memory.setdefault(("glanced", id(refuter)), search.round) == search.round
    return (refuter.glance(until) if first else None) or (
        refuter.hunt(until) if search.round or share > 1 else None
    )


def _shown(
    goal: Statement, search: Search, rule: Any, shows: str, options: Iterator[dict[str, Any]], **more: Any
) -> Proof | None:
    """Find a way for the sequences to go on that meets the conditions, and then prove the rest."""
    for arguments in options:
        try:
            premises = witnesses.Instance(goal, **arguments).premises()
        except FAILURES:
            return None
        if all(map(search.holds, premises[::-1])):
            if shows == "refuted":
                # A claim that seems false deserves the time that proving it would have had.
                search.until = max(search.until, (time.monotonic() + search.deadline) / 2)
            with search.paced(4):
                return search.attempt(search.by, goal, rule, shows=shows, **arguments, **more)
    return None


@tactic(10, shows="example", asymptotic=True)
def example(goal: Statement, search: Search) -> Proof | None:
    if any(map(is_limit, goal.conditions)):
        return None
    ranged = all_of(
        *(
            has_value(forms.element(name, 1))
            for name in forms.sequence_names(goal.conclusion)
            if f"{name}[]" not in forms.laws(goal)
        )
    )
    for small, refuter in _smalls(replace(goal, conclusion=ranged), search):
        if refuter and refuter.example is None:
            refuter.glance(time.monotonic() + 0.005)
            if refuter.example is None:
                refuter.hunt(min(search.until, time.monotonic() + search.patience))
        if refuter and refuter.example is not None:
            if proof := _shown(
                goal, search, witnesses.point_inside, "example", small.evidence(refuter.example)
            ):
                return proof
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
    if not _counters(goal) or not (
        search.round or forms.calls(goal.conclusion, *ranges.JOINS) or forms.sequence_names(goal.conclusion)
    ):
        return None
    for small, refuter in _smalls(goal, search):
        if refuter is None and any(
            (ranges.integer_value(term.arguments[0]) or 1) < 1 or ranges.integer_value(term.arguments[0]) == 0
            for term in small._elements(small.statement.conclusion)
        ):
            refuter = Refuter(replace(small.statement, conclusion=TRUE))
            refuter.glance(time.monotonic() + GLANCE)
            finding = Finding("undefined", refuter.example) if refuter.example is not None else None
        else:
            finding = refuter and _look(refuter, search)
        if finding and (proof := _certified(goal, search, finding, small.evidence(finding.point))):
            return proof
        if finding and finding.verdict == "undefined":
            break
    return None


def _reduced(goal: Statement, search: Search) -> Statement:
    """The claim with what closed forms it has, and with no variable that is random."""
    if ("reduced", goal) not in search.memory:
        here = merged(goal, search)
        conclusion = simplified(here, here.conclusion, search)
        search.memory["reduced", goal] = replace(
            scalar_part(goal), variables=fixed_names(goal), conclusion=conclusion
        )
    return search.memory["reduced", goal]  # type: ignore[no-any-return]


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
    if forms.is_scalar(reduced):
        if not search.round:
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
                if proof := _shown(goal, search, witnesses.counterexample, "refuted", _alone(point)):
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
                    more = {"term": term, "start": 100, "size": expression(scale), "signed": signed}
                    if proof := _shown(goal, search, witnesses.diverges, "undefined", iter(options), **more):
                        return proof
    return None
