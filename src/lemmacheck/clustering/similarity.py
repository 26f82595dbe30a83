"""Checks that a similarity matrix is square, finite and symmetric."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import blas
from scipy.sparse import issparse

from lemmacheck.errors import LemmacheckError

Array = NDArray[np.float64]


def as_similarity(similarity: ArrayLike) -> Array:
    """Return a contiguous float64 matrix with at least two rows, copying only when it must.

    Entries may be negative. Asymmetry is accepted only at the level of rounding: the square root of
    the input type's precision, relative to the largest entry.
    """
    if issparse(similarity):
        raise LemmacheckError("The similarity matrix must be dense. Pass `similarity.toarray()`.")
    try:
        given = np.asarray(similarity)
    except ValueError as error:
        raise LemmacheckError("The similarity matrix must have rows of equal length.") from error
    if given.dtype.kind not in "biuf":
        raise LemmacheckError(f"The similarity matrix must hold real numbers, not {given.dtype}.")
    if given.ndim != 2 or given.shape[0] != given.shape[1] or len(given) < 2:
        raise LemmacheckError(
            f"The similarity matrix must be square, with at least two rows; its shape is {given.shape}."
        )
    matrix = np.asarray(given, dtype=np.float64)
    # A symmetric matrix is its own transpose, so either memory order will do.
    stored = np.ascontiguousarray(matrix.T if matrix.flags.f_contiguous else matrix)
    with np.errstate(all="ignore"):
        if not _triangles_agree(stored):
            _check_entries(
                matrix, float(np.finfo(given.dtype).eps) ** 0.5 if given.dtype.kind == "f" else 0.0
            )
    return stored


def symmetric_product(matrix: Array, vector: Array, *, lower: bool = False) -> Array:
    """Multiply by reading one triangle, which halves the time of a product that is bound by memory."""
    return blas.dsymv(1.0, matrix.T, vector, lower=not lower)


def _triangles_agree(matrix: Array) -> bool:
    """Apply each triangle to one random vector (Freivalds' test): far cheaper than a transposed pass."""
    source = np.random.default_rng(0)
    probe = source.uniform(1, 2, len(matrix)) * source.choice([-1, 1], len(matrix))
    upper, lower = (symmetric_product(matrix, probe, lower=lower) for lower in (False, True))
    return bool(np.abs(upper - lower).max() <= 1e-12 * np.abs(upper).max() < np.inf)


def _check_entries(matrix: Array, tolerance: float) -> None:
    if not np.isfinite(matrix).all():
        row, column = divmod(int(np.isfinite(matrix).argmin()), len(matrix))
        raise LemmacheckError(
            f"The similarity matrix must be finite; entry ({row}, {column}) is {matrix[row, column]}."
        )
    difference = np.abs(matrix - matrix.T)
    row, column = divmod(int(difference.argmax()), len(matrix))
    if difference[row, column] > tolerance * max(matrix.max(), -matrix.min()):
        raise LemmacheckError(
            f"The similarity matrix must be symmetric; entry ({row}, {column}) is {matrix[row, column]} "
            f"but ({column}, {row}) is {matrix[column, row]}. To symmetrise it, pass (W + W.T) / 2."
        )
