"""A scripted football match, and a referee who watches it with more or less work.

The script never changes, so any difference between two referees' events is the price of a shortcut.
Lengths are in metres.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...boxes import Floats, Ints, bounds
from ...broad import Activity
from ...narrow.shapes import Circle, Shape, box_shape
from ...world import World

LENGTH, WIDTH, GOAL_WIDTH = 105.0, 68.0, 7.32
BALL_RADIUS, PLAYER_RADIUS = 0.4, 1.1  # Both are larger than life, so that they show on the whole pitch.
ZONES = 3
BALL = 0  # The ball is the first object of a match.
EVENTS = {  # by the kinds of the two objects; no other contact matters to the game
    ("ball", "goal"): "goal",
    ("ball", "outside"): "out",
    ("ball", "player"): "kick",
    ("ball", "spectator"): "crowd",
    ("player", "player"): "bump",
}

# Where the ball goes next, in how many frames, and whether the nearest player takes it. One frame is a restart.
_SCRIPT = [
    ((65, 20), 16, True),
    ((88, 40), 24, True),
    ((107, 35), 18, False),
    ((52.5, 34), 1, False),
    ((42, 55), 18, True),
    ((60, 79.3), 30, False),
    ((56, 67), 1, False),
    ((25, 45), 28, True),
    ((20, 15), 22, True),
    ((32, -2.5), 18, False),
    ((32, 1), 1, False),
    ((14, 28), 22, True),
    ((-2, 32), 16, False),
]


class Event(NamedTuple):
    """A contact that began between the objects in rows i and j."""

    frame: int
    kind: str
    i: int
    j: int


@dataclass(frozen=True, eq=False)
class Match:
    """The objects are the ball, the players, and then all that never moves. An object's row is its index."""

    shapes: list[Shape]
    kinds: list[str]
    zones: Ints  # of each player
    positions: Floats  # (frames, ball and players, 2)

    def rows(self, *kinds: str) -> Ints:
        return np.flatnonzero(np.isin(self.kinds, kinds))

    def boxes(self, *kinds: str) -> Floats:
        return np.array([self.shapes[row].box for row in self.rows(*kinds)])


class Look(NamedTuple):
    """What a referee saw in one frame, and what that cost."""

    events: list[Event]
    watched: int  # the work of a double loop: the pairs that the shortcuts leave, plus the distance checks
    box_tests: int  # the work of the broad phase on the same pairs
    awake: np.ndarray  # for the ball and each player
    crowd_open: bool


class Record(NamedTuple):
    """All the events that a referee saw, in order, and the look at each frame."""

    events: list[Event]
    looks: list[Look]


def make_match(players: int = 22, seat_rows: int = 10, seed: int = 0) -> Match:
    """Players wander within their third of the pitch. The ball scores twice and goes out twice, once to the crowd."""
    if players < 1 or seat_rows < 1:
        raise ValueError(f"a match needs a player and a row of seats, not {players} and {seat_rows}")
    rng, frames = np.random.default_rng(seed), 1 + sum(leg[1] for leg in _SCRIPT)
    zones, zone = np.arange(players) % ZONES, np.array([LENGTH / ZONES, WIDTH])
    phase, pace = rng.uniform(0, 2 * np.pi, (players, 2)), rng.uniform(0.4, 1, (players, 2)) / zone
    sway = np.sin(phase + pace * np.arange(frames)[:, None, None]) * (zone / 2 - 1.1 * PLAYER_RADIUS)
    runs = zone / 2 + np.outer(zones, (zone[0], 0)) + sway
    ball = [np.array([LENGTH, WIDTH]) / 2]
    for aim, duration, is_pass in _SCRIPT:
        receivers = runs[len(ball) - 1 + duration]
        target = receivers[np.linalg.norm(receivers - aim, axis=1).argmin()] if is_pass else aim
        ball += list(np.linspace(ball[-1], target, duration + 1)[1:])

    # A sensor starts one ball beyond the line, so the ball touches it only once all of it has crossed.
    # Sensors cover all the ground beyond the lines, the stand included, so a ball is in play or on a sensor.
    near, far, posts = 2 * BALL_RADIUS, 4.0, ((WIDTH - GOAL_WIDTH) / 2, (WIDTH + GOAL_WIDTH) / 2)
    ends = (-far, -near), (LENGTH + near, LENGTH + far)
    outside = [(-far, -far, LENGTH + far, -near), (-far, WIDTH + near, LENGTH + far, WIDTH + 9 + seat_rows)]
    outside += [(x0, y0, x1, y1) for x0, x1 in ends for y0, y1 in ((-near, posts[0]), (posts[1], WIDTH + near))]
    groups: dict[str, Sequence[Shape]] = {
        "ball": [Circle((0, 0), BALL_RADIUS)],
        "player": [Circle((0, 0), PLAYER_RADIUS)] * players,
        "goal": [box_shape((x0, posts[0], x1, posts[1])) for x0, x1 in ends],
        "outside": [box_shape(box) for box in outside],
        "spectator": [Circle((x + 0.5, WIDTH + 7 + y), 0.5) for y in range(seat_rows) for x in range(int(LENGTH))],
    }
    shapes = [shape for group in groups.values() for shape in group]
    kinds = [kind for kind, group in groups.items() for _ in group]
    return Match(shapes, kinds, zones, np.concatenate([np.array(ball)[:, None], runs], axis=1))


