"""Mean share of misplaced objects, with approximate 95% intervals, for 240 objects and sigma = 1/2."""

from lemmacheck import plotting

LABELS = {"size": "smaller of two clusters", "gap": r"gap $\gamma$", "k": "number of clusters $k$"}


def compute(study):
    return study.table("spectral_errors", "errors")


def draw(table):
    figure, panels = plotting.panels(3)
    for axes, (sweep, label) in zip(panels, LABELS.items(), strict=True):
        for index, (assign, rows) in enumerate(table.where(sweep=sweep).groups("assign")):
            plotting.error_bars(axes, rows, "value", "error", series=index, linestyle="-", label=assign)
        axes.set(xlabel=label)
    panels[0].set(ylabel="share misplaced")
    panels[0].legend()
    return figure
