"""Random claims with integrals, extrema, limits, derivatives, expansions and hidden constants.

A term is claimed to equal whatever closed form the search proposes for it, or is compared with a number near
the oracle's value. Claims that the oracle finds false also go to a search that cannot refute.
"""

import contextlib
import random
import re
import time
from dataclasses import replace
from fractions import Fraction
from functools import partial
from unittest import mock

from benchmarks.fuzzing.audit import RULED_OUT, SHOWN_BY, SLACK_SECONDS, blinded, replayed, search_for
from benchmarks.fuzzing.claims import fill, random_range, random_term
from benchmarks.fuzzing.numerical import Numerical
from benchmarks.fuzzing.points import draw_points
from lemmacheck.checking.child import Allow
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import is_asymptotic, is_limit, replaced, scalar_part
from lemmacheck.kernel.encoding import Rejected, fingerprint
from lemmacheck.kernel.replay import replay
from lemmacheck.kernel.tree import TRUE, Relation, expression
from lemmacheck.language import parse_claim, show
from lemmacheck.search import beyond
from lemmacheck.search.beyond import deciding
from lemmacheck.search.beyond.engine import FAILURES, Search, TimeUp
from lemmacheck.search.beyond.general import simplified
from property_tests.oracle import Unclear, Undefined

ORACLE, FINE = Numerical(bits=160), Numerical(bits=700)
POINTS = 6
BOUND = r"\bt\b"
BODIES = (  # noqa: SIM905
    "t^U; t^U*exp(-V*t); exp(U*t - t^2); 1/(t - U); 1/(t^2 + U); abs(t - U); min(t, U)*V; max(t^2, U); t^U*log(t); "
    "U*t - exp(t); U/t + V*t; floor(t)*U; sqrt(U - t^2); (1 - t)^U*t^V; min(1, U*exp(-t)); sin(U*t)/t; U^t; t/t; "
    "(1 + U/t)^t; (t^2 - U^2)/(t - U); 0^t; (-1)^t; t*abs(t); log(1 + U*t)/t; exp(-1/t); 1/(t*log(t)^U); t^t"
).split("; ")
LOWS, HIGHS = ["0", "0", "0", "1", "-1", "-oo", "x", "1/2", "2"], ["1", "1", "2", "oo", "oo", "x", "0", "pi"]
PARAMETERS = ["x", "x", "1", "2", "-1", "1/2", "-1/2", "0", "-x", "-2"]
SIZES = [
    "1",
    "1",
    "t",
    "t^2",
    "t^3",
    "1/t",
    "1/t^2",
    "sqrt(t)",
    "log(t)",
    "exp(t)",
    "exp(-t)",
    "t^x",
    "x*t",
    "t*log(t)",
]
POWERS = ["-3", "-2", "-3/2", "-1", "-1/2"]
SHAPES = ["U", "U", "U - V", "U - t", "U - 1", "U/V", "log(U)"]
# For each order: the trends of the ratio that it allows.
ALLOWED = {
    "O": {"vanishes", "settles"},
    "o": {"vanishes"},
    "Theta": {"settles"},
    "Omega": {"settles", "grows"},
    "omega": {"grows"},
}


def _body(rng):
    if rng.random() < 0.5:
        return fill(rng.choice(BODIES), U=rng.choice(PARAMETERS), V=rng.choice(PARAMETERS))
    return random_term(rng, ["t", "t", "t", "x"], rng.choice([1, 1, 2, 2, 3]))


