"""Importing a study's modules from where they lie, here and in workers."""

import contextlib
import importlib
import importlib.util
import inspect
import sys
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.montecarlo.trials import Trial
from lemmacheck.study.discovery import FOLDERS
from lemmacheck.study.fingerprint import PACKAGE, fingerprint


class Namespace:
    """A study's imported modules, which are in `sys.modules` only while the study is at work.

    So two studies can share a process, and a new one never runs what an earlier one imported.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._modules: dict[str, ModuleType] = {}
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._displaced = self._withdraw()
            sys.modules.update(self._modules)
            sys.path.insert(0, str(self.root))
            importlib.invalidate_caches()
            # Bytecode is matched to its source by size and second, which a quick edit can leave unchanged.
            self._wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            sys.dont_write_bytecode = self._wrote_no_bytecode
            sys.path.remove(str(self.root))
            self._modules = self._withdraw()
            sys.modules.update(self._displaced)

    def load(self, name: str) -> ModuleType:
        """Import `simulations.x` from that folder, even if a `simulations.py` stands beside it."""
        folder = name.partition(".")[0]
        if folder in FOLDERS and "." in name and not (self.root / folder / "__init__.py").exists():
            path = self.root.joinpath(*name.split(".")[:-1], name.rpartition(".")[2] + ".py")
            spec = importlib.util.spec_from_file_location(name, path)
            if name not in sys.modules and spec and spec.loader:
                sys.modules[name] = importlib.util.module_from_spec(spec)
                try:
                    spec.loader.exec_module(sys.modules[name])
                except BaseException:
                    del sys.modules[name]
                    raise
        return importlib.import_module(name)

    def _withdraw(self) -> dict[str, ModuleType]:
        local = {path.stem for path in self.root.glob("*.py")}
        local |= {path.parent.name for path in self.root.glob("*/__init__.py")}
        names = [
            name
            for name, module in list(sys.modules.items())
            if (top := name.partition(".")[0]) in FOLDERS
            or (top in local and Path(getattr(module, "__file__", None) or "").is_relative_to(self.root))
        ]
        return {name: sys.modules.pop(name) for name in names}


def explain(root: Path, error: Exception, context: str = "") -> LemmacheckError:
    """Return an error that names the last line of the author's code to have run."""
    if isinstance(error, LemmacheckError) and error.location:
        return error
    message = error.message if isinstance(error, LemmacheckError) else f"{type(error).__name__}: {error}"
    location = None
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        if (
            path.is_relative_to(root)
            and not path.is_relative_to(PACKAGE)
            and "site-packages" not in path.parts
        ):
            location = Location(str(path.relative_to(root)), frame.lineno or 0)
    return LemmacheckError(message + context, location)


@dataclass(frozen=True)
class ExperimentCode:
    """An experiment's source as it was when the run began. It travels to workers with the trials."""

    root: Path
    script: Path
    source: str
    libraries: str

    @property
    def digest(self) -> str:
        return self.source + self.libraries

    def reference(self, trial: Trial) -> str:
        # What a closure or a partial has captured is in neither the code's hash nor the parameters.
        if not inspect.isfunction(trial) or not trial.__qualname__.isidentifier():
            raise LemmacheckError(
                "A trial must be a function defined at the top level of a module. "
                "Pass whatever varies as a parameter of the grid."
            )
        return f"{trial.__module__}:{trial.__name__}"

    def load(self, function: str, *, verify: bool) -> Trial:
        module, _, name = function.partition(":")
        with _worker.lock:
            try:
                return getattr(_worker.enter(self, verify=verify).load(module), name)
            except Exception as error:
                raise self.explain(error) from error

    def explain(self, error: Exception, context: str = "") -> LemmacheckError:
        return explain(self.root, error, context)


class _Worker:
    """A worker outlives a run, so it imports the study afresh whenever the code is another."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._code: ExperimentCode | None = None
        self._stack = contextlib.ExitStack()

    def enter(self, code: ExperimentCode, *, verify: bool) -> Namespace:
        if code != self._code:
            if verify and (
                not code.script.is_file() or fingerprint(code.root, code.script)[0] != code.source
            ):
                raise LemmacheckError(
                    f"A worker has other code. Each needs the same lemmacheck, and this study at {code.root}."
                )
            self._stack.close()
            self._code, self._namespace = code, Namespace(code.root)
            self._stack.enter_context(self._namespace)
        return self._namespace


_worker = _Worker()
