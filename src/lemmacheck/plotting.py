"""One style for every figure, and files whose bytes depend on the data alone."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from lemmacheck.errors import LemmacheckError
from lemmacheck.files import write_atomically
from lemmacheck.montecarlo.table import Table

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK = COLORS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#000000",
)
GREY = "#777777"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
TEXT_WIDTH = 6.5  # inches

STYLE: dict[Any, Any] = {
    # These fonts come with Matplotlib, so every machine draws the same page.
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 9,
    "pdf.fonttype": 42,
    "axes.titlesize": 9,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.use_mathtext": True,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "savefig.dpi": 200,
}


@contextlib.contextmanager
def style() -> Iterator[None]:
    """Apply the style, whatever the user's matplotlibrc says. A study's figures are drawn inside it."""
    with matplotlib.style.context(["default", STYLE]):
        yield


def panels(
    columns: int = 1, rows: int = 1, *, height: float = 2.5, width: float | None = None, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure as wide as a page's text, and its axes row by row. `height` is a row's, in inches."""
    width = width or (TEXT_WIDTH if columns > 1 else 0.62 * TEXT_WIDTH)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def error_bars(
    axes: Axes, table: Table, x: str, y: str, *, series: int = 0, **options: Any
) -> ErrorbarContainer:
    """Plot the estimates `y` with their intervals, in the colour and marker numbered `series`."""
    value = table[y]
    spread = np.maximum(0, [value - table[f"{y}_low"], table[f"{y}_high"] - value])
    look = {"color": COLORS[series % len(COLORS)], "marker": MARKERS[series % len(MARKERS)]}
    defaults = {**look, "linestyle": "none", "elinewidth": 0.7, "capsize": 1.5, "capthick": 0.7}
    return axes.errorbar(table[x], value, yerr=spread, **{**defaults, **options})


def save(figure: Figure, table: Table, stem: Path) -> tuple[Path, ...]:
    """Write STEM.pdf, STEM.png and STEM.csv, with no date or version in them."""
    if not isinstance(figure, Figure):
        raise LemmacheckError(f"`draw` in {stem.name}.py must return a Matplotlib Figure.")
    contents = {
        "pdf": render(figure, "pdf"),
        "png": render(figure, "png"),
        "csv": table.to_csv().encode(),
    }
    files = {Path(f"{stem}.{suffix}"): content for suffix, content in contents.items()}
    for path, content in files.items():
        write_atomically(path, content)
    return tuple(files)


def render(figure: Figure, kind: str) -> bytes:
    """Return the figure as "pdf" or "png"."""
    metadata = dict.fromkeys(["CreationDate", "Creator", "Producer"] if kind == "pdf" else ["Software"])
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata=metadata)
    return buffer.getvalue()
