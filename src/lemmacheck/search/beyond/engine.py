"""Backtracking over tactics, in rounds that give each scalar goal longer. Proofs are remembered between rounds."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from lemmacheck.kernel import beyond, forms
from lemmacheck.kernel.beyond import steps
from lemmacheck.kernel.beyond.statements import is_asymptotic, scalar_part
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import Expr, Formula, Relation, Statement
from lemmacheck.search.prover import OutOfTime, Prover
from lemmacheck.search.refuter import Refuter

beyond.load()

DEEPEST = 60
GLANCE = 0.012
# The first scalar goal that is slow but seems true is often the right one, so it gets this much longer.
GRACE = 0.25
# The tactics up to this order only rewrite and look things up. Later ones try out ideas.
LIGHT = 30
Function = TypeVar("Function", bound=Callable[..., Any])
Method = Callable[[Statement], Proof]


class Stuck(Rejected):
    """This way of proving the goal failed, at least in this round."""


class Slow(Stuck):
    """A scalar goal that seems true was not proved in time."""


class TimeUp(Exception):
    """The round is over."""


# A tactic that meets a shape it was not written for fails, and the next is tried.
FAILURES = (Rejected, ArithmeticError, LookupError, NotImplementedError, RecursionError, ValueError)


class Known(NamedTuple):
    """A formula about a term, and a way to prove it. `term = value` is used to rewrite; any other is a lemma."""

    formula: Formula
    method: Method

    @property
    def right(self) -> Expr:
        """The value or the bound."""
        assert isinstance(self.formula, Relation)
        return self.formula.right


@dataclass(frozen=True)
class Tactic:
    order: float
    function: Callable[..., Any]
    phrase: str
    asymptotic: bool
    final: bool
    share: float


TACTICS: dict[str, list[Tactic]] = {}


def tactic(
    order: float,
    phrase: str = "",
    *,
    shows: str = "proof",
    asymptotic: bool = False,
    final: bool = False,
    share: float = math.inf,
) -> Callable[[Function], Function]:
    """Register `function(goal, search)`, which returns a step, or None if it does not apply. Low orders go first.

    `shows` is as for a kernel rule, or else "value" or "bound" for a generator `function(goal, term, search)`
    of what is `Known` about a term. `phrase` is reported among the things tried. A `final` tactic loses nothing,
    so no other is tried once it applies. `share` limits its time, as a multiple of the round's patience.
    """

    def register(function: Function) -> Function:
        listed = TACTICS.setdefault(shows, [])
        listed.append(Tactic(order, function, phrase, asymptotic, final, share))
        listed.sort(key=lambda entry: (entry.order, entry.function.__name__))
        return function

    return register


class Search:
    """patience: the seconds that one scalar goal gets in this round. memory: for tactics to keep what they like."""

    def __init__(self) -> None:
        self.prover = Prover()
        self.round, self.patience, self.until = 0, 0.1, 0.0
        self.deadline = math.inf
        self.tried: dict[str, None] = {}
        self.memory: dict[Any, Any] = {}
        self._proofs: dict[Statement, Proof] = {}
        self._failed: dict[Statement, float] = {}
        self._hopeless: set[Statement] = set()
        self._depth = 0
        self._has_grace = False
        self.is_light = False
        self._phrase = ""

    def start_round(self, number: int, patience: float, until: float) -> None:
        self.round, self.patience, self.until = number, patience, until
        self._has_grace = not number

    def check_time(self) -> None:
        if time.monotonic() > self.until:
            raise TimeUp

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Give a block at most this long, after which it is `Stuck`."""
        outer, self.until = self.until, min(self.until, time.monotonic() + seconds)
        try:
            yield
        except TimeUp:
            if time.monotonic() > outer:
                raise
            raise Stuck("out of time") from None
        finally:
            self.until = outer

    @contextmanager
    def paced(self, factor: float) -> Iterator[None]:
        """Give the scalar goals in a block more time, or less."""
        outer, self.patience = self.patience, factor * self.patience
        grace, self._has_grace = self._has_grace, False
        try:
            yield
        finally:
            self.patience, self._has_grace = outer, grace

    def scalar(self, goal: Statement) -> Proof:
        """Prove a scalar conclusion from the scalar conditions."""
        if goal not in self._proofs:
            if goal in self._hopeless:
                raise Stuck("a scalar goal was not proved")
            if self._failed.get(goal, 0) >= self.patience:
                raise Slow("a scalar goal took too long")
            self.check_time()
            try:
                proofs = self._scalar_proofs(goal, min(self.until, time.monotonic() + self.patience))
            except OutOfTime:
                self.check_time()
                self._failed[goal] = self.patience
                raise Slow("a scalar goal took too long") from None
            if proofs is None:
                self._hopeless.add(goal)
                raise Stuck("a scalar goal was not proved")
            self._proofs[goal] = {"rule": "scalar", "proofs": proofs}
        return self._proofs[goal]

    def _scalar_proofs(self, goal: Statement, until: float) -> list[Proof] | None:
        """A goal that fails only at a zero looks true to the prover, so the refuter gets a glance at it."""
        tasks = steps.scalar_goals(goal)
        if goal not in self._failed:
            with suppress(OutOfTime):
                return self.prover.prove(tasks, min(until, time.monotonic() + GLANCE))
            if Refuter(scalar_part(goal)).glance(time.monotonic() + GLANCE):
                return None
        try:
            return self.prover.prove(tasks, until)
        except OutOfTime:
            if not self._has_grace:
                raise
            self._has_grace = False
            return self.prover.prove(tasks, min(self.until, until + GRACE))

    def lightly(self, goal: Statement) -> Proof:
        """Prove a goal that needs no new idea."""
        outer, self.is_light = self.is_light, True
        try:
            return self.prove(goal)
        finally:
            self.is_light = outer

    def prove(self, goal: Statement) -> Proof:
        """Prove a goal by any tactic, or raise `Stuck`."""
        if forms.is_scalar(goal):
            return self.scalar(goal)
        if goal in self._proofs:
            return self._proofs[goal]
        key = (goal, "failed", self.is_light, self.patience)
        if self.memory.get(key) == self.round or self._depth > DEEPEST:
            raise Stuck("a goal was not proved")
        self.memory[key] = self.round
        self._depth += 1
        try:
            self._proofs[goal] = self.show(goal, "proof")
        except TimeUp:
            del self.memory[key]
            raise
        finally:
            self._depth -= 1
        return self._proofs[goal]

    def holds(self, goal: Statement) -> bool:
        return self.attempt(self.prove, goal) is not None

    def attempt(
        self, function: Callable[..., Proof | None], *arguments: Any, **keywords: Any
    ) -> Proof | None:
        """Call a function that makes a proof, and return None if it fails."""
        self.check_time()
        try:
            return function(*arguments, **keywords)
        except FAILURES:
            return None

    def show(self, goal: Statement, what: str) -> Proof:
        asymptotic, claim = is_asymptotic(goal), goal.conclusion
        hard = not (isinstance(claim, Relation) and claim.left == claim.right)
        for entry in TACTICS.get(what, ()):
            if (entry.asymptotic or not asymptotic) and not (self.is_light and entry.order > LIGHT and hard):
                outer, self._phrase = self._phrase, entry.phrase
                try:
                    self.check_time()
                    with self.limited(entry.share * self.patience):
                        if proof := entry.function(goal, self):
                            return proof
                except FAILURES as error:
                    if entry.final and isinstance(error, Stuck):
                        raise
                finally:
                    self._phrase = outer
        raise Stuck("no tactic succeeded")

    def known(self, goal: Statement, term: Expr, what: str) -> Iterator[Known]:
        """What the "value" or "bound" tactics propose about a term. The goal's conclusion is only a hint."""
        for entry in TACTICS.get(what, ()):
            try:
                for known in entry.function(goal, term, self) or ():
                    self.tried[entry.phrase] = None
                    yield known
            except FAILURES:
                continue

    def by(
        self,
        goal: Statement,
        rule: Callable[..., Any],
        then: Sequence[Method | None] = (),
        *,
        shows: str = "proof",
        backwards: bool = False,
        **arguments: Any,
    ) -> Proof:
        """Apply a kernel rule, and prove what it leaves: each premise by its method in `then`, or by any.

        With `backwards`, the last premise is tried first. The one most likely to fail should be.
        """
        self.check_time()
        step = {"rule": rule.__name__, **steps.written(arguments)}
        premises = steps.apply(goal, step, shows).evidence.premises
        self.tried[self._phrase] = None
        methods = [*then, *[None] * len(premises)]
        order: Iterable[int] = range(len(premises))[:: -1 if backwards else 1]
        proofs = {index: (methods[index] or self.prove)(premises[index]) for index in order}
        return {**step, "then": [proofs[index] for index in range(len(premises))]}

    def using(self, rule: Callable[..., Any], then: Sequence[Method | None] = (), **arguments: Any) -> Method:
        """`by`, for a goal that is not yet known."""
        return lambda goal: self.by(goal, rule, then, **arguments)
