"""Conditions in LaTeX, from comments and from a display's own "for all"."""

import re
from collections.abc import Iterator

from lemmacheck.kernel.forms import LAWS
from lemmacheck.language.tokens import KEYWORDS, Token, tokenize
from lemmacheck.latex.atoms import called, name_token, token
from lemmacheck.latex.items import Group, Item, Items, at, cut, is_group, refusal, tight, written
from lemmacheck.latex.names import lone_symbol, read_symbol
from lemmacheck.latex.notation import Notation
from lemmacheck.latex.operators import approach, end_tokens
from lemmacheck.latex.prose import AND, OR, words
from lemmacheck.latex.symbols import ARROWS, RELATIONS

# What membership says, with x for the name. Authors differ on whether 0 is natural or in R_+; it is left out.
_SETS = {
    "R": "x real",
    "Z": "x integer",
    **dict.fromkeys(["R+", "R++", "R>0", "R+*", "R*+"], "x > 0"),
    "R\\ge0": "x >= 0",
    **dict.fromkeys(["N", "N+", "N*", "N>0", "N\\ge1", "Z+", "Z>0", "Z\\ge1"], "x integer, x >= 1"),
    **dict.fromkeys(["N0", "N\\ge0", "Z\\ge0"], "x integer, x >= 0"),
}
_WORDS = {AND: "and", OR: "or", r"\neg": "not", r"\lnot": "not", r"\implies": "implies", r"\iff": "iff"}
_LAWS = {name: name for name in LAWS} | {
    "N": "Normal",
    "Bin": "Binomial",
    "Ber": "Bernoulli",
    "Bern": "Bernoulli",
}
_LAWS |= {"Poi": "Poisson", "Pois": "Poisson", "Unif": "Uniform"}
DOTS, INFINITY = r"\dots", r"\infty"


def refuse_logical_wedge(sides: list[list[Item]]) -> None:
    if any(r"\wedge" in side or r"\vee" in side for side in sides[1:-1]):
        raise refusal(
            "Between relations, a wedge could be logic or a minimum. Write `\\land`, `\\min` or the like."
        )


def _keyword(item: Item) -> str | None:
    said = words(item)
    return said if said in KEYWORDS else _WORDS.get(item) if isinstance(item, str) else None


def _formula(items: Items, notation: Notation) -> list[Token]:
    """Translate relations joined by keywords. A bound by infinity says nothing, and is dropped."""
    items = list(items)
    if items[-2:] == ["<", INFINITY]:
        items = items[:-2]
    if items[:3] == ["-", INFINITY, "<"]:
        items = items[3:]
    tokens: list[Token] = []
    sides: list[list[Item]] = [[]]
    for item in [*items, ""]:
        keyword = _keyword(item)
        if item and not keyword and item not in RELATIONS:
            sides[-1].append(item)
            continue
        side = sides[-1]
        if len(side) == 1 and is_group(side[0], "(") and any(part in RELATIONS for part in side[0].items):
            tokens += [token("("), *_formula(tight(side[0].items), notation), token(")")]
        elif side:
            tokens += notation.expression(side)
        tokens += [token(keyword or str(item))] if item else []
        if item in RELATIONS:
            sides.append([])
        else:
            refuse_logical_wedge(sides)
            sides = [[]]
    return [*tokens, token("real")] if lone_symbol(items) else tokens


def _whole_range(name: list[Token], listed: list[list[Item]], notation: Notation) -> list[Token]:
    """Translate `1, ..., n`, `0, 1, 2, ...` or a finite list of values."""
    if [DOTS] not in listed:
        choices = [[*name, token("="), *notation.expression(value), token("or")] for value in listed]
        return [part for choice in choices for part in choice][:-1]
    dots = listed.index([DOTS])
    first, last = [written(value) for value in listed[:dots]], listed[dots + 1 :]
    counts = all(text.isdecimal() and len(text) < 9 for text in first) and first == [
        str(int(first[0]) + step) for step in range(len(first))
    ]
    if not first or len(last) > 1 or (len(first) > 1 and not counts):
        raise refusal("A list with dots must count in ones, as in `1, 2, \\dots, n`.")
    upper = [token("<="), *notation.expression(last[0])] if last else []
    return [*name, token("integer"), token(","), *notation.expression(listed[0]), token("<="), *name, *upper]


