"""How many directions each method examines, as the shapes gain vertices."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd

from ...arguments import whole_number
from ...narrow import Convex, trace
from ...views import style
from ..common.charts import line_chart
from ..common.convex import ball_points, edges, faces, random_turn, units

# The distance between the centres in each case. The vertices lie on a ball of radius 1.
_CASES = {"GJK: shapes apart": 2.5, "GJK and EPA: shallow overlap": 1.2, "GJK and EPA: same centre": 0.0}


def count(sizes: Iterable[int] = (4, 8, 16, 32, 64, 128, 256), trials: int = 20) -> pd.DataFrame:
    """The mean number of directions for two nearly round shapes of so many vertices each, turned at random."""
    random, rows = np.random.default_rng(0), {}
    trials = whole_number("trials", trials, 1)

    def rounds(shape: Convex, apart: float) -> int:
        offsets = np.outer([0, apart], units(random.normal(size=shape.dim)))
        return len(trace.convex_rounds(*(shape.placed(offset, random_turn(random, shape.dim)) for offset in offsets)))

    for dim, size in product((2, 3), sorted(whole_number("a size", size, 1) for size in sizes)):
        # With some noise, no two edges are parallel, so that each gives an axis of its own.
        shape = Convex(units(ball_points(size, dim) + random.normal(0, 0.2 / size, (size, dim))))
        axes = 2 * len(faces(shape)[0]) + (len(edges(shape)[0]) ** 2 if dim == 3 else 0)
        means = {case: np.mean([rounds(shape, apart) for _ in range(trials)]) for case, apart in _CASES.items()}
        rows[dim, size] = {"separating axis test: all axes": axes, **means}
    return pd.DataFrame(rows).T.rename_axis(["dim", "vertices of each shape"])


def plot(table: pd.DataFrame) -> style.Plot:
    """The table of `count`, with a panel for each dimension."""
    title = "Unless the overlap is deep, more vertices add few rounds to GJK and EPA"
    return line_chart(title, {f"directions in {dim}D": table.loc[dim] for dim in (2, 3)}, xscale="log", yscale="log")
