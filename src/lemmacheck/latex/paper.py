"""Walking through a paper: its environments, its comments and its displays."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.language.document import Display, Skipped, Unreadable
from lemmacheck.language.tokens import Fault
from lemmacheck.latex.binding import unbalanced_brace
from lemmacheck.latex.comments import Context
from lemmacheck.latex.directives import Directives, Request
from lemmacheck.latex.displays import Formulae, read_display
from lemmacheck.latex.expansion import Expander
from lemmacheck.latex.source import PARAGRAPH, Source, Tex, joined
from lemmacheck.latex.symbols import RELATIONS, SYNONYMS, WITH_COLUMNS, is_display_environment

Entry = Display | Skipped | Unreadable

_SECTIONS = {r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_THEOREMS = "theorem lemma proposition corollary claim fact definition remark example assumption proof"
_ROOT_COMMENT = re.compile(r"^%\s*!\s*TeX\s+root\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$"}
_PROSE_KEPT = 200
_GROUP = r"\begingroup"
_OPENS_GROUP, _CLOSES_GROUP = (_GROUP, r"\bgroup"), (r"\endgroup", r"\egroup")


@dataclass(frozen=True)
class Paper:
    """One entry for each display, and one for each fault, in the order in which TeX would meet them."""

    entries: tuple[Entry, ...]
    files: frozenset[Path]


@dataclass
class _Opened:
    """An open environment or brace. `context` is what to go back to at an environment's end."""

    name: str
    location: Location
    context: Context | None = None
    title: str = ""
    is_labelled: bool = False
    is_argument: bool = False


