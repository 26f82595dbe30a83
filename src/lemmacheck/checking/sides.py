"""Both sides of a false relation along a line through its counterexample. This is for a plot, and no verdict."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import ctx

from lemmacheck.checking.child import Allow
from lemmacheck.checking.results import Result
from lemmacheck.checking.workers import Stopped, Workers
from lemmacheck.kernel import points
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.encoding import decode
from lemmacheck.kernel.forms import is_scalar
from lemmacheck.kernel.tree import Expr, Number, Relation, Statement, substitute, variable_names
from lemmacheck.language import Claim

SECONDS = 20
STEPS = 30  # to either side of the counterexample
BITS = 512
MOST_GROWTH = 4


@dataclass(frozen=True)
class Sides:
    """Values as one variable moves, with the others fixed. They are NaN where the conditions fail."""

    variable: str
    whole: bool
    places: list[float]
    left: list[float]
    right: list[float]
    difference: list[float]
    witness: int  # the counterexample's index


def sides_through(result: Result, workers: Workers) -> Sides | None:
    """Return None unless a scalar relation is refuted, and some variable has room to move."""
    claim, link = result.claim, result.decisive_link
    if result.verdict != "refuted" or not (isinstance(claim, Claim) and link and link.certificate):
        return None
    relation = claim.statement.links[result.links.index(link)]
    if not isinstance(relation, Relation) or not is_scalar(claim.statement):
        return None
    witness = {name: decode(value) for name, value in link.certificate["witness"].items()}
    try:
        return next(iter(list(workers.run(_trace, claim.statement, relation, witness))), None)
    except Stopped:
        return None


def _trace(statement: Statement, relation: Relation, witness: dict[str, Expr]) -> Iterator[Allow | Sides]:
    yield Allow(SECONDS)
    lines = []
    for name in sorted(variable_names(relation.left - relation.right), key=statement.integers.__contains__):
        if line := _line(statement, relation, witness, name):
            lines.append(line)
            # A line on which the sides cross shows where the claim begins to fail.
            if any(gap > 0 for gap in line.difference) and any(gap < 0 for gap in line.difference):
                yield line
                return
    yield from lines[:1]


def _line(statement: Statement, relation: Relation, witness: dict[str, Expr], name: str) -> Sides | None:
    centre, whole = _float(witness[name], {}), name in statement.integers
    if not math.isfinite(centre):
        return None

    def moved(offset: Fraction) -> dict[str, Expr] | None:
        point = witness | {name: witness[name] + Number(offset)}
        return point if points.meets_conditions(statement, point) else None

    step = Fraction(abs(centre) or 1) / STEPS
    step = Fraction(math.ceil(step)) if whole else step
    for _ in range(0 if whole else 12):
        if moved(4 * step) or moved(-4 * step):
            break
        step /= 4
    offsets = [index * step for index in range(-STEPS, STEPS + 1)]
    line = [moved(offset) for offset in offsets]
    left, right, difference = (
        [_float(side, point) if point else math.nan for point in line]
        for side in (relation.left, relation.right, relation.left - relation.right)
    )
    if sum(map(math.isfinite, difference)) < 2 or not math.isfinite(difference[STEPS]):
        return None
    # The line ends before a side grows so large that it would flatten the rest.
    sizes = [max(abs(one), abs(other)) for one, other in zip(left, right, strict=True)]
    largest = MOST_GROWTH * max(filter(math.isfinite, sizes[STEPS - 2 : STEPS + 3]), default=math.inf)
    steep = [index for index, size in enumerate(sizes) if size > largest > 0]
    start = max((index + 1 for index in steep if index < STEPS), default=0)
    kept = slice(start, min((index for index in steep if index > STEPS), default=None))
    places = [centre + float(offset) for offset in offsets]
    return Sides(name, whole, places[kept], left[kept], right[kept], difference[kept], STEPS - start)


def _float(expr: Expr, point: Mapping[str, Expr]) -> float:
    with ctx.workprec(BITS):
        ball = enclose(substitute(expr, point), {})
    if ball.contains(0):
        return 0.0 if ball.rad() < 1e-100 else math.nan
    return float(ball) if ball.rel_accuracy_bits() > 20 and abs(ball) < 1e300 else math.nan
