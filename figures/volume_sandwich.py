"""The volume of a ball on a sphere, between its bounds.

The d-th root makes each bound one curve for all dimensions. Left: the bound of Lemma 14 has a pole at
`r = 3 tau/8`, and is negative in odd dimensions on the shaded part of its printed range. Right: a close
view of the exact caps (lines) and their measurements by importance sampling, above Lemma 13. The error bars
are smaller than the markers.
"""

import numpy as np

from bounds.spherical_cap import cap_ratio
from bounds.volume import flat_ball_volume, volume_lower, volume_upper, volume_upper_simple
from lemmacheck import plotting

DIMENSIONS = [1, 2, 3, 5, 10, 50]
BOUNDS = {
    "Lemma 14": (volume_upper, 0.37, {"color": plotting.BLACK}),
    r"$1 + 6r/\tau$": (volume_upper_simple, 1 / 8, {"color": plotting.BLACK, "linestyle": ":"}),
    "Lemma 13": (volume_lower, 1 / 2, {"color": plotting.BLACK, "linestyle": "--"}),
}


def compute(study):
    for name, (bound, largest, _) in BOUNDS.items():
        for r in np.linspace(0.002, largest, 80):
            yield {"curve": name, "r": r, "root": bound(1, r, 1) / flat_ball_volume(1, r)}
    for d in DIMENSIONS:
        for r in np.linspace(0.002, 1 / 2, 40):
            yield {"curve": "exact", "d": d, "r": r, "root": cap_ratio(d, r, 1) ** (1 / d)}
        for row in study.table("sphere_ball_mass", "ratios").where(method="importance", d=d):
            roots = {f"root{end}": row[f"ratio{end}"] ** (1 / d) for end in ("", "_low", "_high")}
            yield {"curve": "measured", "d": d, "r": row["r"], **roots}


def draw(table):
    figure, (whole, close) = plotting.panels(2, height=2.7)
    for name, (*_, look) in BOUNDS.items():
        curve = table.where(curve=name)
        whole.plot(curve["r"], curve["root"], label=name, **look)
    lower = table.where(curve="Lemma 13")
    close.plot(lower["r"], lower["root"], label="Lemma 13", **BOUNDS["Lemma 13"][2])
    for series, d in enumerate(DIMENSIONS):
        exact, measured = table.where(curve="exact", d=d), table.where(curve="measured", d=d)
        for axes in (whole, close):
            axes.plot(exact["r"], exact["root"], color=plotting.COLORS[series], linewidth=0.8)
        plotting.error_bars(close, measured, "r", "root", series=series, label=f"$d = {d}$")
    whole.axvspan(3 / 8, 1 / 2, color=plotting.GREY, alpha=0.15, linewidth=0)
    whole.annotate("exact caps", (0.24, 1.07))
    whole.set(ylim=(0.8, 3), ylabel=r"$(\mathrm{vol} \,/\, v_d r^d)^{1/d}$")
    whole.legend(loc="upper left")
    close.legend(loc="lower left", ncols=2)
    for axes in (whole, close):
        axes.set(xlabel=r"$r/\tau$", xlim=(0, 1 / 2))
    return figure
