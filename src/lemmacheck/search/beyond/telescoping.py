"""Closed forms of sums and products. Each is a guess, which the kernel checks by differencing."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import ranges, sums
from lemmacheck.kernel.beyond.statements import Range, claiming, range_of, same, transformed
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, is_zero, multiplied, proper, quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.functions.gamma import DERIVATIVES
from lemmacheck.kernel.signs import ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, number, total, variable
from lemmacheck.kernel.tree import (
    Call,
    Expr,
    Relation,
    Statement,
    call,
    expression,
    substitute,
    variable_names,
)
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import Known, Search, tactic
from lemmacheck.search.beyond.general import is_call, lemma, simplified, terms_of

LONGEST_SHIFT = 3
HIGHEST_DEGREE = 8


class Summand:
    """The body of a range, with the algebra that holds on the range."""

    def __init__(self, goal: Statement, span: Range) -> None:
        self.outer, self.span = goal, span
        self.inside, self.index = ranges.indexed(goal, span)
        self.name, self.body = self.index.name, span.body(self.index)
        self.algebra = Algebra(self.inside)

    def template(self, body: Expr) -> Template:
        return Template(self.name, body)

    def shifted(self, term: Term, steps: int) -> Term:
        return self.algebra.term(self.template(self.algebra.tree(term))(self.index + steps))

    def moves(self, term: Term) -> bool:
        return bool(self.algebra.moving(term, self.name))

    def polynomial(self, term: Term) -> dict[int, Term] | None:
        """The coefficients, if the term is a polynomial in the index."""
        parts = term.coefficients(variable(self.name).atoms[0])
        if any(power not in range(HIGHEST_DEGREE + 1) or self.moves(part) for power, part in parts.items()):
            return None
        return {int(power): part for power, part in parts.items()}

    def geometric(self, term: Term) -> dict[Term, Term]:
        """Group the summands by the ratio r of their factor r^i."""
        groups: dict[Term, Term] = {}
        for part in term.summands():
            ratio = ONE
            for atom, power in part.items[0][0]:
                if self.name in atom.variables and atom.function in ("exp", "pow"):
                    line = self.polynomial(atom.arguments[-1])
                    if (
                        line
                        and max(line) == 1
                        and not (atom.function == "pow" and self.moves(atom.arguments[0]))
                    ):
                        ratio *= self.algebra.context.apply(
                            atom.function, (*atom.arguments[:-1], line[1] * number(power))
                        )
            groups[ratio] = groups.get(ratio, NOUGHT) + part
        return groups

    def without_powers(self, term: Term) -> Term:
        """The term with each factor r^i taken at i = 0."""

        def at_zero(node: forms.Node) -> forms.Node:
            if isinstance(node, Call) and node.function in ("exp", "pow"):
                line = self.polynomial(self.algebra.term(node.arguments[-1]))
                if (
                    line
                    and max(line) == 1
                    and self.name not in variable_names(call("add", 0, *node.arguments[:-1]))
                ):
                    return substitute(node, {self.name: expression(0)})
            return node

        return self.algebra.term(transformed(self.algebra.tree(term), at_zero))

    def antidifference(self, *, special: bool) -> Expr | None:
        """F with F(i) - F(i - 1) = body. With `special`, it may use loggamma and its derivatives."""
        found: list[Expr] = []
        rest = NOUGHT
        for ratio, group in self.geometric(self._partial_fractions(self.algebra.term(self.body))).items():
            if ratio != ONE and (solved := self._geometric_sum(ratio, group)) is not None:
                found.append(solved)
            else:
                rest += group
        plain = total(part for part in rest.summands() if self.polynomial(part) is not None)
        potential, rest = self._polynomial_sum(plain), rest - plain
        for _ in range(4 * LONGEST_SHIFT):
            if (step := self._cancellation(rest)) is None:
                break
            potential, rest = potential + step, rest - step + self.shifted(step, -1)
        for part in () if is_zero(rest) else rest.summands():
            solved = self._hypergeometric(rest) or (self._special(part) if special else None)
            if solved is None:
                return None
            found.append(solved)
            if self._hypergeometric(rest):
                break
        return ranges.joined("sum", [self.algebra.tree(potential)] * bool(potential) + found)

    def _polynomial_sum(self, term: Term) -> Term:
        result = NOUGHT
        while term and (parts := self.polynomial(term)):
            degree = max(parts)
            step = (
                self.algebra.term(self.index ** (degree + 1))
                * parts[degree]
                * number(Fraction(1, degree + 1))
            )
            result, term = result + step, term - step + self.shifted(step, -1)
        return result

    def _geometric_sum(self, ratio: Term, group: Term) -> Expr | None:
        """For p(i) r^i, solve r q(i) - q(i - 1) = p(i) from the top degree down. F is q(i) r^(i + 1)."""
        parts = self.polynomial(self.without_powers(group))
        if parts is None or not self.algebra.context.sign(ratio - 1) & ~ZERO:
            return None
        solved: dict[int, Term] = {}
        for degree in range(max(parts, default=0), -1, -1):
            carried = total(
                part * (math.comb(k, degree) * (-1) ** (k - degree)) for k, part in solved.items()
            )
            solved[degree] = quotient(parts.get(degree, NOUGHT) + carried, ratio - 1)
        tree = self.algebra.tree
        return ranges.joined(
            "sum", [tree(part) * self.index**k if k else tree(part) for k, part in solved.items()]
        ) * tree(ratio) ** (self.index + 1)

    def _partial_fractions(self, term: Term) -> Term:
        """Split off the poles of a rational function whose denominator has linear factors."""
        found = NOUGHT
        for _ in range(HIGHEST_DEGREE):
            content, factors = factor(term)
            if any(
                self.moves(base) and (power.denominator > 1 or self.polynomial(base) is None)
                for base, power in factors
            ):
                break
            poles = [(base, power) for base, power in factors if power < 0 and self.moves(base)]
            line = self.polynomial(poles[0][0]) if poles else None
            if not line or max(line) != 1:
                return found + multiplied(content, factors)
            others = multiplied(content, tuple(pair for pair in factors if pair != poles[0]))
            residue = self.algebra.put(others, self.name, quotient(-line.get(0, NOUGHT), line[1]))
            part = residue * multiplied(content**0, poles[:1])  # type: ignore[arg-type]
            found, term = found + part, term - part
        return found + term

    def _cancellation(self, term: Term) -> Term | None:
        """A summand u(i) such that another is a multiple of u(i - k). Summing by parts moves it back one step."""
        parts = list(term.summands()) if len(term.items) <= 12 else []
        for part, steps in itertools.product(parts, range(1, LONGEST_SHIFT + 1)):
            with suppress(Rejected):
                earlier = self.shifted(part, -steps)
                if any(other != part and not self.moves(proper(quotient(earlier, other))) for other in parts):
                    return part
        return None

    def _hypergeometric(self, term: Term) -> Expr | None:
        """Try F = (a i + b) f(i), or the same with f(i + 1), where f(i + 1)/f(i) is a ratio of two lines."""
        with suppress(Rejected):
            content, factors = factor(quotient(self.shifted(term, 1), term))
            top = multiplied(content, tuple(pair for pair in factors if pair[1] > 0))
            bottom = multiplied(content**0, tuple((base, -power) for base, power in factors if power < 0))
            # With a factor taken out as a polynomial, top and bottom lose it; that is Gosper's form.
            for extra in (
                ONE,
                *(base for base, power in factor(term)[1] if power > 0 and self.polynomial(base)),
            ):
                above, below = (
                    multiplied(*factor(quotient(*pair)))
                    for pair in ((top, self.shifted(extra, 1)), (bottom, extra))
                )
                gap = proper(quotient(extra, above - self.shifted(below, -1)))
                if self.polynomial(above) and self.polynomial(below) and not self.moves(gap):
                    return self.algebra.simple(self.algebra.tree(quotient(term * above * gap, extra)))
        return None

    def _special(self, part: Term) -> Expr | None:
        """Sums of log(a i + b) and of (a i + b)^-k."""
        moving = [(atom, power) for atom, power in part.items[0][0] if self.moves(atom.term)]
        if len(moving) != 1:
            return None
        ((atom, power),) = moving
        is_log = atom.function == "log" and power == 1
        line = self.polynomial(atom.arguments[0] if is_log else atom.term)
        if not line or max(line) != 1 or not (is_log or power in (-1, -2, -3, -4)):
            return None
        tree, order = self.algebra.tree, 0 if is_log else -int(power)
        scale, slope = (
            tree(quotient(part, self.algebra.context.apply("pow", (atom.term, number(power))))),
            tree(line[1]),
        )
        value = call(DERIVATIVES[order], self.index + 1 + tree(quotient(line.get(0, NOUGHT), line[1])))
        if is_log:
            return scale * (value + self.index * call("log", slope))
        return scale * value * Fraction((-1) ** (order - 1), math.factorial(order - 1)) / slope**order


def last_index(goal: Statement, span: Range, search: Search) -> Expr:
    reaches = search.holds(claiming(goal, span.high >= span.low - 1))
    return span.high if reaches else call("max", span.high, span.low - 1)


def envelope(tail: Template) -> Template:
    """A bound on the size that has a value between the integers too."""

    def size(expr: Expr) -> Expr:
        match expr:
            case Call("pow", [base, exponent]) if tail.variable in variable_names(exponent):
                return call("abs", base) ** exponent
            case Call("add" | "mul" as function, parts):
                return Call(function, tuple(map(size, parts)))
            case Call("neg", [part]):
                return size(part)
        return call("abs", expr)

    return Template(tail.variable, size(tail.body))


@tactic(5, shows="value")
def empty_range(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "sum", "prod") and not forms.infinite((span := range_of(term, "sum", "prod")).high):
        algebra = Algebra(goal)
        if algebra.context.holds(algebra.hidden(span.high < span.low)):
            yield lemma(goal, search, ranges.empty, term=term)


@tactic(6, shows="value")
def inner_values(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """Simplify the body first."""
    if is_call(term, *ranges.JOINS, "integral"):
        span = range_of(term, *ranges.JOINS, "integral")
        if not all(map(forms.sequence_of, terms_of(span.body.body))):
            inside, index = ranges.indexed(goal, span)
            body = simplified(inside, span.body(index), search)
            if not same(body, span.body(index)):
                yield lemma(goal, search, ranges.congruent, term=term, body=Template(index.name, body))


def closed_sum(goal: Statement, term: Expr, search: Search, *, special: bool) -> Iterator[Known]:
    summand = Summand(goal, span := range_of(term, "sum"))
    found = summand.antidifference(special=special)
    if found is None or (special and not forms.calls(found, *DERIVATIVES)):
        return
    potential = summand.template(found)
    if not forms.infinite(span.high):
        top = last_index(goal, span, search)
        yield lemma(
            goal,
            search,
            sums.telescope,
            terms=[term],
            weights=[sums.ONE],
            comparison="=",
            potential=potential,
            top=top,
        )
        return
    limit = call("limit", found, summand.index, forms.INFINITY)
    # A power of a negative base has no limit along the reals, and is then taken to vanish.
    level = simplified(goal, limit, search) if forms.is_scalar(found) else limit
    tail = summand.template((level if forms.is_scalar(level) else 0) - potential(summand.index - 1))
    bound = (
        envelope(tail)
        if forms.calls(found, "pow") and not forms.is_scalar(level)
        else summand.template(call("abs", tail.body))
    )
    known = lemma(goal, search, sums.telescope_series, term=term, comparison="=", tail=tail, envelope=bound)
    if search.attempt(known.method, claiming(goal, known.formula)):
        yield known


@tactic(10, "telescoping", shows="value")
def telescoping(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "sum"):
        yield from closed_sum(goal, term, search, special=False)


@tactic(18, "closed forms", shows="value")
def special_sum(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, "sum") and forms.is_scalar(range_of(term, "sum").body.body):
        yield from closed_sum(goal, term, search, special=True)


@tactic(10, "telescoping", shows="value")
def closed_product(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if not is_call(term, "prod"):
        return
    summand = Summand(goal, span := range_of(term, "prod"))
    if summand.name not in variable_names(summand.body) and not forms.infinite(span.high):
        partial = summand.template(summand.body ** Algebra(goal).simple(summand.index - span.low + 1))
        yield lemma(
            goal,
            search,
            sums.partial_products,
            term=term,
            partial=partial,
            top=last_index(goal, span, search),
        )
    elif search.attempt(search.lightly, claiming(summand.inside, summand.body > 0)):
        known = lemma(goal, search, sums.log_product, term=term)
        assert isinstance(known.formula, Relation)
        if is_call(summand.body, "exp") or not forms.calls(
            simplified(goal, known.formula.right, search), "sum"
        ):
            yield known
