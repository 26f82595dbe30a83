import json
import pickle
from fractions import Fraction

import mpmath
import pytest

import lemmacheck
from lemmacheck import LemmacheckError, check, check_all
from lemmacheck.checking import settling
from lemmacheck.checking.cache import Cache
from lemmacheck.checking.records import Record, read_record
from lemmacheck.checking.results import Link
from lemmacheck.checking.tasks import Progress
from lemmacheck.language import parse_claim

TRUE, FALSE = "exp(x) >= 1 + x for x real", "exp(x) >= 1 + 2*x for x real"


def test_the_public_names_load_on_use():
    assert {"check", "load", "neighbors"} <= set(dir(lemmacheck))
    assert lemmacheck.language.parse_claim is parse_claim
    assert not hasattr(lemmacheck, "no_such_name")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (TRUE, "proved"),
        (FALSE, "refuted"),
        ("x/x = 1 for x real", "undefined"),
        ("x > 2 for 1 < x < 0", "vacuous"),
    ],
)
def test_only_a_proved_result_is_true(claim, verdict):
    result = pickle.loads(pickle.dumps(check(claim, seconds=30)))
    assert result.verdict == verdict
    assert bool(result) == result.as_expected == (verdict == "proved")
    assert repr(result).startswith(f"{verdict}: {claim}")


def test_the_failing_link_is_named_with_both_sides_at_its_witness():
    result = check("0 <= exp(x) <= 1 + x + x^2 for 0 <= x <= 5", seconds=30)
    assert [link.verdict for link in result.links] == ["proved", "refuted"]
    link, x = result.links[1], Fraction(result.witness["x"])
    assert link.statement == "exp(x) <= 1 + x + x^2"
    assert float(link.left) == pytest.approx(float(mpmath.exp(float(x))), rel=1e-5)
    assert Fraction(link.right) == 1 + x + x**2
    assert "link 2 of 2" in repr(result)


@pytest.mark.parametrize("claim", ["pi <= 3.14159265358979", "exp(10^(-100)) <= 1", "1 >= exp(10^(-100))"])
def test_close_sides_are_told_apart(claim):
    (link,) = check(claim, seconds=30).links
    assert link.verdict == "refuted"
    assert link.left != link.right


def test_results_come_in_order_and_unreadable_text_stops_nothing():
    results = list(check_all([TRUE, "x >", FALSE] * 2, jobs=2, seconds=30))
    assert [result.verdict for result in results] == ["proved", "error", "refuted"] * 2


@pytest.mark.parametrize(
    "options", [{"seconds": 0}, {"seconds": float("nan")}, {"seconds": "5"}, {"jobs": 0}, {"megabytes": 1}]
)
def test_bad_options_are_refused_at_the_call(options):
    with pytest.raises(LemmacheckError):
        check_all([TRUE], **options)


@pytest.mark.parametrize("claim", ["nx >= 0 for n > 0, x > 0", 3, None])
def test_check_raises_on_what_is_no_claim(claim):
    with pytest.raises(LemmacheckError):
        check(claim)


def test_a_second_check_replays_the_first_ones_certificate(tmp_path):
    first, second = (check(FALSE, cache=tmp_path, seconds=30) for _ in range(2))
    assert (first.cached, second.cached) == (False, True)
    assert first.links == second.links


@pytest.mark.parametrize("damage", ["empty", "binary", "list", "truncated", "swapped", "forged", "gutted"])
def test_a_damaged_entry_changes_no_verdict(tmp_path, damage):
    check(TRUE, cache=tmp_path, seconds=30)
    check(FALSE, cache=tmp_path, seconds=30)
    true_path, path = (Cache(tmp_path).path(parse_claim(claim).statement) for claim in (TRUE, FALSE))
    entry, proof = json.loads(path.read_text()), json.loads(true_path.read_text())["links"][0]["certificate"]
    forged = proof | {"claim": entry["links"][0]["certificate"]["claim"]}
    path.write_bytes(
        {
            "empty": b"",
            "binary": b"\xff\xfe\x00",
            "list": b"[1]",
            "truncated": path.read_bytes()[:-20],
            "swapped": true_path.read_bytes(),
            "forged": json.dumps(entry | {"links": [{"certificate": forged}]}).encode(),
            "gutted": json.dumps(entry | {"links": [{"certificate": forged | {"proofs": []}}]}).encode(),
        }[damage]
    )
    result = check(FALSE, cache=tmp_path, seconds=30)
    assert (result.verdict, result.cached) == ("refuted", False)
    assert check(FALSE, cache=tmp_path).cached


def test_an_unwritable_cache_fails_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert check(TRUE, cache=tmp_path / "file" / "cache", seconds=30).verdict == "proved"


def test_a_failed_search_is_remembered_only_for_its_budget_and_version(tmp_path):
    cache, statement = Cache(tmp_path), parse_claim(TRUE).statement

    def verdict(searched, seconds):
        cache.store(Record(statement, (Progress(0, Link("", tried=("much",))),), searched=searched))
        return check(TRUE, cache=tmp_path, seconds=seconds).verdict

    assert verdict((20, settling.search_version()), 20) == "undecided"
    assert verdict((20, settling.search_version()), 21) == "proved"
    assert verdict((20, "older"), 20) == "proved"


def test_a_record_reads_back_as_it_was_written():
    statement = parse_claim("n > 1 implies (x < n or x != 2) for n integer, x^2 <= 1/3").statement
    record = Record(
        statement, (Progress(0, Link("", tried=("a",), tightest={"x": "0"})),), "Ω", "refuted", (5, "v")
    )
    assert read_record(record.to_text()) == record


@pytest.mark.parametrize(("bounds", "warned"), [("1 <= k <= n", True), ("k >= 1, n >= 1", False)])
def test_a_variable_that_only_seems_to_grow_with_the_limit_is_named(bounds, warned):
    result = check(f"k/n = o(1) for n -> oo, {bounds}", seconds=30)
    assert result.verdict == "proved"
    assert ("for each fixed k" in repr(result)) == warned
