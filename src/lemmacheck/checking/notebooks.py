"""Results as LaTeX, for Jupyter."""

import re

from lemmacheck.checking.results import Result
from lemmacheck.language import Claim


def typeset(result: Result) -> str | None:
    """Return the verdict and the claim as mathematics, and below them the findings as text."""
    if not isinstance(result.claim, Claim):
        return None
    rows = [rf"\textbf{{{result.verdict}:}} \quad \displaystyle {result.claim.latex}"]
    rows += (_text(phrase.strip()) for phrase in result.findings)
    return r"$\begin{array}{l} " + r" \\ ".join(rows) + r" \end{array}$"


def _text(phrase: str) -> str:
    # MathJax and KaTeX escape differently inside \text, so special characters stand outside it.
    special = {"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"\sim ", "<": r"\lt ", ">": r"\gt "}
    pieces = re.split(r"([\\^~<>_{}$%&#])", phrase)
    return "".join(
        special.get(piece, "\\" + piece) if index % 2 else rf"\text{{{piece}}}"
        for index, piece in enumerate(pieces)
        if piece
    )
