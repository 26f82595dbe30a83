"""Moves that reshape a goal: cases, factors, logarithms, exponentials and squares."""

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.factoring import factor, quotient
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import NOUGHT, ONE, Atom, Term, raised, total
from lemmacheck.search.moves.estimates import STUBBORN
from lemmacheck.search.plans import FINAL, Move, Plan, apply, lemma, settle
from lemmacheck.search.probing import probe
from lemmacheck.search.solving import grouped
from lemmacheck.search.weights import original, transcendental, weight

LARGEST_EXPONENT_BITS = 6


def tidying(goal: Goal) -> Iterator[Move]:
    """Split on whatever keeps a call from being rewritten."""
    for term in goal.terms:
        for atom in term.all_atoms:
            for question, strictly in _questions(atom):
                known = goal.context.sign(question)
                if known & NONZERO == NONZERO or (strictly and known & ZERO and known & NONZERO):
                    certain = term is goal.term and atom.function != "binomial"
                    yield Move(
                        0 if certain else 0.2,
                        partial(settle, goal, question, strictly=strictly),
                        FINAL if certain else 0,
                    )
                    return


def _questions(atom: Atom) -> list[tuple[Term, bool]]:
    match atom.function, atom.arguments:
        case "abs", [inside]:
            return [(inside, False)]
        case "min" | "max", [left, right]:
            return [(left - right, False)]
        case "pow", [base, exponent]:
            return [(base, True)] if base else [(exponent, True)]
        case "gamma", [inside]:
            return [(inside, True)]
        case "binomial", [top, bottom]:
            return [(top + 1, True), (bottom + 1, True), (top - bottom + 1, True)]
    return []


def moves(goal: Goal) -> list[Move]:
    found = [*_by_factors(goal), *_squares(goal), *_logarithms(goal), *_exponentials(goal), *_inverses(goal)]
    seen = probe(goal).signs(goal.term)
    if goal.allowed == NONZERO and seen in (POSITIVE, NEGATIVE):
        found.append(Move(0, partial(lemma, goal, Constraint(goal.term, seen))))
    if goal.allowed == ZERO:
        found.append(Move(2.5, partial(lemma, goal, Constraint(goal.term, signs.NONNEGATIVE))))
    if not seen & NONZERO and probe(goal).points and goal.allowed & ZERO:
        found += _identity(goal)
    return [
        *found,
        Move(0, partial(_by_shares, goal)),
        Move(1.5, partial(_by_summands, goal)),
        Move(0, partial(_inner_signs, goal)),
    ]


def _identity(goal: Goal) -> list[Move]:
    """The term seems to vanish throughout. So may the logarithms that share each coefficient."""
    if goal.allowed != ZERO:
        return [Move(0.1, partial(lemma, goal, Constraint(goal.term, ZERO)))]
    others = {atom for atom in goal.term.atoms if atom.function != "log"}
    parts = [key * part for key, part in grouped(goal.term, others).items()]
    vanishing = [part for part in parts if part != goal.term and not probe(goal).signs(part) & NONZERO]
    return [Move(0.2, partial(apply, goal, "add", term=part, cases=[ZERO, ZERO])) for part in vanishing[:1]]


def _by_factors(goal: Goal) -> Iterator[Move]:
    found = factor(goal.term)[1]
    if len(found) == 1 and found[0][1] == 1:
        return
    seen = [probe(goal).signs(raised(*power)) for power in found]
    if goal.allowed == ZERO:
        cases = [signs.ANY if possible & NONZERO else ZERO for possible in seen]
        yield Move(0, partial(apply, goal, "factors", cases=cases))
    elif all(possible & NONZERO != NONZERO for possible in seen):
        cases = [possible & NONZERO | goal.allowed & ZERO for possible in seen]
        yield Move(0, partial(apply, goal, "factors", cases=cases))
    unsettled = [base for base, _ in found if goal.context.sign(base) & NONZERO == NONZERO]
    for base in sorted(unsettled, key=weight)[:1]:
        changes = probe(goal).signs(base) & NONZERO == NONZERO
        yield Move(0.1 if changes else 1.5, partial(settle, goal, base))


def _logarithms(goal: Goal) -> Iterator[Move]:
    """Compare the logarithms of the two sides, when one side at least is a product of powers."""
    powers = {
        atom
        for atom, exponent in goal.term.powers
        if atom in goal.term.atoms and (atom.function == "exp" or exponent.denominator > 2 or exponent > 40)
    }
    groups = [
        key * part for key, part in grouped(goal.term, {a for a in powers if a.variables} or powers).items()
    ]
    if len(groups) < 2 or any(atom.function in STUBBORN and atom.variables for atom in goal.term.atoms):
        return
    looks = probe(goal)
    seen = {group: (looks.signs(group) or goal.context.sign(group)) & NONZERO for group in groups}
    above, below = ([group for group in groups if seen[group] == sign] for sign in (POSITIVE, NEGATIVE))
    # The argument of an exponential is often the whole difficulty, unless it is a plain variable.
    plain = all(atom.function == "exp" and atom.arguments[0].atom for atom in powers if atom.variables)
    if len(above) + len(below) == len(groups):
        cost = (0.3 if plain else 0) if len(groups) == 2 else 1.2 if 1 in (len(above), len(below)) else 2.5
        yield Move(cost, partial(_take_logarithms, goal, total(above)))
    elif len(groups) == 2:
        mixed = min((group for group in groups if group not in above + below), key=weight)
        yield Move(0.5, partial(settle, goal, goal.context.stripped(Constraint(mixed, POSITIVE)).term))


