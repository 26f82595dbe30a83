"""Running one batch of trials, in whichever process it was sent to."""

import contextlib
import functools
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from lemmacheck.errors import LemmacheckError

Statistics = dict[str, Any]
Trial = Callable[..., Mapping[str, Any]]

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Code(Protocol):
    """The source that trials depend on: its hash, and the way to load it in another process."""

    @property
    def digest(self) -> str: ...

    def load(self, function: str, *, verify: bool) -> Trial: ...

    def reference(self, trial: Trial) -> str: ...

    def explain(self, error: Exception, context: str = "") -> LemmacheckError: ...


@dataclass(frozen=True)
class Batch:
    """Some trials at one point. `stream` names the experiment, function, seed and parameters."""

    stream: str
    parameters: str
    indices: tuple[int, ...]

    @property
    def entropy(self) -> int:
        """The last digits of a computed parameter differ between processors, so the seed ignores them."""
        rounded = json.loads(self.parameters, parse_float=lambda digits: float(f"{float(digits):.10g}"))
        name = self.stream.removesuffix(self.parameters) + json.dumps(rounded)
        return int.from_bytes(hashlib.sha256(name.encode()).digest(), "big")


def run_batch(trial: Trial, batch: Batch, code: Code | None) -> tuple[Batch, list[str]]:
    """Return each trial's statistics as JSON, so that fresh and stored results are the same."""
    entropy, results = batch.entropy, []
    with _one_thread():
        for index in batch.indices:
            rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(index,)))
            try:
                statistics = trial(rng, **json.loads(batch.parameters))
            except Exception as error:
                if code is None:
                    raise
                raise code.explain(error, f" (trial {index} at {batch.parameters})") from error
            if not isinstance(statistics, Mapping):
                raise LemmacheckError(f'`{trial.__name__}` must return a dict, such as {{"failed": True}}.')
            results.append(to_json(dict(statistics), f"What `{trial.__name__}` returns"))
    return batch, results


def load_and_run_batch(function: str, batch: Batch, code: Code, *, verify: bool) -> tuple[Batch, list[str]]:
    return run_batch(code.load(function, verify=verify), batch, code)


def to_json(values: Mapping[str, Any], subject: str) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufU":
            return value.tolist()
        raise LemmacheckError(
            f"{subject} may hold numbers, text and lists or arrays of them, not a {type(value).__name__}."
        )

    return json.dumps(values, default=plain, sort_keys=True)


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """A sum's rounding depends on how it is split among threads, so linear algebra gets just one."""
    # The variables reach the libraries that a trial is the first to load.
    unset = {name: os.environ.get(name) for name in THREAD_VARIABLES}
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        for name, value in unset.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
