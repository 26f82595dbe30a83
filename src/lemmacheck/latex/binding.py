"""From a formula's tokens to nested items, without what only changes its look."""

import re
from collections.abc import Callable, Sequence

from lemmacheck.language.limits import MAX_NESTING
from lemmacheck.language.tokens import Fault, plain_letter
from lemmacheck.latex import symbols
from lemmacheck.latex.items import (
    PLAIN,
    SPACES,
    TEXT,
    Group,
    Item,
    Items,
    at,
    cut,
    head,
    is_group,
    refusal,
    tight,
    written,
)
from lemmacheck.latex.symbols import BRACKETS, COLUMN, GAP, LOOSE_RELATIONS, RELATIONS, ROW, THIN

_CLOSERS = frozenset(BRACKETS.values())
_STRUCTURE = RELATIONS | LOOSE_RELATIONS | {ROW, COLUMN, *BRACKETS, *_CLOSERS, *symbols.ARROWS}
_INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}
_PAIRS: dict[tuple[Item, Item], str] = {
    ("<", "="): "<=",
    (">", "="): ">=",
    (":", "="): ":=",
    ("=", ":"): ":=",
    (r"\not", "="): "!=",
}
_LENGTH = r"-?[\d.]+(?:pt|em|ex|mm|cm|in|mu|bp|\\[a-z]+)|-?\\(?:jot|[a-z]+(?:skip|skipamount))"
# Over a relation these change its meaning. Anything else is taken for a reference to a reason.
_DEFINING = re.compile(r"\.|de?fn?\.?|\\(?:Delta|triangle|vartriangle|cdot|bullet|circ)")
_QUALIFYING = re.compile(
    r"[dpDPL?!+*.]|\\(?:sim|approx|cdot|times)|\(d\)\.|a\.?[se]\.?|w\.?h?\.?p\..*|whp|law|dist\.?|"
    r"i\.?i\.?d\.?|s\.?t\.?|i?cx|lr"
)
_BARS = {
    "|": (r"\lvert", r"\rvert"),
    r"\|": (r"\lVert", r"\rVert"),
    "<": (r"\langle",) * 2,
    ">": (r"\rangle",) * 2,
}


def unbalanced_brace(tokens: Sequence[str]) -> int | None:
    """Return the index of a brace without a partner."""
    opened = []
    for index, token in enumerate(tokens):
        if token == "{":
            opened.append(index)
        elif token == "}" and (not opened or opened.pop() < 0):
            return index
    return opened[-1] if opened else None


def nest(tokens: Sequence[str], side_texts: list[str] | None = None) -> list[Item]:
    """`side_texts` receives the words that are left out: tags, footnotes, and notes between rows or on signs."""
    if unbalanced_brace(tokens) is not None:
        raise refusal("Its braces do not match.")
    return _bracketed(_Binder(tokens, [] if side_texts is None else side_texts).run(), 0)


def _too_deep() -> Fault:
    return refusal(f"It is nested deeper than the limit of {MAX_NESTING} levels.")


def _bracketed(items: Items, depth: int) -> list[Item]:
    """Pair brackets, whatever their kinds: `[0, 1)` is a pair, and a pair may span rows."""
    stack: list[tuple[str, list[Item]]] = [("", [])]
    for item in items:
        if depth + len(stack) > MAX_NESTING:
            raise _too_deep()
        if isinstance(item, Group):
            if item.head != TEXT:
                first, second = (_bracketed(part, depth + len(stack)) for part in (item.items, item.second))
                item = Group(item.head, tuple(first), tuple(second))
            stack[-1][1].append(item)
        elif item in BRACKETS:
            stack.append((item, []))
        elif item not in _CLOSERS:
            stack[-1][1].append(item)
        elif len(stack) == 1:
            raise refusal(f"A `{item}` closes nothing.")
        else:
            opener, inside = stack.pop()
            stack[-1][1].append(Group(opener, tuple(inside), closer=item))
    if len(stack) > 1:
        raise refusal(f"A `{stack[-1][0]}` is never closed.")
    return stack[0][1]


def _braced(items: list[Item]) -> list[Item]:
    """Braces are invisible, so they are kept only around something that could be a value of its own."""
    depth, has_structure = 0, False
    for item in items:
        if isinstance(item, str) and item in _STRUCTURE:
            depth += (item in BRACKETS) - (item in _CLOSERS)
            has_structure |= depth < 0 or (depth == 0 and item not in _CLOSERS)
    visible = tight(items)
    if items == [","]:
        return [Group("{", (",",))]
    if depth or has_structure or len(visible) < 2 or head(visible[0]) == TEXT:
        return items
    return [Group("{", tuple(items))]


