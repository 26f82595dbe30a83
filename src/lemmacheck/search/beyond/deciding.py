"""Shares the budget between the links of a statement beyond scalars, and between proving and refuting."""

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.encoding import fingerprint
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.replay import FORMAT, Certificate
from lemmacheck.kernel.tree import Statement
from lemmacheck.search import beyond
from lemmacheck.search.beyond import simulation
from lemmacheck.search.beyond.engine import Search, Stuck, TimeUp
from lemmacheck.search.beyond.instances import has_exact_form
from lemmacheck.search.deciding import Attempt, decide

FIRST_PATIENCE, GROWTH = 0.13, 3.0
MOST_ROUNDS = 6
# The end of the budget goes to simulating a probability that stays undecided.
SIMULATION_SECONDS, SIMULATION_SHARE = 1.0, 0.2
# The share of the time left that each part of a round may take.
SHARES = {"refuted": 0.12, "undefined": 0.08, "example": 0.3, "proof": 0.5}


class _Link:
    def __init__(self, statement: Statement) -> None:
        beyond.load()
        self.statement, self.search = statement, Search()
        self.found: dict[str, Proof] = {}

    def show(self, what: str, number: int, seconds: float) -> bool:
        search = self.search
        if what not in self.found:
            search.start_round(number, FIRST_PATIENCE * GROWTH**number, time.monotonic() + seconds)
            with suppress(Stuck, TimeUp):
                self.found[what] = search.show(self.statement, what)
        return what in self.found

    def certificate(self, verdict: str, *parts: str) -> Certificate:
        evidence = {part: self.found[part] for part in parts}
        return {"format": FORMAT, "claim": fingerprint(self.statement), "verdict": verdict, **evidence}

    def refute(self, number: int, seconds: float) -> Certificate | None:
        self.search.deadline = time.monotonic() + seconds
        for verdict in ("refuted", "undefined"):
            if self.show(verdict, number, seconds * SHARES[verdict] * (1 + number)):
                return self.certificate(verdict, verdict)
        return None

    def prove(self, number: int, seconds: float) -> Certificate | None:
        if not self.show("example", number, seconds * SHARES["example"]):
            if self.show("vacuous", number, seconds * SHARES["refuted"]):
                return self.certificate("vacuous", "vacuous")
        elif self.show("proof", number, seconds * min(1, SHARES["proof"] + number / 8)):
            return self.certificate("proved", "example", "proof")
        return None

    def undecided(self) -> Attempt:
        if "example" not in self.found:
            return Attempt(tried=("finding a point that meets the conditions", "showing that there is none"))
        return Attempt(tried=("a search for counterexamples", *filter(None, self.search.tried)))


def decide_beyond(statement: Statement, seconds: float) -> Iterator[tuple[int, Attempt]]:
    deadline = time.monotonic() + seconds
    links = {}
    for index, conclusion in enumerate(statement.links):
        alone = replace(statement, conclusion=conclusion)
        if forms.is_scalar(alone):
            yield from (
                (index, attempt) for _, attempt in decide(alone, seconds=seconds / len(statement.links))
            )
        else:
            links[index] = _Link(alone)
    plans = {index: plan for index, link in links.items() if (plan := simulation.design(link.statement))}
    for number, turn in itertools.product(range(MOST_ROUNDS), (_Link.refute, _Link.prove)):
        for index, link in list(links.items()):
            if has_exact_form(link.statement, link.search):
                plans.pop(index, None)
            stop = deadline - min(SIMULATION_SECONDS, SIMULATION_SHARE * seconds) * bool(plans)
            left = (stop - time.monotonic()) / len(links)
            if left > 0 and (certificate := turn(link, number, left)) is not None:
                yield index, Attempt(certificate)
                del links[index]
    for index, link in links.items():
        yield index, link.undecided()
    for index, link in links.items():
        if (
            index in plans
            and "example" in link.found
            and (found := simulation.simulate(plans[index], deadline))
        ):
            test, point = found
            words = f"simulated there, and {test.verdict}: {test} ({test.method}, {test.level:.1%} interval)"
            yield index, replace(link.undecided(), tightest=point, experiment=(test.verdict, words))


def refute_beyond(statement: Statement, seconds: float) -> Certificate | None:
    deadline, link = time.monotonic() + seconds, _Link(statement)
    for number in range(MOST_ROUNDS):
        if certificate := link.refute(number, deadline - time.monotonic()):
            return certificate
    return None
