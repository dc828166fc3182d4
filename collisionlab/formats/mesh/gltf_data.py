"""A glTF file's document, its buffers, and the arrays that its accessors describe."""

import base64
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...arguments import errors_at
from ...limits import MAX_UNPACKED_BYTES, check_limit
from ..reading import MissingFiles, parse_json, read_bytes

_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Extensions that are applied, or that leave the geometry as it is.
_UNDERSTOOD = re.compile(
    r"KHR_mesh_quantization|EXT_mesh_gpu_instancing|[A-Z]+_(materials?|texture|lights|techniques?|xmp|animation)(_.*)?"
)


def _split_glb(data: bytes) -> tuple[bytes, memoryview]:
    """The document and the binary chunk."""
    length, json_length = struct.unpack_from("<2I", data.ljust(16, b"\0"), 8)
    if max(length, 20) > len(data):
        raise ValueError(f"ends after {len(data):,} bytes; is it cut short?")
    return data[20 : 20 + json_length], memoryview(data)[28 + json_length :]


def _number(text: str) -> float:
    """glTF allows an index or a count to be written as 2.0 or 2e0."""
    value = float(text)
    return int(value) if value.is_integer() and 0 <= value < 2**53 else value


def _companion(folder: Path, uri: str) -> Path:
    """The file that a buffer names, escaped or not. A file from a stranger must not reach outside its own folder."""
    for name in (unquote(uri), uri, re.split(r"[/\\]", unquote(uri))[-1]):
        file = (folder / name).resolve()
        if file.is_relative_to(folder.resolve()) and file.is_file():
            return file
    if (missing := folder / unquote(uri)).is_file():
        raise ValueError(f"its buffer {uri!r:.300} lies outside its folder; put it beside the file")
    return missing


class Asset:
    """Damage to the document shows as a LookupError, TypeError or the like, for the caller to report."""

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        text, chunk = _split_glb(data) if data.startswith(b"glTF") else (data, memoryview(b""))
        self.document = parse_json(text, parse_float=_number)
        version = str(self.document.get("asset", {}).get("version", 2))
        if version.partition(".")[0] != "2":
            raise ValueError(f"is glTF {version:.20}; only glTF 2 is read")
        needed = {
            *self.document.get("extensionsRequired", ()),
            *{"CESIUM_RTC"} & {*self.document.get("extensions", ())},
        }
        if unknown := sorted(name for name in needed if not _UNDERSTOOD.fullmatch(name)):
            raise ValueError(
                f"needs {', '.join(unknown)}, which is not read; export it without compression or extensions"
            )

        uris = [buffer.get("uri") for buffer in self.document.get("buffers", ())]
        files = {uri: _companion(path.parent, uri) for uri in uris if uri and not uri.startswith("data:")}
        if missing := [file for file in files.values() if not file.is_file()]:
            raise MissingFiles.at(missing)
        check_limit(sum(file.stat().st_size for file in files.values()), MAX_UNPACKED_BYTES, "bytes of buffers")
        contents = {uri: read_bytes(file) for uri, file in files.items()}
        with errors_at("an embedded buffer"):
            contents |= {uri: base64.b64decode(uri.partition(",")[2]) for uri in uris if uri and uri not in files}
        self._buffers: dict[int, Any] = {index: contents.get(uri, chunk) for index, uri in enumerate(uris)}
        self._unpacked_bytes = 0

    def item(self, kind: str, index: int) -> Any:
        items = self.document.get(kind, ())
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ValueError(f"{index!r:.40} is not the number of one of its {len(items):,} {kind}")
        return items[index]

    def array(self, index: int, kind: str) -> Any:
        """An accessor's values, one row an element, after sparse replacement and normalization."""
        accessor = self.item("accessors", index)
        with errors_at(f"accessor {index}"):
            if accessor["type"] != kind:
                raise ValueError(f"must be {kind}, not {accessor['type']!r:.20}")
            return self._values(accessor)

    def _values(self, accessor: Any) -> Any:
        count, width, dtype = accessor["count"], _WIDTHS[accessor["type"]], _COMPONENTS[accessor["componentType"]]
        if "bufferView" not in accessor or "sparse" in accessor or accessor.get("normalized"):
            self._unpacked_bytes += 8 * width * abs(count)
            check_limit(self._unpacked_bytes, MAX_UNPACKED_BYTES, "unpacked bytes")
        if "bufferView" in accessor:
            values = self._view(accessor, count, width, dtype)
        else:
            values = np.zeros((count, width), dtype)
        if sparse := accessor.get("sparse"):
            rows = self._view(sparse["indices"], sparse["count"], 1, _COMPONENTS[sparse["indices"]["componentType"]])
            values = values.copy()
            values[rows[:, 0]] = self._view(sparse["values"], sparse["count"], width, dtype)
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def _view(self, source: Any, count: int, width: int, dtype: str) -> Any:
        view = self.item("bufferViews", source["bufferView"])
        start, offset, size = view.get("byteOffset", 0), source.get("byteOffset", 0), np.dtype(dtype).itemsize
        data = memoryview(self._buffers[view["buffer"]])[start : start + view["byteLength"]]
        stride = view.get("byteStride") or width * size
        if min(start, offset, stride - width * size) < 0 or offset + (count - 1) * stride + width * size > len(data):
            raise ValueError(f"its {count:,} elements do not fit its buffer; is that cut short?")
        return np.ndarray((count, width), dtype, data, offset, (stride, size))
