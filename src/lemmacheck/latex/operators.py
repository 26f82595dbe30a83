"""Sums, products, integrals, extrema and limits: their ranges, and how far each reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lemmacheck.language.tokens import Token, Unsupported
from lemmacheck.latex.atoms import called, grouped, name_token, token, unknown
from lemmacheck.latex.bars import is_sum
from lemmacheck.latex.items import Group, Item, Items, at, head, is_group, tight, written
from lemmacheck.latex.names import lone_symbol, read_symbol, slug
from lemmacheck.latex.ranges import INFINITY, Span, end_names, is_whole, may_be_count, read_spans, whole_ends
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
_INDEX_LETTERS = frozenset("ijkmn")
_INDEX_OR_REAL = frozenset({*"dhlrst", "ell"})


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


def spans_in(items: Items) -> Iterator[Span]:
    """The ranges of integers that are written out anywhere in a formula."""
    for index, item in enumerate(items):
        if isinstance(item, Group):
            yield from spans_in(item.items)
            yield from spans_in(item.second)
        elif starts_operator(items, index):
            scripts, _ = _scripts(tight(items[index + 1 :]), 0)
            for span in read_spans(scripts.get("_", ()), scripts.get("^")):
                if (span.counts or item in (r"\sum", r"\prod")) and len(span.ends) == 2:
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
            yield from (span.name for span in read_spans(tight(script.items), None))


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


def _reach(function: str, names: list[str], items: Items, start: int, *, is_operand: bool) -> int:
    """The body is a product, with the later terms that use the variable, which means nothing outside it."""
    cuts = [
        k for k in range(start + 1, len(items)) if items[k] in ("+", "-") and items[k - 1] not in ("*", "/")
    ]
    stop, *later = [*cuts, len(items)]
    for end in later:
        term = items[stop:end]
        before = next((term[:k] for k in range(len(term)) if starts_operator(term, k)), term)
        if not any(mentions(before, name) for name in names) or any(
            span.name in names for span in spans_in(term)
        ):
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
            and not any(mentions(items[last:stop], name) for name in names)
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
    # In an iterated integral, the last differential is the outermost's.
    end = next((k for k in range(stop, len(items)) if items[k] in ("+", "-")), len(items))
    count = items[start:end].count(r"\int") + 1
    names = [_differential(items[k - 2 : k]) for k in range(end - 2 * count + 2, end + 1, 2) if k > stop + 2]
    if 1 < count == len(set(names)) and all(names):
        return str(names[-1]), items[start : end - 2], end
    raise unknown(r"\int")


def read_big_operator(notation: Notation, items: Items, index: int) -> tuple[list[Token], int]:
    command, function = str(items[index]), FUNCTIONS[str(items[index])]
    scripts, start = _scripts(items, index + 1)
    below, above, shown = scripts.get("_", []), scripts.get("^"), written(items[index:start])
    unread = Unsupported(f"`{command}` has no range that is understood. Write out its limits.", 0)
    if function == "integral":
        if not below or not above:
            raise unread
        name, integrand, stop = _integrand(items, start)
        return _applied(notation, function, [Span(name, (below, above))], integrand or ["1"]), stop
    spans = read_spans(below, above)
    if (lone := lone_symbol(below)) and above is None and function not in ("limit", "sup", "inf"):
        given = {
            (*map(written, other.ends), other.strict): other
            for other in notation.spans
            if other.name == lone.name
        }
        if len(given) == 1:
            spans = [*given.values()]
            notation.notes[f"`{shown}` is read with the range that `{lone.name}` has beside it"] = None
    if not spans or (len(spans[0].ends) == 1) != (function == "limit") or (function == "limit" and spans[1:]):
        raise unread
    if function == "limit":
        end, side = approach(spans[0].ends[0])
        spans = [spans[0]._replace(ends=(end,))]
        notation.one_sided |= bool(side)
    before = next((item for item in reversed(items[:index]) if head(item) not in ("^", "_")), "")
    names = [span.name for span in spans]
    stop = _reach(function, names, items, start, is_operand=before == "/" or before in NAMED_FUNCTIONS)
    body = items[start:stop]
    if function in (*OVER_REALS, *OVER_REALS.values()):
        counts = all(_counts(span, body, notation) for span in spans)
        over_integers = {"sup": "maximum", "inf": "minimum"}.get(function, function)
        function = over_integers if counts else OVER_REALS[over_integers]
    if _unclear_variables(function, spans, notation) or any(
        _is_disputed(function, span, body, notation) for span in spans
    ):
        raise Unsupported(f"The range of `{shown}` could be read in two ways.", 0)
    return _applied(notation, function, spans, body), stop


def _ends_at_a_count(span: Span, notation: Notation) -> bool:
    names = {name for end in span.ends for name in end_names(end) or ()}
    is_enumeration = written(span.ends[0]) == "1" and any(map(may_be_count, names))
    return not span.is_interval and (
        is_enumeration or not names.isdisjoint({*notation.integers, *notation.indices})
    )


def _counts(span: Span, body: Items, notation: Notation) -> bool:
    """Whether an extreme is over integers."""
    is_index = span.name in _INDEX_LETTERS and _ends_at_a_count(span, notation)
    return span.counts or is_index or any(_subscripted(body, span.name))


def _unclear_variables(function: str, spans: list[Span], notation: Notation) -> bool:
    """Whether a letter in a range such as `i < j \\le n` could be running or fixed."""
    names = [span.name for span in spans]
    if any(mentions(span.ends[0], name) for span in spans[1:] for name in names):
        # The last inner maximum would have no terms.
        return function not in ("sum", "prod") or any(name in notation.declared for name in names)
    first = written(spans[0].ends[0])
    return bool(spans[0].strict) and first in ("i", "j", "k") and first not in notation.declared


def _is_disputed(function: str, span: Span, body: Items, notation: Notation) -> bool:
    """Whether a range could be meant otherwise than it is read."""
    is_index = span.name in _INDEX_LETTERS
    if function == "limit":
        return is_index and bool(re.search(r"\\(sin|cos|tan|lfloor|lceil)|-1\)\^", written(body)))
    if function not in OVER_REALS.values():
        # `\sum_{k=n}^1` may count down, and `\sum_{j>i} a_j` may stop at the last term there is.
        first, last = lone_symbol(span.ends[0]), written(span.ends[1])
        is_tail = bool(span.strict) and last == INFINITY and any(_subscripted(body, span.name))
        return first is not None and (is_tail or last in ("0", "1"))
    # An open end matters only if the body may jump there.
    jumps = any(span.strict) and bool(re.search(r"\\l(floor|ceil)", written(body)))
    return is_index or jumps or (span.name in _INDEX_OR_REAL and _ends_at_a_count(span, notation))


def _whole(span: Span, notation: Notation) -> Span:
    """Give a range of integers its first and last values, and note the names that must be whole."""
    integers = {*notation.integers, *notation.indices}
    span = whole_ends(span, integers) if span.strict else span
    for end in span.ends:
        names = end_names(end)
        notation.whole |= {*(names or ())} - {*notation.bound}
        is_free = names is not None and notation.definitions.keys().isdisjoint(names)
        if not is_free and not is_whole(end, integers | notation.whole):
            notation.fractional_end = written(end)
    return span


def _applied(notation: Notation, function: str, spans: list[Span], body: Items) -> list[Token]:
    counts = function in ("sum", "prod", *OVER_REALS)
    span = _whole(spans[0], notation) if counts else spans[0]
    ends = [end_tokens(end, notation) for end in span.ends]
    with notation.binding(span.name, counts=counts):
        inside = _applied(notation, function, spans[1:], body) if spans[1:] else notation.expression(body)
    notation.refuse_hidden_use(inside, span.name)
    return grouped(called(function, inside, [name_token(span.name)], *ends))
