"""Trees as LaTeX."""

import re

from lemmacheck.kernel.tree import Expr, Formula, Statement
from lemmacheck.language.printing import ATOM, POWER, PRODUCT, SUM, Printed, Printer, printed
from lemmacheck.language.tokens import GREEK_NAMES

# TeX has no command for a Greek letter that looks like a Latin one.
_LIKE_LATIN = "Alpha Beta Epsilon Zeta Eta Iota Kappa Mu Nu Omicron Rho Tau Chi omicron"
GREEK_COMMANDS = GREEK_NAMES - set(_LIKE_LATIN.split())
_COMPARISONS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "->": r"\to", "~": r"\sim"}
_FUNCTIONS = {
    **{
        name: "\\" + name
        for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max")
    },
    **{"a" + name: r"\arc" + name for name in ("sin", "cos", "tan")},
    "log2": r"\log_2",
    "gamma": r"\Gamma",
    "Phi": r"\Phi",
    "W0": "W_0",
    "Wm1": "W_{-1}",
    "E": r"\mathbb{E}",
    "O": "O",
    "o": "o",
    **{name: "\\" + name for name in ("Theta", "Omega", "omega")},
}
_BINDERS = {
    "sum": r"\sum_{{{1} = {2}}}^{{{3}}} {0}",
    "prod": r"\prod_{{{1} = {2}}}^{{{3}}} {0}",
    "maximum": r"\max_{{{2} \le {1} \le {3}}} {0}",
    "minimum": r"\min_{{{2} \le {1} \le {3}}} {0}",
    "sup": r"\sup_{{{2} \le {1} \le {3}}} {0}",
    "inf": r"\inf_{{{2} \le {1} \le {3}}} {0}",
    "integral": r"\int_{{{2}}}^{{{3}}} {0} \, d{1}",
    "limit": r"\lim_{{{1} \to {2}}} {0}",
}
_ENCLOSURES = {
    "sqrt": (r"\sqrt{", "}"),
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor "),
    "ceil": (r"\left\lceil ", r"\right\rceil "),
}


class LatexPrinter(Printer):
    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"

    def name(self, name: str) -> str:
        if decimal := re.fullmatch(r"([\d.]+)[eE]([-+]?\d+)", name):
            return self.bracket(rf"{decimal[1]} \cdot 10^{{{decimal[2]}}}")
        if name == "oo":
            return r"\infty"
        if not name.isidentifier():
            return name
        base, *subscripts = map(self._symbol, name.split("_"))
        return base + (f"_{{{','.join(subscripts)}}}" if subscripts else "")

    def _symbol(self, word: str) -> str:
        if word in GREEK_COMMANDS:
            return "\\" + word
        return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"

    def word(self, word: str) -> str:
        return rf" \{word} " if word in ("implies", "iff") else rf" \text{{ {word} }} "

    def comparison(self, comparison: str) -> str:
        return _COMPARISONS.get(comparison, comparison)

    def hiding(self, comparison: str, free: list[Expr]) -> str:
        sign = r"\lesssim" if comparison == "<~" else r"\gtrsim"
        return sign + (f"_{{{', '.join(map(self.text, free))}}}" if free else "")

    def element(self, name: str, index: Expr) -> str:
        base = self.name(name)
        return f"{{{base}}}_{{{self.text(index)}}}" if "_" in base else f"{base}_{{{self.text(index)}}}"

    def probability(self, event: Formula) -> str:
        return r"\Pr" + self.bracket(self.text(event))

    def product(self, factors: tuple[Expr, ...]) -> Printed:
        pieces = [self.text(factors[0], PRODUCT)]
        for factor in factors[1:]:
            text = self.text(factor, POWER)
            # Side by side, these would look like one number, a mixed number or a call.
            needs_dot = text[0].isdigit() or text.startswith((r"\frac", r"\left("))
            pieces.append(rf" \cdot {text}" if needs_dot else rf" \, {text}")
        return "".join(pieces), PRODUCT

    def quotient(self, top: Expr, bottom: Expr) -> Printed:
        return rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}", POWER

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.text(base, ATOM)}^{{{self.text(exponent)}}}"

    def function(self, function: str, arguments: tuple[Expr, ...]) -> Printed:
        if function == "factorial":
            return self.text(arguments[0], ATOM) + "!", POWER
        texts = [self.text(argument) for argument in arguments]
        if function in _BINDERS:
            return _BINDERS[function].format(self.text(arguments[0], PRODUCT), *texts[1:]), SUM
        if function in _ENCLOSURES:
            return texts[0].join(_ENCLOSURES[function]), ATOM
        if function == "binomial":
            return rf"\binom{{{texts[0]}}}{{{texts[1]}}}", ATOM
        name = _FUNCTIONS.get(function) or r"\operatorname{" + function.replace("_", r"\_") + "}"
        # Readers disagree about what the power in log(x)^2 applies to, so a call is bracketed there.
        return name + self.bracket(", ".join(texts)), POWER


def show_latex(node: Expr | Formula | Statement) -> str:
    """Return LaTeX for mathematics mode, which needs amsmath."""
    return printed(node, LatexPrinter)
