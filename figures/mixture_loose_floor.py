"""Medians, with 95% intervals, as the weight floor falls below the true 0.02: the largest group's error
beside a fake group (left), and the list's size under the Gaussian attack (right).
"""

from lemmacheck import plotting


def compute(study):
    return study.table("mixture_loose_floor", "floors")


def draw(table):
    figure, (error, size) = plotting.panels(2, sharex=True)
    for index, (method, rows) in enumerate(table.groups("method")):
        plotting.error_bars(error, rows, "min_weight", "error", series=index, linestyle="-", label=method)
        plotting.error_bars(size, rows, "min_weight", "size", series=index, linestyle="-")
    size.plot(
        rows["min_weight"], rows["allowed"], "--", color=plotting.BLACK, label=r"$k + \varepsilon / w_{\min}$"
    )
    error.set(ylabel="error of the largest group", ylim=(0, None))
    size.set(ylabel="list size", ylim=(0, None))
    for axes in error, size:
        axes.set(xlabel=r"weight floor $w_{\min}$", xscale="log")
        axes.set_xticks(rows["min_weight"], [f"{floor:g}" for floor in rows["min_weight"]])
        axes.set_xticks([], minor=True)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
