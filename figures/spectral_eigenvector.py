"""Median errors of the Fiedler vector, with 95% intervals. An error below the size of one entry fixes every
sign: compare the maximum norm with what the Davis-Kahan bound can promise.
"""

from lemmacheck import plotting

LABELS = {
    "bound": r"Davis-Kahan bound on $\ell_2$",
    "euclidean": r"$\ell_2$ error",
    "maximum": r"$\ell_\infty$ error",
}


def compute(study):
    return study.table("spectral_eigenvector", "errors")


def draw(table):
    figure, (axes,) = plotting.panels(width=0.8 * plotting.TEXT_WIDTH)
    axes.plot(table["n"], table["entry"], "--", color=plotting.BLACK, label=r"one entry, $1 / \sqrt{n}$")
    for index, (column, label) in enumerate(LABELS.items()):
        plotting.error_bars(axes, table, "n", column, series=index, linestyle="-", label=label)
    axes.set(xlabel="$n$", ylabel="error", xscale="log", yscale="log")
    figure.legend(loc="outside right center")
    return figure
