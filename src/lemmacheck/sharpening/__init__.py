"""Repairing claims: the best value of a constant, or an extra condition under which a false claim holds."""

from lemmacheck.sharpening.bracket import Bracket
from lemmacheck.sharpening.constants import sharpen
from lemmacheck.sharpening.suggestions import suggest

__all__ = ["Bracket", "sharpen", "suggest"]
