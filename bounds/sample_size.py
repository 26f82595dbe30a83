"""The sample size of "On the separation of nearest neighbors", and the smaller ones that are valid too.

>>> round(threshold(h=0.1, delta=0.05), 2)
495.75
>>> sizes(alpha=0.6, beta=0.4, delta=0.05)
{'hoeffding': 496, 'one_sided': 458, 'kl': 447, 'exact': 330}
"""

from bounds import book
from lemmacheck import sample_sizes

_book = book("sample_size")

half_gap = _book.half_gap  # (alpha, beta): the note's h
failure_bound = _book.failure_bound  # (k, h): Hoeffding's inequality and the union bound
threshold = _book.threshold  # (h, delta): above it, `failure_bound` is below delta
one_sided_threshold = _book.one_sided_threshold  # (h, delta)
relative_entropy = _book.kl  # (q, p)


def sizes(*, alpha: float, beta: float, delta: float) -> dict[str, int]:
    """Return the least sample size by each argument, from the note's own to the sharpest."""
    setting = {"alpha": alpha, "beta": beta, "delta": delta}
    return {
        "hoeffding": sample_sizes.hoeffding_sample_size(**setting),
        "one_sided": sample_sizes.hoeffding_sample_size(**setting, one_sided=True),
        "kl": sample_sizes.kl_sample_size(**setting),
        "exact": sample_sizes.exact_sample_size(**setting),
    }
