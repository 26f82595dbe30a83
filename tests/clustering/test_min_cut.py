"""Ratio min-cut against a plain enumeration."""

from itertools import combinations

import numpy as np
import pytest

from lemmacheck.clustering import BlockModel, ratio_min_cut, spectral_split
from lemmacheck.clustering.block_matrix import symmetric_noise
from lemmacheck.clustering.spectral import same_partition
from lemmacheck.errors import LemmacheckError


def mean_across(matrix, side):
    return matrix[np.ix_(side, ~side)].mean()


@pytest.mark.parametrize(("n", "min_size"), [(2, 1), (3, 1), (7, 1), (9, 4), (10, 2), (10, 5)])
def test_exact_search_matches_enumeration(n, min_size):
    matrix = symmetric_noise(n, rng=np.random.default_rng(n)) + 9 * np.eye(n)
    subsets = (rows for size in range(min_size, n // 2 + 1) for rows in combinations(range(n), size))
    best = min(mean_across(matrix, np.isin(range(n), rows)) for rows in subsets)
    cut = ratio_min_cut(matrix, min_size=min_size)
    assert cut.method == "exact"
    assert cut.ratio == pytest.approx(best)
    assert mean_across(matrix, cut.side) == pytest.approx(best)


@pytest.mark.parametrize("min_size", [1, 8])
def test_local_search_usually_finds_the_optimum_and_never_beats_it(min_size):
    rng = np.random.default_rng(0)
    excess = []
    for _ in range(30):
        matrix = BlockModel.hierarchy(16).sample(sigma=1.5, rng=rng)
        local = ratio_min_cut(matrix, min_size=min_size, exact=False)
        assert local.method == "local search"
        assert min_size <= local.side.sum() <= 16 - min_size
        excess.append(mean_across(matrix, local.side) - ratio_min_cut(matrix, min_size=min_size).ratio)
    assert min(excess) > -1e-9
    assert sum(value < 1e-9 for value in excess) >= 27


def test_bisection_recovers_blocks_that_defeat_the_spectral_split():
    model = BlockModel.hierarchy(200)
    matrix = model.sample(sigma=1, rng=np.random.default_rng(0))
    matrix[5] -= 1
    matrix[:, 5] -= 1
    cut = ratio_min_cut(matrix, min_size=100)
    assert cut.method == "local search"
    assert same_partition(cut.side, model.levels[0])
    assert not same_partition(spectral_split(matrix), model.levels[0])


@pytest.mark.parametrize("options", [{"exact": True}, {"min_size": 21}, {"min_size": 0}, {"restarts": -1}])
def test_impossible_requests_are_refused(options):
    with pytest.raises(LemmacheckError):
        ratio_min_cut(np.ones((40, 40)), **options)
