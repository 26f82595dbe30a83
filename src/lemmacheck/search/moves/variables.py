"""Moves that change variables, and those that are particular to integers."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from flint import fmpq

from lemmacheck.kernel import signs
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, quotient
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.motion import Anchor
from lemmacheck.kernel.normal import rebuild
from lemmacheck.kernel.region import Constraint, section
from lemmacheck.kernel.terms import ONE, PI, Atom, Term, variable
from lemmacheck.search.moves.estimates import generalised
from lemmacheck.search.plans import Move, Plan, apply, fresh_name, lemma
from lemmacheck.search.probing import probe
from lemmacheck.search.solving import roots
from lemmacheck.search.weights import transcendental, weight

MOST_MERGES = 7
FEW_INTEGERS = 12


def moves(goal: Goal) -> list[Move]:
    return [
        *_integer_moves(goal),
        *_inversions(goal),
        *_renamings(goal),
        *_periods(goal),
        Move(0.8, partial(_scalings, goal)),
    ]


def _periods(goal: Goal) -> Iterator[Move]:
    """Take whole turns off an angle of unbounded range."""
    for name in sorted(goal.term.variables):
        here = variable(name)
        if not goal.context.span(here).bounded and any(
            a.function in ("sin", "cos") for a in goal.term.all_atoms
        ):
            for turn in (PI * 2, PI * 4):
                if rebuild(goal.term, goal.context, {here.atoms[0]: here + turn}) == goal.term:
                    yield Move(0.9, partial(_within_one_turn, goal, name, turn))
                    break


def _within_one_turn(goal: Goal, name: str, turn: Term) -> Plan:
    count = fresh_name(goal)
    plan = generalised(goal, Atom.of("floor", quotient(variable(name), turn)))
    return plan.then(lambda rest: _changed(rest, name, variable(name) - turn * variable(count)))


def _integer_moves(goal: Goal) -> Iterator[Move]:
    context = goal.context
    for name in sorted(goal.term.variables & context.integers):
        here, bounds = variable(name), section(name, context.hypotheses, context)
        span = context.span(here)
        if any(
            name in atom.variables for atom in goal.term.all_atoms if atom.function in ("pow", "sin", "cos")
        ):
            yield Move(1.0, partial(_by_parity, goal, name))
        few = span.bounded and span.high.value - span.low.value <= FEW_INTEGERS
        for way, side in ((1, bounds.lower), (-1, bounds.upper)):
            for value in (value for value, _ in side if context.is_integer(value)):
                first = partial(
                    apply, goal, "split", term=(here - value) * way, cases=[signs.ZERO, signs.POSITIVE]
                )
                yield Move(0.2 if few and way > 0 else 1.6, first)
                yield Move(
                    1.9, partial(apply, goal, "induction", name=name, anchor=Anchor(value, False), inward=way)
                )


def _by_parity(goal: Goal, name: str) -> Plan:
    remainder = variable(name) - variable(fresh_name(goal)) * 2
    plan = generalised(goal, Atom.of("floor", variable(name) * fmpq(1, 2)))
    return plan.then(
        lambda rest: apply(rest, "split", term=remainder, cases=[signs.NONPOSITIVE, signs.POSITIVE])
    )


def _inversions(goal: Goal) -> Iterator[Move]:
    """Take as the variable a call that is nested in another, or that derivatives do not remove."""
    nested = {inner for atom in goal.term.all_atoms for part in atom.arguments for inner in part.all_atoms}
    raised_up = {
        atom for atom, k in goal.term.powers if k.denominator > 1 or (k > 1 and atom.function != "log")
    }
    for atom in transcendental(goal.term):
        if atom.function in ("W0", "Wm1"):
            cost = 0.2 if len(atom.variables) == 1 else 0.6
        elif atom.function in ("log", "asin", "atan") and atom in nested | raised_up:
            cost = 1.4
        else:
            continue
        for rank, name in enumerate(sorted(atom.variables)):
            yield Move(cost + 0.2 * rank, partial(_changed, goal, name, atom.term))


def _inverse(goal: Goal, name: str, term: Term) -> tuple[Term, Context]:
    """The old variable in terms of the new one, and a context that knows the variables' signs."""
    new = variable(fresh_name(goal))
    context = _signs_only(goal).assuming(Constraint(new, goal.context.sign(term)))
    for root in roots(term - new, name, context):
        if goal.context.sign(term) & signs.ZERO and (new.atoms[0], -1) in root.powers:
            continue
        back = rebuild(root, goal.context, {new.atoms[0]: term}) - variable(name)
        if not probe(goal).signs(back) & signs.NONZERO and probe(goal).defined(back):
            return root, context
    raise Rejected("no inverse was found")


def _changed(goal: Goal, name: str, term: Term) -> Plan:
    new, inverse = fresh_name(goal), _inverse(goal, name, term)[0]

    def change(goal: Goal, lemmas: list[Constraint]) -> Plan:
        if lemmas:
            return lemma(goal, lemmas[0]).then(partial(change, lemmas=lemmas[1:]))
        return apply(goal, "change", name=name, new=new, term=term, inverse=inverse)

    return change(goal, list(_new_bounds(goal, name, term)) if term.atom else [])


