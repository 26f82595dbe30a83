"""Prove or refute the inequalities in a paper, and test its bounds by simulation."""
