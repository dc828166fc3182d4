"""The cast of a 2D shape that turns: the impact on a Compound of all candidates, and the object that it belongs to."""

from collections.abc import Mapping

import numpy as np

from ...boxes import MAX_COORDINATE, Floats
from ..separation import distance
from ..shape_cast import Hit
from ..shapes import Compound, Polyline, Shape
from ..tolerances import MARGIN, SINKING_SLACK
from .turning_impact import Spin, reach, turning_impact


def turning_box(shape: Shape, motion: Floats, spin: Spin) -> Floats:
    """An AABB that holds the shape throughout its turn. No point leaves its circle, or moves farther than its arc."""
    arm, box, outward = reach(shape, spin.pivot), shape.box, np.array([-1, -1, 1, 1])
    circle, arcs = np.tile(spin.pivot, 2) * outward + arm, box * outward + arm * abs(spin.radians)
    margin = MARGIN * SINKING_SLACK * (np.abs(box).max() + np.abs(motion).sum() + arm)
    return (outward * (np.minimum(circle, arcs) + margin)).clip(-MAX_COORDINATE, MAX_COORDINATE)


def turning_cast(shape: Shape, motion: Floats, spin: Spin, candidates: Mapping[int, Shape]) -> Hit | None:
    """The first hit among candidates, which are given by their ids in ascending order."""
    hit = turning_impact(shape, Compound(candidates.values()), motion, spin, None) if candidates else None
    if hit is None:
        return None
    # The floor reaches the foot of a wall too, so the object is the one that lies just behind the point.
    behind = Polyline(hit.point + hit.normal * SINKING_SLACK * np.abs([*hit.point, *shape.box]).max())
    return hit._replace(id=min(candidates, key=lambda i: distance(behind, candidates[i])))
