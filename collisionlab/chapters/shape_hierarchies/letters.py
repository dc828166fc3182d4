"""Typed text as a shape: matplotlib's own font gives concave outlines with holes."""

import unicodedata
from functools import cache, lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from ...boxes import Floats
from ...narrow import Compound, Polygon
from ...views import style

_FONT = FontProperties(family="DejaVu Sans", weight="bold")
_UNKNOWN = "□"
WIDTH, HEIGHT = 4.0, 2.0


@cache
def _glyph(letter: str) -> tuple[list[Floats], float]:
    """The closed outlines of a letter (a space has none), and how far it moves the pen."""
    if letter.isspace():
        letter = " "
    elif not get_font(findfont(_FONT)).get_char_index(ord(letter)):
        letter = _UNKNOWN
    points, codes = text_to_path.get_text_path(_FONT, letter)
    rings = map(np.asarray, Path(points, codes).to_polygons()) if len(points) else []
    advance = style.font(round(text_to_path.FONT_SCALE), bold=True).getlength(letter)
    return [ring for ring in rings if len(ring) > 3], advance


@lru_cache(maxsize=8)
def outline(text: str) -> Compound:
    """One polygon for each letter, centred on the origin and as large as fits in 4 by 2.

    A letter that the font lacks becomes □, and so does a text with no visible letter.
    """
    glyphs, pen = [], 0.0
    for letter in unicodedata.normalize("NFC", text):
        rings, advance = _glyph(letter)
        if rings:
            glyphs.append([np.add(ring, (pen, 0)) for ring in rings])
        pen += advance
    if not glyphs:
        return outline(_UNKNOWN)
    points = np.vstack([ring for rings in glyphs for ring in rings])
    middle, shrink = (points.min(axis=0) + points.max(axis=0)) / 2, (np.ptp(points, axis=0) / (WIDTH, HEIGHT)).max()
    fitted = [[(ring - middle) / shrink for ring in rings] for rings in glyphs]
    # The even-odd rule makes a hole of the inside of an o, and keeps the dot of an i.
    return Compound(Polygon(rings[0], rings[1:]) for rings in fitted)
