"""Loading a claims file for use from Python."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from lemmacheck import language
from lemmacheck.errors import LemmacheckError
from lemmacheck.evaluate.formula import Formula


class Book:
    """A file's `definitions`, by name and also as attributes, and its `claims` in source order."""

    def __init__(self, document: language.Document) -> None:
        self.definitions = {
            name: Formula(name, definition.parameters, definition.body)
            for name, definition in document.definitions.items()
        }
        self.claims: list[language.Claim] = []
        for entry in document.entries:
            if isinstance(entry, language.Unreadable):
                raise entry.error
            self.claims.append(entry)

    def claim(self, label: str) -> language.Claim:
        """Return the one claim with this label."""
        found = [claim for claim in self.claims if claim.label == label]
        if len(found) > 1:
            raise LemmacheckError(f"{len(found)} claims are labelled `{label}`. Pick one from `.claims`.")
        if not found:
            labels = (claim.label for claim in self.claims)
            raise LemmacheckError(f"No claim is labelled `{label}`.{_suggestion(label, labels)}")
        return found[0]

    def __getattr__(self, name: str) -> Formula:
        # Unpickling asks for attributes before there are any.
        definitions = vars(self).get("definitions", {})
        if name not in definitions:
            raise AttributeError(f"The file does not define `{name}`.{_suggestion(name, definitions)}")
        return definitions[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.definitions]

    def __repr__(self) -> str:
        return f"<{len(self.claims)} claims; definitions: {', '.join(self.definitions) or 'none'}>"


def load(path: str | Path) -> Book:
    """Read a claims file, without checking it. Anything unreadable in it raises a LemmacheckError."""
    return Book(language.read_file(Path(path)))


def _suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean `{close}`?" for close in difflib.get_close_matches(name, list(known), n=1))
