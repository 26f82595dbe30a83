"""Expectations, probabilities, variances and indicators, as opaque quantities."""

from dataclasses import replace

from lemmacheck.language.tokens import Unsupported
from lemmacheck.latex import symbols
from lemmacheck.latex.items import (
    Group,
    Items,
    at,
    head,
    is_group,
    refusal,
    unbraced,
    written,
)
from lemmacheck.latex.names import CALL_BRACKETS, Glossary, Opaque, Symbol, lone_symbol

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
        stop = next((index for index in range(end, len(items)) if items[index] in ("+", "-")), len(items))
        factors = [item for item in items[end:stop] if head(item) not in ("^", "_")]
        if len(factors) != 1 or kind == "indicator":
            raise Unsupported(f"It is not clear what `{written(items[start:end])}` applies to.", 0)
        argument = written(items[end:stop])
    name = glossary.quantity(operator, argument, Opaque(written(items[start:stop]), kind))
    return name, stop
