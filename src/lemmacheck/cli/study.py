"""The commands that run a study: `simulate`, `figures` and `report`."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lemmacheck.cli import options
from lemmacheck.cli.terminal import with_progress
from lemmacheck.errors import LemmacheckError
from lemmacheck.files import printable

if TYPE_CHECKING:
    from lemmacheck.montecarlo import Outcome
    from lemmacheck.report.verdicts import Search
    from lemmacheck.study import Study

STALE_LINES_SHOWN = 20

NAMES = click.argument("names", nargs=-1, metavar="[NAME]...")


def _study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `_open_study` takes."""
    for option in (
        click.option("--no-cache", is_flag=True, help="Neither read nor store finished trials."),
        click.option("--scheduler", metavar="ADDRESS", help="Run trials on this Dask scheduler."),
        click.option(
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="Processes. The default is one for each core.",
        ),
        click.option("--seed", default=0, metavar="N", help="The root seed of every trial."),
        click.option("--full", is_flag=True, help="Use publication sizes."),
    ):
        command = option(command)
    return command


@click.command()
@NAMES
@_study_options
@options.JSON
def simulate(names: Sequence[str], as_json: bool, **settings: Any) -> None:
    """Run the experiments in simulations/, and compare what they measure with the bounds."""
    from lemmacheck.study.discovery import select

    results: list[dict[str, Any]] = []
    status = 0
    with _open_study(**settings) as study:
        if not study.experiments:
            raise LemmacheckError("No module in simulations/ defines `simulate(run)`.")
        for script in select(study.experiments, names, "experiment"):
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
        print(
            json.dumps(
                {"seed": settings["seed"], "full": study.full, "experiments": results}, allow_nan=False
            )
        )
    sys.exit(status)


@click.command()
@NAMES
@_study_options
def figures(names: Sequence[str], **settings: Any) -> None:
    """Draw the figures in figures/, each as PDF, PNG and CSV."""
    from lemmacheck.study.discovery import select

    status = 0
    with _open_study(**settings) as study:
        if not study.figures:
            raise LemmacheckError("No module in figures/ defines `compute(study)` and `draw(table)`.")
        for script in select(study.figures, names, "figure"):
            try:
                print(*(path.relative_to(study.root) for path in study.draw(script.name).files))
            except LemmacheckError as error:
                _say(f"{script.name}: {error}", error=True)
                status = 2
    sys.exit(status)


@click.command()
@_study_options
@click.option("--seconds", default=5.0, metavar="S", help="The budget for one claim's search.")
@click.option("--retry", is_flag=True, help="Search again for the undecided claims.")
@click.option("--check", is_flag=True, help="Write and simulate nothing. Exit 1 if the verdicts are stale.")
@click.option("--html", type=options.PATH, metavar="FILE", help="Also write one page that works offline.")
def report(seconds: float, retry: bool, check: bool, html: Path | None, **settings: Any) -> None:
    """Check the claims, run the experiments, draw the figures, and write paper_checks.md."""
    from lemmacheck.files import read_text, write_atomically
    from lemmacheck.report import FILE_NAME, compile_report, stale_lines, to_html, to_markdown

    if html and check:
        raise LemmacheckError("`--check` writes nothing, so it cannot go with `--html`.")
    if html and (html.suffix.lower() not in (".html", ".htm") or html.is_dir()):
        raise LemmacheckError("`--html` needs the name of a file that ends in .html, such as report.html.")
    with _open_study(**settings) as study:
        search: Search = "none" if check else "undecided" if retry else "new"
        contents = compile_report(
            study,
            search=search,
            seconds=seconds,
            simulate=not check,
            explain=bool(html),
            progress=with_progress,
        )
    path, problems = study.root / FILE_NAME, [f"Unexpected: {line}" for line in contents.surprises]
    if not check:
        write_atomically(path, to_markdown(contents))
        counts = {"claim": len(contents.steps), "experiment": len(contents.experiments)}
        print(
            f"Wrote {FILE_NAME}: {', '.join(f'{n} {word}' + 's' * (n != 1) for word, n in counts.items())}."
        )
        if html:
            write_atomically(html, to_html(contents))
            _say(f"Wrote {html}.")
    elif stale := stale_lines(contents, read_text(path) if path.exists() else ""):
        problems += [*stale[:STALE_LINES_SHOWN], f"{FILE_NAME} is stale. Run `lemmacheck report`."]
    else:
        print(f"The verdicts in {FILE_NAME} are current.")
    for line in problems:
        _say(line, error=True)
    sys.exit(int(bool(problems)))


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