def _new_bounds(goal: Goal, name: str, term: Term) -> Iterator[Constraint]:
    """The old bounds, carried over to the new variable."""
    bounds = section(name, goal.context.hypotheses, goal.context)
    for value, strict in bounds.lower + bounds.upper:
        with suppress(Rejected):
            gap = term - rebuild(term, goal.context, {variable(name).atoms[0]: value})
            seen = probe(goal).signs(gap) & signs.NONZERO
            wanted = Constraint(gap, seen if strict else seen | signs.ZERO)
            if seen in (signs.POSITIVE, signs.NEGATIVE) and not goal.context.knows(wanted):
                yield wanted


class _Merge(NamedTuple):
    """Replace the variable `name` by a new one that equals `term`."""

    name: str
    term: Term
    forecast: Term
    removes_a_variable: bool


@lru_cache(maxsize=2000)
def _merged(goal: Goal) -> list[_Merge]:
    found = []
    for name, term in (
        list(dict.fromkeys(_combinations(goal)))[:MOST_MERGES] if len(goal.term.variables) > 1 else ()
    ):
        with suppress(Rejected):
            found.append(_merge(goal, name, term))
            if found[-1].removes_a_variable:
                found[-1] = _without_bystanders(goal, found[-1])
                break
    return found


def _merge(goal: Goal, name: str, term: Term) -> _Merge:
    inverse, context = _inverse(goal, name, term)
    replacement = {variable(name).atoms[0]: inverse}
    merged = _core(rebuild(goal.term, context, replacement))
    gone = goal.term.variables - merged.variables - {name}
    for known, _ in goal.context.hypotheses:
        if gone and not known.variables <= term.variables:
            gone -= _core(rebuild(known, context, replacement)).variables
    return _Merge(name, term, merged, bool(gone) and name not in goal.context.integers)


def _without_bystanders(goal: Goal, merge: _Merge) -> _Merge:
    """Prefer x/y to a^2*x/y, if `a` stays in the goal anyway."""
    staying = merge.term.variables & merge.forecast.variables
    with suppress(Rejected):
        if staying:
            term = rebuild(merge.term, goal.context, {variable(name).atoms[0]: ONE for name in staying})
            plainer = _merge(goal, merge.name, term)
            if plainer.removes_a_variable and weight(plainer.forecast) < weight(merge.forecast):
                return plainer
    return merge


def _core(term: Term) -> Term:
    return max((base for base, _ in factor(term)[1]), key=weight, default=term)


def merging(goal: Goal) -> Plan | None:
    """Name a combination, such as r/tau, if one of its variables then disappears."""
    best = [merge for merge in _merged(goal) if merge.removes_a_variable]
    return _changed(goal, best[0].name, best[0].term) if best else None


def _scalings(goal: Goal) -> list[Move]:
    """If the goal is homogeneous in three variables or more, measure them all in units of one."""
    real = sorted(goal.term.variables - goal.context.integers)
    units = [name for name in real if goal.context.sign(variable(name)) == signs.POSITIVE]
    if len(real) < 3 or not units:
        return []
    unit, others = variable(units[-1]), [name for name in real if name != units[-1]]
    scaled = rebuild(
        goal.term, _signs_only(goal), {variable(name).atoms[0]: variable(name) * unit for name in others}
    )

    def rescale(goal: Goal, left: list[str]) -> Plan:
        plan = _changed(goal, left[0], quotient(variable(left[0]), unit))
        return plan.then(partial(rescale, left=left[1:])) if left[1:] else plan

    return [] if unit.variables <= _core(scaled).variables else [Move(0, partial(rescale, goal, others))]


def _signs_only(goal: Goal) -> Context:
    known = [Constraint(variable(name), goal.context.sign(variable(name))) for name in goal.term.variables]
    return context_of(known, frozenset())


def _renamings(goal: Goal) -> Iterator[Move]:
    for rank, (name, term, forecast, _) in enumerate(
        sorted(_merged(goal), key=lambda merge: weight(merge.forecast))
    ):
        gain = weight(goal.term) - weight(forecast)
        yield Move(max(0.6, 1.8 - 0.6 * gain) + 0.3 * rank, partial(_changed, goal, name, term))


def _combinations(goal: Goal) -> Iterator[tuple[str, Term]]:
    context = goal.context
    insides = [part for atom in goal.term.all_atoms for part in atom.arguments if len(part.variables) > 1]
    for term in [*insides, *(term for term, _ in context.hypotheses if len(term.variables) > 1), goal.term]:
        monomials = [
            Term({tuple(pair for pair in monomial if pair[0].function == "var"): fmpq(1)})
            for monomial, _ in term.items
        ]
        ratios = (
            monomials if len(monomials) == 1 else [quotient(monomials[-1], other) for other in monomials[:2]]
        )
        for ratio in (
            ratio for ratio in ratios if len(ratio.variables) > 1 and ratio.variables <= goal.term.variables
        ):
            powers = sorted(
                ratio.items[0][0],
                key=lambda pair: (
                    pair[0].name in context.integers,
                    context.sign(pair[0].term) == signs.POSITIVE,
                    abs(pair[1]),
                ),
            )
            (atom, exponent), others = powers[0], powers[1:]
            if all(context.sign(other.term) in (signs.POSITIVE, signs.NEGATIVE) for other, _ in others):
                yield (
                    atom.name,
                    context.apply(
                        "pow", (ratio, Term({(): 1 / fmpq(exponent.numerator, exponent.denominator)}))
                    ),
                )
    order = [*context.sections, *sorted(goal.term.variables - context.variables)]
    for term in insides:
        linear = all(len(monomial) <= 1 for monomial, _ in term.items) and all(
            a.function == "var" for a in term.atoms
        )
        if linear or transcendental(term):
            yield from ((name, term) for name in reversed(order) if name in term.variables)
