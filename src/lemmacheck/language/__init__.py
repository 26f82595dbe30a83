"""The claim language: reading the plain notation into trees, and printing trees."""

from lemmacheck.language.document import Claim, Definition, Display, Document, Skipped, Unreadable
from lemmacheck.language.printing import show
from lemmacheck.language.reader import parse_claim, parse_expression, read_file, read_text
from lemmacheck.language.typesetting import show_latex

__all__ = [
    "Claim",
    "Definition",
    "Display",
    "Document",
    "Skipped",
    "Unreadable",
    "parse_claim",
    "parse_expression",
    "read_file",
    "read_text",
    "show",
    "show_latex",
]
