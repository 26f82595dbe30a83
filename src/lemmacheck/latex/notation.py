"""One side of a relation, from LaTeX items to the tokens of the plain grammar."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from lemmacheck.kernel.tree import variable_names
from lemmacheck.language.document import Definition
from lemmacheck.language.tokens import Fault, Token, Unsupported, unsupported
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS
from lemmacheck.latex.atoms import called, grouped, name_token, token, unknown, with_numbers
from lemmacheck.latex.bars import ABSOLUTE, NORM, is_sum, paired_bars
from lemmacheck.latex.calls import read_named
from lemmacheck.latex.items import (
    SPACES,
    Group,
    Item,
    Items,
    at,
    cut,
    head,
    is_group,
    refusal,
    tight,
    written,
)
from lemmacheck.latex.names import (
    Glossary,
    Opaque,
    letters_in,
    lone_symbol,
    mark,
    read_symbol,
    used_as_numbers,
)
from lemmacheck.latex.operators import read_big_operator, starts_operator
from lemmacheck.latex.ranges import Span
from lemmacheck.latex.symbols import BRACKETS, THIN

_ENCLOSURES = {ABSOLUTE: "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
# These are derivatives even where d is a number: an upright d, or one with nothing to multiply.
_DERIVATIVE = re.compile(
    r"\\mathrm\{d\}.* over \\mathrm\{d\}.+|d(\^.|\^\{\w+\})? over d\\?[A-Za-z]+(\^.+|_.+)?"
)
_WITHOUT_BACKSLASH = re.compile("log|ln|exp|sqrt|min|max|sin|cos|tan|sup|inf|lim|Var|Cov|poly")


@dataclass
class Notation:
    """Translates the formulas of one display or comment, and keeps what the reader should be told.

    declared: the names that a condition declares.
    numbers: those and the others that are used as numbers, so that a bracket after them makes a product.
    functions: the names that a comment applies to arguments.
    sequences, random: the names whose subscripts are indices, and those that have a law.
    declared_sequences: the sequences whose terms a comment treats as numbers, so that `a_i(x)` is a product.
    has_limit: whether a condition lets a variable tend to a limit.
    spans, whole: the ranges of integers in the display, and the names that end them.
    integers, indices: the names that are declared whole, and those that are bound to integers at this place.
    fractional_end: an end of such a range that may not be whole.
    bound, dummies: the names that operators bind at this place, and anywhere so far.
    one_sided: whether a limit from one side was read.
    """

    glossary: Glossary
    declared: Collection[str]
    numbers: Collection[str]
    definitions: Mapping[str, Definition | Fault]
    functions: set[str] = field(default_factory=set)
    commented: bool = True
    notes: dict[str, None] = field(default_factory=dict)
    unsettled: dict[str, str] = field(
        default_factory=dict
    )  # name -> the term that may be a call or a product
    applied: set[str] = field(default_factory=set)
    has_odd_root: bool = False
    sequences: Collection[str] = ()
    declared_sequences: Collection[str] = ()
    random: Collection[str] = ()
    has_limit: bool = False
    spans: Collection[Span] = ()
    whole: set[str] = field(default_factory=set)
    integers: Collection[str] = ()
    indices: tuple[str, ...] = ()
    fractional_end: str = ""
    bound: tuple[str, ...] = ()
    dummies: set[str] = field(default_factory=set)
    one_sided: bool = False

    @contextmanager
    def binding(self, name: str, *, counts: bool) -> Iterator[None]:
        self.dummies.add(name)
        outer = self.declared, self.bound, self.indices
        self.indices += (name,) * counts
        self.declared, self.bound = {*self.declared, name}, (*self.bound, name)
        try:
            yield
        finally:
            self.declared, self.bound, self.indices = outer

    def refuse_hidden_use(self, tokens: list[Token], variable: str) -> None:
        """A name such as `f(t)` or `x^{(t)}` would pass for a constant as t varies."""
        names = {found.text for found in tokens if found.kind == "name"} - {*self.sequences, variable}
        for definition in [self.definitions.get(name) for name in names]:
            names |= (
                {*variable_names(definition.body)} - {variable}
                if isinstance(definition, Definition)
                else set()
            )
        for name in sorted(names):
            opaque = self.glossary.opaque.get(name)
            if variable in (letters_in(opaque.latex) if opaque else name.split("_")[1:]):
                shown = opaque.latex if opaque else name
                raise Unsupported(f"`{shown}` depends on `{variable}` in a way that is not known.", 0)

    def expression(self, items: Items) -> list[Token]:
        items = paired_bars([item for item in items if item == THIN or item not in SPACES])
        lattice = {item for item in items if item in _LATTICE}
        if not lattice:
            return self.terms(items)
        leading = map(tight, cut(items, _LATTICE)[:-1])
        in_reach = any(starts_operator(piece, index) for piece in leading for index in range(len(piece)))
        if len(lattice) > 1 or is_sum(items) or in_reach:
            raise refusal(f"It is not clear how far `{min(map(str, lattice))}` reaches. Add brackets.")
        return grouped(called(_LATTICE[str(lattice.pop())], *map(self.terms, cut(items, _LATTICE))))

    def terms(self, spaced: Items) -> list[Token]:
        if not tight(spaced):
            raise refusal("A term is missing.")
        if THIN in spaced and re.search(r"\\(log|ln) ?\d+\\,\\?[A-Za-z]", "".join(map(str, spaced))):
            raise refusal("After the logarithm of a number, a spaced factor could be inside it or outside.")
        items = with_numbers(spaced)
        self._refuse_spelled_functions(items)
        tokens: list[Token] = []
        index = 0
        while index < len(items):
            item = items[index]
            symbol, end = read_symbol(items, index) if not starts_operator(items, index) else (None, index)
            if starts_operator(items, index):
                found, index = read_big_operator(self, items, index)
            elif symbol:
                found, index = read_named(self, symbol, items, index, end)
            elif at(items, index + 1) == r"\%" and isinstance(item, str):
                found, index = (
                    grouped([*self._value(items, index), token("/"), token("number", "100")]),
                    index + 2,
                )
            elif item in ("+", "-", "*", "/", "!"):
                found, index = [token(str(item))], index + 1
            elif head(item) in ("^", "_") and at(items, index - 1) == "!":
                found, index = self.scripts([], items, index)
            elif is_group(item, NORM, r"\langle") or (
                is_group(item, ABSOLUTE) and _subscripted(items, index)
            ):
                found, index = self._norm(item, items, index + 1)
            else:
                found, index = self.scripts(self._value(items, index), items, index + 1)
            tokens += found
        return tokens

    def _refuse_spelled_functions(self, items: Items) -> None:
        letters = "".join(item if isinstance(item, str) and len(item) == 1 else " " for item in items)
        for word in _WITHOUT_BACKSLASH.findall(letters):
            if not all(letter in self.definitions or letter in self.declared for letter in word):
                raise refusal(f"`{word}` is set as a product of letters. Write `\\{word}` for the function.")

    def _value(self, items: Items, index: int) -> list[Token]:
        item = items[index]
        if isinstance(item, str):
            if not item[-1].isdecimal() or not item.isascii() or item[0] == "\\":
                raise unknown(item)
            if _splits_a_script(items, index):
                raise refusal(
                    f"`{item}` comes right after a script. Put braces around a script of two digits."
                )
            return [token("number", item)]
        if item.head == r"\frac":
            if head(at(items, index + 1)) == "^":
                raise refusal(
                    "A power on a fraction without brackets could be the numerator's. Add brackets."
                )
            return self._fraction(item, at(items, index - 1))
        if item.head == r"\binom":
            return grouped(called("binomial", self.expression(item.items), self.expression(item.second)))
        if item.head == r"\sqrt":
            return self._root(item)
        if item.head == "{":
            return self._invisible(item, at(items, index - 1), at(items, index + 1))
        if item.head not in BRACKETS and item.head != ABSOLUTE:
            raise unknown(written([item]))
        if item.closer != BRACKETS.get(item.head, ABSOLUTE) or "," in item.items:
            raise unsupported("Intervals, tuples and sets are", 0)
        if item.head in _ENCLOSURES:
            return grouped(called(_ENCLOSURES[item.head], self.expression(item.items)))
        if item.head != "(" and _groups_nothing(item, at(items, index + 1)):
            raise refusal(
                f"`{written([item])}` could be a set, an index or a part of a number. Write round brackets."
            )
        if item.head == "(" and is_group(before := at(items, index - 1), "("):
            self._refuse_applied_bracket(before, item)
        return grouped(self.expression(item.items))

    def _refuse_applied_bracket(self, first: Group, second: Group) -> None:
        """In `(f + g)(x)` the first bracket is a function, unless it is known to hold numbers."""
        argument = lone_symbol(second.items)
        names = used_as_numbers(first.items, ()) - {*self.declared, *self.definitions, "pi", "e"}
        if argument and names - {argument.name}:
            raise Unsupported(f"`{written([first, second])}` could be a call or a product.", 0)

    def _fraction(self, fraction: Group, before: Item) -> list[Token]:
        top, bottom = written(fraction.items), written(fraction.second)
        if str(before).isdecimal() and top.isdecimal() and bottom.isdecimal():
            raise refusal(f"`{before}{written([fraction])}` could be a mixed number. Write `+` or `\\cdot`.")
        differential = all(re.match(r"d|\\mathrm\{d\}", part) for part in (top, bottom)) and len(bottom) > 1
        if (differential and "d" not in self.declared) or _DERIVATIVE.fullmatch(f"{top} over {bottom}"):
            raise unsupported("Derivatives are", 0)
        parts = grouped(self.expression(fraction.items)), grouped(self.expression(fraction.second))
        return grouped([*parts[0], token("/"), *parts[1]])

    def _root(self, root: Group) -> list[Token]:
        radicand = self.expression(root.items)
        if not root.second:
            return grouped(called("sqrt", radicand))
        self.has_odd_root |= not re.fullmatch(r"\d*[02468]", written(root.second))
        exponent = [token("number", "1"), token("/"), *grouped(self.expression(root.second))]
        return grouped([*grouped(radicand), token("^"), *grouped(exponent)])

    def _invisible(self, group: Group, before: Item, after: Item) -> list[Token]:
        """Braces do not print, so they must not matter: `2{a + b}` prints as 2a + b."""
        inside = with_numbers(paired_bars(tight(group.items)))
        factors = [item for item in inside if head(item) not in ("^", "_") and item != "'"]
        raised = (head(after) in ("^", "_") or after == "!") and len(factors) > 1
        if raised or (is_sum(inside) and not (before in ("", "+") and after in ("", "+", "-"))):
            raise refusal(
                f"The braces around `{written(inside)}` do not print. Write brackets, or remove them."
            )
        return grouped(self.expression(group.items))

    def scripts(self, value: list[Token], items: Items, index: int) -> tuple[list[Token], int]:
        """Read what is attached to a number or bracket: a power, or the plus sign of a positive part."""
        power: list[Token] = []
        while is_group(script := at(items, index), "^", "_"):
            if _is_positive_part(script) and value[-1:] == grouped([])[1:]:
                value = grouped(called("max", value, [token("number", "0")]))
            elif script.head == "_" or power or (mark(script.items) and not _is_bracketed_sum(script.items)):
                raise refusal(f"`{written([script])}` has no meaning after a number or bracket.")
            else:
                power = self.power(script.items)
            index += 1
        return value + power, index

    def power(self, exponent: Items | None) -> list[Token]:
        if exponent is None:
            return []
        text = written(exponent)
        if text in (r"\mathrm{T}", r"\text{T}") or (text == "T" and "T" not in self.declared):
            raise unsupported("Vectors and matrices are", 0)
        return [token("^"), *grouped(self.expression(exponent))]

    def _norm(self, group: Group, items: Items, index: int) -> tuple[list[Token], int]:
        scripts: dict[str, Group] = {}
        while is_group(script := at(items, index), "^", "_") and script.head not in scripts:
            scripts[script.head] = script
            index += 1
        kind = "inner" if group.head == r"\langle" else "norm"
        subscript = written([scripts["_"]]) if "_" in scripts else ""
        opaque = Opaque(written([group]) + subscript, kind)
        name = self.glossary.quantity(kind + subscript, written(group.items), opaque)
        return [name_token(name), *self.power(scripts["^"].items if "^" in scripts else None)], index


def _splits_a_script(items: Items, index: int) -> bool:
    """Whether a number continues a script of one digit, as in `2^10`, but not in `\\log_2 8` or `x^2 2^n`."""
    script = at(items, index - 1)
    if not is_group(script, "^", "_") or not written(script.items).isdecimal() or len(script.items) > 1:
        return False
    owner = next((item for item in reversed(items[:index]) if head(item) not in ("^", "_")), "")
    function = lone_symbol([owner])
    if function and function.base in RESERVED_FUNCTIONS:
        return script.items == ("1",)
    return not is_group(at(items, index + 1), "^")


def _subscripted(items: Items, index: int) -> bool:
    return "_" in (
        head(at(items, index + 1)),
        head(at(items, index + 1)) == "^" and head(at(items, index + 2)),
    )


def _is_bracketed_sum(items: Items) -> bool:
    return is_group(items[0], "(") and lone_symbol(items[0].items) is None


def _groups_nothing(bracket: Group, after: Item) -> bool:
    """Brackets that a formula does not need may mean something: `[n/2]` a floor, `\\{nx\\}` a fractional part."""
    if _is_positive_part(after):
        return False
    return bool(lone_symbol(bracket.items)) or not (is_sum(bracket.items) or head(after) == "^")


def _is_positive_part(script: Item) -> bool:
    return is_group(script, "^", "_") and script.items == ("+",)
