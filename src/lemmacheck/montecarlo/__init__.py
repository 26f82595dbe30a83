"""Seeded trials, confidence intervals, and comparisons of what was measured with a bound."""

from lemmacheck.montecarlo.comparisons import Comparison, Series
from lemmacheck.montecarlo.estimates import (
    Estimate,
    bounded_mean,
    exponent,
    mean,
    pooled_bounded_mean,
    proportion,
    quantile,
    summarize,
)
from lemmacheck.montecarlo.experiment import Outcome, Run, Sample, grid
from lemmacheck.montecarlo.runner import Runner
from lemmacheck.montecarlo.table import Table

__all__ = [
    "Comparison",
    "Estimate",
    "Outcome",
    "Run",
    "Runner",
    "Sample",
    "Series",
    "Table",
    "bounded_mean",
    "exponent",
    "grid",
    "mean",
    "pooled_bounded_mean",
    "proportion",
    "quantile",
    "summarize",
]
