"""The commands `check` and `replay`."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lemmacheck.cli import options, terminal
from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.files import printable, recording_reads

if TYPE_CHECKING:
    from lemmacheck.checking import Result
    from lemmacheck.language import Claim, Skipped, Unreadable

# The files that are taken from a folder.
SUFFIXES = (".claims", ".tex")


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...", type=options.PATH)
@click.option(
    "--claim", "-c", "claims", multiple=True, metavar="CLAIM", help="Such as 'exp(x) >= 1 + x for x real'."
)
@click.option("--seconds", default=5.0, metavar="S", help="The budget for one claim.")
@options.CLAIM_JOBS
@options.MEMORY
@options.JSON
@click.option("--explain", is_flag=True, help="Print each proof's steps.")
@click.option(
    "--suggest/--no-suggest",
    default=None,
    help="Look for a condition that repairs a false claim. The default on a terminal.",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option(
    "--certificates", type=options.PATH, metavar="DIR", help="Write certificates for `replay` here."
)
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
def check(paths: Sequence[Path], claims: Sequence[str], watch: bool, **settings: Any) -> None:
    """Prove or refute the claims in files and folders.

    Exit status: 0, all hold or are as expected; 1, one fails; 2, unreadable input, or nothing to check;
    3, none fails, but one is undecided.
    """
    if not watch:
        sys.exit(_check(read_all(paths), paths, claims, **settings))
    if not paths:
        raise LemmacheckError("`--watch` needs a file or a folder.")
    from lemmacheck.checking.claims import valid_seconds
    from lemmacheck.cli.watching import wait_for_change

    valid_seconds(settings["seconds"])
    while True:
        with recording_reads() as read:
            listed, entries = find_files(paths, SUFFIXES), read_all(paths)
        try:
            _check(entries, paths, claims, brief=True, **settings)
        except LemmacheckError as error:
            print(printable(str(error)), file=sys.stderr)
        sys.stdout.flush()
        print(f"{time.strftime('%X')} Watching for changes. Ctrl-C stops.\n", file=sys.stderr)
        wait_for_change(read, listed, lambda: find_files(paths, SUFFIXES))


def _check(
    entries: Sequence[Claim | Skipped | Unreadable],
    paths: Sequence[Path],
    claims: Sequence[str],
    *,
    seconds: float,
    jobs: int | None,
    memory: int,
    as_json: bool,
    explain: bool,
    suggest: bool | None,
    no_cache: bool,
    certificates: Path | None,
    brief: bool = False,
) -> int:
    """Print the results, and return the exit status. `brief` leaves out those that are old and as expected."""
    from lemmacheck.checking.claims import as_entry, check_all

    entries = [*entries, *map(as_entry, claims)]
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
            if not as_json and not (brief and result.cached and result.as_expected):
                terminal.print_result(result, reading=explain)
                if explain:
                    terminal.print_explanation(result)
            if suggest and result.verdict in ("refuted", "undefined") and not result.as_expected:
                results[-1] = _with_suggestion(result, seconds, memory)
                if results[-1].suggestion and not as_json:
                    terminal.print_details([f"it is proved if also {results[-1].suggestion}"])
    advice = "No claims were found there." if paths else "Give a .claims or .tex file, a folder, or -c CLAIM."
    return finish(results, [result.to_json() for result in results] if as_json else None, advice)


def _with_suggestion(result: Result, seconds: float, memory: int) -> Result:
    from lemmacheck.language import Claim
    from lemmacheck.sharpening.suggestions import DEFAULT_SECONDS, suggest

    assert isinstance(result.claim, Claim)
    condition = suggest(result.claim, seconds=min(seconds, DEFAULT_SECONDS), megabytes=memory)
    return replace(result, suggestion=condition)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="DIR...", type=options.PATH)
@click.option("--seconds", default=30.0, metavar="S", help="The limit for one certificate.")
@options.CLAIM_JOBS
@options.MEMORY
@options.JSON
def replay(paths: Sequence[Path], seconds: float, jobs: int | None, memory: int, as_json: bool) -> None:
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
    sys.exit(finish(results, [result.to_json() for result in results] if as_json else None, advice))


def finish(results: Sequence[Result], as_json: list[dict[str, Any]] | None, advice: str) -> int:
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
    return exit_status(results)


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
