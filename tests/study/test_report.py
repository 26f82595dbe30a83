import shutil

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from lemmacheck.cli.commands import app
from lemmacheck.errors import LemmacheckError
from lemmacheck.report.markdown import text

CLAIMS = """
    section Squares

    Square: x^2 >= 0  for x real
        @cites A textbook

    Misprint: x^2 >= x  for x >= 0
        @expect refuted
        @survives Only large x is used.

    Mended: x^2 >= x  for x >= 1
        @corrects Misprint

    Near miss: x^2 >= 2*x  for x >= 1
        @kind probe
        @expect refuted

    Our constant: x^2 <= 3*x  for x >= 1
        @kind instance
        @expect refuted
"""


@pytest.fixture(autouse=True)
def claims(write):
    write("bounds/squares.claims", CLAIMS)


def report(*options):
    return CliRunner().invoke(app, ["report", "--jobs", "1", *options], catch_exceptions=False)


def page(root):
    return (root / "paper_checks.md").read_text("utf-8")


def between(whole, start, end):
    return whole[whole.index(start) : whole.index(end)]


def test_findings_come_first_and_blame_the_source_for_its_own_steps_only(root):
    assert report().exit_code == 0
    findings = between(page(root), "## Findings", "#### Concrete readings")
    assert "**1. [Misprint](bounds/squares.claims)**" in findings
    assert "Refuted: false at x = " in findings
    assert "Correction, proved: `x^2 >= x for x >= 1`" in findings
    assert "Only large x is used." in findings
    assert "Our constant" not in findings
    assert "Near miss" not in between(page(root), "## Findings", "## Every step")
    assert "| All | 1 | 1 | 0 | 1 | 2 | 0 |" in page(root)
    assert "A textbook" in page(root).partition("## Assumed")[2]


def test_the_same_inputs_give_the_same_file(root, manual_example):
    assert report().exit_code == 0
    first = page(root)
    assert "![hoeffding](figures/hoeffding.png)" in first
    assert "| Control: Exponent times 20 | rejected |" in first
    shutil.rmtree(root / ".lemmacheck")
    # No search could finish in this time, so the verdicts must come from the stored certificates.
    assert report("--seconds", "0.000001").exit_code == 0
    assert page(root) == first


def test_check_notices_stale_verdicts_and_runs_nothing(root, write):
    assert report("--check").exit_code == 1
    assert not (root / "bounds" / "certificates").exists()
    report()
    write("simulations/slow.py", "def simulate(run):\n    raise SystemExit('ran')")
    assert report("--check").exit_code == 0

    written = page(root)
    write("paper_checks.md", written.replace("**refuted**", "proved", 1))
    assert report("--check").exit_code == 1

    write("paper_checks.md", written)
    write("bounds/squares.claims", CLAIMS.replace("x^2 >= 0", "x^2 >= 1"))
    result = report("--check")
    assert result.exit_code == 1
    assert "x^2 >= 1" in result.stderr
    assert page(root) == written


def test_a_damaged_certificate_is_stale_until_it_is_searched_again(root):
    report()
    written = page(root)
    for path in (root / "bounds" / "certificates").iterdir():
        path.write_text(path.read_text().replace('"certificate":{', '"certificate":{},"was":{'))
    assert report("--check").exit_code == 1
    assert report().exit_code == 0
    assert page(root) == written


def test_an_undecided_claim_stays_so_until_it_is_retried(root, write):
    write("bounds/squares.claims", "Tangent: (1 + x)^2 >= 1 + 2*x  for x real")
    assert report("--seconds", "0.000001").exit_code == 0
    undecided = page(root)
    assert "### Undecided" in undecided
    report()
    assert page(root) == undecided
    report("--retry")
    assert "| proved |" in page(root)


def test_a_sharp_constant_is_tabulated_and_is_no_finding(root, write):
    write("bounds/squares.claims", "Slope: x^2 <= K*x  for 0 <= x <= 3, 0 <= K <= 10\n    @sharpen K")
    assert report().exit_code == 0
    assert "No step was found to be false." in page(root)
    assert "| K = 3 | 2.99999" in page(root).partition("## Sharp constants")[2]
    assert report("--check").exit_code == 0


def test_records_of_deleted_claims_are_removed(root, write):
    report()
    write("bounds/certificates/notes.json", "{}")
    write("bounds/squares.claims", "Square: x^2 >= 0  for x real")
    report()
    assert len(list((root / "bounds" / "certificates").iterdir())) == 2


def test_an_unexpected_failure_is_reported_and_exits_1(root, write):
    write("bounds/squares.claims", "Wrong: x >= 1  for x >= 0")
    write("simulations/one.py", "def simulate(run):\n    run.compare('Too tight', 2, at_most=1)")
    assert report().exit_code == 1
    findings = between(page(root), "## Findings", "## Every step")
    assert "**1. [Wrong]" in findings
    assert "**Too tight** is rejected by sampling, unexpectedly" in findings
    assert "This experiment has no control." in page(root)


def test_the_outline_orders_the_sources_and_drops_no_file(root, write):
    write("bounds/z.claims", "Last by name: 1 < 2")
    write("bounds/sources.toml", '[[sources]]\ntitle = "The note"\nclaims = ["z*"]')
    report()
    steps = page(root).partition("## Every step")[2]
    assert steps.index("### The note") < steps.index("Last by name") < steps.index("### Other")
    assert steps.index("### Other") < steps.index("Misprint")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("sources.toml", "title = ", "sources.toml"),
        ("sources.toml", "[[sources]]\nclaim = []", "`claim` is not a key"),
        ("sources.toml", '[[sources]]\nclaims = "squares"', "must be a list"),
        ("squares.claims", "A: 1 < 2\n    @corrects B", "labels no claim"),
    ],
)
def test_bad_input_writes_no_report(root, write, name, content, message):
    write(f"bounds/{name}", content)
    with pytest.raises(LemmacheckError, match=message):
        report()
    assert not (root / "paper_checks.md").exists()


@pytest.mark.parametrize(
    "label",
    [
        "<script>alert(1)</script>",
        "a | b",
        "2*x*y and _z_ and x_1_2",
        "[click](http://example.org) ![x](y)",
        "&lt; \\* ``` ~~no~~ `a|b`",
        "# heading",
        "- item",
        "1. item",
        "<!-- /verdicts -->",
    ],
)
@pytest.mark.parametrize("context", ["{}", "| h |\n|---|\n| {} |"])
def test_text_stays_text(label, context):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(context.format(text(label)))
    children = [token for token in tokens if token.type == "inline"][-1].children
    assert {child.type for child in children} == {"text"}
    assert "".join(child.content for child in children) == label
