"""The command `sharpen`."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from lemmacheck.cli import options, terminal
from lemmacheck.cli.check import SUFFIXES, find_files, read_entries
from lemmacheck.errors import LemmacheckError


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...", type=options.PATH)
@click.option("--claim", "-c", metavar="CLAIM", help="A claim whose conditions give the constant a range.")
@click.option("--constant", metavar="NAME", help="The constant in that claim.")
@click.option("--seconds", default=30.0, metavar="S", help="The whole budget for one constant.")
@options.MEMORY
@options.JSON
def sharpen(
    paths: Sequence[Path], claim: str | None, constant: str | None, seconds: float, memory: int, as_json: bool
) -> None:
    """Bracket the best value of a constant, a range's end or an integer threshold.

    Give one claim, or files with claims tagged `@sharpen NAME`.

    Exit status: 0, proved on one side and refuted on the other, within a relative 1e-6; 2, unreadable
    input; 3, one side was not reached, or the bracket is wider.
    """
    from lemmacheck import sharpening
    from lemmacheck.language import Claim, Unreadable, parse_claim

    if bool(paths) == (claim is not None) or (claim is None) != (constant is None):
        raise LemmacheckError("Give `-c CLAIM --constant NAME`, or files with claims tagged `@sharpen NAME`.")
    entries = [entry for path in find_files(paths, SUFFIXES) for entry in read_entries(path)]
    for entry in entries:
        if isinstance(entry, Unreadable):
            raise entry.error
    tagged = [entry for entry in entries if isinstance(entry, Claim) and "sharpen" in entry.tags]
    if not (claims := tagged if claim is None else [parse_claim(claim)]):
        raise LemmacheckError("Nothing to sharpen. No claim there is tagged `@sharpen NAME`.")
    searching = (sharpening.sharpen(item, constant, seconds=seconds, megabytes=memory) for item in claims)
    brackets = []
    for bracket in terminal.with_progress(searching, [item.label for item in claims]):
        brackets.append(bracket)
        if not as_json:
            item = bracket.claim
            print(terminal.printable(f"{item.location}: {item.label}" if paths else item.reading))
            terminal.print_details(bracket.findings)
    if as_json:
        results = [{"label": bracket.claim.label} | bracket.to_json() for bracket in brackets]
        print(json.dumps({"results": results} if paths else results[0]))
    sys.exit(0 if all(bracket.sharp for bracket in brackets) else 3)
