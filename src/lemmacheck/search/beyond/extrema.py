"""Where a sup or an inf is reached: at a stationary point, a kink or an end."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import exists, known
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.beyond import extrema, structure
from lemmacheck.kernel.beyond.extrema import Extremum
from lemmacheck.kernel.beyond.statements import MIRROR, claiming, relation_of
from lemmacheck.kernel.calculus import derivative
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import quotient
from lemmacheck.kernel.goals import NotEvident
from lemmacheck.kernel.normal import convert, rebuild
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from lemmacheck.kernel.terms import ONE, Term, number, to_tree, variable
from lemmacheck.kernel.tree import TRUE, Expr, Relation, Statement, substitute, variable_names
from lemmacheck.search.analysis.looks import (
    by_cases,
    closed_form,
    looks_enough,
    looks_true,
    patiently,
    probe_of,
    remembered,
    seen,
)
from lemmacheck.search.analysis.majorants import directions
from lemmacheck.search.analysis.pieces import gaps_to_ends, smoothed, turning_points
from lemmacheck.search.beyond.engine import Known, Method, Search, tactic
from lemmacheck.search.beyond.general import is_call, open_terms, wants_value
from lemmacheck.search.numbers import simplest_between
from lemmacheck.search.sampling import Region, midpoint
from lemmacheck.search.solving import roots

KINDS = ("sup", "inf")
MOST_KINKS = 3


class Place(NamedTuple):
    """A value that the term takes or approaches, the rule that shows it, and terms that must not be negative."""

    value: Term
    rule: Any
    arguments: dict[str, Any]
    needs: tuple[Term, ...] = ()
    stationary: bool = False


def _stationary(slope: Term, name: str, context: Context) -> list[Term]:
    """The roots, also found through 1/x: the quadratic formula may divide by 0 in one form and not the other."""
    found, here = roots(slope, name, context), variable(name)
    if any(atom.function == "group" and power < 0 for root in found for atom, power in root.powers):
        with suppress(Rejected):
            inverted = rebuild(slope, context, {here.atoms[0]: quotient(ONE, here)})
            found += [quotient(ONE, root) for root in roots(inverted, name, context) if root]
    return sorted(dict.fromkeys(found), key=lambda root: len(root.text))


def _critical(term: Term, name: str, context: Context, depth: int = 0) -> list[Term]:
    term, context, switch = smoothed(term, name, context)
    if switch is None or depth == MOST_KINKS:
        return _stationary(derivative(term, name, context), name, context)
    found = roots(switch, name, context)
    for side in (context.assuming(Constraint(switch, sign)) for sign in (POSITIVE, NEGATIVE)):
        with suppress(Rejected):
            found += _critical(rebuild(term, side), name, side, depth + 1)
    return list(dict.fromkeys(found))


def _is_closed(extremum: Extremum) -> bool:
    """Whether the ends may coincide, so that the proof must take them in."""
    order = extremum.ordered(strictly=True).conclusion
    return isinstance(order, Relation) and not known(extremum.statement).holds(order)


def _numerically(extremum: Extremum, body: Expr) -> list[Term]:
    """A rational near the best point of a term in one variable."""
    name, region = extremum.here.name, Region(known(extremum.inside), [extremum.here.name])

    def score(coordinate: float) -> tuple[arb, Any]:
        place = region.place(dict.fromkeys(region.names, coordinate))
        value = enclose(body, place.values) if place else arb.nan()
        return (
            (value.mid() * extremum.way, place.values[name])
            if place and value.is_finite()
            else (arb("-inf"), None)
        )

    with ctx.workprec(128):
        best, step = max((k / 4 for k in range(-60, 61)), key=lambda k: score(k)[0]), 0.125
        for _ in range(24):
            best, step = max((best, best - step, best + step), key=lambda k: score(k)[0]), step / 2
        if not isinstance(place := score(best)[1], fmpq):
            return []
        return [
            number(simplest_between(place - room, place + room))
            for room in (abs(place) / 64, abs(place) / 2**24)
        ]


def places(extremum: Extremum, search: Search) -> list[Place]:
    outer, inside, name = known(extremum.statement), known(extremum.inside), extremum.here.name
    body, found = closed_form(extremum.inside, extremum.body(extremum.here), search), []
    points: list[Term] = []
    with suppress(Rejected):
        points += _critical(convert(body, inside), name, inside)
    points += [convert(end, outer) for end in extremum.ends.values() if not forms.infinite(end)]
    points += (
        _numerically(extremum, body)
        if variable_names(body) == (name,) and not variable_names(extremum.range.tree)
        else []
    )
    for point in dict.fromkeys(points):
        with suppress(Rejected):
            place, needs = to_tree(rebuild(point, outer)), tuple(gaps_to_ends(point, extremum))
            there = substitute(body, {name: place})
            if all(seen(outer, gap) != NEGATIVE for gap in needs) and _may_exist(outer, there):
                arguments = {"place": place, "closed": _is_closed(extremum)}
                found.append(Place(convert(there, outer), extrema.extremum_at, arguments, needs, all(needs)))
    for inward in extremum.ends:
        with suppress(Rejected):
            approach = extremum.near(inward)
            limit, finite = approach.limit(approach.term(body))
            if finite and limit not in (place.value for place in found):
                found.append(Place(limit, extrema.extremum_near, {"inward": inward}))
    return found


def _may_exist(context: Context, tree: Expr) -> bool:
    looks = probe_of(context, convert(tree, context))
    with ctx.workprec(128):
        return context.holds(exists(tree)) or any(
            enclose(tree, point.point).is_finite()
            for point in looks.points
            if set(variable_names(tree)) <= set(point.point)
        )


def _places(goal: Statement, term: Expr, search: Search) -> tuple[Extremum, list[Place]]:
    extremum = Extremum(claiming(goal, TRUE), term)
    return extremum, remembered(
        search, ("places", extremum.statement, term), lambda: places(extremum, search)
    )


def _always(place: Place, context: Context) -> bool:
    defined = probe_of(context, place.value).defined(place.value)
    return defined and not any(seen(context, gap) & NEGATIVE for gap in place.needs)


def _method(place: Place, search: Search) -> Method:
    direct = patiently(search, place.rule, **place.arguments)

    def method(goal: Statement) -> Proof:
        if place.stationary and relation_of(goal).comparison == "=":
            for curved in (False, True):
                arguments = {"place": place.arguments["place"], "curved": curved}
                if proof := search.attempt(search.by, goal, extrema.extremum_turning, **arguments):
                    return proof
        return direct(goal)

    return method


def best_place(goal: Statement, term: Expr, search: Search) -> Place:
    """Raises NotEvident if which place is best depends on the variables."""
    extremum, found = _places(goal, term, search)
    context, inside = known(extremum.statement), known(extremum.inside)
    body = closed_form(extremum.inside, extremum.body(extremum.here), search)
    for place in (place for place in found if place.stationary):
        for atom in convert(place.arguments["place"], context).all_atoms:
            if atom.function == "log" and context.sign(atom.arguments[0]) & ZERO:
                raise NotEvident(Constraint(atom.arguments[0], POSITIVE))
    usable = [place for place in found if _always(place, context)]
    for place in usable:
        ahead = all(
            not seen(context, (place.value - other.value) * extremum.way) & NEGATIVE for other in usable
        )
        if ahead and looks_true(inside, extremum.beyond(to_tree(place.value), body)):
            return place
    gaps = [gap for place in found for gap in (*place.needs, *turning_points(place.value, context))]
    for gap in sorted(gaps, key=lambda gap: len(gap.text)) + [
        first.value - second.value for first in found for second in found
    ]:
        if seen(context, gap) == NONZERO:
            raise NotEvident(Constraint(gap, NONNEGATIVE))
    raise Rejected("the best point was not found")


@tactic(10, "stationary points", shows="value")
def extremum_value(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    if is_call(term, *KINDS):
        place = best_place(goal, term, search)
        yield Known(Relation(term, "=", to_tree(place.value)), _method(place, search))


@tactic(15, "stationary points")
def one_side(goal: Statement, search: Search) -> Proof | None:
    """A bound on the far side is one at every point, and on the near side, one at a single point."""
    relation = goal.conclusion
    if not isinstance(relation, Relation) or relation.comparison not in ("<=", ">="):
        return None
    if not is_call(relation.left, *KINDS):
        return search.by(goal, structure.mirror) if is_call(relation.right, *KINDS) else None
    extremum = Extremum(claiming(goal, TRUE), relation.left)
    if relation != extremum.beyond(relation.left, relation.right):
        return search.by(goal, extrema.extremum_bounded, closed=_is_closed(extremum))
    context = known(extremum.statement)
    for place in _places(goal, relation.left, search)[1]:
        reached = extremum.beyond(relation.left, to_tree(place.value))
        usable = _always(place, context) and looks_enough(goal, reached)
        if usable and (proof := search.attempt(_method(place, search), goal)):
            return proof
    return None


@tactic(15)
def extremum_has_value(goal: Statement, search: Search) -> Proof | None:
    term = wants_value(goal)
    return patiently(search, extrema.extremum_exists)(goal) if term and is_call(term, *KINDS) else None


@tactic(25, "cases")
def extremum_by_cases(goal: Statement, search: Search) -> Proof | None:
    for term in open_terms(goal):
        if is_call(term, *KINDS):
            try:
                best_place(goal, term, search)
            except NotEvident as error:
                return by_cases(goal, search, error.needed, search.prove)
    return None


@tactic(20, "stationary points", shows="bound")
def extremum_bounds(goal: Statement, term: Expr, search: Search) -> Iterator[Known]:
    """The value at one point on the near side. On the far side, a number a little beyond the best one found."""
    if not is_call(term, *KINDS):
        return
    extremum, found = _places(goal, term, search)
    context, near = known(extremum.statement), ">=" if extremum.way > 0 else "<="
    usable, wanted = [place for place in found if _always(place, context)], directions(goal, term)
    for place in usable if near in wanted else ():
        if looks_enough(goal, reached := extremum.beyond(term, to_tree(place.value))):
            yield Known(reached, _method(place, search))
    if MIRROR[near] in wanted and usable and not variable_names(term):
        with ctx.workprec(128):
            best = max(midpoint(enclose(to_tree(place.value), {})) * extremum.way for place in usable)
        for room in ((abs(best) + fmpq(1, 1000)) / 2**bits for bits in (6, 20)):
            bound = to_tree(number(simplest_between(best + room / 2, best + room) * extremum.way))
            method = search.using(extrema.extremum_bounded, closed=_is_closed(extremum))
            yield Known(Relation(term, MIRROR[near], bound), method)  # type: ignore[arg-type]
