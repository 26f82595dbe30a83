"""A name with what follows it: a function, a call, a term of a sequence, or a plain factor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.language.document import Definition
from lemmacheck.language.tokens import Token, Unsupported, unsupported
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS
from lemmacheck.latex import symbols
from lemmacheck.latex.atoms import called, grouped, name_token, token
from lemmacheck.latex.bars import is_sum
from lemmacheck.latex.items import (
    Group,
    Item,
    Items,
    at,
    cut,
    is_group,
    refusal,
    unbraced,
    written,
)
from lemmacheck.latex.names import (
    AS_VARIABLES,
    CALL_BRACKETS,
    Opaque,
    Symbol,
    lone_symbol,
    read_symbol,
    used_as_numbers,
)
from lemmacheck.latex.probability import operator_kind, read_average, read_operator
from lemmacheck.latex.symbols import BRACKETS

if TYPE_CHECKING:
    from lemmacheck.latex.notation import Notation

_SPECIAL_FUNCTIONS = {
    "Gamma": ("Gamma", ""),
    "Phi": ("Phi", "the normal distribution function"),
    "W_0": ("W0", "Lambert's function"),
    "W_minus_1": ("Wm1", "Lambert's function"),
}
_TRIGONOMETRIC = ("sin", "cos", "tan")
_FREQUENCIES = (r"\pi", r"\omega", "k", "m", "n")
_ASYMPTOTIC = frozenset({"O", "o", "Omega", "omega", "Theta"})


def _name(notation: Notation, symbol: Symbol) -> str:
    """A comment's `phi` also stands for `\\varphi`, unless the paper has a `\\phi`."""
    name = notation.glossary.symbol(symbol)
    if AS_VARIABLES.get(name, "") in notation.declared and not symbol.is_word:
        notation.notes[f"`{name}` has a range, so it is read as a variable, `{AS_VARIABLES[name]}`"] = None
        return AS_VARIABLES[name]
    usual = name.removeprefix("var")
    if (
        f"\\{symbol.base}" in symbols.VARIANT_LETTERS
        and name not in notation.declared
        and usual in notation.declared
        and f"\\{symbol.base.removeprefix('var')}" not in notation.glossary.letters
    ):
        notation.notes[f"`\\{symbol.base}` is read as `{usual}`"] = None
        return usual
    return name


def read_named(
    notation: Notation, symbol: Symbol, items: Items, start: int, end: int
) -> tuple[list[Token], int]:
    name, after = _name(notation, symbol), unbraced(at(items, end))
    if symbol.base in RESERVED_FUNCTIONS:
        return _function(notation, symbol, items, end)
    bracket = after if is_group(after, *CALL_BRACKETS) else None
    kind = operator_kind(symbol, bracket)
    if symbol.stem in notation.sequences:
        is_factor = (
            not bracket or _is_number(notation, name, bracket) or name in used_as_numbers(bracket.items, ())
        )
        if symbol.stem in notation.declared_sequences or (is_factor and not kind):
            return _element(notation, symbol, items, start, end), end
    definition = notation.definitions.get(name)
    if isinstance(definition, Definition) and definition.parameters and bracket and not symbol.power:
        return notation.scripts(grouped(_call(notation, name, bracket)), items, end + 1)
    is_number = _is_number(notation, name, bracket)
    if kind and not (is_number and symbol.accents == () and not symbol.is_word):
        if average := read_average(kind, symbol, items, end, notation):
            return notation.scripts(average[0], items, average[1])
        quantity, stop = read_operator(kind, symbol, items, start, end, notation.glossary)
        return notation.scripts([name_token(quantity)], items, stop)
    is_constant = name in ("pi", "e") and not (bracket and _looks_like_argument(bracket, at(items, end + 1)))
    if bracket and not is_number and not is_constant:
        return _unknown_call(notation, symbol, bracket, items, start, end)
    if name not in notation.declared and definition is None:
        _refuse_non_number(symbol, items, start, end)
    return [name_token(name), *notation.power(symbol.power)], end


def _looks_like_argument(bracket: Group, after: Item) -> bool:
    """A product would not need the brackets of `\\pi(n)` or `\\pi(2n)`."""
    return bool(lone_symbol(bracket.items)) or not (is_sum(bracket.items) or is_group(after, "^"))


def _element(notation: Notation, symbol: Symbol, items: Items, start: int, end: int) -> list[Token]:
    scripts = [item for item in items[start + 1 : end] if is_group(item, "_")]
    if len(scripts) != 1 or len(symbol.subscripts) != 1 or "," in scripts[0].items:
        raise Unsupported(
            f"`{written(items[start:end])}` is not one term of the sequence `{symbol.stem}`.", 0
        )
    index = notation.expression(scripts[0].items)
    if sum(found.kind in ("name", "number") for found in index) > 1 and all(
        found.kind == "name" for found in index
    ):
        raise Unsupported(f"`{written(items[start:end])}` may have two indices.", 0)
    return [name_token(symbol.stem), token("["), *index, token("]"), *notation.power(symbol.power)]


def _is_number(notation: Notation, name: str, bracket: Group | None) -> bool:
    """Use as a number elsewhere settles `a(b + c)`, but only a declaration settles `a(b)`."""
    if bracket and "," in bracket.items:
        return False
    if name in notation.declared or name in notation.definitions:
        return True
    return name in notation.numbers and not (bracket and lone_symbol(bracket.items))


