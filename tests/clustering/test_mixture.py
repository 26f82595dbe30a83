"""Mixture learning against the groups' own sample means, which only an oracle knows."""

import numpy as np
import pytest

from lemmacheck.clustering import robust_mixture_means
from lemmacheck.clustering.mixture import baselines, filtered_mean, list_decodable_means, multifilter
from lemmacheck.clustering.mixture.attacks import ATTACKS, attacked_mixture
from lemmacheck.clustering.mixture.stages import Candidate, filter_list, outer_stage
from lemmacheck.errors import LemmacheckError


def draw(attack="clusters", seed=0, **options):
    return attacked_mixture(attack, rng=np.random.default_rng(seed), **options)


@pytest.mark.parametrize("attack", ATTACKS)
def test_standard_attacks_cost_nothing_beyond_sampling_error(attack):
    sample = draw(attack)
    means = robust_mixture_means(sample.points, min_weight=0.02)
    assert sample.errors(means).max() <= 1.1 * sample.sampling_floor()
    assert len(means) <= 13


@pytest.mark.parametrize("dimension", [1, 2, 10, 60])
@pytest.mark.parametrize("separation", [6, 40, 1e9])
@pytest.mark.parametrize("weights", [(1,), (0.5, 0.5), (0.7, 0.2, 0.1)])
def test_without_outliers_the_list_is_the_groups_largest_first(dimension, separation, weights):
    sample = draw(n=1000, dimension=dimension, weights=weights, separation=separation)
    means = robust_mixture_means(sample.points, min_weight=min(weights))
    assert len(means) == len(weights)
    assert sample.errors(means).max() <= sample.sampling_floor() + 0.1
    if len(weights) == 3:
        assert np.linalg.norm(means - sample.means, axis=1).max() < 1


@pytest.mark.parametrize(("n", "dimension"), [(10, 2), (10, 100), (40, 10), (1200, 520)])
def test_few_points_for_the_dimension_are_not_shredded(n, dimension):
    sample = draw("near", n=n, dimension=dimension, weights=(0.5, 0.3), distance=30)
    means = robust_mixture_means(sample.points, min_weight=0.3)
    assert sample.errors(means).max() <= 1.1 * sample.sampling_floor()
    assert len(means) <= 3


def test_a_few_near_outliers_do_not_split_a_large_group():
    sample = draw("near", n=41_000, dimension=5, weights=(20 / 41, 20 / 41), distance=2.5, target=0)
    means = robust_mixture_means(sample.points, min_weight=10 / 41)
    assert len(means) == 2
    assert sample.errors(means).max() < 0.1


@pytest.mark.parametrize("min_weight", [1, 0.3, 1e-12])
@pytest.mark.parametrize("copies", [1, 50])
def test_one_point_is_its_own_mean(min_weight, copies):
    assert robust_mixture_means([[3, 4]] * copies, min_weight=min_weight).tolist() == [[3, 4]]


@pytest.mark.parametrize("dimension", [2, 10, 50])
@pytest.mark.parametrize("spread", [2, 10, 1e12])
def test_a_small_group_is_found_inside_a_cloud_of_outliers(dimension, spread):
    sample = draw("near", n=2000, dimension=dimension, weights=(0.3, 0.1, 0.05), distance=3)
    outliers = sample.points[sample.labels < 0]
    sample.points[sample.labels < 0] = outliers.mean(axis=0) + spread * (outliers - outliers.mean(axis=0))
    means = robust_mixture_means(sample.points, min_weight=0.05)
    assert sample.errors(means).max() <= np.sqrt(2 * np.log(1 / 0.05))
    assert len(means) <= 3 + 1.5 * 0.55 / 0.05


def test_a_small_group_is_told_from_a_large_fake_beside_it():
    sample = draw("near", distance=3)
    assert sample.errors(robust_mixture_means(sample.points, min_weight=0.02)).max() < 1.1


def test_sigma_sets_the_groups_scale_and_a_wrong_one_gives_an_empty_list():
    sample = draw(n=2000, dimension=20)
    means = robust_mixture_means(sample.points, min_weight=0.02)
    assert np.allclose(robust_mixture_means(64 * sample.points, min_weight=0.02, sigma=64), 64 * means)
    assert robust_mixture_means(64 * sample.points, min_weight=0.02).shape == (0, 20)


def test_outer_stage_gives_each_group_a_set_without_the_others():
    sample = draw(n=3000, dimension=20)
    sets = outer_stage(sample.points, 0.02, multifilter, np.random.default_rng(0))
    counts = np.array([np.bincount(sample.labels[rows] + 1, minlength=8)[1:] for rows in sets])
    assert ((counts > 0).sum(axis=1) <= 1).all()
    assert np.array_equal(counts.max(axis=0), np.bincount(sample.labels + 1)[1:])


def test_list_filter_drops_averages_duplicates_and_unsupported_candidates():
    points = np.random.default_rng(0).normal(size=(1000, 1)) + np.repeat([-6, 6], 500)[:, None]
    listed = [(0, 0.5), (-6, 0.25), (-6.3, 0.125), (6, 0.25), (20, 0.125)]
    kept = filter_list(points, [Candidate(np.array([float(mean)]), weight) for mean, weight in listed])
    assert [candidate.mean[0] for candidate in kept] == [-6, 6]


