"""What a confidence interval says about a bound."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["consistent", "rejected", "inconclusive"]
Relation = Literal["at_most", "at_least", "equals"]
Role = Literal["bound", "known_false", "control"]
Position = Literal["within", "beyond", "overlapping"]

VERDICTS: dict[Position, Verdict] = {
    "within": "consistent",
    "beyond": "rejected",
    "overlapping": "inconclusive",
}
GRAVITY = ("within", "overlapping", "beyond")

# A bound that is attained must not be rejected for an error in a float's last digits.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Comparison:
    """One measurement against one bound, at the parameters `at`."""

    label: str
    at: Mapping[str, Any]
    role: Role
    inside_hypotheses: bool
    relation: Relation
    bound: float
    tolerance: float
    estimate: float
    low: float
    high: float
    level: float
    method: str

    @property
    def position(self) -> Position:
        """Where the interval lies: wholly within the bound, wholly beyond it, or neither."""
        slack = ROUNDING * abs(self.bound) if math.isfinite(self.bound) else 0.0
        above, below = self.low > self.bound + slack, self.high < self.bound - slack
        if self.relation == "at_most":
            beyond, within = above, self.high <= self.bound
        elif self.relation == "at_least":
            beyond, within = below, self.low >= self.bound
        else:
            beyond = above or below
            within = max(self.high - self.bound, self.bound - self.low) <= self.tolerance + slack
        return "beyond" if beyond else "within" if within else "overlapping"

    @property
    def excess(self) -> float:
        """How far the interval's most favourable end lies past the bound, relative to their sizes."""
        ends = {"at_most": [(self.low, 1)], "at_least": [(self.high, -1)]}
        return max(
            sign * (end - self.bound) / (abs(end) + abs(self.bound) or 1)
            if math.isfinite(end - self.bound)
            else -1
            for end, sign in ends.get(self.relation, [(self.low, 1), (self.high, -1)])
        )

    @property
    def verdict(self) -> Verdict:
        """Outside its hypotheses a theorem says nothing, so nothing there supports or rejects it."""
        return VERDICTS[self.position] if self.inside_hypotheses else "inconclusive"

    def __str__(self) -> str:
        at = ", ".join(f"{name} = {rounded(value)}" for name, value in self.at.items())
        relation = "exactly" if self.relation == "equals" else self.relation.replace("_", " ")
        # Four digits, unless more are needed to tell the numbers apart.
        numbers = (self.estimate, self.low, self.high, self.bound)
        digits = next(n for n in range(4, 18) if len({f"{x:.{n}g}" for x in numbers}) == len(set(numbers)))
        estimate, low, high, bound = (f"{number:.{digits}g}" for number in numbers)
        interval = f" ({low} to {high})" if self.low < self.high else ""
        return f"{at}{': ' if at else ''}measured {estimate}{interval}, against {relation} {bound}"


def rounded(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Series:
    """The comparisons that share a label, a role, and a side of the hypotheses."""

    label: str
    role: Role
    inside_hypotheses: bool
    comparisons: tuple[Comparison, ...]

    @property
    def verdict(self) -> Verdict:
        """One rejection rejects the bound. It is consistent only if it is so at every point."""
        verdicts = {comparison.verdict for comparison in self.comparisons}
        if "rejected" in verdicts:
            return "rejected"
        return "inconclusive" if "inconclusive" in verdicts else "consistent"

    @property
    def as_expected(self) -> bool:
        if not self.inside_hypotheses:
            return True
        return (self.verdict == "rejected") == (self.role != "bound")

    @property
    def example(self) -> Comparison:
        """The point that says most: the clearest rejection, or else the one nearest to being rejected."""
        return max(self.comparisons, key=lambda item: (GRAVITY.index(item.position), item.excess))

    @property
    def summary(self) -> str:
        """For example "38 consistent, 2 inconclusive"."""
        if self.inside_hypotheses:
            verdicts = Counter(comparison.verdict for comparison in self.comparisons)
            return ", ".join(f"{verdicts[name]} {name}" for name in VERDICTS.values() if verdicts[name])
        positions = Counter(comparison.position for comparison in self.comparisons)
        counts = ", ".join(f"{positions[name]} {name}" for name in VERDICTS if positions[name])
        return f"outside the hypotheses: {counts}"
