"""The parameters of Theorem 11, for points that noise has moved by at most theta.

>>> largest_noise(d=2, eps=0.48, r=1)
0.01
"""

from bounds import book

_book = book("additive_noise")

largest_rho = _book.largest_rho  # (d, eps, sigma, tau)
largest_noise = _book.largest_noise  # (d, eps, r)
radius = _book.radius  # by keyword: d, eps, k, n, mu, C_delta, lambda_
