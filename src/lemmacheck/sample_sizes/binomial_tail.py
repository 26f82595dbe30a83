"""P(X <= count) for X ~ Binomial(trials, chance), below the mean, at any size and without underflow."""

import itertools
import math

from flint import arb, ctx, fmpq

# Logarithms that differ by less than this are compared again without floats, which are good to about 1e-11.
TOO_CLOSE = 1e-8
MOST_EXACT_TRIALS = 2000
BITS = 192


def log_lower_tail(count: int, trials: int, chance: fmpq) -> float:
    """Return the tail's logarithm, for 0 <= count < trials*chance and chance < 1."""
    with ctx.workprec(BITS + trials.bit_length()):
        log_mass = float(_log_mass(count, trials, chance))
    return log_mass + math.log(_tail_over_mass(count, trials, chance))


def lower_tail_exceeds(count: int, trials: int, chance: fmpq, level: fmpq) -> bool:
    """Return whether the tail is above `level`, with the same conditions."""
    gap = log_lower_tail(count, trials, chance) - (math.log(int(level.p)) - math.log(int(level.q)))
    if abs(gap) > TOO_CLOSE:
        return gap > 0
    if trials <= MOST_EXACT_TRIALS:
        masses = (math.comb(trials, i) * chance**i * (1 - chance) ** (trials - i) for i in range(count + 1))
        return sum(masses, fmpq(0)) > level
    with ctx.workprec(BITS + trials.bit_length()):
        total, mass = arb(0), _log_mass(count, trials, chance).exp()
        for i in range(count, -1, -1):
            total += mass
            mass *= i * (1 - chance) / ((trials - i + 1) * chance)
            # The masses fall, so i times the next one bounds the rest.
            if total + i * mass <= level:
                return False
            if total > level:
                break
    return True


def _log_mass(count: int, trials: int, chance: fmpq) -> arb:
    ways = arb(trials + 1).lgamma() - arb(count + 1).lgamma() - arb(trials - count + 1).lgamma()
    return ways + count * arb(chance).log() + (trials - count) * arb(1 - chance).log()


def _tail_over_mass(count: int, trials: int, chance: fmpq) -> float:
    """Gauss's continued fraction for 2F1(-count, 1; c; -odds), by Lentz's method.

    Libraries' incomplete beta functions underflow here, or take time that grows with the parameters.
    """
    if count == 0:
        return 1.0
    odds, c = float((1 - chance) / chance), trials - count + 1
    value, ahead, behind = 1.0, 1.0, 0.0
    for i in itertools.count():
        odd = -(count - i) * (c + i - 1) / ((c + 2 * i - 1) * (c + 2 * i))
        even = (i + 1) * (c + count + i) / ((c + 2 * i) * (c + 2 * i + 1))
        before = value
        for term in (odd * odds, even * odds):
            ahead, behind = 1 + term / ahead, 1 / (1 + term * behind)
            value *= ahead * behind
        if i == count or abs(value / before - 1) < 1e-15:
            break
    return 1 / value
