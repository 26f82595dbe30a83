"""Random neighbours of claims about sums, sequences and probability, held against brute force.

A random claim of these kinds is nearly always plainly false, and tests no proof rule. So each trial proves a true
claim from the cases, and then spoils it in small ways.
"""

import json
import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from unittest import mock

from benchmarks.fuzzing.audit import RULED_OUT, SHOWN_BY, SLACK_SECONDS, blinded, replayed, search_for
from benchmarks.fuzzing.brute_force import BruteForce
from benchmarks.fuzzing.points import draw_points
from lemmacheck.checking.child import Allow
from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import scalar_part, with_children
from lemmacheck.kernel.beyond.steps import require_meaning
from lemmacheck.kernel.encoding import Rejected, decode_term, fingerprint
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Expr,
    Number,
    Relation,
    all_of,
    call,
    children,
    conjuncts,
)
from lemmacheck.language import parse_claim, show
from lemmacheck.search.beyond import deciding, sum_bounds
from property_tests.oracle import Unclear, Undefined

CASES = Path(__file__).parent.parent / "cases"
FAMILIES = ("sums", "sequences", "probability")
POINTS, NEIGHBOURS = 14, 10
VALUES = [
    Fraction(text) for text in ["0", "0", "1", "1", "-1", "1/2", "1/10", "9/10", "2", "3", "-2", "-1/2", "10"]
]
SWAPS = {"<=": ("<", ">=", "="), ">=": (">", "<=", "="), "<": (">", "="), ">": ("<", "="), "=": ("<", ">")}
RELATIVES = [
    ("sum", "prod", "maximum", "minimum"),
    ("E", "Var"),
    ("Poisson", "Exponential", "ChiSquared", "Bernoulli"),
]
RELATIVES += [
    ("Normal", "Uniform", "Gamma", "Beta", "Binomial"),
    ("min", "max"),
    ("add", "mul"),
    ("log", "sqrt", "exp", "abs", "floor"),
]


def seeds():
    rows = [
        json.loads(line)
        for path in sorted(CASES.glob("steps*.jsonl"))
        for line in path.read_text().splitlines()
    ]
    chosen = (row for row in rows if row["family"] in FAMILIES and row["truth"])
    return [row["statement"] + (f" for {row['conditions']}" if row["conditions"] else "") for row in chosen]


def _changed(node, rng):
    """The node with one small change at or below it."""
    parts = list(children(node))
    places = [
        k for k in range(len(parts)) if not (isinstance(node, Call) and node.function in BINDERS and k == 1)
    ]
    places = [
        k
        for k in places
        if not (isinstance(parts[k], Expr) and (forms.infinite(parts[k]) or forms.index_name(parts[k])))
    ]
    if isinstance(node, Relation) and node.comparison == "~":
        return Relation(node.left, "~", _changed(node.right, rng))
    if isinstance(node, Relation) and node.comparison in SWAPS and rng.random() < 0.2:
        return replace(node, comparison=rng.choice(SWAPS[node.comparison]))
    relatives = next((group for group in RELATIVES if getattr(node, "function", "") in group), None)
    if relatives and rng.random() < 0.15:
        return Call(rng.choice(relatives), node.arguments)
    is_number = isinstance(node, Expr) and getattr(node, "function", "") not in forms.LAWS
    if places and (not is_number or rng.random() < 0.85):
        place = rng.choice(places)
        parts[place] = _changed(parts[place], rng)
        return with_children(node, parts)
    if not is_number:
        return node
    if isinstance(node, Number) and rng.random() < 0.7:
        return Number(node.value + rng.choice([-1, -1, 1, 1, Fraction(1, 2), -2]))
    jump = node + call("floor", node) - call("ceil", node)
    return rng.choice(
        [node + 1, node - 1, -node, node * Fraction(9, 10), node * Fraction(11, 10), node * node / node, jump]
    )


def spoiled(statement, rng):
    conditions, roll = (
        [part for condition in statement.conditions for part in conjuncts(condition)],
        rng.random(),
    )
    if roll < 0.5 or not conditions:
        return replace(statement, conclusion=_changed(statement.conclusion, rng))
    if roll < 0.55 and statement.integers:
        return replace(statement, integers=statement.integers - {rng.choice(sorted(statement.integers))})
    place = rng.randrange(len(conditions))
    part = conditions[place]
    weaker = {"<": "<=", ">": ">=", "=": "<="}.get(getattr(part, "comparison", ""))
    if roll < 0.7 and part not in forms.laws(statement).values():
        del conditions[place]
    else:
        conditions[place] = (
            replace(part, comparison=weaker) if weaker and roll < 0.85 else _changed(part, rng)
        )
    return replace(statement, conditions=tuple(conditions))


