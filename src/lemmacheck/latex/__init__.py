"""Reading a LaTeX project where it lives. TeX is never run, and every token of a display is read or it is skipped."""

from lemmacheck.latex.paper import Paper, read_paper

__all__ = ["Paper", "read_paper"]
