"""Collects `.claims` files as tests. Until it meets one, it imports nothing but pytest."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from lemmacheck.language import Claim, Unreadable


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmacheck")
    group.addoption("--claim-seconds", type=float, default=5, metavar="S", help="The budget for one claim.")
    group.addoption("--allow-undecided", action="store_true", help="Skip undecided claims, which else fail.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimsFile | None:
    if file_path.suffix.lower() == ".claims" and not file_path.name.startswith("."):
        return ClaimsFile.from_parent(parent, path=file_path)
    return None


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        from lemmacheck.errors import LemmacheckError
        from lemmacheck.files import printable
        from lemmacheck.language import read_file

        try:
            entries = read_file(self.path).entries
        except LemmacheckError as error:
            raise self.CollectError(str(error)) from None
        names: set[str] = set()
        for entry in entries:
            name = printable(entry.label)
            if not name or name in names:
                name = f"{name} (line {entry.location.line})".lstrip()
            names.add(name)
            yield ClaimItem.from_parent(self, name=name, entry=entry)


class ClaimItem(pytest.Item):
    """Passes if the claim is proved, or has the verdict that its `@expect` names."""

    def __init__(self, *, entry: Claim | Unreadable, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.entry = entry

    def runtest(self) -> None:
        from lemmacheck.checking import check_all, exit_status
        from lemmacheck.files import printable

        (result,) = check_all([self.entry], seconds=self.config.getoption("claim_seconds"), cache=True)
        if result.as_expected:
            return
        place = (result.error and result.error.location) or self.entry.location
        lines = f"{place}: {result!r}".split("\n")
        if result.expected:
            lines.append(f"  it was expected to be {result.expected}")
        message = "\n".join(map(printable, lines))
        if exit_status([result]) == 3 and self.config.getoption("allow_undecided"):
            pytest.skip(message)
        pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.entry.location.line - 1, 0), self.name
