"""How many points are needed for each of them to pass a test on its degree."""

from lemmacheck.sample_sizes.degree_test import (
    exact_failure_bound,
    exact_sample_size,
    hoeffding_sample_size,
    kl_failure_bound,
    kl_sample_size,
)

__all__ = [
    "exact_failure_bound",
    "exact_sample_size",
    "hoeffding_sample_size",
    "kl_failure_bound",
    "kl_sample_size",
]
