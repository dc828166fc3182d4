"""The cells of a tile layer, in any encoding, as an array of GIDs: tile numbers with flip flags on top."""

import base64
import json
import re
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arguments import errors_at
from ...extras import require

Gids = NDArray[np.uint32]

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
TURN_120 = 1 << 28  # for hexagonal maps, though it may linger in any
TILE_BITS = TURN_120 - 1
MAX_GID = (1 << 32) - 1
_NO_TILE_NUMBER = re.compile(r",(?!\s*\d+(?:\.0*)?\s*(?:,|\Z))", re.ASCII)  # the comma before a bad cell


def decode(data: Any, encoding: str, compression: str, width: int, height: int) -> Gids:
    """Exactly `height` rows of `width` GIDs."""
    count = width * height
    if isinstance(data, str) and encoding == "base64":
        with errors_at("broken base64 data"):
            packed = base64.b64decode("".join(data.split()), validate=True)
        packed = _unpack(packed, compression, 4 * count + 1)
        if len(packed) != 4 * count:
            found = "more" if len(packed) > 4 * count else f"{len(packed):,}"
            raise ValueError(f"{width} x {height} cells need {4 * count:,} bytes, but the data has {found}")
        return np.frombuffer(packed, "<u4").reshape(height, width)
    if isinstance(data, list):
        data = json.dumps(data)[1:-1].replace('"', "")
    elif not isinstance(data, str):
        raise ValueError("data is missing" if data is None else f"data is {data!r:.40}, not a list of tiles")
    elif encoding != "csv":
        raise ValueError(f"the data's encoding is {encoding!r:.40}, not 'csv' or 'base64'")
    data = data.strip().removesuffix(",")
    if (length := data.count(",") + bool(data)) != count:
        raise ValueError(f"{width} x {height} cells need {count:,} values, but the data has {length:,}")
    bad = _NO_TILE_NUMBER.search(f",{data}")
    gids = np.fromstring(data[: bad.start()] if bad else data, sep=",")  # It stops before a bad cell.
    if (position := np.append(gids > MAX_GID, True).argmax()) < count:
        row, column = divmod(position, width)
        cell = data.split(",", position + 1)[position].strip()
        raise ValueError(f"row {row}, column {column}: {cell!r:.40} is not a tile number")
    return gids.astype(np.uint32).reshape(height, width)


def _unpack(packed: bytes, compression: str, most: int) -> bytes:
    """Decompress, but stop after `most` bytes, so that a small file cannot fill the memory."""
    if not compression:
        return packed
    if compression == "zstd":
        zstandard = require("zstandard")
        try:
            return bytes(zstandard.ZstdDecompressor().stream_reader(packed).read(most))
        except zstandard.ZstdError as error:
            raise ValueError(f"broken zstd data: {error}") from None
    if compression not in ("zlib", "gzip"):
        raise ValueError(f"the data's compression is {compression!r:.40}, not 'zlib', 'gzip' or 'zstd'")
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either header
    try:
        unpacked = stream.decompress(packed, most)
    except zlib.error as error:
        raise ValueError(f"broken {compression} data: {error}") from None
    if stream.unused_data or (len(unpacked) < most and not stream.eof):
        raise ValueError(f"broken {compression} data: it is cut short, or goes on after its end")
    return unpacked
