"""Pictures for the HTML report, as addresses that hold their own data."""

import base64
from pathlib import Path

from matplotlib.ticker import MaxNLocator

from lemmacheck import plotting
from lemmacheck.checking.sides import Sides


def file_address(png: Path) -> str:
    return _address(png.read_bytes())


def plot_address(sides: Sides) -> str:
    """Both sides, and beside them their difference, since a near miss is invisible otherwise."""
    with plotting.style():
        figure, (both, gap) = plotting.panels(2, height=1.9)
        marker = "." if sides.whole else ""
        both.plot(sides.places, sides.left, marker=marker, color=plotting.BLUE, label="left side")
        both.plot(sides.places, sides.right, "--", marker=marker, color=plotting.ORANGE, label="right side")
        gap.axhline(0, color=plotting.GREY, linewidth=0.6)
        gap.plot(sides.places, sides.difference, marker=marker, color=plotting.BLACK)
        gap.set_ylabel("left − right")
        for axes, label in ((both, "counterexample"), (gap, None)):
            axes.axvline(sides.places[sides.witness], color=plotting.VERMILION, linestyle=":", label=label)
            axes.set_xlabel(sides.variable, parse_math=False)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=sides.whole))
        both.legend()
        return _address(plotting.render(figure, "png"))


def _address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
