"""One billiards table played two ways: from event to event (a priori) and in fixed steps (a posteriori).

The first is continuous collision detection, and the second discrete.
Balls have equal mass and no spin, and every bounce is elastic. Friction slows all balls by the same factor,
so both methods work with the velocities of a table without friction and let a slowing clock do the rest.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arguments import between, positive, whole_number
from ...boxes import Floats, Ints

# Balls that close in slower than this share of their speeds only graze: the bounce would round to nothing,
# and they would collide again for ever.
_GRAZE = 1e-13
_ROUNDING = 1e-12  # Balls that are placed side by side may overlap by this many radii.
_ALMOST_ALL = math.nextafter(1, 0)  # In finite time, a ball loses at most this share of its speed.
_JAMMED = 1000  # After this many events per ball with no time passing, the balls are jammed.


@dataclass(frozen=True)
class Table:
    """The cloth from (0, 0) to (width, height), in metres and seconds.

    A ball drops when its centre comes within `pocket_radius` of a pocket, so 0 closes the pockets.
    With `friction`, speeds fall as exp(-friction * time).
    """

    width: float = 2.54
    height: float = 1.27
    ball_radius: float = 0.028575
    pocket_radius: float = 0.06
    friction: float = 0.0

    def __post_init__(self) -> None:
        for name in ("width", "height", "ball_radius"):
            positive(name, getattr(self, name))
        for name in ("pocket_radius", "friction"):
            between(name, getattr(self, name), 0)
        if min(self.width, self.height) <= 2 * self.ball_radius:
            raise ValueError("width and height must be more than a ball's diameter")

    @property
    def pockets(self) -> Floats:
        """The six centres: the corners and the middles of the long sides."""
        return np.array([(x, y) for y in (0.0, self.height) for x in (0.0, self.width / 2, self.width)])


def _clock_at(time: float, friction: float) -> float:
    """How long a ball would need without friction to roll as far as it does in `time`."""
    return -math.expm1(-friction * time) / friction if friction else time


def _time_at(clock: float, friction: float) -> float:
    lost = min(friction * clock, _ALMOST_ALL)
    return -math.log1p(-lost) / friction if friction else clock


class Balls(NamedTuple):
    """Centres and velocities, each of shape (n, 2)."""

    positions: ArrayLike
    velocities: ArrayLike


class Event(NamedTuple):
    """`kind` is "ball", "cushion" or "pocket"; `other` is a ball, the cushion's axis or a pocket."""

    time: float
    kind: str
    ball: int
    other: int


@dataclass(frozen=True)
class History:
    """A finished game, with one row per frame."""

    table: Table
    times: Floats
    positions: Floats  # (frames, balls, 2); NaN once a ball has dropped
    overlap: Floats  # the deepest overlap of two balls since the frame before, in radii
    energy: Floats  # kinetic energy at unit mass; a ball that dropped keeps its share
    tests: Ints  # the tests of two balls so far
    events: list[Event]


def break_shot(table: Table | None = None, *, speed: float = 6.0, aim: float = 0.004, nudge: float = 0.0) -> Balls:
    """The cue ball (row 0) heading `aim` radians off a rack of 15, and moved sideways by `nudge`."""
    table = table or Table()
    spacing = 2.02 * table.ball_radius  # with a gap, the balls of the rack meet two at a time
    rack = [
        (0.75 * table.width + row * spacing * math.sqrt(0.75), table.height / 2 + (seat - row / 2) * spacing)
        for row in range(5)
        for seat in range(row + 1)
    ]
    velocities = np.zeros((16, 2))
    velocities[0] = speed * math.cos(aim), speed * math.sin(aim)
    return Balls(np.array([(table.width / 4, table.height / 2 + nudge), *rack]), velocities)


def drift(one: History, other: History) -> Floats:
    """Per frame, the largest distance between a ball and its twin; NaN when no twins are left."""
    return np.fmax.reduce(np.linalg.norm(one.positions - other.positions, axis=2), axis=1)


