"""How large the ratio of two sides gets: over a statement's conditions, or along a path."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import ctx

from lemmacheck.kernel import logic
from lemmacheck.kernel.analysis.intervals import known
from lemmacheck.kernel.balls import Value, enclose
from lemmacheck.kernel.beyond.statements import fresh, scalar_part
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.terms import variable
from lemmacheck.kernel.tree import Expr, Statement, Variable, call, expression, substitute, variable_names
from lemmacheck.search.analysis.looks import tidy
from lemmacheck.search.analysis.paths import paths
from lemmacheck.search.sampling import MODEST, Region, as_fraction, slow_variables

BITS = 320
SAMPLES, MOST_CORNERS = 120, 81
NEAR, FAR = (0.7, 1.5, 3.0), (3.0, 8.0, 20.0)
# A ratio that is this much larger far out than at ordinary points is taken to be unbounded.
RUNAWAY = 50
Point = Mapping[str, Value]


def _samples(statement: Statement, ratio: Expr, scales: tuple[float, ...]) -> Iterator[Point]:
    rng = random.Random(0)
    for context in logic.cases(scalar_part(statement).conditions, statement.integers):
        if not context.contradictory:
            region = Region(context, variable_names(ratio), dict.fromkeys(slow_variables(ratio), MODEST))
            corners = itertools.product((-math.inf, math.inf, 0.0), repeat=len(region.names))
            choices = [
                dict(zip(region.names, row, strict=True)) for row in itertools.islice(corners, MOST_CORNERS)
            ]
            choices += [region.random_choices(rng, scales) for _ in range(SAMPLES)]  # type: ignore[misc]
            places = (region.place(_kept_near(region, choice, 2 * scales[-1])) for choice in choices)
            yield from (place.values for place in places if place)


def _kept_near(region: Region, choice: dict[str, Any], reach: float) -> dict[str, Any]:
    """An end that is open or infinite is approached only so far."""
    for name, lower, upper, _ in region.sections:
        bounds = upper if choice[name] > 0 else lower
        if math.isinf(choice[name]) and (not bounds or any(strict for _, strict in bounds)):
            choice[name] = math.copysign(reach, choice[name])
    return choice


def _values(tree: Expr, points: list[Point]) -> list[float]:
    balls = (enclose(tree, point) for point in points)
    return [float(ball.mid()) for ball in balls if ball.is_finite() and ball.rel_accuracy_bits() > 8] or [1.0]


def _sizes(statement: Statement, allowed: set[str]) -> Iterator[Expr]:
    """Terms that grow as a variable nears an end that it never reaches."""
    context = known(statement)
    for name in sorted(allowed):
        here, (low, high) = Variable(name), context.span(variable(name))
        for end, way in ((low, 1), (high, -1)):
            if end.open and not end.infinite:
                yield tidy(way / (here - as_fraction(end.value)), context)
        if low.infinite or high.infinite:
            yield tidy(call("abs", here), context)


def _shapes(statement: Statement, ratio: Expr, allowed: set[str]) -> Iterator[Expr]:
    """Ways in which the constant may depend on its variables: the ratio at a corner, and a scale of growth."""
    yield expression(1)
    if not allowed:
        return
    context, sizes = known(statement), list(_sizes(statement, allowed))
    yield from (size for size in sizes if context.holds(size > 0))
    for values in itertools.islice(paths(statement, fresh(statement, "m"), (), kept=allowed), 3):
        with suppress(Rejected):
            corner = tidy(substitute(ratio, values), context)
            yield from [corner] * context.holds(corner > 0) + [1 + call("abs", corner)]
    size = tidy(call("add", 1, *sizes), context)
    product = tidy(call("mul", 1, *(1 + part for part in sizes)), context)
    yield from (size, product, product**2, call("pow", 2, size), call("pow", 4, size), size**size)
    yield (4 * product) ** (2 * product)


def _round_up(value: float) -> Fraction:
    """The least of 1, 2, ..., 10, 20, ... that is not below a value."""
    unit = 10 ** math.floor(math.log10(max(value, 1)))
    return Fraction(math.ceil(max(value, 1) / unit - 1e-9) * unit)


def likely_constants(statement: Statement, smaller: Expr, larger: Expr, allowed: set[str]) -> list[Expr]:
    """For each shape under which the ratio seems bounded: the least round multiple, and more generous ones."""
    options = []
    with ctx.workprec(BITS):
        near, far = (list(_samples(statement, smaller / larger, scales)) for scales in (NEAR, FAR))
        if max(_values(larger, near + far)) < 0:
            # Between negative sides, it is a small constant that helps.
            most = max(_values(larger / smaller, near + far))
            return [expression(1 / _round_up(most * more)) for more in (1, 2, 10) if most < 1e12]
        for shape in dict.fromkeys(_shapes(statement, smaller / larger, allowed)):
            usual, extreme = (max(0, *_values(smaller / (larger * shape), points)) for points in (near, far))
            if extreme <= (2 if allowed else RUNAWAY) * usual < 1e12:
                scales = dict.fromkeys(_round_up(max(usual, extreme, 1) * more) for more in (1, 2, 10))
                plain = shape == expression(1)
                options.append([expression(k) if plain else shape if k == 1 else k * shape for k in scales])
    return [option for row in zip(*options[:3], strict=False) for option in row]


def runs_away(smaller: Expr, larger: Expr, points: list[Point]) -> bool:
    """Whether f <= C*g seems to fail for every C, from three points that are ever farther along a path."""
    with ctx.workprec(BITS):
        pairs = [(enclose(smaller, point), enclose(larger, point)) for point in points]
        f, g = pairs[-1]
        if (f > 0 and not g > 0) or (g < 0 and not f < 0):
            return bool(f.is_finite() and g.is_finite())
        first, second, third = (f / g if f > 0 else g / f for f, g in pairs)
        # Even log(log(m)) gains as much in the second step as in the first.
        return bool(third > second * 1.001 and (third - second) * 1.5 > second - first and third > 0)
