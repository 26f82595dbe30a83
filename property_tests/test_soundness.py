"""No verdict on a random claim may be contradicted by mpmath. `benchmarks/soundness.py` runs many more."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from benchmarks import soundness
from benchmarks.fuzzing import audit
from lemmacheck.kernel.replay import Judgement
from lemmacheck.kernel.tree import Number
from lemmacheck.language import parse_claim
from property_tests.oracle import Oracle


def test_no_verdict_on_random_claims_is_contradicted():
    outcomes = [outcome for _, outcome in soundness.run(count=250, seed=1, seconds=0.1, jobs=1)]
    assert [outcome for outcome in outcomes if outcome.contradiction or outcome.kind == "crashed"] == []
    confirmed = Counter(outcome.verdict for outcome in outcomes if outcome.confirmed)
    assert min(confirmed[verdict] for verdict in ("proved", "refuted", "undefined")) >= 5


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("exp(x) > 1 + x for x >= 0", "proved"),
        ("x/x = 1 for x real", "proved"),
        ("x > 0 for x > 0", "vacuous"),
        ("exp(x) > 2 for x real", "refuted"),
        ("x < 0 for x > 2", "refuted"),
        ("log(x) < 0 for x real", "undefined"),
    ],
)
def test_the_audit_catches_a_kernel_that_lies(monkeypatch, claim, verdict):
    statement = parse_claim(claim).statement
    monkeypatch.setattr(audit, "replay", lambda *_: Judgement(verdict, {"x": Number(Fraction(1))}))
    statuses = audit.survey(statement, random.Random(0))
    assert audit.audit("random", statement, {"verdict": verdict}, statuses).contradiction


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("sin(pi) > 0", "unclear"),
        ("exp(10^(-200)) - 1 - 10^(-200) < 0", "unclear"),
        ("floor(sqrt(2)^2) = 2", "unclear"),
        ("sqrt(9/4) = 3/2 and 0^0 = 1 and (-2)^(-3) = -1/8", "true"),
        ("(-8)^(1/3) < 0", "undefined"),
        ("1/log(1) > 0", "undefined"),
        ("pi < 355/113 - 10^(-6)", "false"),
    ],
)
def test_the_oracle_abstains_on_ties_and_answers_otherwise(claim, status):
    assert Oracle().status(parse_claim(claim).statement, {}) == status
