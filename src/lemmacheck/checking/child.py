"""The inside of a worker process, and the messages that it exchanges with its parent."""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any

HEADER_BYTES = 8
PR_SET_PDEATHSIG = 1
# An orphan ends itself this long after the deadline at which its parent would have killed it.
ORPHAN_SECONDS = 5


@dataclass(frozen=True)
class Allow:
    """A task yields this to set its own deadline, counted from now."""

    seconds: float


@dataclass(frozen=True)
class Done:
    """A task has ended. A worker that failed, or has grown large, is not used again."""

    reusable: bool
    failure: str | None = None


def send(pipe: IO[bytes], message: object) -> None:
    content = pickle.dumps(message)
    rest = memoryview(len(content).to_bytes(HEADER_BYTES) + content)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> Iterator[bytes]:
    """Yield pickled messages until the other end closes. The pipes are unbuffered, to be safe in a fork."""

    def read(size: int) -> bytes:
        content = bytearray()
        while len(content) < size:
            if not (piece := pipe.read(size - len(content))):
                raise EOFError
            content += piece
        return bytes(content)

    with contextlib.suppress(EOFError):
        while True:
            yield read(int.from_bytes(read(HEADER_BYTES)))


def preload(*modules: str) -> Iterator[Any]:
    """A task that imports what later tasks will need."""
    yield from ()
    for module in modules:
        import_module(module)


def collect_seldom() -> None:
    """Importing and replaying make many objects that last, which Python's default would visit too often."""
    gc.set_threshold(50_000)


def serve(memory: int) -> None:
    """Run tasks until the parent closes the pipe. A task is a generator function and its arguments."""
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    # Libraries print, also from C, and that must not reach the pipe.
    os.dup2(2, 1)
    _confine(memory)
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(5000)
    collect_seldom()
    for request in receive(os.fdopen(0, "rb", buffering=0)):
        try:
            task, arguments = pickle.loads(request)
            for message in task(*arguments):
                if isinstance(message, Allow):
                    # This timer runs in C, so it fires even while Arb or Z3 holds the interpreter.
                    faulthandler.dump_traceback_later(message.seconds + ORPHAN_SECONDS, exit=True)
                send(replies, message)
            done = Done(reusable=_resident_bytes() < memory // 4)
        except Exception as error:
            traceback.print_exc()
            done = Done(reusable=False, failure=_describe(error))
        faulthandler.cancel_dump_traceback_later()
        send(replies, done)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError) or "out of memory" in str(error):
        return "it ran out of memory"
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    return f"it failed with {type(error).__name__} at {where}: {str(error)[:200]}"


def _confine(memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS refuses this limit, and so does a system that has set a lower one.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _resident_bytes() -> int:
    # Not getrusage: its peak is inherited from the parent, which may be a large notebook.
    try:
        with open("/proc/self/statm") as sizes:
            return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0
