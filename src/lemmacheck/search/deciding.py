"""Shares one time budget between the refuter and the prover, and writes their results as certificates."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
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
REFUTER_SHARE = 0.3
# The end of the budget goes to proving part of the range, for a claim that stays undecided.
PART_SHARE = 0.08
STRATEGIES = {
    "monotone": "derivatives",
    "peak": "derivatives",
    "stationary": "derivatives",
    "logarithms": "logarithms",
    "change": "changes of variable",
    "estimate": "standard bounds",
    "induction": "induction",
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


def _witnessed(statement: Statement, finding: Finding) -> Certificate:
    return _certificate(statement, finding.verdict, witness=_encoded(finding.point))


class _Link:
    """The search on one link of a chain."""

    def __init__(self, statement: Statement, prover: Prover) -> None:
        self.statement, self.prover = statement, prover
        self.refuter = Refuter(statement)
        self.provable = True

    def prove(self, until: float) -> Certificate | None:
        if self.refuter.example is None:
            return self._vacuous(until)
        if self.provable:
            with suppress(OutOfTime):
                proofs = _proofs(self.prover, replay.whole_claim, self.statement, until)
                if proofs is not None:
                    return _certificate(
                        self.statement, "proved", example=_encoded(self.refuter.example), proofs=proofs
                    )
                self.provable = False
        return None

    def _vacuous(self, until: float) -> Certificate | None:
        def attempt(indices: list[int], until: float) -> list[Proof] | None:
            with suppress(OutOfTime):
                return _proofs(
                    self.prover, lambda statement: replay.no_point(statement, indices), self.statement, until
                )
            return None

        clashing = list(range(len(self.statement.conditions)))
        if (proofs := attempt(clashing, until)) is None:
            return None
        for index in reversed(clashing):
            fewer = [other for other in clashing if other != index]
            if (shorter := attempt(fewer, time.monotonic() + FIRST_SLICE)) is not None:
                clashing, proofs = fewer, shorter
        return _certificate(self.statement, "vacuous", clashing=clashing, proofs=proofs)

    def refute(self, until: float, *, briefly: bool = False) -> Certificate | None:
        finding = self.refuter.glance(until) if briefly else self.refuter.hunt(until)
        return _witnessed(self.statement, finding) if finding else None

    def where_defined(self, certificate: Certificate, until: float) -> Certificate:
        """Add whether an undefined claim holds where it has a value."""
        refuter = Refuter(self.statement, where_defined=True)
        finding = refuter.glance(until)
        if finding is None:
            with suppress(OutOfTime):
                if (
                    proofs := _proofs(self.prover, replay.where_defined, self.statement, _share(until, 0.7))
                ) is not None:
                    return {**certificate, "proofs": proofs}
            finding = refuter.hunt(until)
        return {**certificate, "counterexample": _encoded(finding.point)} if finding else certificate

    def undecided(self) -> Attempt:
        used = dict.fromkeys(phrase for rule, phrase in STRATEGIES.items() if rule in self.prover.rules_tried)
        tightest = self.refuter.tightest[1] if self.refuter.tightest else None
        if self.refuter.example is None:
            return Attempt(tried=("finding a point that meets the conditions", "showing that there is none"))
        return Attempt(
            tried=("a search for counterexamples", "Z3", "enclosures", *used),
            tightest=tightest and tightest.exact(),
        )

    def part(self, until: float) -> tuple[tuple[Formula, ...], Certificate] | None:
        options = list(narrowings(self.statement, self.refuter))
        for index, extra in enumerate(options):
            link = _Link(
                replace(self.statement, conditions=(*self.statement.conditions, *extra)), self.prover
            )
            stop = _share(until, 1 / (len(options) - index))
            if (
                not link.refute(stop, briefly=True)
                and link.refuter.example is not None
                and (found := link.prove(stop))
            ):
                return extra, found
        return None


def _share(until: float, share: float) -> float:
    now = time.monotonic()
    return now + share * (until - now)


def _proofs(prover: Prover, goals: Any, statement: Statement, until: float) -> list[Proof] | None:
    try:
        tasks: list[Task] = goals(statement)
        return prover.prove(tasks, until)
    except Rejected:
        return None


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
    for turn in _turns(stop):
        for index, link in list(links.items()):
            if (certificate := turn(link)) is not None:
                yield index, Attempt(certificate)
                del links[index]
                undefined += [(index, link, certificate)] * (certificate["verdict"] == "undefined")
        if not any(link.provable or link.statement.variables for link in links.values()):
            break
    for index, link, certificate in undefined:
        yield index, Attempt(link.where_defined(certificate, min(deadline, time.monotonic() + 1)))
    for index, link in links.items():
        yield index, link.undecided()
    for index, link in links.items():
        if link.refuter.example is not None and (part := link.part(_share(deadline, 1 / len(links)))):
            yield index, replace(link.undecided(), part=part)


def _turns(stop: float) -> Iterator[Any]:
    """A glance for counterexamples, and then proving and refuting by turns that grow longer."""

    def within(seconds: float) -> float:
        return min(stop, time.monotonic() + seconds)

    yield lambda link: link.refute(within(FIRST_SLICE), briefly=True)
    length = FIRST_SLICE
    while time.monotonic() < stop:
        yield lambda link, length=length: link.prove(within(length))
        yield lambda link, length=length: link.refute(
            within(length * (REFUTER_SHARE if link.provable else 2))
        )
        length = min(1.5 * length, max(0.6, (stop - time.monotonic()) / 4))


def refute(statement: Statement, *, seconds: float) -> Certificate | None:
    """Look only for a point at which the whole conclusion is false or undefined."""
    if not forms.is_scalar(statement):
        from lemmacheck.search.beyond.deciding import refute_beyond

        return refute_beyond(statement, seconds)
    until = time.monotonic() + seconds
    refuter = Refuter(statement)
    finding = refuter.glance(until) or refuter.hunt(until)
    return _witnessed(statement, finding) if finding else None
