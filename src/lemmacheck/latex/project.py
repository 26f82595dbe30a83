"""Choosing the papers among the LaTeX files that are named or found."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.language.document import Unreadable
from lemmacheck.latex.paper import Entry, Paper, read_paper
from lemmacheck.latex.source import COMMENT, Source

_STANDS_ALONE = re.compile(rf"^\s*\\documentclass|(?i:{COMMENT.pattern})", re.MULTILINE)


def read_papers(paths: Sequence[Path], named: Collection[Path]) -> dict[Path, Sequence[Entry]]:
    """Return each file's entries. A file that another one inputs is read there only, with its macros.

    A file that is not in `named` came from a folder, and counts only if it has a class or a comment.
    """
    papers: dict[Path, Paper] = {}
    for path in paths:
        try:
            if path in named or _STANDS_ALONE.search(Source.open(path).text):
                papers[path] = read_paper(path)
        except LemmacheckError as error:
            papers[path] = Paper((Unreadable("", error.location or Location(str(path)), error),), frozenset())
    entries: dict[Path, Sequence[Entry]] = dict.fromkeys(paths, ())
    covered: set[Path] = set()
    for path in sorted(papers, key=lambda path: -len(papers[path].files)):
        if Path(os.path.realpath(path)) not in covered:
            entries[path] = papers[path].entries
            covered |= papers[path].files
    return entries
