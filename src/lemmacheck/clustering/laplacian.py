"""The lowest non-constant eigenvectors of the unnormalised Laplacian L = D - W.

Noise makes L indefinite, so the constant vector need not come first in the spectrum, and "the second
eigenvector" may be the constant one. Both solvers therefore work on its orthogonal complement.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from lemmacheck.clustering.similarity import Array, symmetric_product

_DENSE_ROWS_PER_VECTOR = 160
_TOLERANCE = 1e-7
_KRYLOV_SIZE = 12


def lowest_eigenvectors(matrix: Array, count: int) -> Array:
    """Return `count` orthonormal columns, lowest eigenvalue first, for a matrix from `as_similarity`."""
    matrix, norm = _well_scaled(matrix)
    degrees = symmetric_product(matrix, np.ones(len(matrix)))
    # |L| <= max |D| + |W|_F, so this lies strictly above every eigenvalue.
    ceiling = 1.01 * (np.abs(degrees).max() + norm) or 1.0
    if len(matrix) > _DENSE_ROWS_PER_VECTOR * count:
        try:
            return _by_lanczos(matrix, degrees, ceiling, count)
        except ArpackError:
            pass  # Crowded eigenvalues stall Lanczos; the dense solver's cost does not depend on them.
    # Adding a multiple of the all-ones matrix moves the constant vector's eigenvalue alone.
    deflated = ceiling / len(matrix) - matrix
    deflated[np.diag_indices_from(deflated)] += degrees
    return eigh(deflated.T, subset_by_index=(0, count - 1), overwrite_a=True, check_finite=False)[1]


def _well_scaled(matrix: Array) -> tuple[Array, float]:
    """Return the matrix and its Frobenius norm, rescaled if ARPACK's absolute tolerances would matter."""
    with np.errstate(over="ignore", under="ignore"):
        norm = float(np.linalg.norm(matrix))
    if not 1e-3 < norm < 1e100 and (largest := np.abs(matrix).max()) > 0:
        return _well_scaled(matrix / largest)
    return matrix, norm


def _by_lanczos(matrix: Array, degrees: Array, ceiling: float, count: int) -> Array:
    """Find one vector at a time, because a single Krylov space cannot see a repeated eigenvalue twice."""
    size = len(matrix)
    found = np.full((1, size), size**-0.5)
    starts = np.random.default_rng(0)

    def reflected(vector: Array) -> Array:
        vector = vector - (found @ vector) @ found
        image = (ceiling - degrees) * vector + symmetric_product(matrix, vector)
        return image - (found @ image) @ found

    operator = LinearOperator((size, size), matvec=reflected, dtype=np.float64)
    for _ in range(count):
        _, vectors = eigsh(
            operator,
            k=1,
            which="LA",
            v0=starts.standard_normal(size),
            ncv=_KRYLOV_SIZE,
            tol=_TOLERANCE,
            maxiter=max(size // _KRYLOV_SIZE, 20),
        )
        found = np.vstack([found, vectors.T])
    return found[1:].T
