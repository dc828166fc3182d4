"""Broad phases as a user would write them, in a module that worker processes can import."""

import os
import time
from pathlib import Path

import numpy as np


def all_pairs(boxes):
    dim = boxes.shape[1] // 2
    reaches = (boxes[:, None, :dim] <= boxes[None, :, dim:]).all(axis=2)
    return np.argwhere(np.triu(reaches & reaches.T, 1))


class Keeper:
    def __init__(self, boxes):
        self.boxes = boxes
        self.box_tests = 0

    def move(self, ids, boxes):
        self.boxes[ids] = boxes

    def pairs(self):
        self.box_tests += len(self.boxes) * (len(self.boxes) - 1) // 2
        return all_pairs(self.boxes)


def stalls_once(boxes, flag=""):
    """On 150 boxes, the first caller leaves its process id in the file `flag` and waits to be killed."""
    if len(boxes) == 150 and not Path(flag).exists():
        draft = Path(f"{flag}.{os.getpid()}")
        draft.write_text(str(os.getpid()))
        draft.replace(flag)
        time.sleep(120)
    return all_pairs(boxes)
