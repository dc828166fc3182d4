"""What the views of tests and pairs share: a method's logged tests, the table of all pairs, a box's strip."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from ...boxes import Floats, Ints, as_boxes
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...views import Pen, draw, style

MOST_BOXES = 300  # a table of all pairs then has squares of about a pixel
MOST_NUMBERED = 18  # more numbers than this do not fit along a list or a table
_MOST_STEPS = 20_000  # of a log that is drawn as lines; by then the panel is full


def few_boxes(boxes: ArrayLike) -> Floats:
    rows = as_boxes(boxes, 2)
    if not 1 <= len(rows) <= MOST_BOXES:
        raise ValueError(f"this view draws every pair, so it takes 1 to {MOST_BOXES} boxes, not {len(rows):,}")
    return rows


def text_size(n: int) -> float:
    """Of the numbers of n boxes along a list or a table."""
    return style.SMALL_SIZE * min(10 / n, 1)


def is_among(pairs: Ints, others: Ints) -> NDArray[np.bool_]:
    """For each pair, whether it is one of `others`, in either order."""
    codes, known = (np.sort(some, axis=1) @ (1 << 32, 1) for some in (pairs, others))
    return np.isin(codes, known)


def pair_frame(pairs: Ints, **columns: ArrayLike) -> pd.DataFrame:
    return pd.DataFrame({"box": pairs[:, 0], "other": pairs[:, 1], **columns})


def draw_boxes(ax: Axes, boxes: Floats, colors: Mapping[str, ArrayLike], rest: str = style.PASSIVE) -> None:
    """Each box in the last colour that lists it, or else in `rest`. A few boxes get their numbers."""
    color_of = np.full(len(boxes), rest, dtype=object)
    for color, ids in colors.items():
        color_of[np.asarray(ids, dtype=np.intp)] = color
    for color in dict.fromkeys([rest, *colors]):
        draw.boxes(ax, boxes[color_of == color], color, fill=0.35, keys=np.flatnonzero(color_of == color))
    if len(boxes) <= MOST_NUMBERED:
        draw.box_badges(ax, boxes, range(len(boxes)), style.MUTED, keys=np.arange(len(boxes)))


def tests_and_pairs(index: Index, count: int = _MOST_STEPS) -> tuple[Ints, Ints]:
    with index.recording(count=count) as log:
        pairs = index.pairs()
    return log.of(Step.TEST), pairs


def table_cells(pairs: ArrayLike, left: float = -0.44, right: float = 0.44) -> Floats:
    """Where pairs lie in the table of all pairs: the lower id is the column, the higher one the row."""
    places = np.sort(np.reshape(pairs, (-1, 2)), axis=1)
    return np.add(np.tile(places, 2), (left, -0.44, right, 0.44))


def pair_table(ax: Axes, n: int) -> None:
    every = 1 if n <= MOST_NUMBERED else n // 8  # so many rows and columns to a number
    draw.look_at(ax, [-every - 0.5, 0.4, n - 1.4, n + every - 0.5], y_down=True)
    pairs, columns, rows = np.transpose(np.triu_indices(n, 1)), range(0, n - 1, every), range(every, n, every)
    draw.boxes(ax, table_cells(pairs), style.INACTIVE, fill=0.6, width=0, keys=pairs)
    places = [(k, n - 1 + 0.8 * every + 0.2) for k in columns] + [(-0.8 * every - 0.2, k) for k in rows]
    draw.labels(ax, places, [*columns, *rows], size=text_size(n), keys=[*columns, *rows])


def draw_pair_table(p: Pen, n: int, label: str = "") -> None:
    """An empty square for each pair of n boxes, with the boxes' numbers along two sides."""
    every = 1 if n <= MOST_NUMBERED else n // 8  # so many rows and columns to a number
    pairs, columns, rows = np.transpose(np.triu_indices(n, 1)), range(0, n - 1, every), range(every, n, every)
    places = [(k, n - 0.8 + 0.8 * every) for k in columns] + [(-0.8 * every - 0.2, k) for k in rows]
    p.look_at([-every - 0.5, 0.4, n - 1.4, n + every - 0.5], y_down=True)
    with p.background():
        p.boxes(table_cells(pairs), "inactive", label, fill=0.6, width=0, keys=pairs)
        p.labels(places, [*columns, *rows], size=text_size(n), keys=[*columns, *rows])


def strip_of(box: Floats, axis: int, world: ArrayLike) -> Floats:
    """All of the world that shares a box's shadow on one axis."""
    strip = np.array(world, dtype=np.float64)
    strip[axis::2] = box[axis::2]
    return strip
