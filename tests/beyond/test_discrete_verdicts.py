"""Sums, sequences and probability: true claims, false neighbours, and certificates that must not replay."""

import copy
import functools
import json

import pytest

from lemmacheck.checking.results import Link, Result, exit_status
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.points import value
from lemmacheck.kernel.replay import replay
from lemmacheck.language import parse_claim, read_text, show
from lemmacheck.search import decide
from lemmacheck.search.beyond.simulation import design, simulate
from lemmacheck.search.explain import explain

COUNT = "n integer, n >= 1"
# A true claim, a piece of it, what spoils it, and the verdict then.
PAIRS = [
    (f"sum(k^2, k, 1, n) = n*(n + 1)*(2*n + 1)/6 for {COUNT}", "n >= 1", "n >= -2", "refuted"),
    ("sum(k*g^k, k, 1, oo) = g/(1 - g)^2 for 0 < g < 1", "= g/", "= g^2/", "refuted"),
    (f"sum(1/(k*(k + 1)), k, 1, n) < 1 for {COUNT}", "k, 1, n", "k, -1, n", "undefined"),
    (f"sum(1/sqrt(k), k, 1, n) <= 2*sqrt(n) for {COUNT}", "n integer, ", "", "undefined"),
    ("sum(1/k^2, k, 1, oo) <= 2", "k^2", "k", "undefined"),
    (f"sum(2/k^2, k, 1, n) < pi^2/3 for {COUNT}", "pi^2/3", "pi^2/4", "refuted"),
    (f"sum(x^k/k, k, 1, n) <= -log(1 - x) for {COUNT}, 0 <= x < 1", "0 <= x", "-1 <= x", "refuted"),
    ("sum(1/(k + 1)^2, k, 1, oo) = pi^2/6 - 1", "k, 1, oo", "k, 0, oo", "refuted"),
    ("sum(x^k/factorial(k + 1), k, 0, oo) = (exp(x) - 1)/x for x > 0", "k, 0, oo", "k, 1, oo", "refuted"),
    ("sum(1/k^s, k, 1, oo) <= s/(s - 1) for s > 1", "<= s/", "<= 1/", "refuted"),
    (f"prod(1 + 1/k, k, 1, n) = n + 1 for {COUNT}", "1 + 1/k", "1 - 1/k", "refuted"),
    (f"sum(a[i], i, 1, n)^2 <= n*sum(a[i]^2, i, 1, n) for {COUNT}, a[i] real", "n*sum", "2*sum", "refuted"),
    (f"sum(a[i + 1] - a[i], i, 1, n) <= a[n + 1] for {COUNT}, a[i] > 0", "i, 1, n", "i, 0, n", "undefined"),
    (f"a[n] <= a[1] for {COUNT}, a[i + 1] <= a[i]", "a[i + 1] <= a[i]", "a[i + 2] <= a[i + 1]", "refuted"),
    (f"prod(1 + a[i], i, 1, n) >= 1 for {COUNT}, a[i] >= 0", "a[i] >= 0", "a[i] >= -1", "refuted"),
    (f"a[1] <= maximum(a[i], i, 1, n) for {COUNT}, a[i] real", "maximum", "minimum", "refuted"),
    (
        f"P(X >= n*p + t) <= exp(-2*t^2/n) for X ~ Binomial(n, p), {COUNT}, 0 < p < 1, t > 0",
        "-2*",
        "-3*",
        "refuted",
    ),
    ("P(X > 0) = p for X ~ Bernoulli(p), 0 < p < 1", "X > 0", "X >= 0", "refuted"),
    ("E(X*Y) = 0 for X ~ Normal(0, 1), Y ~ Normal(0, 1)", "X*Y", "X*X", "refuted"),
    (f"Var(sum(X[i], i, 1, n)) = n for X[i] ~ Rademacher, {COUNT}", "= n for", "= n^2 for", "refuted"),
    ("E(1/(X + 1)) <= 1/m for X ~ Poisson(m), m > 0", "1/m", "1/(m + 1)", "refuted"),
]


def statement(text):
    return parse_claim(text).statement


@functools.cache
def certificate(text):
    (_, attempt), *_ = decide(statement(text), seconds=30)
    return json.loads(json.dumps(attempt.certificate))


@pytest.mark.parametrize(("claim", "piece", "spoiler", "verdict"), PAIRS)
def test_a_claim_is_proved_and_its_spoiled_neighbour_is_not(claim, piece, spoiler, verdict):
    spoiled = claim.replace(piece, spoiler, 1)
    assert replay(statement(claim), certificate(claim)).verdict == "proved"
    assert replay(statement(spoiled), certificate(spoiled)).verdict == verdict


