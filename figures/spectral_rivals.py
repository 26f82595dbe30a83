"""Median critical noise of six methods on two equal blocks, with 95% intervals. Both min-cut methods are
exact in the shaded range, and local searches beyond it.
"""

from lemmacheck import plotting


def compute(study):
    return study.table("spectral_rivals", "thresholds")


def draw(table):
    figure, (axes,) = plotting.panels(width=0.8 * plotting.TEXT_WIDTH)
    for index, (method, rows) in enumerate(table.groups("method")):
        plotting.error_bars(axes, rows, "n", "critical", series=index, linestyle="-", label=method)
    exact = table.where(min_cut="exact")["n"]
    axes.axvspan(exact.min() / 1.15, exact.max() * 1.15, color="0.92", zorder=0)
    axes.set_xscale("log", base=2)
    axes.set(xlabel="$n$", ylabel=r"critical $\sigma / \gamma$", ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure
