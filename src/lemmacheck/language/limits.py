"""Limits that keep reading quick, and trees shallow enough for recursion."""

MAX_CHARACTERS = 100_000  # of one claim, assumption or definition
MAX_NESTING = 60  # of brackets, powers and functions as typed
MAX_DEPTH = 130  # of a tree with its definitions written out
MAX_NODES = 50_000  # of a claim or definition with its definitions written out
MAX_DECIMAL_EXPONENT = 10_000  # as in 1e-300
MAX_IMPORT_DEPTH = 30
