"""Volumes of balls on manifolds that are not spheres, between their bounds.

The d-th root makes each bound one curve for all dimensions. Left: the measurements between Lemmas 13 and 14.
The leftmost point of each is at the largest radius of Theorem 12 for eps = 0.9. Right: a close view, above
Lemma 13. Markers are shifted a little sideways.
"""

import numpy as np

from bounds.volume import flat_ball_volume, volume_lower, volume_upper
from lemmacheck import plotting
from lemmacheck.montecarlo import Table

BOUNDS = {"Lemma 14": (volume_upper, 0.37, "-"), "Lemma 13": (volume_lower, 0.5, "--")}


def compute(study):
    for name, (bound, largest, _) in BOUNDS.items():
        for r in np.linspace(0.002, largest, 50):
            yield {"curve": name, "r": r, "root": bound(1, r, 1) / flat_ball_volume(1, r)}
    for row in study.table("manifold_ball_volumes", "ratios"):
        roots = {f"root{end}": row[f"ratio{end}"] ** (1 / row["d"]) for end in ("", "_low", "_high")}
        yield {"curve": row["site"], "r": row["r"], **roots}


def draw(table):
    figure, (whole, close) = plotting.panels(2, height=2.8)
    sites = [name for name in dict.fromkeys(table["curve"]) if name not in BOUNDS]
    for axes in (whole, close):
        for name, (*_, linestyle) in BOUNDS.items():
            curve = table.where(curve=name)
            axes.plot(curve["r"], curve["root"], color=plotting.BLACK, linestyle=linestyle, label=name)
        for series, site in enumerate(sites):
            shifted = Table(
                {**row, "r": row["r"] + 0.005 * (series - 2.5)} for row in table.where(curve=site)
            )
            plotting.error_bars(axes, shifted, "r", "root", series=series, label=site)
        axes.set(xlabel=r"$r/\tau$", xlim=(0, 0.5))
    whole.set(yscale="log", ylim=(0.8, 60), ylabel=r"$(\mathrm{vol} \,/\, v_d r^d)^{1/d}$")
    whole.legend(loc="upper left")
    close.set(ylim=(0.955, 1.045))
    return figure
