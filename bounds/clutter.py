"""The parameters of Theorem 10, for a manifold that has the share w of the mass, among uniform clutter.

>>> least_k(eps=0.5, mu=10, C_delta=1)
5760.0
"""

from bounds import book

_book = book("clutter")

largest_rho = _book.largest_rho  # (d, eps, sigma, tau)
least_k = _book.least_k  # (eps, mu, C_delta): to be rounded up
radius = _book.radius  # by keyword: d, eps, k, n, mu, C_delta, w, lambda_
radius_upper = _book.radius_upper  # by keyword: d, k, n, w, lambda_
least_level = _book.least_level  # by keyword: d, D, eps, k, n, w
