"""Each statistical test has a false-alarm probability of ALARM."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats
from scipy.spatial.distance import cdist, pdist

from lemmacheck import LemmacheckError
from lemmacheck.manifolds import (
    Ellipse,
    FlatTorus,
    LowerBoundSurface,
    Manifold,
    Product,
    Sphere,
    Torus,
    add_noise,
    draw_by_rejection,
)

ALARM = 1e-6
N = 50_000


def is_uniform(values):
    return stats.kstest(values, "uniform").pvalue > ALARM


def has_share(mask, share):
    return stats.binomtest(int(mask.sum()), len(mask), share).pvalue > ALARM


def turns(x, y):
    return np.arctan2(y, x) / math.tau % 1


@pytest.mark.parametrize("d", [1, 2, 7, 60])
def test_a_spheres_height_has_the_beta_law(d):
    points = Sphere(d, radius=3).sample(N, 1)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 3)
    heights = points.sum(axis=1) / (3 * math.sqrt(d + 1))
    assert is_uniform(stats.beta(d / 2, d / 2).cdf((1 + heights) / 2))


def test_volumes_of_spheres_and_caps_are_the_textbook_ones():
    assert Sphere(3, radius=2).volume == pytest.approx(16 * math.pi**2)
    assert Sphere(2, radius=2).ball_volume([0, 2, 0], [0.5, 9]) == pytest.approx([math.pi / 4, 16 * math.pi])
    assert Sphere(1).ball_volume([1, 0], 1) == pytest.approx(2 * math.pi / 3)


def test_a_torus_is_sampled_by_area_and_not_by_angle():
    x, y, z = Torus(major=3, minor=2).sample(N, 2).T
    np.testing.assert_allclose(np.hypot(np.hypot(x, y) - 3, z), 2)
    tube = turns(np.hypot(x, y) - 3, z)
    assert is_uniform(turns(x, y))
    assert is_uniform(tube + 2 / 3 * np.sin(math.tau * tube) / math.tau)
    assert not is_uniform(tube)
    assert Torus(major=3, minor=2).volume == pytest.approx((math.tau * 3) * (math.tau * 2))


def test_an_ellipse_is_sampled_by_arc_length():
    ellipse = Ellipse(major=3, minor=1)
    x, y = ellipse.sample(N, 3).T
    np.testing.assert_allclose(np.hypot(x / 3, y), 1)
    angles = math.tau * turns(x / 3, y)
    assert is_uniform(special.ellipeinc(angles, 1 - 3**2) / ellipse.volume)
    assert not is_uniform(angles / math.tau)
    length, _ = integrate.quad(lambda t: math.hypot(3 * math.sin(t), math.cos(t)), 0, math.tau)
    assert ellipse.volume == pytest.approx(length)


def test_a_products_factors_are_uniform_and_independent():
    torus = FlatTorus(2, radius=2)
    points = torus.sample(N, 4)
    first, second = turns(*points.T[:2]), turns(*points.T[2:])
    assert all(is_uniform(angle % 1) for angle in (first, second, first + second, first - second))
    assert (torus.dimension, torus.ambient_dimension, torus.reach) == (2, 4, 2)
    assert torus.volume == pytest.approx(16 * math.pi**2)
    assert Product(Sphere(1), LowerBoundSurface(2, tau=0.2)).reach is None


def torus_normals(torus, points):
    core = torus.major * points * [1, 1, 0] / np.hypot(*points.T[:2])[:, None]
    return [points - core]


@pytest.mark.parametrize(
    ("manifold", "normals"),
    [
        (Torus(major=3, minor=1), torus_normals),
        (Torus(major=3, minor=2.5), torus_normals),
        (Ellipse(major=2, minor=1), lambda _, points: [points / [4, 1]]),
        (
            Product(Sphere(1, radius=2), Sphere(1, radius=0.7)),
            lambda _, points: [points * [1, 1, 0, 0], points * [0, 0, 1, 1]],
        ),
    ],
)
def test_the_reach_is_federers_infimum_over_pairs(manifold, normals):
    points = manifold.sample(1200, 5)
    units = [normal / np.linalg.norm(normal, axis=1, keepdims=True) for normal in normals(manifold, points)]
    off_tangent = np.sqrt(
        sum((unit @ points.T - (unit * points).sum(axis=1)[:, None]) ** 2 for unit in units)
    )
    squares = cdist(points, points, "sqeuclidean")
    distinct = squares > 1e-6
    least = 1 / (2 * off_tangent[distinct] / squares[distinct]).max()
    assert manifold.reach * (1 - 1e-6) <= least <= manifold.reach * 1.02


@pytest.mark.parametrize("rng", [None, 6])
def test_an_embedding_keeps_every_distance(rng):
    sphere = Sphere(2)
    embedded = sphere.embed(30, rng)
    points = embedded.sample(50, 7)
    assert points.shape == (50, 30)
    np.testing.assert_allclose(pdist(points), pdist(sphere.sample(50, 7)))
    assert embedded.ball_volume(points[0], 1) == pytest.approx(math.pi)
    assert (np.abs(points[:, 3:]).max() > 0) == (rng is not None)


def test_the_lower_bound_surface_follows_archimedes():
    # On a 2-sphere of radius a, a slice of height h has area 2 pi a h.
    surface = LowerBoundSurface(2, tau=0.3)
    assert surface.reach is None
    assert surface.volume == pytest.approx(math.tau * 1.6 + math.tau * 0.6 * 1.2)
    points = surface.sample(N, 8)
    heights = points[:, 0]
    beyond = heights - np.clip(heights, -0.8, 0.8)
    assert is_uniform(0.5 + math.tau * (heights - 0.4 * beyond) / surface.volume)
    np.testing.assert_allclose(np.linalg.norm(points[beyond == 0], axis=1), 1)
    np.testing.assert_allclose(np.hypot(beyond, np.hypot(*points.T[1:]))[beyond != 0], 0.6)


def test_the_lower_bound_instance_has_its_stated_ball_masses_up_to_the_corners():
    surface = LowerBoundSurface(4, tau=0.25)
    instance = surface.instance(epsilon=0.4)
    points = instance.sample(N, 9).points
    for center, density in [(-surface.pole, instance.level), (surface.equator_point, 0.6 * instance.level)]:
        radius = surface.distance_to_corners(center)
        inside = np.linalg.norm(points - center, axis=1) <= radius
        assert has_share(inside, density * surface.ball_volume(center, radius))
        with pytest.raises(LemmacheckError, match="corner"):
            surface.ball_volume(center, 1.01 * radius)


def test_noise_is_uniform_in_its_ball():
    moved = np.linalg.norm(add_noise(np.ones((N, 5)), radius=0.1, rng=10) - 1, axis=1)
    assert moved.max() <= 0.1
    assert is_uniform((moved / 0.1) ** 5)


class Flat(Manifold):
    dimension, ambient_dimension, reach, volume = 1, 2, None, 1.0

    def draw(self, n, rng):
        return rng.random(n)


def rejecting(chance):
    return draw_by_rejection(
        5, np.random.default_rng(0), propose=np.zeros, chance=lambda batch: batch + chance
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Sphere(0), "dimension"),
        (lambda: Sphere(2, radius=-1), "radius"),
        (lambda: Sphere(2).sample(-1, 0), "`n`"),
        (lambda: Sphere(2).embed(2), "at least 3"),
        (lambda: Sphere(2).ball_volume([0, 0, 2], 1), "not on the manifold"),
        (lambda: Sphere(1).embed(3).ball_volume([1, 0, 1], 1), "not on the manifold"),
        (lambda: Torus(major=1, minor=1), "meets itself"),
        (lambda: Torus().ball_volume([3, 0, 0], 1), "no closed form"),
        (lambda: Product(), "one or more"),
        (lambda: LowerBoundSurface(3, tau=0.5), "below 1/2"),
        (lambda: LowerBoundSurface(3, tau=0.49).instance(epsilon=0.5), "too narrow"),
        (lambda: Flat().sample(3, 0), "must return shape"),
        (lambda: rejecting(2), "between 0 and 1"),
        (lambda: rejecting(0), "None of"),
    ],
)
def test_unusable_arguments_get_a_clear_error(call, message):
    with pytest.raises(LemmacheckError, match=message):
        call()
