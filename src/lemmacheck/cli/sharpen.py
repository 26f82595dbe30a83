"""The command `sharpen`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.cli import terminal
from lemmacheck.cli.check import SUFFIXES, Json, Memory, find_files, read_entries
from lemmacheck.errors import LemmacheckError


def sharpen(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files with claims tagged `@sharpen NAME`.")
    ] = None,
    claim: Annotated[
        str | None,
        typer.Option(
            "--claim", "-c", metavar="CLAIM", help="A claim whose conditions give the constant a range."
        ),
    ] = None,
    constant: Annotated[str | None, typer.Option(metavar="NAME", help="The constant in that claim.")] = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="The whole budget for one constant.")] = 30,
    memory: Memory = 2048,
    as_json: Json = False,
) -> None:
    """Bracket the best value of a constant, a range's end or an integer threshold.

    Exit status: 0, proved on one side and refuted on the other, within a relative 1e-6; 2, unreadable
    input; 3, one side was not reached, or the bracket is wider.
    """
    from lemmacheck import sharpening
    from lemmacheck.language import Claim, Unreadable, parse_claim

    if bool(paths) == (claim is not None) or (claim is None) != (constant is None):
        raise LemmacheckError("Give `-c CLAIM --constant NAME`, or files with claims tagged `@sharpen NAME`.")
    entries = [entry for path in find_files(paths or [], SUFFIXES) for entry in read_entries(path)]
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
    raise typer.Exit(0 if all(bracket.sharp for bracket in brackets) else 3)