def _text(rng):
    body, condition, kind = _body(rng), random_range(rng, "x")[0], rng.randrange(10)
    if rng.random() < 0.1:
        value = re.sub(BOUND, "(x)", body)
        return f"integral({body}, t, 0, x) {rng.choice(['<=', '>='])} x*({value}) for {condition}"
    if kind < 4:
        form = "integral" if kind < 3 else rng.choice(["sup", "inf"])
        return f"{form}({body}, t, {rng.choice(LOWS)}, {rng.choice(HIGHS)}) = 0 for {condition}"
    if kind == 4:
        return f"limit({body}, t, {rng.choice(['0', '0', '1', 'oo', 'oo', '-oo', 'x'])}) = 0 for {condition}"
    if kind == 5:
        if rng.random() < 0.1:
            body = f"integral({re.sub(BOUND, 's', body)}, s, {rng.choice(LOWS)}, t)"
        return f"diff({body}, t) = 0 for {condition}, {random_range(rng, 't')[0]}"
    if kind == 6:
        sign = rng.choice(["<~", ">~", "<~[x]"])
        return (
            f"{body} {sign} {rng.choice([_body(rng), *SIZES])} for {condition}, {random_range(rng, 't')[0]}"
        )
    end = rng.choice(["oo", "oo", "oo, t integer", "0", "0, t > 0", "0, t > 0", "1", "-oo"])
    order = f"{rng.choice([*ALLOWED, 'O', 'O'])}({rng.choice(SIZES)})"
    if kind == 9:
        power, ends = rng.choice(POWERS), rng.choice(["1, t", "1, t", "t, oo"])
        lead = rng.choice(["0", "log(t)", f"t^({power} + 1)/({power} + 1)"])
        return f"sum(k^({power}), k, {ends}) - {lead} = {order} for t -> oo, t integer, t >= 1, {condition}"
    left = fill(rng.choice(SHAPES), U=body, V=_body(rng))
    return f"{left} {rng.choice(['=', '=', '=', '<=', '>='])} {order} for t -> {end}, {condition}"


def _points(statement, rng):
    names = tuple(
        name for name in statement.variables if not any(map(is_limit, statement.conditions)) or name == "x"
    )
    kept = tuple(
        part for part in scalar_part(statement).conditions if "t" in names or " t" not in f" {show(part)}"
    )
    plain = replace(
        statement, variables=names, conditions=kept, conclusion=TRUE, integers=statement.integers & {*names}
    )
    modest = (point for point in draw_points(plain, ORACLE, rng, 30) if ORACLE.status(plain, point) == "true")
    return [point for point in modest if all(map(_is_modest, point.values()))][:POINTS]


def _is_modest(value):
    """Extreme parameters postpone the asymptotic regime beyond what the oracle can reach."""
    return abs(value) <= 6 and all(
        value == mark or abs(value - mark) >= Fraction(1, 10) for mark in (-1, 0, 1, 2, 3)
    )


def _claim(rng):
    """A claim, with a right side that the prover has a chance with."""
    statement = parse_claim(_text(rng)).statement
    if is_asymptotic(statement) or statement.conclusion.comparison != "=":
        return statement
    term, search = statement.conclusion.left, Search()
    search.start_round(0, 0.1, time.monotonic() + 0.5)
    with contextlib.suppress(TimeUp, *FAILURES):
        if rng.random() < 0.7 and forms.is_scalar(value := simplified(statement, term, search)):
            return replace(statement, conclusion=Relation(term, "=", value))
    level = Fraction(0)
    with contextlib.suppress(Undefined, Unclear, IndexError, OverflowError):
        level = Fraction(float(ORACLE.value(term, _points(statement, rng)[0]))).limit_denominator(20)
    return replace(
        statement,
        conclusion=Relation(
            term, rng.choice(["<=", ">="]), expression(level + Fraction(rng.choice([-1, 1]), 10))
        ),
    )


def _expansion_holds(relation, points):
    kind, (size,) = relation.right.function, relation.right.arguments
    for far in (2**32, 2**64):
        FINE.value(relation.left + size, points(Fraction(far)))
    try:
        trend, sign = FINE.ratio_trend(relation.left, size, points)
    except Undefined:
        raise Unclear from None
    if relation.comparison == "=":
        if sign < 0 and kind not in ("O", "o") and trend in ALLOWED[kind]:
            raise Unclear
        return trend in ALLOWED[kind]
    upward = (relation.comparison == ">=") == (FINE.sign(FINE.value(size, points(Fraction(2**64)))) > 0)
    if kind in ("O", "o"):
        return trend in ALLOWED[kind] or (sign > 0) == upward
    if upward:
        return sign > 0 and trend in ALLOWED["omega" if kind == "omega" else "Omega"]
    return kind != "Theta" or not (sign > 0 and trend == "grows")


def _status(test):
    try:
        return "true" if test() else "false"
    except Undefined:
        return "undefined"
    except (Unclear, OverflowError):
        return "unclear"


