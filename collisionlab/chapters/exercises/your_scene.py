"""Merging a level's tiles into fewer boxes."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np

from ...views import Pen, draw
from ...views.exercise import Exercise
from . import common


def merge(tiles: list) -> list:
    boxes: list = []
    for x, y in sorted(tiles, key=lambda tile: (tile[1], tile[0])):
        if boxes and boxes[-1][1:3] == (y, x):  # The last box is in this row, and ends at this tile.
            boxes[-1] = (boxes[-1][0], y, x + 1, y + 1)
        else:
            boxes.append((x, y, x + 1, y + 1))
    return boxes


def _fault(got: Any, runs: Any, tiles: Any) -> str | None:
    """Any exact cover is right, if it has no more boxes than there are runs."""
    if flat := [box for box in got if box[0] >= box[2] or box[1] >= box[3]]:
        return f"The box {flat[0]} has no area."
    got = np.clip(got, -9, 9).astype(int).tolist()  # No tile lies so far out, and a huge box would take for ever.
    covered = Counter(tile for box in got for tile in product(range(box[0], box[2]), range(box[1], box[3])))
    for tile in (*tiles, *covered):
        if covered[tile] != (tile in tiles):
            state = "not a wall" if tile not in tiles else "covered twice" if covered[tile] else "not covered"
            return f"The tile {tile} is {state}."
    return f"You return {len(got)} boxes, where {len(runs)} would do." if len(got) > len(runs) else None


def _picture(p: Pen, answer: Any, tiles: Any) -> None:
    squares = [(x, y, x + 1, y + 1) for x, y in tiles]
    p.look_at(squares, 0.2)
    p.boxes(squares, "passive", "wall tile", fill=0.4)
    merged = np.add(draw.flat(answer), (0.08, 0.08, -0.08, -0.08))
    p.boxes(merged, "touching", "merged box, drawn a little smaller", fill=0.1, width=2.5)


exercise = Exercise(
    worked=merge,
    why="Sorted by row and then by column, the tiles of a run come one after another, so each either lengthens the "
    "last box or starts a new one. `collisionlab.scenes.merge` goes on to stack equal runs, and also tries "
    "columns first, which suits pillars.",
    read=lambda answer, _: common.whole_rows(answer, 4, "a list of (xmin, ymin, xmax, ymax), in whole numbers"),
    fault=_fault,
    picture=_picture,
    cases={
        "a floor with a door, and a ledge": ([(0, 0), (1, 0), (2, 0), (4, 0), (5, 0), (1, 2), (2, 2)],),
        "tiles in no order": ([(2, 0), (0, 0), (1, 0)],),
        "stairs": ([(0, 0), (1, 1), (2, 2)],),
        "a block": ([(0, 0), (0, 1), (1, 0), (1, 1)],),
        "one tile": ([(-1, -1)],),
        "no tiles": ([],),
    },
    random=lambda rng: (rng.sample(list(product(range(-2, 3), range(3))), rng.randint(2, 13)),),
)
