"""Small scenes that break broad phases, and ways to make a failing one smaller still."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...boxes import Floats, corners
from ...broad import Activity
from ...scenes import Scene


class Example(NamedTuple):
    frames: Floats  # Its shape is (frames, boxes, coordinates).
    filters: dict[str, Any]  # Each has one value per box, and the name that `find_pairs` takes.

    def scene(self) -> Scene:
        return Scene.from_frames(self.frames, **self.filters)

    def take(self, rows: Any) -> "Example":
        return Example(self.frames[:, rows], {name: values[rows] for name, values in self.filters.items()})


def _example(dim: int, *frames: Any, **filters: Any) -> Example:
    """Boxes written in 2D. In 1D they lose y, and in 3D z repeats it."""
    flat = np.array(frames, np.float64).reshape(len(frames), len(frames[0]), 4)
    columns = {1: [0, 2], 2: [0, 1, 2, 3], 3: [0, 1, 1, 2, 3, 3]}[dim]
    return Example(flat[..., columns], {name: np.array(values) for name, values in filters.items()})


def hard_cases(dim: int) -> dict[str, Example]:
    spread = [(8 * i, 9 * i, 8 * i + 1, 9 * i + 1) for i in range(12)]
    tiles = [(x, y, x + 1, y + 1) for y in range(8) for x in range(8)]
    others = [(11, 1, 13, 3), (1, 1, 3, 3)]
    hair = np.nextafter(1.0, 2.0)
    cases: dict[str, list[Any]] = {
        "boxes that touch at a corner": [[(0, 0, 2, 2), (2, 2, 4, 4), (4, 4, 6, 6)]],
        "tiles that touch on every side": [tiles],
        "a box inside another": [[(0, 0, 9, 9), (4, 4, 5, 5)]],
        "a cross, with no corner inside": [[(0, 4, 9, 5), (4, 0, 5, 9)]],
        "a pair in several cells": [[(8, 8, 12, 12), (9, 9, 13, 13)]],
        "a long box before short ones": [[(0, 0, 100, 1), (10, 0, 11, 1), (20, 0, 21, 1), (50, 0, 51, 1)]],
        "edges that round": [[(0.2, 0, 0.3, 1), (0.3, 0, 0.4, 1)]],
        "negative coordinates": [[(-3, -3, -1, -1), (-1, -1, 0.5, 0.5), (-0.75, -9, -0.25, -0.5)]],
        "a gap of one bit": [[(0, 0, 1, 1), (hair, 0, 2, 1), (0, hair, 1, 2)]],
        "coincident points": [[(3, 3, 3, 3)] * 30],
        "boxes that leave the first area": [spread, [(80, 120, 150, 150)] * 12],
        "one box": [[(0, 0, 1, 1)]],
        "no boxes": [[]],
    }
    return {name: _example(dim, *frames) for name, frames in cases.items()} | {
        "a box that jumps": _example(
            dim,
            [(0, 0, 2, 2), *others],
            [(10, 0, 12, 2), *others],
            activity=[Activity.PASSIVE, Activity.ACTIVE, Activity.ACTIVE],
        )
    }


def large_cases(dim: int) -> dict[str, Example]:
    """For buffers of a fixed size, and ids in too few bits."""
    row = [(x, 0, x + 1, 1) for x in range(1100)]
    return {"a row of 1,100 boxes": _example(dim, row), "a pile with 79,800 pairs": _example(dim, [row[0]] * 400)}


def huge_boxes(dim: int) -> Iterator[Example]:
    """A floor that grows step by step, so that a grid which walks its cells is caught before it hangs."""
    for power in range(4, 41, 2):
        yield _example(dim, [(-(2.0**power), -1, 2.0**power, 0), (0, -0.5, 1, 0.5), (2, 2, 3, 3)])


def random_example(rng: np.random.Generator, dim: int, frames: int) -> Example:
    """Up to a few hundred boxes of mixed sizes. Half the time they lie on a grid, where many only touch."""
    n = int(2 ** rng.uniform(1, 8))
    world = n ** (1 / dim) * rng.choice([1, 3, 10])
    sides = rng.random((n, dim)) * rng.choice([0, 2, 2, 2, 2, 16], (n, dim))
    steps = rng.uniform(-1, 1, (frames, n, dim)) * rng.choice([0, 0, 1, 1, 1, world], (frames, n, 1))
    low = rng.random((n, dim)) * world + rng.choice([0, -world / 2, 1000]) + steps.cumsum(axis=0)
    boxes = np.concatenate([low, low + sides], axis=-1)
    filters = {
        "activity": rng.choice([0, 0, 1, 1, 2], n),
        "category": 1 << rng.choice([0, 1, 40], n),
        "mask": ~(1 << rng.choice([0, 1, 2, 40], n)),
    }
    return Example(boxes.round() if rng.random() < 0.5 else boxes, filters if rng.random() < 0.5 else {})


def _smaller(example: Example) -> Iterator[Example]:
    """The example without one frame, without ever shorter runs of boxes, without one filter, or with a box at rest."""
    frames = example.frames
    if len(frames) > 1:
        for k in range(len(frames)):
            yield example._replace(frames=np.delete(frames, k, axis=0))
    rows = np.arange(frames.shape[1])
    chunk = len(rows)
    while chunk:
        for start in range(0, len(rows), chunk):
            yield example.take(np.delete(rows, slice(start, start + chunk)))
        chunk //= 2
    for name in example.filters:
        yield example._replace(filters={key: value for key, value in example.filters.items() if key != name})
    for row in np.flatnonzero((frames != frames[-1]).any(axis=(0, 2))):
        still = frames.copy()
        still[:, row] = frames[-1, row]
        yield example._replace(frames=still)


def _complexity(values: Floats) -> tuple[int, float]:
    """Numbers are simpler if they take fewer characters to write, or else if they are smaller."""
    return sum(len(repr(value)) for value in values.ravel().tolist()), float(np.abs(values).sum())


def _replacements(values: Floats) -> Iterator[Floats]:
    """Other coordinates for one axis: the same order in small integers, shifted, rounded, then one by one."""
    distinct, ranks = np.unique(values, return_inverse=True)
    yield from (ranks.reshape(values.shape).astype(np.float64), values - distinct[0], values - np.floor(distinct[0]))
    yield from (values.round(digits) for digits in range(3))
    for old in distinct:
        for new in (0, 1, 2, 3, old.round(), old.round(1), old.round(2), old // 2, old - 1):
            yield np.where(values == old, new, values)


def _simpler(example: Example) -> Iterator[Example]:
    dim = example.frames.shape[2] // 2
    has_extent = np.less(*corners(example.frames))
    for axis in range(dim if example.frames.size else 0):
        old = example.frames[..., axis::dim]
        complexity = _complexity(old)
        for new in _replacements(old):
            frames = example.frames.copy()
            frames[..., axis::dim] = new + 0.0  # Adding zero turns -0.0 into 0.0.
            low, high = corners(frames)
            # No box is flattened, so that a picture still shows it.
            valid = np.where(has_extent, low < high, low <= high).all()
            if valid and _complexity(frames[..., axis::dim]) < complexity:
                yield example._replace(frames=frames)


def simplifications(example: Example) -> Iterator[Example]:
    """Examples that are one step plainer: with fewer frames, boxes or filters, or else with simpler coordinates."""
    yield from _smaller(example)
    yield from _simpler(example)
