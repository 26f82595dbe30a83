"""What is known of a constant's best value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

from flint import ctx

from lemmacheck.checking import Link
from lemmacheck.checking.results import combined_verdict, show_point
from lemmacheck.kernel.balls import enclose
from lemmacheck.kernel.tree import Expr, Number
from lemmacheck.language import Claim, show
from lemmacheck.sharpening.family import Family

RELATIVE_WIDTH = Fraction(1, 10**6)
# A bracket with an end at 0 has no relative width, and is sharp at this absolute one.
WIDTH_AT_ZERO = Fraction(1, 10**12)
FAILING = ("refuted", "undefined")


@dataclass(frozen=True)
class Trial:
    """The kernel's judgement of the claim at one value of the constant."""

    value: Expr
    links: tuple[Link, ...]
    is_closed_form: bool = False

    @property
    def verdict(self) -> str:
        return combined_verdict(self.links)

    @property
    def position(self) -> Fraction:
        if isinstance(self.value, Number):
            return self.value.value
        with ctx.workprec(128):
            return Fraction(enclose(self.value, {}).str(30, radius=False))

    @property
    def text(self) -> str:
        """The exact value in the plain notation, as a decimal where it has a short one."""
        if isinstance(self.value, Number) and not self.is_closed_form:
            with localcontext(prec=30):
                decimal = Decimal(self.position.numerator) / self.position.denominator
            if decimal == self.position:
                return f"{decimal:f}"
        return show(self.value)


@dataclass(frozen=True, repr=False)
class Bracket:
    """The claim is proved at `holds_at`, and refuted or undefined at `fails_at`. Either may be None.

    closed_form: a simple expression for the boundary, at which the claim is proved as well.
    sharp: whether the two are within a relative 1e-6, or are neighbouring integers.
    fails_as, witness: the verdict at `fails_at`, and the point that shows it.
    stopped: why the search for the boundary ended early, if it did.
    """

    claim: Claim
    constant: str
    holds_at: str | None = None
    fails_at: str | None = None
    closed_form: str | None = None
    sharp: bool = False
    fails_as: str | None = None
    witness: dict[str, str] | None = None
    stopped: str | None = None
    trials: tuple[Trial, ...] = field(default=(), compare=False)

    @property
    def findings(self) -> list[str]:
        name = self.constant
        place = f", at {show_point(self.witness)}" if self.witness else ""
        lines = [
            f"proved for {name} = {self.holds_at}"
            if self.holds_at
            else f"proved for no {name} that was tried",
            f"{self.fails_as} for {name} = {self.fails_at}{place}"
            if self.fails_at
            else f"refuted for no {name} that was tried",
        ]
        if self.closed_form and self.closed_form != self.holds_at:
            lines.append(f"closed form: proved for {name} = {self.closed_form}")
        if self.holds_at and self.fails_at and not self.sharp:
            lines.append("the values between were not decided within the budget")
        if self.stopped and not self.sharp:
            lines.append(f"the search did not finish: {self.stopped}")
        return lines

    def to_json(self) -> dict[str, Any]:
        names = ("constant", "holds_at", "fails_at", "closed_form", "sharp", "fails_as", "witness", "stopped")
        return {"reading": self.claim.reading} | {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return "\n  ".join([self.claim.reading, *self.findings])


def bracket_of(claim: Claim, family: Family, trials: Sequence[Trial]) -> Bracket:
    """Take the proved and the failing value that lie closest together."""
    proved = [trial for trial in trials if trial.verdict == "proved"]
    failing = [trial for trial in trials if trial.verdict in FAILING]

    def width(holds: Trial, fails: Trial) -> Fraction:
        return abs(holds.position - fails.position)

    def is_sharp(holds: Trial, fails: Trial) -> bool:
        size = min(abs(holds.position), abs(fails.position))
        return width(holds, fails) <= (1 if family.whole else RELATIVE_WIDTH * size or WIDTH_AT_ZERO)

    def preference(pair: tuple[Trial, Trial]) -> tuple[bool, bool, Fraction]:
        # A rational is the easier to use, and the closed form is reported beside it.
        return not is_sharp(*pair), not isinstance(pair[0].value, Number), width(*pair)

    holds, fails, sharp, closed = next(iter(proved), None), next(reversed(failing), None), False, None
    if proved and failing:
        pairs = [(holds, fails) for holds in proved for fails in failing]
        holds, fails = min(pairs, key=preference)
        sharp = is_sharp(holds, fails)
        closed = next((trial for trial in proved if trial.is_closed_form and is_sharp(trial, fails)), None)
    return Bracket(
        claim,
        family.constant,
        holds_at=holds.text if holds else None,
        fails_at=fails.text if fails else None,
        closed_form=closed.text if closed else None,
        sharp=sharp,
        fails_as=fails.verdict if fails else None,
        witness=next(link.witness for link in fails.links if link.verdict == fails.verdict)
        if fails
        else None,
        trials=tuple(trial for trial in trials if any(trial is kept for kept in (holds, fails, closed))),
    )
