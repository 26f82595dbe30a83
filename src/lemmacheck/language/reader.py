"""Reading claims files: claims, definitions, assumptions, sections and imports."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from lemmacheck import files
from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.kernel.tree import Expr
from lemmacheck.language.document import Claim, Definition, Document, Unreadable
from lemmacheck.language.layout import Block, blocks, read_tags, tags_start
from lemmacheck.language.limits import MAX_IMPORT_DEPTH
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import Fault, tokenize
from lemmacheck.language.vocabulary import closest

_LEVELS = {"section": 1, "subsection": 2}
_DIRECTIVES = ("assume", "import", *_LEVELS)
_FIRST_WORD = re.compile(r"\s*(\w*)\s*")
_LABEL = re.compile(r"(.*):(?!=)")
_LABELLED_RELATION = re.compile(r"[^:\n]*:(?:.*[<>=≤≥≠]|[^\S\n]*\n)")
# No statement starts like this, and the line above would mean something else without it.
_CONTINUES = re.compile(
    r"\s*(?:(?:for|and|or|implies|iff)\s|[,*/<>=≤≥]|\+[^<>=≤≥\n]*(?:$|\sfor\s))(?![^\n]*:)"
)
_DEFINES = re.compile(":=|≔")


def _label(text: str) -> tuple[str, int]:
    """Return the label, which runs to the first line's last colon, and where the statement starts."""
    match = _LABEL.match(text)
    return (" ".join(match[1].split()), match.end()) if match else ("", 0)


def _claim(block: Block, scope: Scope, default_label: str) -> Claim:
    text = block.text
    end = tags_start(text)
    label, start = _label(text[:end])
    tokens = tokenize(text[start:end], start)
    if not tokens:
        raise Fault("There is no statement here. Write one, such as `x^2 >= 0 for x real`.", start)
    claim = scope.claim(tokens, label or default_label, block.location)
    return replace(claim, tags=read_tags(text, end)) if text[end:] else claim


