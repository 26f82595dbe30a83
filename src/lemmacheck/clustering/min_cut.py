"""Ratio min-cut: the split S that minimises cut(S, S^c) / (|S| |S^c|), the mean similarity across it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.clustering.laplacian import lowest_eigenvectors
from lemmacheck.clustering.similarity import Array, as_similarity
from lemmacheck.errors import LemmacheckError
from lemmacheck.neighbors.validation import as_integer

Side = NDArray[np.bool_]

#: The most rows searched exhaustively by default (0.1 s), and on request (the time doubles with each row).
EXACT_BY_DEFAULT, EXACT_AT_MOST = 24, 32
_SWAP_SHORTLIST = 16


@dataclass(frozen=True, eq=False)
class Cut:
    """A split and its ratio. Only the method "exact" shows that no other split has a lower ratio."""

    side: Side
    ratio: float
    method: Literal["exact", "local search"]


def ratio_min_cut(
    similarity: ArrayLike,
    *,
    min_size: int = 1,
    exact: bool | None = None,
    restarts: int = 4,
    rng: np.random.Generator | int | None = 0,
) -> Cut:
    """Return the best split found with at least `min_size` rows a side. Row 0 is on the False side.

    `min_size = n // 2` asks for a minimum bisection. Up to 24 rows the search is exhaustive, unless
    `exact` says otherwise. Local search moves and swaps rows, from two spectral starts, the rows of
    least degree, and `restarts` random splits.

    >>> cut = ratio_min_cut([[0, 5, 1, 1], [5, 0, 1, 1], [1, 1, 0, 5], [1, 1, 5, 0]])
    >>> cut.side.tolist(), cut.ratio, cut.method
    ([False, False, True, True], 1.0, 'exact')
    """
    given = as_similarity(similarity)
    size = len(given)
    if as_integer(min_size, "min_size", least=1) > size // 2:
        raise LemmacheckError(f"{size} rows cannot make two sides of at least {min_size}. Lower `min_size`.")
    as_integer(restarts, "restarts", least=0)
    if exact is None:
        exact = size <= EXACT_BY_DEFAULT
    if exact and size > EXACT_AT_MOST:
        raise LemmacheckError(f"Exact search handles at most {EXACT_AT_MOST} rows, not {size}.")
    matrix = given.copy()
    np.fill_diagonal(matrix, 0)
    scale = max(matrix.max(), -matrix.min()) or 1.0
    matrix /= scale
    if exact:
        side = _exhaustive(matrix, min_size)
    else:
        starts = _starts(matrix, min_size, restarts, np.random.default_rng(rng))
        side = min((_descend(matrix, start, min_size) for start in starts), key=lambda s: _ratio(matrix, s))
    return Cut(side ^ side[0], float(scale * _ratio(matrix, side)), "exact" if exact else "local search")


def _ratio(matrix: Array, side: Side) -> float:
    return float(side @ matrix @ ~side / (side.sum() * (~side).sum()))


def _ratios(cuts: Array, counts: NDArray[np.number], size: int, min_size: int) -> Array:
    """Divide cuts by their numbers of pairs, giving infinity where a side is too small."""
    allowed = (counts >= min_size) & (counts <= size - min_size)
    return np.where(allowed, cuts / np.maximum(counts * (size - counts), 1), np.inf)


def _exhaustive(matrix: Array, min_size: int) -> Side:
    """The cut of an indicator x is x' L x. With x in two halves, all cross terms form one matrix product."""
    size, half = len(matrix), len(matrix) // 2
    laplacian = np.diag(matrix.sum(axis=1)) - matrix
    # Even numbers alone keep row 0 on the False side, so each split is met once.
    heads, tails = _subsets(half)[::2], _subsets(size - half)
    head_cuts = (heads @ laplacian[:half, :half] * heads).sum(axis=1)
    tail_cuts = (tails @ laplacian[half:, half:] * tails).sum(axis=1)
    cross_terms = 2 * laplacian[:half, half:] @ tails.T
    tail_counts = tails.sum(axis=1)
    best, best_side = np.inf, np.zeros(size, dtype=np.bool_)
    for head, head_cut in zip(heads, head_cuts, strict=True):
        ratios = _ratios(head_cut + head @ cross_terms + tail_cuts, head.sum() + tail_counts, size, min_size)
        if ratios.min() < best:
            best, best_side = ratios.min(), np.concatenate([head, tails[ratios.argmin()]]) > 0
    return best_side


def _subsets(size: int) -> Array:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(np.float64)


def _starts(matrix: Array, min_size: int, restarts: int, rng: np.random.Generator) -> list[Side]:
    size = len(matrix)
    degrees = matrix.sum(axis=1)
    # With degrees evened out, a row of low degree cannot capture the eigenvector.
    centered = matrix - (degrees[:, None] + degrees) / size
    scores = [lowest_eigenvectors(matrix, 1)[:, 0], lowest_eigenvectors(centered, 1)[:, 0], degrees]
    swept = [_best_prefix(matrix, degrees, score.argsort(), min_size) for score in scores]
    return swept + [rng.permutation(size) < size // 2 for _ in range(restarts)]


def _best_prefix(matrix: Array, degrees: Array, order: NDArray[np.intp], min_size: int) -> Side:
    ranks = order.argsort()
    to_earlier = np.einsum("ij,ij->i", matrix, ranks[:, None] > ranks)
    cuts = np.cumsum((degrees - 2 * to_earlier)[order])
    return ranks <= _ratios(cuts, np.arange(1, len(order) + 1), len(order), min_size).argmin()


def _descend(matrix: Array, side: Side, min_size: int) -> Side:
    """Make the best single move, or else the best swap among the likeliest movers, until neither helps."""
    size = len(matrix)
    signs = np.where(side, 1.0, -1.0)
    pull = matrix @ signs
    cut = float(side @ matrix @ ~side)
    while True:
        changes = signs * pull
        count = np.count_nonzero(signs > 0)
        pairs = count * (size - count)
        to_beat = cut / pairs - 1e-12
        moves = _ratios(cut + changes, count - signs, size, min_size)
        if moves.min() < to_beat:
            movers = [moves.argmin()]
        else:
            order = changes.argsort()
            inside, outside = (order[signs[order] == sign][:_SWAP_SHORTLIST] for sign in (1, -1))
            swaps = changes[inside, None] + changes[outside] + 2 * matrix[np.ix_(inside, outside)]
            if (cut + swaps.min()) / pairs >= to_beat:
                return signs > 0
            first, second = divmod(swaps.argmin(), len(outside))
            movers = [inside[first], outside[second]]
        for row in movers:
            cut += signs[row] * pull[row]
            signs[row] *= -1
            pull += 2 * signs[row] * matrix[row]
