"""lemmacheck beside Z3, cvc5, SymPy and Hypothesis. Run it as `python -m benchmarks.claims`."""
