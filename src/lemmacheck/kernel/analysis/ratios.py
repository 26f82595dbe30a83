"""Limits of ratios whose numerator holds one sum or integral, by the rules of Stolz-Cesàro and l'Hôpital.

The sum or integral must eventually have a value, which the rules that come here ask for.
"""

from typing import NamedTuple

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import NAME, Approach
from lemmacheck.kernel.beyond.statements import range_of, require
from lemmacheck.kernel.calculus import derivative, smoothness
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero, quotient
from lemmacheck.kernel.limits import Behaviour
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.signs import NONZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Term, total, variable
from lemmacheck.kernel.tree import Expr, Variable, variable_names

NOTHING = Behaviour(NOUGHT, True)


class Quantity(NamedTuple):
    """term + weight*accumulation, where the accumulation is a sum or an integral with a moving end."""

    term: Term
    weight: Term = NOUGHT
    accumulation: Expr | None = None

    def plus(self, other: "Quantity") -> "Quantity":
        both = {part.accumulation for part in (self, other) if part.weight}
        require(len(both) <= 1, "a limit has several sums or integrals")
        return Quantity(self.term + other.term, self.weight + other.weight, next(iter(both), None))

    def times(self, factor: Term) -> "Quantity":
        return Quantity(self.term * factor, self.weight * factor, self.accumulation)

    @property
    def closed(self) -> Term:
        require(not self.weight, "a limit needs a closed form")
        return self.term


class _Accumulation:
    """`step` is its difference or its derivative along the path. It `vanishes` if its two ends come together."""

    def __init__(self, tree: Expr, approach: Approach) -> None:
        self.approach, found = approach, range_of(tree, "sum", "integral")
        self.discrete = found.function == "sum"
        inside = (approach.term(Variable(name)) for name in variable_names(found.body(0)))
        require(not any(NAME in value.variables for value in inside), "a summand moves")
        ends = {way: end for way, end in ((-1, found.low), (1, found.high)) if not forms.infinite(end)}
        places = {way: approach.term(end) for way, end in ends.items()}
        moving = [way for way in ends if NAME in places[way].variables]
        require(len(moving) == 1, "exactly one end must move")
        (way,) = moving
        speed, limit = self.change(places[way]), approach.limit(places[way])
        if self.discrete:
            require(speed == ONE and approach.context.is_integer(variable(NAME)), "an end must move by 1")
            require(forms.infinite(found.low) == 0 and (way > 0 or forms.infinite(found.high) > 0))
            self.step = approach.term(found.body(ends[way] + (1 if way > 0 else 0))) * way
        else:
            # The end moves one way, so an integrand that is smooth along the path is continuous at that end.
            require(approach.sign(speed))
            integrand = approach.term(found.body(ends[way]))
            self._require_smooth(integrand)
            self.step = integrand * speed * way
        other = found.high if way < 0 else found.low
        self.vanishes = limit == (
            Behaviour(places[-way], True) if -way in places else Behaviour(ONE * forms.infinite(other), False)
        )

    def _require_smooth(self, term: Term) -> None:
        require(not self.approach.context.is_integer(variable(NAME)), "a derivative needs a real path")
        for constraint in smoothness(term, NAME, self.approach.context):
            require(self.approach.has_sign(*constraint), "a term is not smooth")

    def change(self, term: Term) -> Term:
        here = variable(NAME)
        if self.discrete:
            return rebuild(term, self.approach.context, {here.atoms[0]: here + 1}) - term
        self._require_smooth(term)
        return derivative(term, NAME, self.approach.context)


class Ratio:
    """A quantity over a term that is eventually not 0."""

    def __init__(self, top: Quantity, bottom: Term, approach: Approach) -> None:
        self.top, self.bottom, self.approach = top, bottom, approach
        require(approach.has_sign(bottom, NONZERO), "a divisor vanishes")

    def _parts(self) -> tuple[_Accumulation, Term, Term, Term]:
        """The ratio as (S + rest)/divisor, with the change of its numerator."""
        term, weight, tree = self.top
        assert tree is not None
        require(self.approach.has_sign(weight, NONZERO))
        accumulation, rest = _Accumulation(tree, self.approach), quotient(term, weight)
        change = total([accumulation.step, accumulation.change(rest)])
        return accumulation, rest, quotient(self.bottom, weight), change

    def limit(self) -> Behaviour:
        approach = self.approach
        if not self.top.weight:
            return approach.limit(quotient(self.top.term, self.bottom))
        accumulation, rest, divisor, change = self._parts()
        size = approach.limit(divisor)
        if not size.finite or (size == NOTHING and accumulation.vanishes and approach.limit(rest) == NOTHING):
            # The two classical cases, oo and 0/0. The divisor is eventually strictly monotone.
            require(approach.sign(step := accumulation.change(divisor)))
            return Ratio(Quantity(change), step, approach).limit()
        if not is_zero(change) and approach.unsummable(change):
            return Behaviour(ONE * (approach.sign(change) * approach.sign(divisor)), False)
        if accumulation.vanishes:
            # S is small beside the rest, or beside the divisor.
            leading = approach.limit(rest)
            if (
                not approach.fixed.sign(size.value) & ~NONZERO
                or not approach.fixed.sign(leading.value) & ~NONZERO
            ):
                return approach.limit(quotient(rest, divisor))
        raise Rejected("a limit is out of reach")

    def is_bounded(self) -> bool:
        approach = self.approach
        if not self.top.weight:
            return approach.is_bounded(quotient(self.top.term, self.bottom))
        _, _, divisor, change = self._parts()
        if approach.is_bounded(quotient(ONE, divisor)) and approach.summable(change):
            return True
        return self.limit().finite
