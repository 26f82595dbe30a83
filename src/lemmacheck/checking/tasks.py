"""What a worker does for a claim: search, replay, and put the kernel's judgements into words."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lemmacheck.checking.child import Allow
from lemmacheck.checking.results import Link
from lemmacheck.kernel.tree import Formula, Relation, Statement, all_of, variable_names

# How long the search may overrun its budget before it is killed.
OVERRUN_SECONDS = 0.5
# What replaying may add to the budget, in all, so that a proof found at the last moment is not lost.
GRACE_SECONDS = 2.0
# A stored certificate gets this long, so that its verdict does not hang on the machine's speed.
REPLAY_SECONDS = 30.0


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
    from lemmacheck.checking.values import side_values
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
    if link.verdict == "proved" and not is_scalar(alone):
        link = replace(link, notes=(*link.notes, *_held_fixed(alone)))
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


def _held_fixed(statement: Statement) -> Iterator[str]:
    """`1 <= k <= n, n -> oo` may look as if k could grow with n, and so as if more had been proved."""
    from lemmacheck.kernel.beyond.statements import is_limit

    moving = {variable_names(part)[0] for part in statement.conditions if is_limit(part)}
    ranges = [{*variable_names(part)} for part in statement.conditions if not is_limit(part)]
    tied = {name for names in ranges if names & moving for name in names - moving}
    if fixed := [name for name in variable_names(statement.conclusion) if name in tied]:
        yield f"for each fixed {', '.join(fixed)}; `<~` would ask for a uniform bound"


def _judge_part(progress: Progress, alone: Statement) -> Iterator[Progress]:
    from lemmacheck.language import show

    if progress.part:
        extra, certificate = progress.part
        narrowed = replace(alone, conditions=(*alone.conditions, *extra))
        if next(_judge(progress.index, narrowed, certificate, explain=False)).link.verdict == "proved":
            yield replace(progress, link=replace(progress.link, proved_if=tuple(map(show, extra))))
