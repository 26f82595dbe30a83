"""How well and how fast LaTeX is read:  python benchmarks/latex.py [--pages 300 3000]

Each case gives a display and its reading in the plain notation. Both are model-labelled.
`opaque` lists the names that stand, in that reading, for the display's opaque quantities.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from fractions import Fraction
from itertools import permutations
from pathlib import Path

from lemmacheck.kernel.points import value
from lemmacheck.kernel.terms import Undefined
from lemmacheck.kernel.tree import Connective, Number
from lemmacheck.language import Display, parse_claim
from lemmacheck.language.tokens import KEYWORDS
from lemmacheck.latex import read_paper

CASES = Path(__file__).parent / "cases"
DISPLAYS_A_PAGE = 20 / 3
PROSE = "We bound the next term, where $n \\ge 1$ and $\\delta \\in (0, 1)$, as in Lemma~\\ref{main}. " * 5


def document(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def commented(case):
    return f"% lemmacheck: for {case['conditions']}\n{case['latex']}"


def agree(read, meant, point):
    """Whether two formulas have the same shape, and their sides the same values at a point."""
    if isinstance(read, Connective) or isinstance(meant, Connective):
        shapes = [(getattr(part, "kind", None), len(getattr(part, "parts", ()))) for part in (read, meant)]
        return shapes[0] == shapes[1] and all(
            agree(*pair, point) for pair in zip(read.parts, meant.parts, strict=True)
        )
    sides = (read.left, meant.left), (read.right, meant.right)
    return read.comparison == meant.comparison and all(same_value(*pair, point) for pair in sides)


def same_value(first, second, point):
    """Where the second has no value, the other points decide."""
    try:
        meant = value(second, point)
    except Undefined:
        return True
    try:
        read = value(first, point)
    except Undefined:
        return False
    return read.is_finite() == meant.is_finite() and read.overlaps(meant)


def outcome(case, path):
    path.write_text(document(case["preamble"], commented(case)))
    (entry,) = read_paper(path).entries
    if not isinstance(entry, Display) or entry.unread or entry.doubt:
        return "refused as disputed" if "skipped" in case.get("accept", ()) else "refused"
    read, stand_ins = entry.statement, case.get("opaque", [])
    # The plain notation cannot read conditions in LaTeX, and only the names in them matter here.
    names = {*re.findall(r"\b[A-Za-z]\w*\b(?!\()", case["plain"])} - {*KEYWORDS, "pi", "e"}
    conditions = ", ".join(f"{name} real" for name in names)
    meant = parse_claim(f"{case['plain']} for {conditions}").statement
    choices = permutations(set(read.variables) - set(meant.variables))
    is_right = any(
        len(chosen) == len(stand_ins) and same_links(read, meant, dict(zip(stand_ins, chosen, strict=True)))
        for chosen in choices
    )
    return "right" if is_right else "misread"


def same_links(read, meant, renamed):
    """`renamed` takes each stand-in to the reader's name for the quantity."""
    names = {name: renamed.get(name, name) for name in meant.variables}
    if set(read.variables) != set(names.values()) or len(read.links) != len(meant.links):
        return False
    rng = random.Random(0)
    for scale in 1000, 1000, 100, 100:
        point = {name: Number(Fraction(rng.randrange(101, 999), scale)) for name in meant.variables}
        point |= {other: point[name] for name, other in names.items()}
        if not all(agree(*pair, point) for pair in zip(read.links, meant.links, strict=True)):
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, nargs="*", default=[300, 3000])
    pages = parser.parse_args().pages
    plain_cases = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        for file in sorted(CASES.glob("latex*.jsonl")):
            cases = [json.loads(line) for line in file.read_text().splitlines()]
            plain_cases += (case for case in cases if not case["preamble"])
            outcomes = {case["id"]: outcome(case, path) for case in cases}
            print(f"{file.name}: {dict(Counter(outcomes.values()))}")
            for name, found in outcomes.items():
                if found in ("refused", "misread"):
                    print(f"  {found}: {name}")
        for count in pages:
            chosen = random.Random(0).choices(plain_cases, k=round(count * DISPLAYS_A_PAGE))
            blocks = (commented(case) if index % 2 else case["latex"] for index, case in enumerate(chosen))
            path.write_text(document("", "\n\n".join(f"{PROSE}\n{block}" for block in blocks)))
            start = time.process_time()
            found = len(read_paper(path).entries)
            seconds, megabytes = time.process_time() - start, path.stat().st_size / 1e6
            print(f"{count} pages, {megabytes:.1f} MB, {found} displays: {seconds:.1f} s of processor time")


if __name__ == "__main__":
    main()
