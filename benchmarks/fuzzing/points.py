"""Rational points for the oracle, found without the product's sampler: ends, landmarks and extreme scales."""

import contextlib
import math
from fractions import Fraction

from lemmacheck.kernel.tree import Number, Relation, Variable, conjuncts, variable_names, walk
from property_tests.oracle import Unclear, Undefined

LANDMARKS = [Fraction(halves, 2) for halves in (0, 0, 2, 2, -2, 1, -1, 4, -4, 3, 6)]


def draw_points(statement, oracle, rng, count):
    """Yield up to `count` different points. Most meet the conditions, and the oracle decides which do."""
    nodes = [node for formula in (*statement.conditions, statement.conclusion) for node in walk(formula)]
    landmarks = LANDMARKS + [
        sign * node.value for node in nodes if isinstance(node, Number) for sign in (1, -1)
    ]
    seen = set()
    for _ in range(count):
        point = {}
        for name in statement.variables:
            low, high = range_of(statement, name, point, oracle)
            value = _between(low, high, landmarks + list(point.values()) * 4, rng)
            if name in statement.integers:
                value = math.floor(value) if low is None or math.floor(value) >= low else math.ceil(value)
            point[name] = Fraction(value)
        if (key := tuple(point.values())) not in seen:
            seen.add(key)
            yield point


def range_of(statement, name, point, oracle):
    """The bounds that the conditions put directly on a variable, given the earlier ones. None is no bound."""
    lows, highs = [], []
    for part in (part for condition in statement.conditions for part in conjuncts(condition)):
        if not isinstance(part, Relation) or part.comparison == "!=":
            continue
        for this, other, above in ((part.left, part.right, ">"), (part.right, part.left, "<")):
            if this == Variable(name) and set(variable_names(other)) <= set(point):
                with contextlib.suppress(Undefined, Unclear, OverflowError):
                    value = oracle.value(other, point)
                    value = value if isinstance(value, Fraction) else Fraction(float(value))
                    is_low = above in part.comparison
                    for side in (lows, highs) if part.comparison == "=" else (lows if is_low else highs,):
                        side.append(value)
    return max(lows, default=None), min(highs, default=None)


def _between(low, high, landmarks, rng):
    ends = [end for end in (low, high) if end is not None]
    for _ in range(6):
        roll, small = rng.random(), Fraction(1, 10 ** rng.choice([1, 2, 3, 5, 9, 20]))
        if roll < 0.2 and ends:
            value = rng.choice(ends)
        elif roll < 0.4:
            value = rng.choice(landmarks)
        elif roll < 0.6:
            value = rng.choice(ends * 6 + landmarks) + rng.choice([-1, 1]) * small
        elif len(ends) == 2:
            value = low + (high - low) * Fraction(rng.randrange(1000), 1000)
        else:
            size = Fraction(rng.randrange(1000), 100) * rng.choice([1, 1, 1, 10, 1 / small])
            value = sum(ends) + rng.choice([-1, 1]) * size
        if (low is None or value >= low) and (high is None or value <= high):
            return value
    return ends[0] if ends else Fraction(0)
