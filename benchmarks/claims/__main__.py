"""Run lemmacheck and its peers on the same claims, and draw the claims decided against time.

    python -m benchmarks.claims benchmarks/cases/inequalities.jsonl --output build/inequalities

A case is a line of JSON with `id`, `statement`, `conditions`, and a `truth` or the verdicts that it will
`accept`. The cases in benchmarks/cases are model-labelled. Run this on an idle machine.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

from benchmarks.claims.tools import TOOLS, decide
from lemmacheck import plotting
from lemmacheck.checking.workers import Workers
from lemmacheck.errors import LemmacheckError
from lemmacheck.files import read_text
from lemmacheck.language import parse_claim
from lemmacheck.montecarlo.table import Table

EARLIEST = 1e-3


def read_cases(path):
    """Return (id, claim, accepted verdicts) triples. A case that does not parse is left out."""
    cases = []
    for case in map(json.loads, filter(str.strip, read_text(path).splitlines())):
        text = " for ".join(filter(None, [case["statement"], case["conditions"]]))
        try:
            cases.append(
                (
                    case["id"],
                    parse_claim(text),
                    case.get("accept") or ["proved" if case["truth"] else "refuted"],
                )
            )
        except LemmacheckError as error:
            print(f"Left out {case['id']}: {error.message}")
    return cases


def measure(case, tools, seconds, workers):
    name, claim, accepted = case
    rows = []
    for tool in tools:
        verdict, spent, notes = decide(tool, claim, seconds, workers)
        grade = "open" if verdict == "undecided" else "right" if verdict in accepted else "wrong"
        row = {"id": name, "tool": tool, "verdict": verdict, "grade": grade, "seconds": round(spent, 4)}
        rows.append(row | {"notes": "; ".join(notes)})
    print(f"{name}: {', '.join(row['tool'] + ' ' + row['grade'] for row in rows)}", file=sys.stderr)
    return rows


def summary(rows, tools, total):
    lines = [
        f"| Tool | Right, of {total} | Proved | Refuted | Wrong | Median seconds when right |",
        "|---" + "|--:" * 5 + "|",
    ]
    for tool in tools:
        own = [row for row in rows if row["tool"] == tool]
        right = [row for row in own if row["grade"] == "right"]
        counts = [sum(row["verdict"] == verdict for row in right) for verdict in ("proved", "refuted")]
        median = f"{statistics.median(row['seconds'] for row in right):.3f}" if right else ""
        cells = [tool, len(right), *counts, sum(row["grade"] == "wrong" for row in own), median]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    together = {row["id"] for row in rows if row["tool"] != "lemmacheck" and row["grade"] == "right"}
    return "\n".join([*lines, f"| The peers together | {len(together)} | | | | |"])


def draw(rows, tools, total, seconds):
    figure, (axes,) = plotting.panels(width=5, height=3.2)
    for tool in tools:
        times = sorted(
            max(row["seconds"], EARLIEST) for row in rows if row["tool"] == tool and row["grade"] == "right"
        )
        counts, number = [0, *range(1, len(times) + 1), len(times)], TOOLS.index(tool)
        look = {"color": plotting.COLORS[number], "marker": plotting.MARKERS[number], "markevery": [-1]}
        axes.step([EARLIEST, *times, seconds], counts, where="post", label=f"{tool} ({len(times)})", **look)
    axes.axhline(total, color=plotting.GREY, linewidth=0.6, linestyle=":")
    axes.set(xscale="log", xlabel="Seconds for one claim", ylabel=f"Claims decided right, of {total}")
    axes.yaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside right upper")
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path, nargs="+", help="JSONL files of cases")
    parser.add_argument("--seconds", type=float, default=5, help="each tool's budget for one claim")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case only")
    parser.add_argument("--jobs", type=int, default=1, help="claims to work on at once")
    parser.add_argument("--output", type=Path, metavar="STEM", help="write STEM.pdf, STEM.png and STEM.csv")
    options = parser.parse_args()
    cases = [case for path in options.cases for case in read_cases(path)][:: options.every]
    tools, seconds = options.tools, options.seconds
    with Workers() as workers:
        measured = workers.map(lambda case: measure(case, tools, seconds, workers), cases, options.jobs)
        rows = [row for case_rows in measured for row in case_rows]
    print(summary(rows, tools, len(cases)))
    if options.output:
        with plotting.style():
            plotting.save(draw(rows, tools, len(cases), seconds), Table(rows), options.output)


if __name__ == "__main__":
    main()
