"""A paper's `bounds/`, `simulations/` and `figures/`, found in place and never installed."""

from lemmacheck.study.discovery import Script
from lemmacheck.study.study import Drawing, Study

__all__ = ["Drawing", "Script", "Study"]
