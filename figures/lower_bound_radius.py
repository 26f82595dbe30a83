"""The largest radius that works on the lower-bound instance, for tau = 1/4.

Left: it follows `tau sqrt(eps/d)`. Right: it is about 4/sqrt(3) times the printed bound `tau sqrt(eps/c_d)`.
Markers are medians of measurements, and coloured lines come from the exact caps.
"""

from lemmacheck import plotting


def compute(study):
    for row in study.table("lower_bound_radius", "radii"):
        ratios = {f"ratio{end}": row[f"radius{end}"] / row["printed"] for end in ("", "_low", "_high")}
        yield {**row, **ratios}


def draw(table):
    figure, (order, constant) = plotting.panels(2, height=2.7)
    weighed = table.where(method="importance")
    groups = {rf"$\epsilon = {eps:g}$": weighed.where(eps=eps) for eps in sorted(set(weighed["eps"]))}
    for series, rows in enumerate(groups.values()):
        order.plot(rows["order"], rows["exact"], color=plotting.COLORS[series], linewidth=0.8)
        constant.plot(
            rows["d"], rows["exact"] / rows["printed"], color=plotting.COLORS[series], linewidth=0.8
        )
    for series, (label, rows) in enumerate({**groups, "plain sampling": table.where(method="plain")}.items()):
        plotting.error_bars(order, rows, "order", "radius", series=series, label=label)
        plotting.error_bars(constant, rows, "d", "ratio", series=series)
    ends = [min(table["order"]), max(table["order"])]
    order.plot(ends, ends, color=plotting.BLACK, linestyle=":", label="equality")
    order.set(
        xscale="log", yscale="log", xlabel=r"$\tau\sqrt{\epsilon/d}$", ylabel="largest radius that works"
    )
    order.set_ylim(bottom=1e-5)
    order.legend(loc="lower right", ncols=2, columnspacing=0.5)
    constant.axhline(1, color=plotting.BLACK, label="as printed")
    constant.axhline(4 / 3**0.5, color=plotting.BLACK, linestyle="--", linewidth=0.8, label=r"$4/\sqrt{3}$")
    constant.set(xscale="log", xlabel="$d$", ylabel=r"radius $/\; \tau\sqrt{\epsilon/c_d}$", ylim=(0.8, 2.8))
    constant.legend(loc="center right")
    return figure
