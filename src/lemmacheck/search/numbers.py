"""Simple exact numbers near a measured one."""

from collections.abc import Iterator

from flint import arb, fmpq, fmpz_mat

from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.numeric import Balls
from lemmacheck.kernel.terms import ONE, PI, Term, number
from lemmacheck.search.sampling import midpoint, nearest_integer

RELATION_BITS = 80
LARGEST_COEFFICIENT = 2000


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest_between(-high, -low)
    wholes = []
    while low.ceil() > high:
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    result = fmpq(low.ceil())
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def _relation(values: list[arb]) -> list[int] | None:
    """Small integers that combine the values to nearly 0."""
    rows = [
        [int(i == j) for j in range(len(values))] + [int(nearest_integer(midpoint(value * 2**RELATION_BITS)))]
        for i, value in enumerate(values)
    ]
    best = [int(entry) for entry in fmpz_mat(rows).lll().tolist()[0]]
    return best[:-1] if max(map(abs, best)) <= LARGEST_COEFFICIENT else None


def recognise(value: arb) -> Iterator[Term]:
    """Closed forms that agree with a value that is known to about 90 bits."""
    anywhere = context_of((), frozenset())
    for unit in (
        ONE,
        PI,
        anywhere.apply("e", ()),
        anywhere.apply("exp", (-ONE,)),
        anywhere.apply("log", (number(2),)),
    ):
        if (found := _relation([value, Balls({}).of(unit)])) and found[0]:
            yield unit * fmpq(-found[1], found[0])
    if (found := _relation([value * value, value, arb(1)])) and found[0]:
        a, b, c = found
        if b * b > 4 * a * c:
            spread = anywhere.apply("sqrt", (number(b * b - 4 * a * c),))
            yield (spread * (1 if value * (2 * a) + b > 0 else -1) - b) * fmpq(1, 2 * a)
