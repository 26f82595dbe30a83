"""Median worst error (top) and list size (bottom), with 95% intervals, under three attacks and a fake group
at a swept distance. Each baseline is at its best setting, with at most 13 entries. The dashed line is the
sampling floor.
"""

from lemmacheck import plotting
from lemmacheck.montecarlo import Table

ATTACKS = ["clusters", "line", "gaussian"]


def compute(study):
    return study.table("mixture_attacks", "results")


def draw(table):
    figure, (far_error, near_error, far_size, near_size) = plotting.panels(
        2, 2, height=2, sharex="col", sharey="row"
    )
    for index, (method, rows) in enumerate(table.groups("method")):
        nudge = index - 2
        far = Table(
            {**row, "x": ATTACKS.index(row["attack"]) + 0.13 * nudge}
            for row in rows
            if row["attack"] != "near"
        )
        near = Table({**row, "x": row["distance"] + 0.04 * nudge} for row in rows.where(attack="near"))
        plotting.error_bars(far_error, far, "x", "error", series=index, label=method)
        plotting.error_bars(far_size, far, "x", "size", series=index)
        plotting.error_bars(near_error, near, "x", "error", series=index, linestyle="-")
        plotting.error_bars(near_size, near, "x", "size", series=index, linestyle="-")
    for axes in far_error, near_error:
        axes.axhline(table["floor"].mean(), color=plotting.GREY, linestyle="--", linewidth=0.8, zorder=0)
    far_error.set(ylabel="worst error", yscale="log")
    far_error.yaxis.set_major_formatter("{x:g}")
    far_size.set(ylabel="list size", xlabel="attack")
    far_size.set_xticks(range(len(ATTACKS)), ATTACKS)
    near_size.set(xlabel="distance of the fake group")
    figure.legend(loc="outside upper center", ncols=5)
    return figure
