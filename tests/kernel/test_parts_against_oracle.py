"""The parts that every rule leans on, against an independent evaluation."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

from lemmacheck.kernel import signs
from lemmacheck.kernel.calculus import derivative, smoothness
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.encoding import Rejected, encode
from lemmacheck.kernel.factoring import factor
from lemmacheck.kernel.functions import FACTS
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.limits import at_end
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.proofs import subgoals
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.terms import Undefined, number, to_tree, variable
from lemmacheck.language import parse_expression, show
from property_tests.oracle import Unclear
from tests.kernel.random_terms import (
    ORACLE,
    RANGES,
    difference,
    may_fail,
    random_tree,
    setting,
    sign_of,
    value_of,
)

WORDS = list(signs.OF_COMPARISON)


def samples(conditions, count, seed, **options):
    """Yield a context, a tree, its term, and points of the context with the tree's values there."""
    rng = random.Random(f"{seed} {conditions}")
    context, points = setting(conditions)
    for _ in range(count):
        tree = random_tree(rng, rng.choice([2, 3, 3]), **options)
        values = [(point, value_of(tree, point)) for point in rng.choices(points, k=5)]
        values = [(point, value) for point, value in values if value is not None]
        try:
            yield rng, context, tree, convert(tree, context), values
        except Undefined:
            assert not values, show(tree)
        except Rejected:
            continue


@pytest.mark.parametrize("conditions", RANGES)
def test_normal_form_keeps_the_value_and_sign_and_span_contain_it(conditions, count=40, seed=0):
    checked = 0
    for _, context, tree, term, values in samples(conditions, count, seed):
        for point, value in values:
            with suppress(Unclear):
                case = show(tree), point
                assert sign_of(difference(ORACLE.value(to_tree(term), point), value)) & signs.ZERO, case
                assert sign_of(value) & context.sign(term), case
                low, high = context.span(term)
                for end, side in ((low, signs.POSITIVE), (high, signs.NEGATIVE)):
                    gap = difference(value, Fraction(int(end.value.p), int(end.value.q)))
                    assert end.infinite or sign_of(gap) & (side if end.open else side | signs.ZERO), case
                checked += 1
    assert checked > count


@pytest.mark.parametrize("conditions", RANGES)
def test_a_context_keeps_every_point_that_meets_a_new_hypothesis(conditions, count=12, seed=0):
    checked = 0
    for rng, context, tree, term, values in samples(conditions, count, seed):
        for point, value in values[:2]:
            if (sign := sign_of(value)) != signs.ANY:
                narrower = context.assuming(Constraint(term, sign | rng.choice([0, 0, 1, 2, 4])))
                assert not narrower.contradictory, (show(tree), point)
                assert may_fail(Goal(narrower, term, 0, term), point), (show(tree), point)
                for name, own in point.items():
                    assert narrower.sign(variable(name) - number(own)) & signs.ZERO, (show(tree), point)
                checked += 1
    assert checked > count / 2


def random_step(rng, goal):
    """A step of one of the rules that follow a single point."""
    pieces = [*goal.term.summands(), *(atom.term for atom in goal.term.all_atoms)]
    term = encode(rng.choice([random_tree(rng, 1), *map(to_tree, pieces)]))
    divisor = rng.choice(["1", "1", term])
    usable = [
        [title, [encode(to_tree(part)) for part in atom.arguments], encode(random_tree(rng, 0))]
        for title, (record, _) in FACTS.items()
        for atom in goal.term.all_atoms
        if atom.function == record.name
    ]
    facts = rng.sample(usable, min(1, len(usable)))
    options = {
        "split": {"term": term, "cases": rng.choices(WORDS, k=2)},
        "have": {"term": term, "allowed": rng.choice(WORDS)},
        "add": {"term": term, "cases": rng.choices(WORDS, k=2)},
        "factors": {"cases": rng.choices(WORDS, k=len(factor(goal.term)[1]))},
        "logarithms": {"term": term, "divisor": divisor},
        "exponentials": {"divisor": divisor},
        "squares": {"term": term},
        "invert": {"term": term},
        "contrapose": {"index": rng.randrange(3)},
        "drop": {"index": rng.randrange(3)},
        "forget": {"name": rng.choice("xyn")},
        "substitute": {"name": rng.choice("xyn"), "term": term},
        "cite": {"facts": facts},
        "estimate": {"facts": facts, "term": term, "allowed": rng.choice(WORDS)},
        "polynomial": {"facts": facts, "strategy": "real"},
    }
    rule = rng.choice(list(options)[: None if len(goal.term.text) < 40 else -1])
    return {"rule": rule, **options[rule]}


