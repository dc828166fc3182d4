"""Time steps at work: bullets that tunnel through a thin wall, and a walker who undoes bad steps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arguments import between, whole_number
from ...boxes import Floats, Ints, axis_gaps, boxes_overlap
from ...narrow.shapes import Circle, box_shape
from ...narrow.time_of_impact import time_of_impact

STEPS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}  # The y axis counts a plan's rows from the top.


class Volley(NamedTuple):
    """Shots at one wall, one a row. Each is at `start + k * step` after k steps, and all are on target."""

    starts: Floats
    steps: Floats
    seen: NDArray[np.bool_]  # a posteriori: whether the test after some step found the wall
    impacts: Floats  # a priori: the time of impact, in steps; NaN if none was found
    predicted_miss_rate: float  # of the a posteriori test
    a_posteriori_miss_rate: float
    a_priori_miss_rate: float


def shoot(
    shots: int = 200,
    *,
    speed: float = 300.0,
    time_step: float = 1 / 60,
    thickness: float = 0.5,
    radius: float = 0.05,
    spread: float = 0.3,
    seed: int = 0,
    phases: ArrayLike | None = None,
) -> Volley:
    """Fire at a wall whose face is x = 0, up to `spread` radians off the perpendicular, and look for it both ways.

    A bullet touches the wall over `thickness + 2 * radius` of x: the width of their Minkowski difference. A longer
    stride lands there only by luck, so the test after each step misses a share of 1 - that width / stride.
    A shot starts 1 + its phase steps before the wall. `phases` are from 0 to 1, and random unless given.
    """
    shots = whole_number("shots", shots, 1)
    for name, value in (("speed", speed), ("time_step", time_step)):
        between(name, value, 1e-9, 1e9)
    for name, value, most in (("thickness", thickness, 1e9), ("radius", radius, 1e9), ("spread", spread, 1.5)):
        between(name, value, 0, most)
    chance, slants = np.random.default_rng(seed).random((2, shots))
    phases = chance if phases is None else np.reshape(phases, shots)
    angles, stride = spread * (2 * slants - 1), speed * time_step
    steps = stride * np.column_stack([np.cos(angles), np.sin(angles)])
    starts = (-radius, 0) - (1 + np.asarray(phases)[:, None]) * steps
    wall_box = np.array([0.0, -2 * stride - radius, thickness, 2 * stride + radius])
    # A shot reaches the wall, or jumps over it, by its second step. Its box meets so tall a wall exactly when it does.
    centres = starts + np.arange(3)[:, None, None] * steps
    seen = np.asarray(boxes_overlap(np.dstack([centres - radius, centres + radius]), wall_box).any(axis=0))
    wall, impacts = box_shape(wall_box), np.full(shots, np.nan)
    for shot in range(shots):
        if impact := time_of_impact(Circle(starts[shot], radius), wall, 3 * steps[shot]):
            impacts[shot] = 3 * impact.t
    predicted = np.maximum(1 - (thickness + 2 * radius) / steps[:, 0], 0).mean()
    return Volley(starts, steps, seen, impacts, predicted, 1 - seen.mean(), np.isnan(impacts).mean())


class Walk(NamedTuple):
    """Tiles are named by their low corner. Row 0 of `path` is the start, and row k + 1 follows move k."""

    walls: Floats  # boxes
    path: Ints
    tried: Ints  # where each move led before the test
    put_back: NDArray[np.bool_]


def tile_boxes(tiles: ArrayLike) -> Floats:
    """The boxes of one tile or many."""
    low = np.reshape(tiles, (-1, 2))
    return np.hstack([low, low + 1.0])


def walk(plan: str | Sequence[str], moves: Iterable[str], *, touching_blocks: bool = False) -> Walk:
    """Move a walker one tile wide by "L", "R", "U" and "D" from its start ("@") among walls ("#").

    After each move it is tested, and put back if it is in a wall by a positive depth. With
    `touching_blocks` any contact puts it back, and then it cannot walk along a wall or through a corridor.
    """
    lines = plan.splitlines() if isinstance(plan, str) else plan
    walls, starts = (
        [(x, y) for y, line in enumerate(lines) for x, mark in enumerate(line) if mark == wanted] for wanted in "#@"
    )
    if len(starts) != 1:
        raise ValueError(f'plan needs exactly one "@" for the start, not {len(starts)}')
    return walk_among(tile_boxes(walls), starts[0], moves, touching_blocks)


def walk_among(walls: Floats, start: ArrayLike, moves: Iterable[str], touching_blocks: bool) -> Walk:
    """The same as `walk`, among boxes of any size."""
    path, tried, put_back = [np.array(start, np.int64)], [], []
    for move in moves:
        if move not in STEPS:
            raise ValueError(f"moves holds {move!r}; use L, R, U and D")
        tried.append(path[-1] + STEPS[move])
        # Two boxes overlap as deep as they do on their best axis. A negative depth means that they are apart.
        depths = -axis_gaps(walls, tile_boxes(tried[-1])).max(axis=1)
        put_back.append((depths >= 0 if touching_blocks else depths > 0).any())
        path.append(path[-1] if put_back[-1] else tried[-1])
    return Walk(walls, np.array(path), np.array(tried, np.int64).reshape(-1, 2), np.array(put_back, bool))
