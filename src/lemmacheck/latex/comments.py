"""The contents of `% lemmacheck:` comments, which may mix LaTeX and the plain notation."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from lemmacheck.errors import Location
from lemmacheck.kernel import forms
from lemmacheck.kernel.functions import CONSTANTS
from lemmacheck.kernel.tree import BINDERS, Relation
from lemmacheck.language.conditions import bare_names
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import KEYWORDS, Token, tokenize
from lemmacheck.language.vocabulary import FUNCTION_NAMES, RESERVED_FUNCTIONS
from lemmacheck.latex.atoms import called, name_token, numbered, token
from lemmacheck.latex.binding import nest
from lemmacheck.latex.conditions import condition_tokens
from lemmacheck.latex.items import PLAIN, Item, cut, is_group, refusal, tight
from lemmacheck.latex.names import (
    AS_VARIABLES,
    CALL_BRACKETS,
    Glossary,
    lone_symbol,
    read_symbol,
    slug,
    used_as_numbers,
)
from lemmacheck.latex.notation import Notation
from lemmacheck.latex.symbols import LETTERS

_IS_LATEX = re.compile(r"[\\$']|[_^]\{|\^\*|\|\||\.\.\.")
_WORD = re.compile(
    r"\\(?:text|math|operatorname)[a-z]*\s*\{[^{}]*\}|\\[A-Za-z]+"
    r"|(?<!_)(?P<word>[A-Za-z]+[0-9]?(?:_(?:[A-Za-z]+|[0-9]+)(?![A-Za-z0-9]))*)"
)
_APPLIED = re.compile(r"([A-Za-z]\w*)\s*[(\[]")
_INDEXED = re.compile(r"\b(?!(?:E|P|Pr|Var)\[)(\w+)\[")
_LONE_NAME = re.compile(r"[^<>=≤≥≠∈]*")
_LISTED = re.compile(r"\s*(\d+|\\[lc]?dots|\.\.\.)\s*")
_OPEN_LIST = re.compile(r"(dots|\.\.\.)\s*$")
_DECLARES = re.compile(
    r"\\(in|[lg]eq?(slant)?|neq?|[lg]t|sim|to|(right|up|down|[sn]e)arrow)(?![a-z])|~|\b(real|integer|in)\b"
)


@dataclass(frozen=True)
class Context:
    """What the comments have said so far.

    functions: the names that they apply to arguments.
    bases: the names that they mention only with a variable exponent, as in `x^k > 0`.
    """

    scope: Scope = field(default_factory=Scope)
    functions: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    epsilons: frozenset[str] = frozenset()
    bases: frozenset[str] = frozenset()

    def notation(self, glossary: Glossary, declared: Collection[str] = ()) -> Notation:
        names = {*self.scope.variables, *declared}
        notation = Notation(glossary, names, names, self.scope.definitions, set(self.functions))
        special = [part for part in self.scope.conditions if isinstance(part, Relation)]
        notation.sequences, notation.integers = self.scope.sequences, self.scope.integers
        indexed = {name.rpartition("_")[0] for name in names if name not in glossary.opaque}
        notation.declared_sequences = indexed | self.scope.sequences
        notation.random = {
            str(forms.symbol(part.left)).removesuffix("[]") for part in special if part.comparison == "~"
        }
        notation.has_limit = any(part.comparison == "->" for part in special)
        return notation


def epsilons(tokens: Collection[str]) -> frozenset[str]:
    return frozenset({r"\epsilon", r"\varepsilon"}).intersection(tokens)


def _conditions(text: str) -> list[str]:
    """Cut at commas, keeping together what shares a relation: `a, b > 0` and `t = 1, \\dots, T`."""
    pieces, depth = [""], 0
    for part in re.findall(r"\\[A-Za-z]+|\\.|.", text):
        depth += (part[-1] in "([{") - (part[-1] in ")]}")
        if part == "," and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += part
    groups: list[str] = []
    joins = False
    for piece in pieces:
        is_lone = bool(_LONE_NAME.fullmatch(piece)) and not _DECLARES.search(piece)
        in_list = is_lone and bool(groups) and bool(_LISTED.fullmatch(piece) or _OPEN_LIST.search(groups[-1]))
        if joins or in_list:
            groups[-1] += "," + piece
        else:
            groups.append(piece)
        joins = is_lone and not in_list
    return groups


def _ranged_constant(condition: list[Token]) -> str | None:
    """A condition on π or e alone, such as `0 < \\pi < 1`, shows that the letter is a variable."""
    names = {found.text for found in condition if found.kind == "name"}
    return AS_VARIABLES.get(names.pop()) if len(names) == 1 else None


def _as_variables(tokens: list[Token], variables: Collection[str]) -> list[Token]:
    return [
        name_token(AS_VARIABLES[found.text]) if AS_VARIABLES.get(found.text, "") in variables else found
        for found in tokens
    ]


def _only_raised(tokens: list[Token], context: Context) -> frozenset[str]:
    visible = [found for found in tokens if found.kind not in ("{", "(")]
    raised, bare = set(context.bases), context.scope.variables.keys() - context.bases
    for index, found in enumerate(visible):
        if found.kind == "name":
            is_raised = [after.kind for after in visible[index + 1 : index + 3]] == ["^", "name"]
            (raised if is_raised else bare).add(found.text)
    return frozenset(raised - bare - CONSTANTS)


class Comments:
    """`expand` turns a comment's LaTeX into tokens, with the author's macros expanded."""

    def __init__(self, glossary: Glossary, expand: Callable[[str], list[str]]) -> None:
        self.glossary = glossary
        self.expand = expand
        self.epsilons: frozenset[str] = frozenset()

    def _items(self, text: str, known: Collection[str]) -> list[Item]:
        """Read LaTeX, in which keywords, functions and plain names may stand without a backslash."""
        is_plain = not re.search(r"[\\$]", text)

        def spelled(match: re.Match[str]) -> str:
            word = match["word"]
            if word in ("in", "oo"):
                return r"\in " if word == "in" else r"\infty "
            if word in KEYWORDS or word in RESERVED_FUNCTIONS:
                return rf"\text{{ {word} }}" if word in KEYWORDS else rf"\mathrm{{{word}}}"
            if not word or len(word) == 1 or re.fullmatch(r"[A-Za-z]_\w", word):
                return match[0]
            stem, _, subscript = word.partition("_")
            if is_plain or word in known or f"\\{stem}" in LETTERS or len(subscript) > 1:
                return rf"{PLAIN}{{{word}}}"
            return word

        if scientific := re.search(r"\de[-+]?\d", text):
            raise refusal(f"Beside LaTeX, `{scientific[0]}` could use the constant e. Write a power of 10.")
        text = text.replace("$", "").replace("...", r"\dots ").replace("!=", r"\ne ")
        tokens = self.expand(_WORD.sub(spelled, text))
        self.epsilons |= epsilons(tokens)
        self.glossary.note_letters(tokens)
        return nest(tokens)

    def assume(self, context: Context, text: str) -> Context:
        scope, pieces = context.scope, _conditions(text)
        known = {*scope.variables, *scope.definitions}
        plain = {piece: tokenize(piece) for piece in pieces if not _IS_LATEX.search(piece)}
        declared = {name.text for tokens in plain.values() for name in bare_names(tokens)}
        declared -= {name for piece in plain for name in re.findall(r"(\w+)\[", piece)}
        latex = {piece: self._items(piece, known | declared) for piece in pieces if piece not in plain}
        for _ in range(2):
            for items in latex.values():
                declared |= used_as_numbers(items, known | declared)
        callable_names = {*known, *declared, *FUNCTION_NAMES, *KEYWORDS, *CONSTANTS, *BINDERS}
        for piece in plain:
            if "~" not in piece and set(_APPLIED.findall(piece)) - callable_names - {
                *_INDEXED.findall(piece)
            }:
                latex[piece] = self._items(piece, known | declared)
        notation = context.notation(self.glossary, declared - scope.definitions.keys())
        conditions = [
            condition_tokens(latex[piece], notation) if piece in latex else plain[piece] for piece in pieces
        ]
        variables = {*scope.variables, *filter(None, map(_ranged_constant, conditions))}
        tokens = _as_variables([part for found in conditions for part in (*found, token(","))], variables)
        assumed = scope.assuming(numbered(tokens[:-1]), 0)
        assumed.refuse_lost_products(
            [found for piece in plain if piece not in latex for found in plain[piece]], set(scope.variables)
        )
        return Context(
            assumed,
            context.functions | notation.applied,
            (*context.notes, *notation.notes),
            context.epsilons | self.epsilons,
            _only_raised(tokens, context),
        )

    def defined_name(self, context: Context, text: str) -> tuple[str, list[str]]:
        """Return the name and parameters before `:=`."""
        items = tight(self._items(text, {*context.scope.variables, *re.findall(r"(?<![\\\w])\w+", text)}))
        symbol, end = read_symbol(items, 0)
        bracket = items[end] if len(items) == end + 1 else None
        parameters = [*map(lone_symbol, cut(bracket.items, ","))] if is_group(bracket, *CALL_BRACKETS) else []
        if not symbol or symbol.power or None in parameters or len(items) != end + bool(parameters):
            raise refusal("A definition starts with `name :=` or `name(x, y) :=`.")
        return self.glossary.symbol(symbol), [self.glossary.symbol(found) for found in parameters if found]

    def define(
        self, context: Context, name: str, parameters: list[str], body: str, place: Location
    ) -> Context:
        scope = context.scope
        notation = context.notation(self.glossary, parameters)
        known = {*notation.declared, *scope.definitions}
        if _IS_LATEX.search(body) or set(_APPLIED.findall(body)) - {*known, *FUNCTION_NAMES, *CONSTANTS}:
            items = self._items(body, known)
            notation.numbers = {*notation.declared, *used_as_numbers(items, known)}
            tokens = notation.expression(items)
        else:
            tokens = _as_variables(tokenize(body), scope.variables)
        for unsure, term in notation.unsettled.items():
            raise refusal(
                f"`{term}` could be a call or a product. Write `{unsure} \\cdot (...)`, or define it."
            )
        for opaque in filter(None, (self.glossary.opaque.get(found.text) for found in tokens)):
            inside = set(slug(opaque.latex).split("_"))
            if any(parameter.partition("_")[0] in inside for parameter in parameters):
                raise refusal(f"A parameter cannot be replaced inside `{opaque.latex}`, which is opaque.")
        start = (
            called(name, *([name_token(word)] for word in parameters)) if parameters else [name_token(name)]
        )
        definition = scope.definition([*start, token(":="), *tokens], place)
        return replace(context, scope=scope.defining(name, definition))
