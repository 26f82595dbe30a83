"""Your own code against the paper's formulas, at points that meet a claim's conditions. Run `pytest`."""

import math
from pathlib import Path

from hypothesis import given, settings

import lemmacheck
from lemmacheck.strategies import points

book = lemmacheck.load(Path(__file__).parents[1] / "bounds" / "sample_mean.claims")


def confidence_width(n, delta):
    return math.sqrt(-math.log(delta) / (2 * n))


@settings(deadline=None)
@given(points(book.claim("Width gives the level"), decades=6))
def test_the_width_in_the_code_gives_the_level_in_the_paper(point):
    assert book.tail(point["n"], confidence_width(**point)) <= point["delta"] * (1 + 1e-9)
