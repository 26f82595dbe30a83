"""What a worker does for a claim: search, replay, and put the kernel's judgements into words."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import arb, fmpq

from lemmacheck.checking.child import Allow
from lemmacheck.checking.results import Link
from lemmacheck.kernel.tree import Expr, Formula, Number, Relation, Statement, all_of

# How long the search may overrun its budget before it is killed.
OVERRUN_SECONDS = 0.5
# What replaying may add to the budget, in all, so that a proof found at the last moment is not lost.
GRACE_SECONDS = 2.0
# A stored certificate gets this long, so that its verdict does not hang on the machine's speed.
REPLAY_SECONDS = 30.0
LONGEST_EXACT_SIDE = 24


@dataclass(frozen=True)
class Started:
    """The worker has imported what it needs, and the claim's clock starts."""


@dataclass(frozen=True)
class Finished:
    """The search ended by itself. It was starved if other programs took much of its time."""

    starved: bool


@dataclass(frozen=True)
class Progress:
    """What is now known of one link. `part` is the extra conditions and certificate of `link.proved_if`."""

    index: int
    link: Link
    part: tuple[tuple[Formula, ...], dict[str, Any]] | None = None


def search_links(
    statement: Statement, indices: Sequence[int], seconds: float, explain: bool
) -> Iterator[Allow | Started | Progress | Finished]:
    """Search for certificates of the links with these indices, and replay each as it is found."""
    from lemmacheck.language import show
    from lemmacheck.search import decide

    _import_replay(explain)
    links = statement.links
    if len(indices) < len(links):
        statement = replace(statement, conclusion=all_of(*(links[index] for index in indices)))
    start, start_cpu = time.monotonic(), time.process_time()
    yield Allow(seconds + OVERRUN_SECONDS)
    yield Started()
    for position, attempt in decide(statement, seconds=seconds):
        index = indices[position]
        alone = replace(statement, conclusion=links[index])
        yield Allow(start + seconds + GRACE_SECONDS - time.monotonic())
        if attempt.certificate is not None:
            yield from _judge(index, alone, attempt.certificate, explain)
        else:
            tightest = {name: show(value) for name, value in (attempt.tightest or {}).items()}
            link = Link("", tried=tuple(attempt.tried), tightest=tightest or None)
            if attempt.experiment:
                link = replace(link, experiment=attempt.experiment[0], notes=attempt.experiment[1:])
            yield Progress(index, link)
            yield from _judge_part(Progress(index, link, attempt.part), alone)
        yield Allow(max(start + seconds - time.monotonic(), 0) + OVERRUN_SECONDS)
    elapsed = time.monotonic() - start
    yield Finished(starved=elapsed > seconds / 2 and time.process_time() - start_cpu < 0.7 * elapsed)


def replay_links(
    statement: Statement, stored: Sequence[Progress], seconds: float, explain: bool
) -> Iterator[Allow | Started | Progress]:
    """Replay stored certificates. Unless `explain` is set, this imports neither the search nor SymPy."""
    _import_replay(explain)
    links = statement.links
    yield Started()
    for progress in stored:
        yield Allow(seconds)
        alone = replace(statement, conclusion=links[progress.index])
        if progress.link.certificate is not None:
            yield from _judge(progress.index, alone, progress.link.certificate, explain)
        else:
            yield replace(progress, part=None)
            yield from _judge_part(progress, alone)


def _import_replay(explain: bool) -> None:
    import lemmacheck.kernel.replay
    import lemmacheck.language

    if explain:
        import lemmacheck.search.explain  # noqa: F401


def _judge(index: int, alone: Statement, certificate: dict[str, Any], explain: bool) -> Iterator[Progress]:
    """Yield the verdict first and its trimmings after, so that a slow trimming cannot cost the verdict."""
    from lemmacheck.kernel.encoding import Rejected
    from lemmacheck.kernel.forms import is_scalar
    from lemmacheck.kernel.replay import replay
    from lemmacheck.language import show
    from lemmacheck.language.printing import phrase

    try:
        judgement = replay(alone, certificate)
    except Rejected as error:
        yield Progress(index, Link("", tried=(f"the kernel refused a certificate: {error}",)))
        return
    link = Link(
        "",
        judgement.verdict,
        term=None if judgement.term is None else show(judgement.term),
        holds_where_defined=judgement.holds_where_defined,
        clashing=tuple(show(alone.conditions[number]) for number in judgement.clashing or ()),
        facts=tuple(sorted(judgement.facts or ())),
        uses_z3=judgement.uses_z3,
        notes=tuple(phrase(*note) for note in judgement.notes),
        certificate=certificate,
    )
    if link.verdict in ("refuted", "undefined"):
        link = replace(link, witness={name: show(value) for name, value in judgement.witness.items()})
    yield Progress(index, link)
    sides = alone.conclusion if is_scalar(alone) else judgement.sides
    if link.verdict == "refuted" and isinstance(sides, Relation):
        left, right = side_values(sides, judgement.witness if is_scalar(alone) else {})
        yield Progress(index, replace(link, left=left, right=right))
    if link.verdict in ("proved", "vacuous") and explain:
        from lemmacheck.search.explain import explain as steps

        yield Progress(index, replace(link, steps=tuple(steps(alone, certificate))))


def _judge_part(progress: Progress, alone: Statement) -> Iterator[Progress]:
    from lemmacheck.language import show

    if progress.part:
        extra, certificate = progress.part
        narrowed = replace(alone, conditions=(*alone.conditions, *extra))
        if next(_judge(progress.index, narrowed, certificate, explain=False)).link.verdict == "proved":
            yield replace(progress, link=replace(progress.link, proved_if=tuple(map(show, extra))))


def side_values(relation: Relation, witness: Mapping[str, Expr]) -> tuple[str | None, str | None]:
    """Both sides at a witness: as short fractions, or else to as many digits as tell them apart."""
    from lemmacheck.kernel.points import value

    sides = (relation.left, relation.right)
    exact = [_short_fraction(side, witness) for side in sides]
    for digits in (6, 12, 24, 48):
        balls = [value(side, witness, bits=64 + 16 * digits) for side in sides]
        left, right = (_decimal(ball, digits) for ball in balls)
        if left and right and left != right:
            break
    else:
        left, right = (_decimal(ball, 6) for ball in balls)
        difference = value(relation.left - relation.right, witness, bits=8192)
        if left and right and (difference > 0 or difference < 0):
            # The side that is not exact is written through the other one.
            size = _decimal(abs(difference), 3)
            if exact[0]:
                right = f"{exact[0]} {'-' if difference > 0 else '+'} {size}"
            else:
                left = f"{exact[1] or right} {'+' if difference > 0 else '-'} {size}"
    return exact[0] or left, exact[1] or right


def _short_fraction(side: Expr, witness: Mapping[str, Expr]) -> str | None:
    from lemmacheck.kernel.balls import evaluate, rational

    point = {
        name: rational(value.value) if isinstance(value, Number) else evaluate(value, {})
        for name, value in witness.items()
    }
    number = evaluate(side, point)
    if isinstance(number, fmpq) and number.height_bits() < 100 and len(str(number)) <= LONGEST_EXACT_SIDE:
        return str(number)
    return None


def _decimal(ball: arb, digits: int) -> str | None:
    if not ball.is_finite():
        return None
    if ball.contains(0):
        return "0" if ball.rad() < arb(2) ** -64 else None
    mantissa, mark, exponent = ball.str(digits, radius=False).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}{mark}{exponent}" if mantissa.strip("-0") else None
