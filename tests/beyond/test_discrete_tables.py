"""The kernel's records of laws and series against SciPy and mpmath, and rules that must refuse."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.beyond import expectations, probability, series, steps, sums
from lemmacheck.kernel.beyond.laws import RECORDS, distribution
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.forms import INFINITY, LAWS, Template
from lemmacheck.kernel.points import truth
from lemmacheck.kernel.tree import Variable, call, expression, substitute
from lemmacheck.language import parse_claim
from lemmacheck.search.draws import DRAWS

THIRD, HALF = Fraction(1, 3), Fraction(1, 2)
PEERS = {
    "Bernoulli": ((THIRD,), stats.bernoulli(1 / 3)),
    "Rademacher": ((), stats.rv_discrete(values=([-1, 1], [0.5, 0.5]))),
    "Binomial": ((7, THIRD), stats.binom(7, 1 / 3)),
    "Poisson": ((Fraction(5, 2),), stats.poisson(2.5)),
    "Normal": ((-1, 4), stats.norm(-1, 2)),
    "Uniform": ((-1, 2), stats.uniform(-1, 3)),
    "Exponential": ((3,), stats.expon(scale=1 / 3)),
    "Gamma": ((Fraction(5, 2), 3), stats.gamma(2.5, scale=1 / 3)),
    "ChiSquared": ((3,), stats.chi2(3)),
    "Beta": ((2, Fraction(7, 2)), stats.beta(2, 3.5)),
}


def value(tree):
    return float(enclose(expression(tree), {}))


def average(peer, function):
    if hasattr(peer, "pmf"):
        return sum(peer.pmf(k) * function(k) for k in range(-1, 80))
    return peer.expect(function, lb=max(peer.support()[0], -60), ub=min(peer.support()[1], 200))


def test_every_law_has_a_record_a_peer_and_a_way_to_be_drawn():
    assert set(LAWS) == set(RECORDS) == set(PEERS) == set(DRAWS)


@pytest.mark.parametrize("name", PEERS)
def test_a_law_agrees_with_scipy(name):
    parameters, peer = PEERS[name]
    found = distribution(call(name, *parameters))
    law = found.law
    assert (value(found.at(law.mean)), value(found.at(law.variance))) == pytest.approx(
        (peer.mean(), peer.var())
    )
    for point in (1,) if law.discrete else (THIRD,):
        assert value(found.at(law.weight, point)) == pytest.approx(
            (peer.pmf if law.discrete else peer.pdf)(float(point))
        )
    for point in (-3, -1, -HALF, 0, THIRD, 1, Fraction(3, 2), 2, 7, 9):
        assert value(probability._below(found, expression(point), False)) == pytest.approx(
            peer.cdf(float(point))
        )
        assert value(probability._below(found, expression(point), True)) == pytest.approx(
            peer.cdf(float(point) - 1e-9), abs=1e-7
        )
    if law.power:
        assert value(found.at(law.power[0], HALF)) == pytest.approx(average(peer, math.sqrt))
    # Six standard errors: a false alarm has a chance of about 2e-9.
    drawn = DRAWS[name](np.random.default_rng(0), 40_000, *map(float, parameters))
    assert drawn.mean() == pytest.approx(peer.mean(), abs=6 * peer.std() / 200)


@pytest.mark.parametrize("name", PEERS)
def test_the_cumulant_bounds_of_a_law_hold(name):
    parameters, peer = PEERS[name]
    found = distribution(call(name, *parameters))
    for slope in (-2, Fraction(1, 5), 2):
        reached = {
            style: bound
            for style, (bound, reach) in found.law.cumulants.items()
            if truth(found.holds(reach, slope), {})
        }
        exact = math.log(average(peer, lambda x, slope=slope: math.exp(slope * x))) if reached else None
        for style, bound in reached.items():
            claimed = value(found.at(bound, slope))
            assert claimed == pytest.approx(exact) if style == "exact" else claimed >= exact
        if "exact" in reached:
            tilted = average(peer, lambda x, slope=slope: x**3 * math.exp(slope * x))
            assert value(found.at(probability._moment(name, 3), slope)) == pytest.approx(tilted)


@pytest.mark.parametrize(
    ("name", "order", "parameters"),
    [
        *(
            ("binomial", order, given)
            for order in (-1, 0, 1, 3)
            for given in ((5, -THIRD, 2), (2, 1, -1), (0, 1, 0))
        ),
        ("partial binomial", 0, (7, THIRD, 2, 3)),
        *(("exponential", order, (Fraction(-3, 2),)) for order in (-1, 0, 2)),
        ("partial exponential", 0, (Fraction(5, 2), 3)),
        ("Vandermonde", 0, (3, 4, 5)),
        ("logarithmic", 0, (-HALF,)),
        *(("zeta", order, ()) for order in series.ZETA),
    ],
)
def test_a_named_series_has_its_value(name, order, parameters):
    found = series.SERIES[name](Variable("k"), order, *map(expression, parameters))
    last = 80 if found.high == INFINITY else round(value(found.high))
    total = math.fsum(value(substitute(found.body, {"k": expression(k)})) for k in range(found.low, last + 1))
    assert truth(found.valid, {})
    assert value(found.value) == pytest.approx(
        total + (mpmath.zeta(order, last + 1) if name == "zeta" else 0)
    )


RANDOM = "X[i] ~ Normal(0, 1), Y ~ Normal(0, 1), n integer, n >= 1"


@pytest.mark.parametrize(
    ("rule", "term"),
    [
        (expectations.factorise, "E(Y*exp(Y))"),
        (expectations.factorise, "E(X[1]*sum(X[i], i, 1, n))"),
        (expectations.term_by_term, "Var(sum(X[i]*X[i + 1], i, 1, n))"),
        (expectations.term_by_term, "E(prod(X[i] + Y, i, 1, n))"),
        (expectations.term_by_term, "Var(sum(sum(X[i], i, 1, n), i, 1, n))"),
        (expectations.term_by_term, "E(sum(X[i], i, 1, floor(Y)))"),
        (expectations.term_by_term, "E(sum(X[i]/2^i, i, 1, oo))"),
        (expectations.extreme_law, "P(maximum(X[i], i, 1, n) < Y)"),
    ],
)
def test_a_rule_for_independent_terms_refuses_others(rule, term):
    goal = parse_claim(f"{term} = 0 for {RANDOM}").statement
    with pytest.raises(Rejected):
        rule(goal, term=goal.conclusion.left)


def test_induction_refuses_a_variable_on_which_a_law_depends():
    goal = parse_claim("E(X) <= 1 for X ~ Binomial(n, 1/2), n integer, n >= 1").statement
    with pytest.raises(Rejected):
        sums.induct(goal, name="n", start=expression(1))


@pytest.mark.parametrize("potential", [Variable("m"), INFINITY, call("b[]", 1), call("O", Variable("n"))])
def test_a_step_cannot_bring_in_what_is_not_a_number_of_the_goal(potential):
    goal = parse_claim("sum(k, k, 1, n) >= 0 for n integer, n >= 1").statement
    arguments = {
        "terms": [goal.conclusion.left],
        "weights": [expression(1)],
        "comparison": ">=",
        "top": Variable("n"),
    }
    step = {"rule": "telescope", **steps.written(arguments)}
    assert steps.apply(
        goal, step | {"potential": steps.written(Template("k", Variable("k")))}
    ).evidence.premises
    with pytest.raises(Rejected):
        steps.apply(goal, step | {"potential": steps.written(Template("k", potential))})


def test_a_pointwise_rule_is_refused_for_a_hidden_constant():
    goal = parse_claim("2^n <~ 1 for n integer, n >= 1").statement
    with pytest.raises(Rejected):
        steps.apply(goal, {"rule": "induct", "name": "n", "start": "1"})
