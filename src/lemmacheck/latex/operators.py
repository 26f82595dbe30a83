"""Sums, products, integrals, extrema and limits: their ranges, and how far each reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from lemmacheck.language.tokens import Token, Unsupported
from lemmacheck.latex.atoms import called, grouped, name_token, token, unknown
from lemmacheck.latex.bars import is_sum
from lemmacheck.latex.items import Group, Item, Items, at, cut, head, is_group, tight, written
from lemmacheck.latex.names import lone_symbol, read_symbol, slug
from lemmacheck.latex.symbols import FUNCTIONS as NAMED_FUNCTIONS
from lemmacheck.latex.symbols import SIDES

if TYPE_CHECKING:
    from lemmacheck.latex.notation import Notation

FUNCTIONS = {
    r"\sum": "sum",
    r"\prod": "prod",
    r"\int": "integral",
    r"\sup": "sup",
    r"\inf": "inf",
    r"\lim": "limit",
    r"\max": "maximum",
    r"\min": "minimum",
}
OVER_REALS = {"maximum": "sup", "minimum": "inf"}
INFINITY = r"\infty"


class Span(NamedTuple):
    """`counts` says that it is written as a range of integers, and `is_open` that it leaves out an end."""

    name: str
    ends: tuple[Items, ...]
    counts: bool = False
    is_open: bool = False


def starts_operator(items: Items, index: int) -> bool:
    item = at(items, index)
    return item in FUNCTIONS and (item not in (r"\max", r"\min") or head(at(items, index + 1)) == "_")


def mentions(items: Items, name: str) -> bool:
    return name in slug(" ".join(written([item]) for item in _letters(items))).split("_")


def _letters(items: Items) -> Iterator[Item]:
    for item in items:
        yield from _letters((*item.items, *item.second)) if isinstance(item, Group) else [item]


def _scripts(items: Items, index: int) -> tuple[dict[str, list[Item]], int]:
    scripts: dict[str, list[Item]] = {}
    while is_group(script := at(items, index), "^", "_") and script.head not in scripts:
        scripts[script.head], index = tight(script.items), index + 1
    return scripts, index


def _span(below: list[Item], above: list[Item] | None) -> Span | None:
    signs = [item for item in below if item in ("=", "<", "<=", ">", ">=", r"\in", r"\to")]
    parts = cut(below, map(str, signs))
    variable = lone_symbol(parts[len(parts) == 3])
    if variable is None or not variable.is_bare or not all(parts) or (above is not None) != (signs == ["="]):
        return None
    name, last, is_open = variable.name, parts[-1], bool({"<", ">"} & {*signs})
    match signs, last:
        case ["="], _:
            return Span(name, (last, above or []), counts=True)
        case [r"\to"], _:
            return Span(name, (last,))
        case [">" | ">="], _:
            return Span(name, (last, [INFINITY]), is_open=is_open)
        case ["<" | "<=", "<" | "<="], _:
            return Span(name, (parts[0], last), is_open=is_open)
        case [r"\in"], [Group("[" | "(") as group]:
            ends = cut(tight(group.items), ",")
            if len(ends) == 1 and group.head + group.closer == "[]":
                return Span(name, (["1"], ends[0]), counts=True)
            return (
                Span(name, tuple(ends), is_open=group.head + group.closer != "[]") if len(ends) == 2 else None
            )
        case [r"\in"], _ if written(last) == r"\mathbb{R}":
            return Span(name, (["-", INFINITY], [INFINITY]))
    return None


def spans_in(items: Items) -> Iterator[Span]:
    """The ranges of integers that are written out anywhere in a formula."""
    for index, item in enumerate(items):
        if isinstance(item, Group):
            yield from spans_in(item.items)
            yield from spans_in(item.second)
        elif starts_operator(items, index):
            scripts, _ = _scripts(tight(items[index + 1 :]), 0)
            span = _span(scripts["_"], scripts.get("^")) if scripts.get("_") else None
            if (
                span
                and (span.counts or item in (r"\sum", r"\prod"))
                and len(span.ends) == 2
                and not span.is_open
            ):
                yield span._replace(counts=True)


def sequences_in(items: Items) -> set[str]:
    """The names that have an index of the formula as their subscript."""
    return {stem for span in spans_in(items) for stem in _subscripted(items, span.name)} | {
        stem for name in _extreme_indices(items) for stem in _subscripted(items, name)
    }


def _extreme_indices(items: Items) -> Iterator[str]:
    for index, item in enumerate(items):
        if isinstance(item, Group):
            yield from _extreme_indices((*item.items, *item.second))
        elif item in (r"\max", r"\min") and is_group(script := at(items, index + 1), "_"):
            yield from (span.name for span in [_span(tight(script.items), None)] if span)


def _subscripted(items: Items, name: str) -> Iterator[str]:
    items = tight(items)
    for index, item in enumerate(items):
        symbol, end = read_symbol(items, index) if item not in FUNCTIONS else (None, index)
        if symbol and any(
            is_group(part, "_") and mentions(part.items, name) for part in items[index + 1 : end]
        ):
            yield symbol.stem
        if isinstance(item, Group):
            yield from _subscripted((*item.items, *item.second), name)


def end_tokens(items: Items, notation: Notation) -> list[Token]:
    if list(items) in ([INFINITY], ["+", INFINITY], ["-", INFINITY]):
        return [token("oo" if item == INFINITY else str(item)) for item in items]
    return notation.expression(items)


def approach(end: Items) -> tuple[Items, str]:
    """Split what follows `\\to` into the limit and the side, which is "<", ">", or "" for both."""
    first, last = at(end, 0), at(end, len(end) - 1)
    sign = written(last.items) if is_group(last, "^", "_") else last
    if sign in ("+", "-") and (sign == last or lone_symbol(end) is None):
        end, side = end[:-1], ">" if sign == "+" else "<"
    else:
        side = SIDES.get(str(first), "")
    end = end[first in SIDES :]
    return end, "" if INFINITY in end else side


def _reach(function: str, name: str, items: Items, start: int, *, is_operand: bool) -> int:
    """The body is a product, with the later terms that use the variable, which means nothing outside it."""
    cuts = [
        k for k in range(start + 1, len(items)) if items[k] in ("+", "-") and items[k - 1] not in ("*", "/")
    ]
    stop, *later = [*cuts, len(items)]
    for end in later:
        term = items[stop:end]
        before = next((term[:k] for k in range(len(term)) if starts_operator(term, k)), term)
        if not mentions(before, name) or any(span.name == name for span in spans_in(term)):
            break
        stop = end
    if function != "sum" or is_operand:
        stop = next((k for k in range(start + 1, stop) if starts_operator(items, k)), stop)
        last = max(
            (k for k in range(start, stop) if head(items[k]) not in ("^", "_") and items[k] != "!"),
            default=start,
        )
        # A constant factor could be inside or outside. For a sum or a limit, that matters only in an operand.
        if (
            last > start
            and (function != "limit" or is_operand)
            and not mentions(items[last:stop], name)
            and stop <= min([*cuts, len(items)])
        ):
            raise Unsupported(
                f"It is not clear how far an operator reaches in `{written(items[start:stop])}`. Add brackets.",
                0,
            )
    return stop


def _differential(items: Items) -> str | None:
    """Return the variable, if these two items are `dx`."""
    variable = lone_symbol(items[1:])
    is_differential = len(items) == 2 and written(items[:1]) in ("d", r"\mathrm{d}")
    return variable.name if is_differential and variable and variable.is_bare else None


def _integrand(items: Items, start: int) -> tuple[str, Items, int]:
    """Return an integral's variable, its integrand, and the index after it."""
    stop = items.index(r"\int", start) if r"\int" in items[start:] else len(items)
    ends = [index for index in range(start + 1, stop + 1) if at(items, index) in ("", "+", "-", r"\int")]
    for end in ends:
        if name := _differential(items[max(start, end - 2) : end]):
            return name, items[start : end - 2], end
    for end in ends:
        if is_group(last := items[end - 1], r"\frac"):
            top = tight(last.items)
            if not is_sum(top) and (name := _differential(top[-2:])):
                return name, [*items[start : end - 1], last._replace(items=tuple(top[:-2] or ["1"]))], end
    raise unknown(r"\int")


