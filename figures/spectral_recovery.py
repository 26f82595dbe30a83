"""Exact recovery of two blocks against the noise (left) and against the rescaled noise (middle), where the
curves collapse. Right: the median critical noise, with 95% intervals, against the poster's rates with
constant 1.
"""

from lemmacheck import plotting


def compute(study):
    return [
        {"table": name, **row}
        for name in ("recovery", "thresholds")
        for row in study.table("spectral_threshold", name)
    ]


def draw(table):
    figure, (raw, rescaled, growth) = plotting.panels(3)
    for index, (n, rows) in enumerate(table.where(table="recovery").groups("n")):
        look = {"color": plotting.COLORS[index], "marker": plotting.MARKERS[index], "markersize": 2}
        raw.plot(rows["sigma"], rows["recovery"], **look)
        rescaled.plot(rows["relative"], rows["recovery"], label=f"$n = {n}$", **look)
    raw.set(xlabel=r"noise $\sigma / \gamma$", ylabel="probability of exact recovery")
    rescaled.set(xlabel=r"$(\sigma / \gamma) \, \sqrt{8 \log(n) / n}$")
    figure.legend(*rescaled.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    rows = table.where(table="thresholds")
    growth.plot(rows["n"], rows["margin"], color=plotting.BLACK, label=r"$\sqrt{n / (8 \log n)}$")
    growth.plot(rows["n"], rows["guarantee"], "--", color=plotting.GREY, label=r"$(n / \log n)^{1/4}$")
    growth.plot(rows["n"], rows["printed_limit"], ":", color=plotting.VERMILION, label="limit as printed")
    plotting.error_bars(growth, rows, "n", "measured", label="measured")
    growth.set(xlabel="$n$", ylabel=r"critical $\sigma / \gamma$", xscale="log", yscale="log")
    growth.legend(loc=(0.3, 0.28), labelspacing=0.2)
    return figure
