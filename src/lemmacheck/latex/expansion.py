"""A project as one stream of tokens: files are followed, macros expanded, and hidden text left out."""

import operator
import os
import re
from collections import Counter
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.language.tokens import Fault
from lemmacheck.latex.macros import ORIGINAL, UNKNOWABLE, Macro, Macros, paired
from lemmacheck.latex.source import PARAGRAPH, Source, Tex, joined

MAX_EXPANSION = 50_000  # tokens from one use of a macro, besides copies of its arguments
_RECURSIVE_USES = 100
MAX_FILE_DEPTH = 30
MAX_READS_OF_A_FILE = 50
# After a command, this marks one whose definition only TeX could follow.
NOT_FOLLOWED = "?"

_VERBATIM = "verbatim Verbatim lstlisting minted comment alltt filecontents tikzpicture tikzcd pgfpicture"
_INPUTS = frozenset({r"\input", r"\include", r"\subfile", r"\import", r"\subimport", r"\subfileinclude"})
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
# TeX's own files and generated figures are often absent from a project, and have no displays.
_HOLDS_NO_TEXT = re.compile(
    r"glyphtounicode|epsf|xy|xypic|pictex|amssym|.*\.(def|bbl|pgf|\w+_t|\w+_tex|eepic)"
)
_ENDS_MATH_ARGUMENT = frozenset({PARAGRAPH, r"\]"})
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Expander:
    """`\\begin{name}`, `\\end{name}` and `\\label{name}` come out as single tokens.

    `next` may raise a `Fault` whose position is a line of `source`, and can be called again afterwards.
    """

    def __init__(self, source: Source) -> None:
        self.sources = [source]
        self.source = source
        self.root = source.path.parent
        self.reads = {source.path.resolve(): 1}
        self.macros = Macros()
        self.verbatim = set(_VERBATIM.split())
        self.tests: list[bool] = []  # for each open conditional, whether its outcome is known
        self.in_math = False
        self.in_preamble = False
        self.allowance = MAX_EXPANSION
        self.outermost: tuple[str, int, bool] | None = None  # name, line, and whether it took arguments
        self.uses: Counter[str] = Counter()  # within that macro's expansion
        self.runaways: set[str] = set()
        self.postponed: list[str] = []  # what `\AtBeginDocument` was given

    def location(self, line: int) -> Location:
        return Location(str(self.source.path), line)

    def next(self) -> Tex | None:
        is_global = False
        while True:
            if not self.source.pending:
                self.allowance, self.outermost = MAX_EXPANSION, None
            token = self.source.next()
            if token is None:
                if len(self.sources) == 1:
                    return None
                self._close_file()
                continue
            text, line = token
            if text[0] == ORIGINAL:
                text = text[1:]
            elif text[0] != "\\":
                return token
            elif text in (r"\begin", r"\end", r"\label"):
                text = f"{text}{{{joined(self.source.argument(_ENDS_MATH_ARGUMENT)).strip()}}}"
            if token[0][0] != ORIGINAL and (macro := self.macros.table.get(text)):
                if macro.body is None:
                    return text + NOT_FOLLOWED, line
                self._expand(text, macro, line)
            elif text in self.macros.readers:
                self.macros.read_definition(self.source, text, is_global=is_global)
            elif text == r"\global":
                is_global = True
            elif not self._perform(text, line):
                return text, line

    def _close_file(self) -> None:
        """A conditional that seems to outlast its file was misjudged, and must not cloud the next one."""
        while len(self.tests) > self.source.outer_tests:
            self.macros.uncertain -= not self.tests.pop()
        self.sources.pop()
        self.source = self.sources[-1]

    def _expand(self, name: str, macro: Macro, line: int) -> None:
        if name in self.runaways:
            raise self._runaway(name, line)
        arguments = macro.arguments(self.source, line, _ENDS_MATH_ARGUMENT if self.in_math else frozenset())
        if self.outermost is None:
            self.outermost = name, line, bool(arguments)
            self.allowance += 20 * sum(map(len, arguments))
            self.uses.clear()
        self.uses[name] += 1
        tokens: list[Tex] = []
        for part in macro.body or ():
            tokens += arguments[part] if isinstance(part, int) else [(part, line)]
            if len(tokens) > self.allowance:
                break
        self.allowance -= len(tokens) + 1
        if self.allowance < 0:
            name, line, has_arguments = self.outermost
            self.source.pending.clear()
            # Later uses fail at once, unless the fault may have been in this use's arguments.
            if not has_arguments or self.uses[name] > _RECURSIVE_USES:
                self.runaways.add(name)
            raise self._runaway(name, line)
        self.source.push(tokens)

    def _runaway(self, name: str, line: int) -> Fault:
        message = f"`{name}` expands without end, or past the limit of {MAX_EXPANSION:,} tokens."
        return Fault(f"{message} Look for a macro that is defined through itself.", line)

    def _perform(self, command: str, line: int) -> bool:
        """Carry out a command that decides what is read next, and say whether it was one."""
        source = self.source
        if command in _INPUTS:
            self._input(command, line)
        elif command in _PACKAGES:
            self._packages(command, line)
        elif command in (r"\else", r"\fi") or self._is_test(command):
            return self._conditional(command, line)
        elif command == r"\newif":
            self.macros.flags[joined(source.argument())] = False
        elif (flag := re.fullmatch(r"\\(.+)(true|false)", command)) and f"\\if{flag[1]}" in self.macros.flags:
            self.macros.flags[f"\\if{flag[1]}"] = None if self.macros.uncertain else flag[2] == "true"
        elif command in (r"\makeatletter", r"\makeatother"):
            source.at_is_letter = command == r"\makeatletter" or source.is_package
        elif command == r"\@ifstar":
            starred, plain = source.argument(), source.argument()
            source.push(starred if source.accept("*") else plain)
        elif command == r"\AtBeginDocument" and self.in_preamble and not self.macros.uncertain:
            self.postponed += (text for text, _ in source.argument())
        elif command == r"\begin{document}":
            source.push([(text, line) for text in self.postponed])
            self.postponed = []
            return False
        elif command == r"\AtBeginDocument" or (command == r"\ensuremath" and self.in_math):
            source.push(source.argument())
        elif command == r"\endinput":
            source.skip_rest()
        elif command == r"\excludecomment":
            self.verbatim.add(joined(source.argument()))
        elif command in (r"\verb", r"\lstinline"):
            source.skip_past(r"\*?(?:\[.*?\])?(?:\{.*?\}|(.).*?\1|)")
        elif command in (r"\url", r"\href"):
            source.skip_past(r"(?:\{[^{}\n]*\})?")
        elif command.startswith("\\begin{") and command[7:-1].rstrip("*") in self.verbatim:
            return source.skip_past(rf"\\end\s*\{{{re.escape(command[7:-1])}\}}")
        else:
            return False
        return True

    def _is_test(self, command: str) -> bool:
        """Tell TeX's conditionals, which end in `\\fi`, from commands such as `\\ifthenelse{...}`."""
        if not command.startswith("\\if") or command == r"\iff":
            return False
        return command in self.macros.flags or command == r"\ifmmode" or self.source.peek() != "{"

    def _conditional(self, command: str, line: int) -> bool:
        """Where the outcome is not known, both branches are read and the command is passed on."""
        if command in (r"\else", r"\fi"):
            known = bool(self.tests) and self.tests[-1]
            if command == r"\else" and known:
                self._skip_branch(line, (r"\fi",))
            if self.tests and (command == r"\fi" or known):
                self.macros.uncertain -= not self.tests.pop()
            return known
        outcome = self._outcome(command)
        if outcome is not False or self._skip_branch(line, (r"\else", r"\fi")) == r"\else":
            self.tests.append(outcome is not None)
            self.macros.uncertain += outcome is None
        return outcome is not None

    def _outcome(self, command: str) -> bool | None:
        source, table = self.source, self.macros.table
        if command == r"\ifmmode":
            return self.in_math
        if command == r"\ifdefined":
            return joined(source.argument()) in table or None
        if command == r"\ifx" and source.peek() != "{":
            names = {joined([token]) for token in (source.next(), source.next()) if token}
            return False if names & {r"\undefined", r"\@undefined"} and names & table.keys() else None
        if command in (r"\ifnum", r"\if"):
            text = self._digits()
            if command == r"\if":
                return None if not text else len(text) > 1 and text[0] == text[1]
            if test := re.fullmatch(r"(\d{1,9}) ?([<=>]) ?(\d{1,9})", text):
                return _COMPARISONS[test[2]](int(test[1]), int(test[3]))
        return self.macros.flags.get(command)

    def _digits(self) -> str:
        """Read the digits and comparisons that come next, looking inside macros that hold only digits."""
        text = ""
        while upcoming := self.source.peek():
            macro = self.macros.table.get(upcoming)
            piece = "".join(map(str, macro.body or ())) if macro and not macro.delimiters else upcoming
            if not (piece.isdecimal() or piece in _COMPARISONS):
                break
            text += piece
            self.source.next()
        return text

    def _skip_branch(self, line: int, ends: tuple[str, ...]) -> str:
        source, depth = self.source, 0
        start = source.position, source.line
        may_close = bool(source.pending) or source.text.find(r"\fi", source.position) >= 0
        while may_close and (token := source.next()):
            if depth == 0 and token[0] in ends:
                return token[0]
            if token[0] == r"\newif":
                source.argument()
            depth += self._is_test(token[0]) - (token[0] == r"\fi")
            source.skip_prose()
        source.position, source.line = start
        raise Fault("A conditional here is never closed. Add `\\fi`.", line)

    def _file_name(self) -> str:
        source = self.source
        if source.peek() == "{":
            tokens = source.argument(_ENDS_MATH_ARGUMENT)
        else:
            tokens = []
            while (token := source.next()) and token[0] != " " and token[0][0] not in "\\%}":
                tokens.append(token)
            source.push([token] if token else [])
        parts = (self.macros.table.get(text, Macro((text,))).body or () for text, _ in tokens)
        return "".join(str(part) for body in parts for part in body).strip().strip('"')

    def find(self, name: str, suffix: str) -> Path | None:
        """TeX looks beside the main file, and `subfiles` and `import` look beside the current one."""
        folders = (self.root, self.source.path.parent)
        paths = (folder / candidate for folder in folders for candidate in (name + suffix, name))
        return next((Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)), None)

    def _input(self, command: str, line: int) -> None:
        self.source.accept("*")
        name = self._file_name()
        if command in (r"\import", r"\subimport"):
            name = os.path.join(name, self._file_name())
        if path := self.find(name, ".tex"):
            self.open(path, line, is_package=self.source.is_package)
        elif not (_HOLDS_NO_TEXT.fullmatch(name) or self.source.is_package or False in self.tests):
            raise Fault(f"`{command}{{{name}}}` names no file in `{self.root}`. Check the path.", line)

    def _packages(self, command: str, line: int) -> None:
        options = joined(self.source.optional() or [])
        names = [name.strip() for name in self._file_name().split(",")]
        self.in_preamble |= command == r"\documentclass" and not self.source.is_package
        if names == ["subfiles"] and command == r"\documentclass" and (main := self.find(options, ".tex")):
            self.borrow_preamble(main, line)
        if "physics" in names or "commath" in names:
            self.macros.define(r"\abs", paired((r"\lvert",), (0,), (r"\rvert",), 1))
            self.macros.define(r"\norm", paired((r"\lVert",), (0,), (r"\rVert",), 1))
        if "physics" in names:
            self.macros.define(r"\div", UNKNOWABLE)
        for name in reversed(names):
            path = self.find(name + _PACKAGES[command], "")
            if path and path.resolve() not in self.reads:
                self.open(path, line, is_package=True)

    def borrow_preamble(self, main: Path, line: int) -> None:
        """Read the main file's macros, for a part that is checked on its own."""
        if main.resolve() not in self.reads:
            self.open(main, line, is_package=True)
            del self.reads[main.resolve()]  # only its preamble is read
            self.source.text = self.source.text.partition("\\begin{document}")[0]
            self.source.at_is_letter = False
            self.root = main.parent

    def open(self, path: Path, line: int, *, is_package: bool) -> None:
        identity = path.resolve()
        if any(identity == source.path.resolve() for source in self.sources):
            raise Fault(f"`{path.name}` is already being read, so this input would loop. Remove it.", line)
        if len(self.sources) > MAX_FILE_DEPTH or self.reads.get(identity, 0) >= MAX_READS_OF_A_FILE:
            limits = f"{MAX_FILE_DEPTH} files deep, and one file at most {MAX_READS_OF_A_FILE} times"
            raise Fault(f"Inputs are followed at most {limits}.", line)
        try:
            self.source = Source.open(path, is_package=is_package)
        except LemmacheckError as error:
            raise Fault(str(error), line) from None
        self.reads[identity] = self.reads.get(identity, 0) + 1
        self.source.outer_tests = len(self.tests)
        self.sources.append(self.source)
