"""Reading a LaTeX project where it lives, without running TeX. A display is read whole or skipped."""

from lemmacheck.latex.paper import Paper, read_paper
from lemmacheck.latex.project import read_papers

__all__ = ["Paper", "read_paper", "read_papers"]
