"""Every field of every function's record, against mpmath: at landmarks, beside them, and at random points.

Each test also requires that the oracle gave a clear answer somewhere, so none can pass by abstaining.
"""

import contextlib
import dataclasses
import functools
import itertools
import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from lemmacheck.kernel.balls import apply_ball
from lemmacheck.kernel.functions import FACTS, FUNCTIONS, PARAMETERS, Function
from lemmacheck.kernel.tree import FALSE, TRUE, Variable, call, expression, relation, variable_names
from property_tests.oracle import Oracle, Unclear, Undefined

STRICT, LANDMARK = Oracle(bits=400), Oracle(bits=400, ties=True)
PI, E, X = call("pi"), call("e"), Variable("x")
TINY = Fraction(1, 10**12)
RATIONAL = [Fraction(halves, 2) for halves in range(-9, 10)]
IRRATIONAL = [
    *(PI * Fraction(twelfths, 12) for twelfths in (-24, -12, -6, 2, 3, 4, 6, 12, 18, 24)),
    *(call("sqrt", n) / divisor for n, divisor in [(2, 2), (3, 1), (3, 2), (3, 3)]),
    -1 / E,
]
EXTREME = [sign * Fraction(10) ** power for sign in (1, -1) for power in (-30, -6, 2, 3, 9)]
# Two and three arguments take every combination of fewer values.
GRID = {
    2: [*map(Fraction, [-3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 2, 2.5, 3, 40]), TINY, -TINY],
    3: [*map(Fraction, [-1, 0, 0.25, 0.5, 1, 2, 5]), 1 - TINY],
}
FIELDS_TESTED = {"name", "arity", "ball", "domain", "rewrites", "smooth", "derivatives", "continuous"}
FIELDS_TESTED |= {
    "trend",
    "ends",
    "extent",
    "signs",
    "at_infinity",
    "facts",
    "reflection",
    "increment",
    "inverse",
}


def random_number(rng):
    match rng.randrange(4):
        case 0:
            return Fraction(rng.randrange(1, 1000), 1000)
        case 1:
            return Fraction(rng.randrange(-5, 30))
        case 2:
            return Fraction(rng.randrange(-8000, 8000), 1000)
    return Fraction(rng.randrange(1, 1000), 100) * Fraction(10) ** rng.randrange(-4, 2)


@functools.cache
def arguments(count):
    """Return (oracle, values) pairs."""
    rng = random.Random(count)
    drawn = [tuple(random_number(rng) for _ in range(count)) for _ in range(60 * count**2)]
    if count != 1:
        return [
            (STRICT, values) for values in [*itertools.product(GRID.get(count, []), repeat=count), *drawn]
        ]
    landmarks = [LANDMARK.value(expr, {}) for expr in IRRATIONAL]
    rounded = [Fraction(float(value)) for value in landmarks]
    beside = [value + step for value in [*RATIONAL, *rounded] for step in (-TINY, TINY)]
    return [
        *((LANDMARK, (value,)) for value in [*RATIONAL, *landmarks]),
        *((STRICT, values) for values in [*((value,) for value in [*beside, *EXTREME]), *drawn]),
    ]


@functools.cache
def samples(name):
    """Return (oracle, point, value) triples. The value is None where the function is undefined."""
    count, found = FUNCTIONS[name].arity, []
    count = 2 if count is None else count
    # The polygamma functions are slow in mpmath, and share one definition.
    for oracle, values in arguments(count)[:: 5 if name.startswith("polygamma") else 1]:
        point = dict(zip(PARAMETERS, values, strict=False))
        with contextlib.suppress(Unclear):
            try:
                found.append((oracle, point, oracle.apply(name, *values)))
            except Undefined:
                found.append((oracle, point, None))
    return found


def defined_samples(name):
    return [sample for sample in samples(name) if sample[2] is not None]


def assert_everywhere(cases, claim):
    """`claim(*case)` is True, False, or None where it does not apply. Undefined terms fail the test."""
    confirmed = 0
    for case in cases:
        with contextlib.suppress(Unclear):
            outcome = claim(*case)
            assert outcome is not False, {name: float(value) for name, value in case[1].items()}
            confirmed += outcome is True
    assert confirmed


def met(oracle, condition, point):
    try:
        return oracle.holds(condition, point)
    except Undefined:
        return False


def each(field):
    """One test for each item of this field, in each record."""
    items = [
        (name, *pair) for name, record in FUNCTIONS.items() for pair in enumerate(getattr(record, field))
    ]
    return [pytest.param(*item, id=f"{item[0]}-{item[1]}") for item in items if item[2] is not None]


def having(test):
    return pytest.mark.parametrize("name", [name for name, record in FUNCTIONS.items() if test(record)])


def is_written_out(record):
    """Whether the normal form always rewrites it, so that its other fields are never read."""
    return any(condition == TRUE for condition, _ in record.rewrites)


