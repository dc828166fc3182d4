"""A small tank battle on a World, in which a rule over type names acts early or in the callback.

A shell bursts on whatever it meets. A tank or a plane that meets anything else is put back, and turns.
Lengths are in tiles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...arguments import whole_number
from ...boxes import Floats, as_boxes
from ...broad import Activity
from ...narrow.shapes import Circle, Polygon, Shape
from ...rules import Rules
from ...world import Funnel, World

Rule = Callable[[str, str], object]  # whether objects of two types meet

COLUMNS, ROWS = 44, 20
TILES = {"wall": Activity.PASSIVE, "water": Activity.PASSIVE, "grass": Activity.INACTIVE}
TYPES = (*TILES, "plane", "blue tank", "red tank", "blue shell", "red shell")
OUTLINES = {
    "tank": Polygon([(-0.45, -0.35), (0.3, -0.35), (0.55, 0), (0.3, 0.35), (-0.45, 0.35)]),
    "plane": Polygon([(0.9, 0), (-0.7, 0.8), (-0.3, 0), (-0.7, -0.8)]),
}
SHELL = Circle((0, 0), 0.15)
SHAPES: dict[str, Shape] = {**OUTLINES, "shell": SHELL}
SPEEDS = {"tank": 0.12, "plane": 0.3, "shell": 0.45}  # in tiles per frame, so that a shell cannot jump over a tile
TANKS, PLANES, RELOAD, SHELL_LIFE = 24, 4, 16, 40  # The last two are numbers of frames.


class Entry(NamedTuple):
    """A line of the event log: a contact that the rule allows began or ended."""

    frame: int
    event: str
    i: int
    type_i: str
    j: int
    type_j: str


class Snapshot(NamedTuple):
    """One frame, as the World tested it."""

    types: list[str]  # of the movers
    poses: Floats  # x, y and angle of each
    accepted: Floats  # the positions of the contacts that the callback acted on
    discarded: Floats  # the positions of those that it threw away, but for those between two tiles
    calls: int
    funnel: Funnel


@dataclass(frozen=True, eq=False)
class Battle:
    tiles: dict[str, Floats]
    frames: list[Snapshot]
    log: list[Entry]


def make_level(rng: np.random.Generator) -> np.ndarray:
    """The name of each tile by column and row, or "" for bare ground."""
    x, y = np.indices((COLUMNS, ROWS))
    level = np.where(rng.random(x.shape) < 0.3, "grass", "")
    level[np.abs(x - COLUMNS / 2 - 3 * np.sin(y / 3)) < 2.5] = "water"
    level[np.hypot(x - 8, y - 14) < 3] = "water"
    for column, row in rng.integers((2, 2), (COLUMNS - 5, ROWS - 4), (9, 2)):
        level[column : column + 4, row] = level[column, row : row + 3] = "wall"
    level[[0, -1]] = level[:, [0, -1]] = "wall"
    return level


def tiles_of(level: np.ndarray) -> dict[str, Floats]:
    """The boxes of each type of tile."""
    return {name: np.tile(np.argwhere(level == name), 2) + np.array([0.0, 0, 1, 1]) for name in TILES}


def kind_of(name: str) -> str:
    """A type name without its team."""
    return name.split()[-1]


def _ahead(pose: Floats, distance: float) -> Floats:
    """The pose that lies this far straight ahead."""
    return pose + distance * np.array([np.cos(pose[2]), np.sin(pose[2]), 0.0])


class Game:
    """A battle that is fought only as far as it is asked for. The arguments are those of `play`."""

    def __init__(
        self,
        meets: Rule,
        early: bool,
        use_activity: bool,
        walls: ArrayLike | None,
    ) -> None:
        self.rules, self.early, self.rng = Rules(TYPES, meets), early, np.random.default_rng(0)
        self.allowed = {(TYPES[a], TYPES[b]) for a, b in np.argwhere(self.rules.table)}
        self.world = World(on_began=self.on_contact, on_stayed=self.on_contact)
        self.types: list[str] = []
        self.poses: dict[int, Floats] = {}  # of the movers, by id
        self.born: dict[int, int] = {}
        self.log: list[Entry] = []
        self.frames: list[Snapshot] = []
        self.frame, level = 0, make_level(self.rng)
        self.tiles = tiles_of(level)
        if walls is not None:
            self.tiles["wall"] = as_boxes(walls, 2)
        for name, boxes in self.tiles.items():
            self.world.add_boxes(boxes, activity=TILES[name] if use_activity else None, **self.bits(name))
            self.types += [name] * len(boxes)
        self.first_mover = len(self.types)
        starts = self.rng.permutation(np.argwhere(level == "")) + 0.5
        for name, start in zip(["plane"] * PLANES + ["blue tank", "red tank"] * (TANKS // 2), starts, strict=False):
            self.spawn(name, np.append(start, self.rng.uniform(0, 2 * np.pi)))

    def until(self, frames: int) -> Battle:
        """The battle so far, which has at least this many frames."""
        self.frames += [self.step() for _ in range(self.frame, frames)]
        return Battle(self.tiles, self.frames, self.log)

    def bits(self, name: str) -> dict[str, Any]:
        return self.rules.bits(name) if self.early else {}

    def spawn(self, name: str, pose: Floats) -> None:
        i = self.world.add(SHAPES[kind_of(name)], **self.bits(name))
        self.types.append(name)
        self.poses[i], self.born[i] = pose, self.frame

    def matters(self, i: int, j: int) -> bool:
        return j >= self.first_mover and (self.types[i], self.types[j]) in self.allowed

    def on_contact(self, i: int, j: int) -> None:
        (self.accepted if self.matters(i, j) else self.discarded).append((i, j))

    def step(self) -> Snapshot:
        self.accepted: list[tuple[int, int]] = []
        self.discarded: list[tuple[int, int]] = []
        for i, pose in list(self.poses.items()):
            if kind_of(self.types[i]) == "tank" and (self.frame + i) % RELOAD == 0:
                self.spawn(self.types[i].replace("tank", "shell"), _ahead(pose, 0.6))
        ids = list(self.poses)
        poses = np.array([_ahead(self.poses[i], SPEEDS[kind_of(self.types[i])]) for i in ids])
        poses[:, :2] %= (COLUMNS, ROWS)
        self.world.place(ids, poses[:, :2], poses[:, 2])
        events, tried = self.world.step(), dict(zip(ids, poses, strict=True))
        for event, pairs in (("ended", events.ended), ("began", events.began)):
            kept = (pair for pair in pairs.tolist() if self.matters(*pair))
            self.log += [Entry(self.frame, event, i, self.types[i], j, self.types[j]) for i, j in kept]
        accepted, discarded = (
            np.reshape([tried[j][:2] for _, j in pairs if j in tried], (-1, 2))
            for pairs in (self.accepted, self.discarded)
        )
        self.respond(tried)
        self.frame += 1
        calls = len(self.accepted) + len(self.discarded)
        return Snapshot([self.types[i] for i in ids], poses, accepted, discarded, calls, self.world.funnel)

    def respond(self, tried: dict[int, Floats]) -> None:
        shells = {i for i in tried if kind_of(self.types[i]) == "shell"}
        spent = {i for i in shells if self.frame - self.born[i] >= SHELL_LIFE}
        spent |= {i for pair in self.accepted for i in pair if i in shells}
        blocked = {i for pair in self.accepted if shells.isdisjoint(pair) for i in pair if i in tried}
        for i in sorted(blocked):
            tried[i] = np.append(self.poses[i][:2], self.rng.uniform(0, 2 * np.pi))
        self.world.remove(sorted(spent))
        self.poses = {i: pose for i, pose in tried.items() if i not in spent}


def play(
    meets: Rule,
    *,
    early: bool = True,
    use_activity: bool = True,
    frames: int = 100,
    walls: ArrayLike | None = None,
) -> Battle:
    """Fight under a rule over TYPES.

    early: the rule becomes category and mask bits. Otherwise every contact reaches the callback, which sorts them.
    use_activity: tiles are passive or inactive. Otherwise every object is active.
    walls: boxes in place of the level's own walls.
    """
    return Game(meets, early, use_activity, walls).until(whole_number("frames", frames, 1))