def read_big_operator(notation: Notation, items: Items, index: int) -> tuple[list[Token], int]:
    command, function = str(items[index]), FUNCTIONS[str(items[index])]
    scripts, start = _scripts(items, index + 1)
    below, unread = (
        scripts.get("_"),
        Unsupported(f"`{command}` has no range that is understood. Write out its limits.", 0),
    )
    if function == "integral":
        if not below or not scripts.get("^"):
            raise unread
        name, integrand, stop = _integrand(items, start)
        return _applied(notation, function, Span(name, (below, scripts["^"])), integrand or ["1"]), stop
    span = _span(below, scripts.get("^")) if below else None
    if (
        below
        and (lone := lone_symbol(below))
        and "^" not in scripts
        and function not in ("limit", "sup", "inf")
    ):
        given = {
            written(other.ends[0]) + "," + written(other.ends[1]): other
            for other in notation.spans
            if other.name == lone.name
        }
        if len(given) == 1:
            (span,) = given.values()
            notation.notes[
                f"`{written(items[index:start])}` is read with the range that `{span.name}` has beside it"
            ] = None
    if span is None or (len(span.ends) == 1) != (function == "limit"):
        raise unread
    if function == "limit":
        end, side = approach(span.ends[0])
        span = span._replace(ends=(end,))
        notation.one_sided |= bool(side)
    before = next((item for item in reversed(items[:index]) if head(item) not in ("^", "_")), "")
    stop = _reach(function, span.name, items, start, is_operand=before == "/" or before in NAMED_FUNCTIONS)
    body = items[start:stop]
    counts = span.counts or any(_subscripted(body, span.name))
    if function in OVER_REALS.values() and counts:
        function = {"sup": "maximum", "inf": "minimum"}[function]
    if function in OVER_REALS and not counts:
        function = OVER_REALS[function]
    # Over the reals, an open end matters only if the body may jump there.
    may_count = function in OVER_REALS.values() and span.name in "ijkmn"
    jumps = function not in OVER_REALS.values() or re.search(r"\\l(floor|ceil)", written(body))
    if (
        may_count
        or (span.is_open and jumps)
        or (
            function == "limit"
            and span.name in "ijkmn"
            and re.search(r"\\(sin|cos|tan|lfloor|lceil)|-1\)\^", written(body))
        )
    ):
        raise Unsupported(f"The range of `{written(items[index:start])}` could be read in two ways.", 0)
    return _applied(notation, function, span, body), stop


def _applied(notation: Notation, function: str, span: Span, body: Items) -> list[Token]:
    ends = [end_tokens(end, notation) for end in span.ends]
    if function in ("sum", "prod", *OVER_REALS):
        for end in ends:
            names = [part.text for part in end if part.kind == "name"]
            if len(names) == 1 and all(
                part.kind in ("name", "+", "-") or part.text.isdigit() for part in end
            ):
                notation.whole |= {*names} - {*notation.bound}
    with notation.binding(span.name):
        inside = notation.expression(body)
    notation.refuse_hidden_use(inside, span.name)
    return grouped(called(function, inside, [name_token(span.name)], *ends))
