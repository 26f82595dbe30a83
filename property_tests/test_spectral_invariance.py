"""Changes to a similarity matrix that must not change its clusters."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.clustering import (
    BlockModel,
    ratio_min_cut,
    spectral_clusters,
    spectral_hierarchy,
    spectral_split,
)
from lemmacheck.clustering.spectral import same_partition

few = settings(max_examples=25, deadline=None, derandomize=True)
METHODS = {
    "split": spectral_split,
    "hierarchy": lambda matrix: spectral_hierarchy(matrix, depth=3)[-1],
    "farthest-first": lambda matrix: spectral_clusters(matrix, k=3, assign="farthest-first"),
    "min-cut": lambda matrix: ratio_min_cut(matrix, restarts=0).side,
}


@st.composite
def noisy_matrices(draw):
    """Both solvers' sizes, with noise from slight to overwhelming. The noise also rules out ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    model = BlockModel.hierarchy(draw(st.integers(8, 20) | st.integers(150, 220)), depth=2)
    return model.sample(sigma=draw(st.floats(0.1, 10)), rng=rng), rng


@pytest.mark.parametrize("method", METHODS)
@few
@given(noisy_matrices())
def test_permuting_the_rows_permutes_the_clusters(method, case):
    matrix, rng = case
    order = rng.permutation(len(matrix))
    assert same_partition(METHODS[method](matrix[np.ix_(order, order)]), METHODS[method](matrix)[order])


@pytest.mark.parametrize("method", METHODS)
@few
@given(noisy_matrices(), st.floats(1e-6, 1e6), st.floats(-20, 20))
def test_scale_offset_and_diagonal_change_nothing(method, case, scale, offset):
    matrix, rng = case
    changed = scale * (matrix + offset + np.diag(rng.normal(size=len(matrix))))
    assert same_partition(METHODS[method](changed), METHODS[method](matrix))


@few
@given(noisy_matrices())
def test_min_cut_is_never_worse_than_the_spectral_split(case):
    matrix, _ = case
    side = spectral_split(matrix)
    assert ratio_min_cut(matrix).ratio <= matrix[np.ix_(side, ~side)].mean() + 1e-9
