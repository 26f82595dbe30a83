"""Coordinates in which distances are cheap to estimate, with a bound on the error.

Estimates only filter. Every pair that they cannot decide is measured in the given coordinates.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_ROUNDING = 2.0**-24  # of float32
_PILOT_ROWS = 256
_ROWS_AT_ONCE = 2048
_FEW_AXES = 8


@dataclass(frozen=True)
class Frame:
    """An estimate differs from `scale * distance` by at most `relative` of it, plus `absolute`."""

    coordinates: Array
    dtype: type
    scale: float
    relative: float
    absolute: float


def given_frame(points: Array) -> Frame:
    """The points as they are, in float64. Only taking a square root separates estimate from truth."""
    return Frame(points, np.float64, scale=1.0, relative=2.0**-48, absolute=0.0)


def compact_frame(points: Array) -> Frame:
    """The points centred, turned to their principal axes, without the flat ones, for float32."""
    pilot = points[:: -(-len(points) // _PILOT_ROWS)]
    center = pilot.mean(axis=0)
    coordinates, residual = _turn(points, center, _principal_axes(pilot - center))
    extent = _longest_row(coordinates)
    if extent < 1e-140:
        return given_frame(points)
    coordinates /= extent
    # Each end of a pair moves by one rounding of its coordinates, and by what was dropped.
    # Each axis adds at most one rounding to the sum of squares. The spare covers all float64 steps.
    return Frame(
        coordinates,
        np.float32,
        scale=1 / extent,
        relative=(coordinates.shape[1] + 8) * _ROUNDING,
        absolute=2.5 * (_ROUNDING + residual / extent),
    )


def _principal_axes(centered: Array) -> Array | None:
    """Return orthonormal rows that span the pilot, or None if turning would not help."""
    rows, columns = centered.shape
    if columns <= 3:
        return None
    _, spreads, axes = np.linalg.svd(centered, full_matrices=False)
    rank = int(np.count_nonzero(spreads > _ROUNDING / 4 * spreads[0]))
    if 0 < rank < min(rows - 1, columns):
        return axes[:rank]
    return axes if _FEW_AXES < columns == len(axes) else None


def _turn(points: Array, center: Array, axes: Array | None) -> tuple[Array, float]:
    """Return the coordinates along the axes, and the greatest distance of a point from their span."""
    if axes is None:
        return points - center, 0.0
    coordinates = np.empty((len(points), len(axes)))
    residual = 0.0
    for first in range(0, len(points), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        centered = points[rows] - center
        coordinates[rows] = centered @ axes.T
        if len(axes) < len(center):
            centered -= coordinates[rows] @ axes
            residual = max(residual, _longest_row(centered))
    if residual > 16 * _ROUNDING * _longest_row(coordinates):  # The pilot missed a direction.
        return _turn(points, center, None)
    return coordinates, residual


def _longest_row(rows: Array) -> float:
    return math.sqrt(np.einsum("ij,ij->i", rows, rows).max())
