"""Integrals, extrema, limits, expansions and hidden constants: each true claim beside a neighbour that is not."""

import json
from dataclasses import replace
from functools import cache

import pytest

from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.replay import replay
from lemmacheck.language import parse_claim, show
from lemmacheck.language.printing import phrase
from lemmacheck.search import decide

CAP = (
    "gamma(d/2 + 1)*sqrt(pi)/gamma((d + 1)/2)*betainc(d/2, 1/2, r^2*(1 - r^2/4))"
    " = r^d*(1 - {}*r^2 + O(r^4)) for r -> 0, r > 0, d integer, d >= 1"
)
BENNETT = "(1 + x)*log(1 + x) - x = x^2/2 - x^3/3 + O(x^4) for x -> 0"
# A claim, what to put in it so that it holds, what to put so that it does not, and the verdict then.
PAIRS = [
    ("integral(t^(-p), t, 1, oo) = 1/(p - 1) for p {} 1", ">", ">=", "undefined"),
    ("integral(1/t^2, t, {}, 2) >= -3", "1", "-1", "undefined"),
    ("integral(t/t, t, {}, 1) >= 1", "0", "-1", "undefined"),
    ("integral(x/(x^2 + t^2), t, 0, x) = pi/4 for x {} 0", ">", ">=", "refuted"),
    ("integral(t^2, t, 0, x) >= 0 for x >= {}", "0", "-1", "refuted"),
    ("integral(floor(t), t, 0, 3) = {}", "3", "6", "refuted"),
    ("integral(t^(a - 1)*exp(-t), t, 0, oo) = gamma({}) for a > 0", "a", "a + 1", "refuted"),
    ("integral(exp(-t)/t, t, x, oo) <= {}*exp(-x)/x for x > 0", "1", "1/2", "refuted"),
    ("integral(min(1, v/t^2), t, 0, oo) = {}*sqrt(v) for v > 0", "2", "1", "refuted"),
    ("integral(t^t, t, 0, 1) > {}", "0.783", "0.784", "refuted"),
    ("sup(l*t - l^2/2, l, 0, oo) = t^2/2 for t >= {}", "0", "-1", "refuted"),
    ("sup(l*t - l, l, 0, oo) = 0 for t <= {}", "1", "2", "undefined"),
    ("sup(t, t, a, 1) <= 1 for a <= {}", "1", "2", "undefined"),
    ("sup(floor(t), t, 0, {}) <= 0", "1/2", "1", "refuted"),
    ("inf(1/t, t, 0, oo) {} 0", ">=", ">", "refuted"),
    ("limit({}/x, x, 0) = 1", "x", "abs(x)", "undefined"),
    ("limit(x^a, x, 0) = 0 for a {}", "= 2", "= 0", "refuted"),
    ("limit((1 - x/n)^n, n, oo) = exp({}) for x real", "-x", "x", "refuted"),
    ("limit(sum(1/k, k, 1, n)/log(n), n, oo) = {}", "1", "2", "refuted"),
    ("diff(abs(x), x) = 1 for x {} 0", ">", ">=", "undefined"),
    ("diff(diff(x^3, x), x) = {} for x = 1", "6", "0", "refuted"),
    ("abs(x) = x + O(x^2) for x -> 0, x > {}", "0", "-1", "refuted"),
    ("sqrt(x) = O(1) for x -> 0, x > {}", "0", "-1", "undefined"),
    ("a*n^2 + n = Theta(n^2) for n -> oo, a {} 0", ">", ">=", "refuted"),
    ("n^a = o(n) for n -> oo, 0 < a {} 1", "<", "<=", "refuted"),
    ("x^3 = O(a*x) for x -> 0, a {} 0", ">", ">=", "refuted"),
    ("-n^2 {} O(n) for n -> oo", "<=", "=", "refuted"),
    ("(-1)^n = {}(1) for n -> oo, n integer", "O", "o", "refuted"),
    ("n*{} = n^(1 + o(1)) for n -> oo", "log(n)", "sqrt(n)", "refuted"),
    ("1 + x + O(x^2) = 1 + O({}) for x -> 0", "x", "x^2", "refuted"),
    ("sum(1/k, k, 1, n) = log(n) + {}(1) for n -> oo, n integer", "O", "o", "refuted"),
    ("sum(1/k^{}, k, 1, n) = O(1) for n -> oo, n integer", "2", "1", "refuted"),
    ("Wm1(-x) = log(x) - {}*log(-log(x)) + o(1) for x -> 0, x > 0", "1", "0", "refuted"),
    (CAP, "d*(d - 2)/(8*(d + 2))", "d/8", "refuted"),
    ("log(1 + d*n) <~ log(d) + log(n) for d >= {0}, n >= {0}", "2", "1", "refuted"),
    ("(1 + 2/s)^d <~{} s^(-d) for d integer, d >= 1, 0 < s <= 1", "[d]", "", "refuted"),
    ("-1 <~ -x for 0 < x{}", " < 5", "", "refuted"),
    ("log(x) <~ x for x {} 0", ">", ">=", "undefined"),
    ("integral(floor(t)*exp({}*t), t, 0, oo) <= 1", "-1", "-1/2", "refuted"),
    ("diff(integral(exp(-t)/t, t, x, oo), x) = {}exp(-x)/x for x > 0", "-", "", "refuted"),
    ("integral(x^(a - 1)*(1 - x)^(a - 1), x, 0, 1) = gamma(a)^2/gamma({}) for a > 0", "2*a", "a", "refuted"),
    ("sum(t^(-a), t, 1, T) <~ T^(1 - a) for T integer, T >= 1, {}", "a = 1/2", "0 < a < 1", "refuted"),
]


