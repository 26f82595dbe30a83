"""How many balls of radius s <= 2 tau cover a d-manifold of reach tau and volume vol_M (Lemma 16).

>>> circle_covering_number(s=0.1, tau=1), round(covering_bound(d=1, s=0.1, tau=1, vol_M="2*pi"), 2)
(32.0, 62.85)
"""

from bounds import book

_book = book("covering")

covering_bound = _book.covering_bound  # (d, s, tau, vol_M)
covering_bound_simple = _book.covering_bound_simple  # (d, s, vol_M): with c = 4/sqrt(3)
circle_covering_number = _book.circle_covering_number  # (s, tau): exact
