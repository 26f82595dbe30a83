"""The smallest steps of translation: tokens for the grammar, numbers, and symbols that have no meaning."""

import re

from lemmacheck.language.tokens import Fault, Token, unsupported
from lemmacheck.latex import symbols
from lemmacheck.latex.expansion import NOT_FOLLOWED
from lemmacheck.latex.items import (
    TEXT,
    Group,
    Item,
    Items,
    refusal,
    tight,
)
from lemmacheck.latex.symbols import THIN

_NUMBER = re.compile(r"(?:[1-9]\d{0,2}(?:[;_]\d{3})+(?!\d)|\d+)(?:[.;]\d+)?|\.\d+")


def token(kind: str, text: str = "") -> Token:
    return Token(kind, text or kind, 0, "")


def name_token(name: str) -> Token:
    return token("name", name)


def numbered(tokens: list[Token]) -> list[Token]:
    """Give the tokens positions, by which a list of conditions is ordered and its short forms are told."""
    return [found._replace(position=index) for index, found in enumerate(tokens)]


def grouped(tokens: list[Token]) -> list[Token]:
    """Brackets that are never taken for a function's own."""
    return [token("{", "("), *tokens, token("}", ")")]


def called(function: str, *arguments: list[Token]) -> list[Token]:
    inside = [part for argument in arguments for part in (*argument, token(","))][:-1]
    return [name_token(function), token("("), *inside, token(")")]


def with_numbers(items: Items) -> list[Item]:
    """Join digits into numbers, reading `10{,}000`, `10\\,000` and `0{,}5`, and drop the thin spaces."""
    marks = {THIN: "_", Group("{", (",",)): ";"}
    text = "".join(
        item if isinstance(item, str) and item in "0123456789." and item else marks.get(item, " ")
        for item in items
    )
    joined: list[Item] = []
    position = 0
    for match in _NUMBER.finditer(text):
        whole = re.sub(r"[;_](?=\d{3}(?!\d))", "", match[0]) if match[0][0] != "0" else match[0]
        joined += [*items[position : match.start()], whole.replace(";", ".")]
        position = match.end()
    return tight([*joined, *items[position:]])


def unknown(text: str) -> Fault:
    if text in symbols.BEYOND_SCALARS:
        return unsupported(symbols.BEYOND_SCALARS[text], 0)
    if text in symbols.NOT_NUMBERS:
        return refusal(f"{symbols.NOT_NUMBERS[text]} not supported.")
    if text.startswith(TEXT + "{"):
        return refusal(f"The words `{text[6:-1].strip()}` are not understood.")
    if re.fullmatch(r"\\[A-Za-z@]+\??", text):
        cause = (
            "is defined in a way that only TeX can follow" if text.endswith(NOT_FOLLOWED) else "is not known"
        )
        return UnknownCommand(text.removesuffix(NOT_FOLLOWED), cause)
    return refusal(f"`{text}` has no meaning here as a number or an operation.")


class UnknownCommand(Fault):
    def __init__(self, command: str, cause: str) -> None:
        super().__init__(f"The command `{command}` {cause}.", 0)
        self.command = command
