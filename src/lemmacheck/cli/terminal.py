"""Results on a terminal. Users' text is printed as text: it can neither colour nor move the cursor."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

from lemmacheck.files import printable

if TYPE_CHECKING:
    from lemmacheck.checking import Result

Answer = TypeVar("Answer")

LOG_SECONDS = 15
INDENT = "    "


def print_details(lines: Iterable[str]) -> None:
    for line in lines:
        for part in line.split("\n"):
            print(INDENT + printable(part))


def print_result(result: Result, *, reading: bool = False) -> None:
    """Print `file:line: verdict: label`, and below it what the reader needs to know."""
    from lemmacheck.language import Display, Skipped

    claim = result.claim
    place = (result.error and result.error.location) or claim.location
    colour = (
        "green" if result.as_expected else "yellow" if result.verdict in ("undecided", "skipped") else "red"
    )
    verdict = result.verdict if os.environ.get("NO_COLOR") else click.style(result.verdict, colour, bold=True)
    if result.expected and result.expected != "proved":
        verdict += (
            ", as expected" if result.as_expected else f", but {printable(result.expected)} was expected"
        )
    text = result.in_authors_terms(getattr(claim, "reading", ""))
    title = claim.label if claim.label not in ("", "claim") else text
    if isinstance(claim, Display | Skipped):
        reading, title = True, f"{title}, in {claim.sections[-1]}" if claim.sections else title
    click.echo(f"{printable(str(place))}: {verdict}{': ' if title else ''}{printable(title)}")
    if text and title != text and (reading or result.verdict != "proved"):
        print_details([text])
    print_details(result.findings)
    if result.verdict == "undecided" and result.cached:
        print_details(["remembered from an earlier search; more --seconds or --no-cache searches again"])


def print_explanation(result: Result) -> None:
    for number, link in enumerate(result.links, 1):
        if not link.steps:
            continue
        heading = [f"link {number}: {link.statement}"] if len(result.links) > 1 else []
        facts = [f"facts used: {'; '.join(link.facts)}"] if link.facts else []
        print_details([*heading, *("  " * len(heading) + line for line in [*link.steps, *facts])])
    if result.evidence != "none":
        print_details([f"evidence: {result.evidence}"])


def summary(results: Sequence[Result]) -> str:
    """Such as `12 claims: 10 proved, 1 refuted as expected, 1 undecided`."""
    counts = Counter(
        f"{result.verdict} as expected" if result.as_expected and not result else result.verdict
        for result in results
    )
    parts = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    return f"{len(results)} claim{'s' * (len(results) != 1)}: {parts}"


def print_coverage(results: Sequence[Result], counts: dict[str, int]) -> None:
    """Say how much of a paper was checked, and repeat the places that need attention."""
    assumed = counts["proved_on_assumed_ranges"]
    print(
        f"{counts['found']} display{'s' * (counts['found'] != 1)}: {counts['proved']} proved"
        f"{f' ({assumed} on assumed ranges)' if assumed else ''}, {counts['failed']} failed, "
        f"{counts['undecided']} undecided, {counts['skipped']} skipped and NOT checked"
    )
    for result in results:
        if suspect := getattr(result, "suspect", None):
            print(printable(f"{result.claim.location}: worth a look: {suspect.statement}"))


def with_progress(results: Iterator[Answer], labels: Sequence[str]) -> Iterator[Answer]:
    """Say what is being waited for: in a passing line on a terminal, and now and then in a log."""
    live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    last_line = time.monotonic()
    for number, label in enumerate(labels, 1):
        line = f"checking {number} of {len(labels)}{': ' if label else ''}{printable(label)}"
        if live:
            print(line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
        elif time.monotonic() - last_line >= LOG_SECONDS:
            last_line = time.monotonic()
            print(line, file=sys.stderr)
        try:
            result = next(results)
        finally:
            if live:
                print("\r\033[K", end="", file=sys.stderr, flush=True)
        yield result
