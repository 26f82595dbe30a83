"""The commands `check` and `replay`."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmacheck.cli import terminal
from lemmacheck.errors import LemmacheckError, Location

if TYPE_CHECKING:
    from lemmacheck.checking import Result
    from lemmacheck.language import Claim, Skipped, Unreadable

# The files that are taken from a folder.
SUFFIXES = (".claims", ".tex")

Jobs = Annotated[
    int | None,
    typer.Option(min=1, help="Claims to work on at once. The default is one for each core, up to 8."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Memory = Annotated[int, typer.Option("--memory", metavar="MB", help="The memory cap for one claim.")]


def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files, or folders to look through.")
    ] = None,
    claims: Annotated[
        list[str] | None,
        typer.Option("--claim", "-c", metavar="CLAIM", help="A claim, such as 'exp(x) >= 1 + x for x real'."),
    ] = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="The budget for one claim.")] = 5,
    jobs: Jobs = None,
    memory: Memory = 2048,
    as_json: Json = False,
    explain: Annotated[bool, typer.Option("--explain", help="Print each proof's steps.")] = False,
    suggest: Annotated[
        bool | None,
        typer.Option(help="Look for a condition that repairs a false claim. The default on a terminal."),
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")] = False,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write certificates here, for `lemmacheck replay`.")
    ] = None,
) -> None:
    """Prove or refute claims.

    Exit status: 0, all hold or are as expected; 1, one fails; 2, unreadable input, or nothing to check;
    3, none fails, but one is undecided.
    """
    from lemmacheck.checking.claims import as_entry, check_all

    entries = read_all(paths or [])
    entries += map(as_entry, claims or [])
    checking = check_all(
        entries, seconds=seconds, jobs=jobs, cache=not no_cache, explain=explain, megabytes=memory
    )
    suggest = sys.stdout.isatty() and not as_json if suggest is None else suggest
    results = []
    with contextlib.closing(checking):
        for result in terminal.with_progress(checking, [entry.label for entry in entries]):
            results.append(result)
            if certificates:
                from lemmacheck.checking.certificates import write_certificate

                write_certificate(result, certificates)
            if not as_json:
                terminal.print_result(result, reading=explain)
                if explain:
                    terminal.print_explanation(result)
            if suggest and result.verdict in ("refuted", "undefined") and not result.as_expected:
                results[-1] = _with_suggestion(result, seconds, memory)
                if results[-1].suggestion and not as_json:
                    terminal.print_details([f"it is proved if also {results[-1].suggestion}"])
    advice = "No claims were found there." if paths else "Give a .claims or .tex file, a folder, or -c CLAIM."
    finish(results, [result.to_json() for result in results] if as_json else None, advice)


def _with_suggestion(result: Result, seconds: float, memory: int) -> Result:
    from lemmacheck.language import Claim
    from lemmacheck.sharpening.suggestions import DEFAULT_SECONDS, suggest

    assert isinstance(result.claim, Claim)
    condition = suggest(result.claim, seconds=min(seconds, DEFAULT_SECONDS), megabytes=memory)
    return replace(result, suggestion=condition)


def replay(
    paths: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of certificates, or files.")],
    seconds: Annotated[float, typer.Option(metavar="S", help="The limit for one certificate.")] = 30,
    jobs: Jobs = None,
    memory: Memory = 2048,
    as_json: Json = False,
) -> None:
    """Check certificates with the kernel alone, and print the statements that they settle.

    The exit status is that of `check`. A certificate that does not replay is `rejected`, with status 1.
    """
    from lemmacheck.checking.certificates import replay_files
    from lemmacheck.checking.claims import valid_seconds
    from lemmacheck.checking.workers import Workers, default_jobs

    files, results = find_files(paths, (".json",)), []
    with Workers(memory) as workers:
        replaying = replay_files(files, workers, seconds=valid_seconds(seconds), jobs=jobs or default_jobs())
        for result in terminal.with_progress(replaying, [file.name for file in files]):
            results.append(result)
            if not as_json:
                terminal.print_result(result, reading=True)
    advice = "No certificates were found there. `lemmacheck check --certificates DIR` writes them."
    finish(results, [result.to_json() for result in results] if as_json else None, advice)


def finish(results: Sequence[Result], as_json: list[dict[str, Any]] | None, advice: str) -> None:
    from lemmacheck.checking import exit_status
    from lemmacheck.checking.displays import DisplayResult, coverage

    counts = coverage(results)
    if as_json is not None:
        print(json.dumps({"results": as_json, **({"displays": counts} if counts["found"] else {})}))
    else:
        others = [result for result in results if not isinstance(result, DisplayResult)]
        if counts["found"]:
            terminal.print_coverage(results, counts)
        if others and len(results) > 1:
            print(terminal.summary(others))
    if not results:
        raise LemmacheckError(f"Nothing to check. {advice}")
    if counts["skipped"] == len(results):
        raise LemmacheckError("Nothing was checked, as every display was skipped.")
    raise typer.Exit(exit_status(results))


def find_files(paths: Sequence[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """Return each file once. A folder gives its files with these suffixes, at any depth, unless hidden."""

    def inside(folder: Path) -> Iterator[Path]:
        # A folder that cannot be listed is kept, so that reading it reports the cause.
        unlisted: list[OSError] = []
        for parent, folders, names in os.walk(folder, onerror=unlisted.append):
            folders[:] = sorted(
                name
                for name in folders
                if name[0] != "." and not os.path.exists(f"{parent}/{name}/pyvenv.cfg")
            )
            for name in sorted(names):
                if name[0] != "." and name.lower().endswith(suffixes):
                    yield Path(parent, name)
        yield from (Path(error.filename) for error in unlisted)

    files: dict[str, Path] = {}
    for path in paths:
        for file in inside(path) if os.path.isdir(path) else [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def read_all(paths: Sequence[Path]) -> list[Claim | Skipped | Unreadable]:
    files = find_files(paths, SUFFIXES)
    papers: Mapping[Path, Sequence[Claim | Skipped | Unreadable]] = {}
    if latex := [file for file in files if file.suffix.lower() in (".tex", ".ltx")]:
        from lemmacheck.latex import read_papers

        papers = read_papers(latex, paths)
    return [entry for file in files for entry in (papers[file] if file in papers else read_entries(file))]


def read_entries(path: Path) -> Sequence[Claim | Unreadable]:
    """A file that cannot be read is one entry with the verdict `error`, and stops no other file."""
    from lemmacheck.language import Unreadable, read_file

    try:
        return read_file(path).entries
    except LemmacheckError as error:
        return [Unreadable("", error.location or Location(str(path)), error)]
