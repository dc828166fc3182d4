"""A scene in the few numbers that decide which method suits it, and the parts of it that are played."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...boxes import Floats, corners
from ...broad import Activity
from ...scenes import Scene

_PER_CELL = 8  # With so many objects to a cell, an even spread leaves next to no cell empty.


class SceneStatistics(NamedTuple):
    """The objects are those that take part in the middle frame, and the size of one is its longest side."""

    objects: int
    passive_fraction: float
    moving_fraction: float  # This share moves in an average frame.
    size: float  # This is the median size.
    largest_over_median: float
    coverage: float  # This is the boxes' summed volume over that of their bounds.
    clustering: float  # This share of a coarse grid's cells holds no centre. It is 0 with too few objects to tell.
    speed: float  # This is the median step of a mover in one frame.

    def __str__(self) -> str:
        spread = f", and the largest is {self.largest_over_median:,.1f} times as long" if self.size else ""
        cover = f"at most {100 * self.coverage:.2g}% of" if self.coverage < 0.995 else f"{self.coverage:,.1f} times"
        clusters = ""
        if self.clustering >= 0.1:
            clusters = f" They form clusters, and leave {self.clustering:.0%} of the world empty."
        return (
            f"There are {self.objects:,} objects. In an average frame {self.moving_fraction:.1%} of them move, and "
            f"{self.passive_fraction:.1%} are passive. A typical object has a length of {self.size:.4g}{spread}. "
            f"A typical mover travels a distance of {self.speed:.3g} per frame. "
            f"Together the objects cover {cover} the world.{clusters}"
        )


def _centers(boxes: Floats) -> Floats:
    low, high = corners(boxes)
    return (low + high) / 2


def _empty_share(points: Floats) -> float:
    """The share of a coarse grid's cells that hold no point. An axis on which all points agree is left out."""
    points = points[:, np.ptp(points, axis=0) > 0]
    if not points.size:
        return 0.0
    cells_across = max(1, int((len(points) / _PER_CELL) ** (1 / points.shape[1])))
    counts, _ = np.histogramdd(points, cells_across)
    return float(np.mean(counts == 0))


def scene_statistics(scene: Scene) -> SceneStatistics:
    """Describe a scene of two frames or more."""
    movers = [len(scene.change(k).moved) for k in range(1, scene.n_frames)]
    busiest = int(np.argmax(movers))
    before, after = (_centers(scene.frame(k).boxes) for k in (busiest, busiest + 1))
    steps = np.linalg.norm(after[: len(before)] - before, axis=1)
    frame = scene.frame(scene.n_frames // 2)
    frame = frame.take(frame.activity != Activity.INACTIVE)
    count = len(frame.boxes)
    if not count:
        return SceneStatistics(0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
    low, high = corners(frame.boxes)
    sides = (high - low).max(axis=1)
    size, world = float(np.median(sides)), high.max(axis=0) - low.min(axis=0)
    # A world that is flat on an axis is measured on the others.
    shares = np.prod((high - low)[:, world > 0] / world[world > 0], axis=1)
    return SceneStatistics(
        objects=count,
        passive_fraction=float(np.mean(frame.activity == Activity.PASSIVE)),
        moving_fraction=min(float(np.mean(movers)) / count, 1.0),
        size=size,
        largest_over_median=float(sides.max()) / size if size else 1.0,
        coverage=float(shares.sum()) if world.any() else 0.0,
        clustering=_empty_share(_centers(frame.boxes)),
        speed=float(np.median(steps[steps > 0])) if steps.any() else 0.0,
    )


class History(NamedTuple):
    """What one pass over all the frames tells."""

    still: NDArray[np.bool_]  # It is true of an object that is there from the start, and never moves or switches.
    busiest: int  # This is the first frame in which the most objects appear or change, or 0 if none ever does.

    @classmethod
    def of(cls, scene: Scene) -> "History":
        still, work = np.arange(scene.n_objects) < len(scene), [0]
        for change in map(scene.change, range(1, scene.n_frames)):
            still[change.moved] = still[change.switched] = False
            work.append(len(change.inserted.boxes) + len(change.moved) + len(change.switched))
        return cls(still, int(np.argmax(work)))


def excerpt(scene: Scene, around: int, frames: int) -> Scene:
    """So many changes, with the one that leads to frame `around` near their middle."""
    start = max(0, min(around - 1 - frames // 2, scene.n_frames - 1 - frames))
    changes = [scene.change(k) for k in range(start + 1, start + frames + 1)]
    first = scene.frame(start)
    count = len(first.boxes) + sum(len(change.inserted.boxes) for change in changes)
    labels = {name: getattr(scene, name)[:count] for name in ("names", "types", "layers", "shaped")}
    numbers = scene.frame_numbers[start : start + frames + 1]
    return scene.replace(**first._asdict(), **labels, ids=None, changes=changes, frame_numbers=numbers)


def thinned(scene: Scene, count: int) -> Scene:
    """The last change of a scene, among `count` of its objects drawn at random."""
    before, after = scene.frame(scene.n_frames - 2), scene.frame(scene.n_frames - 1)
    rows = np.sort(np.random.default_rng(0).choice(len(after.boxes), count, replace=False))
    boxes, activity, category, mask = after.take(rows)
    earlier = np.concatenate([before.boxes, after.boxes[len(before.boxes) :]])[rows]
    return Scene.from_frames([earlier, boxes], activity=activity, category=category, mask=mask)
