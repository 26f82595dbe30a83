"""The exponent of the critical noise in n / log n, with 95% intervals, for each kind of block and noise."""

import numpy as np

from lemmacheck import plotting
from lemmacheck.montecarlo import Table


def compute(study):
    return study.table("spectral_quarter_power", "exponents")


def draw(table):
    figure, (axes,) = plotting.panels(width=plotting.TEXT_WIDTH)
    blocks = [name for name, _ in table.groups("blocks")]
    for index, (noise, rows) in enumerate(table.groups("noise")):
        places = np.arange(len(blocks)) + 0.12 * (index - 2)
        placed = Table({**row, "place": place} for row, place in zip(rows, places, strict=True))
        plotting.error_bars(axes, placed, "place", "exponent", series=index, label=noise)
    axes.axhline(1 / 2, color=plotting.BLACK, linewidth=0.8, label="limit for all methods")
    axes.axhline(1 / 4, color=plotting.GREY, linestyle="--", label="spectral guarantee")
    axes.set_xticks(range(len(blocks)), blocks)
    axes.set(ylabel="exponent", ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure
