"""The scenes that only the reference studies need. Like the generators, they are the same on every processor."""

import numpy as np

from ...boxes import Floats
from ...broad import Activity
from ...scenes import Scene
from ...scenes.generators import uniform


def crossroads(n: int, *, seed: int = 0) -> Floats:
    """Two queues of traffic that cross in the middle of the world."""
    rng = np.random.default_rng(seed)
    low = np.column_stack([(rng.random(n) - 0.5) * n, -0.25 - rng.random(n) / 2])
    low[::2] = low[::2, ::-1]
    low[:2] = [(-n / 2 - 1,) * 2, (n / 2,) * 2]  # Two corner posts keep the crossing exactly central.
    return np.hstack([low, low + 1])


def outlier(n: int, *, seed: int = 0) -> Floats:
    """An even scene, and one box that has fallen out of the world."""
    boxes = uniform(n, seed=seed).boxes.copy()
    boxes[-1] -= 1e6
    return boxes


def knot(n: int, *, seed: int = 0) -> Floats:
    """Half the boxes are large and spread out. The later rows are tiny, and form a strip as tall as one large box."""
    large, count = uniform(n // 2, seed=seed).boxes, n - n // 2
    low = np.random.default_rng(seed + 1).random((count, 2)) * (1, count)
    return np.vstack([large, np.hstack([low, low + 1]) / count + large.max() / 2])


def passive_knot(n: int, *, seed: int = 0) -> Scene:
    """The knot, with its tiny boxes passive."""
    return Scene(knot(n, seed=seed), activity=np.where(np.arange(n) < n // 2, Activity.ACTIVE, Activity.PASSIVE))
