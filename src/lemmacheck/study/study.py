"""Running a study's experiments and drawing its figures."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo import Outcome, Run, Runner, Table
from lemmacheck.study.discovery import Script, find_scripts, select
from lemmacheck.study.fingerprint import fingerprint
from lemmacheck.study.importing import ExperimentCode, Namespace, explain


@dataclass(frozen=True)
class Drawing:
    """A figure's files, and the experiments whose tables it drew."""

    script: Script
    files: tuple[Path, ...]
    experiments: tuple[str, ...]


class Study:
    """The study in the folder `root`. Each experiment runs once, however many figures use it."""

    def __init__(self, root: str | Path, runner: Runner | None = None, *, full: bool = False) -> None:
        self.root = Path(root).resolve()
        self.runner = runner or Runner()
        self.full = full
        self.experiments = find_scripts(self.root / "simulations", ["simulate"])
        self.figures = find_scripts(self.root / "figures", ["compute", "draw"])
        self._namespace = Namespace(self.root)
        self._outcomes: dict[str, Outcome] = {}
        self._consulted: list[str] = []

    @property
    def claims_files(self) -> list[Path]:
        return sorted((self.root / "bounds").rglob("[!.]*.claims"))

    def simulate(self, name: str) -> Outcome:
        """Run `simulations/NAME.py`."""
        (script,) = select(self.experiments, [name], "experiment")
        self._consulted.append(script.name)
        if script.name not in self._outcomes:
            code = ExperimentCode(self.root, script.path, *fingerprint(self.root, script.path))
            run = Run(script.name, self.runner, full=self.full, code=code)
            with self._running(script) as module:
                module.simulate(run)
                self._outcomes[script.name] = run.finish()
        return self._outcomes[script.name]

    def table(self, experiment: str, table: str) -> Table:
        """Return a table that an experiment recorded."""
        tables = self.simulate(experiment).tables
        if table not in tables:
            raise LemmacheckError(f"`{experiment}` has no table `{table}`. It has: {', '.join(tables)}.")
        return tables[table]

    def draw(self, name: str) -> Drawing:
        """Run `figures/NAME.py`, and write NAME.pdf, NAME.png and NAME.csv beside it."""
        from lemmacheck import plotting

        (script,) = select(self.figures, [name], "figure")
        self._consulted.clear()
        with self._running(script) as module, plotting.style():
            table = Table(module.compute(self))
            files = plotting.save(module.draw(table), table, script.path.with_suffix(""))
        return Drawing(script, files, tuple(dict.fromkeys(self._consulted)))

    @contextlib.contextmanager
    def _running(self, script: Script) -> Iterator[ModuleType]:
        with self._namespace:
            try:
                yield self._namespace.load(f"{script.path.parent.name}.{script.name}")
            except Exception as error:
                raise explain(self.root, error) from error
