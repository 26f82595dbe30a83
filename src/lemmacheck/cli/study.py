"""The commands that run a study: `simulate`, `figures` and `report`."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmacheck.cli.terminal import printable, with_progress
from lemmacheck.errors import LemmacheckError

if TYPE_CHECKING:
    from lemmacheck.montecarlo import Outcome
    from lemmacheck.report.verdicts import Search
    from lemmacheck.study import Study

STALE_LINES_SHOWN = 20

Names = Annotated[list[str] | None, typer.Argument(help="Modules to run. The default is all of them.")]
Full = Annotated[bool, typer.Option("--full", help="Use publication sizes.")]
Seed = Annotated[int, typer.Option(help="The root seed of every trial.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes. The default is one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run trials on this Dask scheduler.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor store finished trials.")]


def simulate(
    names: Names = None,
    full: Full = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Run the experiments in simulations/, and compare what they measure with the bounds."""
    from lemmacheck.study.discovery import select

    results: list[dict[str, Any]] = []
    status = 0
    with _open_study(full, seed, jobs, scheduler, no_cache) as study:
        if not study.experiments:
            raise LemmacheckError("No module in simulations/ defines `simulate(run)`.")
        for script in select(study.experiments, names or [], "experiment"):
            start = time.perf_counter()
            try:
                with contextlib.redirect_stdout(sys.stderr):
                    outcome = study.simulate(script.name)
            except LemmacheckError as error:
                _say(f"{script.name}: {error}", error=True)
                results.append({"name": script.name, "error": str(error)})
                status = 2
                continue
            seconds = round(time.perf_counter() - start, 2)
            status = max(status, int(not outcome.as_expected))
            if as_json:
                results.append({**outcome.to_json(), "title": script.title, "seconds": seconds})
            else:
                _print_outcome(outcome, script.title, seconds)
    if as_json:
        print(json.dumps({"seed": seed, "full": full, "experiments": results}, allow_nan=False))
    raise typer.Exit(status)


def figures(
    names: Names = None,
    full: Full = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
) -> None:
    """Draw the figures in figures/, each as PDF, PNG and CSV."""
    from lemmacheck.study.discovery import select

    status = 0
    with _open_study(full, seed, jobs, scheduler, no_cache) as study:
        if not study.figures:
            raise LemmacheckError("No module in figures/ defines `compute(study)` and `draw(table)`.")
        for script in select(study.figures, names or [], "figure"):
            try:
                print(*(path.relative_to(study.root) for path in study.draw(script.name).files))
            except LemmacheckError as error:
                _say(f"{script.name}: {error}", error=True)
                status = 2
    raise typer.Exit(status)


def report(
    full: Full = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    seconds: Annotated[float, typer.Option(metavar="S", help="The budget for one claim's search.")] = 5,
    retry: Annotated[bool, typer.Option("--retry", help="Search again for the undecided claims.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write and simulate nothing. Exit 1 if the verdicts are stale.")
    ] = False,
) -> None:
    """Check the claims, run the experiments, draw the figures, and write paper_checks.md."""
    from lemmacheck.files import read_text, write_atomically
    from lemmacheck.report import FILE_NAME, compile_report, stale_lines, to_markdown

    with _open_study(full, seed, jobs, scheduler, no_cache) as study:
        search: Search = "none" if check else "undecided" if retry else "new"
        contents = compile_report(
            study, search=search, seconds=seconds, simulate=not check, progress=with_progress
        )
    path, problems = study.root / FILE_NAME, [f"Unexpected: {line}" for line in contents.surprises]
    if not check:
        write_atomically(path, to_markdown(contents))
        print(f"Wrote {FILE_NAME}: {len(contents.steps)} claims, {len(contents.experiments)} experiments.")
    elif stale := stale_lines(contents, read_text(path) if path.exists() else ""):
        problems += [*stale[:STALE_LINES_SHOWN], f"{FILE_NAME} is stale. Run `lemmacheck report`."]
    else:
        print(f"The verdicts in {FILE_NAME} are current.")
    for line in problems:
        _say(line, error=True)
    raise typer.Exit(int(bool(problems)))


@contextlib.contextmanager
def _open_study(
    full: bool, seed: int, jobs: int | None, scheduler: str | None, no_cache: bool
) -> Iterator[Study]:
    from lemmacheck.cli.trial_progress import trial_progress
    from lemmacheck.montecarlo import Runner
    from lemmacheck.study import Study
    from lemmacheck.study.discovery import find_root

    root = find_root(Path.cwd())
    store = None if no_cache else root / ".lemmacheck" / "trials"
    with trial_progress() as progress:
        yield Study(root, Runner(seed, jobs, scheduler, store, progress), full=full)


def _print_outcome(outcome: Outcome, title: str, seconds: float) -> None:
    _say(f"{outcome.name}: {title} ({outcome.trials:,} trials, {seconds:.1f} s)")
    for series in outcome.series:
        role = {"bound": "", "known_false": " (known to be false)", "control": " (control)"}[series.role]
        verdict = series.verdict if series.inside_hypotheses else "observed"
        warning = "" if series.as_expected else "  UNEXPECTED"
        _say(f"  {verdict:<13}{series.label}{role}: {series.summary}{warning}")
        if not series.as_expected:
            _say(f"{'':15}{series.example}")
    for note in outcome.notes:
        _say(f"  {' '.join(note.split())}")


def _say(line: str, *, error: bool = False) -> None:
    print(printable(line), file=sys.stderr if error else sys.stdout)
