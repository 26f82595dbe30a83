"""Comparing sums term by term. A goal that is not linear in its sums is replaced by a tangent plane."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, structure, sums
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import is_zero, quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import NEGATIVE, POSITIVE, ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, total, variable
from lemmacheck.kernel.tree import (
    Expr,
    Relation,
    Statement,
    Variable,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import aligned, signed, with_lemmas
from lemmacheck.search.beyond.general import is_call, lemma, open_terms, terms_of
from lemmacheck.search.beyond.linearity import MOST_SUMS, alike, gap_of, is_one_series, sums_of
from lemmacheck.search.beyond.telescoping import last_index
from lemmacheck.search.solving import roots


class _Plane:
    """The goal as a function of its sums over one range. Its tangent plane is a combination of those sums."""

    def __init__(self, goal: Statement, search: Search) -> None:
        self.goal, self.search, self.algebra = goal, search, Algebra(goal)
        gap, self.comparison = gap_of(goal)
        own = sums_of(terms_of(goal.conclusion))
        self.own = max((alike(span, own) for span in own), key=len)
        self.span, self.gap = self.own[0], self.algebra.term(gap)
        # Sums whose value a condition gives, such as weights that add up to 1.
        self.fixed = [
            (span, part.right)
            for part in goal.conditions
            if (isinstance(part, Relation) and part.right != sums.ZERO)
            or (isinstance(part, Relation) and part.comparison == "=")
            for span in alike(self.span, sums_of([part.left]))
        ]

    def forms_of_gap(self) -> Iterator[tuple[Term, str]]:
        """The gap itself, and then the distance of each sum from the value that would close the gap."""
        names = [self.algebra.name(span.tree) for span in self.own]
        context, solved = self.algebra.context, []
        for name in names if self.comparison != "=" else ():
            with suppress(*FAILURES):
                slope = derivative(self.gap, name, context)
                ways = [way for way, sign in ((1, POSITIVE), (-1, NEGATIVE)) if context.sign(slope) & sign]
                for root in roots(self.gap, name, context)[:2] if slope.variables & {*names} else ():
                    solved += [
                        (name in slope.variables, len(ways), (variable(name) - root) * way) for way in ways
                    ]
        # A sum in which the gap is linear is the likeliest to be a convex function of the others.
        options = sorted([*solved, (False, 1.5, self.gap)], key=lambda option: option[:2])
        yield from ((gap, self.comparison) for *_, gap in options)

    def attempts(self) -> Iterator[dict[str, Any]]:
        algebra, terms = self.algebra, [span.tree for span in self.own]
        for gap, comparison in self.forms_of_gap():
            try:
                slopes = [derivative(gap, algebra.name(term), algebra.context) for term in terms]
            except FAILURES:
                continue
            if (
                len(terms) == 1
                and not self.fixed
                and any(algebra.name(terms[0]) in slope.variables for slope in slopes)
            ):
                continue
            level = total(slope * algebra.term(term) for slope, term in zip(slopes, terms, strict=True)) - gap
            for extra in self._multipliers(slopes, level):
                left = level - total(
                    weight * algebra.term(value) for weight, (_, value) in zip(extra, self.fixed, strict=True)
                )
                used = [
                    (-weight, span.tree)
                    for weight, (span, _) in zip(extra, self.fixed, strict=True)
                    if weight
                ]
                weights, all_terms = zip(*zip(slopes, terms, strict=True), *used, strict=True)
                arguments: dict[str, Any] = {
                    "terms": list(all_terms),
                    "weights": [*map(algebra.tree, weights)],
                    "comparison": comparison,
                }
                if is_zero(left):
                    yield arguments
                    continue
                yield from ({**arguments, **way} for way in self._spreadings(algebra.tree(left)))
                # What is left over may have the right sign by itself.
                yield arguments | {"comparison": comparison[0] + "=" * (comparison != "=")}

    def _spreadings(self, level: Expr) -> Iterator[dict[str, Any]]:
        """Ways to share a constant between the terms: evenly, or as the increments of itself."""
        if forms.infinite(self.span.high):
            return
        index, top = ranges.indexed(self.goal, self.span)[1], last_index(self.goal, self.span, self.search)
        count = self.algebra.simple(self.span.high - self.span.low + 1)
        yield {"potential": Template(index.name, index * self.algebra.simple(level / count)), "top": top}
        if isinstance(top, Variable) and top.name in variable_names(level):
            yield {"potential": Template(index.name, Template(top.name, level)(index)), "top": top}

    def _multipliers(self, slopes: list[Term], level: Term) -> Iterator[list[Term]]:
        """Weights for the fixed sums: none, or Lagrange's at a constant sequence, or some simple ones."""
        algebra, count = self.algebra, len(self.fixed)
        if count == 1:
            with suppress(*FAILURES):
                yield [self._lagrange(slopes)]
        for position, (_, value) in enumerate(self.fixed):
            for rest in (0, 1, -1)[: 1 + 2 * (count == 2)] if algebra.term(value) else ():
                others = total(
                    algebra.term(other) * rest
                    for place, (_, other) in enumerate(self.fixed)
                    if place != position
                )
                yield [
                    quotient(level - others, algebra.term(value)) if place == position else ONE * rest
                    for place in range(count)
                ]
        yield [NOUGHT] * count

    def _lagrange(self, slopes: list[Term]) -> Term:
        ((span, value),), algebra = self.fixed, self.algebra
        index = Variable("#index")
        (element,) = terms_of(span.body(index))
        name, constraint = algebra.name(element), algebra.term(span.body(index))
        level = roots(
            constraint * algebra.term(span.high - span.low + 1) - algebra.term(value), name, algebra.context
        )
        body = total(
            slope * algebra.term(own.body(index)) for slope, own in zip(slopes, self.own, strict=True)
        )
        if not level or algebra.moving(body, index.name) != {name}:
            raise Stuck("there is no one sequence")
        return algebra.put(
            quotient(*(derivative(part, name, algebra.context) for part in (body, constraint))),
            name,
            level[0],
        )


