import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.spatial import KDTree

from lemmacheck import LemmacheckError
from lemmacheck.clustering import robust_single_linkage
from lemmacheck.neighbors import ball_counts, kth_neighbor_radius
from tests.neighbors.brute_force import NAMES, awkward_points, distances, kth_radii


@pytest.mark.parametrize("name", NAMES)
def test_radii_equal_brute_force_to_the_last_bit(name):
    points = awkward_points(name)
    matrix = distances(points, points)
    for k in (1, 2, 10, 32, 33, len(points) // 3, len(points)):
        np.testing.assert_array_equal(kth_neighbor_radius(points, k=k), kth_radii(matrix, k))


@pytest.mark.parametrize("name", NAMES)
def test_counts_equal_brute_force_at_radii_that_tie_and_just_miss(name):
    points = awkward_points(name)
    matrix = distances(points, points)
    ties = np.quantile(matrix[:50], [0.01, 0.1, 0.6, 1], method="lower")
    for radius in (0, *ties, *np.nextafter(ties, 0), np.inf):
        np.testing.assert_array_equal(ball_counts(points, radius=radius), (matrix <= radius).sum(axis=1))


@pytest.mark.parametrize("name", NAMES)
def test_other_centres_may_each_have_their_own_radius(name):
    points, centers = awkward_points(name), 1.5 * awkward_points(name, seed=1)[:45]
    matrix = distances(centers, points)
    radii = matrix[:, 7]
    counts = ball_counts(points, radius=radii, centers=centers)
    np.testing.assert_array_equal(counts, (matrix <= radii[:, None]).sum(axis=1))


def test_every_size_around_whole_leaves_is_right():
    points = np.random.default_rng(2).random((135, 2))
    for n in range(1, len(points)):
        matrix = distances(points[:n], points[:n])
        np.testing.assert_array_equal(ball_counts(points[:n], radius=0.3), (matrix <= 0.3).sum(axis=1))
        for k in {min(n, 5), n}:
            np.testing.assert_array_equal(kth_neighbor_radius(points[:n], k=k), kth_radii(matrix, k))


@pytest.mark.parametrize("workers", [1, 3])
def test_a_set_large_enough_for_threads_agrees_with_scipy(workers):
    points = np.random.default_rng(3).standard_normal((20_000, 3)) ** 3
    peer = KDTree(points)
    for k in (7, 60):
        radii = kth_neighbor_radius(points, k=k, workers=workers)
        np.testing.assert_allclose(radii, peer.query(points, k=[k])[0][:, 0], rtol=1e-14)
    expected = peer.query_ball_point(points, 0.01, return_length=True)
    np.testing.assert_array_equal(ball_counts(points, radius=0.01, workers=workers), expected)


def test_memory_does_not_grow_with_k():
    points = np.random.default_rng(4).random((10_000, 2))
    robust_single_linkage(points[:100], k=40, alpha=1)
    tracemalloc.start()  # It sees all of it, since the compiled loops cannot allocate.
    robust_single_linkage(points, k=5000, alpha=1, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * len(points)


def test_any_array_layout_is_read_and_left_unchanged():
    values = np.random.default_rng(5).integers(0, 50, (200, 6))
    frozen = values[::2, ::2].astype(float)
    frozen.flags.writeable = False
    expected = kth_radii(distances(frozen, frozen), 4)
    for given in (values[::2, ::2], frozen, np.asfortranarray(frozen), frozen.astype(">f4"), frozen.tolist()):
        np.testing.assert_array_equal(kth_neighbor_radius(given, k=4), expected)
    np.testing.assert_array_equal(frozen, values[::2, ::2])


def test_code_for_a_baseline_processor_gives_the_same_answers(tmp_path):
    points = awkward_points("lattice")
    np.save(tmp_path / "points.npy", points)
    script = (
        "import numpy as np; from lemmacheck.neighbors import kth_neighbor_radius\n"
        "np.save('radii.npy', kth_neighbor_radius(np.load('points.npy'), k=40))"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "radii.npy"), kth_radii(distances(points, points), 40))
    assert list(tmp_path.rglob("*search_by_brackets*.nbc")), "the compiled code was not cached"


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[0.0, 1.0], [np.nan, 0.0]], "NaN or infinity in row 1"),
        ([[np.inf]], "NaN or infinity in row 0"),
        ([], "empty"),
        (np.empty((3, 0)), "empty"),
        ([1.0, 2.0], "reshape"),
        (np.zeros((2, 2, 2)), "shape"),
        ([[1.0], [1.0, 2.0]], "rectangular"),
        ([["1"]], "real numbers"),
        ([[1j]], "real numbers"),
        (np.ma.masked_equal([[1.0], [2.0]], 2), "masked"),
        ([[1e200], [0.0]], "Rescale"),
        ([[1e-200], [0.0]], "Rescale"),
    ],
)
def test_unusable_points_get_a_clear_error(points, message):
    with pytest.raises(LemmacheckError, match=message):
        kth_neighbor_radius(points, k=1)
    with pytest.raises(LemmacheckError, match=message):
        ball_counts(points, radius=1)


@pytest.mark.parametrize("k", [0, -1, 4, 2.5, True, None])
def test_k_must_be_an_integer_from_one_to_n(k):
    with pytest.raises(LemmacheckError, match="k"):
        kth_neighbor_radius(np.eye(3), k=k)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": -1}, "radius"),
        ({"radius": np.nan}, "radius"),
        ({"radius": [1, 2]}, "radius"),
        ({"radius": "1"}, "radius"),
        ({"radius": 1, "centers": np.eye(2)}, "same number of columns"),
        ({"radius": 1, "workers": 0}, "workers"),
    ],
)
def test_unusable_count_options_get_a_clear_error(options, message):
    with pytest.raises(LemmacheckError, match=message):
        ball_counts(np.eye(3), **options)
