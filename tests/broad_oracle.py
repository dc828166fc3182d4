"""An independent NumPy statement of what the broad phase must return, and scenes that make it hard."""

import numpy as np

import collisionlab as cl

VARIANTS = [
    *((name, {}) for name in ["auto", *cl.METHODS]),
    ("sweep", {"naive": True}),
    ("sweep", {"textbook": True}),
    ("sweep", {"axis": 0}),
    ("quadtree", {"capacity": 1, "max_depth": 6}),
    ("quadtree", {"capacity": 2, "loose": True}),
    ("quadtree", {"capacity": 2, "tile_size": 0.3}),
    ("quadtree", {"capacity": 2, "tile_size": 2, "loose": True}),
    ("grid", {"cell_size": 0.1}),
    ("grid", {"cell_size": 10}),
    ("bvh", {"fanout": 2, "leaf_size": 1}),
    ("bvh", {"fanout": 3, "leaf_size": 5}),
    ("bvh", {"fanout": 11, "leaf_size": 19}),
    ("bvh", {"build": "median", "fanout": 3, "leaf_size": 2}),
    ("bvh", {"build": "sah"}),
    ("bvh", {"build": "sah", "fanout": 2, "leaf_size": 1}),
    ("dynamic_tree", {"fat": 0, "rotations": False}),
    ("dynamic_tree", {"fat": 20}),
    ("bvh", {"simd": False}),
    ("bands", {"simd": False}),
]
VARIANT_IDS = ["-".join([name, *(f"{k}={v}" for k, v in options.items())]) for name, options in VARIANTS]


def true_pairs(boxes, activity=0, category=1, mask=2**64 - 1, margin=0.0):
    boxes = np.asarray(boxes, float)
    count, dim = len(boxes), boxes.shape[1] // 2
    meets = np.ones((count, count), bool)
    for axis in range(dim):
        meets &= boxes[:, None, axis] <= boxes[None, :, dim + axis] + margin
    meets &= (np.full(count, category, np.uint64)[:, None] & np.full(count, mask, np.uint64)) != 0
    activity = np.full(count, activity)
    meets &= meets.T & (activity[:, None] + activity < 2)
    return np.argwhere(np.triu(meets, 1)).tolist()


def listed(pairs):
    """Sorted, with repeats and reversed pairs left in, so that they fail a comparison."""
    assert pairs.dtype == np.int64
    assert pairs.shape == (len(pairs), 2)
    return sorted(pairs.tolist())


def awkward_boxes(rng, count, dim, kind=None):
    kind = rng.integers(9) if kind is None else kind
    shape = (count, dim)
    low, size = rng.random(shape) * 20, rng.random(shape) * 3
    if kind == 1:  # ties and touching everywhere
        low, size = rng.integers(-6, 6, shape) * 1.0, rng.integers(0, 3, shape) * 1.0
    elif kind == 2:  # tenths, which round
        low, size = rng.integers(0, 30, shape) * 0.1, rng.integers(0, 3, shape) * 0.1
    elif kind == 3:  # sizes over six orders of magnitude
        size = 10 ** rng.uniform(-3, 3, (count, 1)) * np.ones(dim)
    elif kind == 4:  # clusters very far apart
        low = low / 4 + rng.choice([-1e12, 0, 3e5, 1e9], (count, 1))
    elif kind == 5:  # slivers
        size = np.where(rng.integers(dim, size=(count, 1)) == np.arange(dim), 15, 0.01)
    elif kind == 6:  # points
        low, size = rng.integers(0, 5, shape) * 1.0, np.zeros(shape)
    elif kind == 7:  # the largest boxes allowed, among ordinary ones
        huge = rng.random(shape) < 0.05
        low, size = np.where(huge, -1e150, low), np.where(huge, 2e150, size)
    elif kind == 8:  # the smallest
        low, size = rng.integers(-9, 9, shape) * 5e-324, rng.integers(0, 3, shape) * 5e-324
    return np.hstack([low, low + size])