@pytest.mark.parametrize(("claim", "piece", "spoiler", "verdict"), PAIRS)
def test_neither_certificate_replays_for_the_other_claim(claim, piece, spoiler, verdict):
    spoiled = claim.replace(piece, spoiler, 1)
    for source, target in ((claim, spoiled), (spoiled, claim)):
        with pytest.raises(Rejected):
            replay(statement(target), certificate(source) | {"claim": fingerprint(statement(target))})


def steps(step):
    yield step
    for inner in step.get("then", []) if step["rule"] != "scalar" else ():
        yield from steps(inner)


@pytest.mark.parametrize("claim", [PAIRS[number][0] for number in (2, 6, 8)])
def test_a_proof_with_a_premise_missing_is_rejected(claim):
    places = [number for number, step in enumerate(steps(certificate(claim)["proof"])) if step.get("then")]
    assert places
    for number in places:
        damaged = copy.deepcopy(certificate(claim))
        list(steps(damaged["proof"]))[number]["then"].pop()
        with pytest.raises(Rejected):
            replay(statement(claim), damaged)


def test_a_proof_needs_an_example_and_can_be_explained():
    claim = PAIRS[0][0]
    assert "telescope" in " ".join(explain(statement(claim), certificate(claim)))
    with pytest.raises(Rejected):
        replay(
            statement(claim), {key: value for key, value in certificate(claim).items() if key != "example"}
        )


@pytest.mark.parametrize(
    "claim", [f"sum(a[i], i, 1, n) < 0 for {COUNT}, 1 < a[i] < 0", "E(X) = 7 for X ~ Normal(0, v), v < 0"]
)
def test_conditions_that_clash_make_a_claim_vacuous(claim):
    assert replay(statement(claim), certificate(claim)).verdict == "vacuous"


def test_a_counterexample_comes_with_both_sides():
    claim = "P(X > 0) + sum(1/k, k, 1, 3) <= 2 for X ~ Normal(0, 1)"
    sides = replay(statement(claim), certificate(claim)).sides
    assert [float(value(side, {})) for side in (sides.left, sides.right)] == pytest.approx(
        [1 / 2 + 11 / 6, 2]
    )


def test_a_witness_gives_whole_sequences():
    claim = f"sum(a[i], i, 1, n) <= a[n] for {COUNT}, a[i] > 0"
    assert list(replay(statement(claim), certificate(claim)).witness) == ["n", "a[1]", "a[2]", "a[i > 2]"]


@pytest.mark.parametrize(
    ("bound", "outcome", "status"), [("<= 1/4", "rejected", 1), (">= 1/4", "consistent", 3)]
)
def test_a_simulation_can_fail_the_run_but_makes_no_verdict(bound, outcome, status):
    # By symmetry in X, the probability is 1/2.
    claim = parse_claim(f"P(X*Y + sin(Z*X) > 0) {bound} for X, Y, Z ~ Normal(0, 1)")
    comparison, _ = simulate(design(claim.statement), until=0)
    assert comparison.verdict == outcome
    assert comparison.low < 0.5 < comparison.high
    assert exit_status([Result(claim, "undecided", (Link("", experiment=outcome),))]) == status


def test_a_tie_that_rounding_may_have_broken_rejects_nothing():
    claim = statement("P(X/10 + 2/10 > 3/10) <= 0 for X ~ Bernoulli(1/2)")
    assert simulate(design(claim), until=0)[0].verdict == "inconclusive"


def test_a_definition_does_not_capture_its_argument():
    (claim,) = read_text("H(n) := sum(n/k, k, 1, n)\nsum(H(k), k, 1, 3) = 19/2").entries
    assert show(claim.statement) == "sum(sum(k/k_1, k_1, 1, k), k, 1, 3) = 19/2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X > 0 for X ~ Normal(0, 1)", "is random"),
        ("P(X > 0) < 1 for X ~ Nromal(0, 1)", "Did you mean `Normal`"),
        ("P(X > 0) < 1 for X ~ Normal(0, 1), X ~ Rademacher", "one distribution"),
        ("sum(a[i], i, 1, 3) > 0", "has no range"),
        ("sum(k, 1, 3) > 0", "is written as"),
        ("sum(k, k, 1, 3) > k", "`k` has no range"),
        ("sum(a[t], t, 1, 3) > 0 for t integer, a[t] > 0", "both a variable and an index"),
        ("x = O(x) for x > 0", "needs a condition"),
        ("x < oo for x > 0", "Infinity is only"),
    ],
)
def test_a_misplaced_form_is_an_input_error(text, message):
    with pytest.raises(LemmacheckError, match=message):
        parse_claim(text)
