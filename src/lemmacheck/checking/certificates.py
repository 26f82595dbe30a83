"""Folders of certificates that others can replay with the kernel alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lemmacheck.checking import tasks
from lemmacheck.checking.records import Record, read_record
from lemmacheck.checking.results import Result, combined_verdict
from lemmacheck.checking.settling import Settlement
from lemmacheck.checking.workers import Workers
from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.files import read_text, write_atomically
from lemmacheck.kernel.encoding import fingerprint
from lemmacheck.language import Claim, Unreadable, show


def write_certificate(result: Result, folder: Path) -> Path | None:
    """Write one file with the claim's statement and its links' certificates, if it has any."""
    claim = result.claim
    if not isinstance(claim, Claim) or all(link.certificate is None for link in result.links):
        return None
    links = tuple(tasks.Progress(index, link) for index, link in enumerate(result.links))
    words = re.findall(r"[a-z0-9]+", f"{Path(claim.location.file).stem} {claim.label}".lower())
    path = folder / f"{'-'.join(words)[:80] or 'claim'}-{fingerprint(claim.statement)[:12]}.json"
    write_atomically(path, Record(claim.statement, links, claim.label, claim.expected).to_text())
    return path


def replay_files(paths: list[Path], workers: Workers, *, seconds: float, jobs: int) -> Iterator[Result]:
    """Yield a result for each file. Its reading is printed from the very statement that was replayed."""
    return workers.map(lambda path: _replay_file(path, workers, seconds), paths, jobs)


def _replay_file(path: Path, workers: Workers, seconds: float) -> Result:
    location = Location(str(path))
    try:
        record = read_record(read_text(path))
        statement = record.statement
        readings = tuple(map(show, statement.links))
        claim = Claim(
            label=record.label,
            location=location,
            sections=(),
            statement=statement,
            reading=show(statement),
            link_readings=readings,
            tags={"expect": record.expected} if record.expected else {},
        )
    except LemmacheckError as error:
        return Result(Unreadable("", location, LemmacheckError(error.message, location)), "error")
    except RecursionError:
        return Result(
            Unreadable("", location, LemmacheckError("It is nested too deeply.", location)), "error"
        )
    found = Settlement(statement)
    found.follow(workers, tasks.replay_links, record.links, seconds, False)
    links = tuple(
        replace(link, verdict="rejected")
        if stored.link.certificate is not None and link.verdict == "undecided" and link.tried
        else link
        for stored, link in zip(record.links, found.links(readings), strict=True)
    )
    stopped = str(found.stopped or "") or None
    return Result(claim, combined_verdict(links), links, found.seconds, stopped=stopped)
