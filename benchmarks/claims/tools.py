"""Running each tool on one claim. All get the same parsed claim, wall-clock budget and memory cap.

A peer is a few attempts, with different settings, that share the budget. Imports are charged to no tool.
"""

import importlib
import time

import lemmacheck
from lemmacheck.checking.child import Allow
from lemmacheck.checking.workers import Overdue, Stopped
from lemmacheck.kernel.forms import is_scalar

# For each peer: what to import first, the module of its attempts, and each attempt's function and settings.
PEERS = {
    "Z3": (
        ["z3"],
        "smt",
        [("by_z3", True, False), ("by_z3", True, True, "QF_NTA"), ("by_z3", False, True)],
    ),
    "cvc5": (
        ["cvc5"],
        "smt",
        [("by_cvc5", ["nl-ext-tplanes"], False), ("by_cvc5", ["nl-cov", "nl-cov-force"], True)],
    ),
    "SymPy": (
        ["sympy.assumptions.satask", "sympy.physics.units"],
        "algebra",
        [("by_assumptions",), ("by_sets", False), ("by_sets", True)],
    ),
    "Hypothesis": ([], "sampling", [("by_hypothesis",)]),
}
# The other peers have no sums, integrals or probabilities.
BEYOND_SCALARS = {"SymPy": (["sympy.stats"], "closed_forms", [("by_evaluation",), ("by_instances",)])}
TOOLS = ("lemmacheck", *PEERS)


def _peers(statement):
    return PEERS if is_scalar(statement) else BEYOND_SCALARS


def attempt(tool, number, statement, seconds):
    """A worker's task. It yields None as the clock starts, and then the verdict."""
    imports, module, attempts = _peers(statement)[tool]
    *_, module = map(importlib.import_module, [*imports, f"{__package__}.{module}"])
    function, *settings = attempts[number]
    yield Allow(seconds)
    yield None
    yield getattr(module, function)(statement, *settings)


def decide(tool, claim, seconds, workers):
    """Return the verdict, the seconds that it took, and why any attempt broke off."""
    if tool == "lemmacheck":
        result = lemmacheck.check(claim, seconds=seconds)
        # The grace that it gives to replaying is not available to the peers, so it does not count here.
        return result.verdict if result.seconds <= seconds else "undecided", result.seconds, []
    peers = _peers(claim.statement)
    spent, notes, count = 0.0, [], len(peers[tool][2]) if tool in peers else 0
    for number in range(count):
        verdict, start = "undecided", None
        try:
            share = max(seconds - spent, 0) / (count - number)
            for message in workers.run(attempt, tool, number, claim.statement, share):
                verdict, start = message or verdict, start or time.monotonic()
        except Stopped as error:
            if start is None and not isinstance(error, Overdue):
                raise SystemExit(f"{tool} cannot start: {error}. Install lemmacheck[benchmarks].") from None
            notes += [] if isinstance(error, Overdue) else [str(error)]
        spent += time.monotonic() - start if start else 0
        if verdict != "undecided":
            return verdict, spent, notes
    return "undecided", spent, notes
