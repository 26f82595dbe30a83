"""Similarity matrices with planted clusters, and the sub-Gaussian noise that hides them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from lemmacheck.clustering.similarity import Array
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_integer

Shape = tuple[int, ...]

# A tile and its mirror image fit in cache together. The width is no power of two, lest columns collide there.
_TILE = 200
_SPARSE_SHARE = 0.1
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def _sparse(rng: np.random.Generator, shape: Shape) -> Array:
    noise = np.zeros(shape)
    hit = rng.random(shape) < _SPARSE_SHARE
    noise[hit] = rng.normal(scale=_SPARSE_SHARE**-0.5, size=np.count_nonzero(hit))
    return noise


def _skewed(rng: np.random.Generator, shape: Shape) -> Array:
    return (np.abs(rng.standard_normal(shape)) - math.sqrt(2 / math.pi)) / math.sqrt(1 - 2 / math.pi)


#: Sub-Gaussian laws with mean 0 and variance 1.
NOISES: dict[str, Callable[[np.random.Generator, Shape], Array]] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "rademacher": lambda rng, shape: 2.0 * rng.integers(2, size=shape, dtype=np.bool_) - 1,
    "sparse": _sparse,
    "skewed": _skewed,
}


@dataclass(frozen=True, eq=False)
class BlockModel:
    """Nested clusters. `levels` has shape (depth, n) and labels the rows, the coarsest level first.

    Rows that share j levels have similarity in [a_j, a_j + spread], with a_j = base + j (gap + spread).
    So every similarity inside a cluster exceeds every one across its boundary by at least `gap`.
    Within a block the similarity varies as min(u_i, u_j), for fixed u spread evenly over [0, 1]: unlike
    independent jitter, this has full rank and does not average out along a row.
    """

    levels: NDArray[np.intp]
    gap: float = 1.0
    spread: float = 0.0
    base: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.gap < math.inf and 0 <= self.spread < math.inf and math.isfinite(self.base)):
            raise LemmacheckError("Blocks need finite values with `gap` > 0 and `spread` >= 0.")

    @classmethod
    def hierarchy(
        cls, n: int, *, depth: int = 1, share: float = 0.5, gap: float = 1.0, spread: float = 0.0
    ) -> "BlockModel":
        """Split n rows `depth` times, giving the first child `share` of its parent's rows."""
        as_integer(n, "n", least=1)
        as_integer(depth, "depth", least=1)
        if not 0 < share < 1:
            raise LemmacheckError(f"`share` must lie strictly between 0 and 1, not {share}.")
        sizes, levels = [n], []
        for _ in range(depth):
            sizes = [part for size in sizes for part in (round(share * size), size - round(share * size))]
            if min(sizes) == 0:
                raise LemmacheckError(f"{n} rows are too few for depth {depth}: a cluster would be empty.")
            levels.append(np.repeat(np.arange(len(sizes)), sizes))
        return cls(np.array(levels), gap, spread)

    @classmethod
    def flat(cls, sizes: Sequence[int], *, gap: float = 1.0, spread: float = 0.0) -> "BlockModel":
        """Return one level of clusters with the given sizes."""
        as_integer(len(sizes), "len(sizes)", least=1)
        for size in sizes:
            as_integer(size, "sizes", least=1)
        return cls(np.repeat(np.arange(len(sizes)), sizes)[None], gap, spread)

    def ideal(self) -> Array:
        """Return the similarities without noise, with a zero diagonal."""
        return _symmetric(self.levels.shape[1], self._ideal_tile)

    def sample(self, *, sigma: float, rng: np.random.Generator, noise: str = "gaussian") -> Array:
        """Return the ideal matrix plus symmetric noise of standard deviation `sigma`."""
        if not 0 <= sigma < math.inf:
            raise LemmacheckError(f"`sigma` must be finite and at least 0, not {sigma}.")
        draw = _tile_sampler(noise, rng)

        def noisy_tile(rows: slice, columns: slice) -> Array:
            tile = draw(rows, columns)
            tile *= sigma
            tile += self._ideal_tile(rows, columns)
            return tile

        return _symmetric(self.levels.shape[1], noisy_tile)

    def _ideal_tile(self, rows: slice, columns: slice) -> Array:
        down, across = self.levels[:, rows, None], self.levels[:, None, columns]
        shape = down.shape[1], across.shape[2]
        if (down == down[:, :1]).all() and (across == across[:, :, :1]).all():
            # Most tiles lie within one block.
            down, across = down[:, :1], across[:, :, :1]
        tile = self.base + float(self.gap + self.spread) * (down == across).sum(axis=0, dtype=np.uint8)
        if self.spread:
            first, second = (np.arange(span.start, span.stop) * _GOLDEN_RATIO % 1 for span in (rows, columns))
            tile = tile + self.spread * np.minimum.outer(first, second)
        return np.broadcast_to(tile, shape)


def symmetric_noise(n: int, *, rng: np.random.Generator, noise: str = "gaussian") -> Array:
    """Return an (n, n) matrix with a zero diagonal and independent entries of variance 1 above it."""
    as_integer(n, "n", least=1)
    return _symmetric(n, _tile_sampler(noise, rng))


def _tile_sampler(noise: str, rng: np.random.Generator) -> Callable[[slice, slice], Array]:
    if noise not in NOISES:
        raise LemmacheckError(f"There is no noise called {noise!r}. Choose from {', '.join(NOISES)}.")
    return lambda rows, columns: NOISES[noise](rng, (rows.stop - rows.start, columns.stop - columns.start))


def _symmetric(n: int, make_tile: Callable[[slice, slice], Array]) -> Array:
    """Mirror the upper triangle. Averaging with the transpose instead would halve the noise's variance."""
    matrix = np.empty((n, n))
    spans = [slice(start, min(start + _TILE, n)) for start in range(0, n, _TILE)]
    for rows, columns in combinations_with_replacement(spans, 2):
        tile = make_tile(rows, columns)
        if rows == columns:
            tile = np.triu(tile, 1)
            matrix[rows, rows] = tile + tile.T
        else:
            matrix[rows, columns] = tile
            matrix[columns, rows] = tile.T
    return matrix
