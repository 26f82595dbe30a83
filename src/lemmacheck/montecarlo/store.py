"""Finished trials on disk, so that a killed run resumes and an unchanged one is not repeated."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.montecarlo.trials import Statistics

SCHEMA = """
CREATE TABLE IF NOT EXISTS trials (
    code TEXT, stream TEXT, trial INTEGER, statistics TEXT, PRIMARY KEY (code, stream, trial)
) WITHOUT ROWID
"""


class TrialStore:
    """One experiment's trials, in SQLite. Opening it drops those that other code produced."""

    def __init__(self, path: Path, code: str) -> None:
        self._path, self._code = path, code
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._open()
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                # A damaged file costs only the time to run its trials again.
                self._database.close()
                path.unlink()
                self._open()
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from None

    def _open(self) -> None:
        self._database = sqlite3.connect(self._path, timeout=60)
        # A killed process loses nothing this way. After a power cut, the check below finds the damage.
        self._database.execute("PRAGMA synchronous = OFF")
        if self._database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("damaged")
        with self._database:
            self._database.execute(SCHEMA)
            self._database.execute("DELETE FROM trials WHERE code != ?", (self._code,))

    def load(self, stream: str, count: int) -> dict[int, Statistics]:
        query = "SELECT trial, statistics FROM trials WHERE code = ? AND stream = ? AND trial < ?"
        try:
            rows = self._database.execute(query, (self._code, stream, count))
            return {index: json.loads(text) for index, text in rows}
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise self._unusable(error) from None

    def save(self, stream: str, trials: Iterable[tuple[int, str]]) -> None:
        rows = [(self._code, stream, index, text) for index, text in trials]
        try:
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?)", rows)
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def close(self) -> None:
        self._database.close()

    def _unusable(self, error: Exception) -> LemmacheckError:
        message = f"Cannot keep trials here ({error}). Delete the file, or run with --no-cache."
        return LemmacheckError(message, Location(str(self._path)))