def agree(oracle, first, second):
    """False if the values clearly differ, True if they agree to many digits, and else None."""
    with contextlib.suppress(Unclear):
        return oracle.compare(first, second) == 0
    first, second = oracle.real(first), oracle.real(second)
    return bool(abs(first - second) <= 1e-40 * abs(first) + 1e-90) or None


def to_ball(value, radius=0):
    return arb(fmpq(*value.as_integer_ratio())) + arb(0, radius)


def encloses(ball, oracle, value):
    mantissa, exponent = ball.mid().man_exp()
    middle = oracle.mp.ldexp(int(mantissa), int(exponent))
    radius = oracle.mp.ldexp(*map(int, ball.rad().man_exp()))
    slack = getattr(value, "spread", 0) * 1000 + abs(middle) * 1e-100
    return bool(abs(oracle.real(value) - middle) <= radius + slack)


def test_no_field_of_a_record_goes_untested():
    assert {field.name for field in dataclasses.fields(Function)} == FIELDS_TESTED


@having(bool)
def test_domain_is_exactly_where_there_is_a_value(name):
    domain = FUNCTIONS[name].domain
    assert_everywhere(
        samples(name), lambda oracle, point, value: met(oracle, domain, point) == (value is not None)
    )


@having(bool)
@pytest.mark.parametrize("radius", [0, 1e-9, 0.25, 1])
def test_a_finite_ball_holds_the_value_and_lies_in_the_domain(name, radius):
    def claim(oracle, point, value):
        if not all(isinstance(argument, Fraction) for argument in point.values()):
            return None
        for wide in range(len(point) or 1):
            # The point lies near the edge of one argument's ball, where an enclosure is most easily wrong.
            shift = Fraction(radius) * rng.choice([-1, 1]) * Fraction(99, 100)
            balls = [
                to_ball(argument + shift, radius) if index == wide else to_ball(argument)
                for index, argument in enumerate(point.values())
            ]
            ball = apply_ball(name, balls)
            finite.append(ball.is_finite())
            if finite[-1] and (value is None or not encloses(ball, oracle, value)):
                return False
        return True

    rng, finite = random.Random(0), []
    with ctx.workprec(80):
        assert_everywhere(samples(name), claim)
    assert any(finite) or radius >= 0.25


@pytest.mark.parametrize(("name", "index", "rewrite"), each("rewrites"))
def test_a_rewrite_is_defined_and_keeps_the_value(name, index, rewrite):
    def claim(oracle, point, value):
        if not met(oracle, rewrite[0], point):
            return None
        return agree(oracle, value, oracle.value(expression(rewrite[1]), point))

    assert_everywhere(defined_samples(name), claim)


@pytest.mark.parametrize(("name", "index", "sign"), each("signs"))
def test_a_sign_holds_under_its_condition(name, index, sign):
    goal = relation(Variable("value"), sign[1], 0)
    assert_everywhere(
        defined_samples(name),
        lambda oracle, point, value: (
            oracle.holds(goal, {"value": value}) if met(oracle, sign[0], point) else None
        ),
    )


@pytest.mark.parametrize("title", FACTS)
def test_a_fact_is_defined_and_true_under_its_condition(title):
    function, fact = FACTS[title]
    cases, rng = defined_samples(function.name), random.Random(title)
    if "a" in variable_names(fact.relation):
        cases = [
            (STRICT, point | {"a": a}, value)
            for _, point, value in cases
            for a in (point["x"], rng.choice(RATIONAL), random_number(rng))
        ]

    def claim(oracle, point, _):
        if not met(oracle, fact.condition, point):
            return None
        if fact.relation.comparison != "=":
            return oracle.holds(fact.relation, point)
        left, right = (oracle.value(side, point) for side in (fact.relation.left, fact.relation.right))
        return agree(oracle, left, right)

    assert_everywhere(cases, claim)


def test_no_two_facts_share_a_name():
    assert len(FACTS) == sum(len(record.facts) for record in FUNCTIONS.values())


def moved(oracle, point, index, step):
    return point | {PARAMETERS[index]: oracle.apply("add", point[PARAMETERS[index]], step)}


@pytest.mark.parametrize(("name", "index", "derivative"), each("derivatives"))
def test_a_derivative_matches_the_quotients_on_both_sides_wherever_smooth(name, index, derivative):
    def claim(oracle, point, value):
        if not met(oracle, FUNCTIONS[name].smooth, point):
            return None
        slope = oracle.value(expression(derivative), point)
        for step in (Fraction(1, 10**55), Fraction(-1, 10**55)):
            nearby = moved(STRICT, point, index, step)
            rise = STRICT.apply("add", STRICT.apply(name, *nearby.values()), STRICT.apply("neg", value))
            quotient = STRICT.real(rise) / STRICT.real(step)
            error = abs(quotient - STRICT.real(slope))
            if not STRICT.holds(FUNCTIONS[name].smooth, nearby) or error > 1e-15 * abs(quotient) + 1e-45:
                return False
        return True

    assert_everywhere(defined_samples(name), claim)