def survey(statement, rng, constant=None):
    """Return one point for each status that the oracle finds. A hidden constant must be given."""
    relation, found = statement.conclusion, {}
    if hidden := forms.calls(relation, "multiple"):
        if constant is None:
            return found
        relation = replaced(relation, {hidden[0]: constant * hidden[0].arguments[0]})
    ends = [part.right for part in statement.conditions if is_limit(part)]
    for point in _points(statement, rng):
        if not ends:
            found.setdefault(_status(lambda point=point: ORACLE.holds(relation, point)), point)
            continue
        way = forms.infinite(ends[0])
        for side in (1, -1)[: 1 if way or any(show(part) == "t > 0" for part in statement.conditions) else 2]:

            def points(far, side=side, point=point, way=way):
                return point | {"t": far * way if way else ends[0].value + side / far}

            found.setdefault(_status(lambda points=points: _expansion_holds(relation, points)), point)
    return found


def _hidden_constant_holds(relation, points):
    sides = [
        side.arguments[0] if forms.hides_constant(side) else side for side in (relation.left, relation.right)
    ]
    smaller, larger = sides[:: 1 if relation.comparison == "<=" else -1]
    small, large = (FINE.sign(FINE.value(side, points(Fraction(2**64)))) for side in (smaller, larger))
    if small * large <= 0:
        return small <= large
    return FINE.ratio_trend(smaller, larger, points)[0] != ("grows" if small > 0 else "vanishes")


def _at_witness(statement, witness):
    def points(far):
        return {name: FINE.value(value, {"m": far}) for name, value in witness.items()}

    relation = statement.conclusion
    if not is_asymptotic(statement):
        return _status(lambda: ORACLE.holds(relation, points(None)))
    if FINE.status(replace(scalar_part(statement), conclusion=TRUE), points(Fraction(2**16))) == "outside":
        return "outside"
    test = _hidden_constant_holds if forms.hides_constant(relation) else _expansion_holds
    return _status(lambda: test(relation, points))


def audit(kind, statement, certificate, rng, statuses):
    return replayed(kind, statement, certificate, partial(_compare, statement, rng, statuses))


def _compare(statement, rng, statuses, judgement):
    verdict = judgement.verdict
    if verdict in RULED_OUT:
        for constant in (fields["constant"] for _, fields in judgement.notes if "constant" in fields):
            statuses = survey(statement, rng, constant)
        clashes = [f"{status} at {statuses[status]}" for status in sorted(RULED_OUT[verdict] & set(statuses))]
        # An equation that holds is as much as the oracle can see within its error.
        return "true" in statuses, clashes
    try:
        status = _at_witness(statement, judgement.witness)
    except Unclear:
        status = "unclear"
    # Along a path, the kernel may tell either of two faults, and may pick a subsequence that the oracle misses.
    excused = {SHOWN_BY[verdict], "unclear", *(("false", "undefined") if is_asymptotic(statement) else ())}
    witness = {name: show(value) for name, value in judgement.witness.items()}
    return status == SHOWN_BY[verdict], [f"{status} at {witness}"] * (status not in excused)


def trial(seed, index, seconds):
    """Yield the text of each claim before it is decided, and its `Outcome` after."""
    rng, statement = random.Random(f"{seed}/{index}"), None
    yield Allow(4 * SLACK_SECONDS)
    beyond.load()
    while statement is None:
        with contextlib.suppress(LemmacheckError):
            statement = _claim(rng)
    yield Allow(2 * seconds + 6 * SLACK_SECONDS)
    yield show(statement)
    certificate, statuses = search_for(statement, seconds).certificate, {}
    if certificate and certificate["verdict"] in ("proved", "vacuous"):
        statuses = survey(statement, rng)
    yield (outcome := audit("random", statement, certificate, rng, statuses))
    if outcome.verdict in ("refuted", "undefined") and outcome.confirmed:
        with blinded(), mock.patch.object(deciding._Link, "refute", lambda *_: None):
            blind = search_for(statement, seconds / 2).certificate
        yield audit("blind search", statement, blind, rng, {"false": "the witness"})
    elif outcome.verdict == "proved":
        wider = parse_claim(f"x = x for {random_range(rng, 'x')[0]}").statement
        kept = tuple(part for part in statement.conditions if " x" not in f" {show(part)}")
        moved = replace(
            statement,
            conditions=(*kept, *wider.conditions),
            integers=statement.integers - {"x"} | wider.integers,
        )
        borrowed = certificate | {"claim": fingerprint(moved)}
        with contextlib.suppress(Rejected):
            replay(moved, borrowed)
            statuses = survey(moved, rng)
        yield audit("borrowed proof", moved, borrowed, rng, statuses)
