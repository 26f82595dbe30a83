"""Settling one statement: replay what is stored, search for the rest, and store what was found."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lemmacheck.checking import tasks
from lemmacheck.checking.cache import Cache, search_version
from lemmacheck.checking.records import Record
from lemmacheck.checking.results import Link, combined_verdict
from lemmacheck.checking.tasks import Finished, Progress, Started
from lemmacheck.checking.workers import Overdue, Stopped, Task, Workers
from lemmacheck.kernel.tree import Statement


@dataclass
class Settlement:
    """What is known of a statement's links. It outlives a worker that is killed."""

    statement: Statement
    seconds: float = 0.0
    cached: bool = False
    stopped: Stopped | None = None
    starved: bool = False
    progress: list[Progress] = field(init=False)

    def __post_init__(self) -> None:
        self.progress = [Progress(index, Link("")) for index in range(len(self.statement.links))]

    @property
    def verdict(self) -> str:
        return combined_verdict([progress.link for progress in self.progress])

    @property
    def open_links(self) -> list[int]:
        if self.verdict == "vacuous":
            return []
        return [progress.index for progress in self.progress if progress.link.verdict == "undecided"]

    def links(self, readings: Sequence[str]) -> tuple[Link, ...]:
        pairs = zip(self.progress, readings, strict=True)
        return tuple(replace(progress.link, statement=reading) for progress, reading in pairs)

    def follow(self, workers: Workers, task: Task, *arguments: Any) -> None:
        """Run a task on the statement, and take in what it reports."""
        start, self.stopped = None, None
        try:
            for message in workers.run(task, self.statement, *arguments):
                match message:
                    case Started():
                        start = time.monotonic()
                    case Finished(starved):
                        self.starved = starved
                    case Progress(index, link):
                        if link.verdict != "undecided" or self.progress[index].link.verdict == "undecided":
                            self.progress[index] = message
        except Stopped as error:
            self.stopped = error
        if start is not None:
            self.seconds += time.monotonic() - start


def settle(
    statement: Statement,
    workers: Workers,
    *,
    seconds: float,
    cache: Cache | None = None,
    label: str = "",
    expected: str | None = None,
    explain: bool = False,
) -> Settlement:
    settlement = Settlement(statement)
    if stored := cache and cache.load(statement):
        settlement.follow(workers, tasks.replay_links, stored.links, tasks.REPLAY_SECONDS, explain)
        if not settlement.open_links or _searched_enough(stored, settlement, seconds):
            settlement.cached, settlement.stopped = True, None
            return settlement
    # A damaged entry has cost the search nothing: it gets its whole budget.
    settlement.follow(workers, tasks.search_links, settlement.open_links, seconds, explain)
    if cache:
        fair = not settlement.starved and (not settlement.stopped or isinstance(settlement.stopped, Overdue))
        searched = (seconds, search_version()) if settlement.open_links and fair else None
        if searched or any(progress.link.certificate is not None for progress in settlement.progress):
            cache.store(Record(statement, tuple(settlement.progress), label, expected, searched))
    if not settlement.open_links:
        settlement.stopped = None
    return settlement


def _searched_enough(stored: Record, settlement: Settlement, seconds: float) -> bool:
    """Whether the links still open are those that this very search gave up on, with at least this budget."""
    if not stored.searched or any(
        stored.links[i].link.certificate is not None for i in settlement.open_links
    ):
        return False
    budget, version = stored.searched
    return budget >= seconds and version == search_version()
