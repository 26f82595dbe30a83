import pickle

import pytest

from lemmacheck.errors import LemmacheckError
from lemmacheck.language import Claim, Unreadable, parse_expression, read_file, read_text, show

SAMPLE = """\
# Small balls
v(d) := pi^(d/2) / gamma(d/2 + 1)
alpha := tau - tau*sqrt(1 - 2*r/tau)

assume tau > 0

Lemma 15 (ii): (1 + x)^n <= 1 + 2*n*x  for n integer, n >= 1, 0 <= x <= 1/(2*n)
Bound on alpha: alpha <= r*(1 + 4*r/tau)  # see: the appendix
    for 0 <= r <= tau/4
    @expect refuted
    @note Two lines: the first,
        and the second.
"""


def messages(text):
    return [entry.error.message for entry in read_text(text).entries if isinstance(entry, Unreadable)]


def test_a_claim_keeps_its_place_reading_and_tags():
    claim = read_text(SAMPLE, "balls.claims").entries[1]
    assert (claim.label, str(claim.location)) == ("Bound on alpha", "balls.claims:8")
    assert claim.reading == "alpha <= r*(1 + 4*r/tau) for tau > 0, 0 <= r <= tau/4"
    assert claim.statement.conclusion.left == parse_expression("tau - tau*sqrt(1 - 2*r/tau)", ["tau", "r"])
    assert (claim.expected, claim.tags["note"]) == ("refuted", "Two lines: the first, and the second.")
    assert pickle.loads(pickle.dumps(claim)) == claim


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("    ", "\t"),
        SAMPLE.replace(" ", "\u00a0"),
        SAMPLE.replace("\n", "  \n"),
        SAMPLE.replace("<=", "≤").replace("tau", "τ").replace("-", "−").replace("*", "·"),
    ],
    ids=["mark", "crlf", "cr", "tabs", "no-break", "trailing", "unicode"],
)
def test_files_as_editors_save_them_give_the_clean_result(tmp_path, saved):
    path = tmp_path / "my paper.claims"
    path.write_bytes(saved.encode())
    assert read_file(path) == read_text(SAMPLE, str(path))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_that_is_not_utf8_is_refused_with_that_cause(tmp_path, encoding):
    path = tmp_path / "old.claims"
    path.write_bytes("Café: 1 < 2".encode(encoding))
    with pytest.raises(LemmacheckError, match="not UTF-8"):
        read_file(path)


@pytest.mark.parametrize(
    "label", ["eq:square", "Step #3", "A.1, (ii) [x <= 1]", "Section 2", "section 2", "Hölder's"]
)
def test_labels_may_contain_punctuation(label):
    assert [claim.label for claim in read_text(f"{label}: 1 < 2 # why: so").entries] == [label]


def test_sections_scope_assumptions_and_definitions():
    document = read_text(
        "assume x > 0\nc := 1\n"
        "section A.1: Caps\nassume y > 0\nc := 2\n"
        "subsection Inner\nassume z > 0\nOne: c > 0\n"
        "subsection Next\nTwo: c > 0\n"
        "section B\nThree: c > 0\n"
    )
    assert [(claim.sections, show(claim.statement)) for claim in document.entries] == [
        (("A.1: Caps", "Inner"), "2 > 0 for x > 0, y > 0, z > 0"),
        (("A.1: Caps", "Next"), "2 > 0 for x > 0, y > 0"),
        (("B",), "1 > 0 for x > 0"),
    ]
    assert {name: show(found.body) for name, found in document.definitions.items()} == {
        "c": "1",
        "A.1: Caps/c": "2",
    }


def test_arguments_replace_parameters_all_at_once():
    (claim,) = read_text("f(x, y) := x - y\nSwap: f(y, x) < 0 for y < x").entries
    assert show(claim.statement.conclusion) == "y - x < 0"


