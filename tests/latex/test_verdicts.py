import json
import subprocess
import sys
from pathlib import Path

import pytest

from lemmacheck.checking import check_all, exit_status
from lemmacheck.latex import read_paper

ROOT = Path(__file__).parents[2]
# Each display, with its comment, and the verdict that it must get.
DISPLAYS = {
    "real": ("", r"2ab \le a^2 + b^2", "proved"),
    "positive": ("", r"2\sqrt{ab} \le a + b", "proved"),
    "slip": ("", r"(a + b)^2 = a^2 + ab + b^2", "skipped"),
    "definition": ("", r"y = 2x + 1", "skipped"),
    "constraint": ("", r"x^2 + y^2 = 1", "skipped"),
    "arithmetic": ("", r"2 + 2 = 5", "skipped"),
    "stated": ("for a, b > 0", r"(a + b)^2 = a^2 + ab + b^2", "refuted"),
    "half stated": ("for a > 0", r"ab \le a", "skipped"),
    "evident": ("check", r"\Pr(A)^2 \le \Pr(A) + \|w\|", "proved"),
    "fact": (r"for \|w\| \le 1", r"\|w\|^2 \le \|w\|", "proved"),
    "no fact": (r"for \|w\| \le 2", r"\|w\|^2 \le \|w\|", "gap"),
    "through a fact": (r"for x \le f(y)", r"x \le 1", "gap"),
    "beside a fact": (r"for x > 0, \|w\| \le 1", r"x\|w\| \le x \le x^2", "refuted"),
    "call or product": ("for b > 0", r"a(b + 1) \ge 0", "skipped"),
    "circular": ("for x > 0", r"y \ge 0", "skipped"),
    "aside": ("for x > 0", r"x^2 \ge x, \quad x \ge 1", "skipped"),
    "cube root": ("for x < 0", r"\sqrt[3]{x} < 0", "skipped"),
    "part": ("for x > 0", r"\sum_i a_i \le x \le 2x", "skipped"),
    "false part": ("for x > 0", r"\sum_i a_i \le 2x \le x", "refuted"),
    "same term": ("for n = 1, x_n, x_1 real", r"2x_n \ge 2x_1", "skipped"),
    "other term": ("for n = 2, x_n, x_1 real", r"2x_n \ge 2x_1", "refuted"),
    "one side": ("check", r"\lim_{x \downarrow 0} \frac{|x|}{x} = 1", "skipped"),
    "prime counting": ("for n > 1", r"2\pi(2n) \le 4n", "skipped"),
    "from zero": (r"for n \in \mathbb{N}, a_t > 0", r"\sum_{t=0}^n a_t \ge a_0", "proved"),
    "false from zero": (r"for n \in \mathbb{N}, a_t > 0", r"\sum_{t=0}^n a_t \le a_0", "refuted"),
    "before the first term": (r"for n \in \mathbb{N}, a_t > 0", r"\sum_{t=1}^n a_{n-t} > 0", "skipped"),
    "own range for pi": ("for x > 0", r"x\pi \le x \quad \text{for } \pi \in (0, 1)", "skipped"),
    "false premise": ("", r"x < 0 \implies x^2 < 0", "skipped"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "paper.tex"
    lines = (
        f"{comment and '% lemmacheck: '}{comment}\n\\[ {latex} \\]\n"
        for comment, latex, _ in DISPLAYS.values()
    )
    path.write_text("".join(lines))
    return dict(zip(DISPLAYS, check_all(read_paper(path).entries, seconds=60, jobs=1), strict=True))


@pytest.mark.parametrize("name", DISPLAYS)
def test_each_display_gets_its_verdict(results, name):
    assert results[name].verdict == DISPLAYS[name][2]


def test_a_proof_says_which_range_was_assumed(results):
    assert (results["real"].assumed, results["positive"].assumed) == ("a, b real", "a, b positive")
    assert results["positive"].claim.reading.endswith("for a > 0, b > 0")
    assert results["fact"].assumed is None


def test_only_failing_steps_are_worth_a_look(results):
    flagged = [name for name, result in results.items() if result.suspect]
    assert flagged == ["slip", "arithmetic", "half stated"]
    assert set(results["slip"].witness) == {"a", "b"}
    assert results["slip"].comment == "% lemmacheck: for a > 0, b > 0"
    assert "refuted" not in json.dumps(results["slip"].to_json())


def test_a_gap_gives_values_in_the_authors_terms(results):
    assert r"{\|w\|} = " in results["no fact"].findings[0]


@pytest.mark.parametrize(
    ("names", "status"), [(["real", "slip"], 0), (["slip"], 2), (["real", "no fact"], 1)]
)
def test_skipped_displays_neither_pass_nor_fail(results, names, status):
    assert exit_status(results[name] for name in names) == status


def test_the_example_papers_planted_error_is_found_as_the_manual_shows():
    command = [
        sys.executable,
        "-m",
        "lemmacheck",
        "check",
        "docs/example/paper.tex",
        "--no-cache",
        "--seconds",
        "60",
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    headings = [line for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in headings[:-1]] == ["skipped", "proved", "proved", "refuted"]
    assert "link 2 of 2 is refuted" in done.stdout
    assert all(line in (ROOT / "docs" / "latex.md").read_text() for line in headings)
