"""The benchmark must give each peer a fair translation, or its comparison means nothing."""

import importlib.util

import pytest

from benchmarks.claims.tools import decide
from lemmacheck.checking.workers import Workers
from lemmacheck.language import parse_claim

needs_cvc5 = pytest.mark.skipif(not importlib.util.find_spec("cvc5"), reason="cvc5 is an extra.")
SOLVERS = ["Z3", pytest.param("cvc5", marks=needs_cvc5)]


def verdict(tool, claim):
    with Workers() as workers:
        return decide(tool, parse_claim(claim), 60, workers)[0]


@pytest.mark.parametrize("tool", [*SOLVERS, "SymPy"])
def test_a_prover_proves_an_easy_claim(tool):
    assert verdict(tool, "r^2/t <= r for t > 0, 0 <= r <= t") == "proved"


@pytest.mark.parametrize("tool", [*SOLVERS, "SymPy", "Hypothesis"])
def test_each_peer_refutes_an_easy_claim(tool):
    assert verdict(tool, "x^2 <= x for 0 <= x <= 2") == "refuted"


@pytest.mark.parametrize("tool", SOLVERS)
def test_roots_powers_and_pieces_keep_their_values(tool):
    values = "x^(-3/2) = 1/8 and max(1, abs(-x), 2) = 4 and min(x, 3) = 3 and ceil(x/3) = 2 and x^0 = 1"
    assert verdict(tool, f"{values} for x = 4") == "proved"
