"""How many points the degree test needs.

Left and middle: the measured failure rate beside three bounds on it. The exact one is a sawtooth, as
degrees are integers. A triangle is the top of an interval where no trial failed. Right: the sample size by
each bound at `delta = 0.05`, for `alpha = 3 beta`. Hoeffding's inequality ignores the small variance of a
light ball, so the note's size grows as `1/alpha^2` where `1/alpha` would do, up to logarithms.
"""

import numpy as np

from bounds.sample_size import sizes
from lemmacheck import plotting
from lemmacheck.montecarlo import Table
from simulations.degree_separation import DELTA, SETTINGS, failure_bounds

CURVES = {
    "Hoeffding": ("hoeffding", {"color": plotting.BLACK}),
    "KL": ("kl", {"color": plotting.VERMILION, "linestyle": "--"}),
    "Exact binomial": ("exact", {"color": plotting.GREEN, "linewidth": 0.7}),
}


def compute(study):
    for row in study.table("degree_separation", "failures"):
        yield {"quantity": "failure", "curve": "measured", **row}
    for setting in SETTINGS:
        for k in range(10, 541):
            for name, bound in failure_bounds(k, **setting).items():
                yield {"quantity": "failure", "curve": name, **setting, "k": k, "rate": bound}
    for beta in np.geomspace(0.002, 0.25, 16).round(4):
        setting = {"alpha": round(3 * beta, 4), "beta": beta}
        needed = sizes(**setting, delta=DELTA)
        for name, (key, _) in CURVES.items():
            yield {"quantity": "size", "curve": name, **setting, "k": needed[key]}


def draw_failures(axes, table):
    for name, (_, look) in CURVES.items():
        axes.plot(table.where(curve=name)["k"], table.where(curve=name)["rate"], label=name, **look)
    measured = table.where(curve="measured")
    plotting.error_bars(axes, Table(row for row in measured if row["rate"]), "k", "rate", label="measured")
    unseen = measured.where(rate=0)
    axes.plot(unseen["k"], unseen["rate_high"], "v", color=plotting.BLUE, markerfacecolor="none")
    axes.axhline(DELTA, color=plotting.GREY, linewidth=0.6, linestyle=":")
    axes.annotate(r"$\delta$", (15, 0.62 * DELTA), color=plotting.GREY)
    floor = measured["rate_high"].min() / 30
    axes.set(yscale="log", ylim=(floor, 1.5), xlim=(0, 540), xlabel="sample size $k$")


def draw(table):
    figure, (*failures, needed) = plotting.panels(3, height=2.6)
    for axes, setting in zip(failures, SETTINGS, strict=True):
        draw_failures(axes, table.where(quantity="failure", **setting))
        axes.set_title(rf"$\alpha = {setting['alpha']},\ \beta = {setting['beta']}$")
    failures[0].set_ylabel("probability of failure")
    for name, (_, look) in CURVES.items():
        curve = table.where(quantity="size", curve=name)
        needed.loglog(curve["alpha"], curve["k"], **look)
    needed.set(xlabel=r"$\alpha$", ylabel="sample size", title=rf"$\alpha = 3\beta,\ \delta = {DELTA}$")
    figure.legend(*failures[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
