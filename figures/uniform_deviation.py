"""The uniform deviation over balls.

Left: with the sign corrected, the 90% point of the largest deviation (markers) and the bound of A.3 that
should hold with probability 0.9 (lines). Right: as printed, the bound fails more often than delta even when
empty balls are left out. With them, it always fails.
"""

from lemmacheck import plotting


def compute(study):
    yield from study.table("uniform_deviation", "deviations")
    for row in study.table("uniform_deviation", "printed"):
        yield {"family": "printed", **row}


def draw(table):
    figure, (corrected, printed) = plotting.panels(2)
    for series, family in enumerate(["one point", "net", "sample points"]):
        rows = table.where(family=family)
        corrected.plot(rows["n"], rows["bound"], color=plotting.COLORS[series])
        plotting.error_bars(corrected, rows, "n", "deviation", series=series, label=family)
    corrected.set(
        xscale="log", yscale="log", xlabel="$n$", ylabel="largest relative deviation", title="corrected"
    )
    corrected.legend(title="balls about", loc="lower left")
    rows = table.where(family="printed")
    printed.plot(rows["delta"], rows["delta"], color=plotting.BLACK, label="allowed")
    plotting.error_bars(printed, rows, "delta", "failure", label="measured, $n = 1000$")
    printed.set(
        xscale="log", yscale="log", xlabel=r"$\delta$", ylabel="probability of failure", title="as printed"
    )
    printed.legend(loc="lower right")
    return figure
