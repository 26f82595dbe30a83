"""Proposals for the rules of `kernel.analysis`."""
