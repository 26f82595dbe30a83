"""Lists of conditions, with their short forms: `n integer`, `a, b > 0` and `x in [0, 1]`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from lemmacheck.kernel.functions import CONSTANTS
from lemmacheck.language.binding import bound_positions, is_indexed, subscript_names
from lemmacheck.language.tokens import COMPARISONS, Fault, Token, split
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS

_TYPES = ("real", "integer")


@dataclass
class ConditionList:
    """Conditions cut apart but not yet parsed, since parsing needs to know every declared name."""

    typed: list[tuple[Token, str]] = field(default_factory=list)
    formulas: list[list[Token]] = field(default_factory=list)
    sequences: list[Token] = field(default_factory=list)

    def indices(self) -> set[str]:
        """Return the names that no condition mentions without using them in a subscript."""
        indices: set[str] = set()
        others = {token.text for token, _ in self.typed}
        for tokens in self.formulas:
            places, names = subscript_names(tokens), bare_names(tokens)
            inside = {token.text for token in names if token.text in places}
            indices |= inside
            others |= {token.text for token in names} - inside
        return indices - others

    def names(self) -> list[str]:
        """Return the names that are declared, unless they are definitions, in order of appearance."""
        found = [token for token, _ in self.typed]
        for tokens in self.formulas:
            found += bare_names(tokens)
        return [token.text for token in sorted(found, key=lambda token: token.position)]


def bare_names(tokens: list[Token]) -> list[Token]:
    """Return the names that are neither constants nor followed by a bracket, as a function is."""
    bound = bound_positions(tokens)
    return [
        token
        for index, (token, after) in enumerate(zip(tokens, [*tokens[1:], *tokens[-1:]], strict=True))
        if token.kind == "name"
        and after.kind != "("
        and not is_indexed(token, after)
        and index not in bound
        and tokens[index - 1].kind != "~"
        and token.text not in CONSTANTS
        and token.text not in RESERVED_FUNCTIONS
    ]


def _refuse_shared_range(formulas: list[list[Token]]) -> None:
    """`0 < a, b < 1` is two conditions as written, but usually means that both names lie in (0, 1)."""
    mentions = Counter(token.text for tokens in formulas for token in bare_names(tokens))
    for first, second in pairwise(formulas):
        ends = first[-1], second[0]
        if (
            min(len(first), len(second)) > 2
            and {first[-2].kind, second[1].kind} <= {"<", "<="}
            and [*bare_names(first), *bare_names(second)] == list(ends)
            and sum(token.kind in COMPARISONS for token in first + second) == 2
            and mentions[ends[1].text] == 1
            # A sign at its name's own position was written out from `x in [0, oo)`.
            and first[-2].position != ends[0].position
            and second[1].position != ends[1].position
        ):
            low, high = ends[0].text, ends[1].text
            raise Fault(
                f"This could bound both `{low}` and `{high}` on both sides, or each on one. "
                f"Write `{low}, {high} in (..., ...)`, or turn the first relation round: `{low} > ...`.",
                ends[1].position,
            )


def _is_declaration(tokens: list[Token]) -> bool:
    kinds = [token.kind for token in tokens if token.kind != "in"]
    return len(kinds) == 2 and kinds[0] == "name" and kinds[1] in _TYPES


def _subject_length(tokens: list[Token]) -> int:
    """How many tokens a leading `x` or `a[i]` takes, or 0."""
    if [token.kind for token in tokens[:4]] == ["name", "[", "name", "]"] and is_indexed(*tokens[:2]):
        return 4
    return int(tokens[0].kind == "name")


def _range(subject: list[Token], interval: list[Token]) -> list[Token]:
    """Turn `x in (a, b]` into `a < x <= b`."""
    name, ends = subject[0], split(interval[1:-1], ",")
    if (
        len(ends) != 2
        or not all(ends)
        or interval[0].kind not in ("(", "[")
        or interval[-1].kind not in (")", "]")
    ):
        raise Fault("After `in` comes an interval, such as `[0, 1]` or `(0, oo)`.", name.position)
    low, high = ends
    tokens = [*subject]
    if [token.kind for token in low] != ["-", "oo"]:
        comparison = "<" if interval[0].kind == "(" else "<="
        tokens = [*low, Token(comparison, comparison, name.position), *subject]
    if [token.kind for token in high] not in (["oo"], ["+", "oo"]):
        comparison = "<" if interval[-1].kind == ")" else "<="
        tokens += [Token(comparison, comparison, name.position), *high]
    return tokens


def _pieces(tokens: list[Token], position: int) -> Iterator[list[Token]]:
    for piece in split(tokens, ","):
        if piece and piece[0].kind == "and":
            piece = piece[1:]
        if not piece:
            raise Fault("A condition is missing after this. Add one, or remove the comma or `for`.", position)
        position = piece[-1].position
        parts = split(piece, "and")
        only_and = not any(len(split(piece, kind)) > 1 for kind in ("or", "implies", "iff"))
        yield from parts if only_and and all(parts) else [piece]


def cut_conditions(tokens: list[Token], position: int) -> ConditionList:
    """`position` is that of the word before the conditions."""
    conditions = ConditionList()
    waiting: list[list[Token]] = []
    for piece in _pieces(tokens, position):
        length = _subject_length(piece)
        if length == len(piece):
            waiting.append(piece)
            continue
        rest = piece[length:]
        shares = length and (rest[0].kind in COMPARISONS or rest[0].kind in ("in", "~", *_TYPES))
        if waiting and not shares:
            break
        for subject in [*waiting, piece[:length]]:
            condition, kind = [*subject, *rest], None
            if shares and _is_declaration([subject[0], *rest]):
                kind = rest[-1].kind
            elif shares and rest[0].kind == "in":
                condition = _range(subject, rest[1:])
                kind = "real" if condition == subject else None
            if kind is None:
                conditions.formulas.append(condition)
            elif len(subject) == 1:
                conditions.typed.append((subject[0], kind))
            elif kind == "integer":
                floor, end, equals = (Token(sign, sign, subject[0].position) for sign in "⌊⌋=")
                conditions.formulas.append([floor, *subject, end, equals, *subject])
            else:
                conditions.sequences.append(subject[0])
        waiting = []
    if waiting:
        name = "".join(token.text for token in waiting[-1])
        message = f"`{name}` alone is not a condition. Write `{name} real`, `{name} integer` or `{name} > 0`."
        raise Fault(message, waiting[-1][0].position)
    _refuse_shared_range(conditions.formulas)
    return conditions
