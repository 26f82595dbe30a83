"""Degrees in the two parts of the sample, and the threshold between them.

Here `alpha = 0.3` and `beta = 0.1`. The last panel has the note's sample size for `delta = 0.05`. The bands
are 95% intervals across independent graphs (Student's t, approximate).
"""

from lemmacheck import plotting


def compute(study):
    return study.table("degree_separation", "histograms")


def draw(table):
    sizes = table.groups("k")
    figure, panels = plotting.panels(len(sizes), height=2.2, sharex=True)
    for axes, (k, graphs) in zip(panels, sizes, strict=True):
        for (part, bars), color in zip(graphs.groups("part"), plotting.COLORS, strict=False):
            shares = bars["degree"] / (k - 1)
            density, low, high = (bars[f"share{end}"] * (k - 1) for end in ("", "_low", "_high"))
            style = "-" if part == "A" else "--"
            axes.plot(shares, density, style, drawstyle="steps-mid", color=color, linewidth=0.8, label=part)
            axes.fill_between(shares, low, high, step="mid", color=color, alpha=0.3, linewidth=0)
        threshold = (graphs["alpha"][0] + graphs["beta"][0]) / 2
        axes.axvline(threshold, color=plotting.BLACK, linestyle=":", linewidth=0.8, label="threshold")
        axes.set(title=f"$k = {k}$", xlabel=r"degree$\,/\,(k - 1)$", xlim=(0, 0.55), ylim=(0, None))
    panels[0].set_ylabel("density of points")
    panels[-1].legend(loc="upper right", handlelength=1.2, borderaxespad=0)
    return figure