def _tangents(goal: Statement, search: Search) -> Proof:
    for arguments in _Plane(goal, search).attempts() if sums_of(terms_of(goal.conclusion)) else ():
        rule = sums.telescope if "potential" in arguments else sums.add_up
        known = lemma(goal, search, rule, [search.lightly], **arguments)
        if proof := search.attempt(with_lemmas, goal, search, [known], search.lightly):
            return proof
    raise Stuck("no tangent plane works")


def _without_sizes(goal: Statement, search: Search, patience: int = 2) -> Proof:
    """Take cases on the sign of what stands in `abs`, and on whether a sum under a root or a bar is 0."""
    for size in forms.calls(goal.conclusion, "abs") if patience else ():
        (inner,) = size.arguments
        if (
            sums_of(terms_of(inner))
            and set(variable_names(inner)) <= set(goal.variables)
            and Algebra(goal).context.sign(Algebra(goal).term(inner))
            not in (POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE, NEGATIVE)
        ):
            rest = [None, *[lambda goal: _without_sizes(goal, search, patience - 1)] * 2]
            return search.by(goal, structure.cases, rest, options=[inner >= 0, inner <= 0])
    if proof := search.attempt(_tangents, goal, search):
        return proof
    algebra = Algebra(goal)
    for span in sums_of(terms_of(goal.conclusion)) if patience else ():
        if algebra.context.sign(algebra.term(span.tree)) == POSITIVE | ZERO and algebra.name(
            span.tree
        ) in _curved(algebra, goal):
            rest = [
                None,
                *[
                    lambda goal: (
                        search.attempt(search.lightly, goal) or _without_sizes(goal, search, patience - 1)
                    )
                ]
                * 2,
            ]
            return search.by(
                goal, structure.cases, rest, options=[span.tree > 0, Relation(span.tree, "=", sums.ZERO)]
            )
    raise Stuck("no tangent plane works")


def _curved(algebra: Algebra, goal: Statement) -> frozenset[str]:
    """The variables that stand under a root or in a function."""
    powers = algebra.term(gap_of(goal)[0]).powers
    return frozenset().union(
        *(atom.variables for atom, power in powers if atom.function != "var" or power.denominator > 1)
    )


@tactic(32, "comparing term by term, and tangent lines", share=5)
def sums_together(goal: Statement, search: Search) -> Proof | None:
    return None if is_one_series(goal) else term_by_term(goal, search)


@tactic(66, "comparing term by term", share=3)
def one_sum(goal: Statement, search: Search) -> Proof | None:
    return term_by_term(goal, search) if is_one_series(goal) else None


def term_by_term(goal: Statement, search: Search) -> Proof:
    gap_of(goal)
    own = sums_of(terms_of(goal.conclusion))
    running = any(
        span.body.variable in variable_names(inner.high)
        for span in own
        for inner in sums_of(terms_of(span.body.body))
    )
    if (
        not 0 < len(own) <= MOST_SUMS
        or (running and not search.round)
        or any(is_call(term, "prod") for term in open_terms(goal))
    ):
        raise Stuck("the sums cannot be compared term by term")
    return aligned(goal, search, lambda goal: signed(goal, search, lambda goal: _without_sizes(goal, search)))
