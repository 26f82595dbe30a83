"""Rules for integrals, extrema, limits, derivatives, expansions and hidden constants."""
