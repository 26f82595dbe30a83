"""Decorated symbols, and the plain names that stand for them and for opaque quantities."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from lemmacheck.language.vocabulary import FUNCTION_NAMES
from lemmacheck.latex import symbols
from lemmacheck.latex.items import (
    PLAIN,
    TEXT,
    Group,
    Item,
    Items,
    at,
    head,
    is_group,
    refusal,
    tight,
    written,
)

CALL_BRACKETS = ("(", "[", r"\{")
AS_VARIABLES = {"pi": "pi_var", "e": "e_var"}  # the names of these letters where they are not constants
_MARKS = {"*": "star", r"\star": "star", "'": "prime", r"\prime": "prime", r"\dagger": "dagger"}
_MARKS |= {"+": "plus", "-": "minus", r"\sharp": "sharp", r"\flat": "flat", r"\min": "min", r"\max": "max"}
_WORDS = {"+": "plus", "-": "minus", "/": "over", "^": "to", "*": "star", "'": "prime", ":": "through"}
_WORDS |= {"<": "lt", ">": "gt", "=": "eq", "|": "given"}
_SILENT = re.compile(r"\\(?:mathrm|text)\b|[{} ]")
_LONGEST_NAME = 28


def slug(latex: str) -> str:
    """Return words for a piece of LaTeX, joined by underscores."""
    latex = re.sub(r"\\\|(.*?)\\\|", r" norm \1 ", latex)
    latex = re.sub(r"\|(.*?)\|", r" abs \1 ", latex)
    words = re.findall(r"\\[A-Za-z]+|\\.|[A-Za-z0-9]+|.", re.sub(r"\\(?:math[a-z]+|text)\b", " ", latex))
    spelled = (_WORDS.get(word, word.lstrip("\\") if word[-1].isalnum() else "") for word in words)
    return "_".join(word for word in spelled if word.isascii() and word)


def letters_in(latex: str) -> set[str]:
    """Return the names of the single letters and commands in a piece of LaTeX."""
    return set(slug(re.sub(r"\\[A-Za-z]+|.", r" \g<0> ", latex)).split("_"))


@dataclass(frozen=True)
class Symbol:
    """A letter or upright word with its decorations. `power` is a superscript outside the name."""

    base: str
    accents: tuple[str, ...] = ()
    subscripts: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    power: Items | None = None
    is_word: bool = False

    @property
    def name(self) -> str:
        return "_".join([self.base, *self.accents, *map(slug, self.subscripts), *map(slug, self.marks)])

    @property
    def stem(self) -> str:
        """The name without its subscripts."""
        return replace(self, subscripts=()).name

    @property
    def identity(self) -> str:
        """Tells `x_{i,j}` from `x_{i_j}`, whose names are the same."""
        scripts = (_SILENT.sub("", text).replace("\\", "") for text in (*self.subscripts, "^", *self.marks))
        return " ".join([self.base, *self.accents, "_", *scripts])

    @property
    def is_bare(self) -> bool:
        return self.name == self.base


def mark(script: Items) -> str | None:
    """Return the text of a superscript that labels a symbol, or None for an exponent."""
    script = tight(script)
    if script and all(isinstance(item, str) and item in _MARKS for item in script):
        return " ".join(_MARKS[str(item)] for item in script)
    if len(script) != 1 or not isinstance(script[0], Group):
        return None
    inside = script[0].items
    if script[0].head == "(" and not any(item == "/" or head(item) == r"\frac" for item in inside):
        return "sup " + written(inside)
    word = _word(script[0])
    return "sup " + word if word and len(word) > 1 else None


def _word(group: Group) -> str | None:
    """Return the one word in upright letters or text that a group holds."""
    if group.head not in (r"\mathrm", TEXT, PLAIN):
        return None
    word = _SILENT.sub("", written(group.items)) if group.head != TEXT else str(group.items[0])
    return word if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", word.replace("\\_", "_")) else None


def _nucleus(item: Item) -> Symbol | None:
    if isinstance(item, str):
        if item.isascii() and item.isalpha():
            return Symbol(item)
        if item in symbols.LETTERS:
            return Symbol("epsilon" if item == r"\varepsilon" else item[1:])
        return Symbol(item[1:], is_word=True) if item in symbols.FUNCTIONS or item == r"\Pr" else None
    if word := _word(item):
        return Symbol(word.replace("\\_", "_"), is_word=item.head != PLAIN)
    decoration = item.head[1:] if item.head in symbols.ACCENTS else symbols.FONTS.get(item.head)
    if decoration is None and item.head != "{":
        return None
    inside = tight(item.items)
    if decoration in ("bb", "bold") and inside == ["1"]:
        return Symbol("indicator", is_word=True)
    inner, end = read_symbol(inside, 0)
    if decoration and end < len(inside) and (word := _word(Group(r"\mathrm", item.items))):
        inner, end = Symbol(word, is_word=True), len(inside)
    if inner is None or end < len(inside) or inner.power is not None:
        return None
    return replace(inner, accents=(*inner.accents, decoration)) if decoration else inner


def read_symbol(items: Items, start: int) -> tuple[Symbol | None, int]:
    """Read a symbol with its scripts and primes, and return the index after it."""
    symbol = _nucleus(at(items, start)) if start < len(items) else None
    if symbol is None:
        return None, start
    index = start + 1
    while (script := at(items, index)) == "'" or is_group(script, "^", "_"):
        index += 1
        if isinstance(script, str):
            symbol = replace(symbol, marks=(*symbol.marks, "prime"))
        elif not tight(script.items):
            continue
        elif script.head == "_":
            symbol = replace(symbol, subscripts=(*symbol.subscripts, written(script.items)))
        elif (label := mark(script.items)) and not (symbol.name == "e" and label.startswith("sup ")):
            symbol = replace(
                symbol, marks=(*symbol.marks, *(label.split() if label[:4] != "sup " else [label]))
            )
        elif symbol.power is None and script.items[0] in ("*", r"\star", r"\prime"):  # x^{*2}
            symbol = replace(
                symbol, marks=(*symbol.marks, _MARKS[str(script.items[0])]), power=script.items[1:]
            )
        elif symbol.power is None:
            symbol = replace(symbol, power=script.items)
        else:
            raise refusal("A symbol has two exponents.")
    return symbol, index


def lone_symbol(items: Items) -> Symbol | None:
    """Return the symbol that is all of `items`, unless it has a power."""
    items = tight(items)
    symbol, end = read_symbol(items, 0)
    return symbol if symbol and end == len(items) and symbol.power is None else None


def used_as_numbers(items: Items, known: Collection[str]) -> set[str]:
    """Return the names used as numbers: with no bracket after them, or in their own, as in n(n + 1).

    Norms and the arguments of what may be a function are passed over, since those need not be numbers.
    """
    items, names = tight(items), set()
    index, in_norm = 0, False
    while index < len(items):
        item = items[index]
        symbol, index = read_symbol(items, index)
        if symbol is None:
            index += 1
            in_norm ^= item in (r"\|", r"\lVert", r"\rVert")
            if isinstance(item, Group) and not in_norm and item.head not in (TEXT, "_", r"\langle"):
                names |= used_as_numbers(item.items, known) | used_as_numbers(item.second, known)
        elif not in_norm:
            names |= used_as_numbers(symbol.power or (), known)
            if not is_group(after := at(items, index), *CALL_BRACKETS):
                names.add(symbol.name)
                continue
            inside = used_as_numbers(after.items, known)
            index += 1
            if symbol.name in known or symbol.name in inside or symbol.base in FUNCTION_NAMES:
                names |= inside
    return names


@dataclass(frozen=True)
class Opaque:
    """A term that is not looked into. `kind` gives its evident facts."""

    latex: str
    kind: str


class Glossary:
    """Gives each symbol and opaque quantity of a paper a name of its own."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.uses: dict[str, int] = {}
        self.opaque: dict[str, Opaque] = {}
        self.letters: set[str] = set()

    def note_letters(self, tokens: Collection[str]) -> None:
        """Keep the Greek letters that the paper has used so far."""
        self.letters |= symbols.LETTERS.intersection(tokens)

    def _name(self, identity: str, wanted: str) -> str:
        if identity not in self.names:
            self.uses[wanted] = count = self.uses.get(wanted, 0) + 1
            self.names[identity] = wanted if count == 1 else self._name(identity, f"{wanted}_no{count}")
        return self.names[identity]

    def symbol(self, symbol: Symbol) -> str:
        return symbol.name if symbol.is_bare else self._name(symbol.identity, symbol.name)

    def quantity(self, operator: str, argument: str, opaque: Opaque) -> str:
        wanted = f"{slug(operator)}_of_{slug(argument)}"[:_LONGEST_NAME].rstrip("_")
        name = self._name(f"{operator} of {argument}", wanted)
        # `P(A)` in a comment is the display's `\Pr(A)`, which has evident facts.
        if name not in self.opaque or self.opaque[name].kind == "function" != opaque.kind:
            self.opaque[name] = opaque
        return name
