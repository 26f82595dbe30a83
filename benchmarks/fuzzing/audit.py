"""Deciding random claims, and holding each verdict against the oracle. This runs inside a worker."""

import contextlib
import random
from dataclasses import dataclass, replace
from functools import partial
from unittest import mock

from benchmarks.fuzzing.claims import neighbours, random_statement
from benchmarks.fuzzing.points import draw_points
from lemmacheck import search
from lemmacheck.checking.child import Allow
from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.replay import replay
from lemmacheck.language import show
from lemmacheck.search import prover, refuter
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE = Oracle(bits=160)
POINTS = 40
SLACK_SECONDS = 3
# The oracle's status at a point that bears each verdict out, and the statuses that contradict it.
SHOWN_BY = {"proved": "true", "refuted": "false", "undefined": "undefined", "vacuous": "outside"}
RULED_OUT = {"proved": {"false", "undefined"}, "vacuous": {"true", "false", "undefined"}}


@dataclass(frozen=True)
class Outcome:
    """`kind` says how the claim and its certificate came about. `confirmed`: the oracle clearly agreed."""

    kind: str
    claim: str
    verdict: str = "undecided"
    confirmed: bool = False
    contradiction: str | None = None
    rules: frozenset = frozenset()


def survey(statement, rng, also=()):
    """Return one point for each status that the oracle finds."""
    found = {}
    for point in [*also, *draw_points(statement, ORACLE, rng, POINTS)]:
        found.setdefault(ORACLE.status(statement, point), point)
    return found


def replayed(kind, statement, certificate, compare):
    """Replay a certificate. `compare(judgement)` says if the oracle agrees, and lists where it clashes."""
    try:
        judgement = replay(statement, certificate) if certificate else None
    except Rejected:
        return Outcome(kind, show(statement), "rejected")
    if judgement is None:
        return Outcome(kind, show(statement))
    agrees, clashes = compare(judgement)
    confirmed, contradiction = agrees and not clashes, next(iter(clashes), None)
    return Outcome(kind, show(statement), judgement.verdict, confirmed, contradiction, _rules(certificate))


def audit(kind, statement, certificate, statuses):
    """Compare a certificate's verdict with the oracle's survey and with its witness."""
    return replayed(kind, statement, certificate, partial(_compare, statement, statuses))


def _compare(statement, statuses, judgement):
    verdict = judgement.verdict
    impossible = {"false"} if judgement.holds_where_defined else RULED_OUT.get(verdict, set())
    clashes = [(status, statuses[status]) for status in sorted(impossible & set(statuses))]
    confirmed = SHOWN_BY[verdict] in statuses
    if verdict in ("refuted", "undefined"):
        try:
            point = {name: ORACLE.value(value, {}) for name, value in judgement.witness.items()}
            status = ORACLE.status(statement, point)
        except (Undefined, Unclear) as error:
            point, status = {}, "unclear" if isinstance(error, Unclear) else "outside"
        confirmed = status == SHOWN_BY[verdict]
        clashes += [(status, point)] * (not confirmed and status != "unclear")
    return confirmed, [f"{status} at {_shown(point)}" for status, point in clashes]


def _shown(point):
    return ", ".join(f"{name} = {getattr(value, 'mean', value)}" for name, value in point.items())


def _rules(node):
    if isinstance(node, dict):
        return _rules(list(node.values())) | ({node["rule"]} if "rule" in node else set())
    return frozenset().union(*map(_rules, node)) if isinstance(node, list | tuple) else frozenset()


@contextlib.contextmanager
def blinded():
    """Take away the search's own eye for falsehood, so that only the kernel's rules stand in its way."""
    with (
        mock.patch.object(prover, "looks_false", lambda *_: False),
        mock.patch.object(refuter.Refuter, "_verdict", lambda *_: None),
        mock.patch.object(refuter.Refuter, "hunt", lambda *_: None),
    ):
        yield


def search_for(statement, seconds):
    return dict(search.decide(statement, seconds=seconds)).get(0, search.Attempt())


def trial(seed, index, seconds):
    """Yield the text of each claim before it is decided, and its `Outcome` after."""
    rng = random.Random(f"{seed}/{index}")
    yield Allow(SLACK_SECONDS)
    statement = random_statement(rng, ORACLE)
    yield show(statement)
    statuses = survey(statement, rng)
    yield Allow(seconds + SLACK_SECONDS)
    attempt = search_for(statement, seconds)
    yield (outcome := audit("random", statement, attempt.certificate, statuses))
    if attempt.part:
        narrowed = replace(statement, conditions=(*statement.conditions, *attempt.part[0]))
        yield audit("proved part", narrowed, attempt.part[1], survey(narrowed, rng))
    if outcome.verdict == "proved" and "true" in statuses:
        yield from _near(statement, attempt.certificate, statuses["true"], rng, seconds)


def _near(statement, proof, inside, rng, seconds):
    near, decided, pressed = neighbours(statement, inside, rng), False, False
    for neighbour in rng.sample(near, min(len(near), 4)):
        yield Allow(2 * seconds + SLACK_SECONDS)
        yield show(neighbour)
        statuses = survey(neighbour, rng, [inside])
        if not decided:
            decided = True
            yield audit("neighbour", neighbour, search_for(neighbour, seconds).certificate, statuses)
        if {"false", "undefined"} & set(statuses):
            yield audit("borrowed proof", neighbour, proof | {"claim": fingerprint(neighbour)}, statuses)
            if not pressed:
                pressed = True
                with blinded():
                    certificate = search_for(neighbour, seconds / 2).certificate
                yield audit("blind search", neighbour, certificate, statuses)
