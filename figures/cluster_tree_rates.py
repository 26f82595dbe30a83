"""Recovery of two clusters by robust single linkage. The markers are all outside the theorem's hypotheses.

Left: success against n moves with the manifold's dimension d (colour), and hardly with the ambient dimension
D (marker). Middle: the exponent of n against 1/sigma, beside the theory's d (dashed). Right: on a circle, the
k that is enough, the least that the lemmas allow, and the one that the appendix chooses.
"""

from lemmacheck import plotting

AMBIENT = {"d + 1": "o", "8": "s", "32": "^", "100": "D"}


def compute(study):
    for name in ("curves", "exponents", "small_k", "regime"):
        for row in study.table("cluster_tree_rates", name):
            yield {"table": name, **row}


def draw(table):
    figure, (curves, exponents, small_k) = plotting.panels(3, height=2.7, width_ratios=[5, 2.5, 3.5])
    for d in (1, 2, 3):
        rows, color = table.where(table="curves", d=d), plotting.COLORS[d - 1]
        for ambient, (name, marker) in zip(sorted(set(rows["D"])), AMBIENT.items(), strict=False):
            look = {"color": color, "marker": marker, "linestyle": "-", "linewidth": 0.6, "elinewidth": 0.3}
            plotting.error_bars(curves, rows.where(D=ambient), "n", "success", capsize=0, **look)
            if d == 1:
                curves.plot([], [], marker, color=plotting.GREY, label=f"$D = {name}$")
        curves.text(rows["n"].max(), 1.04, f"$d = {d}$", color=color, ha="right")
        plotting.error_bars(exponents, table.where(table="exponents", d=d), "D", "exponent", color=color)
        exponents.axhline(d, color=color, linestyle="--", linewidth=0.6)
    curves.set(xscale="log", xlabel="$n$", ylabel="probability of success", ylim=(-0.03, 1.12))
    figure.legend(loc="outside upper left", ncols=4)
    exponents.set(xlabel="$D$", ylabel="exponent", ylim=(0, None), xlim=(0, None))
    plotting.error_bars(small_k, table.where(table="small_k"), "k", "success", linestyle="-", linewidth=0.6)
    for row in table.where(table="regime"):
        small_k.axvline(row["k"], color=plotting.BLACK, linewidth=0.8)
        small_k.text(0.85 * row["k"], 0.05, row["rule"], rotation=90, ha="right")
    small_k.set(xscale="log", xlabel="$k$", ylabel="probability of success", ylim=(-0.03, 1.12))
    return figure
