"""Certificates kept between runs, one file for each statement. A cache that fails only costs time."""

import contextlib
import functools
import hashlib
import os
from pathlib import Path

from lemmacheck.checking.records import Record, read_record
from lemmacheck.errors import LemmacheckError
from lemmacheck.files import read_text, write_atomically
from lemmacheck.kernel.encoding import fingerprint
from lemmacheck.kernel.tree import Statement

NAME_DIGITS = 24


def default_folder() -> Path:
    if folder := os.environ.get("LEMMACHECK_CACHE"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("lemmacheck", appauthor=False) / "certificates"


@functools.cache
def search_version() -> str:
    """A digest of the search and the kernel. What one version left undecided, the next tries again."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted([*package.glob("search/**/*.py"), *package.glob("kernel/**/*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, statement: Statement) -> Path:
        return self._path(fingerprint(statement))

    def _path(self, digest: str) -> Path:
        return self.folder / f"{digest[:NAME_DIGITS]}.json"

    def load(self, statement: Statement) -> Record | None:
        digest = fingerprint(statement)
        try:
            record = read_record(read_text(self._path(digest)))
        except LemmacheckError:
            return None
        return record if fingerprint(record.statement) == digest else None

    def store(self, record: Record) -> None:
        with contextlib.suppress(LemmacheckError):
            write_atomically(self.path(record.statement), record.to_text())


def open_cache(cache: bool | str | os.PathLike[str] | None) -> Cache | None:
    if cache is None or cache is False:
        return None
    return Cache(default_folder() if cache is True else Path(cache))
