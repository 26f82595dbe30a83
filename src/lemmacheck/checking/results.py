"""What a check found. Results hold text, so they print, pickle and serialise without the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lemmacheck.language import Claim, Skipped, Unreadable

# A claim gets the first of these that any of its links has. Only `replay` rejects.
PRECEDENCE = ("rejected", "vacuous", "refuted", "undefined", "gap", "undecided", "proved")


@dataclass(frozen=True)
class Link:
    """One link of a chain, or a whole claim that is no chain.

    witness: exact values of every variable, if it is refuted or undefined.
    left, right: the two sides at the witness, exact or to as many digits as tell them apart.
    term, holds_where_defined: if it is undefined, the term without a value, and what is known elsewhere.
    clashing: if it is vacuous, the conditions that no point meets.
    facts, uses_z3, steps: what a proof rests on. The steps are there if an explanation was asked for.
    tried, tightest, proved_if: if it is undecided, the methods tried, the point of least margin, and extra
        conditions under which it was proved.
    notes: what else was found, such as a hidden constant that works, or the path of a counterexample.
    experiment: `consistent`, `rejected` or `inconclusive`, if an undecided probability was simulated.
    """

    statement: str
    verdict: str = "undecided"
    witness: dict[str, str] | None = None
    left: str | None = None
    right: str | None = None
    term: str | None = None
    holds_where_defined: bool | None = None
    clashing: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    uses_z3: bool = False
    steps: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    tightest: dict[str, str] | None = None
    proved_if: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    experiment: str | None = None
    certificate: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    @property
    def findings(self) -> list[str]:
        """What a reader needs beside the verdict, as phrases."""
        return [*self._verdict_findings(), *self.notes]

    def _verdict_findings(self) -> list[str]:
        place = f" at {show_point(self.witness)}" if self.witness else ""
        match self.verdict:
            case "refuted":
                sides = f": the left side is {self.left}, the right side is {self.right}"
                return [f"false{place}{sides if self.left and self.right else ''}"]
            case "undefined":
                elsewhere = {
                    True: ["it holds wherever it is defined"],
                    False: ["it is also false at a point where it is defined"],
                    None: ["whether it holds where it is defined was not decided"] if self.witness else [],
                }
                return [f"{self.term or 'a term'} has no value{place}", *elsewhere[self.holds_where_defined]]
            case "gap":
                return [
                    f"does not follow from the stated facts, which allow {show_point(self.witness or {})}"
                ]
            case "rejected":
                return list(self.tried)
            case "vacuous":
                return [f"no point meets {', '.join(self.clashing) or 'the conditions'}"]
        return [
            *([f"proved if also {', '.join(self.proved_if)}"] if self.proved_if else []),
            *([f"tightest at {show_point(self.tightest)}"] if self.tightest else []),
            *([f"tried: {'; '.join(self.tried)}"] if self.tried else []),
        ]

    def to_json(self) -> dict[str, Any]:
        details = {name: value for name, value in vars(self).items() if value is not None and value != ()}
        details.pop("certificate", None)
        return details


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on one claim.

    seconds: the time spent searching and replaying, without a worker's start.
    cached: whether it came from stored certificates, or a stored failure to find any, with no new search.
    stopped: why the search ended early, if it did.
    suggestion: an extra condition under which it is proved, if `check --suggest` found one.
    """

    claim: Claim | Skipped | Unreadable
    verdict: str
    links: tuple[Link, ...] = ()
    seconds: float = 0.0
    cached: bool = False
    stopped: str | None = None
    suggestion: str | None = None

    @property
    def decisive_link(self) -> Link | None:
        """The first link that has the claim's verdict."""
        return next((link for link in self.links if link.verdict == self.verdict), None)

    @property
    def witness(self) -> dict[str, str] | None:
        return link.witness if (link := self.decisive_link) else None

    @property
    def expected(self) -> str | None:
        return getattr(self.claim, "expected", None)

    @property
    def as_expected(self) -> bool:
        """Whether the verdict is the one that the claim is marked with, or else `proved`."""
        if self.rejected_by_experiment and self.verdict == "undecided":
            return False
        return self.verdict == self.expected or (
            self.verdict == "proved" and self.expected in (None, "undecided")
        )

    @property
    def rejected_by_experiment(self) -> bool:
        """Whether a simulation contradicts an undecided link, which fails the run as a refutation does."""
        return any(link.experiment == "rejected" for link in self.links)

    def in_authors_terms(self, text: str) -> str:
        """Return a reading or a finding as the terminal shows it."""
        return text

    @property
    def error(self) -> Any:
        """The `LemmacheckError` of a claim that could not be read, or else None."""
        return getattr(self.claim, "error", None)

    @property
    def evidence(self) -> str:
        """The kind of evidence behind the verdict."""
        leaning = " (uses Z3)" if any(link.uses_z3 for link in self.links) else ""
        return {
            "proved": f"replayed certificate{leaning}",
            "refuted": "certified counterexample",
            "undefined": "certified point without a value",
            "vacuous": f"replayed certificate that the conditions clash{leaning}",
        }.get(self.verdict, "none")

    @property
    def findings(self) -> list[str]:
        """What went wrong and where, as phrases. Each link of a chain that is not proved is named."""
        if self.error:
            return [self.error.message]
        if self.verdict == "vacuous" and self.decisive_link:
            return self.decisive_link.findings
        phrases = []
        for number, link in enumerate(self.links, 1):
            if len(self.links) == 1:
                phrases += link.findings
            elif link.verdict != "proved":
                phrases.append(
                    f"link {number} of {len(self.links)} is {link.verdict.replace('gap', 'a gap')}: {link.statement}"
                )
                phrases += [f"  {phrase}" for phrase in link.findings]
        return phrases + ([f"the search did not finish: {self.stopped}"] if self.stopped else [])

    def to_json(self) -> dict[str, Any]:
        result = {
            "label": self.claim.label,
            "file": self.claim.location.file,
            "line": self.claim.location.line,
            "reading": getattr(self.claim, "reading", None),
            "verdict": self.verdict,
            "witness": self.witness,
            "expected": self.expected,
            "as_expected": self.as_expected,
            "evidence": self.evidence,
            "links": [link.to_json() for link in self.links],
            "cached": self.cached,
            "seconds": round(self.seconds, 4),
        }
        if self.error:
            result["error"] = str(self.error)
        if self.stopped:
            result["stopped"] = self.stopped
        if self.suggestion:
            result["suggestion"] = self.suggestion
        return result

    def __repr__(self) -> str:
        heading = f"{self.verdict}: {getattr(self.claim, 'reading', self.claim.label)}"
        return "\n  ".join([heading, *self.findings])

    def _repr_latex_(self) -> str | None:
        from lemmacheck.checking.notebooks import typeset

        return typeset(self)

    def __bool__(self) -> bool:
        """Whether it is proved, so that `assert check(...)` cannot pass on a false claim."""
        return self.verdict == "proved"


def combined_verdict(links: Sequence[Link]) -> str:
    return min((link.verdict for link in links), key=PRECEDENCE.index, default="undecided")


def show_point(point: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def exit_status(results: Iterable[Result]) -> int:
    """2 for unreadable input or none, else 1 if something failed, else 3 if something is undecided."""
    results = [result for result in results if result.verdict != "skipped"]
    surprises = {result.verdict for result in results if not result.as_expected}
    if not results or "error" in surprises:
        return 2
    rejected = any(result.rejected_by_experiment and not result.as_expected for result in results)
    return 1 if rejected or surprises - {"undecided"} else 3 if surprises else 0