def _sequence(rng):
    pool = (
        rng.sample(VALUES, rng.choice([1, 2, 4]))
        if rng.random() < 0.4
        else [value for value in VALUES if 0 < value <= 1]
    )
    terms = [rng.choice(pool) for _ in range(12)]
    if rng.random() < 0.4:
        terms.sort(reverse=rng.random() < 0.6)
    return lambda index: terms[min(index, 12) - 1]


def _normalised(statement, oracle, point):
    """Scale a sequence so that it meets a condition such as sum(p[i], i, 1, n) = 1."""
    for part in statement.conditions:
        if isinstance(part, Relation) and part.comparison == "=" and forms.calls(part.left, "sum"):
            for name in forms.sequence_names(part.left)[:1]:
                total, terms = oracle.value(part.left, point), point[f"{name}[]"]
                if isinstance(total, Fraction) and total:
                    point[f"{name}[]"] = lambda index, terms=terms, total=total: terms(index) / total
    return point


def survey(statement, rng):
    """Return one point for each status that brute force finds."""
    oracle, found = BruteForce(statement), {}
    fixed = tuple(name for name in statement.variables if name not in oracle.laws)
    names = [
        f"{name}[]" for name in forms.sequence_names(all_of(statement.conclusion, *statement.conditions))
    ]
    for point in draw_points(
        replace(scalar_part(statement), variables=fixed, conclusion=all_of()), oracle, rng, POINTS
    ):
        for _ in range(6 if names else 1):
            point = point | {name: _sequence(rng) for name in names if name not in oracle.laws}
            try:
                status = oracle.status(statement, _normalised(statement, oracle, point))
            except (Undefined, Unclear, OverflowError):
                continue
            found.setdefault(
                status,
                {
                    name: [*map(value, range(1, 5))] if callable(value) else value
                    for name, value in point.items()
                },
            )
    return found


def _at_witness(statement, step):
    oracle = BruteForce(statement)
    try:
        point = {name: oracle.value(decode_term(value), {}) for name, value in step["point"].items()}
        for name, head in step["heads"].items():
            variable, tail = step["tails"][name]
            point[f"{name}[]"] = lambda index, head=head, variable=variable, tail=tail: oracle.value(
                decode_term(head[index - 1] if index <= len(head) else tail), {variable: Fraction(index)}
            )
        return oracle.status(statement, point)
    except (KeyError, Unclear, OverflowError):
        return "unclear"


def audit(kind, statement, certificate, statuses):
    def compare(judgement):
        verdict = judgement.verdict
        if verdict in RULED_OUT:
            clashes = sorted(RULED_OUT[verdict] & set(statuses))
            return SHOWN_BY[verdict] in statuses, [f"{status} at {statuses[status]}" for status in clashes]
        status = _at_witness(statement, certificate[verdict]) if verdict in certificate else "unclear"
        confirmed = status == SHOWN_BY[verdict]
        return confirmed, [f"{status} at the witness"] * (not confirmed and status != "unclear")

    return replayed(kind, statement, certificate, compare)


def _blindly(statement, seconds):
    with (
        blinded(),
        mock.patch.object(deciding._Link, "refute", lambda *_: None),
        mock.patch.object(sum_bounds, "looks_false", lambda *_, **__: False),
    ):
        return search_for(statement, seconds).certificate


def trial(seed, index, seconds):
    """Yield the text of each claim before it is decided, and its `Outcome` after."""
    rng, texts = random.Random(f"{seed}/{index}"), seeds()
    random.Random(seed).shuffle(texts)
    statement = parse_claim(texts[index % len(texts)]).statement
    statement = replace(statement, conclusion=rng.choice(statement.links))
    yield Allow(4 * seconds + 3 * SLACK_SECONDS)
    yield show(statement)
    proof = search_for(statement, 4 * seconds).certificate
    yield audit("random", statement, proof, survey(statement, rng))
    decided = pressed = 0
    for neighbour in dict.fromkeys(spoiled(statement, rng) for _ in range(NEIGHBOURS if proof else 0)):
        if neighbour == statement or not _has_meaning(neighbour):
            continue
        yield Allow(2 * seconds + 3 * SLACK_SECONDS)
        yield show(neighbour)
        statuses = survey(neighbour, rng)
        if decided < 3:
            decided += 1
            yield audit("neighbour", neighbour, search_for(neighbour, seconds).certificate, statuses)
        if {"false", "undefined"} & set(statuses):
            yield audit("borrowed proof", neighbour, proof | {"claim": fingerprint(neighbour)}, statuses)
            if pressed < 2:
                pressed += 1
                yield audit("blind search", neighbour, _blindly(neighbour, seconds), statuses)


def _has_meaning(statement):
    try:
        require_meaning(statement)
    except Rejected:
        return False
    return not forms.is_scalar(statement)
