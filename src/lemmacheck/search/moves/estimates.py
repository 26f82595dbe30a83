"""Moves that use the facts in the functions' records."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions import FACTS, FUNCTIONS, Fact
from lemmacheck.kernel.functions.gamma import DERIVATIVES
from lemmacheck.kernel.goals import Goal, sufficient
from lemmacheck.kernel.normal import named
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.rules import Instance
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Atom, Term, number, total
from lemmacheck.kernel.tree import walk
from lemmacheck.search.plans import FINAL, Move, Plan, apply, fresh_name, settle
from lemmacheck.search.probing import probe
from lemmacheck.search.solving import grouped
from lemmacheck.search.weights import transcendental

# (terms, shift): Stirling's series is taken at x + shift, where it is closer.
STIRLING_CHOICES = ((0, 0), (1, 0), (3, 0), (1, 2), (3, 4))
# Differentiating does not remove these, so a bound is the first thing to try.
STUBBORN = frozenset({"binom_cdf", "chi2_cdf"})
MOST_IDENTITIES = 24


def _calls(goal: Goal) -> list[Atom]:
    return list(dict.fromkeys(atom for term in goal.terms for atom in transcendental(term)))


def _instance(fact: Fact, atom: Atom) -> Instance:
    return fact.name, atom.arguments, ONE if atom.function == "log" else NOUGHT


def _values(instance: Instance) -> dict[str, Term]:
    return {**named(instance[1]), "a": instance[2]}


def identities(goal: Goal) -> list[Instance]:
    """Facts that tie the goal's calls to each other."""
    found: list[Instance] = []
    atoms = _calls(goal)
    angles = list(dict.fromkeys(atom.arguments[0] for atom in atoms if atom.function in ("sin", "cos")))
    for angle in angles:
        part = _part_of_angle(angle, angles)
        if part is None:
            found.append(("Pythagoras", (angle,), NOUGHT))
        elif len(found) < MOST_IDENTITIES:
            found += [(f"{name} of a sum", (angle,), part) for name in ("sin", "cos")]
            angles += [piece for piece in dict.fromkeys([part, angle - part]) if piece not in angles]
    for atom in atoms:
        if atom.function in ("floor", "W0", "Wm1", "asin", "atan"):
            found += [_instance(fact, atom) for fact in _evident_facts(goal, atom)]
    return found


def _part_of_angle(angle: Term, angles: list[Term]) -> Term | None:
    if len(angle.items) > 1:
        return next(angle.summands())
    ((monomial, size),) = angle.items
    unit = fmpq(0)
    for other in angles:
        unit = unit.gcd(dict(other.items).get(monomial, fmpq(0)))
    return Term({monomial: unit if size > 0 else -unit}) if 1 < abs(size) / unit <= 8 else None


def _evident_facts(goal: Goal, atom: Atom) -> list[Fact]:
    facts = FUNCTIONS[atom.function].facts
    return [fact for fact in facts if goal.context.holds(fact.condition, _values(_instance(fact, atom)))]


def inequalities(goal: Goal) -> list[Instance]:
    """Simple bounds on each elementary call."""
    return [
        _instance(fact, atom)
        for atom in _calls(goal)
        if atom.function in ("exp", "log", "sin", "cos", "erfc")
        for fact in _evident_facts(goal, atom)
        if fact.relation.comparison != "=" and "sqrt" not in fact.name
    ]


def tidying(goal: Goal) -> list[Move]:
    """A floor is an integer between two bounds, and nothing more."""
    floors = [atom for atom in _calls(goal) if atom.function == "floor"]
    return [Move(0, partial(generalised, goal, atom), FINAL) for atom in floors[:1]]


def moves(goal: Goal) -> list[Move]:
    found = []
    calls = [atom for atom in goal.term.atoms if atom.variables and atom.function in FUNCTIONS]
    if any(atom.function in DERIVATIVES for atom in calls):
        found.append(Move(0.2, partial(_stirling_moves, goal)))
    for atom in calls:
        if atom.function in STUBBORN:
            found.append(Move(0, partial(_bounds, goal, atom)))
        elif atom.function not in (*DERIVATIVES, "exp", "floor"):
            soon = goal.allowed == ZERO or atom.function == "betainc"
            found.append(Move(0.5 if soon else 1.8, partial(_bounds, goal, atom)))
    if any(atom.function == "exp" for atom in calls):
        found.append(Move(1.8, partial(_exponential_bounds, goal)))
    for atom in reversed(_calls(goal)):
        if atom.function in ("sin", "cos", "W0", "Wm1") or atom.variables < goal.term.variables:
            found.append(Move(2.5, partial(generalised, goal, atom)))
    return found


def generalised(goal: Goal, atom: Atom) -> Plan:
    def generalise(goal: Goal) -> Plan:
        return apply(goal, "generalise", term=atom.term, new=fresh_name(goal))

    facts = [_instance(fact, atom) for fact in _evident_facts(goal, atom)]
    if atom.function in ("floor", "W0", "Wm1"):
        return apply(goal, "cite", facts=facts).then(generalise)
    return generalise(goal)