@pytest.mark.parametrize("conditions", RANGES)
def test_a_counterexample_to_a_goal_survives_every_step(conditions, count=10, seed=0):
    checked = 0
    for rng, context, tree, term, values in samples(conditions, count, seed):
        for point, value in values[:1]:
            if (sign := sign_of(value)) == signs.ANY:
                continue
            goal = Goal.of(context, term, rng.choice([kept for kept in range(1, 7) if not kept & sign]))
            assert may_fail(goal, point) and not goal.evident, (show(tree), point)
            for _ in range(8):
                step = random_step(rng, goal)
                with suppress(Rejected, LookupError, ValueError):
                    left = subgoals(goal, step)
                    assert any(may_fail(part, point) for part in left), (show(tree), point, step)
                    checked += 1
    assert checked > count


def is_smooth(term, context, point):
    found = [(value_of(to_tree(part), point), allowed) for part, allowed in smoothness(term, "x", context)]
    return all(value is not None and signs.within(sign_of(value), allowed) for value, allowed in found)


@pytest.mark.parametrize("conditions", RANGES[:4])
def test_a_derivative_matches_the_quotients_on_both_sides_where_the_term_is_smooth(
    conditions, count=40, seed=0
):
    checked = 0
    for _, context, tree, term, values in samples(conditions, count, seed, smooth=True):
        for point, value in values[:3]:
            with suppress(Rejected, Unclear):
                if "x" in term.variables and is_smooth(term, context, point):
                    slope = ORACLE.real(ORACLE.value(to_tree(derivative(term, "x", context)), point))
                    for shift in (Fraction(1, 2**70), Fraction(-1, 2**70)):
                        there = ORACLE.value(to_tree(term), {**point, "x": point["x"] + shift})
                        ratio = ORACLE.real(difference(there, value)) / ORACLE.real(shift)
                        size = 1 + abs(slope) + abs(ORACLE.real(value))
                        assert abs(ratio - slope) < 1e-9 * size, (show(tree), point)
                    checked += 1
    assert checked > count / 3


@pytest.mark.parametrize(("end", "inward"), [(0, 1), (0, -1), (1, -1), (None, 1), (None, -1)])
def test_a_term_approaches_its_limit_or_takes_the_sign_that_is_given(end, inward, count=80, seed=0):
    rng, checked = random.Random(f"{seed} {end} {inward}"), 0
    base = context_of([Constraint(variable("y"), signs.POSITIVE)], frozenset())
    fixed = {"y": Fraction(3, 2), "n": Fraction(2)}
    gaps = (Fraction(1, 2**20), Fraction(1, 2**70))
    path = [{**fixed, "x": -inward / gap if end is None else end + inward * gap} for gap in gaps]
    side = variable("x") * -inward if end is None else (variable("x") - end) * inward
    inside = base.assuming(Constraint(side, signs.POSITIVE))
    for _ in range(count):
        tree = random_tree(rng, 3, smooth=True)
        values = [value_of(tree, point) for point in path]
        with suppress(Rejected, Unclear):
            term = convert(tree, inside)
            if None in values or "x" not in term.variables or not is_smooth(term, inside, path[-1]):
                continue
            found, finite = at_end(term, "x", None if end is None else number(end), inward, base)
            limit = ORACLE.value(to_tree(found), fixed)
            if finite:
                far, near = (abs(ORACLE.real(value) - ORACLE.real(limit)) for value in values)
                assert near < 1e-9 or near < 0.9 * far, show(tree)
            elif sign_of(limit) != signs.ZERO:
                assert sign_of(values[-1]) & sign_of(limit), show(tree)
            checked += 1
    assert checked > count / 10


@pytest.mark.parametrize("text", ["binom_cdf(2 - x, 5, 1/2)", "binomial(x - 1, x)", "floor(-x)", "0^x"])
def test_a_jump_is_neither_smooth_nor_passed_over_by_a_limit(text):
    anywhere = context_of((), frozenset())
    term = convert(parse_expression(text, ["x"]), anywhere)
    with pytest.raises(Rejected):
        list(smoothness(term, "x", anywhere))
    with pytest.raises(Rejected):
        at_end(term, "x", number(0), 1, anywhere)
