"""Enclosures of distribution functions. Arb's own routines can stall, or fail, on large or vague parameters."""

from collections.abc import Callable

from flint import arb, ctx

from lemmacheck.kernel.functions.record import NAN

LARGE = 100
MOST_TERMS = 30_000
VAGUE_BITS = 16


def _probability() -> arb:
    return arb(0.5, 0.5)


def _vague(*balls: arb) -> bool:
    return any(ball.rel_accuracy_bits() < VAGUE_BITS for ball in balls)


def _series(ratio: Callable[[int], arb], limit: arb) -> arb:
    """1 + r(0) + r(0) r(1) + ..., for positive ratios that move monotonically to a limit. NaN if it is slow."""
    total, term, small = arb(0), arb(1), arb(2) ** -ctx.prec
    for index in range(MOST_TERMS):
        step = ratio(index)
        if term < small and (largest := step.max(limit)) < 1:
            return total + arb(0).union(term / (1 - largest))
        total, term = total + term, term * step
    return NAN


def _beta_below_mean(first: arb, second: arb, point: arb) -> arb:
    both = first + second
    # Near 1, Arb takes seconds to cancel the poles that a vanishing second parameter brings.
    stalls = second < arb(2) ** -64 and point > 0.5
    if stalls and not point < 0.99:
        return _probability()
    if stalls or (first.min(second) > LARGE and point > 0):
        series = _series(lambda k: point * (both + k) / (first + (k + 1)), point)
        if series.is_finite():
            scale = both.lgamma() - (first + 1).lgamma() - second.lgamma()
            return series * (scale + first * point.log() + second * (-point).log1p()).exp()
    return point.beta_lower(first, second, regularized=True)


def betainc_ball(first: arb, second: arb, point: arb) -> arb:
    if not (first > 0 and second > 0 and point >= 0 and point <= 1):
        return NAN
    if point.is_integer():
        return point
    if _vague(first, second):
        return _probability()
    if not point.is_exact() and _vague(point, 1 - point):
        return betainc_ball(first, second, point.lower()).union(betainc_ball(first, second, point.upper()))
    # The series loses every digit above the mean, where the other tail is the small one.
    if point * (first + second) > first:
        return 1 - _beta_below_mean(second, first, 1 - point)
    return _beta_below_mean(first, second, point)


def binom_cdf_ball(successes: arb, trials: arb, chance: arb) -> arb:
    if not (trials.is_integer() and trials >= 0 and chance >= 0 and chance <= 1):
        return NAN
    if successes < 0:
        return arb(0)
    if successes >= trials:
        return arb(1)
    count = successes.floor()
    return betainc_ball(trials - count, count + 1, 1 - chance) if count.is_integer() else _probability()


def chi2_cdf_ball(point: arb, freedom: arb) -> arb:
    if not freedom > 0:
        return NAN
    if point <= 0:
        return arb(0)
    # Arb takes seconds to cancel the poles when there are almost no degrees of freedom.
    if _vague(freedom) or not point > 0 or freedom < arb(2) ** -200:
        return _probability()
    if _vague(point):
        return chi2_cdf_ball(point.lower(), freedom).union(chi2_cdf_ball(point.upper(), freedom))
    half, shape = point / 2, freedom / 2
    if shape > LARGE and half < shape + 8 * shape.sqrt():
        series = _series(lambda k: half / (shape + (k + 1)), arb(0))
        value = series * (shape * half.log() - half - (shape + 1).lgamma()).exp()
        return value if value.is_finite() else _probability()
    return (
        1 - half.gamma_upper(shape, regularized=1) if half > shape else half.gamma_lower(shape, regularized=1)
    )
