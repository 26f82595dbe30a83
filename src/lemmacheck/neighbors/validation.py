"""Checks on arguments, made once, before any compiled loop trusts them."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError


def as_points(points: ArrayLike, name: str = "points") -> NDArray[np.float64]:
    """Return a C-contiguous float64 array of shape (n, D), with n, D >= 1 and finite entries."""
    if np.ma.is_masked(points):
        raise LemmacheckError(f"`{name}` has masked entries. Remove or fill their rows.")
    try:
        given = np.asarray(points)
        if given.dtype.kind not in "biufO":
            raise TypeError(given.dtype)
        array = np.asarray(given, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise LemmacheckError(f"`{name}` must be a rectangular array of real numbers.") from None
    if array.size == 0:
        raise LemmacheckError(f"`{name}` is empty: its shape is {array.shape}.")
    if array.ndim != 2:
        hint = " For points on a line, use `.reshape(-1, 1)`." if array.ndim == 1 else ""
        raise LemmacheckError(f"`{name}` must have shape (n, D), one row a point, not {array.shape}.{hint}")
    if not np.isfinite(array).all():
        row = int(np.flatnonzero(~np.isfinite(array).all(axis=1))[0])
        raise LemmacheckError(f"`{name}` has NaN or infinity in row {row}. Remove or repair that row.")
    return array


def as_integer(value: object, name: str, *, least: int) -> int:
    """Return `value` as an int, refusing Booleans, floats and anything below `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise LemmacheckError(f"`{name}` must be an integer of at least {least}, not {value!r}.")
    return int(value)


def as_length(value: object, name: str, *, positive: bool = False) -> float:
    """Return a non-negative float, which may be infinite, or with `positive` a finite one above zero."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number < math.inf if positive else number >= 0):
        wanted = "a finite number above 0" if positive else "a number of at least 0"
        raise LemmacheckError(f"`{name}` must be {wanted}, not {value!r}.")
    return number


def as_radii(radius: ArrayLike, centers: int) -> NDArray[np.float64]:
    """Return one radius for each centre, from one number or from that many."""
    try:
        given = np.asarray(radius)
        radii = np.broadcast_to(given, centers).astype(np.float64) if given.dtype.kind in "iuf" else None
    except ValueError:
        radii = None
    if radii is None or not (radii >= 0).all():
        raise LemmacheckError(
            f"`radius` must be a number of at least 0, or one for each of {centers} centres."
        )
    return radii


def as_neighbor_count(k: object, n: int) -> int:
    count = as_integer(k, "k", least=1)
    if count > n:
        raise LemmacheckError(f"k = {count} is more than the {n} points. A point is its own first neighbour.")
    return count
