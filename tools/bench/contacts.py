"""`world.contacts()` against a Python loop over `contact`."""

from typing import Any

import numpy as np

import collisionlab as cl
from collisionlab.boxes import Floats, Ints

from .race import Times, of_two_sets, race, timed


def crowd(count: int) -> cl.World:
    """Turned boxes, hexagons and circles, with about one contact each."""
    rng, angles = np.random.default_rng(0), np.arange(6) * np.pi / 3
    box = cl.Polygon([(-0.6, -0.4), (0.6, -0.4), (0.6, 0.4), (-0.6, 0.4)])
    kinds = [box, cl.Polygon(0.6 * np.column_stack([np.cos(angles), np.sin(angles)])), cl.Circle((0, 0), 0.5)]
    world = cl.World()
    ids = world.add_shapes(kinds[k % 3] for k in range(count))
    world.place(ids, rng.uniform(0, 1.4 * count**0.5, (count, 2)), rng.uniform(0, 7, count))
    world.step()
    return world


def contact_race(count: int, rounds: int) -> tuple[str, Times]:
    """The loop gets its shapes outside the time."""
    world = crowd(count)
    batch = world.contacts()
    shapes = [(world.shape(i), world.shape(j)) for i, j in batch.pairs.tolist()]

    def agreeing(rows: Floats) -> Ints:
        return of_two_sets(batch.pairs[np.isclose(rows, np.column_stack(batch[1:]), rtol=0, atol=1e-9).all(axis=1)])

    def as_rows(contacts: list[Any]) -> Floats:
        return np.array([np.hstack(each) for each in contacts])

    ours = timed(world.contacts, lambda found: agreeing(np.column_stack(found[1:])))
    loop = timed(lambda: [cl.contact(a, b) for a, b in shapes], lambda found: agreeing(as_rows(found)))
    return f"`world.contacts()` for {len(shapes):,} contacts", race(ours, [("a loop over `contact`", loop)], rounds)
