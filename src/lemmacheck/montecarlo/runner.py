"""Spreading trials over processes or machines, with results that depend on the seed alone."""

import contextlib
import json
import numbers
import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo.store import TrialStore
from lemmacheck.montecarlo.trials import (
    Batch,
    Code,
    Statistics,
    Trial,
    load_and_run_batch,
    run_batch,
    to_json,
)

# Small enough that workers stay evenly loaded and a kill loses little, large enough to hide the overhead.
BATCHES_PER_POINT = 16
LARGEST_BATCH = 256
CONNECTION_SECONDS = 10

Finished = tuple[Batch, list[str]]


@dataclass(frozen=True)
class Runner:
    """Where and how trials run. Of these settings only `seed` affects the results.

    `jobs=None` uses every core. `scheduler` is the address of a Dask scheduler. `store` is the folder for
    finished trials. `progress` is called with the experiment's name, the trials done, and their total.
    """

    seed: int = 0
    jobs: int | None = 1
    scheduler: str | None = None
    store: Path | None = None
    progress: Callable[[str, int, int], None] | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise LemmacheckError("The number of jobs must be at least 1.")

    def run(
        self,
        experiment: str,
        trial: Trial,
        points: Sequence[Mapping[str, Any]],
        *,
        count: int,
        code: Code | None = None,
    ) -> list[list[Statistics]]:
        """Return `count` trials for each point. They are stored only if `code` identifies their source."""
        if not isinstance(count, numbers.Integral) or count < 1:
            raise LemmacheckError(f"The number of trials must be a positive integer, not {count!r}.")
        if code is not None:
            code.reference(trial)
        parameters = [to_json(point, "A trial's parameters") for point in points]
        function = getattr(trial, "__name__", "trial")
        streams = [f"{experiment} {function} {self.seed} {text}" for text in parameters]
        with contextlib.ExitStack() as stack:
            store = None
            if self.store is not None and code is not None:
                store = TrialStore(self.store / f"{experiment}.sqlite", code.digest)
                stack.callback(store.close)
            # Two modules may each have a function of this name.
            owner = f"{trial.__module__} "
            results = {stream: store.load(owner + stream, count) if store else {} for stream in streams}
            batches = [
                batch
                for stream, text in dict(zip(streams, parameters, strict=True)).items()
                for batch in _batches(stream, text, [i for i in range(count) if i not in results[stream]])
            ]
            done, total = sum(map(len, results.values())), count * len(results)
            self._report(experiment, done, total)
            for batch, texts in stack.enter_context(contextlib.closing(self._execute(trial, batches, code))):
                if store:
                    store.save(owner + batch.stream, zip(batch.indices, texts, strict=True))
                results[batch.stream].update(zip(batch.indices, map(json.loads, texts), strict=True))
                done += len(texts)
                self._report(experiment, done, total)
        return [[results[stream][index] for index in range(count)] for stream in streams]

    def _report(self, experiment: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(experiment, done, total)

    def _execute(self, trial: Trial, batches: list[Batch], code: Code | None) -> Generator[Finished]:
        task = partial(run_batch, trial, code=code)
        if not batches or (self.scheduler is None and (self.jobs == 1 or len(batches) == 1)):
            yield from map(task, batches)
            return
        if code is not None:
            # Another machine may hold other versions of the files.
            verify = self.scheduler is not None
            task = partial(load_and_run_batch, code.reference(trial), code=code, verify=verify)
        if self.scheduler is None:
            yield from _on_processes(task, batches, self.jobs)
        else:
            yield from _on_dask(task, batches, self.scheduler)


def _batches(stream: str, parameters: str, indices: list[int]) -> list[Batch]:
    size = min(LARGEST_BATCH, max(1, len(indices) // BATCHES_PER_POINT))
    return [Batch(stream, parameters, tuple(indices[i : i + size])) for i in range(0, len(indices), size)]


def _on_processes(
    task: Callable[[Batch], Finished], batches: list[Batch], jobs: int | None
) -> Generator[Finished]:
    from concurrent.futures.process import BrokenProcessPool

    import joblib

    parallel = joblib.Parallel(
        n_jobs=jobs or -1, return_as="generator_unordered", initializer=_start_worker, initargs=(os.getpid(),)
    )
    try:
        yield from parallel(joblib.delayed(task)(batch) for batch in batches)
    except BrokenProcessPool:
        message = "A worker died, perhaps for lack of memory. Run again with fewer --jobs to resume."
        raise LemmacheckError(message) from None


def _start_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # What a trial prints must not mix with the results.
    sys.stdout = sys.stderr
    if os.name == "posix":
        threading.Thread(target=leave_with_parent, daemon=True).start()


def _on_dask(task: Callable[[Batch], Finished], batches: list[Batch], address: str) -> Generator[Finished]:
    try:
        import distributed
    except ImportError:
        raise LemmacheckError("--scheduler needs Dask. Install `lemmacheck[dask]`.") from None
    try:
        client = distributed.Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LemmacheckError(f"Cannot reach a Dask scheduler at `{address}`: {error}") from None
    with client:
        futures = client.map(task, batches, pure=False, key="trials")
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except distributed.KilledWorker:
            raise LemmacheckError("A trial killed its Dask workers, perhaps for lack of memory.") from None
