"""Median list size for four true groups, with 95% intervals, as the outliers grow."""

from lemmacheck import plotting


def compute(study):
    return study.table("mixture_list_size", "sizes")


def draw(table):
    figure, (axes,) = plotting.panels(width=0.8 * plotting.TEXT_WIDTH)
    for index, (attack, rows) in enumerate(table.groups("attack")):
        plotting.error_bars(axes, rows, "ratio", "size", series=index, linestyle="-", label=attack)
    axes.plot(
        rows["ratio"], rows["allowed"], color=plotting.BLACK, label=r"$k + 1.5\, \varepsilon / w_{\min}$"
    )
    axes.plot(rows["ratio"], rows["tight"], "--", color=plotting.GREY, label=r"$k + \varepsilon / w_{\min}$")
    axes.set(xlabel=r"$\varepsilon / w_{\min}$", ylabel="list size", xlim=(0, None), ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure
