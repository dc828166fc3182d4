"""Movers that fly straight and bounce off the walls of the world.

Scenes must be the same bit for bit on every processor. So this file and the generators use only uniform
random numbers and operations that IEEE 754 rounds one way: + - * /, remainder, square root and scaling by
powers of two.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..boxes import Floats, Ints, corners
from .frames import Change, Frame


def snap(values: Floats, size: float) -> Floats:
    """Round in place to a binary grid about a millionth of `size` wide, on which sums are exact."""
    step = math.ldexp(1.0, math.frexp(size)[1] - 21)
    values /= step
    np.rint(values, out=values)
    values *= step
    return values


def velocities(rng: np.random.Generator, count: int, dim: int, speed: float) -> Floats:
    """`count` vectors of length `speed`, in directions that are all equally likely."""
    found = np.empty((0, dim))
    while len(found) < count:
        points = 2 * rng.random((count - len(found) + 8, dim)) - 1
        length = np.sqrt(sum(column * column for column in points.T))
        in_ball = (length > 0) & (length <= 1)
        found = np.concatenate([found, points[in_ball] / length[in_ball, None]])
    return snap(found[:count] * speed, speed)


@dataclass(frozen=True, eq=False)
class Bouncing:
    """The changes of a scene with movers, each computed on demand from the first frame."""

    rows: Ints
    start: Floats  # the movers' boxes in the first frame
    velocity: Floats
    walls: Floats  # the box they stay in: one for all, or one each
    frames: int

    def boxes_at(self, k: int) -> Floats:
        (low, high), (floor, ceiling) = corners(self.start), corners(self.walls)
        size = high - low
        room = np.maximum(ceiling - floor - size, 0.0)
        # Unfolded, a bounce is a straight flight through mirror images of the world.
        flown = (low - floor + k * self.velocity) % np.where(room > 0, 2 * room, 1.0)
        moved = floor + np.minimum(flown, 2 * room - flown)
        free = np.tile((room > 0) & (self.velocity != 0) & (k > 0), 2)
        return np.where(free, np.hstack([moved, moved + size]), self.start)

    def __len__(self) -> int:
        return self.frames - 1

    def __getitem__(self, step: int) -> Change:
        boxes = self.boxes_at(step + 1)
        moved = (boxes != self.boxes_at(step)).any(axis=1)
        return Change(Frame.of(boxes[:0]), self.rows[moved], boxes[moved])
