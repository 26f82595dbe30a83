"""What each kind of `% lemmacheck:` comment does."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.language.layout import read_tags
from lemmacheck.language.reader import read_file
from lemmacheck.language.tokens import Fault
from lemmacheck.language.vocabulary import closest
from lemmacheck.latex.comments import Comments, Context
from lemmacheck.latex.displays import Formulae
from lemmacheck.latex.expansion import Expander
from lemmacheck.latex.items import refusal
from lemmacheck.latex.names import Glossary
from lemmacheck.latex.source import Source

_FOR_NEXT_FORMULA = ("for", "check", "inline", "skip", "expect")
_KINDS = (*_FOR_NEXT_FORMULA, "assume", "import")
_DEFINES = re.compile(r":=|≔|\\coloneqq?(?![a-z])|\\triangleq")
_STATES_A_CONDITION = re.compile(r"[<>=≤≥≠∈~]|\\(?:[lgn]e|in|sim)|\b(?:real|integer)\b|\bin *[(\[]")
_REMARK = re.compile(r"(?<!\\)%.*|\s#\s.*")


@dataclass
class Request:
    """What the comments say about the next formula. `inline` is its stand-in if no display comes."""

    location: Location
    conditions: list[tuple[str, Location]] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    skip: str = ""
    wants_inline: bool = False
    inline: Formulae | None = None
    paragraph_ended: bool = False


class Directives:
    def __init__(self, expander: Expander, report: Callable[[str, Location], None]) -> None:
        self.expander = expander
        self.report = report
        self.glossary = Glossary()
        self.context = Context()
        self.request: Request | None = None

    def _expand(self, text: str) -> list[str]:
        inner = Expander(Source(text, self.expander.source.path))
        inner.macros, inner.in_math = self.expander.macros, True
        return [token for token, _ in iter(inner.next, None)]

    def read(self, text: str, location: Location) -> None:
        text = _REMARK.sub("", text).strip()
        match = re.match(r"@?([A-Z]?[a-z]*)\b\s*(.*)", text)
        word, rest = (match[1].lower(), match[2]) if match else ("", "")
        is_unknown = False
        try:
            if (command := re.match(r"\\[A-Za-z]+", text)) and command[0] in self.expander.macros.readers:
                self._expand(text.replace(r"\newcommand", r"\renewcommand"))
            elif word in _FOR_NEXT_FORMULA or word == "note":
                self._add_to_request(word, rest, location)
            elif word == "assume":
                self.context = Comments(self.glossary, self._expand).assume(self.context, rest.rstrip(".,"))
            elif word == "import":
                self._import(rest, location)
            elif _DEFINES.search(text):
                self._define(text, location)
            else:
                word, is_unknown = closest(text.partition(" ")[0], _KINDS) or "", True
                hint = f"Did you mean `{word}`?" if word else f"Start it with one of: {', '.join(_KINDS)}."
                raise refusal(f"This comment is not understood. {hint}")
        except Fault as fault:
            self.report(fault.message, location)
            broken = f"The comment at {location} cannot be read, and this depends on it."
            if is_unknown and word in _FOR_NEXT_FORMULA:
                self._add_to_request("skip", broken, location)
            elif word in ("assume", "import") or (is_unknown and _STATES_A_CONDITION.search(text)):
                self.context = replace(self.context, scope=replace(self.context.scope, broken=broken))

    def _add_to_request(self, word: str, rest: str, location: Location) -> None:
        request = self.request = self.request or Request(location)
        if word == "skip":
            request.skip = rest or "A comment asks for it to be skipped."
        elif word in ("expect", "note"):
            request.tags |= read_tags(f"@{word} {rest}", 0)
        elif conditions := (rest if word == "for" else rest.removeprefix("for")).strip(" .,"):
            request.conditions.append((re.sub(r"^all\s", "", conditions), location))
        request.wants_inline |= word == "inline"

    def _define(self, text: str, location: Location) -> None:
        comments = Comments(self.glossary, self._expand)
        start, body = _DEFINES.split(re.sub(r"^(let|define)\s", "", text), maxsplit=1)
        name, parameters = comments.defined_name(self.context, start)
        try:
            self.context = comments.define(self.context, name, parameters, body.rstrip(" ."), location)
        except Fault:
            lost = refusal(f"The definition of `{name}` at {location} cannot be read. Mend it first.")
            self.context = replace(self.context, scope=self.context.scope.defining(name, lost))
            raise

    def _import(self, name: str, location: Location) -> None:
        try:
            definitions = read_file(Path(location.file).parent / name.strip("\"'")).definitions
        except LemmacheckError as error:
            raise refusal(f"Cannot import {error}") from None
        scope = self.context.scope
        self.context = replace(
            self.context, scope=replace(scope, definitions=scope.definitions | definitions)
        )

    def context_for(self, request: Request | None) -> Context:
        """Return the context with the next formula's own conditions."""
        context = self.context
        if not request or not request.conditions:
            return context
        try:
            text = ", ".join(conditions for conditions, _ in request.conditions)
            return Comments(self.glossary, self._expand).assume(context, text)
        except Fault as fault:
            raise LemmacheckError(fault.message, request.conditions[0][1]) from None
