"""STL, in binary or as text."""

import re
from array import array
from pathlib import Path

import numpy as np

from ...floats import Floats
from ..reading import read_bytes
from .polygons import mesh_text

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_LOOP = re.compile(r"loop" + r"\s+vertex\s+(\S+)\s+(\S+)\s+(\S+)" * 3 + r"\s+end")
_PADDING = b"\0\t\n\r\x1a \xff"


def _read_text_form(text: str) -> Floats:
    if not re.search(r"end\s*solid[^\r\n]*[\s\0\x1a]*\Z", text[-4096:]):
        raise ValueError("does not end in 'endsolid'; is it cut short?")
    coordinates = array("d")
    for facet, loop in enumerate(_LOOP.finditer(text)):
        try:
            coordinates.extend(map(float, loop.groups()))
        except ValueError as error:
            raise ValueError(f"facet {facet}: a vertex needs three numbers; {error!s:.80}") from None
    facets = max(len(re.findall(word, text)) for word in (r"facet(?=\s+normal)", r"end\s*facet"))
    if len(coordinates) < 9 * facets:
        raise ValueError("its facets need three vertices each, with three numbers a vertex")
    return np.reshape(coordinates, (-1, 3, 3))


def read_stl(path: Path) -> Floats:
    data = read_bytes(path)
    count = int.from_bytes(data[80:84], "little")
    needed = 84 + count * _FACET.itemsize
    # Some programs add a line end, or fill the last block. What is too short to be a facet does no harm either.
    if 0 <= len(data) - needed < _FACET.itemsize or (needed < len(data) and not data[needed:].strip(_PADDING)):
        return np.frombuffer(data, _FACET, count, 84)["corners"].astype(np.float64)
    # A binary file may begin with "solid" too.
    size, text = len(data), mesh_text(data)
    del data  # A large file should not be held three times.
    text = text.lower()
    if re.match(r"\s*solid[^\0]*?\s(facet\s|end\s*solid)", text[:4096]):
        return _read_text_form(text)
    raise ValueError(f"is no STL text, and has {size:,} bytes where {count:,} binary triangles need {needed:,}")
