"""The expansion of a spherical cap in Lemma 17.

Left: what `1 - c_d (r/tau)^2` leaves out of the exact ratio falls as the fourth power of the radius. It is
zero at d = 2. Right: the coefficient, measured by importance sampling for d = 1 to 50, minus the stated
one.
"""

import numpy as np

from bounds.spherical_cap import cap_remainder
from lemmacheck import plotting

DIMENSIONS = [1, 3, 10, 50, 1000]


def compute(study):
    for d in DIMENSIONS:
        for r in np.geomspace(1e-3, 1, 40):
            yield {"curve": "remainder", "d": d, "r": r, "error": abs(cap_remainder(d, r, 1))}
    for row in study.table("sphere_ball_mass", "coefficients"):
        errors = {f"error{end}": row[f"measured{end}"] - row["stated"] for end in ("", "_low", "_high")}
        yield {"curve": "coefficient", "d": row["d"], **errors}


def draw(table):
    figure, (remainders, coefficients) = plotting.panels(2, height=2.7)
    for series, (d, curve) in enumerate(table.where(curve="remainder").groups("d")):
        marks = {"marker": plotting.MARKERS[series], "markevery": (2 * series, 10)}
        remainders.loglog(curve["r"], curve["error"], label=f"$d = {d}$", **marks)
    guide = np.array([0.03, 0.5])
    remainders.plot(guide, 1e-5 * guide**4, color=plotting.BLACK, linestyle="--", linewidth=0.8)
    remainders.annotate("slope 4", (0.15, 3e-10))
    remainders.set(xlabel=r"$r/\tau$", ylabel=r"$|\mathrm{vol} \,/\, v_d r^d - (1 - c_d r^2/\tau^2)|$")
    remainders.legend(loc="upper left")
    coefficients.axhline(0, color=plotting.BLACK, linewidth=0.6)
    plotting.error_bars(coefficients, table.where(curve="coefficient"), "d", "error", markersize=2)
    coefficients.set(xlabel="$d$", ylabel="measured minus stated $c_d$")
    return figure
