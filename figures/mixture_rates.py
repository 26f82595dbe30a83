"""Median error beyond sampling error, at the worst distance tried and with 95% intervals, against each
row's rate with constant 1.
"""

from lemmacheck import plotting

LABELS = {
    "large groups": (r"$\varepsilon / w$", r"$(\varepsilon / w) \sqrt{1 + \log(w / \varepsilon)}$"),
    "small groups": (r"$\varepsilon / w$", r"$\sqrt{\log((\varepsilon + w) / w)}$"),
    "not separated": ("$(1 - w) / w$", r"$\sqrt{\log(1 / w)}$"),
}


def compute(study):
    return study.table("mixture_rates", "errors")


def draw(table):
    figure, panels = plotting.panels(3)
    for axes, (regime, rows) in zip(panels, table.groups("regime"), strict=True):
        ratio, rate = LABELS[regime]
        axes.plot(rows["ratio"], rows["rate"], color=plotting.BLACK, label=rate)
        plotting.error_bars(axes, rows, "ratio", "excess", label="measured")
        axes.set(
            title=regime,
            xlabel=ratio,
            xscale="log",
            ylim=(0, 1.45 * max(*rows["rate"], *rows["excess_high"])),
        )
        axes.set_xticks(rows["ratio"], [f"{value:g}" for value in rows["ratio"]])
        axes.set_xticks([], minor=True)
        axes.legend(loc="upper left")
    panels[0].set(ylabel="error")
    return figure
