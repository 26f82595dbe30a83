"""A claim with few terms, written out as a scalar claim, and the ways for its sequences to go on."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from flint import arb, ctx

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges
from lemmacheck.kernel.beyond.statements import (
    as_formula,
    fresh,
    is_limit,
    is_plain,
    replaced,
    scalar_part,
    tidied,
)
from lemmacheck.kernel.beyond.structure import at_indices
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    conjuncts,
    expression,
    substitute,
    substitute_formula,
    variable_names,
    walk,
)
from lemmacheck.search.beyond import estimates
from lemmacheck.search.beyond.engine import FAILURES, Search
from lemmacheck.search.beyond.general import is_call, simplified
from lemmacheck.search.beyond.merging import merged
from lemmacheck.search.beyond.sequences import name_of, recurrence_order, solution, term_bounds
from lemmacheck.search.refuter import Refuter
from lemmacheck.search.starts import PLAIN

# The lengths to try, by round.
LENGTHS = ((0, 1, 2, 3), (0, 1, 2, 3, 4, 6, 10), (1, 2, 3, 5, 8, 16, 30))
MOST_TERMS = 1000
MOST_CHOICES = 12
EXAMPLE_SECONDS, GLANCE = 0.05, 0.02
_INDEX = Variable("i")
_DOUBLING = expression(2) ** _INDEX
# How the later terms may go on under a recurrence, up to a factor, and how far past the first ones that is sampled.
SHAPES = tuple(Template("i", body) for body in (expression(1), 1 / _DOUBLING, 1 / _INDEX, _INDEX, _DOUBLING))
LATER = (1, 2, 20)

Point = dict[str, Expr]


def fixed_names(goal: Statement) -> tuple[str, ...]:
    return tuple(name for name in goal.variables if name not in forms.laws(goal))


def counters(goal: Statement) -> list[str]:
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
    names, seen = counters(goal), []
    if not names:
        yield {}
        return
    rows = sorted(itertools.islice(itertools.product(lengths, repeat=len(names)), 400), key=sum)
    for region, row in itertools.product(estimates.regions(goal), rows):
        offsets = dict(zip(names, row, strict=True))
        choices = {name: math.log(offsets[name] + 0.5) if name in offsets else 0.0 for name in region.names}
        exact = {**choices, **{name: PLAIN[0] * value for name, value in offsets.items()}}
        with ctx.workprec(estimates.BITS):
            lowest = region.place({**choices, **dict.fromkeys(names, -math.inf)}) if not any(row) else None
            modest = lowest and all(abs(arb(lowest.values[name])) <= MOST_CHOICES for name in names)
            place = lowest if modest else region.place(exact) or (region.place(choices) if any(row) else None)
        if place and (sizes := {name: place.exact()[name] for name in names}) not in seen:
            seen.append(sizes)
            yield sizes
    if not seen:
        refuter = Refuter(replace(scalar_part(goal), variables=fixed_names(goal), conclusion=all_of()))
        refuter.glance(time.monotonic() + EXAMPLE_SECONDS)
        refuter.hunt(time.monotonic() + EXAMPLE_SECONDS * (refuter.example is None))
        yield from [{name: refuter.example[name] for name in names}] if refuter.example is not None else []


class Small:
    """The claim with its counters fixed and its ranges written out, each term of a sequence being a variable.

    With a shape, each sequence goes on as an unknown multiple of it, and the conditions cover later terms too.
    """

    def __init__(self, goal: Statement, sizes: Point, search: Search, shape: Template | None = None) -> None:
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
                    for term in self.elements(all_of(conclusion, *plain))
                ),
            ]
        )
        self.lengths = dict.fromkeys(self.lengths, min(longest, MOST_TERMS))
        self.shapes = {name: self._later_terms(name, shape) for name in self.lengths} if shape else {}
        for condition in map(as_formula, conditions):
            plain += self._instances(condition, longest) if not is_plain(condition) else []
        names: dict[Expr, Expr] = {
            forms.element(name, place): Variable(f"{name}[{place}]")
            for name in self.lengths
            for place in range(1, self.lengths[name] + 1)
        }
        unknowns = [name for value in names.values() for name in variable_names(value)]
        unknowns += [f"{name}[later]" for name in self.shapes]
        for term in self.elements(all_of(*plain)) if shape else ():
            name, place = name_of(term), term.arguments[0]
            if (ranges.integer_value(place) or 0) > longest:
                names[term] = self.shapes[name](place)
        parts = [part for condition in plain for part in conjuncts(replaced(condition, names))]
        variables = (*(name for name in fixed_names(goal) if name not in sizes), *unknowns)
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

    def _later_terms(self, name: str, shape: Template) -> Template:
        """A sequence follows its own recurrence or a bound that varies, such as a step size, if it has one."""
        size = Variable(f"{name}[later]")
        varying = (
            bound for bound in term_bounds(self.goal, name) if bound.variable in variable_names(bound.body)
        )
        followed, index = next(varying, shape), fresh(self.goal, "i")
        found = solution(self.goal, name, size) or Template(index.name, size * followed(index))
        return Template(found.variable, substitute(found.body, self.sizes))

    def _written(self, formula: Formula) -> Formula:
        return tidied(ranges.unrolled(substitute_formula(formula, self.sizes), MOST_TERMS))

    def elements(self, node: forms.Node) -> list[Call]:
        return [
            term for term in walk(node) if isinstance(term, Call) and forms.sequence_of(term) in self.lengths
        ]

    def starts_too_early(self) -> bool:
        places = (
            ranges.integer_value(term.arguments[0]) for term in self.elements(self.statement.conclusion)
        )
        return any(place is not None and place < 1 for place in places)

    def _instances(self, condition: Formula, longest: int) -> Iterator[Formula]:
        names = list(dict.fromkeys(filter(None, map(forms.index_name, walk(condition)))))
        indices = [*range(1, longest + 1), *(longest + more for more in LATER if self.shapes)]
        last = math.inf if self.shapes else longest
        for places in itertools.product(indices, repeat=len(names)):
            instance = self._written(
                at_indices(condition, dict(zip(names, map(expression, places), strict=True)))[1]
            )
            if all(
                1 <= (ranges.integer_value(term.arguments[0]) or 0) <= last
                for term in self.elements(instance)
            ):
                yield instance

    def evidence(self, point: Point) -> Iterator[dict[str, Any]]:
        """The point as the kernel takes it, with several ways for the sequences to go on."""
        heads = {
            name: [point[f"{name}[{place + 1}]"] for place in range(length)]
            for name, length in self.lengths.items()
        }
        scalars = {name: {**point, **self.sizes}[name] for name in fixed_names(self.goal)}
        options = [
            [Template(shape.variable, substitute(shape.body, point))]
            if (shape := self.shapes.get(name))
            else list(_tails(self.goal, name, head, scalars))
            for name, head in heads.items()
        ]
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
            ):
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


def _kept(
    goal: Statement, sizes: Point, search: Search, shape: Template | None
) -> Iterator[tuple[Small, Refuter | None]]:
    key = ("small", goal, tuple(sizes.items()), shape)
    if key not in search.memory:
        try:
            small = Small(goal, sizes, search, shape)
            search.memory[key] = small, Refuter(small.statement) if forms.is_scalar(small.statement) else None
        except FAILURES:
            search.memory[key] = None
    if search.memory[key]:
        yield search.memory[key]
    search.check_time()


def shaped_cases(small: Small, search: Search, shapes: Sequence[Template]) -> Iterator[tuple[Small, Refuter]]:
    """The same instance, with its sequences going on in each of these shapes."""
    for shape in shapes:
        yield from (
            (case, refuter) for case, refuter in _kept(small.goal, small.sizes, search, shape) if refuter
        )


def small_cases(goal: Statement, search: Search) -> Iterator[tuple[Small, Refuter | None]]:
    """Each small instance, and a refuter for it if it is scalar. Both are kept between rounds."""
    for sizes in itertools.islice(
        _sizes(goal, LENGTHS[min(search.round, 2)]), MOST_CHOICES * (1 + search.round)
    ):
        yield from _kept(goal, sizes, search, None)


def fails_with_few_terms(goal: Statement, search: Search) -> bool:
    """Whether a glance at the shortest instances finds one false. Under a recurrence that would mean little."""
    if ("fails", goal) not in search.memory:
        cases = () if recurrence_order(goal) else itertools.islice(small_cases(goal, search), 2)
        search.memory["fails", goal] = any(
            refuter and refuter.glance(time.monotonic() + GLANCE) for _, refuter in cases
        )
    return search.memory["fails", goal]
