"""`check` and `check_all`."""

from __future__ import annotations

import numbers
import os
import sys
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

from lemmacheck.checking.cache import open_cache
from lemmacheck.checking.results import Result
from lemmacheck.checking.settling import settle
from lemmacheck.checking.workers import DEFAULT_MEGABYTES, Workers, default_jobs
from lemmacheck.errors import LemmacheckError, Location

if TYPE_CHECKING:
    from sympy.logic.boolalg import Boolean

    from lemmacheck.language import Claim, Skipped, Unreadable

CacheChoice = bool | str | os.PathLike[str] | None
DEFAULT_SECONDS = 5.0
MOST_SECONDS = 1_000_000


def check(
    claim: str | Claim | Boolean,
    *,
    given: Boolean | Iterable[Boolean] = (),
    seconds: float = DEFAULT_SECONDS,
    cache: CacheChoice = False,
    explain: bool = False,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Result:
    """Prove or refute one claim within `seconds`. Text that cannot be read raises `LemmacheckError`.

    A SymPy relation takes its conditions from its symbols' assumptions, and from the relations in `given`.

    >>> check("exp(x) >= 1 + x for x real").verdict
    'proved'
    >>> check("exp(x) > 1 + x for x real").witness
    {'x': '0'}
    """
    (result,) = check_all(
        [as_claim(claim, given)], seconds=seconds, jobs=1, cache=cache, explain=explain, megabytes=megabytes
    )
    return result


def check_all(
    claims: Iterable[str | Claim | Skipped | Unreadable],
    *,
    seconds: float = DEFAULT_SECONDS,
    jobs: int | None = None,
    cache: CacheChoice = False,
    explain: bool = False,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Generator[Result, None, None]:
    """Yield each claim's result, in order. A claim that cannot be read gets the verdict `error`.

    seconds, megabytes: the budget and the memory cap of one claim.
    jobs: how many claims are checked at once. The default is one for each core, up to 8.
    cache: a folder in which to keep certificates, or True for the user's cache folder.
    explain: whether to put each proof's steps into words, as `Link.steps`.
    """
    from lemmacheck.checking.displays import check_display
    from lemmacheck.language import Display, Skipped, Unreadable

    seconds = valid_seconds(seconds)
    if jobs is not None and (not isinstance(jobs, numbers.Integral) or jobs < 1):
        raise LemmacheckError(f"`jobs` must be a whole number, 1 or more, not {jobs!r}.")
    if isinstance(claims, str):
        raise LemmacheckError("`check_all` takes a list of claims. For one claim, call `check`.")
    entries = [entry if isinstance(entry, Unreadable | Skipped) else as_entry(entry) for entry in claims]
    store, workers = open_cache(cache), Workers(megabytes)

    def check_entry(entry: Claim | Skipped | Unreadable) -> Result:
        if isinstance(entry, Unreadable):
            return Result(entry, "error")
        if isinstance(entry, Display | Skipped):
            return check_display(entry, check_claim, seconds)
        return check_claim(entry, seconds)

    def check_claim(entry: Claim, seconds: float) -> Result:
        found = settle(
            entry.statement,
            workers,
            seconds=seconds,
            cache=store,
            label=entry.label,
            expected=entry.expected,
            explain=explain,
        )
        links, stopped = found.links(entry.link_readings), str(found.stopped or "") or None
        return Result(entry, found.verdict, links, found.seconds, found.cached, stopped)

    def results() -> Generator[Result, None, None]:
        with workers:
            yield from workers.map(check_entry, entries, min(jobs or default_jobs(), len(entries) or 1))

    return results()


def valid_seconds(seconds: float) -> float:
    if not isinstance(seconds, numbers.Real) or not 0 < float(seconds) <= MOST_SECONDS:
        raise LemmacheckError(f"`seconds` must be above 0 and at most {MOST_SECONDS:,}, not {seconds!r}.")
    return float(seconds)


def as_claim(claim: str | Claim | Boolean, given: Boolean | Iterable[Boolean] = ()) -> Claim:
    from lemmacheck.language import Claim, parse_claim

    if (sympy := sys.modules.get("sympy")) and isinstance(claim, sympy.Basic | bool):
        from lemmacheck.evaluate.from_sympy import claim_from_sympy

        return claim_from_sympy(claim, given)
    if given != ():
        raise LemmacheckError("`given` goes with a SymPy relation. In text, the conditions follow `for`.")
    if isinstance(claim, str):
        return parse_claim(claim)
    if not isinstance(claim, Claim):
        raise LemmacheckError(f"A claim is text such as `x^2 >= 0 for x real`, not a {type(claim).__name__}.")
    return claim


def as_entry(claim: str | Claim) -> Claim | Unreadable:
    """Like `as_claim`, but text that cannot be read becomes an `Unreadable`."""
    from lemmacheck.language import Unreadable

    try:
        return as_claim(claim)
    except LemmacheckError as error:
        if not isinstance(claim, str):
            raise
        return Unreadable("", error.location or Location("<claim>"), error)
