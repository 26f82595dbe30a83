"""The volume of a ball of radius r on a d-manifold of reach tau (Theorem 12, Lemmas 13 and 14).

>>> unit_ball_volume(2)
3.141592653589793
>>> volume_upper.log(d=10**6, r=1e-8, tau=1)
-23909504.944850218
"""

from bounds import book

_book = book("volume")

unit_ball_volume = _book.v  # (d)
flat_ball_volume = _book.flat  # (d, r)
volume_lower = _book.volume_lower  # (d, r, tau): Lemma 13, for r < tau/2
volume_upper = _book.volume_upper  # (d, r, tau): Lemma 14, for r < 3 tau/8
volume_upper_simple = _book.volume_upper_simple  # (d, r, tau): with (1 + 6 r/tau)^d, for r <= tau/8
small_radius = _book.small_radius  # (d, eps, tau): up to it, a ball is within 1 ± eps of a flat one
