import math

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from lemmacheck import LemmacheckError
from lemmacheck.clustering import robust_single_linkage
from lemmacheck.manifolds import Ellipse, FlatTorus, LowerBoundSurface, SeparatedClusters, Sphere, Torus
from tests.manifolds.test_samplers import ALARM, N, has_share, is_uniform


def test_the_level_and_the_clusters_masses_are_the_closed_forms():
    # On a 2-sphere, a ball has exactly the area of a flat one.
    density = SeparatedClusters(Sphere(2).embed(6, rng=1), sigma=0.2, epsilon=0.75, radius=0.3)
    level = 1 / (2 * math.pi * 0.5**2 + 0.25 * (4 * math.pi - 2 * math.pi * 0.5**2))
    assert density.level == pytest.approx(level)
    labels = density.sample(N, 2).labels
    assert all(has_share(labels == label, level * math.pi * 0.3**2) for label in (0, 1))


@pytest.mark.parametrize("manifold", [Ellipse(), Torus(), FlatTorus(2), LowerBoundSurface(2, tau=0.25)])
def test_the_separator_is_thinner_than_the_clusters_by_epsilon_on_any_manifold(manifold):
    density = SeparatedClusters(manifold, sigma=0.3, epsilon=0.6)

    def counts(points):  # within sigma of the first cluster, and within sigma of its separator
        return np.histogram(cdist(density.centers[:1], points), [0, 0.6, 1.2])[0]

    uniform, planted = counts(manifold.sample(N, 3)), counts(density.sample(N, 4).points)
    ratio = stats.contingency.odds_ratio([uniform, planted], kind="sample").confidence_interval(1 - ALARM)
    assert 0.25 < ratio.low < 0.4 < ratio.high < 0.6


def test_clutter_is_uniform_in_its_cube_and_noise_is_bounded():
    density = SeparatedClusters(Sphere(1, radius=0.4), sigma=0.1, epsilon=0.5)
    sample = density.sample(N, 5, weight=0.7, clutter_side=3, noise=0.01)
    assert has_share(sample.is_clutter, 0.3)
    assert is_uniform(sample.latent[sample.is_clutter].ravel() / 3 + 0.5)
    assert (sample.labels[sample.is_clutter] == -1).all()
    np.testing.assert_allclose(np.linalg.norm(sample.latent[~sample.is_clutter], axis=1), 0.4)
    assert 0.0099 < np.linalg.norm(sample.points - sample.latent, axis=1).max() <= 0.01


def test_the_tree_separates_planted_clusters_only_if_the_density_dips():
    def separated(epsilon):
        sample = SeparatedClusters(Torus(), sigma=0.7, epsilon=epsilon).sample(4000, 6)
        return robust_single_linkage(sample.points, k=30, alpha=2).separates(
            sample.labels == 0, sample.labels == 1
        )

    assert separated(0.8)
    assert not separated(0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": 0.5}, "separation needs"),
        ({"epsilon": 1}, "below 1"),
        ({"centers": [[1, 0]]}, "two or more"),
    ],
)
def test_clusters_that_would_not_be_separated_are_refused(options, message):
    with pytest.raises(LemmacheckError, match=message):
        SeparatedClusters(Sphere(1), **{"sigma": 0.1, "epsilon": 0.5, **options})
