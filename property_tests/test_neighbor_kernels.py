"""The kernels equal brute force on generated mixtures of scales, ties and copies."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from lemmacheck.clustering import robust_single_linkage
from lemmacheck.neighbors import ball_counts, kth_neighbor_radius
from tests.neighbors.brute_force import distances, kth_radii, merge_levels

SCALES = st.integers(-12, 12).map(lambda power: 10.0**power)


@st.composite
def point_sets(draw):
    """A few clumps, each with its own size, place, scale and lattice, perhaps turned into more dimensions."""
    rng, columns = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 5))
    clumps = []
    for _ in range(draw(st.integers(1, 3))):
        clump = rng.standard_normal((draw(st.sampled_from([2, 31, 33, 150])), columns))
        if steps := draw(st.sampled_from([0, 0.1, 1, 5])):
            clump = np.round(clump * steps)
        clumps.append(clump * draw(SCALES) + draw(st.just(0) | SCALES))
    points = rng.permutation(np.vstack(clumps))
    return points @ np.linalg.qr(rng.standard_normal((11, columns)))[0].T if draw(st.booleans()) else points


@settings(deadline=None, max_examples=200)
@given(point_sets(), st.data())
def test_the_kth_radius_is_where_the_count_reaches_k(points, data):
    k, matrix = data.draw(st.integers(1, len(points))), distances(points, points)
    radii = kth_neighbor_radius(points, k=k)
    np.testing.assert_array_equal(radii, kth_radii(matrix, k))
    for radius in (radii, np.nextafter(radii, 0)):
        np.testing.assert_array_equal(
            ball_counts(points, radius=radius), (matrix <= radius[:, None]).sum(axis=1)
        )


@settings(deadline=None, max_examples=100)
@given(point_sets(), st.sampled_from([1e-6, 0.5, 1, 2**0.5, 4, 1e9]), st.data())
def test_the_tree_merges_every_pair_at_its_minimax_level(points, alpha, data):
    k = data.draw(st.integers(1, min(40, len(points))))
    linkage = robust_single_linkage(points, k=k, alpha=alpha).linkage
    np.testing.assert_array_equal(squareform(cophenet(linkage)), merge_levels(points, k, alpha=alpha))
