"""Rules of algebra and order. Each returns goals that together imply the one it was given.

To check a rule, fix a point of the goal's context at which its term f is defined, and follow that point.
"""

from collections.abc import Sequence

from flint import fmpq

from lemmacheck.kernel import signs, smt
from lemmacheck.kernel.bisection import cover
from lemmacheck.kernel.calculus import definedness
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, quotient
from lemmacheck.kernel.functions import FACTS, FUNCTIONS
from lemmacheck.kernel.goals import Goal, atom_of, in_turn, require, require_sign
from lemmacheck.kernel.normal import convert, named, rebuild
from lemmacheck.kernel.region import Constraint, section
from lemmacheck.kernel.signs import ANY, NONNEGATIVE, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import Atom, Term, Undefined, raised, variable

# A fact's name, the function's arguments, and the value of the fact's own parameter.
Instance = tuple[str, Sequence[Term], Term]


def split(goal: Goal, *, term: Term, cases: Sequence[Signs]) -> list[Goal]:
    """A defined term has one of the three signs."""
    goal.require_defined(term)
    left = goal.context.sign(term)
    for case in cases:
        left &= ~case
    if left:
        raise Rejected("the cases leave a sign out")
    return [goal.assuming(Constraint(term, case)) for case in cases]


def have(goal: Goal, *, term: Term, allowed: Signs) -> list[Goal]:
    """Prove a lemma, then use it."""
    goal.require_defined(term)
    return [Goal.of(goal.context, term, allowed), goal.assuming(Constraint(term, allowed))]


def add(goal: Goal, *, term: Term, cases: Sequence[Signs]) -> list[Goal]:
    """f = term + (f - term), with the signs that `cases` gives to the two parts."""
    goal.require_defined(term)
    first, second = cases
    if not signs.within(signs.of_sum(first, second), goal.allowed):
        raise Rejected("the parts' signs do not give the sum's")
    return [Goal.of(goal.context, term, first), Goal.of(goal.context, goal.term - term, second)]


def factors(goal: Goal, *, cases: Sequence[Signs]) -> list[Goal]:
    """The sign of a product follows from those of its factors."""
    content, found = factor(goal.term)
    possible = POSITIVE if content > 0 else signs.NEGATIVE if content else ZERO
    for _, case in zip(found, cases, strict=True):
        possible = signs.of_product(possible, case)
    if not signs.within(possible, goal.allowed):
        raise Rejected("the factors' signs do not give the product's")
    return [Goal.of(goal.context, raised(*power), case) for power, case in zip(found, cases, strict=True)]


def logarithms(goal: Goal, *, term: Term, divisor: Term) -> list[Goal]:
    """f/divisor = term - other, with all three positive, has the sign of log(term) - log(other)."""
    other = term - _divided(goal, divisor)
    goal.require_defined(term)
    goals, context = in_turn(goal.context, [Constraint(term, POSITIVE), Constraint(other, POSITIVE)])
    if context.contradictory:
        return goals
    difference = context.apply("log", (term,)) - context.apply("log", (other,))
    return [*goals, Goal.of(context, difference, goal.allowed)]


def exponentials(goal: Goal, *, divisor: Term) -> list[Goal]:
    """exp(f/divisor) - 1 has the sign of f, for a positive divisor."""
    return [Goal.of(goal.context, goal.context.apply("exp", (_divided(goal, divisor),)) - 1, goal.allowed)]


def squares(goal: Goal, *, term: Term) -> list[Goal]:
    """Write f = term - other. If the side that should be the larger is nonnegative, compare their squares."""
    goal.require_defined(term)
    other = term - goal.term
    larger = [side for side, sign in ((term, POSITIVE), (other, signs.NEGATIVE)) if goal.allowed & sign]
    needed = [Goal.of(goal.context, side, NONNEGATIVE) for side in larger or (term, other)]
    return [*needed, Goal.of(goal.context, term * term - other * other, goal.allowed)]


