"""The author's macros: reading their definitions, and what they stand for in each group."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lemmacheck.language.tokens import Fault
from lemmacheck.latex.source import PARAGRAPH, Source, Tex, joined
from lemmacheck.latex.symbols import commands, is_display_environment, is_known

# Before a command, this marks LaTeX's own meaning of it, which `\let` keeps when the name is redefined.
ORIGINAL = "\0"
_PROGRAMMING = commands(
    "expandafter csname futurelet @ifnextchar @ifundefined loop afterassignment IfBooleanTF "
    "IfNoValueTF IfValueTF @for foreach catcode"
)
_LATEX_DEFINERS = commands(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd"
)
# Styles redefine these to change the look, never the meaning.
_STRUCTURAL = commands(
    "left right begin end [ ] ( ) \\ label tag input include chapter section subsection "
    "subsubsection par csname ref eqref cite text quad qquad item verb url def let"
)


@dataclass(frozen=True)
class Macro:
    """`delimiters` has, for each parameter, the tokens that end its argument, if any.

    In `body` a number stands for that parameter. It is None if only TeX could work the macro out.
    `default` makes the first parameter optional, and `prefix` is what must follow the name.
    """

    body: tuple[str | int, ...] | None
    delimiters: tuple[tuple[str, ...], ...] = ()
    default: tuple[str, ...] | None = None
    prefix: tuple[str, ...] = ()
    takes_star: bool = False

    def arguments(self, source: Source, line: int, stops: frozenset[str]) -> list[list[Tex]]:
        if self.takes_star:
            source.accept("*")
        for text in self.prefix:
            source.accept(text)
        arguments = []
        for index, delimiter in enumerate(self.delimiters):
            if index == 0 and self.default is not None:
                given = source.optional()
                arguments.append([(text, line) for text in self.default] if given is None else given)
            elif delimiter:
                arguments.append(source.until(delimiter, line, stops))
            else:
                arguments.append(source.argument(stops))
        return arguments


UNKNOWABLE = Macro(None)


def _texts(tokens: list[Tex]) -> tuple[str, ...]:
    return tuple(" " if text == PARAGRAPH else text for text, _ in tokens if text[0] != "%")


def _count(source: Source) -> int:
    digits = joined(source.optional() or []).strip()
    return int(digits) if len(digits) == 1 and digits in "123456789" else 0


def _defined_name(source: Source, stops: frozenset[str] = frozenset()) -> str:
    name = joined(source.argument(stops)).strip()
    if name == r"\csname":
        return "\\" + joined(source.until([r"\endcsname"], source.line, frozenset({PARAGRAPH})))
    return name


class Macros:
    """The definitions in force. A group restores, at its end, what was redefined inside it."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.flags: dict[str, bool | None] = {"\\iftrue": True, "\\iffalse": False}
        self.saved: list[dict[str, Macro | None]] = []
        self.uncertain = 0  # how many open conditionals or arguments might keep TeX from reading this text
        self.readers: dict[str, Callable[[Source, str], tuple[str, Macro | None]]] = {
            **dict.fromkeys(_LATEX_DEFINERS, self._command),
            **dict.fromkeys(commands("def gdef edef xdef csdef csgdef"), self._def),
            **{rf"\{verb}DocumentCommand": self._document_command for verb in ("New", "Renew", "Declare")},
            **dict.fromkeys([r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"], self._paired),
            **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], self._environment),
            **dict.fromkeys([r"\let", r"\LetLtxMacro"], self._let),
            **{rf"\{verb}CommandCopy": self._let for verb in ("New", "Renew", "Declare")},
            r"\DeclareMathOperator": self._operator,
        }

    def enter(self) -> None:
        self.saved.append({})

    def leave(self) -> None:
        for name, macro in self.saved.pop().items():
            if macro is None:
                self.table.pop(name, None)
            else:
                self.table[name] = macro

    def read_definition(self, source: Source, command: str, *, is_global: bool) -> None:
        name, macro = self.readers[command](source, command)
        if macro is not None:
            self.define(name, macro, is_global=is_global or command in (r"\gdef", r"\xdef", r"\csgdef"))

    def define(self, name: str, macro: Macro, *, is_global: bool = False) -> None:
        if not name.startswith("\\") or name in _STRUCTURAL or name in self.readers:
            return
        earlier = self.table.get(name)
        if self.uncertain and macro != earlier and (earlier or is_known(name)):
            macro = UNKNOWABLE
        if is_global:
            for saved in self.saved:
                saved.pop(name, None)
        elif self.saved:
            self.saved[-1].setdefault(name, earlier)
        self.table[name] = macro

    def _body(self, texts: tuple[str, ...], count: int) -> tuple[str | int, ...] | None:
        body: list[str | int] = []
        remaining = iter(texts)
        for text in remaining:
            is_test = (
                text.startswith("\\if") and text not in ("\\iff", "\\ifmmode") and text not in self.flags
            )
            if is_test or text in _PROGRAMMING:
                return None
            if text != "#":
                body.append(text)
            elif (after := next(remaining, "")) == "#":
                body.append(after)
            elif after in map(str, range(1, count + 1)):
                body.append(int(after) - 1)
            else:
                return None
        return tuple(body)

    def _name(self, source: Source) -> str:
        source.accept("*")
        return _defined_name(source, frozenset({PARAGRAPH}))

    def _definition(self, source: Source, name: str) -> tuple[str, ...]:
        try:
            return _texts(source.argument())
        except Fault:
            self.define(name, UNKNOWABLE)
            raise

    def _latex_macro(self, source: Source, name: str) -> Macro:
        count, default = _count(source), source.optional()
        body = self._body(self._definition(source, name), count)
        return Macro(body, ((),) * count, None if default is None else _texts(default))

    def _command(self, source: Source, command: str) -> tuple[str, Macro | None]:
        name = self._name(source)
        macro = self._latex_macro(source, name)
        earlier = self.table.get(name)
        if command.startswith(r"\provide") and (earlier or is_known(name)):
            return name, None
        # LaTeX complains and keeps the first, unless it was cleared in some way that is not followed here.
        clashes = command.startswith(r"\new") and earlier not in (None, UNKNOWABLE, macro)
        return name, UNKNOWABLE if clashes else macro

    def _def(self, source: Source, command: str) -> tuple[str, Macro | None]:
        name = "\\" * command.startswith(r"\cs") + _defined_name(source)
        pattern = _texts(source.until(["{"], source.line, frozenset({PARAGRAPH})))
        source.push([("{", source.line)])
        pieces: list[list[str]] = [[]]
        for text in pattern:
            if text == "#":
                pieces.append([])
            else:
                pieces[-1].append(text)
        texts = self._definition(source, name)
        if command in (r"\edef", r"\xdef") and any(text in self.table or text == name for text in texts):
            return name, UNKNOWABLE
        delimiters = tuple(tuple(piece[1:]) for piece in pieces[1:])
        return name, Macro(self._body(texts, len(delimiters)), delimiters, prefix=tuple(pieces[0]))

    def _document_command(self, source: Source, _: str) -> tuple[str, Macro | None]:
        """Mandatory arguments are understood, and one with a default before them."""
        name, signature = self._name(source), [text for text in _texts(source.argument()) if text != " "]
        default = None
        if signature[:2] == ["O", "{"] and "}" in signature:
            end = signature.index("}")
            default, signature = tuple(signature[2:end]), ["m", *signature[end + 1 :]]
        body = self._body(self._definition(source, name), len(signature))
        return name, UNKNOWABLE if set(signature) - {"m"} else Macro(body, ((),) * len(signature), default)

    def _operator(self, source: Source, _: str) -> tuple[str, Macro | None]:
        name = self._name(source)
        return name, Macro(self._body((r"\operatorname", "{", *self._definition(source, name), "}"), 0))

    def _paired(self, source: Source, command: str) -> tuple[str, Macro | None]:
        name = self._name(source)
        count = _count(source) if command.endswith("X") else 1
        left, right = _texts(source.argument()), _texts(source.argument())
        inside = self._body(self._definition(source, name), count) if command.endswith("X") else (0,)
        return name, UNKNOWABLE if inside is None else paired(left, inside, right, count)

    def _environment(self, source: Source, _: str) -> tuple[str, Macro | None]:
        """Only an environment that opens a display or defines macros matters here."""
        name = self._name(source)
        opening, closing = self._latex_macro(source, ""), Macro(self._body(_texts(source.argument()), 0))
        if opening.body is None or closing.body is None or is_display_environment(name):
            return name, None
        begin, end = f"\\begin{{{name}}}", f"\\end{{{name}}}"
        if not opens_display(opening):
            if self.readers.keys().isdisjoint(opening.body):
                return name, None
            opening = replace(opening, body=(ORIGINAL + begin, *opening.body))
            closing = Macro((*closing.body, ORIGINAL + end))
        self.define(end, closing)
        return begin, opening

    def _let(self, source: Source, command: str) -> tuple[str, Macro | None]:
        name = _defined_name(source)
        source.accept("=")
        other = "{" if command == r"\let" and source.accept("{") else _defined_name(source)
        if name in self.flags and other in self.flags:
            self.flags[name] = self.flags[other]
            return name, None
        if other in ("{", "", r"\relax", r"\undefined", r"\@undefined") or other.startswith("\\if"):
            # A name is usually cleared so that it can be defined anew.
            self.table.pop(name, None)
            return name, None
        return name, self.table.get(other) or Macro((ORIGINAL + other,))


def paired(left: tuple[str, ...], inside: tuple[str | int, ...], right: tuple[str, ...], count: int) -> Macro:
    """A macro like those of `\\DeclarePairedDelimiter`, whose star and optional size change only the look."""
    shifted = (part + 1 if isinstance(part, int) else part for part in inside)
    return Macro((r"\left", *left, *shifted, r"\right", *right), ((),) * (count + 1), (), takes_star=True)


def opens_display(macro: Macro) -> bool:
    text = "".join(part for part in macro.body or () if isinstance(part, str))
    inner = text.partition("\\begin{")[2].partition("}")[0]
    return "\\[" in text or "$$" in text or is_display_environment(inner)
