"""A small table: what an experiment records and a figure draws."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo.estimates import Estimate

ERROR_BAR_LEVEL = 0.95


class Table:
    """Rows of named numbers and text. An `Estimate` named x fills the columns x, x_low and x_high.

    >>> table = Table([{"d": 1, "mass": 0.5}, {"d": 2, "mass": 0.25}])
    >>> table.where(d=2)["mass"]
    array([0.25])
    """

    def __init__(self, rows: Iterable[Mapping[str, Any]] = ()) -> None:
        self.rows: list[dict[str, Any]] = []
        for row in rows:
            self.append(row)

    def append(self, row: Mapping[str, Any]) -> None:
        cells = {}
        for name, value in row.items():
            if isinstance(value, Estimate):
                low, high = value.interval(1 - ERROR_BAR_LEVEL)
                cells.update({name: value.value, f"{name}_low": low, f"{name}_high": high})
            else:
                cells[name] = _plain_cell(name, value)
        self.rows.append(cells)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __getitem__(self, column: str) -> NDArray:
        """Return a column, with NaN in the rows that lack it."""
        self._require(column)
        return np.array([np.nan if row.get(column) is None else row[column] for row in self.rows])

    def where(self, **values: Any) -> "Table":
        """Return the rows that have these values."""
        self._require(*values)
        return Table(row for row in self.rows if all(row.get(name) == values[name] for name in values))

    def groups(self, column: str) -> list[tuple[Any, "Table"]]:
        """Return each value of a column with its rows, in order of first appearance."""
        self._require(column)
        groups: dict[Any, Table] = {}
        for row in self.rows:
            groups.setdefault(row.get(column), Table()).rows.append(row)
        return list(groups.items())

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        columns = self.columns
        writer.writerow(map(_csv_cell, columns))
        writer.writerows([_csv_cell(row.get(name)) for name in columns] for row in self.rows)
        return text.getvalue()

    def _require(self, *columns: str) -> None:
        for column in columns:
            if self.rows and not any(column in row for row in self.rows):
                raise LemmacheckError(f"No column is named `{column}`. There are: {', '.join(self.columns)}.")


def _plain_cell(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise LemmacheckError(f"`{name}` is a {type(value).__name__}. Give a number, text or an estimate.")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        # The last digits of a float differ between processors.
        return f"{value:.9g}"
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        # A spreadsheet would run it as a formula.
        return "'" + value
    return value
