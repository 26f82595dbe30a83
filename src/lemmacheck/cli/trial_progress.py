"""Showing how far a long run of trials has come."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

LOG_SECONDS = 15


@contextlib.contextmanager
def trial_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a runner's `progress`: a bar on a terminal, and an occasional line in a log."""
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
    bar = Progress(
        *columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = bar.add_task("")
    last_line = time.monotonic()

    def show_bar(experiment: str, done: int, total: int) -> None:
        if done == total:
            # The bar is gone before the results are printed.
            bar.stop()
        elif bar.live.is_started:
            bar.update(task, completed=done)
        else:
            bar.reset(task, description=experiment, completed=done, total=total)
            bar.start()

    def show_line(experiment: str, done: int, total: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= LOG_SECONDS:
            last_line = time.monotonic()
            print(f"{experiment}: {done:,} of {total:,} trials", file=sys.stderr)

    try:
        yield show_bar if sys.stderr.isatty() else show_line
    finally:
        if bar.live.is_started:
            bar.stop()
