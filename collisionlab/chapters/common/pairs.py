"""What the views of tests and pairs share: a method's logged tests, the table of all pairs, a box's strip."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...boxes import Floats, Ints
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...scenes import Scene
from ...views import Pen, style
from .trees import boxes_of

MOST_BOXES = 300  # a table of all pairs then has squares of about a pixel
MOST_NUMBERED = 18  # more numbers than this do not fit along a list or a table
_MOST_STEPS = 20_000  # of a log that is drawn as lines; by then the panel is full


def few_boxes(scene: Scene | ArrayLike, most: int = MOST_BOXES) -> Floats:
    rows = boxes_of(scene)
    if len(rows) > most:
        raise ValueError(f"this view draws every pair, so it takes 1 to {most:,} boxes, not {len(rows):,}")
    return rows


def text_size(n: int) -> float:
    """Of the numbers of n boxes along a list or a table."""
    return style.SMALL_SIZE * min(10 / n, 1)


def is_among(pairs: Ints, others: Ints) -> NDArray[np.bool_]:
    """For each pair, whether it is one of `others`, in either order."""
    codes, known = (np.sort(some, axis=1) @ (1 << 32, 1) for some in (pairs, others))
    return np.isin(codes, known)


def partners_of(box: int, pairs: Ints) -> Ints:
    """The other box of each pair that holds this one."""
    return pairs[:, ::-1][pairs == box]


def tests_and_pairs(index: Index, count: int = _MOST_STEPS) -> tuple[Ints, Ints]:
    with index.recording(count=count) as log:
        pairs = index.pairs()
    return log.of(Step.TEST), pairs


def table_cells(pairs: ArrayLike, left: float = -0.44, right: float = 0.44) -> Floats:
    """Where pairs lie in the table of all pairs: the lower id is the column, the higher one the row."""
    return np.add(np.tile(np.sort(pairs, axis=1), 2), (left, -0.44, right, 0.44))


def draw_pair_table(p: Pen, n: int, label: str = "") -> None:
    """An empty square for each pair of n boxes. A few boxes get their numbers along two sides."""
    pairs = np.transpose(np.triu_indices(n, 1))
    p.look_at([-1.5, 0.4, n - 1.4, n + 0.5], y_down=True)
    with p.background():
        p.boxes(table_cells(pairs), "inactive", label, fill=0.6, width=0, keys=pairs)
        if n <= MOST_NUMBERED:
            columns, rows = range(n - 1), range(1, n)
            p.labels([(k, n) for k in columns], columns, size=text_size(n), keys=columns)
            p.labels([(-1, k) for k in rows], rows, size=text_size(n), keys=rows)


def strip_of(box: Floats, axis: int, world: ArrayLike) -> Floats:
    """All of the world that shares a box's shadow on one axis."""
    strip = np.array(world, dtype=np.float64)
    strip[axis::2] = box[axis::2]
    return strip
