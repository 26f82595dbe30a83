"""Random trees, typeset as different authors would, read back as the same trees."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.kernel.tree import Call, Number, Relation, Variable
from lemmacheck.language import Display, show_latex
from lemmacheck.latex import read_paper
from property_tests.test_print_then_parse import NAMES, digest, trees

SPELLINGS = {
    "x": ["x", "{x}", r"\ex "],
    "n": ["n", r"\textcolor{red}{n}"],
    "E": ["E"],
    "lambda": [r"\lambda "],
    "w_min": [r"w_{\min}", r"w_\mathrm{min}", r"w_{\text{min}}"],
    "epsilon": [r"\epsilon ", r"\varepsilon ", r"\eps "],
    "pi": [r"\pi "],
    "e": ["e", r"\mathrm{e}", r"{\rm e}"],
}
BRACKETS = [
    "(#)",
    r"\left(#\right)",
    r"\bigl(#\bigr)",
    r"\Big( # \Big)",
    r"\paren*{#}",
    r"\underbrace{(#)}_{=: a}",
]
TEMPLATES = {
    "div": [r"\frac{#}{#}", r"\dfrac {#} {#}", r"{# \over #}", r"\ratio[{#}]{#}"],
    "sqrt": [r"\sqrt{#}"],
    "abs": [r"\left|#\right|", r"\lvert #\rvert ", r"\bigl\vert #\bigr\vert "],
    "floor": [r"\lfloor #\rfloor ", r"\left\lfloor #\right\rfloor "],
    "ceil": [r"\big\lceil #\big\rceil "],
    "binomial": [r"\binom{#}{#}", r"{# \choose #}"],
}
COMMANDS = {
    "log": [r"\log", r"\ln"],
    "log2": [r"\log_2", r"\log_{2}"],
    "gamma": [r"\Gamma"],
    "Phi": [r"\Phi"],
}
COMMANDS |= {"W0": ["W_0"], "Wm1": ["W_{-1}"], "asin": [r"\arcsin"], "exp": [r"\exp"], "sin": [r"\sin"]}
RELATIONS = {
    "<=": [r"\le", r"\leqslant", r"\overset{(a)}{\leq}"],
    ">": [">", r"\stackrel{\text{(ii)}}{>}"],
    "=": ["=", "{}={}"],
}
LAYOUTS = [
    r"\[ # # # # # \]",
    r"$$ # # # # #. $$",
    r"\begin{align*} # &# # \\ &# #, \end{align*}",
    r"\begin{align} &# \notag\\[2pt] &\quad # # && \text{(by $x > 0$)} \\ &\quad # # \label{a} \end{align}",
    r"\begin{eqnarray*} # &#& # \\ &#& # \end{eqnarray*}",
    r"\begin{equation}\begin{split} # #& # \\ #& # \end{split}\end{equation}",
    r"\begin{multline} # # \\ # \\ # # \end{multline}",
]
PREAMBLE = (
    r"\def\ex{x}\newcommand{\eps}{\ensuremath{\varepsilon}\xspace}\DeclarePairedDelimiter{\paren}{(}{)}"
    r"\newcommand{\ratio}[2][1]{\frac{#1}{#2}}"
    f"\n% lemmacheck: for {', '.join(NAMES)} real\n"
)
SUM, PRODUCT, POWER, ATOM = range(4)


def filled(template, *parts):
    pieces = template.split("#")
    return "".join(piece + part for piece, part in zip(pieces, [*parts, ""], strict=True))


class Author:
    """Written apart from the project's own printer, and with the fewest brackets that a reader needs."""

    def __init__(self, rng):
        self.pick = rng.choice

    def text(self, node, level=SUM):
        text, binding = self.typeset(node)
        return text if binding >= level else filled(self.pick(BRACKETS), text)

    def typeset(self, node):
        match node:
            case Number(value):
                return str(value), ATOM
            case Variable(name) | Call(name, ()):
                return self.pick(SPELLINGS[name]), ATOM
            case Call("add", (first, *rest)):
                terms = (
                    self.text(term) if is_call(term, "neg") else "+" + self.text(term, PRODUCT)
                    for term in rest
                )
                return self.text(first) + self.pick(["", " ", "% remark + 1\n"]).join(terms), SUM
            case Call("neg", (operand,)):
                return "-" + self.text(operand, PRODUCT), SUM
            case Call("mul", factors):
                return self.product([self.text(factor, POWER) for factor in factors]), PRODUCT
            case Call("pow", (base, exponent)):
                # A superscript that is all in brackets is a label, as in x^{(i)}.
                script = "+" * is_call(exponent, "min", "max") + self.text(exponent)
                script = script if len(script) == 1 else f"{{{script}}}"
                return f"{self.text(base, ATOM)}^{script}", POWER
            case Call("factorial", (operand,)):
                return self.text(operand, ATOM) + "!", POWER
            case Call(name, arguments) if name in TEMPLATES:
                return filled(
                    self.pick(TEMPLATES[name]), *map(self.text, arguments)
                ), POWER if name == "div" else ATOM
            case Call("min" | "max" as name, arguments) if self.pick([True, False]):
                joint = r" \wedge " if name == "min" else r" \vee "
                return "(" + joint.join(self.text(part, PRODUCT) for part in arguments) + ")", ATOM
            case Call(name, arguments):
                command = self.pick(COMMANDS.get(name, [r"\operatorname{" + name.replace("_", r"\_") + "}"]))
                if name in ("log", "sin") and isinstance(arguments[0], Variable):
                    return f"{command} {self.text(arguments[0])}", PRODUCT
                return command + filled(self.pick(BRACKETS[:5]), ", ".join(map(self.text, arguments))), POWER

    def product(self, factors):
        text = factors[0]
        for factor in factors[1:]:
            needs_sign = factor[0].isdigit() or text[-1].isdigit() or text.endswith(("e", "e}", r"\pi "))
            text += self.pick([r" \cdot ", r"\times "] + ([] if needs_sign else ["", " ", r"\,"])) + factor
        return text


