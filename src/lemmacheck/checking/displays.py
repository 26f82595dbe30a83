"""Verdicts on LaTeX displays, where the author may not have stated every condition."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lemmacheck.checking.results import Link, Result, combined_verdict, show_point
from lemmacheck.kernel.tree import Connective, variable_names
from lemmacheck.language.document import SKIP_COMMENT, Claim, Display, Skipped

FAILURES = ("refuted", "undefined", "vacuous", "gap")
_INDEX_LETTERS = frozenset("ijkmntNT")
_MAY_START_EARLY = re.compile(r"\w\[(?:0\]|[^\[\]]*-)|^\w+\[\w+\]$")
_CONSTANT = re.compile(r"\b(?:pi|e)\b(?!\^)")
_INDEXED = re.compile(r"(\w+?)_([A-Za-z]|\d+)(?:_(plus|minus)_(\d{1,9}))?")


@dataclass(frozen=True, repr=False)
class DisplayResult(Result):
    """assumed: the range that was taken for variables that have none.
    reason, comment: why it is skipped, and what to paste above it.
    suspect: a link that looks like a derivation step, and fails in the assumed range.
    """

    assumed: str | None = None
    reason: str | None = None
    comment: str | None = None
    suspect: Link | None = None

    @property
    def witness(self) -> dict[str, str] | None:
        link = self.suspect if self.verdict == "skipped" else self.decisive_link
        return link.witness if link else None

    @property
    def evidence(self) -> str:
        return "certified values that meet the stated facts" if self.verdict == "gap" else super().evidence

    @property
    def findings(self) -> list[str]:
        phrases = [] if self.verdict == "skipped" else super().findings
        if self.suspect:
            point = f" at {show_point(self.suspect.witness)}" if self.suspect.witness else ""
            phrases.append(f"worth a look: {self.suspect.statement} fails{point}")
        phrases = [*map(self.in_authors_terms, phrases), *filter(None, [self.reason])]
        if self.assumed and self.verdict != "skipped":
            phrases.append(f"assumed, as no comment says: {self.in_authors_terms(self.assumed)}")
        phrases += getattr(self.claim, "notes", ())
        if self.comment:
            purpose = "to mark it as not for checking" if self.comment.endswith("skip") else "to check it"
            phrases.append(f"{purpose}: {self.comment}")
        return phrases

    def in_authors_terms(self, text: str) -> str:
        """Put each opaque quantity's LaTeX, in braces, in place of its name."""
        opaque = getattr(self.claim, "opaque", {})
        return re.sub(r"\w+", lambda word: f"{{{opaque[word[0]]}}}" if word[0] in opaque else word[0], text)

    def to_json(self) -> dict[str, Any]:
        details = {
            "within": getattr(self.claim, "sections", ()),
            "opaque": getattr(self.claim, "opaque", None),
            "notes": getattr(self.claim, "notes", None),
            "assumed": self.assumed,
            "reason": self.reason,
            "comment": self.comment,
            "worth_a_look": self.suspect and self.suspect.statement,
        }
        return super().to_json() | {key: value for key, value in details.items() if value}


def check_display(
    display: Display | Skipped, check: Callable[[Claim, float], Result], seconds: float
) -> Result:
    """`check` gives the verdict on a claim within a budget. Both ranges that are tried share `seconds`."""
    if isinstance(display, Skipped):
        return DisplayResult(display, "skipped", reason=display.reason, comment=display.comment or None)
    found, kind = check(display, seconds / 2 if display.unranged else seconds), "real"
    # Positive values could make a premise false, and so prove an implication for no good reason.
    has_logic = any(isinstance(link, Connective) for link in display.statement.links)
    if display.unranged and found.verdict != "proved" and not (has_logic and found.verdict != "undefined"):
        first, kind = found, "positive"
        display = display.on_positive_values()
        found = check(display, seconds / 2)
        found = replace(found, seconds=first.seconds + found.seconds, cached=first.cached and found.cached)
    assumed = f"{', '.join(display.unranged)} {kind}" if display.unranged else None
    result = DisplayResult(**vars(found), assumed=assumed)
    if result.verdict in FAILURES:
        doubt = _doubt(display, result)
        return _skipped(display, result, *doubt) if doubt else _with_gaps(display, result)
    return _skipped(display, result, display.unread, None) if display.unread else result