def invert(goal: Goal, *, term: Term) -> list[Goal]:
    """For f = c*(g(u) - b) with g strictly monotone, compare u with the inverse of g at b."""
    call = atom_of(term)
    record, parts = FUNCTIONS[call.function], goal.term.coefficients(call)
    if record.inverse is None or parts.keys() != {0, 1}:
        raise Rejected("the goal is not linear in a function that has an inverse")
    slope = goal.context.sign(parts[1])
    require_sign(goal.context, parts[1], signs.NEGATIVE if slope == signs.NEGATIVE else POSITIVE)
    level = quotient(-parts[0], parts[1])
    # W's inverse is defined at the end of its range, and tan is not.
    edge = POSITIVE if call.function == "atan" else NONNEGATIVE
    ends = zip(record.extent, (1, -1), strict=True)
    inside = [
        Constraint((level - convert(end, goal.context)) * way, edge) for end, way in ends if end is not None
    ]
    goals, context = in_turn(goal.context, inside)
    difference = (call.arguments[0] - convert(record.inverse, context, {"x": level})) * record.trend
    return [*goals, Goal.of(context, difference, signs.of_product(goal.allowed, slope))]


def _divided(goal: Goal, divisor: Term) -> Term:
    goal.require_defined(divisor)
    require_sign(goal.context, divisor, POSITIVE)
    return quotient(goal.term, divisor)


def contrapose(goal: Goal, *, index: int) -> list[Goal]:
    """If the goal fails at the point, so does a hypothesis, which is absurd."""
    hypotheses = list(goal.context.hypotheses)
    term, allowed = hypotheses.pop(index)
    context = context_of([*hypotheses, Constraint(goal.term, ANY - goal.allowed)], goal.context.integers)
    return [Goal.of(context, term, ANY - allowed)]


def without(context: Context, name: str) -> Context:
    """What the hypotheses say about the other variables."""
    kept = [constraint for constraint in context.hypotheses if name not in constraint.term.variables]
    shadow = section(name, context.hypotheses, context).shadow()
    return context_of([*kept, *shadow], context.integers - {name})


def forget(goal: Goal, *, name: str) -> list[Goal]:
    """Drop hypotheses, keeping some of their consequences."""
    return [Goal.of(without(goal.context, name), goal.term, goal.allowed)]


def drop(goal: Goal, *, index: int) -> list[Goal]:
    """Drop one hypothesis."""
    hypotheses = list(goal.context.hypotheses)
    del hypotheses[index]
    return [Goal.of(context_of(hypotheses, goal.context.integers), goal.term, goal.allowed)]


def _replaced(
    goal: Goal, old: Atom, new: Term, extra: Sequence[Constraint], integers: frozenset[str]
) -> Goal:
    """Replace an atom everywhere by a term that has the same value at the point."""
    untouched = [constraint for constraint in goal.context.hypotheses if old not in constraint.term.all_atoms]
    known = context_of([*untouched, *extra], integers)
    changed = []
    for term, allowed in goal.context.hypotheses:
        try:
            changed.append(Constraint(rebuild(term, known, {old: new}), allowed))
        except Undefined:
            changed.append(Constraint(term, 0))
    context = known.assuming(*changed)
    term = goal.term if context.contradictory else rebuild(goal.term, context, {old: new})
    return Goal.of(context, term, goal.allowed)


def substitute(goal: Goal, *, name: str, term: Term) -> list[Goal]:
    """A variable that equals a term may be replaced by it."""
    goal.require_defined(term)
    old = variable(name)
    integers = goal.context.integers - {name}
    return [Goal.of(goal.context, old - term, ZERO), _replaced(goal, old.atoms[0], term, [], integers)]