def test_a_definition_keeps_the_constant_where_a_claim_declares_pi():
    (claim,) = read_text("turn := 2*pi\nWeight: turn > pi for pi real, pi < 1").entries
    assert show(claim.statement) == "2*acos(-1) > pi for pi real, pi < 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a := r + 1\nf(r) := a*r", "own free `r`"),
        ("a := r + 1\nC: a > 0", "`r`, which `a` uses, has no range"),
        ("a := b\nb := 1\nC: a > 0", "Define `b` first"),
        ("a := a + 1", "through itself"),
        ("a := 1\na := 2", "already defined"),
        ("assume a > 0\na := 2", "assumed variable"),
        ("a := 2\nC: a > 0 for a real", "defined with"),
        ("f(x) := x\nC: f(1, 2) > 0", "takes 1 argument"),
        ("log(x) := x", "built-in"),
        ("C: 1 < 2\n  @expcet refuted", "`@expect`"),
        ("C: 1 < 2\n  @expect refutd", "`refuted`"),
        ("C: 1 < 2\n  @note Fine.\n  for x > 0", "before the tags"),
        ("section A\n  C: 1 < 2", "margin"),
        ("assume x > 0, y > 0\nC: x < 2\n  y < 2", "an operator"),
        ("asume x > 0", "`assume ...`"),
    ],
)
def test_a_faulty_file_says_what_to_change(text, message):
    (found,) = messages(text)
    assert message in found


def test_one_unreadable_claim_does_not_stop_the_others():
    first, second = read_text("Bad: x <= 1\n\n  # aside\n  for x < $\nGood: 1 < 2", "a.claims").entries
    assert (first.label, str(first.error.location)) == ("Bad", "a.claims:4:11")
    assert isinstance(second, Claim)


@pytest.mark.parametrize(
    "lost", ["assume x >> 1", "Assume x > 1", "assume: x > 1", "x := 2 +", 'import "gone"']
)
def test_no_claim_is_read_without_a_line_that_it_depends_on(lost):
    entries = read_text(f"section A\n{lost}\nC: x > 1 for x > 0\nsection B\nD: 1 < 2").entries
    assert [type(entry) for entry in entries] == [Unreadable, Unreadable, Claim]


def test_definitions_that_double_are_stopped():
    lines = ["f0(x) := x*x", *(f"f{level + 1}(x) := f{level}(f{level}(x))" for level in range(40))]
    assert "50,000 terms" in messages("\n".join(lines))[0]


def test_import_brings_top_level_definitions_only(tmp_path):
    (tmp_path / "base.claims").write_text("one := 1")
    (tmp_path / "the lib.claims").write_text(
        'import "base.claims"\nassume y > 0\ntwo := one + one\nC: 1 < 2\nsection S\nhidden := 3'
    )
    (tmp_path / "main.claims").write_text('import "base.claims"\nimport "the lib.claims"\nD: two > one')
    document = read_file(tmp_path / "main.claims")
    assert [show(claim.statement) for claim in document.entries] == ["1 + 1 > 1"]
    assert list(document.definitions) == ["one", "two"]


def test_an_import_loop_is_named(tmp_path):
    (tmp_path / "a.claims").write_text('import "b.claims"')
    (tmp_path / "b.claims").write_text('import "a.claims"')
    (entry,) = read_file(tmp_path / "a.claims").entries
    assert "b.claims:1:8" in entry.error.message
    assert "in turn" in entry.error.message


def test_a_file_that_is_indented_throughout_reads_the_same():
    indented = "".join(f"    {line}\n" for line in (SAMPLE + "Step #3: 1 < 2").splitlines())
    *claims, last = read_text(indented).entries
    assert [claim.reading for claim in claims] == [claim.reading for claim in read_text(SAMPLE).entries]
    assert last.label == "Step #3"


@pytest.mark.parametrize("rest", ["for x < 1", "or x > 1", "+ 1", "+ 1 for x < 2", "<= 1", "* 2"])
def test_a_claim_is_not_checked_without_a_continuation_that_lacks_its_indent(rest):
    first, *_, last = read_text(f"assume x > 0\nA: x^2 <= x\n{rest}\nfor short: -x < 0").entries
    assert first.error.message == "Line 3 seems to continue this one. Indent it."
    assert isinstance(last, Claim)


@pytest.mark.parametrize("number", ["1,000", "0,05"])
def test_a_comma_in_a_number_is_not_taken_to_part_arguments(number):
    assert "no comma" in messages(f"x <= max(x, {number}) for x real")[0]
