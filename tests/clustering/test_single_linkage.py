import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from lemmacheck import LemmacheckError
from lemmacheck.clustering import level_components, robust_single_linkage, survives_cleaning
from tests.neighbors.brute_force import NAMES, awkward_points, distances, kth_radii, merge_levels


def assert_tree_has_levels(tree, levels):
    assert hierarchy.is_valid_linkage(tree.linkage)
    assert hierarchy.is_monotonic(tree.linkage)
    np.testing.assert_array_equal(squareform(hierarchy.cophenet(tree.linkage)), levels)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("k", "alpha"), [(1, 1), (10, 2**0.5), (5, 0.3), (50, 4)])
def test_every_pair_merges_at_its_brute_force_level(name, k, alpha):
    points = awkward_points(name)
    assert_tree_has_levels(
        robust_single_linkage(points, k=k, alpha=alpha), merge_levels(points, k, alpha=alpha)
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_fixed_connection_radius_gives_the_brute_force_tree_and_levels(name):
    points, k = awkward_points(name), 6
    matrix = distances(points, points)
    core = kth_radii(matrix, k)
    radius, limit = np.quantile(core, [0.7, 0.4], method="lower")
    tree = robust_single_linkage(points, k=k, connection_radius=limit)
    assert_tree_has_levels(tree, merge_levels(points, k, limit=limit))
    kept = core <= radius
    expected = np.full(len(points), -1)
    expected[kept] = connected_components(matrix[np.ix_(kept, kept)] <= limit, directed=False)[1]
    np.testing.assert_array_equal(survives_cleaning(points, k=k, radius=radius), kept)
    np.testing.assert_array_equal(
        level_components(points, k=k, radius=radius, connection_radius=limit), expected
    )
    np.testing.assert_array_equal(tree.labels(radius), expected)


def test_alpha_divides_the_distance_and_k_counts_the_point_itself():
    tree = robust_single_linkage([[0], [1], [2], [10], [11], [12]], k=2, alpha=2)
    assert tree.linkage[:, 2].tolist() == [1, 1, 1, 1, 4]
    assert tree.linkage[-1, 3] == 6


def test_a_large_tree_is_the_same_for_any_number_of_threads_and_matches_its_levels():
    points = np.random.default_rng(1).integers(0, 400, (30_000, 2)) / 7
    one, three = (robust_single_linkage(points, k=4, alpha=1, workers=workers) for workers in (1, 3))
    np.testing.assert_array_equal(one.linkage, three.linkage)
    level = np.median(one.linkage[:, 2])
    np.testing.assert_array_equal(
        one.labels(level), level_components(points, k=4, radius=level, connection_radius=level)
    )


def test_a_large_tree_with_k_of_one_is_scipys_single_linkage():
    points = np.random.default_rng(2).standard_normal((8500, 2))
    heights = robust_single_linkage(points, k=1, alpha=1).linkage[:, 2]
    np.testing.assert_allclose(heights, hierarchy.single(points)[:, 2], rtol=1e-14)


def test_connection_and_meeting_levels_are_the_extremes_over_pairs():
    points = awkward_points("gaussian")
    levels, tree = merge_levels(points, 8, alpha=1.5), robust_single_linkage(points, k=8, alpha=1.5)
    left, right = points[:, 0] < -1, points[:, 0] > 1
    assert tree.connection_level(left) == levels[np.ix_(left, left)].max()
    assert tree.meeting_level(left, right) == levels[np.ix_(left, right)].min()
    assert not tree.separates(left, right)


def test_sets_are_separated_only_if_both_have_points_and_connect_before_they_meet():
    points = np.array([[0.0], [1], [2], [10], [11], [12]])
    tree, left = robust_single_linkage(points, k=2, alpha=1), points[:, 0] < 5
    assert tree.separates(left, ~left)
    assert not tree.separates(left, np.zeros(6, bool))
    assert not robust_single_linkage(points, k=2, alpha=8).separates(left, ~left)
    with pytest.raises(LemmacheckError, match="Boolean mask"):
        tree.connection_level([0, 1])


def test_parts_that_never_meet_stay_apart_at_every_level():
    tree = robust_single_linkage([[0], [9], [1]], k=1, connection_radius=2)
    assert tree.linkage[:, 2].tolist() == [0, np.inf]
    assert tree.labels(np.inf).tolist() == [0, 1, 0]


def test_one_point_and_no_survivors_are_ordinary_cases():
    tree = robust_single_linkage([[3.0]], k=1, alpha=1)
    assert tree.linkage.shape == (0, 4)
    assert tree.labels(0).tolist() == [0]
    assert level_components(np.eye(3), k=2, radius=1, connection_radius=4).tolist() == [-1, -1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 4, "alpha": 1}, "more than the 3 points"),
        ({"k": 2}, "either"),
        ({"k": 2, "alpha": 1, "connection_radius": 1}, "either"),
        ({"k": 2, "alpha": 0}, "alpha"),
        ({"k": 2, "connection_radius": np.nan}, "connection_radius"),
    ],
)
def test_unusable_options_get_a_clear_error(options, message):
    with pytest.raises(LemmacheckError, match=message):
        robust_single_linkage(np.eye(3), **options)