def is_call(node, *names):
    return isinstance(node, Call) and node.function in names


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("styles") / "paper.tex"

    def entries(text):
        path.write_text(text, encoding="utf-8")
        return read_paper(path).entries

    return entries


sides = trees(st.fractions(0, 200, max_denominator=1))
seeded = settings(max_examples=200, deadline=None, derandomize=True)


@seeded
@given(st.tuples(sides, sides, sides), st.randoms(use_true_random=True))
def test_a_chain_reads_back_in_any_style(read, chain, rng):
    author = Author(rng)
    signs = rng.choices(list(RELATIONS), k=2)
    texts = [author.text(side) for side in chain]
    spelled = [rng.choice(RELATIONS[sign]) for sign in signs]
    latex = filled(rng.choice(LAYOUTS), texts[0], spelled[0], texts[1], spelled[1], texts[2])
    (display,) = read(PREAMBLE + latex)
    assert isinstance(display, Display), latex
    meant = [Relation(chain[0], signs[0], chain[1]), Relation(chain[1], signs[1], chain[2])]
    assert [*map(digest, display.statement.links)] == [*map(digest, meant)], latex


@seeded
@given(trees(st.fractions()))
def test_the_projects_own_latex_reads_back(read, expr):
    (display,) = read(f"{PREAMBLE}\\[ {show_latex(expr)} < 1 \\]")
    assert digest(display.statement.conclusion.left) == digest(expr)


PIECES = r"""
x f d e 1 2 . , : ( ) [ ] { } | ' ! ^ _ & \\ $ $$ + - / < = # \[ \] \{ \} \| \le \in \dots \frac \sqrt \hat
\text{if} \text \mathbb{E} \Pr \log \max \left \right \big \over \wedge \iff \forall \quad \, \overset \def
\let \a \newcommand \begin{align} \end{align} \begin{proof} \end{proof} \begin \iffalse \ifx \else \fi
\input \label \section \infty \underbrace \mathrm \rm \langle \rangle \verb := real integer
"""
COMMENTS = ["\n% lemmacheck: ", "\n% lemmacheck: for ", "\n% lemmacheck: assume ", "\n\n"]


@settings(seeded, max_examples=500)
@given(
    st.sampled_from(
        ["#", r"\[ # \]", r"\[ x < # \]", "% lemmacheck: for #\n\\[ x < 1 \\]", "% lemmacheck: f(x) := #"]
    ),
    st.lists(st.sampled_from([*PIECES.split(), *COMMENTS]), max_size=12).map(" ".join),
)
def test_any_text_is_read_or_refused_with_a_place(read, frame, text):
    assert all(entry.location.line >= 1 for entry in read(filled(frame, text)))
