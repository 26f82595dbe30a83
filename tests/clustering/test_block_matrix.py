"""Planted matrices against their definition, and the noise laws against their moments."""

import numpy as np
import pytest
from scipy.stats import norm

from lemmacheck.clustering.block_matrix import NOISES, BlockModel, symmetric_noise
from lemmacheck.errors import LemmacheckError


@pytest.mark.parametrize("spread", [0, 0.5])
def test_each_block_fills_its_range_and_the_ranges_are_a_gap_apart(spread):
    model = BlockModel.hierarchy(660, depth=2, share=0.35, gap=2, spread=spread)
    assert np.bincount(model.levels[1]).tolist() == [81, 150, 150, 279]
    shared = sum(labels[:, None] == labels for labels in model.levels)
    np.fill_diagonal(shared, -1)
    for depth in range(3):
        block = model.ideal()[shared == depth]
        assert block.min() == pytest.approx(1 + depth * (2 + spread), abs=0.01)
        assert np.ptp(block) == pytest.approx(spread, abs=0.01)


def test_non_constant_blocks_have_full_rank():
    assert np.linalg.matrix_rank(BlockModel.hierarchy(60, spread=0.5).ideal()) == 60


@pytest.mark.parametrize("noise", NOISES)
def test_noise_is_symmetric_with_mean_zero_and_the_stated_variance(noise):
    model = BlockModel.hierarchy(450)
    residual = (model.sample(sigma=3, rng=np.random.default_rng(0), noise=noise) - model.ideal()) / 3
    assert np.array_equal(residual, residual.T)
    assert not residual.diagonal().any()
    assert np.allclose(residual, symmetric_noise(450, rng=np.random.default_rng(0), noise=noise))
    entries = residual[np.triu_indices(450, 1)]
    for moment in entries, entries**2 - 1:
        assert abs(moment.mean()) <= norm.isf(1e-6) * moment.std() / np.sqrt(moment.size) + 1e-12


@pytest.mark.parametrize(
    "build",
    [
        lambda: BlockModel.hierarchy(4, depth=3),
        lambda: BlockModel.hierarchy(8, share=1),
        lambda: BlockModel.hierarchy(8, gap=0),
        lambda: BlockModel.flat([]),
        lambda: BlockModel.flat([3, 0]),
        lambda: BlockModel.flat([3, 3]).sample(sigma=-1, rng=np.random.default_rng(0)),
        lambda: symmetric_noise(4, rng=np.random.default_rng(0), noise="cauchy"),
    ],
)
def test_impossible_models_are_refused(build):
    with pytest.raises(LemmacheckError):
        build()
