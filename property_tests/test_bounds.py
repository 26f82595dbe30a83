"""Every scalar claim and definition in bounds/, at drawn points, against mpmath. This is sampling, no proof."""

import contextlib
import random
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import Phase, find, given, settings

import lemmacheck
from lemmacheck.kernel.forms import is_scalar
from lemmacheck.strategies import points
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE, FINE = Oracle(), Oracle(bits=500)
FILES = sorted((Path(__file__).parents[1] / "bounds").glob("*.claims"))
BOOKS = {path.stem: lemmacheck.load(path) for path in FILES}
# No single point can break a claim about a limit or a hidden constant, and the oracle evaluates scalars only.
CLAIMS = [
    pytest.param(claim, id=f"{name}: {claim.label}")
    for name in BOOKS
    for claim in BOOKS[name].claims
    if is_scalar(claim.statement)
]
TRUE = [case for case in CLAIMS if case.values[0].expected in (None, "proved", "undecided")]
# A probe misses by so little that sampling is not meant to notice.
FALSE = [
    case
    for case in CLAIMS
    if case.values[0].expected == "refuted" and case.values[0].tags.get("kind") != "probe"
]
DEFINITIONS = {formula.body: formula for book in BOOKS.values() for formula in book.definitions.values()}
VALUES = [Fraction(text) for text in ("1e-20", "1/9", "2/5", "1", "3", "1000")]
FEW = settings(max_examples=settings().max_examples * 3 // 5)


def status(claim, point):
    return ORACLE.status(claim.statement, {name: Fraction(value) for name, value in point.items()})


@pytest.mark.parametrize("claim", TRUE)
def test_a_true_step_holds_wherever_it_is_sampled(claim):
    seen = set()

    @FEW
    @given(points(claim, decades=12))
    def check(point):
        seen.add(found := status(claim, point))
        assert found not in ("false", "undefined")

    check()
    # The oracle can refute an identity, but cannot confirm one.
    assert "true" in seen or (" = " in claim.reading and "unclear" in seen)


@pytest.mark.parametrize("claim", FALSE)
def test_sampling_finds_a_false_step(claim):
    patient = settings(max_examples=2000, phases=[Phase.generate], derandomize=True)
    point = find(points(claim, decades=12), lambda point: status(claim, point) == "false", settings=patient)
    assert point.keys() == set(claim.statement.variables)


@pytest.mark.parametrize("formula", DEFINITIONS.values(), ids=lambda formula: formula.name)
def test_a_definition_has_fifty_correct_digits(formula):
    rng, compared = random.Random(0), 0
    for _ in range(200):
        point = {name: rng.choice(VALUES) for name in formula.variables}
        with contextlib.suppress(Unclear, Undefined):
            value = FINE.value(formula.body, point)
            if FINE.sign(value) and (isinstance(value, Fraction) or value.spread < abs(value.mean) * 1e-60):
                assert abs(FINE.real(value) / formula.mpmath(**point) - 1) < 1e-50, point
                compared += 1
        if compared == 10:
            break
    assert compared
