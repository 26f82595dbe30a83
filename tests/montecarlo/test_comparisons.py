import json
import math

import numpy as np
import pytest
from scipy import stats

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo import Run, Runner, Table, grid, proportion, quantile


def decide(measured, **options):
    run = Run("test")
    run.compare("bound", measured, **options)
    return run.finish()


def coin(rng, *, p):
    return {"heads": rng.random() < p, "draw": rng.random()}


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        ({"at_most": 0.53}, "consistent"),
        ({"at_most": 0.505}, "inconclusive"),
        ({"at_most": 0.495}, "inconclusive"),
        ({"at_most": 0.47}, "rejected"),
        ({"at_most": math.inf}, "consistent"),
        ({"at_least": 0.47}, "consistent"),
        ({"at_least": 0.505}, "inconclusive"),
        ({"at_least": 0.53}, "rejected"),
        ({"at_least": math.inf}, "rejected"),
        ({"equals": 0.505}, "consistent"),
        ({"equals": 0.505, "tolerance": 0.001}, "inconclusive"),
        ({"equals": 0.53}, "rejected"),
        ({"equals": 0.47}, "rejected"),
    ],
)
def test_the_whole_interval_decides(bound, verdict):
    outcome = decide(proportion(5000, 10_000), **bound)
    assert outcome.comparisons[0].verdict == verdict
    assert outcome.as_expected == (verdict != "rejected")


def test_rounding_does_not_reject_an_attained_bound():
    assert decide(0.1 + 0.2, at_most=0.3).comparisons[0].verdict == "inconclusive"
    assert decide(3, at_most=3).comparisons[0].verdict == "consistent"


@pytest.mark.parametrize(("bound", "position"), [(0.1, "beyond"), (0.9, "within")])
def test_outside_the_hypotheses_nothing_is_confirmed_or_refuted(bound, position):
    outcome = decide(proportion(500, 1000), at_most=bound, inside=False)
    (comparison,) = outcome.comparisons
    assert (comparison.verdict, comparison.position) == ("inconclusive", position)
    assert outcome.as_expected


@pytest.mark.parametrize(("bounds", "as_expected"), [([0.1, 0.9], True), ([0.5, 0.9], False)])
def test_a_control_must_be_rejected_somewhere(bounds, as_expected):
    run = Run("test")
    for bound in bounds:
        run.control("too small", proportion(500, 1000), at_most=bound)
    assert run.finish().as_expected == as_expected


def test_comparisons_share_the_error_probability():
    run = Run("test")
    for _ in range(50):
        run.compare("bound", proportion(30, 100), at_most=1)
    comparison = run.finish().comparisons[0]
    expected = stats.binomtest(30, 100).proportion_ci(1 - 0.001 / 50)
    assert (comparison.low, comparison.high) == pytest.approx(expected)


def test_many_tight_bounds_are_rarely_rejected():
    rng, rejections = np.random.default_rng(0), 0
    for _ in range(200):
        run = Run("test")
        run.error_probability = 0.1
        for successes in rng.binomial(1000, 0.3, size=40):
            run.compare("truth", proportion(successes, 1000), equals=0.3)
        rejections += not run.finish().as_expected
    assert rejections <= stats.binom.isf(1e-4, 200, 0.1)


def test_a_trial_depends_on_its_own_point_and_index_only():
    (alone,) = Run("test").trials(coin, grid(p=[0.5]), count=5)
    other, among = Run("test").trials(coin, grid(p=[0.1, 0.5]), count=40)
    (reseeded,) = Run("test", Runner(seed=1)).trials(coin, grid(p=[0.5]), count=5)
    assert among.trials[:5] == alone.trials
    assert len({*other["draw"], *among["draw"], *reseeded["draw"]}) == 85


def test_a_parameter_that_another_processor_rounds_otherwise_gives_the_same_draws():
    here, there, other = Run("test").trials(coin, grid(p=[0.3, 0.1 + 0.2, 0.30001]), count=5)
    assert list(here["draw"]) == list(there["draw"]) != list(other["draw"])


def test_infinite_ends_still_give_strict_json():
    text = json.dumps(decide(quantile([1.0]), at_most=2).to_json(), allow_nan=False)
    assert json.loads(text)["comparisons"][0]["high"] == "inf"


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: decide(0.5),
        lambda: decide(0.5, at_most=1, at_least=0),
        lambda: decide(0.5, atmost=1),
        lambda: decide(0.5, at_most=math.nan),
        lambda: decide(math.nan, at_most=1),
        lambda: Run("empty").finish(),
        lambda: grid(n=10),
        lambda: Run("test").trials(coin, grid(p=[0.5]), count=0),
        lambda: Run("test").trials(coin, grid(p=[object()]), count=1),
        lambda: Run("test").trials(coin, grid(p=[0.5]), count=3)[0].rate("draw"),
        lambda: Run("test").trials(coin, grid(p=[0.5]), count=3)[0].rate("tails"),
        lambda: Table([{"x": 1}])["y"],
        lambda: Runner(jobs=0),
    ],
)
def test_misuse_gets_a_clear_error(misuse):
    with pytest.raises(LemmacheckError):
        misuse()


def test_text_stays_text_in_csv():
    table = Table([{"label": "=1+1", "x": -0.25}, {"label": 'a,"b"', "n": np.int64(2)}])
    assert table.to_csv() == 'label,x,n\n\'=1+1,-0.25,\n"a,""b""",,2\n'