def test_list_decoding_finds_a_group_that_outliers_outnumber_nine_to_one():
    sample = draw("line", n=3000, dimension=30, weights=(0.1,))
    means = list_decodable_means(sample.points, 0.1, np.random.default_rng(0))
    assert sample.errors(means).max() <= 1.2 * sample.sampling_floor()
    assert len(means) <= 2 / 0.1


@pytest.mark.parametrize("distance", [3, 5, 50])
@pytest.mark.parametrize("share", [0.1, 0.3])
def test_robust_mean_removes_most_of_the_bias(distance, share):
    sample = draw("near", n=20_000, dimension=5, weights=(1 - share,), distance=distance)
    assert sample.errors(filtered_mean(sample.points)[None])[0] < share
    assert sample.errors(sample.points.mean(axis=0)[None])[0] > 2.5 * share


def test_robust_mean_declines_without_a_majority():
    assert filtered_mean(draw(n=900, dimension=5, weights=(1 / 3,) * 3).points) is None


def test_both_base_learners_can_be_replaced():
    sample = draw(n=900, dimension=5, weights=(0.6, 0.4))
    scales = []

    def shifted_oracle(points, weight, rng):
        scales.append(weight)
        return sample.means + 0.2

    unrefined = robust_mixture_means(
        sample.points, min_weight=0.1, list_learner=shifted_oracle, robust_learner=None
    )
    assert np.array_equal(unrefined, sample.means + 0.2)
    assert scales == pytest.approx([0.1, 1 / 6, 1 / 3, 1 / 4, 1 / 2])
    medians = robust_mixture_means(
        sample.points, min_weight=0.1, robust_learner=lambda x, rng: np.median(x, axis=0)
    )
    assert np.allclose(
        medians, [np.median(sample.points[sample.labels == group], axis=0) for group in (0, 1)]
    )


def test_an_overwhelmed_robust_learner_cannot_lose_a_group():
    sample = draw(n=900, dimension=5, weights=(0.6, 0.4))
    means = robust_mixture_means(sample.points, min_weight=0.1, robust_learner=lambda x, rng: x[0] + 100)
    assert sample.errors(means).max() == pytest.approx(sample.sampling_floor(), abs=0.02)


@pytest.mark.parametrize("min_weight", [0, -0.1, 1.01, np.nan, np.inf, "0.1", None])
def test_a_weight_floor_outside_the_unit_interval_is_refused(min_weight):
    with pytest.raises(LemmacheckError, match=r"min_weight.*\(0, 1\]"):
        robust_mixture_means(np.zeros((5, 2)), min_weight=min_weight)


@pytest.mark.parametrize(
    ("points", "options", "complaint"),
    [
        ([[0, np.nan]], {}, "row 0"),
        ([1, 2, 3], {}, "shape"),
        (np.zeros((0, 2)), {}, "empty"),
        ([[1e200]], {}, "beyond"),
        ([[0]], {"sigma": 0}, "sigma"),
        ([[0]], {"list_learner": lambda *_: np.zeros((1, 2))}, "list_learner"),
        ([[0]], {"robust_learner": lambda *_: [np.nan]}, "robust_learner"),
    ],
)
def test_unusable_input_is_refused(points, options, complaint):
    with pytest.raises(LemmacheckError, match=complaint):
        robust_mixture_means(points, min_weight=0.5, **options)


def test_attacks_have_the_documented_moments():
    options = {"n": 40_000, "dimension": 3, "weights": (0.25, 0.25), "separation": 8}
    near, line, gaussian = (draw(attack, **options) for attack in ("near", "line", "gaussian"))
    assert np.linalg.norm(near.means[0] - near.means[1]) == pytest.approx(8)
    assert np.linalg.norm(near.points[near.labels < 0].mean(axis=0) - near.means[1]) == pytest.approx(
        10, abs=0.05
    )
    assert np.linalg.eigvalsh(np.cov(line.points[line.labels < 0].T)) == pytest.approx(
        [1, 1, 5 + 200 / 3], rel=0.05
    )
    inliers, outliers = gaussian.points[gaussian.labels >= 0], gaussian.points[gaussian.labels < 0]
    assert np.allclose(np.cov(outliers.T), np.cov(inliers.T), atol=0.5)


def test_every_baseline_solves_the_easy_problem():
    sample = draw(n=900, dimension=5, weights=(0.5, 0.3, 0.2))
    rng = np.random.default_rng(0)
    centers = baselines.k_means(sample.points, k=3, rng=rng)
    too_tight, right = baselines.dbscan_means(sample.points, radii=[0.01, 4])
    assert len(too_tight) == 0
    for means in centers, right, baselines.robust_k_means(sample.points, centers + 3, rng=rng):
        assert len(means) == 3
        assert sample.errors(means).max() <= sample.sampling_floor() + 0.1
