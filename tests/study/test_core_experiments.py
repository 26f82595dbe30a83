"""The samplers behind the two core experiments, against geometry and closed forms."""

import numpy as np
import pytest
from scipy import stats

from lemmacheck.montecarlo import Run, grid
from simulations import degree_separation, sphere_ball_mass

FALSE_ALARM = 1e-6


def project(y):
    """Where the line from the south pole to (1, y), in the north pole's tangent plane, meets the sphere."""
    south = -np.eye(1, len(y) + 1)[0]
    direction = np.concatenate([[2], y])
    return south - 2 * (south @ direction) / (direction @ direction) * direction


@pytest.mark.parametrize(("d", "r"), [(1, 0.48), (3, 0.1), (50, 0.36)])
def test_importance_weights_are_the_projections_measured_jacobian(d, r):
    y = np.random.default_rng(d).normal(size=d)
    y *= sphere_ball_mass.flat_radius(r) / np.linalg.norm(y)
    assert np.linalg.norm(project(y) - project(0 * y)) == pytest.approx(r)
    tangents = np.array([(project(y + step) - project(y - step)) / 2e-5 for step in 1e-5 * np.eye(d)])
    measured = np.sqrt(np.linalg.det(tangents @ tangents.T))
    assert sphere_ball_mass.jacobian(np.linalg.norm(y), d) == pytest.approx(measured)


@pytest.mark.parametrize(
    ("trial", "estimate"),
    [
        (sphere_ball_mass.count_hits, sphere_ball_mass.plain_ratio),
        (sphere_ball_mass.weigh_projection, sphere_ball_mass.weighted_ratio),
    ],
)
def test_both_samplers_find_the_volume_of_a_cap_on_the_3_sphere(trial, estimate):
    (sample,) = Run("test").trials(trial, grid(d=[3], r=[1.0]), count=10)
    angle = np.pi / 3
    low, high = estimate(sample).interval(FALSE_ALARM)
    assert 0.9 < low <= np.pi * (2 * angle - np.sin(2 * angle)) / (4 * np.pi / 3) <= high < 0.95


def test_balls_have_the_stated_masses():
    rng, s = np.random.default_rng(0), degree_separation.radius(0.3, 0.1)
    in_a, in_b = degree_separation.draw_degrees(rng, 0.3, 0.1, s, 20_001)
    for degree, mass in [(in_a[0], 0.3), (in_b[0], 0.1)]:
        assert stats.binomtest(int(degree), 20_000, mass).pvalue > FALSE_ALARM


def test_failure_rate_of_two_whole_clusters_is_binomial():
    # A cluster of m points has degree m - 1, so A needs 7 of the 11. With 6 it ties with the threshold.
    point = {"alpha": 0.6, "beta": 0.4, "s": degree_separation.radius(0.6, 0.4), "k": 11}
    (sample,) = Run("test").trials(degree_separation.separate, [point], count=1000)
    low, high = sample.rate("failed").interval(FALSE_ALARM)
    assert low <= stats.binom.cdf(6, 11, 0.6) <= high
