"""What remains to be proved, and the checks that every rule makes on the terms a certificate hands it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.normal import Values, named, rebuild
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import ANY, NONNEGATIVE, NONZERO, Signs
from lemmacheck.kernel.terms import NOUGHT, Atom, Exponent, Term
from lemmacheck.kernel.tree import Formula, Relation, conjuncts


class NotEvident(Rejected):
    """A side condition is not evident. The search may prove it first, and try the rule again."""

    def __init__(self, needed: Constraint) -> None:
        super().__init__("a side condition is not evident")
        self.needed = needed


@dataclass(frozen=True)
class Goal:
    """At every point of the context where the term is defined, its sign is among those allowed."""

    context: Context
    term: Term
    allowed: Signs
    # The term before its denominators were cleared: a hint for the search, which no rule reads.
    original: Term = field(compare=False)

    @staticmethod
    def of(context: Context, term: Term, allowed: Signs) -> Goal:
        if context.contradictory:
            return Goal(context, NOUGHT, ANY, NOUGHT)
        original = rebuild(term, context)
        return Goal(context, *context.stripped(Constraint(original, allowed)), original)

    @property
    def evident(self) -> bool:
        return self.context.knows(Constraint(self.term, self.allowed))

    @property
    def terms(self) -> list[Term]:
        """The terms that may be taken to be defined."""
        return [self.term, *(term for term, _ in self.context.hypotheses)]

    def assuming(self, *constraints: Constraint) -> Goal:
        # The original may be undefined at more points than the term, so only its factors carry over.
        goal = Goal.of(self.context.assuming(*constraints), self.term, self.allowed)
        return Goal(
            goal.context, goal.term, goal.allowed, self.original if goal.term == self.term else goal.original
        )

    def require_defined(self, *terms: Term) -> None:
        given = {power for term in self.terms for power in term.powers}
        atoms = {atom for atom, _ in given}
        for atom, exponent in (power for term in terms for power in term.powers if power not in given):
            if atom not in atoms and atom.function in FUNCTIONS:
                require(self.context, FUNCTIONS[atom.function].domain, named(atom.arguments))
            require_sign(self.context, atom.term, base_signs(exponent))

    def require_fresh(self, name: str) -> None:
        if name in self.context.integers or any(name in term.variables for term in self.terms):
            raise Rejected("a new variable's name is taken")


def base_signs(exponent: Exponent) -> Signs:
    """The signs of a base for which the power is defined."""
    return (NONZERO if exponent < 0 else ANY) & (NONNEGATIVE if exponent.denominator > 1 else ANY)


def require_sign(context: Context, term: Term, allowed: Signs) -> None:
    if allowed != ANY and not context.knows(Constraint(term, allowed)):
        raise NotEvident(Constraint(term, allowed))


def require(context: Context, formula: Formula, values: Values) -> None:
    if not context.holds(formula, values):
        for constraint in sufficient(context, formula, values):
            require_sign(context, *constraint)
        raise Rejected("a side condition is not evident")


def sufficient(context: Context, formula: Formula, values: Values) -> Iterator[Constraint]:
    """Constraints that together imply a record's condition. Of alternatives, the first is the usual one."""
    for part in conjuncts(formula):
        if isinstance(part, Relation):
            yield context.constraint(part, values)
        elif not part.parts:
            raise Rejected("a function is not smooth")
        elif not context.holds(part, values):
            yield from sufficient(context, part.parts[0], values)


def in_turn(context: Context, constraints: Iterable[Constraint]) -> tuple[list[Goal], Context]:
    """Goals for constraints that are each defined once those before it hold, and the context that follows."""
    goals = []
    for constraint in constraints:
        if not context.knows(constraint):
            goals.append(Goal.of(context, *constraint))
            context = context.assuming(constraint)
    return goals, context


def atom_of(term: Term) -> Atom:
    if term.atom is None:
        raise Rejected("a term is not a single variable or call")
    return term.atom
