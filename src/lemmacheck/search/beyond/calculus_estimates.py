"""Rough values of integrals, extrema, limits and derivatives. A ball's radius is a guess at the error."""

from collections.abc import Callable

from flint import arb, ctx

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import range_of
from lemmacheck.kernel.functions.record import NAN
from lemmacheck.kernel.tree import Call, Expr, variable_names
from lemmacheck.search.beyond.estimates import Values, estimator

Estimate = Callable[[Expr, Values], arb]
# Nodes on each side of the middle, and their spacing, in the double-exponential coordinate.
NODES, SPACING = 32, 1 / 8
FINE_BITS = 640


def _coordinates(term: Expr, estimate: Estimate, values: Values) -> Callable[[float], tuple[arb, arb]]:
    """Map the whole line onto a binder's range. The map gives the body's value, and its own derivative."""
    _, body, *ends = range_of(term, "integral", "sup", "inf")
    low, high = (None if forms.infinite(end) else estimate(end, values).mid() for end in ends)

    def at(coordinate: float) -> tuple[arb, arb]:
        inner, speed = (2 * part for part in arb(coordinate).sinh_cosh())
        size = inner.exp()
        if low is not None and high is not None:
            place, slope = (low + high * size) / (1 + size), (high - low) * size / (1 + size) ** 2
        elif low is None and high is None:
            place, slope = size - 1 / size, (size + 1 / size) * forms.infinite(ends[1])
        else:
            way = forms.infinite(ends[0]) + forms.infinite(ends[1])
            start = next(end for end in (low, high) if end is not None)
            place, slope = start + size * way, size * (-way if low is None else way)
        return estimate(body.body, {**values, body.variable: place}), slope * speed

    return at


@estimator("integral")
def _integral(term: Expr, estimate: Estimate, values: Values) -> arb:
    found = range_of(term, "integral")
    if estimate(found.high - found.low, values).is_zero():
        return arb(0)
    at = _coordinates(term, estimate, values)
    parts = [value * slope * SPACING for value, slope in (at(k * SPACING) for k in range(-NODES, NODES + 1))]
    fine, coarse = sum(parts, arb(0)), 2 * sum(parts[::2], arb(0))
    size = sum(map(abs, parts), arb(0))
    # A peak that falls between the nodes shows as one node that holds most of the mass.
    unresolved = any(abs(part) > size * 0.45 for part in parts)
    error = 4 * abs(fine - coarse) + 30 * (abs(parts[0]) + abs(parts[-1])) + size * 1e-9
    return NAN if unresolved else fine + arb(0, error.upper())


@estimator("sup", "inf")
def _extremum(term: Expr, estimate: Estimate, values: Values) -> arb:
    at, way = (
        _coordinates(term, estimate, values),
        1 if isinstance(term, Call) and term.function == "sup" else -1,
    )
    scores = {k * SPACING: at(k * SPACING)[0] * way for k in range(-NODES, NODES + 1)}
    if not all(score.is_finite() for score in scores.values()):
        return NAN
    best, step = max(scores, key=lambda place: scores[place].lower()), SPACING
    for _ in range(12 if abs(best) < NODES * SPACING else 0):
        step /= 2
        scores |= {place: at(place)[0] * way for place in (best - step, best + step)}
        best = max((best, best - step, best + step), key=lambda place: scores[place].lower())
    if abs(best) == NODES * SPACING and not abs(scores[best] - scores[best * (1 - 1 / NODES)]) < 1e-6 * (
        1 + abs(scores[best])
    ):
        return NAN
    beside = (abs(scores[best] - scores[place]) for place in (best - step, best + step) if place in scores)
    return (scores[best] + arb(0, (4 * sum(beside, arb(0))).upper())) * way


@estimator("limit", "diff")
def _local(term: Expr, estimate: Estimate, values: Values) -> arb:
    assert isinstance(term, Call)
    body, bound, end = term.arguments
    exact = {name: arb(value).mid() for name, value in values.items() if name in variable_names(term)}

    def at(place: arb) -> arb:
        return estimate(body, {**exact, variable_names(bound)[0]: place})

    with ctx.workprec(FINE_BITS):
        steps = (arb(2) ** -20, arb(2) ** -40)
        if way := forms.infinite(end):
            rough, fine = (at(way / step) for step in steps)
        elif term.function == "limit":
            rough, fine = (at(estimate(end, exact) + step) for step in steps)
        else:
            point = estimate(end, exact)
            rough, fine = ((at(point + step) - at(point - step)) / (2 * step) for step in steps)
        return fine + arb(0, (4 * abs(fine - rough)).upper())
