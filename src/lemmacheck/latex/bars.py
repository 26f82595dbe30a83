"""Pairing the bars of absolute values and norms."""

from lemmacheck.latex.items import Group, Item, Items, at, is_group, refusal, tight
from lemmacheck.latex.symbols import OPERATORS

ABSOLUTE, NORM = "|", r"\|"
_FACING = {r"\lvert": ABSOLUTE, r"\lVert": NORM}
_CLOSING = {r"\rvert": r"\lvert", r"\rVert": r"\lVert"}


def _is_bar(item: Item) -> bool:
    return isinstance(item, str) and (item[-1] == "|" or item in _FACING or item in _CLOSING)


def paired_bars(items: Items) -> Items:
    """Return the items with each pair of bars as a group. A plain bar closes wherever it can."""
    if not any(map(_is_bar, items)):
        return items
    stack: list[tuple[str, list[Item]]] = [("", [])]
    for index, item in enumerate(items):
        opener, inside = stack[-1]
        if not isinstance(item, str) or not _is_bar(item):
            inside.append(item)
            continue
        visible = tight(inside)
        after_value = bool(visible) and visible[-1] not in OPERATORS
        if item not in _FACING and after_value and opener == _CLOSING.get(item, item):
            stack.pop()
            stack[-1][1].append(_group(opener, visible))
        elif item in _CLOSING or len(stack) > 20:
            raise refusal(f"A `{item}` has no partner.")
        else:
            follows_pair = any(is_group(earlier, ABSOLUTE) for earlier in visible)
            if item == ABSOLUTE and after_value and follows_pair and at(items, index + 1) in ("+", "-"):
                raise refusal("These bars can be paired in two ways. Write `\\lvert` and `\\rvert`.")
            stack.append((item, []))
    if len(stack) > 1:
        raise refusal("A bar has no partner. For nested bars, write `\\lvert` and `\\rvert`.")
    return stack[0][1]


def is_sum(items: Items) -> bool:
    return any(item in ("+", "-") for item in paired_bars(items))


def _group(opener: str, inside: list[Item]) -> Group:
    if len(inside) == 1 and is_group(inside[0], ABSOLUTE):  # ||x||
        return Group(NORM, inside[0].items, closer=NORM)
    bar = NORM if opener in (NORM, r"\lVert") else ABSOLUTE
    return Group(bar, tuple(inside), closer=bar)
