"""How far the empirical masses of balls stray, as multiples of the masses' square roots (A.3).

>>> round(net_deviation(n=10**6, N=1000, delta=1e-300), 5)
0.05345
"""

from bounds import book

_book = book("uniform_convergence")

deviation = _book.deviation  # (n, delta_1): balls about one fixed point
net_deviation = _book.net_deviation  # (n, N, delta): about each of N net points
sample_deviation = _book.sample_deviation  # (n, delta): about each sample point
complexity = _book.complexity  # (n, N): the appendix's mu
