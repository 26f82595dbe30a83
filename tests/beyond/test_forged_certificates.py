"""Steps that the search would not write, each of which would settle a claim wrongly."""

import pytest

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.beyond import steps
from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.replay import FORMAT, replay
from lemmacheck.kernel.tree import Variable, call, expression
from lemmacheck.language import parse_claim
from lemmacheck.search.beyond.engine import Search


def statement(text):
    return parse_claim(text).statement


def step(rule, *then, **arguments):
    return {"rule": rule, "then": then, **steps.written(arguments)}


def completed(goal, sketch, shows="proof"):
    """Fill in the scalar steps of a sketch. A function in place of a step is given its goal."""
    if sketch is None:
        search = Search()
        search.start_round(0, 5, float("inf"))
        return search.scalar(goal)
    sketch = sketch(goal) if callable(sketch) else sketch
    premises = steps.apply(goal, sketch, shows).evidence.premises
    then = [*sketch["then"], *[None] * len(premises)]
    return sketch | {"then": list(map(completed, premises, then))}


def verdict(claim, claimed, **sketches):
    parts = {shows: completed(claim, sketch, shows) for shows, sketch in sketches.items()}
    return replay(claim, {"format": FORMAT, "claim": fingerprint(claim), "verdict": claimed, **parts}).verdict


def point(rule, *then, **tails):
    """A point that gives each sequence one value throughout."""
    tails = {name: ["i", value] for name, value in tails.items()}
    return step(rule, *then, point={}, heads=dict.fromkeys(tails, ()), tails=tails)


def test_a_law_cannot_vouch_for_its_own_parameters():
    claim = statement("Var(X) >= 0 for X ~ Normal(0, a[1]), a[i] real")
    absurd = step("cases", options=[])
    with pytest.raises(Rejected):
        verdict(claim, "refuted", refuted=point("counterexample", absurd, a="-1"))
    assert completed(claim, point("point_inside", a="1"), "example")


def test_random_sequences_with_similar_names_keep_their_own_outcomes():
    def proved(second):
        claim = statement(f"P(X[1] > {second}[1]) = 0 for X[i] ~ Normal(0, 1), x[i] ~ Normal(0, 1)")
        chance = claim.conclusion.left
        exists = step("event_exists", step("both", *[step("term_exists")] * 2), step("abstract"), term=chance)
        proof = step(
            "average_up",
            step("abstract"),
            step("abstract"),
            exists,
            step("abstract"),
            terms=[chance],
            weights=[expression(1)],
            comparison="=",
            constant=expression(0),
        )
        return verdict(claim, "proved", example=point("point_inside"), proof=proof)

    assert proved("X") == "proved"
    with pytest.raises(Rejected):
        proved("x")


def test_a_random_variable_may_have_any_name():
    claim = statement("E(None + 1) = E(None) for None ~ Normal(0, 1)")
    two = [expression(1), expression(-1)]
    terms = [claim.conclusion.left, claim.conclusion.right]
    sketch = step("average_up", terms=terms, weights=two, comparison="=", constant=expression(0))
    assert Variable("none") + 1 in steps.apply(claim, sketch).evidence.premises[0].conclusion.left.arguments


def test_a_bound_name_cannot_pass_for_one_of_the_kernels_own():
    claim = statement("sum(sum(i, j, 1, 3), i, 1, 2) = sum(sum(j, j, 1, 3), i, 1, 2)")
    outer = Variable("#0")
    disguised = call("sum", call("sum", outer, Variable("j"), 1, 3), outer, 1, 2)
    unrolled = step("compute")
    rewriting = step("equal", unrolled, unrolled, term=disguised, value=expression(9))
    with pytest.raises(Rejected):
        verdict(claim, "proved", example=point("point_inside"), proof=rewriting)


