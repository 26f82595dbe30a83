"""Success across the thresholds for clutter and for additive noise.

The dashed line is each theorem's threshold. Green shading runs to the last point that meets every hypothesis,
and only there is anything proved. With clutter, `r <= rho` fails well before the threshold does. "All
conclusions" adds that the cleaning step keeps and removes exactly what the lemmas say.
"""

from lemmacheck import plotting

PANELS = {
    "clutter": ("clutter (Theorem 10)", r"least level allowed $/\; \lambda$"),
    "noise": ("additive noise (Theorem 11)", r"$\theta \;/\; (r \epsilon / 24 d)$"),
}


def compute(study):
    for name in PANELS:
        for row in study.table("cluster_tree_noise", name):
            yield {"sweep": name, **row}


def draw(table):
    figure, panels = plotting.panels(2, height=2.7, sharey=True)
    for axes, (name, (title, xlabel)) in zip(panels, PANELS.items(), strict=True):
        rows = table.where(sweep=name)
        left, proved = rows["excess"].min() / 1.4, rows.where(inside=True)["excess"].max()
        axes.axvspan(
            left, proved, color=plotting.GREEN, alpha=0.15, linewidth=0, label="inside the hypotheses"
        )
        axes.axvline(1, color=plotting.BLACK, linestyle="--", linewidth=0.8)
        for series, (column, label) in enumerate(
            {"recovered": "clusters found", "all_hold": "all conclusions hold"}.items()
        ):
            look = {"linestyle": "-", "linewidth": 0.7, "markersize": 5 - 2.5 * series}
            plotting.error_bars(axes, rows, "excess", column, series=series, label=label, **look)
        axes.set(xscale="log", xlabel=xlabel, title=title, xlim=(left, 1.4 * rows["excess"].max()))
    panels[0].set(ylabel="probability")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
