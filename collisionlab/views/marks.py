"""The display list. A picture is a list of marks, which the browser and matplotlib both paint."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..boxes import Floats
from . import style

Kind = Literal["boxes", "circles", "segments", "arrows", "rings", "line", "triangles", "dots", "labels", "badges"]
_POINTS_AN_ITEM = {"boxes": 2, "circles": 2, "segments": 2, "arrows": 2, "triangles": 3}
_FAR = 1e30  # stands in for infinity, which a canvas refuses to draw


@dataclass
class Mark:
    """Any number of items of one kind and one look. `js/types.js` describes each field of `look`.

    A box or a circle is its low and its high corner. All points of "rings" or "line" make one item.
    """

    kind: Kind
    points: Floats
    color: str
    look: dict[str, Any] = field(default_factory=dict)
    keys: Any = None  # one whole number or one row of them an item; hovering lights up the items that share them
    group: str = ""  # keys of different groups have nothing to do with each other

    def __post_init__(self) -> None:
        self.points = np.array(self.points, dtype=np.float64).reshape(-1, 2)
        if self.keys is not None and len(self.points):
            self.keys = np.array(self.keys, dtype=np.int32, ndmin=1)
            if len(self.keys) != len(self):
                raise ValueError(f"{self.kind}: {len(self.keys)} keys for {len(self)} items")

    def __len__(self) -> int:
        if self.kind in ("rings", "line"):
            return min(len(self.points), 1)
        return len(self.points) // _POINTS_AN_ITEM.get(self.kind, 1)

    def encoded(self, scale: Callable[[Floats], Floats], origin: Floats) -> dict[str, Any]:
        """For the browser. float32 is exact enough only near zero, so points are measured from `origin`."""
        points = (scale(self.points) - origin).clip(-_FAR, _FAR)
        data = {"kind": self.kind, "color": style.hex_of(self.color), "count": len(self), **self.look}
        data |= {"origin": origin.tolist(), "points": points.astype("<f4").tobytes()}
        if self.keys is not None:
            data |= {"keys": self.keys.astype("<i4").tobytes(), "group": self.group}
        return data
