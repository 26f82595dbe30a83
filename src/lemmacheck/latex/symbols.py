"""What LaTeX's own commands mean in mathematics."""

from lemmacheck.language.tokens import GREEK
from lemmacheck.language.typesetting import GREEK_COMMANDS


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


_DISPLAYS = "equation align gather multline eqnarray flalign alignat displaymath dmath IEEEeqnarray"
DISPLAY_ENVIRONMENTS = frozenset(_DISPLAYS.split())
INNER_ENVIRONMENTS = frozenset({"split", "aligned", "alignedat", "gathered", "multlined", "array"})
WITH_COLUMNS = frozenset({"alignat", "alignedat", "array", "IEEEeqnarray"})

ROW, COLUMN, GAP, THIN = "\\\\", "&", r"\quad", r"\,"
# Each symbol is known by one spelling from here on.
SYNONYMS = _spellings(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "!=": r"\ne \neq ≠",
        "<": r"\lt",
        ">": r"\gt",
        ":=": r"\coloneqq \coloneq \eqqcolon \triangleq \doteq \Coloneqq ≔",
        ":": r"\colon \vcentcolon",
        "-": "− –",
        "*": r"\cdot \times \ast \cdotp \centerdot · × ⋅",
        "/": r"\div \slash",
        "'": "′ ’",
        "|": r"\vert \mid",
        r"\|": r"\Vert \parallel ‖",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "(": r"\lparen",
        ")": r"\rparen",
        r"\implies": r"\Rightarrow \Longrightarrow ⇒ ⟹",
        r"\impliedby": r"\Leftarrow \Longleftarrow",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \vdots \ddots …",
        r"\in": "∈",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\downarrow": r"\searrow",
        r"\uparrow": r"\nearrow",
        r"\infty": "∞",
        r"\forall": "∀",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\check": r"\widecheck",
        r"\mathbf": r"\boldsymbol \bm \pmb \bold",
        r"\mathbb": r"\mathds \mathbbm \Bbb",
        r"\mathrm": r"\operatorname \operatornamewithlimits \mathit \mathsf \mathtt \mathnormal",
        r"\text": r"\textrm \textup \textnormal \textit \textbf \textsf \textsc \texttt \mbox \hbox \emph",
        r"\overset": r"\stackrel \underset",
        r"\underbrace": r"\overbrace \underbracket \overbracket",
        ROW: r"\cr \newline",
        GAP: r"\qquad \hfill \enskip \enspace",
        THIN: r"\; \: \> ~ \thinspace \medspace \thickspace",
    }
) | {"\\ ": THIN}
SYNONYMS |= {letter: "\\" + name for letter, name in GREEK.items()}
SYNONYMS |= {f"\\up{name}": "\\" + name for name in GREEK_COMMANDS}

RELATIONS = frozenset({"<", "<=", ">", ">=", "=", "!="})
# These end a side like a relation, but their link cannot be checked.
LOOSE_RELATIONS = commands("approx simeq lesssim gtrsim ll gg asymp propto") | {":="}
HIDING = {r"\lesssim": "<~", r"\gtrsim": ">~"}
ARROWS = {r"\implies": "implies", r"\iff": "iff", r"\impliedby": "impliedby"}
SIDES = {r"\downarrow": ">", r"\uparrow": "<"}  # how a variable compares with the limit that it tends to
OPERATORS = frozenset({"+", "-", "*", "/", r"\wedge", r"\vee"})
BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\langle": r"\rangle",
}

VARIANT_LETTERS = commands("varepsilon varphi vartheta varrho varsigma varkappa varpi")
LETTERS = (
    frozenset("\\" + name for name in GREEK.values()) | VARIANT_LETTERS | commands("ell hbar imath jmath")
)
ACCENTS = commands("hat bar tilde check dot ddot vec breve acute grave mathring underline")
FONTS = {r"\mathrm": "", r"\mathbf": "bold", r"\mathcal": "cal", r"\mathbb": "bb", r"\mathscr": "scr"}
FONTS[r"\mathfrak"] = "frak"
FONT_SWITCHES = _spellings({r"\mathrm": r"\rm \it \sf \tt \sc", r"\mathbf": r"\bf", r"\mathcal": r"\cal"})
FUNCTIONS = commands("exp log ln sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan min max")

SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
)
SIZES |= commands("left right middle mleft mright")
IGNORED = commands(
    "! displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag limits nolimits xspace relax "
    "protect allowbreak nobreak qedhere qed mathstrut strut negthinspace negmedspace negthickspace par "
    "small footnotesize scriptsize tiny normalsize large Large boldmath unskip ignorespaces delimsize "
    "normalfont upshape itshape IEEEnonumber IEEEyesnumber /"
)
WITH_IGNORED_ARGUMENT = commands("color vphantom vspace mspace noalign index stepcounter refstepcounter")
BLANKS = commands("hspace phantom hphantom")
WRAPPERS = commands(
    "mathrel mathbin mathop mathord mathopen mathclose mathpunct mathinner boxed Aboxed smash mathclap "
    "mathllap mathrlap lefteqn shoveleft shoveright cancel bcancel xcancel"
)
REFERENCES = commands("ref eqref cref Cref autoref cite citep citet")

BEYOND_SCALARS = _spellings(
    {
        "Sums and products in this form are": r"\sum \prod",
        "Integrals in this form are": r"\int \iint \iiint \oint",
        "Extrema and limits in this form are": r"\sup \inf \lim \limsup \liminf \arg",
        "Derivatives are": r"\partial \nabla",
        "Infinity is": r"\infty",
        "Terms left out with dots are": r"\dots",
    }
)
NOT_NUMBERS = _spellings(
    {
        "Sets are": r"\in \notin \subset \subseteq \supset \supseteq \cup \cap \setminus",
        "Vectors and matrices are": r"\top \intercal \otimes \odot \preceq \succeq \prec \succ \perp \det",
        "Maps and limits are": r"\to \mapsto \gets \leftarrow \circ \xrightarrow",
        "Distributions are": r"\sim",
        "Statements of existence are": r"\exists",
        "Congruences are": r"\equiv \mod \bmod \pmod",
        "Double signs are": r"\pm \mp",
    }
)
_KNOWN = frozenset({*SYNONYMS, *LETTERS, *ACCENTS, *FONTS, *FUNCTIONS, *ARROWS, *SYNONYMS.values()})
_KNOWN |= commands("sqrt Pr wedge vee lfloor rfloor lceil rceil lvert rvert lVert rVert")


def is_known(command: str) -> bool:
    """Whether the command has a meaning here without a definition."""
    return command in _KNOWN


def is_display_environment(name: str) -> bool:
    return name.rstrip("*") in DISPLAY_ENVIRONMENTS
