"""`suggest`: an extra condition under which a false claim is proved."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import replace

from lemmacheck.checking import tasks
from lemmacheck.checking.child import Allow
from lemmacheck.checking.claims import as_claim, valid_seconds
from lemmacheck.checking.workers import DEFAULT_MEGABYTES, Stopped, Workers
from lemmacheck.kernel.forms import is_scalar
from lemmacheck.kernel.tree import Statement
from lemmacheck.language import Claim, show

DEFAULT_SECONDS = 2.0


def suggest(
    claim: str | Claim, *, seconds: float = DEFAULT_SECONDS, megabytes: int = DEFAULT_MEGABYTES
) -> str | None:
    """Return one simple condition under which a failing claim is proved, or None if none is found in time.

    >>> suggest("x^2 <= x for x >= 0")
    'x <= 1'
    """
    statement, seconds = as_claim(claim).statement, valid_seconds(seconds)
    if not is_scalar(statement):
        return None
    found: list[str] = []
    with Workers(megabytes) as workers, contextlib.suppress(Stopped):
        found += workers.run(_proved_condition, statement, seconds)
    return next(iter(found), None)


def _proved_condition(statement: Statement, seconds: float) -> Iterator[Allow | str]:
    from lemmacheck.sharpening.conditions import guess_conditions

    until, indices = time.monotonic() + seconds, range(len(statement.links))
    yield Allow(seconds + tasks.GRACE_SECONDS)
    for condition in guess_conditions(statement, until):
        narrowed = replace(statement, conditions=(*statement.conditions, condition))
        reports = tasks.search_links(narrowed, indices, 0.6 * max(until - time.monotonic(), 0.1), False)
        verdicts = {
            report.index: report.link.verdict for report in reports if isinstance(report, tasks.Progress)
        }
        if all(verdicts.get(index) == "proved" for index in indices):
            yield show(condition)
            return
