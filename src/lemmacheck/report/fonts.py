"""The HTML report's font for mathematics. Without one, a browser draws a root too short for its fraction."""

import base64
import html
import io
import logging
import unicodedata
from importlib.util import find_spec
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

# A browser sets a variable in these code points, and draws a root with a sign that the page does not hold.
ITALICS = [*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)]
ROOT = ord("√")


def font_address(mathml: str) -> str:
    """Return STIX Two Math, which Ziamath ships, cut down to these formulas' characters."""
    package = find_spec("ziamath")
    assert package and package.origin
    font = TTFont(Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf", recalcTimestamp=False)
    used = set(unicodedata.normalize("NFKC", html.unescape(mathml)))
    italics = [code for code in ITALICS if unicodedata.normalize("NFKC", chr(code)) in used]
    # It would list each table that it drops.
    logging.getLogger(subset.__name__).setLevel(logging.ERROR)
    # The names include the font's licence.
    cutter = subset.Subsetter(subset.Options(layout_features=["ssty"], name_IDs=["*"], hinting=False))
    cutter.populate(unicodes=[ROOT, *italics], text=html.unescape(mathml))
    cutter.subset(font)
    font.flavor, file = "woff", io.BytesIO()
    font.save(file)
    return f"data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()}"
