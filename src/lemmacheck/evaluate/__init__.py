"""A claims file's definitions as functions. Floats, logarithms, mpmath and SymPy all come from one tree."""

from lemmacheck.evaluate.book import Book, load
from lemmacheck.evaluate.formula import Formula, PrecisionWarning

__all__ = ["Book", "Formula", "PrecisionWarning", "load"]
