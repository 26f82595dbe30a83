"""Shares one time budget between the refuter and the prover, and writes their results as certificates."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lemmacheck.kernel import forms, replay
from lemmacheck.kernel.encoding import Rejected, encode, fingerprint
from lemmacheck.kernel.proofs import Proof, Task
from lemmacheck.kernel.replay import Certificate
from lemmacheck.kernel.tree import Expr, Formula, Statement
from lemmacheck.search.parts import narrowings
from lemmacheck.search.prover import OutOfTime, Prover
from lemmacheck.search.refuter import Finding, Refuter

FIRST_SLICE = 0.15
LONGEST_SLICE = 0.6
AFTER_FAILURE = 1.0
REFUTER_SHARE = 0.2
# The end of the budget goes to proving part of the range, for a claim that stays undecided.
PART_SHARE = 0.06
STRATEGIES = {
    "monotone": "derivatives",
    "peak": "derivatives",
    "stationary": "derivatives",
    "logarithms": "logarithms",
    "change": "changes of variable",
    "estimate": "standard bounds",
    "induction": "induction",
    "stepwise": "induction",
    "split": "cases",
}


@dataclass(frozen=True)
class Attempt:
    """A certificate for the kernel to replay or, without one, what was learnt."""

    certificate: Certificate | None = None
    tried: tuple[str, ...] = ()
    tightest: dict[str, Expr] | None = None
    part: tuple[tuple[Formula, ...], Certificate] | None = None
    # For a probability that stays undecided: the outcome of a simulation, and its description.
    experiment: tuple[str, str] | None = None


def _certificate(statement: Statement, verdict: str, **evidence: Any) -> Certificate:
    return {"format": replay.FORMAT, "claim": fingerprint(statement), "verdict": verdict, **evidence}


def _encoded(point: dict[str, Expr]) -> dict[str, Any]:
    return {name: encode(point[name]) for name in sorted(point)}


def _witnessed(statement: Statement, finding: Finding | None) -> Certificate | None:
    return _certificate(statement, finding.verdict, witness=_encoded(finding.point)) if finding else None


class _Link:
    """The search on one link of a chain. Each method returns None when its time is up."""

    def __init__(self, statement: Statement, prover: Prover) -> None:
        self.statement, self.prover = statement, prover
        self.refuter = Refuter(statement)
        self.provable = True

    def _proofs(self, goals: Callable[[Statement], list[Task]], until: float) -> list[Proof] | None:
        with suppress(OutOfTime, Rejected):
            return self.prover.prove(goals(self.statement), until)
        return None

    def prove(self, until: float) -> Certificate | None:
        if (example := self.refuter.example) is None:
            return self._vacuous(until)
        if self.provable and (proofs := self._proofs(replay.whole_claim, until)) is not None:
            return _certificate(self.statement, "proved", example=_encoded(example), proofs=proofs)
        # With time to spare, the prover has run out of moves.
        self.provable &= time.monotonic() > until
        return None

    def _vacuous(self, until: float) -> Certificate | None:
        clashing = list(range(len(self.statement.conditions)))
        if (proofs := self._proofs(partial(replay.no_point, clashing=clashing), until)) is None:
            return None
        for index in reversed(clashing):
            fewer = [other for other in clashing if other != index]
            shorter = self._proofs(partial(replay.no_point, clashing=fewer), time.monotonic() + FIRST_SLICE)
            if shorter is not None:
                clashing, proofs = fewer, shorter
        return _certificate(self.statement, "vacuous", clashing=clashing, proofs=proofs)

    def glance(self, until: float) -> Certificate | None:
        return _witnessed(self.statement, self.refuter.glance(until))

    def refute(self, until: float) -> Certificate | None:
        return _witnessed(self.statement, self.refuter.hunt(until))

    def where_defined(self, certificate: Certificate, until: float) -> Certificate:
        """Add whether an undefined claim holds where it has a value."""
        refuter = Refuter(self.statement, where_defined=True)
        if (finding := refuter.glance(until)) is None:
            if (proofs := self._proofs(replay.where_defined, _share(until, 0.7))) is not None:
                return {**certificate, "proofs": proofs}
            finding = refuter.hunt(until)
        return {**certificate, "counterexample": _encoded(finding.point)} if finding else certificate

    def undecided(self) -> Attempt:
        if self.refuter.example is None:
            return Attempt(tried=("finding a point that meets the conditions", "showing that there is none"))
        used = dict.fromkeys(phrase for rule, phrase in STRATEGIES.items() if rule in self.prover.rules_tried)
        return Attempt(
            tried=("a search for counterexamples", "Z3", "enclosures", *used),
            tightest=self.refuter.tightest(),
        )

    def part(self, until: float) -> tuple[tuple[Formula, ...], Certificate] | None:
        options = list(narrowings(self.statement, self.refuter))
        for index, extra in enumerate(options):
            narrower = replace(self.statement, conditions=(*self.statement.conditions, *extra))
            link, stop = _Link(narrower, self.prover), _share(until, 1 / (len(options) - index))
            if not link.glance(stop) and link.refuter.example is not None and (found := link.prove(stop)):
                return extra, found
        return None


def _share(until: float, share: float) -> float:
    now = time.monotonic()
    return now + share * (until - now)


def decide(statement: Statement, *, seconds: float) -> Iterator[tuple[int, Attempt]]:
    """Yield attempts at the links of a statement. A later one for a link replaces an earlier one."""
    if not forms.is_scalar(statement):
        from lemmacheck.search.beyond.deciding import decide_beyond

        yield from decide_beyond(statement, seconds)
        return
    deadline = time.monotonic() + seconds
    stop, prover = deadline - PART_SHARE * seconds, Prover()
    links = {}
    for index, conclusion in enumerate(statement.links):
        try:
            links[index] = _Link(replace(statement, conclusion=conclusion), prover)
        except Rejected as error:
            yield index, Attempt(tried=(f"nothing, since {error}",))
    undefined = []
    for action, length in _turns():
        for index, link in list(links.items()):
            share = 1 if link.provable or action is not _Link.refute else 1 / REFUTER_SHARE
            if (certificate := action(link, min(stop, time.monotonic() + share * length))) is None:
                continue
            yield index, Attempt(certificate)
            del links[index]
            if certificate["verdict"] != "proved":
                # The chain has failed, so the other links are a detail.
                stop = deadline = min(stop, time.monotonic() + AFTER_FAILURE)
            if certificate["verdict"] == "undefined":
                undefined.append((index, link, certificate))
        if time.monotonic() >= stop or not any(
            link.provable or link.statement.variables for link in links.values()
        ):
            break
    for index, link, certificate in undefined:
        yield index, Attempt(link.where_defined(certificate, deadline))
    attempts = {index: link.undecided() for index, link in links.items()}
    yield from attempts.items()
    for index, link in links.items():
        if link.refuter.example is not None and (part := link.part(_share(deadline, 1 / len(links)))):
            yield index, replace(attempts[index], part=part)


def _turns() -> Iterator[tuple[Callable[[_Link, float], Certificate | None], float]]:
    """A glance for counterexamples, and then proving and refuting by turns that grow longer."""
    yield _Link.glance, FIRST_SLICE
    for count in itertools.count():
        length = min(FIRST_SLICE * (1 + count), LONGEST_SLICE)
        yield _Link.prove, length
        yield _Link.refute, max(length * REFUTER_SHARE, FIRST_SLICE / 2)


def refute(statement: Statement, *, seconds: float) -> Certificate | None:
    """Look only for a point at which the whole conclusion is false or undefined."""
    if not forms.is_scalar(statement):
        from lemmacheck.search.beyond.deciding import refute_beyond

        return refute_beyond(statement, seconds)
    until = time.monotonic() + seconds
    refuter = Refuter(statement)
    return _witnessed(statement, refuter.glance(until) or refuter.hunt(until))
