"""A checked claim's place in the review, from its tags and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lemmacheck.checking import Result
from lemmacheck.errors import LemmacheckError
from lemmacheck.language import Claim

# Only what the source prints or needs can be its error. The other kinds are the study's own statements.
SOURCE_KINDS = ("printed", "implied")
FAILURES = ("refuted", "undefined", "vacuous", "gap")


@dataclass
class Step:
    claim: Claim
    result: Result
    file: str
    corrections: list["Step"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.claim.tags.get("kind", "corrected" if "corrects" in self.claim.tags else "printed")

    @property
    def is_sources(self) -> bool:
        return self.kind in SOURCE_KINDS

    @property
    def fails(self) -> bool:
        return self.result.verdict in FAILURES

    @property
    def is_finding(self) -> bool:
        return self.fails and self.is_sources

    @property
    def is_failed_instance(self) -> bool:
        return self.fails and self.kind == "instance"

    @property
    def is_surprise(self) -> bool:
        """Whether it was decided against its author's expectation."""
        return not self.result.as_expected and self.result.verdict != "undecided"

    @property
    def evidence(self) -> list[str]:
        """What is wrong and where. What a search merely tried is left out, as it varies with the machine."""
        links = self.result.links
        chain = len(links) > 1 and self.result.verdict != "vacuous"
        phrases = [
            f"link {number} of {len(links)}: {phrase}" if chain else phrase
            for number, link in enumerate(links, 1)
            if link.verdict in FAILURES
            for phrase in link.findings
        ]
        return list(dict.fromkeys(phrases))


def attach_corrections(steps: Sequence[Step]) -> None:
    """Link each `@corrects LABEL` to the claim of that label, looking in its own file first."""
    labelled: dict[str, list[Step]] = {}
    for step in steps:
        labelled.setdefault(step.claim.label, []).append(step)
    for step in steps:
        if (label := step.claim.tags.get("corrects")) is None:
            continue
        if label not in labelled:
            raise LemmacheckError(f"`@corrects` names `{label}`, which labels no claim.", step.claim.location)
        for target in [other for other in labelled[label] if other.file == step.file] or labelled[label]:
            target.corrections.append(step)
