"""Sample sizes for the degree test.

Each of k points has the other k - 1 as neighbours independently, with a chance that is at least `alpha` for
some points and at most `beta` for the rest. A point fails unless the share that are its neighbours lies
strictly on its own side of (alpha + beta)/2. Every bound here is a union bound over the k points.
A float stands for the decimal that it prints as.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from flint import arb, ctx, fmpq

from lemmacheck.errors import LemmacheckError
from lemmacheck.evaluate.arguments import read_number
from lemmacheck.kernel.balls import evaluate
from lemmacheck.kernel.tree import Expr
from lemmacheck.sample_sizes.binomial_tail import log_lower_tail, lower_tail_exceeds

# The exact search takes time in proportion to min(midpoint, 1 - midpoint)/(alpha - beta).
FINEST_GAP = fmpq(1, 1000)
LARGEST_EXACT_SIZE = 10**15


@dataclass(frozen=True)
class _Tail:
    """One way to fail: Binomial(n, chance) is at most n*share, where share < chance < 1."""

    chance: fmpq
    share: fmpq

    def count(self, trials: int) -> int:
        return int((trials * self.share).floor())

    def entropy(self) -> arb:
        pairs = (self.share, self.chance), (1 - self.share, 1 - self.chance)
        return sum((q * arb(q / p).log() for q, p in pairs), arb(0))

    def is_safe(self, low: int, high: int, delta: fmpq) -> bool:
        """Whether k times the tail is at most delta for all k from low to high. Exact if they are equal."""
        # Either pair of extremes bounds the tail throughout, and the rarer outcome's count varies less.
        if 2 * self.share <= 1:
            trials, count = low - 1, self.count(high - 1)
        else:
            trials, count = high - 1, self.count(low - 1) + high - low
        below_mean = count < trials * self.chance
        return below_mean and not lower_tail_exceeds(count, trials, self.chance, delta / high)


def hoeffding_sample_size(*, alpha: Any, beta: Any, delta: Any, one_sided: bool = False) -> int:
    """Return the least k with 2 k exp(-2 h^2 (k - 1)) < delta, where h = (alpha - beta)/2.

    A point can fail on one side only, so `one_sided`, which drops the leading 2, is valid too.

    >>> hoeffding_sample_size(alpha=0.6, beta=0.4, delta=0.05)
    496
    """
    alpha, beta = _masses(alpha, beta)
    return _beyond_root(lambda: arb((alpha - beta) ** 2 / 2), _level(delta) / (1 if one_sided else 2))


def kl_sample_size(*, alpha: Any, beta: Any, delta: Any) -> int:
    """Return the least k with `kl_failure_bound` below delta.

    >>> kl_sample_size(alpha=0.6, beta=0.4, delta=0.05)
    447
    """
    tails, delta = _tails(alpha, beta), _level(delta)
    return max((_beyond_root(tail.entropy, delta) for tail in tails), default=2)


def exact_sample_size(*, alpha: Any, beta: Any, delta: Any) -> int:
    """Return the least k from which on `exact_failure_bound` is at most delta.

    That bound is a sawtooth in k, so a smaller k may meet it too (320 does below).

    >>> exact_sample_size(alpha=0.6, beta=0.4, delta=0.05)
    330
    """
    size, delta = 2, _level(delta)
    for tail in _tails(alpha, beta):
        if 2 * (tail.chance - tail.share) < FINEST_GAP * min(tail.share, 1 - tail.share):
            raise LemmacheckError("`alpha` and `beta` are too close for exact tails. Use `kl_sample_size`.")
        # Chernoff's bound covers every k from the KL size on. Walk down from there, in blocks.
        safe, width = _beyond_root(tail.entropy, delta), 1
        if safe > LARGEST_EXACT_SIZE:
            raise LemmacheckError("Exact tails stop at 10^15 points. Use `kl_sample_size`.")
        while safe > size and width:
            low = max(safe - width, size)
            if tail.is_safe(low, safe - 1, delta):
                safe, width = low, width + width // 8 + 1
            else:
                width = (safe - low) // 2
        size = max(size, safe)
    return size


def kl_failure_bound(k: int, *, alpha: Any, beta: Any) -> float:
    """Return k exp(-(k - 1) KL), where KL is the midpoint's least relative entropy from alpha or beta."""
    k, tails = _size(k), _tails(alpha, beta)
    with ctx.workprec(128 + k.bit_length()):
        return max((float(k * (-(k - 1) * tail.entropy()).exp()) for tail in tails), default=0.0)


def exact_failure_bound(k: int, *, alpha: Any, beta: Any) -> float:
    """Return k times the larger of the two binomial tails, to about 11 digits."""
    k = _size(k)
    logs = [log_lower_tail(tail.count(k - 1), k - 1, tail.chance) for tail in _tails(alpha, beta)]
    return math.exp(math.log(k) + max(logs, default=-math.inf))


def _beyond_root(rate: Callable[[], arb], level: fmpq) -> int:
    """Solve k exp(-rate (k - 1)) < level on the lower Lambert branch, which gives the larger root."""
    bits = 128
    while True:
        with ctx.workprec(bits):
            decay = rate()
            root = -(-level * decay * (-decay).exp()).lambertw(-1) / decay
            # A root that stays on both sides of an integer is taken to be that integer, which is safe.
            if root.is_finite() and (root.floor().is_exact() or root.rad() < 1e-300):
                mantissa, exponent = root.upper().floor().man_exp()
                return (int(mantissa) << int(exponent)) + 1
        bits *= 2


def _tails(alpha: Any, beta: Any) -> list[_Tail]:
    alpha, beta = _masses(alpha, beta)
    midpoint = (alpha + beta) / 2
    # Too many neighbours is too few non-neighbours. A mass of 1 or 0 cannot fail.
    return [tail for tail in (_Tail(alpha, midpoint), _Tail(1 - beta, 1 - midpoint)) if tail.chance < 1]


def _masses(alpha: Any, beta: Any) -> tuple[fmpq, fmpq]:
    high, low = _fraction(alpha, "alpha"), _fraction(beta, "beta")
    if not 0 <= low < high <= 1:
        raise LemmacheckError(
            f"The masses need 0 <= beta < alpha <= 1, but alpha = {alpha} and beta = {beta}."
        )
    return high, low


def _level(delta: Any) -> fmpq:
    level = _fraction(delta, "delta")
    if not 0 < level < 1:
        raise LemmacheckError(f"`delta` must lie strictly between 0 and 1, not at {delta}.")
    return level


def _size(k: Any) -> int:
    if not isinstance(k, Integral) or int(k) < 2:
        raise LemmacheckError(f"`k` must be an integer of at least 2, not {k!r}.")
    return int(k)


def _fraction(value: Any, name: str) -> fmpq:
    number = read_number(value, name)
    exact = evaluate(number, {}) if isinstance(number, Expr) else number
    if not isinstance(exact, fmpq):
        raise LemmacheckError(f"`{name}` must be a fraction or a finite decimal, not {value!r}.")
    return exact