def _estimate(goal: Goal, instance: Instance, multiplier: Term) -> Plan:
    seen = probe(goal).signs(multiplier) & NONZERO
    allowed = seen if goal.context.sign(multiplier) == seen else seen | ZERO
    return apply(goal, "estimate", facts=[instance], term=multiplier, allowed=allowed)


def _candidates(goal: Goal, instance: Instance, fact: Fact, multiplier: Term) -> Iterator[Move]:
    """Use a fact, if the goal still looks true afterwards; or else on the part of the range where it applies."""
    looks, values = probe(goal), _values(instance)
    conditions = [c for c in sufficient(goal.context, fact.condition, values) if not goal.context.knows(c)]
    known, possible = goal.context.constraint(fact.relation, values)
    if signs.of_product(looks.signs(multiplier), possible) & NONZERO & ~goal.allowed:
        return
    rest = goal.term - multiplier * known
    failing = [term for term, allowed in conditions if looks.signs(term) & NONZERO & ~allowed]
    if not failing and signs.within(looks.signs(rest), goal.allowed | ZERO):
        stubborn = FACTS[fact.name][0].name in STUBBORN
        yield Move(0, partial(_estimate, goal, instance, multiplier), head_start=1.0 * stubborn)
    elif (
        failing
        and instance[0].startswith(("binomial", "chi-square", "beta lower", "beta upper"))
        and looks.signs(failing[0]) & NONZERO == NONZERO
    ):
        yield Move(0.2, partial(settle, goal, failing[0], strictly=False))


def _bounds(goal: Goal, atom: Atom) -> list[Move]:
    parts = goal.term.coefficients(atom)
    found: list[Move] = []
    # Of two bounds that both leave the goal true, the shorter leaves less to do.
    facts = sorted(FUNCTIONS[atom.function].facts, key=lambda fact: sum(1 for _ in walk(fact.relation)))
    for fact in facts if max(parts) == 1 else ():
        if not fact.name.endswith("of a sum"):
            with suppress(Rejected):
                inverts = "inverts" in fact.name
                unit = goal.context.apply("exp", (-atom.term,)) if inverts else ONE
                found += _candidates(goal, _instance(fact, atom), fact, parts[1] * unit)
    return found


def _exponential_bounds(goal: Goal) -> list[Move]:
    """Bound one whole product of exponentials."""
    found: list[Move] = []
    for key, part in grouped(
        goal.term, {a for a in goal.term.atoms if a.function == "exp" and a.variables}
    ).items():
        exponent = total(atom.arguments[0] * number(k) for atom, k in key.items[0][0])
        for fact in FUNCTIONS["exp"].facts if exponent else ():
            with suppress(Rejected):
                found += _candidates(goal, (fact.name, (exponent,), NOUGHT), fact, part)
    return found


def _stirling_moves(goal: Goal) -> list[Move]:
    """Replace every gamma function at once, by as few terms as leave the goal true."""
    calls = [atom for atom in goal.term.atoms if atom.variables and atom.function in DERIVATIVES]
    if goal.allowed == ZERO:
        return [move for atom in calls for move in _bounds(goal, atom)]
    found: list[Move] = []
    for terms, shift in STIRLING_CHOICES:
        rest, instances = goal.term, []
        for atom in calls:
            if (choice := _stirling(goal, atom, terms, shift)) is None:
                return []
            instances.append(choice[0])
            rest -= goal.term.coefficients(atom)[1] * choice[1].term
        if signs.within(probe(goal).signs(rest), goal.allowed):
            found.append(
                Move(1.2 * len(found) + 0.6 * bool(shift), partial(_in_sequence, goal, calls, terms, shift))
            )
            if len(found) == 2:
                break
    return found


def _stirling(goal: Goal, atom: Atom, terms: int, shift: int) -> tuple[Instance, Constraint] | None:
    parts = goal.term.coefficients(atom)
    if max(parts) != 1 or 1 not in parts:
        return None
    direction = signs.of_product(probe(goal).signs(parts[1]), goal.allowed) & NONZERO
    for fact in (
        FUNCTIONS[atom.function].facts[terms : terms + 2] if direction in (POSITIVE, NEGATIVE) else ()
    ):
        if signs.OF_COMPARISON[fact.relation.comparison] == direction:
            instance = (fact.name, (atom.arguments[0] + shift,), NOUGHT)
            return instance, goal.context.constraint(fact.relation, _values(instance))
    return None


def _in_sequence(goal: Goal, calls: list[Atom], terms: int, shift: int) -> Plan:
    if (choice := _stirling(goal, calls[0], terms, shift)) is None:
        raise Rejected("the goal is not linear in a gamma function")
    plan = _estimate(goal, choice[0], goal.term.coefficients(calls[0])[1])
    return plan.then(lambda rest: _in_sequence(rest, calls[1:], terms, shift)) if calls[1:] else plan
