"""Random claims, and an audit of the verdicts on them. `benchmarks/soundness.py` is the command."""