def _take_logarithms(goal: Goal, larger: Term) -> Plan | list[Move]:
    for side in (larger, larger - goal.term):
        if goal.context.sign(side) == signs.NONNEGATIVE:
            unsure = [base for base, _ in factor(side)[1] if goal.context.sign(base) & ZERO]
            return [Move(0.1, partial(settle, goal, min(unsure, key=weight, default=side)))]
    return apply(goal, "logarithms", term=larger, divisor=ONE)


def _exponentials(goal: Goal) -> Iterator[Move]:
    """Undo a sum of logarithms whose coefficients are small multiples of one term."""
    logarithms = {atom for atom in goal.term.atoms if atom.function == "log"}
    moving = {atom for atom in logarithms if atom.variables} or logarithms
    groups = {key: part for key, part in grouped(goal.term, moving).items() if key != ONE}
    if not groups or not all(key.atom for key in groups):
        return
    unit = min(groups.values(), key=lambda part: abs(part.items[-1][1]))
    ratios = [quotient(part, unit).rational for part in groups.values()]
    if all(ratio is not None and ratio.height_bits() <= LARGEST_EXPONENT_BITS for ratio in ratios):
        rest = quotient(grouped(goal.term, logarithms).get(ONE, ONE - 1), unit)
        divisor = -unit if probe(goal).signs(unit) & NEGATIVE else unit
        yield Move(0.1 if not rest.variables else 2.0, partial(apply, goal, "exponentials", divisor=divisor))


def _squares(goal: Goal) -> Iterator[Move]:
    radicals = [atom for atom, k in goal.term.powers if atom in goal.term.atoms and k.denominator == 2]
    for atom in sorted({a for a in radicals if a.function != "exp"}, key=lambda a: (-weight(a.term), a))[:2]:
        parts = goal.term.coefficients(atom)
        side = total(part * raised(atom.term, k) for k, part in parts.items() if k.denominator == 2)
        if not probe(goal).signs(side) & POSITIVE:
            side = goal.term - side
        nested = bool(transcendental(atom.term))
        cost = 3 if not atom.variables else 0 if nested else 1.2
        yield Move(cost, partial(apply, goal, "squares", term=side))


def _inverses(goal: Goal) -> Iterator[Move]:
    for atom in goal.term.atoms:
        if atom.function in FUNCTIONS and FUNCTIONS[atom.function].inverse is not None:
            alone = sum(other.function == atom.function for other in goal.term.all_atoms) == 1
            cost = 2.0 if atom.function in ("asin", "atan") and atom.variables else 0.05 if alone else 0.9
            yield Move(cost, partial(apply, goal, "invert", term=atom.term))


def _by_summands(goal: Goal) -> list[Move]:
    """Prove separately the summands that hold one variable or call, and the rest."""
    if goal.allowed in (ZERO, NONZERO):
        return []
    looks, weak = probe(goal), goal.allowed | ZERO
    found: list[Move] = []
    for whole in dict.fromkeys([goal.term, original(goal)]):
        scale = quotient(goal.term, whole)
        parts = [
            total(s for s in whole.summands() if name in s.variables) for name in sorted(whole.variables)
        ]
        parts += [
            total(s for s in whole.summands() if atom in s.atoms) for atom in whole.atoms if atom.variables
        ]
        for part in dict.fromkeys(part * scale for part in parts if part != whole):
            if all(signs.within(looks.signs(piece), weak) for piece in (part, goal.term - part)):
                for cases in dict.fromkeys([(weak, goal.allowed), (goal.allowed, weak)]):
                    found.append(Move(0.3 * len(found), partial(apply, goal, "add", term=part, cases=cases)))
    return found[:6]


def _by_shares(goal: Goal) -> list[Move]:
    """Bound each of several tails by an equal share of what they must stay below together."""
    tails = [
        atom for atom in goal.term.atoms if atom.function in (*STUBBORN, "erfc", "betainc") and atom.variables
    ]
    if len(tails) < 2 or goal.allowed in (ZERO, NONZERO):
        return []
    groups = grouped(goal.term, set(tails))
    part = tails[0].term * groups.get(tails[0].term, NOUGHT) + groups.get(ONE, NOUGHT) * fmpq(1, len(tails))
    return [Move(0, partial(apply, goal, "add", term=part, cases=[goal.allowed] * 2), head_start=1)]


def _inner_signs(goal: Goal) -> list[Move]:
    """Learn the signs that keep a logarithm or a root from being taken apart."""
    unsure = [
        base
        for atom in goal.term.all_atoms
        if atom.function in ("log", "group") and len(found := factor(atom.arguments[0])[1]) > 1
        for base, _ in found
        if goal.context.sign(base) & NONZERO == NONZERO
    ]
    return [Move(0.1, partial(settle, goal, min(unsure, key=weight)))] if unsure else []
