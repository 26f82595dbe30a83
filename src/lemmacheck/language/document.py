"""What reading a file yields."""

from dataclasses import dataclass, field

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.kernel.tree import Expr, Statement


@dataclass(frozen=True)
class Claim:
    """A labelled statement. `statement` has the definitions written out; the readings keep their names."""

    label: str
    location: Location
    sections: tuple[str, ...]
    statement: Statement
    reading: str
    link_readings: tuple[str, ...]
    tags: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def expected(self) -> str | None:
        """The verdict that `@expect` names."""
        return self.tags.get("expect")


@dataclass(frozen=True)
class Unreadable:
    """A claim or other line that could not be read."""

    label: str
    location: Location
    error: LemmacheckError


@dataclass(frozen=True)
class Definition:
    """`body` has other definitions written out. It may have free variables besides the parameters."""

    name: str
    parameters: tuple[str, ...]
    body: Expr
    location: Location


@dataclass(frozen=True)
class Document:
    """A file's entries in source order, and its definitions, imported ones included.

    Where a name is defined twice, the one in a later section has the key "Section title/name".
    """

    entries: tuple[Claim | Unreadable, ...]
    definitions: dict[str, Definition]