def _call(notation: Notation, name: str, bracket: Group) -> list[Token]:
    if bracket.closer != BRACKETS[bracket.head]:
        raise unsupported("Intervals, tuples and sets are", 0)
    return called(name, *map(notation.expression, cut(bracket.items, ",")))


def _function(notation: Notation, symbol: Symbol, items: Items, index: int) -> tuple[list[Token], int]:
    function, after = symbol.base, unbraced(at(items, index))
    bracket = after if is_group(after, *CALL_BRACKETS) else None
    if function in ("min", "max") and (symbol.subscripts or not bracket or "," not in bracket.items):
        raise unsupported("Extrema over a set are", 0)
    if (
        symbol.marks
        or symbol.accents
        or (symbol.subscripts and (function != "log" or "+" in symbol.subscripts))
    ):
        raise refusal(f"`{function}` has a decoration whose meaning is not known.")
    start = [name_token("log2" if symbol.subscripts == ("2",) else function)]
    if symbol.subscripts not in ((), ("2",)):
        script = next(item for item in reversed(items[:index]) if is_group(item, "_", "{"))
        start += [token("_"), *grouped(notation.expression(script.items))]
    start += notation.power(symbol.power)
    if not bracket:
        end = _multiple_angle(items, index) if function in _TRIGONOMETRIC else index
        return start + (grouped(notation.terms(items[index:end])) if end > index else []), end
    if (
        bracket.head == "["
        and written(bracket.items).isdecimal()
        and is_group(at(items, index + 1), "(", "{")
    ):
        raise refusal(f"In `\\{function}{written(items[index : index + 2])}` the number could be a power.")
    raised = is_group(at(items, index + 1), "^") or at(items, index + 1) == "!"
    if raised and function in ("log", "ln") and not lone_symbol(bracket.items):
        shown = written([bracket, at(items, index + 1)])
        raise refusal(f"In `\\{function}{shown}` the last part could apply to the logarithm or inside it.")
    has_two_factors = bracket.head == "(" and is_sum(bracket.items) and is_group(at(items, index + 1), "(")
    if has_two_factors and function in ("log", "ln"):
        shown = written(items[index : index + 2])
        raise refusal(
            f"In `\\{function}{shown}` the second factor could be inside or outside. Write `\\cdot`."
        )
    return notation.scripts(start + _call(notation, function, bracket)[1:], items, index + 1)


def _unknown_call(
    notation: Notation, symbol: Symbol, bracket: Group, items: Items, start: int, end: int
) -> tuple[list[Token], int]:
    name = notation.glossary.symbol(symbol)
    if symbol.base in _ASYMPTOTIC and name not in notation.functions:
        if (
            not notation.has_limit
            or symbol.power
            or symbol.subscripts
            or symbol.accents not in ((), ("cal",))
        ):
            raise unsupported(
                "Asymptotic notation with a decoration, or with no limit such as `n \\to \\infty`, is", 0
            )
        return grouped(_call(notation, symbol.base, bracket)), end + 1
    function, meaning = _SPECIAL_FUNCTIONS.get(name, ("", ""))
    if function and (notation.commented or not meaning) and "," not in bracket.items and not symbol.power:
        if meaning:
            notation.notes[f"`{written(items[start:end])}` is read as {meaning}"] = None
        return notation.scripts(grouped(_call(notation, function, bracket)), items, end + 1)
    notation.applied.add(name)
    argument, stop = written(bracket.items), end + 1
    is_call = symbol.is_word or name in notation.functions or "," in bracket.items
    if not (is_call or lone_symbol(bracket.items) or argument.isdecimal()):
        # With its power inside, the quantity is the same number whether this is a call or a product.
        if is_group(at(items, stop), "^") or at(items, stop) == "!":
            argument, stop = written([bracket, items[stop]]), stop + 1
        notation.unsettled[name] = written(items[start:stop])
    operator = name + (f"^{written(symbol.power)}" if symbol.power else "")
    quantity = notation.glossary.quantity(operator, argument, Opaque(written(items[start:stop]), "function"))
    return notation.scripts([name_token(quantity)], items, stop)


def _refuse_non_number(symbol: Symbol, items: Items, start: int, end: int) -> None:
    """Refuse an undeclared symbol that looks like a vector, an operator, a differential or an increment."""
    if {"bold", "vec", "bb"} & {*symbol.accents} or symbol.base == "indicator":
        raise unsupported("Vectors, matrices and sets are", 0)
    after = read_symbol(items, end)[0]
    if after is None:
        return
    if written(symbol.power or ()) == "T" and len(symbol.base) == 1 and symbol.base != "e":
        shown = written(items[start:end])
        raise Unsupported(f"`{shown}` could be a transpose. Declare `{symbol.name}` if it is a number.", 0)
    is_prefix = symbol.name == "Delta" or (symbol.name == "d" and after.base in "stuxyzBW")
    if symbol.power is None and (is_prefix or (symbol.is_word and symbol.base != "e")):
        shown = written(items[start:end])
        raise Unsupported(f"`{shown}` could be a factor or an operator. Declare it if it is a number.", 0)


def _multiple_angle(items: Items, start: int) -> int:
    """Return the end of an angle such as `2\\pi x` or `n\\theta`, or `start` if there is none."""
    index = first = start + str(at(items, start)).isdecimal()
    while at(items, index) in _FREQUENCIES and read_symbol(items, index + 1)[0]:
        index += 1
    angle, end = read_symbol(items, index)
    is_plain = (
        angle and not angle.power and not angle.is_word and not is_group(at(items, end), *CALL_BRACKETS)
    )
    return end if index > first and is_plain else start
