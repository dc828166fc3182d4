"""All pairs of a scene from scratch, beside every peer that can find them and beside our own named methods."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from collisionlab.boxes import Ints, corners
from collisionlab.broad import METHODS, find_pairs
from collisionlab.experiments.contenders import Contender
from collisionlab.experiments.oracle import true_pairs
from collisionlab.experiments.runner import Runner
from collisionlab.experiments.verify import Oracle
from collisionlab.scenes import Scene

from .peer_settings import installed_peers
from .race import Times, Trial, played, race, timed
from .simulation import ipctk_on_boxes

Entries = list[tuple[str, Trial]]


def _hopeful(on_fewer_boxes: Entries, in_full: Entries, within: float) -> Entries:
    """Those that come within a factor of the fastest on fewer boxes. The others could take minutes."""
    seconds = np.full(len(on_fewer_boxes), np.inf)
    for row, (_, trial) in enumerate(on_fewer_boxes):
        with suppress(NotImplementedError):
            seconds[row] = min(trial()[1], trial()[1])
    return [entry for entry, time in zip(in_full, seconds, strict=True) if time < within * seconds.min()]


def _peers(scene: Scene) -> Iterator[tuple[str, Trial]]:
    def run(contender: Contender) -> tuple[list[Ints], float]:
        return played(Runner(contender, scene).steps("scratch"))

    for peer in installed_peers():
        for contender in peer.contenders():
            yield contender.name, partial(run, contender)
    with suppress(ImportError):
        yield "ipctk", ipctk_on_boxes(*corners(scene.boxes), lambda: true_pairs(scene.frame(0)))


def against_peers(scene: Scene, smaller: Scene, rounds: int) -> Times:
    """`smaller` is a scene of the same kind, on which every peer is tried with every setting."""
    peers = _hopeful(list(_peers(smaller)), list(_peers(scene)), within=2.5)
    return race(timed(partial(find_pairs, scene.boxes)), peers, rounds, [Oracle(scene).answer()])


def against_named_methods(scene: Scene, rounds: int) -> Times:
    def searches(step: int) -> Entries:
        activity = scene.activity[::step] if scene.activity.any() else None
        search = partial(find_pairs, scene.boxes[::step].copy(), activity=activity)
        return [(name, timed(partial(search, name))) for name in ("auto", *METHODS) if name != "brute"]

    (_, auto), *named = searches(1)
    return race(auto, _hopeful(searches(10)[1:], named, within=6), rounds, [Oracle(scene).answer()])
