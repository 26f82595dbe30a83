import numpy as np
import pytest

from lemmacheck import LemmacheckError
from lemmacheck.clustering import farthest_points, greedy_net, greedy_packing
from tests.neighbors.brute_force import NAMES, awkward_points, distances


@pytest.mark.parametrize("name", NAMES)
def test_the_traversal_is_exactly_greedy(name):
    points = awkward_points(name)
    matrix = distances(points, points)
    rows, gaps = [3], matrix[3]
    while len(rows) < 200 and gaps.max() > 0:
        rows.append(gaps.argmax())
        gaps = np.minimum(gaps, matrix[rows[-1]])
    traversal = farthest_points(points, size=200, start=3)
    assert traversal.rows.tolist() == rows
    assert traversal.covering_radii[-1] == gaps.max()


def test_a_net_covers_and_a_packing_is_disjoint():
    points = awkward_points("lattice")
    matrix, traversal = distances(points, points), farthest_points(points)
    net, packing = greedy_net(points, radius=0.2), greedy_packing(points, radius=0.2)
    assert matrix[net].min(axis=0).max() <= 0.2
    assert matrix[np.ix_(packing, packing)][np.triu_indices(len(packing), 1)].min() > 0.4
    assert 1 < len(packing) < len(net)
    np.testing.assert_array_equal(traversal.net(0.2), net)
    np.testing.assert_array_equal(traversal.packing(0.2), packing)


def test_a_net_finer_than_the_traversal_and_a_missing_start_are_refused():
    with pytest.raises(LemmacheckError, match="stopped at"):
        farthest_points(np.eye(4), size=2).net(0.1)
    with pytest.raises(LemmacheckError, match="start"):
        greedy_net(np.eye(4), radius=1, start=4)
