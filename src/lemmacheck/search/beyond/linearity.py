"""Relations between sums over one range: term by term, by tangent planes, and by Cauchy and Schwarz."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, structure, sums
from lemmacheck.kernel.beyond.statements import (
    Range,
    canonical,
    range_of,
    replaced,
    same,
    transformed,
)
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.factoring import is_zero, quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.signs import NEGATIVE, POSITIVE, ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, total, variable
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Relation,
    Statement,
    Variable,
    children,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES, Known, Method, Search, Stuck, tactic
from lemmacheck.search.beyond.finishing import aligned, all_terms, proved, signed, with_lemmas
from lemmacheck.search.beyond.general import following, is_call, lemma, open_terms, terms_of, wants_value
from lemmacheck.search.beyond.telescoping import Summand, last_index
from lemmacheck.search.solving import roots

MOST_SUMS = 8


def sums_of(terms: list[Expr]) -> list[Range]:
    return [range_of(term, "sum") for term in terms if is_call(term, "sum")]


def _alike(span: Range, spans: list[Range]) -> list[Range]:
    return [other for other in spans if same(other.of(sums.ZERO), span.of(sums.ZERO))]


def expansion(goal: Statement, span: Range, search: Search, depth: int = 0) -> tuple[list[Expr], list[Expr]]:
    """Weights and sums of single products, of which the sum is the combination."""
    summand, weights, terms = Summand(goal, span), [], []
    algebra = summand.algebra
    inner = {
        part.tree: sums.combination(*expansion(summand.inside, part, search, 1))
        for part in sums_of(terms_of(summand.body))
        if not depth and summand.name in variable_names(part.tree)
    }
    body = algebra.term(replaced(summand.body, inner))
    for part, weight in algebra.separated(body, algebra.moving(body, summand.name)):
        weights.append(algebra.tree(weight))
        terms.append(span._replace(body=summand.template(algebra.tree(part))).tree)
    return weights, terms


def _offset(span: Range) -> Expr | None:
    """The change of index that makes every subscript the index itself."""
    index = Variable(span.body.variable)
    places = {
        part.arguments[0]
        for part in terms_of(span.body.body)
        if isinstance(part, Call) and forms.sequence_of(part) and index.name in variable_names(part)
    }
    return places.pop() if len(places) == 1 and index not in places else None


def expanding(
    goal: Statement, search: Search, after: Method, done: frozenset[forms.Node] = frozenset()
) -> Proof:
    """Multiply out the body of each sum, and move its index so that equal sums look alike."""
    for span in sums_of(all_terms(goal))[: 2 * MOST_SUMS]:
        if canonical(span.tree) in done or forms.infinite(span.high):
            continue
        done |= {canonical(span.tree)}

        def rest(goal: Statement, done: frozenset[forms.Node] = done) -> Proof:
            return expanding(goal, search, after, done)

        weights, terms = expansion(goal, span, search)
        if len(terms) != 1 or not same(terms[0], span.tree):
            arguments = {
                "terms": [span.tree, *terms],
                "weights": [sums.ONE, *(-weight for weight in weights)],
                "comparison": "=",
            }
            premises = sums.add_up(goal, **arguments).premises
            return search.by(
                goal, sums.add_up, [pointwise(search), *[None] * len(premises[1:]), rest], **arguments
            )
        if (place := _offset(span)) is not None:
            algebra, index = Algebra(goal), Variable(span.body.variable)
            for reflect, offset in ((False, index - place), (True, place + index)):
                if index.name not in variable_names(offset := algebra.simple(offset)):
                    return search.by(
                        goal, ranges.reindex, [None, rest], term=span.tree, offset=offset, reflect=reflect
                    )
    for span in sums_of(all_terms(goal)):
        if not forms.sequence_names(span.body.body):
            for known in itertools.islice(search.known(goal, span.tree, "value"), 1):
                if known.formula not in goal.conditions:
                    return with_lemmas(
                        goal, search, [known], lambda goal: expanding(goal, search, after, done)
                    )
    return after(goal)


def pointwise(search: Search) -> Method:
    """A way to prove what needs no idea but multiplying out."""

    def method(goal: Statement) -> Proof:
        if len(sums_of(all_terms(goal))) < 2:
            return search.lightly(goal)
        return search.attempt(search.lightly, goal) or expanding(goal, search, search.lightly)

    return method


def _gap(goal: Statement) -> tuple[Expr, str]:
    """An expression that the goal says is nonnegative, positive or zero."""
    claim = goal.conclusion
    if not isinstance(claim, Relation) or claim.comparison == "!=" or wants_value(goal) is not None:
        raise Stuck("the goal is not a comparison")
    if any(map(forms.is_average, open_terms(goal))):
        raise Stuck("an average comes first")
    if "<" in claim.comparison:
        return claim.right - claim.left, claim.comparison.replace("<", ">")
    return claim.left - claim.right, claim.comparison


class _Plane:
    """The goal as a function of its sums over one range. Its tangent plane is a combination of those sums."""

    def __init__(self, goal: Statement, search: Search) -> None:
        self.goal, self.search, self.algebra = goal, search, Algebra(goal)
        gap, self.comparison = _gap(goal)
        own = sums_of(terms_of(goal.conclusion))
        self.own = max((_alike(span, own) for span in own), key=len)
        self.span, self.gap = self.own[0], self.algebra.term(gap)
        # Sums whose value a condition gives, such as weights that add up to 1.
        self.fixed = [
            (span, part.right)
            for part in goal.conditions
            if (isinstance(part, Relation) and part.right != sums.ZERO)
            or (isinstance(part, Relation) and part.comparison == "=")
            for span in _alike(self.span, sums_of([part.left]))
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

    def attempts(self) -> Iterator[dict[str, object]]:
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
                arguments = {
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

    def _spreadings(self, level: Expr) -> Iterator[dict[str, object]]:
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
    powers = algebra.term(_gap(goal)[0]).powers
    return frozenset().union(
        *(atom.variables for atom, power in powers if atom.function != "var" or power.denominator > 1)
    )


def _is_one_series(goal: Statement) -> bool:
    """One sum with a scalar body, for which induction and the usual bounds are likelier to work."""
    terms = terms_of(goal.conclusion)
    return len(terms) == 1 and any(forms.is_scalar(span.body.body) for span in sums_of(terms))


@tactic(32, "comparing term by term, and tangent lines", share=5)
def sums_together(goal: Statement, search: Search) -> Proof | None:
    return None if _is_one_series(goal) else _term_by_term(goal, search)


@tactic(66, "comparing term by term", share=3)
def one_sum(goal: Statement, search: Search) -> Proof | None:
    return _term_by_term(goal, search) if _is_one_series(goal) else None


def _term_by_term(goal: Statement, search: Search) -> Proof | None:
    _gap(goal)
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
        return None
    return aligned(goal, search, lambda goal: signed(goal, search, lambda goal: _without_sizes(goal, search)))


def _without_abs(expr: Expr) -> Expr:
    return transformed(expr, lambda node: children(node)[0] if is_call(node, "abs") else node)


def _cauchy_lemmas(goal: Statement, search: Search) -> list[Known]:
    """Every instance among the sums in play, the count of terms, and the geometric mean of two sums."""
    found: list[Known] = []
    spans = [span for span in sums_of(all_terms(goal)) if not forms.infinite(span.high)][:MOST_SUMS]
    for group in {canonical(span.of(sums.ZERO)): _alike(span, spans) for span in spans}.values():
        count, summand = group[0].of(sums.ONE), Summand(goal, group[0])
        terms = list({canonical(term): term for term in [*(span.tree for span in group), count]}.values())
        for middle in terms:
            for pair in itertools.combinations([term for term in terms if term != middle], 2):
                first, second, third = (range_of(term, "sum").body(summand.index) for term in (middle, *pair))
                if summand.algebra.vanishes(_without_abs(first**2 - second * third)):
                    known = lemma(goal, search, sums.cauchy_schwarz, [search.lightly], terms=[middle, *pair])
                    found += [known] * (proved(goal, search, known) is not None)
        if found:
            found += itertools.islice(search.known(goal, count, "value"), 1)
    return found


def _cauchy(goal: Statement, search: Search) -> Proof:
    if not (lemmas := _cauchy_lemmas(goal, search)):
        raise Stuck("no instance fits")
    return with_lemmas(goal, search, lemmas, search.lightly)


@tactic(31, "the Cauchy-Schwarz inequality", share=3)
def cauchy(goal: Statement, search: Search) -> Proof | None:
    gap, comparison = _gap(goal)
    return (
        aligned(goal, search, lambda goal: _cauchy(goal, search))
        if comparison != "=" and forms.sequence_names(gap)
        else None
    )


@tactic(31.5, "multiplying out", share=4)
def identity(goal: Statement, search: Search) -> Proof | None:
    return multiplied_out(goal, search) if _gap(goal)[1] == "=" else None


@tactic(38, "multiplying out", share=5)
def multiplied_out(goal: Statement, search: Search) -> Proof | None:
    gap, _ = _gap(goal)
    if not sums_of(terms_of(gap)) or _is_one_series(goal):
        return None
    return expanding(
        goal,
        search,
        lambda goal: (
            search.attempt(search.lightly, goal) or aligned(goal, search, lambda goal: _cauchy(goal, search))
        ),
    )


@tactic(35, "logarithms of the factors", share=6)
def geometric_mean(goal: Statement, search: Search) -> Proof | None:
    bases = [power.arguments[0] for power in forms.calls(goal.conclusion, "pow", "log")]
    return factor_by_factor(goal, search) if any(is_call(base, "prod") for base in bases) else None


@tactic(42, "comparing factor by factor")
def factor_by_factor(goal: Statement, search: Search) -> Proof | None:
    _gap(goal)
    products = [term for term in terms_of(goal.conclusion) if is_call(term, "prod")]
    for term, other in itertools.permutations(products, 2):
        if proof := search.attempt(
            following, goal, search, sums.multiply_up, search.lightly, term=term, other=other
        ):
            return proof
    for term in products:
        known = lemma(goal, search, sums.log_product, term=term)
        assert isinstance(known.formula, Relation)
        if proved(goal, search, known):
            return search.by(goal, structure.equal, [known.method], term=term, value=known.formula.right)
    return None
