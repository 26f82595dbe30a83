"""The list of means follows the points through permutations, rotations and translations."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from lemmacheck.clustering import robust_mixture_means
from lemmacheck.clustering.mixture.attacks import ATTACKS, attacked_mixture

few = settings(max_examples=30, deadline=None, derandomize=True)
MIN_WEIGHT = 0.1


@st.composite
def attacked_samples(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sample = attacked_mixture(
        draw(st.sampled_from(ATTACKS)),
        rng=rng,
        n=draw(st.integers(300, 600)),
        dimension=draw(st.integers(1, 12)),
        weights=[*draw(st.lists(st.floats(0.1, 0.3), max_size=3)), MIN_WEIGHT],
        separation=draw(st.floats(3, 60)),
        distance=draw(st.floats(1, 20)),
    )
    return sample, rng


def learn(points):
    return robust_mixture_means(points, min_weight=MIN_WEIGHT, rng=1)


def assert_same_rows(first, second):
    assert first.shape == second.shape
    assert cdist(first, second).min(axis=1).max() < 1e-6


@few
@given(attacked_samples())
def test_the_order_of_the_rows_changes_nothing(case):
    sample, rng = case
    assert_same_rows(learn(rng.permutation(sample.points)), learn(sample.points))


@few
@given(attacked_samples())
def test_rotating_or_reflecting_the_points_does_the_same_to_the_list(case):
    sample, rng = case
    rotation = np.linalg.qr(rng.normal(size=(sample.points.shape[1],) * 2)).Q * rng.choice([-1, 1])
    assert_same_rows(learn(sample.points @ rotation), learn(sample.points) @ rotation)


@few
@given(attacked_samples(), st.sampled_from([1, 1e3, 1e6]))
def test_translating_the_points_translates_the_list(case, length):
    sample, rng = case
    shift = length * rng.normal(size=sample.points.shape[1])
    assert_same_rows(learn(sample.points + shift), learn(sample.points) + shift)


@few
@given(attacked_samples())
def test_no_group_is_lost_and_the_list_stays_short(case):
    sample, _ = case
    means = learn(sample.points)
    assert sample.errors(means).max() <= sample.sampling_floor() + np.sqrt(2 * np.log(1 / MIN_WEIGHT))
    assert len(means) <= len(sample.means) + 2 * np.mean(sample.labels < 0) / MIN_WEIGHT + 1