def change(goal: Goal, *, name: str, new: str, term: Term, inverse: Term) -> list[Goal]:
    """Call a term `new`, and write the variable `name` as `inverse`, a term in the new variable."""
    goal.require_fresh(new)
    goal.require_defined(term)
    fresh, old = variable(new), variable(name)
    if new in term.variables or name == new:
        raise Rejected("a new variable's name is taken")
    extra = _what_is_known(goal.context, term, fresh)
    goal.require_defined(*(raised(atom.term, k) for atom, k in inverse.powers if new not in atom.variables))
    goals, context = in_turn(goal.context, definedness(inverse, new, term, goal.context))
    goals.append(Goal.of(context, rebuild(inverse, context, {fresh.atoms[0]: term}) - old, ZERO))
    integers = goal.context.integers - {name} | ({new} if goal.context.is_integer(term) else set())
    return [*goals, _replaced(goal, old.atoms[0], inverse, extra, integers)]


def generalise(goal: Goal, *, term: Term, new: str) -> list[Goal]:
    """Treat a call as a new variable, about which only the hypotheses and its range are known."""
    goal.require_fresh(new)
    goal.require_defined(term)
    if new in term.variables:
        raise Rejected("a new variable's name is taken")
    integers = goal.context.integers | ({new} if goal.context.is_integer(term) else set())
    extra = _what_is_known(goal.context, term, variable(new))
    return [_replaced(goal, atom_of(term), variable(new), extra, integers)]


def _what_is_known(context: Context, term: Term, alias: Term) -> list[Constraint]:
    """The term's sign and range, as hypotheses on its new name. Long ends are rounded outward."""
    known = [Constraint(alias, context.sign(term))]
    low, high = context.span(term)
    for end, way in ((low, 1), (-high, -1)):
        if not end.infinite and abs(end.value) < 2**32:
            value = end.value if end.value.height_bits() < 32 else fmpq(end.value.floor())
            known.append(Constraint(alias * way - value, POSITIVE if end.open else NONNEGATIVE))
    return known


def instantiate(goal: Goal, instance: Instance) -> Constraint:
    """A fact from a function's record, once its conditions are evident."""
    title, arguments, parameter = instance
    record, fact = FACTS[title]
    if len(arguments) != (record.arity or 2):
        raise Rejected("a fact has the wrong number of arguments")
    values = {**named(arguments), "a": parameter}
    goal.require_defined(Atom.of(record.name, *arguments).term, parameter)
    require(goal.context, fact.condition, values)
    return goal.context.constraint(fact.relation, values)


def cite(goal: Goal, *, facts: Sequence[Instance]) -> list[Goal]:
    """Add facts to the hypotheses."""
    return [goal.assuming(*(instantiate(goal, instance) for instance in facts))]


def estimate(goal: Goal, *, facts: Sequence[Instance], term: Term, allowed: Signs) -> list[Goal]:
    """f = term*fact + rest: a fact with a multiplier of the right sign leaves a rest to prove."""
    goal.require_defined(term)
    ((known, possible),) = (instantiate(goal, instance) for instance in facts)
    first = signs.of_product(allowed, possible)
    weak = goal.allowed | ZERO
    second = weak if signs.within(signs.of_sum(first, weak), goal.allowed) else goal.allowed
    if not signs.within(signs.of_sum(first, second), goal.allowed):
        raise Rejected("the fact points the wrong way")
    return [Goal.of(goal.context, term, allowed), Goal.of(goal.context, goal.term - term * known, second)]


def polynomial(
    goal: Goal, *, facts: Sequence[Instance], strategy: str, seconds: float | None = None
) -> list[Goal]:
    """Z3 finds no point that meets the hypotheses and the facts, and fails the goal."""
    known = [*goal.context.hypotheses, *(instantiate(goal, instance) for instance in facts)]
    answer = smt.solve([*known, Constraint(goal.term, ANY - goal.allowed)], goal.context, strategy, seconds)
    if answer.status != "unsat":
        raise Rejected(f"Z3 answers {answer.status}")
    return []


def bisect(goal: Goal, *, order: int) -> list[Goal]:
    """Enclosures show the sign on every box of a cover."""
    for _ in cover(goal, min(order, 8)):
        pass
    return []