class _Reader:
    """Reads one file. `imported` is shared with the files that it imports, so that each is read once."""

    def __init__(self, file: str, importers: tuple[Path, ...], imported: dict[Path, "_Reader"]) -> None:
        self.file = file
        self.importers = importers
        self.imported = imported
        self.scopes = [Scope()]  # the file's, then those of the open section and subsection
        self.titles: list[str] = []
        self.entries: list[Claim | Unreadable] = []
        self.definitions: dict[str, Definition] = {}

    def read(self, text: str) -> Document:
        for block, following in pairwise([*blocks(text, self.file), Block(self.file)]):
            kind = self._kind(block.text)
            try:
                if kind not in _LEVELS and kind != "import" and _CONTINUES.match(following.text):
                    message = f"Line {following.location.line} seems to continue this one. Indent it."
                    raise Fault(message, 0)
                self._read_block(block, kind)
            except Fault as fault:
                self._record(block, kind, fault)
        return Document(tuple(self.entries), self.definitions)

    def _kind(self, text: str) -> str:
        text = text[: tags_start(text)]
        word = _first_word(text)[0]
        if word in _DIRECTIVES and not _LABELLED_RELATION.match(text):
            return word
        return "definition" if _DEFINES.search(text[_label(text)[1] :]) else "claim"

    def _read_block(self, block: Block, kind: str) -> None:
        text, scope = block.text, self.scopes[-1]
        start = _first_word(text)[1]
        if kind == "claim":
            claim = _claim(block, scope, f"line {block.location.line}")
            self.entries.append(replace(claim, sections=tuple(filter(None, self.titles))))
        elif kind in _LEVELS:
            self._open(_LEVELS[kind], block.lines[0][start:].strip())
            if block.lines[1:]:
                message = "An indented line continues the title above it. Start it at the margin."
                raise Fault(message, len(block.lines[0]) + 1)
        elif text[tags_start(text) :]:
            raise Fault("Only a claim takes tags. Use a `#` comment here.", tags_start(text))
        elif kind == "assume":
            self.scopes[-1] = scope.assuming(tokenize(text[start:], start), 0)
        elif kind == "import":
            self._import(text[start:], start)
        else:
            self._define(scope.definition(tokenize(text), block.location))

    def _record(self, block: Block, kind: str, fault: Fault) -> None:
        """Report a fault, and keep later claims from being read without what it lost."""
        label, start = _label(block.text)
        line, scope = block.location.line, self.scopes[-1]
        if kind == "claim" and fault.message != scope.broken:
            word = _first_word(block.text)[0]
            directive = closest(word, _DIRECTIVES) if len(word) > 4 and label in ("", word) else None
            if directive and (not label or word.lower() == directive):
                kind, fault = directive, Fault(f"Did you mean `{directive} ...`, with no colon?", 0)
        if kind == "definition":
            name = _defined_name(block.text[start:])
            lost = Fault(f"The definition of `{name}` at line {line} cannot be read. Mend it first.", 0)
            self.scopes[-1] = scope.defining(name, lost)
        elif kind != "claim":
            self.scopes[-1] = replace(scope, broken=f"Line {line} cannot be read, and this depends on it.")
        label = (label or f"line {line}") if kind == "claim" else kind
        self.entries.append(Unreadable(label, block.location, block.error(fault)))

    def _open(self, level: int, title: str) -> None:
        del self.scopes[level:], self.titles[level - 1 :]
        while len(self.scopes) <= level:
            self.scopes.append(self.scopes[-1])
            self.titles.append("")
        self.titles[-1] = title

    def _define(self, definition: Definition) -> None:
        name, scope = definition.name, self.scopes[-1]
        earlier = scope.definitions.get(name)
        inherited = self.scopes[-2].definitions.get(name) if self.titles else None
        if isinstance(earlier, Definition) and earlier is not inherited:
            if (earlier.parameters, earlier.body) == (definition.parameters, definition.body):
                return
            message = (
                f"`{name}` is already defined at {earlier.location}. Rename one, or start a new `section`."
            )
            raise Fault(message, 0)
        self.scopes[-1] = scope.defining(name, definition)
        if self.definitions.setdefault(name, definition) is not definition:
            self.definitions["/".join([*filter(None, self.titles), name])] = definition

    def _import(self, text: str, position: int) -> None:
        match = re.fullmatch(r"""["'“]([^\n\0]+)["'”]""", text)
        if not match:
            raise Fault('Put the file\'s name in quotes, as in `import "volume.claims"`.', position)
        path = Path(self.file).parent / match[1]
        try:
            source = files.read_text(path)
        except LemmacheckError as error:
            raise Fault(f"Cannot import {error}", position) from None
        identity = path.resolve()
        if identity in self.importers:
            raise Fault(f"`{match[1]}` imports this file in turn. Move what they share to a third.", position)
        if len(self.importers) > MAX_IMPORT_DEPTH:
            raise Fault(f"Imports are nested deeper than the limit of {MAX_IMPORT_DEPTH} files.", position)
        if identity not in self.imported:
            reader = _Reader(str(path), (*self.importers, identity), self.imported)
            reader.read(source)
            self.imported[identity] = reader
        reader = self.imported[identity]
        exported = reader.scopes[0]
        if exported.broken:
            cause = next(e for e in reader.entries if isinstance(e, Unreadable) and e.label in _DIRECTIVES)
            raise Fault(f"Cannot import {cause.error}", position)
        for name, definition in exported.definitions.items():
            if name in self.scopes[-1].variables:
                raise Fault(f"`{match[1]}` defines `{name}`, an assumed variable here. Rename one.", position)
            if isinstance(definition, Fault):
                lost = Fault(f"In `{match[1]}`: {definition.message}", 0)
                self.scopes[-1] = self.scopes[-1].defining(name, lost)
            else:
                self._define(definition)


def _first_word(text: str) -> tuple[str, int]:
    match = _FIRST_WORD.match(text)
    assert match
    return match[1], match.end()


def _defined_name(text: str) -> str:
    """Return the name that an unreadable definition was meant to have."""
    head = re.split(r"[(:≔]", text)[0].split()
    try:
        return tokenize(head[-1])[0].text
    except (Fault, IndexError):
        return ""


def read_text(text: str, name: str = "<text>") -> Document:
    """Read the contents of a claims file. Imports are looked up beside the path `name`."""
    return _Reader(name, (Path(name).resolve(),), {}).read(text)


def read_file(path: str | Path) -> Document:
    """Read a claims file. Raises `LemmacheckError` only if the file itself cannot be read."""
    return read_text(files.read_text(Path(path)), str(path))


def parse_claim(text: str) -> Claim:
    """Read one claim, whose label is optional.

    >>> parse_claim("2x ≤ 1 + x² for x real").reading
    '2*x <= 1 + x^2 for x real'
    """
    block = next(blocks(text, "<claim>", single=True), Block("<claim>", [1], [""]))
    try:
        return _claim(block, Scope(), "claim")
    except Fault as fault:
        raise block.error(fault) from None


def parse_expression(text: str, variables: Iterable[str] = ()) -> Expr:
    """Read an expression in which only `variables` may occur."""
    try:
        tokens = tokenize(text)
        if not tokens:
            raise Fault("There is no expression here.", 0)
        return Scope(variables=dict.fromkeys(variables)).expression(tokens)
    except Fault as fault:
        raise LemmacheckError(fault.message, Location("<expression>", 1, fault.position + 1)) from None