class _Binder:
    """Gives each command its arguments, as TeX does: one token, or one pair of braces."""

    def __init__(self, tokens: Sequence[str], side_texts: list[str], depth: int = 0) -> None:
        self.side_texts = side_texts
        self.tokens = list(reversed(tokens))
        self.depth = depth

    def run(self) -> list[Item]:
        """Read to the end, or past the brace that closes this group."""
        items: list[Item] = []
        while (token := self._peek()) not in ("", "}"):
            if token in _INFIXES or token in symbols.FONT_SWITCHES:
                self.tokens.pop()
                rest = tuple(self._deeper(self.run))
                if token in _INFIXES:
                    return [Group(_INFIXES[token], tuple(items), rest)]
                return [*items, Group(symbols.FONT_SWITCHES[token], rest)]
            for item in self._next():
                if item in ("=", ":") and items and (pair := _PAIRS.get((items[-1], item))):
                    items[-1] = pair
                elif is_group(item, "^", "_") and at(items, len(items) - 1) in RELATIONS:
                    items[-1:] = self._annotated(written(item.items), items[-1:], must_be_tag=True)
                else:
                    items.append(item)
        self._accept("}")
        return items

    def _deeper(self, read: Callable[[], list[Item]]) -> list[Item]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise _too_deep()
        items = read()
        self.depth -= 1
        return items

    def _peek(self) -> str:
        while self.tokens and self.tokens[-1] == " ":
            self.tokens.pop()
        return self.tokens[-1] if self.tokens else ""

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self.tokens.pop())

    def _argument(self) -> list[Item]:
        if self._peek() in ("", "}"):
            raise refusal("A command lacks its argument.")
        return self._deeper(self.run if self._accept("{") else self._next)

    def _raw(self, opener: str = "{", closer: str = "}") -> list[str]:
        """Read an argument without looking at it. One in square brackets is optional."""
        if not self._accept(opener):
            return [self.tokens.pop()] if opener == "{" and self._peek() not in ("", "}") else []
        tokens, depth = [], 0
        while self.tokens and (depth or self.tokens[-1] != closer):
            tokens.append(self.tokens.pop())
            depth += (tokens[-1] == "{") - (tokens[-1] == "}")
        if not self._accept(closer):
            raise refusal(f"A `{opener}` is never closed.")
        return tokens

    def _side_text(self) -> list[str]:
        tokens = self._raw()
        prose = "".join(map(_as_prose, _without_references(tokens)))
        self.side_texts.append(" ".join(prose.split()))
        return tokens

    def _skip(self, pattern: str) -> None:
        """Pass over the next tokens, if they spell a match."""
        self._peek()
        upcoming = self.tokens[:-25:-1]
        if match := re.match(pattern, "".join(upcoming).replace(" ", "")):
            remaining = len(match[0])
            while remaining > 0:
                remaining -= len(self.tokens.pop().replace(" ", ""))

    def _next(self) -> list[Item]:
        token = self.tokens.pop()
        if not token.isascii():
            token = "".join(map(plain_letter, token))
        original, token = token, symbols.SYNONYMS.get(token, token)
        if token == "{":
            return _braced(self._deeper(self.run))
        if token in ("^", "_"):
            return [Group(token, tuple(self._argument()))]
        if token[0] != "\\":
            return [] if token == " " else [token]
        if original == r"\operatorname":
            self._accept("*")
        return self._command(token)

    def _command(self, token: str) -> list[Item]:
        if token in symbols.IGNORED or token.startswith("\\label{"):
            return []
        if token in symbols.SIZES:
            return self._sized(token)
        if token in (r"\frac", r"\binom"):
            return [Group(token, tuple(self._argument()), tuple(self._argument()))]
        if token in symbols.ACCENTS or token in symbols.FONTS:
            return [Group(token, tuple(self._argument()))]
        if token == r"\sqrt":
            index = self._inner(self._raw("[", "]"))
            return [Group(token, tuple(self._argument()), tuple(index))]
        if token in symbols.SIDES:
            return [r"\to", token]
        if token == TEXT:
            return self._text(self._raw())
        if token == PLAIN:
            return [Group(PLAIN, ("".join(self._raw()),))]
        if token in symbols.WRAPPERS:
            self._skip(r"\[[tb]\]" if token == r"\smash" else "")
            return _braced(self._argument())
        if token in (r"\textcolor", r"\mathcolor"):
            self._raw("[", "]"), self._raw()
            return _braced(self._argument())
        if token == r"\underbrace":
            inside = self._argument()
            if self._accept("_") or self._accept("^"):
                self._raw() if self._peek() == "{" else self._argument()
            return _braced(inside)
        if token == r"\overset":
            return self._annotated("".join(self._side_text()), self._argument())
        return self._layout(token)

    def _layout(self, token: str) -> list[Item]:
        if token == ROW:
            self._skip(rf"\*?(?:\[(?:{_LENGTH})\])?")
        elif token in (r"\hskip", r"\kern", r"\mkern", r"\mskip"):
            self._skip(_LENGTH)
            return [THIN]
        elif token in (r"\eqno", r"\leqno"):
            self.tokens.clear()
            return []
        elif token in (r"\displaybreak", r"\MoveEqLeft"):
            self._skip(r"\[[\d.]+\]")
            return []
        elif token in (r"\addtocounter", r"\setcounter"):
            self._raw(), self._raw()
            return []
        elif token in (r"\intertext", r"\shortintertext"):
            self._side_text()
            return [ROW]
        elif token in (r"\tag", r"\footnote"):
            self._accept("*"), self._raw("[", "]"), self._side_text()
            return []
        elif token in symbols.WITH_IGNORED_ARGUMENT or token in symbols.BLANKS or token in symbols.REFERENCES:
            self._accept("*"), self._raw("[", "]")
            argument = "".join(self._raw())
            if token in symbols.REFERENCES:
                return [Group(TEXT, (f"({argument})",))]
            return [GAP] if token in symbols.BLANKS and not argument.startswith("-") else []
        elif token.startswith(("\\begin{", "\\end{")):
            return self._environment(token)
        return [token]

    def _environment(self, token: str) -> list[Item]:
        name = token.partition("{")[2][:-1].rstrip("*")
        if name not in symbols.INNER_ENVIRONMENTS and name not in symbols.DISPLAY_ENVIRONMENTS:
            what = "Cases are" if "cases" in name else "Matrices are" if "matrix" in name else f"`{name}` is"
            raise refusal(f"{what} not supported.")
        if token.startswith("\\begin"):
            self._skip(r"\[[tbc]\]")
            if name in symbols.WITH_COLUMNS:
                self._raw()
        elif name == "array" and any(rest not in " .," and "\\end{" not in rest for rest in self.tokens):
            raise refusal("Matrices and cases are not supported.")
        return []

    def _inner(self, tokens: Sequence[str]) -> list[Item]:
        return self._deeper(_Binder(tokens, self.side_texts, self.depth + 1).run)

    def _sized(self, size: str) -> list[Item]:
        """A size says which way a bar faces, or at least which other bar it pairs with."""
        if self._accept("."):
            return []
        if self._peek() == "{":
            self.tokens += reversed(self._raw())
        bar = symbols.SYNONYMS.get(self._peek(), self._peek())
        if bar not in _BARS or (bar in "<>" and size.endswith("m")):
            return []
        self.tokens.pop()
        if size.endswith(("l", "left", "r", "right")):
            return [_BARS[bar][size.endswith(("r", "right"))]]
        return [size + bar if bar == "|" else bar]

    def _annotated(self, note: str, base: list[Item], *, must_be_tag: bool = False) -> list[Item]:
        if len(base) != 1 or base[0] not in RELATIONS | LOOSE_RELATIONS | symbols.ARROWS.keys():
            raise refusal("A symbol stacked on something other than a relation is not supported.")
        note = re.sub(r"\\(?:text|math|script|tiny|mbox|rm|small|sf|normalfont)[a-z]*|[{}$ ]", "", note)
        if base == ["="] and _DEFINING.fullmatch(note):
            return [":="]
        if _QUALIFYING.fullmatch(note) or (must_be_tag and not note.startswith("(")):
            raise refusal(f"The `{note}` on a relation changes its meaning.")
        return base

    def _text(self, tokens: list[str]) -> list[Item]:
        """Split prose from the formulas inside it."""
        visible = [index for index, token in enumerate(tokens) if _as_prose(token).strip(" .,")]
        if visible[2:] and tokens[visible[0]] + tokens[visible[-1]] in ("()", "[]"):
            return [GAP, "(", *self._deeper(lambda: self._text(tokens[visible[0] + 1 : visible[-1]])), ")"]
        items: list[Item] = []
        for index, piece in enumerate(cut(tokens, ("$", r"\(", r"\)"))):
            words = [str(token) for token in piece]
            if index % 2:
                items += self._inner(words if unbalanced_brace(words) is None else ["?"])
            elif prose := "".join(map(_as_prose, words)):
                items.append(GAP if prose.isspace() else Group(TEXT, (prose,)))
        return items


def _without_references(tokens: list[str]) -> list[str]:
    """A label such as `lem:small` is not the author's prose."""
    kept, in_label = [], False
    for token in tokens:
        in_label = token in symbols.REFERENCES or (in_label and token != "}")
        kept += [] if in_label else [token]
    return kept


def _as_prose(token: str) -> str:
    token = symbols.SYNONYMS.get(token, token)
    if token in SPACES:
        return " "
    is_look = token in symbols.IGNORED or token in symbols.FONT_SWITCHES or token in ("{", "}", TEXT)
    return "" if is_look or token in symbols.REFERENCES else token + " " * (len(token) > 2)
