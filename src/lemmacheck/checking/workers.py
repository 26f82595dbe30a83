"""Worker processes that can be killed, and are reused until then.

They are fresh interpreters. A fork is unsafe in a process with threads, and `multiprocessing` would run the
user's script again. Its pools, and joblib's, also cannot kill one task and keep what that task has reported.
"""

import atexit
import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import monotonic
from typing import Any, Self, TypeVar

from lemmacheck.checking.child import Allow, Done, preload, receive, send
from lemmacheck.errors import LemmacheckError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Task = Callable[..., Iterator[Any]]

DEFAULT_MEGABYTES = 2048
LEAST_MEGABYTES = 256
MOST_DEFAULT_JOBS = 8
# What a task may take before its first `Allow`: starting Python and importing.
START_SECONDS = 120
PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from lemmacheck.checking.child import serve; serve(int(sys.argv[1]))"
)
# A fixed hash seed makes a search repeat itself. Idle BLAS threads would count against the memory cap.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Stopped(Exception):
    """A task did not finish. The message says why, as a phrase."""


class Overdue(Stopped):
    """A task was killed at its deadline."""


class Worker:
    """One process, and the thread that reads its messages."""

    def __init__(self, megabytes: int) -> None:
        self.megabytes = megabytes
        self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._unfinished = 0
        started: Future[subprocess.Popen[bytes]] = Future()
        self._reader = threading.Thread(target=self._start_and_read, args=[started], daemon=True)
        self._reader.start()
        self.process = started.result()

    def _start_and_read(self, started: Future[subprocess.Popen[bytes]]) -> None:
        # Linux kills the worker when the thread that started it ends, so that must be this thread.
        try:
            process = subprocess.Popen(
                [sys.executable, "-c", PROGRAM, str(self.megabytes << 20), *map(str, sys.path)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("LEMMACHECK_DEBUG") else subprocess.DEVNULL,
                env=os.environ | ENVIRONMENT,
                # Ctrl-C goes to the parent alone, which then kills its workers.
                process_group=0,
            )
        except OSError as error:
            started.set_exception(LemmacheckError(f"Cannot start a worker process: {error.strerror}."))
            return
        started.set_result(process)
        assert process.stdout
        with process.stdout:
            for message in receive(process.stdout):
                self._messages.put(message)
        process.wait()
        self._messages.put(None)

    def submit(self, task: Task, arguments: tuple[Any, ...]) -> None:
        assert self.process.stdin
        self._unfinished += 1
        # A dead worker's pipe is broken or closed, and `replies` reports the death.
        with contextlib.suppress(OSError, ValueError):
            send(self.process.stdin, (task, arguments))

    def replies(self) -> Iterator[Any]:
        """Yield the messages of the tasks submitted, each within the time that its task allowed itself."""
        deadline = monotonic() + START_SECONDS
        while self._unfinished:
            try:
                content = self._messages.get(timeout=max(0, deadline - monotonic()))
            except queue.Empty:
                raise Overdue("it was stopped at the deadline") from None
            if content is None:
                raise Stopped(self._cause_of_death())
            match message := pickle.loads(content):
                case Allow(seconds):
                    deadline = monotonic() + seconds
                case Done(reusable, failure):
                    self._unfinished -= 1
                    if not reusable:
                        self.kill()
                    if failure:
                        raise Stopped(failure)
                case _:
                    yield message

    @property
    def idle(self) -> bool:
        return not self._unfinished and self.process.returncode is None

    def kill(self) -> None:
        self.process.kill()
        self._reader.join()
        assert self.process.stdin
        self.process.stdin.close()

    def _cause_of_death(self) -> str:
        status = self.process.returncode
        if status == -signal.SIGABRT:
            return f"its process aborted, as Arb and Z3 do at the memory cap of {self.megabytes} MB"
        return f"its process crashed ({signal.strsignal(-status) if status < 0 else f'status {status}'})"


_spare: queue.SimpleQueue[Worker] = queue.SimpleQueue()


def _spare_workers() -> Iterator[Worker]:
    with contextlib.suppress(queue.Empty):
        while True:
            yield _spare.get_nowait()


@atexit.register
def stop_spare_workers() -> None:
    for worker in _spare_workers():
        worker.kill()


def _disown_spare_workers() -> None:
    for worker in _spare_workers():
        # They belong to the process that we were forked from, and are not ours to wait for.
        worker.process.returncode = 0


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_spare_workers)


def default_jobs() -> int:
    """One job for each core that this process may use. More would eat into each other's seconds."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return min(cores, MOST_DEFAULT_JOBS)


class Workers:
    """The workers of one run. Leaving the `with` block kills those that are busy, and keeps the others."""

    def __init__(self, megabytes: int = DEFAULT_MEGABYTES) -> None:
        if not isinstance(megabytes, int) or not LEAST_MEGABYTES <= megabytes < 2**40:
            raise LemmacheckError(f"The memory cap must be a whole number of MB, {LEAST_MEGABYTES} or more.")
        self._megabytes = megabytes
        self._busy: set[Worker] = set()
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            busy, self._busy = self._busy, set()
        for worker in busy:
            worker.kill()

    def warm_up(self, *modules: str, count: int = 1) -> None:
        """Start workers now, so that they import these modules while the caller reads its input."""
        for worker in [self._borrow() for _ in range(count)]:
            worker.submit(preload, modules)
            _spare.put(worker)

    def run(self, task: Task, *arguments: Any) -> Iterator[Any]:
        """Yield what the generator function `task` yields in a worker. Raises `Stopped` if it cannot end."""
        with self._lock:
            if self._closed:
                raise Stopped("the run was interrupted")
            worker = self._borrow()
            self._busy.add(worker)
        try:
            worker.submit(task, arguments)
            yield from worker.replies()
        finally:
            with self._lock:
                reusable = worker.idle and not self._closed
                self._busy.discard(worker)
            if reusable:
                _spare.put(worker)
            else:
                worker.kill()

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item], jobs: int) -> Iterator[Answer]:
        """Apply a function that calls `run` to each item, `jobs` at a time. Yield the answers in order."""
        if jobs == 1:
            yield from map(function, items)
            return
        threads = ThreadPoolExecutor(jobs)
        try:
            yield from threads.map(function, items)
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            self.close()
            raise
        finally:
            threads.shutdown()

    def _borrow(self) -> Worker:
        for worker in _spare_workers():
            if worker.megabytes == self._megabytes and worker.process.returncode is None:
                return worker
            worker.kill()
        return Worker(self._megabytes)
