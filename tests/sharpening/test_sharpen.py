import json
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from lemmacheck import LemmacheckError, check, sharpen, suggest
from lemmacheck.kernel.balls import enclose
from lemmacheck.language import parse_expression, read_file, read_text
from lemmacheck.sharpening.closed_forms import closed_forms
from lemmacheck.sharpening.storing import stored_brackets

GAMMA_MINIMUM = mpmath.gamma(mpmath.findroot(mpmath.digamma, 1.5))
CROSSING = mpmath.findroot(lambda x: mpmath.exp(x) - 1 - x - x**2, 1.8)


def number(text):
    return float(enclose(parse_expression(text), {}))


@pytest.mark.parametrize(
    ("claim", "best", "way", "has_closed_form"),
    [
        ("sqrt(1 - x) >= 1 - x/2 - c*x^2 for 0 <= x <= 1/2, 0 <= c <= 1", 3 - 2 * 2**0.5, 1, True),
        ("log(x) <= c*x for x > 0, c > 0", 1 / mpmath.e, 1, True),
        ("log(cosh(x)) <= c*x^2 for x real, 0 < c < 2", 0.5, 1, True),
        ("gamma(x) >= c for x > 0, c real", GAMMA_MINIMUM, -1, False),
        ("exp(x) <= 1 + x + x^2 for 0 <= x <= c, 0 < c <= 10", CROSSING, -1, False),
        ("x + y <= c for x real, y real, x^2 + y^2 <= 1, 0 <= c <= 5", 2**0.5, 1, True),
        ("x^2 + x >= c for x real, -5 <= c <= 5", -0.25, -1, True),
    ],
)
def test_the_bracket_holds_the_known_constant(claim, best, way, has_closed_form):
    bracket = sharpen(claim, "c", seconds=60)
    holds, fails = Fraction(bracket.holds_at), Fraction(bracket.fails_at)
    assert way * float(fails) < way * best <= way * float(holds)
    assert bracket.sharp
    assert abs(holds - fails) <= abs(float(best)) * 1e-6
    assert bool(bracket.closed_form) == has_closed_form
    assert not has_closed_form or number(bracket.closed_form) == pytest.approx(float(best), rel=1e-14)


def test_an_integer_threshold_matches_exact_arithmetic():
    last = max(n for n in range(2, 2000) if n**100 > 2**n)
    bracket = sharpen("n^100 <= 2^n for n integer, N integer, n >= N, 2 <= N <= 100000", "N", seconds=60)
    assert (bracket.fails_at, bracket.holds_at, bracket.sharp) == (str(last), str(last + 1), True)


def test_a_strict_inequality_fails_at_the_boundary_itself():
    bracket = sharpen("x^2 + 1 > c for x real, 0 <= c <= 3", "c")
    assert Fraction(bracket.holds_at) < 1 <= Fraction(bracket.fails_at)
    assert (bracket.sharp, bracket.closed_form) == (True, None)


def test_a_range_may_end_where_the_claim_loses_its_value():
    bracket = sharpen("sqrt(1 - 2*x) <= 1 for 0 <= x <= b, 0 < b < 3", "b")
    assert (bracket.holds_at, bracket.fails_as, bracket.sharp) == ("1/2", "undefined", True)


def test_a_side_that_the_range_does_not_reach_is_none():
    always, never = (sharpen(f"x <= c for {limits}, 2 < c < 3", "c") for limits in ("0 < x < 1", "x > 0"))
    assert (always.fails_at, never.holds_at, always.sharp, never.sharp) == (None, None, False, False)
    assert 2 < Fraction(always.holds_at) < 3
    assert 2 < Fraction(never.fails_at) < 3


@pytest.mark.parametrize(
    ("claim", "name"), [("x < 2 for x < 1", "c"), ("x < c for x < 1, 2 < c < 1", "c"), ("1 < 2", None)]
)
def test_a_missing_constant_or_an_empty_range_is_refused(claim, name):
    with pytest.raises(LemmacheckError):
        sharpen(claim, name)


@pytest.mark.parametrize(
    "text", ["1 + sqrt(17)", "6/log(2)", "exp(1/12) - 1", "576/25", "2/pi", "3 - pi", "-sqrt(2)/3"]
)
def test_a_closed_form_is_guessed_from_thirteen_digits(text):
    guess = closed_forms(Fraction(number(text) * (1 - 1e-13)))[0]
    assert float(enclose(guess, {})) == pytest.approx(number(text), rel=1e-14)


def test_a_stored_bracket_is_replayed_and_a_changed_value_is_refused(tmp_path):
    claims = read_text("A: x^2 <= K*x for 0 <= x <= 3, 0 <= K <= 10\n  @sharpen K", "a.claims").entries
    (found,) = stored_brackets(claims, tmp_path)
    assert found.holds_at == "3"
    assert stored_brackets(claims, tmp_path, search=False) == [found]
    (path,) = tmp_path.iterdir()
    content = json.loads(path.read_text())
    content["trials"][0][0] = "2"
    path.write_text(json.dumps(content))
    assert stored_brackets(claims, tmp_path, search=False)[0].holds_at is None
    assert stored_brackets(claims, tmp_path) == [found]


@pytest.mark.parametrize(
    ("label", "best"), [("k with clutter", 144), ("The unit ball's volume is below 1", 13)]
)
def test_the_studys_constants_are_recovered(label, best):
    entries = read_file(Path(__file__).parents[2] / "bounds" / "sharp_constants.claims").entries
    bracket = sharpen(next(entry for entry in entries if entry.label == label), seconds=60)
    assert (Fraction(bracket.holds_at), bracket.sharp) == (best, True)


@pytest.mark.parametrize(
    "claim", ["x^2 <= x for x >= 0", "x/x = 1 for x real", "t/(t - 2*r) <= 1 + 4*r/t for t > 0, 0 <= r < t/2"]
)
def test_a_suggested_condition_makes_the_claim_provable(claim):
    assert not check(claim)
    assert check(f"{claim}, {suggest(claim, seconds=30)}", seconds=30)


@pytest.mark.parametrize("claim", ["x > x + 1 for x real", "x^2 <= 0 for x real", "x^2 >= 0 for x real"])
def test_nothing_is_suggested_where_no_condition_keeps_a_range(claim):
    assert suggest(claim) is None
