"""Spectral splits against dense linear algebra and planted clusters."""

import numpy as np
import pytest
from scipy.linalg import block_diag, null_space
from scipy.sparse import eye_array
from scipy.spatial.distance import cdist

from lemmacheck.clustering import (
    BlockModel,
    fiedler_vector,
    ratio_min_cut,
    spectral_clusters,
    spectral_hierarchy,
    spectral_split,
)
from lemmacheck.clustering.block_matrix import NOISES, symmetric_noise
from lemmacheck.clustering.spectral import same_partition
from lemmacheck.errors import LemmacheckError


def dense_fiedler_vector(matrix):
    basis = null_space(np.ones((1, len(matrix))))
    laplacian = np.diag(matrix.sum(axis=1)) - matrix
    return basis @ np.linalg.eigh(basis.T @ laplacian @ basis)[1][:, 0]


def kernel_on_a_line(rng, n):
    points = rng.uniform(0, 30, (n, 1))
    return np.exp(-cdist(points, points, "sqeuclidean"))


@pytest.mark.parametrize("n", [2, 3, 40, 161, 400])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng, n: BlockModel.hierarchy(n).sample(sigma=2, rng=rng),
        lambda rng, n: symmetric_noise(n, rng=rng),
        lambda rng, n: symmetric_noise(n, rng=rng) - 50,
        lambda rng, n: kernel_on_a_line(rng, n) + 1e-3,
    ],
    ids=["blocks", "pure noise", "negative", "crowded eigenvalues"],
)
def test_fiedler_vector_matches_a_dense_solver(make, n):
    matrix = make(np.random.default_rng(n), n)
    assert abs(fiedler_vector(matrix) @ dense_fiedler_vector(matrix)) == pytest.approx(1, abs=1e-6)


def test_split_survives_an_indefinite_laplacian():
    model = BlockModel(BlockModel.hierarchy(300).levels, base=-0.2)
    matrix = model.sample(sigma=0.5, rng=np.random.default_rng(0))
    second = np.linalg.eigh(np.diag(matrix.sum(axis=1)) - matrix)[1][:, 1]
    assert np.ptp(second) < 1e-9, "the second eigenvector should be the constant one here"
    assert same_partition(spectral_split(matrix), model.levels[0])


@pytest.mark.parametrize("sizes", [(3, 4), (5, 5, 5), (1, 9), (100, 100, 100), (1, 299)])
def test_split_never_cuts_a_connected_component(sizes):
    matrix = block_diag(*(np.ones((size, size)) for size in sizes))
    side = spectral_split(matrix)
    assert side.any()
    assert not side[0]
    assert matrix[np.ix_(side, ~side)].sum() == 0


@pytest.mark.parametrize("n", [2, 200])
@pytest.mark.parametrize("value", [0, 1])
def test_a_featureless_matrix_still_gets_two_sides(n, value):
    assert 0 < spectral_split(np.full((n, n), value)).sum() < n


@pytest.mark.parametrize(
    "convert",
    [np.asfortranarray, np.float32, np.ndarray.tolist, lambda m: m * 1e-300, lambda m: m * 1e307],
    ids=["fortran", "float32", "list", "tiny", "huge"],
)
def test_storage_and_scale_do_not_matter(convert):
    model = BlockModel.hierarchy(200, share=0.3)
    matrix = model.sample(sigma=0.5, rng=np.random.default_rng(1))
    assert same_partition(spectral_split(convert(matrix)), model.levels[0])


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shape", [{}, {"share": 0.4}, {"spread": 0.3}])
def test_hierarchy_recovers_every_planted_level(noise, shape):
    model = BlockModel.hierarchy(400, depth=3, **shape)
    found = spectral_hierarchy(model.sample(sigma=0.3, rng=np.random.default_rng(2), noise=noise), depth=3)
    assert np.array_equal(found, model.levels)


def test_hierarchy_stops_at_the_leaf_size():
    matrix = BlockModel.hierarchy(16, depth=4).ideal()
    assert spectral_hierarchy(matrix)[-1].tolist() == list(range(16))
    assert np.bincount(spectral_hierarchy(matrix, leaf_size=4)[-1]).tolist() == [4] * 4
    assert spectral_hierarchy(matrix, leaf_size=16).shape == (0, 16)


@pytest.mark.parametrize("assign", ["k-means", "farthest-first"])
@pytest.mark.parametrize("sigma", [0, 0.15])
@pytest.mark.parametrize("sizes", [[7], [30, 50], [170] * 4, [20, 30, 40, 50, 60]])
def test_k_way_recovers_planted_clusters_even_with_repeated_eigenvalues(assign, sigma, sizes):
    model = BlockModel.flat(sizes)
    matrix = model.sample(sigma=sigma, rng=np.random.default_rng(3))
    assert np.array_equal(spectral_clusters(matrix, k=len(sizes), assign=assign), model.levels[0])


def test_same_partition_ignores_names_but_not_membership():
    assert same_partition([0, 0, 1, 2], [5, 5, 3, 0])
    assert not same_partition([0, 0, 1, 2], [0, 0, 1, 1])


@pytest.mark.parametrize("function", [spectral_split, spectral_hierarchy, ratio_min_cut])
@pytest.mark.parametrize("place", [(0, 299), (299, 0), (150, 151)])
@pytest.mark.parametrize(
    ("value", "complaint"), [(1.000001, "symmetric"), (np.nan, "finite"), (np.inf, "finite")]
)
def test_one_bad_entry_is_named(function, place, value, complaint):
    matrix = np.ones((300, 300))
    matrix[place] = value
    with pytest.raises(LemmacheckError, match=rf"{complaint}.*\({place[0]}, {place[1]}\)"):
        function(matrix)


@pytest.mark.parametrize(
    ("matrix", "complaint"),
    [
        ([[np.nan, 1], [1, 0]], "finite"),
        ([[0, np.inf], [np.inf, 0]], "finite"),
        (np.ones((2, 3)), "square"),
        ([[1]], "two rows"),
        ([1, 2], "square"),
        ([[1, 2], [3]], "equal length"),
        ([["a", "b"], ["b", "a"]], "real numbers"),
        (1j * np.eye(2), "real numbers"),
        (eye_array(3), "dense"),
    ],
)
def test_unusable_matrices_are_refused(matrix, complaint):
    with pytest.raises(LemmacheckError, match=complaint):
        spectral_split(matrix)


def test_rounding_asymmetry_is_accepted_and_the_input_is_left_alone():
    matrix = BlockModel.hierarchy(20).ideal().astype(np.float32)
    matrix[0, 1] = np.nextafter(matrix[0, 1], 9)
    matrix.flags.writeable = False
    assert spectral_split(matrix).tolist() == [False] * 10 + [True] * 10


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 5}, {"k": 2.5}, {"k": 2, "assign": "nearest"}])
def test_bad_k_way_options_are_refused(options):
    with pytest.raises(LemmacheckError):
        spectral_clusters(np.ones((4, 4)), **options)
