"""A formula as nested items: symbols, and groups such as brackets, scripts and fractions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from lemmacheck.language.tokens import Fault
from lemmacheck.latex.symbols import COLUMN, GAP, LETTERS, ROW, THIN


class Group(NamedTuple):
    """A pair of brackets or braces, a script, or a command with its one or two arguments."""

    head: str
    items: tuple["Item", ...]
    second: tuple["Item", ...] = ()
    closer: str = ""


Item = str | Group
Items = Sequence[Item]

TEXT = r"\text"  # the head of a group whose one item is prose
PLAIN = r"\plainname"  # and of one whose one item is a name in the plain notation
SPACES = frozenset({ROW, COLUMN, GAP, THIN})
_STANDARD = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", r"\varepsilon": r"\epsilon"}
_STANDARD |= {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}


def refusal(message: str) -> Fault:
    return Fault(message, 0)


def head(item: Item | None) -> str:
    """Return a group's head, or "" for any other item."""
    return item.head if isinstance(item, Group) else ""


def is_group(item: Item | None, *heads: str) -> TypeGuard[Group]:
    return isinstance(item, Group) and item.head in heads


def at(items: Items, index: int) -> Item:
    """Return an item, or "" beyond either end."""
    return items[index] if 0 <= index < len(items) else ""


def cut(items: Iterable[Item], separators: Iterable[str]) -> list[list[Item]]:
    separators = frozenset(separators)
    pieces: list[list[Item]] = [[]]
    for item in items:
        if isinstance(item, str) and item in separators:
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces


def tight(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if not (isinstance(item, str) and item in SPACES)]


def unbraced(item: Item) -> Item:
    """In `\\log{(x)}` the brackets are the function's."""
    while is_group(item, "{") and len(inside := tight(item.items)) == 1:
        item = inside[0]
    return item


def written(items: Items) -> str:
    """Return LaTeX for the items. Items that differ only in their look give the same text."""

    def pieces(items: Items) -> Iterator[str]:
        for item in tight(items):
            if isinstance(item, str):
                yield _STANDARD.get(item, "|" if item.endswith("|") and item != r"\|" else item)
            elif item.head == PLAIN:
                word = str(item.items[0])
                yield f"\\{word}" if f"\\{word}" in LETTERS else f"\\mathrm{{{word}}}"
            elif item.closer:
                yield from (item.head, *pieces(item.items), item.closer)
            elif item.head in ("^", "_") and len(item.items) == 1 and isinstance(item.items[0], str):
                yield from (item.head, *pieces(item.items))
            else:
                yield from (item.head.lstrip("{"), "{", *pieces(item.items), "}")
                yield from ("{", *pieces(item.second), "}") if item.second else ()

    text = "\0".join(filter(None, pieces(items)))
    return re.sub(r"(\\[A-Za-z]+)\0(?=[A-Za-z0-9])", r"\1 ", text).replace("\0", "")
