"""Recurrences, and claims that need a stronger or a simpler one first: each beside a false neighbour."""

import json

import pytest

from lemmacheck.kernel.replay import replay
from lemmacheck.language import parse_claim
from lemmacheck.search import decide

COUNT = "n integer, n >= 1"
WEIGHTS = f"{COUNT}, 0 <= x[i] <= 1, p[i] > 0, sum(p[i], i, 1, n) = 1"
DESCENT = f"{COUNT}, f[t] >= 1, f[t + 1] <= f[t] - g[t]^2"
# A claim, what to put in it so that it holds, and what to put so that it does not.
PAIRS = [
    (f"sum(t*(d[t] - d[t + 1]), t, 1, n) <= {{}}*D for {COUNT}, 0 <= d[t] <= D", "n", "2"),
    (f"sum(g[t]^2, t, 1, n) <= f[1] - {{}} for {DESCENT}", "1", "2"),
    (f"{{}}(g[t]^2, t, 1, n) <= f[1]/n for {DESCENT}", "minimum", "maximum"),
    (f"sum(r[t], t, 1, n) <= {{}} for {COUNT}, 0 <= d[t] <= 1, r[t] <= t*(d[t] - d[t + 1])", "n", "1"),
    (f"a[n] <= {{}}/n for {COUNT}, a[t] > 0, a[t + 1] <= a[t] - a[t]^2", "1", "1/2"),
    (f"a[n] <= {{}} for {COUNT}, a[1] = 0, a[t + 1] = a[t]/3 + 2", "3", "2"),
    (f"a[n] <= {{}}^n for {COUNT}, a[1] <= 1, a[2] <= 1, a[t + 2] <= 2*a[t + 1] + 3*a[t]", "3", "(3/2)"),
    (f"abs(sum(r[t]/2^t, t, 1, n)) <= {{}}*R for {COUNT}, abs(r[t]) <= R", "1", "1/2"),
    ("sum(r[t]/3^t, t, 1, oo) <= {} for 0 <= r[t] <= 1", "1/2", "1/3"),
    (f"log(sum(p[i]*(1 + x[i]^2), i, 1, n)) <= {{}}*sum(p[i]*x[i], i, 1, n) for {WEIGHTS}", "1", "1/2"),
    (f"sum(p[i]*x[i]^3, i, 1, n) - sum(p[i]*x[i], i, 1, n)^2 <= {{}} for {WEIGHTS}", "1/4", "1/8"),
    (f"sum(b^t*sqrt(t + 1), t, 0, n) <= 1/(1 - b)^{{}} for {COUNT}, 0 < b < 1", "2", "1"),
    ("sum(min(1, c^3/j^3), j, 1, oo) <= {}*c for c >= 1", "3/2", "1"),
    ("E(min(X^2, c)) <= min({}, c) for X ~ Uniform(0, 1), c > 0", "1/3", "1/4"),
    ("E(1/max(X, 1)) <= {}/m for X ~ Poisson(m), m > 0", "2", "1"),
]


def verdict(text):
    statement = parse_claim(text).statement
    *_, (_, attempt) = decide(statement, seconds=40)
    return attempt.certificate and replay(statement, json.loads(json.dumps(attempt.certificate))).verdict


@pytest.mark.parametrize(("claim", "sound", "spoiled"), PAIRS)
def test_a_claim_is_proved_and_its_false_neighbour_refuted(claim, sound, spoiled):
    assert (verdict(claim.format(sound)), verdict(claim.format(spoiled))) == ("proved", "refuted")
