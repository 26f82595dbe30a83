"""What reading a file yields."""

import re
from dataclasses import dataclass, field, replace

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.kernel.tree import Expr, Statement, Variable, variable_names
from lemmacheck.language.typesetting import LatexPrinter

SKIP_COMMENT = "% lemmacheck: skip"


@dataclass(frozen=True, repr=False)
class Claim:
    """A labelled statement. `statement` has the definitions written out; the readings keep their names.

    `written` is the tree that the reading was printed from. It serves only for typesetting.
    """

    label: str
    location: Location
    sections: tuple[str, ...]
    statement: Statement
    reading: str
    link_readings: tuple[str, ...]
    tags: dict[str, str] = field(default_factory=dict, hash=False)
    written: Statement | None = field(default=None, kw_only=True, compare=False)

    @property
    def latex(self) -> str:
        """The reading, for mathematics mode."""
        return " ".join(self.latex_parts).strip()

    @property
    def latex_parts(self) -> list[str]:
        """The conclusion and then each condition, so that a line may break between them."""
        printer, word = LatexPrinter(self.statement.variables), r"\quad \text{for } "
        written = self.written or self.statement
        mentioned = {name for part in self.statement.conditions for name in variable_names(part)}
        *others, last = [printer.text(written.conclusion), *printer.conditions(written, mentioned)]
        return [text + (r", \;" if index else word) for index, text in enumerate(others)] + [last]

    def __repr__(self) -> str:
        return f"<{self.location}: {self.reading}>"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"

    @property
    def expected(self) -> str | None:
        """The verdict that `@expect` names."""
        return self.tags.get("expect")


@dataclass(frozen=True, repr=False)
class Display(Claim):
    """A claim read from LaTeX, with what its verdict must take into account.

    notes: how it was read, where that is not evident.
    opaque: the LaTeX of each variable that stands for a term that is not looked into.
    unranged: variables with no stated range. The statement takes them to be real.
    doubt: why a counterexample would not show that the author is wrong. `comment` would remove the doubt.
    asides: links that may be meant as conditions, so that a failure counts only if they are proved.
    steps: links that look like steps of a derivation, and not like definitions or hypotheses.
    unread: why some links are missing from the statement.
    has_odd_root: whether a root such as the cube root, which is written as a power, may have lost its domain.
    """

    notes: tuple[str, ...] = ()
    opaque: dict[str, str] = field(default_factory=dict, hash=False)
    unranged: tuple[str, ...] = ()
    doubt: str | None = None
    comment: str = ""
    asides: tuple[int, ...] = ()
    steps: tuple[int, ...] = ()
    unread: str | None = None
    has_odd_root: bool = False

    def on_positive_values(self) -> "Display":
        """Return the same display, with every variable that has no stated range taken to be positive."""
        conditions = (*self.statement.conditions, *(Variable(name) > 0 for name in self.unranged))
        reading = re.sub(rf"\b({'|'.join(self.unranged)}) real\b", r"\1 > 0", self.reading)
        return replace(self, statement=replace(self.statement, conditions=conditions), reading=reading)


@dataclass(frozen=True)
class Skipped:
    """A display that is not checked. `comment` is one to paste above it."""

    label: str
    location: Location
    sections: tuple[str, ...]
    reason: str
    comment: str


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