@dataclass
class _Walk:
    expander: Expander
    entries: list[Entry] = field(default_factory=list)
    opened: list[_Opened] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)
    theorems: dict[str, str] = field(
        default_factory=lambda: {name: name.title() for name in _THEOREMS.split()}
    )
    last_theorem: str = ""
    prose: str = ""
    previous: str = ""
    held: Tex | None = None

    def __post_init__(self) -> None:
        self.directives = Directives(self.expander, self._report)

    def _report(self, message: str, location: Location, label: str = "") -> None:
        self.entries.append(Unreadable(label, location, LemmacheckError(message, location)))

    def run(self) -> None:
        expander = self.expander
        while True:
            try:
                if not self.held and (text := expander.source.skip_prose()).strip():
                    self._words(text)
                token, self.held = self.held or expander.next(), None
                if token is None:
                    break
                self._token(*token)
            except Fault as fault:
                self._report(fault.message, expander.location(fault.position))
        self._settle_request()
        self._close("")

    def _words(self, text: str) -> None:
        self.prose, self.previous = (self.prose + text)[-_PROSE_KEPT:], ""
        if (request := self.directives.request) and request.inline and request.paragraph_ended:
            self._settle_request()

    def _token(self, text: str, line: int) -> None:
        source, location = self.expander.source, self.expander.location(line)
        if text == "{":
            self._open_brace(location)
        elif text == "}":
            if next((opened.name for opened in reversed(self.opened) if opened.name != _GROUP), "") == "{":
                while self.opened[-1].name == _GROUP:
                    self._pop()
                self._pop()
        elif text in _OPENS_GROUP:
            self.opened.append(_Opened(_GROUP, location))
            self.expander.macros.enter()
        elif text in _CLOSES_GROUP:
            if self.opened and self.opened[-1].name == _GROUP:
                self._pop()
        elif text[0] == "%":
            if self.directives.request and self.directives.request.inline:
                self._settle_request()
            self.directives.read(text[1:], location)
        elif text in (r"\newtheorem", r"\spnewtheorem"):
            source.accept("*")
            name, _ = joined(source.argument()), source.optional()
            self.theorems[name] = _plain_text(source.argument())
        elif source.is_package or text == " ":
            pass
        elif text == r"\begin{document}" or not self.expander.in_preamble:
            self._in_document(text, location)
        if text != " ":
            self.previous = text

    def _in_document(self, text: str, location: Location) -> None:
        source, request = self.expander.source, self.directives.request
        if text == "$" and not request and source.skip_inline(self.expander.macros.table):
            return
        if text == "$" and (after := source.next()):
            text = "$$" if after[0] == "$" else text
            source.push([] if text == "$$" else [after])
        if text in ("$", r"\("):
            self._inline(text, location)
        elif text in _CLOSERS or (text.startswith("\\begin{") and is_display_environment(text[7:-1])):
            self._display(text, location)
        elif text.startswith("\\begin{"):
            self._begin(text[7:-1], location)
        elif text.startswith("\\end{"):
            self._end(text[5:-1])
        elif text in _SECTIONS:
            self._settle_request()
            source.accept("*"), source.optional()
            level = _SECTIONS[text]
            self.titles = {outer: title for outer, title in self.titles.items() if outer < level}
            self.titles[level] = _plain_text(source.argument(frozenset({PARAGRAPH})))
        elif text.startswith("\\label{") and self.opened and self.opened[-1].title:
            if not self.opened[-1].is_labelled:
                self.opened[-1].title, self.opened[-1].is_labelled = (
                    f"{self.opened[-1].title} {text[7:-1]}",
                    True,
                )
        elif text == PARAGRAPH and request:
            request.paragraph_ended = bool(request.inline)
        elif text[0] != "\\":
            self._words(text)

    def _open_brace(self, location: Location) -> None:
        """A group after a command may be an argument that TeX never reads, or reads somewhere else."""
        is_argument = self.previous[:1] in ("\\", "}", "]") and self.previous != PARAGRAPH
        self.opened.append(_Opened("{", location, is_argument=is_argument))
        if is_argument:
            self.expander.macros.uncertain += 1
        else:
            self.expander.macros.enter()

    def _pop(self) -> None:
        closed = self.opened.pop()
        if closed.is_argument:
            self.expander.macros.uncertain -= 1
        elif closed.name != "document":
            self.expander.macros.leave()
        if closed.context is not None:
            self.directives.context = closed.context
        if closed.title and closed.name != "proof":
            self.last_theorem = closed.title

    def _begin(self, name: str, location: Location) -> None:
        title = self.theorems.get(name.rstrip("*"), "")
        heading = _plain_text(self.expander.source.optional() or []) if title else ""
        if name == "proof":
            title = heading or (f"Proof of {self.last_theorem}" if self.last_theorem else title)
        elif heading:
            title = f"{title} ({heading})"
        if name == "document":
            self.expander.in_preamble = False
        else:
            self.expander.macros.enter()
        self.opened.append(
            _Opened(name, location, self.directives.context, title, is_labelled=name == "proof")
        )
        self.prose = ""

    def _end(self, name: str) -> None:
        if any(opened.name == name for opened in self.opened):
            if (request := self.directives.request) and (
                request.inline or name == "document" or self.theorems.get(name)
            ):
                self._settle_request()
            self._close(name)
        if name == "document":
            self.expander.source.skip_rest()

    def _close(self, name: str) -> None:
        while self.opened:
            innermost = self.opened[-1]
            if innermost.name == "{":
                self._report("A `{` here is never closed. Add `}`.", innermost.location)
            self._pop()
            if innermost.name == name:
                break

    def _mathematics(self, opener: str) -> tuple[list[Tex], Fault | None, bool]:
        """Return the tokens up to the closer, the first fault among them, and whether the closer came."""
        closer = _CLOSERS.get(opener) or opener.replace("\\begin", "\\end", 1)
        is_inline = opener in ("$", r"\(")
        expander, first_fault = self.expander, None
        tokens: list[Tex] = []
        depth = environments = 0
        expander.in_math = True
        macros, outer_groups = expander.macros, len(expander.macros.saved)
        macros.enter()
        try:
            while True:
                try:
                    token = expander.next()
                except Fault as fault:
                    first_fault = first_fault or fault
                    continue
                text = token[0] if token else PARAGRAPH if is_inline else r"\section"
                if text == closer and (
                    closer != "$" or depth <= 0 or (not is_inline and expander.source.peek() == "$")
                ):
                    if opener == "$$":
                        expander.source.accept("$")
                    return tokens, first_fault, True
                depth += (text == "{") - (text == "}")
                if text == "{":
                    macros.enter()
                elif text == "}" and len(macros.saved) > outer_groups + 1:
                    macros.leave()
                environments += text.startswith("\\begin{") - text.startswith("\\end{")
                opens = text == r"\[" or (text.startswith("\\begin{") and is_display_environment(text[7:-1]))
                if (
                    not token
                    or opens
                    or environments < 0
                    or text in _SECTIONS
                    or (is_inline and text == PARAGRAPH)
                ):
                    self.held = token
                    return tokens, first_fault, False
                if text[0] == "%":
                    self.directives.read(text[1:], expander.location(token[1]))
                else:
                    tokens.append(token)
        finally:
            expander.in_math = False
            while len(macros.saved) > outer_groups:
                macros.leave()

    def _found(self, tokens: list[Tex], opener: str, location: Location) -> Formulae:
        texts = [text for text, _ in tokens]
        labels = [text[7:-1] for text in texts if text.startswith("\\label{")]
        environment = opener[7:-1].rstrip("*")
        if environment in WITH_COLUMNS and "}" in texts:
            texts = texts[texts.index("}") + 1 :]
        theorems = [opened.title for opened in self.opened if opened.title]
        return Formulae(
            texts,
            environment,
            location,
            ", ".join(labels) or ("inline" if opener in ("$", r"\(") else "display"),
            (*self.titles.values(), *theorems),
            self.prose,
            any(opened.name == "proof" for opened in self.opened),
        )

    def _inline(self, opener: str, location: Location) -> None:
        tokens, fault, closed = self._mathematics(opener)
        request = self.directives.request
        if fault:
            raise fault
        if request and closed and any(SYNONYMS.get(text, text) in RELATIONS for text, _ in tokens):
            # Of the formulas on one line, the shorter ones are usually hypotheses of the longest.
            earlier = request.inline
            if not earlier or (earlier.location == location and len(tokens) > len(earlier.tokens)):
                request.inline = self._found(tokens, opener, location)
        self.prose += " "

    def _display(self, opener: str, location: Location) -> None:
        if self.directives.request and self.directives.request.wants_inline:
            self._settle_request()
        tokens, fault, closed = self._mathematics(opener)
        found = self._found(tokens, opener, location)
        request, self.directives.request, self.prose = self.directives.request, None, ""
        brace = unbalanced_brace([text for text, _ in tokens])
        if fault:
            self._report(fault.message, replace(location, line=fault.position), found.label)
        elif not closed:
            self._report(f"This `{opener}` is never closed.", location, found.label)
        elif brace is not None:
            text, line = tokens[brace]
            self._report(f"A `{text}` here has no partner.", replace(location, line=line), found.label)
        else:
            self._read(found, request)

    def _settle_request(self) -> None:
        """No display is coming for the last comment, so it points at an inline formula."""
        request, self.directives.request = self.directives.request, None
        if request and request.inline:
            self._read(request.inline, request)
        elif request:
            self._report("No formula follows this comment. Put it just above its display.", request.location)

    def _read(self, found: Formulae, request: Request | None) -> None:
        if request and request.skip:
            self.entries.append(found.skipped(request.skip, ""))
            return
        try:
            context = self.directives.context_for(request)
        except LemmacheckError as error:
            self.entries.append(Unreadable(found.label, found.location, error))
            return
        found.is_requested, found.tags = request is not None, request.tags if request else {}
        self.entries.append(read_display(found, context, self.directives.glossary))


def _plain_text(tokens: list[Tex]) -> str:
    spaced = "".join(text + " " * (text[0] == "\\") for text, _ in tokens if text[0] != "%")
    return " ".join(
        re.sub(r"\\label *\{.*?\}|\\(?:[Cc]?ref|eqref|emph|text\w\w) |[{}$]", "", spaced)
        .replace("~", " ")
        .split()
    )


def read_paper(path: str | Path) -> Paper:
    """Read a LaTeX file and its inputs. Raises `LemmacheckError` only if this one cannot be read."""
    source = Source.open(Path(path))
    expander = Expander(source)
    walk = _Walk(expander)
    if (root := _ROOT_COMMENT.search(source.text[:2000])) and (main := expander.find(root[1], ".tex")):
        try:
            expander.borrow_preamble(main, 1)
        except Fault as fault:
            raise LemmacheckError(fault.message, Location(str(path), 1)) from None
    walk.run()
    return Paper(tuple(walk.entries), frozenset(expander.reads))
