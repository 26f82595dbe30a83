"""The points at which the refuter starts: plain ones, their close neighbours, and random ones at all scales."""

import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from lemmacheck.kernel.balls import rational
from lemmacheck.kernel.tree import Variable
from lemmacheck.search.sampling import Choice, Region

Choices = dict[str, Choice]

NEAR, FAR = (0.7, 1.5, 1.5, 3.0), (1.0, 3.0, 8.0, 25.0, 100.0, 1000.0)
PLAIN: tuple[Choice, ...] = (fmpq(1), -math.inf, fmpq(0), math.inf, 0.0, fmpq(2), fmpq(1, 2), fmpq(-1))
RANDOM_POINTS = 24


def plain(region: Region, rng: random.Random) -> Iterator[Choices]:
    """Ends, middles and small numbers, and points where variables are equal."""
    names = region.names
    yield from (dict.fromkeys(names, choice) for choice in PLAIN[:5])
    if len(names) <= 2:
        for row in itertools.product(PLAIN, repeat=len(names)):
            yield dict(zip(names, row, strict=True))
    for _ in range(RANDOM_POINTS if len(names) > 1 else 0):
        yield _one_plain(region, rng)


def likeliest(region: Region, rng: random.Random) -> Iterator[Choices]:
    yield from plain(region, rng)
    for _ in range(RANDOM_POINTS if region.names else 0):
        yield region.random_choices(rng, NEAR)


def varied(region: Region, rng: random.Random, count: int) -> Iterator[Choices]:
    for _ in range(count // 3):
        yield region.random_choices(rng, NEAR)
        yield region.random_choices(rng, FAR)
        yield _near_plain(region, rng)


def _one_plain(region: Region, rng: random.Random) -> Choices:
    choices: Choices = {}
    for name in region.names:
        choices[name] = rng.choice([*PLAIN, 0.0, -math.inf, *map(Variable, choices)])
    return choices


def _near_plain(region: Region, rng: random.Random) -> Choices:
    """An inequality that is a little too sharp fails just beside one of its ties."""
    size, choices = 10 ** -rng.uniform(0.5, 5), _one_plain(region, rng)
    for name, choice in choices.items():
        nudge = rng.gauss(0, size)
        if isinstance(choice, float):
            choices[name] = choice + nudge
        elif name not in region.context.integers:
            exact = Fraction(nudge)
            choices[name] = choice + rational(exact) if isinstance(choice, fmpq) else choice + exact
    return choices
