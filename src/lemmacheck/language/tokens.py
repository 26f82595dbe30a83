"""The plain notation's tokens, pasted Unicode included. The LaTeX reader produces the same tokens."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.language.limits import MAX_CHARACTERS


class Token(NamedTuple):
    """`kind` is "name", "number", "end", or the standard spelling of an operator or keyword."""

    kind: str
    text: str
    position: int
    gap: str = " "  # the white space before it


class Fault(Exception):
    """Text that cannot be read. Whoever made the tokens turns `position` into a file, line and column."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position


class Unsupported(Fault):
    """A well-formed term that is not a scalar expression. The rest of its chain may still be checked."""


def unsupported(what: str, position: int) -> Fault:
    return Unsupported(f"{what} not supported.", position)


COMPARISONS = frozenset({"<", "<=", ">", ">=", "=", "!="})
KEYWORDS = frozenset({"for", "and", "or", "not", "implies", "iff", "real", "integer", "in"})
BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
CLOSERS = frozenset(BRACKETS.values())

_LOWER_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau "
    "upsilon phi chi psi omega"
)
GREEK = {chr(ord("α") + index): name for index, name in enumerate(_LOWER_GREEK.split())}
GREEK |= {letter.upper(): name.capitalize() for letter, name in GREEK.items()}
GREEK_NAMES = frozenset(GREEK.values())

_SYNONYMS = {
    "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧",
    "!=": "≠",
    "=": "==",
    "-": "− – ‐ ‑",
    "*": "· × ⋅ ∗ ∙",
    "/": "÷ ∕ ⁄",
    "^": "**",
    "|": "∣",
    ":=": "≔",
    "not": "¬",
    "implies": "=> ==> ⇒ ⟹",
    "iff": "<=> <==> ⇔ ⟺",
    "in": "∈",
    "->": "→",
    "<~": "≲",
    ">~": "≳",
    "~": "∼",
    "oo": "∞",
    "real": "ℝ",
    "integer": "ℤ",
}
OPERATORS = {kind: kind for kind in [*_SYNONYMS, *BRACKETS, *CLOSERS, *"<>+,!√"]}
OPERATORS |= {spelling: kind for kind, spellings in _SYNONYMS.items() for spelling in spellings.split()}
OPERATORS |= {keyword: keyword for keyword in KEYWORDS}

_SYMBOLS = "|".join(
    re.escape(text) for text in sorted(OPERATORS, key=len, reverse=True) if not text.isalpha()
)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵈᵏᵐᵖᵗˣ"
_SUBSCRIPTS = "₀-₉ₐ-ₜᵢⱼ"
_LETTER = "A-Za-zα-ωΑ-ΡΣ-Ω"
_TOKEN = re.compile(
    rf"""(?P<gap>\s*)(?:
      (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    | (?P<name>(?:[A-Za-z][A-Za-z0-9]*|[{_LETTER}][0-9]*)(?:_[{_LETTER}0-9]+|[{_SUBSCRIPTS}]+)*'*)
    | (?P<operator>{_SYMBOLS}|[ℝℤ])
    | (?P<superscript>[{_SUPERSCRIPTS}]+)
    | (?P<fraction>[¼-¾⅐-⅞])
    | (?P<other>\S))""",
    re.VERBOSE,
)
INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\ufeff\u00ad"
_MENDS = {
    "\\": "LaTeX belongs in a .tex file. Here write `tau`, `sqrt(x)` and `a/b`.",
    "$": "Leave out the dollar signs.",
    "&": "Write `and`.",
    "∧": "Write `and`, or `min(a, b)`.",
    "∨": "Write `or`, or `max(a, b)`.",
    ";": "Separate conditions with commas.",
    ".": "A full stop belongs only inside a number, such as `0.5`.",
    "%": "A comment starts with `#`.",
    "_": "A subscript has only letters and digits, as in `x_1` or `w_min`.",
    "≈": "State a bound on the error with `<=`.",
    "±": "State each sign as a claim of its own.",
}


def plain_letter(character: str) -> str:
    """Map a letter's typographic variants (𝑥, ϵ, µ) to the letter, one character for one."""
    if character in INVISIBLE:
        return " "
    if character in "′’":
        return "'"
    if unicodedata.category(character) in ("Ll", "Lu") and character not in "ℝℤℕℚℂ":
        plain = unicodedata.normalize("NFKC", character)
        return plain if len(plain) == 1 else character
    return character


def _ascii_name(text: str) -> str:
    text = re.sub(f"[{_SUBSCRIPTS}]+", lambda match: "_" + unicodedata.normalize("NFKC", match[0]), text)
    return "".join(GREEK.get(character, character) for character in text).replace("'", "_prime")


def _scan(text: str, offset: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text.rstrip()):
        group = str(match.lastgroup)
        word, position, gap = match[group], offset + match.start(group), match["gap"]
        if word == "!=" and not gap and text[match.end() : match.end() + 1].isspace():
            raise Fault("This could mean `n! = ...` or `n != ...`. Add the space that tells which.", position)
        if word in OPERATORS:
            yield Token(OPERATORS[word], word, position, gap)
        elif group == "name":
            yield Token(
                "name", word if word.isascii() and word[-1] != "'" else _ascii_name(word), position, gap
            )
        elif group == "number":
            yield Token("number", word.replace("−", "-"), position, gap)
        elif group == "other":
            shown = f"`{word}`" if word.isprintable() else f"The character U+{ord(word):04X}"
            mend = _MENDS.get(word, "Remove it, or spell it out.")
            raise Fault(f"{shown} has no meaning in a claim. {mend}", position)
        else:
            if group == "superscript":
                yield Token("^", word, position, gap)
            elif text[: match.start(group)].rstrip()[-1:].isdigit():
                raise Fault(
                    f"`{word}` after a number could be a sum or a product. Write `+` or `*`.", position
                )
            inner = _scan("{" + unicodedata.normalize("NFKC", word) + "}", 0)
            yield from (token._replace(position=position, gap=gap) for token in inner)


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Return the tokens of `text`, whose first character has the position `offset`."""
    if len(text) > MAX_CHARACTERS:
        raise Fault(f"This is longer than the limit of {MAX_CHARACTERS:,} characters. Split it up.", offset)
    return list(_scan(text if text.isascii() else "".join(map(plain_letter, text)), offset))


def split(tokens: list[Token], kind: str) -> list[list[Token]]:
    """Cut at every token of this kind that stands outside brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.kind in BRACKETS) - (token.kind in CLOSERS)
        if token.kind == kind and depth <= 0:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
