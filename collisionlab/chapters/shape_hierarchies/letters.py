"""Typed text as a shape: matplotlib's own font gives concave outlines with holes."""

import unicodedata

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from ...narrow import Polygon

_FONT = FontProperties(family="DejaVu Sans", weight="bold")
_UNKNOWN = "□"


def outline(text: str) -> Polygon:
    """A text as one polygon, centred on the origin and as large as fits in 4 by 2.

    A letter that the font lacks becomes □, and so does a text with no visible letter.
    """
    font, words = get_font(findfont(_FONT)), " ".join(unicodedata.normalize("NFC", text).split())
    known = "".join(letter if font.get_char_index(ord(letter)) else _UNKNOWN for letter in words)
    points, codes = text_to_path.get_text_path(_FONT, known)
    if not len(points):
        return outline(_UNKNOWN)
    rings = [ring for ring in map(np.asarray, Path(points, codes).to_polygons()) if len(ring) > 3]
    low, high = np.vstack(rings).min(axis=0), np.vstack(rings).max(axis=0)
    first, *others = ((ring - (low + high) / 2) / ((high - low) / (4, 2)).max() for ring in rings)
    # The even-odd rule makes a hole of the inside of an o, and fills the other letters and the dot of an i.
    return Polygon(first, others)
