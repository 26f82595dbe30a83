"""Both readers on real files with random damage. A reader may refuse, but only with a message."""

import contextlib
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import settings

from lemmacheck.errors import LemmacheckError
from lemmacheck.language import Claim, read_file
from lemmacheck.latex import read_paper

ROOT = Path(__file__).parents[1]
PIECE = re.compile(r"\\[a-zA-Z]+|\w+|\s+|.", re.DOTALL)
ODD = [
    *"{}()[]|^_&$%#@!'~,:;\\\0\t\r\x1b\u202e\ufeff²½≤∞٣",
    "(" * 300,
    "{" * 300,
    "9" * 5000,
    "1e99999",
    "^2" * 200,
]
FORMS = """a(n) := sum(1/t^2, t, 1, n)
sum(a[i]*b[i], i, 1, n)^2 <= n*maximum(a[i], i, 1, n) for n integer, a[i] <= a[i + 1], b[i] real
integral(exp(-t^2), t, x, oo) <= sup(t*x, t, 0, 1) + limit(1/t, t, oo) + diff(x^2, x) for x in (0, 1]
(1 + x)^d = 1 + d*x + O(x^2) for x -> 0, d > 0
log(1 + d*n) <~[d] log(n) for d, n >= 2
P(X >= t and X < 2) <= E(X^2)/Var(X) for X ~ Normal(0, 1), t > 0
"""


def cases(name):
    return list(
        map(json.loads, (ROOT / "benchmarks" / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines())
    )


def claims_samples():
    lines = [
        line for path in sorted(ROOT.glob("bounds/*.claims")) for line in path.read_text("utf-8").split("\n")
    ]
    blocks = ["\n".join(lines[start : start + 8]) for start in range(0, len(lines), 8)]
    claims = [f"{row['statement']} for {row['conditions']}" for row in cases("inequalities")]
    return blocks + claims + FORMS.splitlines() * 20


def latex_samples():
    rows = cases("latex") + cases("latex_second_batch")
    texts = [f"{row['preamble']}\n% lemmacheck: for {row['conditions']}\n{row['latex']}" for row in rows]
    return texts + [(ROOT / "docs" / "example" / "paper.tex").read_text("utf-8")] * 10


def damaged(samples, rng):
    pieces = PIECE.findall(rng.choice(samples))
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(pieces))
        other = PIECE.findall(rng.choice(samples))
        source = rng.randint(0, len(other))
        new = rng.choice([[], [rng.choice(ODD)], other[source : source + rng.randint(1, 6)]])
        pieces[start : start + rng.randint(0, 3)] = new
    return "".join(pieces)


@pytest.mark.parametrize(
    ("name", "read", "samples"),
    [("a.claims", read_file, claims_samples), ("a.tex", read_paper, latex_samples)],
)
def test_damaged_text_is_read_or_refused(name, read, samples, tmp_path):
    rng, texts, kinds = random.Random(0), samples(), set()
    for _ in range(8 * settings().max_examples):
        (tmp_path / name).write_text(damaged(texts, rng), encoding="utf-8")
        with contextlib.suppress(LemmacheckError):
            for entry in read(tmp_path / name).entries:
                kinds.add(isinstance(entry, Claim) and bool(entry.latex))
    assert kinds == {True, False}


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
@pytest.mark.parametrize(
    ("source", "read"), [("bounds/covering.claims", read_file), ("docs/example/paper.tex", read_paper)]
)
def test_an_editors_encoding_and_line_endings_change_nothing(source, read, encoding, ending, tmp_path):
    def contents(path):
        return [
            (entry.label, entry.location.line, getattr(entry, "reading", "")) for entry in read(path).entries
        ]

    original = ROOT / source
    for path in original.parent.glob("*.*"):
        (tmp_path / path.name).write_text(path.read_text("utf-8"), encoding=encoding, newline=ending)
    assert contents(tmp_path / original.name) == contents(original) != []


def test_a_null_character_only_makes_its_display_skipped(tmp_path):
    (tmp_path / "a.tex").write_text("\\[ 1 \0 < 2 \\] \\[ 1 < 2 \\]")
    assert [isinstance(entry, Claim) for entry in read_paper(tmp_path / "a.tex").entries] == [False, True]
