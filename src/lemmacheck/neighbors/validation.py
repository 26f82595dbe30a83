"""Checks on arguments, made once, before any compiled loop trusts them."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.errors import LemmacheckError


def as_points(points: ArrayLike, name: str = "points") -> NDArray[np.float64]:
    """Return a C-contiguous float64 array of shape (n, D), with n, D >= 1 and finite entries."""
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
