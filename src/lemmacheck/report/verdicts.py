"""Verdicts that do not depend on the machine: a claim is searched once, and replayed ever after."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from lemmacheck.checking import Result, check_all, tasks
from lemmacheck.checking.cache import NAME_DIGITS, Cache
from lemmacheck.checking.records import Record
from lemmacheck.checking.settling import Settlement
from lemmacheck.checking.workers import Workers, default_jobs
from lemmacheck.language import Claim

# Which claims are searched: none, those without a usable record, or also those recorded as undecided.
Search = Literal["none", "new", "undecided"]


def stored_verdicts(
    claims: Sequence[Claim], folder: Path, *, search: Search, seconds: float, jobs: int | None, explain: bool
) -> Iterator[Result]:
    """Yield each claim's result. Unless `search` is "none", `folder` ends with just these claims' records."""
    cache = Cache(folder)
    if search != "none":
        records = set(folder.glob("[0-9a-f]" * NAME_DIGITS + ".json"))
        for path in records - {cache.path(claim.statement) for claim in claims}:
            path.unlink(missing_ok=True)
    with Workers() as workers:
        replayed = list(
            workers.map(lambda claim: _replay(claim, cache, workers, explain), claims, jobs or default_jobs())
        )

    def is_open(result: Result) -> bool:
        return search != "none" and (not result.cached or (search == "undecided" and _has_open_link(result)))

    pending = [claim for claim, result in zip(claims, replayed, strict=True) if is_open(result)]
    searched = check_all(pending, seconds=seconds, jobs=jobs, cache=folder, explain=explain)
    for claim, result in zip(claims, replayed, strict=True):
        if is_open(result):
            result = next(searched)
            if cache.load(claim.statement) is None:
                # The cache forgets a search that a busy machine cut short, and the report must not.
                links = tuple(tasks.Progress(index, link) for index, link in enumerate(result.links))
                cache.store(Record(statement=claim.statement, links=links, label=claim.label))
        yield result


def _replay(claim: Claim, cache: Cache, workers: Workers, explain: bool) -> Result:
    """The result is `cached` if there is a record, and the kernel accepts all its certificates."""
    found, record = Settlement(claim.statement), cache.load(claim.statement)
    if record:
        found.follow(workers, tasks.replay_links, record.links, tasks.REPLAY_SECONDS, explain)
    usable = record is not None and all(record.links[i].link.certificate is None for i in found.open_links)
    return Result(claim, found.verdict, found.links(claim.link_readings), cached=usable)


def _has_open_link(result: Result) -> bool:
    return result.verdict != "vacuous" and any(link.verdict == "undecided" for link in result.links)
