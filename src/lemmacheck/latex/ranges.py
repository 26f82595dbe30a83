"""What is written under and over a big operator: its variables, and the ends of each."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.latex.items import Group, Item, Items, cut, head, is_group, tight, written
from lemmacheck.latex.names import lone_symbol, read_symbol

INFINITY = r"\infty"
_SIGNS = ("=", "<", "<=", ">", ">=", r"\in", r"\to")
_MIRRORED = {">": "<", ">=": "<="}
_COUNTING_LETTERS = frozenset({*"dhijklmnpqrstDHKLMNT", "ell"})


class Span(NamedTuple):
    """counts: whether it is written as a range of integers.
    strict: whether each end is left out. It is empty unless the ends are bounds, which need not be whole.
    is_interval: whether it is written as one, which suggests the reals.
    """

    name: str
    ends: tuple[Items, ...]
    counts: bool = False
    strict: tuple[bool, ...] = ()
    is_interval: bool = False


def _variables(items: Items) -> list[str]:
    """The names in `i` or `i, j`, or none if the items are anything else."""
    listed = [lone_symbol(part) for part in cut(items, ",")]
    names = [symbol.name for symbol in listed if symbol and symbol.is_bare]
    return names if len(set(names)) == len(listed) else []


def read_spans(below: Items, above: Items | None) -> list[Span]:
    """Return a span for each variable, outermost first, or none if the range is not understood."""
    signs, parts = [str(item) for item in below if item in _SIGNS], cut(below, _SIGNS)
    if not signs or not all(parts) or (above is not None) != (signs == ["="]):
        return []
    if len(signs) > 1:
        return _between(signs, parts)
    span = _one_relation(signs[0], parts[1], above or [])
    return [span._replace(name=name) for name in _variables(parts[0])] if span else []


def _one_relation(sign: str, last: list[Item], above: Items) -> Span | None:
    match sign, last:
        case r"\in", [Group("[" | "(" | r"\{") as group]:
            return _members(group)
        case r"\in", _ if written(last) == r"\mathbb{R}":
            return Span("", (["-", INFINITY], [INFINITY]))
        case _ if "," in last:
            return None
        case "=", _:
            return Span("", (last, above), counts=True)
        case r"\to", _:
            return Span("", (last,))
        case ">" | ">=", _:
            return Span("", (last, [INFINITY]), strict=(sign == ">", False))
    return None


def _members(group: Group) -> Span | None:
    listed = cut(tight(group.items), ",")
    if group.head == r"\{":
        start = [written(value) for value in listed[:-2]]
        in_ones = len(start) == 1 or start in (["0", "1"], ["1", "2"], ["0", "1", "2"], ["1", "2", "3"])
        return (
            Span("", (listed[0], listed[-1]), counts=True) if in_ones and listed[-2] == [r"\dots"] else None
        )
    if len(listed) == 1 and group.head + group.closer == "[]":
        return Span("", (["1"], listed[0]), counts=True)
    return (
        Span("", tuple(listed), strict=(group.head != "[", group.closer != "]"), is_interval=True)
        if len(listed) == 2
        else None
    )


def _between(signs: list[str], parts: list[list[Item]]) -> list[Span]:
    """Read `0 \\le k < n`, `1 \\le i, j \\le n` or `1 \\le i < j \\le n`."""
    if all(sign in _MIRRORED for sign in signs):
        signs, parts = [_MIRRORED[sign] for sign in reversed(signs)], parts[::-1]
    middle = [*map(_variables, parts[1:-1])]
    if {*signs} - {"<", "<="} or not all(middle) or "," in (*parts[0], *parts[-1]):
        return []
    if middle[1:] and any(names[1:] for names in middle):
        return []
    # Each variable starts from the one before it, and all stop at the same end.
    return [
        Span(name, (lower, parts[-1]), strict=(sign == "<", signs[-1] == "<"))
        for sign, (lower, _), names in zip(signs, pairwise(parts), middle, strict=False)
        for name in names
    ]


def end_names(end: Items) -> list[str] | None:
    """The names in an end such as `2n + m - 1`, which is whole if they are. None for any other end."""
    names = []
    for term in cut(tight(end), "+-"):
        factors = term[next((k for k, item in enumerate(term) if not str(item).isdecimal()), len(term)) :]
        if factors and factors != [INFINITY] and not is_group(factors[0], r"\lfloor", r"\lceil"):
            if (symbol := lone_symbol(factors)) is None:
                return None
            names.append(symbol.name)
        elif factors[1:]:
            return None
    return names


def is_whole(end: Items, integers: Collection[str]) -> bool:
    """Whether an end is made of integers by sums, products, powers and rounding."""
    end, index = tight(end), 0
    while index < len(end):
        item = end[index]
        symbol, after = read_symbol(end, index)
        if symbol:
            holds = symbol.name in integers and is_whole(symbol.power or (), integers)
        elif isinstance(item, str):
            holds = item.isdecimal() or item in ("+", "-", "*", "!", r"\wedge", r"\vee", INFINITY)
        else:
            holds = head(item) in (r"\lfloor", r"\lceil") or (
                head(item) in ("(", "{", "^", r"\binom") and is_whole((*item.items, *item.second), integers)
            )
        if not holds:
            return False
        index = max(after, index + 1)
    return True


def may_be_count(name: str) -> bool:
    return name.partition("_")[0] in _COUNTING_LETTERS


def whole_ends(span: Span, integers: Collection[str]) -> Span:
    """Turn bounds on an integer into its first and last values."""
    ends = []
    for end, is_strict, inward in zip(span.ends, span.strict, "+-", strict=True):
        names = end_names(end)
        if not is_whole(end, integers) and (
            names is None or not all(map(may_be_count, {*names} - {*integers}))
        ):
            rounds_up = (inward == "+") != is_strict
            opener, closer = (r"\lceil", r"\rceil") if rounds_up else (r"\lfloor", r"\rfloor")
            end = [Group(opener, tuple(end), closer=closer)]
        ends.append(_stepped(end, inward) if is_strict and INFINITY not in end else end)
    return Span(span.name, tuple(ends), counts=True)


def _stepped(end: Items, sign: str) -> Items:
    text = written(end)
    if text.isdecimal() and text.isascii() and len(text) < 9:
        return list(str(int(text) + int(f"{sign}1")))
    is_lattice = r"\wedge" in end or r"\vee" in end
    return [*([Group("(", tuple(end), closer=")")] if is_lattice else end), sign, "1"]
