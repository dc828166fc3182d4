"""The separating axis test."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...narrow import Convex
from ...narrow.contact import contact
from ...views import Steps, View, style
from ..common.convex import draw_shadows, edges, faces, units
from .solids import Shapes
from .stage import Stage, on_stage


def axes(a: Convex, b: Convex, *, edge_pairs: bool = True) -> Floats:
    """The normals of both shapes' faces. In 3D, also the direction across each edge of a and each edge of b."""
    found = [faces(a)[1], faces(b)[1]]
    if a.dim == 3 and edge_pairs:
        along_a, along_b = (np.diff(edges(shape)[0], axis=1) for shape in (a, b))
        found.append(units(np.cross(along_a, along_b[:, 0])).reshape(-1, 3))
    directions = np.concatenate(found)
    directions = directions[directions.any(axis=1)]
    # Opposite directions are the same axis. Their outer products are equal, so `unique` keeps only one of them.
    outer_products = (directions[:, :, None] * directions[:, None]).round(9)
    return directions[np.sort(np.unique(outer_products, axis=0, return_index=True)[1])]


def shadows(shape: Convex, directions: Floats) -> Floats:
    """Where a shape begins and ends along each unit direction."""
    heights = shape.points @ directions.T
    return np.column_stack([heights.min(axis=0) - shape.radius, heights.max(axis=0) + shape.radius])


def gaps(a: Convex, b: Convex, directions: Floats) -> Floats:
    """The gap between the two shadows on each axis. A negative one is an overlap, and a positive one proves a miss."""
    (a_begins, a_ends), (b_begins, b_ends) = shadows(a, directions).T, shadows(b, directions).T
    return np.maximum(b_begins - a_ends, a_begins - b_ends)


def _verdict(a: Convex, b: Convex, widest_gap: float) -> str:
    """What all the axes together say, compared with the truth."""
    if widest_gap > 0:
        return f"The shapes are apart: the widest gap is {widest_gap:.2f}"
    if not (truth := contact(a, b)):
        return "The test is wrong: no edge's normal shows a gap, yet the shapes are apart"
    if math.isclose(truth.depth, -widest_gap, abs_tol=0.005):
        return f"A hit: the shadows overlap on every axis, and the least overlap is {truth.depth:.2f}"
    return f"A hit, but the least overlap of {-widest_gap:.2f} is not the true depth of {truth.depth:.2f}"


def shadows_view(
    shapes: Shapes, a: str = "triangle", b: str = "box", at: ArrayLike = (3.5, 0.6), angle: float = 25
) -> View:
    """The shadows on each edge's normal in turn. The last step shows the axis that decides."""

    @on_stage(shapes, a, b, at, angle, Steps("step", interval=900), panels="AAB", margin=0.3)
    def view(stage: Stage, steps: Steps) -> None:
        """Two convex shapes, and their shadows on the normal of each edge."""
        p, pair = stage.left, (stage.a, stage.b)
        directions = axes(*pair)
        gap, step = gaps(*pair, directions), steps.choose(range(len(directions) + 1))
        p.count({"axes to try": len(gap), "separating axes found": (gap[: step + 1] > 0).sum()})
        stage.right.caption("Gaps (negative: overlap)")
        if not len(gap):
            return p.say("Neither shape has an edge, so there is no axis to try")
        shown = int(gap.argmax()) if steps.at_end else step
        for corners, normals in map(faces, pair):
            facing = np.isclose(np.abs(normals @ directions[shown]), 1, rtol=1e-9)
            p.segments(corners[facing], style.CURRENT, "edge whose normal is the axis", width=3.5)
        draw_shadows(p, pair, directions[shown], stage.size)
        rows = [(f"axis {k + 1}", f"{value:+.2f}") for k, value in enumerate(gap[: step + 1])]
        stage.right.rows(rows, current=shown)
        outcome = f"a gap of {gap[shown]:.2f} proves the shapes apart" if gap[shown] > 0 else "the shadows overlap"
        p.say(_verdict(*pair, gap[shown]) if steps.at_end else f"Axis {shown + 1} of {len(gap)}: {outcome}")

    return view
