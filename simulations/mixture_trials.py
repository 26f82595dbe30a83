"""Shared by the mixture experiments: the poster's rates, and the size of the standard problem."""

from pathlib import Path

import lemmacheck
from lemmacheck.clustering.mixture.attacks import STANDARD_WEIGHTS

rates = lemmacheck.load(Path(__file__).parents[1] / "bounds" / "mixtures.claims")

GROUPS = len(STANDARD_WEIGHTS)
MIN_WEIGHT = min(STANDARD_WEIGHTS)
EPSILON = 1 - sum(STANDARD_WEIGHTS)


def problem_size(run):
    """Both sizes have 100 points for each dimension, and so about the same sampling floor."""
    return run.size({"n": 2500, "dimension": 25}, full={"n": 10_000, "dimension": 100})
