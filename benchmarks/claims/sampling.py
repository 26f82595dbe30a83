"""Hypothesis on a claim, as a careful user would set it up. It can only refute.

It draws inside the conditions' bounds, is steered by `target`, and runs until the budget ends. The claim is
evaluated with mpmath, since floats raise false alarms wherever an inequality is tight.
"""

import contextlib
import itertools
import math
from fractions import Fraction

import hypothesis
from hypothesis import strategies as st

from benchmarks.fuzzing.points import range_of
from lemmacheck.kernel.tree import Relation
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE = Oracle(bits=128)
REACHES = [10, 1000, 10**9]


class Found(Exception):
    pass


def _draw(data, statement):
    point = {}
    for name in statement.variables:
        low, high = range_of(statement, name, point, ORACLE)
        reach = data.draw(st.sampled_from(REACHES))
        low = min(high or 0, 0) - reach if low is None else low
        high = max(low, 0) + reach if high is None else high
        if name in statement.integers:
            hypothesis.assume(math.ceil(low) <= math.floor(high))
            point[name] = Fraction(data.draw(st.integers(math.ceil(low), math.floor(high))))
        else:
            hypothesis.assume(-1e300 < low <= high < 1e300)
            value = Fraction(data.draw(st.floats(float(low), float(high))))
            point[name] = Fraction(min(max(value, low), high))
    return point


def _danger(link, point):
    left, right = (ORACLE.real(ORACLE.value(side, point)) for side in (link.left, link.right))
    excess = float((left - right) / (abs(left) + abs(right) or 1))
    return {"<": excess, ">": -excess, "=": abs(excess), "!": -abs(excess)}[link.comparison[0]]


def by_hypothesis(statement):
    def test(data):
        point = _draw(data, statement)
        status = ORACLE.status(statement, point)
        hypothesis.assume(status != "outside")
        if status in ("false", "undefined"):
            raise Found("refuted" if status == "false" else status)
        with contextlib.suppress(Unclear, Undefined):
            links = [link for link in statement.links if isinstance(link, Relation)]
            hypothesis.target(max((_danger(link, point) for link in links), default=0.0))

    settings = hypothesis.settings(
        max_examples=400,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
    )
    for seed in itertools.count():
        try:
            hypothesis.seed(seed)(settings(hypothesis.given(st.data())(test)))()
        except Found as found:
            return str(found)
