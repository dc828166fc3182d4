"""A level frame by frame, beside the peers of `levels.py`."""

import statistics
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from collisionlab.boxes import Ints
from collisionlab.broad import Activity
from collisionlab.experiments.play import Reading, Step, play
from collisionlab.experiments.verify import Oracle
from collisionlab.scenes import Scene

from .levels import LEVELS, Level
from .peer_settings import installed_peers
from .race import OURS, Times, played, race


def frame_by_frame(scene: Scene, rounds: int, names: Collection[str] = LEVELS) -> tuple[Times, Times]:
    """With each library's frames back to back, and with the fastest peer's frame between any two of ours."""
    movers = np.flatnonzero(scene.activity == Activity.ACTIVE)
    positions = [scene.frame(k).boxes[movers] for k in range(scene.n_frames)]
    index = scene.make_index()

    def our_step(boxes: Any) -> Ints:
        index.move(movers, boxes)
        return index.pairs()

    def steps(step: Callable[[Any], Any], inputs: list[Any], finish: Callable[[Any], Ints]) -> list[Step]:
        def read(found: Any) -> Reading:
            return Reading(finish(found))

        return [Step(k, None, partial(step, prepared), read) for k, prepared in enumerate(inputs)]

    def theirs(level: Level) -> list[Step]:
        return steps(level.step, [level.prepare(boxes) for boxes in positions], level.finish)

    peers = [
        (peer.name, theirs(LEVELS[peer.name](scene.boxes, scene.activity, **options)))
        for peer in installed_peers()
        if peer.name in names
        for options in peer.settings
    ]
    ours, oracle = steps(our_step, positions, np.asarray), Oracle(scene)
    right = list(map(oracle.answer, range(scene.n_frames)))
    apart = race(partial(played, ours), [(name, partial(played, each)) for name, each in peers], rounds, right)
    if not peers:
        return apart, apart
    rival = min(apart.keys() - {OURS}, key=apart.__getitem__)
    in_turns = [_in_turns(ours, each, oracle, min(rounds, 3)) for name, each in peers if name == rival]
    return apart, dict(zip((OURS, rival), min(in_turns, key=lambda seconds: seconds[1]), strict=True))


def _in_turns(ours: list[Step], theirs: list[Step], oracle: Oracle, rounds: int) -> list[float]:
    """Each finds the processor's caches as the other left them, as a game's frame does."""
    turns = [step for both in zip(ours, theirs, strict=True) for step in both]
    costs = [answer.cost for _ in range(rounds) for answer in play(turns, oracle, keep=True).checked()]
    return [statistics.median(costs[0::2]), statistics.median(costs[1::2])]
