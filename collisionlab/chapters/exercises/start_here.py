"""Brute force: every pair, once."""

from ...boxes import boxes_overlap
from . import common


def brute_force(boxes: list) -> list:
    pairs = []
    for i in range(len(boxes)):
        for j in range(i + 1, len(boxes)):
            if boxes_overlap(boxes[i], boxes[j]):
                pairs.append((i, j))
    return pairs


exercise = common.pair_finder(
    worked=brute_force,
    imports="from collisionlab.boxes import boxes_overlap",
    why="Because `j` starts at `i + 1`, no box is tested against itself, and no pair is tested twice. "
    "The inner line runs (n − 1) + (n − 2) + … + 1 = n(n − 1)/2 times. Keep this function: it is too simple to be "
    "wrong, so you can check every faster method against it.",
)