def _membership(name: list[Token], where: Items, notation: Notation) -> list[Token]:
    letters = re.sub(r"\\math(?:bb|bf|rm)|[{}^_ ]", "", written(where))
    if letters in _SETS and written(where).startswith("\\math"):
        return [
            part for found in tokenize(_SETS[letters]) for part in (name if found.text == "x" else [found])
        ]
    group = at(where, 0)
    if len(where) != 1 or not is_group(group, "(", "[", r"\{"):
        raise refusal(f"The set `{written(where)}` is not known.")
    ends = cut(tight(group.items), ",;")
    if group.head == r"\{":
        return _whole_range(name, ends, notation)
    if len(ends) == 1 and group.head == "[":
        return _whole_range(name, [["1"], [DOTS], ends[0]], notation)
    if len(ends) != 2 or group.closer not in (")", "]"):
        raise refusal(f"The set `{written(where)}` is not known.")
    low, high = (
        [token("oo" if item == INFINITY else str(item)) for item in end]
        if end[-1:] == [INFINITY]
        else notation.expression(end)
        for end in ends
    )
    return [*name, token("in"), token(group.head), *low, token(","), *high, token(group.closer)]


def _law(subject: Items, law: Items, notation: Notation) -> list[Token]:
    """Translate `X \\sim \\mathcal{N}(0, 1)`. With a letter as subscript, X is an independent sequence."""
    variable, (name, end) = lone_symbol(subject), read_symbol(law, 0)
    bracket = at(law, end)
    if (
        not variable
        or not name
        or name.base not in _LAWS
        or name.subscripts
        or name.power
        or len(law) > end + 1
    ):
        raise refusal(f"The distribution `{written(law)}` is not known.")
    start = notation.expression(subject)
    if len(variable.subscripts) == 1 and variable.subscripts[0] in tuple("ijkst"):
        start = [name_token(variable.stem), token("["), name_token(variable.subscripts[0]), token("]")]
    if not is_group(bracket, "(", "["):
        return [*start, token("~"), name_token(_LAWS[name.base])]
    return [*start, token("~"), *called(_LAWS[name.base], *map(notation.expression, cut(bracket.items, ",")))]


def _pieces(items: Items) -> Iterator[list[Item]]:
    """Cut at commas and at `and`, but keep `t = 1, \\dots, T` together, as membership of a set."""
    only_and = not any(_keyword(item) in ("or", *ARROWS.values()) for item in items)
    commas = ["," if only_and and _keyword(item) == "and" else item for item in tight(items)]
    pieces = [piece for piece in cut(commas, ",") if piece]
    while pieces:
        piece = pieces.pop(0)
        values = next(
            (i for i, later in enumerate(pieces) if RELATIONS & {*later} or r"\in" in later), len(pieces)
        )
        if piece.count("=") == 1 and [DOTS] in pieces[:values]:
            name, first = cut(piece, "=")
            listed = [*first, *(item for value in pieces[:values] for item in (",", *value))]
            piece, pieces = [*name, r"\in", Group(r"\{", tuple(listed), closer=r"\}")], pieces[values:]
        yield piece


def condition_tokens(items: Items, notation: Notation) -> list[Token]:
    """Translate a list of conditions. Names with no relation share the next one, or else say nothing."""
    conditions: list[list[Token]] = []
    waiting: list[list[Item]] = []
    for piece in _pieces(items):
        if lone_symbol(piece):
            waiting.append(piece)
        elif piece.count(r"\sim") == 1:
            subject, law = cut(piece, [r"\sim"])
            conditions += [_law(name, law, notation) for name in (*waiting, subject)]
            waiting = []
        elif piece.count(r"\to") == 1 and lone_symbol(cut(piece, [r"\to"])[0]):
            subject, end = cut(piece, [r"\to"])
            limit, side = approach(end)
            for sign in filter(None, ("->", side)):
                conditions.append([*notation.expression(subject), token(sign), *end_tokens(limit, notation)])
        elif piece.count(r"\in") == 1:
            subject, where = cut(piece, [r"\in"])
            conditions += [
                _membership(notation.expression(name), where, notation) for name in (*waiting, subject)
            ]
            waiting = []
        else:
            conditions += [*map(notation.expression, waiting), _formula(piece, notation)]
            waiting = []
    return [part for condition in conditions for part in (*condition, token(","))][:-1]