class _Area:
    """A World of the ball and some other rows of the match."""

    def __init__(self, match: Match, rows: Ints, scenery: Activity) -> None:
        self.match, self.rows, self.world = match, np.append(BALL, np.sort(rows)), World()
        self.movers = np.flatnonzero(self.rows < match.positions.shape[1])
        self.activity = np.where(self.rows < match.positions.shape[1], Activity.ACTIVE, scenery)
        self.world.add_shapes([match.shapes[row] for row in self.rows], activity=self.activity)

    def add_sensor(self, box: Floats, activity: Activity) -> int:
        self.activity = np.append(self.activity, activity)
        return int(self.world.add_boxes([box], activity=activity)[0])

    def step(self, frame: int, positions: Floats, awake: np.ndarray) -> list[Event]:
        movers, rows, kinds = self.movers, self.rows, self.match.kinds
        self.activity[movers] = np.where(awake[rows[movers]], Activity.ACTIVE, Activity.INACTIVE)
        self.world.set_activity(movers, self.activity[movers])
        self.world.place(movers, positions[rows[movers]])
        began = self.world.step().began
        pairs = rows[began[(began[:, 0] < len(movers)) & (began[:, 1] < len(rows))]].tolist()
        return [Event(frame, kind, i, j) for i, j in pairs if (kind := EVENTS.get((kinds[i], kinds[j])))]

    def work(self) -> tuple[int, int]:
        active, passive, _ = np.bincount(self.activity, minlength=3)
        return active * (active - 1) // 2 + active * passive, self.world.funnel.box_tests


class Referee:
    """Looks at one frame at a time. The arguments are those of `referee`."""

    def __init__(self, match: Match, static: bool, group: bool, zones: bool, near: float | None) -> None:
        if near is not None and not near >= 0:
            raise ValueError(f"near must be a distance of 0 or more, or None, not {near!r}")
        scenery, players = Activity.PASSIVE if static else Activity.ACTIVE, match.rows("player")
        on_field = match.rows("goal", "outside", *["spectator"] * (not group), *["player"] * (not zones))
        self.near, self.field = near, _Area(match, on_field, scenery)
        self.thirds = [_Area(match, players[match.zones == zone], scenery) for zone in range(ZONES * zones)]
        self.crowd = _Area(match, match.rows("spectator"), scenery) if group else None
        self.crowd_box = self.field.add_sensor(bounds(match.boxes("spectator")), scenery) if group else None

    def look(self, frame: int, positions: Floats) -> Look:
        """`positions` are those of the ball and the players."""
        awake = np.linalg.norm(positions - positions[BALL], axis=1) <= (np.inf if self.near is None else self.near)
        checks = 0 if self.near is None else len(positions) - 1
        stepped = [self.field, *self.thirds]
        events = [event for area in stepped for event in area.step(frame, positions, awake)]
        # "Ended" opens the crowd one last time, so that its own contacts end too.
        if self.crowd and any([BALL, self.crowd_box] in pairs.tolist() for pairs in self.field.world.events):
            events += self.crowd.step(frame, positions, awake)
            stepped.append(self.crowd)
        watched, box_tests = np.sum([area.work() for area in stepped], axis=0)
        return Look(events, watched + checks, box_tests, awake, not self.crowd or self.crowd in stepped)


def referee(
    match: Match,
    static: bool = False,
    group: bool = False,
    zones: bool = False,
    near: float | None = None,
) -> Record:
    """Watch a match with any of four shortcuts.

    static: what never moves is passive.
    group: the crowd is one box, and a World of spectators is stepped only while the ball touches that box.
    zones: each zone's players are in a World of their own, with the ball.
    near: players farther than this from the ball are inactive.
    """
    watcher = Referee(match, static, group, zones, near)
    looks = [watcher.look(*each) for each in enumerate(match.positions)]
    return Record(sorted(event for look in looks for event in look.events), looks)
