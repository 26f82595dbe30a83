"""Reading and showing users' text, and writing outputs so that an interrupted run leaves no half-written file."""

import contextlib
import os
import unicodedata
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location

Stamp = tuple[int, int] | None
_reads: ContextVar[dict[Path, Stamp]] = ContextVar("reads")


def stamp(path: Path) -> Stamp:
    """Return what changes when a file is saved, or None if it is missing."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def recording_reads() -> Iterator[dict[Path, Stamp]]:
    """Yield a table that fills with the files that are read, each with its stamp from just before."""
    token = _reads.set({})
    try:
        yield _reads.get()
    finally:
        _reads.reset(token)


def read_text(path: Path) -> str:
    """Return the text of a UTF-8 file, without a byte-order mark and with plain newlines."""
    if (reads := _reads.get(None)) is not None:
        reads.setdefault(path, stamp(path))
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = "This file is not UTF-8. Save it again with the encoding UTF-8."
        raise LemmacheckError(message, Location(str(path), line)) from None
    except OSError as error:
        raise LemmacheckError(f"Cannot read this file: {error.strerror}.", Location(str(path))) from None


def printable(text: str) -> str:
    """Return the text with control and invisible characters written as escapes."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp") else character
        for character in text
    )


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, creating its folder if needed."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LemmacheckError(f"Cannot write this file: {error.strerror}.", Location(str(path))) from None