class _Game:
    """The state and the bookkeeping that both methods share."""

    def __init__(self, balls: Balls, table: Table | None, duration: float, frames: int) -> None:
        positive("duration", duration)
        frames = whole_number("frames", frames, 2)
        self.table = table = table or Table()
        self.positions, self.velocities = (np.array(part, dtype=np.float64) for part in balls)
        if self.positions.shape[1:] != (2,) or self.positions.shape != self.velocities.shape:
            raise ValueError("positions and velocities must both have shape (n, 2)")
        self.low = np.full(2, table.ball_radius)
        self.high = np.array([table.width, table.height]) - table.ball_radius
        self.pockets = table.pockets
        self.first, self.second = np.triu_indices(len(self.positions), 1)
        self.times = np.linspace(0.0, duration, frames)
        self.events: list[Event] = []
        self.tests = 0
        self._deepest = 0.0
        self._rows: list[tuple[Floats, float, float, int]] = []
        self._check_start()

    def _check_start(self) -> None:
        inside = (self.low <= self.positions) & (self.positions <= self.high)
        for ball in np.flatnonzero(~(inside & np.isfinite(self.velocities)).all(axis=1)):
            raise ValueError(f"ball {ball} must lie between the cushions and have a finite velocity")
        for pair in np.flatnonzero(self.overlaps(self.positions) > _ROUNDING):
            raise ValueError(f"balls {self.first[pair]} and {self.second[pair]} overlap at the start")

    def overlaps(self, positions: Floats) -> Floats:
        """The depth of every pair in radii: negative when apart, NaN with a dropped ball."""
        gaps = positions[self.first] - positions[self.second]
        depths: Floats = 2 - np.hypot(gaps[:, 0], gaps[:, 1]) / self.table.ball_radius
        self._deepest = float(np.fmax.reduce(depths, initial=self._deepest))
        return depths

    def bounce(self, ball: int, other: int, time: float) -> None:
        """Equal masses swap their speeds along the line of centres."""
        line = self.positions[other] - self.positions[ball]
        closing = (self.velocities[ball] - self.velocities[other]) @ line
        if closing > 0:
            push = line * (closing / (line @ line))
            self.velocities[ball] -= push
            self.velocities[other] += push
            self.events.append(Event(time, "ball", min(ball, other), max(ball, other)))

    def rebound(self, ball: int, axis: int, time: float) -> None:
        self.velocities[ball, axis] *= -1
        self.events.append(Event(time, "cushion", ball, axis))

    def drop(self, ball: int, pocket: int, time: float) -> None:
        self.positions[ball] = np.nan  # Every comparison with it now fails, so it hits nothing.
        self.events.append(Event(time, "pocket", ball, pocket))

    def record(self, positions: Floats, time: float) -> None:
        self.overlaps(positions)
        energy = 0.5 * float((self.velocities**2).sum()) * math.exp(-2 * self.table.friction * time)
        self._rows.append((positions.copy(), self._deepest, energy, self.tests))
        self._deepest = 0.0

    def history(self) -> History:
        positions, overlap, energy, tests = (np.array(column) for column in zip(*self._rows, strict=True))
        return History(self.table, self.times, positions, overlap, energy, tests, self.events)


# A ray against the Minkowski difference of two balls, which is a circle as wide as both.
# Ericson, Real-Time Collision Detection, 2005, sections 5.3.2 and 5.5.5.
def _time_of_impact(offsets: Floats, velocities: Floats, radius: float, least_speed: Floats | float) -> Floats:
    """When points moving from the origin first come within `radius` of `offsets`; infinite if never."""
    closing = (offsets * velocities).sum(axis=1)
    excess = (offsets**2).sum(axis=1) - radius**2
    sideways = offsets[:, 0] * velocities[:, 1] - offsets[:, 1] * velocities[:, 0]
    discriminant = (velocities**2).sum(axis=1) * radius**2 - sideways**2
    hits = (closing > least_speed * radius) & (discriminant > 0)
    times = np.full(len(offsets), np.inf)
    # This form of the smaller root subtracts no two near-equal numbers.
    times[hits] = np.maximum(excess[hits], 0) / (closing[hits] + np.sqrt(discriminant[hits]))
    return times


