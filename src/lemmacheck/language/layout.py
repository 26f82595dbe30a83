"""A claims file's lines: comments, continuation lines and tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.language.tokens import Fault
from lemmacheck.language.vocabulary import suggestion

# The tags, each with its values where they are not free text.
TAGS: dict[str, tuple[str, ...]] = {
    "expect": ("proved", "refuted", "undefined", "vacuous", "undecided", "gap"),
    "kind": ("printed", "implied", "instance", "corrected", "sharp", "probe"),
    "corrects": (),
    "survives": (),
    "note": (),
    "cites": (),
    "sharpen": (),
}
_NUMBERED_LABEL = re.compile(r"[^\s#:][^#:<>=≤≥]*#\d[^#:]*:(?!=)")


@dataclass
class Block:
    """An unindented line with the indented ones after it. A position counts characters of `text`."""

    file: str
    numbers: list[int] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def location(self) -> Location:
        return Location(self.file, self.numbers[0])

    def error(self, fault: Fault) -> LemmacheckError:
        before = self.text[: fault.position]
        location = Location(self.file, self.numbers[before.count("\n")], len(before) - before.rfind("\n"))
        return LemmacheckError(fault.message, location)


def _without_comment(line: str) -> str:
    label = _NUMBERED_LABEL.match(line, len(line) - len(line.lstrip()))  # as in "Step #3: ..."
    start = line.find("#", label.end() if label else 0)
    return (line if start < 0 else line[:start]).rstrip()


def blocks(text: str, file: str, *, single: bool = False) -> Iterator[Block]:
    """With `single`, every line continues the first, indented or not."""
    block = Block(file)
    lines = [_without_comment(raw.lstrip("\ufeff\u200b")) for raw in re.split(r"\r\n?|\n", text)]
    margin = min((len(line) - len(line.lstrip()) for line in lines if line), default=0)
    for number, line in enumerate(lines, start=1):
        if not line:
            continue
        if block.lines and not (single or line[margin].isspace() or line[margin] == "@"):
            yield block
            block = Block(file)
        block.numbers.append(number)
        block.lines.append(line)
    if block.lines:
        yield block


def tags_start(text: str) -> int:
    """Return where the tag lines begin, or else the end."""
    match = re.search(r"^[^\S\n]*@", text, re.MULTILINE)
    return match.start() if match else len(text)


def read_tags(text: str, start: int) -> dict[str, str]:
    """Read `@name value` lines. A value runs on to the next tag."""
    tags: dict[str, str] = {}
    for match in re.compile(r"@(\S*)(.*(?:\n(?![^\S\n]*@).*)*)").finditer(text, start):
        name, value = match[1], " ".join(match[2].split())
        if name not in TAGS:
            hint = suggestion(f"@{name}", (f"@{tag}" for tag in TAGS)) or f" The tags are {', '.join(TAGS)}."
            raise Fault(f"`@{name}` is not a tag.{hint}", match.start())
        if name in tags:
            raise Fault(f"`@{name}` is given twice. Keep one.", match.start())
        if TAGS[name] and value not in TAGS[name]:
            hint = suggestion(value, TAGS[name])
            raise Fault(f"`@{name}` takes one of: {', '.join(TAGS[name])}.{hint}", match.start())
        if not value:
            raise Fault(f"`@{name}` needs some text after it.", match.start())
        if re.search(r"\n\s*for\s[^\n]*([<>≤≥]|\b(real|integer)$)", match[2], re.MULTILINE):
            raise Fault("The conditions come before the tags. Move the `for` line up.", match.start())
        tags[name] = value
    return tags
