"""An experiment on a probability that has no exact form. Its outcome is evidence, and never a verdict."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from flint import ctx

from lemmacheck.kernel import forms, logic
from lemmacheck.kernel.beyond.statements import is_asymptotic
from lemmacheck.kernel.tree import Expr, Probability, Relation, Statement, all_of
from lemmacheck.search.beyond import estimates
from lemmacheck.search.beyond.algebra import Algebra
from lemmacheck.search.beyond.engine import FAILURES
from lemmacheck.search.beyond.general import isolated, terms_of, wanted_side
from lemmacheck.search.sampling import Place

if TYPE_CHECKING:
    from lemmacheck.montecarlo import Comparison

ERROR_PROBABILITY = 0.001
PILOT_TRIALS, BATCH, MOST_TRIALS = 2_000, 20_000, 400_000
MOST_POINTS = 120


class Design(NamedTuple):
    """The claim, read as a bound on one probability. `side` is "<", ">" or "=" ."""

    statement: Statement
    term: Probability
    side: str
    bound: Expr


def design(statement: Statement) -> Design | None:
    claim, terms = statement.conclusion, terms_of(statement.conclusion)
    conditions = (part for part in statement.conditions if part not in forms.laws(statement).values())
    if len(terms) != 1 or not isinstance(term := terms[0], Probability) or not isinstance(claim, Relation):
        return None
    fixed = [name for name in forms.sequence_names(claim) if f"{name}[]" not in forms.laws(statement)]
    if fixed or is_asymptotic(statement) or not forms.is_scalar(all_of(*conditions)):
        return None
    try:
        algebra = Algebra(statement)
        powers = algebra.term(claim.left - claim.right).coefficients(algebra.term(term).atoms[0])
        linear = powers.keys() <= {0, 1} and not any(
            algebra.name(term) in part.variables for part in powers.values()
        )
        side, bounds = wanted_side(statement, term), isolated(statement, term)
    except FAILURES:
        return None
    side = "=" if claim.comparison == "=" else side
    return Design(statement, term, side, bounds[0]) if linear and side and len(bounds) == 1 else None


def _places(plan: Design) -> Iterator[tuple[Place, float]]:
    """Points that meet the conditions, at which the bound is one that a probability could break."""
    rng = random.Random(0)
    regions = estimates.regions(plan.statement)
    for count in range(8 * MOST_POINTS if regions and regions[0].names else len(regions)):
        region = regions[count % len(regions)]
        with ctx.workprec(estimates.BITS):
            place = region.place({name: rng.gauss(0, 1.5) for name in region.names})
            bound = float(estimates.estimate(plan.bound, place.values)) if place else math.nan
        if place and (
            bound < 1 if plan.side == "<" else bound > 0 if plan.side == ">" else math.isfinite(bound)
        ):
            yield place, bound


def simulate(plan: Design, until: float) -> tuple[Comparison, dict[str, Expr]] | None:
    """Pilot runs choose the tightest point. The test there uses new trials, so the choice does not bias it."""
    import numpy as np

    from lemmacheck.montecarlo import Comparison, proportion
    from lemmacheck.search.draws import count_outcomes

    rng, event, start = np.random.default_rng(0), logic.positive_form(plan.term.event), time.monotonic()
    best, pace = None, 0.0
    for count, (place, bound) in enumerate(_places(plan)):
        before = time.monotonic()
        if count >= MOST_POINTS or (best and before > (start + until) / 2):
            break
        if counts := count_outcomes(plan.statement, event, place.values, rng, PILOT_TRIALS):
            share = sum(counts) / (2 * PILOT_TRIALS)
            gap = {"<": share - bound, ">": bound - share}.get(plan.side, abs(share - bound))
            # An event that was never seen, or always, says little about a bound beside it.
            score = (gap > 0 or 0 < share < 1, gap / (min(share, 1 - share) + abs(gap) + 20 / PILOT_TRIALS))
            if best is None or score > best[0]:
                best, pace = (score, place, bound), (time.monotonic() - before) / PILOT_TRIALS
    if best is None:
        return None
    _, place, bound = best
    # The number of trials is fixed before any is seen.
    batches = max(1, min(MOST_TRIALS // BATCH, int((until - time.monotonic()) / (pace * BATCH + 1e-9))))
    results = [count_outcomes(plan.statement, event, place.values, rng, BATCH) for _ in range(batches)]
    if None in results:
        return None
    surely, possibly = (proportion(sum(column), batches * BATCH) for column in zip(*results, strict=True))
    comparison = Comparison(
        label="claim",
        at={},
        role="bound",
        inside_hypotheses=True,
        relation={"<": "at_most", ">": "at_least", "=": "equals"}[plan.side],  # type: ignore[arg-type]
        bound=bound,
        tolerance=0.05 * abs(bound),
        estimate=(surely.value + possibly.value) / 2,
        low=surely.interval(ERROR_PROBABILITY)[0],
        high=possibly.interval(ERROR_PROBABILITY)[1],
        level=1 - ERROR_PROBABILITY,
        method=f"{batches * BATCH:,} trials, {surely.method}",
    )
    return comparison, place.exact()
