"""`sharpen`: locate the boundary with counterexamples, which are cheap, and prove only beside it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from lemmacheck.checking import Link, tasks
from lemmacheck.checking.claims import as_claim, valid_seconds
from lemmacheck.checking.settling import Settlement, settle
from lemmacheck.checking.workers import DEFAULT_MEGABYTES, Stopped, Workers
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.encoding import encode, fingerprint
from lemmacheck.kernel.forms import is_scalar
from lemmacheck.kernel.tree import Expr, Number
from lemmacheck.language import Claim
from lemmacheck.sharpening.bracket import FAILING, Bracket, Trial, bracket_of
from lemmacheck.sharpening.family import Family, family_of
from lemmacheck.sharpening.locating import STEPS_TO_PROOF, Boundary, beyond, locate

DEFAULT_SECONDS = 30.0
LOCATING_SHARE, PROVING_SHARE = 0.3, 0.4
# If the nearest value is not proved, these are tried, as steps from the boundary: about 10%, 0.1% and 0.001%.
WIDER_STEPS, WIDER_WHOLE_STEPS = (10**6, 10**4, 10**2), (100, 10, 2)


def sharpen(
    claim: str | Claim,
    constant: str | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Bracket:
    """Bracket the value of `constant` at which the claim stops holding, within about `seconds` in all.

    The claim's conditions give the constant its range. By default it is the one that `@sharpen` names.

    >>> sharpen("1/(1 - x) <= 1 + c*x for 0 <= x <= 1/2, 1 <= c <= 10", "c").holds_at
    '2'
    """
    claim = as_claim(claim)
    family, seconds = family_of(claim, constant), valid_seconds(seconds)
    with Workers(megabytes) as workers:
        return find_bracket(claim, family, workers, seconds)


def find_bracket(claim: Claim, family: Family, workers: Workers, seconds: float) -> Bracket:
    search = _Search(claim, family, workers, time.monotonic() + seconds)
    search.run()
    return replace(bracket_of(claim, family, search.trials), stopped=search.stopped)


def replayed(
    family: Family, value: Expr, certificates: Sequence[dict[str, Any] | None], workers: Workers
) -> Trial:
    """What the kernel makes of one certificate for each link, at this value."""
    found = Settlement(family.at(value))
    stored = [tasks.Progress(index, Link("", certificate=item)) for index, item in enumerate(certificates)]
    found.follow(workers, tasks.replay_links, stored, tasks.REPLAY_SECONDS, False)
    return Trial(value, tuple(progress.link for progress in found.progress))


class _Search:
    def __init__(self, claim: Claim, family: Family, workers: Workers, deadline: float) -> None:
        self.claim, self.family, self.workers, self.deadline = claim, family, workers, deadline
        self.trials: list[Trial] = []
        self.stopped: str | None = None

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    def run(self) -> None:
        known = None
        while boundary := self._locate(known):
            if boundary.limit is None:
                return
            if boundary.fails_at is None:
                self._decide(Number(boundary.limit), 1)
                return
            if (overtaken := self._prove_beside(boundary)) is None or self.remaining <= 0:
                return
            # The full search refuted a value that the quick one had passed.
            known = Boundary(boundary.limit, overtaken, None, overtaken)

    def _locate(self, known: Boundary | None) -> Boundary | None:
        found: list[Boundary] = []
        try:
            found += self.workers.run(locate, self.family, known, LOCATING_SHARE * self.remaining)
        except Stopped as error:
            self.stopped = str(error)
        if found == [Boundary(None)]:
            message = f"No value of `{self.family.constant}` was found that meets its conditions."
            raise LemmacheckError(message, self.claim.location)
        for boundary in reversed(found):
            if boundary.witness is not None and self._certify(boundary):
                break
        return found[-1] if found else None

    def _certify(self, boundary: Boundary) -> bool:
        """Offer the witness to each link, as a counterexample and as a point without a value."""
        from lemmacheck.kernel.replay import FORMAT

        assert boundary.fails_at is not None and boundary.witness is not None
        statement = self.family.at(boundary.fails_at)
        if not is_scalar(statement):
            return self._decide(Number(boundary.fails_at), LOCATING_SHARE) in FAILING
        witness = {name: encode(value) for name, value in boundary.witness.items()}
        digests = [fingerprint(replace(statement, conclusion=link)) for link in statement.links]
        for verdict in FAILING:
            offer = {"format": FORMAT, "verdict": verdict, "witness": witness}
            certificates = [offer | {"claim": digest} for digest in digests]
            trial = replayed(self.family, Number(boundary.fails_at), certificates, self.workers)
            if trial.verdict == verdict:
                self.trials.append(trial)
                return True
        return False

    def _prove_beside(self, boundary: Boundary) -> Fraction | None:
        """Try to prove values near the boundary. Return one that turns out to fail, if any does."""
        limit, estimate, whole = boundary.limit, boundary.estimate, self.family.whole
        assert limit is not None
        way = 1 if limit > estimate else -1

        def step(steps: int) -> Fraction:
            return way * min(way * beyond(estimate, way, steps, whole), way * limit)

        fractions = [form for form in boundary.closed_forms if isinstance(form, Number)]
        if any(self._decide(form, PROVING_SHARE, closed=True) == "proved" for form in fractions):
            return None
        nearest = step(1 if whole else STEPS_TO_PROOF)
        if (verdict := self._decide(Number(nearest), PROVING_SHARE)) in FAILING:
            return nearest if nearest != limit else None
        others = (form for form in boundary.closed_forms if form not in fractions)
        if (
            any(self._decide(form, PROVING_SHARE, closed=True) == "proved" for form in others)
            or verdict == "proved"
        ):
            return None
        for value in dict.fromkeys(map(step, WIDER_WHOLE_STEPS if whole else WIDER_STEPS)):
            if (verdict := self._decide(Number(value), PROVING_SHARE)) in FAILING:
                return value if value != limit else None
            if verdict != "proved":
                break
        if all(trial.verdict != "proved" for trial in self.trials):
            self._decide(Number(limit), 1)
        return None

    def _decide(self, value: Expr, share: float, *, closed: bool = False) -> str:
        if self.remaining <= 0:
            return "undecided"
        found = settle(self.family.at(value), self.workers, seconds=share * self.remaining)
        self.trials.append(Trial(value, tuple(progress.link for progress in found.progress), closed))
        return found.verdict
