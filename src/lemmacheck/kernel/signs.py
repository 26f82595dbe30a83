"""Sets of possible signs, as bit masks. Knowing more about a quantity makes its set smaller."""

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
OF_COMPARISON = {"<": NEGATIVE, "=": ZERO, ">": POSITIVE, "<=": NONPOSITIVE, "!=": NONZERO, ">=": NONNEGATIVE}
COMPARISON = {signs: comparison for comparison, signs in OF_COMPARISON.items()}

Signs = int


def within(signs: Signs, allowed: Signs) -> bool:
    return not signs & ~allowed


def opposite(signs: Signs) -> Signs:
    return signs & ZERO | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def of_product(left: Signs, right: Signs) -> Signs:
    return (
        (right if left & POSITIVE else 0)
        | (opposite(right) if left & NEGATIVE else 0)
        | (ZERO if left & ZERO and right else 0)
    )


def of_sum(left: Signs, right: Signs) -> Signs:
    either = (left | right) & NONZERO
    return ANY if either == NONZERO else either | left & right & ZERO


def of_square(signs: Signs) -> Signs:
    return signs & ZERO | (POSITIVE if signs & NONZERO else 0)
