"""Sizes of greedy nets and packings, against Lemma 16.

Each manifold has reach 1. Its covering number is at least the packing, and the lemma says that it is at most
the line. Markers are medians over trials, with intervals that are mostly smaller than the markers.
"""

from lemmacheck import plotting


def compute(study):
    return study.table("net_sizes", "sizes")


def draw(table):
    figure, panels = plotting.panels(3, 2, height=1.9, sharex=True)
    for axes, name in zip(panels, dict.fromkeys(table["manifold"]), strict=True):
        rows = table.where(manifold=name)
        axes.plot(rows["s"], rows["bound"], color=plotting.BLACK, label="Lemma 16")
        plotting.error_bars(axes, rows, "s", "net", series=0, label="greedy net")
        plotting.error_bars(axes, rows, "s", "packing", series=1, label="packing")
        axes.set(xscale="log", yscale="log", title=f"{name}, $d = {rows['d'][0]}$")
        axes.set_xticks([0.3, 0.5, 1, 2], ["0.3", "0.5", "1", "2"])
        axes.minorticks_off()
        axes.set_ylim(bottom=0.7)
    figure.supxlabel(r"$s/\tau$", size="medium")
    figure.supylabel("number of points", size="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
