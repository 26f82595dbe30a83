"""Searches for proofs and counterexamples. They only propose: the kernel's replay makes every verdict."""

from lemmacheck.search.deciding import Attempt, decide, refute

__all__ = ["Attempt", "decide", "refute"]
