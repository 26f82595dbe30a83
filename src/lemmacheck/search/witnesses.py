"""Shrinking a witness to values that a reader can check by hand."""

import math
from collections.abc import Callable, Iterator

from flint import arb, ctx, fmpq

from lemmacheck.kernel import points
from lemmacheck.kernel.balls import Value
from lemmacheck.kernel.tree import Expr, Number, Statement, call
from lemmacheck.search.numbers import simplest_between
from lemmacheck.search.sampling import Choice, Place, Region, midpoint, nearest_integer, precision_for

PLAIN_VALUES = tuple(
    fmpq(*pair)
    for pair in ((1, 1), (0, 1), (2, 1), (1, 2), (-1, 1), (3, 1), (1, 4), (-2, 1), (1, 10), (10, 1))
)
LONG_BITS = 40
EXTREME = fmpq(10) ** 9


def _size(value: Value) -> float:
    """Roughly, how long the value takes to write."""
    if not isinstance(value, fmpq):
        return 200.0
    if value in PLAIN_VALUES:
        return PLAIN_VALUES.index(value) / 10
    written = math.log2(int(abs(value.p))) + math.log2(int(value.q))
    return (
        min(written, 15 + math.log2(written))
        if written > 15 and _power_of_ten(abs(value)) is not None
        else written
    )


def _power_of_ten(value: fmpq) -> int | None:
    if value <= 0 or 1 not in (value.p, value.q):
        return None
    exponent = round(math.log10(int(value.p)) - math.log10(int(value.q)))
    return exponent if fmpq(10) ** exponent == value else None


def _simpler(value: Value) -> Iterator[fmpq]:
    yield from PLAIN_VALUES
    centre = value if isinstance(value, fmpq) else midpoint(value)
    for origin in dict.fromkeys([fmpq(0), nearest_integer(centre)]):
        if offset := centre - origin:
            exponent = round(float(abs(arb(offset)).log() / arb(10).log()))
            rough = sorted({round(exponent * 0.8**step) for step in range(0, 36, 2)}, key=abs)
            rough += [exponent + (1 if exponent > 0 else -1), 2 * exponent]
            yield from (origin + fmpq(10) ** power * (1 if offset > 0 else -1) for power in rough)
            for bits in (1, 2, 3, 5, 7, 10, 14, 18, 24, 32):
                slack = abs(offset) / 2**bits
                yield simplest_between(centre - slack, centre + slack)
                yield simplest_between(centre, centre + slack)
                yield simplest_between(centre - slack, centre)


def _rescalings(place: Place) -> Iterator[dict[str, Choice]]:
    """Divide the huge or tiny values by one of them, since often only their ratios matter."""
    exact = {name: value for name, value in place.values.items() if isinstance(value, fmpq)}
    extreme = [name for name, value in exact.items() if value and not 1 / EXTREME < abs(value) < EXTREME]
    for unit in extreme:
        scaled = {name: exact[name] / abs(exact[unit]) for name in extreme}
        yield {**place.trees, **exact, **scaled}
        yield {**place.trees, **exact, **{name: nearest_integer(value) for name, value in scaled.items()}}


def simplest(
    statement: Statement, region: Region, choices: dict[str, Choice], accept: Callable[[Place], bool]
) -> dict[str, Expr] | None:
    """Simplify one variable at a time. The later ones either keep their values or follow their bounds."""
    with ctx.workprec(4 * precision_for(choices.values())):
        best = region.place(choices)
        if best is None:
            return None
        choices, best = _first(statement, region, list(_rescalings(best)), accept) or (choices, best)
        for _ in range(2):
            for index, name in enumerate(region.names):
                held = {
                    later: value
                    for later in region.names[index:]
                    if isinstance(value := best.values[later], fmpq)
                }
                options = (option for option in dict.fromkeys(_simpler(best.values[name])))
                limit = _size(best.values[name])
                for option in sorted((option for option in options if _size(option) < limit), key=_size):
                    trials: list[dict[str, Choice]] = [
                        {**choices, **held, name: option},
                        {**choices, name: option},
                    ]
                    found = _first(statement, region, trials[: 1 if trials[0] == trials[1] else 2], accept)
                    if found:
                        choices, best = found
                        break
    return {name: _compact(value) for name, value in best.exact().items()}


def _first(
    statement: Statement, region: Region, trials: list[dict[str, Choice]], accept: Callable[[Place], bool]
) -> tuple[dict[str, Choice], Place] | None:
    for trial in trials:
        place = region.place(trial)
        if place and accept(place) and points.meets_conditions(statement, place.exact()):
            return trial, place
    return None


def _compact(value: Expr) -> Expr:
    """Write a long power of ten as a power."""
    if isinstance(value, Number):
        exact = fmpq(value.value.numerator, value.value.denominator)
        if exact.height_bits() > LONG_BITS and (exponent := _power_of_ten(exact)) is not None:
            return call("pow", 10, exponent)
    return value
