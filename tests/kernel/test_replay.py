"""Whole certificates: right ones, lying ones, damaged ones and those for another claim."""

import copy
import random
import subprocess
import sys
from contextlib import suppress

import pytest

from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.replay import replay
from lemmacheck.language import parse_claim
from tests.kernel.certificates import at, envelope, fact, judge, point, step

CLAIM = "exp(x) >= 1 + x for x >= 0"
RISING = step("monotone", name="x", divisor=1, anchor=at(0), inward=1, strictly=False)
PROOFS = [
    RISING,
    step("estimate", facts=fact("tangent of exp", "x", a=0), term=1, allowed=">"),
    step("polynomial", facts=fact("exp above its quadratic", "x"), strategy="real"),
    step("split", RISING, term="x", cases=["=", ">"]),
]
JUNK = [
    None,
    True,
    -1,
    0,
    2,
    10**30,
    0.5,
    "",
    "x",
    "1/0",
    "-1",
    "é",
    "any",
    "<",
    [],
    {},
    [[]],
    ["var"],
    ["log", "0"],
    ["var", "#x"],
    ["oo"],
    {"rule": "bisect"},
]


def proof_of(claim, proof):
    statement = parse_claim(claim).statement
    return statement, envelope(statement, "proved", example=point(x=0), proofs=[step("each", proof)])


@pytest.mark.parametrize(
    ("claim", "verdict", "evidence"),
    [
        ("x > 0 for x >= 0", "refuted", {"witness": point(x=0)}),
        ("x^2 != 2 for x real", "refuted", {"witness": point(x="sqrt(2)")}),
        ("x^x = 0 for x real", "refuted", {"witness": point(x=0)}),
        ("x > 0 for x real, x = -1 or log(x) > 0", "refuted", {"witness": point(x=-1)}),
        ("x/x = 1 for x real", "undefined", {"witness": point(x=0)}),
        ("0*tan(x) = 0 for x real", "undefined", {"witness": point(x="pi/2")}),
        ("x^(1/3) < 0 for x < 0", "undefined", {"witness": point(x=-8)}),
        ("x > 5 for x > 1, x < 0", "vacuous", {"clashing": [0, 1], "proofs": []}),
        ("x > 5 for x integer, 0 < x < 1", "vacuous", {"clashing": [0], "proofs": []}),
        ("x/x = 1 for x > 0", "proved", {"example": point(x=1), "proofs": []}),
    ],
)
def test_right_evidence_gives_its_verdict(claim, verdict, evidence):
    assert judge(claim, verdict, **evidence).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict", "evidence"),
    [
        ("x > 0 for x > 0", "refuted", {"witness": point(x=0)}),
        ("x^2 >= x for x integer", "refuted", {"witness": point(x="1/2")}),
        ("x^2 >= 0 for x real", "refuted", {"witness": point(x="sqrt(-1)")}),
        ("x^2 >= 0 for x real", "refuted", {"witness": point(x="y")}),
        ("x^2 = 2 for x = sqrt(2)", "refuted", {"witness": point(x="sqrt(2)")}),
        ("x/x = 1 for x real", "refuted", {"witness": point(x=0)}),
        ("x != 0 for x/x = 1", "refuted", {"witness": point(x=0)}),
        ("x^x = 1 for x = 0", "undefined", {"witness": point(x=0)}),
        ("sqrt(sin(x)) = 0 for x = pi", "undefined", {"witness": point(x="pi")}),
        ("x > 0 implies log(x) < x for x real", "undefined", {"witness": point(x=0)}),
        ("x/x = 2 for x real", "undefined", {"witness": point(x=0), "proofs": []}),
        ("x/x = 1 for x real", "undefined", {"witness": point(x=0), "counterexample": point(x=1)}),
        ("x > 5 for x >= 1, x <= 1", "vacuous", {"clashing": [0, 1], "proofs": []}),
        ("x > 5 for x > 1, x < 0", "vacuous", {"clashing": [0], "proofs": []}),
        ("x > 5 for x > 1, x < 0", "proved", {"example": point(x=2), "proofs": []}),
        ("x/x = 1 for x real", "proved", {"example": point(x=1), "proofs": []}),
        ("exp(log(x)) = x for x real", "proved", {"example": point(x=1), "proofs": [step("each")]}),
    ],
)
def test_wrong_evidence_is_refused(claim, verdict, evidence):
    with pytest.raises(Rejected):
        judge(claim, verdict, **evidence)


def test_bisection_needs_a_remainder_in_taylors_formula():
    with pytest.raises(Rejected, match="order is negative"):
        replay(*proof_of("x^2 < 1/2 for 0 <= x <= 1", step("bisect", order=-1)))


@pytest.mark.parametrize("verdict", ["refuted", "undefined"])
def test_a_witness_cannot_skip_an_alternative_that_has_no_value(verdict):
    conclusion = "x > 0" if verdict == "refuted" else "sqrt(x) > 0"
    with pytest.raises(Rejected, match="not certified to meet"):
        judge(f"{conclusion} for x real, log(x) > 0 or x = -1", verdict, witness=point(x=-1))


@pytest.mark.parametrize("proof", PROOFS)
@pytest.mark.parametrize("other", ["exp(x) > 1 + x for x >= 0", "exp(x) >= 1 + 2*x for x >= 0"])
def test_a_proof_is_refused_for_another_claim_even_with_its_fingerprint(proof, other):
    statement, certificate = proof_of(CLAIM, proof)
    assert replay(statement, certificate).verdict == "proved"
    false = parse_claim(other).statement
    with pytest.raises(Rejected, match="another claim"):
        replay(false, certificate)
    with pytest.raises(Rejected):
        replay(false, {**certificate, "claim": fingerprint(false)})


def places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


@pytest.mark.parametrize("proof", PROOFS)
def test_damage_raises_only_rejected_and_never_proves_a_false_claim(proof, count=150):
    rng = random.Random(0)
    true, false = (proof_of(claim, proof) for claim in (CLAIM, CLAIM.replace(">=", ">", 1)))
    for statement, certificate in [true, false] * count:
        damaged = copy.deepcopy(certificate)
        holder, key = rng.choice(list(places(damaged)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(JUNK)
        with suppress(Rejected):
            assert replay(statement, damaged).verdict == "proved" and statement is true[0], damaged


@pytest.mark.parametrize("certificate", JUNK)
def test_what_is_no_certificate_is_refused(certificate):
    with pytest.raises(Rejected):
        replay(parse_claim(CLAIM).statement, certificate)


def test_an_endlessly_nested_expression_is_refused():
    nested = "0"
    for _ in range(5000):
        nested = ["neg", nested]
    with pytest.raises(Rejected):
        judge("x > 0 for x real", "refuted", witness={"x": nested})


def test_the_kernel_loads_without_the_search_the_parser_or_sympy():
    script = "import sys, lemmacheck.kernel.replay; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"lemmacheck.search", "lemmacheck.language", "sympy"} & set(loaded.stdout.split())
