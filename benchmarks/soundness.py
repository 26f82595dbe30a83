"""Decide random claims, and compare every verdict with an independent evaluation in mpmath.

    python -m benchmarks.soundness --count 20000

Each claim that is proved also gets slightly false neighbours. One is decided as usual. Those that the oracle
finds false are offered to the kernel with the true claim's proof, and one goes to a search that has been
blinded to counterexamples. The exit status is 1 if any verdict is contradicted.
"""

import argparse
import sys
from collections import Counter

from benchmarks.fuzzing import analysis, audit, discrete
from benchmarks.fuzzing.audit import Outcome
from lemmacheck.checking.workers import Overdue, Stopped, Workers, default_jobs

# These count towards --count. The other kinds are further attacks on the same claims.
CLAIM_KINDS = ("random", "neighbour", "overdue", "crashed")
GENERATORS = {"scalar": audit.trial, "discrete": discrete.trial, "analysis": analysis.trial}


def run(*, count, seed, seconds, jobs, first=0, claims="scalar"):
    """Yield (trial's number, Outcome) until `count` claims have been decided or given up."""

    def follow(index):
        outcomes, claim = [], "(while making the claim)"
        try:
            for message in workers.run(GENERATORS[claims], seed, index, seconds):
                if isinstance(message, Outcome):
                    outcomes.append(message)
                else:
                    claim = message
        except Stopped as error:
            outcomes.append(
                Outcome("overdue" if isinstance(error, Overdue) else "crashed", f"{claim}: {error}")
            )
        return [(index, outcome) for outcome in outcomes]

    with Workers() as workers:
        for outcomes in workers.map(follow, range(first, first + count), jobs):
            count -= sum(outcome.kind in CLAIM_KINDS for _, outcome in outcomes)
            yield from outcomes
            if count <= 0:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1000, help="claims to decide")
    parser.add_argument("--claims", choices=GENERATORS, default="scalar")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the first trial's number, to repeat one")
    parser.add_argument("--seconds", type=float, default=0.25, help="the budget for one claim")
    parser.add_argument("--jobs", type=int, default=default_jobs())
    parser.add_argument("--list", action="store_true", help="print every claim with its verdict")
    options = vars(parser.parse_args())
    listing = options.pop("list")
    tally, confirmed, rules, claims, contradictions = Counter(), Counter(), Counter(), 0, 0
    for index, outcome in run(**options):
        key = outcome.kind, outcome.verdict
        tally[key] += 1
        confirmed[key] += outcome.confirmed
        rules.update(outcome.rules if outcome.verdict == "proved" else ())
        contradictions += outcome.contradiction is not None
        refused = outcome.verdict == "rejected" and outcome.kind in CLAIM_KINDS
        if listing or refused or outcome.contradiction or outcome.kind in ("crashed", "overdue"):
            alarm = f"  CONTRADICTED: {outcome.contradiction}" if outcome.contradiction else ""
            print(f"trial {index}, {outcome.kind}, {outcome.verdict}: {outcome.claim}{alarm}", flush=True)
        if outcome.kind in CLAIM_KINDS and (claims := claims + 1) % 1000 == 0:
            print(f"{claims} claims, {contradictions} contradictions", file=sys.stderr)
    print("\n| Claim | Verdict | Count | Oracle clearly agrees |\n|---|---|--:|--:|")
    for key, number in sorted(tally.items()):
        print(f"| {' | '.join(key)} | {number} | {confirmed[key] or ''} |")
    print(f"\nProofs that use each rule: {', '.join(f'{rule} {n}' for rule, n in rules.most_common())}")
    print(f"{claims} claims, {contradictions} contradictions")
    sys.exit(contradictions > 0)


if __name__ == "__main__":
    main()
