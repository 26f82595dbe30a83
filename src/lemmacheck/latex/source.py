"""One file as TeX tokens, before macros are expanded."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from lemmacheck import files
from lemmacheck.errors import LemmacheckError
from lemmacheck.language.tokens import INVISIBLE, Fault

# A token's text and line. The text of a `% lemmacheck:` comment is "%" and what follows the colon.
Tex = tuple[str, int]
PARAGRAPH = "\\par"

_BREAK = r"\n[^\S\n]*\n"
_JOINED_LINE = rf"(?:(?!{_BREAK})\n[^\S\n]*)?"


def _pattern(letters: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<word>\\[{letters}]+)[^\S\n]*{_JOINED_LINE}|(?P<comment>%.*){_JOINED_LINE}"
        rf"|(?P<space>\s+)|(?P<newline>\\\n)|(?P<other>\\.|.)"
    )


_TOKEN, _TOKEN_WITH_AT = _pattern("A-Za-z"), _pattern("A-Za-z@")
_PROSE = re.compile(rf"(?:[^\\%${{}}\n]+|(?!{_BREAK})\n)*")
_INLINE = re.compile(r"(?:[^$\\%\n]|\\.)+\$")
_COMMAND = re.compile(r"\\[A-Za-z]+")
# Without its colon, a comment still counts if it plainly states conditions or a definition.
COMMENT = re.compile(
    r"%+[^\S\n]*lemmacheck[^\S\n]*(?:[:：]|(?=(?:assume|for)\s.*(?:[<>=≤≥∈\\]|\b(?:real|integer)\b)|.*:=))(.*)",
    re.IGNORECASE,
)
_VISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_UNFINISHED = re.compile(r"(?:,|\b(?:and|or|for|assume))$")
_PLAIN_COMMENT = re.compile(r"%+(?![%\s]*lemmacheck)(.*)" + _JOINED_LINE, re.IGNORECASE)


def joined(tokens: Sequence[Tex]) -> str:
    return "".join(text for text, _ in tokens if text[0] != "%")


class Source:
    """Tokens come from `pending` (what macros put back, last first) and then from the text.

    A `Fault` from here has a line as its position.
    """

    def __init__(self, text: str, path: Path, *, is_package: bool = False) -> None:
        # A null character would be taken for the mark on a macro's original meaning.
        self.text = text.replace("\0", "\ufffd")
        self.path = path
        self.is_package = is_package
        self.at_is_letter = is_package
        self.position = 0
        self.line = 1
        self.pending: list[Tex] = []
        self.has_unclosed_brace = False
        self.outer_tests = 0  # conditionals that were open when this file was

    @classmethod
    def open(cls, path: Path, *, is_package: bool = False) -> "Source":
        try:
            text = files.read_text(path)
        except LemmacheckError as error:
            # Older papers have Latin-1 prose. A stray byte in a formula only makes its display skipped.
            is_undecodable = error.location is not None and error.location.line > 0
            if not is_undecodable or "\0" in (text := path.read_text(encoding="utf-8", errors="replace")):
                raise
        return cls(text, path, is_package=is_package)

    def next(self) -> Tex | None:
        if self.pending:
            return self.pending.pop()
        pattern = _TOKEN_WITH_AT if self.at_is_letter else _TOKEN
        while match := pattern.match(self.text, self.position):
            kind, line = match.lastgroup, self.line
            self.position = match.end()
            if kind == "other":
                return match[0], line
            breaks = match[0].count("\n")
            self.line += breaks
            if kind == "word":
                return match["word"], line
            if kind != "comment":
                return PARAGRAPH if breaks > 1 else " " if kind == "space" else "\\ ", line
            if comment := COMMENT.match(match["comment"].translate(_VISIBLE)):
                return "%" + self._continued(comment[1].strip()), line
        return None

    def _continued(self, comment: str) -> str:
        """A list of conditions that breaks off goes on in the next comment line, as editors wrap it."""
        while _UNFINISHED.search(comment) and (more := _PLAIN_COMMENT.match(self.text, self.position)):
            comment = f"{comment} {more[1].strip()}".strip()
            self._skip_to(more.end())
        return comment

    def push(self, tokens: Sequence[Tex]) -> None:
        self.pending += reversed(tokens)

    def skip_prose(self) -> str:
        """Pass over text with no markup in one step, and return it."""
        match = None if self.pending else _PROSE.match(self.text, self.position)
        return self._skip_to(match.end()) if match else ""

    def skip_inline(self, macros: Container[str]) -> bool:
        """Pass over the rest of `$...$` in one step, if it is simple and uses none of these macros."""
        match = None if self.pending else _INLINE.match(self.text, self.position)
        if not match or any(command in macros for command in _COMMAND.findall(match[0])):
            return False
        return match[0].count("{") == match[0].count("}") and bool(self._skip_to(match.end()))

    def skip_past(self, pattern: str) -> bool:
        """Pass over verbatim text, up to the end of the first match."""
        match = None if self.pending else re.compile(pattern).search(self.text, self.position)
        if match:
            self._skip_to(match.end())
        return bool(match)

    def skip_rest(self) -> None:
        self.pending.clear()
        self._skip_to(len(self.text))

    def _skip_to(self, position: int) -> str:
        skipped = self.text[self.position : position]
        self.line += skipped.count("\n")
        self.position = position
        return skipped

    def peek(self) -> str:
        """Return the next token that is not a space, or "" at the end."""
        while (token := self.next()) and token[0] == " ":
            pass
        if token:
            self.pending.append(token)
        return token[0] if token else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.next())

    def argument(self, stops: frozenset[str] = frozenset()) -> list[Tex]:
        """Read one token or the inside of one pair of braces, which may not contain any of `stops`."""
        if self.peek() in ("", "}"):
            return []
        token = self.pending.pop()
        return self.until(["}"], token[1], stops) if token[0] == "{" else [token]

    def optional(self) -> list[Tex] | None:
        return self.until(["]"], self.line, frozenset({PARAGRAPH})) if self.accept("[") else None

    def until(self, delimiter: Sequence[str], line: int, stops: frozenset[str] = frozenset()) -> list[Tex]:
        """Read past a delimiter outside braces. If there is none, nothing is consumed."""
        start, borrowed = (self.position, self.line), len(self.pending)
        tokens: list[Tex] = []
        depth = 0
        while token := self.next():
            tokens.append(token)
            text = token[0]
            at_delimiter = depth == 0 and text == delimiter[-1]
            if at_delimiter and [text for text, _ in tokens[-len(delimiter) :]] == list(delimiter):
                return tokens[: -len(delimiter)]
            depth += (text == "{") - (text == "}")
            # After one search to the end of the file has failed, the others stop at their paragraph.
            if depth < 0 or text in stops or (text == PARAGRAPH and self.has_unclosed_brace):
                break
        self.has_unclosed_brace |= token is None
        self.position, self.line = start
        self.push(tokens[:borrowed])
        if delimiter[-1] == "}":
            raise Fault("A `{` here is never closed. Add `}`.", line)
        raise Fault(f"An argument here never ends. Add `{''.join(delimiter)}`.", line)