def _doubt(display: Display, result: Result) -> tuple[str, str] | None:
    """Return why a failure may not be the author's, and the comment that would settle it."""
    if display.doubt:
        return display.doubt, display.comment
    for aside in (result.links[index] for index in display.asides):
        if aside.verdict != "proved":
            reason = f"`{aside.statement}` was not proved, but it may be meant as a condition."
            return reason, f"% lemmacheck: for {aside.statement}"
    if clash := _same_term(display, result.witness or {}):
        first, second, apart = clash
        reason = f"It fails where `{first}` and `{second}` differ, but there they may be the same term."
        return reason, f"% lemmacheck: for {apart}"
    for link in result.links:
        if link.verdict == "undefined" and _MAY_START_EARLY.search(link.term or ""):
            return f"`{link.term}` may reach before the first term of a sequence.", display.comment
        if link.verdict == "vacuous" and len(link.clashing) == 1 and _CONSTANT.search(link.clashing[0]):
            return (
                f"No point meets `{link.clashing[0]}`, where a letter is read as a constant.",
                display.comment,
            )
    if result.verdict == "undefined" and display.has_odd_root:
        return "A root is read as a power, so what is under it may not be negative.", display.comment
    return None


def _same_term(display: Display, point: dict[str, str]) -> tuple[str, str, str] | None:
    """Find names such as `x_n` and `x_1` with different values where n = 1, and the condition that parts them."""
    terms: dict[tuple[str, int], tuple[str, str]] = {}
    for name, value in point.items():
        if name in display.opaque or not (found := _INDEXED.fullmatch(name)):
            continue
        stem, base, sign, shift = found.groups("0")
        counts = base.isdecimal() or base in display.statement.integers or base in _INDEX_LETTERS
        if not counts or not re.fullmatch(r"-?\d{1,9}", place := point.get(base, base)):
            continue
        offset = -int(shift) if sign == "minus" else int(shift)
        index = f"{base} {'+-'[offset < 0]} {shift}" if offset else base
        other, other_index = terms.setdefault((stem, int(place) + offset), (name, index))
        if point[other] != value:
            return other, name, f"{other_index} != {index}"
    return None


def _skipped(display: Display, result: DisplayResult, reason: str, comment: str | None) -> Result:
    steps = (result.links[index] for index in display.steps)
    suspect = next((link for link in steps if link.verdict == "refuted"), None)
    if proved := sum(link.verdict == "proved" for link in result.links):
        assuming = f", for {result.in_authors_terms(result.assumed)}" if result.assumed else ""
        reason += f" Of the {len(result.links)} links that were read, {proved} proved{assuming}."
    links = tuple(
        replace(link, verdict="skipped" if link.verdict in FAILURES else link.verdict, certificate=None)
        for link in result.links
    )
    return replace(
        result,
        verdict="skipped",
        links=links,
        reason=reason,
        comment=comment or SKIP_COMMENT,
        suspect=suspect,
    )


def _with_gaps(display: Display, result: DisplayResult) -> Result:
    """A counterexample that needs values for opaque quantities shows only that a fact is missing."""
    loose = set(display.opaque)
    groups = [set(variable_names(condition)) for condition in display.statement.conditions]
    while tied := [names for names in groups if names & loose and not names <= loose]:
        loose.update(*tied)
    links = tuple(
        replace(link, verdict="gap", certificate=None)
        if link.verdict in ("refuted", "undefined") and loose.intersection(variable_names(formula))
        else link
        for link, formula in zip(result.links, display.statement.links, strict=True)
    )
    remains = any(link.verdict in ("refuted", "undefined", "vacuous") for link in links)
    return replace(result, links=links, verdict=combined_verdict(links) if remains else "gap")


def coverage(results: Sequence[Result]) -> dict[str, int]:
    """Count the displays. Each is proved, failed, undecided or skipped, and some skipped are worth a look."""
    displays = [result for result in results if isinstance(result, DisplayResult)]
    counts = Counter("failed" if result.verdict in FAILURES else result.verdict for result in displays)
    return {
        "found": len(displays),
        **{outcome: counts[outcome] for outcome in ("proved", "failed", "undecided", "skipped")},
        "proved_on_assumed_ranges": sum(bool(result and result.assumed) for result in displays),
        "worth_a_look": sum(result.suspect is not None for result in displays),
    }