def _predict(game: _Game, waits: Floats, ball: int) -> None:
    """Renew how long `ball` has until it hits each ball, the cushions of each axis and each pocket."""
    count, table = len(waits), game.table
    position, velocity = game.positions[ball], game.velocities[ball]
    if math.isnan(position[0]):
        waits[ball] = waits[:, ball] = np.inf
        return
    least_speed = _GRAZE * (math.hypot(*velocity) + np.hypot(*game.velocities.T))
    waits[ball, :count] = waits[:, ball] = _time_of_impact(
        game.positions - position, velocity - game.velocities, 2 * table.ball_radius, least_speed
    )
    game.tests += int(np.isfinite(game.positions[:, 0]).sum()) - 1
    for axis, speed in enumerate(velocity.tolist()):
        room = float((game.high if speed > 0 else game.low)[axis] - position[axis])
        waits[ball, count + axis] = max(room / speed, 0.0) if speed else np.inf
    if table.pocket_radius:
        offsets = game.pockets - position
        times = _time_of_impact(offsets, velocity[None], table.pocket_radius, 0.0)
        waits[ball, count + 2 :] = np.where(np.hypot(*offsets.T) <= table.pocket_radius, 0.0, times)


def play_events(balls: Balls, table: Table | None = None, *, duration: float = 4.0, frames: int = 241) -> History:
    """A priori: compute the next time of impact, jump there and bounce. Frames only watch."""
    game = _Game(balls, table, duration, frames)
    count = len(game.positions)
    waits = np.full((count, count + 2 + len(game.pockets)), np.inf)
    for ball in range(count):
        _predict(game, waits, ball)
    clock, stalled = 0.0, 0
    for frame_time in game.times:
        frame_clock = _clock_at(frame_time, game.table.friction)
        while clock + (wait := float(waits.min(initial=np.inf))) < frame_clock:
            ball, column = divmod(int(waits.argmin()), waits.shape[1])
            stalled = 0 if clock + wait > clock + _GRAZE else stalled + 1
            if stalled > _JAMMED * count:
                raise ValueError(f"ball {ball} is jammed between cushions, where it would bounce for ever")
            game.positions += wait * game.velocities
            game.overlaps(game.positions)  # This is only for the record, so it counts as no test.
            waits -= wait
            clock += wait
            time = _time_at(clock, game.table.friction)
            if column < count:
                game.bounce(ball, column, time)
                _predict(game, waits, column)
            elif column < count + 2:
                game.rebound(ball, column - count, time)
            else:
                game.drop(ball, column - count - 2, time)
            _predict(game, waits, ball)
        game.record(game.positions + (frame_clock - clock) * game.velocities, frame_time)
    return game.history()


def _step(game: _Game, span: float, time: float) -> None:
    before = game.positions.copy()
    game.positions += span * game.velocities
    to_pockets = np.linalg.norm(game.positions[:, None] - game.pockets, axis=2)
    for ball in np.flatnonzero(to_pockets.min(axis=1) < game.table.pocket_radius).tolist():
        game.drop(ball, int(to_pockets[ball].argmin()), time)
    undone: NDArray[np.bool_] = np.zeros(len(before), bool)
    for ball, axis in np.argwhere((game.positions < game.low) | (game.positions > game.high)).tolist():
        game.positions[ball], undone[ball] = before[ball], True
        game.rebound(ball, axis, time)
    # A ball that is put back may land on one that has moved up behind it, so test until nothing overlaps.
    while True:
        depths = game.overlaps(game.positions)
        game.tests += int(np.isfinite(depths).sum())
        hits = np.flatnonzero((depths > _ROUNDING) & ~(undone[game.first] & undone[game.second]))
        if not len(hits):
            return
        for pair in zip(game.first[hits].tolist(), game.second[hits].tolist(), strict=True):
            game.positions[list(pair)], undone[list(pair)] = before[list(pair)], True
            game.bounce(*pair, time)


def play_steps(
    balls: Balls, table: Table | None = None, *, duration: float = 4.0, frames: int = 241, time_step: float = 1 / 240
) -> History:
    """A posteriori: step, test, and put back and bounce what overlaps. `overlap` is what the tests found."""
    positive("time_step", time_step)
    game = _Game(balls, table, duration, frames)
    done = 0
    for frame_time in game.times:
        while (time := (done + 1) * time_step) <= frame_time * (1 + _ROUNDING):
            span = _clock_at(time, game.table.friction) - _clock_at(done * time_step, game.table.friction)
            _step(game, span, time)
            done += 1
        game.record(game.positions, frame_time)
    return game.history()
