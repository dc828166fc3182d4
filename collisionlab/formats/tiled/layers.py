"""A map's tree of layers as a flat list, and the choice among them."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ...arguments import errors_at
from ...limits import MAX_NESTING, MAX_UNPACKED_BYTES, check_limit
from .cells import TILE_BITS, Gids, decode
from .document import Node, children, number, properties, text, whole
from .files import Files, MapObject, object_label
from .geometry import Pair

MAX_MAP_OBJECTS = 2_000_000  # Each takes some twenty times the memory of a tile.

_KINDS = {"tilelayer": "tiles", "objectgroup": "objects"}
_COLLISION_WORD = r"(?:colli(?:sions?|ders?|des?|dables?)|solids?)"
_MARKED_NAME = re.compile(
    rf"\b((?:no|non|not|without|ignored?|disabled?) )?{_COLLISION_WORD}\b( (?:off|disabled|ignored)\b)?"
)
_MARKING_PROPERTY = re.compile(rf"(is|has)?[ _-]?{_COLLISION_WORD}")


class Chunk(NamedTuple):
    column: int
    row: int
    gids: Gids


def collides(found: dict[str, str]) -> bool | None:
    """What a property such as `collides` or `solid` says, if there is one."""
    values = (value for name, value in found.items() if _MARKING_PROPERTY.fullmatch(name))
    return next((value not in ("false", "0", "no", "none", "") for value in values), None)


def _is_marked(inherited: bool, node: Node) -> bool:
    """A property decides before a name or a class, and those before the group."""
    if (is_marked := collides(properties(node))) is not None:
        return is_marked
    for label in (text(node, "name"), text(node, "class")):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", label).lower()
        if match := _MARKED_NAME.search(words):
            return not any(match.groups())
    return inherited


class Layer:
    """A tile layer or an object layer. Each part is read when it is asked for, so a fault stops only what needs it."""

    def __init__(self, files: Files, lineage: tuple[Node, ...]) -> None:
        self.files, self.node = files, lineage[-1]
        self._lineage = lineage  # the groups around it, from the outermost, and then the layer itself
        self.names = [str(node.get("name") or "") for node in lineage]
        self.name = "/".join(self.names)
        self.kind = _KINDS.get(str(self.node.get("type")), "unknown")

    def naming_errors(self) -> AbstractContextManager[None]:
        return errors_at(f"layer {self.name!r:.200}")

    @property
    def marked(self) -> bool:
        """Whether it is a collision layer, or may be, as its marks are unreadable."""
        try:
            return reduce(_is_marked, self._lineage, False)
        except ValueError:
            return True

    @property
    def offset(self) -> Pair:
        x, y = (sum(number(node, key, 0.0) for node in self._lineage) for key in ("offsetx", "offsety"))
        return x, y

    @cached_property
    def activity(self) -> str:
        return ChainMap(*map(properties, reversed(self._lineage))).get("activity", "")

    @cached_property
    def chunks(self) -> list[Chunk]:
        node, root, chunks = self.node, self.files.root, []
        if node.get("repeated data"):
            raise ValueError("has more than one <data>")
        data = node.get("data")
        is_blank = not (data.strip() if isinstance(data, str) else data)
        if not (node.get("chunks") or (is_blank and root.get("infinite") in (True, "1", "true"))):
            return [self._chunk({"x": 0, "y": 0, "width": root.get("width"), "height": root.get("height")} | node)]
        for chunk in children(node, "chunks"):
            with errors_at(f"chunk at ({chunk.get('x')!s:.20}, {chunk.get('y')!s:.20})"):
                chunks.append(self._chunk(chunk))
        if len({(chunk.column, chunk.row) for chunk in chunks}) < len(chunks):
            raise ValueError("two chunks lie at the same place")
        return chunks

    def _chunk(self, node: Node) -> Chunk:
        width, height = whole(node, "width", least=0), whole(node, "height", least=0)
        self.files.spend(4 * width * height, MAX_UNPACKED_BYTES, "bytes of unpacked tile data")
        gids = decode(node.get("data"), text(self.node, "encoding"), text(self.node, "compression"), width, height)
        return Chunk(whole(node, "x"), whole(node, "y"), gids)

    @cached_property
    def objects(self) -> list[MapObject]:
        nodes, objects = children(self.node, "objects"), []
        self.files.spend(len(nodes), MAX_MAP_OBJECTS, "objects")
        for position, item in enumerate(nodes):
            with errors_at(object_label(item, position)):
                objects.append(self.files.map_object(item, self.files.scope))
        return objects

    def count(self) -> int:
        """How many tiles it has, or objects other than text."""
        with self.naming_errors():
            if self.kind == "tiles":
                return sum(int(np.count_nonzero(chunk.gids & TILE_BITS)) for chunk in self.chunks)
            if self.kind == "objects":
                return sum(not item.is_text for item in self.objects)
            raise ValueError(f"its type {self.node.get('type')!r:.40} is unknown")

    def listed_count(self) -> int:
        """The count, or 0 if the layer is broken: choosing it tells why."""
        try:
            return self.count()
        except (ValueError, ImportError):
            return 0


def flatten(files: Files, groups: tuple[Node, ...] = ()) -> Iterator[Layer]:
    """All but the image layers, in the file's order."""
    check_limit(len(groups), MAX_NESTING, "levels of nesting among groups")
    for node in children(groups[-1] if groups else files.root, "layers"):
        if node.get("type") == "group":
            yield from flatten(files, (*groups, node))
        elif node.get("type") != "imagelayer":
            yield Layer(files, (*groups, node))


def default_layers(layers: list[Layer]) -> list[Layer]:
    """The only layer, or else those marked as collision, which may be none."""
    return layers if len(layers) == 1 else [layer for layer in layers if layer.marked]


def choose(layers: list[Layer], names: Sequence[str] | None) -> list[Layer]:
    """The layers with these names, or within groups of these names, in the file's order."""

    def no_choice(cause: str) -> ValueError:
        counts = ((layer, layer.listed_count()) for layer in layers)
        listed = ", ".join(
            f"{layer.name!r:.200} ({n:,} {layer.kind[:-1] if n == 1 else layer.kind})" for layer, n in counts
        )
        return ValueError(f"{cause}; choose with layers=[...] among {listed}")

    if not layers:
        raise ValueError("has no tile layer and no object layer")
    wanted = set(default_layers(layers) if names is None else ())
    for name in names or ():
        found = [layer for layer in layers if f"{layer.name}/".startswith(f"{name}/")]
        found = found or [layer for layer in layers if name in layer.names]
        if not found:
            raise no_choice(f"no tile or object layer is named {name!r:.80}")
        wanted.update(found)
    if not wanted:
        raise no_choice("no layer is marked as collision" if names is None else "no layer was chosen")
    return [layer for layer in layers if layer in wanted]
