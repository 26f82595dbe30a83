"""The part of a d-sphere of radius tau within Euclidean distance r of one of its points (Lemma 17).

>>> cap_volume(d=2, r=1, tau=3)
3.141592653589793
"""

import mpmath
import sympy

from bounds import book
from lemmacheck import LemmacheckError

_book = book("spherical_cap")

# Each takes (d, r, tau). The first two are right for r <= 2 tau, and the rest up to the equator.
cap_volume = _book.whole_cap
cap_fraction = _book.cap_fraction  # of the sphere's volume
cap_ratio = _book.cap_ratio  # to the volume of a flat ball
cap_estimate = _book.cap_estimate  # Lemma 17 without its remainder
cap_remainder = _book.cap_remainder  # what that leaves out of `cap_ratio`

curvature_coefficient = _book.c  # (d)
sphere_volume = _book.sphere_volume  # (d, tau)


def series_coefficients(order: int) -> list[sympy.Expr]:
    """Return the coefficients of 1, x^2, x^4, ... up to x^order in `cap_ratio`, for x = r/tau and symbolic d.

    This repeats the proof of Lemma 17 on the printed formula, keeping every term.

    >>> series_coefficients(4)
    [1, -d*(d - 2)/(8*(d + 2)), d*(d - 4)*(d - 2)/(128*(d + 4))]
    """
    if not isinstance(order, int) or order < 0:
        raise LemmacheckError(f"`order` must be an integer of at least 0, not {order!r}.")
    d, x = sympy.symbols("d x", positive=True)
    formula = cap_ratio.sympy(d, x, 1)
    (incomplete,) = formula.atoms(sympy.betainc_regularized)
    a, b, _, alpha = incomplete.args
    # Term by term, I(a, b; alpha) = alpha^a / B(a, b) * sum of (1 - b)_j / j! * alpha^j / (a + j).
    inverse_beta = sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))
    front = sympy.gammasimp(sympy.simplify(formula / incomplete * x ** (2 * a) * inverse_beta))
    # With alpha = x^2 (1 + slope x^2), each power of alpha is a binomial series.
    slope = sympy.cancel((alpha / x**2 - 1) / x**2)
    field, _ = sympy.field(d, sympy.QQ)
    coefficients = [field.zero] * (order // 2 + 1)
    for j in range(len(coefficients)):
        term = field(front * sympy.rf(1 - b, j) / (sympy.factorial(j) * (a + j)))
        for i in range(len(coefficients) - j):
            coefficients[j + i] += term
            term *= field(slope * (a + j - i) / (i + 1))
    return [sympy.factor(term.as_expr().subs(d, sympy.Symbol("d"))) for term in coefficients]


def series(order: int) -> sympy.Expr:
    """Return `cap_ratio` up to (r/tau)^order, as a SymPy expression in d, r and tau."""
    r, tau = sympy.symbols("r tau")
    return sympy.Add(*(term * (r / tau) ** (2 * j) for j, term in enumerate(series_coefficients(order))))


def cap_ratio_by_quadrature(d: int, r: float | str, tau: float | str, *, digits: int = 50) -> mpmath.mpf:
    """Integrate the circles of latitude, with no beta or gamma function. This is right for r <= 2 tau.

    >>> abs(cap_ratio_by_quadrature(7, 0.3, 1) - cap_ratio.mpmath(7, 0.3, 1)) < 1e-50
    True
    """
    with mpmath.workdps(digits + 15 + len(str(d))):
        x = mpmath.mpf(str(r)) / mpmath.mpf(str(tau))
        if not (d >= 1 and 0 < x <= 2):
            raise LemmacheckError("A cap needs d >= 1 and 0 < r <= 2*tau.")
        angle = 2 * mpmath.asin(x / 2)
        # In high dimensions the integrand is a spike at its peak, so the pieces shrink towards that.
        peak = min(1, mpmath.pi / 2 / angle)
        steps = [mpmath.mpf(2) ** -j for j in range(int(d).bit_length())]
        cuts = {0, peak, 1} | {cut for step in steps for cut in (peak - step, peak + step) if 0 < cut < 1}
        # mpmath's tolerance is absolute, so the integrand is scaled to a height of 1.
        height = mpmath.sin(peak * angle)
        integral = mpmath.quad(lambda t: (mpmath.sin(t * angle) / height) ** (d - 1), sorted(cuts))
        return d * angle * height ** (d - 1) * integral / x**d
