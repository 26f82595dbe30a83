"""The two connection rules on the same samples of a 2-sphere, outside the theorem's hypotheses.

R = 4r needs no knowledge of sigma. A fixed R that is too small needs many more points before the clusters
connect, and one that is too large joins them.
"""

from lemmacheck import plotting


def compute(study):
    return study.table("connection_radius", "curves")


def draw(table):
    figure, (axes,) = plotting.panels(height=2.6, width=plotting.TEXT_WIDTH)
    for series, rule in enumerate(dict.fromkeys(table["rule"])):
        label = rule.replace("4 rho", r"4$\rho$").replace("sigma", r"$\sigma$")
        plotting.error_bars(
            axes,
            table.where(rule=rule),
            "n",
            "success",
            series=series,
            label=label,
            linestyle="-",
            linewidth=0.7,
        )
    axes.set(xscale="log", xlabel="$n$", ylabel="probability of success")
    figure.legend(loc="outside right center")
    return figure
