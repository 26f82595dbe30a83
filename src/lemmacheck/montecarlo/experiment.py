"""What an experiment is given (`Run`) and what it leaves (`Outcome`)."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo import estimates
from lemmacheck.montecarlo.comparisons import Comparison, Relation, Role, Series
from lemmacheck.montecarlo.estimates import Estimate
from lemmacheck.montecarlo.runner import Runner
from lemmacheck.montecarlo.table import Table
from lemmacheck.montecarlo.trials import Code, Statistics, Trial

Size = TypeVar("Size")

DEFAULT_RELATIVE_TOLERANCE = 0.1


def grid(**axes: Iterable[Any]) -> list[dict[str, Any]]:
    """Return every combination of the values, with the last name varying fastest.

    >>> grid(d=[1, 2], n=[10])
    [{'d': 1, 'n': 10}, {'d': 2, 'n': 10}]
    """
    for name, values in axes.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise LemmacheckError(f"A grid takes a list for each name. Write `{name}=[{values!r}]`.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


@dataclass(frozen=True)
class Sample:
    """The independent trials at one point of a grid, whose parameters are `at`."""

    at: dict[str, Any]
    trials: list[Statistics]

    def __len__(self) -> int:
        return len(self.trials)

    def __getitem__(self, statistic: str) -> NDArray:
        """Return one statistic, with one row for each trial."""
        if not all(statistic in trial for trial in self.trials):
            names = ", ".join(self.trials[0])
            raise LemmacheckError(f"Not every trial returned `{statistic}`. The first returned: {names}.")
        return np.array([trial[statistic] for trial in self.trials])

    def rate(self, statistic: str) -> Estimate:
        """Estimate the probability that a Boolean statistic is true."""
        outcomes = self[statistic]
        if outcomes.ndim != 1 or not np.isin(outcomes, (0, 1)).all():
            raise LemmacheckError(f"A rate needs `{statistic}` to be True or False in each trial.")
        return estimates.proportion(int(outcomes.sum()), len(outcomes))

    def median(self, statistic: str) -> Estimate:
        return estimates.quantile(self[statistic])

    def mean(self, statistic: str) -> Estimate:
        return estimates.mean(self[statistic])


@dataclass(frozen=True)
class Outcome:
    """A finished experiment. All its intervals hold together, except with `error_probability`."""

    name: str
    trials: int
    error_probability: float
    comparisons: tuple[Comparison, ...]
    tables: Mapping[str, Table]
    captions: Mapping[str, str]
    notes: tuple[str, ...]

    @property
    def series(self) -> list[Series]:
        groups: dict[tuple[str, Role, bool], list[Comparison]] = {}
        for item in self.comparisons:
            groups.setdefault((item.label, item.role, item.inside_hypotheses), []).append(item)
        series = [Series(*key, tuple(group)) for key, group in groups.items()]
        return sorted(series, key=lambda item: item.role == "control")

    @property
    def as_expected(self) -> bool:
        return all(series.as_expected for series in self.series)

    def to_json(self) -> dict[str, Any]:
        """Return plain data. JSON has no infinity or NaN, so those become "inf", "-inf" and "nan"."""
        comparisons = [
            {**asdict(item), "position": item.position, "verdict": item.verdict} for item in self.comparisons
        ]
        return _finite(
            {
                "name": self.name,
                "as_expected": self.as_expected,
                "trials": self.trials,
                "error_probability": self.error_probability,
                "comparisons": comparisons,
                "tables": {name: table.rows for name, table in self.tables.items()},
                "notes": list(self.notes),
            }
        )


class Run:
    """An experiment's means to run trials, compare them with bounds, and record what it found."""

    def __init__(
        self, name: str, runner: Runner | None = None, *, full: bool = False, code: Code | None = None
    ) -> None:
        self.name = name
        self.full = full
        self.error_probability = 0.001
        self._runner = runner or Runner()
        self._code = code
        self._trials = 0
        self._comparisons: list[tuple[Estimate, Callable[..., Comparison]]] = []
        self._tables: dict[str, Table] = {}
        self._captions: dict[str, str] = {}
        self._notes: list[str] = []

    def size(self, quick: Size, *, full: Size) -> Size:
        """Choose between a quick setting and the one for `--full`."""
        return full if self.full else quick

    def trials(self, trial: Trial, points: Iterable[Mapping[str, Any]], *, count: int) -> list[Sample]:
        """Call `trial(rng, **point)` `count` times at each point, and return one sample for each."""
        parameters = [dict(point) for point in points]
        results = self._runner.run(self.name, trial, parameters, count=count, code=self._code)
        self._trials += count * len(parameters)
        return [Sample(point, trials) for point, trials in zip(parameters, results, strict=True)]

    def compare(
        self,
        label: str,
        measured: Estimate | float,
        *,
        at: Mapping[str, Any] | None = None,
        inside: bool = True,
        known_false: bool = False,
        **bound: float,
    ) -> None:
        """Compare a measurement with `at_most=`, `at_least=`, or `equals=` and optionally `tolerance=`.

        `inside=False` says that the point is outside the theorem's hypotheses. `known_false=True` says
        that the source's own statement is false, and should be rejected at some point under this label.
        """
        self._add(label, measured, at, "known_false" if known_false else "bound", inside, bound)

    def control(
        self, label: str, measured: Estimate | float, *, at: Mapping[str, Any] | None = None, **bound: float
    ) -> None:
        """Compare with a bound made false on purpose. Some point under this label must reject it."""
        self._add(label, measured, at, "control", True, bound)

    def record(self, table: str, /, **row: Any) -> None:
        """Add a row to a table, for figures and for `simulate --json`."""
        self._tables.setdefault(table, Table()).append(row)

    def show(self, table: str, caption: str) -> None:
        """Print a recorded table in the report."""
        if table not in self._tables:
            raise LemmacheckError(f"Record the rows of `{table}` before showing it.")
        self._captions[table] = caption

    def note(self, text: str) -> None:
        """Add a paragraph, such as one that quotes measured figures, to the report."""
        self._notes.append(text)

    def finish(self) -> Outcome:
        """Share the error probability equally among the comparisons (Bonferroni), and decide them."""
        if not 0 < self.error_probability < 1:
            raise LemmacheckError("`error_probability` must lie strictly between 0 and 1.")
        if not self._comparisons and not self._tables:
            raise LemmacheckError("This experiment compares and records nothing. Call `run.compare`.")
        share = self.error_probability / max(1, len(self._comparisons))
        comparisons = []
        for estimate, comparison in self._comparisons:
            low, high = estimate.interval(share)
            comparisons.append(comparison(low=low, high=high, level=1 - share))
        return Outcome(
            self.name,
            self._trials,
            self.error_probability,
            tuple(comparisons),
            self._tables,
            self._captions,
            tuple(self._notes),
        )

    def _add(
        self,
        label: str,
        measured: Estimate | float,
        at: Mapping[str, Any] | None,
        role: Role,
        inside: bool,
        bound: Mapping[str, float],
    ) -> None:
        relation = _relation(label, bound)
        value = float(bound[relation])
        estimate = measured if isinstance(measured, Estimate) else estimates.known(measured)
        point = Table([at or {}]).rows[0]
        if math.isnan(value) or math.isnan(estimate.value):
            side = "bound" if math.isnan(value) else "measurement"
            raise LemmacheckError(f"{label}: the {side} is undefined at {point}. Leave that point out.")
        default_tolerance = DEFAULT_RELATIVE_TOLERANCE * abs(value) if relation == "equals" else 0.0
        tolerance = float(bound.get("tolerance", default_tolerance))
        fields = (label, point, role, bool(inside), relation, value, tolerance, estimate.value)
        self._comparisons.append((estimate, partial(Comparison, *fields, method=estimate.method)))


def _relation(label: str, bound: Mapping[str, float]) -> Relation:
    match sorted(bound):
        case ["at_most"]:
            return "at_most"
        case ["at_least"]:
            return "at_least"
        case ["equals"] | ["equals", "tolerance"]:
            return "equals"
    raise LemmacheckError(
        f"{label}: give one of `at_most=`, `at_least=` and `equals=` (which may have a `tolerance=`)."
    )


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