@cache
def certified(text):
    statement = parse_claim(text).statement
    certificate = dict(decide(statement, seconds=30))[0].certificate
    assert certificate is not None, f"undecided: {text}"
    return statement, json.dumps(certificate)


def judged(text):
    statement, certificate = certified(text)
    return replay(statement, json.loads(certificate))


def notes(text):
    return " ".join(phrase(*note) for note in judged(text).notes)


@pytest.mark.parametrize(("claim", "right", "wrong", "verdict"), PAIRS)
def test_a_proof_does_not_carry_over_to_a_false_neighbour(claim, right, wrong, verdict):
    assert judged(claim.format(right)).verdict == "proved"
    neighbour = parse_claim(claim.format(wrong)).statement
    with pytest.raises(Rejected):
        replay(neighbour, json.loads(certified(claim.format(right))[1]) | {"claim": fingerprint(neighbour)})


@pytest.mark.parametrize(("claim", "right", "wrong", "verdict"), PAIRS)
def test_a_refutation_does_not_carry_over_to_a_true_neighbour(claim, right, wrong, verdict):
    assert judged(claim.format(wrong)).verdict == verdict
    neighbour = parse_claim(claim.format(right)).statement
    with pytest.raises(Rejected):
        replay(neighbour, json.loads(certified(claim.format(wrong))[1]) | {"claim": fingerprint(neighbour)})


def test_a_wrong_expansion_comes_with_the_right_coefficient():
    assert "of x^3 is -1/6, not -1/3" in notes(BENNETT)
    assert "of r^2 is -d*(d - 2)/(8*(2 + d)), not -d/8" in notes(CAP.format("d/8"))


def test_a_hidden_constant_is_printed():
    assert notes("(1 + 2/s)^d <~[d] s^(-d) for d integer, d >= 1, 0 < s <= 1") == "the constant 3^d works"


def test_a_path_keeps_the_constants_own_variables_fixed():
    witness = judged("d*log(n) <~[d] 1 for d >= 1, n >= 1").witness
    assert "m" in show(witness["n"]) and "m" not in show(witness["d"])


def steps_of(node):
    if isinstance(node, dict):
        yield from [node] if "rule" in node else []
        node = list(node.values())
    for part in node if isinstance(node, list) else ():
        yield from steps_of(part)


@pytest.mark.parametrize(
    ("claim", "rule", "damage"),
    [
        (PAIRS[0][0].format(">"), "fundamental", {"antiderivative": ["t", ["log", ["var", "t"]]]}),
        (PAIRS[8][0].format("2"), "split_integral", {"place": "-1"}),
        (PAIRS[9][0].format("0.783"), "quadrature", {"slack": "0"}),
        (PAIRS[9][0].format("0.783"), "quadrature", {"majorants": [["t", "0"]]}),
        (PAIRS[10][0].format("0"), "extremum_turning", {"place": "0"}),
        (PAIRS[19][0].format(">"), "differentiate", {"positive": []}),
        (BENNETT, "wrong_coefficient", {"coefficient": "5"}),
        (BENNETT, "wrong_coefficient", {"path": {"x": ["m", "-1/2"]}}),
        (PAIRS[34][0].format("2"), "with_constant", {"constant": "1"}),
        (
            PAIRS[35][0].format("[d]"),
            "with_constant",
            {"constant": ["pow", ["div", "3", ["var", "s"]], ["var", "d"]]},
        ),
        (PAIRS[35][0].format(""), "no_constant", {"whole_numbers": False}),
        (PAIRS[36][0].format(" < 5"), "with_constant", {"constant": "0"}),
    ],
)
def test_a_damaged_certificate_is_rejected(claim, rule, damage):
    statement, text = certified(claim)
    certificate = json.loads(text)
    step = next(step for step in steps_of(certificate) if step["rule"] == rule)
    step.update(damage)
    with pytest.raises(Rejected):
        replay(statement, certificate)


def test_a_limit_that_cannot_be_approached_is_not_proved():
    statement, text = certified("x = O(x^2) for x -> oo, x > 5")
    stuck = replace(statement, conditions=parse_claim("x = O(x^2) for x -> oo, x < 5").statement.conditions)
    with pytest.raises(Rejected):
        replay(stuck, json.loads(text) | {"claim": fingerprint(stuck)})
