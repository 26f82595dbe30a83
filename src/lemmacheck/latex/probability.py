"""Expectations, probabilities, variances and indicators. They are opaque unless a comment gives the laws."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lemmacheck.language.conditions import bare_names
from lemmacheck.language.tokens import Fault, Token, Unsupported
from lemmacheck.latex import symbols
from lemmacheck.latex.atoms import called, grouped, token
from lemmacheck.latex.items import (
    Group,
    Items,
    at,
    cut,
    head,
    is_group,
    refusal,
    unbraced,
    written,
)
from lemmacheck.latex.names import CALL_BRACKETS, Glossary, Opaque, Symbol, lone_symbol
from lemmacheck.latex.prose import AND, words

if TYPE_CHECKING:
    from lemmacheck.latex.notation import Notation

_OPERATOR_KINDS = {"E": "expectation", "P": "probability", "Pr": "probability", "Prob": "probability"}
_OPERATOR_KINDS |= {"Var": "variance", "var": "variance", "V": "variance", "indicator": "indicator"}
_OPERATOR_NAMES = {"expectation": "E", "probability": "P", "variance": "Var", "indicator": "indicator"}


def operator_kind(symbol: Symbol, bracket: Group | None) -> str | None:
    is_set_apart = symbol.accents in (("bb",), ("bold",)) or (symbol.is_word and not symbol.accents)
    if symbol.base == "I" and symbol.accents == ("bb",):
        return "indicator"
    if symbol.base == "indicator" and not bracket and not symbol.subscripts:
        return None
    if (
        is_set_apart
        and (symbol.accents != ("bold",) or bracket)
        and (symbol.base != "V" or symbol.accents == ("bb",))
    ):
        return _OPERATOR_KINDS.get(symbol.base)
    if bracket and not symbol.accents:
        if symbol.base == "P" and any(item in symbols.RELATIONS for item in bracket.items):
            return "probability"
        if symbol.base == "E" and bracket.head == "[":
            return "expectation"
    return None


def _lone_factor(items: Items, start: int) -> Items:
    """Return the rest of the term if it is one factor, as in `\\mathbb{E} X^2`, or else nothing."""
    term = cut(items[start:], "+-")[0]
    return term if sum(head(item) not in ("^", "_") for item in term) == 1 else []


def read_average(
    kind: str, symbol: Symbol, items: Items, end: int, notation: Notation
) -> tuple[list[Token], int] | None:
    """Look inside a bracket in which something has a law, and everything is declared."""
    bracket, stop = unbraced(at(items, end)), end + 1
    if (
        kind == "expectation"
        and not is_group(bracket, *CALL_BRACKETS)
        and (factor := _lone_factor(items, end))
    ):
        bracket, stop = Group("[", tuple(factor), closer="]"), end + len(factor)
    if (
        not notation.random
        or kind == "indicator"
        or symbol.subscripts
        or symbol.power
        or not is_group(bracket, *CALL_BRACKETS)
    ):
        return None
    # E(X - m)^2 could be the mean of the square.
    if kind == "expectation" and bracket.head == "(" and is_group(at(items, end + 1), "^", "("):
        return None
    try:
        parts = (
            _events(bracket.items, notation)
            if kind == "probability"
            else [notation.expression(bracket.items)]
        )
    except Fault:
        return None
    inside = _both(parts)
    names = {found.text for found in bare_names(inside)}
    is_known = names <= {*notation.declared, *notation.definitions} and names.isdisjoint(
        notation.glossary.opaque
    )
    if not is_known or not all(any(found.text in notation.random for found in part) for part in parts):
        return None
    given = [found for part in parts[1:] for found in (token("/"), *called("P", part))]
    return grouped([*called(_OPERATOR_NAMES[kind], inside), *given]), stop


def _both(events: list[list[Token]]) -> list[Token]:
    return [found for event in events for found in (*event, token("and"))][:-1]


def _events(items: Items, notation: Notation) -> list[list[Token]]:
    """Return the event of a probability, and after it the one that is given, if any."""
    parts = cut(items, "|") if items.count("|") == 1 else [[*items]]
    if parts[1:] and "=" in parts[1]:
        raise refusal("What is given may have probability 0.")
    pieces = [cut(("," if words(item) == "and" else item for item in part), (",", AND)) for part in parts]
    for first, second in (pair for part in pieces for pair in pairwise(part)):
        names = lone_symbol(cut(first, symbols.RELATIONS)[-1]), lone_symbol(cut(second, symbols.RELATIONS)[0])
        if all(name and {name.name, name.stem} & {*notation.random} for name in names):
            raise refusal("Two names may share their bounds, as in `0 < X, Y < 1`.")
    return [_both([_chain(piece, notation) for piece in part]) for part in pieces]


def _chain(items: Items, notation: Notation) -> list[Token]:
    signs = [str(item) for item in items if item in symbols.RELATIONS]
    first, *others = map(notation.expression, cut(items, signs))
    if not signs:
        raise refusal("An event has no relation.")
    return [
        *first,
        *(part for sign, side in zip(signs, others, strict=True) for part in (token(sign), *side)),
    ]


def read_operator(
    kind: str, symbol: Symbol, items: Items, start: int, end: int, glossary: Glossary
) -> tuple[str, int]:
    """Name the quantity whose operator is `items[start:end]`, and return the index after its argument."""
    operator = replace(symbol, base=_OPERATOR_NAMES[kind], accents=()).name
    operator += f"^{written(symbol.power)}" if symbol.power else ""
    after = unbraced(at(items, end))
    if is_group(after, *CALL_BRACKETS):
        argument, stop = written(after.items), end + 1
        if kind == "expectation" and after.head == "(" and not lone_symbol(after.items):
            # E(X - m)^2 usually means the mean of the square, so the power stays inside.
            if is_group(at(items, stop), "^"):
                argument, stop = written([after, items[stop]]), stop + 1
            if is_group(at(items, stop), "("):
                raise refusal("It is not clear how far an expectation reaches. Write `\\mathbb{E}[...]`.")
    elif kind == "indicator" and symbol.subscripts:
        argument, stop = "", end
    else:
        factor = _lone_factor(items, end)
        if not factor or kind == "indicator":
            raise Unsupported(f"It is not clear what `{written(items[start:end])}` applies to.", 0)
        argument, stop = written(factor), end + len(factor)
    name = glossary.quantity(operator, argument, Opaque(written(items[start:stop]), kind))
    return name, stop