def test_a_nameless_index_cannot_capture_an_offset():
    claim = statement("sum(sum(j, j, 3, 3), i, 1, 1) = 4")
    nameless = Variable("")
    inner = call("sum", nameless, nameless, 3, 3)
    evaluated = step("equal", None, step("compute"), term=nameless, value=expression(1))
    shifted = step("reindex", None, evaluated, term=inner, offset=nameless, reflect=False)
    outer = call("sum", inner, nameless, 1, 1)
    closing = step(
        "equal", step("given"), step("compute"), term=outer, value=call("sum", 4, Variable("i"), 1, 1)
    )
    proof = step(
        "congruent", shifted, step("compute"), closing, term=outer, body=Template("i", expression(4))
    )
    with pytest.raises(Rejected, match="name"):
        verdict(claim, "proved", example=point("point_inside"), proof=proof)


@pytest.mark.parametrize("name", ["", "#0", "a[]", "y"])
def test_an_argument_has_no_variable_that_the_goal_lacks(name):
    # With nothing to rewrite, no premise would mention the condition.
    claim = statement("x = O(1) for x -> oo")
    sketch = step(
        "fails_along",
        path={"x": Template("m", Variable("m"))},
        parameter="m",
        whole_numbers=False,
        logarithms=False,
        near=[Variable(name) ** 2 >= 0],
        terms=[],
        values=[],
    )
    with pytest.raises(Rejected):
        steps.apply(claim, sketch, "refuted")


@pytest.mark.parametrize(("subscript", "exists"), [("i", True), ("i + 1", True), ("i - 1", False)])
def test_a_term_that_its_law_skips_has_no_mean(subscript, exists):
    claim = statement(f"E(X[1]) = 0 for X[i] ~ Normal(0, a[{subscript}]), a[i] > 0")
    variable = claim.conclusion.left.arguments[0]
    sketch = step("moment", variable=variable, power=expression(1), slope=None)
    if exists:
        assert steps.apply(claim, sketch).evidence.premises
    else:
        with pytest.raises(Rejected):
            steps.apply(claim, sketch)


@pytest.mark.parametrize(
    "text",
    [
        "diff(E(X), p) = 0 for X ~ Bernoulli(p), 0 < p < 1",
        "integral(P(X = 1), p, 0, 1) = 1/2 for X ~ Bernoulli(p), 0 <= p <= 1",
        "limit(P(X[1] = 0), n, oo) = 0 for X[i] ~ Poisson(n), n > 0",
        "E(X) <= 1 for X ~ Bernoulli(p), 0 < p < 1, sup(Var(X), p, 0, 1) > 0",
    ],
)
def test_a_laws_parameter_cannot_be_varied(text):
    with pytest.raises(LemmacheckError, match="distribution of `X`"):
        parse_claim(text)


def test_a_parameter_may_be_varied_away_from_its_law():
    assert parse_claim("E(X) <= diff(p^2, p) for X ~ Bernoulli(p), 0 < p < 1")


def expanded(text):
    return steps.apply(statement(text), step("expansion", index=0, logarithms=False))


def failed(text):
    path = {"n": Template("m", Variable("m"))}
    along = {"path": path, "parameter": "m", "whole_numbers": False, "near": [], "terms": [], "values": []}
    return steps.apply(statement(text), step("fails_along", logarithms=False, **along), "refuted")


@pytest.mark.parametrize("order", ["O", "o", "Theta", "Omega", "omega"])
@pytest.mark.parametrize(
    ("settle", "text"),
    [
        (failed, "n = {}(max(0, 5 - n)) for n -> oo"),
        (failed, "1 <= {}(0*n) for n -> oo"),
        (expanded, "{}(0*n) = 0 for n -> oo"),
    ],
)
def test_only_an_upper_order_of_zero_is_zero(order, settle, text):
    if order in ("Omega", "omega"):
        with pytest.raises(Rejected, match="vanishes"):
            settle(text.format(order))
    else:
        assert not settle(text.format(order)).evidence.premises