@having(lambda record: record.smooth != FALSE)
def test_smooth_lies_inside_the_domain(name):
    # binom_cdf is smooth in its chance alone, so a number of trials that is not whole does not count.
    cases = [case for case in samples(name) if name != "binom_cdf" or case[1]["y"].denominator == 1]
    smooth = FUNCTIONS[name].smooth
    assert_everywhere(
        cases, lambda oracle, point, value: value is not None if met(oracle, smooth, point) else None
    )


@having(lambda record: record.continuous and record.arity != 0 and not is_written_out(record))
def test_a_continuous_function_has_no_jump_even_at_the_edge_of_its_domain(name):
    record, step = FUNCTIONS[name], Fraction(1, 10**80)
    skipped = {index for index, derivative in enumerate(record.derivatives) if derivative is None}

    def claim(_, point, value):
        # A shape as small as 1e-12 is Hölder continuous with an exponent that no step could show.
        if any(0 < abs(STRICT.real(argument)) < 0.2 for argument in point.values()) and len(point) > 1:
            return None
        outcome = None
        for index, shift in itertools.product({*range(len(point))} - skipped, (step, -step)):
            with contextlib.suppress(Undefined):
                nearby = STRICT.apply(name, *moved(STRICT, point, index, shift).values())
                if abs(STRICT.real(nearby) - STRICT.real(value)) > 1e-6 * (1 + abs(STRICT.real(value))):
                    return False
                outcome = True
        return outcome

    assert_everywhere(defined_samples(name), claim)


@having(lambda record: record.trend)
def test_a_trend_is_strict_and_its_domain_is_an_interval(name):
    ordered = sorted(samples(name), key=lambda sample: STRICT.real(sample[1]["x"]))
    runs = [defined for defined, _ in itertools.groupby(sample[2] is not None for sample in ordered)]
    assert runs.count(True) == 1
    pairs = itertools.pairwise(sample for sample in ordered if sample[2] is not None)
    assert_everywhere(
        [(before[2], after[1], after[2]) for before, after in pairs if before[1] != after[1]],
        lambda before, _, after: STRICT.compare(after, before) == FUNCTIONS[name].trend,
    )


@having(lambda record: record.extent != (None, None))
def test_values_stay_within_the_extent(name):
    def claim(oracle, _, value):
        bounds = zip(FUNCTIONS[name].extent, (-1, 1), strict=True)
        return all(
            bound is None or oracle.compare(value, oracle.value(expression(bound), {})) != beyond
            for bound, beyond in bounds
        )

    assert_everywhere(defined_samples(name), claim)


@having(lambda record: record.trend)
@pytest.mark.parametrize("side", [0, 1])
def test_a_monotone_function_tends_to_its_extent_at_the_ends_of_its_domain(name, side):
    record, outward, step = FUNCTIONS[name], 2 * side - 1, Fraction(1, 10**60)
    end, limit = record.ends[side], record.extent[side if record.trend > 0 else 1 - side]
    if end is None:
        near = Fraction(outward * 10**20)
    else:
        near = STRICT.value(expression(end) - outward * step, {})
        with pytest.raises(Undefined):
            STRICT.value(call(name, expression(end) + outward * step), {})
    value = STRICT.real(STRICT.apply(name, near))
    if limit is None:
        assert value * outward * record.trend > 40
    else:
        assert abs(value - STRICT.real(STRICT.value(expression(limit), {}))) < 1e-15


@having(lambda record: record.at_infinity is not None)
def test_the_form_at_infinity_errs_by_the_eighth_power(name):
    error = (call(name, X) - FUNCTIONS[name].at_infinity) * X**8
    sizes = [abs(STRICT.real(STRICT.value(error, {"x": Fraction(10**power)}))) for power in (2, 4, 8)]
    assert max(sizes) <= 2 * sizes[0] + 1e-30


@having(lambda record: record.reflection is not None)
def test_a_reflection_keeps_the_value(name):
    mirrored = FUNCTIONS[name].reflection
    assert_everywhere(
        defined_samples(name),
        lambda oracle, point, value: agree(oracle, value, oracle.value(mirrored, point)),
    )


@having(lambda record: record.increment is not None)
def test_an_increment_is_the_step_from_x_to_x_plus_one(name):
    stepped_back = call(name, X + 1) - FUNCTIONS[name].increment
    cases = [
        (STRICT, point, value) for _, point, value in defined_samples(name) if STRICT.sign(point["x"]) > 0
    ]
    assert_everywhere(
        cases, lambda oracle, point, value: agree(oracle, value, oracle.value(stepped_back, point))
    )


@having(lambda record: record.inverse is not None)
def test_an_inverse_gives_the_argument_back(name):
    inverse = FUNCTIONS[name].inverse
    assert FUNCTIONS[name].trend
    assert_everywhere(
        defined_samples(name),
        lambda oracle, point, value: agree(oracle, point["x"], oracle.value(inverse, {"x": value})),
    )
